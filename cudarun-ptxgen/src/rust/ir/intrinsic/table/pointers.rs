//! Pointers as numbers, and volatile accesses.

rows! {
    pointers:

    /// A pointer's generic address. Any pointer that the next row makes may then lead into the same memory.
    ToAddress = "to_address" [] (Ptr) -> (I64) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: None, ptx: Text("mov.b64 $0, $1;"),
        spirv: Address(Generic),
    }
    FromAddress = "from_address" [] (I64) -> (Ptr) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: None, ptx: Text("mov.b64 $0, $1;"),
        spirv: Address(Generic),
    }
    /// These four need no address if their pointers are known to lead into one object. This is the first less the second.
    Distance = "distance" [] (Ptr, Ptr) -> (I64) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: None, ptx: Text("sub.s64 $0, $1, $2;"),
        spirv: Address(Distance),
    }
    Precedes = "precedes" [] (Ptr, Ptr) -> (Bool) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: None, ptx: Text("setp.lt.u64 $0, $1, $2;"),
        spirv: Address(Precedes),
    }
    IsNull = "is_null" [] (Ptr) -> (Bool) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: None, ptx: Text("setp.eq.u64 $0, $1, 0;"),
        spirv: Address(IsNull),
    }
    /// The address under a mask, which is one less than a power of two.
    Misalignment = "misalignment" [] (Ptr, I64) -> (I64) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: None, ptx: Text("and.b64 $0, $1, $2;"),
        spirv: Address(Masked),
    }
    /// Each is for so many bytes. It counts as a write, so that it is neither dropped nor taken from an earlier one.
    VolatileLoad8 = "volatile_load" [] (Ptr) -> (I32) {
        form: Immediate(1), reads: Operand(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Within(0, 0xff), cost: Cheap, sm: 20, isa: (2, 0),
        fold: None, ptx: Text("ld.volatile.u8 $0, [$1];"),
        spirv: Volatile(1),
    }
    VolatileLoad16 = "volatile_load" [] (Ptr) -> (I32) {
        form: Immediate(2), reads: Operand(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Within(0, 0xffff), cost: Cheap, sm: 20, isa: (2, 0),
        fold: None, ptx: Text("ld.volatile.u16 $0, [$1];"),
        spirv: Volatile(2),
    }
    VolatileLoad32 = "volatile_load" [] (Ptr) -> (I32) {
        form: Immediate(4), reads: Operand(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: None, ptx: Text("ld.volatile.u32 $0, [$1];"),
        spirv: Volatile(4),
    }
    VolatileLoad64 = "volatile_load" [] (Ptr) -> (I64) {
        form: Immediate(8), reads: Operand(0), writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: None, ptx: Text("ld.volatile.u64 $0, [$1];"),
        spirv: Volatile(8),
    }
    VolatileStore8 = "volatile_store" [] (Ptr, I32) -> () {
        form: Immediate(1), reads: Nothing, writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: None, ptx: Text("st.volatile.u8 [$0], $r1;"),
        spirv: Volatile(1),
    }
    VolatileStore16 = "volatile_store" [] (Ptr, I32) -> () {
        form: Immediate(2), reads: Nothing, writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: None, ptx: Text("st.volatile.u16 [$0], $r1;"),
        spirv: Volatile(2),
    }
    VolatileStore32 = "volatile_store" [] (Ptr, I32) -> () {
        form: Immediate(4), reads: Nothing, writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: None, ptx: Text("st.volatile.u32 [$0], $r1;"),
        spirv: Volatile(4),
    }
    VolatileStore64 = "volatile_store" [] (Ptr, I64) -> () {
        form: Immediate(8), reads: Nothing, writes: Operand(0), convergence: Convergence::None,
        uniformity: Never, bounds: Any, cost: Cheap, sm: 20, isa: (2, 0),
        fold: None, ptx: Text("st.volatile.u64 [$0], $r1;"),
        spirv: Volatile(8),
    }
}
