//! Gathering items. A kernel has no heap, so the collections are the user's own.

use super::{IntoIterator, Iterator};

pub trait FromIterator<A>: Sized {
    fn from_iter<I: IntoIterator<Item = A>>(items: I) -> Self;
}

pub trait Extend<A> {
    fn extend<I: IntoIterator<Item = A>>(&mut self, items: I);
}

impl Extend<()> for () {
    fn extend<I: IntoIterator<Item = ()>>(&mut self, items: I) {
        items.into_iter().for_each(drop);
    }
}

impl FromIterator<()> for () {
    fn from_iter<I: IntoIterator<Item = ()>>(items: I) {
        items.into_iter().for_each(drop);
    }
}

impl<A, B, IntoA: Extend<A>, IntoB: Extend<B>> Extend<(A, B)> for (IntoA, IntoB) {
    fn extend<I: IntoIterator<Item = (A, B)>>(&mut self, items: I) {
        items.into_iter().for_each(|(a, b)| {
            self.0.extend(Some(a));
            self.1.extend(Some(b));
        });
    }
}

impl<A, B, IntoA, IntoB> FromIterator<(A, B)> for (IntoA, IntoB)
where
    IntoA: Default + Extend<A>,
    IntoB: Default + Extend<B>,
{
    fn from_iter<I: IntoIterator<Item = (A, B)>>(items: I) -> Self {
        items.into_iter().unzip()
    }
}

impl<A, E, V: FromIterator<A>> FromIterator<Result<A, E>> for Result<V, E> {
    fn from_iter<I: IntoIterator<Item = Result<A, E>>>(items: I) -> Self {
        until_error(items.into_iter(), |values| <V as FromIterator<A>>::from_iter(values))
    }
}

impl<A, V: FromIterator<A>> FromIterator<Option<A>> for Option<V> {
    fn from_iter<I: IntoIterator<Item = Option<A>>>(items: I) -> Self {
        items.into_iter().map(|item| item.ok_or(())).collect::<Result<V, ()>>().ok()
    }
}

/// Gives the values of some results, and keeps an error aside.
pub(super) struct Values<'a, I, E> {
    results: I,
    error: &'a mut Option<E>,
}

pub(super) fn until_error<I, T, E, U>(
    results: I,
    gather: impl FnOnce(Values<'_, I, E>) -> U,
) -> Result<U, E>
where
    I: Iterator<Item = Result<T, E>>,
{
    let mut error = None;
    let gathered = gather(Values { results, error: &mut error });
    if let Some(error) = error { Err(error) } else { Ok(gathered) }
}

impl<T, E, I: Iterator<Item = Result<T, E>>> Iterator for Values<'_, I, E> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.results.next()?.map_err(|error| *self.error = Some(error)).ok()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, if self.error.is_some() { Some(0) } else { self.results.size_hint().1 })
    }
}
