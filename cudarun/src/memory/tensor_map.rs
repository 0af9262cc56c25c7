//! Tensor maps for kernels in CUDA C++ or PTX.

use std::fmt;

use cudarun_ptx::tiles::MAX_RANK;

use super::{ShapedView, ShapedViewMut};
use crate::backend::{EncodedMap, MapLayout, Unmappable};
use crate::data::{DeviceCopy, Layout};
use crate::error::{Error, ErrorKind, Result};
use crate::ordering::{Access, Claim};

/// How a copy mixes up the 16-byte pieces of its rows in shared memory, so that a column's fall in different banks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "CUtensorMapSwizzle")]
#[non_exhaustive]
pub enum Swizzle {
    /// The rows are as they are in the array.
    None,
    /// Within each 32 bytes.
    Bytes32,
    /// Within each 64 bytes.
    Bytes64,
    /// Within each 128 bytes.
    Bytes128,
}

/// An array as the copy engine of sm_90 and later GPUs (TMA) sees it, from [`ShapedView::tensor_map`].
///
/// A declaration has `&TensorMap<T, D>` where its kernel takes a `const __grid_constant__ CUtensorMap`. The launch is
/// then ordered like one that takes the array. A kernel in Rust needs no map, as its [tiles](crate::tile) get their own.
///
/// ```no_run
/// # use cudarun::prelude::*;
/// use cudarun::{Swizzle, TensorMap, TensorMapMut};
///
/// # #[kernels(ptx = "../examples/kernels/windows.ptx")]
/// # /*
/// #[kernels(ptx = "kernels/windows.ptx")]
/// # */
/// unsafe extern "C" {
///     /// Each block copies one window.
///     #[requires(matches!(from.window(), [8, 32]), matches!(to.window(), [8, 32]))]
///     safe fn copy_windows(from: &TensorMap<f32, 2>, to: &mut TensorMapMut<f32, 2>);
/// }
///
/// let gpu = Gpu::auto()?;
/// let (x, mut y) = (gpu.filled(16 * 64, 1.0)?, gpu.zeros(16 * 64)?);
/// let from = x.shaped([16, 64]).tensor_map([8, 32], Swizzle::Bytes128)?;
/// let mut to = y.shaped_mut([16, 64]).tensor_map([8, 32], Swizzle::Bytes128)?;
/// copy_windows(gpu.grid((2, 2), 1), &from, &mut to)?;
/// # cudarun::Result::<()>::Ok(())
/// ```
#[doc(alias("CUtensorMap", "TMA"))]
pub struct TensorMap<'a, T, const D: usize> {
    view: ShapedView<'a, T, D>,
    window: [usize; D],
    swizzle: Swizzle,
    encoded: EncodedMap,
}

/// A [`TensorMap`] that a kernel may also write through, from [`ShapedViewMut::tensor_map`]. A declaration has
/// `&mut TensorMapMut<T, D>` for it.
pub struct TensorMapMut<'a, T, const D: usize> {
    map: TensorMap<'a, T, D>,
    _borrow: ShapedViewMut<'a, T, D>,
}

impl<'a, T: DeviceCopy, const D: usize> ShapedView<'a, T, D> {
    /// A map with which a kernel copies `window` elements at a time, and reads zeros past the array's edge.
    ///
    /// `window` starts at the outermost axis, like the shape. The coordinates of a copy in the kernel are in the
    /// opposite order.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Unsupported`] before sm_90. [`ErrorKind::InvalidArgument`] unless all of these hold:
    ///
    /// - An element has 1, 2, 4 or 8 bytes, and each axis has from 1 to 2^32 of them.
    /// - The array's start and its strides are multiples of 16 bytes.
    /// - Each size of `window` is from 1 to 256. Its rows are a multiple of 16 bytes, and no wider than a `swizzle`.
    #[doc(alias = "cuTensorMapEncodeTiled")]
    pub fn tensor_map(self, window: [usize; D], swizzle: Swizzle) -> Result<TensorMap<'a, T, D>> {
        const { assert!(D <= MAX_RANK, "a tensor map has at most 5 axes") };
        let words = |numbers: [usize; D]| numbers.map(|number| number as u64);
        let array = (self.address(), &words(self.shape())[..], &words(self.strides())[..D - 1]);
        let refuse = |reason| Error::invalid(format!("cannot map {self:?}: {reason}"));
        let layout = layout(T::LAYOUT, array, &window, swizzle).map_err(refuse)?;
        let device = &self.allocation().ok_or_else(|| refuse(EMPTY.into()))?.context.device;
        if device.capability < (9, 0) {
            let message = format!("{device} has no tensor maps, which need sm_90; pass a slice");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let encoded =
            device.call(|backend| backend.cuda("a tensor map")?.encode_tensor_map(&layout))?;
        Ok(TensorMap { view: self, window, swizzle, encoded })
    }
}

