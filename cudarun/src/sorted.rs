//! Ordered collections in little code.
//!
//! Each use of `BTreeMap` or `sort` with new types is about 10 KB more for each user to optimise and to
//! link, and this crate would have some thirty.

use std::borrow::Borrow;
use std::ops::Index;

/// A run is split when it grows past this, so that no change moves many entries.
const RUN: usize = 128;

/// A map that keeps its keys in order. Its methods are `BTreeMap`'s where they share a name.
#[derive(Clone)]
pub(crate) struct SortedMap<K, V> {
    /// Only the first may be empty. It is kept, so that a small map stops allocating.
    runs: Vec<Vec<(K, V)>>,
    len: usize,
}

impl<K, V> Default for SortedMap<K, V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<K, V> SortedMap<K, V> {
    pub const fn new() -> Self {
        Self { runs: Vec::new(), len: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn iter(&self) -> impl Iterator<Item = &(K, V)> {
        self.runs.iter().flatten()
    }

    pub fn values(&self) -> impl Iterator<Item = &V> {
        self.iter().map(|(_, value)| value)
    }
}

impl<K: Ord, V> SortedMap<K, V> {
    /// The run for `key`, and where in it the key is or would go.
    #[inline(never)]
    fn find<Q: Ord + ?Sized>(&self, key: &Q) -> (usize, Result<usize, usize>)
    where
        K: Borrow<Q>,
    {
        let Some((_, later)) = self.runs.split_first() else { return (0, Err(0)) };
        let run = later.partition_point(|run| run[0].0.borrow() <= key);
        (run, self.runs[run].binary_search_by(|(other, _)| other.borrow().cmp(key)))
    }

    pub fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        let (run, at) = self.find(key);
        at.ok().map(|at| &self.runs[run][at].1)
    }

    /// The entries from `key` on.
    pub fn from(&self, key: &K) -> impl Iterator<Item = &(K, V)> + use<'_, K, V> {
        let (run, Ok(at) | Err(at)) = self.find(key);
        self.runs[run..].iter().flatten().skip(at)
    }

    /// The last entry up to and including `key`.
    pub fn up_to(&self, key: &K) -> Option<&(K, V)> {
        // Every run but the first starts at or before the keys that lead to it.
        let (run, at) = self.find(key);
        let at = at.map_or_else(|after| after.checked_sub(1), Some)?;
        Some(&self.runs[run][at])
    }

    pub fn insert(&mut self, key: K, value: V) {
        match self.find(&key) {
            (run, Ok(at)) => self.runs[run][at].1 = value,
            (run, Err(at)) => _ = self.add(run, at, (key, value)),
        }
    }

    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        match self.find(&key) {
            (run, Ok(at)) => &mut self.runs[run][at].1,
            (run, Err(at)) => self.add(run, at, (key, make())),
        }
    }

    #[inline(never)]
    fn add(&mut self, mut run: usize, mut at: usize, entry: (K, V)) -> &mut V {
        if self.runs.is_empty() {
            self.runs.push(Vec::new());
        }
        if self.runs[run].len() == RUN {
            let upper = self.runs[run].split_off(RUN / 2);
            self.runs.insert(run + 1, upper);
            if at > RUN / 2 {
                (run, at) = (run + 1, at - RUN / 2);
            }
        }
        self.len += 1;
        self.runs[run].insert(at, entry);
        &mut self.runs[run][at].1
    }

    #[inline(never)]
    pub fn remove(&mut self, key: &K) -> Option<V> {
        let (run, Ok(at)) = self.find(key) else { return None };
        let (_, value) = self.runs[run].remove(at);
        self.len -= 1;
        if run > 0 && self.runs[run].is_empty() {
            self.runs.remove(run);
        }
        Some(value)
    }
}

#[cfg(feature = "emulator")]
impl<K: Ord, V> SortedMap<K, V> {
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn clear(&mut self) {
        *self = Self::new();
    }

    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.iter().map(|(key, _)| key)
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.runs.iter_mut().flatten().map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        let (run, at) = self.find(key);
        at.ok().map(|at| &mut self.runs[run][at].1)
    }

    pub fn get_or_default(&mut self, key: K) -> &mut V
    where
        V: Default,
    {
        self.get_or_insert_with(key, V::default)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&K, &V) -> bool) {
        self.runs.retain_mut(|run| {
            run.retain(|(key, value)| keep(key, value));
            !run.is_empty()
        });
        self.len = self.runs.iter().map(Vec::len).sum();
    }

    /// Drops the entries from `key` on.
    pub fn truncate(&mut self, key: &K) {
        let (run, Ok(at) | Err(at)) = self.find(key);
        self.runs.truncate(run + usize::from(at > 0));
        self.runs.get_mut(run).into_iter().for_each(|last| last.truncate(at));
        self.len = self.runs.iter().map(Vec::len).sum();
    }
}

impl<K: Ord, V> Index<&K> for SortedMap<K, V> {
    type Output = V;

    fn index(&self, key: &K) -> &V {
        self.get(key).expect("the key is in the map")
    }
}

/// A stable sort for a list that is short, or nearly in order.
pub(crate) fn sort_few<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    for mut at in 1..items.len() {
        while at > 0 && key(&items[at]) < key(&items[at - 1]) {
            items.swap(at - 1, at);
            at -= 1;
        }
    }
}

#[test]
fn a_sort_keeps_equal_items_in_order() {
    let mut items = [(2, 'a'), (1, 'b'), (2, 'c'), (0, 'd'), (1, 'e')];
    sort_few(&mut items, |item| item.0);
    assert_eq!(items.map(|item| item.1), ['d', 'b', 'e', 'a', 'c']);
}

#[cfg(feature = "emulator")]
#[test]
fn a_map_agrees_with_the_standard_one() {
    let (mut ours, mut model) = (SortedMap::new(), std::collections::BTreeMap::new());
    let (mut state, mut most_runs) = (1u64, 0);
    for step in 0..60_000u64 {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let (key, choice) = ((state >> 33) % 1000, (state >> 20) % 2000);
        // It grows and drains by turns, so that runs split and vanish.
        match (choice, step / 10_000 % 2) {
            (0, _) => {
                ours.truncate(&key);
                model.split_off(&key);
            }
            (1, _) => {
                ours.retain(|other, _| other.abs_diff(key) > 150);
                model.retain(|other: &u64, _| other.abs_diff(key) > 150);
            }
            (..800, 0) => {
                ours.insert(key, step);
                model.insert(key, step);
            }
            (..1600, 0) => {
                assert_eq!(ours.get_or_insert_with(key, || step), model.entry(key).or_insert(step))
            }
            _ => assert_eq!(ours.remove(&key), model.remove(&key)),
        }
        let (probe, pair) = ((state >> 45) % 1000, |(key, value): (&u64, &u64)| (*key, *value));
        assert_eq!((ours.len(), ours.is_empty()), (model.len(), model.is_empty()));
        assert_eq!(ours.get(&probe), model.get(&probe));
        assert_eq!(ours.up_to(&probe).copied(), model.range(..=probe).next_back().map(pair));
        assert!(ours.from(&probe).take(3).copied().eq(model.range(probe..).take(3).map(pair)));
        most_runs = most_runs.max(ours.runs.len());
    }
    assert!(most_runs > 4);
}
