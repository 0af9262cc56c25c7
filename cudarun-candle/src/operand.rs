//! A tensor as a kernel's argument.

use std::any::type_name;
use std::fmt;
use std::ops::Range;

use candle_core::{Layout, Tensor};
use cudarun::{Result, ShapedView, ShapedViewMut, Slice, View, ViewMut};

use crate::Element;
use crate::error::{invalid, unsupported};

/// One of a call's tensors.
#[derive(Clone, Copy)]
pub(crate) struct Operand<'a> {
    pub tensor: &'a Tensor,
    /// `input` or `output`, and its place among those.
    pub name: (&'static str, usize),
}

/// A tensor that a kernel may read. None of its methods copies anything.
///
/// Each fails with [`InvalidArgument`](cudarun::ErrorKind::InvalidArgument) unless `T` is the tensor's dtype.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub(crate) operand: Operand<'a>,
    /// From its first element to its last.
    pub(crate) bytes: &'a Slice<u8>,
}

/// A tensor that a kernel may also write, from [`update`](crate::update). Its methods are like those of [`Input`].
pub struct Output<'a> {
    pub(crate) operand: Operand<'a>,
    pub(crate) bytes: &'a mut Slice<u8>,
}

impl<'a> Input<'a> {
    /// Its elements in order, for a kernel's `&[T]`. It must be contiguous.
    pub fn slice<T: Element>(&self) -> Result<View<'a, T>> {
        self.operand.check_contiguous()?;
        self.elements()
    }

    /// Its `D` axes with their strides, for a kernel's `Shaped<T, D>`. Any axis but the last may be narrowed,
    /// permuted or broadcast, and the last may be narrowed.
    pub fn shaped<T: Element, const D: usize>(&self) -> Result<ShapedView<'a, T, D>> {
        let (shape, strides) = self.operand.axes(0)?;
        Ok(self.elements()?.strided(shape, strides))
    }

    /// Like [`Input::shaped`], with one more axis of size 1 at the end. That suits every layout, so a kernel reads a
    /// transposed matrix as `x[[row, col, 0]]`.
    pub fn with_unit_axis<T: Element, const D: usize>(&self) -> Result<ShapedView<'a, T, D>> {
        let (shape, strides) = self.operand.axes(1)?;
        Ok(self.elements()?.strided(shape, strides))
    }

    fn elements<T: Element>(&self) -> Result<View<'a, T>> {
        self.operand.check_dtype::<T>()?;
        self.bytes.cast()
    }
}

impl Output<'_> {
    /// Lends it for reading.
    pub fn as_input(&self) -> Input<'_> {
        Input { operand: self.operand, bytes: self.bytes }
    }

    /// Like [`Input::slice`], for a kernel's `&mut [T]`.
    pub fn slice_mut<T: Element>(&mut self) -> Result<ViewMut<'_, T>> {
        self.operand.check_contiguous()?;
        self.elements()
    }

    /// Like [`Input::shaped`], for a kernel's `ShapedMut<T, D>`.
    pub fn shaped_mut<T: Element, const D: usize>(&mut self) -> Result<ShapedViewMut<'_, T, D>> {
        let (shape, strides) = self.operand.axes(0)?;
        Ok(self.elements()?.into_strided(shape, strides))
    }

    /// Like [`Input::with_unit_axis`], for a kernel's `ShapedMut<T, D>`.
    pub fn with_unit_axis_mut<T: Element, const D: usize>(
        &mut self,
    ) -> Result<ShapedViewMut<'_, T, D>> {
        let (shape, strides) = self.operand.axes(1)?;
        Ok(self.elements()?.into_strided(shape, strides))
    }

    fn elements<T: Element>(&mut self) -> Result<ViewMut<'_, T>> {
        self.operand.check_dtype::<T>()?;
        self.bytes.cast_mut()
    }
}

impl<'a> Operand<'a> {
    pub fn layout(self) -> &'a Layout {
        self.tensor.layout()
    }

    pub fn is_empty(self) -> bool {
        self.tensor.dims().contains(&0)
    }

    /// From its first element to its last, in a storage of `len`. `Tensor::from_storage` does not check that.
    pub fn span(self, len: usize) -> Result<Range<usize>> {
        if self.is_empty() {
            return Ok(0..0);
        }
        let (layout, start) = (self.layout(), self.layout().start_offset());
        let axes = layout.dims().iter().zip(layout.stride());
        let reach = axes.map(|(size, stride)| (size - 1).saturating_mul(*stride));
        match reach.fold(start, usize::saturating_add) {
            last if last < len => Ok(start..last + 1),
            last => Err(invalid(format!(
                "{self} reaches element {last} of a storage that has {len}; check the shape that it was made with"
            ))),
        }
    }

    pub fn has_no_element(self) -> cudarun::Error {
        let dtype = self.tensor.dtype();
        unsupported(format!("{self} is {dtype:?}, which kernels have no type for; store it as U8"))
    }

    pub fn has_moved(self) -> cudarun::Error {
        invalid(format!("{self} has had its storage replaced by one on another kind of device"))
    }

    fn check_dtype<T: Element>(self) -> Result<()> {
        let dtype = self.tensor.dtype();
        if dtype == T::DTYPE {
            return Ok(());
        }
        Err(invalid(format!(
            "{self} is {dtype:?}, but the kernel takes `{}`; call `to_dtype(DType::{:?})` on it first",
            type_name::<T>(),
            T::DTYPE
        )))
    }

    fn check_contiguous(self) -> Result<()> {
        if self.is_empty() || self.layout().is_contiguous() {
            return Ok(());
        }
        Err(invalid(format!(
            "{self} is not contiguous, so it is no slice; call `contiguous` on it first, or have the \
             kernel take a `Shaped`"
        )))
    }

    /// Its sizes and strides, and then `extra` axes of size 1.
    fn axes<const D: usize>(self, extra: usize) -> Result<([usize; D], [usize; D])> {
        let (sizes, strides) = (self.layout().dims(), self.layout().stride());
        if sizes.len() + extra != D {
            return Err(invalid(format!(
                "{self} gives {} axes, but the kernel takes {D}; `reshape` it first",
                sizes.len() + extra
            )));
        }
        let shape: [usize; D] = std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1));
        // candle leaves any stride on an axis along which nothing steps.
        if shape[D - 1] > 1 && !self.is_empty() && strides[D - 1] != 1 {
            return Err(invalid(format!(
                "{self} has a last axis whose elements are not neighbours; call `contiguous` on it \
                 first, or use `with_unit_axis`"
            )));
        }
        let stride = |axis: usize| strides.get(axis).copied().filter(|_| axis < D - 1).unwrap_or(1);
        Ok((shape, std::array::from_fn(stride)))
    }
}

impl fmt::Display for Operand<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ((role, place), layout) = (self.name, self.layout());
        write!(f, "{role} {place} (shape {:?}, strides {:?})", layout.dims(), layout.stride())
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {:?}", self.operand, self.operand.tensor.dtype())
    }
}

impl fmt::Debug for Output<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_input().fmt(f)
    }
}
