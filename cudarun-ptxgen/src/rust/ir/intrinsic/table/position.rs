//! A thread's place in its launch, and what else only its launcher knows.

rows! {
    position:

    ThreadIdxX = "thread_idx" [] () -> (I32) {
        form: Immediate(0), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: AlongRow, bounds: BelowBlock(0), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %tid.x;"),
        spirv: Launch(Thread(0)),
    }
    ThreadIdxY = "thread_idx" [] () -> (I32) {
        form: Immediate(1), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByRow, bounds: BelowBlock(1), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %tid.y;"),
        spirv: Launch(Thread(1)),
    }
    ThreadIdxZ = "thread_idx" [] () -> (I32) {
        form: Immediate(2), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByRow, bounds: BelowBlock(2), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %tid.z;"),
        spirv: Launch(Thread(2)),
    }
    BlockDimX = "block_dim" [] () -> (I32) {
        form: Immediate(0), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Block(0), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %ntid.x;"),
        spirv: Launch(Threads(0)),
    }
    BlockDimY = "block_dim" [] () -> (I32) {
        form: Immediate(1), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Block(1), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %ntid.y;"),
        spirv: Launch(Threads(1)),
    }
    BlockDimZ = "block_dim" [] () -> (I32) {
        form: Immediate(2), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Block(2), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %ntid.z;"),
        spirv: Launch(Threads(2)),
    }
    BlockIdxX = "block_idx" [] () -> (I32) {
        form: Immediate(0), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: BelowGrid(0), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %ctaid.x;"),
        spirv: Launch(Group(0)),
    }
    BlockIdxY = "block_idx" [] () -> (I32) {
        form: Immediate(1), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: BelowGrid(1), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %ctaid.y;"),
        spirv: Launch(Group(1)),
    }
    BlockIdxZ = "block_idx" [] () -> (I32) {
        form: Immediate(2), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: BelowGrid(2), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %ctaid.z;"),
        spirv: Launch(Group(2)),
    }
    GridDimX = "grid_dim" [] () -> (I32) {
        form: Immediate(0), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Grid(0), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %nctaid.x;"),
        spirv: Launch(Groups(0)),
    }
    GridDimY = "grid_dim" [] () -> (I32) {
        form: Immediate(1), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Grid(1), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %nctaid.y;"),
        spirv: Launch(Groups(1)),
    }
    GridDimZ = "grid_dim" [] () -> (I32) {
        form: Immediate(2), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Grid(2), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %nctaid.z;"),
        spirv: Launch(Groups(2)),
    }
    Lane = "lane" [] () -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: Never, bounds: Within(0, 31), cost: Cheap, sm: 10, isa: (1, 3),
        fold: None, ptx: Text("mov.u32 $0, %laneid;"),
        spirv: Launch(Lane),
    }
    /// 64 bits of a constant from outside the module, by their number. The launcher has rustc fill in the digits.
    HandedWord = "handed_word" [] (I32) -> (I64) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: None, ptx: Text("mov.b64 $0, 0x0000000000000000; // handed word $1"),
        spirv: Launch(Handed),
    }
    DynamicSharedBytes = "dynamic_shared_bytes" [] () -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: SharedBytes, cost: Cheap, sm: 20, isa: (4, 1),
        fold: None, ptx: Text("mov.u32 $0, %dynamic_smem_size;"),
        spirv: Launch(DynamicBytes),
    }
    /// Its operand, or `false`, as the optimiser finds best. `speculation` puts the answer in its place.
    IsProved = "is_proved" [] (Bool) -> (Bool) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: Some(|_, [condition, ..]| condition), ptx: Text("mov.pred $0, $1;"),
        spirv: Same,
    }
    /// Whether the image is for this architecture or a later one. The operand is a constant, such as 80, and
    /// `specialisation` puts the answer in its place.
    HasSm = "has_sm" [] (I32) -> (Bool) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: None, ptx: Text("mov.pred $0, 0;"),
        spirv: Lowered,
    }
}
