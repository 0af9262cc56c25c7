//! A block's shared memory exists only while the block runs, and another block must be sure that it does.
//!
//! A relaxed arrival at the cluster's barrier is enough for that, so this check follows what blocks have
//! *heard* from others, and not the order of memory. A block that has heard nothing cannot know that another
//! has started. And one that has heard nothing since it was reached could as well have exited before.

use crate::error::{Error, ErrorKind, Result};
use crate::lanes::{Lanes, WARP};
use crate::machine::diagnostic::{Fault, Step};
use crate::machine::{Launch, Machine, coordinates};
use crate::program::op::Pc;

const EXITED: &str = "access to a block that has exited";
const SYNC_LAST: &str =
    "Put a `cluster.sync()` between the last access to another block and the kernel's end";

#[derive(Default)]
pub(in crate::machine) struct Presence {
    pub has_started: bool,
    has_heard: bool,
    /// The latest access from another block, until something keeps this one from exiting before it.
    visit: Option<Visit>,
}

#[derive(Clone, Copy)]
struct Visit {
    block: u64,
    thread: usize,
    pc: Pc,
    address: u64,
    /// The phase of the cluster's barrier in which the thread arrives next.
    phase: u64,
}

impl Presence {
    /// Notes a read of a flag, or a wait for an mbarrier, which another block may have signalled.
    #[inline]
    pub fn hear(&mut self) {
        (self.has_heard, self.visit) = (true, None);
    }

    /// Notes a wait for the cluster's barrier, which has opened `phases` times.
    pub(super) fn pass_barrier(&mut self, phases: u64) {
        self.has_heard = true;
        self.visit.take_if(|visit| visit.phase < phases);
    }

    /// Checks block number `index`, whose threads have all exited.
    #[inline]
    pub fn check_exit(&self, index: u64, launch: &Launch) -> Result<()> {
        self.visit.as_ref().map_or(Ok(()), |visit| Err(visit.report(index, launch)))
    }
}

impl Visit {
    #[cold]
    fn report(&self, index: u64, launch: &Launch) -> Error {
        let text = format!(
            "{}\n  {} {}\n    at {}\n  that block exits, and nothing makes it wait for this\n  {SYNC_LAST}.",
            launch.heading(EXITED),
            launch.thread(self.block, self.thread),
            launch.reaching(self.address, index),
            launch.place(self.pc),
        );
        Error::new(ErrorKind::Sanitizer, text)
    }
}

impl Launch {
    fn reaching(&self, address: u64, block: u64) -> String {
        let ([x, y, z], place) = (coordinates(block, self.shape.grid), self.whereabouts(address));
        format!("reaches the shared memory of block ({x}, {y}, {z}) at {address:#x}, {place}")
    }
}

impl Machine<'_> {
    fn new_visit(&mut self, lane: usize, address: u64) -> Visit {
        let has_arrived = self.cluster_barrier.warp(self.memory.rank, self.warp).arrived.has(lane);
        Visit {
            block: self.block,
            thread: self.warp * WARP + lane,
            pc: self.blamed(&self.frame, self.pc),
            address,
            phase: self.cluster_barrier.phase + u64::from(has_arrived),
        }
    }

    /// Checks that a lane may reach `address` in one of the peers, and notes that it does.
    pub(super) fn visit(&mut self, peer: usize, lane: usize, address: u64) -> Step {
        if !self.checks_values() {
            return Ok(());
        }
        let visit = self.new_visit(lane, address);
        let peer = &mut self.memory.peers[peer];
        let (title, advice) = if !peer.presence.has_started || !self.spin.presence.has_heard {
            let advice = "Put a `cluster.sync()` before the first access to another block";
            ("access to a block that may not have started", advice)
        } else if peer.has_exited {
            (EXITED, SYNC_LAST)
        } else {
            peer.presence.has_heard = true;
            peer.presence.visit =
                peer.presence.visit.filter(|it| it.phase > visit.phase).or(Some(visit));
            return Ok(());
        };
        Err(Fault::new(title, Lanes::only(lane), self.launch.reaching(address, peer.index), advice))
    }

    /// Notes a copy that goes on reading the block's own memory until another block has waited for it.
    pub(in crate::machine) fn lend_memory(&mut self, lane: usize, address: u64) {
        self.spin.presence.visit = Some(self.new_visit(lane, address));
    }
}
