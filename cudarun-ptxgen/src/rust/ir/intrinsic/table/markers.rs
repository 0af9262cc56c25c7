//! What the device library tells the compiler. They write no instruction.

rows! {
    markers:

    /// All of the block must come here together. `uniform_calls` proves this and the next, and drops them.
    RequireUniform = "require_uniform" [] () -> () {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: None, ptx: Text(""),
    }
    /// The same, and with the same operand.
    RequireSame = "require_same" [Bool, I32, I64, F32, F64, Ptr] (T) -> () {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: None, ptx: Text(""),
    }
}
