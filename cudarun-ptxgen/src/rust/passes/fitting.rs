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
use crate::rust::ir::{Call, Function, Intrinsic, Kind, Location, Op, Param, Type, Value};

/// Its operands are the array's address and two constants.
fn marker(kind: &Kind) -> Option<&Call> {
    let Kind::Call(call) = kind else { return None };
    matches!(call.intrinsic, Intrinsic::Covers | Intrinsic::CoversTiles).then_some(call)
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
        if matches!(points_to.space(start), Space::Shared | Space::Local) {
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
        let message = "this shares out an array among the whole grid, and only one block or thread has this array\n\
                       help: loop over it yourself, as in `(thread::idx().x as usize..len).step_by(block::dim().x as usize)`";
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
