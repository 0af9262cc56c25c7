//! One block, whose warps take turns.

use std::rc::Rc;

use super::asynchronous::AsyncState;
use super::barrier::{BARRIERS, BarrierState};
use super::cluster::{Peer, Peers, Presence};
use super::divergence::Paths;
use super::grid::Core;
use super::locate::{Memory, PrivateMemory};
use super::registers::Registers;
use super::{Launch, Machine, coordinates};
use crate::error::Result;
use crate::lanes::{Lanes, WARP};
use crate::program::RESERVED_SHARED;
use crate::program::op::Pc;
use crate::sanitizer::{BlockOrder, HappensBefore, ShadowMemory, WarpOrder};

/// A block lets others run after this many rounds in a row in which it only spun.
const IDLE_ROUNDS: u32 = 4;
/// And after this many in which it spun at all, in case what else it does is part of the waiting.
const SPINNING_ROUNDS: u32 = 1 << 14;

pub(super) struct Block {
    pub index: u64,
    /// Its place in its cluster.
    pub rank: u32,
    at: [u32; 3],
    pub warps: Vec<Warp>,
    /// The warps that have not exited.
    pub alive: Lanes,
    pub barriers: [BarrierState; BARRIERS],
    /// The barriers that some warp has come to.
    pub barrier_state: Lanes,
    pub order: BlockOrder,
    pub asynchronous: AsyncState,
    pub shared: PrivateMemory,
    pub shared_history: ShadowMemory,
    pub spin: SpinDetector,
}

pub(super) struct Warp {
    pub paths: Paths,
    /// Taken at its first turn and given back at its exit, so that warps with no barrier between
    /// them all use one.
    pub workspace: Option<Box<Workspace>>,
    pub order: WarpOrder,
    polls: Polls,
    /// The coordinates of its first thread.
    at: [u32; 3],
}

pub(super) struct Workspace {
    pub registers: Registers,
    stack: PrivateMemory,
}

/// The instruction, address and value of a warp's latest looks at memory.
pub(super) type Polls = [(Pc, u64, u64); 4];

/// What tells waiting from working.
#[derive(Default)]
pub(super) struct SpinDetector {
    /// Whether the running path has seen the same thing twice since it last looped.
    pub is_spinning: bool,
    /// Whether, in this round, some path gave way for that reason.
    pub has_spun: bool,
    /// Whether the running path has waited for an mbarrier in vain since it last looped.
    pub is_stalled: bool,
    /// Whether, in this round, something happened that another thread could be waiting for.
    pub has_progressed: bool,
    pub presence: Presence,
}

#[derive(PartialEq, Eq)]
pub(super) enum Outcome {
    Finished,
    /// It seems to wait for another block.
    Waiting,
    /// It can go on only when its cluster does. It `has_moved` if it did more than try again.
    Held {
        has_moved: bool,
    },
}

impl Block {
    /// A block with no threads, to be [`reset`](Self::reset).
    pub fn new(rank: u32, launch: &Launch) -> Self {
        let bytes = (launch.kernel.dynamic_shared_offset() + launch.shape.shared_bytes) as usize;
        Self {
            index: 0,
            rank,
            at: [0; 3],
            warps: Vec::new(),
            alive: Lanes::NONE,
            barriers: Default::default(),
            barrier_state: Lanes::NONE,
            order: BlockOrder::default(),
            asynchronous: AsyncState::default(),
            shared: PrivateMemory::new(bytes, launch),
            shared_history: ShadowMemory::new(bytes),
            spin: SpinDetector::default(),
        }
    }

    pub fn reset(&mut self, index: u64, launch: &Launch) {
        let threads = launch.block_threads();
        let missing = (self.warps.len() * WARP..threads).step_by(WARP);
        self.warps.extend(missing.map(|first| Warp {
            paths: Paths { all: Vec::new(), alive: Lanes::NONE },
            workspace: None,
            order: WarpOrder::default(),
            polls: Polls::default(),
            at: coordinates(first as u64, launch.shape.block),
        }));
        for (number, warp) in self.warps.iter_mut().enumerate() {
            warp.paths.alive = Lanes::first(threads - number * WARP);
            (warp.order, warp.polls) = Default::default();
        }
        (self.index, self.alive) = (index, Lanes::first(self.warps.len()));
        self.at = coordinates(index, launch.shape.grid);
        for id in std::mem::take(&mut self.barrier_state) {
            self.barriers[id] = BarrierState::default();
        }
        self.order = BlockOrder::default();
        if self.asynchronous.is_used {
            self.asynchronous = AsyncState::default();
        }
        // That is also where an access is checked against the other blocks.
        self.asynchronous.is_used = launch.kernel.rank_mask != 0;
        self.spin.presence = Presence::default();
        self.shared.region.forget();
        if let Some(reserved) =
            launch.kernel.shared.first().filter(|place| place.variable == RESERVED_SHARED)
        {
            self.shared.region.fill(reserved.offset as usize, reserved.bytes as usize, 0);
        }
        self.shared.origins.clear();
        self.shared_history.clear();
    }

