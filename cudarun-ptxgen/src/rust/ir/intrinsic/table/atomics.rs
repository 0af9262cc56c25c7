//! Atomics, on any memory, local too. They have the scope of the device, and give the old value.

rows! {
    atomics:

    AtomicAdd = "atomic_add" [I32, I64, F32, F64] (Ptr, T) -> (T) {
        form: Only, reads: Flag(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 60, isa: (5, 0),
        fold: None, ptx: Atomic(Combine("add.$u")),
        spirv: Modify(Code::AtomicIAdd),
    }
    AtomicAddF16 = "atomic_add_f16" [] (Ptr, I32) -> (I32) {
        form: Only, reads: Flag(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Within(0, 0xffff), cost: Cheap, sm: 70, isa: (6, 3),
        fold: None, ptx: Atomic(AddHalf(Half::F16)),
        spirv: Spirv::AddHalf(Half::F16),
    }
    AtomicAddBf16 = "atomic_add_bf16" [] (Ptr, I32) -> (I32) {
        form: Only, reads: Flag(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Within(0, 0xffff), cost: Cheap, sm: 70, isa: (6, 3),
        fold: None, ptx: Atomic(AddHalf(Half::Bf16)),
        spirv: Spirv::AddHalf(Half::Bf16),
    }
    /// Only `pairing` makes these two, and only in global and shared memory.
    AtomicAddF16x2 = "atomic_add_f16x2" [] (Ptr, I32) -> (I32) {
        form: Only, reads: Flag(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 60, isa: (6, 2),
        fold: None, ptx: Atomic(Combine("add.noftz.f16x2")),
        spirv: OnlyPtx,
    }
    AtomicAddBf16x2 = "atomic_add_bf16x2" [] (Ptr, I32) -> (I32) {
        form: Only, reads: Flag(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 90, isa: (7, 8),
        fold: None, ptx: Atomic(Combine("add.noftz.bf16x2")),
        spirv: OnlyPtx,
    }
    AtomicMin = "atomic_min" [I32, I64] (Ptr, T) -> (T) {
        form: Signed, reads: Flag(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 32, isa: (3, 1),
        fold: None, ptx: Atomic(Combine("min.$s")),
        spirv: Modify(Code::AtomicSMin),
    }
    AtomicUnsignedMin = "atomic_min" [I32, I64] (Ptr, T) -> (T) {
        form: Unsigned, reads: Flag(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 32, isa: (3, 1),
        fold: None, ptx: Atomic(Combine("min.$u")),
        spirv: Modify(Code::AtomicUMin),
    }
    AtomicMax = "atomic_max" [I32, I64] (Ptr, T) -> (T) {
        form: Signed, reads: Flag(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 32, isa: (3, 1),
        fold: None, ptx: Atomic(Combine("max.$s")),
        spirv: Modify(Code::AtomicSMax),
    }
    AtomicUnsignedMax = "atomic_max" [I32, I64] (Ptr, T) -> (T) {
        form: Unsigned, reads: Flag(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 32, isa: (3, 1),
        fold: None, ptx: Atomic(Combine("max.$u")),
        spirv: Modify(Code::AtomicUMax),
    }
    AtomicAnd = "atomic_and" [I32, I64] (Ptr, T) -> (T) {
        form: Only, reads: Flag(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 32, isa: (3, 1),
        fold: None, ptx: Atomic(Combine("and.$b")),
        spirv: Modify(Code::AtomicAnd),
    }
    AtomicOr = "atomic_or" [I32, I64] (Ptr, T) -> (T) {
        form: Only, reads: Flag(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 32, isa: (3, 1),
        fold: None, ptx: Atomic(Combine("or.$b")),
        spirv: Modify(Code::AtomicOr),
    }
    AtomicXor = "atomic_xor" [I32, I64] (Ptr, T) -> (T) {
        form: Only, reads: Flag(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 32, isa: (3, 1),
        fold: None, ptx: Atomic(Combine("xor.$b")),
        spirv: Modify(Code::AtomicXor),
    }
    AtomicSwap = "atomic_swap" [I32, I64] (Ptr, T) -> (T) {
        form: Only, reads: Flag(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: None, ptx: Atomic(Swap),
        spirv: Modify(Code::AtomicExchange),
    }
    /// Stores its second operand only if it finds its third.
    AtomicCompareAndSwap = "atomic_compare_and_swap" [I32, I64] (Ptr, T, T) -> (T) {
        form: Only, reads: Flag(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: None, ptx: Atomic(CompareAndSwap),
        spirv: Modify(Code::AtomicCompareExchange),
    }
    /// It counts as a write, so that no plain load after it is taken from one before it.
    AtomicLoad = "atomic_load" [I32, I64] (Ptr) -> (T) {
        form: Only, reads: Flag(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 70, isa: (6, 0),
        fold: None, ptx: Atomic(Keep),
        spirv: Modify(Code::AtomicLoad),
    }
    /// These two order nothing. They are for a loop that stands for one atomic, whose result may go unused.
    RelaxedLoad = "relaxed_load" [I32, I64] (Ptr) -> (T) {
        form: Only, reads: Operand(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 70, isa: (6, 0),
        fold: None, ptx: Atomic(Keep),
        spirv: Modify(Code::AtomicLoad),
    }
    RelaxedCompareAndSwap = "relaxed_compare_and_swap" [I32, I64] (Ptr, T, T) -> (T) {
        form: Only, reads: Operand(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: None, ptx: Atomic(CompareAndSwap),
        spirv: Modify(Code::AtomicCompareExchange),
    }
    /// Nor do these two, which are for 16 bits. An atomic instruction cannot reach a thread's own memory, which needs none.
    CompareAndSwapHalf = "compare_and_swap_half" [] (Ptr, I32, I32) -> (I32) {
        form: Only, reads: Operand(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Within(0, 0xffff), cost: Cheap, sm: 70, isa: (6, 3),
        fold: None,
        ptx: Text("{ .reg .b16 %old, %expected, %new; .reg .pred %own, %same; \
            cvt.u16.u32 %new, $r2; cvt.u16.u32 %expected, $r3; isspacep.local %own, $1; \
            @!%own atom.cas.b16 %old, [$1], %expected, %new; @%own ld.b16 %old, [$1]; \
            setp.eq.and.b16 %same, %old, %expected, %own; @%same st.b16 [$1], %new; cvt.u32.u16 $0, %old; }"),
        spirv: ModifyHalf(Code::AtomicCompareExchange),
    }
    StoreHalf = "store_half" [] (Ptr, I32) -> () {
        form: Only, reads: Nothing, writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 70, isa: (6, 0),
        fold: None,
        ptx: Text("{ .reg .b16 %new; .reg .pred %own; cvt.u16.u32 %new, $r1; isspacep.local %own, $0; \
            @%own st.b16 [$0], %new; @!%own st.relaxed.gpu.b16 [$0], %new; }"),
        spirv: ModifyHalf(Code::AtomicExchange),
    }
    /// Gives back what an atomic that orders nothing has read, and makes that a flag after all.
    Acquire = "acquire" [I32, I64] (T) -> (T) {
        form: Only, reads: Anything, writes: Nothing, convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Slow, sm: 70, isa: (6, 0),
        fold: None, ptx: Acquiring,
        spirv: Spirv::Acquiring,
    }
}
