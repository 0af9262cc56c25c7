use super::{DoubleEndedIterator, ExactSizeIterator, Hint, Iterator, hint_sum, trust};

pub struct Peekable<I: Iterator> {
    iter: I,
    /// What `next` gave when `peek` asked, even if that was nothing.
    seen: Option<Option<I::Item>>,
}

impl<I: Iterator + Clone> Clone for Peekable<I>
where
    I::Item: Clone,
{
    fn clone(&self) -> Self {
        Self { iter: self.iter.clone(), seen: self.seen.clone() }
    }
}

impl<I: Iterator> Peekable<I> {
    pub(crate) fn new(iter: I) -> Self {
        Self { iter, seen: None }
    }

    pub fn peek(&mut self) -> Option<&I::Item> {
        Some(&*self.peek_mut()?)
    }

    pub fn peek_mut(&mut self) -> Option<&mut I::Item> {
        let Self { iter, seen } = self;
        seen.get_or_insert_with(|| iter.next()).as_mut()
    }

    pub fn next_if(&mut self, test: impl FnOnce(&I::Item) -> bool) -> Option<I::Item> {
        if test(self.peek()?) { self.seen.take()? } else { None }
    }

    pub fn next_if_eq<T: ?Sized>(&mut self, wanted: &T) -> Option<I::Item>
    where
        I::Item: PartialEq<T>,
    {
        self.next_if(|item| *item == *wanted)
    }

    #[cfg(not(before = "1.94"))]
    pub fn next_if_map<R>(&mut self, f: impl FnOnce(I::Item) -> Result<R, I::Item>) -> Option<R> {
        let kept = match self.next().map(f) {
            Some(Ok(result)) => return Some(result),
            Some(Err(item)) => Some(item),
            None => None,
        };
        self.seen = Some(kept);
        None
    }

    #[cfg(not(before = "1.94"))]
    pub fn next_if_map_mut<R>(&mut self, f: impl FnOnce(&mut I::Item) -> Option<R>) -> Option<R> {
        self.next_if_map(|mut item| f(&mut item).ok_or(item))
    }
}

impl<I: Iterator> Iterator for Peekable<I> {
    type Item = I::Item;
    const IS_FUSED: bool = I::IS_FUSED;
    const TRUST: u8 = trust::least(I::TRUST, trust::LENGTH);

    fn next(&mut self) -> Option<I::Item> {
        if let Some(seen) = self.seen.take() { seen } else { self.iter.next() }
    }

    fn size_hint(&self) -> Hint {
        match self.seen {
            Some(None) => (0, Some(0)),
            Some(Some(_)) => hint_sum((1, Some(1)), self.iter.size_hint()),
            None => self.iter.size_hint(),
        }
    }

    fn nth(&mut self, count: usize) -> Option<I::Item> {
        let left = match self.seen.take() {
            Some(Some(_)) if count > 0 => count - 1,
            Some(seen) => return seen,
            None => count,
        };
        self.iter.nth(left)
    }

    fn count(self) -> usize {
        match self.seen {
            Some(None) => 0,
            seen => seen.is_some() as usize + self.iter.count(),
        }
    }

    fn last(self) -> Option<I::Item> {
        match self.seen {
            Some(None) => None,
            seen => self.iter.last().or(seen.flatten()),
        }
    }

    fn fold<Acc, G: FnMut(Acc, Self::Item) -> Acc>(self, first: Acc, mut g: G) -> Acc {
        let all = match self.seen {
            Some(None) => return first,
            Some(Some(item)) => g(first, item),
            None => first,
        };
        self.iter.fold(all, g)
    }

    fn fold_until<Acc, Stop, G>(&mut self, first: Acc, mut g: G) -> Result<Acc, Stop>
    where
        G: FnMut(Acc, Self::Item) -> Result<Acc, Stop>,
    {
        let all = match self.seen.take() {
            Some(None) => return Ok(first),
            Some(Some(item)) => g(first, item)?,
            None => first,
        };
        self.iter.fold_until(all, g)
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Peekable<I> {
    fn next_back(&mut self) -> Option<I::Item> {
        let Self { iter, seen } = self;
        if let Some(None) = seen {
            return None;
        }
        iter.next_back().or_else(|| seen.as_mut()?.take())
    }

    fn rfold<Acc, G: FnMut(Acc, Self::Item) -> Acc>(self, first: Acc, mut g: G) -> Acc {
        if let Some(None) = self.seen {
            return first;
        }
        let all = self.iter.rfold(first, &mut g);
        if let Some(Some(item)) = self.seen { g(all, item) } else { all }
    }

    fn rfold_until<Acc, Stop, G>(&mut self, first: Acc, mut g: G) -> Result<Acc, Stop>
    where
        G: FnMut(Acc, Self::Item) -> Result<Acc, Stop>,
    {
        let has_ended = matches!(self.seen, Some(None));
        let all = if has_ended { first } else { self.iter.rfold_until(first, &mut g)? };
        if let Some(Some(item)) = self.seen.take() { g(all, item) } else { Ok(all) }
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Peekable<I> {}
