//! A borrowed iterator.

use super::{DoubleEndedIterator, ExactSizeIterator, Hint, Iterator, trust};

macro_rules! end {
    ($next:ident, $nth:ident, $advance:ident, $fold:ident, $until:ident) => {
        fn $next(&mut self) -> Option<I::Item> {
            I::$next(*self)
        }

        fn $nth(&mut self, count: usize) -> Option<I::Item> {
            I::$nth(*self, count)
        }

        fn $advance(&mut self, count: usize) -> usize {
            I::$advance(*self, count)
        }

        fn $until<Acc, Stop, G>(&mut self, first: Acc, g: G) -> Result<Acc, Stop>
        where
            G: FnMut(Acc, Self::Item) -> Result<Acc, Stop>,
        {
            I::$until(*self, first, g)
        }

        fold_by!($fold, $until);
    };
}

impl<I: Iterator + ?Sized> Iterator for &mut I {
    type Item = I::Item;
    const IS_FUSED: bool = I::IS_FUSED;
    const TRUST: u8 = trust::least(I::TRUST, trust::LENGTH);

    end!(next, nth, advance, fold, fold_until);

    fn is_spent(&self) -> bool {
        I::is_spent(*self)
    }

    fn size_hint(&self) -> Hint {
        I::size_hint(*self)
    }
}

impl<I: DoubleEndedIterator + ?Sized> DoubleEndedIterator for &mut I {
    end!(next_back, nth_back, advance_back, rfold, rfold_until);
}

impl<I: ExactSizeIterator + ?Sized> ExactSizeIterator for &mut I {
    fn len(&self) -> usize {
        I::len(*self)
    }
}
