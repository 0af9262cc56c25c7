//! What a block with tiles needs to stop after a panic.
//!
//! A thread that ends early waits for its asynchronous copies, which would otherwise land in another block's memory.
//! A register for each array of mbarriers has two bits for each of them: whether this thread has armed it, and the
//! parity of that phase. The assembler drops its updates wherever no check can follow before it is cleared.

use cudarun_ptx::panic_print;

use super::Writer;
use crate::rust::ir::intrinsic::Stop;
use crate::rust::ir::{Call, Function, Intrinsic, Kind, Reg, Type, Value};

/// The arrays of mbarriers that TMA reports to.
pub fn barriers(function: &Function) -> Vec<Value> {
    let mut arrays = Vec::new();
    if function.has_tiles {
        function.body.walk(&mut |node| {
            if let Kind::Call(Call { intrinsic: Intrinsic::CopyStarted, operands, .. }) = &node.kind
                && matches!(operands[0], Value::Address(..))
                && !arrays.contains(&operands[0])
            {
                arrays.push(operands[0]);
            }
        });
    }
    arrays
}

impl Writer<'_> {
    /// The start of the kernel.
    pub fn declare_copies(&mut self) {
        for index in 0..self.barriers.len() {
            put!(self, ".reg .b32 %armed{index}");
            put!(self, "mov.b32 %armed{index}, 0");
        }
    }

    pub fn stopping(&mut self, step: Stop, results: &[Reg], operands: &[Value]) {
        match (step, self.barriers.iter().position(|it| Some(it) == operands.first())) {
            (Stop::CopyStarted, Some(index)) => {
                let [bits, place] = [(); 2].map(|()| self.temporary(Type::I32));
                put!(self, "or.b32 {bits}, {}, 2", self.operand(operands[2]));
                put!(self, "shl.b32 {place}, {}, 1", self.operand(operands[1]));
                put!(self, "bfi.b32 %armed{index}, {bits}, %armed{index}, {place}, 2");
            }
            (Stop::CopiesDone, Some(index)) => put!(self, "mov.b32 %armed{index}, 0"),
            (Stop::CopyStarted | Stop::CopiesDone, None) => {}
            (Stop::HasPanicked, _) => {
                let to = self.register(results[0]).to_string();
                self.text += &panic_print::has_panicked(&to);
                self.panic_values = self.panic_values.max(Some(0));
            }
        }
    }

    pub fn finish_copies(&mut self) {
        let is_copy = |kind: &Kind| kind.call_of(Intrinsic::CopyAsync).is_some();
        if self.function.body.has(is_copy) {
            self.put("cp.async.wait_all");
        }
        for (index, array) in self.barriers.clone().into_iter().enumerate() {
            let Value::Address(object, offset) = array else { continue };
            let [at, bits, test] = [Type::I32, Type::I32, Type::Bool].map(|ty| self.temporary(ty));
            let [each, again, next, done] = [(); 4].map(|()| self.new_label());
            put!(self, "mov.u32 {at}, {}", self.object_name(object.index()));
            self.place(each);
            self.put(".pragma \"nounroll\"");
            put!(self, "setp.eq.u32 {test}, %armed{index}, 0");
            put!(self, "@{test} bra ${done}");
            put!(self, "and.b32 {bits}, %armed{index}, 2");
            put!(self, "setp.eq.u32 {test}, {bits}, 0");
            put!(self, "@{test} bra ${next}");
            put!(self, "and.b32 {bits}, %armed{index}, 1");
            self.place(again);
            put!(self, "mbarrier.try_wait.parity.shared::cta.b64 {test}, [{at}+{offset}], {bits}");
            put!(self, "@!{test} bra ${again}");
            self.place(next);
            put!(self, "shr.u32 %armed{index}, %armed{index}, 2");
            put!(self, "add.u32 {at}, {at}, 8");
            put!(self, "bra ${each}");
            self.place(done);
        }
    }
}
