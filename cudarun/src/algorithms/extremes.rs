//! The least and the greatest element, and where they are.
//!
//! One kernel serves all four for all the types of a width. It turns each element's bits into a key, and finds the
//! first of the least keys.

use super::checks::one_element;
use super::parts::{reducing, tiling};
use super::{reduction, scratch};
use crate::error::Result;
use crate::{Slice, Stream, kernels};

/// The types that have a least and a greatest: the integers and the floats.
///
/// A NaN is passed over unless all are NaN, as by [`f32::min`]. `0.0` and `-0.0` are equal.
pub trait Ordered: sealed::Sealed {}

#[kernels(uses(tiling, reducing))]
mod kernel {
    use cudarun::DeviceCopy;
    use cudarun::device::Number;
    use reducing::block_total;
    use std::marker::PhantomData;
    use std::ops::{BitAnd, BitXor};
    use tiling::{Monoid, THREADS, rank};

    /// How the bits of a type become keys.
    #[derive(Clone, Copy, Debug)]
    pub struct Order<K> {
        /// The sign bit, if there is one.
        pub sign: K,
        /// Any greater bits are a negative float's.
        pub last_plain: K,
        /// A greater magnitude is a NaN's.
        pub infinity: K,
        /// All ones, to find the greatest.
        pub reversal: K,
        /// An element with the greatest key.
        pub worst: K,
    }

    /// The index is in halves, so that a key of 32 bits needs no padding.
    #[derive(Clone, Copy, Debug, DeviceCopy)]
    #[repr(C)]
    pub struct Best<K> {
        key: K,
        index: [u32; 2],
    }

    struct First<K>(PhantomData<K>);

    impl<K: Number> Monoid for First<K> {
        type Value = Best<K>;

        /// If no key is less, then all are equal, and the first is at 0.
        fn identity() -> Best<K> {
            Best { key: K::MAX, index: [0; 2] }
        }

        fn join(earlier: Best<K>, later: Best<K>) -> Best<K> {
            if later.key < earlier.key { later } else { earlier }
        }
    }

    #[kernel(block = THREADS, (K, V) = [(u8, 16), (u16, 16), (u32, 16), (u64, 8), (u128, 4)])]
    pub fn find_extreme<K: Number + BitAnd<Output = K> + BitXor<Output = K>, const V: usize>(
        x: &[K],
        order: Order<K>,
        tiles: u32,
        earlier: Option<&[Best<K>]>,
        totals: Option<&mut [Best<K>]>,
        value: Option<&mut [K]>,
        index: Option<&mut [usize]>,
    ) {
        let keyed = |bits: K, index: usize| {
            let key = if bits > order.last_plain { K::ZERO - bits } else { bits ^ order.sign };
            let is_nan = bits & (K::MAX ^ order.sign) > order.infinity;
            let key = if is_nan { K::MAX } else { key ^ order.reversal };
            Best { key, index: [index as u32, (index >> 32) as u32] }
        };
        let best = block_total::<First<K>, K, V, 1>(x, tiles, earlier, order.worst, keyed);
        let at = best.index[0] as usize | (best.index[1] as usize) << 32;
        if rank() != 0 {
        } else if let Some(totals) = totals {
            totals[block::idx().x as usize] = best;
        } else if let Some(value) = value {
            value[0] = if at < x.len() { x[at] } else { order.worst };
        } else if let Some(index) = index {
            index[0] = at;
        }
    }
}

mod sealed {
    use crate::error::Result;
    use crate::{DeviceCopy, Slice, Stream};

