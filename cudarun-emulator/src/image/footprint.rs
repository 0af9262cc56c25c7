//! The texels that a sample takes, and their weights.
//!
//! NVIDIA documents only that a weight has 8 bits. The roundings here are an H100's.

use super::{AddressMode, Image, Sampler};

/// A whole texel, in the steps that a position and a weight have.
pub(super) const ONE: i64 = 256;

/// The corners of a cube of texels. Bits 0, 1 and 2 of a corner's number tell its side along x, y and z.
pub(crate) struct Footprint {
    /// Where each is in the array. One in the border is nowhere.
    pub offsets: [Option<usize>; 8],
    /// They add up to [`ONE`].
    pub(super) weights: [i64; 8],
    /// The axes along which the sample lies between two texels, as bits.
    between: usize,
}

impl Footprint {
    pub fn of(image: &Image, sampler: &Sampler, at: [f32; 3]) -> Self {
        let positions = [0, 1, 2].map(|axis| match axis < image.rank {
            true => position(at[axis], image.sizes, sampler, axis),
            false => 0,
        });
        let [x, y, z] = positions.map(|position| position & (ONE - 1));
        let mut weights = [0; 8];
        // A weight is split along z, then x, and then y, so that no rounding changes the sum.
        for (layer, whole) in weights.chunks_mut(4).zip([ONE - z, z]) {
            let right = (whole * x + 128) >> 8;
            let left = whole - right;
            let (far_left, far_right) = ((left * y + 127) >> 8, (right * y + 128) >> 8);
            layer.copy_from_slice(&[left - far_left, right - far_right, far_left, far_right]);
        }
        let offsets = std::array::from_fn(|corner| {
            let [x, y, z] = [0, 1, 2].map(|axis| {
                let index = (positions[axis] >> 8) + (corner >> axis & 1) as i64;
                texel(index, image.sizes[axis] as i64, sampler.modes[axis])
            });
            Some(image.row(y?, z?) + x? * image.channels * image.channel_bytes)
        });
        let between = usize::from(x != 0) | usize::from(y != 0) << 1 | usize::from(z != 0) << 2;
        Self { offsets, weights, between }
    }

    /// The corners that take part. A weight may round to zero, and its texel's NaN still shows.
    pub(super) fn corners(&self) -> impl Iterator<Item = usize> {
        (0..8).filter(|corner| corner & !self.between == 0)
    }
}

/// How far a coordinate lies past the centre of the first texel. With no filter it is at a centre.
fn position(coordinate: f32, sizes: [usize; 3], sampler: &Sampler, axis: usize) -> i64 {
    let size = sizes[axis] as i64;
    // From here on a float is an even integer, so no mode tells a larger one apart.
    const FAR: f64 = (1 << 24) as f64;
    let is_zero = coordinate.is_nan() || coordinate.is_subnormal();
    let mut texels = if is_zero { 0.0 } else { f64::from(coordinate).clamp(-FAR, FAR) };
    if sampler.is_normalized {
        let steps = f64::from(1 << normalized_bits(sizes, axis));
        texels = (texels * steps).floor() / steps * size as f64;
    }
    let position = match sampler.is_linear {
        true => (texels * ONE as f64 + 0.5).floor() as i64 - ONE / 2,
        false => texels.floor() as i64 * ONE,
    };
    match sampler.modes[axis] {
        AddressMode::Clamp => position.clamp(0, (size - 1) * ONE),
        _ => position,
    }
}

/// The bits that a normalized coordinate keeps below its point. A large array has more.
fn normalized_bits([width, height, depth]: [usize; 3], axis: usize) -> u32 {
    match if axis == 2 { 0 } else { width.max(height) } {
        65537.. => 23,
        side if side > 8192 || depth > 2300 => 22,
        _ => 21,
    }
}

/// The texel that stands for an index, unless the border does.
fn texel(index: i64, size: i64, mode: AddressMode) -> Option<usize> {
    let inside = match mode {
        AddressMode::Wrap => index.rem_euclid(size),
        AddressMode::Clamp => index.clamp(0, size - 1),
        AddressMode::Mirror => {
            let within_two = index.rem_euclid(2 * size);
            within_two.min(2 * size - 1 - within_two)
        }
        AddressMode::Border => Some(index).filter(|index| (0..size).contains(index))?,
    };
    Some(inside as usize)
}
