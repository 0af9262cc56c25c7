use super::super::Repeat;
use super::{DoubleEndedIterator, ExactSizeIterator, Hint, Iterator, outcome, step_or_stop, trust};

#[derive(Clone)]
pub struct Take<I> {
    iter: I,
    left: usize,
}

impl<I> Take<I> {
    pub(crate) fn new(iter: I, count: usize) -> Self {
        Self { iter, left: count }
    }
}

impl<I: Iterator> Iterator for Take<I> {
    type Item = I::Item;
    const IS_FUSED: bool = I::IS_FUSED;
    const TRUST: u8 = trust::least(I::TRUST, trust::LENGTH);
    const CAN_STRIDE: bool = I::CAN_TRUNCATE;
    const CAN_TRUNCATE: bool = I::CAN_TRUNCATE;

    fn next(&mut self) -> Option<I::Item> {
        if self.left == 0 {
            return None;
        }
        self.left -= 1;
        self.iter.next()
    }

    fn size_hint(&self) -> Hint {
        let (least, most) = self.iter.size_hint();
        (least.min(self.left), Some(most.unwrap_or(usize::MAX).min(self.left)))
    }

    fn nth(&mut self, count: usize) -> Option<I::Item> {
        if self.left == 0 {
            return None;
        }
        let skipped = count.min(self.left - 1);
        self.left -= skipped + 1;
        self.iter.nth(skipped).filter(|_| skipped == count)
    }

    /// From here on the iterator under it ends first, so a loop has one counter and one test.
    fn prepare_to_stride(&mut self) {
        self.iter.prepare_to_stride();
        self.iter.truncate_to(self.left);
    }

    fn stride(&mut self, step: usize) -> Option<I::Item> {
        self.iter.stride(step)
    }

    fn truncate_to(&mut self, count: usize) {
        self.iter.truncate_to(count);
    }

    fn advance(&mut self, count: usize) -> usize {
        let wanted = count.min(self.left);
        let done = wanted - self.iter.advance(wanted);
        self.left -= done;
        count - done
    }

    fn fold<Acc, G: FnMut(Acc, Self::Item) -> Acc>(mut self, first: Acc, mut g: G) -> Acc {
        if I::TRUST < trust::INDEXED {
            let (Ok(all) | Err(all)) = self.fold_until(first, |all, item| Ok(g(all, item)));
            return all;
        }
        let mut all = first;
        for _ in 0..self.size_hint().0 {
            let Some(item) = self.iter.next() else { break };
            all = g(all, item);
        }
        all
    }

    fn fold_until<Acc, Stop, G>(&mut self, first: Acc, mut g: G) -> Result<Acc, Stop>
    where
        G: FnMut(Acc, Self::Item) -> Result<Acc, Stop>,
    {
        // A loop that tests the count first is a counted one, and of the library's own iterators nothing can tell.
        if I::TRUST >= trust::LENGTH {
            let mut all = first;
            while let Some(item) = self.next() {
                all = g(all, item)?;
            }
            return Ok(all);
        }
        let Self { iter, left } = self;
        if *left == 0 {
            return Ok(first);
        }
        outcome(iter.fold_until(first, |all, item| {
            *left -= 1;
            step_or_stop(g(all, item), *left == 0)
        }))
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> Take<I> {
    /// How many items the iterator has beyond those taken.
    fn excess(&self) -> usize {
        self.iter.len().saturating_sub(self.left)
    }

    /// Drops them, and says whether there may be any others.
    fn trim(&mut self) -> bool {
        self.left > 0 && (self.excess() == 0 || self.iter.nth_back(self.excess() - 1).is_some())
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for Take<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        if self.left == 0 {
            return None;
        }
        let excess = self.excess();
        self.left -= 1;
        self.iter.nth_back(excess)
    }

    fn nth_back(&mut self, count: usize) -> Option<I::Item> {
        if count < self.left {
            let excess = self.excess();
            self.left -= count + 1;
            return self.iter.nth_back(excess + count);
        }
        self.iter.nth_back(self.iter.len().checked_sub(1)?);
        None
    }

    fn advance_back(&mut self, count: usize) -> usize {
        let excess = self.excess();
        let wanted = excess.saturating_add(count);
        let done = wanted - self.iter.advance_back(wanted) - excess;
        self.left -= done;
        count - done
    }

    fn rfold<Acc, G: FnMut(Acc, Self::Item) -> Acc>(mut self, first: Acc, g: G) -> Acc {
        if self.trim() { self.iter.rfold(first, g) } else { first }
    }

    fn rfold_until<Acc, Stop, G>(&mut self, first: Acc, g: G) -> Result<Acc, Stop>
    where
        G: FnMut(Acc, Self::Item) -> Result<Acc, Stop>,
    {
        if self.trim() { self.iter.rfold_until(first, g) } else { Ok(first) }
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Take<I> {}

impl<T: Clone> DoubleEndedIterator for Take<Repeat<T>> {
    fn next_back(&mut self) -> Option<T> {
        self.next()
    }

    fn nth_back(&mut self, count: usize) -> Option<T> {
        self.nth(count)
    }

    fn advance_back(&mut self, count: usize) -> usize {
        self.advance(count)
    }
}

impl<T: Clone> ExactSizeIterator for Take<Repeat<T>> {}
