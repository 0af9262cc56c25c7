//! A queue's gates, and the log that its kernels print to.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, OnceLock};

use cudarun_ptx::panic_print::{Param, gate, param, record, ring};

use super::Ledger;
use super::record::Record;
use crate::backend::{Address, Backend, Mapping, StreamId, Word};
use crate::error::Result;
use crate::lock;
use crate::ordering::{Epoch, Place, Queue, Report};

/// Two launches that run at once cannot share a gate, so a queue has one for each of a graph's branches.
pub(crate) const GATES: usize = 32;
/// Only the first gate counts prints. The others lie before it, and have just the fields for panics.
const BRANCH_GATE_BYTES: usize = 16;
const BEFORE_FIRST: usize = (GATES - 1) * BRANCH_GATE_BYTES;

/// Sends a launch through another gate than the first. One that prints must keep number 0.
pub(crate) fn use_gate(report: &Report, number: usize) {
    report[param::GATE].update(|first| first - (number * BRANCH_GATE_BYTES) as u64);
}

pub(crate) struct Channel {
    /// The serial of the queue that opened it.
    stream: u64,
    /// The block of all the gates.
    gates: Address,
    board: Address,
    /// Made for the first kernel that prints.
    log: OnceLock<Mapping>,
    /// That of an earlier queue, until a kernel prints.
    spare_log: Mutex<Option<Mapping>>,
    prints: Mutex<Prints>,
    pub(super) round: Mutex<u32>,
}

#[derive(Default)]
struct Prints {
    /// How many the host has read. It wraps.
    read: u32,
    /// The last such count that the gate was sent.
    told: u32,
}

/// The channels of dropped queues, each with the stream whose kernels may still be writing to it. Freeing
/// their memory may wait for the device, so it is kept for the next ones.
#[derive(Default)]
pub(crate) struct ChannelPool(Mutex<Vec<(Channel, Option<StreamId>)>>);

impl Channel {
    pub fn open(queue: &Arc<Queue>) -> Result<Self> {
        let device = &queue.device;
        let board = device.ledger.board(device)?;
        device.ledger.add_reporter(queue);
        queue.call(|backend, stream| {
            let bytes = BEFORE_FIRST + gate::BYTES;
            let (gates, spare_log) = match device.channel_pool.take_idle(backend, &device.ledger) {
                Some(idle) => (idle.gates, idle.take_log()),
                None => (backend.allocate(bytes)?, None),
            };
            let (log, prints, round) = Default::default();
            let spare_log = Mutex::new(spare_log);
            let channel =
                Self { stream: queue.serial, gates, board, log, spare_log, prints, round };
            match backend.set(stream, gates, Word::U32(0), bytes / 4) {
                Ok(()) => Ok(channel),
                Err(error) => {
                    device.channel_pool.give(channel, None);
                    Err(error)
                }
            }
        })
    }

    #[inline]
    fn first_gate(&self) -> Address {
        self.gates + BEFORE_FIRST as u64
    }

    fn take_log(self) -> Option<Mapping> {
        let spare = lock(&self.spare_log).take();
        self.log.into_inner().or(spare)
    }

    #[inline]
    pub fn has_log(&self) -> bool {
        self.log.get().is_some()
    }

    pub fn add_log(&self, queue: &Queue) -> Result<()> {
        let mut spare = lock(&self.spare_log);
        if self.has_log() {
            return Ok(());
        }
        let log = queue.device.call(|backend| {
            let log = spare.map_or_else(|| backend.allocate_pinned(ring::BYTES), Ok)?;
            *spare = Some(log);
            let seals = (0..ring::RECORDS).map(|number| ring::offset(number) + record::SEAL);
            seals.chain([ring::DROPPED]).try_for_each(|at| backend.store_mapped(0, &log, at))?;
            Ok(log)
        })?;
        *spare = None;
        queue.device.ledger.has_prints.store(true, Ordering::Relaxed);
        self.log.get_or_init(|| log);
        Ok(())
    }

    /// The extra argument of a launch, but for its `LAUNCH`.
    #[inline]
    pub fn param(&self, kernel: u64) -> Param {
        let mut words = Param::default();
        words[param::GATE] = self.first_gate();
        words[param::BOARD] = self.board;
        words[param::LOG] = self.log.get().map_or(0, |log| log.address);
        words[param::KERNEL] = kernel;
        words
    }

