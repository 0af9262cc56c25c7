use core::cmp::Ordering;

use super::adapters::*;
use super::{
    DoubleEndedIterator, ExactSizeIterator, Extend, FromIterator, IntoIterator, Product, Sum, trust,
};
use crate::corelib::ops::control_flow::Try;

macro_rules! comparisons {
    ($($name:ident $test:ident)*) => {$(
        fn $name<I: IntoIterator>(self, other: I) -> bool
        where
            Self: Sized,
            Self::Item: PartialOrd<I::Item>,
        {
            Iterator::partial_cmp(self, other).is_some_and(Ordering::$test)
        }
    )*};
}

pub trait Iterator {
    type Item;

    #[doc(hidden)]
    const TRUST: u8 = trust::NONE;

    /// Whether it is known to give only `None` after its first.
    #[doc(hidden)]
    const IS_FUSED: bool = false;

    fn next(&mut self) -> Option<Self::Item>;

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, None)
    }

    /// Whether it has no item left. Only for one that is [`trust::LENGTH`]. Where this is the very test
    /// that `next` makes, the optimiser merges the two.
    #[doc(hidden)]
    fn is_spent(&self) -> bool {
        self.size_hint().0 == 0
    }

    /// Folds until `f` gives an `Err`.
    #[doc(hidden)]
    fn fold_until<A, B, F>(&mut self, first: A, mut f: F) -> Result<A, B>
    where
        F: FnMut(A, Self::Item) -> Result<A, B>,
    {
        let mut all = first;
        while let Some(item) = self.next() {
            all = f(all, item)?;
        }
        Ok(all)
    }

    /// Gives `f` what `next` would, with a loop for each part of a `chain` or a `flatten`. Unlike `fold`, it is never
    /// a user's own, and keeps a borrowed iterator up to date.
    #[doc(hidden)]
    fn each<F: FnMut(Self::Item)>(mut self, mut f: F)
    where
        Self: Sized,
    {
        while let Some(item) = self.next() {
            f(item);
        }
    }

    /// Only the compiler calls it, for a `for` over an iterator that has such parts.
    #[cfg(kernel)]
    #[doc(hidden)]
    fn run_for(self)
    where
        Self: Sized,
    {
        self.each(|item| crate::intrinsics::for_body(item));
    }

    /// Skips `count` items, and says how many of them were missing.
    #[doc(hidden)]
    fn advance(&mut self, count: usize) -> usize {
        walk(self, count)
    }

    /// Whether nothing can tell when its items are skipped.
    #[doc(hidden)]
    const CAN_STRIDE: bool = Self::TRUST == trust::PURE;

    /// Gives an item, and skips `step - 1`. Only for one that [can](Self::CAN_STRIDE).
    #[doc(hidden)]
    fn stride(&mut self, step: usize) -> Option<Self::Item> {
        let item = self.next()?;
        self.advance(step - 1);
        Some(item)
    }

    /// Called once before the first [`stride`](Self::stride).
    #[doc(hidden)]
    fn prepare_to_stride(&mut self) {}

    /// Whether it [can stride](Self::CAN_STRIDE), and can also lose its last items with no trace.
    #[doc(hidden)]
    const CAN_TRUNCATE: bool = false;

    /// Keeps at most `count` items. Only for one that [can](Self::CAN_TRUNCATE), and that is prepared to stride.
    #[doc(hidden)]
    fn truncate_to(&mut self, _count: usize) {}

    /// Whether it is [`trust::PURE`] both ways, and can give any item without moving.
    #[doc(hidden)]
    const CAN_LOOK: bool = false;

    /// The item that `index` others come before, which must be there. Only for one that [can](Self::CAN_LOOK).
    #[doc(hidden)]
    fn look(&self, _index: usize) -> Option<Self::Item> {
        None
    }

    fn nth(&mut self, count: usize) -> Option<Self::Item> {
        if self.advance(count) == 0 { self.next() } else { None }
    }

    fn by_ref(&mut self) -> &mut Self
    where
        Self: Sized,
    {
        self
    }

    fn rev(self) -> Rev<Self>
    where
        Self: Sized + DoubleEndedIterator,
    {
        Rev::new(self)
    }

    fn step_by(self, step: usize) -> StepBy<Self>
    where
        Self: Sized,
    {
        StepBy::new(self, step)
    }

    fn enumerate(self) -> Enumerate<Self>
    where
        Self: Sized,
    {
        Enumerate::new(self)
    }

    fn take(self, count: usize) -> Take<Self>
    where
        Self: Sized,
    {
        Take::new(self, count)
    }

    fn skip(self, count: usize) -> Skip<Self>
    where
        Self: Sized,
    {
        Skip::new(self, count)
    }

    fn zip<U: IntoIterator>(self, other: U) -> Zip<Self, U::IntoIter>
    where
        Self: Sized,
    {
        Zip::new(self, other.into_iter())
    }

    fn chain<U>(self, other: U) -> Chain<Self, U::IntoIter>
    where
        Self: Sized,
        U: IntoIterator<Item = Self::Item>,
    {
        Chain::new(self, other.into_iter())
    }

    fn map<B, F: FnMut(Self::Item) -> B>(self, f: F) -> Map<Self, F>
    where
        Self: Sized,
    {
        Map { iter: self, f }
    }

    fn inspect<F: FnMut(&Self::Item)>(self, f: F) -> Inspect<Self, F>
    where
        Self: Sized,
    {
        Inspect { iter: self, f }
    }

    fn copied<'a, T: Copy + 'a>(self) -> Copied<Self>
    where
        Self: Sized + Iterator<Item = &'a T>,
    {
        Copied { iter: self }
    }

    fn cloned<'a, T: Clone + 'a>(self) -> Cloned<Self>
    where
        Self: Sized + Iterator<Item = &'a T>,
    {
        Cloned { iter: self }
    }

    fn filter<P: FnMut(&Self::Item) -> bool>(self, test: P) -> Filter<Self, P>
    where
        Self: Sized,
    {
        Filter { iter: self, test }
    }

    fn filter_map<B, F>(self, f: F) -> FilterMap<Self, F>
    where
        Self: Sized,
        F: FnMut(Self::Item) -> Option<B>,
    {
        FilterMap { iter: self, f }
    }

    fn map_while<B, P>(self, f: P) -> MapWhile<Self, P>
    where
        Self: Sized,
        P: FnMut(Self::Item) -> Option<B>,
    {
        MapWhile { iter: self, f }
    }

    fn scan<St, B, F>(self, state: St, f: F) -> Scan<Self, St, F>
    where
        Self: Sized,
        F: FnMut(&mut St, Self::Item) -> Option<B>,
    {
        Scan { iter: self, state, f }
    }

    fn take_while<P>(self, test: P) -> TakeWhile<Self, P>
    where
        Self: Sized,
        P: FnMut(&Self::Item) -> bool,
    {
        TakeWhile { iter: self, test, has_failed: false }
    }

    fn skip_while<P>(self, test: P) -> SkipWhile<Self, P>
    where
        Self: Sized,
        P: FnMut(&Self::Item) -> bool,
    {
        SkipWhile { iter: self, test, has_failed: false }
    }

    fn peekable(self) -> Peekable<Self>
    where
        Self: Sized,
    {
        Peekable::new(self)
    }

    fn fuse(self) -> Fuse<Self>
    where
        Self: Sized,
    {
        Fuse::new(self)
    }

    fn cycle(self) -> Cycle<Self>
    where
        Self: Sized + Clone,
    {
        Cycle::new(self)
    }

    fn flatten(self) -> Flatten<Self>
    where
        Self: Sized,
        Self::Item: IntoIterator,
    {
        Flatten::new(self)
    }

    fn flat_map<U, F>(self, f: F) -> FlatMap<Self, U, F>
    where
        Self: Sized,
        U: IntoIterator,
        F: FnMut(Self::Item) -> U,
    {
        FlatMap::new(Map { iter: self, f })
    }

    fn fold<B, F: FnMut(B, Self::Item) -> B>(mut self, first: B, mut f: F) -> B
    where
        Self: Sized,
    {
        let mut all = first;
        while let Some(item) = self.next() {
            all = f(all, item);
        }
        all
    }

    fn try_fold<B, F, R>(&mut self, first: B, mut f: F) -> R
    where
        Self: Sized,
        F: FnMut(B, Self::Item) -> R,
        R: Try<Output = B>,
    {
        R::join(self.fold_until(first, |all, item| R::split(f(all, item))))
    }

    fn try_for_each<F, R>(&mut self, mut f: F) -> R
    where
        Self: Sized,
        F: FnMut(Self::Item) -> R,
        R: Try<Output = ()>,
    {
        self.try_fold((), |(), item| f(item))
    }

    fn collect<B: FromIterator<Self::Item>>(self) -> B
    where
        Self: Sized,
    {
        <B as FromIterator<Self::Item>>::from_iter(self)
    }

    fn partition<B, F>(self, mut test: F) -> (B, B)
    where
        Self: Sized,
        B: Default + Extend<Self::Item>,
        F: FnMut(&Self::Item) -> bool,
    {
        let (mut passed, mut failed) = (B::default(), B::default());
        self.for_each(|item| match test(&item) {
            true => passed.extend(Some(item)),
            false => failed.extend(Some(item)),
        });
        (passed, failed)
    }

    fn unzip<A, B, FromA, FromB>(self) -> (FromA, FromB)
    where
        Self: Sized + Iterator<Item = (A, B)>,
        FromA: Default + Extend<A>,
        FromB: Default + Extend<B>,
    {
        let mut both = (FromA::default(), FromB::default());
        <(FromA, FromB) as Extend<(A, B)>>::extend(&mut both, self);
        both
    }

    fn reduce<F>(mut self, f: F) -> Option<Self::Item>
    where
        Self: Sized,
        F: FnMut(Self::Item, Self::Item) -> Self::Item,
    {
        let first = self.next()?;
        Some(self.fold(first, f))
    }

    fn for_each<F: FnMut(Self::Item)>(self, mut f: F)
    where
        Self: Sized,
    {
        self.fold((), |(), item| f(item));
    }

    fn count(self) -> usize
    where
        Self: Sized,
    {
        self.fold(0, |count, _| count + 1)
    }

    fn last(self) -> Option<Self::Item>
    where
        Self: Sized,
    {
        self.fold(None, |_, item| Some(item))
    }

    fn sum<S: Sum<Self::Item>>(self) -> S
    where
        Self: Sized,
    {
        <S as Sum<Self::Item>>::sum(self)
    }

    fn product<P: Product<Self::Item>>(self) -> P
    where
        Self: Sized,
    {
        <P as Product<Self::Item>>::product(self)
    }

    fn min(self) -> Option<Self::Item>
    where
        Self: Sized,
        Self::Item: Ord,
    {
        self.min_by(Ord::cmp)
    }

    fn max(self) -> Option<Self::Item>
    where
        Self: Sized,
        Self::Item: Ord,
    {
        self.max_by(Ord::cmp)
    }

    fn min_by<F>(self, mut order: F) -> Option<Self::Item>
    where
        Self: Sized,
        F: FnMut(&Self::Item, &Self::Item) -> Ordering,
    {
        self.reduce(|best, item| if order(&best, &item).is_gt() { item } else { best })
    }

    fn max_by<F>(self, mut order: F) -> Option<Self::Item>
    where
        Self: Sized,
        F: FnMut(&Self::Item, &Self::Item) -> Ordering,
    {
        self.reduce(|best, item| if order(&best, &item).is_gt() { best } else { item })
    }

    fn min_by_key<B: Ord, F>(self, mut key: F) -> Option<Self::Item>
    where
        Self: Sized,
        F: FnMut(&Self::Item) -> B,
    {
        Some(self.map(|item| (key(&item), item)).min_by(|a, b| B::cmp(&a.0, &b.0))?.1)
    }

    fn max_by_key<B: Ord, F>(self, mut key: F) -> Option<Self::Item>
    where
        Self: Sized,
        F: FnMut(&Self::Item) -> B,
    {
        Some(self.map(|item| (key(&item), item)).max_by(|a, b| B::cmp(&a.0, &b.0))?.1)
    }

    fn any<F: FnMut(Self::Item) -> bool>(&mut self, mut test: F) -> bool
    where
        Self: Sized,
    {
        self.fold_until((), |(), item| if test(item) { Err(()) } else { Ok(()) }).is_err()
    }

    fn all<F: FnMut(Self::Item) -> bool>(&mut self, mut test: F) -> bool
    where
        Self: Sized,
    {
        self.fold_until((), |(), item| if test(item) { Ok(()) } else { Err(()) }).is_ok()
    }

    fn find<P>(&mut self, mut test: P) -> Option<Self::Item>
    where
        Self: Sized,
        P: FnMut(&Self::Item) -> bool,
    {
        self.fold_until((), |(), item| if test(&item) { Err(item) } else { Ok(()) }).err()
    }

    fn find_map<B, F>(&mut self, mut f: F) -> Option<B>
    where
        Self: Sized,
        F: FnMut(Self::Item) -> Option<B>,
    {
        self.fold_until((), |(), item| stop_at(f(item))).err()
    }

    fn position<P>(&mut self, mut test: P) -> Option<usize>
    where
        Self: Sized,
        P: FnMut(Self::Item) -> bool,
    {
        self.fold_until(0, |at, item| if test(item) { Err(at) } else { Ok(at + 1) }).err()
    }

    fn rposition<P>(&mut self, mut test: P) -> Option<usize>
    where
        Self: Sized + ExactSizeIterator + DoubleEndedIterator,
        P: FnMut(Self::Item) -> bool,
    {
        let len = ExactSizeIterator::len(self);
        self.rfold_until(len, |end, item| if test(item) { Err(end - 1) } else { Ok(end - 1) }).err()
    }

    fn cmp<I: IntoIterator<Item = Self::Item>>(self, other: I) -> Ordering
    where
        Self: Sized,
        Self::Item: Ord,
    {
        let differs =
            |a: Self::Item, b: Self::Item| Some(Ord::cmp(&a, &b)).filter(|order| order.is_ne());
        let (Ok(order) | Err(order)) = compare(self, other.into_iter(), differs);
        order
    }

    fn partial_cmp<I: IntoIterator>(self, other: I) -> Option<Ordering>
    where
        Self: Sized,
        Self::Item: PartialOrd<I::Item>,
    {
        let differs = |a: Self::Item, b: I::Item| {
            Some(PartialOrd::partial_cmp(&a, &b)).filter(|order| *order != Some(Ordering::Equal))
        };
        compare(self, other.into_iter(), differs).map_or_else(|order| order, Some)
    }

    fn eq<I: IntoIterator>(self, other: I) -> bool
    where
        Self: Sized,
        Self::Item: PartialEq<I::Item>,
    {
        let other = other.into_iter();
        if trust::least(Self::TRUST, <I::IntoIter as Iterator>::TRUST) >= trust::LENGTH
            && self.size_hint().1 != other.size_hint().1
        {
            return false;
        }
        let differs = |a: Self::Item, b: I::Item| if a == b { None } else { Some(()) };
        compare(self, other, differs).is_ok_and(Ordering::is_eq)
    }

    fn ne<I: IntoIterator>(self, other: I) -> bool
    where
        Self: Sized,
        Self::Item: PartialEq<I::Item>,
    {
        !Iterator::eq(self, other)
    }

    comparisons!(lt is_lt le is_le gt is_gt ge is_ge);

    fn is_sorted(self) -> bool
    where
        Self: Sized,
        Self::Item: PartialOrd,
    {
        self.is_sorted_by(|a, b| *a <= *b)
    }

    fn is_sorted_by<F>(mut self, mut in_order: F) -> bool
    where
        Self: Sized,
        F: FnMut(&Self::Item, &Self::Item) -> bool,
    {
        let Some(first) = self.next() else { return true };
        self.fold_until(first, |last, item| if in_order(&last, &item) { Ok(item) } else { Err(()) })
            .is_ok()
    }

    fn is_sorted_by_key<F: FnMut(Self::Item) -> K, K: PartialOrd>(self, key: F) -> bool
    where
        Self: Sized,
    {
        self.map(key).is_sorted()
    }
}

/// Goes through both in step. It gives what the first pair that `differs` does, or else the order of their lengths.
fn compare<A: Iterator, B: Iterator, D>(
    mut a: A,
    mut b: B,
    mut differs: impl FnMut(A::Item, B::Item) -> Option<D>,
) -> Result<Ordering, D> {
    let stop = a.find_map(|ours| match b.next() {
        Some(theirs) => differs(ours, theirs).map(Err),
        None => Some(Ok(Ordering::Greater)),
    });
    stop.unwrap_or_else(|| Ok(if b.next().is_some() { Ordering::Less } else { Ordering::Equal }))
}

/// Ends a search if it has found something.
pub(super) fn stop_at<B>(found: Option<B>) -> Result<(), B> {
    if let Some(found) = found { Err(found) } else { Ok(()) }
}

/// Advances by taking each item.
pub(super) fn walk<I: Iterator + ?Sized>(iter: &mut I, count: usize) -> usize {
    if count == 0 {
        return 0;
    }
    let (Ok(left) | Err(left)) =
        iter.fold_until(count, |left, _| if left == 1 { Err(0) } else { Ok(left - 1) });
    left
}
