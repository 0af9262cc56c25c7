use super::super::iterator::walk;
use super::{DoubleEndedIterator, ExactSizeIterator, Hint, Iterator, trust};

#[derive(Clone)]
pub struct Zip<A, B> {
    a: A,
    b: B,
}

impl<A: Iterator, B: Iterator> Zip<A, B> {
    pub(crate) fn new(a: A, b: B) -> Self {
        Self { a, b }
    }

    /// Whether both can be trusted to `level`, and one says that it has ended. Then the real one asks neither
    /// for an item. Of two that are pure, nothing could tell.
    fn has_ended(&self, level: u8) -> bool {
        Self::TRUST >= level && Self::TRUST < trust::PURE && self.is_spent()
    }

    fn pair(&mut self) -> Option<(A::Item, B::Item)> {
        Some((self.a.next()?, self.b.next()?))
    }
}

impl<A: Iterator, B: Iterator> Iterator for Zip<A, B> {
    type Item = (A::Item, B::Item);
    const IS_FUSED: bool = A::IS_FUSED && B::IS_FUSED;
    const TRUST: u8 = trust::least(A::TRUST, B::TRUST);
    const CAN_STRIDE: bool = A::CAN_STRIDE && B::CAN_STRIDE;
    const CAN_TRUNCATE: bool = A::CAN_TRUNCATE && B::CAN_TRUNCATE;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended(trust::INDEXED) { None } else { self.pair() }
    }

    fn size_hint(&self) -> Hint {
        let ((a_least, a_most), (b_least, b_most)) = (self.a.size_hint(), self.b.size_hint());
        let most = match (a_most, b_most) {
            (Some(a), Some(b)) => Some(a.min(b)),
            (most, None) | (None, most) => most,
        };
        (a_least.min(b_least), most)
    }

    fn is_spent(&self) -> bool {
        self.a.is_spent() || self.b.is_spent()
    }

    fn stride(&mut self, step: usize) -> Option<Self::Item> {
        Some((self.a.stride(step)?, self.b.stride(step)?))
    }

    fn prepare_to_stride(&mut self) {
        self.a.prepare_to_stride();
        self.b.prepare_to_stride();
    }

    fn truncate_to(&mut self, count: usize) {
        self.a.truncate_to(count);
        self.b.truncate_to(count);
    }

    fn advance(&mut self, count: usize) -> usize {
        if !Self::CAN_STRIDE {
            return walk(self, count);
        }
        self.a.advance(count).max(self.b.advance(count))
    }

    fn fold<Acc, G: FnMut(Acc, Self::Item) -> Acc>(mut self, first: Acc, mut g: G) -> Acc {
        let mut all = first;
        while !self.has_ended(trust::LENGTH)
            && let Some(pair) = self.pair()
        {
            all = g(all, pair);
        }
        all
    }
}

/// Drops items from the back until at most `len` are left.
fn trim<I: DoubleEndedIterator + ExactSizeIterator>(iter: &mut I, len: usize) {
    let excess = I::len(iter).saturating_sub(len);
    if I::TRUST == trust::PURE {
        iter.advance_back(excess);
        return;
    }
    for _ in 0..excess {
        iter.next_back();
    }
}

impl<A, B> DoubleEndedIterator for Zip<A, B>
where
    A: DoubleEndedIterator + ExactSizeIterator,
    B: DoubleEndedIterator + ExactSizeIterator,
{
    fn next_back(&mut self) -> Option<Self::Item> {
        if self.has_ended(trust::INDEXED) {
            return None;
        }
        let len = self.a.len().min(self.b.len());
        trim(&mut self.a, len);
        trim(&mut self.b, len);
        if Self::TRUST == trust::INDEXED {
            return self.last_of(len);
        }
        self.a.next_back().zip(self.b.next_back())
    }

    fn last_of(&mut self, len: usize) -> Option<Self::Item> {
        self.a.last_of(len).zip(self.b.last_of(len))
    }
}

impl<A: ExactSizeIterator, B: ExactSizeIterator> ExactSizeIterator for Zip<A, B> {}
