use super::{DoubleEndedIterator, ExactSizeIterator, Hint, Iterator, trust};

#[derive(Clone)]
pub struct Fuse<I> {
    iter: I,
    /// Never set over one that is fused already, which is then asked as often as the real one would be.
    has_ended: bool,
}

impl<I: Iterator> Fuse<I> {
    pub(crate) fn new(iter: I) -> Self {
        Self { iter, has_ended: false }
    }

    fn ask<T>(&mut self, question: impl FnOnce(&mut I) -> Option<T>) -> Option<T> {
        let item = if self.has_ended { None } else { question(&mut self.iter) };
        self.has_ended = !I::IS_FUSED && item.is_none();
        item
    }
}

macro_rules! end {
    ($next:ident, $nth:ident, $find:ident, $fold:ident, $until:ident, $each:ident) => {
        fn $next(&mut self) -> Option<I::Item> {
            self.ask(I::$next)
        }

        fn $nth(&mut self, count: usize) -> Option<I::Item> {
            self.ask(|iter| iter.$nth(count))
        }

        fn $find<P: FnMut(&I::Item) -> bool>(&mut self, test: P) -> Option<I::Item> {
            self.ask(|iter| iter.$find(test))
        }

        fn $fold<Acc, G: FnMut(Acc, Self::Item) -> Acc>(self, first: Acc, g: G) -> Acc {
            if self.has_ended { first } else { self.iter.$fold(first, g) }
        }

        fn $each<G: FnMut(Self::Item)>(self, g: G) {
            if !self.has_ended {
                self.iter.$each(g);
            }
        }

        fn $until<Acc, Stop, G>(&mut self, first: Acc, g: G) -> Result<Acc, Stop>
        where
            G: FnMut(Acc, Self::Item) -> Result<Acc, Stop>,
        {
            let all = if self.has_ended { first } else { self.iter.$until(first, g)? };
            self.has_ended = !I::IS_FUSED;
            Ok(all)
        }
    };
}

impl<I: Iterator> Iterator for Fuse<I> {
    type Item = I::Item;
    const IS_FUSED: bool = true;
    const TRUST: u8 = trust::least(I::TRUST, trust::INDEXED);

    end!(next, nth, find, fold, fold_until, each);

    fn size_hint(&self) -> Hint {
        if self.has_ended { (0, Some(0)) } else { self.iter.size_hint() }
    }

    fn count(self) -> usize {
        if self.has_ended { 0 } else { self.iter.count() }
    }

    fn last(self) -> Option<I::Item> {
        if self.has_ended { None } else { self.iter.last() }
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Fuse<I> {
    end!(next_back, nth_back, rfind, rfold, rfold_until, each_back);

    fn last_of(&mut self, len: usize) -> Option<I::Item> {
        self.iter.last_of(len)
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Fuse<I> {
    fn len(&self) -> usize {
        if self.has_ended { 0 } else { self.iter.len() }
    }
}
