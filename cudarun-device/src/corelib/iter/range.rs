//! Ranges of integers and characters as iterators.

use super::{DoubleEndedIterator, ExactSizeIterator, Iterator, trust};
use crate::corelib::ops::{Range, RangeFrom, RangeInclusive};
use crate::intrinsics::{is_proved, select};

/// What a range can count with. Its arithmetic wraps.
pub trait Step: Copy + PartialOrd {
    const FIRST: Self;
    /// Whether two of its values may be [far](Step::is_far) apart.
    const IS_WIDE: bool;
    /// Whether an endless range goes on past the type's end, and does not panic.
    const WRAPS: bool = true;

    /// Whether `end - start`, which must not be negative, is more than a `usize` holds.
    fn is_far(start: Self, end: Self) -> bool;
    /// That difference, or else `usize::MAX`.
    fn distance(start: Self, end: Self) -> usize;
    fn forward(start: Self, count: usize) -> Self;
    fn backward(start: Self, count: usize) -> Self;
    /// `count` on from `start`, or else some value that is not below `end`.
    fn forward_within(start: Self, count: usize, end: Self) -> Self;
    /// Whether `count` on from `start` is past the type's end.
    fn overflows(start: Self, count: usize) -> bool;
    /// Whether it is known not to be. The ranges of unsigned numbers show that without help.
    fn stays_small(start: Self, count: usize) -> bool;
}

macro_rules! steps {
    ($is_signed:literal: $($ty:ident)*) => {$(
        impl Step for $ty {
            const FIRST: Self = $ty::MIN;
            const IS_WIDE: bool = $ty::BITS > 64;

            fn is_far(start: Self, end: Self) -> bool {
                (end - start) as u128 > usize::MAX as u128
            }

            fn distance(start: Self, end: Self) -> usize {
                if Self::IS_WIDE && Self::is_far(start, end) {
                    return usize::MAX;
                }
                end as usize - start as usize
            }

            fn forward(start: Self, count: usize) -> Self {
                start + count as Self
            }

            fn backward(start: Self, count: usize) -> Self {
                start - count as Self
            }

            fn forward_within(start: Self, count: usize, end: Self) -> Self {
                if $is_signed {
                    let is_inside = Self::distance(start, end) > count;
                    return select(Self::stays_small(start, count) | is_inside, start + count as Self, end);
                }
                start.saturating_add(count.min($ty::MAX as usize) as Self)
            }

            fn stays_small(start: Self, count: usize) -> bool {
                let most = i32::MAX as Self & $ty::MAX;
                is_proved((count <= most as usize) & (start <= most - count as Self))
            }

            fn overflows(start: Self, count: usize) -> bool {
                let is_past = select(count == 1, start == $ty::MAX, Self::distance(start, $ty::MAX) < count);
                is_past & !($is_signed && Self::stays_small(start, count))
            }
        }
    )*};
}

steps!(true: i8 i16 i32 i64 i128 isize);
steps!(false: u8 u16 u32 u64 u128 usize);

/// `$near` is the end that items come from.
macro_rules! range_end {
    ($next:ident, $nth:ident, $advance:ident, $near:ident, $far:ident, $inward:ident) => {
        fn $advance(&mut self, count: usize) -> usize {
            let taken = count.min(self.size_hint().0);
            self.$near = A::$inward(self.$near, taken);
            count - taken
        }

        fn $nth(&mut self, count: usize) -> Option<A> {
            let is_there = count < self.size_hint().0 || A::IS_WIDE && self.size_hint().1.is_none();
            self.$near = select(is_there, A::$inward(self.$near, count), self.$far);
            self.$next()
        }
    };
}

/// Both ends are at hand.
macro_rules! extremes {
    () => {
        fn last(mut self) -> Option<A> {
            self.next_back()
        }

        fn min(mut self) -> Option<A> {
            self.next()
        }

        fn max(mut self) -> Option<A> {
            self.next_back()
        }
    };
}

impl<A: Step> Iterator for Range<A> {
    type Item = A;
    const IS_FUSED: bool = true;
    const TRUST: u8 = if A::IS_WIDE { trust::LENGTH } else { trust::PURE };
    const CAN_LOOK: bool = !A::IS_WIDE;
    const CAN_TRUNCATE: bool = !A::IS_WIDE;

    range_end!(next, nth, advance, start, end, forward);
    extremes!();

