//! Queues operations, alone or as a group.
//!
//! NCCL queues a group's work only when the group ends. Operations are therefore values that hold their
//! borrows until then, and no group is ever open while a user's code runs.

use std::ffi::c_void;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::Communicator;
use super::api::*;
use crate::error::{Error, Result};
use crate::interop::finally;
use crate::ordering::{Access, Claim};
use crate::{Slice, Stream};

/// Those with no type count in bytes, and an `i32` is a rank.
#[derive(Clone, Copy, Debug)]
pub(super) enum Call {
    AllReduce((ncclDataType_t, ncclRedOp_t)),
    ReduceScatter((ncclDataType_t, ncclRedOp_t)),
    AllGather,
    Broadcast(i32),
    Send(i32),
    Receive(i32),
}

/// One rank's part in an exchange. Nothing happens until it is [queued](Operation::queue), alone or in a
/// [`group`].
#[must_use = "an operation does nothing until it is queued"]
pub struct Operation<'a> {
    communicator: &'a Communicator,
    stream: &'a Stream,
    /// Or what is wrong with its arguments.
    call: Result<Call>,
    count: usize,
    /// From and to.
    addresses: [u64; 2],
    claims: [Claim<'a>; 2],
}

impl<'a> Operation<'a> {
    pub(super) fn new<T>(
        communicator: &'a Communicator,
        stream: &'a Stream,
        call: Result<Call>,
        count: usize,
        from: (&'a Slice<T>, Access),
        to: (&'a Slice<T>, Access),
    ) -> Self {
        let addresses = [from.0.address(), to.0.address()];
        let claims = [from.0.claim("from", from.1), to.0.claim("to", to.1)];
        Self { communicator, stream, call, count, addresses, claims }
    }

    /// Queues it. The first exchange between two ranks waits for both, while NCCL connects them.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if its lengths or ranks do not fit.
    pub fn queue(self) -> Result<()> {
        group([self])
    }

    /// # Safety
    ///
    /// `comm` is its communicator's handle, which is locked, and `stream` is lent for the claims.
    unsafe fn issue(&self, comm: ncclComm_t, stream: usize) -> Result<()> {
        let api = self.communicator.own.api;
        let ([from, to], count) = (self.addresses.map(|it| it as *mut c_void), self.count);
        // SAFETY: `call` is `Ok` only if both slices suit `count`. Whoever made the communicator has
        // promised that the other ranks' do.
        unsafe {
            match self.call.clone()? {
                Call::AllReduce((ty, op)) => {
                    api.ncclAllReduce(from, to, count, ty, op, comm, stream)
                }
                Call::ReduceScatter((ty, op)) => {
                    api.ncclReduceScatter(from, to, count, ty, op, comm, stream)
                }
                Call::AllGather => api.ncclAllGather(from, to, count, ncclUint8, comm, stream),
                Call::Broadcast(root) => {
                    api.ncclBroadcast(from, to, count, ncclUint8, root, comm, stream)
                }
                Call::Send(peer) => api.ncclSend(from, count, ncclUint8, peer, comm, stream),
                Call::Receive(peer) => api.ncclRecv(to, count, ncclUint8, peer, comm, stream),
            }
        }
    }
}

impl fmt::Debug for Operation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} by {:?}", self.call, self.communicator)
    }
}

/// The operations of a group that are on one stream.
struct StreamBatch<'a> {
    stream: &'a Stream,
    claims: Vec<Claim<'a>>,
    communicators: Vec<&'a Communicator>,
}

/// Queues `operations` as one, so that none waits for another: a send with its receive, or one
/// thread's part for each of its GPUs. If any has a bad argument, none is queued. In a capture,
/// all are on its stream.
#[doc(alias("ncclGroupStart", "ncclGroupEnd"))]
pub fn group<'a>(operations: impl IntoIterator<Item = Operation<'a>>) -> Result<()> {
    let (mut batches, mut placed) = (Vec::<StreamBatch<'a>>::new(), Vec::new());
    for operation in operations {
        let Operation { communicator, stream, claims, .. } = operation;
        operation.call.clone()?;
        let batch =
            batches.iter().position(|batch| batch.stream.is_same(stream)).unwrap_or_else(|| {
                batches.push(StreamBatch { stream, claims: Vec::new(), communicators: Vec::new() });
                batches.len() - 1
            });
        batches[batch].claims.extend(claims);
        batches[batch].claims.push(communicator.claim(stream)?);
        batches[batch].communicators.push(communicator);
        placed.push((operation, batch));
    }
    if batches.len() > 1 && batches.iter().any(|batch| batch.stream.active_capture().is_some()) {
        return Err(Error::invalid(
            "a group is captured whole or not at all; queue all of its operations on the capture's stream",
        ));
    }
    if batches.iter().any(|batch| batch.stream.active_capture().is_some_and(|it| it.is_trial())) {
        return Err(Error::invalid(
            "a collective cannot be tuned, as each rank would run its own number of trials; queue it \
             outside the closure",
        ));
    }
    let Some(api) = placed.first().map(|(first, _)| first.communicator.own.api) else {
        return Ok(());
    };

    let communicators = distinct(placed.iter().map(|(it, _)| it.communicator));
    let issue_all = |raw: &[usize]| {
        let ranks = communicators.iter().map(|it| it.own.lock()).collect::<Result<Vec<_>>>()?;
        let issue = |(operation, batch): &(Operation<'_>, usize)| {
            let rank = &ranks
                [communicators.partition_point(|it| place(it) < place(operation.communicator))];
            // SAFETY: every communicator is locked, and every stream lent.
            unsafe { operation.issue(rank.handle, raw[*batch]) }
        };
        // SAFETY: the group that starts here always ends here.
        unsafe {
            api.ncclGroupStart()?;
            finally(|| placed.iter().try_for_each(issue), || api.ncclGroupEnd())?;
        }
        ranks.iter().map(|rank| rank.wait(Duration::MAX)).fold(Ok(()), Result::and)
    };
    let queued = lend_all(&mut batches, &mut Vec::new(), &|raw| {
        issue_all(raw).inspect_err(|_| communicators.iter().for_each(|it| it.after_failure()))
    });
    // Even after a failure, some of the work may have been queued.
    let cover = |StreamBatch { stream, claims, communicators }: StreamBatch<'_>| {
        distinct(communicators).iter().try_for_each(|it| it.own.alarm.cover(stream, &claims))
    };
    batches.into_iter().map(cover).fold(queued, Result::and)
}

fn place(communicator: &Communicator) -> usize {
    Arc::as_ptr(&communicator.own).addr()
}

/// Each once, and in one order for all threads, so that two groups cannot deadlock.
fn distinct<'a>(
    communicators: impl IntoIterator<Item = &'a Communicator>,
) -> Vec<&'a Communicator> {
    let mut all = Vec::from_iter(communicators);
    all.sort_by_key(|it| place(it));
    all.dedup_by_key(|it| place(it));
    all
}

/// Runs `work` with every batch's raw stream lent at once.
fn lend_all(
    batches: &mut [StreamBatch<'_>],
    raw: &mut Vec<usize>,
    work: &dyn Fn(&[usize]) -> Result<()>,
) -> Result<()> {
    let Some((batch, rest)) = batches.split_first_mut() else { return work(raw) };
    batch.stream.lend("NCCL", &mut batch.claims, |stream| {
        raw.push(stream);
        lend_all(rest, raw, work)
    })
}
