//! The adapters that give one item for each that they take.

use super::{DoubleEndedIterator, ExactSizeIterator, Hint, Iterator, trust};

#[derive(Clone)]
pub struct Map<I, F> {
    pub(crate) iter: I,
    pub(crate) f: F,
}

#[derive(Clone)]
pub struct Inspect<I, F> {
    pub(crate) iter: I,
    pub(crate) f: F,
}

#[derive(Clone)]
pub struct Copied<I> {
    pub(crate) iter: I,
}

#[derive(Clone)]
pub struct Cloned<I> {
    pub(crate) iter: I,
}

/// `$change` makes an item from `$item`, with the closure `$f` if the adapter has one.
macro_rules! end {
    ($next:ident, $fold:ident, $until:ident, $each:ident, |$item:ident $(, $f:ident)?| $change:expr) => {
        fn $next(&mut self) -> Option<Self::Item> {
            let Self { iter $(, $f)? } = self;
            let $item = iter.$next()?;
            Some($change)
        }

        fn $fold<Acc, G: FnMut(Acc, Self::Item) -> Acc>(self, first: Acc, mut g: G) -> Acc {
            let Self { iter $(, mut $f)? } = self;
            iter.$fold(first, |all, $item| g(all, $change))
        }

        fn $each<G: FnMut(Self::Item)>(self, mut g: G) {
            let Self { iter $(, mut $f)? } = self;
            iter.$each(|$item| g($change));
        }

        fn $until<Acc, Stop, G>(&mut self, first: Acc, mut g: G) -> Result<Acc, Stop>
        where
            G: FnMut(Acc, Self::Item) -> Result<Acc, Stop>,
        {
            let Self { iter $(, $f)? } = self;
            iter.$until(first, |all, $item| g(all, $change))
        }
    };
}

macro_rules! same_hint {
    () => {
        fn is_spent(&self) -> bool {
            self.iter.is_spent()
        }

        fn size_hint(&self) -> Hint {
            self.iter.size_hint()
        }
    };
}

macro_rules! same_len {
    () => {
        fn len(&self) -> usize {
            self.iter.len()
        }
    };
}

impl<B, I: Iterator, F: FnMut(I::Item) -> B> Iterator for Map<I, F> {
    type Item = B;
    const IS_FUSED: bool = I::IS_FUSED;
    const TRUST: u8 = trust::least(I::TRUST, trust::INDEXED);

    end!(next, fold, fold_until, each, |item, f| f(item));
    same_hint!();
}

impl<B, I: DoubleEndedIterator, F: FnMut(I::Item) -> B> DoubleEndedIterator for Map<I, F> {
    end!(next_back, rfold, rfold_until, each_back, |item, f| f(item));

    fn last_of(&mut self, len: usize) -> Option<B> {
        self.iter.last_of(len).map(&mut self.f)
    }
}

impl<B, I: ExactSizeIterator, F: FnMut(I::Item) -> B> ExactSizeIterator for Map<I, F> {
    same_len!();
}

impl<I: Iterator, F: FnMut(&I::Item)> Iterator for Inspect<I, F> {
    type Item = I::Item;
    const IS_FUSED: bool = I::IS_FUSED;

    end!(next, fold, fold_until, each, |item, f| {
        f(&item);
        item
    });
    same_hint!();
}

impl<I: DoubleEndedIterator, F: FnMut(&I::Item)> DoubleEndedIterator for Inspect<I, F> {
    end!(next_back, rfold, rfold_until, each_back, |item, f| {
        f(&item);
        item
    });
}

impl<I: ExactSizeIterator, F: FnMut(&I::Item)> ExactSizeIterator for Inspect<I, F> {
    same_len!();
}

impl<'a, T: Copy + 'a, I: Iterator<Item = &'a T>> Iterator for Copied<I> {
    type Item = T;
    const IS_FUSED: bool = I::IS_FUSED;
    const TRUST: u8 = I::TRUST;

    end!(next, fold, fold_until, each, |item| *item);
    same_hint!();
    same_strides!();

    fn nth(&mut self, count: usize) -> Option<T> {
        Some(*self.iter.nth(count)?)
    }

    fn stride(&mut self, step: usize) -> Option<T> {
        Some(*self.iter.stride(step)?)
    }

    fn advance(&mut self, count: usize) -> usize {
        self.iter.advance(count)
    }

    fn count(self) -> usize {
        self.iter.count()
    }

    fn last(self) -> Option<T> {
        Some(*self.iter.last()?)
    }
}

impl<'a, T: Copy + 'a, I: DoubleEndedIterator<Item = &'a T>> DoubleEndedIterator for Copied<I> {
    end!(next_back, rfold, rfold_until, each_back, |item| *item);

    fn last_of(&mut self, len: usize) -> Option<T> {
        self.iter.last_of(len).copied()
    }

    fn advance_back(&mut self, count: usize) -> usize {
        self.iter.advance_back(count)
    }
}

impl<'a, T: Copy + 'a, I: ExactSizeIterator<Item = &'a T>> ExactSizeIterator for Copied<I> {
    same_len!();
}

impl<'a, T: Clone + 'a, I: Iterator<Item = &'a T>> Iterator for Cloned<I> {
    type Item = T;
    const IS_FUSED: bool = I::IS_FUSED;
    const TRUST: u8 = trust::least(I::TRUST, trust::INDEXED);

    end!(next, fold, fold_until, each, |item| T::clone(item));
    same_hint!();
}

impl<'a, T: Clone + 'a, I: DoubleEndedIterator<Item = &'a T>> DoubleEndedIterator for Cloned<I> {
    end!(next_back, rfold, rfold_until, each_back, |item| T::clone(item));

    fn last_of(&mut self, len: usize) -> Option<T> {
        self.iter.last_of(len).cloned()
    }
}

impl<'a, T: Clone + 'a, I: ExactSizeIterator<Item = &'a T>> ExactSizeIterator for Cloned<I> {
    same_len!();
}
