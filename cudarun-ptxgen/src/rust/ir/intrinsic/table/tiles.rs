//! The tensor cores, and the copies that feed them.
//!
//! Each that has an effect is convergent, even if one thread runs it: others wait for what it does.

macro_rules! fragments {
    () => {
        "{$0, $1, $2, $3}, {$r4, $r5, $r6, $r7}, {$r8, $r9}, {$r10, $r11, $r12, $r13};"
    };
}

rows! {
    tiles:

    /// This and the next three are replaced by `tile_memory` and `tensor_maps`.
    ReserveTile = "reserve_tile" [] (I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::Warp,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: None, ptx: Replaced,
        spirv: Lowered,
    }
    ReserveStages = "reserve_stages" [] (I32, I32, I32) -> (I32, I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::Warp,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: None, ptx: Replaced,
        spirv: Lowered,
    }
    /// It counts as a write so that it stays.
    UseTile = "use_tile" [] (I32, Bool) -> () {
        form: Only, reads: Nothing, writes: Anything, convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 10, isa: (1, 0),
        fold: None, ptx: Replaced,
        spirv: Lowered,
    }
    TensorMap = "tensor_map" [] (Ptr, I32, I64, I64, I64, I64, I32, I32) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 90, isa: (8, 0),
        fold: None, ptx: Replaced,
        spirv: Lowered,
    }
    GlobalAddressBits = "global_address_bits" [] (Ptr) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: None, ptx: Text("{ .reg .pred is; isspacep.global is, $1; cvt.u32.u64 $0, $1; selp.b32 $0, $0, 1, is; }"),
        spirv: Address(GlobalBits),
    }
    SharedAddress = "shared_address" [] (Ptr) -> (I32) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: None, ptx: Text("mov.b32 $0, $a1;"),
        spirv: OnlyPtx,
    }
    CopyAsync = "copy_async" [] (Ptr, Ptr, Bool, Bool) -> () {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 80, isa: (7, 5),
        fold: None, ptx: Text("@$3 cp.async.cg.shared.global [$a0], [$g1], 16, $2;"),
        spirv: Lowered,
    }
    CommitCopies = "commit_copies" [] () -> () {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 80, isa: (7, 0),
        fold: None, ptx: Text("cp.async.commit_group;"),
        spirv: Lowered,
    }
    /// Its operand is a constant.
    WaitForCopies = "wait_for_copies" [] (I32) -> () {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Slow, sm: 80, isa: (7, 0),
        fold: None, ptx: Text("cp.async.wait_group $0;"),
        spirv: Lowered,
    }
    ProxyFence = "proxy_fence" [] () -> () {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Slow, sm: 90, isa: (8, 0),
        fold: None, ptx: Text("fence.proxy.async.shared::cta;"),
        spirv: OnlyPtx,
    }
    Elect = "elect" [] () -> (Bool) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 90, isa: (8, 0),
        fold: None, ptx: Text("elect.sync _|$0, -1;"),
        spirv: OnlyPtx,
    }
    MbarrierInit = "mbarrier_init" [] (Ptr, I32) -> () {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 80, isa: (7, 0),
        fold: None, ptx: Text("mbarrier.init.shared.b64 [$a0], $1;"),
        spirv: OnlyPtx,
    }
    MbarrierInvalidate = "mbarrier_invalidate" [] (Ptr) -> () {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 80, isa: (7, 0),
        fold: None, ptx: Text("mbarrier.inval.shared.b64 [$a0];"),
        spirv: OnlyPtx,
    }
    MbarrierArrive = "mbarrier_arrive" [] (Ptr, Bool) -> () {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 80, isa: (7, 1),
        fold: None, ptx: Text("@$1 mbarrier.arrive.shared.b64 _, [$a0];"),
        spirv: OnlyPtx,
    }
    MbarrierExpect = "mbarrier_expect" [] (Ptr, I32) -> () {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 90, isa: (8, 0),
        fold: None, ptx: Text("mbarrier.arrive.expect_tx.shared.b64 _, [$a0], $1;"),
        spirv: OnlyPtx,
    }
    MbarrierWait = "mbarrier_wait" [] (Ptr, I32) -> () {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Intact,
        uniformity: Never, bounds: Any, cost: Slow, sm: 90, isa: (7, 8),
        fold: None, ptx: Text("{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [$a0], $1; @!done bra again; }"),
        spirv: OnlyPtx,
    }
    /// It takes where to, an mbarrier, the number of one of the function's maps, and five coordinates.
    CopyTensor = "copy_tensor" [] (Ptr, Ptr, I32, I32, I32, I32, I32, I32) -> () {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Slow, sm: 90, isa: (8, 0),
        fold: None, ptx: TensorCopy,
        spirv: OnlyPtx,
    }
    LoadMatrices = "load_matrices" [] (Ptr) -> (I32, I32, I32, I32) {
        form: Immediate(0), reads: Operand(0), writes: Nothing, convergence: Convergence::Intact,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 75, isa: (6, 5),
        fold: None, ptx: Text("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {$0, $1, $2, $3}, [$a4];"),
        spirv: Lowered,
    }
    LoadTransposedMatrices = "load_matrices" [] (Ptr) -> (I32, I32, I32, I32) {
        form: Immediate(1), reads: Operand(0), writes: Nothing, convergence: Convergence::Intact,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 75, isa: (6, 5),
        fold: None, ptx: Text("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {$0, $1, $2, $3}, [$a4];"),
        spirv: Lowered,
    }
    StoreMatrices = "store_matrices" [] (Ptr, I32, I32, I32, I32) -> () {
        form: Only, reads: Nothing, writes: Operand(0), convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 90, isa: (7, 8),
        fold: None, ptx: Text("stmatrix.sync.aligned.m8n8.x4.shared.b16 [$a0], {$r1, $r2, $r3, $r4};"),
        spirv: OnlyPtx,
    }
    WarpProductF16 = "warp_product" [] (I32, I32, I32, I32, I32, I32, F32, F32, F32, F32) -> (F32, F32, F32, F32) {
        form: Immediate(0), reads: Nothing, writes: Nothing, convergence: Convergence::Intact,
        uniformity: Never, bounds: Any, cost: Slow, sm: 80, isa: (7, 0),
        fold: None, ptx: Text(concat!("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 ", fragments!())),
        spirv: Spirv::Product(Factors::F16),
    }
    WarpProductBf16 = "warp_product" [] (I32, I32, I32, I32, I32, I32, F32, F32, F32, F32) -> (F32, F32, F32, F32) {
        form: Immediate(1), reads: Nothing, writes: Nothing, convergence: Convergence::Intact,
        uniformity: Never, bounds: Any, cost: Slow, sm: 80, isa: (7, 0),
        fold: None, ptx: Text(concat!("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 ", fragments!())),
        spirv: Spirv::Product(Factors::Bf16),
    }
    WarpProductTf32 = "warp_product" [] (I32, I32, I32, I32, I32, I32, F32, F32, F32, F32) -> (F32, F32, F32, F32) {
        form: Immediate(2), reads: Nothing, writes: Nothing, convergence: Convergence::Intact,
        uniformity: Never, bounds: Any, cost: Slow, sm: 80, isa: (7, 0),
        fold: None, ptx: Text(concat!("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 ", fragments!())),
        spirv: OnlyPtx,
    }
    WarpProductI8 = "warp_product" [] (I32, I32, I32, I32, I32, I32, I32, I32, I32, I32) -> (I32, I32, I32, I32) {
        form: Immediate(3), reads: Nothing, writes: Nothing, convergence: Convergence::Intact,
        uniformity: Never, bounds: Any, cost: Slow, sm: 80, isa: (7, 0),
        fold: None, ptx: Text(concat!("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 ", fragments!())),
        spirv: Spirv::Product(Factors::I8),
    }
    /// [`GroupProduct`](crate::rust::ir::GroupProduct) lays out its operands. To the passes it is done when it
    /// returns. `product_waits` then lets it run on.
    WarpgroupProduct = "warpgroup_product" [] (I32, Rest) -> (Rest) {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Intact,
        uniformity: Never, bounds: Any, cost: Slow, sm: 90, isa: (8, 0),
        fold: None, ptx: Product,
        spirv: OnlyPtx,
    }
    /// Its operand is a constant.
    WaitForProducts = "wait_for_products" [] (I32) -> () {
        form: Only, reads: Anything, writes: Anything, convergence: Convergence::Warp,
        uniformity: Never, bounds: Any, cost: Slow, sm: 90, isa: (8, 0),
        fold: None, ptx: Text("wgmma.wait_group.sync.aligned $0;"),
        spirv: OnlyPtx,
    }
}