impl<'a, T: DeviceCopy, const D: usize> ShapedViewMut<'a, T, D> {
    /// Like [`ShapedView::tensor_map`], for writing. A copy drops what is past the array's edge.
    ///
    /// # Errors
    ///
    /// Also [`ErrorKind::InvalidArgument`] unless the array's rows are a multiple of 16 bytes.
    pub fn tensor_map(
        self,
        window: [usize; D],
        swizzle: Swizzle,
    ) -> Result<TensorMapMut<'a, T, D>> {
        let row = self.shape()[D - 1] * size_of::<T>();
        if !row.is_multiple_of(16) {
            return Err(Error::invalid(format!(
                "cannot map {self:?} for writing: its rows have {row} bytes, and a copy writes 16 at a \
                 time, so it would pass their end; widen them to a multiple of 16"
            )));
        }
        Ok(TensorMapMut { map: self.view.tensor_map(window, swizzle)?, _borrow: self })
    }
}

const EMPTY: &str = "it is empty; skip the launch";

/// The array is its address, its sizes and its strides. The error says why it has no such map.
fn layout(
    element: &Layout,
    (address, sizes, strides): (u64, &[u64], &[u64]),
    window: &[usize],
    swizzle: Swizzle,
) -> Result<MapLayout, String> {
    let bytes @ (1 | 2 | 4 | 8) = element.size else {
        return Err("an element must have 1, 2, 4 or 8 bytes; `cast` the buffer".into());
    };
    let mut layout = MapLayout::of_array(address, bytes as u8, sizes, strides).map_err(|flaw| match flaw {
        Unmappable::Empty => EMPTY.into(),
        Unmappable::Address => "it must start at a multiple of 16 bytes; move the cut".into(),
        Unmappable::Stride(axis) => format!(
            "the stride of axis {axis} must be a multiple of 16 bytes, and below 2^40; pad the rows"
        ),
    })?;
    let (span, row) = (16 << swizzle as u8, window[window.len() - 1].saturating_mul(bytes));
    if sizes.iter().any(|&size| size > 1 << 32) {
        return Err("an axis has at most 2^32 elements; map a part".into());
    } else if window.iter().any(|size| !(1..=256).contains(size)) {
        return Err(format!("its window is {window:?}; keep each size from 1 to 256"));
    } else if !row.is_multiple_of(16) {
        return Err(format!("its window has rows of {row} bytes; make them a multiple of 16"));
    } else if swizzle != Swizzle::None && row > span.into() {
        return Err(format!(
            "its window has rows of {row} bytes; with this swizzle, use at most {span}"
        ));
    }
    layout.window.iter_mut().zip(window.iter().rev()).for_each(|(to, &size)| *to = size as u32);
    layout.swizzle = MapLayout::swizzle_over(span);
    layout.data_type = MapLayout::data_type(&element.form, bytes as u8);
    Ok(layout)
}

macro_rules! properties {
    ($($map:ident $(.$inner:ident)?: $access:ident),*) => {$(
        impl<T, const D: usize> $map<'_, T, D> {
            /// The size of each of the array's axes, outermost first.
            pub fn shape(&self) -> [usize; D] {
                self$(.$inner)?.view.shape()
            }

            /// The elements of one copy along each axis.
            pub fn window(&self) -> [usize; D] {
                self$(.$inner)?.window
            }

            /// How a copy lies in shared memory.
            pub fn swizzle(&self) -> Swizzle {
                self$(.$inner)?.swizzle
            }

            pub(crate) fn encoded(&self) -> &EncodedMap {
                &self$(.$inner)?.encoded
            }

            pub(crate) fn claim(&self, name: &'static str) -> Claim<'_> {
                self$(.$inner)?.view.claim(name, Access::$access)
            }
        }

        impl<T, const D: usize> fmt::Debug for $map<'_, T, D> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "map of {:?} in windows of {:?}", self$(.$inner)?.view, self.window())
            }
        }
    )*};
}

properties!(TensorMap: Read, TensorMapMut.map: Write);
