//! Each block counts in shared memory, and then adds its counts to the result.

use super::super::parts::tiling;

#[crate::kernels(uses(tiling))]
pub(super) mod counting {
    use cudarun::device::Number;
    use tiling::{load, rank};

    pub const THREADS: usize = 512;
    /// How many neighbours a thread loads.
    pub const SHARE: usize = 4;
    pub const BYTE_SHARE: usize = 16;

    pub enum Counts<'a> {
        Narrow(&'a mut [u32]),
        Wide(&'a mut [u64]),
    }

    impl Counts<'_> {
        fn add(&mut self, bin: usize, count: u32) {
            match self {
                Self::Narrow(counts) => _ = atomic::add(&mut counts[bin], count),
                Self::Wide(counts) => _ = atomic::add(&mut counts[bin], count.into()),
            }
        }
    }

    /// The bins of the integers from `first` to `last` above it.
    #[derive(Clone, Copy, Debug)]
    pub struct IntegerBins<T> {
        pub first: T,
        pub last: u64,
        pub bins: u64,
        /// The bins for each integer, with the fraction in units of 2^-64 and rounded up.
        pub whole: u64,
        pub fraction: u64,
    }

    #[derive(Clone, Copy, Debug)]
    pub struct FloatBins {
        pub least: f64,
        /// The greatest value that counts.
        pub greatest: f64,
        pub width: f64,
        pub bins: usize,
    }

    impl<T: Number + Into<u64>> IntegerBins<T> {
        fn bin(self, value: T) -> Option<usize> {
            let Self { first, last, bins, whole, fraction } = self;
            let product = |a: u64, b: u64| u128::from(a) * u128::from(b);
            let above: u64 = (value - first).into();
            let mut bin = above * whole;
            if fraction != 0 {
                // The rounding makes it at most one too many.
                bin += (product(above, fraction) >> 64) as u64;
                bin -= u64::from(product(bin, last) + u128::from(bin) > product(above, bins));
            }
            (above <= last).then_some(bin as usize)
        }
    }

    /// The bins that shared memory has no room for are counted straight in the result.
    fn count<T: Number>(x: &[T], mut counts: Counts, bin: impl Fn(T) -> Option<usize>) {
        let own = dynamic_shared::<u32>();
        #[unroll(1)]
        for first in (thread::index() * SHARE..x.len()).step_by(grid::threads() * SHARE) {
            let [items] = load::<T, SHARE, 1>(x, first, T::ZERO);
            for (k, item) in items.into_iter().enumerate() {
                match bin(item).filter(|_| k < x.len() - first) {
                    Some(bin) if bin < own.len() => _ = atomic::add(&mut own[bin], 1),
                    Some(bin) => counts.add(bin, 1),
                    None => {}
                }
            }
        }
        block::sync();
        #[unroll(1)]
        for bin in (rank()..own.len()).step_by(THREADS) {
            if own[bin] != 0 {
                counts.add(bin, own[bin]);
            }
        }
    }

    #[kernel(block = THREADS, T = [u16, u32, u64])]
    pub fn count_integers<T: Number + Into<u64>>(x: &[T], bins: IntegerBins<T>, counts: Counts) {
        count(x, counts, |value| bins.bin(value));
    }

    /// It counts each value, and only then finds its bin.
    #[kernel(block = THREADS)]
    pub fn count_bytes(x: &[u8], bins: IntegerBins<u8>, mut counts: Counts) {
        let (own, step) = (shared::<[u32; 256]>(), grid::threads() * BYTE_SHARE);
        #[unroll(1)]
        for first in (thread::index() * BYTE_SHARE..x.len()).step_by(step) {
            let [items] = load::<u8, BYTE_SHARE, 1>(x, first, 0);
            for item in items {
                atomic::add(&mut own[usize::from(item)], 1);
            }
            if x.len() - first < BYTE_SHARE {
                // That many zeros were padding.
                atomic::sub(&mut own[0], (first + BYTE_SHARE - x.len()) as u32);
            }
        }
        block::sync();
        if let Some(bin) = bins.bin(rank() as u8).filter(|_| rank() < 256 && own[rank()] != 0) {
            counts.add(bin, own[rank() % 256]);
        }
    }

    macro_rules! floats {
        ($($(#[$attribute:meta])* $name:ident: $ty:ty;)*) => {$(
            $(#[$attribute])*
            #[kernel(block = THREADS)]
            pub fn $name(x: &[$ty], bins: FloatBins, counts: Counts) {
                count(x, counts, |value| float_bin(value.into(), bins));
            }
        )*};
    }

    floats! {
        count_f32: f32;
        count_f64: f64;
        #[cfg(feature = "half")] count_f16: half::f16;
        #[cfg(feature = "half")] count_bf16: half::bf16;
    }

    fn float_bin(
        value: f64,
        FloatBins { least, greatest, width, bins }: FloatBins,
    ) -> Option<usize> {
        let bin = ((value - least) * bins as f64 / width) as usize;
        (least <= value && value <= greatest).then_some(bin.min(bins - 1))
    }
}
