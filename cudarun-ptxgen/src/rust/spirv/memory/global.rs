//! Accesses to global memory.

use spirv::{Capability, Decoration, MemoryAccess, Op as Code, Scope, StorageClass};

use super::Order;
use crate::rust::spirv::assembler::Id;
use crate::rust::spirv::value::Val;
use crate::rust::spirv::writer::Writer;

/// The widest access that Vulkan has.
const MAX_BYTES: u32 = 16;

impl<'a> Writer<'a> {
    pub(super) fn global_pointer(&self, address: Val<'a>, ty: Id, is_constant: bool) -> Id {
        let (out, class) = (self.out, StorageClass::PhysicalStorageBuffer);
        let (name, decorations) = match is_constant {
            true => ("constant cell", &[Decoration::NonWritable][..]),
            false => ("cell", &[][..]),
        };
        let block = out.once(name, ty.into(), || out.block(ty, decorations));
        let block = out.compute(Code::ConvertUToPtr, out.pointer(class, block), &[address.id]);
        out.compute(Code::AccessChain, out.pointer(class, ty), &[block, out.word(0).id])
    }

    /// The pointer and the memory operands of an access. `flush` is what a volatile one adds.
    fn global_access(
        &self,
        address: Val<'a>,
        bytes: u32,
        order: Order,
        flush: MemoryAccess,
    ) -> (Id, Vec<u32>) {
        match bytes {
            1 => self.out.require(Capability::StorageBuffer8BitAccess),
            2 => self.out.require(Capability::StorageBuffer16BitAccess),
            _ => {}
        }
        let at = self.global_pointer(address, self.out.unit(bytes), order == Order::Constant);
        let shared = MemoryAccess::ALIGNED | MemoryAccess::NON_PRIVATE_POINTER;
        let operands = match order {
            Order::Volatile => {
                let scope = self.out.word(Scope::QueueFamily as u32).id;
                vec![(shared | MemoryAccess::VOLATILE | flush).bits(), bytes, scope]
            }
            Order::Plain if self.shader.layout.orders_global => vec![shared.bits(), bytes],
            Order::Plain | Order::Constant => vec![MemoryAccess::ALIGNED.bits(), bytes],
        };
        (at, operands)
    }

    pub fn read_global(&self, address: Val<'a>, bytes: u32, order: Order) -> Vec<Val<'a>> {
        if bytes > MAX_BYTES {
            let parts = (0..bytes).step_by(MAX_BYTES as usize);
            return parts
                .flat_map(|start| self.read_global(address + start, MAX_BYTES, order))
                .collect();
        }
        let (at, operands) =
            self.global_access(address, bytes, order, MemoryAccess::MAKE_POINTER_VISIBLE);
        let unit =
            self.out.compute(Code::Load, self.out.unit(bytes), &[&[at], &operands[..]].concat());
        self.out.words_of(unit, bytes)
    }

    pub fn write_global(&self, address: Val<'a>, bytes: u32, words: &[Val<'a>], order: Order) {
        if bytes > MAX_BYTES {
            let parts = (0..).step_by(MAX_BYTES as usize).zip(words.chunks(4));
            return parts.for_each(|(start, it): (u32, _)| {
                self.write_global(address + start, MAX_BYTES, it, order)
            });
        }
        let (at, operands) =
            self.global_access(address, bytes, order, MemoryAccess::MAKE_POINTER_AVAILABLE);
        self.out.put(Code::Store, &[&[at, self.out.unit_of(words, bytes)], &operands[..]].concat());
    }
}
