//! The latest asynchronous accesses to a block's shared memory, against which a new access is checked.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use super::{Completion, Engine, HappensBefore, ShadowMemory, ShadowWord};
use crate::lanes::WARP;

/// All that reads asynchronously reads whole chunks of this many words.
const CHUNK_WORDS: usize = 4;

#[derive(Clone)]
pub(crate) struct AsyncAccess {
    /// Who started it, and where.
    pub start: ShadowWord,
    pub completion: Rc<Completion>,
}

/// Why an access may not be made, with the earlier one.
pub(crate) enum Hazard {
    Unfinished(AsyncAccess),
    /// An ordinary access that it does not come after.
    Unordered(ShadowWord),
    /// A write with no proxy fence since.
    Unfenced(ShadowWord),
}

/// An asynchronous access as it is being made.
pub(crate) struct Issue {
    access: AsyncAccess,
    /// Whether it needs a proxy fence even after a `cp.async`, and even to overwrite.
    is_strict: bool,
    /// The addresses of some completions that it is known to come after.
    cleared: [usize; 16],
}

impl Issue {
    pub fn new(start: ShadowWord, completion: Rc<Completion>, is_strict: bool) -> Self {
        Self { access: AsyncAccess { start, completion }, is_strict, cleared: [0; 16] }
    }

    pub fn engine(&self) -> Engine {
        self.access.completion.engine
    }

    fn lane(&self) -> usize {
        self.access.start.thread() % WARP
    }

    #[inline]
    fn after(&mut self, earlier: &AsyncAccess, order: &HappensBefore<'_>) -> Result<(), Hazard> {
        let (completion, address) = (&earlier.completion, Rc::as_ptr(&earlier.completion).addr());
        let slot = address / size_of::<Completion>() % self.cleared.len();
        if self.cleared[slot] == address {
            return Ok(());
        }
        if !completion.precedes(order, self.lane()) {
            return Err(Hazard::Unfinished(earlier.clone()));
        }
        if self.is_strict
            && completion.engine == Engine::Copy
            && self.engine() != Engine::Copy
            && !completion.any_wait(|wait| order.is_fenced(self.lane(), wait))
        {
            return Err(Hazard::Unfenced(earlier.start));
        }
        self.cleared[slot] = address;
        Ok(())
    }

    #[inline]
    fn after_ordinary(&self, earlier: ShadowWord, order: &HappensBefore<'_>) -> Result<(), Hazard> {
        let needs_fence = match self.engine() {
            Engine::Copy | Engine::RemoteStore | Engine::Reduction => false,
            Engine::BulkLoad => self.is_strict && !earlier.access_kind().is_read(),
            Engine::BulkStore | Engine::BulkSend | Engine::Product => {
                !earlier.access_kind().is_read()
            }
        };
        if !order.follows(self.lane(), earlier) {
            Err(Hazard::Unordered(earlier))
        } else if needs_fence && !order.is_fenced(self.lane(), earlier) {
            Err(Hazard::Unfenced(earlier))
        } else {
            Ok(())
        }
    }
}

/// It grows to the highest word that has had such an access.
#[derive(Default)]
pub(crate) struct InFlight {
    /// For each word.
    writers: Vec<Option<AsyncAccess>>,
    /// Other threads' copies of the same value to a word. To wait for any of them is enough.
    twins: BTreeMap<usize, Vec<AsyncAccess>>,
    /// For each chunk, each thread's latest.
    readers: Vec<Vec<AsyncAccess>>,
}

impl InFlight {
    pub fn footprint(&self) -> usize {
        size_of_val(&self.writers[..]) + size_of_val(&self.readers[..])
    }

    #[inline]
    fn after_writer(
        &self,
        word: usize,
        mut after: impl FnMut(&AsyncAccess) -> Result<(), Hazard>,
    ) -> Result<(), Hazard> {
        let Some(Some(writer)) = self.writers.get(word) else { return Ok(()) };
        after(writer).or_else(|hazard| {
            let mut twins = self.twins.get(&word).into_iter().flatten();
            if twins.any(|twin| after(twin).is_ok()) { Ok(()) } else { Err(hazard) }
        })
    }

