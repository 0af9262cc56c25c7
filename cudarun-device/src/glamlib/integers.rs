//! What only the vectors of integers have.

use core::hash::{Hash, Hasher};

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
    ($ty:ident $unsigned:ident $size:ident [$($field:ident)*]) => {
        impl $ty {
            each_part!($ty [$($field)*] wrapping_add wrapping_sub wrapping_mul wrapping_div
                saturating_add saturating_sub saturating_mul saturating_div);
            each_checked!($ty [$($field)*] checked_add checked_sub checked_mul checked_div);

            fn gaps(self, other: Self) -> $unsigned {
                $unsigned::new($(self.$field.abs_diff(other.$field)),*)
            }

            pub fn manhattan_distance(self, other: Self) -> $size {
                self.gaps(other).element_sum()
            }

            pub fn checked_manhattan_distance(self, other: Self) -> Option<$size> {
                let gaps = self.gaps(other);
                Some(0)$(.and_then(|sum: $size| sum.checked_add(gaps.$field)))*
            }

            pub fn chebyshev_distance(self, other: Self) -> $size {
                self.gaps(other).max_element()
            }
        }

        impl Eq for $ty {}

        impl Hash for $ty {
            fn hash<H: Hasher>(&self, state: &mut H) {
                $(Hash::hash(&self.$field, state);)*
            }
        }
    };
}

macro_rules! pairs {
    ($size:ident $($signed:ident $unsigned:ident $fields:tt)*) => {$(
        integer!($signed $unsigned $size $fields);
        integer!($unsigned $unsigned $size $fields);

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

macro_rules! kinds {
    ($($part:ident $two:ident $three:ident $four:ident $size:ident $u2:ident $u3:ident $u4:ident)*) => {
        $(pairs!($size $two $u2 [x y] $three $u3 [x y z] $four $u4 [x y z w]);)*
    };
}

with_integers!(kinds);
