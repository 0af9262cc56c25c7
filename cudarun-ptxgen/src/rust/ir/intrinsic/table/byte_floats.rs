//! The 8-bit floats. A conversion to one rounds to the nearest, stops at the greatest finite value, and gives 0x7f
//! for a NaN. A conversion from one gives the bits of an `f16`, which holds all their values.

rows! {
    byte_floats:

    /// Without the instruction, a sum with a power of two rounds at the right digit, of a subnormal too.
    ToE4m3 = "to_e4m3" [] (F32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Within(0, 0xff), cost: Cheap, sm: 20, isa: (2, 0),
        fold: Some(|_, [bits, ..]| F8E4M3::from_f32(f32::from_bits(bits as u32)).to_bits().into()),
        ptx: Since(sm(89), (8, 1), "{ .reg .b16 %pair; cvt.rn.satfinite.e4m3x2.f32 %pair, 0f00000000, $1; \
            cvt.u32.u16 $0, %pair; }",
            &Text("{ .reg .b32 %size, %power, %step; .reg .pred %is_nan; abs.f32 %size, $1; \
            min.f32 %size, %size, 0f43E00000; and.b32 %power, %size, 0x7f800000; \
            max.u32 %power, %power, 0x3c800000; add.u32 %step, %power, 0xa000000; \
            add.rn.f32 %size, %size, %step; sub.u32 %size, %size, %step; \
            sub.u32 %power, %power, 0x3c800000; shr.u32 %power, %power, 20; add.u32 %size, %size, %power; \
            shr.b32 $0, $1, 24; and.b32 $0, $0, 0x80; or.b32 $0, $0, %size; \
            setp.nan.f32 %is_nan, $1, $1; selp.b32 $0, 0x7f, $0, %is_nan; }")),
        spirv: Routine("to_e4m3"),
    }
    /// It gives the pair in both halves of the word, since the assembler spends an instruction on clearing one.
    ToE4m3x2 = "to_e4m3x2" [] (F32, F32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 89, isa: (8, 1),
        fold: None,
        ptx: Text("{ .reg .b16 %pair; cvt.rn.satfinite.e4m3x2.f32 %pair, $2, $1; \
            mov.b32 $0, {%pair, %pair}; }"),
        spirv: OnlyPtx,
    }
    /// Its digits are put where an `f16` has them, and a product with 2^8 corrects the exponent. From sm_89 on,
    /// `pairing` replaces it by the next.
    FromE4m3 = "from_e4m3" [] (I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Within(0, 0xffff), cost: Cheap, sm: 53, isa: (4, 2),
        fold: Some(|_, [bits, ..]| fold::widened(F8E4M3::from_bits(bits as u8).to_f32())),
        ptx: Text("{ .reg .b32 %sign, %scale; .reg .pred %is_nan; and.b32 $0, $1, 0x7f; \
            setp.eq.u32 %is_nan, $0, 0x7f; and.b32 %sign, $1, 0x80; mad.lo.u32 $0, %sign, 2, $0; \
            shl.b32 $0, $0, 7; mov.b32 %scale, 0x5c00; mul.rn.f16x2 $0, $0, %scale; \
            selp.b32 $0, 0x7fff, $0, %is_nan; }"),
        spirv: Routine("from_e4m3"),
    }
    FromE4m3x2 = "from_e4m3x2" [] (I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 89, isa: (8, 1),
        fold: None,
        ptx: Text("{ .reg .b16 %pair; cvt.u16.u32 %pair, $1; cvt.rn.f16x2.e4m3x2 $0, %pair; }"),
        spirv: OnlyPtx,
    }
    ToE5m2 = "to_e5m2" [] (F32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Within(0, 0xff), cost: Cheap, sm: 20, isa: (2, 0),
        fold: Some(|_, [bits, ..]| F8E5M2::from_f32(f32::from_bits(bits as u32)).to_bits().into()),
        ptx: Since(sm(89), (8, 1), "{ .reg .b16 %pair; cvt.rn.satfinite.e5m2x2.f32 %pair, 0f00000000, $1; \
            cvt.u32.u16 $0, %pair; }",
            &Text("{ .reg .b32 %size, %power, %step; .reg .pred %is_nan; abs.f32 %size, $1; \
            min.f32 %size, %size, 0f47600000; and.b32 %power, %size, 0x7f800000; \
            max.u32 %power, %power, 0x38800000; add.u32 %step, %power, 0xa800000; \
            add.rn.f32 %size, %size, %step; sub.u32 %size, %size, %step; \
            sub.u32 %power, %power, 0x38800000; shr.u32 %power, %power, 21; add.u32 %size, %size, %power; \
            shr.b32 $0, $1, 24; and.b32 $0, $0, 0x80; or.b32 $0, $0, %size; \
            setp.nan.f32 %is_nan, $1, $1; selp.b32 $0, 0x7f, $0, %is_nan; }")),
        spirv: Routine("to_e5m2"),
    }
    ToE5m2x2 = "to_e5m2x2" [] (F32, F32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 89, isa: (8, 1),
        fold: None,
        ptx: Text("{ .reg .b16 %pair; cvt.rn.satfinite.e5m2x2.f32 %pair, $2, $1; \
            mov.b32 $0, {%pair, %pair}; }"),
        spirv: OnlyPtx,
    }
    FromE5m2 = "from_e5m2" [] (I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Within(0, 0xffff), cost: Cheap, sm: 20, isa: (2, 0),
        fold: Some(|_, [bits, ..]| fold::widened(F8E5M2::from_bits(bits as u8).to_f32())),
        ptx: Text("{ .reg .pred %is_nan; and.b32 $0, $1, 0x7f; setp.gt.u32 %is_nan, $0, 0x7c; \
            prmt.b32 $0, $1, 0, 0x4404; selp.b32 $0, 0x7fff, $0, %is_nan; }"),
        spirv: Routine("from_e5m2"),
    }
    FromE5m2x2 = "from_e5m2x2" [] (I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 89, isa: (8, 1),
        fold: None,
        ptx: Text("{ .reg .b16 %pair; cvt.u16.u32 %pair, $1; cvt.rn.f16x2.e5m2x2 $0, %pair; }"),
        spirv: OnlyPtx,
    }
}
