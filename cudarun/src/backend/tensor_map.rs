//! What a tensor map tells the GPU's copy engine, TMA, about an array.

use cudarun_ptx::tiles::{MAP_BYTES, MAX_RANK};

use super::Address;
use crate::data::Form;

/// A tensor map as a kernel takes it. Only the backend that made it knows what its bytes mean.
pub(crate) type EncodedMap = [u8; MAP_BYTES];

/// The driver's limit on a stride, in bytes.
const STRIDE_LIMIT: u64 = 1 << 40;

/// All that a map encodes, in the driver's terms. Each list starts at the innermost axis.
///
/// Every map is tiled, has no interleaving, takes each element, and reads zeros past the edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MapLayout {
    pub address: Address,
    /// A `CUtensorMapDataType`.
    pub data_type: u8,
    /// A `CUtensorMapSwizzle`.
    pub swizzle: u8,
    pub rank: u8,
    pub sizes: [u64; MAX_RANK],
    /// In bytes, from the second axis on.
    pub strides: [u64; MAX_RANK - 1],
    /// The elements of one copy.
    pub window: [u32; MAX_RANK],
}

/// Why an array can have no map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unmappable {
    Empty,
    Address,
    /// The axis, counted from the outermost.
    Stride(usize),
}

impl MapLayout {
    /// `CU_TENSOR_MAP_L2_PROMOTION_L2_128B`
    pub const L2_PROMOTION: u8 = 2;

    /// A map of unsigned elements, with no swizzle, that copies one of them at a time. `sizes` and `strides`
    /// start at the outermost axis, count elements, and have 1 to [`MAX_RANK`] axes and one fewer.
    pub fn of_array(
        address: Address,
        element_bytes: u8,
        sizes: &[u64],
        strides: &[u64],
    ) -> Result<Self, Unmappable> {
        if sizes.contains(&0) {
            return Err(Unmappable::Empty);
        }
        if !address.is_multiple_of(16) {
            return Err(Unmappable::Address);
        }
        let (rank, data_type) = (sizes.len(), Self::data_type(&Form::Unsigned, element_bytes));
        let mut layout = Self {
            address,
            data_type,
            swizzle: 0,
            rank: rank as u8,
            sizes: [1; MAX_RANK],
            strides: [0; MAX_RANK - 1],
            window: [1; MAX_RANK],
        };
        layout.sizes[0] = sizes[rank - 1];
        let mut span = layout.sizes[0].saturating_mul(element_bytes.into());
        for (inner, axis) in (0..rank - 1).rev().enumerate() {
            let stride = match sizes[axis] {
                // No step is ever taken along it, but the driver checks its stride all the same.
                1 => span.min(STRIDE_LIMIT - 16).next_multiple_of(16),
                _ => strides[axis].saturating_mul(element_bytes.into()),
            };
            if !stride.is_multiple_of(16) || stride >= STRIDE_LIMIT {
                return Err(Unmappable::Stride(axis));
            }
            (layout.sizes[inner + 1], layout.strides[inner]) = (sizes[axis], stride);
            span = span.max(stride.saturating_mul(sizes[axis]));
        }
        Ok(layout)
    }

    /// The `CUtensorMapDataType` of an element of 1, 2, 4 or 8 bytes. Only a copy that also adds goes by more than the size.
    pub fn data_type(form: &Form, bytes: u8) -> u8 {
        match (form, bytes) {
            (Form::Signed, 4) => 3,
            (Form::Signed, 8) => 5,
            (Form::Float, 2) => 6,
            (Form::Float, 4) => 7,
            (Form::Float, 8) => 8,
            (Form::BrainFloat, 2) => 9,
            (_, 8) => 4,
            _ => bytes / 2,
        }
    }

    /// The `CUtensorMapSwizzle` over 32, 64 or 128 bytes, or none for 16.
    pub const fn swizzle_over(bytes: u8) -> u8 {
        (bytes / 16).ilog2() as u8
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_axes_are_reversed_and_the_strides_become_bytes() {
        let layout = MapLayout::of_array(32, 2, &[3, 5, 7], &[8, 64]).unwrap();
        assert_eq!((layout.sizes, layout.strides), ([7, 5, 3, 1, 1], [128, 16, 0, 0]));
    }

    #[test]
    fn the_stride_of_an_axis_of_one_does_not_matter() {
        let layout = MapLayout::of_array(0, 2, &[1, 4, 1, 7], &[u64::MAX, 24, 7]).unwrap();
        assert_eq!(layout.strides, [16, 48, 192, 0]);
        let vast = MapLayout::of_array(0, 8, &[1, 1 << 30, 2], &[1, 1 << 30]).unwrap();
        assert_eq!(vast.strides[1], STRIDE_LIMIT - 16);
    }

    #[test]
    fn an_array_that_the_driver_would_refuse_has_none() {
        for (address, sizes, stride, flaw) in [
            (0, [0, 8], 8, Unmappable::Empty),
            (0, [8, 0], 8, Unmappable::Empty),
            (8, [8, 8], 8, Unmappable::Address),
            (0, [8, 8], 12, Unmappable::Stride(0)),
            (0, [8, 8], 1 << 39, Unmappable::Stride(0)),
            (0, [8, 8], 1 << 63, Unmappable::Stride(0)),
        ] {
            assert_eq!(MapLayout::of_array(address, 2, &sizes, &[stride]), Err(flaw));
        }
    }
}