    fn look(&self, index: usize) -> Option<A> {
        Some(A::forward(self.start, index))
    }

    fn next(&mut self) -> Option<A> {
        let item = self.start;
        if item < self.end {
            self.start = A::forward(item, 1);
            return Some(item);
        }
        None
    }

    fn is_spent(&self) -> bool {
        self.is_empty()
    }

    fn stride(&mut self, step: usize) -> Option<A> {
        let item = self.start;
        if item < self.end {
            self.start = A::forward_within(item, step, self.end);
            return Some(item);
        }
        None
    }

    fn truncate_to(&mut self, count: usize) {
        self.end = A::forward(self.start, count.min(self.size_hint().0));
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        if A::IS_WIDE && self.start < self.end && A::is_far(self.start, self.end) {
            return (usize::MAX, None);
        }
        let len = select(self.start < self.end, A::distance(self.start, self.end), 0);
        (len, Some(len))
    }

    fn count(self) -> usize {
        assert!(!A::IS_WIDE || self.size_hint().1.is_some(), "count overflowed usize");
        self.size_hint().0
    }
}

impl<A: Step> DoubleEndedIterator for Range<A> {
    range_end!(next_back, nth_back, advance_back, end, start, backward);

    fn next_back(&mut self) -> Option<A> {
        if self.start < self.end {
            self.end = A::backward(self.end, 1);
            return Some(self.end);
        }
        None
    }
}

/// The flag is set only after the end of the type, so a loop that stops short of that is a counted one. The
/// real ends are unspecified once the range is exhausted.
macro_rules! inclusive_end {
    ($next:ident, $nth:ident, $advance:ident, $near:ident, $inward:ident, $is_limit:expr) => {
        fn $next(&mut self) -> Option<A> {
            if self.is_empty() {
                return None;
            }
            let item = self.$near;
            (self.$near, self.is_exhausted) = (A::$inward(item, 1), $is_limit(item));
            Some(item)
        }

        fn $advance(&mut self, count: usize) -> usize {
            if self.is_empty() {
                return count;
            }
            let room = A::distance(self.start, self.end);
            (self.$near, self.is_exhausted) =
                (A::$inward(self.$near, count.min(room)), count > room);
            select(count > room, count - room - 1, 0)
        }

        fn $nth(&mut self, count: usize) -> Option<A> {
            self.$advance(count);
            self.$next()
        }
    };
}

impl<A: Step> Iterator for RangeInclusive<A> {
    type Item = A;
    const IS_FUSED: bool = true;
    const TRUST: u8 = trust::LENGTH;
    const CAN_STRIDE: bool = true;

    inclusive_end!(next, nth, advance, start, forward, |item| A::overflows(item, 1));
    extremes!();

    fn stride(&mut self, step: usize) -> Option<A> {
        if self.is_empty() {
            return None;
        }
        let item = self.start;
        (self.start, self.is_exhausted) = (A::forward(item, step), A::overflows(item, step));
        Some(item)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        if self.is_empty() {
            return (0, Some(0));
        }
        let room = A::distance(self.start, self.end);
        (room.saturating_add(1), room.checked_add(1))
    }

    fn count(self) -> usize {
        let Some(count) = self.size_hint().1 else { panic!("count overflowed usize") };
        count
    }
}

impl<A: Step> DoubleEndedIterator for RangeInclusive<A> {
    inclusive_end!(next_back, nth_back, advance_back, end, backward, |item| item == A::FIRST);
}

impl<A: Step> Iterator for RangeFrom<A> {
    type Item = A;
    const IS_FUSED: bool = true;
    const TRUST: u8 = trust::LENGTH;
    const CAN_STRIDE: bool = A::WRAPS;

    fn next(&mut self) -> Option<A> {
        let item = self.start;
        self.advance(1);
        Some(item)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (usize::MAX, None)
    }

    fn advance(&mut self, count: usize) -> usize {
        if !A::WRAPS {
            assert!(!A::overflows(self.start, count), "overflow in `Step::forward`");
        }
        self.start = A::forward(self.start, count);
        0
    }
}

macro_rules! exact {
    ($($range:ident: $($ty:ident)*;)*) => { $($(impl ExactSizeIterator for $range<$ty> {})*)* };
}

exact! {
    Range: i8 i16 i32 isize u8 u16 u32 usize;
    RangeInclusive: i8 i16 u8 u16;
}
