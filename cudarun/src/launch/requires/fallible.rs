//! Checks `unwrap` and `expect` on an `Option` or a `Result`.

use super::receiver::Receiver;
use super::{EvalError, Outcome};

pub trait Fallible {
    type Value;

    fn value(self) -> Option<Self::Value>;
}

impl<T> Fallible for Option<T> {
    type Value = T;

    #[inline]
    fn value(self) -> Self {
        self
    }
}

impl<T, E> Fallible for Result<T, E> {
    type Value = T;

    #[inline]
    fn value(self) -> Option<T> {
        self.ok()
    }
}

impl<F: Fallible + Copy> Fallible for &F {
    type Value = F::Value;

    #[inline]
    fn value(self) -> Option<F::Value> {
        (*self).value()
    }
}

/// What the checked forms give. A user's own method gives anything else.
pub struct Unwrapped<T>(Outcome<T>);

impl<R: Fallible> Receiver<'_, R> {
    #[inline]
    pub fn if_fallible(self) -> Self {
        self
    }

    #[inline]
    pub fn unwrap(self) -> Unwrapped<R::Value> {
        Unwrapped(self.0.value().ok_or(EvalError::NoValue("unwrap")))
    }

    #[inline]
    pub fn expect(self, _: &str) -> Unwrapped<R::Value> {
        Unwrapped(self.0.value().ok_or(EvalError::NoValue("expect")))
    }
}

impl<T> Receiver<'_, Unwrapped<T>> {
    #[inline]
    pub fn outcome(self) -> Outcome<T> {
        self.0.0
    }

    #[inline]
    pub fn or_default(self) -> T
    where
        T: Default,
    {
        self.1.or_default(self.0.0)
    }
}
