//! An array is an allocation whose texels have no gaps.

use cudarun_emulator::image::{self, Class, Image, Sampler};

use super::{Emulator, to_error};
use crate::backend::{
    AddressMode, ArrayCopy, ArrayId, ArrayLayout, Backend, ChannelClass, Filter, Images, Rows,
    Sampling, StreamId,
};
use crate::error::Result;

impl Images for Emulator {
    fn create_array(&self, layout: &ArrayLayout) -> Result<ArrayId> {
        self.0.allocate(layout.bytes()).map(ArrayId).map_err(to_error)
    }

    fn destroy_array(&self, array: ArrayId) -> Result<()> {
        self.free(array.0)
    }

    fn create_object(
        &self,
        (array, layout): (ArrayId, &ArrayLayout),
        sampling: Option<Sampling>,
    ) -> Result<u64> {
        let &ArrayLayout { rank, sizes, class, channel_bytes, channels } = layout;
        let class = match class {
            ChannelClass::Unsigned => Class::Unsigned,
            ChannelClass::Signed => Class::Signed,
            ChannelClass::Float => Class::Float,
        };
        let sampler = sampling.map(|Sampling { filter, modes, is_normalized, promotes }| Sampler {
            is_linear: filter == Filter::Linear,
            is_normalized,
            promotes,
            modes: modes.map(|mode| match mode {
                AddressMode::Clamp => image::AddressMode::Clamp,
                AddressMode::Border => image::AddressMode::Border,
                AddressMode::Wrap => image::AddressMode::Wrap,
                AddressMode::Mirror => image::AddressMode::Mirror,
            }),
        });
        let image = Image { array: array.0, rank, sizes, class, channel_bytes, channels, sampler };
        Ok(self.0.create_image(image) as u64)
    }

    fn destroy_object(&self, handle: u64, _: Option<Sampling>) -> Result<()> {
        self.0.destroy_image(handle as usize);
        Ok(())
    }

    fn copy_texels(
        &self,
        stream: StreamId,
        (array, layout): (ArrayId, &ArrayLayout),
        copy: &ArrayCopy,
    ) -> Result<()> {
        let ([x, y, z], [width, height, depth]) = (copy.corner, copy.sizes);
        let (texel, [columns, rows, _]) = (layout.texel_bytes(), layout.sizes);
        (0..depth).try_for_each(|layer| {
            let first = ((z + layer) * rows + y) * columns + x;
            let texels = (array.0 + (first * texel) as u64, columns * texel);
            let memory = (copy.memory + (layer * copy.layer_rows * copy.pitch) as u64, copy.pitch);
            let (from, to) = if copy.is_to_array { (memory, texels) } else { (texels, memory) };
            self.copy_rows(stream, Rows { from, to, width: width * texel, height })
        })
    }
}
