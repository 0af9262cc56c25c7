//! Who knows that an asynchronous operation has finished.
//!
//! The emulator does such an operation's work at once. To the checks it goes on until a thread waits for
//! it, and only what comes after that wait comes after the operation.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use super::{AccessKind, HappensBefore, ShadowWord};
use crate::lanes::{Lanes, WARP};
use crate::program::op::Pc;

/// What does the work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Engine {
    /// `cp.async`, the only one that sees memory as its thread does.
    Copy,
    BulkLoad,
    BulkStore,
    Product,
    /// `st.async`
    RemoteStore,
    /// What a bulk copy to another block does in its own.
    BulkSend,
    /// `red.async`, or a bulk reduction to shared memory. Several may work on one word.
    Reduction,
}

/// What a report says of an operation that nobody waits for.
#[derive(Clone, Copy)]
pub(crate) struct Operation {
    pub engine: Engine,
    pub block: u64,
    pub thread: usize,
    pub pc: Pc,
}

/// The end of some operations. The memory that they touched keeps it alive.
pub(crate) struct Completion {
    pub engine: Engine,
    /// Each lane's first wait for it, by warps.
    waits: RefCell<Vec<(ShadowWord, Lanes)>>,
}

impl Completion {
    pub fn new(engine: Engine) -> Rc<Self> {
        Rc::new(Self { engine, waits: RefCell::default() })
    }

    fn waiters_in(&self, order: &HappensBefore<'_>) -> Lanes {
        let waits = self.waits.borrow();
        let own = waits.iter().filter(|wait| {
            wait.0.thread() / WARP == order.warp && order.layout.block(wait.0) == order.block
        });
        own.fold(Lanes::NONE, |lanes, wait| lanes | wait.1)
    }

    fn note_wait(&self, order: &HappensBefore<'_>, lanes: Lanes) {
        let new = lanes - self.waiters_in(order);
        if !new.is_empty() {
            self.waits.borrow_mut().push((order.shadow(0), new));
        }
    }

    /// The first wait for it.
    pub fn first_wait(&self) -> Option<ShadowWord> {
        let &(wait, lanes) = self.waits.borrow().first()?;
        Some(wait.by(lanes.lowest()?, AccessKind::Read))
    }

    pub(super) fn any_wait(&self, holds: impl Fn(ShadowWord) -> bool) -> bool {
        let by_any = |&(wait, lanes): &(ShadowWord, Lanes)| {
            lanes.into_iter().any(|lane| holds(wait.by(lane, AccessKind::Read)))
        };
        self.waits.borrow().iter().any(by_any)
    }

    pub(super) fn precedes(&self, order: &HappensBefore<'_>, lane: usize) -> bool {
        self.waiters_in(order).has(lane) || self.any_wait(|wait| order.follows(lane, wait))
    }
}

/// The operations that one thread or warp has started, in the groups that it commits them in.
#[derive(Default)]
pub(crate) struct Groups {
    pub commits: u64,
    /// The latest operation with its group's number, until something waits for it.
    pub unwaited: Option<(u64, Operation)>,
    open: Weak<Completion>,
    /// Each with its group's number.
    started: Vec<(u64, Weak<Completion>)>,
}

impl Groups {
    /// That of an operation which starts now.
    pub fn start(&mut self, operation: Operation) -> Rc<Completion> {
        self.unwaited = Some((self.commits, operation));
        self.open.upgrade().unwrap_or_else(|| {
            let completion = Completion::new(operation.engine);
            self.open = Rc::downgrade(&completion);
            self.started.retain(|group| group.1.strong_count() > 0);
            self.started.push((self.commits, self.open.clone()));
            completion
        })
    }

    pub fn commit(&mut self) {
        (self.commits, self.open) = (self.commits + 1, Weak::new());
    }

    /// Notes that `lanes` have waited for the first `count` groups.
    pub fn note_wait(&mut self, count: u64, order: Option<&HappensBefore<'_>>, lanes: Lanes) {
        self.unwaited.take_if(|latest| latest.0 < count);
        let Some(order) = order else { return };
        let finished = self.started.iter().take_while(|group| group.0 < count);
        finished.filter_map(|group| group.1.upgrade()).for_each(|it| it.note_wait(order, lanes));
    }

    /// Makes all that has started so far part of an mbarrier's phase.
    pub fn tie(&mut self, phase: &mut Completions) {
        (self.open, self.unwaited) = (Weak::new(), None);
        self.started.iter().for_each(|group| phase.add(group.1.clone()));
    }
}

/// A set of them, by their addresses.
#[derive(Default)]
pub(crate) struct Completions(BTreeMap<usize, Weak<Completion>>);

impl Completions {
    pub fn add(&mut self, completion: Weak<Completion>) {
        self.0.insert(completion.as_ptr().addr(), completion);
    }

    pub fn take_from(&mut self, other: &mut Self) {
        self.0.append(&mut other.0);
        self.0.retain(|_, completion| completion.strong_count() > 0);
    }

    pub fn note_wait(&self, order: &HappensBefore<'_>, lanes: Lanes) {
        self.0.values().filter_map(Weak::upgrade).for_each(|it| it.note_wait(order, lanes));
    }
}
