//! What a piece of work is, and which resources it uses.

use std::any::Any;
use std::cell::Cell;
use std::sync::Arc;

use cudarun_ptx::panic_print::{Param, param};

use super::faults::Flow;
use super::{Access, Part, Queue, UsageTracker};
use crate::backend::Shape;
use crate::error::{Error, ErrorKind, Result};

/// An allocation or a module.
pub(crate) trait Resource: Any + Send + Sync {
    fn tracker(&self) -> &UsageTracker;
}

/// A borrowed `Arc` of any resource, from which a graph can take one of its own.
pub(crate) trait Owner: Sync {
    fn retain(&self) -> Arc<dyn Resource>;
}

impl<R: Resource> Owner for Arc<R> {
    fn retain(&self) -> Arc<dyn Resource> {
        self.clone()
    }
}

impl Owner for Arc<dyn Resource> {
    fn retain(&self) -> Self {
        self.clone()
    }
}

/// Something that a piece of work is about to touch.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    /// The argument's name, for errors.
    pub(crate) name: &'static str,
    /// An empty buffer has none.
    resource: Option<(&'a UsageTracker, &'a dyn Owner)>,
    pub(crate) access: Access,
    /// Whether the work writes all of it and reads none, so that nothing of its past is left.
    pub(crate) replaces: bool,
    /// `None` stands for all of it.
    pub(crate) part: Option<Part<'a>>,
}

impl<'a> Claim<'a> {
    #[inline]
    pub(crate) fn new<R>(name: &'static str, owner: Option<&'a Arc<R>>, access: Access) -> Self
    where
        R: Resource + ?Sized,
        Arc<R>: Owner,
    {
        let resource = owner.map(|owner| (owner.tracker(), owner as &dyn Owner));
        Self { name, resource, access, replaces: false, part: None }
    }

    /// That of an argument that is no buffer.
    #[inline]
    pub(crate) fn nothing(name: &'static str) -> Self {
        Self { name, resource: None, access: Access::Read, replaces: false, part: None }
    }

    #[inline]
    pub(crate) fn replacing(self, replaces: bool) -> Self {
        Self { replaces, ..self }
    }

    #[inline]
    pub(crate) fn within(self, part: Part<'a>) -> Self {
        Self { part: Some(part), ..self }
    }

    #[inline]
    pub(crate) fn tracker(&self) -> Option<&'a UsageTracker> {
        Some(self.resource?.0)
    }

    pub(crate) fn retain(&self) -> Option<Arc<dyn Resource>> {
        Some(self.resource?.1.retain())
    }

    /// The same for uses of the same thing, and 0 for those on nothing.
    #[inline]
    pub(crate) fn place(&self) -> usize {
        self.tracker().map_or(0, |tracker| std::ptr::from_ref(tracker).addr())
    }
}

/// The extra argument of a kernel that can panic or print, which is completed as it is queued.
pub(crate) type Report = [Cell<u64>; size_of::<Param>() / size_of::<u64>()];

/// What only captures and profiles ask of a launch.
pub(crate) trait Launched {
    /// A hash of its module's code.
    fn code(&self) -> u64;
    /// The Rust module that declares it, if any does.
    fn module_path(&self) -> &'static str;
    /// Whether its claims tell all that other work could notice of it, and all that it needs of other work.
    fn is_confined(&self) -> bool;
}

#[derive(Clone, Copy)]
pub(crate) enum Command<'a> {
    /// One that can panic or print has a `report`, and its queue has a channel.
    Kernel {
        name: &'a str,
        shape: &'a Shape,
        report: Option<&'a Report>,
        about: &'a dyn Launched,
    },
    /// A copy or a fill, by the name of its verb.
    Verb(&'static str),
    /// What a library or other CUDA code queues, by the name of its call.
    Foreign(&'static str),
    Replay {
        flow: &'a Flow,
        round: u32,
    },
}

impl<'a> Command<'a> {
    /// Where a kernel that can panic is told its launch's id.
    #[inline]
    pub fn launch(self) -> Option<&'a Cell<u64>> {
        match self {
            Self::Kernel { report, .. } => report.map(|report| &report[param::LAUNCH]),
            _ => None,
        }
    }

    #[inline]
    pub fn reports(self) -> bool {
        self.launch().is_some() || matches!(self, Self::Replay { flow, .. } if flow.reports)
    }

    pub fn refuse(self, message: String) -> Error {
        match self {
            Self::Verb(_) | Self::Foreign(_) => Error::invalid(message),
            _ => Error::new(ErrorKind::InvalidLaunch, message),
        }
    }

    /// Fails if what is used is on a device that this work cannot reach from `queue`.
    #[inline]
    pub fn check_reach(self, queue: &Queue, claim: &Claim<'_>) -> Result<()> {
        match claim.tracker() {
            Some(tracker) if !Arc::ptr_eq(&tracker.device, &queue.device) => {
                self.check_peer(queue, claim.name, tracker)
            }
            _ => Ok(()),
        }
    }

    #[cold]
    fn check_peer(self, queue: &Queue, name: &str, tracker: &UsageTracker) -> Result<()> {
        let (theirs, ours) = (&tracker.device, &queue.device);
        let cure = if !ours.is_in_same_machine(theirs) {
            "copy it over with `to_vec` and `upload`"
        } else if tracker.is_private {
            "only its own device reaches an array, so copy it into a buffer there"
        } else if matches!(self, Self::Kernel { .. } | Self::Foreign(_)) && !ours.has_peer(theirs) {
            "bring it over with `duplicate`, or call `enable_peer_access`"
        } else {
            return theirs.ready();
        };
        Err(self.refuse(format!(
            "`{name}` is on {theirs}, but the stream is on another device, {ours}; {cure}"
        )))
    }
}
