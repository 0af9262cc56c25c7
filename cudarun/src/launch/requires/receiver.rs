//! Checks a method or an index of the standard library's, and leaves a user's own as it is.
//!
//! The macro sees only the name. So it wraps the receiver, and asks the wrapper for what to call the method on. For a
//! standard type an inherent method answers, with something that has the checked form. For any other, [`OwnMethod`]
//! gives the receiver back.

use std::ops::Index;
use std::slice::SliceIndex;

use super::checked::{Binary, Deferred, Primitive, Scalar, Value, binary, scaled, unary};
use super::{EvalError, Number, Operand, Outcome};

pub struct Receiver<'a, R>(pub R, pub &'a Deferred);

/// What [`Receiver`] does where its inherent method of the same name does not apply.
pub trait OwnMethod<R>: Sized {
    fn own(self) -> R;

    fn if_number(self) -> R {
        self.own()
    }

    fn unless_number(self) -> R {
        self.own()
    }

    fn if_iterator(self) -> R {
        self.own()
    }

    fn if_fallible(self) -> R {
        self.own()
    }

    fn or_default(self) -> R {
        self.own()
    }

    fn outcome(self) -> Outcome<R> {
        Ok(self.own())
    }
}

impl<R> OwnMethod<R> for Receiver<'_, R> {
    #[inline]
    fn own(self) -> R {
        self.0
    }
}

/// No type has this.
#[diagnostic::on_unimplemented(
    message = "`requires` cannot check this method of `{Self}` for overflow",
    note = "use an operator, or `as`"
)]
pub trait Uncheckable {}

macro_rules! methods {
    (unary: $($name:ident => $operator:ident),*) => {$(
        #[inline]
        pub fn $name(self) -> R::Own {
            self.1.or_default(unary(Number::$operator, self.0))
        }
    )*};
    (binary: $($name:ident => $operator:ident),*) => {$(
        #[inline]
        pub fn $name(self, other: impl Value<R::Own>) -> R::Own {
            self.1.or_default(binary(Number::$operator, self.0, other))
        }
    )*};
    (scaled: $($name:ident => $operator:ident),*) => {$(
        #[inline]
        pub fn $name<U: Primitive>(self, other: impl Value<U>) -> R::Own {
            self.1.or_default(scaled(Number::$operator, self.0, other))
        }
    )*};
}

#[allow(clippy::should_implement_trait)]
impl<R: Scalar> Receiver<'_, R> {
    #[inline]
    pub fn if_number(self) -> Self {
        self
    }

    pub fn unless_number(self) -> R
    where
        R: Uncheckable,
    {
        self.0
    }

    methods!(unary: abs => abs, isqrt => isqrt, neg => negated);
    methods!(binary: add => plus, sub => minus, mul => times, div => over, rem => modulo);
    methods!(binary: div_ceil => div_ceil, div_euclid => div_euclid, rem_euclid => rem_euclid);
    methods!(binary: next_multiple_of => next_multiple_of);
    methods!(scaled: pow => pow, shl => shift_left, shr => shift_right);

    #[inline]
    pub fn next_power_of_two(self) -> R::Own {
        let value = integer(self.0).and_then(|it| u128::try_from(it).ok());
        let power = value.and_then(|it| i128::try_from(it.checked_next_power_of_two()?).ok());
        let power = power.and_then(|it| Number::int_literal(it).cast::<R::Own>().ok());
        self.1.or_default(power.map(R::Own::of).ok_or(EvalError::NoValue("next_power_of_two")))
    }

    #[inline]
    pub fn ilog2(self) -> u32 {
        self.logarithm(Some(2), "ilog2")
    }

    #[inline]
    pub fn ilog10(self) -> u32 {
        self.logarithm(Some(10), "ilog10")
    }

    #[inline]
    pub fn ilog(self, base: R::Own) -> u32 {
        let Number::Int(base, _) = base.number() else { return self.logarithm(None, "ilog") };
        self.logarithm(Some(base), "ilog")
    }

    #[inline]
    fn logarithm(self, base: Option<i128>, method: &'static str) -> u32 {
        let found = integer(self.0).zip(base).and_then(|(value, base)| value.checked_ilog(base));
        self.1.or_default(found.ok_or(EvalError::NoValue(method)))
    }

    #[inline]
    pub fn clamp(self, min: R::Own, max: R::Own) -> R::Own {
        self.1.or_default(match self.0.get() {
            _ if min.partial_cmp(&max).is_none_or(|order| order.is_gt()) => {
                Err(EvalError::NoValue("clamp"))
            }
            value if value < min => Ok(min),
            value if value > max => Ok(max),
            value => Ok(value),
        })
    }
}

#[inline]
fn integer(value: impl Scalar) -> Option<i128> {
    if let Number::Int(value, _) = value.get().number() { Some(value) } else { None }
}

impl<R: Iterator> Receiver<'_, R> {
    pub fn if_iterator(self) -> Self {
        self
    }

    pub fn sum<T: Primitive>(self) -> T
    where
        R::Item: Value<T>,
    {
        self.1.or_default(fold(self.0, 0, Number::plus))
    }

    pub fn product<T: Primitive>(self) -> T
    where
        R::Item: Value<T>,
    {
        self.1.or_default(fold(self.0, 1, Number::times))
    }
}

fn fold<T: Primitive>(
    mut items: impl Iterator<Item: Value<T>>,
    start: u8,
    operator: Binary,
) -> Outcome<T> {
    let start = T::of(Number::int_literal(start.into()).cast::<T>()?);
    items.try_fold(start, |so_far, item| {
        operator(so_far.number(), item.get().number())?.cast::<T>().map(T::of)
    })
}

/// `(&items).checked_index(at)` finds this before [`OwnIndex`], which needs one more reference.
pub trait SliceLike<T> {
    fn checked_index<I: SliceIndex<[T]>>(&self, at: I) -> Outcome<&I::Output>;
}

macro_rules! slice_like {
    ($($ty:ty $(where $len:ident)?),*) => {$(
        impl<T $(, const $len: usize)?> SliceLike<T> for $ty {
            #[inline]
            fn checked_index<I: SliceIndex<[T]>>(&self, at: I) -> Outcome<&I::Output> {
                self.get(at).ok_or(EvalError::OutOfRange)
            }
        }
    )*};
}

slice_like!([T], Vec<T>, [T; N] where N);

pub trait OwnIndex<'a, I> {
    type Output: ?Sized;

    fn checked_index(&self, at: I) -> Outcome<&'a Self::Output>;
}

impl<'a, I, R: Index<I> + ?Sized> OwnIndex<'a, I> for &'a R {
    type Output = R::Output;

    #[inline]
    fn checked_index(&self, at: I) -> Outcome<&'a R::Output> {
        Ok(&(**self)[at])
    }
}
