//! Moves a local variable's other fields away from the part that is indexed at run time, so that they can live
//! in registers. An iterator that owns an array then has a visible counter, and its loop can be unrolled.
//!
//! ```text
//! before                      after
//! i = load items + 24         i = load rest + 24
//! check i < 6                 check i < 6
//! v = load items + 4 * i      v = load items + 4 * i
//! ```

use crate::rust::analysis::LocalPointers;
use crate::rust::ir::{Cell, Function, Kind, Storage, Value};

/// It is worth its time before unrolling only where a counter may be caught in memory.
pub fn free_counters(function: &mut Function) -> bool {
    let is_counter = |kind: &Kind| matches!(*kind, Kind::Load { cell: Cell::I64, at: Value::Address(object, _), .. } if function.objects[object.index()].storage == Storage::Local);
    function.body.has(is_counter) && run(function)
}

pub fn run(function: &mut Function) -> bool {
    let Some(pointers) = LocalPointers::of(function) else { return false };
    // For each object, the bytes that anything but a constant address may reach.
    let mut indexed = vec![Vec::new(); function.objects.len()];
    // A wide cell that stays must keep with it the narrow ones that it overlaps.
    let unit = if function.reinterprets { Cell::I64.size() as i64 } else { 1 };
    function.body.walk(&mut |node| {
        if let Kind::Load { cell, at: at @ Value::Reg(_), .. }
        | Kind::Store { cell, at: at @ Value::Reg(_), .. } = node.kind
        {
            for extent in pointers.extents(at) {
                let (start, end) = (extent.low, extent.high + cell.size() as i64);
                let all = &mut indexed[extent.object.index()];
                let own = (start & -unit)..((end + unit - 1) & -unit);
                if !all.contains(&own) {
                    all.push(own);
                }
            }
        }
    });
    let (mut body, mut rests) = (std::mem::take(&mut function.body), vec![None; indexed.len()]);
    body.regions_mut(&mut |region| {
        for node in &mut region.nodes {
            if let Kind::Load { cell, at, .. } | Kind::Store { cell, at, .. } = &mut node.kind
                && let Value::Address(object, offset) = at
                && let all @ [_, ..] = &indexed[object.index()][..]
                && !pointers.escapes[object.index()]
                && all.iter().all(|bytes| {
                    *offset >= bytes.end || offset.saturating_add(cell.size() as i64) <= bytes.start
                })
            {
                let like = function.objects[object.index()].clone();
                *object = *rests[object.index()].get_or_insert_with(|| function.new_object(like));
            }
        }
    });
    function.body = body;
    rests.iter().any(Option::is_some)
}
