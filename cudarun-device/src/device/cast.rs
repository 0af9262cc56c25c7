//! Slices of plain data, as slices of another type.

#![allow(unsafe_code)]

use crate::DeviceCopy;
use crate::intrinsics::{self, require_no_padding};

/// Why a slice cannot be seen as one of another type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastError {
    /// Its start is not aligned for that type.
    Misaligned,
    /// Its bytes are not a whole number of that type.
    LeftoverBytes,
}

#[cfg(not(kernel))]
impl std::fmt::Display for CastError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Misaligned => "the slice is not aligned for the new type",
            Self::LeftoverBytes => "the slice is not a whole number of the new type",
        })
    }
}

#[cfg(not(kernel))]
impl std::error::Error for CastError {}

/// Whether an `A` is also aligned for a `B`.
pub(crate) fn is_aligned_for<A, B>(at: *const A) -> bool {
    align_of::<B>() <= align_of::<A>()
        || intrinsics::misalignment(intrinsics::thin(at), align_of::<B>() - 1) == 0
}

/// How many `B`s a slice of `A`s is.
pub(crate) fn cast_len<A, B>(slice: &[A]) -> Result<usize, CastError> {
    let (bytes, size) = (size_of_val(slice), size_of::<B>());
    if !is_aligned_for::<A, B>(slice.as_ptr()) {
        Err(CastError::Misaligned)
    } else if size == size_of::<A>() {
        Ok(slice.len())
    } else if size_of::<A>().is_multiple_of(size) {
        Ok(slice.len() * (size_of::<A>() / size.max(1)))
    } else if bytes.is_multiple_of(size) {
        Ok(bytes / size.max(1))
    } else {
        Err(CastError::LeftoverBytes)
    }
}

#[track_caller]
fn or_panic<T>(outcome: Result<T, CastError>, len: usize) -> T {
    match outcome {
        Ok(slice) => slice,
        Err(CastError::Misaligned) => {
            panic!("cannot cast a slice that is not aligned for the new type")
        }
        Err(CastError::LeftoverBytes) => {
            panic!(
                "cannot cast a slice of length {len}, which is not a whole number of the new type"
            )
        }
    }
}

/// The same bytes as elements of another type, in a kernel or on the host. It does not compile if an `A` has padding.
///
/// # Panics
///
/// Unless the slice is aligned for `B`, and holds a whole number of them.
#[track_caller]
pub fn cast_slice<A: DeviceCopy, B: DeviceCopy>(slice: &[A]) -> &[B] {
    or_panic(try_cast_slice(slice), slice.len())
}

/// Like [`cast_slice`], for writing. Neither type may have padding.
#[track_caller]
pub fn cast_slice_mut<A: DeviceCopy, B: DeviceCopy>(slice: &mut [A]) -> &mut [B] {
    let len = slice.len();
    or_panic(try_cast_slice_mut(slice), len)
}

/// Like [`cast_slice`], with an error in place of the panic.
pub fn try_cast_slice<A: DeviceCopy, B: DeviceCopy>(slice: &[A]) -> Result<&[B], CastError> {
    require_no_padding::<A>();
    let len = cast_len::<A, B>(slice)?;
    // SAFETY: the size and the alignment fit, each byte is initialised, and any bytes are a `B`.
    Ok(unsafe { intrinsics::slice(intrinsics::recast(intrinsics::start(slice)), len) })
}

/// Like [`cast_slice_mut`], with an error in place of the panic.
pub fn try_cast_slice_mut<A: DeviceCopy, B: DeviceCopy>(
    slice: &mut [A],
) -> Result<&mut [B], CastError> {
    require_no_padding::<A>();
    require_no_padding::<B>();
    let len = cast_len::<A, B>(slice)?;
    // SAFETY: as above, in both directions.
    Ok(unsafe { intrinsics::slice_mut(intrinsics::recast(intrinsics::start_mut(slice)), len) })
}