    /// The host memory that it holds, roughly.
    pub fn footprint(&self) -> usize {
        let workspaces = self.warps.iter().filter_map(|warp| warp.workspace.as_ref());
        let own =
            workspaces.map(|space| space.registers.footprint() + space.stack.region.footprint());
        let checks = self.shared_history.footprint() + self.asynchronous.in_flight.footprint();
        own.sum::<usize>() + self.shared.region.footprint() + checks
    }

    pub fn run(&mut self, core: &mut Core<'_>, peers: &mut Peers<'_>) -> Result<Outcome> {
        let (mut idle_rounds, mut spinning_rounds, mut has_moved) = (0, 0, false);
        self.spin.presence.has_started = true;
        while !self.alive.is_empty() {
            (self.spin.has_spun, self.spin.has_progressed) = (false, false);
            let (mut is_stuck, mut has_opened) = (true, false);
            for index in self.alive {
                let warp = &self.warps[index];
                if warp.workspace.is_none() || warp.paths.can_run() {
                    is_stuck = false;
                    self.give_turn(index, core, peers)?;
                    self.gather(index, core)?;
                    has_opened |= self.open_barriers(core.launch, core.layout);
                }
            }
            if is_stuck {
                return Ok(Outcome::Held { has_moved });
            }
            let SpinDetector { has_spun, has_progressed, .. } = self.spin;
            self.check_stalls(core.launch, has_spun || has_progressed || has_opened)?;
            if self.asynchronous.is_stalled() && peers.may_help() {
                return Ok(Outcome::Held { has_moved });
            }
            has_moved = true;
            idle_rounds = if has_progressed { 0 } else { idle_rounds + u32::from(has_spun) };
            spinning_rounds += u32::from(has_spun);
            if idle_rounds >= IDLE_ROUNDS
                || spinning_rounds >= SPINNING_ROUNDS
                || core.is_called_off()
            {
                break;
            }
        }
        if self.alive.is_empty() && self.asynchronous.is_used && core.launch.settings.checks_values
        {
            self.check_end(core.launch)?;
        }
        if self.alive.is_empty() && core.checks_values() {
            self.spin.presence.check_exit(self.index, core.launch)?;
        }
        Ok(if self.alive.is_empty() { Outcome::Finished } else { Outcome::Waiting })
    }

    fn give_turn(
        &mut self,
        index: usize,
        core: &mut Core<'_>,
        peers: &mut Peers<'_>,
    ) -> Result<()> {
        let (launch, warp) = (core.launch, &mut self.warps[index]);
        let is_first = warp.workspace.is_none();
        let workspace = warp.workspace.get_or_insert_with(|| {
            let fresh = || Workspace {
                registers: Registers::default(),
                stack: PrivateMemory::stack(launch),
            };
            core.workspaces.pop().unwrap_or_else(|| Box::new(fresh()))
        });
        (self.spin.is_spinning, self.spin.is_stalled) = (false, false);
        let has_panicked = core.has_panicked();
        let mut machine = Machine {
            launch,
            params: launch.params.first_words(),
            block: self.index,
            warp: index,
            block_at: self.at,
            warp_at: warp.at,
            pc: launch.kernel.entry().entry,
            frame: Rc::clone(&core.frame),
            paths: &mut warp.paths,
            registers: &mut workspace.registers,
            memory: Memory {
                launch,
                allocations: &mut core.allocations,
                shared: &mut self.shared,
                shared_history: &mut self.shared_history,
                stack: &mut workspace.stack,
                rank: self.rank,
                peers: Peer::all(peers.before, peers.after),
            },
            happens_before: core.layout.map(|layout| HappensBefore {
                layout,
                flags: &mut core.flags,
                cluster: peers.order.as_deref_mut(),
                block: self.index,
                block_order: &mut self.order,
                warp: index,
                warp_order: &mut warp.order,
            }),
            asynchronous: &mut self.asynchronous,
            cluster_barrier: peers.barrier,
            spin: &mut self.spin,
            polls: &mut warp.polls,
            clock: &mut core.clock,
            has_panicked,
        };
        let started = if is_first {
            machine.begin(Rc::clone(&core.frame), machine.paths.alive)
        } else {
            Ok(())
        };
        started.and_then(|()| machine.take_turn()).map_err(|fault| machine.explain(fault))?;
        if machine.happens_before.is_none() {
            core.layout = None;
        }

        if let Some(mut workspace) = warp.workspace.take_if(|_| warp.paths.alive.is_empty()) {
            workspace.registers.clear();
            core.workspaces.push(workspace);
            self.alive -= Lanes::only(index);
        }
        Ok(())
    }
}
