//! The hardware's approximations, which flush subnormals to zero.

rows! {
    approximations:

    Exp2Approx = "exp2_approx" [] (F32) -> (F32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 4),
        fold: None, ptx: Text("ex2.approx.ftz.f32 $0, $1;"),
        spirv: Approximate(Glsl::Exp2),
    }
    Log2Approx = "log2_approx" [] (F32) -> (F32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 4),
        fold: None, ptx: Text("lg2.approx.ftz.f32 $0, $1;"),
        spirv: Approximate(Glsl::Log2),
    }
    SinApprox = "sin_approx" [] (F32) -> (F32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 4),
        fold: None, ptx: Text("sin.approx.ftz.f32 $0, $1;"),
        spirv: Approximate(Glsl::Sin),
    }
    CosApprox = "cos_approx" [] (F32) -> (F32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 4),
        fold: None, ptx: Text("cos.approx.ftz.f32 $0, $1;"),
        spirv: Approximate(Glsl::Cos),
    }
    TanhApprox = "tanh_approx" [] (F32) -> (F32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 75, isa: (7, 0),
        fold: None, ptx: Text("tanh.approx.f32 $0, $1;"),
        spirv: Approximate(Glsl::Tanh),
    }
    ReciprocalApprox = "reciprocal_approx" [F32, F64] (T) -> (T) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (2, 1),
        fold: None, ptx: Text("rcp.approx.ftz.$b $0, $1;"),
        spirv: Reciprocal,
    }
    SqrtApprox = "sqrt_approx" [] (F32) -> (F32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 4),
        fold: None, ptx: Text("sqrt.approx.ftz.f32 $0, $1;"),
        spirv: Approximate(Glsl::Sqrt),
    }
    RsqrtApprox = "rsqrt_approx" [F32, F64] (T) -> (T) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (4, 0),
        fold: None, ptx: Text("rsqrt.approx.ftz.$b $0, $1;"),
        spirv: Approximate(Glsl::InverseSqrt),
    }
}
