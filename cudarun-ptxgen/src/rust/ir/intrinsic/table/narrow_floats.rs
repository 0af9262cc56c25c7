//! The floats of 16 bits. A conversion from one takes the low half of its operand.

rows! {
    narrow_floats:

    /// To the nearest half-precision float, as its bits.
    ToF16 = "to_f16" [] (F32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Within(0, 0xffff), cost: Cheap, sm: 10, isa: (1, 0),
        fold: Some(fold::to_f16),
        ptx: Text("{ .reg .b16 %half; cvt.rn.f16.f32 %half, $1; cvt.u32.u16 $0, %half; }"),
        spirv: Routine("to_f16"),
    }
    FromF16 = "from_f16" [] (I32) -> (F32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: Some(fold::from_f16),
        ptx: Text("{ .reg .b16 %half; cvt.u16.u32 %half, $1; cvt.f32.f16 $0, %half; }"),
        spirv: Routine("from_f16"),
    }
    ToBf16 = "to_bf16" [] (F32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Within(0, 0xffff), cost: Cheap, sm: 20, isa: (2, 0),
        fold: Some(fold::to_bf16),
        ptx: Since(sm(80), (7, 0), "{ .reg .b16 %half; cvt.rn.bf16.f32 %half, $1; cvt.u32.u16 $0, %half; }",
            &Text("{ .reg .b32 %odd; .reg .pred %is_nan; mov.b32 $0, $1; bfe.u32 %odd, $0, 16, 1; \
            add.u32 $0, $0, %odd; add.u32 $0, $0, 0x7fff; shr.u32 $0, $0, 16; \
            setp.nan.f32 %is_nan, $1, $1; selp.b32 $0, 0x7fff, $0, %is_nan; }")),
        spirv: Routine("to_bf16"),
    }
    FromBf16 = "from_bf16" [] (I32) -> (F32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: Some(|_, [bits, ..]| bits << 16), ptx: Text("shl.b32 $0, $1, 16;"),
        spirv: Routine("from_bf16"),
    }
}
