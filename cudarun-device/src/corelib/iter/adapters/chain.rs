use super::{DoubleEndedIterator, Hint, Iterator, hint_sum, trust};

/// A part that has ended from the outer side is not asked again. The last part is, so a chain is not fused.
#[derive(Clone)]
pub struct Chain<A, B> {
    a: A,
    b: B,
    has_a: bool,
    has_b: bool,
}

impl<A, B> Chain<A, B> {
    pub(crate) fn new(a: A, b: B) -> Self {
        Self { a, b, has_a: true, has_b: true }
    }
}

macro_rules! end {
    ($near:ident $has_near:ident, $far:ident $has_far:ident,
     $next:ident, $nth:ident, $advance:ident, $find:ident, $fold:ident, $until:ident, $each:ident) => {
        fn $next(&mut self) -> Option<A::Item> {
            if self.$has_near {
                if let Some(item) = self.$near.$next() {
                    return Some(item);
                }
                self.$has_near = false;
            }
            if self.$has_far { self.$far.$next() } else { None }
        }

        fn $nth(&mut self, mut count: usize) -> Option<A::Item> {
            if self.$has_near {
                count = self.$near.$advance(count);
                if count == 0
                    && let Some(item) = self.$near.$next()
                {
                    return Some(item);
                }
                self.$has_near = false;
            }
            if self.$has_far { self.$far.$nth(count) } else { None }
        }

        fn $advance(&mut self, mut count: usize) -> usize {
            if self.$has_near {
                count = self.$near.$advance(count);
                if count == 0 {
                    return 0;
                }
                self.$has_near = false;
            }
            if self.$has_far { self.$far.$advance(count) } else { count }
        }

        fn $find<P: FnMut(&A::Item) -> bool>(&mut self, mut test: P) -> Option<A::Item> {
            if self.$has_near {
                if let Some(item) = self.$near.$find(&mut test) {
                    return Some(item);
                }
                self.$has_near = false;
            }
            if self.$has_far { self.$far.$find(test) } else { None }
        }

        fn $fold<Acc, G: FnMut(Acc, Self::Item) -> Acc>(self, first: Acc, mut g: G) -> Acc {
            let all = if self.$has_near { self.$near.$fold(first, &mut g) } else { first };
            if self.$has_far { self.$far.$fold(all, g) } else { all }
        }

        fn $each<G: FnMut(Self::Item)>(self, mut g: G) {
            if self.$has_near {
                self.$near.$each(&mut g);
            }
            if self.$has_far {
                self.$far.$each(g);
            }
        }

        fn $until<Acc, Stop, G>(&mut self, first: Acc, mut g: G) -> Result<Acc, Stop>
        where
            G: FnMut(Acc, Self::Item) -> Result<Acc, Stop>,
        {
            let all = if self.$has_near { self.$near.$until(first, &mut g)? } else { first };
            self.$has_near = false;
            if self.$has_far { self.$far.$until(all, g) } else { Ok(all) }
        }
    };
}

impl<A: Iterator, B: Iterator<Item = A::Item>> Iterator for Chain<A, B> {
    type Item = A::Item;
    const IS_FUSED: bool = A::IS_FUSED && B::IS_FUSED;
    const TRUST: u8 = trust::least(trust::least(A::TRUST, B::TRUST), trust::LENGTH);

    end!(a has_a, b has_b, next, nth, advance, find, fold, fold_until, each);

    fn size_hint(&self) -> Hint {
        let a = if self.has_a { self.a.size_hint() } else { (0, Some(0)) };
        hint_sum(a, if self.has_b { self.b.size_hint() } else { (0, Some(0)) })
    }

    fn count(self) -> usize {
        let a = if self.has_a { self.a.count() } else { 0 };
        a + if self.has_b { self.b.count() } else { 0 }
    }

    fn last(self) -> Option<A::Item> {
        let a = if self.has_a { self.a.last() } else { None };
        if self.has_b { self.b.last().or(a) } else { a }
    }
}

impl<A: DoubleEndedIterator, B: DoubleEndedIterator<Item = A::Item>> DoubleEndedIterator
    for Chain<A, B>
{
    end!(b has_b, a has_a, next_back, nth_back, advance_back, rfind, rfold, rfold_until, each_back);
}
