//! Dealings with other threads. None waits for a thread that has returned.

rows! {
    collectives:

    Barrier = "barrier" [] () -> () {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Block,
        uniformity: Participants, bounds: Any, cost: Slow, sm: 30, isa: (6, 0),
        fold: None, ptx: Text("$w.sync 0;"),
    }
    /// A barrier that gives how many threads passed true.
    BarrierCount = "barrier_count" [] (Bool) -> (I32) {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Block,
        uniformity: Participants, bounds: Within(0, 1024), cost: Slow, sm: 30, isa: (6, 0),
        fold: None, ptx: Text("$w.red.popc.u32 $0, $v, $1;"),
    }
    WarpBarrier = "warp_barrier" [] () -> () {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Participants, bounds: Any, cost: Cheap, sm: 30, isa: (6, 0),
        fold: None, ptx: Text("bar.warp.sync -1;"),
    }
    /// A bit for each lane that passed true.
    Ballot = "ballot" [] (Bool) -> (I32) {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Participants, bounds: Any, cost: Cheap, sm: 30, isa: (6, 0),
        fold: None, ptx: Text("vote.sync.ballot.b32 $0, $1, -1;"),
    }
    /// A shuffle takes a value and a number below 32, which chooses the lane to read. Past the warp's
    /// ends a lane reads itself, and a lane that has returned gives any value.
    ShuffleLane = "shuffle" [I32, F32] (T, I32) -> (T) {
        form: Immediate(0), reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 30, isa: (6, 0),
        fold: None, ptx: Text("shfl.sync.idx.b32 $0, $1, $2, 31, -1;"),
    }
    ShuffleUp = "shuffle" [I32, F32] (T, I32) -> (T) {
        form: Immediate(1), reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 30, isa: (6, 0),
        fold: None, ptx: Text("shfl.sync.up.b32 $0, $1, $2, 0, -1;"),
    }
    ShuffleDown = "shuffle" [I32, F32] (T, I32) -> (T) {
        form: Immediate(2), reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 30, isa: (6, 0),
        fold: None, ptx: Text("shfl.sync.down.b32 $0, $1, $2, 31, -1;"),
    }
    ShuffleXor = "shuffle" [I32, F32] (T, I32) -> (T) {
        form: Immediate(3), reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 30, isa: (6, 0),
        fold: None, ptx: Text("shfl.sync.bfly.b32 $0, $1, $2, 31, -1;"),
    }
    /// Orders this thread's accesses, as the whole device sees them.
    Fence = "fence" [] () -> () {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Slow, sm: 10, isa: (1, 4),
        fold: None, ptx: Text("membar.gl;"),
    }
}
