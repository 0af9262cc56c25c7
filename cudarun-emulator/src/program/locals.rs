//! The registers whose values never outlive a *run*, which is a series of instructions that no lane can
//! wait in or jump into.
//!
//! While some lanes of a warp are in a run, the others have no use for such a *local* register. So an
//! instruction may overwrite it in all lanes, which is quicker than to blend, and keeps an affine value affine.
//! Locals also share rows, so that a warp needs few, and one that is only a copy needs none.

use super::formula::Rule;
use super::op::{Compute, Instruction, Op, Pc, Propagation, Register, Source};
use crate::lanes::low_bits;

impl Op {
    /// Its operands, if its lanes always go straight on to the next instruction.
    fn straight_operands(&mut self) -> Option<([&mut [Source]; 2], &mut [Register])> {
        use std::slice::from_mut;
        Some(match self {
            Self::Compute(it) => ([&mut it.from, &mut []], from_mut(&mut it.to)),
            Self::Special(to, _) | Self::FrameAddress(to, _) => ([&mut [], &mut []], from_mut(to)),
            Self::Load(access, to) => ([from_mut(&mut access.base), &mut []], to),
            Self::Store(access, from) => ([from_mut(&mut access.base), from], &mut []),
            Self::Nothing => Default::default(),
            _ => return None,
        })
    }
}

/// Tells for each of the `rows` registers of `code`, which starts at `entry`, whether it is local.
fn find_locals(code: &mut [Instruction], entry: Pc, rows: u32) -> Vec<bool> {
    let mut starts = vec![false; code.len() + 1];
    for (at, Instruction { op, .. }) in code.iter_mut().enumerate() {
        // Lanes may wait at another instruction, and read its operands only later.
        let is_straight = op.straight_operands().is_some();
        starts[at] |= !is_straight && !matches!(op, Op::Branch(_));
        starts[at + 1] |= !is_straight;
        op.targets().into_iter().flatten().for_each(|to| starts[(to - entry) as usize] = true);
    }

    // For each row, the latest run that wrote it in all lanes.
    let (mut written_in, mut is_local) = (vec![None; rows as usize], vec![true; rows as usize]);
    let (mut run, mut reads, mut writes) = (0, Vec::new(), Vec::new());
    for (Instruction { guard, op }, &is_start) in code.iter_mut().zip(&starts) {
        run += u32::from(is_start);
        reads.extend(guard.map(|guard| Source::Register(guard.predicate)));
        op.operands(&mut reads, &mut writes);
        for read in reads.drain(..) {
            if let Source::Register(Register { row, .. }) = read {
                is_local[row as usize] &= written_in[row as usize] == Some(run);
            }
        }
        let is_straight = op.straight_operands().is_some();
        for Register { row, .. } in writes.drain(..) {
            is_local[row as usize] &= is_straight;
            if guard.is_none() {
                written_in[row as usize] = Some(run);
            }
        }
    }
    is_local
}

impl Compute {
    /// What it copies, if it does nothing else.
    fn copied(&self) -> Option<Source> {
        match self.from[0] {
            _ if self.formula.rule != Rule::Copy || self.propagation != Propagation::Bits => None,
            Source::Register(from) => (from.bits == self.to.bits).then_some(self.from[0]),
            constant => Some(Source::constant(constant.known()? & low_bits(self.to.bits))),
        }
    }
}

/// Copy propagation: what reads a local copy reads its source instead, unless that has changed since.
fn propagate_copies(code: &mut [Instruction], is_local: &[bool]) {
    // For each row, the latest instruction to write it, and what that copied.
    let mut writes: Vec<(usize, Option<Source>)> = vec![(0, None); is_local.len()];
    for (at, Instruction { guard, op }) in code.iter_mut().enumerate() {
        for read in op.straight_operands().unwrap_or_default().0.into_iter().flatten() {
            let Source::Register(Register { row, .. }) = *read else { continue };
            match writes[row as usize] {
                (when, Some(Source::Register(from))) if writes[from.row as usize].0 >= when => {}
                (_, copied) => *read = copied.unwrap_or(*read),
            }
        }
        let copied = match op {
            Op::Compute(it) if guard.is_none() && is_local[it.to.row as usize] => it.copied(),
            _ => None,
        };
        for to in op.straight_operands().unwrap_or_default().1 {
            writes[to.row as usize] = (at, copied);
        }
    }
}

/// Gives a kernel's locals their shared rows, and sets [`Register::is_local`]. Other functions share their rows
/// with whatever the rest of the warp has called, so they have no locals.
pub(crate) fn allocate_locals(code: &mut [Instruction], entry: Pc, rows: u32, keeps_copies: bool) {
    let is_local = find_locals(code, entry, rows);
    if !keeps_copies {
        propagate_copies(code, &is_local);
    }
    let mut free = Vec::from_iter((0..rows).rev().filter(|&row| is_local[row as usize]));
    // Going backwards, a value takes a row at its last use, and gives it back where it is made.
    let (mut taken, mut made) = (vec![None; rows as usize], Vec::new());
    for Instruction { guard, op } in code.iter_mut().rev() {
        if let Op::Compute(copy) = op
            && !keeps_copies
            && copy.formula.rule == Rule::Copy
            && is_local[copy.to.row as usize]
            && taken[copy.to.row as usize].is_none()
        {
            *op = Op::Nothing;
        }
        let is_load = matches!(op, Op::Load(..));
        let (reads, writes) = op.straight_operands().unwrap_or_default();
        for to in writes.iter_mut().filter(|to| is_local[to.row as usize]) {
            let own = &mut taken[to.row as usize];
            // The lanes that a guard holds back keep an older value, if anything reads that.
            if guard.is_none() || own.is_none() {
                made.push(to.row);
            }
            (to.row, to.is_local) = (take(own, &mut free), guard.is_none());
        }
        // A load keeps its address until it has all its elements, if there are rows enough.
        let first = if is_load { free.len().saturating_sub(1) } else { free.len() };
        for row in made.drain(..).filter_map(|row| taken[row as usize].take()) {
            free.insert(first, row);
        }
        let reads = reads.into_iter().flatten().filter_map(|source| match source {
            Source::Register(register) => Some(register),
            Source::Constant(_) => None,
        });
        let reads = reads.chain(guard.as_mut().map(|guard| &mut guard.predicate));
        for from in reads.filter(|from| is_local[from.row as usize]) {
            from.row = take(&mut taken[from.row as usize], &mut free);
        }
    }
}

fn take(own: &mut Option<u32>, free: &mut Vec<u32>) -> u32 {
    *own.get_or_insert_with(|| free.pop().expect("a row for each local"))
}
