//! What only the vectors of integers have.

use super::vectors::*;

/// The parts' own method, with a vector of type `$other`.
macro_rules! each_part {
    ($other:ident $fields:tt $($name:ident)*) => { $(total!($name $other $fields);)* };
}

macro_rules! total {
    ($name:ident $other:ident [$($field:ident)*]) => {
        pub fn $name(self, other: $other) -> Self {
            Self::new($(self.$field.$name(other.$field)),*)
        }
    };
}

macro_rules! each_checked {
    ($other:ident $fields:tt $($name:ident)*) => { $(checked!($name $other $fields);)* };
}

macro_rules! checked {
    ($name:ident $other:ident [$($field:ident)*]) => {
        pub fn $name(self, other: $other) -> Option<Self> {
            Some(Self::new($(self.$field.$name(other.$field)?),*))
        }
    };
}

macro_rules! integer {
    ($ty:ident $unsigned:ident [$($field:ident)*]) => {
        impl $ty {
            each_part!($ty [$($field)*] wrapping_add wrapping_sub wrapping_mul wrapping_div
                saturating_add saturating_sub saturating_mul saturating_div);
            each_checked!($ty [$($field)*] checked_add checked_sub checked_mul checked_div);

            fn gaps(self, other: Self) -> $unsigned {
                $unsigned::new($(self.$field.abs_diff(other.$field)),*)
            }

            pub fn manhattan_distance(self, other: Self) -> u32 {
                self.gaps(other).element_sum()
            }

            pub fn checked_manhattan_distance(self, other: Self) -> Option<u32> {
                let gaps = self.gaps(other);
                Some(0u32)$(.and_then(|sum| sum.checked_add(gaps.$field)))*
            }

            pub fn chebyshev_distance(self, other: Self) -> u32 {
                self.gaps(other).max_element()
            }
        }
    };
}

macro_rules! integers {
    ($($signed:ident $unsigned:ident $fields:tt)*) => {$(
        integer!($signed $unsigned $fields);
        integer!($unsigned $unsigned $fields);

        impl $signed {
            each_part!($unsigned $fields wrapping_add_unsigned wrapping_sub_unsigned
                saturating_add_unsigned saturating_sub_unsigned);
            each_checked!($unsigned $fields checked_add_unsigned checked_sub_unsigned);
        }

        impl $unsigned {
            each_part!($signed $fields wrapping_add_signed saturating_add_signed);
            each_checked!($signed $fields checked_add_signed);
        }
    )*};
}

integers!(IVec2 UVec2 [x y] IVec3 UVec3 [x y z] IVec4 UVec4 [x y z w]);
