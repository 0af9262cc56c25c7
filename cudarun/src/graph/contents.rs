//! What a graph does, and to what.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::branches::Branches;
use super::trial::Notes;
use crate::memory::Allocation;
use crate::ordering::faults::Flow;
use crate::ordering::timeline::{GraphStep, Kind, Label};
use crate::ordering::{Access, Claim, Command, Resource};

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
    /// What it is, as a profile has it.
    pub profiled: GraphStep,
    /// Whether some or all of it could not be recorded.
    pub has_failed: bool,
    /// The name, place and access of each thing that it uses.
    pub uses: Vec<(&'static str, usize, Access)>,
}

impl Step {
    pub fn new(command: Command<'_>, claims: &[Claim<'_>]) -> Self {
        let label = Label::of(command, claims);
        let used = claims.iter().filter(|claim| claim.tracker().is_some());
        let uses = used.map(|it| (it.name, it.place(), it.access)).collect();
        Self { profiled: GraphStep::new(label), has_failed: false, uses }
    }

    pub fn label(&self) -> Label<'_> {
        self.profiled.label()
    }

    /// Whether one could take the other's place in a graph. Any kernel can take another's.
    pub fn is_like(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.label(), other.label());
        ours.kind == theirs.kind && (ours.kind == Kind::Kernel || ours.name == theirs.name)
    }
}

#[derive(Default)]
pub(super) struct Contents {
    pub steps: Vec<Step>,
    /// It has a node for each step.
    pub branches: Branches,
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

    /// Whether the steps are of the same kinds, and the two differ in their edges or in a profile's events.
    pub fn differs_only_in_form(&self, other: &Self) -> bool {
        let pairs = || self.steps.iter().zip(&other.steps);
        let differs = |(index, (ours, theirs)): (usize, (&Step, &Step))| {
            self.branches.parents(index) != other.branches.parents(index)
                || ours.profiled.events.is_some() != theirs.profiled.events.is_some()
        };
        self.steps.len() == other.steps.len()
            && pairs().all(|(ours, theirs)| ours.is_like(theirs))
            && pairs().enumerate().any(differs)
    }

    pub fn writes(&self, claim: &Claim<'_>) -> bool {
        self.kept.get(&claim.place()).is_some_and(|kept| kept.access == Access::Write)
    }
}
