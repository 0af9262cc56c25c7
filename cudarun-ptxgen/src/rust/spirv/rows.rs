//! The rows of the table of intrinsics.

use super::value::Val;
use super::writer::Writer;
use crate::rust::ir::intrinsic::spirv::Spirv;
use crate::rust::ir::{Intrinsic, Reg, Value};

impl<'a> Writer<'a> {
    /// None but a [product](Self::product) gives more than one result.
    pub fn row(
        &self,
        intrinsic: Intrinsic,
        to: Option<Reg>,
        operands: &[Value],
    ) -> Option<Val<'a>> {
        let all = || operands.iter().map(|&it| self.operand(it)).collect::<Vec<_>>();
        let first = || self.operand(operands[0]);
        let result = || to.expect("the row has a result");
        Some(match intrinsic.row().spirv {
            Spirv::Same => first(),
            Spirv::Integer(row) => self.integer_row(row, operands),
            Spirv::Clamped(least, greatest) => self.clamped(first(), least, greatest),
            Spirv::Float(code) => self.float_row(code, &all()),
            Spirv::Approximate(code) => self.approximate(code, first()),
            Spirv::Reciprocal => self.reciprocal(first()),
            Spirv::Routine(name) => self.call_routine(name, &all()),
            Spirv::Launch(what) => self.of_launch(what, operands),
            Spirv::Address(what) => self.of_addresses(what, &all()),
            Spirv::Volatile(bytes) => return self.volatile(bytes, operands),
            Spirv::Modify(code) => self.atomic(result(), code, operands),
            Spirv::ModifyHalf(code) => self.modify_half(code, operands),
            Spirv::AddHalf(half) => self.add_half(result(), half, operands),
            Spirv::Acquiring => {
                self.acquire(result());
                first()
            }
            Spirv::Subgroup(code) => return self.subgroup(code, operands),
            Spirv::HasPanicked => self.has_panicked(),
            Spirv::Fence => {
                self.fence();
                return None;
            }
            Spirv::Barrier => {
                self.barrier();
                return None;
            }
            Spirv::Product(_) | Spirv::Lowered | Spirv::OnlyPtx | Spirv::Lacking(_) => {
                panic!("`{}` is left for the writer", intrinsic.row().name)
            }
        })
    }
}
