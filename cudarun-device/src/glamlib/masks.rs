//! The vectors of `bool`s that comparisons give.

macro_rules! masks {
    ($($ty:ident $make:ident [$len:literal] { $($field:ident $index:literal)* })*) => {$(
        #[derive(Clone, Copy, Default, PartialEq, Eq)]
        pub struct $ty {
            $(pub $field: bool),*
        }

        pub const fn $make($($field: bool),*) -> $ty {
            $ty { $($field),* }
        }

        impl $ty {
            pub const FALSE: Self = Self::splat(false);
            pub const TRUE: Self = Self::splat(true);

            pub const fn new($($field: bool),*) -> Self {
                Self { $($field),* }
            }

            pub const fn splat(all: bool) -> Self {
                Self { $($field: all),* }
            }

            pub const fn from_array(parts: [bool; $len]) -> Self {
                Self { $($field: parts[$index]),* }
            }

            pub fn bitmask(self) -> u32 {
                $((self.$field as u32) << $index)|*
            }

            pub fn any(self) -> bool {
                $(self.$field)|*
            }

            pub fn all(self) -> bool {
                $(self.$field)&*
            }

            pub fn test(self, index: usize) -> bool {
                assert!(index < $len, "index out of bounds");
                self.bitmask() >> index & 1 == 1
            }

            pub fn set(&mut self, index: usize, value: bool) {
                assert!(index < $len, "index out of bounds");
                *self = Self { $($field: if index == $index { value } else { self.$field }),* };
            }
        }

        from! {
            [bool; $len], $ty, |parts| Self::from_array(parts);
            $ty, [bool; $len], |mask| [$(mask.$field),*];
            $ty, [u32; $len], |mask| [$((mask.$field as u32).wrapping_neg()),*];
        }

        binary!(BitAnd bitand: $ty $ty -> $ty, |a, b| $ty::new($(a.$field & b.$field),*));
        binary!(BitOr bitor: $ty $ty -> $ty, |a, b| $ty::new($(a.$field | b.$field),*));
        binary!(BitXor bitxor: $ty $ty -> $ty, |a, b| $ty::new($(a.$field ^ b.$field),*));
        unary!(Not not: $ty, |a| $ty::new($(!a.$field),*));
        assigning!($ty: BitAnd bitand BitAndAssign bitand_assign BitOr bitor BitOrAssign bitor_assign
            BitXor bitxor BitXorAssign bitxor_assign);
    )*};
}

masks! {
    BVec2 bvec2 [2] { x 0 y 1 }
    BVec3 bvec3 [3] { x 0 y 1 z 2 }
    BVec3A bvec3a [3] { x 0 y 1 z 2 }
    BVec4 bvec4 [4] { x 0 y 1 z 2 w 3 }
    BVec4A bvec4a [4] { x 0 y 1 z 2 w 3 }
}
