//! The code that the pass adds.

use crate::rust::analysis::divergence::Divergence;
use crate::rust::ir::{Binary, Call, End, Intrinsic, Kind, Region, Type, Value};
use crate::rust::passes::builder::Builder;

/// What goes before a node.
#[derive(Clone, Copy)]
pub enum Addition {
    RollCall {
        runs_products: bool,
    },
    /// A wait for the products, in the warps in which a lane has this value.
    Wait {
        condition: Value,
        when: bool,
    },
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
        let mut replaced = 0;
        match self {
            Self::RollCall { runs_products } => {
                let next = region.nodes.get(at).map(|node| &node.kind);
                replaced = next.and_then(|it| it.call_of(Intrinsic::Barrier)).is_some().into();
                roll_call(builder, runs_products);
            }
            Self::Wait { condition: Value::TRUE, when: true } => wait(builder),
            Self::Wait { condition, when } => {
                let mut is_due = if when { condition } else { builder.not(condition) };
                if divergence.cause(condition).is_some() {
                    let lanes = ask(builder, Intrinsic::Ballot, is_due);
                    is_due = builder.binary(Binary::Ne, lanes, Value::i32(0));
                }
                let (done, is_spared) = (builder.function.new_label(), builder.not(is_due));
                let body = builder.region(|builder| {
                    wait(builder);
                    End::Jump(done, Vec::new())
                });
                builder.unless(is_spared, done, body);
            }
        }
        region.nodes.splice(at..at + replaced, builder.nodes.drain(..));
    }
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

fn roll_call(builder: &mut Builder, runs_products: bool) {
    let threads = builder.function.block.map_or(0, |block| block.iter().product());
    let count = ask(builder, Intrinsic::BarrierCount, Value::TRUE);
    let condition = builder.binary(Binary::Ne, count, Value::i32(threads));
    let body = builder.region(|builder| {
        builder.push(Kind::Cold);
        if runs_products {
            wait(builder);
        }
        let (results, operands) = Default::default();
        builder.push(Kind::Call(Call { intrinsic: Intrinsic::FinishCopies, results, operands }));
        End::Return
    });
    builder.push(Kind::If { condition, body });
}
