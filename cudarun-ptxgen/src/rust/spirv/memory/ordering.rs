//! Barriers and fences, in Vulkan's memory model.

use spirv::{MemorySemantics as Semantics, Op as Code, Scope};

use crate::rust::ir::Reg;
use crate::rust::spirv::assembler::Id;
use crate::rust::spirv::writer::Writer;

const ALL_MEMORY: Semantics = Semantics::UNIFORM_MEMORY.union(Semantics::WORKGROUP_MEMORY);
const BOTH_WAYS: Semantics =
    Semantics::ACQUIRE_RELEASE.union(Semantics::MAKE_AVAILABLE).union(Semantics::MAKE_VISIBLE);
pub const ACQUIRE: Semantics = Semantics::ACQUIRE.union(Semantics::MAKE_VISIBLE).union(ALL_MEMORY);

impl Writer<'_> {
    fn scope(&self, scope: Scope) -> Id {
        self.out.word(scope as u32).id
    }

    pub fn barrier(&self) {
        self.barrier_of(Scope::Workgroup);
    }

    pub fn barrier_of(&self, scope: Scope) {
        let memory =
            if self.shader.layout.orders_global { ALL_MEMORY } else { Semantics::WORKGROUP_MEMORY };
        let (scope, semantics) = (self.scope(scope), self.out.word((BOTH_WAYS | memory).bits()));
        self.out.put(Code::ControlBarrier, &[scope, scope, semantics.id]);
    }

    /// All of our queues are of one family, so that scope is the device's, and it needs no optional feature.
    fn order(&self, semantics: Semantics) {
        let operands = [self.scope(Scope::QueueFamily), self.out.word(semantics.bits()).id];
        self.out.put(Code::MemoryBarrier, &operands);
    }

    pub fn fence(&self) {
        self.order(BOTH_WAYS | ALL_MEMORY);
    }

    pub fn acquire(&self, result: Reg) {
        if self.acquires.has(result) {
            self.order(ACQUIRE);
        }
    }
}
