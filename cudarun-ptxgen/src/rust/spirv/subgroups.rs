//! The collectives of a warp, where each warp is a subgroup of 32.

use spirv::{Capability, GroupOperation, Op as Code, Scope};

use super::value::Val;
use super::writer::Writer;
use crate::rust::ir::{Type, Value};

/// The bounds that make a shuffle's part the whole warp.
const WHOLE_WARP: Value = Value::Const(Type::I32, 31);

impl<'a> Writer<'a> {
    pub fn subgroup(&self, code: Code, operands: &[Value]) -> Option<Val<'a>> {
        let (out, scope) = (self.out, self.out.word(Scope::Subgroup as u32).id);
        if code == Code::ControlBarrier {
            self.barrier_of(Scope::Subgroup);
            return None;
        }
        let value = self.operand(operands[0]);
        Some(match code {
            Code::GroupNonUniformBallot => {
                out.require(Capability::GroupNonUniformBallot);
                let lanes = out
                    .component(out.compute(code, out.vector(Type::I32, 4), &[scope, value.id]), 0);
                // Other parts of the warp may be here too.
                operands.get(1).map_or(lanes, |&part| lanes & self.operand(part))
            }
            _ if operands.len() == 1 => {
                out.require(Capability::GroupNonUniformArithmetic);
                out.op(code, value.ty, &[scope, GroupOperation::Reduce as u32, value.id])
            }
            _ => {
                out.require(Capability::GroupNonUniformShuffle);
                let number = self.operand(operands[1]);
                let (code, lane) = match (code, operands[2]) {
                    (Code::GroupNonUniformShuffle, WHOLE_WARP) => (code, number & 31),
                    (Code::GroupNonUniformShuffleXor, WHOLE_WARP)
                        if operands[1].bits().is_some() =>
                    {
                        (code, number)
                    }
                    (_, bounds) => (
                        Code::GroupNonUniformShuffle,
                        self.source(code, number, self.operand(bounds)),
                    ),
                };
                out.op(code, value.ty, &[scope, value.id, lane.id])
            }
        })
    }

    /// The lane that PTX's `shfl` reads. `bounds` has a limit in its low bits, and from bit 8 on a mask of the bits
    /// that number the parts of the warp.
    fn source(&self, code: Code, number: Val<'a>, bounds: Val<'a>) -> Val<'a> {
        let (lane, number, parts) = (self.lane(), number & 31, (bounds >> 8) & 31);
        let limit = (lane & parts) | (bounds & 31 & !parts);
        let (source, test) = match code {
            Code::GroupNonUniformShuffleUp => (lane - number, Code::SGreaterThanEqual),
            Code::GroupNonUniformShuffleDown => (lane + number, Code::SLessThanEqual),
            Code::GroupNonUniformShuffleXor => (lane ^ number, Code::SLessThanEqual),
            _ => ((lane & parts) | (number & !parts), Code::SLessThanEqual),
        };
        source.test(test, limit).select(source, lane)
    }
}
