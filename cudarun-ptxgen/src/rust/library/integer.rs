/// The bits of an integer of at most 32, with zeros above them.
fn word<T>(x: T) -> u32 { x as u32 & (u32::MAX >> (32 - T::BITS.min(32))) }

fn unless<T>((value, overflowed): (T, bool)) -> Option<T> { (!overflowed).then_some(value) }
fn magnitude<T>(x: T) -> T { intrinsic::select(x < 0, 0 - x, x) }
fn sign<T>(x: T) -> T { (x > 0) as T - (x < 0) as T }

impl<T: Integer> T {
    const BITS: u32 = intrinsic::bits::<T>();
    const MIN: T = intrinsic::least::<T>();
    const MAX: T = intrinsic::greatest::<T>();

    fn count_ones(self) -> u32 { if T::BITS == 64 { intrinsic::count_ones(self) } else { intrinsic::count_ones(word(self)) } }
    fn count_zeros(self) -> u32 { (!self).count_ones() }
    fn trailing_zeros(self) -> u32 { self.reverse_bits().leading_zeros() }
    fn leading_ones(self) -> u32 { (!self).leading_zeros() }
    fn trailing_ones(self) -> u32 { (!self).trailing_zeros() }

    fn leading_zeros(self) -> u32 {
        if T::BITS == 64 { intrinsic::leading_zeros(self) } else { intrinsic::leading_zeros(word(self)) - (32 - T::BITS) }
    }

    fn reverse_bits(self) -> T {
        if T::BITS == 64 { intrinsic::reverse_bits(self) } else { (intrinsic::reverse_bits(word(self)) >> (32 - T::BITS)) as T }
    }

    fn rotate_right(self, count: u32) -> T { self.rotate_left(count.wrapping_neg()) }

    fn rotate_left(self, count: u32) -> T {
        let back = count.wrapping_neg() & (T::BITS - 1);
        self << count | if T::BITS == 64 { (self as u64 >> back) as T } else { (word(self) >> back) as T }
    }

    fn swap_bytes(self) -> T {
        let mut swapped = 0 as T;
        for byte in 0..T::BITS / 8 {
            swapped |= ((self >> (8 * byte)) as u8 as T) << (T::BITS - 8 - 8 * byte);
        }
        swapped
    }

    // for NAME, SIGN in add; + | sub; - | mul; *
    fn wrapping_NAME(self, other: T) -> T { self SIGN other }
    fn checked_NAME(self, other: T) -> Option<T> { unless(self.overflowing_NAME(other)) }
    // end

    // for NAME, SIGN in shl; << | shr; >>
    fn wrapping_NAME(self, count: u32) -> T { self SIGN count }
    fn checked_NAME(self, count: u32) -> Option<T> { (count < T::BITS).then_some(self SIGN count) }
    fn unbounded_NAME(self, count: u32) -> T { if count < T::BITS { self SIGN count } else { self SIGN (T::BITS - 1) SIGN 1 } }
    // end

    fn wrapping_neg(self) -> T { 0 - self }
    fn checked_neg(self) -> Option<T> { (0 as T).checked_sub(self) }
    fn wrapping_div(self, other: T) -> T { if self.__overflows(other) { self } else { self / other } }
    fn wrapping_rem(self, other: T) -> T { if self.__overflows(other) { 0 } else { self % other } }
    fn checked_div(self, other: T) -> Option<T> { if other == 0 || self.__overflows(other) { None } else { Some(self / other) } }
    fn checked_rem(self, other: T) -> Option<T> { if other == 0 || self.__overflows(other) { None } else { Some(self % other) } }
    fn __overflows(self, divisor: T) -> bool { intrinsic::is_signed::<T>() && self == T::MIN && divisor == !0 }

    fn overflowing_add(self, other: T) -> (T, bool) {
        let sum = self + other;
        (sum, if intrinsic::is_signed::<T>() { (sum ^ self) & (sum ^ other) < 0 } else { sum < self })
    }

    fn overflowing_sub(self, other: T) -> (T, bool) {
        let difference = self - other;
        (difference, if intrinsic::is_signed::<T>() { (self ^ other) & (self ^ difference) < 0 } else { self < other })
    }

    fn overflowing_mul(self, other: T) -> (T, bool) {
        let (product, a, b) = (self * other, self as u64, other as u64);
        if T::BITS < 64 {
            return (product, a * b != product as u64);
        }
        // The signed high half is the unsigned one, less each factor whose partner is negative.
        let high = intrinsic::mul_high(a, b) - intrinsic::select(self < 0, b, 0) - intrinsic::select(other < 0, a, 0);
        (product, high != intrinsic::select(product < 0, u64::MAX, 0))
    }

    fn saturating_add(self, other: T) -> T {
        if T::BITS >= 32 && !intrinsic::is_signed::<T>() {
            return intrinsic::add_saturating(self, other);
        }
        self.overflowing_add(other).__or_limit(other < 0)
    }

    fn saturating_sub(self, other: T) -> T {
        if intrinsic::is_signed::<T>() { self.overflowing_sub(other).__or_limit(other > 0) } else { self.max(other) - other }
    }

    fn saturating_mul(self, other: T) -> T { self.overflowing_mul(other).__or_limit((self < 0) != (other < 0)) }

    fn wrapping_pow(self, exponent: u32) -> T { self.pow(exponent) }

    fn pow(self, mut exponent: u32) -> T {
        let (mut base, mut power) = (self, 1 as T);
        while exponent > 0 {
            power *= intrinsic::select(exponent & 1 == 1, base, 1);
            (base, exponent) = (base * base, exponent >> 1);
        }
        power
    }

