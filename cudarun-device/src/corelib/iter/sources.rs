//! Iterators that are made from a value or a closure.

use super::{DoubleEndedIterator, ExactSizeIterator, IntoIterator, Iterator, Zip, trust};

/// For an iterator that is alike from both ends. `$next` and `$len` are about `$it`.
macro_rules! symmetric {
    ([$($params:tt)*] $ty:ty, $item:ty, |$it:tt| $next:expr, $len:expr) => {
        impl<$($params)*> Iterator for $ty {
            type Item = $item;
            const IS_FUSED: bool = true;
            const TRUST: u8 = trust::LENGTH;

            fn next(&mut self) -> Option<$item> {
                let $it = self;
                $next
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                let $it = self;
                ($len, Some($len))
            }
        }

        impl<$($params)*> DoubleEndedIterator for $ty {
            fn next_back(&mut self) -> Option<$item> {
                self.next()
            }
        }

        impl<$($params)*> ExactSizeIterator for $ty {}
    };
}

/// Has at most one item.
macro_rules! single {
    ($name:ident $item:ty, $($params:tt)*) => {
        pub struct $name<$($params)*>(Option<$item>);

        symmetric!([$($params)*] $name<$($params)*>, $item, |it| it.0.take(), it.0.is_some() as usize);
    };
}

single!(Once T, T);

impl<T: Clone> Clone for Once<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

pub fn once<T>(item: T) -> Once<T> {
    Once(Some(item))
}

/// The iterators of an `Option` or a `Result`, whose value `$value` gives.
macro_rules! of_variant {
    ($name:ident $value:ident $($error:ident)?) => {
        use super::*;
        use crate::corelib::Methods;

        single!(IntoIter T, T);
        single!(Iter &'a T, 'a, T);
        single!(IterMut &'a mut T, 'a, T);

        impl<T: Clone> Clone for IntoIter<T> {
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }
        }

        impl<T> Clone for Iter<'_, T> {
            fn clone(&self) -> Self {
                Self(self.0)
            }
        }

        impl<T $(, $error)?> Methods<$name<T $(, $error)?>> {
            pub fn iter(this: &$name<T $(, $error)?>) -> Iter<'_, T> {
                Iter($value(this.as_ref()))
            }

            pub fn iter_mut(this: &mut $name<T $(, $error)?>) -> IterMut<'_, T> {
                IterMut($value(this.as_mut()))
            }
        }

        impl<T $(, $error)?> IntoIterator for $name<T $(, $error)?> {
            type Item = T;
            type IntoIter = IntoIter<T>;
            const LEN_BOUNDS: (usize, Option<usize>) = (0, Some(1));

            fn into_iter(self) -> IntoIter<T> {
                IntoIter($value(self))
            }
        }

        impl<'a, T $(, $error)?> IntoIterator for &'a $name<T $(, $error)?> {
            type Item = &'a T;
            type IntoIter = Iter<'a, T>;
            const LEN_BOUNDS: (usize, Option<usize>) = (0, Some(1));

            fn into_iter(self) -> Iter<'a, T> {
                Iter($value(self.as_ref()))
            }
        }

        impl<'a, T $(, $error)?> IntoIterator for &'a mut $name<T $(, $error)?> {
            type Item = &'a mut T;
            type IntoIter = IterMut<'a, T>;
            const LEN_BOUNDS: (usize, Option<usize>) = (0, Some(1));

            fn into_iter(self) -> IterMut<'a, T> {
                IterMut($value(self.as_mut()))
            }
        }
    };
}

/// What `core::option` exports.
pub(crate) mod option {
    use core::convert::identity;

    of_variant!(Option identity);
}

/// What `core::result` exports.
pub(crate) mod result {
    fn ok<T, E>(result: Result<T, E>) -> Option<T> {
        result.ok()
    }

    of_variant!(Result ok E);
}

pub struct Empty<T>(core::marker::PhantomData<T>);

pub fn empty<T>() -> Empty<T> {
    Empty(core::marker::PhantomData)
}

