//! Honours `#[unroll(n)]` on a loop that cannot run in batches, such as a search. Each round keeps its tests.
//!
//! ```text
//! before                   after
//! loop {                   loop {
//!   if x[i] == 0 { break }   if x[i] == 0 { break }
//!   i += 1                   if x[i + 1] == 0 { break }
//! }                          i += 2
//!                          }
//! ```

use super::builder::{Builder, edit, hot_regions};
use super::rename::Renames;
use crate::rust::analysis::Defs;
use crate::rust::ir::{Convergence, End, Function, Kind, Loop, Unroll, Value};

/// The most nodes in the rounds of one loop, so that nests cannot multiply without bound.
const MAX_SIZE: usize = 20_000;

pub fn run(function: &mut Function) -> bool {
    let mut renames = Renames::default();
    edit(function, Defs::default(), |builder, body| {
        hot_regions(body, &mut |region| {
            if let End::Loop(repeat) = &mut region.end
                && let Unroll::By(rounds) = repeat.unroll
                && suits(repeat, rounds)
                && !meets_in_a_branch(repeat)
            {
                copy_rounds(builder, &mut renames, repeat, rounds);
                builder.has_changed = true;
            }
        });
    })
}

/// Whether there is anything to do for this request, and room to do it.
pub fn suits(repeat: &Loop, rounds: u32) -> bool {
    rounds > 1 && !repeat.body.is_cold() && repeat.body.size() <= MAX_SIZE / rounds as usize
}

/// Threads may come to such a place in different rounds, and would then wait in different copies of it.
fn meets_in_a_branch(repeat: &Loop) -> bool {
    let meets = |kind: &Kind| kind.effects().convergence != Convergence::None;
    let body = &repeat.body;
    body.has(meets)
        && (!matches!(body.end, End::Jump(..))
            || body.jumps_to(repeat.label) > 1
            || body.nodes.iter().any(|node| node.kind.body().is_some_and(|it| it.has(meets))))
}

fn copy_rounds(builder: &mut Builder, renames: &mut Renames, repeat: &mut Loop, rounds: u32) {
    let regs: Vec<_> = repeat.params.iter().map(|param| param.0).collect();
    let mut values: Vec<_> = regs.iter().copied().map(Value::Reg).collect();
    repeat.body = builder.region(|builder| {
        for _ in 0..rounds {
            renames.clear();
            renames.set_all(&regs, &values);
            // Each round is a block, whose results are the next one's parameters.
            let label = renames.fresh_label(builder, repeat.label);
            let body = renames.copy_region(builder, &repeat.body);
            let mut results = Vec::new();
            for reg in &regs {
                results.push(builder.function.new_reg(builder.function.regs[reg.index()]));
            }
            values = results.iter().copied().map(Value::Reg).collect();
            builder.push(Kind::Block { label, results, body });
        }
        End::Jump(repeat.label, values)
    });
    repeat.unroll = Unroll::NEVER;
}