    fn readers_of(&self, words: &Range<usize>) -> impl Iterator<Item = &AsyncAccess> {
        let chunks = words.start / CHUNK_WORDS..words.end.div_ceil(CHUNK_WORDS);
        chunks.filter_map(|chunk| self.readers.get(chunk)).flatten()
    }

    /// Checks an ordinary access.
    pub fn admit(
        &self,
        words: Range<usize>,
        is_read: bool,
        order: &HappensBefore<'_>,
        lane: usize,
    ) -> Result<(), Hazard> {
        let mut cleared = std::ptr::null();
        let mut after = |earlier: &AsyncAccess| {
            if Rc::as_ptr(&earlier.completion) != cleared
                && !earlier.completion.precedes(order, lane)
            {
                return Err(Hazard::Unfinished(earlier.clone()));
            }
            cleared = Rc::as_ptr(&earlier.completion);
            Ok(())
        };
        if !is_read {
            self.readers_of(&words).try_for_each(&mut after)?;
        }
        words.into_iter().try_for_each(|word| self.after_writer(word, &mut after))
    }

    /// Records a read of whole chunks.
    pub fn read(
        &mut self,
        issue: &mut Issue,
        words: Range<usize>,
        history: &ShadowMemory,
        order: &HappensBefore<'_>,
    ) -> Result<(), Hazard> {
        for word in words.clone() {
            self.after_writer(word, |writer| issue.after(writer, order))?;
            for earlier in history.accesses(word).filter(|it| !it.access_kind().is_read()) {
                issue.after_ordinary(earlier, order)?;
            }
        }
        let (chunks, new) = (words.start / CHUNK_WORDS..words.end / CHUNK_WORDS, &issue.access);
        self.readers.resize_with(self.readers.len().max(chunks.end), Vec::new);
        for readers in &mut self.readers[chunks] {
            match readers.iter_mut().find(|old| {
                old.start.thread() == new.start.thread() && old.completion.engine == issue.engine()
            }) {
                Some(old) => *old = new.clone(),
                None => readers.push(new.clone()),
            }
        }
        Ok(())
    }

    /// Records a write, which `is_silent` at the words that it leaves as they were.
    pub fn write(
        &mut self,
        issue: &mut Issue,
        words: Range<usize>,
        is_silent: &dyn Fn(usize) -> bool,
        history: &mut ShadowMemory,
        order: &HappensBefore<'_>,
    ) -> Result<(), Hazard> {
        self.writers.resize(self.writers.len().max(words.end), None);
        self.readers_of(&words).try_for_each(|reader| issue.after(reader, order))?;
        let reduces = issue.engine() == Engine::Reduction;
        for word in words.clone() {
            let after = |writer: &AsyncAccess| match writer.completion.engine {
                Engine::Reduction if reduces => Ok(()),
                _ => issue.after(writer, order),
            };
            if let Err(hazard) = self.after_writer(word, after) {
                let are_copies = matches!(&hazard, Hazard::Unfinished(other)
                    if [other.completion.engine, issue.engine()] == [Engine::Copy; 2]);
                if !are_copies || !is_silent(word) {
                    return Err(hazard);
                }
                let twins = self.twins.entry(word).or_default();
                if twins.iter().all(|twin| twin.start.thread() != issue.access.start.thread()) {
                    twins.push(issue.access.clone());
                }
                continue;
            }
            history.accesses(word).try_for_each(|earlier| issue.after_ordinary(earlier, order))?;
            // Whatever comes after this write comes after those too. The next reduction need not.
            if !reduces {
                history.forget(word);
            }
            self.writers[word] = Some(issue.access.clone());
            self.twins.remove(&word);
        }
        let chunks = words.start.div_ceil(CHUNK_WORDS)..words.end / CHUNK_WORDS;
        self.readers.get_mut(chunks).into_iter().flatten().for_each(Vec::clear);
        Ok(())
    }
}
