//! What a graph does, and to what.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::trial::Notes;
use crate::memory::Allocation;
use crate::ordering::faults::Flow;
use crate::ordering::{Access, Claim, Resource};

/// All of a graph's uses of one thing, which it keeps alive.
pub(super) struct Retained {
    pub owner: Arc<dyn Resource>,
    name: &'static str,
    access: Access,
}

impl Retained {
    pub fn claim(&self) -> Claim<'_> {
        Claim::new(self.name, Some(&self.owner), self.access)
    }

    /// `None` for a module.
    pub fn memory(&self) -> Option<&Allocation> {
        as_memory(&*self.owner)
    }
}

pub(super) fn as_memory(resource: &dyn Resource) -> Option<&Allocation> {
    (resource as &dyn Any).downcast_ref()
}

pub(super) struct Step {
    pub label: String,
    /// The name, place and access of each thing that it uses.
    pub uses: Vec<(&'static str, usize, Access)>,
}

#[derive(Default)]
pub(super) struct Contents {
    pub steps: Vec<Step>,
    /// By [`Claim::place`].
    pub kept: BTreeMap<usize, Retained>,
    pub flow: Flow,
    /// Only a trial has these.
    pub notes: Option<Notes>,
}

impl Contents {
    pub fn keep(&mut self, claim: &Claim<'_>) {
        let Some(owner) = claim.retain() else { return };
        let kept = self.kept.entry(claim.place()).or_insert_with(|| Retained {
            owner,
            name: claim.name,
            access: claim.access,
        });
        kept.access = kept.access.min(claim.access);
    }

    pub fn writes(&self, claim: &Claim<'_>) -> bool {
        self.kept.get(&claim.place()).is_some_and(|kept| kept.access == Access::Write)
    }
}
