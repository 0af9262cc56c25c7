//! Conversions between numbers. The lists are the real ones, as they decide the type of the literal in
//! `f32::from(0.5)`.

use super::{NonZero, TryFromIntError};
use crate::corelib::convert::{From, Infallible, TryFrom};

macro_rules! lossless {
    ($($from:ident: $($to:ident)*;)*) => {$($(
        impl From<$from> for $to {
            fn from(value: $from) -> $to {
                value as $to
            }
        }
    )*)*};
}

lossless! {
    bool: u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize;
    u8: u16 u32 u64 u128 usize i16 i32 i64 i128 isize f32 f64;
    u16: u32 u64 u128 usize i32 i64 i128 f32 f64;
    u32: u64 u128 i64 i128 f64;
    u64: u128 i128;
    i8: i16 i32 i64 i128 isize f32 f64;
    i16: i32 i64 i128 isize f32 f64;
    i32: i64 i128 f64;
    i64: i128;
    f32: f64;
}

macro_rules! from_bool {
    ($($to:ident)*) => {$(
        impl From<bool> for $to {
            fn from(value: bool) -> $to {
                value as u8 as $to
            }
        }
    )*};
}

from_bool!(f32 f64);

macro_rules! wider_nonzero {
    ($($from:ident: $($to:ident)*;)*) => {$($(
        impl From<NonZero<$from>> for NonZero<$to> {
            fn from(value: NonZero<$from>) -> Self {
                Self(value.0 as $to)
            }
        }
    )*)*};
}

wider_nonzero! {
    u8: u16 u32 u64 u128 usize i16 i32 i64 i128 isize;
    u16: u32 u64 u128 usize i32 i64 i128;
    u32: u64 u128 i64 i128;
    u64: u128 i128;
    i8: i16 i32 i64 i128 isize;
    i16: i32 i64 i128 isize;
    i32: i64 i128;
    i64: i128;
}

macro_rules! to_bool {
    ($($from:ident)*) => {$(
        impl TryFrom<$from> for bool {
            type Error = TryFromIntError;

            fn try_from(value: $from) -> Result<bool, TryFromIntError> {
                if value >> 1 == 0 { Ok(value == 1) } else { Err(TryFromIntError(())) }
            }
        }
    )*};
}

#[cfg(not(before = "1.95"))]
to_bool!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128);

impl From<Infallible> for TryFromIntError {
    fn from(never: Infallible) -> Self {
        match never {}
    }
}

macro_rules! fallible {
    ($($from:ident: $($to:ident)*;)*) => {$($(
        #[allow(unused_comparisons)]
        impl TryFrom<$from> for $to {
            type Error = TryFromIntError;

            fn try_from(value: $from) -> Result<$to, TryFromIntError> {
                let same = value as $to;
                let fits = (same as $from == value) & ((same < 0) == (value < 0));
                if fits { Ok(same) } else { Err(TryFromIntError(())) }
            }
        }
    )*)*};
}

fallible! {
    u8: i8;
    u16: u8 i8 i16 isize;
    u32: u8 u16 usize i8 i16 i32 isize;
    u64: u8 u16 u32 usize i8 i16 i32 i64 isize;
    u128: u8 u16 u32 u64 usize i8 i16 i32 i64 i128 isize;
    usize: u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 isize;
    i8: u8 u16 u32 u64 u128 usize;
    i16: u8 u16 u32 u64 u128 usize i8;
    i32: u8 u16 u32 u64 u128 usize i8 i16 isize;
    i64: u8 u16 u32 u64 u128 usize i8 i16 i32 isize;
    i128: u8 u16 u32 u64 u128 usize i8 i16 i32 i64 isize;
    isize: u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128;
}
