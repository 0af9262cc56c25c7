//! Loads, stores and fences.

use cudarun_ptx::Operand;

use super::modifiers::{Class, Type};
use super::operands::Pointer;
use super::{DecodeError, Decoded, Decoder, require};
use crate::memory::address::Space;
use crate::program::op::{
    Access, Area, FramePlace, MemoryOrder, Op, Pc, Register, Scope, Slot, Source,
};

const SPACES: [(&str, Space); 9] = [
    ("global", Space::Global),
    ("const", Space::Global),
    ("shared", Space::Shared),
    ("shared::cta", Space::Shared),
    ("shared::cluster", Space::Cluster),
    ("local", Space::Local),
    ("param", Space::Param),
    ("param::entry", Space::Param),
    ("param::func", Space::Param),
];

const SCOPES: [(&str, Scope); 5] = [
    ("cta", Scope::Block),
    ("cluster", Scope::Cluster),
    ("gl", Scope::Device),
    ("gpu", Scope::Device),
    ("sys", Scope::Device),
];

/// Whether each acquires, and whether it releases.
const SEMANTICS: [(&str, (bool, bool)); 6] = [
    ("relaxed", (false, false)),
    ("volatile", (false, false)),
    ("acquire", (true, false)),
    ("release", (false, true)),
    ("acq_rel", (true, true)),
    ("sc", (true, true)),
];

/// They only steer the caches.
const HINTS: [&str; 8] = ["ca", "cg", "cs", "lu", "cv", "wb", "wt", "weak"];

const MAX_ACCESS_BYTES: u32 = 32;

impl<'a> Decoder<'_, 'a> {
    pub(super) fn space(&mut self) -> Space {
        self.choose(&SPACES).unwrap_or(Space::Generic)
    }

    pub(super) fn vector_lanes(&mut self) -> u32 {
        self.choose(&[("v2", 2), ("v4", 4), ("v8", 8)]).unwrap_or(1)
    }

    /// Takes the type and the vector, and gives the type and count of the registers moved.
    pub(super) fn elements(&mut self) -> Decoded<(Type, usize)> {
        let (lanes, ty) = (self.vector_lanes(), self.any_type()?);
        require(ty.class != Class::Predicate && ty.width() * lanes <= MAX_ACCESS_BYTES * 8)?;
        Ok(match ty.bits {
            128 => (Type::U64, lanes as usize * 2),
            _ => (ty, lanes as usize),
        })
    }

    /// Takes the space, the memory order and the hints.
    pub(super) fn access(
        &mut self,
        address: &Operand<'a>,
        ty: Type,
        is_atomic: bool,
    ) -> Decoded<Access> {
        let is_hint = |name: &str| {
            HINTS.contains(&name) || name.starts_with("L1::") || name.starts_with("L2::")
        };
        self.modifiers.retain(|name| !is_hint(name));
        let scope = self.choose(&SCOPES).unwrap_or(Scope::Device);
        let semantics = self.choose(&SEMANTICS).or(is_atomic.then_some((false, false)));
        let order = semantics.map(|(acquires, releases)| MemoryOrder { scope, acquires, releases });

        let Operand::Memory(parts) = address else { return Err(DecodeError::Form) };
        let [address] = &parts[..] else { return Err(DecodeError::Form) };
        let Pointer { base, offset, space: named } = self.pointer(address)?;
        let space = self.space();
        Ok(Access {
            space: named.unwrap_or(space),
            base,
            offset,
            size: (ty.width() / 8) as u8,
            is_signed: ty.is_signed(),
            order,
            is_noncoherent: false,
            site: self.site(),
        })
    }

    /// Numbers the access or call that is emitted next.
    pub(super) fn site(&mut self) -> u32 {
        let code = &mut self.builder.code;
        code.sites.push(code.instructions.len() as Pc);
        code.sites.len() as u32 - 1
    }

    pub(super) fn load(&mut self, opcode: &str) -> Decoded {
        let [to, address] = self.exactly()?;
        let (ty, count) = self.elements()?;
        let to = self.destinations(to)?;
        require(to.len() == count)?;
        let is_noncoherent = self.take("nc") || opcode == "ldu";
        let access = Access { is_noncoherent, ..self.access(address, ty, false)? };
        self.emit(Op::Load(access, to.into()));
        Ok(())
    }

    pub(super) fn store(&mut self) -> Decoded {
        let [address, from] = self.exactly()?;
        let (ty, count) = self.elements()?;
        let from = self.parts(from, ty)?;
        require(from.len() == count)?;
        let access = self.access(address, ty, false)?;
        self.emit(Op::Store(access, from.into()));
        Ok(())
    }

    pub(super) fn fence(&mut self) -> Decoded {
        self.exactly::<0>()?;
        // The checks take a fence that is meant for only some memory for a whole one.
        self.take_any(&[
            "mbarrier_init",
            "sync_restrict::shared::cta",
            "sync_restrict::shared::cluster",
        ]);
        let scope = self.must_choose(&SCOPES)?;
        let (acquires, releases) = self.choose(&SEMANTICS).unwrap_or((true, true));
        self.emit(Op::Fence(MemoryOrder { scope, acquires, releases }));
        Ok(())
    }

    fn slot_access(&mut self, Slot { offset, bytes }: Slot) -> Access {
        let address = self.temporary(64);
        self.emit(Op::FrameAddress(address, FramePlace { area: Area::Params, offset }));
        Access {
            space: Space::Local,
            base: Source::Register(address),
            offset: 0,
            size: bytes as u8,
            is_signed: false,
            order: None,
            is_noncoherent: false,
            site: self.site(),
        }
    }

    pub(super) fn load_slot(&mut self, to: Register, slot: Slot) {
        let access = self.slot_access(slot);
        self.emit(Op::Load(access, Box::new([to])));
    }

    pub(super) fn store_slot(&mut self, slot: Slot, from: Source) {
        let access = self.slot_access(slot);
        self.emit(Op::Store(access, Box::new([from])));
    }
}
