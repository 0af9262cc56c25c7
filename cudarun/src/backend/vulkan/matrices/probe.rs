//! A product of two cooperative matrices whose elements each lane gives in order, and what its result shows.

use std::array::from_fn;

use cudarun_ptx::spirv::matrices::{Factors, SIDE};
use spirv::{
    BuiltIn, Capability, CooperativeMatrixOperands as Signs, Decoration, ExecutionMode, FPEncoding,
    MemoryAccess, Op, Scope, StorageClass,
};

use crate::backend::vulkan::kernel::WARP;
use crate::backend::vulkan::words::Words;

/// Four words of each side's factors, and eight sums, which the shader replaces.
pub type Lane = [u32; 16];
type Lanes = [Lane; WARP as usize];
const SUMS: u32 = 8;

/// A lane's `nth` element of the left side, the right or the sums. It is 0, 1 or 2, and has no pattern.
fn element(role: u32, lane: u32, nth: u32) -> u32 {
    let mixed = (role << 16 | lane << 8 | nth).wrapping_mul(0x9e37_79b9);
    ((mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 16) % 3
}

fn sum_bits(factors: Factors, sum: u32) -> u32 {
    if factors == Factors::I8 { sum } else { (sum as f32).to_bits() }
}

pub fn operands(factors: Factors) -> Lanes {
    let (len, bits) = match factors {
        Factors::F16 => (2, [0, 0x3c00, 0x4000]),
        Factors::Bf16 => (2, [0, 0x3f80, 0x4000]),
        Factors::I8 => (4, [0, 1, 2]),
    };
    let word = |lane: u32, word: u32| match word.checked_sub(SUMS) {
        Some(nth) => sum_bits(factors, element(2, lane, nth)),
        None => (0..len)
            .map(|nth| {
                bits[element(word / 4, lane, word % 4 * len + nth) as usize] << (32 / len * nth)
            })
            .sum(),
    };
    from_fn(|lane| from_fn(|nth| word(lane as u32, nth as u32)))
}

/// The orders of the quarters that explain the shader's sums, if any do.
pub fn orders(factors: Factors, found: &Lanes) -> Option<u32> {
    let explains = |orders: u32| {
        // The lane that has an element, and which of its elements that is.
        let holder = |role: u32, line: u32, along: u32| {
            let len = if role == 2 { 2 } else { factors.per_word() };
            let halves = [line / 8, along / (4 * len)];
            let [down, across] = if role == 1 { [halves[1], halves[0]] } else { halves };
            let by_rows = orders & factors.order_bit(role) != 0;
            let quarter = if by_rows { 2 * down + across } else { 2 * across + down };
            (line % 8 * 4 + along / len % 4, quarter * len + along % len)
        };
        let at = |role, line, along| {
            let (lane, nth) = holder(role, line, along);
            element(role, lane, nth)
        };
        (0..SIDE * SIDE).map(|it| (it / SIDE, it % SIDE)).all(|(row, column)| {
            let product: u32 = (0..factors.depth()).map(|k| at(0, row, k) * at(1, column, k)).sum();
            let (lane, nth) = holder(2, row, column);
            found[lane as usize][(SUMS + nth) as usize]
                == sum_bits(factors, product + at(2, row, column))
        })
    };
    (0..8).map(|bits| bits * factors.order_bit(0)).find(|&orders| explains(orders))
}

/// Its push constants have the address of the [`operands`].
pub fn shader(factors: Factors) -> Vec<u32> {
    use Capability as C;
    let mut capabilities = vec![C::GroupNonUniform, C::CooperativeMatrixKHR];
    capabilities.push(super::capability(factors));
    let mut extensions = vec!["SPV_KHR_cooperative_matrix"];
    if factors == Factors::Bf16 {
        capabilities.push(C::BFloat16CooperativeMatrixKHR);
        extensions.push("SPV_KHR_bfloat16");
    }
    let out = &mut Words::start(capabilities, extensions);
    let [main, pushed, block, lane] = [(); 4].map(|()| out.id());
    out.entry_point(main, &[pushed, lane]);
    out.put(Op::ExecutionMode, &[main, ExecutionMode::LocalSize as u32, WARP, 1, 1]);
    out.put(
        Op::Decorate,
        &[lane, Decoration::BuiltIn as u32, BuiltIn::SubgroupLocalInvocationId as u32],
    );
    out.put(Op::Decorate, &[block, Decoration::Block as u32]);
    out.put(Op::MemberDecorate, &[block, 0, Decoration::Offset as u32, 0]);

    let void = out.make(Op::TypeVoid, None, &[]);
    let signature = out.make(Op::TypeFunction, None, &[void]);
    let [word, long] = [32, 64].map(|bits| out.make(Op::TypeInt, None, &[bits, 0]));
    let float = out.make(Op::TypeFloat, None, &[32]);
    let (factor, sum) = match factors {
        Factors::F16 => (out.make(Op::TypeFloat, None, &[16]), float),
        Factors::Bf16 => {
            (out.make(Op::TypeFloat, None, &[16, FPEncoding::BFloat16KHR as u32]), float)
        }
        Factors::I8 => (out.make(Op::TypeInt, None, &[8, 0]), word),
    };
    let vector = out.make(Op::TypeVector, None, &[factor, factors.per_word()]);
    out.put(Op::TypeStruct, &[block, long]);
    out.variable(pushed, StorageClass::PushConstant, block);
    out.variable(lane, StorageClass::Input, word);
    let [to_word, to_sum] = [word, sum].map(|ty| {
        out.make(Op::TypePointer, None, &[StorageClass::PhysicalStorageBuffer as u32, ty])
    });
    let offsets: [u32; 17] =
        from_fn(|nth| out.make(Op::Constant, Some(long), &[4 * nth as u32, 0]));
    let depth = factors.depth();
    let shapes = [(factor, SIDE, depth, 0), (factor, depth, SIDE, 1), (sum, SIDE, SIDE, 2)];
    let types = shapes.map(|(element, rows, columns, role)| {
        let numbers = [Scope::Subgroup as u32, rows, columns, role];
        let [scope, rows, columns, role] =
            numbers.map(|it| out.make(Op::Constant, Some(word), &[it]));
        out.make(Op::TypeCooperativeMatrixKHR, None, &[element, scope, rows, columns, role])
    });
    let mut matrices = types.map(|ty| out.make(Op::Undef, Some(ty), &[]));

    out.put(Op::Function, &[void, main, 0, signature]);
    out.make(Op::Label, None, &[]);
    let start = out.make(Op::Load, Some(block), &[pushed]);
    let start = out.make(Op::CompositeExtract, Some(long), &[start, 0]);
    let lane = out.make(Op::Load, Some(word), &[lane]);
    let lane = out.make(Op::UConvert, Some(long), &[lane]);
    let before = out.make(Op::IMul, Some(long), &[lane, offsets[16]]);
    let start = out.make(Op::IAdd, Some(long), &[start, before]);
    let (aligned, mut places) = (MemoryAccess::ALIGNED.bits(), Vec::new());
    for (nth, &offset) in (0..).zip(&offsets[..16]) {
        let (role, at) =
            (nth.min(SUMS) as usize / 4, out.make(Op::IAdd, Some(long), &[start, offset]));
        let (pointer, ty) = if nth < SUMS { (to_word, word) } else { (to_sum, sum) };
        let at = out.make(Op::ConvertUToPtr, Some(pointer), &[at]);
        let value = out.make(Op::Load, Some(ty), &[at, aligned, 4]);
        let mut elements = vec![(value, nth % SUMS)];
        if nth < SUMS {
            let (len, all) = (factors.per_word(), out.make(Op::Bitcast, Some(vector), &[value]));
            let part =
                |it| (out.make(Op::CompositeExtract, Some(factor), &[all, it]), nth % 4 * len + it);
            elements = (0..len).map(part).collect();
        } else {
            places.push(at);
        }
        for (element, index) in elements {
            matrices[role] =
                out.make(Op::CompositeInsert, Some(types[role]), &[element, matrices[role], index]);
        }
    }
    let signs = (factors == Factors::I8)
        .then(|| (Signs::all() - Signs::SATURATING_ACCUMULATION_KHR).bits());
    let operands = [&matrices[..], signs.as_slice()].concat();
    let product = out.make(Op::CooperativeMatrixMulAddKHR, Some(types[2]), &operands);
    for (nth, at) in (0..).zip(places) {
        let value = out.make(Op::CompositeExtract, Some(sum), &[product, nth]);
        out.put(Op::Store, &[at, value, aligned, 4]);
    }
    out.finish()
}

#[test]
fn sums_that_no_order_explains_are_refused() {
    for factors in super::ALL {
        assert_eq!(orders(factors, &operands(factors)), None);
    }
}
