//! A map as a copy reads it.

use super::{BYTES, DATA_TYPES, MARK, MAX_RANK, Tiled, encode_tiled};
use crate::Address;
use crate::float::{Format, Rounding};

/// The NaN that fills each 16 bits past a tensor's edge, if the map asks for one.
const NAN_FILL: u32 = 0x7FF7_7FF7;
const FIRST_TF32: u32 = 11;
const FLUSHING: [u32; 2] = [10, 12];

pub(crate) struct TensorMap {
    address: Address,
    data_type: u32,
    swizzle: u32,
    fills_with_nan: bool,
    /// From the innermost.
    axes: Vec<Axis>,
}

struct Axis {
    len: u64,
    stride: u64,
    /// The elements that a box has, and the distance between them.
    count: u64,
    step: u64,
}

/// The part of a box's row that is inside the tensor.
#[derive(Clone, Copy, Default)]
pub(crate) struct Row {
    pub address: Address,
    /// The bytes of the row before it.
    pub skipped: usize,
    pub bytes: usize,
}

impl TensorMap {
    /// `None` unless [`encode_tiled`] gives these bytes.
    pub fn decode(bytes: &[u8; BYTES]) -> Option<Self> {
        let words: Vec<_> = bytes.as_chunks().0.iter().map(|&it| u64::from_le_bytes(it)).collect();
        let [rank, data_type, swizzle, fill] = (words[2] as u32).to_le_bytes().map(u32::from);
        let rank =
            Some(rank as usize).filter(|rank| words[0] == MARK && (1..=MAX_RANK).contains(rank))?;
        let packed = &words[3..][..rank];
        let tiled = Tiled {
            data_type,
            address: words[1],
            dimensions: &packed.iter().map(|word| word & ((1 << 40) - 1)).collect::<Vec<_>>(),
            strides: &words[3 + MAX_RANK..][..rank - 1],
            box_dimensions: &packed
                .iter()
                .map(|word| (word >> 40) as u16 as u32)
                .collect::<Vec<_>>(),
            element_strides: &packed.iter().map(|word| (word >> 56) as u32).collect::<Vec<_>>(),
            swizzle,
            fill,
            ..Tiled::default()
        };
        encode_tiled(&tiled).ok().filter(|again| again == bytes)?;
        let axis = |index: usize| {
            let step = if index == 0 { 1 } else { tiled.element_strides[index].into() };
            Axis {
                len: tiled.dimensions[index],
                stride: index.checked_sub(1).map_or(0, |outer| tiled.strides[outer]),
                count: u64::from(tiled.box_dimensions[index]).div_ceil(step),
                step,
            }
        };
        let axes = (0..rank).map(axis).collect();
        Some(Self { address: words[1], data_type, swizzle, fills_with_nan: fill != 0, axes })
    }

    pub fn rank(&self) -> usize {
        self.axes.len()
    }

    /// Its elements' type, as PTX spells it.
    pub fn ty(&self) -> &'static str {
        DATA_TYPES[self.data_type as usize].0
    }

    /// Whether a reduction takes its subnormals for zeros.
    pub fn flushes(&self) -> bool {
        FLUSHING.contains(&self.data_type)
    }

    pub fn element_bytes(&self) -> usize {
        DATA_TYPES[self.data_type as usize].1.into()
    }

    pub fn row_bytes(&self) -> usize {
        self.axes[0].count as usize * self.element_bytes()
    }

    pub fn box_bytes(&self) -> u64 {
        self.axes.iter().map(|axis| axis.count).product::<u64>() * self.element_bytes() as u64
    }

    /// The bytes within which it swizzles. No row takes up fewer in shared memory.
    pub fn span(&self) -> usize {
        16 << self.swizzle
    }

    /// The word that a load gives past the tensor's edge.
    pub fn fill(&self) -> u32 {
        if self.fills_with_nan { NAN_FILL } else { 0 }
    }

    /// What a load makes of a word of the tensor.
    pub fn loaded(&self, word: u32) -> u32 {
        if self.data_type < FIRST_TF32 {
            return word;
        }
        (Format::TF32.encode(Format::F32.decode(word.into()), Rounding::Nearest) as u32) << 13
    }

    /// The rows of the box that starts at `corner`.
    pub fn rows(&self, corner: &[i32]) -> Vec<Row> {
        let (size, inner) = (self.element_bytes() as i64, &self.axes[0]);
        let start = i64::from(corner[0]);
        let (first, end) = (start.max(0), (start + inner.count as i64).min(inner.len as i64));
        let row = |mut index: u64| {
            let mut address = self.address.wrapping_add_signed(first * size);
            for (axis, &start) in self.axes.iter().zip(corner).skip(1) {
                let at = (index % axis.count * axis.step).checked_add_signed(start.into())?;
                address =
                    address.wrapping_add((at < axis.len).then_some(at)?.wrapping_mul(axis.stride));
                index /= axis.count;
            }
            let [skipped, bytes] =
                [first - start, end - first].map(|count| (count * size) as usize);
            (first < end).then_some(Row { address, skipped, bytes })
        };
        let count: u64 = self.axes[1..].iter().map(|axis| axis.count).product();
        (0..count).map(|index| row(index).unwrap_or_default()).collect()
    }
}
