//! The four warps that run a `wgmma` together.
//!
//! Each computes its own rows when it comes to the instruction. A product has finished only when all four
//! have started it, so one warp's wait speaks for the whole warpgroup.

use std::collections::VecDeque;

use crate::lanes::{Lanes, WARP};
use crate::machine::Machine;
use crate::machine::diagnostic::{Fault, Step};
use crate::program::asynchronous::{Product, WarpgroupAction};
use crate::program::op::Pc;
use crate::sanitizer::{Engine, Groups};

pub(super) const WARPS: usize = 4;
/// How many products a warp may start before the slowest of its group has.
const MOST_AHEAD: usize = 1024;

pub(super) const DIVERGENT: &str = "divergent warpgroup";
pub(super) const WHOLE: &str = "Have all 128 threads of a warpgroup, which starts at a multiple of 128, \
                                run the same `wgmma` instructions with the same descriptors";

#[derive(Default)]
pub(super) struct Warpgroup {
    pub groups: [Groups; WARPS],
    /// The products that only some warps have started, each with its descriptors.
    started: VecDeque<(Pc, [Option<u64>; 2])>,
    /// How many of those each warp has.
    counts: [usize; WARPS],
}

impl Warpgroup {
    /// A warp that has not come to a product that another has started, if this is warpgroup `index`.
    pub fn absentee(&self, index: usize) -> Option<(usize, Pc)> {
        let warp = self.counts.iter().position(|&count| count == 0)?;
        Some((index * WARPS + warp, self.started.front()?.0))
    }
}

impl Machine<'_> {
    pub(super) fn warpgroup(&mut self, action: &WarpgroupAction, lanes: Lanes) -> Step<bool> {
        let (index, member) = (self.warp / WARPS, self.warp % WARPS);
        // Lanes that have exited have nothing to wait for.
        let members =
            if let WarpgroupAction::Wait(_) = action { self.paths.alive } else { Lanes::ALL };
        if lanes != members || self.launch.block_threads() < (index + 1) * WARPS * WARP {
            let action = "comes to a `wgmma` instruction, and its warpgroup is not whole".into();
            return Err(Fault::new(DIVERGENT, lanes, action, WHOLE));
        }
        let (checks_registers, operation) =
            (self.checks_values(), self.operation(Engine::Product, 0));
        let warpgroup = &mut self.asynchronous.warpgroups[index];
        let (commits, running) = (warpgroup.groups[member].commits, &mut self.registers.running);
        if checks_registers {
            running.get_or_insert_default();
        }
        match *action {
            WarpgroupAction::Fence => running.iter_mut().for_each(|running| running.fence()),
            WarpgroupAction::Commit => warpgroup.groups[member].commit(),
            WarpgroupAction::Wait(left) => {
                let finished = commits.saturating_sub(left);
                if warpgroup.groups.iter().any(|groups| groups.commits < finished) {
                    self.stall(lanes, None);
                    return Ok(false);
                }
                running.iter_mut().for_each(|running| running.finish(finished));
                for groups in &mut warpgroup.groups {
                    groups.note_wait(finished, self.happens_before.as_ref(), lanes);
                }
            }
            WarpgroupAction::Multiply(_) if warpgroup.counts[member] >= MOST_AHEAD => {
                self.stall(lanes, None);
                return Ok(false);
            }
            WarpgroupAction::Multiply(ref product) => {
                let completion = warpgroup.groups[member].start(operation);
                let descriptors = self.join_product(product)?;
                self.start_running(product, commits)?;
                self.multiply_rows(
                    product,
                    descriptors,
                    self.transfer(0, product.site, completion),
                )?;
            }
        }
        self.spin.has_progressed = true;
        Ok(true)
    }

    /// Compares a warp's product with the other warps', and gives its descriptors.
    fn join_product(&mut self, product: &Product) -> Step<[Option<u64>; 2]> {
        let mut descriptors = [None; 2];
        for (value, matrix) in descriptors.iter_mut().zip([&product.a, &product.b]) {
            let Some(source) = matrix.descriptor() else { continue };
            let groups = self.groups(source, Lanes::ALL, "a descriptor")?;
            if let [(first, _), (other, lanes), ..] = groups[..] {
                let action = format!("has the descriptor {other:#x}, and lane 0 has {first:#x}");
                return Err(Fault::new(DIVERGENT, lanes, action, WHOLE));
            }
            *value = Some(groups[0].0);
        }
        let (own, is_checked) = ((self.pc, descriptors), self.checks_values());
        let Warpgroup { started, counts, .. } =
            &mut self.asynchronous.warpgroups[self.warp / WARPS];
        match started.get(counts[self.warp % WARPS]) {
            None => started.push_back(own),
            Some(&(pc, theirs)) if is_checked && (pc, theirs) != own => {
                let [ours, theirs] = [descriptors, theirs].map(|descriptors| {
                    let each = descriptors.iter().flatten().map(|value| format!("{value:#x}"));
                    each.collect::<Vec<_>>().join(" and ")
                });
                let place = self.launch.place(pc);
                let note = format!(
                    "\n  another warp of its group started one on {theirs}\n    at {place}"
                );
                let action = format!("starts a `wgmma` on the descriptors {ours}");
                return Err(Fault::new(DIVERGENT, Lanes::ALL, action, WHOLE).with_note(&note));
            }
            Some(_) => {}
        }
        counts[self.warp % WARPS] += 1;
        if !counts.contains(&0) {
            started.pop_front();
            *counts = counts.map(|count| count - 1);
        }
        Ok(descriptors)
    }
}
