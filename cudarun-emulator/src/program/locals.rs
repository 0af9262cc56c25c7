//! The registers whose values never outlive a *run*, which is a series of instructions that no lane can
//! wait in or jump into.
//!
//! While some lanes of a warp are in a run, the others have no use for such a register. So an instruction
//! may overwrite it in all lanes, which is quicker than to blend, and keeps an affine value affine.

use super::op::{Instruction, Op, Pc, Register, Source};

impl Op {
    /// Whether its lanes always go straight on to the next instruction.
    fn is_straight(&self) -> bool {
        use Op::*;
        matches!(self, Compute(_) | Special(..) | FrameAddress(..) | Load(..) | Store(..))
    }
}

/// Sets [`Register::is_local`] in a kernel's `code`, which starts at `entry` and uses `rows` registers.
/// Other functions share their rows with whatever the rest of the warp has called, so they have none.
pub(crate) fn mark_locals(code: &mut [Instruction], entry: Pc, rows: u32) {
    let mut starts = vec![false; code.len() + 1];
    for (at, Instruction { op, .. }) in code.iter().enumerate() {
        // Lanes may wait at such an instruction, and read its operands only later.
        starts[at] |= !op.is_straight() && !matches!(op, Op::Branch(_));
        starts[at + 1] |= !op.is_straight();
        op.targets().into_iter().flatten().for_each(|to| starts[(to - entry) as usize] = true);
    }

    // For each row, the latest run that wrote it in all lanes, and whether any run needs an older value.
    let (mut written_in, mut outlives) = (vec![None; rows as usize], vec![false; rows as usize]);
    let (mut run, mut reads, mut writes) = (0, Vec::new(), Vec::new());
    for (Instruction { guard, op }, &is_start) in code.iter().zip(&starts) {
        run += u32::from(is_start);
        reads.extend(guard.map(|guard| Source::Register(guard.predicate)));
        op.operands(&mut reads, &mut writes);
        for read in reads.drain(..) {
            if let Source::Register(Register { row, .. }) = read {
                outlives[row as usize] |= written_in[row as usize] != Some(run);
            }
        }
        for Register { row, .. } in writes.drain(..).filter(|_| guard.is_none()) {
            written_in[row as usize] = Some(run);
        }
    }

    for Instruction { op, .. } in code.iter_mut().filter(|it| it.guard.is_none()) {
        let destinations = match op {
            Op::Compute(compute) => std::slice::from_mut(&mut compute.to),
            Op::Special(to, _) | Op::FrameAddress(to, _) => std::slice::from_mut(to),
            Op::Load(_, to) => to,
            _ => continue,
        };
        destinations.iter_mut().for_each(|to| to.is_local = !outlives[to.row as usize]);
    }
}
