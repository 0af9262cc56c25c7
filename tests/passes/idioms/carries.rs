//! Carries and borrows. Each case mixes its limbs and its last flag into one word, and compares nothing.

idioms! { "carry_chains":
    carrying_add [("setp.lt", 0), ("addc.cc.u64", 4)] |a: u64, b: u64, c: u64, d: u64| {
        let (x, carry) = a.carrying_add(b, false);
        let (y, carry) = c.carrying_add(d, carry);
        let (z, carry) = a.carrying_add(!a, carry);
        x * 3 ^ y * 5 ^ z * 7 ^ carry as u64
    };
    borrowing_sub [("setp.lt", 0), ("subc.cc.u32", 4)] |a: u32, b: u32, c: u32, d: u32| {
        let (x, borrow) = a.borrowing_sub(b, false);
        let (y, borrow) = c.borrowing_sub(d, borrow);
        let (z, borrow) = b.borrowing_sub(0x8000_0000, borrow);
        x * 3 ^ y * 5 ^ z * 7 ^ borrow as u32
    };
    either_of_two_overflows [("setp.l", 0), ("addc.cc.u32", 2)] |a: u32, b: u32, c: u32, d: u32| {
        let (x, carry) = a.overflowing_add(b);
        let (y, first) = c.overflowing_add(d);
        let (y, second) = y.overflowing_add(carry as u32);
        x * 3 ^ y * 5 ^ (first || second) as u32
    };
    the_carry_first [("setp.lt", 0), ("addc.cc.u64", 3)] |a: u64, b: u64, c: u64, d: u64| {
        let x = a + b;
        let carry = (x < b) as u64;
        let raised = c + carry;
        let y = raised + d;
        x * 3 ^ y * 5 ^ ((raised < carry) as u64 + (y < raised) as u64) + a
    };
    a_type_twice_as_wide [("setp.lt", 0), ("addc.cc.u64", 2)] |a: u64, b: u64, c: u64, d: u64| {
        let low = a as u128 + b as u128;
        let high = c as u128 + d as u128 + (low >> 64);
        low as u64 * 3 ^ high as u64 * 5 ^ (high >> 64) as u64
    };
    a_difference_of_128_bits [("setp.lt", 0), ("subc.cc.u64", 1)] |a: u64, b: u64, c: u64, d: u64| {
        let rest = ((a as u128) << 64 | b as u128) - ((c as u128) << 64 | d as u128);
        rest as u64 * 3 ^ (rest >> 64) as u64
    };
    a_step_of_a_big_product [("setp.lt", 0), ("mul.hi", 1), ("addc.cc.u64", 2)] |a: u64, b: u64, c: u64, d: u64| {
        let (low, high) = a.carrying_mul_add(b, c, d);
        low * 3 ^ high
    };
    not_two_carries_that_may_both_happen [("addc.cc.u32", 0)] |a: u32, b: u32, c: u32| {
        let (x, first) = a.overflowing_add(b);
        let (y, second) = x.overflowing_add(c);
        y * 3 ^ (first | second) as u32 ^ (first ^ second) as u32 * 8
    };
    not_a_carry_and_a_borrow [("addc.cc", 0)] |a: u32, b: u32, c: u32| {
        let (x, first) = a.overflowing_add(b);
        let (y, second) = x.overflowing_sub((c > 9) as u32);
        y * 3 ^ (first | second) as u32
    };
    not_a_bit_less_a_difference [("subc.cc", 0)] |a: u32, b: u32, c: u32| {
        let (x, first) = a.overflowing_sub(b);
        let (y, second) = (c & 1 == 1).then_some(1u32).unwrap_or(0).overflowing_sub(x);
        y * 3 ^ (first | second) as u32
    };
    not_other_comparisons [("addc", 0)] |a: u32, b: u32, c: u32| c + (a + b <= a) as u32 * 3 + (a + b < c) as u32;
}