    /// Gives the stream's later replays a new round, and lets their launches through the gates again.
    pub(super) fn next_round(&self, queue: &Queue, round: &mut u32) -> Result<()> {
        // One call sets both fields of each. With its top bit clear, the word spells no launch's id.
        let (next, words) = ((*round + 1) % (1 << 31), (BEFORE_FIRST + gate::ROUND) / 4 + 1);
        queue.call(|backend, stream| backend.set(stream, self.gates, Word::U32(next), words))?;
        *round = next;
        Ok(())
    }

    /// Prints what is in the log, and makes room there.
    pub fn print(&self, queue: &Queue) -> Result<()> {
        queue.call(|backend, stream| self.print_on(backend, Some(stream)))
    }

    /// With no `stream`, no kernel will need the room.
    fn print_on(&self, backend: &dyn Backend, stream: Option<StreamId>) -> Result<()> {
        let Some(log) = self.log.get() else { return Ok(()) };
        let mut prints = lock(&self.prints);
        let has_dropped = backend.load_mapped(log, ring::DROPPED)? != 0;
        loop {
            let (offset, next) = (ring::offset(prints.read), prints.read.wrapping_add(1));
            if backend.load_mapped(log, offset + record::SEAL)? != next {
                break;
            }
            let record = Record::read(backend, log, offset)?;
            // First, so that a `print!` that panics does not do so again at every wait.
            prints.read = next;
            print!("{}", record.to_print());
        }
        let tell = |field: usize, word| {
            stream.map_or(Ok(()), |it| {
                backend.set(it, self.first_gate() + field as u64, Word::U32(word), 1)
            })
        };
        if prints.told != prints.read {
            tell(gate::READ, prints.read)?;
            prints.told = prints.read;
        }
        if has_dropped {
            // If the gate fails to open, the mark is set again so that the next look tries again.
            backend.store_mapped(0, log, ring::DROPPED)?;
            tell(gate::DROPPED, 0)
                .inspect_err(|_| _ = backend.store_mapped(1, log, ring::DROPPED))?;
            eprintln!(
                "cudarun: some of the kernels' prints were dropped, as a stream holds {} between two \
                 waits; print from fewer threads, or sync more often",
                ring::RECORDS
            );
        }
        Ok(())
    }
}

impl ChannelPool {
    /// `stream` is destroyed when the channel is next taken.
    pub fn give(&self, channel: Channel, stream: Option<StreamId>) {
        lock(&self.0).push((channel, stream));
    }

    pub(super) fn print(&self, backend: &dyn Backend) -> Result<()> {
        lock(&self.0).iter().try_for_each(|(channel, _)| channel.print_on(backend, None))
    }

    /// Takes the work of those that are idle out of the ledger.
    pub(super) fn settle(&self, backend: &dyn Backend, ledger: &Ledger) {
        let idle: Vec<_> = std::iter::from_fn(|| self.take_idle(backend, ledger)).collect();
        idle.into_iter().for_each(|channel| self.give(channel, None));
    }

    /// Frees those that are idle, which may wait for the whole device.
    pub fn free_idle(&self, backend: &dyn Backend, ledger: &Ledger) -> Result<()> {
        let free = |channel: Channel| {
            let freed = backend.free(channel.gates);
            channel.take_log().map_or(Ok(()), |log| backend.unmap(&log)).and(freed)
        };
        std::iter::from_fn(|| self.take_idle(backend, ledger)).map(free).fold(Ok(()), Result::and)
    }

    /// One whose kernels have ended, and have been heard out.
    fn take_idle(&self, backend: &dyn Backend, ledger: &Ledger) -> Option<Channel> {
        let mut spares = lock(&self.0);
        let is_idle = |stream| backend.is_stream_done(stream).unwrap_or(false);
        let index = spares.iter().position(|(_, stream)| stream.is_none_or(is_idle))?;
        let (channel, stream) = spares.swap_remove(index);
        drop(spares);
        if let Some(stream) = stream {
            // These fail only when the device is gone.
            let _ =
                ledger.retire(backend, Place { stream: channel.stream, epoch: Epoch::MAX }, false);
            ledger.close(channel.stream);
            let _ = channel.print_on(backend, None).and(backend.destroy_stream(stream));
        }
        Some(channel)
    }
}
