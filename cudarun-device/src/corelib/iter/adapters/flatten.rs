use super::{
    DoubleEndedIterator, Fuse, Hint, IntoIterator, Iterator, Map, hint_sum, or_clear, trust,
};

pub struct Flatten<I: Iterator>
where
    I::Item: IntoIterator,
{
    parts: Parts<I, <I::Item as IntoIterator>::IntoIter>,
}

pub struct FlatMap<I, U: IntoIterator, F> {
    parts: Parts<Map<I, F>, U::IntoIter>,
}

/// The outer iterator, and the inner ones that each end has begun.
#[derive(Clone)]
struct Parts<I, U> {
    outer: Fuse<I>,
    front: Option<U>,
    back: Option<U>,
}

impl<I: Iterator, U> Parts<I, U> {
    fn new(outer: I) -> Self {
        Self { outer: Fuse::new(outer), front: None, back: None }
    }
}

impl<I: Iterator> Flatten<I>
where
    I::Item: IntoIterator,
{
    pub(crate) fn new(outer: I) -> Self {
        Self { parts: Parts::new(outer) }
    }
}

impl<I: Iterator, U: IntoIterator, F: FnMut(I::Item) -> U> FlatMap<I, U, F> {
    pub(crate) fn new(outer: Map<I, F>) -> Self {
        Self { parts: Parts::new(outer) }
    }
}

/// Goes through the inner iterators from one end. `$whole` takes each by value, and `$visit` by reference.
macro_rules! visits {
    ($near:ident, $far:ident, $whole:ident, $visit:ident, $fold:ident, $until:ident) => {
        fn $whole<Acc>(self, first: Acc, mut g: impl FnMut(Acc, U) -> Acc) -> Acc {
            let Self { outer, $near, $far } = self;
            let all = if let Some(inner) = $near { g(first, inner) } else { first };
            let all = outer.$fold(all, |all, items| g(all, items.into_iter()));
            if let Some(inner) = $far { g(all, inner) } else { all }
        }

        fn $visit<Acc, Stop>(
            &mut self,
            first: Acc,
            mut g: impl FnMut(Acc, &mut U) -> Result<Acc, Stop>,
        ) -> Result<Acc, Stop> {
            let Self { outer, $near, $far } = self;
            let all = if let Some(inner) = $near { g(first, inner)? } else { first };
            let all = outer.$until(all, |all, items| g(all, $near.insert(items.into_iter())))?;
            *$near = None;
            let all = if let Some(inner) = $far { g(all, inner)? } else { all };
            *$far = None;
            Ok(all)
        }
    };
}

impl<I: Iterator, U: Iterator> Parts<I, U>
where
    I::Item: IntoIterator<IntoIter = U>,
{
    visits!(front, back, fold_inner, visit_inner, fold, fold_until);

    /// Then the real one begins no inner iterator before it needs its item.
    fn has_single_items(&self) -> bool {
        matches!(<I::Item as IntoIterator>::LEN_BOUNDS, (_, Some(0 | 1)))
    }

    fn size_hint(&self) -> Hint {
        let begun = |inner: &Option<U>| inner.as_ref().map_or((0, Some(0)), U::size_hint);
        let (least, most) = self.outer.size_hint();
        let (each_least, each_most) = <I::Item as IntoIterator>::LEN_BOUNDS;
        let most = match (most, each_most) {
            (Some(0), _) => Some(0),
            (Some(most), Some(each_most)) => most.checked_mul(each_most),
            _ => None,
        };
        hint_sum(
            hint_sum(begun(&self.front), begun(&self.back)),
            (least.saturating_mul(each_least), most),
        )
    }
}

impl<I: DoubleEndedIterator, U: Iterator> Parts<I, U>
where
    I::Item: IntoIterator<IntoIter = U>,
{
    visits!(back, front, rfold_inner, visit_inner_back, rfold, rfold_until);
}

