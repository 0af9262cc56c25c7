//! Dealings with other threads. None waits for a thread that has returned.

rows! {
    collectives:

    Barrier = "barrier" [] () -> () {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Block,
        uniformity: Participants, bounds: Any, cost: Slow, sm: 30, isa: (6, 0),
        fold: None, ptx: Text("$w.sync 0;"),
        spirv: Spirv::Barrier,
    }
    /// A barrier that gives how many threads passed true.
    BarrierCount = "barrier_count" [] (Bool) -> (I32) {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Block,
        uniformity: Participants, bounds: Within(0, 1024), cost: Slow, sm: 30, isa: (6, 0),
        fold: None, ptx: Text("$w.red.popc.u32 $0, $v, $1;"),
        spirv: Lowered,
    }
    /// A barrier of the block, at which it waits for all the other blocks too.
    GridBarrier = "grid_barrier" [] () -> () {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Block,
        uniformity: Participants, bounds: Any, cost: Slow, sm: 70, isa: (6, 0),
        fold: None, ptx: GridBarrier,
        spirv: Lowered,
    }
    WarpBarrier = "warp_barrier" [] () -> () {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Participants, bounds: Any, cost: Cheap, sm: 30, isa: (6, 0),
        fold: None, ptx: Text("bar.warp.sync -1;"),
        spirv: Subgroup(Code::ControlBarrier),
    }
    /// A bit for each lane that passed true.
    Ballot = "ballot" [] (Bool) -> (I32) {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Participants, bounds: Any, cost: Cheap, sm: 30, isa: (6, 0),
        fold: None, ptx: Text("vote.sync.ballot.b32 $0, $1, -1;"),
        spirv: Subgroup(Code::GroupNonUniformBallot),
    }
    /// A bit for each lane that passed the same value.
    MatchAny = "match_any" [I32, I64] (T) -> (I32) {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 70, isa: (6, 0),
        fold: None, ptx: Text("match.any.sync.$b $0, $1, -1;"),
        spirv: Lowered,
    }
    WarpSum = "warp_sum" [] (I32) -> (I32) {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Participants, bounds: Any, cost: Cheap, sm: 80, isa: (7, 0),
        fold: None, ptx: Text("redux.sync.add.u32 $0, $1, -1;"),
        spirv: Subgroup(Code::GroupNonUniformIAdd),
    }
    WarpMin = "warp_min" [] (I32) -> (I32) {
        form: Signed, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Participants, bounds: Any, cost: Cheap, sm: 80, isa: (7, 0),
        fold: None, ptx: Text("redux.sync.min.s32 $0, $1, -1;"),
        spirv: Subgroup(Code::GroupNonUniformSMin),
    }
    WarpUnsignedMin = "warp_min" [] (I32) -> (I32) {
        form: Unsigned, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Participants, bounds: Any, cost: Cheap, sm: 80, isa: (7, 0),
        fold: None, ptx: Text("redux.sync.min.u32 $0, $1, -1;"),
        spirv: Subgroup(Code::GroupNonUniformUMin),
    }
    WarpMax = "warp_max" [] (I32) -> (I32) {
        form: Signed, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Participants, bounds: Any, cost: Cheap, sm: 80, isa: (7, 0),
        fold: None, ptx: Text("redux.sync.max.s32 $0, $1, -1;"),
        spirv: Subgroup(Code::GroupNonUniformSMax),
    }
    WarpUnsignedMax = "warp_max" [] (I32) -> (I32) {
        form: Unsigned, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Participants, bounds: Any, cost: Cheap, sm: 80, isa: (7, 0),
        fold: None, ptx: Text("redux.sync.max.u32 $0, $1, -1;"),
        spirv: Subgroup(Code::GroupNonUniformUMax),
    }
    /// The mask of the lanes that a part of a warp is to wait for, given its own. `vote_folding` makes it the
    /// whole warp's where that is here anyway, since a constant mask is much cheaper.
    Company = "company" [] (I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 30, isa: (6, 0),
        fold: None, ptx: Text("mov.b32 $0, $1;"),
        spirv: Same,
    }
    /// This and the next are among the lanes of a mask. Other lanes may be here too, with masks of their own.
    PartBarrier = "part_barrier" [] (I32) -> () {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 30, isa: (6, 0),
        fold: None, ptx: Text("bar.warp.sync $0;"),
        spirv: Subgroup(Code::ControlBarrier),
    }
    PartBallot = "part_ballot" [] (Bool, I32) -> (I32) {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 30, isa: (6, 0),
        fold: None, ptx: Text("vote.sync.ballot.b32 $0, $1, $2; and.b32 $0, $0, $2;"),
        spirv: Subgroup(Code::GroupNonUniformBallot),
    }
    /// A shuffle takes a value, a number below 32 that chooses the lane to read, the bounds of its part of the
    /// warp in PTX's form, and a mask. Past the bounds a lane reads itself. A lane that has returned gives any value.
    ShuffleLane = "shuffle" [I32, F32] (T, I32, I32, I32) -> (T) {
        form: Immediate(0), reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 30, isa: (6, 0),
        fold: None, ptx: Text("shfl.sync.idx.b32 $0, $1, $2, $3, $4;"),
        spirv: Subgroup(Code::GroupNonUniformShuffle),
    }
    ShuffleUp = "shuffle" [I32, F32] (T, I32, I32, I32) -> (T) {
        form: Immediate(1), reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 30, isa: (6, 0),
        fold: None, ptx: Text("shfl.sync.up.b32 $0, $1, $2, $3, $4;"),
        spirv: Subgroup(Code::GroupNonUniformShuffleUp),
    }
    ShuffleDown = "shuffle" [I32, F32] (T, I32, I32, I32) -> (T) {
        form: Immediate(2), reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 30, isa: (6, 0),
        fold: None, ptx: Text("shfl.sync.down.b32 $0, $1, $2, $3, $4;"),
        spirv: Subgroup(Code::GroupNonUniformShuffleDown),
    }
    ShuffleXor = "shuffle" [I32, F32] (T, I32, I32, I32) -> (T) {
        form: Immediate(3), reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 30, isa: (6, 0),
        fold: None, ptx: Text("shfl.sync.bfly.b32 $0, $1, $2, $3, $4;"),
        spirv: Subgroup(Code::GroupNonUniformShuffleXor),
    }
    /// Orders this thread's accesses, as the whole device sees them.
    Fence = "fence" [] () -> () {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Slow, sm: 10, isa: (1, 4),
        fold: None, ptx: Text("membar.gl;"),
        spirv: Spirv::Fence,
    }
}
