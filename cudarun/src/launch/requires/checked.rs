//! The same rules for arithmetic whose result keeps its Rust type, as in a call's argument.

use std::any::type_name;
use std::cell::Cell;

pub use super::receiver::{OwnIndex, OwnMethod, Receiver, SliceLike};
use super::{EvalError, Number, Operand, Outcome};

/// A type that arithmetic can give.
#[diagnostic::on_unimplemented(message = "`requires` cannot check arithmetic on `{Self}`")]
pub trait Primitive: Operand + Default + Copy {
    /// `number` has this type.
    fn of(number: Number) -> Self;
}

/// A `T` or a reference to one, as Rust's operators take either.
#[diagnostic::on_unimplemented(
    message = "`requires` cannot check this arithmetic on `{Self}`",
    note = "in a call, an index or a closure, the operands are numbers of one type"
)]
pub trait Value<T> {
    fn get(self) -> T;
}

/// A number or a reference to one, as a method may be called on either.
pub trait Scalar: Value<Self::Own> {
    type Own: Primitive + PartialOrd;
}

/// A literal, which gives the result its own type even while that is yet to be inferred.
pub struct Literal<T>(pub T);

#[diagnostic::do_not_recommend]
impl<T> Value<T> for Literal<T> {
    #[inline]
    fn get(self) -> T {
        self.0
    }
}

macro_rules! primitives {
    ($kind:ident: $($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Primitive for $ty {
            #[inline]
            fn of(number: Number) -> Self {
                let Number::$kind(value, _) = number else { unreachable!("it was cast") };
                value as $ty
            }
        }

        impl Scalar for $ty {
            type Own = $ty;
        }

        impl Scalar for &$ty {
            type Own = $ty;
        }

        #[diagnostic::do_not_recommend]
        impl Value<$ty> for $ty {
            #[inline]
            fn get(self) -> $ty {
                self
            }
        }

        #[diagnostic::do_not_recommend]
        impl Value<$ty> for &$ty {
            #[inline]
            fn get(self) -> $ty {
                *self
            }
        }
    )*};
}

primitives!(Int: i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, usize);
primitives!(Float: f32, f64);

pub(super) type Binary = fn(Number, Number) -> Outcome;

#[inline]
pub fn unary<T: Primitive>(operator: fn(Number) -> Outcome, a: impl Value<T>) -> Outcome<T> {
    operator(a.get().number())?.cast::<T>().map(T::of)
}

#[inline]
pub fn binary<T: Primitive>(operator: Binary, a: impl Value<T>, b: impl Value<T>) -> Outcome<T> {
    scaled::<T, T>(operator, a, b)
}

/// A shift or a power, whose second operand has a type of its own.
#[inline]
pub fn scaled<T: Primitive, U: Primitive>(
    operator: Binary,
    a: impl Value<T>,
    b: impl Value<U>,
) -> Outcome<T> {
    operator(a.get().number(), b.get().number())?.cast::<T>().map(T::of)
}

/// `value as T`, where `value` was a number, a `bool` or an enum.
#[inline]
pub fn narrow<T: TryFrom<i128>>(value: i128) -> Outcome<T> {
    T::try_from(value).map_err(|_| EvalError::Overflow(type_name::<T>()))
}

/// The first error in a method, or in one of the user's closures, where `?` cannot be used.
pub struct Deferred(Cell<Outcome<()>>);

impl Deferred {
    #[inline]
    #[allow(clippy::new_without_default)]
    pub fn new() -> Self {
        Self(Cell::new(Ok(())))
    }

    /// The value, or else one that lets the closure end.
    #[inline]
    pub fn or_default<T: Default>(&self, outcome: Outcome<T>) -> T {
        outcome.inspect_err(|&error| self.0.set(self.0.get().and(Err(error)))).unwrap_or_default()
    }

    /// `value`, unless it only stands in for one that had an error.
    #[inline]
    pub fn confirm<T>(&self, value: T) -> Outcome<T> {
        self.first_error().map(|()| value)
    }

    #[inline]
    pub fn first_error(&self) -> Outcome<()> {
        self.0.get()
    }
}
