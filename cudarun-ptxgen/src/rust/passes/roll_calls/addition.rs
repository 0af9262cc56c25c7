//! The code that the pass adds.

use crate::rust::analysis::divergence::Divergence;
use crate::rust::ir::{Binary, Call, Check, End, Intrinsic, Kind, Region, SiteId, Type, Value};
use crate::rust::passes::builder::Builder;

/// What goes before a node.
#[derive(Clone, Copy)]
pub enum Addition {
    /// It takes the place of a barrier.
    RollCall { runs_products: bool },
    /// For the running products.
    Wait,
    /// The same, but only in a warp in which some lane fails the `Check`, or enters the `If`. Such a warp then ends,
    /// unless the branch `rejoins` at the end of its region. ptxas serialises all products unless it sees a wait on each
    /// path to a thread's end, so the node itself goes behind this one.
    Guard { rejoins: bool },
}

impl Addition {
    pub fn insert(
        self,
        builder: &mut Builder,
        divergence: &Divergence,
        region: &mut Region,
        at: usize,
    ) {
        let near = region.nodes.get(at).or(region.nodes.last());
        builder.loc = near.map_or(builder.loc, |node| node.loc);
        match self {
            Self::RollCall { runs_products } => {
                if region
                    .nodes
                    .get(at)
                    .is_some_and(|it| it.kind.call_of(Intrinsic::Barrier).is_some())
                {
                    region.nodes.remove(at);
                }
                let threads = builder.function.block.map_or(0, |block| block.iter().product());
                let count = ask(builder, Intrinsic::BarrierCount, Value::TRUE);
                let condition = builder.binary(Binary::Ne, count, Value::i32(threads));
                seldom(builder, condition, runs_products, give_up);
            }
            Self::Wait => wait(builder),
            Self::Guard { rejoins } => {
                let node = region.nodes.remove(at);
                let (mut condition, differs) = match node.kind {
                    Kind::If { condition, .. } => (condition, divergence.cause(condition)),
                    Kind::Check(Check { holds, .. }) => {
                        (builder.not(holds), divergence.cause(holds))
                    }
                    _ => unreachable!("only those two are guarded"),
                };
                if differs.is_some() {
                    let lanes = ask(builder, Intrinsic::Ballot, condition);
                    condition = builder.binary(Binary::Ne, lanes, Value::i32(0));
                }
                seldom(builder, condition, true, |builder| {
                    builder.nodes.push(node);
                    if rejoins { region.end.clone() } else { give_up(builder) }
                });
            }
        }
        region.nodes.splice(at..at, builder.nodes.drain(..));
    }
}

/// Adds a branch that is seldom taken, and that first waits for the products if `waits`.
fn seldom(
    builder: &mut Builder,
    condition: Value,
    waits: bool,
    fill: impl FnOnce(&mut Builder) -> End,
) {
    let body = builder.region(|builder| {
        builder.push(Kind::Cold);
        if waits {
            wait(builder);
        }
        fill(builder)
    });
    builder.push(Kind::If { condition, body });
}

fn wait(builder: &mut Builder) {
    let (intrinsic, operands) = (Intrinsic::WaitForProducts, vec![Value::i32(0)]);
    builder.push(Kind::Call(Call { intrinsic, results: Vec::new(), operands }));
}

fn ask(builder: &mut Builder, intrinsic: Intrinsic, vote: Value) -> Value {
    let to = builder.function.new_reg(Type::I32);
    builder.push(Kind::Call(Call { intrinsic, results: vec![to], operands: vec![vote] }));
    Value::Reg(to)
}

/// Ends a thread for another's panic.
fn give_up(builder: &mut Builder) -> End {
    builder.push(Kind::Check(Check {
        holds: Value::FALSE,
        site: SiteId::QUIET,
        values: Vec::new(),
    }));
    End::Unreachable
}
