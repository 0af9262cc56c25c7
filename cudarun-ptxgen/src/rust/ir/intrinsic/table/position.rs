//! A thread's place in its launch, and what else only its launcher knows.

rows! {
    position:

    ThreadIdxX = "thread_idx" [] () -> (I32) {
        form: Immediate(0), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: AlongRow, bounds: BelowBlock(0), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %tid.x;"),
    }
    ThreadIdxY = "thread_idx" [] () -> (I32) {
        form: Immediate(1), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByRow, bounds: BelowBlock(1), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %tid.y;"),
    }
    ThreadIdxZ = "thread_idx" [] () -> (I32) {
        form: Immediate(2), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByRow, bounds: BelowBlock(2), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %tid.z;"),
    }
    BlockDimX = "block_dim" [] () -> (I32) {
        form: Immediate(0), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Block(0), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %ntid.x;"),
    }
    BlockDimY = "block_dim" [] () -> (I32) {
        form: Immediate(1), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Block(1), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %ntid.y;"),
    }
    BlockDimZ = "block_dim" [] () -> (I32) {
        form: Immediate(2), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Block(2), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %ntid.z;"),
    }
    BlockIdxX = "block_idx" [] () -> (I32) {
        form: Immediate(0), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: BelowGrid(0), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %ctaid.x;"),
    }
    BlockIdxY = "block_idx" [] () -> (I32) {
        form: Immediate(1), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: BelowGrid(1), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %ctaid.y;"),
    }
    BlockIdxZ = "block_idx" [] () -> (I32) {
        form: Immediate(2), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: BelowGrid(2), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %ctaid.z;"),
    }
    GridDimX = "grid_dim" [] () -> (I32) {
        form: Immediate(0), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Grid(0), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %nctaid.x;"),
    }
    GridDimY = "grid_dim" [] () -> (I32) {
        form: Immediate(1), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Grid(1), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %nctaid.y;"),
    }
    GridDimZ = "grid_dim" [] () -> (I32) {
        form: Immediate(2), reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Grid(2), cost: Cheap, sm: 10, isa: (2, 0),
        fold: None, ptx: Text("mov.u32 $0, %nctaid.z;"),
    }
    Lane = "lane" [] () -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: Never, bounds: Within(0, 31), cost: Cheap, sm: 10, isa: (1, 3),
        fold: None, ptx: Text("mov.u32 $0, %laneid;"),
    }
    /// 64 bits of a constant from outside the module, by their number. The launcher has rustc fill in the digits.
    HandedWord = "handed_word" [] (I32) -> (I64) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: None, ptx: Text("mov.b64 $0, 0x0000000000000000; // handed word $1"),
    }
    DynamicSharedBytes = "dynamic_shared_bytes" [] () -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: SharedBytes, cost: Cheap, sm: 20, isa: (4, 1),
        fold: None, ptx: Text("mov.u32 $0, %dynamic_smem_size;"),
    }
    /// Its operand, or `false`, as the optimiser finds best. `speculation` puts the answer in its place.
    IsProved = "is_proved" [] (Bool) -> (Bool) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: Some(|_, [condition, ..]| condition), ptx: Text("mov.pred $0, $1;"),
    }
    /// Whether the image is for this architecture or a later one. The operand is a constant, such as 80, and
    /// `specialisation` puts the answer in its place.
    HasSm = "has_sm" [] (I32) -> (Bool) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: None, ptx: Text("mov.pred $0, 0;"),
    }
}
