//! Methods that shorten the reference to a slice.

use core::mem::take;

use crate::corelib::Methods;
use crate::corelib::ops::{RangeFrom, RangeTo, RangeToInclusive};

/// A range with one end.
pub trait OneSided {
    const IS_FRONT: bool;

    fn middle(range: Self) -> Option<usize>;
}

macro_rules! one_sided {
    ($($name:ident $is_front:literal |$range:ident| $middle:expr;)*) => {$(
        impl OneSided for $name<usize> {
            const IS_FRONT: bool = $is_front;

            fn middle($range: Self) -> Option<usize> {
                $middle
            }
        }
    )*};
}

one_sided! {
    RangeFrom false |range| Some(range.start);
    RangeTo true |range| Some(range.end);
    RangeToInclusive true |range| range.end.checked_add(1);
}

macro_rules! methods {
    ($split_at:ident $split_first:ident $split_last:ident: $part:ident $first:ident $last:ident $($mut:tt)?) => {
        impl<'a, T> Methods<&'a $($mut)? [T]> {
            pub fn $part<R: OneSided>(this: &mut &'a $($mut)? [T], range: R) -> Option<&'a $($mut)? [T]> {
                let middle = R::middle(range).filter(|middle| *middle <= this.len())?;
                let (front, back) = take(this).$split_at(middle);
                let (taken, kept) = if R::IS_FRONT { (front, back) } else { (back, front) };
                *this = kept;
                Some(taken)
            }

            pub fn $first(this: &mut &'a $($mut)? [T]) -> Option<&'a $($mut)? T> {
                let (first, rest) = take(this).$split_first()?;
                *this = rest;
                Some(first)
            }

            pub fn $last(this: &mut &'a $($mut)? [T]) -> Option<&'a $($mut)? T> {
                let (last, rest) = take(this).$split_last()?;
                *this = rest;
                Some(last)
            }
        }
    };
}

methods!(split_at split_first split_last: split_off split_off_first split_off_last);
methods!(split_at_mut split_first_mut split_last_mut: split_off_mut split_off_first_mut split_off_last_mut mut);
