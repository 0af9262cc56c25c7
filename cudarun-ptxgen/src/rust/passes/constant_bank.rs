//! Reads arrays from the constant bank where that is faster. It serves one address for a whole warp at almost no cost,
//! and a kernel's arguments are in it already.
//!
//! ```text
//! before                        after
//! store copy, weights[0]; ..    w = load argument + 4 * k
//! w = load copy + 4 * k
//! ```

use crate::rust::analysis::{PointsTo, likely_to_differ};
use crate::rust::ir::{Function, Kind, Object, Param, Storage, Value};

/// Half of what a module may have.
const MAX_BYTES: u64 = 32 << 10;

/// Drops the local copy of an argument that is indexed at run time, and never written.
pub fn arguments(function: &mut Function) -> bool {
    let is_local = |value: Value| matches!(value, Value::Address(object, _) if function.objects[object.index()].storage == Storage::Local);
    if !function.params.iter().any(|param| matches!(param, Param::Bytes { .. }))
        || !function.body.has(|kind| matches!(*kind, Kind::Store { at, .. } if is_local(at)))
    {
        return false;
    }
    let points_to = PointsTo::of(function);
    let mut is_copy = points_to.confined(function);
    // For each object, the parameter that it copies, and where in that it starts.
    let mut origins = vec![None; function.objects.len()];
    function.body.walk(&mut |node| {
        let Kind::Store { cell, at, value } = node.kind else { return };
        let Some(object) = points_to.object(at) else { return };
        let origin = function.params.iter().enumerate().find_map(|(index, param)| {
            let (Param::Bytes { fields, align, .. }, Value::Address(_, offset)) = (param, at)
            else {
                return None;
            };
            let field =
                fields.iter().find(|field| (Value::Reg(field.0), field.2) == (value, cell))?;
            // Other fields of a variable may have given it more alignment than its loads need.
            let own =
                if function.reinterprets { function.objects[object].align } else { cell.size() };
            let start = field.1 as i64 - offset;
            (is_local(at) && *align >= own && start % own as i64 == 0).then_some((index, start))
        });
        is_copy[object] &= origin.is_some() && *origins[object].get_or_insert(origin) == origin;
    });
    let mut moves = vec![None; function.objects.len()];
    for (object, origin) in origins.into_iter().enumerate() {
        if let Some(Some((index, start))) = origin.filter(|_| is_copy[object])
            && let Param::Bytes { size, align, .. } = function.params[index]
        {
            moves[object] = Some((
                function.new_object(Object { storage: Storage::Argument(index), size, align }),
                start,
            ));
        }
    }
    let moved = |value: Value| match value {
        Value::Address(object, offset) => {
            moves[object.index()].map(|(to, start)| Value::Address(to, start + offset))
        }
        _ => None,
    };
    function.body.regions_mut(&mut |region| {
        region
            .nodes
            .retain(|node| !matches!(node.kind, Kind::Store { at, .. } if moved(at).is_some()));
        let mut rename = |value: &mut Value| *value = moved(*value).unwrap_or(*value);
        region.nodes.iter_mut().for_each(|node| node.kind.inputs_mut(&mut rename));
        region.end.inputs_mut(&mut rename);
    });
    moves.iter().any(Option::is_some)
}

/// Moves there the tables that a warp's lanes read at the same index.
pub fn tables(function: &mut Function) -> bool {
    let is_table = |value: Value| matches!(value, Value::Address(object, _) if matches!(function.objects[object.index()].storage, Storage::Table(_)));
    let mut has_table = false;
    function.body.inputs(&mut |&value| has_table |= is_table(value));
    if !has_table {
        return false;
    }
    let points_to = PointsTo::of(function);
    let (mut suits, differs) =
        (points_to.confined(function), likely_to_differ(function, &points_to));
    function.body.walk(&mut |node| {
        if let Some(&at @ Value::Reg(reg)) = node.kind.address()
            && let Some(object) = points_to.object(at)
        {
            suits[object] &= !differs[reg.index()];
        }
    });
    let mut room = MAX_BYTES;
    for (object, _) in function.objects.iter_mut().zip(suits).filter(|pair| pair.1) {
        if let Storage::Table(bytes) = &mut object.storage
            && let Some(left) = room.checked_sub(object.size + object.align)
        {
            (object.storage, room) = (Storage::Constant(std::mem::take(bytes)), left);
        }
    }
    room < MAX_BYTES
}
