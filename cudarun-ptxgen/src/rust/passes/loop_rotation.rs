//! Moves the test of a loop that has checks from its top to its bottom. The assembler does so by itself for a loop with
//! one way out. Where it does not, the lanes that leave in different rounds may never run together again.
//!
//! ```text
//! before                   after
//! loop {                   if i >= n { leave }
//!   if i >= n { leave }    loop {
//!   check; work              check; work; i += 1
//!   i += 1                   if i >= n { leave }
//! }                        }
//! ```

use super::builder::{Builder, edit, hot_regions};
use super::rename::Renames;
use crate::rust::analysis::{Defs, Loops};
use crate::rust::ir::{End, Function, Kind, Loop, Node, Region, Value};

/// The most operations before the test, which are written three more times.
const MAX_LETS: usize = 12;

pub fn run(function: &mut Function) -> bool {
    if !function.body.has_loop() || !function.body.has(|kind| matches!(kind, Kind::Check(_))) {
        return false;
    }
    let (loops, mut renames) = (Loops::of(function), Renames::default());
    edit(function, Defs::default(), |builder, body| {
        hot_regions(body, &mut |region| {
            let End::Loop(repeat) = &region.end else { return };
            let nodes = &repeat.body.nodes;
            if let Some(header) =
                nodes.iter().position(|node| !matches!(node.kind, Kind::Let(..) | Kind::Cold))
                && header <= MAX_LETS
                && matches!(nodes[header].kind, Kind::If { .. })
                && loops.next(repeat).is_some()
                && repeat.body.has(|kind| matches!(kind, Kind::Check(_)))
                && let End::Loop(repeat) = std::mem::take(&mut region.end)
            {
                region.end = rotate(builder, &mut renames, *repeat, header);
                region.nodes.append(&mut builder.nodes);
                builder.has_changed = true;
            }
        });
    })
}

/// Adds a block around the new loop, and then the old way out, whose end it gives.
fn rotate(builder: &mut Builder, renames: &mut Renames, mut repeat: Loop, header: usize) -> End {
    let Node { kind: Kind::If { condition, body: exit }, loc } = repeat.body.nodes.remove(header)
    else {
        return End::Unreachable;
    };
    let lets = repeat.body.nodes[usize::from(repeat.body.is_cold())..header].to_vec();
    let ((regs, firsts), done): ((Vec<_>, Vec<_>), _) =
        (repeat.params.iter().copied().unzip(), builder.function.new_label());
    let mut test = |builder: &mut Builder, values: &[Value]| {
        renames.clear();
        renames.set_all(&regs, values);
        renames.copy(builder, &lets);
        let body = Region { nodes: Vec::new(), end: End::Jump(done, values.to_vec()) };
        builder
            .nodes
            .push(Node { kind: Kind::If { condition: renames.get(condition), body }, loc });
    };
    builder.refill(&mut repeat.body, |builder, nodes, end| {
        builder.nodes = nodes;
        if let End::Jump(_, next) = end {
            test(builder, next);
        }
    });
    let body = builder.region(|builder| {
        test(builder, &firsts);
        End::Loop(Box::new(repeat))
    });
    renames.clear();
    let results = regs.iter().map(|&reg| renames.fresh_reg(builder, reg)).collect();
    builder.nodes.push(Node { kind: Kind::Block { label: done, results, body }, loc });
    renames.copy(builder, &lets);
    renames.copy(builder, &exit.nodes[usize::from(exit.is_cold())..]);
    renames.copy_end(builder, &exit.end)
}
