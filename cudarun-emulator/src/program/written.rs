//! Which of a kernel's arguments it can write through. Reads of any other buffer cannot race, so the race
//! check need not remember them.
//!
//! It follows each address that is written back to where its pointer came from. A 64-bit value that comes
//! from memory, or is put together from smaller ones, could be any pointer. So could an address that comes from
//! no pointer at all. If a write still surprises, the check watches its buffer from that write on.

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

        let pointers = possible_pointers(&writers);
        if !open.iter().all(|&address| may_be_pointer(address, &pointers)) {
            return None;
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

/// For each register, whether it may derive from something other than integers of up to 32 bits.
fn possible_pointers(writers: &[Vec<&Op>]) -> Vec<bool> {
    let (mut pointers, mut open) = (vec![false; writers.len()], Vec::new());
    let mut readers = vec![Vec::new(); writers.len()];
    for (row, ops) in writers.iter().enumerate() {
        for op in ops {
            match op {
                Op::Compute(compute) if !compute.may_be_cvta() => {
                    for source in compute.from {
                        match source {
                            Source::Register(from) => readers[from.row as usize].push(row),
                            _ if may_be_pointer(source, &pointers) => open.push(row),
                            _ => {}
                        }
                    }
                }
                Op::Load(access, _) if access.size < 8 => {}
                _ => open.push(row),
            }
        }
    }
    while let Some(row) = open.pop() {
        pointers[row] = true;
        open.append(&mut readers[row]);
    }
    pointers
}

fn may_be_pointer(source: Source, pointers: &[bool]) -> bool {
    match source {
        Source::Register(register) => pointers[register.row as usize],
        _ => source.known().is_none_or(|value| (value as i64).unsigned_abs() >> 32 != 0),
    }
}

fn known_address(access: &Access) -> u64 {
    access.base.known().unwrap_or(0).wrapping_add_signed(access.offset)
}

impl Compute {
    /// That makes a pointer of an address in shared memory, which is a small number.
    fn may_be_cvta(&self) -> bool {
        self.formula.rule == Rule::None
            && !matches!(self.from[0], Source::Register(from) if from.bits <= 32)
    }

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
