//! Makes one loop of two, when a loop starts with a search that carries on its own count. That is what a `for` over
//! a `filter` gives.
//!
//! ```text
//! before                          after
//! loop (i) {                      loop (i) {
//!   j = block L { loop (j = i) {    if i >= n { leave }
//!     if j >= n { leave }           if !keep(i) { next i + 1 }
//!     if keep(j) { jump L(j) }      use i
//!     next j + 1                    next i + 1
//!   } }                           }
//!   use j
//!   next j + 1
//! }
//! ```

use super::builder::{edit, treat_loops};
use crate::rust::analysis::{Defs, Loops};
use crate::rust::ir::{Convergence, End, Function, Kind, Loop, Node, Op, Region, Unroll, Value};

pub fn run(function: &mut Function) -> bool {
    let mut has_nest = false;
    function.body.regions_mut(&mut |region| {
        if let End::Loop(outer) = &mut region.end {
            has_nest |= first_loop(&mut outer.body).is_some();
        }
    });
    if !has_nest {
        return false;
    }
    let loops = Loops::of(function);
    edit(function, Defs::of(function), |builder, body| {
        builder.has_changed = treat_loops(body, &mut |region| {
            let End::Loop(outer) = &mut region.end else { return false };
            let counts = |inner: &Loop| {
                loops.counted(inner, &builder.defs, &builder.function.regs).is_some()
            };
            merge(outer, &counts).is_some()
        });
    })
}

/// The region that ends in a loop, if that loop is the first thing that `body` runs.
fn first_loop(body: &mut Region) -> Option<&mut Region> {
    if body.nodes.is_empty() {
        return matches!(body.end, End::Loop(_)).then_some(body);
    }
    match &mut body.nodes[0].kind {
        Kind::Block { body, .. } => first_loop(body),
        _ => None,
    }
}

fn merge(outer: &mut Loop, counts: &dyn Fn(&Loop) -> bool) -> Option<()> {
    let own: Vec<_> = outer.params.iter().map(|param| Value::Reg(param.0)).collect();
    let mut uses = vec![0; own.len()];
    outer.body.inputs(&mut |value| {
        own.iter().position(|it| it == value).into_iter().for_each(|at| uses[at] += 1)
    });
    // Threads that meet in the outer loop would come there in different rounds.
    let meets = outer.body.has(|kind| kind.effects().convergence != Convergence::None);
    let region = first_loop(&mut outer.body).filter(|_| !meets)?;
    let End::Loop(inner) = &mut region.end else { return None };
    let place = |first: Value| own.iter().position(|&it| it == first).filter(|&at| uses[at] == 1);
    let places = inner.params.iter().map(|param| place(param.1)).collect::<Option<Vec<_>>>()?;
    (inner.unroll == Unroll::Auto && counts(inner)).then_some(())?;

    let loc = inner.body.nodes.first()?.loc;
    let (label, mut body) = (inner.label, std::mem::take(&mut inner.body));
    body.regions_mut(&mut |region| {
        if let End::Jump(to, next) = &region.end
            && *to == label
        {
            let mut values = own.clone();
            places.iter().zip(next).for_each(|(&at, &next)| values[at] = next);
            region.end = End::Jump(outer.label, values);
        }
    });
    let copies =
        inner.params.iter().map(|&(to, first)| Node { kind: Kind::Let(to, Op::copy(first)), loc });
    body.nodes.splice(..0, copies);
    *region = body;
    Some(())
}
