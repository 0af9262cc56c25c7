//! Which of a kernel's arguments it can write through. Reads of any other buffer cannot race, so the race
//! check need not remember them.
//!
//! It follows each address that is written back to where its pointer came from. A 64-bit value that comes
//! from memory, or is put together from smaller ones, could be any pointer.

use std::collections::BTreeSet;

use super::asynchronous::Async;
use super::formula::Rule;
use super::op::{Access, Callee, Compute, Instruction, Op, Source};
use crate::memory::address::{PARAM_START, Space};

/// An index may be shifted so far to make an offset. Any further, it might make a pointer.
const LONGEST_SCALE: u64 = 24;

/// All the pointers that a kernel's writes to global memory may derive from.
#[derive(Default)]
pub(crate) struct Written {
    /// The offsets of 64-bit parameters.
    pub params: BTreeSet<u64>,
    pub constants: BTreeSet<u64>,
}

impl Written {
    /// `None` if any buffer may be written. `code` is the kernel's own, and uses `rows` registers.
    pub fn find(code: &[Instruction], rows: u32) -> Option<Self> {
        let (mut writers, mut open) = (vec![Vec::new(); rows as usize], Vec::new());
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        for Instruction { op, .. } in code {
            op.operands(&mut reads, &mut writes);
            reads.clear();
            writes
                .drain(..)
                .filter(|to| to.bits > 32)
                .for_each(|to| writers[to.row as usize].push(op));
            let access = match op {
                Op::Store(access, _) => access,
                Op::Atomic(atomic) => &atomic.access,
                Op::Call(call) if !matches!(call.callee, Callee::Syscall(_)) => return None,
                Op::Async(op) if matches!(**op, Async::Bulk(_)) => return None,
                _ => continue,
            };
            if matches!(access.space, Space::Global | Space::Generic) {
                open.push(
                    access
                        .base
                        .known()
                        .map_or(access.base, |_| Source::constant(known_address(access))),
                );
            }
        }

        let mut written = Self::default();
        while let Some(source) = open.pop() {
            let Source::Register(register) = source else {
                written.constants.extend(source.known());
                continue;
            };
            for op in std::mem::take(&mut writers[register.row as usize]) {
                match op {
                    Op::Compute(compute) if compute.keeps_pointers_whole() => {
                        open.extend(compute.from)
                    }
                    Op::Load(access, to) if access.space == Space::Param && access.size == 8 => {
                        access.base.known()?;
                        let first = known_address(access).wrapping_sub(PARAM_START.into());
                        written
                            .params
                            .extend((0..to.len() as u64).map(|it| first.wrapping_add(it * 8)));
                    }
                    Op::Load(access, _) if access.size < 8 => {}
                    Op::Special(..) | Op::FrameAddress(..) => {}
                    _ => return None,
                }
            }
        }
        Some(written)
    }
}

fn known_address(access: &Access) -> u64 {
    access.base.known().unwrap_or(0).wrapping_add_signed(access.offset)
}

impl Compute {
    /// Whether its result can only be a pointer if a 64-bit operand is one, into the same buffer.
    fn keeps_pointers_whole(&self) -> bool {
        let is_small = |source: Source| {
            source.known().is_none_or(|value| (value as i64).unsigned_abs() >> LONGEST_SCALE == 0)
        };
        match self.formula.rule {
            Rule::ShiftLeft => self.from[1].known().is_some_and(|count| count < LONGEST_SCALE),
            Rule::MultiplyAdd => is_small(self.from[0]) && is_small(self.from[1]),
            Rule::None => self.formula.arity == 1,
            _ => true,
        }
    }
}