    fn saturating_pow(self, exponent: u32) -> T {
        self.checked_pow(exponent).unwrap_or(intrinsic::select((self < 0) & (exponent & 1 == 1), T::MIN, T::MAX))
    }

    fn checked_pow(self, mut exponent: u32) -> Option<T> {
        let (mut base, mut power) = (self, 1 as T);
        loop {
            power = power.checked_mul(intrinsic::select(exponent & 1 == 1, base, 1))?;
            if exponent <= 1 {
                return Some(power);
            }
            (base, exponent) = (base.checked_mul(base)?, exponent >> 1);
        }
    }

    fn rem_euclid(self, other: T) -> T {
        let rest = self % other;
        intrinsic::select(rest < 0, rest + magnitude(other), rest)
    }

    fn div_euclid(self, other: T) -> T {
        let quotient = self / other;
        intrinsic::select(self % other < 0, quotient - sign(other), quotient)
    }

    fn midpoint(self, other: T) -> T {
        let floor = ((self ^ other) >> 1) + (self & other);
        floor + ((floor < 0) as T & (self ^ other))
    }

    fn checked_ilog2(self) -> Option<u32> { (self > 0).then(|| self.ilog2()) }

    fn ilog2(self) -> u32 {
        assert!(self > 0, "argument of integer logarithm must be positive");
        T::BITS - 1 - self.leading_zeros()
    }

    fn isqrt(self) -> T {
        assert!(self >= 0, "argument of integer square root cannot be negative");
        // The float's root is right, or one too many for a number that it had to round.
        let root = ((self as f64).sqrt() as u64).min(u32::MAX as u64);
        (root - (root * root > self as u64) as u64) as T
    }
}

// A type must not have more than the real one, or it would take the call from a user's trait.
trait Signed {}
trait Unsigned {}

impl<T: Signed> T {
    fn abs(self) -> T { magnitude(self) }
    fn wrapping_abs(self) -> T { self.abs() }
    fn checked_abs(self) -> Option<T> { (self != T::MIN).then_some(self.abs()) }
    fn saturating_abs(self) -> T { intrinsic::select(self == T::MIN, T::MAX, self.abs()) }
    fn saturating_neg(self) -> T { (0 as T).saturating_sub(self) }
    fn signum(self) -> T { sign(self) }
    fn is_positive(self) -> bool { self > 0 }
    fn is_negative(self) -> bool { self < 0 }
}

impl<T: Unsigned> T {
    fn is_power_of_two(self) -> bool { self.count_ones() == 1 }
    fn is_multiple_of(self, other: T) -> bool { if other == 0 { self == 0 } else { self % other == 0 } }
    fn next_power_of_two(self) -> T { if self <= 1 { 1 } else { (T::MAX >> (self - 1).leading_zeros()) + 1 } }
    fn div_ceil(self, other: T) -> T { self / other + (self % other > 0) as T }

    fn next_multiple_of(self, other: T) -> T {
        let rest = self % other;
        intrinsic::select(rest == 0, self, self + (other - rest))
    }
}

impl<T: Integer> (T, bool) {
    fn __or_limit(self, is_low: bool) -> T { intrinsic::select(self.1, intrinsic::select(is_low, T::MIN, T::MAX), self.0) }
}

// for NATURAL, SIGNED, BYTES in u8; i8; 1 | u16; i16; 2 | u32; i32; 4 | u64; i64; 8 | usize; isize; 8
impl Signed for SIGNED {}
impl Unsigned for NATURAL {}

impl SIGNED {
    fn unsigned_abs(self) -> NATURAL { self.abs() as NATURAL }
    fn abs_diff(self, other: Self) -> NATURAL { (self.max(other) - self.min(other)) as NATURAL }
    fn cast_unsigned(self) -> NATURAL { self as NATURAL }
    fn wrapping_add_unsigned(self, other: NATURAL) -> Self { self + other as Self }
    fn to_le_bytes(self) -> [u8; BYTES] { (self as NATURAL).to_le_bytes() }
    fn to_be_bytes(self) -> [u8; BYTES] { self.swap_bytes().to_le_bytes() }
    fn from_le_bytes(bytes: [u8; BYTES]) -> Self { NATURAL::from_le_bytes(bytes) as Self }
    fn from_be_bytes(bytes: [u8; BYTES]) -> Self { Self::from_le_bytes(bytes).swap_bytes() }
}

impl NATURAL {
    fn abs_diff(self, other: Self) -> Self { self.max(other) - self.min(other) }
    fn cast_signed(self) -> SIGNED { self as SIGNED }
    fn wrapping_add_signed(self, other: SIGNED) -> Self { self + other as Self }
    fn saturating_add_signed(self, other: SIGNED) -> Self { self.checked_add_signed(other).unwrap_or(intrinsic::select(other < 0, 0, Self::MAX)) }
    fn checked_add_signed(self, other: SIGNED) -> Option<Self> {
        let (sum, carried) = self.overflowing_add(other as Self);
        unless((sum, carried != (other < 0)))
    }
    fn to_le_bytes(self) -> [u8; BYTES] { from_fn(|byte| (self >> (8 * byte)) as u8) }
    fn to_be_bytes(self) -> [u8; BYTES] { self.swap_bytes().to_le_bytes() }
    fn from_le_bytes(bytes: [u8; BYTES]) -> Self { (0..BYTES).fold(0, |all: Self, byte: usize| all | (bytes[byte] as Self) << (8 * byte)) }
    fn from_be_bytes(bytes: [u8; BYTES]) -> Self { Self::from_le_bytes(bytes).swap_bytes() }
}
// end
