//! `cp.async` and its bulk forms, `mbarrier` and `wgmma`.

mod copy;
mod mbarrier;
mod remote;
mod warpgroup;

use cudarun_ptx::{Constant, Operand};

use super::operands::Pointer;
use super::{DecodeError, Decoded, Decoder, require};
use crate::memory::address::Space;
use crate::program::asynchronous::Async;
use crate::program::op::{Access, Op, Propagation};

impl<'a> Decoder<'_, 'a> {
    fn emit_async(&mut self, op: Async) -> Decoded {
        self.emit(Op::Async(Box::new(op)));
        Ok(())
    }

    pub(super) fn proxy_fence(&mut self) -> Decoded {
        require(!self.modifiers.contains(&"async::generic"))?;
        let covers_shared = self.take("async") && !self.take("global");
        // The emulator has one view of global memory and of tensor maps.
        self.modifiers.clear();
        if covers_shared { self.emit_async(Async::ProxyFence) } else { Ok(()) }
    }

    /// A cache's policy changes no result, so all are the same.
    pub(super) fn create_policy(&mut self) -> Decoded {
        require(self.take("fractional"))?;
        self.modifiers.clear();
        let to = self.destination(self.operands.first().ok_or(DecodeError::Form)?)?;
        self.set(to, &[], Propagation::Bits, super::copy());
        Ok(())
    }

    /// `[address]`, in `space`.
    fn place_in(&mut self, space: Space, operand: &Operand<'a>) -> Decoded<Access> {
        let Operand::Memory(parts) = operand else { return Err(DecodeError::Form) };
        let Pointer { base, offset, space: named } =
            self.pointer(parts.first().ok_or(DecodeError::Form)?)?;
        Ok(Access {
            space: named.unwrap_or(space),
            base,
            offset,
            size: 0,
            is_signed: false,
            order: None,
            is_noncoherent: false,
            site: self.site(),
        })
    }

    /// An operand that must be a literal for which `is_valid` holds, as `valid` says.
    fn literal(
        &self,
        operand: &Operand<'a>,
        valid: &str,
        is_valid: impl Fn(i64) -> bool,
    ) -> Decoded<i64> {
        match *operand {
            Operand::Constant(Constant::Int(value)) if is_valid(value) => Ok(value),
            _ => Err(self.refuse(format!("an operand is wrong; give it as a literal: {valid}"))),
        }
    }

    /// The groups that a wait leaves running.
    fn groups_left(&self) -> Decoded<u64> {
        let [left] = self.exactly()?;
        Ok(self.literal(left, "the groups to leave running", |left| left >= 0)? as u64)
    }
}