macro_rules! end {
    ($near:ident, $far:ident, $whole:ident, $visit:ident, $next:ident, $advance:ident, $fold:ident, $until:ident, $each:ident) => {
        fn $next(&mut self) -> Option<Self::Item> {
            let Parts { outer, $near, $far } = &mut self.parts;
            loop {
                if let Some(item) = or_clear($near, |inner| inner.$next()) {
                    return Some(item);
                }
                let Some(items) = outer.$next() else {
                    return or_clear($far, |inner| inner.$next());
                };
                *$near = Some(items.into_iter());
            }
        }

        fn $advance(&mut self, count: usize) -> usize {
            if count == 0 && self.parts.has_single_items() {
                return 0;
            }
            let (Ok(missing) | Err(missing)) =
                self.parts.$visit(count, |left, inner| match inner.$advance(left) {
                    0 => Err(0),
                    left => Ok(left),
                });
            missing
        }

        fn $fold<Acc, G: FnMut(Acc, Self::Item) -> Acc>(self, first: Acc, mut g: G) -> Acc {
            self.parts.$whole(first, |all, inner| inner.$fold(all, &mut g))
        }

        fn $each<G: FnMut(Self::Item)>(self, mut g: G) {
            let Parts { outer, $near, $far } = self.parts;
            if let Some(inner) = $near {
                inner.$each(&mut g);
            }
            outer.$each(|items| items.into_iter().$each(&mut g));
            if let Some(inner) = $far {
                inner.$each(g);
            }
        }

        fn $until<Acc, Stop, G>(&mut self, first: Acc, mut g: G) -> Result<Acc, Stop>
        where
            G: FnMut(Acc, Self::Item) -> Result<Acc, Stop>,
        {
            self.parts.$visit(first, |all, inner| inner.$until(all, &mut g))
        }
    };
}

macro_rules! forward {
    ($items:ty) => {
        type Item = <$items as IntoIterator>::Item;
        const IS_FUSED: bool = I::IS_FUSED;
        // Only arrays have a length that is known and not zero.
        const TRUST: u8 = match <$items as IntoIterator>::LEN_BOUNDS {
            (0, _) => trust::NONE,
            _ => trust::least(I::TRUST, trust::LENGTH),
        };

        end!(front, back, fold_inner, visit_inner, next, advance, fold, fold_until, each);

        fn size_hint(&self) -> Hint {
            self.parts.size_hint()
        }

        fn count(self) -> usize {
            self.parts.fold_inner(0, |count, inner| count + inner.count())
        }

        fn last(self) -> Option<Self::Item> {
            self.parts.fold_inner(None, |last, inner| inner.last().or(last))
        }
    };
}

impl<I: Iterator> Iterator for Flatten<I>
where
    I::Item: IntoIterator,
{
    forward!(I::Item);
}

impl<I: Iterator, U: IntoIterator, F: FnMut(I::Item) -> U> Iterator for FlatMap<I, U, F> {
    forward!(U);
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Flatten<I>
where
    I::Item: IntoIterator,
    <I::Item as IntoIterator>::IntoIter: DoubleEndedIterator,
{
    end!(
        back,
        front,
        rfold_inner,
        visit_inner_back,
        next_back,
        advance_back,
        rfold,
        rfold_until,
        each_back
    );
}

impl<I: DoubleEndedIterator, U: IntoIterator, F: FnMut(I::Item) -> U> DoubleEndedIterator
    for FlatMap<I, U, F>
where
    U::IntoIter: DoubleEndedIterator,
{
    end!(
        back,
        front,
        rfold_inner,
        visit_inner_back,
        next_back,
        advance_back,
        rfold,
        rfold_until,
        each_back
    );
}

impl<I: Iterator + Clone> Clone for Flatten<I>
where
    I::Item: IntoIterator,
    <I::Item as IntoIterator>::IntoIter: Clone,
{
    fn clone(&self) -> Self {
        Self { parts: self.parts.clone() }
    }
}

impl<I: Clone, U: Clone + IntoIterator, F: Clone> Clone for FlatMap<I, U, F>
where
    U::IntoIter: Clone,
{
    fn clone(&self) -> Self {
        Self { parts: self.parts.clone() }
    }
}
