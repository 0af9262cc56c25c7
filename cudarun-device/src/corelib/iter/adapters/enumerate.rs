use super::{DoubleEndedIterator, ExactSizeIterator, Hint, Iterator};

#[derive(Clone)]
pub struct Enumerate<I> {
    iter: I,
    /// The number of the item at the front.
    next: usize,
}

impl<I> Enumerate<I> {
    pub(crate) fn new(iter: I) -> Self {
        Self { iter, next: 0 }
    }
}

fn count_up(number: &mut usize) -> usize {
    let old = *number;
    *number += 1;
    old
}

fn count_down(number: &mut usize) -> usize {
    *number -= 1;
    *number
}

impl<I: Iterator> Iterator for Enumerate<I> {
    type Item = (usize, I::Item);
    const IS_FUSED: bool = I::IS_FUSED;
    const TRUST: u8 = I::TRUST;

    same_strides!();

    fn next(&mut self) -> Option<Self::Item> {
        let item = self.iter.next()?;
        Some((count_up(&mut self.next), item))
    }

    fn size_hint(&self) -> Hint {
        self.iter.size_hint()
    }

    fn is_spent(&self) -> bool {
        self.iter.is_spent()
    }

    fn nth(&mut self, count: usize) -> Option<Self::Item> {
        let item = self.iter.nth(count)?;
        self.next += count;
        Some((count_up(&mut self.next), item))
    }

    fn stride(&mut self, step: usize) -> Option<Self::Item> {
        let item = (self.next, self.iter.stride(step)?);
        self.next += step;
        Some(item)
    }

    fn advance(&mut self, count: usize) -> usize {
        let missing = self.iter.advance(count);
        // One that has ended for good has no more use for its number.
        self.next += if I::CAN_STRIDE { count } else { count - missing };
        missing
    }

    fn count(self) -> usize {
        self.iter.count()
    }

    fn fold<Acc, G: FnMut(Acc, Self::Item) -> Acc>(self, first: Acc, mut g: G) -> Acc {
        let Self { iter, mut next } = self;
        iter.fold(first, |all, item| g(all, (count_up(&mut next), item)))
    }

    fn each<G: FnMut(Self::Item)>(self, mut g: G) {
        let Self { iter, mut next } = self;
        iter.each(|item| g((count_up(&mut next), item)));
    }

    fn fold_until<Acc, Stop, G>(&mut self, first: Acc, mut g: G) -> Result<Acc, Stop>
    where
        G: FnMut(Acc, Self::Item) -> Result<Acc, Stop>,
    {
        let Self { iter, next } = self;
        iter.fold_until(first, |all, item| g(all, (count_up(next), item)))
    }
}

impl<I: DoubleEndedIterator + ExactSizeIterator> DoubleEndedIterator for Enumerate<I> {
    fn next_back(&mut self) -> Option<Self::Item> {
        let item = self.iter.next_back()?;
        Some((self.next + self.iter.len(), item))
    }

    fn nth_back(&mut self, count: usize) -> Option<Self::Item> {
        let item = self.iter.nth_back(count)?;
        Some((self.next + self.iter.len(), item))
    }

    fn last_of(&mut self, len: usize) -> Option<Self::Item> {
        Some((self.next + len - 1, self.iter.last_of(len)?))
    }

    fn advance_back(&mut self, count: usize) -> usize {
        self.iter.advance_back(count)
    }

    fn rfold<Acc, G: FnMut(Acc, Self::Item) -> Acc>(self, first: Acc, mut g: G) -> Acc {
        let mut end = self.next + self.iter.len();
        self.iter.rfold(first, |all, item| g(all, (count_down(&mut end), item)))
    }

    fn rfold_until<Acc, Stop, G>(&mut self, first: Acc, mut g: G) -> Result<Acc, Stop>
    where
        G: FnMut(Acc, Self::Item) -> Result<Acc, Stop>,
    {
        let mut end = self.next + self.iter.len();
        self.iter.rfold_until(first, |all, item| g(all, (count_down(&mut end), item)))
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Enumerate<I> {
    fn len(&self) -> usize {
        self.iter.len()
    }
}
