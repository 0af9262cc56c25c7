//! Tensor maps, which tell a bulk tensor copy how a tensor lies in memory.
//!
//! A map is opaque, so the emulator's 128 bytes are its own, and mean nothing to a GPU.

mod decoded;

pub(crate) use decoded::{Row, TensorMap};

use crate::Address;
use crate::error::{Error, ErrorKind, Result};

/// The size of a map.
pub const BYTES: usize = 128;
const MAX_RANK: usize = 5;

/// What a map starts with.
const MARK: u64 = u64::from_le_bytes(*b"emulated");

/// Each `CUtensorMapDataType` that an H100 has, as the PTX type that it is stored as, and its bytes.
const DATA_TYPES: [(&str, u8); 13] = [
    ("u8", 1),
    ("u16", 2),
    ("u32", 4),
    ("s32", 4),
    ("u64", 8),
    ("s64", 8),
    ("f16", 2),
    ("f32", 4),
    ("f64", 8),
    ("bf16", 2),
    ("f32", 4),
    ("f32", 4),
    ("f32", 4),
];
const FIRST_FLOAT: u32 = 6;

/// The parameters of `cuTensorMapEncodeTiled`. Each list starts with the innermost dimension, and each
/// enumeration has the driver's number.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tiled<'a> {
    /// A `CUtensorMapDataType`.
    pub data_type: u32,
    /// Where the tensor starts.
    pub address: Address,
    /// Its elements along each dimension.
    pub dimensions: &'a [u64],
    /// The bytes from one element to the next, along each dimension but the innermost.
    pub strides: &'a [u64],
    /// The elements that one copy passes along each dimension.
    pub box_dimensions: &'a [u32],
    /// The elements from one that it copies to the next, along each dimension.
    pub element_strides: &'a [u32],
    /// A `CUtensorMapInterleave`.
    pub interleave: u32,
    /// A `CUtensorMapSwizzle`.
    pub swizzle: u32,
    /// A `CUtensorMapL2promotion`.
    pub l2_promotion: u32,
    /// A `CUtensorMapFloatOOBfill`.
    pub fill: u32,
}

/// Makes a map, as `cuTensorMapEncodeTiled` does.
///
/// # Errors
///
/// `InvalidLaunch` for what the driver refuses, and `Unsupported` for an interleaved layout.
pub fn encode_tiled(tiled: &Tiled<'_>) -> Result<[u8; BYTES]> {
    if let Some(flaw) = tiled.flaw() {
        return Err(Error::new(ErrorKind::InvalidLaunch, format!("a tensor map needs {flaw}")));
    }
    if tiled.interleave != 0 {
        let message = "the emulator has no interleaved tensor maps; use a GPU for this kernel";
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    let rank = tiled.dimensions.len();
    let kinds = [rank as u32, tiled.data_type, tiled.swizzle, tiled.fill];
    let mut words = [0; BYTES / 8];
    words[..3].copy_from_slice(&[
        MARK,
        tiled.address,
        u32::from_le_bytes(kinds.map(|kind| kind as u8)).into(),
    ]);
    for axis in 0..rank {
        words[3 + axis] = tiled.dimensions[axis]
            | u64::from(tiled.box_dimensions[axis]) << 40
            | u64::from(tiled.element_strides[axis]) << 56;
    }
    words[3 + MAX_RANK..][..rank - 1].copy_from_slice(tiled.strides);
    Ok(std::array::from_fn(|byte| words[byte / 8].to_le_bytes()[byte % 8]))
}

impl Tiled<'_> {
    /// What it lacks, to follow "needs".
    fn flaw(&self) -> Option<String> {
        let Self { address, dimensions, strides, box_dimensions, element_strides, .. } = *self;
        let (rank, span) = (dimensions.len(), 16 << self.swizzle.min(3));
        let Some(&(_, size)) = DATA_TYPES.get(self.data_type as usize) else {
            return Some(format!("a data type from 0 to 12, and has {}", self.data_type));
        };
        let row = box_dimensions.first().map_or(0, |&side| u64::from(side) * u64::from(size));
        Some(if !(1..=MAX_RANK).contains(&rank) {
            format!("1 to {MAX_RANK} dimensions, and has {rank}")
        } else if [strides.len() + 1, box_dimensions.len(), element_strides.len()] != [rank; 3] {
            format!("{} strides, and {rank} box dimensions and element strides", rank - 1)
        } else if self.interleave > 2 || self.swizzle > 3 || self.l2_promotion > 3 || self.fill > 1
        {
            "an interleave, a swizzle, a promotion and a fill that an H100 has".into()
        } else if !address.is_multiple_of(16) {
            format!("an address that is a multiple of 16, and has {address:#x}")
        } else if dimensions.iter().any(|side| !(1..=1 << 32).contains(side)) {
            format!("dimensions from 1 to 2^32, and has {dimensions:?}")
        } else if strides.iter().any(|stride| stride % 16 != 0 || stride >> 40 != 0) {
            format!("strides that are multiples of 16 bytes below 2^40, and has {strides:?}")
        } else if box_dimensions.iter().any(|side| !(1..=256).contains(side)) {
            format!("box dimensions from 1 to 256, and has {box_dimensions:?}")
        } else if element_strides.iter().any(|stride| !(1..=8).contains(stride)) {
            format!("element strides from 1 to 8, and has {element_strides:?}")
        } else if self.fill != 0 && self.data_type < FIRST_FLOAT {
            "a type of floats to fill with NaN".into()
        } else if self.interleave != 0 {
            return None;
        } else if row % 16 != 0 {
            format!("a box whose rows are a multiple of 16 bytes, and has rows of {row}")
        } else if self.swizzle != 0 && row > span {
            format!("a box whose rows fit its swizzle of {span} bytes, and has rows of {row}")
        } else {
            return None;
        })
    }
}
