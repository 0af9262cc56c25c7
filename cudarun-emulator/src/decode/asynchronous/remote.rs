//! `st.async`, `red.async`, and bulk copies from one block's shared memory to another's.

use crate::decode::atomic::integer_update;
use crate::decode::modifiers::Type;
use crate::decode::{DecodeError, Decoded, Decoder, require};
use crate::memory::address::Space;
use crate::program::asynchronous::{Async, Payload, RemoteStore, Update};
use crate::program::op::Access;

impl Decoder<'_, '_> {
    pub(in crate::decode) fn store_async(&mut self, opcode: &str) -> Decoded {
        let [to, value, mbarrier] = self.exactly()?;
        require(self.take("mbarrier::complete_tx::bytes"))?;
        self.modifiers.retain(|name| !matches!(*name, "weak" | "relaxed" | "cluster"));
        // The assembler takes `.shared::cta` too, and means the cluster by it.
        let space = if self.space() == Space::Generic { Space::Generic } else { Space::Cluster };
        let (ty, count) = self.elements()?;
        let update = if opcode == "red" { Some(self.integer_reduction(ty)?) } else { None };
        let values = self.parts(value, ty)?;
        require(values.len() == count)?;
        let to = Access { size: ty.bits as u8 / 8, ..self.place_in(space, to)? };
        let mbarrier = self.place_in(space, mbarrier)?;
        let payload = Payload::Values(values);
        self.emit_async(Async::Remote(RemoteStore { to, mbarrier, payload, update }))
    }

    pub(super) fn copy_between_blocks(&mut self) -> Decoded {
        let [to, from, bytes, mbarrier] = self.exactly()?;
        let names = ["shared::cluster", "shared::cta", "mbarrier::complete_tx::bytes"];
        if self.modifiers.iter().find(|name| name.starts_with("shared")) != Some(&names[0]) {
            let flaw = "a copy between blocks goes to `.shared::cluster`; name that space first";
            return Err(self.refuse(flaw.into()));
        }
        require(names.iter().all(|name| self.take(name)))?;
        let update = match self.take("reduce") {
            true => Some(self.ty().and_then(|ty| self.integer_reduction(ty))?),
            false => None,
        };
        let payload = Payload::Bytes(self.place_in(Space::Shared, from)?, self.run_bytes(bytes)?);
        let (to, mbarrier) =
            (self.place_in(Space::Cluster, to)?, self.place_in(Space::Cluster, mbarrier)?);
        self.emit_async(Async::Remote(RemoteStore { to, mbarrier, payload, update }))
    }

    fn integer_reduction(&mut self, ty: Type) -> Decoded<Update> {
        let names = ["add", "min", "max", "inc", "dec", "and", "or", "xor"];
        let name = names[self.take_any(&names).ok_or(DecodeError::Form)?];
        let formula = integer_update(name, ty).1;
        Ok(Update { ty: "", size: ty.bits as usize / 8, formula })
    }
}
