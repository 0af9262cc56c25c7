//! `tex`, `tld4`, `suld` and `sust`, on objects of one to three dimensions.

use cudarun_ptx::Operand;

use super::modifiers::Type;
use super::{DecodeError, Decoded, Decoder, copy, require};
use crate::memory::address::Space;
use crate::program::image::{Boundary, ImageAccess, ImageAction};
use crate::program::op::{Access, Guard, Op, Propagation, Register, Source};

impl<'a> Decoder<'_, 'a> {
    pub(super) fn texture(&mut self, opcode: &str) -> Decoded {
        // With no mipmaps, every level is the first.
        require(self.operands.len() == 2 + usize::from(self.take("level")) && self.take("v4"))?;
        let (result, coordinate) = (self.ty()?, self.ty()?);
        require(result.width() == 32 && !result.is_pair)?;
        let action = match self.take_any(&["r", "g", "b", "a"]) {
            Some(channel) if opcode == "tld4" => ImageAction::Gather(channel),
            None if coordinate.is_integer() => ImageAction::Fetch,
            _ => ImageAction::Sample,
        };
        let to = self.destinations(&self.operands[0])?;
        require(to.len() == 4)?;
        self.image_access(&self.operands[1], coordinate, action, to)
    }

    pub(super) fn surface(&mut self, opcode: &str) -> Decoded {
        let ([first, second], is_load) = (self.exactly()?, opcode == "suld");
        let (place, data) = if is_load { (second, first) } else { (first, second) };
        require(self.take("b"))?;
        self.take_any(&["ca", "cg", "cs", "cv", "wb", "wt"]);
        let modes =
            [("trap", Boundary::Trap), ("clamp", Boundary::Clamp), ("zero", Boundary::Zero)];
        let (boundary, (ty, count)) = (self.must_choose(&modes)?, self.elements()?);
        let size = ty.width() as usize / 8;

        // The lanes that the guard leaves out must stay out.
        let (address, is_inside, guard) =
            (self.temporary(64), self.temporary(1), self.guard.take());
        self.set(is_inside, &[Source::ZERO], Propagation::Bits, copy());
        self.guard = guard;
        let action = ImageAction::Locate(size * count, boundary);
        self.image_access(place, Type::S32, action, vec![address, is_inside])?;

        let (to, from) = match is_load {
            true => (self.destinations(data)?, Vec::new()),
            false => (Vec::new(), self.parts(data, ty)?),
        };
        require(to.len() + from.len() == count)?;
        to.iter().for_each(|&to| self.set(to, &[Source::ZERO], Propagation::Bits, copy()));
        self.guard = Some(Guard { predicate: is_inside, is_negated: false });
        let access = Access {
            space: Space::Global,
            base: Source::Register(address),
            offset: 0,
            size: size as u8,
            is_signed: false,
            order: None,
            is_noncoherent: false,
            site: self.site(),
        };
        self.emit(if is_load {
            Op::Load(access, to.into())
        } else {
            Op::Store(access, from.into())
        });
        Ok(())
    }

    /// `place` is `[handle, {x, y, ..}]`.
    fn image_access(
        &mut self,
        place: &Operand<'a>,
        coordinate: Type,
        action: ImageAction,
        to: Vec<Register>,
    ) -> Decoded {
        let lacks = || DecodeError::Lacks("layered arrays, cube maps and multisampling".into());
        let rank = self.take_any(&["1d", "2d", "3d"]).ok_or_else(lacks)? + 1;
        let Operand::Memory(parts) = place else { return Err(DecodeError::Form) };
        let [handle, at] = &parts[..] else { return Err(DecodeError::Form) };
        let handle = Source::Register(self.destination(handle)?);
        let mut at = self.parts(at, coordinate)?;
        require(at.len() >= rank)?;
        at.truncate(rank);
        self.emit(Op::Image(Box::new(ImageAccess { handle, at, action, to })));
        Ok(())
    }
}
