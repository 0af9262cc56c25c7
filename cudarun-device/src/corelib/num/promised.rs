//! Arithmetic that its caller says will not overflow. If it does, a `strict_` form panics, and an `unchecked_` one wraps.

#![allow(unsafe_code)]

use crate::corelib::Methods;

macro_rules! strict {
    ($ty:ident: $($name:ident $checked:ident($($other:ident)?) $message:literal;)*) => {$(
        #[cfg(not(before = "1.91"))]
        pub fn $name(this: $ty $(, other: $other)?) -> $ty {
            Self::$checked(this $(, other as $other)?).expect($message)
        }
    )*};
}

macro_rules! common {
    ($ty:ident) => {
        strict! { $ty:
            strict_add checked_add($ty) "attempt to add with overflow";
            strict_sub checked_sub($ty) "attempt to subtract with overflow";
            strict_mul checked_mul($ty) "attempt to multiply with overflow";
            strict_pow checked_pow(u32) "attempt to multiply with overflow";
            strict_neg checked_neg() "attempt to negate with overflow";
            strict_shl checked_shl(u32) "attempt to shift left with overflow";
            strict_shr checked_shr(u32) "attempt to shift right with overflow";
        }

        #[cfg(not(before = "1.91"))]
        pub fn strict_div(this: $ty, other: $ty) -> $ty {
            this / other
        }

        #[cfg(not(before = "1.91"))]
        pub fn strict_rem(this: $ty, other: $ty) -> $ty {
            this % other
        }

        #[cfg(not(before = "1.91"))]
        pub fn strict_div_euclid(this: $ty, other: $ty) -> $ty {
            this.div_euclid(other)
        }

        #[cfg(not(before = "1.91"))]
        pub fn strict_rem_euclid(this: $ty, other: $ty) -> $ty {
            this.rem_euclid(other)
        }

        pub unsafe fn unchecked_add(this: $ty, other: $ty) -> $ty {
            this + other
        }

        pub unsafe fn unchecked_sub(this: $ty, other: $ty) -> $ty {
            this - other
        }

        pub unsafe fn unchecked_mul(this: $ty, other: $ty) -> $ty {
            this * other
        }

        #[cfg(not(before = "1.93"))]
        pub unsafe fn unchecked_shl(this: $ty, count: u32) -> $ty {
            this << count
        }

        #[cfg(not(before = "1.93"))]
        pub unsafe fn unchecked_shr(this: $ty, count: u32) -> $ty {
            this >> count
        }
    };
}

macro_rules! pairs {
    ($($signed:ident $unsigned:ident)*) => {$(
        impl Methods<$signed> {
            common!($signed);

            strict! { $signed:
                strict_add_unsigned checked_add_unsigned($unsigned) "attempt to add with overflow";
                strict_sub_unsigned checked_sub_unsigned($unsigned) "attempt to subtract with overflow";
                strict_abs checked_abs() "attempt to negate with overflow";
            }

            #[cfg(not(before = "1.93"))]
            pub unsafe fn unchecked_neg(this: $signed) -> $signed {
                0 - this
            }
        }

        impl Methods<$unsigned> {
            common!($unsigned);

            strict! { $unsigned:
                strict_add_signed checked_add_signed($signed) "attempt to add with overflow";
                strict_sub_signed checked_sub_signed($signed) "attempt to subtract with overflow";
            }
        }
    )*};
}

pairs!(i8 u8 i16 u16 i32 u32 i64 u64 i128 u128 isize usize);
