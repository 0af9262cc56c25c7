//! The ends of any kind of range.

use Bound::{Excluded, Included, Unbounded};

use super::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound<T> {
    Included(T),
    Excluded(T),
    Unbounded,
}

impl<T> Bound<T> {
    pub fn as_ref(&self) -> Bound<&T> {
        match self {
            Included(value) => Included(value),
            Excluded(value) => Excluded(value),
            Unbounded => Unbounded,
        }
    }

    pub fn map<U, F: FnOnce(T) -> U>(self, f: F) -> Bound<U> {
        match self {
            Included(value) => Included(f(value)),
            Excluded(value) => Excluded(f(value)),
            Unbounded => Unbounded,
        }
    }
}

impl<T: Clone> Bound<&T> {
    pub fn cloned(self) -> Bound<T> {
        self.map(T::clone)
    }
}

pub trait RangeBounds<T: ?Sized> {
    fn start_bound(&self) -> Bound<&T>;
    fn end_bound(&self) -> Bound<&T>;

    fn contains<U>(&self, item: &U) -> bool
    where
        T: PartialOrd<U>,
        U: ?Sized + PartialOrd<T>,
    {
        let is_past_start = match self.start_bound() {
            Included(start) => *start <= *item,
            Excluded(start) => *start < *item,
            Unbounded => true,
        };
        is_past_start
            && match self.end_bound() {
                Included(end) => *item <= *end,
                Excluded(end) => *item < *end,
                Unbounded => true,
            }
    }
}

macro_rules! ranges {
    ($($ty:ty, |$it:tt| $start:expr, $end:expr;)*) => {$(
        impl<T> RangeBounds<T> for $ty {
            fn start_bound(&self) -> Bound<&T> {
                let $it = self;
                $start
            }

            fn end_bound(&self) -> Bound<&T> {
                let $it = self;
                $end
            }
        }
    )*};
}

ranges! {
    RangeFull, |_| Unbounded, Unbounded;
    Range<T>, |it| Included(&it.start), Excluded(&it.end);
    RangeFrom<T>, |_it| Included(&_it.start), Unbounded;
    RangeTo<T>, |_it| Unbounded, Excluded(&_it.end);
    RangeToInclusive<T>, |_it| Unbounded, Included(&_it.end);
    RangeInclusive<T>, |it| Included(&it.start), if it.is_exhausted { Excluded(&it.end) } else { Included(&it.end) };
    Range<&T>, |it| Included(it.start), Excluded(it.end);
    RangeFrom<&T>, |_it| Included(_it.start), Unbounded;
    RangeTo<&T>, |_it| Unbounded, Excluded(_it.end);
    RangeToInclusive<&T>, |_it| Unbounded, Included(_it.end);
    RangeInclusive<&T>, |it| Included(it.start), Included(it.end);
    (Bound<&T>, Bound<&T>), |it| it.0, it.1;
    (Bound<T>, Bound<T>), |it| it.0.as_ref(), it.1.as_ref();
}
