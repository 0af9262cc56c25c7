//! Iterators over the parts of a slice that a closure tells apart.

use core::mem::take;

use crate::corelib::Methods;
use crate::corelib::iter::{DoubleEndedIterator, Iterator};

type Hint = (usize, Option<usize>);

/// Splits at the elements that pass a test. A part ends with `$kept` of them.
macro_rules! separated {
    ($name:ident $method:ident $kept:literal $split_at:ident $($mut:tt)?) => {
        pub struct $name<'a, T, P> {
            rest: &'a $($mut)? [T],
            test: P,
            is_done: bool,
        }

        impl<T> Methods<[T]> {
            pub fn $method<P: FnMut(&T) -> bool>(this: & $($mut)? [T], test: P) -> $name<'_, T, P> {
                $name { is_done: $kept == 1 && this.is_empty(), rest: this, test }
            }
        }

        impl<'a, T, P> $name<'a, T, P> {
            fn finish(&mut self) -> Option<&'a $($mut)? [T]> {
                if core::mem::replace(&mut self.is_done, true) { None } else { Some(take(&mut self.rest)) }
            }
        }

        impl<'a, T, P: FnMut(&T) -> bool> Iterator for $name<'a, T, P> {
            type Item = &'a $($mut)? [T];
            const IS_FUSED: bool = true;

            fn next(&mut self) -> Option<Self::Item> {
                if self.is_done {
                    return None;
                }
                let Some(at) = self.rest.iter().position(&mut self.test) else { return self.finish() };
                let (front, back) = take(&mut self.rest).$split_at(at + 1);
                (self.is_done, self.rest) = ($kept == 1 && back.is_empty(), back);
                Some(front.$split_at(at + $kept).0)
            }

            fn size_hint(&self) -> Hint {
                if self.is_done { (0, Some(0)) } else { (1, Some(self.rest.len() + 1 - $kept)) }
            }
        }

        impl<T, P: FnMut(&T) -> bool> DoubleEndedIterator for $name<'_, T, P> {
            fn next_back(&mut self) -> Option<Self::Item> {
                if self.is_done {
                    return None;
                }
                let searched = &self.rest[..self.rest.len() - $kept];
                let Some(at) = searched.iter().rposition(&mut self.test) else { return self.finish() };
                let (front, back) = take(&mut self.rest).$split_at(at + 1);
                self.rest = front.$split_at(at + $kept).0;
                Some(back)
            }
        }
    };
}

separated!(Split split 0 split_at);
separated!(SplitMut split_mut 0 split_at_mut mut);
separated!(SplitInclusive split_inclusive 1 split_at);
separated!(SplitInclusiveMut split_inclusive_mut 1 split_at_mut mut);

macro_rules! reversed {
    ($name:ident $method:ident $inner:ident $split:ident $($mut:tt)?) => {
        pub struct $name<'a, T, P>($inner<'a, T, P>);

        impl<T> Methods<[T]> {
            pub fn $method<P: FnMut(&T) -> bool>(this: & $($mut)? [T], test: P) -> $name<'_, T, P> {
                $name(Self::$split(this, test))
            }
        }

        impl<'a, T, P: FnMut(&T) -> bool> Iterator for $name<'a, T, P> {
            type Item = &'a $($mut)? [T];
            const IS_FUSED: bool = true;

            fn next(&mut self) -> Option<Self::Item> {
                self.0.next_back()
            }

            fn size_hint(&self) -> Hint {
                self.0.size_hint()
            }
        }

        impl<T, P: FnMut(&T) -> bool> DoubleEndedIterator for $name<'_, T, P> {
            fn next_back(&mut self) -> Option<Self::Item> {
                self.0.next()
            }
        }
    };
}

reversed!(RSplit rsplit Split split);
reversed!(RSplitMut rsplit_mut SplitMut split_mut mut);

/// Gives at most a number of parts, of which the last is all the rest.
macro_rules! limited {
    ($name:ident $method:ident $next:ident $inner:ident $split:ident $($mut:tt)?) => {
        pub struct $name<'a, T, P> {
            parts: $inner<'a, T, P>,
            left: usize,
        }

        impl<T> Methods<[T]> {
            pub fn $method<P: FnMut(&T) -> bool>(this: & $($mut)? [T], left: usize, test: P) -> $name<'_, T, P> {
                $name { parts: Self::$split(this, test), left }
            }
        }

        impl<'a, T, P: FnMut(&T) -> bool> Iterator for $name<'a, T, P> {
            type Item = &'a $($mut)? [T];
            const IS_FUSED: bool = true;

            fn next(&mut self) -> Option<Self::Item> {
                self.left = self.left.checked_sub(1)?;
                if self.left == 0 { self.parts.finish() } else { self.parts.$next() }
            }

            fn size_hint(&self) -> Hint {
                let (least, most) = self.parts.size_hint();
                (least.min(self.left), most.map(|most| most.min(self.left)))
            }
        }
    };
}

limited!(SplitN splitn next Split split);
limited!(SplitNMut splitn_mut next SplitMut split_mut mut);
limited!(RSplitN rsplitn next_back Split split);
limited!(RSplitNMut rsplitn_mut next_back SplitMut split_mut mut);

/// Splits between the neighbours that fail a test.
macro_rules! runs {
    ($name:ident $method:ident $split_at:ident $($mut:tt)?) => {
        pub struct $name<'a, T, P> {
            rest: &'a $($mut)? [T],
            joins: P,
        }

        impl<T> Methods<[T]> {
            pub fn $method<P: FnMut(&T, &T) -> bool>(this: & $($mut)? [T], joins: P) -> $name<'_, T, P> {
                $name { rest: this, joins }
            }
        }

        impl<'a, T, P: FnMut(&T, &T) -> bool> Iterator for $name<'a, T, P> {
            type Item = &'a $($mut)? [T];
            const IS_FUSED: bool = true;

            fn next(&mut self) -> Option<Self::Item> {
                let rest = Some(take(&mut self.rest)).filter(|rest| !rest.is_empty())?;
                let end = (1..rest.len()).find(|&at| !(self.joins)(&rest[at - 1], &rest[at]));
                let (run, back) = rest.$split_at(end.unwrap_or(rest.len()));
                self.rest = back;
                Some(run)
            }

            fn size_hint(&self) -> Hint {
                (self.rest.len().min(1), Some(self.rest.len()))
            }
        }

        impl<T, P: FnMut(&T, &T) -> bool> DoubleEndedIterator for $name<'_, T, P> {
            fn next_back(&mut self) -> Option<Self::Item> {
                let rest = Some(take(&mut self.rest)).filter(|rest| !rest.is_empty())?;
                let start = (1..rest.len()).rfind(|&at| !(self.joins)(&rest[at - 1], &rest[at]));
                let (front, run) = rest.$split_at(start.unwrap_or(0));
                self.rest = front;
                Some(run)
            }
        }
    };
}

runs!(ChunkBy chunk_by split_at);
runs!(ChunkByMut chunk_by_mut split_at_mut mut);

impl<T, P: Clone> Clone for Split<'_, T, P> {
    fn clone(&self) -> Self {
        Self { rest: self.rest, test: self.test.clone(), is_done: self.is_done }
    }
}
