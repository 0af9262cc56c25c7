//! Accesses to the arrays that stand for shared and local memory.
//!
//! In the native profile, shared memory has an array for each size of access, and they all lie on top of each other.
//! Otherwise there is one array of words, or of 64 bits if an atomic needs that, and a smaller access takes a part of
//! an element.

use cudarun_ptx::spirv::constant;
use spirv::{Capability, Decoration, MemoryAccess, Op as Code, Scope, StorageClass};

use super::Order;
use super::pointers::Place;
use crate::rust::analysis::Space;
use crate::rust::ir::Type;
use crate::rust::spirv::Profile;
use crate::rust::spirv::assembler::Id;
use crate::rust::spirv::value::Val;
use crate::rust::spirv::writer::Writer;

const EXPLICIT_LAYOUT: &str = "SPV_KHR_workgroup_memory_explicit_layout";

/// An element of an array, of which an access may want only some bits.
pub struct Element<'a> {
    pub pointer: Id,
    pub ty: Type,
    /// Where those start.
    pub shift: Val<'a>,
}

impl<'a> Writer<'a> {
    pub(super) fn has_views(&self, space: Space) -> bool {
        space == Space::Shared && self.shader.profile == Profile::Native
    }

    /// The number of the element of `size` bytes that has the first byte of `place`.
    fn index(&self, place: Place<'a>, size: u32) -> Val<'a> {
        // The driver makes a constant that is added last a part of the instruction. Adding it first may wrap.
        match u32::try_from(place.bytes) {
            Ok(bytes) if bytes % size == 0 => {
                // It would move the constant back inside a shift that has no other use.
                let shift = || place.base.binary(Code::ShiftRightArithmetic, size.ilog2()).id;
                let first = self.out.per_block([place.base.id, size], shift);
                let first = self.out.val(first, Type::I32);
                if bytes == 0 { first } else { first + bytes / size }
            }
            _ => place.address() >> size.ilog2(),
        }
    }

    /// How many elements of `size` bytes shared memory has, as a constant.
    fn shared_length(&self, size: u32) -> Id {
        let (out, word) = (self.out, Some(self.out.ty(Type::I32)));
        let room = self.setting(constant::SHARED_ROOM, Type::I32).id;
        // No array may be empty.
        let own = out.word(self.shader.layout.shared_bytes.max(16)).id;
        let bytes = out.intern(Code::SpecConstantOp, word, &[Code::IAdd as u32, own, room]);
        out.intern(Code::SpecConstantOp, word, &[Code::UDiv as u32, bytes, out.word(size).id])
    }

    /// A pointer to a value of type `ty` and of `size` bytes in shared memory, in the native profile.
    pub(super) fn view(&self, place: Place<'a>, ty: Id, size: u32) -> Id {
        let (out, class) = (self.out, StorageClass::Workgroup);
        let variable = out.once("view", ty.into(), || {
            out.extend_with(EXPLICIT_LAYOUT, Capability::WorkgroupMemoryExplicitLayoutKHR);
            match size {
                1 => out.require(Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR),
                2 => out.require(Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR),
                _ => {}
            }
            let array = out.strided(ty, self.shared_length(size), size);
            let variable = out.global(class, out.block(array, &[]));
            out.decorate(variable, Decoration::Aliased, &[]);
            variable
        });
        let path = [variable, out.word(0).id, self.index(place, size).id];
        out.compute(Code::AccessChain, out.pointer(class, ty), &path)
    }

    fn own_word(&self, offset: u32) -> Id {
        let place = Place { space: Space::Shared, base: self.out.word(offset), bytes: 0 };
        self.view(place, self.out.ty(Type::I32), 4)
    }

    /// Reads a word that a native shader has added to shared memory, and that other threads may be setting.
    pub fn shared_word(&self, offset: u32) -> Val<'a> {
        self.modify(
            Code::AtomicLoad,
            self.own_word(offset),
            Type::I32,
            Scope::Workgroup,
            false,
            &[],
        )
    }

    pub fn set_shared_word(&self, offset: u32, value: u32) {
        let [scope, relaxed, value] =
            [Scope::Workgroup as u32, 0, value].map(|it| self.out.word(it).id);
        self.out.put(Code::AtomicStore, &[self.own_word(offset), scope, relaxed, value]);
    }

    fn element_type(&self, space: Space) -> Type {
        let is_wide = space == Space::Shared && self.shader.layout.has_wide_atomics;
        if is_wide { Type::I64 } else { Type::I32 }
    }

