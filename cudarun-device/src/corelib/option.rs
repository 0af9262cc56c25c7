// Each of these bodies is what clippy would have it call.
#![allow(clippy::manual_map, clippy::manual_unwrap_or, clippy::manual_unwrap_or_default)]
#![allow(clippy::match_as_ref, clippy::redundant_pattern_matching, clippy::manual_filter)]

use core::mem::replace;
use core::ops::{Deref, DerefMut};

use super::Methods;

#[cfg(not(kernel))]
pub use core::option::Option;

#[cfg(kernel)]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Option<T> {
    None,
    Some(T),
}

pub use super::iter::option::{IntoIter, Iter, IterMut};

impl<T> super::default::Default for Option<T> {
    fn default() -> Self {
        None
    }
}

impl<T> Methods<Option<T>> {
    pub fn is_some(this: &Option<T>) -> bool {
        matches!(this, Some(_))
    }

    pub fn is_none(this: &Option<T>) -> bool {
        matches!(this, None)
    }

    pub fn is_some_and(this: Option<T>, test: impl FnOnce(T) -> bool) -> bool {
        if let Some(value) = this { test(value) } else { false }
    }

    pub fn is_none_or(this: Option<T>, test: impl FnOnce(T) -> bool) -> bool {
        if let Some(value) = this { test(value) } else { true }
    }

    pub fn as_ref(this: &Option<T>) -> Option<&T> {
        if let Some(value) = this { Some(value) } else { None }
    }

    pub fn as_mut(this: &mut Option<T>) -> Option<&mut T> {
        if let Some(value) = this { Some(value) } else { None }
    }

    pub fn as_deref(this: &Option<T>) -> Option<&T::Target>
    where
        T: Deref,
    {
        Some(T::deref(this.as_ref()?))
    }

    pub fn as_deref_mut(this: &mut Option<T>) -> Option<&mut <T as Deref>::Target>
    where
        T: DerefMut,
    {
        Some(T::deref_mut(this.as_mut()?))
    }

    pub fn as_slice(this: &Option<T>) -> &[T] {
        if let Some(value) = this { core::slice::from_ref(value) } else { &[] }
    }

    pub fn as_mut_slice(this: &mut Option<T>) -> &mut [T] {
        if let Some(value) = this { core::slice::from_mut(value) } else { &mut [] }
    }

    pub fn inspect<F: FnOnce(&T)>(this: Option<T>, f: F) -> Option<T> {
        if let Some(value) = &this {
            f(value);
        }
        this
    }

    pub fn take_if<P: FnOnce(&mut T) -> bool>(this: &mut Option<T>, test: P) -> Option<T> {
        if test(this.as_mut()?) { this.take() } else { None }
    }

    pub fn get_or_insert_default(this: &mut Option<T>) -> &mut T
    where
        T: Default,
    {
        Self::get_or_insert_with(this, T::default)
    }

    #[allow(clippy::mem_replace_option_with_none)]
    pub fn take(this: &mut Option<T>) -> Option<T> {
        replace(this, None)
    }

    #[allow(clippy::mem_replace_option_with_some)]
    pub fn replace(this: &mut Option<T>, value: T) -> Option<T> {
        replace(this, Some(value))
    }

    pub fn insert(this: &mut Option<T>, value: T) -> &mut T {
        *this = Some(value);
        this.as_mut().unwrap()
    }

    pub fn get_or_insert(this: &mut Option<T>, value: T) -> &mut T {
        Self::get_or_insert_with(this, || value)
    }

    pub fn get_or_insert_with<F: FnOnce() -> T>(this: &mut Option<T>, value: F) -> &mut T {
        if this.is_none() {
            *this = Some(value());
        }
        this.as_mut().unwrap()
    }

    pub fn unwrap(this: Option<T>) -> T {
        let Some(value) = this else { panic!("called `Option::unwrap()` on a `None` value") };
        value
    }

    pub fn expect(this: Option<T>, message: &str) -> T {
        let Some(value) = this else { panic!("{message}") };
        value
    }

    /// It checks all the same.
    #[allow(unsafe_code)]
    pub unsafe fn unwrap_unchecked(this: Option<T>) -> T {
        this.unwrap()
    }

