//! A block's barriers. As on a GPU they count warps, and do not wait for threads that have exited.

use super::block::{Block, Warp};
use super::diagnostic::{Fault, Step};
use super::divergence::{Path, State};
use super::grid::Core;
use super::{Launch, Machine, rendezvous};
use crate::error::Result;
use crate::lanes::{Lanes, WARP};
use crate::program::collective::{Barrier, BarrierReduction, BarrierRole};
use crate::program::op::{Op, Source};
use crate::sanitizer::{Arrivals, ShadowLayout};

pub(super) const BARRIERS: usize = 16;

/// What has come to one barrier since it last opened.
#[derive(Default)]
pub(super) struct BarrierState {
    arrivals: u32,
    /// A set of warps, of which `waiting` did not only `arrive`.
    warps: Lanes,
    waiting: Lanes,
    threads: Option<u32>,
    /// For a reduction, the threads that voted and those that voted true.
    votes: (u32, u32),
    /// The warps that only arrived, and where.
    passed: Vec<(usize, Path)>,
    order: Arrivals,
}

fn barrier_at<'l>(launch: &'l Launch, path: &Path) -> Option<&'l Barrier> {
    match &launch.code().instructions[path.pc as usize].op {
        Op::Barrier(barrier) => Some(barrier),
        _ => None,
    }
}

impl Machine<'_> {
    pub(super) fn reach_barrier(&mut self, barrier: &Barrier, lanes: Lanes) -> Step {
        let operand =
            |source: Source| self.first_value(source, lanes, "a barrier").map(|it| it as u32);
        let (id, threads) =
            (operand(barrier.id)? as usize, barrier.threads.map(operand).transpose()?);
        if let BarrierRole::Reduce { predicate, .. } = barrier.role {
            operand(predicate)?;
        }
        if id >= BARRIERS
            || threads.is_some_and(|threads| threads == 0 || !threads.is_multiple_of(32))
        {
            let count =
                threads.map(|threads| format!(" for {threads} threads")).unwrap_or_default();
            let advice = "Use a barrier from 0 to 15, and count whole warps";
            return Err(Fault::new(
                "bad barrier",
                lanes,
                format!("asks for barrier {id}{count}"),
                advice,
            ));
        }
        self.park(self.pc, lanes, State::AtBarrier { id, threads });
        Ok(())
    }
}

impl Block {
    /// Counts a warp in, if all its threads are now at one barrier.
    pub(super) fn gather(&mut self, index: usize, core: &Core<'_>) -> Result<()> {
        let (launch, all) = (core.launch, &self.warps[index].paths.all);
        let Some(first) = all.first() else { return Ok(()) };
        let State::AtBarrier { id, threads } = first.state else { return Ok(()) };
        if all.iter().any(|path| path.state != first.state) {
            return Ok(());
        }
        if core.checks_values() {
            self.check_arrival(index, id, launch)?;
        }
        let Warp { paths, workspace: Some(workspace), order, .. } = &mut self.warps[index] else {
            return Ok(());
        };
        let (barrier_state, first) = (&mut self.barriers[id], &paths.all[0]);
        for path in &paths.all {
            let Some(barrier) = barrier_at(launch, path) else { continue };
            if let BarrierRole::Reduce { predicate, .. } = barrier.role {
                workspace.registers.select(&path.frame, paths.alive);
                let ayes = workspace.registers.truths(&predicate);
                barrier_state.votes.0 += path.lanes.0.count_ones();
                barrier_state.votes.1 += (path.lanes & ayes).0.count_ones();
            }
        }
        barrier_state.arrivals += 1;
        barrier_state.warps |= Lanes::only(index);
        barrier_state.threads = threads;
        if barrier_at(launch, first)
            .is_some_and(|barrier| matches!(barrier.role, BarrierRole::Arrive))
        {
            barrier_state.passed.push((index, first.clone()));
            if let Some(layout) = core.layout {
                self.order.arrive(layout, index, &mut barrier_state.order);
                order.knowledge.pool(Lanes::ALL, &mut barrier_state.order.knowledge);
            }
            paths.resume(1, |_| true);
        } else {
            barrier_state.waiting |= Lanes::only(index);
        }
        self.barrier_state.0 |= 1 << id;
        Ok(())
    }

