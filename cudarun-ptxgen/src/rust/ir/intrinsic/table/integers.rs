//! Arithmetic on integers.

rows! {
    integers:

    CountOnes = "count_ones" [I32, I64] (T) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Width, cost: Cheap, sm: 20, isa: (2, 0),
        fold: Some(|_, [a, ..]| a.count_ones().into()), ptx: Text("popc.$b $0, $1;"),
    }
    LeadingZeros = "leading_zeros" [I32, I64] (T) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Width, cost: Cheap, sm: 20, isa: (2, 0),
        fold: Some(|ty, [a, ..]| (a.leading_zeros() + ty.bits() - 64).into()),
        ptx: Text("clz.$b $0, $1;"),
    }
    ReverseBits = "reverse_bits" [I32, I64] (T) -> (T) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: Some(|ty, [a, ..]| a.reverse_bits() >> (64 - ty.bits())),
        ptx: Text("brev.$b $0, $1;"),
    }
    /// The dot product of the four bytes of `a` and of `b`, plus an accumulator. It wraps.
    Dp4aU32 = "dp4a_u32" [] (I32, I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 61, isa: (5, 0),
        fold: Some(|_, operands| fold::dp4a(operands, |byte| byte.into())),
        ptx: Text("dp4a.u32.u32 $0, $1, $2, $3;"),
    }
    Dp4aI32 = "dp4a_i32" [] (I32, I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 61, isa: (5, 0),
        fold: Some(|_, operands| fold::dp4a(operands, |byte| (byte as i8).into())),
        ptx: Text("dp4a.s32.s32 $0, $1, $2, $3;"),
    }
}
