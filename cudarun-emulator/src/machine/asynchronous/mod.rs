//! Copies and products that go on beside a thread, and the mbarriers and groups that it waits for them by.
//!
//! Each does all its work when it starts, which is one of the orders that a GPU may choose. The
//! [checks](crate::sanitizer::InFlight) find the programs that would notice another.

mod bulk;
mod copy;
mod descriptor;
mod hazard;
mod lifetime;
mod mbarrier;
mod phase;
mod product;
mod remote;
mod running;
mod stall;
mod transfer;
mod warpgroup;

use std::collections::BTreeMap;

use phase::Mbarrier;
pub(super) use running::RunningRegisters;
use stall::Stall;
use warpgroup::Warpgroup;

use super::diagnostic::Step;
use super::{Launch, Machine};
use crate::lanes::{Lanes, WARP};
use crate::program::asynchronous::{Async, Queue};
use crate::sanitizer::{Engine, Groups, InFlight, Operation};

/// One block's.
#[derive(Default)]
pub(super) struct AsyncState {
    /// Whether the block has run any of these instructions. Until then its accesses pay nothing.
    pub is_used: bool,
    pub in_flight: InFlight,
    /// By their offsets in shared memory.
    mbarriers: BTreeMap<usize, Mbarrier>,
    /// Each thread's, for each [`Queue`].
    groups: Vec<[Groups; 2]>,
    warpgroups: [Warpgroup; 8],
    /// The waits that have failed in this round.
    stalls: Vec<Stall>,
    /// The rounds in a row in which nothing else happened.
    stalled_rounds: u32,
}

impl AsyncState {
    fn unwaited(&self, is_strict: bool) -> Option<Operation> {
        let products = self.warpgroups.iter().flat_map(|warpgroup| &warpgroup.groups);
        let grouped =
            self.groups.iter().flatten().chain(products).filter_map(|it| Some(it.unwaited?.1));
        let mut all = grouped.chain(self.mbarriers.values().filter_map(Mbarrier::unwaited));
        all.find(|operation| is_strict || operation.engine != Engine::Copy)
    }

    fn groups(&mut self, thread: usize, queue: Queue) -> &mut Groups {
        self.groups.resize_with(self.groups.len().max(thread + 1), Default::default);
        &mut self.groups[thread][queue as usize]
    }
}

impl Launch {
    /// Whether the kernel is held to the rules of PTX that other compilers and libraries do not keep: a proxy
    /// fence after a `cp.async` and before a bulk load, and a wait for each `cp.async`. Only a Rust kernel is.
    fn is_strict(&self) -> bool {
        self.kernel.entry().has_marks || self.kernel.entry().channel.is_some()
    }
}

impl Machine<'_> {
    fn operation(&self, engine: Engine, lane: usize) -> Operation {
        Operation {
            engine,
            block: self.block,
            thread: self.warp * WARP + lane,
            pc: self.blamed(&self.frame, self.pc),
        }
    }

    /// Returns false if the instruction has to wait, and be tried again.
    #[inline(never)]
    pub(super) fn run_async(&mut self, op: &Async, lanes: Lanes) -> Step<bool> {
        self.asynchronous.is_used = true;
        let first = self.warp * WARP;
        match op {
            Async::Copy(copy) => self.copy(copy, lanes)?,
            Async::Bulk(bulk) => {
                lanes.into_iter().try_for_each(|lane| self.cast_bulk(bulk, lane))?
            }
            Async::Remote(store) => {
                lanes.into_iter().try_for_each(|lane| self.store_remotely(store, lane))?
            }
            Async::Mbarrier(access, action) => self.mbarrier(access, action, lanes)?,
            Async::Warpgroup(action) => return self.warpgroup(action, lanes),
            &Async::Commit(queue) => {
                for lane in lanes {
                    self.asynchronous.groups(first + lane, queue).commit();
                }
            }
            &Async::Wait(queue, left) => {
                let order = self.happens_before.as_ref();
                for lane in lanes {
                    let groups = self.asynchronous.groups(first + lane, queue);
                    groups.note_wait(groups.commits.saturating_sub(left), order, Lanes::only(lane));
                }
            }
            Async::ProxyFence => {
                self.happens_before.iter_mut().for_each(|order| order.proxy_fence(lanes));
            }
        }
        Ok(true)
    }
}
