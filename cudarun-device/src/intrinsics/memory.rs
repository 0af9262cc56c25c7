//! Addresses, and what the compiler knows about types.

#![allow(unsafe_code)]

use crate::device::Number;

pub fn size_of<T>() -> usize {
    std::mem::size_of::<T>()
}

pub fn align_of<T>() -> usize {
    std::mem::align_of::<T>()
}

/// A number that orders an enum's variants. Only the compiler's own derives and `mem::discriminant` call it.
#[cfg(kernel)]
pub fn tag<T>(value: &T) -> i64;

/// The variant's discriminant, as `as i64` would give it. Only the derive of `Hash` calls it.
#[cfg(kernel)]
pub fn declared_tag<T>(value: &T) -> i64;

/// Only the compiler calls these two, before a loop that has `#[unroll(count)]` or `#[unroll]`.
#[cfg(kernel)]
pub fn unroll<T>(count: T);
#[cfg(kernel)]
pub fn unroll_all();

/// Runs the body of the `for` that has called `Iterator::run_for`. A `break` or a `return` there leaves the caller too.
#[cfg(kernel)]
pub fn for_body<T>(item: T);

/// As the first thing in an `if`, it says that few values take that branch. It then stays a branch.
pub fn cold() {}

/// Whether the kernel checks its indices, as all do but an `unsafe fn`.
pub fn is_checked() -> bool {
    true
}

/// Gives back a reference or a pointer that only the user's `unsafe` vouches for.
pub fn unchecked<T>(place: T) -> T {
    place
}

pub fn len<T>(slice: &[T]) -> usize {
    slice.len()
}

pub fn start<T>(slice: &[T]) -> *mut T {
    slice.as_ptr().cast_mut()
}

pub fn start_mut<T>(slice: &mut [T]) -> *mut T {
    slice.as_mut_ptr()
}

pub fn offset<T>(start: *const T, count: usize) -> *mut T {
    start.wrapping_add(count).cast_mut()
}

/// Only between an array and its elements, or a transparent wrapper and what it holds.
pub fn cast<T, U>(at: *mut T) -> *mut U {
    at.cast()
}

/// A number as another of the same size.
pub fn as_bits<T: Number, U: Number>(at: &mut T) -> &mut U {
    const { assert!(std::mem::size_of::<T>() == std::mem::size_of::<U>()) };
    const { assert!(std::mem::align_of::<T>() == std::mem::align_of::<U>()) };
    // SAFETY: they have one layout, and any bits are a number.
    unsafe { &mut *std::ptr::from_mut(at).cast() }
}

macro_rules! references {
    ($reference:ident $slice:ident $from_raw_parts:ident $($mut:tt)?) => {
        /// # Safety
        ///
        /// `at` must be fit to borrow for `'a`.
        pub unsafe fn $reference<'a, T>(at: *mut T) -> &'a $($mut)? T {
            // SAFETY: the caller's promise.
            unsafe { & $($mut)? *at }
        }

        /// # Safety
        ///
        /// `len` elements from `start` must be fit to borrow for `'a`.
        pub unsafe fn $slice<'a, T>(start: *mut T, len: usize) -> &'a $($mut)? [T] {
            // SAFETY: the caller's promise.
            unsafe { std::slice::$from_raw_parts(start, len) }
        }
    };
}

references!(reference slice from_raw_parts);
references!(reference_mut slice_mut from_raw_parts_mut mut);

/// Moves a value out from behind a reference. On the host its type must need no dropping.
///
/// # Safety
///
/// The original must not be used again.
pub unsafe fn read<T>(from: &T) -> T {
    assert!(!std::mem::needs_drop::<T>());
    // SAFETY: the caller's promise, and the original is not dropped.
    unsafe { std::ptr::read(from) }
}

/// Room for one value.
pub fn uninit<T>() -> *mut T {
    Box::into_raw(Box::<T>::new_uninit()).cast()
}

/// The value that was written into an [`uninit`].
///
/// # Safety
///
/// All of it must be written, and `at` not used again.
pub unsafe fn assume_init<T>(at: *mut T) -> T {
    // SAFETY: the caller's promise.
    *unsafe { Box::from_raw(at) }
}

/// # Safety
///
/// `at` must be fit to write.
pub unsafe fn write<T>(at: *mut T, value: T) {
    // SAFETY: the caller's promise.
    unsafe { at.write(value) }
}

pub fn address_of<T>(place: &mut T) -> *mut T {
    place
}

pub fn needs_drop<T: ?Sized>() -> bool {
    std::mem::needs_drop::<T>()
}

pub fn forget<T>(value: T) {
    std::mem::forget(value)
}

/// # Safety
///
/// `at` must hold a value, which is not used again.
pub unsafe fn drop_in_place<T: ?Sized>(at: *mut T) {
    // SAFETY: the caller's promise.
    unsafe { at.drop_in_place() }
}
