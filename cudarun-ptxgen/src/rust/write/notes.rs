//! Finds the checks and the local variables that the passes have left, for [`cudarun_ptx::notes`].

use std::collections::BTreeMap;

use cudarun_ptx::notes::{Cause, Note, Place};

use super::Writer;
use crate::rust::ir::{End, Kind, Loc, Region, Storage, Value};
use crate::rust::limits::{self, MAX_ARRAY_BYTES};

impl Writer<'_> {
    pub fn notes(&self) -> String {
        let (mut checks, mut notes) = (BTreeMap::new(), Vec::new());
        self.find_checks(&self.function.body, false, false, &mut checks);
        for (index, object) in limits::declared(self.function) {
            if object.storage == Storage::Local {
                notes.extend(self.local(index, object.size));
            }
        }
        notes.extend(checks.into_iter().map(|(place, in_loop)| Note::Check(place, in_loop)));
        notes.iter().map(|note| format!("{note}\n")).collect()
    }

    fn place_of(&self, loc: Loc) -> Option<Place> {
        let location = self.locations.get(loc.0 as usize)?;
        let file = self.files.iter().position(|&file| *file == *location.file)?;
        Some([file as u32 + 1, location.line, location.column])
    }

    /// What a check costs is the test that leads to it, so the loops within a cold branch do not count.
    fn find_checks(
        &self,
        region: &Region,
        in_loop: bool,
        is_cold: bool,
        found: &mut BTreeMap<Place, bool>,
    ) {
        for node in &region.nodes {
            if let Some(body) = node.kind.body() {
                self.find_checks(body, in_loop, is_cold || body.is_cold(), found);
            } else if let (Kind::Check(_), Some(place)) = (&node.kind, self.place_of(node.loc)) {
                *found.entry(place).or_default() |= in_loop;
            }
        }
        if let End::Loop(repeat) = &region.end {
            self.find_checks(&repeat.body, in_loop || !is_cold, is_cold, found);
        }
    }

    fn local(&self, index: usize, size: u64) -> Option<Note> {
        let (mut uses, mut indexed) = (Vec::new(), Vec::new());
        self.function.body.walk(&mut |node| {
            let is_own = |at: Value| self.points_to.object(at) == Some(index);
            let mut is_use = false;
            node.kind.inputs(&mut |&value| is_use |= is_own(value));
            match node.kind.address() {
                Some(&at @ Value::Reg(_)) if is_own(at) => indexed.push(node.loc),
                Some(&at) if is_own(at) => uses.push((node.loc, false)),
                _ if is_use => uses.push((node.loc, true)),
                _ => {}
            }
        });
        let origin = uses.first()?.0;
        // A large array is filled by a loop, which is not what its author can change.
        let (cause, culprit) = match indexed.iter().find(|&&loc| loc != origin).or(indexed.first())
        {
            Some(&loc) if size > MAX_ARRAY_BYTES => (Cause::Size, loc),
            Some(&loc) => (Cause::Index, loc),
            None => (Cause::Reference, uses.iter().find(|it| it.1).map_or(origin, |it| it.0)),
        };
        let (origin, culprit) = (self.place_of(origin)?, self.place_of(culprit)?);
        Some(Note::Local { bytes: size as u32, cause, origin, culprit })
    }
}
