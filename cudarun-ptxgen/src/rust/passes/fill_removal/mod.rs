//! Drops the stores that fill a local array, if the kernel writes each element again before it reads it. Safe Rust
//! cannot leave them out.
//!
//! ```text
//! before                     after
//! stack = [0; 32]; n = 1     stack[0] = 0; n = 1
//! while n > 0 {              while n > 0 {
//!   n -= 1; v = stack[n]       n -= 1; v = stack[n]
//!   stack[n] = w; n += 1       stack[n] = w; n += 1
//! }                          }
//! ```

mod assignments;
mod integers;
mod sweep;

use std::collections::{BTreeMap, BTreeSet};

use crate::rust::analysis::{Defs, LocalPointers, Loops, Ranges};
use crate::rust::ir::{End, Function, Kind, Node, Value};
use assignments::Arrays;

/// How many of the first elements may keep their stores. Each is tried in turn.
const KEPT: [usize; 4] = [0, 1, 2, 4];
/// About how many steps the pass takes before it gives up.
const FUEL: usize = 20_000_000;

/// The objects in which a store need not write all that a load at its address reads.
fn with_mixed_sizes(function: &Function, pointers: &LocalPointers) -> Vec<usize> {
    let (mut sizes, mut mixed) = (BTreeMap::new(), Vec::new());
    function.body.walk(&mut |node| {
        if let Kind::Load { cell, at, .. } | Kind::Store { cell, at, .. } = node.kind {
            let objects = pointers.extents(at).into_iter().map(|it| it.object.index());
            mixed.extend(
                objects.filter(|&it| *sizes.entry(it).or_insert(cell.size()) != cell.size()),
            );
        }
    });
    mixed
}

pub fn run(function: &mut Function) -> bool {
    let Some(pointers) = LocalPointers::of(function) else { return false };
    let (defs, loops) = (Defs::of(function), Loops::of(function));
    let arrays = Arrays::of(function, &defs, &loops, &pointers);
    let mut groups: BTreeSet<_> = arrays
        .assignments
        .iter()
        .filter(|it| it.is_fill)
        .map(|it| arrays.groups[it.object])
        .collect();
    if function.reinterprets {
        for object in with_mixed_sizes(function, &pointers) {
            groups.remove(&arrays.groups[object]);
        }
    }
    if groups.is_empty() {
        return false;
    }
    let (ranges, mut fuel) = (Ranges::of(function, &defs, &loops), FUEL);
    // The stores that go, and the loops that fill, with their new number of rounds.
    let mut edits = BTreeMap::<*const Node, usize>::new();
    for group in groups {
        let code = (&*function, &defs, &ranges, &pointers);
        let is_safe = |&kept: &usize| sweep::is_unseen(code, &arrays, group, kept, &mut fuel);
        let Some(kept) = KEPT.into_iter().find(is_safe) else { continue };
        for fill in
            arrays.assignments.iter().filter(|it| it.is_fill && arrays.groups[it.object] == group)
        {
            let first = if fill.nodes.len() == 1 { 0 } else { kept * fill.shape.fields.len() };
            edits.extend(fill.nodes[first..].iter().map(|&node| (&raw const *node, kept)));
        }
    }
    function.body.regions_mut(&mut |region| {
        let mut stays = Vec::new();
        for node in &mut region.nodes {
            let edit = edits.get(&&raw const *node);
            stays.push(edit.is_none() || node.kind.body().is_some());
            if let (Some(&kept), Kind::Block { body, .. }) = (edit, &mut node.kind)
                && let End::Loop(repeat) = &mut body.end
                && let Kind::Let(_, test) = &mut repeat.body.nodes[0].kind
            {
                *test =
                    test.map(|it| if it.bits().is_some() { Value::i64(kept as u64) } else { it });
            }
        }
        let mut stays = stays.into_iter();
        region.nodes.retain(|_| stays.next() == Some(true));
    });
    !edits.is_empty()
}
