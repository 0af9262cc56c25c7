//! Comparing slices, and looking for elements.

use crate::corelib::Methods;
use crate::corelib::cmp::{self, Ordering};

impl<A: cmp::PartialEq<B>, B> cmp::PartialEq<[B]> for [A] {
    fn eq(&self, other: &[B]) -> bool {
        self.len() == other.len()
            && (0..self.len()).all(|index| !cmp::PartialEq::ne(&self[index], &other[index]))
    }
}

impl<T: cmp::Eq> cmp::Eq for [T] {}

impl<T: cmp::PartialOrd> cmp::PartialOrd for [T] {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        for index in 0..Ord::min(self.len(), other.len()) {
            match cmp::PartialOrd::partial_cmp(&self[index], &other[index]) {
                Some(Ordering::Equal) => {}
                order => return order,
            }
        }
        Some(Ord::cmp(&self.len(), &other.len()))
    }
}

impl<T: cmp::Ord> cmp::Ord for [T] {
    fn cmp(&self, other: &Self) -> Ordering {
        for index in 0..Ord::min(self.len(), other.len()) {
            match cmp::Ord::cmp(&self[index], &other[index]) {
                Ordering::Equal => {}
                order => return order,
            }
        }
        Ord::cmp(&self.len(), &other.len())
    }
}

impl<T> Methods<[T]> {
    #[allow(clippy::manual_contains)]
    pub fn contains(this: &[T], wanted: &T) -> bool
    where
        T: PartialEq,
    {
        this.iter().any(|item| *item == *wanted)
    }

    pub fn starts_with(this: &[T], first: &[T]) -> bool
    where
        T: PartialEq,
    {
        first.len() <= this.len() && *first == this[..first.len()]
    }

    pub fn strip_prefix<'a, P: Pattern<Item = T> + ?Sized>(
        this: &'a [T],
        first: &P,
    ) -> Option<&'a [T]>
    where
        T: PartialEq,
    {
        let first = P::elements(first);
        if this.starts_with(first) { Some(&this[first.len()..]) } else { None }
    }

    pub fn strip_suffix<'a, P: Pattern<Item = T> + ?Sized>(
        this: &'a [T],
        last: &P,
    ) -> Option<&'a [T]>
    where
        T: PartialEq,
    {
        let last = P::elements(last);
        if this.ends_with(last) { Some(&this[..this.len() - last.len()]) } else { None }
    }

    pub fn ends_with(this: &[T], last: &[T]) -> bool
    where
        T: PartialEq,
    {
        last.len() <= this.len() && *last == this[this.len() - last.len()..]
    }
}

/// What can be stripped from a slice.
pub trait Pattern {
    type Item;
    fn elements(pattern: &Self) -> &[Self::Item];
}

impl<T> Pattern for [T] {
    type Item = T;

    fn elements(pattern: &[T]) -> &[T] {
        pattern
    }
}

impl<T, const N: usize> Pattern for [T; N] {
    type Item = T;

    fn elements(pattern: &[T; N]) -> &[T] {
        pattern
    }
}
