//! A warp's `mma.sync`, as a product of [cooperative matrices](cudarun_ptx::spirv::matrices).

use cudarun_ptx::spirv::constant;
use cudarun_ptx::spirv::matrices::{Factors, SIDE};
use spirv::{
    Capability, CooperativeMatrixOperands as Signs, CooperativeMatrixUse as Use, FPEncoding,
    Op as Code, Scope,
};

use super::assembler::Id;
use super::value::Val;
use super::writer::Writer;
use crate::rust::ir::{Call, Type};

impl<'a> Writer<'a> {
    /// Not every type has matrices of 8 columns, so these have the same 8 twice. The driver drops the half that is not read.
    pub fn product(&self, factors: Factors, call: &Call) {
        let out = self.out;
        out.extend_with("SPV_KHR_cooperative_matrix", Capability::CooperativeMatrixKHR);
        let operands: Vec<_> = call.operands.iter().map(|&it| self.operand(it)).collect();
        let [a0, a1, a2, a3, b0, b1, c0, c1, c2, c3] = operands[..] else {
            unreachable!("the verifier has counted them")
        };
        let (element, depth) = (self.factor_type(factors), factors.depth());
        let matrix = |element: Id, shape: [u32; 2], role: Use| {
            let numbers = [Scope::Subgroup as u32, shape[0], shape[1], role as u32];
            let [scope, rows, columns, role] = numbers.map(|it| out.word(it).id);
            out.intern(Code::TypeCooperativeMatrixKHR, None, &[element, scope, rows, columns, role])
        };
        let filled = |ty: Id, elements: Vec<Id>| {
            let empty = out.intern(Code::Undef, Some(ty), &[]);
            (0..).zip(elements).fold(empty, |matrix, (index, element)| {
                out.compute(Code::CompositeInsert, ty, &[element, matrix, index])
            })
        };
        let per_word = factors.per_word();
        let vector = out.intern(Code::TypeVector, None, &[element, per_word]);
        let unpacked = |words: [Val<'a>; 4]| {
            let words = words.map(|word| out.compute(Code::Bitcast, vector, &[word.id]));
            let places =
                words.into_iter().flat_map(|word| (0..per_word).map(move |nth| [word, nth]));
            places.map(|place| out.compute(Code::CompositeExtract, element, &place)).collect()
        };
        let [left, right, sums] = [0, 1, 2].map(|role| {
            (self.setting(constant::MATRIX_ORDERS, Type::I32) & factors.order_bit(role)).differs(0)
        });
        let a = unpacked(ordered(left, [a0, a1, a2, a3]));
        let a = filled(matrix(element, [SIDE, depth], Use::MatrixAKHR), a);
        let b = unpacked(ordered(right, [b0, b1, b0, b1]));
        let b = filled(matrix(element, [depth, SIDE], Use::MatrixBKHR), b);
        let [even, odd] = [[c0, c2, c0, c2], [c1, c3, c1, c3]].map(|it| ordered(sums, it));
        let c = even.into_iter().zip(odd).flat_map(|(even, odd)| [even.id, odd.id]).collect();
        let ty = matrix(out.ty(c0.ty), [SIDE; 2], Use::MatrixAccumulatorKHR);
        let mut operands = vec![a, b, filled(ty, c)];
        if factors == Factors::I8 {
            operands.push((Signs::all() - Signs::SATURATING_ACCUMULATION_KHR).bits());
        }
        let product = out.compute(Code::CooperativeMatrixMulAddKHR, ty, &operands);
        let sum = |index: u32| out.op(Code::CompositeExtract, c0.ty, &[product, index]);
        let lower = |nth: u32| sums.select(sum(4 + nth), sum(2 + nth));
        for (&to, value) in call.results.iter().zip([sum(0), sum(1), lower(0), lower(1)]) {
            self.define(to, value);
        }
    }

    fn factor_type(&self, factors: Factors) -> Id {
        let out = self.out;
        match factors {
            Factors::F16 => {
                out.require(Capability::Float16);
                out.intern(Code::TypeFloat, None, &[16])
            }
            Factors::Bf16 => {
                out.extend_with("SPV_KHR_bfloat16", Capability::BFloat16TypeKHR);
                out.require(Capability::BFloat16CooperativeMatrixKHR);
                out.intern(Code::TypeFloat, None, &[16, FPEncoding::BFloat16KHR as u32])
            }
            Factors::I8 => {
                out.require(Capability::Int8);
                out.integer(8)
            }
        }
    }
}

/// A matrix's quarters in the device's order, from their order by columns. The driver folds the choice.
fn ordered<'a>(is_by_rows: Val<'a>, [first, below, beside, last]: [Val<'a>; 4]) -> [Val<'a>; 4] {
    [first, is_by_rows.select(beside, below), is_by_rows.select(below, beside), last]
}
