//! Instructions on both halves of a word. Only `pairing` makes them.

rows! {
    paired_floats:

    /// A half of the first word, and above it a half of the second. The assembler makes one half twice over a
    /// part of the next instruction, if it is spelt like this.
    JoinLowLow = "join_low_low" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: Some(|_, [a, b, _]| a & 0xffff | b << 16),
        ptx: Text("{ .reg .b16 %a<2>, %b<2>; mov.b32 {%a0, %a1}, $r1; mov.b32 {%b0, %b1}, $r2; \
            mov.b32 $0, {%a0, %b0}; }"),
        spirv: OnlyPtx,
    }
    JoinLowHigh = "join_low_high" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: Some(|_, [a, b, _]| a & 0xffff | b & 0xffff_0000),
        ptx: Text("{ .reg .b16 %a<2>, %b<2>; mov.b32 {%a0, %a1}, $r1; mov.b32 {%b0, %b1}, $r2; \
            mov.b32 $0, {%a0, %b1}; }"),
        spirv: OnlyPtx,
    }
    JoinHighLow = "join_high_low" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: Some(|_, [a, b, _]| a >> 16 | b << 16),
        ptx: Text("{ .reg .b16 %a<2>, %b<2>; mov.b32 {%a0, %a1}, $r1; mov.b32 {%b0, %b1}, $r2; \
            mov.b32 $0, {%a1, %b0}; }"),
        spirv: OnlyPtx,
    }
    JoinHighHigh = "join_high_high" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: Some(|_, [a, b, _]| a >> 16 | b & 0xffff_0000),
        ptx: Text("{ .reg .b16 %a<2>, %b<2>; mov.b32 {%a0, %a1}, $r1; mov.b32 {%b0, %b1}, $r2; \
            mov.b32 $0, {%a1, %b1}; }"),
        spirv: OnlyPtx,
    }
    /// The first operand gives the low half.
    ToF16x2 = "to_f16x2" [] (F32, F32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 80, isa: (7, 0),
        fold: None, ptx: Text("cvt.rn.f16x2.f32 $0, $2, $1;"),
        spirv: OnlyPtx,
    }
    ToBf16x2 = "to_bf16x2" [] (F32, F32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 80, isa: (7, 0),
        fold: None, ptx: Text("cvt.rn.bf16x2.f32 $0, $2, $1;"),
        spirv: OnlyPtx,
    }
    /// Without a rounding mode, the assembler fuses a product with a sum.
    AddF16x2 = "add_f16x2" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 53, isa: (4, 2),
        fold: None, ptx: Text("add.rn.f16x2 $0, $r1, $r2;"),
        spirv: OnlyPtx,
    }
    SubF16x2 = "sub_f16x2" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 53, isa: (4, 2),
        fold: None, ptx: Text("sub.rn.f16x2 $0, $r1, $r2;"),
        spirv: OnlyPtx,
    }
    MulF16x2 = "mul_f16x2" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 53, isa: (4, 2),
        fold: None, ptx: Text("mul.rn.f16x2 $0, $r1, $r2;"),
        spirv: OnlyPtx,
    }
    /// Before sm_90 there is only `fma`. With 1, -1 or -0 it rounds as the operation alone would, and for sm_90
    /// the assembler turns it into that, so one image serves both.
    AddBf16x2 = "add_bf16x2" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 80, isa: (7, 0),
        fold: None,
        ptx: Text("{ .reg .b32 %constant; mov.b32 %constant, 0x3f803f80; \
            fma.rn.bf16x2 $0, $r1, %constant, $r2; }"),
        spirv: OnlyPtx,
    }
    SubBf16x2 = "sub_bf16x2" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 80, isa: (7, 0),
        fold: None,
        ptx: Text("{ .reg .b32 %constant; mov.b32 %constant, 0xbf80bf80; \
            fma.rn.bf16x2 $0, $r2, %constant, $r1; }"),
        spirv: OnlyPtx,
    }
    MulBf16x2 = "mul_bf16x2" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 80, isa: (7, 0),
        fold: None,
        ptx: Text("{ .reg .b32 %constant; mov.b32 %constant, 0x80008000; \
            fma.rn.bf16x2 $0, $r1, $r2, %constant; }"),
        spirv: OnlyPtx,
    }
    FmaF16x2 = "fma_f16x2" [] (I32, I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 53, isa: (4, 2),
        fold: None, ptx: Text("fma.rn.f16x2 $0, $r1, $r2, $r3;"),
        spirv: OnlyPtx,
    }
    FmaBf16x2 = "fma_bf16x2" [] (I32, I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 80, isa: (7, 0),
        fold: None, ptx: Text("fma.rn.bf16x2 $0, $r1, $r2, $r3;"),
        spirv: OnlyPtx,
    }
    MinF16x2 = "min_f16x2" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 80, isa: (7, 0),
        fold: None, ptx: Text("min.f16x2 $0, $r1, $r2;"),
        spirv: OnlyPtx,
    }
    MaxF16x2 = "max_f16x2" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 80, isa: (7, 0),
        fold: None, ptx: Text("max.f16x2 $0, $r1, $r2;"),
        spirv: OnlyPtx,
    }
    MinBf16x2 = "min_bf16x2" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 80, isa: (7, 0),
        fold: None, ptx: Text("min.bf16x2 $0, $r1, $r2;"),
        spirv: OnlyPtx,
    }
    MaxBf16x2 = "max_bf16x2" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 80, isa: (7, 0),
        fold: None, ptx: Text("max.bf16x2 $0, $r1, $r2;"),
        spirv: OnlyPtx,
    }
    /// A comparison sets all the bits of each half for which it holds.
    EqF16x2 = "eq_f16x2" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 53, isa: (6, 5),
        fold: None, ptx: Text("set.eq.u32.f16x2 $0, $r1, $r2;"),
        spirv: OnlyPtx,
    }
    LtF16x2 = "lt_f16x2" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 53, isa: (6, 5),
        fold: None, ptx: Text("set.lt.u32.f16x2 $0, $r1, $r2;"),
        spirv: OnlyPtx,
    }
    LeF16x2 = "le_f16x2" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 53, isa: (6, 5),
        fold: None, ptx: Text("set.le.u32.f16x2 $0, $r1, $r2;"),
        spirv: OnlyPtx,
    }
    EqBf16x2 = "eq_bf16x2" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 90, isa: (7, 8),
        fold: None, ptx: Text("set.eq.u32.bf16x2 $0, $r1, $r2;"),
        spirv: OnlyPtx,
    }
    LtBf16x2 = "lt_bf16x2" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 90, isa: (7, 8),
        fold: None, ptx: Text("set.lt.u32.bf16x2 $0, $r1, $r2;"),
        spirv: OnlyPtx,
    }
    LeBf16x2 = "le_bf16x2" [] (I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 90, isa: (7, 8),
        fold: None, ptx: Text("set.le.u32.bf16x2 $0, $r1, $r2;"),
        spirv: OnlyPtx,
    }
}
