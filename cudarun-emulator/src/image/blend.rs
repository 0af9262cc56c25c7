//! From the bits of one channel to what a texture gives, with an H100's roundings.

use super::{Class, Footprint, Image};
use crate::float::Format;
use crate::lanes::{low_bits, sign_extend};

/// The bits that a filter keeps below the last one of its largest texel.
const GUARD_BITS: i32 = 4;

impl Image {
    fn integer(&self, bits: u64) -> i64 {
        match self.class {
            Class::Signed => sign_extend(bits, self.channel_bytes as u32 * 8),
            _ => bits as i64,
        }
    }

    /// An integer of so many bytes, as a fraction of the largest.
    fn fraction(&self, value: i64, bytes: usize) -> u32 {
        let largest = low_bits(bytes as u32 * 8 - u32::from(self.class == Class::Signed));
        (value as f32 / largest as f32).max(-1.0).to_bits()
    }

    /// A channel that no filter touches.
    pub(crate) fn convert(&self, bits: u64, promotes: bool) -> u32 {
        match (self.class, self.channel_bytes) {
            (Class::Float, 2) => widen(bits),
            (_, 4) => bits as u32,
            (_, bytes) if promotes => self.fraction(self.integer(bits), bytes),
            _ => self.integer(bits) as u32,
        }
    }

    /// The weighted sum of one channel of each corner.
    pub(crate) fn blend(&self, footprint: &Footprint, corners: [u64; 8]) -> u32 {
        let weighted = corners.iter().zip(footprint.weights);
        let sum =
            || weighted.clone().map(|(&bits, weight)| self.integer(bits) * weight).sum::<i64>();
        // Integers are blended as 16 bits, to which 8 are stretched.
        match (self.class, self.channel_bytes) {
            (Class::Float, 2) => widen(blend_floats(Format::F16, footprint, corners)),
            (Class::Float, _) => {
                let corners = corners.map(|bits| Format::F32.flush(bits));
                blend_floats(Format::F32, footprint, corners) as u32
            }
            (Class::Unsigned, 1) => self.fraction((sum() * 257 + 128) >> 8, 2),
            (Class::Signed, 1) => self.fraction(sum() + (((sum() >> 4) * 257 + 1024) >> 11), 2),
            _ => self.fraction((sum() + 128) >> 8, 2),
        }
    }
}

/// An `f16` as an `f32`. A NaN keeps its payload.
fn widen(bits: u64) -> u32 {
    match Format::F16.is_nan(bits) {
        true => ((bits >> 15 << 31) | 0x7f80_0000 | (bits & 0x3ff) << 13) as u32,
        false => (Format::F16.to_f64(bits) as f32).to_bits(),
    }
}

/// Each step is exact in an `f64`, so only the hardware's own roundings show.
fn blend_floats(format: Format, footprint: &Footprint, corners: [u64; 8]) -> u64 {
    let values = corners.map(|bits| format.to_f64(bits));
    let plain_sum: f64 = footprint.corners().map(|corner| values[corner]).sum();
    if !plain_sum.is_finite() {
        return if plain_sum.is_nan() { format.nan() } else { format.nearest(plain_sum) };
    }
    let precision = format.fraction_bits as i32;
    let least = exponent(format.to_f64(1 << precision));
    let unit = |exponent: i32| 2f64.powi(exponent - precision);

    // Each layer along z is cut to the bits of its largest texel.
    let layers = [0..4, 4..8].map(|layer| {
        let weighted = layer.filter(|&corner| footprint.weights[corner] != 0);
        let largest = weighted.clone().map(|corner| exponent(values[corner])).fold(least, i32::max);
        let step = unit(largest - GUARD_BITS);
        let term =
            |corner: usize| (values[corner] / step).trunc() * footprint.weights[corner] as f64;
        (weighted.map(term).sum::<f64>() * step / 256.0, largest)
    });
    // The two are then aligned by whole groups of four bits.
    let common = (layers[0].1.max(layers[1].1) - 1).div_euclid(4) * 4 + 1;
    let step = unit(common - GUARD_BITS - 8);
    let sum: f64 = layers.iter().map(|layer| (layer.0 / step).floor() * step).sum();

    if sum == 0.0 {
        let is_negative = footprint.corners().all(|corner| corners[corner] == format.sign());
        return if is_negative { format.sign() } else { 0 };
    }
    // Ties go away from zero. Only an `f16` may be subnormal.
    let step = unit(if format == Format::F16 { exponent(sum).max(least) } else { exponent(sum) });
    let rounded = (sum / step).round() * step;
    let is_flushed = format == Format::F32 && exponent(rounded) < least;
    format.nearest(if is_flushed { 0.0 * rounded } else { rounded })
}

fn exponent(value: f64) -> i32 {
    (value.to_bits() >> 52 & 0x7ff) as i32 - 1023
}
