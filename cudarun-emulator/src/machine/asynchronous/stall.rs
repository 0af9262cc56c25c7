//! Waits that fail, and a block that ends or hangs with work undone.
//!
//! A wait for an mbarrier is a loop of the program's own. So a path whose test fails gives way when it next
//! loops, and a block in which nothing else has happened for long is in a deadlock.

use std::fmt::Write;

use super::AsyncState;
use crate::error::{Error, ErrorKind, Result};
use crate::lanes::{Lanes, WARP};
use crate::machine::block::Block;
use crate::machine::divergence::{Path, State};
use crate::machine::{Launch, Machine};
use crate::sanitizer::{Engine, Operation};

/// More than a program tries before it gives up, and does something else.
const STALLED_ROUNDS: u32 = 1 << 15;

pub(super) struct Stall {
    warp: usize,
    path: Path,
    /// That of the mbarrier. With none, it waits for its warpgroup.
    address: Option<u64>,
}

impl AsyncState {
    /// Whether the last round had nothing but waits that failed.
    pub fn is_stalled(&self) -> bool {
        self.stalled_rounds > 0
    }

    /// Notes that something has happened in the cluster.
    pub fn forget_stalls(&mut self) {
        self.stalled_rounds = 0;
    }
}

impl Machine<'_> {
    pub(super) fn stall(&mut self, lanes: Lanes, address: Option<u64>) {
        let stalls = &mut self.asynchronous.stalls;
        self.spin.is_stalled = true;
        if stalls.iter().all(|stall| (stall.path.pc, stall.address) != (self.pc, address)) {
            let path =
                Path { pc: self.pc, lanes, frame: self.frame.clone(), state: State::Yielded };
            stalls.push(Stall { warp: self.warp, path, address });
        }
    }
}

impl Block {
    /// Ends a round, which `has_moved` if anything happened in it that a wait could depend on.
    pub(in crate::machine) fn check_stalls(
        &mut self,
        launch: &Launch,
        has_moved: bool,
    ) -> Result<()> {
        let state = &mut self.asynchronous;
        let is_stalled = !has_moved && !state.stalls.is_empty();
        state.stalled_rounds = if is_stalled { state.stalled_rounds + 1 } else { 0 };
        if state.stalled_rounds >= STALLED_ROUNDS {
            return Err(self.stalled(launch));
        }
        state.stalls.clear();
        Ok(())
    }

    #[cold]
    fn stalled(&self, launch: &Launch) -> Error {
        let state = &self.asynchronous;
        let (title, advice) = match state.stalls.iter().any(|stall| stall.address.is_some()) {
            true => (
                "mbarrier deadlock",
                "No thread can go on. Check the mbarrier's count against the threads that arrive, the \
                 bytes that it expects against those that are copied, and the parity of each wait",
            ),
            false => (super::warpgroup::DIVERGENT, super::warpgroup::WHOLE),
        };
        let mut text = launch.heading(title);
        for Stall { warp, path, address } in &state.stalls {
            let thread = launch.thread(self.index, warp * WARP + path.lanes.lowest().unwrap_or(0));
            let awaited = address.map_or("the rest of its warpgroup".into(), |address| {
                let mbarrier =
                    launch.shared_offset(address, 0).and_then(|at| state.mbarriers.get(&at));
                let lack = mbarrier.map(|it| it.awaited()).unwrap_or_default();
                format!(
                    "the mbarrier at {address:#x}, {}, which {lack}",
                    launch.whereabouts(address)
                )
            });
            let _ = write!(
                text,
                "\n  {thread} waits for {awaited}{}",
                launch.trace(path.pc, &path.frame)
            );
        }
        launch.list_all_waiting(&mut text, self);
        Error { is_hang: true, ..Error::new(ErrorKind::Sanitizer, format!("{text}\n  {advice}.")) }
    }

    /// Checks a block whose threads have all exited. A GPU minds these even after a panic.
    pub(in crate::machine) fn check_end(&self, launch: &Launch) -> Result<()> {
        let state = &self.asynchronous;
        let mut warpgroups = state.warpgroups.iter().enumerate();
        let text = if let Some((warp, pc)) =
            warpgroups.find_map(|(index, warpgroup)| warpgroup.absentee(index))
        {
            format!(
                "{}\n  {} has exited, and never came to its warpgroup's `wgmma`\n    at {}\n  {}.",
                launch.heading(super::warpgroup::DIVERGENT),
                launch.thread(self.index, warp * WARP),
                launch.place(pc),
                super::warpgroup::WHOLE
            )
        } else if let Some(Operation { engine, block, thread, pc }) =
            state.unwaited(launch.is_strict())
        {
            let title = match engine {
                Engine::Product => "exit with a running wgmma",
                _ => "exit with an unfinished copy",
            };
            format!(
                "{}\n  {} started a {}\n    at {}\n  The block ends, and its memory may go to another, \
                 but no thread has waited for that. {}.",
                launch.heading(title),
                launch.thread(block, thread),
                engine.name(),
                launch.place(pc),
                engine.how_to_wait()
            )
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Sanitizer, text))
    }
}
