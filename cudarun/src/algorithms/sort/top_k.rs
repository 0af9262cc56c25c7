//! The greatest few of many keys.
//!
//! The keys are cut into chunks. The best k keys lie in the k chunks that have the best maxima, so it takes one
//! reading of the keys, a sort of the maxima, and a sort of those chunks. Both sorts have about √(nk) keys.

use super::super::Count;
use super::super::checks::same_len;
use super::super::scratch::unwritten;
use super::indices::{Indices, counting};
use super::order::{Bits, Order, by_width};
use super::records::Keys;
use super::{SortKey, numbers, require_indexable};
use crate::error::{Error, Result};
use crate::{Buffer, Slice, Stream};

/// A warp reads a chunk.
const LEAST_CHUNK: usize = 32;
/// Up to so many keys, one sort is sooner than several shorter ones.
const FEW_KEYS: usize = super::merge::short::WINDOW;

/// Writes the greatest elements of `x` to `values`, and their places in `x` to `indices`. It takes as many as those hold.
///
/// The greatest comes first, and of equal ones the first in `x`. Floats compare as by `total_cmp`, so a positive NaN
/// is greater than any number. Where few are wanted, it takes little longer than reading `x`.
///
/// ```
/// # let gpu = cudarun::Gpu::auto()?;
/// let scores = gpu.upload(&[0.5f32, 2.0, -1.0, 2.0, 1.0])?;
/// let (mut best, mut places) = (gpu.zeros(3)?, gpu.zeros::<u32>(3)?);
/// cudarun::algorithms::top_k(&gpu, &scores, &mut best, &mut places)?;
/// assert_eq!((best.to_vec()?, places.to_vec()?), (vec![2.0, 2.0, 1.0], vec![1, 3, 4]));
/// # cudarun::Result::<()>::Ok(())
/// ```
///
/// # Errors
///
/// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if `values` and `indices` differ in length or are longer
/// than `x`, or if an `I` cannot hold every index of `x`.
pub fn top_k<K: SortKey, I: Count>(
    stream: &Stream,
    x: &Slice<K>,
    values: &mut Slice<K>,
    indices: &mut Slice<I>,
) -> Result<()> {
    same_len("top_k", ("indices", indices.len()), ("values", values.len()))?;
    require_indexable::<I>("top_k", x.len())?;
    let (k, len) = (values.len(), x.len());
    if k > len {
        return Err(Error::invalid(format!(
            "`top_k` cannot take {k} elements from {len}; pass shorter `values` and `indices`, \
             such as views from `slice_mut(..{len})`"
        )));
    }
    if k == 0 {
        return Ok(());
    }
    let (values, indices) = (&mut values.cast_mut()?, &mut indices.cast_mut()?);
    first(stream, &Keys::of(x, true), &x.cast()?, k, values, indices)
}

/// Writes the first `k` keys in their order, and their indices.
fn first(
    stream: &Stream,
    keys: &Keys,
    x: &Slice<u8>,
    k: usize,
    values: &mut Slice<u8>,
    indices: &mut Slice<u8>,
) -> Result<()> {
    let (len, index_size) = (keys.len, indices.len() / k);
    let (sorted_indices, sorted) = match keys.as_numbers(x) {
        Some(order) if len > FEW_KEYS && 2 * LEAST_CHUNK * k <= len => {
            let (mut indices, mut best) =
                by_width!(keys.size, candidates(stream, x, order, k, index_size))?;
            numbers::sort(stream, (&mut best, keys.size), &mut indices, order, None)?;
            (indices, Some(best))
        }
        _ => keys.sorted_indices(stream, x, index_size, None)?,
    };
    let best = sorted_indices.slice(..indices.len());
    let sorted = match sorted {
        Some(sorted) => sorted,
        None => Indices::new(&best, index_size)?.gather(stream, x, keys.size, 0..keys.size)?,
    };
    stream.copy(&sorted.slice(..values.len()), values)?;
    stream.copy(&best, indices)
}

/// The indices and the keys of the best `k` chunks, in the order that they have in `x`.
fn candidates<K: Bits>(
    stream: &Stream,
    x: &Slice<u8>,
    order: Order,
    k: usize,
    index_size: usize,
) -> Result<(Buffer<u8>, Buffer<u8>)> {
    let (x, width) = (x.cast::<K>()?, size_of::<K>());
    // A chunk's number has 32 bits.
    let size = (x.len() / k).isqrt().max(x.len() >> 31).next_multiple_of(LEAST_CHUNK);
    let count = x.len().div_ceil(size);
    let unsigned = |mask| Order { flip_negative: 0, shift: 0, mask, flip: 0 };

    let (mut best, mut chunks) = (unwritten(stream, count * width)?, counting(stream, count, 4)?);
    chunked::best_of_chunks(stream.over(32 * count), &x, size, order, &mut best.cast_mut()?)?;
    numbers::sort(stream, (&mut best, width), &mut chunks, unsigned(order.mask), None)?;
    let mut chunks = chunks.slice_mut(..4 * k);
    let by_number = unsigned(count.next_power_of_two() as u64 - 1);
    numbers::sort(stream, (&mut chunks, 4), &mut unwritten(stream, 0)?, by_number, None)?;

    let mut keys = unwritten(stream, k * size * width)?;
    let mut indices = unwritten(stream, k * size * index_size)?;
    chunked::copy_chunks(
        stream.fitted(),
        &x,
        (&chunks.cast()?, size),
        order,
        &mut keys.cast_mut()?,
        (&mut indices.cast_mut()?, index_size == 8),
    )?;
    Ok((indices, keys))
}

#[crate::kernels(uses(super::order::bits))]
mod chunked {
    use super::super::order::bits::{Bits, Order};

    /// Gives each chunk the least number that `order` makes of its keys.
    #[kernel(block = 128, K = [u8, u16, u32, u64])]
    pub fn best_of_chunks<K: Bits>(x: &[K], size: usize, order: Order, best: &mut [K]) {
        let (chunk, lane) = (thread::index() / 32, warp::lane() as usize);
        if chunk >= best.len() {
            return;
        }
        let mut least = K::truncated(u64::MAX);
        let keys = &x[chunk * size..x.len().min((chunk + 1) * size)];
        for &key in keys.iter().skip(lane).step_by(32) {
            least = least.min(order.apply(key));
        }
        least = warp::reduce(least, K::min);
        if lane == 0 {
            best[chunk] = least;
        }
    }

    /// The keys that fill up the last chunk follow all others, so they are never among the best.
    #[kernel(K = [u8, u16, u32, u64])]
    pub fn copy_chunks<K: Bits>(
        x: &[K],
        (chunks, size): (&[u32], usize),
        order: Order,
        keys: &mut [K],
        (indices, is_wide): (&mut [u32], bool),
    ) {
        for (place, key) in grid::each(keys) {
            let index = chunks[place / size] as usize * size + place % size;
            *key = x.get(index).copied().unwrap_or(order.decode(K::truncated(u64::MAX)));
            if is_wide {
                (indices[2 * place], indices[2 * place + 1]) = (index as u32, (index >> 32) as u32);
            } else {
                indices[place] = index as u32;
            }
        }
    }
}
