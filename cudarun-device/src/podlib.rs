//! What the crate `bytemuck` is to a kernel. The real documentation applies to each item.
//!
//! The kernel compiler takes every type to have these traits, since rustc checks each call against the real ones.

#![allow(unsafe_code, missing_docs, clippy::missing_safety_doc)]

use PodCastError::{
    OutputSliceWouldHaveSlop, SizeMismatch, TargetAlignmentGreaterAndInputNotAligned,
};

use crate::device::CastError;
use crate::device::cast::{cast_len, is_aligned_for};
use crate::intrinsics::{self, recast};

pub unsafe trait Zeroable: Sized {
    fn zeroed() -> Self {
        // SAFETY: the trait's promise.
        unsafe { intrinsics::zeros() }
    }
}

pub unsafe trait Pod: Zeroable + Copy {}
pub unsafe trait NoUninit: Copy {}
pub unsafe trait AnyBitPattern: Zeroable + Copy {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PodCastError {
    TargetAlignmentGreaterAndInputNotAligned,
    OutputSliceWouldHaveSlop,
    SizeMismatch,
    AlignmentMismatch,
}

/// Defines a function that panics where its `try_` form fails, with one of two errors.
macro_rules! or_panic {
    ($($name:ident $attempt:ident [$($generics:tt)*] $input:ty, $output:ty, $misaligned:literal $other:literal;)*) => {$(
        pub fn $name<$($generics)*>(input: $input) -> $output {
            match $attempt(input) {
                Ok(output) => output,
                Err(TargetAlignmentGreaterAndInputNotAligned) => panic!($misaligned),
                Err(_) => panic!($other),
            }
        }
    )*};
}

or_panic! {
    cast_slice try_cast_slice [A: NoUninit, B: AnyBitPattern] &[A], &[B],
        "cast_slice>TargetAlignmentGreaterAndInputNotAligned" "cast_slice>OutputSliceWouldHaveSlop";
    cast_slice_mut try_cast_slice_mut [A: NoUninit + AnyBitPattern, B: NoUninit + AnyBitPattern] &mut [A], &mut [B],
        "cast_slice_mut>TargetAlignmentGreaterAndInputNotAligned" "cast_slice_mut>OutputSliceWouldHaveSlop";
    cast_ref try_cast_ref [A: NoUninit, B: AnyBitPattern] &A, &B,
        "cast_ref>TargetAlignmentGreaterAndInputNotAligned" "cast_ref>SizeMismatch";
    cast_mut try_cast_mut [A: NoUninit + AnyBitPattern, B: NoUninit + AnyBitPattern] &mut A, &mut B,
        "cast_mut>TargetAlignmentGreaterAndInputNotAligned" "cast_mut>SizeMismatch";
    from_bytes try_from_bytes [T: AnyBitPattern] &[u8], &T,
        "from_bytes>TargetAlignmentGreaterAndInputNotAligned" "from_bytes>SizeMismatch";
    from_bytes_mut try_from_bytes_mut [T: NoUninit + AnyBitPattern] &mut [u8], &mut T,
        "from_bytes_mut>TargetAlignmentGreaterAndInputNotAligned" "from_bytes_mut>SizeMismatch";
}

/// The functions that come in a shared and a mutable form. The second needs more bounds.
macro_rules! views {
    ($start:ident $reference:ident $slice:ident $from_reference:ident $align_to:ident,
     $try_cast_slice:ident $try_cast_reference:ident $try_from_bytes:ident $bytes_of:ident $pod_align_to:ident,
     [$($from:tt)*] [$($to:tt)*] $($mut:tt)?) => {
        pub fn $try_cast_slice<A: $($from)*, B: $($to)*>(slice: & $($mut)? [A]) -> Result<& $($mut)? [B], PodCastError> {
            match cast_len::<A, B>(slice) {
                // SAFETY: the size and the alignment fit, and the bounds allow the values.
                Ok(len) => Ok(unsafe { intrinsics::$slice(recast(intrinsics::$start(slice)), len) }),
                Err(CastError::Misaligned) => Err(TargetAlignmentGreaterAndInputNotAligned),
                Err(CastError::LeftoverBytes) => Err(OutputSliceWouldHaveSlop),
            }
        }

        pub fn $try_cast_reference<A: $($from)*, B: $($to)*>(value: & $($mut)? A) -> Result<& $($mut)? B, PodCastError> {
            let start = intrinsics::$start(core::slice::$from_reference(value));
            if !is_aligned_for::<A, B>(start) {
                return Err(TargetAlignmentGreaterAndInputNotAligned);
            }
            if size_of::<A>() != size_of::<B>() {
                return Err(SizeMismatch);
            }
            // SAFETY: as for a slice.
            Ok(unsafe { intrinsics::$reference(recast(start)) })
        }

        pub fn $try_from_bytes<T: $($to)*>(bytes: & $($mut)? [u8]) -> Result<& $($mut)? T, PodCastError> {
            if bytes.len() != size_of::<T>() {
                return Err(SizeMismatch);
            }
            let start = intrinsics::$start(bytes);
            if !is_aligned_for::<u8, T>(start) {
                return Err(TargetAlignmentGreaterAndInputNotAligned);
            }
            // SAFETY: as for a slice.
            Ok(unsafe { intrinsics::$reference(recast(start)) })
        }

        pub fn $bytes_of<T: $($from)*>(value: & $($mut)? T) -> & $($mut)? [u8] {
            let start = intrinsics::$start(core::slice::$from_reference(value));
            // SAFETY: each of its bytes is initialised.
            unsafe { intrinsics::$slice(recast(start), size_of::<T>()) }
        }

        pub fn $pod_align_to<T: $($from)*, U: $($to)*>(
            slice: & $($mut)? [T],
        ) -> (& $($mut)? [T], & $($mut)? [U], & $($mut)? [T]) {
            // SAFETY: the bounds allow the values.
            unsafe { slice.$align_to() }
        }
    };
}

views!(start reference slice from_ref align_to,
    try_cast_slice try_cast_ref try_from_bytes bytes_of pod_align_to,
    [NoUninit] [AnyBitPattern]);
views!(start_mut reference_mut slice_mut from_mut align_to_mut,
    try_cast_slice_mut try_cast_mut try_from_bytes_mut bytes_of_mut pod_align_to_mut,
    [NoUninit + AnyBitPattern] [NoUninit + AnyBitPattern] mut);

pub fn try_cast<A: NoUninit, B: AnyBitPattern>(value: A) -> Result<B, PodCastError> {
    if size_of::<A>() != size_of::<B>() {
        return Err(SizeMismatch);
    }
    // SAFETY: the size fits, and the bounds allow the value.
    Ok(unsafe { intrinsics::transmute(value) })
}

pub fn cast<A: NoUninit, B: AnyBitPattern>(value: A) -> B {
    let Ok(output) = try_cast(value) else { panic!("cast>SizeMismatch") };
    output
}

pub fn try_pod_read_unaligned<T: AnyBitPattern>(bytes: &[u8]) -> Result<T, PodCastError> {
    if bytes.len() != size_of::<T>() {
        return Err(SizeMismatch);
    }
    // SAFETY: the size fits, and any bytes are a `T`.
    Ok(unsafe { intrinsics::read_unaligned(recast::<u8, T>(intrinsics::start(bytes))) })
}

pub fn pod_read_unaligned<T: AnyBitPattern>(bytes: &[u8]) -> T {
    let Ok(output) = try_pod_read_unaligned(bytes) else {
        panic!("pod_read_unaligned>SizeMismatch")
    };
    output
}

pub fn write_zeroes<T: Zeroable>(target: &mut T) {
    *target = <T as Zeroable>::zeroed();
}

pub fn fill_zeroes<T: Zeroable>(slice: &mut [T]) {
    for element in slice {
        write_zeroes(element);
    }
}
