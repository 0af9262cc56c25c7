//! Slices and arrays.

use std::cell::RefCell;

use cudarun_device::corelib::ops::{
    Index, IndexMut, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive,
};
use cudarun_device::corelib::{Methods, array, convert, iter};

use crate::common::{Random, seeds};
use crate::{pairs, seen};

/// Compares methods that may change the slice.
macro_rules! changes {
    ($x:ident $args:tt: $($name:ident)*) => { $(changes!(@ $x $name $args $args);)* };
    (@ $x:ident $name:ident ($($ours:expr),*) ($($real:expr),*)) => {
        same!($x:
            { let mut it = $x.to_vec(); (format!("{:?}", Methods::<[u8]>::$name(&mut it $(, $ours)*)), it) },
            { let mut it = $x.to_vec(); (format!("{:?}", it.$name($($real),*)), it) })
    };
}

/// Short enough for the real sorts to be by insertion too.
fn samples() -> impl Iterator<Item = Vec<u8>> {
    seeds(0..40).map(|seed| {
        let mut random = Random(seed);
        (0..seed % 8).map(|_| random.below(6) as u8).collect()
    })
}

fn indices(len: usize) -> [usize; 7] {
    [0, 1, 2, len.saturating_sub(1), len, len + 1, usize::MAX]
}

#[test]
fn views() {
    for x in samples() {
        let x = &x[..];
        methods!([u8], x(): len is_empty first last split_first split_last as_ptr);
        changes!(x(): first_mut last_mut split_first_mut split_last_mut);
        same!(x: Methods::<[u8]>::first_chunk::<3>(x), x.first_chunk::<3>());
        same!(x: Methods::<[u8]>::first_chunk_mut::<0>(&mut x.to_vec()), x.first_chunk::<0>());
        same!(x: Methods::<[u8]>::as_chunks::<3>(x), x.as_chunks::<3>());
        same!(x: Methods::<[u8]>::as_chunks_mut::<2>(&mut x.to_vec()), x.as_chunks::<2>());
        let chunks = x.as_chunks::<2>().0;
        methods!([[u8; 2]], chunks(): as_flattened);
        same!(x: Methods::<[[u8; 2]]>::as_flattened_mut(&mut chunks.to_vec()), chunks.as_flattened());
        same!(x: <[u8; 2] as convert::TryFrom<_>>::try_from(x), <[u8; 2]>::try_from(x));
        same!(x: <&mut [u8; 2] as convert::TryFrom<_>>::try_from(&mut x.to_vec()[..]), <&[u8; 2]>::try_from(x));
        for n in indices(x.len()) {
            methods!([u8], x(n): get split_at split_at_checked);
            changes!(x(n): get_mut split_at_mut split_at_mut_checked rotate_left rotate_right select_nth_unstable);
            same!(x n: Index::index(x, n), x[n]);
            same!(x n: Methods::<[u8]>::chunks_exact(x, n).remainder(), x.chunks_exact(n).remainder());
            same!(x n: Methods::<[u8]>::chunks_exact_mut(&mut x.to_vec(), n).into_remainder(), x.chunks_exact(n).remainder());
        }
    }
}

macro_rules! spans {
    ($x:ident $a:ident $b:ident: $($ours:expr, $real:expr;)*) => {$(
        same!($x $a $b: Methods::<[u8]>::get($x, $ours), $x.get($real));
        same!($x $a $b: Methods::<[u8]>::get_mut(&mut $x.to_vec(), $ours), $x.get($real));
        same!($x $a $b: Index::index($x, $ours), &$x[$real]);
        same!($x $a $b: IndexMut::index_mut(&mut $x.to_vec()[..], $ours), &$x[$real]);
        for to in [0, 1, 3] {
            changes!(@ $x copy_within ($ours, to) ($real, to));
        }
    )*};
}

#[test]
fn ranges_of_indices() {
    for len in 0..6 {
        let x = &[1, 2, 3, 4, 5][..len];
        for (a, b) in pairs(&indices(len)) {
            spans! { x a b:
                Range { start: a, end: b }, a..b;
                RangeInclusive::new(a, b), a..=b;
                RangeFrom { start: a }, a..;
                RangeTo { end: b }, ..b;
                RangeToInclusive { end: b }, ..=b;
                RangeFull, ..;
            }
            changes!(x(a, b): swap);
        }
    }
}

