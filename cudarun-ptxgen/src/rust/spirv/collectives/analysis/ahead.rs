//! What a thread may do from each place on, up to its next meeting.

use std::collections::HashMap;
use std::mem;

use super::parting::PlaceId;
use crate::rust::analysis::Defs;
use crate::rust::ir::{End, Function, Intrinsic, Kind, Label, Loc, Region};
use crate::rust::spirv::collectives::meeting::{meeting, width};

#[derive(Clone, Default, PartialEq)]
pub struct Ahead {
    /// The meetings that it may come to first. All copies of a call in the source have its `Loc`.
    pub calls: Vec<(Loc, Intrinsic)>,
    pub signals: bool,
    /// Whether it may signal, and then end with no meeting.
    pub signals_and_ends: bool,
    ends: bool,
}

impl Ahead {
    fn join(&mut self, other: &Self) {
        for call in &other.calls {
            if !self.calls.contains(call) {
                self.calls.push(*call);
            }
        }
        self.signals |= other.signals;
        self.signals_and_ends |= other.signals_and_ends;
        self.ends |= other.ends;
    }
}

struct Sweep<'a> {
    defs: &'a Defs,
    threads: u32,
    signals: &'a dyn Fn(&Kind) -> bool,
    labels: HashMap<Label, Ahead>,
    places: HashMap<PlaceId, Ahead>,
    has_changed: bool,
}

/// Only meetings of so many `threads` or more are sure to stop a thread.
pub fn of_places(
    function: &Function,
    defs: &Defs,
    threads: u32,
    signals: &dyn Fn(&Kind) -> bool,
) -> HashMap<PlaceId, Ahead> {
    let (labels, places) = Default::default();
    let mut sweep = Sweep { defs, threads, signals, labels, places, has_changed: true };
    while mem::take(&mut sweep.has_changed) {
        sweep.region(&function.body);
    }
    sweep.places
}

impl Sweep<'_> {
    /// Goes backwards.
    fn region(&mut self, region: &Region) -> Ahead {
        let mut ahead = match &region.end {
            End::Jump(label, _) => self.labels.get(label).cloned().unwrap_or_default(),
            End::Loop(repeat) => {
                let found = self.region(&repeat.body);
                let known = self.labels.entry(repeat.label).or_default();
                let before = known.clone();
                known.join(&found);
                self.has_changed |= *known != before;
                self.places.insert(&repeat.body, known.clone());
                found
            }
            End::Return => Ahead { ends: true, ..Ahead::default() },
            End::Unreachable => Ahead::default(),
        };
        for node in region.nodes.iter().rev() {
            match &node.kind {
                Kind::If { body, .. } => {
                    self.places.insert(body, ahead.clone());
                    ahead.join(&self.region(body));
                }
                Kind::Block { label, body, .. } => {
                    self.places.insert(body, ahead.clone());
                    self.labels.insert(*label, ahead);
                    ahead = self.region(body);
                }
                kind if (self.signals)(kind) => {
                    (ahead.signals, ahead.signals_and_ends) = (true, ahead.ends);
                }
                kind => {
                    let Some(call) = meeting(kind) else { continue };
                    let own = Ahead { calls: vec![(node.loc, call.intrinsic)], ..Ahead::default() };
                    match width(call, self.defs) {
                        Some(width) if width >= self.threads => ahead = own,
                        Some(_) => {}
                        None => ahead.join(&own),
                    }
                }
            }
        }
        ahead
    }
}
