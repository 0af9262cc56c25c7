// As in the `half` crate, each operation is done on `f32` and rounded.

// for HALF, ONE_BITS, EPSILON_BITS, LEAST_BITS, INFINITE in
//     f16; 0x3c00; 0x1400; 0x0400; 0x7c00 | bf16; 0x3f80; 0x3c00; 0x0080; 0x7f80
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
struct HALF(u16);

impl HALF {
    const ZERO: Self = Self(0);
    const NEG_ZERO: Self = Self(0x8000);
    const ONE: Self = Self(ONE_BITS);
    const NEG_ONE: Self = Self(ONE_BITS | 0x8000);
    const EPSILON: Self = Self(EPSILON_BITS);
    const MIN_POSITIVE: Self = Self(LEAST_BITS);
    const MAX: Self = Self(INFINITE - 1);
    const MIN: Self = Self(INFINITE - 1 | 0x8000);
    const INFINITY: Self = Self(INFINITE);
    const NEG_INFINITY: Self = Self(INFINITE | 0x8000);
    const NAN: Self = Self(INFINITE | LEAST_BITS >> 1);
    const PI: Self = Self::from_f32(f32_consts::PI);
    const E: Self = Self::from_f32(f32_consts::E);
    const LN_2: Self = Self::from_f32(f32_consts::LN_2);
    const SQRT_2: Self = Self::from_f32(f32_consts::SQRT_2);

    fn from_bits(bits: u16) -> Self { Self(bits) }
    fn to_bits(self) -> u16 { self.0 }
    fn from_le_bytes(bytes: [u8; 2]) -> Self { Self(u16::from_le_bytes(bytes)) }
    fn to_le_bytes(self) -> [u8; 2] { self.0.to_le_bytes() }
    fn from_f32(value: f32) -> Self { Self(intrinsic::to_HALF(value)) }
    fn from_f32_const(value: f32) -> Self { Self::from_f32(value) }
    fn to_f32_const(self) -> f32 { self.to_f32() }
    fn to_f64(self) -> f64 { self.to_f32() as f64 }
    fn is_nan(self) -> bool { self.0 & 0x7fff > INFINITE }
    fn is_infinite(self) -> bool { self.0 & 0x7fff == INFINITE }
    fn is_finite(self) -> bool { self.0 & 0x7fff < INFINITE }
    fn is_normal(self) -> bool { self.is_finite() & (self.0 & INFINITE != 0) }
    fn is_sign_negative(self) -> bool { self.0 >= 0x8000 }
    fn is_sign_positive(self) -> bool { self.0 < 0x8000 }
    fn copysign(self, sign: Self) -> Self { Self(self.0 & 0x7fff | sign.0 & 0x8000) }
    fn signum(self) -> Self { if self.is_nan() { self } else { Self::ONE.copysign(self) } }
    fn max(self, other: Self) -> Self { if self.is_nan() | (other > self) { other } else { self } }
    fn min(self, other: Self) -> Self { if self.is_nan() | (other < self) { other } else { self } }

    fn clamp(self, least: Self, greatest: Self) -> Self {
        assert!(least <= greatest, "assertion failed: min <= max");
        if self < least { least } else if self > greatest { greatest } else { self }
    }
}

impl PartialEq for HALF {
    fn eq(&self, other: &Self) -> bool { self.to_f32() == other.to_f32() }
}

impl PartialOrd for HALF {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> { self.to_f32().partial_cmp(&other.to_f32()) }
    fn lt(&self, other: &Self) -> bool { self.to_f32() < other.to_f32() }
    fn le(&self, other: &Self) -> bool { self.to_f32() <= other.to_f32() }
    fn gt(&self, other: &Self) -> bool { *other < *self }
    fn ge(&self, other: &Self) -> bool { *other <= *self }
}

impl Neg for HALF {
    type Output = Self;
    fn neg(self) -> Self { Self(self.0 ^ 0x8000) }
}

impl From<HALF> for f32 {
    fn from(value: HALF) -> f32 { value.to_f32() }
}

impl From<HALF> for f64 {
    fn from(value: HALF) -> f64 { value.to_f64() }
}

impl From<u8> for HALF {
    fn from(value: u8) -> Self { Self::from_f32(value as f32) }
}

impl From<i8> for HALF {
    fn from(value: i8) -> Self { Self::from_f32(value as f32) }
}

impl Sum for HALF {
    fn sum<I: Iterator<Item = Self>>(items: I) -> Self { Self::from_f32(items.map(Self::to_f32).sum()) }
}