    pub enum Wanted<'a, T> {
        Value(&'a mut Slice<T>),
        Index(&'a mut Slice<usize>),
    }

    pub trait Sealed: DeviceCopy {
        fn find_extreme(
            stream: &Stream,
            x: &Slice<Self>,
            is_max: bool,
            out: Wanted<'_, Self>,
        ) -> Result<()>;
    }
}

use sealed::Wanted;

/// `$order` gives a type's `sign`, `last_plain` and `infinity`, and its worst elements for `min` and for `max`.
macro_rules! ordered {
    ($ty:ty, $bits:ty, $share:literal, $order:expr) => {
        impl Ordered for $ty {}

        impl sealed::Sealed for $ty {
            #[inline]
            fn find_extreme(
                stream: &Stream,
                x: &Slice<Self>,
                is_max: bool,
                out: Wanted<'_, Self>,
            ) -> Result<()> {
                let (sign, last_plain, infinity, worst): ($bits, $bits, $bits, [$bits; 2]) = $order;
                let (reversal, worst) = if is_max { (!0, worst[1]) } else { (0, worst[0]) };
                let (x, order) =
                    (x.cast()?, kernel::Order { sign, last_plain, infinity, reversal, worst });
                let (mut value, mut index) = match out {
                    Wanted::Value(value) => (Some(value.cast_mut()?), None),
                    Wanted::Index(index) => (None, Some(index)),
                };
                reduction::run(
                    stream,
                    x.len(),
                    tiling::THREADS * $share,
                    |launch, tiles, earlier, totals| {
                        let (value, index) = (value.as_deref_mut(), index.as_deref_mut());
                        kernel::find_extreme::<$bits, $share>(
                            launch, &x, order, tiles, earlier, totals, value, index,
                        )
                    },
                )
            }
        }
    };
}

macro_rules! integers {
    ($($bits:ty, $share:literal: $($ty:ty)*;)*) => {$($(
        ordered!($ty, $bits, $share, {
            let [least, greatest] = [<$ty>::MIN, <$ty>::MAX].map(|it| <$bits>::from_ne_bytes(it.to_ne_bytes()));
            (least, !0, !0, [greatest, least])
        });
    )*)*};
}

macro_rules! floats {
    ($($bits:ty, $share:literal: $($ty:ty)*;)*) => {$($(
        ordered!($ty, $bits, $share, {
            let plain = <$bits>::MAX >> 1;
            (!plain, plain, <$ty>::INFINITY.to_bits(), [<$ty>::NAN.to_bits(); 2])
        });
    )*)*};
}

integers! {
    u8, 16: u8 i8;
    u16, 16: u16 i16;
    u32, 16: u32 i32;
    u64, 8: u64 i64 usize isize;
    u128, 4: u128 i128;
}
floats! { u32, 16: f32; u64, 8: f64; }
#[cfg(feature = "half")]
floats! { u16, 16: half::f16 half::bf16; }

/// The least element, or `None` if there are none. It waits for the result.
pub fn min<T: Ordered>(stream: &Stream, x: &Slice<T>) -> Result<Option<T>> {
    let least = scratch::awaited(stream, "min", |out| min_into(stream, x, out))?;
    Ok((!x.is_empty()).then_some(least))
}

/// The greatest element, or `None` if there are none. It waits for the result.
pub fn max<T: Ordered>(stream: &Stream, x: &Slice<T>) -> Result<Option<T>> {
    let greatest = scratch::awaited(stream, "max", |out| max_into(stream, x, out))?;
    Ok((!x.is_empty()).then_some(greatest))
}

/// The index of the first of the least elements, or `None` if there are none. It waits for the result.
#[doc(alias("position_min", "min_element"))]
pub fn argmin<T: Ordered>(stream: &Stream, x: &Slice<T>) -> Result<Option<usize>> {
    let index = scratch::awaited(stream, "argmin", |out| argmin_into(stream, x, out))?;
    Ok((!x.is_empty()).then_some(index))
}

/// The index of the first of the greatest elements, or `None` if there are none. It waits for the result.
#[doc(alias("position_max", "max_element"))]
pub fn argmax<T: Ordered>(stream: &Stream, x: &Slice<T>) -> Result<Option<usize>> {
    let index = scratch::awaited(stream, "argmax", |out| argmax_into(stream, x, out))?;
    Ok((!x.is_empty()).then_some(index))
}

/// Like [`min`], but it leaves the result in the one element of `out`, and does not wait. For an empty `x` that is an
/// integer's `MAX`, or a NaN.
pub fn min_into<T: Ordered>(stream: &Stream, x: &Slice<T>, out: &mut Slice<T>) -> Result<()> {
    one_element("min_into", ("out", out.len()))?;
    T::find_extreme(stream, x, false, Wanted::Value(out))
}

/// Like [`max`], but it leaves the result in the one element of `out`, and does not wait. For an empty `x` that is an
/// integer's `MIN`, or a NaN.
pub fn max_into<T: Ordered>(stream: &Stream, x: &Slice<T>, out: &mut Slice<T>) -> Result<()> {
    one_element("max_into", ("out", out.len()))?;
    T::find_extreme(stream, x, true, Wanted::Value(out))
}

/// Like [`argmin`], but it leaves the result in the one element of `out`, and does not wait. For an empty `x` that is 0.
pub fn argmin_into<T: Ordered>(
    stream: &Stream,
    x: &Slice<T>,
    out: &mut Slice<usize>,
) -> Result<()> {
    one_element("argmin_into", ("out", out.len()))?;
    T::find_extreme(stream, x, false, Wanted::Index(out))
}

/// Like [`argmax`], but it leaves the result in the one element of `out`, and does not wait. For an empty `x` that is 0.
pub fn argmax_into<T: Ordered>(
    stream: &Stream,
    x: &Slice<T>,
    out: &mut Slice<usize>,
) -> Result<()> {
    one_element("argmax_into", ("out", out.len()))?;
    T::find_extreme(stream, x, true, Wanted::Index(out))
}
