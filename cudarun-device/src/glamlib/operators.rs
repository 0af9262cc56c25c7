//! The vectors' operators, which work on each part.

use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Rem, Shl, Shr, Sub};

use super::vectors::*;

/// What may stand to the right of a `V`. One impl of an operator serves them all, so there are fewer to read.
pub trait Operand<V> {
    fn widened(operand: Self) -> V;
}

/// The same for a shift.
pub trait Distance<V> {
    fn widened(operand: Self) -> V;
}

macro_rules! operands {
    ($class:ident $ty:ident |$a:ident| $($from:ident $value:expr;)*) => {$(
        impl $class<$ty> for $from {
            fn widened($a: Self) -> $ty {
                $value
            }
        }

        impl $class<$ty> for &$from {
            fn widened(operand: Self) -> $ty {
                <$from as $class<$ty>>::widened(*operand)
            }
        }
    )*};
}

macro_rules! operators {
    ($class:ident $ty:ident |$a:ident, $b:ident| $($op:ident $method:ident $assign:ident $assign_method:ident $value:expr;)*) => {$(
        impl<R: $class<$ty>> $op<R> for $ty {
            type Output = $ty;

            fn $method(self, other: R) -> $ty {
                self.zip(R::widened(other), |$a, $b| $value)
            }
        }

        impl<R: $class<$ty>> $op<R> for &$ty {
            type Output = $ty;

            fn $method(self, other: R) -> $ty {
                <$ty as $op<R>>::$method(*self, other)
            }
        }

        impl<R: $class<$ty>> core::ops::$assign<R> for $ty {
            fn $assign_method(&mut self, other: R) {
                *self = <$ty as $op<R>>::$method(*self, other);
            }
        }
    )*};
}

macro_rules! arithmetic {
    ($part:ident |$a:ident, $b:ident| $remainder:expr; $($ty:ident)*) => {$(
        operands!(Operand $ty |a| $ty a; $part $ty::splat(a););
        operators! { Operand $ty |$a, $b|
            Add add AddAssign add_assign $a + $b; Sub sub SubAssign sub_assign $a - $b;
            Mul mul MulAssign mul_assign $a * $b; Div div DivAssign div_assign $a / $b;
            Rem rem RemAssign rem_assign $remainder;
        }
        binary!(Add add: $part $ty -> $ty, |a, b| $ty::splat(a) + b);
        binary!(Sub sub: $part $ty -> $ty, |a, b| $ty::splat(a) - b);
        binary!(Mul mul: $part $ty -> $ty, |a, b| $ty::splat(a) * b);
        binary!(Div div: $part $ty -> $ty, |a, b| $ty::splat(a) / b);
        binary!(Rem rem: $part $ty -> $ty, |a, b| $ty::splat(a) % b);
    )*};
}

arithmetic!(f32 |a, b| a % b; Vec2 Vec3);
// With SIMD a remainder has the divisor's sign.
arithmetic!(f32 |a, b| a - ((a / b).floor() + 0.0) * b; Vec3A Vec4);
arithmetic!(f64 |a, b| a % b; DVec2 DVec3 DVec4);
arithmetic!(i32 |a, b| a % b; IVec2 IVec3 IVec4);
arithmetic!(u32 |a, b| a % b; UVec2 UVec3 UVec4);

macro_rules! negation {
    ($($ty:ident)*) => { $(unary!(Neg neg: $ty, |v| v.map(|a| -a));)* };
}

negation!(Vec2 Vec3 Vec3A Vec4 DVec2 DVec3 DVec4 IVec2 IVec3 IVec4);

/// `$other` has the other signedness, and `$cast` makes a `$ty` of it.
macro_rules! bitwise {
    ($part:ident: $($ty:ident $other:ident $cast:ident)*) => {$(
        operators! { Operand $ty |a, b|
            BitAnd bitand BitAndAssign bitand_assign a & b; BitOr bitor BitOrAssign bitor_assign a | b;
            BitXor bitxor BitXorAssign bitxor_assign a ^ b;
        }
        operands! { Distance $ty |a|
            $ty a; $other a.$cast(); i32 $ty::splat(a as $part); u32 $ty::splat(a as $part);
            u8 $ty::splat(a as $part); u64 $ty::splat(a as $part);
        }
        operators!(Distance $ty |a, b| Shl shl ShlAssign shl_assign a << b; Shr shr ShrAssign shr_assign a >> b;);
        unary!(Not not: $ty, |v| v.map(|a| !a));
        impl Eq for $ty {}
    )*};
}

bitwise!(i32: IVec2 UVec2 as_ivec2 IVec3 UVec3 as_ivec3 IVec4 UVec4 as_ivec4);
bitwise!(u32: UVec2 IVec2 as_uvec2 UVec3 IVec3 as_uvec3 UVec4 IVec4 as_uvec4);