#[test]
fn changes_and_searches() {
    let samples: Vec<_> = samples().collect();
    for (x, y) in pairs(&samples.iter().map(|it| &it[..]).collect::<Vec<_>>()) {
        methods!([u8], x(y): starts_with ends_with);
        changes!(x(y): copy_from_slice clone_from_slice);
        changes!(x(&mut y.to_vec()): swap_with_slice);
    }
    for mut x in samples {
        changes!(x(): reverse sort sort_unstable);
        changes!(x(7): fill);
        changes!(x(|a, b| seen(a / 2).cmp(&seen(b / 2))): sort_by sort_unstable_by);
        changes!(x(|a| seen(a % 3)): sort_by_key sort_unstable_by_key);
        for n in 0..x.len() {
            changes!(x(n, |a| a % 3): select_nth_unstable_by_key);
        }
        x.sort();
        for (x, wanted) in (0..7).map(|wanted| (&x[..], wanted)) {
            methods!([u8], x(&wanted): contains binary_search);
            methods!([u8], x(|a| seen(a).cmp(&wanted)): binary_search_by);
            methods!([u8], x(|a| *seen(a) < wanted): partition_point);
        }
    }
}

/// Compares the parts that each method gives, and the calls of its closure, for each choice of ends.
macro_rules! parts {
    ($x:ident $args:tt: $($name:ident)*) => { $(parts!(@ $x $name $args);)* };
    (@ $x:ident $name:ident ($($arg:expr),*)) => {
        for ends in 0..8 {
            let (mut ours, mut real) = ($x.clone(), $x.clone());
            let (ours, real) = (RefCell::new(Methods::<[u8]>::$name(&mut ours $(, $arg)*)), RefCell::new(real.$name($($arg),*)));
            for is_back in (0..9).map(|step| ends >> (step % 3) & 1 == 1) {
                same!($x ends: iter::Iterator::size_hint(&*ours.borrow()), real.borrow().size_hint());
                if is_back {
                    same!($x ends: iter::DoubleEndedIterator::next_back(&mut *ours.borrow_mut()), real.borrow_mut().next_back());
                } else {
                    same!($x ends: iter::Iterator::next(&mut *ours.borrow_mut()), real.borrow_mut().next());
                }
            }
        }
    };
}

#[test]
fn splits() {
    for x in samples() {
        parts!(x(|a| seen(*a) < 2): split_mut rsplit_mut split_inclusive_mut);
        parts!(x(|a, b| seen(*a) <= seen(*b)): chunk_by_mut);
        parts!(x(3): rchunks_mut rchunks_exact_mut);
    }
}

#[test]
fn arrays() {
    let x = [4, 5, 6];
    methods!([u8; 3], x(|a| seen(a) > 4): map);
    same!(: array::from_fn::<_, 4, _>(seen), std::array::from_fn::<_, 4, _>(seen));
    same!(: array::from_fn::<_, 0, _>(seen), std::array::from_fn::<_, 0, _>(seen));
    same!(: Index::index(&x, RangeFrom { start: 1 }), &x[1..]);
}

#[test]
#[allow(unsafe_code)]
fn unchecked_access() {
    let mut x = [4u8, 5, 6];
    // SAFETY: every index is below 3.
    unsafe {
        assert_eq!(
            Methods::<[u8]>::get_unchecked(&x, RangeFrom { start: 1 }),
            x.get_unchecked(1..)
        );
        *Methods::<[u8]>::get_unchecked_mut(Methods::<[u8; 3]>::as_mut_slice(&mut x), 0) = 7;
        let last = Methods::<*mut u8>::add(Methods::<[u8]>::as_mut_ptr(&mut x), 2);
        Methods::<*mut u8>::write(
            last,
            Methods::<*mut u8>::read(Methods::<*mut u8>::sub(last, 2)) + 1,
        );
        assert_eq!(Methods::<*const u8>::read(Methods::<*const u8>::offset(last, -1)), 5);
    }
    assert_eq!(Methods::<[u8; 3]>::as_slice(&x), [7, 5, 8]);
}
