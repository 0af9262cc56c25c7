use super::{Hint, Iterator};

#[derive(Clone)]
pub struct Cycle<I> {
    whole: I,
    rest: I,
}

impl<I: Clone> Cycle<I> {
    pub(crate) fn new(iter: I) -> Self {
        Self { whole: iter.clone(), rest: iter }
    }
}

impl<I: Clone + Iterator> Iterator for Cycle<I> {
    type Item = I::Item;
    const IS_FUSED: bool = true;

    fn next(&mut self) -> Option<I::Item> {
        self.rest.next().or_else(|| {
            self.rest = self.whole.clone();
            self.rest.next()
        })
    }

    fn size_hint(&self) -> Hint {
        match self.whole.size_hint() {
            (0, Some(0)) => (0, Some(0)),
            (0, _) => (0, None),
            _ => (usize::MAX, None),
        }
    }

    fn advance(&mut self, count: usize) -> usize {
        let mut left = self.rest.advance(count);
        while left > 0 {
            self.rest = self.whole.clone();
            match self.rest.advance(left) {
                missing if missing == left => break,
                missing => left = missing,
            }
        }
        left
    }
}
