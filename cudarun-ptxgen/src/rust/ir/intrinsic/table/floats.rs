//! Arithmetic on floats, correctly rounded.

rows! {
    floats:

    /// `a * b + c`, rounded once.
    Fma = "fma" [F32, F64] (T, T, T) -> (T) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: Some(fold::fma), ptx: Text("fma.rn.$b $0, $1, $2, $3;"),
        spirv: Float(Glsl::Fma),
    }
    Sqrt = "sqrt" [F32, F64] (T) -> (T) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Slow, sm: 20, isa: (2, 0),
        fold: Some(|ty, [a, ..]| rounded(ty, real(ty, a).sqrt())), ptx: Text("sqrt.rn.$b $0, $1;"),
        spirv: Float(Glsl::Sqrt),
    }
    Floor = "floor" [F32, F64] (T) -> (T) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 13, isa: (1, 2),
        fold: Some(|ty, [a, ..]| rounded(ty, real(ty, a).floor())),
        ptx: Text("cvt.rmi.$b.$b $0, $1;"),
        spirv: Float(Glsl::Floor),
    }
    Ceil = "ceil" [F32, F64] (T) -> (T) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 13, isa: (1, 2),
        fold: Some(|ty, [a, ..]| rounded(ty, real(ty, a).ceil())),
        ptx: Text("cvt.rpi.$b.$b $0, $1;"),
        spirv: Float(Glsl::Ceil),
    }
    Trunc = "trunc" [F32, F64] (T) -> (T) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 13, isa: (1, 2),
        fold: Some(|ty, [a, ..]| rounded(ty, real(ty, a).trunc())),
        ptx: Text("cvt.rzi.$b.$b $0, $1;"),
        spirv: Float(Glsl::Trunc),
    }
    RoundTiesEven = "round_ties_even" [F32, F64] (T) -> (T) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 13, isa: (1, 2),
        fold: Some(|ty, [a, ..]| rounded(ty, real(ty, a).round_ties_even())),
        ptx: Text("cvt.rni.$b.$b $0, $1;"),
        spirv: Float(Glsl::RoundEven),
    }
}
