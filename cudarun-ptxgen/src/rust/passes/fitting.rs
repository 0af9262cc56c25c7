//! Finds the parameters that a kernel's `each` and `tiles` go through, so that the launcher can fit a grid to them.
//!
//! ```text
//! before                          after, and the launcher is told of y
//! p = offset y, 16                p = offset y, 16
//! is_fitted = covers p, 1, 4      is_fitted = true
//! ```

use cudarun_ptx::fitting::{Cover, Work, common_rank};

use super::constant_folding;
use crate::rust::analysis::{PointsTo, Space};
use crate::rust::backend::Error;
use crate::rust::ir::intrinsic::Bounds;
use crate::rust::ir::{Call, Function, Intrinsic, Kind, Location, Op, Param, Type, Value};

/// Its operands are the array's address and two constants.
fn marker(kind: &Kind) -> Option<&Call> {
    let Kind::Call(call) = kind else { return None };
    matches!(call.intrinsic, Intrinsic::Covers | Intrinsic::CoversTiles).then_some(call)
}

/// Whether a value is computed from the place of the thread or its block, or is loaded from an address that is.
fn follows_position(function: &Function, value: Value) -> bool {
    let (mut sources, mut positions) = (vec![Vec::new(); function.regs.len()], Vec::new());
    function.copies(&mut |from, to| sources[to.index()].push(from));
    function.body.walk(&mut |node| match node.kind {
        Kind::Let(to, Op::Intrinsic(it, _)) if is_position(it) => positions.push(to),
        Kind::Let(to, op) => op.inputs(&mut |&from| sources[to.index()].push(from)),
        Kind::Load { to, at, .. } => sources[to.index()].push(at),
        _ => {}
    });
    let mut work = vec![value];
    while let Some(value) = work.pop() {
        match value.reg() {
            Some(reg) if positions.contains(&reg) => return true,
            Some(reg) => work.append(&mut sources[reg.index()]),
            None => {}
        }
    }
    false
}

fn is_position(intrinsic: Intrinsic) -> bool {
    intrinsic == Intrinsic::Lane
        || matches!(intrinsic.row().bounds, Bounds::BelowBlock(_) | Bounds::BelowGrid(_))
}

/// It removes the markers.
pub fn find_covers(function: &mut Function, locations: &[Location]) -> Result<Vec<Cover>, Error> {
    if !function.body.has(|kind| marker(kind).is_some()) {
        return Ok(Vec::new());
    }
    let (points_to, mut covers) = (PointsTo::of(function), Vec::new());
    let (mut is_reshaped, mut misplaced) = (false, None);
    function.body.walk(&mut |node| {
        let Some(Call { intrinsic, operands, .. }) = marker(&node.kind) else { return };
        let &[start, a, b] = &operands[..] else { return };
        if matches!(points_to.space(start), Space::Shared | Space::Local)
            || follows_position(function, start)
        {
            misplaced.get_or_insert(node.loc);
        }
        let [a, b] = [a, b].map(|number| number.bits().map_or(1, |bits| bits.max(1) as u32));
        for (index, param) in function.params.iter().enumerate() {
            // One that is chosen at run time may be any of them.
            let (&Param::Pointer { size, is_mutable: true, .. }, true) =
                (param, points_to.param(start).is_none_or(|only| only == index))
            else {
                continue;
            };
            // A slice has one length, and another array has one stride fewer than it has sizes.
            let is_length = |param: &&Param| matches!(param, Param::Length { .. });
            let whole =
                function.params[index + 1..].iter().take_while(is_length).count().div_ceil(2);
            let (rank, work) = if *intrinsic == Intrinsic::Covers {
                // A kernel can drop the outer axes, or give a shape to the last one.
                is_reshaped |= a as usize > whole;
                let work = Work::Items { element_bytes: size.max(1) as u32, item_bytes: b };
                (if a as usize > whole { 1 } else { a as usize }, work)
            } else {
                (whole, Work::Tiles { rows: a, columns: b })
            };
            let cover = Cover { first: (index + 1 + whole - rank) as u16, rank: rank as u8, work };
            if !covers.contains(&cover) {
                covers.push(cover);
            }
        }
    });
    if let Some(loc) = misplaced {
        let message = "this shares out an array among the whole grid, and each block or thread has its own here\n\
                       help: pass all of the output, or let a block go through its own part with `(thread::idx().x as usize..len).step_by(block::dim().x as usize)`";
        return Err(Error::at(locations, loc, message.into()));
    }
    let is_fitted = !is_reshaped && common_rank(&covers, function.block).is_some();
    function.body.regions_mut(&mut |region| {
        region.nodes.retain_mut(|node| {
            let Some(call) = marker(&node.kind) else { return true };
            let Some(&to) = call.results.first() else { return false };
            node.kind = Kind::Let(to, Op::copy(Value::new(Type::Bool, is_fitted.into())));
            true
        });
    });
    constant_folding::run(function);
    Ok(covers)
}
