// Each of these bodies is what clippy would have it call.
#![allow(clippy::manual_ok_err, clippy::redundant_pattern_matching)]

use core::ops::{Deref, DerefMut};

use super::Methods;
pub use super::iter::result::{IntoIter, Iter, IterMut};

#[cfg(not(kernel))]
pub use core::result::Result;

#[cfg(kernel)]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Result<T, E> {
    Ok(T),
    Err(E),
}

/// The message leaves out a value that the host could not show.
fn failed<T: core::fmt::Debug>(message: &str, value: T) -> ! {
    if crate::intrinsics::can_show::<T>() {
        panic!("{message}: {value:?}");
    }
    panic!("{message}")
}

impl<T, E> Methods<Result<T, E>> {
    pub fn is_ok(this: &Result<T, E>) -> bool {
        matches!(this, Ok(_))
    }

    pub fn is_err(this: &Result<T, E>) -> bool {
        matches!(this, Err(_))
    }

    pub fn is_ok_and<F: FnOnce(T) -> bool>(this: Result<T, E>, test: F) -> bool {
        if let Ok(value) = this { test(value) } else { false }
    }

    pub fn is_err_and<F: FnOnce(E) -> bool>(this: Result<T, E>, test: F) -> bool {
        if let Err(error) = this { test(error) } else { false }
    }

    pub fn ok(this: Result<T, E>) -> Option<T> {
        if let Ok(value) = this { Some(value) } else { None }
    }

    pub fn err(this: Result<T, E>) -> Option<E> {
        if let Err(error) = this { Some(error) } else { None }
    }

    pub fn as_ref(this: &Result<T, E>) -> Result<&T, &E> {
        match this {
            Ok(value) => Ok(value),
            Err(error) => Err(error),
        }
    }

    pub fn as_mut(this: &mut Result<T, E>) -> Result<&mut T, &mut E> {
        match this {
            Ok(value) => Ok(value),
            Err(error) => Err(error),
        }
    }

    pub fn as_deref(this: &Result<T, E>) -> Result<&T::Target, &E>
    where
        T: Deref,
    {
        this.as_ref().map(T::deref)
    }

    pub fn as_deref_mut(this: &mut Result<T, E>) -> Result<&mut <T as Deref>::Target, &mut E>
    where
        T: DerefMut,
    {
        this.as_mut().map(T::deref_mut)
    }

    pub fn inspect<F: FnOnce(&T)>(this: Result<T, E>, f: F) -> Result<T, E> {
        if let Ok(value) = &this {
            f(value);
        }
        this
    }

    pub fn inspect_err<F: FnOnce(&E)>(this: Result<T, E>, f: F) -> Result<T, E> {
        if let Err(error) = &this {
            f(error);
        }
        this
    }

    pub fn unwrap(this: Result<T, E>) -> T
    where
        E: core::fmt::Debug,
    {
        match this {
            Ok(value) => value,
            Err(error) => failed("called `Result::unwrap()` on an `Err` value", error),
        }
    }

    pub fn expect(this: Result<T, E>, message: &str) -> T
    where
        E: core::fmt::Debug,
    {
        match this {
            Ok(value) => value,
            Err(error) => failed(message, error),
        }
    }

    pub fn unwrap_err(this: Result<T, E>) -> E
    where
        T: core::fmt::Debug,
    {
        Self::expect_err(this, "called `Result::unwrap_err()` on an `Ok` value")
    }

    pub fn expect_err(this: Result<T, E>, message: &str) -> E
    where
        T: core::fmt::Debug,
    {
        match this {
            Ok(value) => failed(message, value),
            Err(error) => error,
        }
    }

    /// It checks all the same.
    #[allow(unsafe_code)]
    pub unsafe fn unwrap_unchecked(this: Result<T, E>) -> T {
        let Ok(value) = this else { panic!("called `Result::unwrap()` on an `Err` value") };
        value
    }

    /// It checks all the same.
    #[allow(unsafe_code)]
    pub unsafe fn unwrap_err_unchecked(this: Result<T, E>) -> E {
        let Err(error) = this else { panic!("called `Result::unwrap_err()` on an `Ok` value") };
        error
    }

    pub fn unwrap_or(this: Result<T, E>, other: T) -> T {
        Self::unwrap_or_else(this, |_| other)
    }

    pub fn unwrap_or_default(this: Result<T, E>) -> T
    where
        T: Default,
    {
        Self::unwrap_or_else(this, |_| T::default())
    }

    pub fn unwrap_or_else<F: FnOnce(E) -> T>(this: Result<T, E>, f: F) -> T {
        match this {
            Ok(value) => value,
            Err(error) => f(error),
        }
    }

    pub fn map<U, F: FnOnce(T) -> U>(this: Result<T, E>, f: F) -> Result<U, E> {
        Ok(f(this?))
    }

    pub fn map_or<U, F: FnOnce(T) -> U>(this: Result<T, E>, other: U, f: F) -> U {
        if let Ok(value) = this { f(value) } else { other }
    }

    pub fn map_or_else<U, D: FnOnce(E) -> U, F: FnOnce(T) -> U>(
        this: Result<T, E>,
        other: D,
        f: F,
    ) -> U {
        match this {
            Ok(value) => f(value),
            Err(error) => other(error),
        }
    }

    pub fn and<U>(this: Result<T, E>, other: Result<U, E>) -> Result<U, E> {
        this?;
        other
    }

    pub fn or<F>(this: Result<T, E>, other: Result<T, F>) -> Result<T, F> {
        if let Ok(value) = this { Ok(value) } else { other }
    }

    pub fn map_err<F, O: FnOnce(E) -> F>(this: Result<T, E>, f: O) -> Result<T, F> {
        Self::or_else(this, |error| Err(f(error)))
    }

    pub fn and_then<U, F: FnOnce(T) -> Result<U, E>>(this: Result<T, E>, f: F) -> Result<U, E> {
        f(this?)
    }

    pub fn or_else<F, O: FnOnce(E) -> Result<T, F>>(this: Result<T, E>, f: O) -> Result<T, F> {
        match this {
            Ok(value) => Ok(value),
            Err(error) => f(error),
        }
    }
}

macro_rules! of_references {
    ($($mut:tt)?) => {
        impl<'a, T, E> Methods<Result<&'a $($mut)? T, E>> {
            pub fn copied(this: Result<&'a $($mut)? T, E>) -> Result<T, E> where T: Copy {
                Ok(*this?)
            }

            pub fn cloned(this: Result<&'a $($mut)? T, E>) -> Result<T, E> where T: Clone {
                Ok(T::clone(this?))
            }
        }
    };
}

of_references!();
of_references!(mut);

impl<T, E> Methods<Result<Option<T>, E>> {
    pub fn transpose(this: Result<Option<T>, E>) -> Option<Result<T, E>> {
        match this {
            Ok(option) => option.map(Ok),
            Err(error) => Some(Err(error)),
        }
    }
}

#[cfg(not(before = "1.89"))]
impl<T, E> Methods<Result<Result<T, E>, E>> {
    pub fn flatten(this: Result<Result<T, E>, E>) -> Result<T, E> {
        this?
    }
}