impl Sum<&HALF> for HALF {
    fn sum<I: Iterator<Item = &Self>>(items: I) -> Self { items.copied().sum() }
}

impl Number for HALF {
    const ZERO: Self = Self::ZERO;
    const ONE: Self = Self::ONE;
    const MIN: Self = Self::MIN;
    const MAX: Self = Self::MAX;

    fn __min(self, other: Self) -> Self { self.min(other) }
    fn __max(self, other: Self) -> Self { self.max(other) }
}

impl Float for HALF {
    type Wide = f32;

    fn from_f32(value: f32) -> Self { Self::from_f32(value) }
    fn from_f64(value: f64) -> Self { Self::from_f64(value) }
    fn __wide(self) -> f32 { self.to_f32() }
    fn __narrow(value: f32) -> Self { Self::from_f32(value) }
}

impl Atomic for HALF {
    fn __fetch(at: &mut Self) -> Self { Self::__exchange(at, Self::ZERO, Self::ZERO).0 }
    fn __add(at: &mut Self, value: Self) -> Self { atomic::update(at, |old| old + value) }

    fn __store(at: &mut Self, value: Self) {
        ptx!(
            "{{ .reg .b16 new; .reg .pred own; cvt.u16.u32 new, {1}; isspacep.local own, {0};",
            "@own st.b16 [{0}], new;",
            "@!own st.relaxed.gpu.b16 [{0}], new; }}",
            in(reg) at, in(reg) value,
        );
    }

    fn __exchange(at: &mut Self, expected: Self, new: Self) -> (Self, bool) {
        let old = exchange_16_bits(&mut at.0, expected.0, new.0);
        (Self(old), old == expected.0)
    }
}
// end

// for HALF in f16 | bf16
// for OP, METHOD, SIGN in Add; add; + | Sub; sub; - | Mul; mul; * | Div; div; / | Rem; rem; %
impl OP for HALF {
    type Output = HALF;
    fn METHOD(self, other: HALF) -> HALF { HALF::from_f32(self.to_f32() SIGN other.to_f32()) }
}

impl OP<&HALF> for HALF {
    type Output = HALF;
    fn METHOD(self, other: &HALF) -> HALF { self SIGN *other }
}

impl OP<HALF> for &HALF {
    type Output = HALF;
    fn METHOD(self, other: HALF) -> HALF { *self SIGN other }
}

impl OP for &HALF {
    type Output = HALF;
    fn METHOD(self, other: &HALF) -> HALF { *self SIGN *other }
}

impl OPAssign for HALF {
    fn METHOD_assign(&mut self, other: HALF) { *self = *self SIGN other }
}

impl OPAssign<&HALF> for HALF {
    fn METHOD_assign(&mut self, other: &HALF) { *self = *self SIGN *other }
}
// end
// end

impl f16 {
    fn to_f32(self) -> f32 { intrinsic::from_f16(self.0) }
    // The crate's result depends on the processor. This is what an x86 gives.
    fn from_f64(value: f64) -> f16 { f16::from_f32(value as f32) }
}

impl bf16 {
    fn to_f32(self) -> f32 { f32::from_bits((self.0 as u32) << 16) }

    // The crate drops the low 32 bits. The rest are rounded to odd here, so that they are rounded but once.
    fn from_f64(value: f64) -> bf16 {
        let kept = if value.is_nan() { value } else { f64::from_bits(value.to_bits() >> 32 << 32) };
        let near = kept as f32;
        let inner = near.to_bits() - ((near as f64).abs() > kept.abs()) as u32;
        bf16::from_f32(f32::from_bits(inner | (near as f64 != kept) as u32))
    }
}

/// An atomic instruction cannot reach a thread's own memory, which needs none.
fn exchange_16_bits(at: &mut u16, expected: u16, new: u16) -> u16 {
    let mut old = 0u16;
    ptx!(
        "{{ .reg .b16 old, expected, new; .reg .pred own, same;",
        "cvt.u16.u32 expected, {2}; cvt.u16.u32 new, {3}; isspacep.local own, {1};",
        "@!own atom.cas.b16 old, [{1}], expected, new;",
        "@own ld.b16 old, [{1}];",
        "setp.eq.and.b16 same, old, expected, own;",
        "@same st.b16 [{1}], new;",
        "cvt.u32.u16 {0}, old; }}",
        out(reg) old, in(reg) at, in(reg) expected, in(reg) new,
    );
    old
}
