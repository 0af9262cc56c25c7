//! Integers from text.

use super::NonZero;
use super::primitive::Primitive;
use crate::corelib::Methods;
use crate::corelib::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntErrorKind {
    Empty,
    InvalidDigit,
    PosOverflow,
    NegOverflow,
    Zero,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseIntError {
    kind: IntErrorKind,
}

impl ParseIntError {
    pub fn kind(&self) -> &IntErrorKind {
        &self.kind
    }
}

/// `append` puts a digit after a number, which may be negative, unless that overflows.
fn parse<T: Primitive>(
    text: &str,
    radix: u32,
    is_signed: bool,
    append: impl Fn(T, u32, bool) -> Option<T>,
) -> Result<T, IntErrorKind> {
    assert!(
        (2..=36).contains(&radix),
        "from_ascii_radix: radix must lie in the range `[2, 36]` - found {radix}"
    );
    let (is_negative, digits) = match text.as_bytes() {
        [] => return Err(IntErrorKind::Empty),
        [b'+', rest @ ..] if !rest.is_empty() => (false, rest),
        [b'-', rest @ ..] if !rest.is_empty() && is_signed => (true, rest),
        all => (false, all),
    };
    let overflow = if is_negative { IntErrorKind::NegOverflow } else { IntErrorKind::PosOverflow };
    digits.iter().try_fold(T::NOUGHT, |value, &byte| {
        let digit = (byte as char).to_digit(radix).ok_or(IntErrorKind::InvalidDigit)?;
        append(value, digit, is_negative).ok_or(overflow)
    })
}

macro_rules! integers {
    ($($ty:ident)*) => {$(
        impl Methods<$ty> {
            pub fn from_str_radix(text: &str, radix: u32) -> Result<$ty, ParseIntError> {
                let append = |value: $ty, digit: u32, is_negative: bool| {
                    let (shifted, digit) = (value.checked_mul(radix as $ty)?, digit as $ty);
                    if is_negative { shifted.checked_sub(digit) } else { shifted.checked_add(digit) }
                };
                parse(text, radix, $ty::MIN != 0, append).map_err(|kind| ParseIntError { kind })
            }
        }

        impl FromStr for $ty {
            type Err = ParseIntError;

            fn from_str(text: &str) -> Result<$ty, ParseIntError> {
                Methods::<$ty>::from_str_radix(text, 10)
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

impl<T: Primitive + FromStr<Err = ParseIntError>> FromStr for NonZero<T> {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, ParseIntError> {
        Self::new(T::from_str(text)?).ok_or(ParseIntError { kind: IntErrorKind::Zero })
    }
}
