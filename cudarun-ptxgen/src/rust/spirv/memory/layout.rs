//! Where a function's objects lie, and what its accesses ask of each kind of memory.

use crate::rust::analysis::{PointsTo, Space};
use crate::rust::ir::{End, Footprint, Function, Kind, Region, Storage, Type};
use crate::rust::limits;

#[derive(Default)]
pub struct Layout {
    /// Each object's place in its array, or among the tables.
    pub offsets: Vec<u32>,
    /// Where dynamic shared memory starts.
    pub shared_bytes: u32,
    pub local_bytes: u32,
    pub tables: Vec<u8>,
    /// The arrays that a generic pointer may lead into.
    pub generic: Vec<Space>,
    /// Whether some atomic on 64 bits may be in shared memory.
    pub has_wide_atomics: bool,
    /// Whether a barrier or a fence may have to order accesses to global memory.
    pub orders_global: bool,
}

impl Layout {
    pub fn of(function: &Function) -> Self {
        let points_to = PointsTo::of(function);
        let is_confined = points_to.confined(function);
        let mut layout = Self { offsets: vec![0; function.objects.len()], ..Self::default() };
        let mut objects = limits::declared(function);
        objects.sort_by_key(|(_, object)| object.storage == Storage::DynamicShared);
        for (index, object) in objects {
            let place = |end: &mut u32, size: u64| {
                let start = end.next_multiple_of(object.align.max(1) as u32);
                *end = start + size as u32;
                start
            };
            let (offset, space) = match &object.storage {
                Storage::Local => {
                    (place(&mut layout.local_bytes, object.size.max(1)), Space::Local)
                }
                Storage::Shared => {
                    (place(&mut layout.shared_bytes, object.size.max(1)), Space::Shared)
                }
                Storage::DynamicShared => {
                    layout.shared_bytes = layout.shared_bytes.next_multiple_of(16);
                    (place(&mut layout.shared_bytes, 0), Space::Shared)
                }
                Storage::Table(bytes) | Storage::Constant(bytes) => {
                    let start = place(&mut (layout.tables.len() as u32), 0);
                    layout.tables.resize(start as usize, 0);
                    layout.tables.extend(bytes);
                    layout.tables.resize(start as usize + object.size.max(1) as usize, 0);
                    (start, Space::ReadOnly)
                }
                Storage::Argument(_) => continue,
            };
            layout.offsets[index] = offset;
            if space != Space::ReadOnly && !is_confined[index] && !layout.generic.contains(&space) {
                layout.generic.push(space);
            }
        }
        layout.shared_bytes = layout.shared_bytes.next_multiple_of(16);
        layout.has_wide_atomics = function.body.has(|kind| match kind {
            Kind::Call(call) if call.is_atomic() => {
                let space = kind.address().map(|&at| points_to.space(at));
                call.results
                    .iter()
                    .any(|it| matches!(function.regs[it.index()], Type::I64 | Type::F64))
                    && (space == Some(Space::Shared)
                        || space == Some(Space::Generic) && layout.generic.contains(&Space::Shared))
            }
            _ => false,
        });
        let is_fence =
            |kind: &Kind| matches!(kind, Kind::Call(call) if call.intrinsic.row().publishes());
        layout.orders_global = function.body.has(is_fence)
            || waits_after_writing(&function.body, &points_to, &mut false);
        layout
    }
}

/// Whether a collective may follow a write to global memory. All of a loop may follow any part of it.
fn waits_after_writing(region: &Region, points_to: &PointsTo, has_written: &mut bool) -> bool {
    let writes = |kind: &Kind| match kind.effects().writes {
        Footprint::At(at) => matches!(points_to.space(at), Space::Global | Space::Generic),
        _ => false,
    };
    let in_nodes = region.nodes.iter().any(|node| match node.kind.body() {
        Some(body) => waits_after_writing(body, points_to, has_written),
        None => {
            *has_written |= writes(&node.kind);
            *has_written && node.kind.is_collective()
        }
    });
    in_nodes
        || matches!(&region.end, End::Loop(repeat) if {
            *has_written |= repeat.body.has(writes);
            *has_written && repeat.body.has(Kind::is_collective)
        })
}