    /// The element of the one array that has the first byte of `place`.
    pub(super) fn element(&self, place: Place<'a>) -> Element<'a> {
        let (out, ty) = (self.out, self.element_type(place.space));
        let (element, size) = (out.ty(ty), ty.bits() / 8);
        let class = if place.space == Space::Shared {
            StorageClass::Workgroup
        } else {
            StorageClass::Private
        };
        let variable = out.once("array", class as u64, || {
            let length = match place.space {
                Space::Shared => self.shared_length(size),
                // A vector may read a little past an object.
                _ => {
                    out.word(self.shader.layout.local_bytes.next_multiple_of(16).max(16) / size).id
                }
            };
            out.global(class, out.declare(Code::TypeArray, None, &[element, length]))
        });
        let path = [variable, self.index(place, size).id];
        let pointer = out.compute(Code::AccessChain, out.pointer(class, element), &path);
        Element { pointer, ty, shift: (place.address() & (size - 1)) << 3 }
    }

    /// The memory operands of an access. `flush` is what a volatile one adds.
    fn array_operands(&self, space: Space, order: Order, flush: MemoryAccess) -> Vec<u32> {
        let shared = MemoryAccess::NON_PRIVATE_POINTER;
        match (space, order) {
            (Space::Local, _) => Vec::new(),
            (_, Order::Volatile) => {
                let scope = self.out.word(Scope::Workgroup as u32).id;
                vec![(shared | MemoryAccess::VOLATILE | flush).bits(), scope]
            }
            _ => vec![shared.bits()],
        }
    }

    fn get(&self, space: Space, pointer: Id, ty: Id, order: Order) -> Id {
        let operands = self.array_operands(space, order, MemoryAccess::MAKE_POINTER_VISIBLE);
        self.out.compute(Code::Load, ty, &[&[pointer], &operands[..]].concat())
    }

    fn set(&self, space: Space, pointer: Id, value: Id, order: Order) {
        let operands = self.array_operands(space, order, MemoryAccess::MAKE_POINTER_AVAILABLE);
        self.out.put(Code::Store, &[&[pointer, value], &operands[..]].concat());
    }

    /// The places and sizes of the accesses that make up one of so many bytes.
    fn parts(
        &self,
        place: Place<'a>,
        bytes: u32,
    ) -> impl Iterator<Item = (Place<'a>, u32)> + use<'a> {
        let widest = if self.has_views(place.space) {
            16
        } else {
            self.element_type(place.space).bits() / 8
        };
        let part = move |start: u32| Place { bytes: place.bytes + i64::from(start), ..place };
        (0..bytes).step_by(widest as usize).map(move |start| (part(start), bytes.min(widest)))
    }

    pub(super) fn read_array(&self, place: Place<'a>, bytes: u32, order: Order) -> Vec<Val<'a>> {
        let (out, space) = (self.out, place.space);
        let read = |(place, bytes): (Place<'a>, u32)| {
            if self.has_views(space) {
                let ty = out.unit(bytes);
                return out
                    .words_of(self.get(space, self.view(place, ty, bytes), ty, order), bytes);
            }
            let Element { pointer, ty, shift } = self.element(place);
            let is_part = 8 * bytes < ty.bits();
            // Another thread may be changing the rest of it.
            let whole = match is_part && space == Space::Shared {
                true => self.modify(Code::AtomicLoad, pointer, ty, Scope::Workgroup, false, &[]),
                false => out.val(self.get(space, pointer, out.ty(ty), order), ty),
            };
            match bytes {
                _ if is_part => {
                    vec![(whole >> shift).resize(Type::I32) & u32::MAX >> (32 - 8 * bytes)]
                }
                8 => whole.halves().to_vec(),
                _ => vec![whole],
            }
        };
        self.parts(place, bytes).flat_map(read).collect()
    }

    pub(super) fn write_array(
        &self,
        place: Place<'a>,
        bytes: u32,
        words: &[Val<'a>],
        order: Order,
    ) {
        let (out, space) = (self.out, place.space);
        for (index, (place, bytes)) in self.parts(place, bytes).enumerate() {
            let count = bytes.div_ceil(4) as usize;
            let words = &words[index * count..][..count];
            if self.has_views(space) {
                let pointer = self.view(place, out.unit(bytes), bytes);
                self.set(space, pointer, out.unit_of(words, bytes), order);
                continue;
            }
            let Element { pointer, ty, shift } = self.element(place);
            if 8 * bytes == ty.bits() {
                let whole = if bytes == 8 { words[0].joined(words[1], ty) } else { words[0] };
                self.set(space, pointer, whole.id, order);
                continue;
            }
            let mask = out.constant(ty, (u32::MAX >> (32 - 8 * bytes)).into()) << shift;
            let bits = (words[0].resize(ty) << shift) & mask;
            if space == Space::Shared {
                // Two threads may store the same value, so neither step may spoil it.
                let clear = !mask | bits;
                self.modify(Code::AtomicAnd, pointer, ty, Scope::Workgroup, false, &[clear]);
                self.modify(Code::AtomicOr, pointer, ty, Scope::Workgroup, false, &[bits]);
            } else {
                let old = out.val(self.get(space, pointer, out.ty(ty), order), ty);
                self.set(space, pointer, ((old & !mask) | bits).id, order);
            }
        }
    }
}
