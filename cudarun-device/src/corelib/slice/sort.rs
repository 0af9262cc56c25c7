//! Sorting and searching.

use core::cmp::Ordering;

use crate::corelib::Methods;
use crate::intrinsics::select;

/// By insertion, which suits a thread's short arrays. The real sorts are the same up to 20 elements.
fn insertion_sort<T>(slice: &mut [T], mut is_less: impl FnMut(&T, &T) -> bool) {
    for last in 1..slice.len() {
        for at in (0..last).rev() {
            if !is_less(&slice[at + 1], &slice[at]) {
                break;
            }
            slice.swap(at + 1, at);
        }
    }
}

/// The elements before one, that one, and those after it.
type Parts<'a, T> = (&'a mut [T], &'a mut T, &'a mut [T]);

/// The real one leaves the same order up to 16 elements.
fn select_nth<T>(
    slice: &mut [T],
    index: usize,
    mut is_less: impl FnMut(&T, &T) -> bool,
) -> Parts<'_, T> {
    let len = slice.len();
    assert!(index < len, "partition_at_index index {index} greater than length of slice {len}");
    if index == len - 1 || index == 0 {
        let mut best = 0;
        for at in 1..len {
            let (low, high) = if index == 0 { (at, best) } else { (best, at) };
            best = select(is_less(&slice[low], &slice[high]), at, best);
        }
        slice.swap(best, index);
    } else {
        insertion_sort(slice, is_less);
    }
    let (before, rest) = slice.split_at_mut(index);
    let (nth, after) = rest.split_at_mut(1);
    (before, &mut nth[0], after)
}

macro_rules! sorts {
    ($sort:ident, $by:ident, $by_key:ident) => {
        pub fn $sort(this: &mut [T])
        where
            T: Ord,
        {
            insertion_sort(this, |a, b| *a < *b);
        }

        pub fn $by<F: FnMut(&T, &T) -> Ordering>(this: &mut [T], mut order: F) {
            insertion_sort(this, |a, b| order(a, b).is_lt());
        }

        pub fn $by_key<K: Ord, F: FnMut(&T) -> K>(this: &mut [T], mut key: F) {
            insertion_sort(this, |a, b| key(a) < key(b));
        }
    };
}

impl<T> Methods<[T]> {
    sorts!(sort, sort_by, sort_by_key);
    sorts!(sort_unstable, sort_unstable_by, sort_unstable_by_key);

    pub fn select_nth_unstable(this: &mut [T], index: usize) -> Parts<'_, T>
    where
        T: Ord,
    {
        select_nth(this, index, |a, b| *a < *b)
    }

    pub fn select_nth_unstable_by<F>(this: &mut [T], index: usize, mut order: F) -> Parts<'_, T>
    where
        F: FnMut(&T, &T) -> Ordering,
    {
        select_nth(this, index, |a, b| order(a, b).is_lt())
    }

    pub fn select_nth_unstable_by_key<K: Ord, F>(
        this: &mut [T],
        index: usize,
        mut key: F,
    ) -> Parts<'_, T>
    where
        F: FnMut(&T) -> K,
    {
        select_nth(this, index, |a, b| key(a) < key(b))
    }

    pub fn is_sorted(this: &[T]) -> bool
    where
        T: PartialOrd,
    {
        Self::is_sorted_by(this, |a, b| *a <= *b)
    }

    pub fn is_sorted_by<'a, F: FnMut(&'a T, &'a T) -> bool>(
        this: &'a [T],
        mut in_order: F,
    ) -> bool {
        (1..this.len()).all(|at| in_order(&this[at - 1], &this[at]))
    }

    pub fn is_sorted_by_key<'a, F: FnMut(&'a T) -> K, K: PartialOrd>(
        this: &'a [T],
        key: F,
    ) -> bool {
        this.iter().is_sorted_by_key(key)
    }

    pub fn binary_search_by_key<'a, B: Ord, F>(
        this: &'a [T],
        wanted: &B,
        mut key: F,
    ) -> Result<usize, usize>
    where
        F: FnMut(&'a T) -> B,
    {
        Self::binary_search_by(this, |item| B::cmp(&key(item), wanted))
    }

    pub fn binary_search(this: &[T], wanted: &T) -> Result<usize, usize>
    where
        T: Ord,
    {
        Self::binary_search_by(this, |item| T::cmp(item, wanted))
    }

    /// Every search of one length takes as many steps, so a warp's threads stay together.
    pub fn binary_search_by<'a, F>(this: &'a [T], mut order: F) -> Result<usize, usize>
    where
        F: FnMut(&'a T) -> Ordering,
    {
        if this.is_empty() {
            return Err(0);
        }
        let (mut start, mut len) = (0, this.len());
        // The limit changes no index. It shows the optimiser that each is in bounds.
        let inside = |index: usize| index.min(this.len() - 1);
        while len > 1 {
            let middle = inside(start + len / 2);
            start = select(order(&this[middle]).is_gt(), start, middle);
            len -= len / 2;
        }
        let last = order(&this[inside(start)]);
        if last.is_eq() { Ok(start) } else { Err(start + last.is_lt() as usize) }
    }

    pub fn partition_point<P: FnMut(&T) -> bool>(this: &[T], mut is_before: P) -> usize {
        let order = |item: &T| if is_before(item) { Ordering::Less } else { Ordering::Greater };
        let (Ok(index) | Err(index)) = Self::binary_search_by(this, order);
        index
    }
}
