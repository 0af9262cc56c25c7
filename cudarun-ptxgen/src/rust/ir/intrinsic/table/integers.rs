//! Arithmetic on integers. The rows from `Dp4aMixed` on have no function in the library, as passes find them.

rows! {
    integers:

    CountOnes = "count_ones" [I32, I64] (T) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Width, cost: Cheap, sm: 20, isa: (2, 0),
        fold: Some(|_, [a, ..]| a.count_ones().into()), ptx: Text("popc.$b $0, $1;"),
        spirv: Integer(CountOnes),
    }
    LeadingZeros = "leading_zeros" [I32, I64] (T) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Width, cost: Cheap, sm: 20, isa: (2, 0),
        fold: Some(|ty, [a, ..]| (a.leading_zeros() + ty.bits() - 64).into()),
        ptx: Text("clz.$b $0, $1;"),
        spirv: Integer(LeadingZeros),
    }
    ReverseBits = "reverse_bits" [I32, I64] (T) -> (T) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: Some(|ty, [a, ..]| a.reverse_bits() >> (64 - ty.bits())),
        ptx: Text("brev.$b $0, $1;"),
        spirv: Integer(ReverseBits),
    }
    /// The bits of `b` where the mask has ones, and those of `a` elsewhere.
    BitSelect = "bit_select" [] (I32, I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 50, isa: (4, 3),
        fold: Some(|_, [a, b, mask]| a & !mask | b & mask), ptx: Text("lop3.b32 $0, $1, $2, $3, 0xd8;"),
        spirv: Integer(BitSelect),
    }
    /// The dot product of the four bytes of `a` and of `b`, plus an accumulator. It wraps.
    Dp4aU32 = "dp4a_u32" [] (I32, I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 61, isa: (5, 0),
        fold: Some(|_, operands| fold::dp4a(operands, [false; 2])),
        ptx: Text("dp4a.u32.u32 $0, $1, $2, $3;"),
        spirv: Integer(Dot(8, [false, false])),
    }
    Dp4aI32 = "dp4a_i32" [] (I32, I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 61, isa: (5, 0),
        fold: Some(|_, operands| fold::dp4a(operands, [true; 2])),
        ptx: Text("dp4a.s32.s32 $0, $1, $2, $3;"),
        spirv: Integer(Dot(8, [true, true])),
    }
    /// The bytes of `a` are signed, and those of `b` are not.
    Dp4aMixed = "dp4a_mixed" [] (I32, I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 61, isa: (5, 0),
        fold: Some(|_, operands| fold::dp4a(operands, [true, false])),
        ptx: Text("dp4a.s32.u32 $0, $1, $2, $3;"),
        spirv: Integer(Dot(8, [true, false])),
    }
    /// The two halves of `a` and the low two bytes of `b`.
    Dp2aU32 = "dp2a_u32" [] (I32, I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 61, isa: (5, 0),
        fold: Some(|_, operands| fold::dp2a(operands, [false, false])),
        ptx: Text("dp2a.lo.u32.u32 $0, $1, $2, $3;"),
        spirv: Integer(Dot(16, [false, false])),
    }
    Dp2aI32 = "dp2a_i32" [] (I32, I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 61, isa: (5, 0),
        fold: Some(|_, operands| fold::dp2a(operands, [true, true])),
        ptx: Text("dp2a.lo.s32.s32 $0, $1, $2, $3;"),
        spirv: Integer(Dot(16, [true, true])),
    }
    Dp2aSignedHalves = "dp2a_signed_halves" [] (I32, I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 61, isa: (5, 0),
        fold: Some(|_, operands| fold::dp2a(operands, [true, false])),
        ptx: Text("dp2a.lo.s32.u32 $0, $1, $2, $3;"),
        spirv: Integer(Dot(16, [true, false])),
    }
    Dp2aSignedBytes = "dp2a_signed_bytes" [] (I32, I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 61, isa: (5, 0),
        fold: Some(|_, operands| fold::dp2a(operands, [false, true])),
        ptx: Text("dp2a.lo.u32.s32 $0, $1, $2, $3;"),
        spirv: Integer(Dot(16, [false, true])),
    }
    /// Each digit of `c` picks one of the eight bytes of `a` and `b`, and with its top bit that byte's sign.
    Permute = "permute" [] (I32, I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: Some(fold::permute),
        ptx: Text("prmt.b32 $0, $1, $2, $3;"),
        spirv: Integer(Permute),
    }
    /// The high word of the pair whose low word is `a`, shifted by `c % 32`.
    FunnelLeft = "funnel_left" [] (I32, I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 32, isa: (3, 1),
        fold: Some(|_, [a, b, c]| (b << 32 | a) << (c % 32) >> 32),
        ptx: Text("shf.l.wrap.b32 $0, $1, $2, $3;"),
        spirv: Integer(FunnelLeft),
    }
    /// The low word.
    FunnelRight = "funnel_right" [] (I32, I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 32, isa: (3, 1),
        fold: Some(|_, [a, b, c]| (b << 32 | a) >> (c % 32)),
        ptx: Text("shf.r.wrap.b32 $0, $1, $2, $3;"),
        spirv: Integer(FunnelRight),
    }
    AbsDiff = "abs_diff" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: Some(|_, [a, b, _]| (a as i32).abs_diff(b as i32).into()),
        ptx: Text("sad.s32 $0, $1, $2, 0;"),
        spirv: Integer(AbsoluteDifference(true)),
    }
    UnsignedAbsDiff = "unsigned_abs_diff" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: Some(|_, [a, b, _]| a.abs_diff(b)),
        ptx: Text("sad.u32 $0, $1, $2, 0;"),
        spirv: Integer(AbsoluteDifference(false)),
    }
    /// The distance between each two unsigned bytes. The instruction takes no literal.
    ByteDistances = "byte_distances" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 30, isa: (3, 0),
        fold: Some(|_, [a, b, _]| u32::from_le_bytes(fold::byte_distances(a, b)).into()),
        ptx: Text("{ .reg .b32 %a, %b; mov.b32 %a, $1; mov.b32 %b, $2; \
                   vabsdiff4.u32.u32.u32 $0, %a, %b, %b; }"),
        spirv: Integer(ByteDistances),
    }
    /// Their sum, plus an accumulator.
    SumOfByteDistances = "sum_of_byte_distances" [] (I32, I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 30, isa: (3, 0),
        fold: Some(|_, [a, b, c]| c + fold::byte_distances(a, b).map(u64::from).iter().sum::<u64>()),
        ptx: Text("{ .reg .b32 %a, %b, %c; mov.b32 %a, $1; mov.b32 %b, $2; mov.b32 %c, $3; \
                   vabsdiff4.u32.u32.u32.add $0, %a, %b, %c; }"),
        spirv: Integer(SumOfByteDistances),
    }
    /// This and the next three are Rust's `as`.
    ToU8 = "to_u8" [] (F32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Within(0, 0xff), cost: Cheap, sm: 20, isa: (2, 0),
        fold: Some(|ty, [a, ..]| real(ty, a) as u8 as u64), ptx: Text("cvt.rzi.u8.f32 $0, $1;"),
        spirv: Clamped(0, 0xff),
    }
    ToI8 = "to_i8" [] (F32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: Some(|ty, [a, ..]| real(ty, a) as i8 as u64), ptx: Text("cvt.rzi.s8.f32 $0, $1;"),
        spirv: Clamped(-0x80, 0x7f),
    }
    ToU16 = "to_u16" [] (F32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Within(0, 0xffff), cost: Cheap, sm: 20, isa: (2, 0),
        fold: Some(|ty, [a, ..]| real(ty, a) as u16 as u64), ptx: Text("cvt.rzi.u16.f32 $0, $1;"),
        spirv: Clamped(0, 0xffff),
    }
    ToI16 = "to_i16" [] (F32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: Some(|ty, [a, ..]| real(ty, a) as i16 as u64), ptx: Text("cvt.rzi.s16.f32 $0, $1;"),
        spirv: Clamped(-0x8000, 0x7fff),
    }
    /// The high half of the signed product.
    SignedMulHigh = "signed_mul_high" [I32, I64] (T, T) -> (T) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: Some(fold::signed_mul_high),
        ptx: Text("mul.hi.$s $0, $1, $2;"),
        spirv: Integer(SignedMulHigh),
    }
}
