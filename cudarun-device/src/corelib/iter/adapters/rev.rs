use super::{DoubleEndedIterator, ExactSizeIterator, Hint, Iterator, trust};

#[derive(Clone)]
pub struct Rev<I>(I);

impl<I: DoubleEndedIterator> Rev<I> {
    pub(crate) fn new(mut iter: I) -> Self {
        iter.prepare_to_reverse();
        Self(iter)
    }
}

/// Each method calls its opposite.
macro_rules! end {
    ($next:ident $to_next:ident, $nth:ident $to_nth:ident, $advance:ident $to_advance:ident,
     $fold:ident $to_fold:ident, $until:ident $to_until:ident, $find:ident $to_find:ident,
     $each:ident $to_each:ident) => {
        fn $next(&mut self) -> Option<I::Item> {
            self.0.$to_next()
        }

        fn $nth(&mut self, count: usize) -> Option<I::Item> {
            self.0.$to_nth(count)
        }

        fn $advance(&mut self, count: usize) -> usize {
            self.0.$to_advance(count)
        }

        fn $fold<Acc, G: FnMut(Acc, Self::Item) -> Acc>(self, first: Acc, g: G) -> Acc {
            self.0.$to_fold(first, g)
        }

        fn $each<G: FnMut(Self::Item)>(self, g: G) {
            self.0.$to_each(g);
        }

        fn $until<Acc, Stop, G>(&mut self, first: Acc, g: G) -> Result<Acc, Stop>
        where
            G: FnMut(Acc, Self::Item) -> Result<Acc, Stop>,
        {
            self.0.$to_until(first, g)
        }

        fn $find<P: FnMut(&I::Item) -> bool>(&mut self, test: P) -> Option<I::Item> {
            self.0.$to_find(test)
        }
    };
}

impl<I: DoubleEndedIterator> Iterator for Rev<I> {
    type Item = I::Item;
    const IS_FUSED: bool = I::IS_FUSED;
    const TRUST: u8 = trust::least(I::TRUST, trust::LENGTH);
    const CAN_LOOK: bool = I::CAN_LOOK;

    end!(next next_back, nth nth_back, advance advance_back,
        fold rfold, fold_until rfold_until, find rfind, each each_back);

    fn look(&self, index: usize) -> Option<I::Item> {
        self.0.look(self.0.size_hint().0 - 1 - index)
    }

    fn size_hint(&self) -> Hint {
        self.0.size_hint()
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Rev<I> {
    end!(next_back next, nth_back nth, advance_back advance,
        rfold fold, rfold_until fold_until, rfind find, each_back each);
}

impl<I: DoubleEndedIterator + ExactSizeIterator> ExactSizeIterator for Rev<I> {
    fn len(&self) -> usize {
        self.0.len()
    }
}
