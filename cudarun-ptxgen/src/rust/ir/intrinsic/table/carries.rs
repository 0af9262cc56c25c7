//! Carries and borrows, which a pass finds.
//!
//! PTX has one hidden flag for them. Each row loads that from a predicate or saves it to one, so that rows may go
//! in any order, and the assembler drops those moves. It does so for a borrow only if the predicate is true where
//! there is none.

rows! {
    carries:

    /// Whether `a + b` wraps.
    Carry = "carry" [I32, I64] (T, T) -> (Bool) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (4, 3),
        fold: Some(|ty, [a, b, _]| fold::carry(ty, [a, b, 0])),
        ptx: Text("{ .reg .b32 %flag; .reg .$b %value; add.cc.$u %value, $1, $2; \
                   addc.u32 %flag, 0, 0; setp.ne.u32 $0, %flag, 0; }"),
        spirv: OnlyPtx,
    }
    /// Whether `a + b + c` does.
    CarryOnward = "carry_onward" [I32, I64] (T, T, Bool) -> (Bool) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (4, 3),
        fold: Some(fold::carry),
        ptx: Text("{ .reg .b32 %flag; .reg .$b %value; \
                   selp.u32 %flag, 1, 0, $3; add.cc.u32 %flag, %flag, -1; addc.cc.$u %value, $1, $2; \
                   addc.u32 %flag, 0, 0; setp.ne.u32 $0, %flag, 0; }"),
        spirv: OnlyPtx,
    }
    AddWithCarry = "add_with_carry" [I32, I64] (T, T, Bool) -> (T) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (4, 3),
        fold: Some(|_, [a, b, c]| a.wrapping_add(b).wrapping_add(c)),
        ptx: Text("{ .reg .b32 %flag; \
                   selp.u32 %flag, 1, 0, $3; add.cc.u32 %flag, %flag, -1; addc.cc.$u $0, $1, $2; }"),
        spirv: OnlyPtx,
    }
    /// Whether `a - b` does not wrap.
    NoBorrow = "no_borrow" [I32, I64] (T, T) -> (Bool) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (4, 3),
        fold: Some(|_, [a, b, _]| (a >= b).into()),
        ptx: Text("{ .reg .b32 %flag; .reg .$b %value; sub.cc.$u %value, $1, $2; \
                   subc.u32 %flag, 0, -1; setp.ne.u32 $0, %flag, 0; }"),
        spirv: OnlyPtx,
    }
    /// Whether `a - b - !c` does not.
    NoBorrowOnward = "no_borrow_onward" [I32, I64] (T, T, Bool) -> (Bool) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (4, 3),
        fold: Some(|_, [a, b, c]| (a > b || a == b && c == 1).into()),
        ptx: Text("{ .reg .b32 %flag; .reg .$b %value; \
                   selp.u32 %flag, 1, 0, $3; sub.cc.u32 %flag, %flag, 1; subc.cc.$u %value, $1, $2; \
                   subc.u32 %flag, 0, -1; setp.ne.u32 $0, %flag, 0; }"),
        spirv: OnlyPtx,
    }
    /// `a - b - !c`
    SubWithBorrow = "sub_with_borrow" [I32, I64] (T, T, Bool) -> (T) {
        form: Only, reads: Nothing, writes: Nothing, convergence: Convergence::None,
        uniformity: ByOperands, bounds: Any, cost: Cheap, sm: 20, isa: (4, 3),
        fold: Some(|_, [a, b, c]| a.wrapping_sub(b).wrapping_sub(1 - c)),
        ptx: Text("{ .reg .b32 %flag; \
                   selp.u32 %flag, 1, 0, $3; sub.cc.u32 %flag, %flag, 1; subc.cc.$u $0, $1, $2; }"),
        spirv: OnlyPtx,
    }
}
