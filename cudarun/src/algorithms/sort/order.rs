//! A key as the kernels see it: an unsigned integer, and masks that turn it into one with the right order.
//! So all the keys of one width share their kernels, in both directions.

pub(super) use bits::{Bits, Digit, Order};

#[crate::kernels]
pub(super) mod bits {
    use std::ops::{BitAnd, BitXor, Shr};

    use cudarun::DeviceCopy;

    pub trait Bits:
        DeviceCopy + Ord + BitAnd<Output = Self> + BitXor<Output = Self> + Shr<u32, Output = Self>
    {
        fn truncated(bits: u64) -> Self;

        fn low_word(self) -> u32;

        /// With `bits` inverted if the highest bit is set. That one is not among them, so this is its own inverse.
        fn flip_if_negative(self, bits: u64) -> Self;
    }

    macro_rules! widths {
        ($($ty:ident $signed:ident;)*) => {$(
            #[allow(clippy::unnecessary_cast)]
            impl Bits for $ty {
                fn truncated(bits: u64) -> Self {
                    bits as Self
                }

                fn low_word(self) -> u32 {
                    self as u32
                }

                fn flip_if_negative(self, bits: u64) -> Self {
                    self ^ ((self as $signed >> ($ty::BITS - 1)) as Self & bits as Self)
                }
            }
        )*};
    }

    widths! {
        u8 i8;
        u16 i16;
        u32 i32;
        u64 i64;
    }

    #[derive(Clone, Copy)]
    pub struct Order {
        /// The bits to invert in a negative key: those of a float's magnitude.
        pub flip_negative: u64,
        /// The lowest bit that counts.
        pub shift: u32,
        /// The bits that count, from that one on.
        pub mask: u64,
        /// Those of them to invert in every key.
        pub flip: u64,
    }

    impl Order {
        /// A number whose counted bits are in this order.
        pub fn encode<K: Bits>(self, key: K) -> K {
            key.flip_if_negative(self.flip_negative) ^ K::truncated(self.flip << self.shift)
        }

        pub fn decode<K: Bits>(self, number: K) -> K {
            (number ^ K::truncated(self.flip << self.shift)).flip_if_negative(self.flip_negative)
        }

        /// The number that `key` is sorted by.
        pub fn apply<K: Bits>(self, key: K) -> K {
            (self.encode(key) >> self.shift) & K::truncated(self.mask)
        }
    }

    /// The byte that a pass of the radix sort goes by. A key's digit is taken as it lies in memory, which is cheap,
    /// and only the digits' counts are put in order.
    #[derive(Clone, Copy)]
    pub struct Digit {
        pub shift: u32,
        pub mask: u8,
        pub flip: u8,
        pub flip_negative: u8,
        /// What the pass inverts in each negative key. A float's first pass inverts all its lower bytes, and
        /// its last pass puts them back.
        pub toggle: u64,
    }

    impl Digit {
        pub fn of<K: Bits>(self, key: K) -> usize {
            ((key >> self.shift).low_word() & self.mask as u32) as usize
        }

        /// The digit that has this place in the order.
        pub fn nth(self, place: u8) -> usize {
            (place ^ self.flip).flip_if_negative(self.flip_negative as u64) as usize
        }

        /// A key whose digit no other follows.
        pub fn last<K: Bits>(self) -> K {
            K::truncated((self.nth(self.mask) as u64) << self.shift)
        }
    }
}

impl Order {
    /// How many passes a radix sort takes.
    pub(super) fn digits(self) -> u32 {
        self.mask.count_ones().div_ceil(8)
    }

    /// Past the last digit, all keys are equal.
    pub(super) fn digit(self, number: u32) -> Digit {
        let (bit, last) = (8 * number, self.digits() - 1);
        if number > last {
            return Digit { shift: 0, mask: 0, flip: 0, flip_negative: 0, toggle: 0 };
        }
        let lower_bytes = self.flip_negative & !(u64::MAX << (8 * last));
        Digit {
            shift: self.shift + bit,
            mask: (self.mask >> bit) as u8,
            flip: (self.flip >> bit) as u8,
            flip_negative: if number == last { (self.flip_negative >> bit) as u8 } else { 0 },
            toggle: if number == 0 || number == last { lower_bytes } else { 0 },
        }
    }
}

/// Calls a function whose one type parameter is the [`Bits`] of so many bytes.
macro_rules! by_width {
    ($bytes:expr, $function:ident $arguments:tt) => {
        match $bytes {
            1 => $function::<u8> $arguments,
            2 => $function::<u16> $arguments,
            4 => $function::<u32> $arguments,
            _ => $function::<u64> $arguments,
        }
    };
}

pub(super) use by_width;
