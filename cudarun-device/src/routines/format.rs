//! Floats as integers. A float's *size* is its bits without the sign.

macro_rules! layout {
    ($name:ident, $ty:ident, $bits:ident, $fraction_bits:literal, $bias:literal) => {
        pub(super) struct $name;

        impl $name {
            pub(super) const FRACTION_BITS: u32 = $fraction_bits;
            pub(super) const SIGN: $bits = 1 << ($bits::BITS - 1);
            pub(super) const INFINITY: $bits = (2 * $bias + 1) << $fraction_bits;
            /// The exponent of a subnormal's last digit.
            const LEAST: i32 = 1 - $bias - $fraction_bits;

            pub(super) fn size(x: $ty) -> $bits {
                x.to_bits() & !Self::SIGN
            }

            pub(super) fn sign(x: $ty) -> $bits {
                x.to_bits() & Self::SIGN
            }

            /// `2^k`, which must be normal.
            pub(super) fn power(k: i32) -> $ty {
                $ty::from_bits(((k + $bias) as $bits) << $fraction_bits)
            }

            /// Whether it is the size of a number from `2^least` to under `2^most`.
            pub(super) fn is_within(size: $bits, least: i32, most: i32) -> bool {
                let start = Self::power(least).to_bits();
                size.wrapping_sub(start) < Self::power(most).to_bits() - start
            }

            /// `(digits, k)` such that a finite size stands for `digits * 2^k`.
            pub(super) fn unpack(size: $bits) -> ($bits, i32) {
                let above = ((size >> $fraction_bits) as i32 - 1).max(0);
                (size - ((above as $bits) << $fraction_bits), Self::LEAST + above)
            }

            /// The same for one that is not zero, but with a whole float that is normal.
            pub(super) fn spread(size: $bits) -> ($ty, i32) {
                let (digits, k) = Self::unpack(size);
                (digits as $ty, k)
            }

            /// The size nearest to `(near + rest) * 2^k`. `near` is normal, and is that sum, rounded.
            pub(super) fn scale(near: $ty, rest: $ty, k: i32) -> $bits {
                let (digits, own_k) = Self::unpack(Self::size(near));
                let spare = $bits::BITS - 2 - $fraction_bits;
                // The rest decides a tie, if it must be rounded again to a subnormal.
                let is_less = (Self::sign(near) != Self::sign(rest)) as $bits;
                let odd = (digits << spare).wrapping_sub(is_less) | 1;
                let digits = if rest == 0.0 { digits << spare } else { odd };
                // What is just below a power of two rounds as that does.
                Self::round(digits.max(Self::SIGN >> 1), own_k + k - spare as i32)
            }

            /// The size nearest to `digits * 2^k`. The top bit of `digits` is clear, and the next is set. Their last bit
            /// may stand for any that were cut off.
            pub(super) fn round(digits: $bits, k: i32) -> $bits {
                let spare = ($bits::BITS - 2 - $fraction_bits) as i32;
                let above = k + spare - Self::LEAST;
                let shift = (spare - above.min(0)) as u32;
                let half = (1 as $bits).wrapping_shl(shift - 1);
                let is_odd = digits.wrapping_shr(shift) & 1;
                let kept = digits.wrapping_add(half - 1 + is_odd).wrapping_shr(shift);
                // The leading digit adds one to the exponent's field, and a carry out of it another.
                let field = (above.max(0).min(2 * $bias) as $bits) << $fraction_bits;
                if shift < $bits::BITS { field.wrapping_add(kept).min(Self::INFINITY) } else { 0 }
            }
        }
    };
}

layout!(Single, f32, u32, 23, 127);
layout!(Double, f64, u64, 52, 1023);