impl<T> Clone for Empty<T> {
    fn clone(&self) -> Self {
        empty()
    }
}

symmetric!([T] Empty<T>, T, |_| None, 0);

#[derive(Clone)]
pub struct OnceWith<F>(Option<F>);

pub fn once_with<A, F: FnOnce() -> A>(make: F) -> OnceWith<F> {
    OnceWith(Some(make))
}

symmetric!([A, F: FnOnce() -> A] OnceWith<F>, A, |it| Some(it.0.take()?()), it.0.is_some() as usize);

#[derive(Clone)]
pub struct RepeatN<A> {
    item: Option<A>,
    left: usize,
}

pub fn repeat_n<T: Clone>(item: T, count: usize) -> RepeatN<T> {
    RepeatN { item: (count > 0).then_some(item), left: count }
}

// The last item is the original.
symmetric!([A: Clone] RepeatN<A>, A, |it| {
    it.left = it.left.checked_sub(1)?;
    if it.left == 0 { it.item.take() } else { it.item.clone() }
}, it.left);

#[derive(Clone, Copy)]
pub struct RepeatWith<F>(F);

pub fn repeat_with<A, F: FnMut() -> A>(make: F) -> RepeatWith<F> {
    RepeatWith(make)
}

impl<A, F: FnMut() -> A> Iterator for RepeatWith<F> {
    type Item = A;
    const IS_FUSED: bool = true;
    const TRUST: u8 = trust::LENGTH;

    fn next(&mut self) -> Option<A> {
        Some((self.0)())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (usize::MAX, None)
    }
}

#[derive(Clone)]
pub struct Repeat<A>(A);

pub fn repeat<T: Clone>(item: T) -> Repeat<T> {
    Repeat(item)
}

impl<A: Clone> Iterator for Repeat<A> {
    type Item = A;
    const IS_FUSED: bool = true;
    const TRUST: u8 = trust::LENGTH;

    fn next(&mut self) -> Option<A> {
        Some(A::clone(&self.0))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (usize::MAX, None)
    }

    fn advance(&mut self, _: usize) -> usize {
        0
    }

    fn count(self) -> usize {
        panic!("iterator is infinite")
    }

    fn last(self) -> Option<A> {
        panic!("iterator is infinite")
    }
}

impl<A: Clone> DoubleEndedIterator for Repeat<A> {
    fn next_back(&mut self) -> Option<A> {
        self.next()
    }

    fn advance_back(&mut self, _: usize) -> usize {
        0
    }
}

#[derive(Clone)]
pub struct FromFn<F>(F);

pub fn from_fn<T, F: FnMut() -> Option<T>>(next: F) -> FromFn<F> {
    FromFn(next)
}

impl<T, F: FnMut() -> Option<T>> Iterator for FromFn<F> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        (self.0)()
    }
}

#[derive(Clone)]
pub struct Successors<T, F> {
    next: Option<T>,
    after: F,
}

pub fn successors<T, F: FnMut(&T) -> Option<T>>(first: Option<T>, after: F) -> Successors<T, F> {
    Successors { next: first, after }
}

impl<T, F: FnMut(&T) -> Option<T>> Iterator for Successors<T, F> {
    type Item = T;
    const IS_FUSED: bool = true;

    fn next(&mut self) -> Option<T> {
        let item = self.next.take()?;
        self.next = (self.after)(&item);
        Some(item)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        if self.next.is_some() { (1, None) } else { (0, Some(0)) }
    }
}

pub fn zip<A: IntoIterator, B: IntoIterator>(a: A, b: B) -> Zip<A::IntoIter, B::IntoIter> {
    Zip::new(a.into_iter(), b.into_iter())
}

#[cfg(not(before = "1.91"))]
pub fn chain<A, B>(a: A, b: B) -> super::Chain<A::IntoIter, B::IntoIter>
where
    A: IntoIterator,
    B: IntoIterator<Item = A::Item>,
{
    a.into_iter().chain(b)
}
