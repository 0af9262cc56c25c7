//! Refuses a kernel that may change the slices of a `&mut [&mut [T]]`, as against their elements.
//!
//! All threads share that table. A race on it could give one slice's address with another's length.

use crate::rust::analysis::{PointsTo, Space};
use crate::rust::backend::Error;
use crate::rust::ir::{Cell, Function, Kind, Location};

pub fn check(function: &Function, locations: &[Location]) -> Result<(), Error> {
    if !function.has_mutable_table {
        return Ok(());
    }
    let (points_to, mut found) = (PointsTo::of(function), None);
    function.body.walk(&mut |node| {
        if let Kind::Store { cell, at, .. } | Kind::StoreMany { cell, at, .. } = node.kind
            && match points_to.space(at) {
                Space::ReadOnly => true,
                Space::Local => false,
                _ => cell == Cell::Ptr,
            }
        {
            found.get_or_insert(node.loc);
        }
    });
    found.map_or(Ok(()), |loc| {
        let message = "this may change a slice of buffers, which all threads share\n\
                       help: write only their elements, and reborrow one into a variable: `let part = &mut buffers[i][1..];`";
        Err(Error::at(locations, loc, message.into()))
    })
}
