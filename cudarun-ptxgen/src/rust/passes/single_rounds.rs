//! Removes a loop whose first round sets a flag that ends the second. That is what becomes of `grid::each` once each
//! thread is known to have at most one element. Unlike unrolling it copies no work, so the body may have any size.
//!
//! ```text
//! before                     after
//! loop L(is_done = false) {  block L {
//!   if is_done { return }      work
//!   work                       jump L
//!   jump L(true)             }
//! }                          return
//! ```

use super::builder::{Builder, edit, treat_loops};
use super::peeling::Peeler;
use super::rename::Renames;
use crate::rust::analysis::Defs;
use crate::rust::ir::{End, Function, Kind, Loop, Node, Op, Region, Value};

/// The most loops and nodes on the way out of the second round.
const MAX_EXIT: (usize, usize) = (4, 400);

pub fn run(function: &mut Function) -> bool {
    function.body.has_loop()
        && edit(function, Defs::default(), |builder, body| {
            builder.has_changed = treat_loops(body, &mut |region| straighten(builder, region))
        })
}

/// Whether the parameter starts as a constant `bool`, and every later round gets the other.
fn is_flag(repeat: &Loop, index: usize) -> bool {
    let later = match repeat.params[index].1 {
        Value::FALSE => Value::TRUE,
        Value::TRUE => Value::FALSE,
        _ => return false,
    };
    let mut is_flipped = true;
    repeat.body.regions(&mut |region| match &region.end {
        End::Jump(label, values) if *label == repeat.label => is_flipped &= values[index] == later,
        _ => {}
    });
    is_flipped
}

fn straighten(builder: &mut Builder, region: &mut Region) -> bool {
    let End::Loop(repeat) = &mut region.end else { return false };
    let flags: Vec<_> = (0..repeat.params.len()).map(|index| is_flag(repeat, index)).collect();
    if !flags.contains(&true) {
        return false;
    }
    let (params, mut results) = (repeat.params.clone(), Vec::new());
    for ((reg, first), is_flag) in repeat.params.iter_mut().zip(flags) {
        let result = builder.function.new_reg(builder.type_of(Value::Reg(*reg)));
        results.push(result);
        *first = if is_flag { builder.not(*first) } else { Value::Reg(result) };
    }
    let (renames, (rounds, room), mut leaves) = (&mut Renames::default(), MAX_EXIT, false);
    let second = builder.region(|builder| {
        let end = Peeler { renames, rounds, room }.write_out(builder, repeat);
        end.inspect(|_| leaves = true).unwrap_or_default()
    });
    if !leaves {
        repeat.params = params;
        return false;
    }
    let (label, body) = (repeat.label, std::mem::take(&mut repeat.body));
    let loc = body.nodes.first().map_or(builder.loc, |node| node.loc);
    let firsts = params.into_iter().map(|(reg, first)| Kind::Let(reg, Op::copy(first)));
    let kinds = firsts.chain([Kind::Block { label, results, body }]);
    region.nodes.extend(kinds.map(|kind| Node { kind, loc }).chain(second.nodes));
    region.end = second.end;
    true
}
