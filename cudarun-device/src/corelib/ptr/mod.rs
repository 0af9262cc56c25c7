//! Raw pointers, whose every use is the user's own `unsafe`.

#![allow(unsafe_code)]

mod compare;
mod methods;
mod non_null;

pub use non_null::NonNull;

use crate::intrinsics::{self, offset, thin, unchecked};

macro_rules! makers {
    ($kind:tt $null:ident $dangling:ident $without_provenance:ident $with_exposed_provenance:ident
     $from_reference:ident $slice_from_raw_parts:ident $($mut:tt)?) => {
        pub fn $null<T>() -> *$kind T {
            $without_provenance(0)
        }

        pub fn $dangling<T>() -> *$kind T {
            $without_provenance(intrinsics::align_of::<T>())
        }

        pub fn $without_provenance<T>(address: usize) -> *$kind T {
            intrinsics::nowhere::<T>(address)
        }

        pub fn $with_exposed_provenance<T>(address: usize) -> *$kind T {
            address as *$kind T
        }

        pub fn $from_reference<T: ?Sized>(reference: & $($mut)? T) -> *$kind T {
            reference
        }

        pub fn $slice_from_raw_parts<T>(start: *$kind T, len: usize) -> *$kind [T] {
            unchecked(intrinsics::raw_slice(start, len))
        }
    };
}

makers!(const null dangling without_provenance with_exposed_provenance from_ref slice_from_raw_parts);
makers!(mut null_mut dangling_mut without_provenance_mut with_exposed_provenance_mut from_mut
    slice_from_raw_parts_mut mut);

pub fn eq<T: ?Sized>(a: *const T, b: *const T) -> bool {
    addr_eq(a, b) & intrinsics::same_metadata(a, b)
}

pub fn addr_eq<T: ?Sized, U: ?Sized>(a: *const T, b: *const U) -> bool {
    intrinsics::distance(thin(a), thin(b)) == 0
}

pub unsafe fn read<T>(from: *const T) -> T {
    // SAFETY: the caller's promise.
    unsafe { intrinsics::read(&*from) }
}

macro_rules! accesses {
    ($($read:ident $write:ident)*) => {$(
        pub unsafe fn $read<T>(from: *const T) -> T {
            // SAFETY: the caller's promise.
            unsafe { intrinsics::$read(unchecked(from)) }
        }

        pub unsafe fn $write<T>(to: *mut T, value: T) {
            // SAFETY: the caller's promise.
            unsafe { intrinsics::$write(unchecked(to), value) }
        }
    )*};
}

accesses!(read_unaligned write_unaligned read_volatile write_volatile);

pub unsafe fn write<T>(to: *mut T, value: T) {
    // SAFETY: the caller's promise.
    unsafe { intrinsics::write(unchecked(to), value) }
}

pub unsafe fn drop_in_place<T: ?Sized>(at: *mut T) {
    // SAFETY: the caller's promise.
    unsafe { intrinsics::drop_in_place(at) }
}

pub unsafe fn replace<T>(at: *mut T, value: T) -> T {
    // SAFETY: the caller's promise.
    unsafe {
        let old = read(at);
        write(at, value);
        old
    }
}

/// Where the two overlap, `b` gets all that `a` had.
pub unsafe fn swap<T>(a: *mut T, b: *mut T) {
    // SAFETY: the caller's promise.
    unsafe { write(b, replace(a, read(b))) }
}

pub unsafe fn swap_nonoverlapping<T>(a: *mut T, b: *mut T, count: usize) {
    for index in 0..count {
        // SAFETY: the caller's promise.
        unsafe { swap(offset(a, index), offset(b, index)) }
    }
}

pub unsafe fn write_bytes<T>(to: *mut T, byte: u8, count: usize) {
    for index in 0..count {
        // SAFETY: the caller's promise.
        unsafe { intrinsics::fill_bytes(offset(unchecked(to), index), byte) }
    }
}

pub unsafe fn copy_nonoverlapping<T>(from: *const T, to: *mut T, count: usize) {
    for index in 0..count {
        // SAFETY: the caller's promise.
        unsafe { intrinsics::copy_bytes(offset(from, index), offset(unchecked(to), index)) }
    }
}

pub unsafe fn copy<T>(from: *const T, to: *mut T, count: usize) {
    let is_backwards = intrinsics::precedes(thin(from), thin(to));
    for step in 0..count {
        let index = if is_backwards { count - 1 - step } else { step };
        // SAFETY: the caller's promise, and in this order each is read before it is overwritten.
        unsafe { intrinsics::copy_bytes(offset(from, index), offset(unchecked(to), index)) }
    }
}

/// How many steps of `stride` bytes make an address a multiple of `align`, or `usize::MAX` if none do.
fn steps_to_align(at: *const (), stride: usize, align: usize) -> usize {
    assert!(align.is_power_of_two(), "align_offset: align is not a power-of-two");
    let missing = intrinsics::misalignment(at, align - 1).wrapping_neg() & (align - 1);
    // Each step keeps the address's bits below this one.
    let zeros = (stride | align).trailing_zeros();
    if missing & ((1 << zeros) - 1) != 0 {
        return usize::MAX;
    }
    // What is left of the stride is odd. Each round doubles the bits of its inverse that are right.
    let odd = stride >> zeros;
    let mut inverse = odd;
    for _ in 0..5 {
        inverse = inverse.wrapping_mul(2usize.wrapping_sub(odd.wrapping_mul(inverse)));
    }
    (missing >> zeros).wrapping_mul(inverse) & ((align >> zeros) - 1)
}
