use super::{DoubleEndedIterator, ExactSizeIterator, Hint, Iterator, outcome, step_or_stop, trust};

#[derive(Clone)]
pub struct Skip<I> {
    iter: I,
    count: usize,
}

impl<I: Iterator> Skip<I> {
    /// Where nothing can tell, it skips at once, which takes a test out of every step.
    pub(crate) fn new(mut iter: I, count: usize) -> Self {
        if I::CAN_STRIDE {
            iter.advance(count);
        }
        Self { iter, count }
    }

    /// How many items are still to be skipped.
    fn pending(&self) -> usize {
        if I::CAN_STRIDE { 0 } else { self.count }
    }

    /// Skips them, and says whether they were all there.
    fn catch_up(&mut self) -> bool {
        let pending = self.pending();
        self.count = 0;
        pending == 0 || self.iter.nth(pending - 1).is_some()
    }
}

impl<I: Iterator> Iterator for Skip<I> {
    type Item = I::Item;
    const IS_FUSED: bool = I::IS_FUSED;
    const TRUST: u8 = if I::TRUST >= trust::INDEXED { I::TRUST } else { trust::NONE };

    same_strides!();

    fn next(&mut self) -> Option<I::Item> {
        if self.pending() > 0 {
            self.iter.nth(core::mem::take(&mut self.count))
        } else {
            self.iter.next()
        }
    }

    fn size_hint(&self) -> Hint {
        let (least, most) = self.iter.size_hint();
        (least.saturating_sub(self.pending()), most.map(|most| most.saturating_sub(self.pending())))
    }

    fn nth(&mut self, count: usize) -> Option<I::Item> {
        let left = match self.pending().checked_add(count) {
            Some(both) => both,
            None => self.catch_up().then_some(count)?,
        };
        self.count = 0;
        self.iter.nth(left)
    }

    fn stride(&mut self, step: usize) -> Option<I::Item> {
        self.iter.stride(step)
    }

    fn advance(&mut self, count: usize) -> usize {
        let pending = self.pending();
        let both = pending.saturating_add(count);
        let done = both - self.iter.advance(both);
        self.count = pending.saturating_sub(done);
        let left = count - done.saturating_sub(pending);
        // Anything is left then only if the sum was too large.
        if pending > 0 && done == both && left > 0 { self.iter.advance(left) } else { left }
    }

    fn count(mut self) -> usize {
        if self.catch_up() { self.iter.count() } else { 0 }
    }

    fn last(mut self) -> Option<I::Item> {
        if self.catch_up() { self.iter.last() } else { None }
    }

    fn fold<Acc, G: FnMut(Acc, Self::Item) -> Acc>(mut self, first: Acc, g: G) -> Acc {
        if self.catch_up() { self.iter.fold(first, g) } else { first }
    }

    fn fold_until<Acc, Stop, G>(&mut self, first: Acc, g: G) -> Result<Acc, Stop>
    where
        G: FnMut(Acc, Self::Item) -> Result<Acc, Stop>,
    {
        if self.catch_up() { self.iter.fold_until(first, g) } else { Ok(first) }
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for Skip<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        if I::CAN_STRIDE || Self::len(self) > 0 { self.iter.next_back() } else { None }
    }

    fn nth_back(&mut self, count: usize) -> Option<I::Item> {
        let len = Self::len(self);
        if len == 0 {
            return None;
        }
        self.iter.nth_back(count.min(len - 1)).filter(|_| count < len)
    }

    /// The skipped items are made just before the first, from whichever end that is reached.
    fn last_of(&mut self, len: usize) -> Option<I::Item> {
        let pending = self.pending();
        if pending > 0 && len == 1 { self.next() } else { self.iter.last_of(pending + len) }
    }

    fn advance_back(&mut self, count: usize) -> usize {
        let taken = count.min(Self::len(self));
        assert!(self.iter.advance_back(taken) == 0, "ExactSizeIterator contract violation");
        count - taken
    }

    fn rfold_until<Acc, Stop, G>(&mut self, first: Acc, mut g: G) -> Result<Acc, Stop>
    where
        G: FnMut(Acc, Self::Item) -> Result<Acc, Stop>,
    {
        let mut left = Self::len(self);
        if left == 0 {
            return Ok(first);
        }
        outcome(self.iter.rfold_until(first, |all, item| {
            left -= 1;
            step_or_stop(g(all, item), left == 0)
        }))
    }

    fold_by!(rfold, rfold_until);
}

impl<I: ExactSizeIterator> ExactSizeIterator for Skip<I> {}