    pub fn unwrap_or(this: Option<T>, other: T) -> T {
        if let Some(value) = this { value } else { other }
    }

    pub fn unwrap_or_else<F: FnOnce() -> T>(this: Option<T>, other: F) -> T {
        if let Some(value) = this { value } else { other() }
    }

    pub fn unwrap_or_default(this: Option<T>) -> T
    where
        T: Default,
    {
        if let Some(value) = this { value } else { T::default() }
    }

    pub fn map<U, F: FnOnce(T) -> U>(this: Option<T>, f: F) -> Option<U> {
        if let Some(value) = this { Some(f(value)) } else { None }
    }

    pub fn map_or<U, F: FnOnce(T) -> U>(this: Option<T>, other: U, f: F) -> U {
        if let Some(value) = this { f(value) } else { other }
    }

    pub fn map_or_else<U, D: FnOnce() -> U, F: FnOnce(T) -> U>(
        this: Option<T>,
        other: D,
        f: F,
    ) -> U {
        if let Some(value) = this { f(value) } else { other() }
    }

    pub fn ok_or<E>(this: Option<T>, error: E) -> Result<T, E> {
        if let Some(value) = this { Ok(value) } else { Err(error) }
    }

    pub fn ok_or_else<E, F: FnOnce() -> E>(this: Option<T>, error: F) -> Result<T, E> {
        if let Some(value) = this { Ok(value) } else { Err(error()) }
    }

    pub fn and<U>(this: Option<T>, other: Option<U>) -> Option<U> {
        if this.is_some() { other } else { None }
    }

    pub fn and_then<U, F: FnOnce(T) -> Option<U>>(this: Option<T>, f: F) -> Option<U> {
        f(this?)
    }

    pub fn or(this: Option<T>, other: Option<T>) -> Option<T> {
        if this.is_some() { this } else { other }
    }

    pub fn or_else<F: FnOnce() -> Option<T>>(this: Option<T>, other: F) -> Option<T> {
        if this.is_some() { this } else { other() }
    }

    pub fn xor(this: Option<T>, other: Option<T>) -> Option<T> {
        match (this, other) {
            (only, None) | (None, only) => only,
            _ => None,
        }
    }

    pub fn filter<P: FnOnce(&T) -> bool>(this: Option<T>, test: P) -> Option<T> {
        let value = this?;
        if test(&value) { Some(value) } else { None }
    }

    pub fn zip<U>(this: Option<T>, other: Option<U>) -> Option<(T, U)> {
        Some((this?, other?))
    }
}

macro_rules! of_references {
    ($($mut:tt)?) => {
        impl<'a, T: ?Sized> Methods<Option<&'a $($mut)? T>> {
            pub fn copied(this: Option<&'a $($mut)? T>) -> Option<T> where T: Copy {
                Some(*this?)
            }

            pub fn cloned(this: Option<&'a $($mut)? T>) -> Option<T> where T: Clone {
                Some(T::clone(this?))
            }
        }
    };
}

of_references!();
of_references!(mut);

impl<T> Methods<Option<Option<T>>> {
    pub fn flatten(this: Option<Option<T>>) -> Option<T> {
        this?
    }
}

impl<T, U> Methods<Option<(T, U)>> {
    pub fn unzip(this: Option<(T, U)>) -> (Option<T>, Option<U>) {
        if let Some((a, b)) = this { (Some(a), Some(b)) } else { (None, None) }
    }
}

impl<T, E> Methods<Option<Result<T, E>>> {
    pub fn transpose(this: Option<Result<T, E>>) -> Result<Option<T>, E> {
        if let Some(result) = this { result.map(Some) } else { Ok(None) }
    }
}

macro_rules! conversions {
    ($($from:ty, $held:ty, |$it:ident| $value:expr;)*) => {$(
        #[allow(clippy::extra_unused_lifetimes)]
        impl<'a, T> super::convert::From<$from> for Option<$held> {
            fn from($it: $from) -> Self {
                $value
            }
        }
    )*};
}

conversions! {
    T, T, |value| Some(value);
    &'a Option<T>, &'a T, |option| option.as_ref();
    &'a mut Option<T>, &'a mut T, |option| option.as_mut();
}
