//! The adapters that leave some items out.

use super::super::iterator::stop_at;
use super::{DoubleEndedIterator, Hint, Iterator};

#[derive(Clone)]
pub struct Filter<I, P> {
    pub(crate) iter: I,
    pub(crate) test: P,
}

macro_rules! filter_end {
    ($next:ident, $find:ident, $fold:ident, $until:ident, $each:ident) => {
        fn $next(&mut self) -> Option<I::Item> {
            self.iter.$find(&mut self.test)
        }

        fn $fold<Acc, G: FnMut(Acc, Self::Item) -> Acc>(self, first: Acc, mut g: G) -> Acc {
            let Self { iter, mut test } = self;
            iter.$fold(first, |all, item| if test(&item) { g(all, item) } else { all })
        }

        fn $each<G: FnMut(Self::Item)>(self, mut g: G) {
            let Self { iter, mut test } = self;
            iter.$each(|item| {
                if test(&item) {
                    g(item);
                }
            });
        }

        fn $until<Acc, Stop, G>(&mut self, first: Acc, mut g: G) -> Result<Acc, Stop>
        where
            G: FnMut(Acc, Self::Item) -> Result<Acc, Stop>,
        {
            let Self { iter, test } = self;
            iter.$until(first, |all, item| if test(&item) { g(all, item) } else { Ok(all) })
        }
    };
}

impl<I: Iterator, P: FnMut(&I::Item) -> bool> Iterator for Filter<I, P> {
    type Item = I::Item;
    const IS_FUSED: bool = I::IS_FUSED;

    filter_end!(next, find, fold, fold_until, each);

    fn size_hint(&self) -> Hint {
        (0, self.iter.size_hint().1)
    }
}

impl<I: DoubleEndedIterator, P: FnMut(&I::Item) -> bool> DoubleEndedIterator for Filter<I, P> {
    filter_end!(next_back, rfind, rfold, rfold_until, each_back);
}

#[derive(Clone)]
pub struct FilterMap<I, F> {
    pub(crate) iter: I,
    pub(crate) f: F,
}

macro_rules! filter_map_end {
    ($fold:ident, $until:ident, $each:ident) => {
        fn $fold<Acc, G: FnMut(Acc, Self::Item) -> Acc>(self, first: Acc, mut g: G) -> Acc {
            let Self { iter, mut f } = self;
            iter.$fold(first, |all, item| if let Some(kept) = f(item) { g(all, kept) } else { all })
        }

        fn $each<G: FnMut(Self::Item)>(self, mut g: G) {
            let Self { iter, mut f } = self;
            iter.$each(|item| {
                if let Some(kept) = f(item) {
                    g(kept);
                }
            });
        }

        fn $until<Acc, Stop, G>(&mut self, first: Acc, mut g: G) -> Result<Acc, Stop>
        where
            G: FnMut(Acc, Self::Item) -> Result<Acc, Stop>,
        {
            let Self { iter, f } = self;
            iter.$until(
                first,
                |all, item| if let Some(kept) = f(item) { g(all, kept) } else { Ok(all) },
            )
        }
    };
}

impl<B, I: Iterator, F: FnMut(I::Item) -> Option<B>> Iterator for FilterMap<I, F> {
    type Item = B;
    const IS_FUSED: bool = I::IS_FUSED;

    filter_map_end!(fold, fold_until, each);

    fn next(&mut self) -> Option<B> {
        self.iter.find_map(&mut self.f)
    }

    fn size_hint(&self) -> Hint {
        (0, self.iter.size_hint().1)
    }
}

impl<B, I: DoubleEndedIterator, F: FnMut(I::Item) -> Option<B>> DoubleEndedIterator
    for FilterMap<I, F>
{
    filter_map_end!(rfold, rfold_until, each_back);

    fn next_back(&mut self) -> Option<B> {
        let Self { iter, f } = self;
        iter.rfold_until((), |(), item| stop_at(f(item))).err()
    }
}
