//! Moves between registers, and conversions between address spaces.

use cudarun_ptx::Operand;

use super::modifiers::{Class, Type};
use super::{DecodeError, Decoded, Decoder, copy, lane, require};
use crate::lanes::low_bits;
use crate::memory::address::Space;
use crate::program::op::{Op, Propagation};

impl Decoder<'_, '_> {
    /// `mov` also packs several values into one, and unpacks one into several.
    pub(super) fn mov(&mut self) -> Decoded {
        let [to, from] = self.exactly()?;
        let (lanes, ty) = (self.vector_lanes(), self.any_type()?);
        let to = self.destinations(to)?;
        let part = match from {
            Operand::Vector(parts) if lanes == 1 && !parts.is_empty() => {
                Type::new(Class::Bits, ty.width() / parts.len() as u32)
            }
            _ => ty,
        };
        let mut from = self.parts(from, part)?;
        require([to.len(), from.len()].iter().all(|count| matches!(count, 1 | 2 | 4)))?;
        let total = ty.width() * lanes;
        let (to_bits, from_bits) = (total / to.len() as u32, total / from.len() as u32);
        require(to_bits.max(from_bits) <= 64 && to_bits.min(from_bits) > 0)?;

        let first = self.builder.code.instructions.len();
        // Several destinations are written one by one, and one of them may be a source.
        if to.len() > 1 {
            for source in &mut from {
                *source = self.derive(from_bits, &[*source], Propagation::Bits, copy());
            }
        }
        for (index, &to) in to.iter().enumerate() {
            let start = index as u32 * to_bits;
            let first = (start / from_bits) as usize;
            let sources = &from[first..first + (to_bits / from_bits).max(1) as usize];
            let formula = match sources.len() {
                1 if start.is_multiple_of(from_bits) => copy(),
                1 => {
                    let skipped = start % from_bits;
                    wide!(|a| a >> skipped)
                }
                2 => {
                    let mask = low_bits(from_bits);
                    wide!(|a, b| a & mask | b << from_bits)
                }
                _ => lane(move |parts| {
                    parts
                        .iter()
                        .rev()
                        .fold(0, |whole, part| whole << from_bits | part & low_bits(from_bits))
                }),
            };
            self.set(to, sources, Propagation::Bits, formula);
        }
        for instruction in &mut self.builder.code.instructions[first..] {
            if let Op::Compute(compute) = &mut instruction.op {
                compute.is_move = true;
            }
        }
        Ok(())
    }

    pub(super) fn convert_address(&mut self) -> Decoded {
        let [to, from] = self.exactly()?;
        let (is_to_space, space) = (self.take("to"), self.space());
        require(space != Space::Generic && self.ty()? == Type::U64)?;
        let from = self.source(from, Type::U64)?;
        let (to, window) = (self.destination(to)?, space.window());
        let formula = match window {
            0 => copy(),
            _ if is_to_space => wide!(|a| a.wrapping_sub(window)),
            _ => wide!(|a| window | a & 0xFFFF_FFFF),
        };
        self.set(to, &[from], Propagation::Bits, formula);
        Ok(())
    }

    pub(super) fn test_space(&mut self) -> Decoded {
        let [to, address] = self.exactly()?;
        // Constants are global memory here, so the two cannot be told apart.
        if self.modifiers.contains(&"const") {
            return Err(DecodeError::Form);
        }
        let space = self.space();
        let from = [self.source(address, Type::U64)?];
        let to = self.destination(to)?;
        if space == Space::Shared && self.builder.may_have_ranks {
            self.test_own_block(to, from[0]);
            return Ok(());
        }
        let space = if space == Space::Cluster { Space::Shared } else { space };
        // A kernel's parameters lie inside the global window.
        let holds = move |found| found == space || (space, found) == (Space::Global, Space::Param);
        self.set(to, &from, Propagation::Whole, lane(move |[a, ..]| holds(Space::of(a)).into()));
        Ok(())
    }
}
