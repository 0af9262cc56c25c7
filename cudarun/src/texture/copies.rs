//! Copies between a block of an array and a shaped view.

use super::{Array, Texel, xyz};
use crate::backend::{ArrayCopy, Attribute};
use crate::error::{Error, Result};
use crate::memory::copy::Side;
use crate::memory::{ShapedView, ShapedViewMut};
use crate::ordering::{Access, Claim, Command};
use crate::stream::Stream;

impl Stream {
    /// Copies all of `from` into the block of `to` whose first texel is at `corner`.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the block passes the array's edge, or the array is
    /// on another device.
    #[doc(alias = "cuMemcpy3DAsync")]
    pub fn copy_to_array<T: Texel, const D: usize>(
        &self,
        from: ShapedView<'_, T, D>,
        to: &mut Array<T, D>,
        corner: [usize; D],
    ) -> Result<()> {
        check_block(to, corner, from.shape())?;
        if self.copy_texels(from, to, corner, true)? {
            return Ok(());
        }
        let mut packed = self.zeros(from.len())?;
        self.copy_shaped(from, packed.shaped_mut(from.shape()))?;
        self.copy_texels(packed.shaped(from.shape()), to, corner, true).map(drop)
    }

    /// Fills `to` with the block of `from` whose first texel is at `corner`.
    ///
    /// # Errors
    ///
    /// As for [`Stream::copy_to_array`].
    pub fn copy_from_array<T: Texel, const D: usize>(
        &self,
        from: &Array<T, D>,
        corner: [usize; D],
        to: ShapedViewMut<'_, T, D>,
    ) -> Result<()> {
        check_block(from, corner, to.shape())?;
        if self.copy_texels(to.as_view(), from, corner, false)? {
            return Ok(());
        }
        let packed = self.zeros(to.len())?;
        self.copy_texels(packed.shaped(to.shape()), from, corner, false)?;
        self.copy_shaped(packed.shaped(to.shape()), to)
    }

    /// Returns false, with nothing queued, unless the view is near and its rows lie as the driver wants them.
    fn copy_texels<T: Texel, const D: usize>(
        &self,
        view: ShapedView<'_, T, D>,
        array: &Array<T, D>,
        corner: [usize; D],
        is_to_array: bool,
    ) -> Result<bool> {
        let Some(memory) = view.allocation().filter(|_| !view.is_empty()) else { return Ok(true) };
        let device = &self.context().device;
        let is_near = match memory.side(device, self.active_capture().is_some())? {
            Side::Plain(home) => std::ptr::eq(home, &**device),
            side => matches!(side, Side::Pinned),
        };
        let (sizes @ [width, height, depth], [_, row, layer]) =
            (xyz(view.shape(), 1), xyz(view.strides(), 0));
        let row = if height == 1 { width } else { row };
        let layer = if depth == 1 { row.saturating_mul(height) } else { layer };
        let (pitch, most) =
            (row * size_of::<T>(), device.call(|it| it.attribute(Attribute::MAX_PITCH))?);
        if !is_near
            || row < width
            || layer % row != 0
            || layer / row < height
            || pitch > most as usize
        {
            return Ok(false);
        }

        let (corner, memory, layer_rows) = (xyz(corner, 0), view.address(), layer / row);
        let copy = ArrayCopy { corner, sizes, memory, pitch, layer_rows, is_to_array };
        let texels = |name, access| Claim::new(name, Some(&array.memory), access);
        let (verb, mut claims) = match is_to_array {
            true => {
                let to = texels("to", Access::Write).replacing(view.shape() == array.shape());
                ("copy_to_array", [view.claim("from", Access::Read), to])
            }
            false => {
                let to = view.claim("to", Access::Write).replacing(view.is_whole());
                ("copy_from_array", [texels("from", Access::Read), to])
            }
        };
        self.submit(Command::Verb(verb), &mut claims, |backend, stream| {
            let images = backend.images().expect("it made the array");
            images.copy_texels(stream, array.storage.raw(), &copy)
        })?;
        Ok(true)
    }
}

fn check_block<T: Texel, const D: usize>(
    array: &Array<T, D>,
    corner: [usize; D],
    block: [usize; D],
) -> Result<()> {
    if (0..D).any(|axis| corner[axis].saturating_add(block[axis]) > array.shape()[axis]) {
        return Err(Error::invalid(format!(
            "a block of shape {block:?} at {corner:?} passes the edge of {array:?}; slice the view"
        )));
    }
    Ok(())
}
