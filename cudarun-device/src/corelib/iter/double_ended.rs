use super::Iterator;
use crate::corelib::ops::control_flow::Try;

pub trait DoubleEndedIterator: Iterator {
    fn next_back(&mut self) -> Option<Self::Item>;

    /// As `fold_until`.
    #[doc(hidden)]
    fn rfold_until<A, B, F>(&mut self, first: A, mut f: F) -> Result<A, B>
    where
        F: FnMut(A, Self::Item) -> Result<A, B>,
    {
        let mut all = first;
        while let Some(item) = self.next_back() {
            all = f(all, item)?;
        }
        Ok(all)
    }

    /// `rev` calls it, for an iterator that can go backwards faster in another form.
    #[doc(hidden)]
    fn prepare_to_reverse(&mut self) {}

    /// As `each`.
    #[doc(hidden)]
    fn each_back<F: FnMut(Self::Item)>(mut self, mut f: F)
    where
        Self: Sized,
    {
        while let Some(item) = self.next_back() {
            f(item);
        }
    }

    /// As `advance`.
    #[doc(hidden)]
    fn advance_back(&mut self, mut count: usize) -> usize {
        while count > 0 && self.next_back().is_some() {
            count -= 1;
        }
        count
    }

    /// Gives the last of the first `len` items, which are there, and drops those after it without making
    /// them. Only for one that is [`trust::INDEXED`](super::trust::INDEXED).
    #[doc(hidden)]
    fn last_of(&mut self, len: usize) -> Option<Self::Item> {
        self.advance_back(self.size_hint().0 - len);
        self.next_back()
    }

    fn nth_back(&mut self, count: usize) -> Option<Self::Item> {
        if self.advance_back(count) == 0 { self.next_back() } else { None }
    }

    fn try_rfold<B, F, R>(&mut self, first: B, mut f: F) -> R
    where
        Self: Sized,
        F: FnMut(B, Self::Item) -> R,
        R: Try<Output = B>,
    {
        R::join(self.rfold_until(first, |all, item| R::split(f(all, item))))
    }

    fn rfold<B, F: FnMut(B, Self::Item) -> B>(mut self, first: B, mut f: F) -> B
    where
        Self: Sized,
    {
        let mut all = first;
        while let Some(item) = self.next_back() {
            all = f(all, item);
        }
        all
    }

    fn rfind<P>(&mut self, mut test: P) -> Option<Self::Item>
    where
        Self: Sized,
        P: FnMut(&Self::Item) -> bool,
    {
        self.rfold_until((), |(), item| if test(&item) { Err(item) } else { Ok(()) }).err()
    }
}
