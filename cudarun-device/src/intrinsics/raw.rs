//! Pointers as numbers, and values as bytes.

#![allow(unsafe_code)]

use std::mem::{ManuallyDrop, MaybeUninit};

/// Only the compiler calls these four: for `&raw const`, `&raw mut`, and the two halves of `offset_of!`.
#[cfg(kernel)]
pub fn raw_const<T: ?Sized>(place: *const T) -> *const T;
#[cfg(kernel)]
pub fn raw_mut<T: ?Sized>(place: *mut T) -> *mut T;
#[cfg(kernel)]
pub fn anchor<T>() -> &'static T;
#[cfg(kernel)]
pub fn past_anchor<T: ?Sized>(field: *const T) -> usize;

/// Where a pointer leads, for the functions that take any.
pub fn thin<T: ?Sized>(at: *const T) -> *const () {
    at.cast()
}

pub fn to_address(at: *const ()) -> usize {
    at.addr()
}

/// A pointer that is only its address.
pub fn nowhere<T>(address: usize) -> *mut T {
    std::ptr::without_provenance_mut(address)
}

pub fn distance(to: *const (), from: *const ()) -> isize {
    to.addr().wrapping_sub(from.addr()) as isize
}

pub fn precedes(a: *const (), b: *const ()) -> bool {
    a < b
}

pub fn is_null(at: *const ()) -> bool {
    at.is_null()
}

/// `mask` is one less than a power of two.
pub fn misalignment(at: *const (), mask: usize) -> usize {
    at.addr() & mask
}

/// Whether two pointers have the same length, if they have one.
pub fn same_metadata<T: ?Sized>(a: *const T, b: *const T) -> bool {
    std::ptr::eq(a.with_addr(b.addr()), b)
}

pub fn moved<T: ?Sized>(at: *const T, bytes: isize) -> *mut T {
    at.wrapping_byte_offset(bytes).cast_mut()
}

pub fn raw_slice<T>(start: *const T, len: usize) -> *mut [T] {
    std::ptr::slice_from_raw_parts_mut(start.cast_mut(), len)
}

pub fn raw_len<T>(slice: *const [T]) -> usize {
    slice.len()
}

/// The bytes from one element to the next. Unlike `size_of`, it may differ between a kernel and the host.
pub fn stride<T>() -> usize {
    std::mem::size_of::<T>()
}

/// Compiles only if a `T` has the same bytes in a kernel as on the host.
#[allow(clippy::extra_unused_type_parameters)]
pub fn expose_bytes<T: ?Sized>() {}

pub fn size_of_val<T: ?Sized>(value: &T) -> usize {
    std::mem::size_of_val(value)
}

pub fn align_of_val<T: ?Sized>(value: &T) -> usize {
    std::mem::align_of_val(value)
}

/// Compiles only if each of its bytes belongs to a field.
pub fn require_no_padding<T: crate::DeviceCopy>() {
    const { assert!(!T::LAYOUT.has_padding, "a slice cannot be cast, since its elements have padding") };
}

/// A cast that the library has checked, and that rests on no promise of the user's.
pub fn recast<T, U>(at: *mut T) -> *mut U {
    at.cast()
}

/// # Safety
///
/// The bytes of `value` must be a `U`.
pub unsafe fn transmute<T, U>(value: T) -> U {
    // SAFETY: the caller's promise, and the original is not dropped.
    unsafe { std::mem::transmute_copy(&ManuallyDrop::new(value)) }
}

/// Puts a value into a transparent wrapper, or takes it out. Its layout is not seen.
///
/// # Safety
///
/// As for [`transmute`].
pub unsafe fn rewrap<T, U>(value: T) -> U {
    // SAFETY: the caller's promise.
    unsafe { transmute(value) }
}

/// # Safety
///
/// A `T` must need none of its bytes.
pub unsafe fn undefined<T>() -> T {
    // SAFETY: the caller's promise.
    unsafe { transmute(MaybeUninit::<T>::uninit()) }
}

/// Each is the function of `core` that its body calls, for one value, and needs the same promise.
macro_rules! forwarded {
    ($($name:ident($($param:ident: $ty:ty),*) -> $output:ty, $body:expr;)*) => {$(
        pub unsafe fn $name<T>($($param: $ty),*) -> $output {
            // SAFETY: the caller's promise.
            unsafe { $body }
        }
    )*};
}

forwarded! {
    zeros() -> T, std::mem::zeroed();
    fill_bytes(at: *mut T, byte: u8) -> (), at.write_bytes(byte, 1);
    copy_bytes(from: *const T, to: *mut T) -> (), from.copy_to(to, 1);
    read_unaligned(at: *const T) -> T, at.read_unaligned();
    write_unaligned(at: *mut T, value: T) -> (), at.write_unaligned(value);
    read_volatile(at: *const T) -> T, at.read_volatile();
    write_volatile(at: *mut T, value: T) -> (), at.write_volatile(value);
}
