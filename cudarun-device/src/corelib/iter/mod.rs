//! Iterators. Each adapter makes the same calls on the iterator under it as the real one does, so that
//! closures run as often and in the same order, and an iterator that resumes after `None` is met alike.
//!
//! The real adapters also use unstable methods and specialisation. These hidden members stand for them:
//!
//! | Here | There |
//! |---|---|
//! | `fold_until`, `rfold_until` | `try_fold`, `try_rfold` |
//! | `advance`, `advance_back` | `advance_by`, `advance_back_by` |
//! | `last_of` | The random access that `zip` has |
//! | `IS_FUSED` | `FusedIterator` |
//! | `TRUST` | `TrustedLen`, `TrustedRandomAccess` |

/// Has `$method` go through `$until`, for an adapter that may stop before the iterator under it does.
macro_rules! fold_by {
    ($method:ident, $until:ident) => {
        #[allow(unused_mut)]
        fn $method<Acc, G: FnMut(Acc, Self::Item) -> Acc>(mut self, first: Acc, mut g: G) -> Acc {
            let (Ok(all) | Err(all)) = self.$until(first, |all, item| Ok(g(all, item)));
            all
        }
    };
}

mod accumulate;
mod adapters;
mod collect;
mod double_ended;
mod iterator;
mod range;
mod sources;

pub use accumulate::{Product, Sum};
pub use adapters::*;
pub use collect::{Extend, FromIterator};
pub use double_ended::DoubleEndedIterator;
pub use iterator::Iterator;
pub(crate) use range::Step;
pub use sources::*;

/// What an adapter may assume of an iterator. Each level includes those before it.
pub(crate) mod trust {
    /// Nothing, as of a user's own.
    pub const NONE: u8 = 0;
    /// Its `size_hint` is exact, or says that it has more than a `usize` can count.
    pub const LENGTH: u8 = 1;
    /// It works like an index into a slice.
    pub const INDEXED: u8 = 2;
    /// Nothing can tell how far it has gone, as a closure could.
    pub const PURE: u8 = 3;

    pub const fn least(a: u8, b: u8) -> u8 {
        if a < b { a } else { b }
    }
}

pub trait IntoIterator {
    type Item;
    type IntoIter: Iterator<Item = Self::Item>;

    /// How many items any value of the type gives.
    #[doc(hidden)]
    const LEN_BOUNDS: (usize, Option<usize>) = (0, None);

    fn into_iter(self) -> Self::IntoIter;
}

impl<I: Iterator> IntoIterator for I {
    type Item = I::Item;
    type IntoIter = I;

    fn into_iter(self) -> I {
        self
    }
}

pub trait ExactSizeIterator: Iterator {
    fn len(&self) -> usize {
        let (least, most) = self.size_hint();
        assert_eq!(most, Some(least));
        least
    }
}
