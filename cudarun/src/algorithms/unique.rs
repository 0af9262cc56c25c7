//! Drops the elements that repeat the one before. It flags those that differ, and selects them.

use std::any::type_name;
use std::ops::{BitAnd, BitOr, Range};

use super::checks::one_element;
use super::{scratch, select};
use crate::data::{Form, Layout};
use crate::device::Number;
use crate::error::{Error, Result};
use crate::{Buffer, DeviceCopy, Slice, Stream, kernels};

#[kernels]
mod kernel {
    use cudarun::device::Number;
    use std::ops::{BitAnd, BitOr, Range};

    const THREADS: usize = 256;
    /// A thread compares so many elements, so that their loads overlap.
    pub const SHARE: usize = 4;

    /// An element is `stride` words, of which it compares those in `words`. Floats have an `infinity`.
    #[kernel(block = THREADS, W = [u8, u16, u32, u64])]
    pub fn flag_changes<W: Number + BitAnd<Output = W> + BitOr<Output = W>>(
        x: &[W],
        stride: usize,
        words: Range<usize>,
        infinity: Option<W>,
        is_first: bool,
        flags: &mut [u8],
    ) {
        let magnitude = if infinity.is_some() { W::MAX / (W::ONE + W::ONE) } else { W::MAX };
        let (infinity, len) = (infinity.unwrap_or(W::MAX), flags.len());
        let first = block::idx().x as usize * THREADS * SHARE + thread::idx().x as usize;
        let mut differs = [first == 0, false, false, false];
        #[unroll(1)]
        for word in words {
            for (k, differs) in differs.iter_mut().enumerate() {
                let index = (first + k * THREADS).min(len - 1);
                let (a, b) = (x[index * stride + word], x[(index.max(1) - 1) * stride + word]);
                *differs |=
                    ((a != b) | (a & magnitude > infinity)) & ((a | b) & magnitude != W::ZERO);
            }
        }
        for (k, differs) in differs.into_iter().enumerate() {
            if first + k * THREADS < len && (is_first || differs) {
                flags[first + k * THREADS] = u8::from(differs);
            }
        }
    }
}

/// Neighbouring fields that are compared alike: as floats of a size and an infinity, or else as bytes.
#[derive(Default)]
struct Fields {
    bytes: Range<usize>,
    float: Option<(usize, u64)>,
}

fn add_fields(layout: &Layout, at: usize, all: &mut Vec<Fields>) {
    let infinity = match (&layout.form, layout.size) {
        (&Form::Array(element, len), _) => {
            return (0..len).for_each(|i| add_fields(element, at + i * element.size, all));
        }
        (Form::Struct(fields), _) => {
            return fields.iter().for_each(|it| add_fields(it.layout, at + it.offset, all));
        }
        (Form::BrainFloat, _) => Some(0x7f80),
        (Form::Float, 2) => Some(0x7c00),
        (Form::Float, 4) => Some(f32::INFINITY.to_bits().into()),
        (Form::Float, 8) => Some(f64::INFINITY.to_bits()),
        _ => None,
    };
    let (end, float) = (at + layout.size, infinity.map(|bits| (layout.size, bits)));
    match all.last_mut() {
        Some(last) if last.bytes.end == at && last.float == float => last.bytes.end = end,
        _ => all.push(Fields { bytes: at..end, float }),
    }
}

/// A flag for each element that is not equal to the one before.
fn changes<T: DeviceCopy>(stream: &Stream, x: &Slice<T>) -> Result<Buffer<u8>> {
    let (mut all, mut flags) = (Vec::new(), scratch::unwritten(stream, x.len())?);
    add_fields(T::LAYOUT, 0, &mut all);
    all.extend(all.is_empty().then(Fields::default));
    for (index, fields) in all.iter().enumerate() {
        let Range { start, end } = fields.bytes;
        let alignment =
            1 << (x.address() as usize | size_of::<T>() | start | end | 8).trailing_zeros();
        let by_words = match fields.float.map_or(alignment, |(size, _)| size) {
            size if size > alignment => {
                return Err(Error::invalid(format!(
                    "`unique` cannot compare the floats of `{}`, which is packed; `cast` the \
                     buffers to arrays of `u8`, to compare their bytes",
                    type_name::<T>()
                )));
            }
            1 => by_words::<T, u8>,
            2 => by_words::<T, u16>,
            4 => by_words::<T, u32>,
            _ => by_words::<T, u64>,
        };
        by_words(stream, x, fields, index == 0, &mut flags)?;
    }
    Ok(flags)
}

fn by_words<T: DeviceCopy, W: Number + BitAnd<Output = W> + BitOr<Output = W> + TryFrom<u64>>(
    stream: &Stream,
    x: &Slice<T>,
    Fields { bytes, float }: &Fields,
    is_first: bool,
    flags: &mut Slice<u8>,
) -> Result<()> {
    let [stride, start, end] =
        [size_of::<T>(), bytes.start, bytes.end].map(|it| it / size_of::<W>());
    let infinity = float.and_then(|(_, bits)| W::try_from(bits).ok());
    let launch = stream.over(flags.len().div_ceil(kernel::SHARE));
    kernel::flag_changes(launch, &x.cast::<W>()?, stride, start..end, infinity, is_first, flags)
}

/// Copies the first of each run of equal elements to the start of `out`, as [`Vec::dedup`] would keep them. It waits,
/// and gives their number. To drop all repeats, sort `x` first.
///
/// Elements are compared field by field, as by a derived `PartialEq`. So `0.0` equals `-0.0`, and a NaN equals nothing.
///
/// # Errors
///
/// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `out` is too short for the elements that are kept, and it
/// is then unchanged. Also if `T` is a packed struct with a misaligned float.
#[doc(alias = "dedup")]
pub fn unique<T: DeviceCopy>(stream: &Stream, x: &Slice<T>, out: &mut Slice<T>) -> Result<usize> {
    scratch::may_wait(stream, "unique")?;
    select::awaited(stream, "unique", x, &changes(stream, x)?, out)
}

/// Like [`unique`], but it leaves the number in the one element of `count`, and does not wait. If `out` is too short,
/// reading it or `count` gives a [`KernelPanic`](crate::ErrorKind::KernelPanic).
pub fn unique_into<T: DeviceCopy>(
    stream: &Stream,
    x: &Slice<T>,
    out: &mut Slice<T>,
    count: &mut Slice<usize>,
) -> Result<()> {
    one_element("unique_into", ("count", count.len()))?;
    select::select_into(stream, x, &changes(stream, x)?, out, count)
}