    /// Compares the paths of a warp that has come to a barrier with each other, and with those before it.
    fn check_arrival(&self, index: usize, id: usize, launch: &Launch) -> Result<()> {
        let (state, paths) = (&self.barriers[id], &self.warps[index].paths.all);
        let waiting = state.waiting.lowest().map(|warp| (warp, &self.warps[warp].paths.all[0]));
        let passed = state.passed.iter().map(|(warp, path)| (*warp, path));
        let count = |path: &Path| match path.state {
            State::AtBarrier { threads: Some(threads), .. } => threads as usize,
            _ => self.warps.len() * WARP,
        };
        let first = &paths[0];
        let earlier = passed.chain(waiting).map(|other| (other, true));
        let beside = paths[1..].iter().map(|path| ((index, path), false));
        for ((warp, other), is_earlier) in beside.chain(earlier) {
            let barriers = barrier_at(launch, first).zip(barrier_at(launch, other));
            let mismatch = match barriers {
                _ if is_earlier && warp == index => Some(rendezvous::SECOND_ARRIVAL),
                _ if count(first) != count(other) => Some(rendezvous::OTHER_COUNT),
                Some((ours, theirs)) => {
                    rendezvous::between_barriers([(ours, first), (theirs, other)], warp == index)
                }
                None => None,
            };
            if let Some(mismatch) = mismatch {
                return Err(launch.mismatch(self.index, [(warp, other), (index, first)], mismatch));
            }
        }
        Ok(())
    }

    /// Opens the barriers that have all that they wait for, and tells whether there were any.
    pub(super) fn open_barriers(&mut self, launch: &Launch, layout: Option<ShadowLayout>) -> bool {
        let before = self.barrier_state;
        for id in self.barrier_state {
            let BarrierState { threads, arrivals, warps, .. } = self.barriers[id];
            if !threads.map_or((self.alive - warps).is_empty(), |threads| {
                arrivals * WARP as u32 >= threads
            }) {
                continue;
            }
            let BarrierState { waiting, votes, order, .. } = std::mem::take(&mut self.barriers[id]);
            self.barrier_state -= Lanes::only(id);
            if let Some(layout) = layout {
                self.order.meet(layout, waiting, waiting == warps && waiting == self.alive, &order);
                self.pool_knowledge(waiting, order);
            }
            waiting.into_iter().for_each(|warp| self.warps[warp].pass_barrier(launch, votes));
        }
        self.barrier_state != before
    }

    fn pool_knowledge(&mut self, warps: Lanes, Arrivals { mut knowledge, .. }: Arrivals) {
        for warp in warps {
            self.warps[warp].order.knowledge.pool(Lanes::ALL, &mut knowledge);
        }
        let Some(knowledge) = knowledge else { return };
        for warp in warps {
            self.warps[warp].order.knowledge.replace(Lanes::ALL, knowledge.clone());
        }
    }
}

impl Warp {
    fn pass_barrier(&mut self, launch: &Launch, (voters, ayes): (u32, u32)) {
        for path in &self.paths.all {
            if let Some(&Barrier { role: BarrierRole::Reduce { to, reduction, .. }, .. }) =
                barrier_at(launch, path)
                && let Some(workspace) = &mut self.workspace
            {
                let result = match reduction {
                    BarrierReduction::Count => ayes.into(),
                    BarrierReduction::All => (ayes == voters).into(),
                    BarrierReduction::Any => (ayes != 0).into(),
                };
                workspace.registers.select(&path.frame, self.paths.alive);
                workspace.registers.splat(to, path.lanes, result);
            }
        }
        self.paths.resume(1, |_| true);
    }
}
