//! Refuses a kernel that changes a grouped argument itself, as against the elements of its buffers.

use crate::rust::analysis::{PointsTo, Space};
use crate::rust::backend::{Error, Options};
use crate::rust::ir::{Cell, Footprint, Function, Kind, Loc, Location, Node, Storage, Value};

/// The place of the first store or atomic that passes the `test`, which is given its address.
fn first_write(function: &Function, test: impl Fn(&PointsTo, &Node, Value) -> bool) -> Option<Loc> {
    let (points_to, mut found) = (PointsTo::of(function), None);
    function.body.walk(&mut |node| {
        if let Some(&at) = node.kind.address()
            && !matches!(node.kind.effects().writes, Footprint::Nothing)
            && test(&points_to, node, at)
        {
            found.get_or_insert(node.loc);
        }
    });
    found
}

/// Each thread has its own copy of a group that the kernel has a `&mut` to, so the host would not see a write. It
/// runs before the passes.
pub fn check_groups(
    function: &Function,
    locations: &[Location],
    options: &Options,
) -> Result<(), Error> {
    if function.borrowed_groups.is_empty() {
        return Ok(());
    }
    // As shared memory they keep their stores, while the passes find out where each pointer leads.
    let mut trial = function.clone();
    for (object, _) in &function.borrowed_groups {
        trial.objects[object.index()].storage = Storage::Shared;
    }
    super::simplify(&mut trial, options).map_err(Error::Internal)?;
    let found = first_write(&trial, |points_to, node, at| {
        let mut groups = function.borrowed_groups.iter();
        groups.any(|&(object, filled)| {
            points_to.object(at) == Some(object.index()) && node.loc != filled
        })
    });
    found.map_or(Ok(()), |loc| {
        let message = "the host would not see this write, as each thread has its own copy of a group's fields\n\
                       help: make the field a `&mut T`, or take the group by value";
        Err(Error::at(locations, loc, message.into()))
    })
}

/// All threads share the table behind a `&mut [&mut [T]]`. A race on it could give one slice's address with another's
/// length. It runs after the first passes.
pub fn check_tables(function: &Function, locations: &[Location]) -> Result<(), Error> {
    if !function.has_mutable_table {
        return Ok(());
    }
    let found = first_write(function, |points_to, node, at| match points_to.space(at) {
        Space::ReadOnly => true,
        Space::Local => false,
        _ => matches!(node.kind, Kind::Store { cell: Cell::Ptr, .. }),
    });
    found.map_or(Ok(()), |loc| {
        let message = "this may change an entry of a slice from the host, which all threads share\n\
                       help: write only the elements of its buffers, and reborrow one to cut it: `let part = &mut buffers[i][1..];`";
        Err(Error::at(locations, loc, message.into()))
    })
}
