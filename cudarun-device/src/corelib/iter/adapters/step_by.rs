use super::{DoubleEndedIterator, ExactSizeIterator, Hint, Iterator, trust};
use crate::corelib::ops::Range;
use crate::intrinsics::select;

#[derive(Clone)]
pub struct StepBy<I> {
    iter: I,
    step: usize,
    /// Whether the items between the last one given and the next are still to be skipped. Where nothing
    /// can tell, they are skipped at once, so that the commonest loop of kernels is a plain counted one.
    is_behind: bool,
    /// The numbers of the steps that are left, once `iter` stands still and is only looked into. That makes a counted
    /// loop of one that goes backwards.
    numbers: Option<Range<usize>>,
}

impl<I: Iterator> StepBy<I> {
    pub(crate) fn new(iter: I, step: usize) -> Self {
        assert!(step != 0, "assertion failed: step != 0");
        let mut steps = Self { iter, step, is_behind: false, numbers: None };
        if I::CAN_STRIDE {
            steps.iter.prepare_to_stride();
        } else {
            steps.number();
        }
        steps
    }

    fn number(&mut self) {
        if I::CAN_LOOK && self.numbers.is_none() {
            self.numbers = Some(Range { start: 0, end: self.size_hint().0 });
        }
    }

    /// How many items it makes of `len`.
    fn steps_in(&self, len: usize) -> usize {
        if self.is_behind { len / self.step } else { len.div_ceil(self.step) }
    }

    /// As `next`, which differs in asking for the first item by `nth(0)`.
    fn next_to_fold(&mut self) -> Option<I::Item> {
        if I::CAN_STRIDE || I::CAN_LOOK || self.is_behind {
            return self.next();
        }
        self.is_behind = true;
        self.iter.next()
    }
}

impl<I: Iterator> Iterator for StepBy<I> {
    type Item = I::Item;
    const TRUST: u8 = if I::TRUST >= trust::INDEXED { trust::LENGTH } else { trust::NONE };

    fn next(&mut self) -> Option<I::Item> {
        if I::CAN_LOOK
            && let Some(numbers) = &mut self.numbers
        {
            return self.iter.look(numbers.next()? * self.step);
        }
        if I::CAN_STRIDE {
            return self.iter.stride(self.step);
        }
        let skipped = select(self.is_behind, self.step - 1, 0);
        self.is_behind = true;
        self.iter.nth(skipped)
    }

    fn size_hint(&self) -> Hint {
        if I::CAN_LOOK
            && let Some(numbers) = &self.numbers
        {
            return numbers.size_hint();
        }
        let (least, most) = self.iter.size_hint();
        (self.steps_in(least), most.map(|most| self.steps_in(most)))
    }

    fn nth(&mut self, mut count: usize) -> Option<I::Item> {
        if I::CAN_LOOK
            && let Some(numbers) = &mut self.numbers
        {
            return self.iter.look(numbers.nth(count)? * self.step);
        }
        if I::CAN_STRIDE {
            self.iter.advance(count.saturating_mul(self.step));
            return self.next();
        }
        if !self.is_behind {
            let first = self.next_to_fold();
            if count == 0 {
                return first;
            }
            count -= 1;
        }
        // One call can pass only so many whole steps.
        let most = usize::MAX / self.step;
        loop {
            let item = self.iter.nth((count.min(most - 1) + 1) * self.step - 1);
            if count < most {
                return item;
            }
            item?;
            count -= most;
        }
    }

    fn fold<Acc, G: FnMut(Acc, Self::Item) -> Acc>(mut self, first: Acc, mut g: G) -> Acc {
        let mut all = first;
        while let Some(item) = self.next_to_fold() {
            all = g(all, item);
        }
        all
    }

    fn fold_until<Acc, Stop, G>(&mut self, first: Acc, mut g: G) -> Result<Acc, Stop>
    where
        G: FnMut(Acc, Self::Item) -> Result<Acc, Stop>,
    {
        let mut all = first;
        while let Some(item) = self.next_to_fold() {
            all = g(all, item)?;
        }
        Ok(all)
    }
}

impl<I: ExactSizeIterator> StepBy<I> {
    /// How many items lie after the last one that it gives.
    fn tail(&self) -> usize {
        let rest = self.iter.len() % self.step;
        if self.is_behind { rest } else { select(rest == 0, self.step, rest) - 1 }
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for StepBy<I> {
    fn prepare_to_reverse(&mut self) {
        self.number();
    }

    fn next_back(&mut self) -> Option<I::Item> {
        if I::CAN_LOOK
            && let Some(numbers) = &mut self.numbers
        {
            return self.iter.look(numbers.next_back()? * self.step);
        }
        self.iter.nth_back(self.tail())
    }

    fn nth_back(&mut self, count: usize) -> Option<I::Item> {
        if I::CAN_LOOK
            && let Some(numbers) = &mut self.numbers
        {
            return self.iter.look(numbers.nth_back(count)? * self.step);
        }
        self.iter.nth_back(count.saturating_mul(self.step).saturating_add(self.tail()))
    }

    fn rfold_until<Acc, Stop, G>(&mut self, first: Acc, mut g: G) -> Result<Acc, Stop>
    where
        G: FnMut(Acc, Self::Item) -> Result<Acc, Stop>,
    {
        self.number();
        let mut all = first;
        if I::CAN_LOOK {
            while let Some(item) = self.next_back() {
                all = g(all, item)?;
            }
            return Ok(all);
        }
        let mut skipped = self.tail();
        while let Some(item) = self.iter.nth_back(skipped) {
            (all, skipped) = (g(all, item)?, self.step - 1);
        }
        Ok(all)
    }

    fold_by!(rfold, rfold_until);
}

impl<I: ExactSizeIterator> ExactSizeIterator for StepBy<I> {}
