//! What keeps a block with tiles in step, and stops it after a panic.

rows! {
    markers:

    /// `grid::each` goes through the array at this address, of this rank and with items of so many bytes. `fitting`
    /// notes this and the next, and drops them.
    Covers = "covers" [] (Ptr, I64, I64) -> (Bool) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::Warp,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: None, ptx: Text("mov.pred $0, 0;"),
        spirv: Lowered,
    }
    /// `tiles` does, with so many rows and columns in a tile.
    CoversTiles = "covers_tiles" [] (Ptr, I64, I64) -> () {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: None, ptx: Text(""),
        spirv: Lowered,
    }
    /// Whether the kernel has one of the next two. `uniform_calls` puts the answer in its place.
    HasTiles = "has_tiles" [] () -> (Bool) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: None, ptx: Text("mov.pred $0, 0;"),
        spirv: Lowered,
    }
    /// All of the block must come here together. `uniform_calls` proves this and the next, and drops them.
    RequireUniform = "require_uniform" [] () -> () {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: None, ptx: Text(""),
        spirv: Lowered,
    }
    /// The same, and with the same operand.
    RequireSame = "require_same" [Bool, I32, I64, F32, F64, Ptr] (T) -> () {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: None, ptx: Text(""),
        spirv: Lowered,
    }
    /// This thread has armed the mbarrier at this index of an array, for the phase with this parity. The array's
    /// address is a constant, and it has at most 16.
    CopyStarted = "copy_started" [] (Ptr, I32, I32) -> () {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: None, ptx: Stopping(Stop::CopyStarted),
        spirv: OnlyPtx,
    }
    /// All those phases of the array are over.
    CopiesDone = "copies_done" [] (Ptr) -> () {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: None, ptx: Stopping(Stop::CopiesDone),
        spirv: OnlyPtx,
    }
    /// Whether any thread of the launch has recorded a panic.
    HasPanicked = "has_panicked" [] () -> (Bool) {
        form: Only, reads: Anything, writes: Nothing, convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Slow, sm: 10, isa: (1, 1),
        fold: None, ptx: Stopping(Stop::HasPanicked),
        spirv: Spirv::HasPanicked,
    }
}
