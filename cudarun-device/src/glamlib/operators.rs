//! The vectors' operators, which work on each part.

use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Rem, Shl, Shr, Sub};

use super::vectors::*;

/// What may stand to the right of a `V`. One impl of an operator serves them all, so there are fewer to read.
pub trait Operand<V> {
    fn widened(operand: Self) -> V;
}

/// How far a shift moves the part at each index.
pub trait Distance: Copy {
    fn distance_at(distance: Self, index: usize) -> u32;
}

impl<D: Distance> Distance for &D {
    fn distance_at(distance: Self, index: usize) -> u32 {
        D::distance_at(*distance, index)
    }
}

macro_rules! operands {
    ($ty:ident |$a:ident| $($from:ident $value:expr;)*) => {$(
        impl Operand<$ty> for $from {
            fn widened($a: Self) -> $ty {
                $value
            }
        }

        impl Operand<$ty> for &$from {
            fn widened(operand: Self) -> $ty {
                <$from as Operand<$ty>>::widened(*operand)
            }
        }
    )*};
}

macro_rules! operators {
    ($ty:ident |$a:ident, $b:ident| $($op:ident $method:ident $assign:ident $assign_method:ident $value:expr;)*) => {$(
        impl<R: Operand<$ty>> $op<R> for $ty {
            type Output = $ty;

            fn $method(self, other: R) -> $ty {
                self.zip(R::widened(other), |$a, $b| $value)
            }
        }

        impl<R: Operand<$ty>> $op<R> for &$ty {
            type Output = $ty;

            fn $method(self, other: R) -> $ty {
                <$ty as $op<R>>::$method(*self, other)
            }
        }

        impl<R: Operand<$ty>> core::ops::$assign<R> for $ty {
            fn $assign_method(&mut self, other: R) {
                *self = <$ty as $op<R>>::$method(*self, other);
            }
        }
    )*};
}

macro_rules! arithmetic {
    ($part:ident |$a:ident, $b:ident| $remainder:expr; $($ty:ident)*) => {$(
        operands!($ty |a| $ty a; $part $ty::splat(a););
        operators! { $ty |$a, $b|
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

macro_rules! negation {
    ($($ty:ident)*) => { $(unary!(Neg neg: $ty, |v| v.map(|a| -a));)* };
}

negation!(Vec2 Vec3 Vec3A Vec4 DVec2 DVec3 DVec4);

macro_rules! shifts {
    ($ty:ident $fields:tt $($op:ident $method:ident $assign:ident $assign_method:ident $sign:tt)*) => {$(
        shift!($ty $fields $op $method $sign);

        impl<D: Distance> $op<D> for &$ty {
            type Output = $ty;

            fn $method(self, distance: D) -> $ty {
                <$ty as $op<D>>::$method(*self, distance)
            }
        }

        assigning!($ty: $op $method $assign $assign_method);
    )*};
}

macro_rules! shift {
    ($ty:ident [$($field:ident $index:literal)*] $op:ident $method:ident $sign:tt) => {
        impl<D: Distance> $op<D> for $ty {
            type Output = $ty;

            fn $method(self, distance: D) -> $ty {
                $ty::new($(self.$field $sign D::distance_at(distance, $index)),*)
            }
        }
    };
}

macro_rules! bitwise {
    ($($ty:ident $fields:tt)*) => {$(
        operators! { $ty |a, b|
            BitAnd bitand BitAndAssign bitand_assign a & b; BitOr bitor BitOrAssign bitor_assign a | b;
            BitXor bitxor BitXorAssign bitxor_assign a ^ b;
        }
        shifts!($ty $fields Shl shl ShlAssign shl_assign << Shr shr ShrAssign shr_assign >>);
        unary!(Not not: $ty, |v| v.map(|a| !a));

        impl Distance for $ty {
            fn distance_at(distance: Self, index: usize) -> u32 {
                distance[index] as _
            }
        }
    )*};
}

macro_rules! integers {
    ($($part:ident $two:ident $three:ident $four:ident)*) => {$(
        arithmetic!($part |a, b| a % b; $two $three $four);
        bitwise!($two [x 0 y 1] $three [x 0 y 1 z 2] $four [x 0 y 1 z 2 w 3]);

        impl Distance for $part {
            fn distance_at(distance: Self, _: usize) -> u32 {
                distance as _
            }
        }
    )*};
}

macro_rules! signed {
    ($($part:ident $two:ident $three:ident $four:ident $a:ident $b:ident $c:ident $d:ident)*) => {
        negation!($($two $three $four)*);
    };
}

with_integers!(integers);
with_integers!(signed);
