//! The traits of tuples, which have them up to 12 parts.

use super::clone::Clone;
use super::cmp::{Eq, Ord, Ordering, PartialEq, PartialOrd};
use super::convert::From;
use super::default::Default;
use super::hash::{Hash, Hasher};

impl Clone for () {
    fn clone(&self) {}
}

impl Default for () {
    fn default() {}
}

/// As in `core`, the last part answers with its own operator.
macro_rules! comparison {
    ($name:ident $asks_less:tt $($index:tt)*) => {
        fn $name(&self, other: &Self) -> bool {
            let [.., last] = [$($index),*];
            $(if $index == last {
                return PartialOrd::$name(&self.$index, &other.$index);
            }
            if let Some(holds) = PartialOrd::__decides(&self.$index, &other.$index, $asks_less) {
                return holds;
            })*
            false
        }
    };
}

macro_rules! tuples {
    ($($($part:ident $index:tt)*;)*) => {$(
        impl<$($part: Clone),*> Clone for ($($part,)*) {
            fn clone(&self) -> Self {
                ($(Clone::clone(&self.$index),)*)
            }
        }

        impl<$($part: Default),*> Default for ($($part,)*) {
            fn default() -> Self {
                ($(<$part as Default>::default(),)*)
            }
        }

        impl<$($part: PartialEq),*> PartialEq for ($($part,)*) {
            fn eq(&self, other: &Self) -> bool {
                $(PartialEq::eq(&self.$index, &other.$index))&&*
            }

            fn ne(&self, other: &Self) -> bool {
                $(PartialEq::ne(&self.$index, &other.$index))||*
            }
        }

        impl<$($part: Hash),*> Hash for ($($part,)*) {
            fn hash<S: Hasher>(&self, state: &mut S) {
                $(Hash::hash(&self.$index, state);)*
            }
        }

        impl<$($part: Eq),*> Eq for ($($part,)*) {}

        impl<$($part: PartialOrd),*> PartialOrd for ($($part,)*) {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                $(match PartialOrd::partial_cmp(&self.$index, &other.$index) {
                    Some(Ordering::Equal) => {}
                    order => return order,
                })*
                Some(Ordering::Equal)
            }

            comparison!(lt true $($index)*);
            comparison!(le true $($index)*);
            comparison!(gt false $($index)*);
            comparison!(ge false $($index)*);
        }

        impl<$($part: Ord),*> Ord for ($($part,)*) {
            fn cmp(&self, other: &Self) -> Ordering {
                $(match Ord::cmp(&self.$index, &other.$index) {
                    Ordering::Equal => {}
                    order => return order,
                })*
                Ordering::Equal
            }
        }
    )*};
}

/// Between a tuple of one type and an array.
macro_rules! arrays {
    ($($len:literal: $($name:ident $element:ident)*;)*) => {$(
        impl<T> From<[T; $len]> for ($($element,)*) {
            fn from([$($name),*]: [T; $len]) -> Self {
                ($($name,)*)
            }
        }

        impl<T> From<($($element,)*)> for [T; $len] {
            fn from(($($name,)*): ($($element,)*)) -> Self {
                [$($name),*]
            }
        }
    )*};
}

arrays! {
    1: a T;
    2: a T b T;
    3: a T b T c T;
    4: a T b T c T d T;
    5: a T b T c T d T e T;
    6: a T b T c T d T e T f T;
    7: a T b T c T d T e T f T g T;
    8: a T b T c T d T e T f T g T h T;
    9: a T b T c T d T e T f T g T h T i T;
    10: a T b T c T d T e T f T g T h T i T j T;
    11: a T b T c T d T e T f T g T h T i T j T k T;
    12: a T b T c T d T e T f T g T h T i T j T k T l T;
}

tuples! {
    A 0;
    A 0 B 1;
    A 0 B 1 C 2;
    A 0 B 1 C 2 D 3;
    A 0 B 1 C 2 D 3 E 4;
    A 0 B 1 C 2 D 3 E 4 F 5;
    A 0 B 1 C 2 D 3 E 4 F 5 G 6;
    A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7;
    A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8;
    A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9;
    A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10;
    A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11;
}
