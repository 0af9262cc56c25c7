//! `alloca`, `stacksave` and `stackrestore`. A function that has them keeps a fixed part of its frame for them.

use cudarun_ptx::Statement;

use super::modifiers::Type;
use super::{DecodeError, Decoded, Decoder, copy, lane, require};
use crate::limits::ALLOCA_BYTES;
use crate::program::op::{Area, FramePlace, Op, Propagation, Register, Source};

const OPCODES: [&str; 3] = ["alloca", "stacksave", "stackrestore"];

/// That part of the frame, and the register that has the local address of its first free byte.
#[derive(Clone, Copy)]
pub(super) struct Arena {
    place: FramePlace,
    top: Register,
}

impl Decoder<'_, '_> {
    pub(super) fn begin_arena(&mut self, statements: &[Statement<'_>]) -> Decoded {
        let needs_it = |statement: &Statement<'_>| matches!(statement, Statement::Instruction(it) if OPCODES.contains(&it.opcode));
        if statements.iter().any(needs_it) {
            let offset = self.reserve(Area::Locals, ALLOCA_BYTES, 32)?;
            let (place, top) =
                (FramePlace { area: Area::Locals, offset }, Register::new(self.new_rows(1), 64));
            self.emit(Op::FrameAddress(top, place));
            self.arena = Some(Arena { place, top });
        }
        Ok(())
    }

    pub(super) fn stack(&mut self, opcode: &str) -> Decoded {
        let (ty, Arena { place, top }) = (self.ty()?, self.arena.ok_or(DecodeError::Form)?);
        let (to, from) = match (opcode, self.operands) {
            ("stacksave", [to]) => (self.destination(to)?, Source::Register(top)),
            ("stackrestore", [from]) => (top, self.source(from, ty)?),
            ("alloca", [to, bytes, ..]) => {
                let align = self.immediate(2).unwrap_or(8).max(8);
                require(align.is_power_of_two())?;
                let (start, bytes) = (self.temporary(64), self.source(bytes, Type::U64)?);
                self.emit(Op::FrameAddress(start, place));
                // What does not fit gets the address 0, so that its first use is out of bounds.
                let take = lane(move |[top, bytes, start, _]| {
                    let at = top.wrapping_add(u64::from(align - 1)) & !u64::from(align - 1);
                    if at.saturating_add(bytes) <= start.saturating_add(ALLOCA_BYTES) {
                        at
                    } else {
                        0
                    }
                });
                let old = Source::Register(top);
                let at = self.derive(
                    64,
                    &[old, bytes, Source::Register(start)],
                    Propagation::Whole,
                    take,
                );
                let rise =
                    lane(|[top, at, bytes, _]| if at == 0 { top } else { at.wrapping_add(bytes) });
                self.set(top, &[old, at, bytes], Propagation::Whole, rise);
                (self.destination(to)?, at)
            }
            _ => return Err(DecodeError::Form),
        };
        self.set(to, &[from], Propagation::Bits, copy());
        Ok(())
    }
}
