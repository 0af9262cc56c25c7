//! The adapters. Where the two ends of one are alike, a macro writes the methods of each.

/// For an adapter that strides just as the iterator under it does.
macro_rules! same_strides {
    () => {
        const CAN_STRIDE: bool = I::CAN_STRIDE;
        const CAN_TRUNCATE: bool = I::CAN_TRUNCATE;

        fn prepare_to_stride(&mut self) {
            self.iter.prepare_to_stride();
        }

        fn truncate_to(&mut self, count: usize) {
            self.iter.truncate_to(count);
        }
    };
}

mod by_ref;
mod chain;
mod cycle;
mod enumerate;
mod filter;
mod flatten;
mod fuse;
mod map;
mod peekable;
mod prefix;
mod rev;
mod skip;
mod step_by;
mod take;
mod zip;

pub use chain::Chain;
pub use cycle::Cycle;
pub use enumerate::Enumerate;
pub use filter::{Filter, FilterMap};
pub use flatten::{FlatMap, Flatten};
pub use fuse::Fuse;
pub use map::{Cloned, Copied, Inspect, Map};
pub use peekable::Peekable;
pub use prefix::{MapWhile, Scan, SkipWhile, TakeWhile};
pub use rev::Rev;
pub use skip::Skip;
pub use step_by::StepBy;
pub use take::Take;
pub use zip::Zip;

use super::{DoubleEndedIterator, ExactSizeIterator, IntoIterator, Iterator, trust};

type Hint = (usize, Option<usize>);

/// The bounds of two iterators' items together.
fn hint_sum((a_least, a_most): Hint, (b_least, b_most): Hint) -> Hint {
    (a_least.saturating_add(b_least), a_most.zip(b_most).and_then(|(a, b)| a.checked_add(b)))
}

/// A step of an adapter's `fold_until` that may end the inner fold for a reason of its own. Then the `Err`
/// holds what the outer fold gives.
fn step_or_stop<A, B>(step: Result<A, B>, is_last: bool) -> Result<A, Result<A, B>> {
    match step {
        Ok(all) if !is_last => Ok(all),
        step => Err(step),
    }
}

/// What the outer fold gives, after steps like [`step_or_stop`].
fn outcome<A, B>(inner: Result<A, Result<A, B>>) -> Result<A, B> {
    match inner {
        Ok(all) => Ok(all),
        Err(outer) => outer,
    }
}

/// Asks an iterator that may be gone for an item. It is gone once it has none.
fn or_clear<I, T>(slot: &mut Option<I>, ask: impl FnOnce(&mut I) -> Option<T>) -> Option<T> {
    let item = ask(slot.as_mut()?);
    if item.is_none() {
        *slot = None;
    }
    item
}
