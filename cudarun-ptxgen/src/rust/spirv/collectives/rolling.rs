//! Rolls the shuffles of a value's several words into a loop. Each takes a barrier where there are no subgroups, and
//! the time that a driver takes to compile a shader can grow with the square of those.
//!
//! ```text
//! before               after
//! p = shuffle a, lane  p, q, r = loop 3 times (x = a, y = b, z = c) {
//! q = shuffle b, lane    next y, z, shuffle x, lane
//! r = shuffle c, lane  }
//! ```

use std::mem;

use crate::rust::analysis::Defs;
use crate::rust::ir::{
    Binary, Call, End, Function, Intrinsic, Kind, Loop, Node, Op, Reg, Region, Type, Unary, Unroll,
    Value,
};
use crate::rust::passes::builder::{Builder, edit};

/// Fewer take less code than the loop.
const LEAST_WORDS: usize = 3;

/// Shuffles from one lane, none of which needs another's result.
#[derive(Default)]
struct Run {
    shuffles: Vec<Node>,
    /// The operations among them that do need one, and all the registers that are not to be had before the run.
    later: Vec<Node>,
    results: Vec<Reg>,
}

pub fn run(function: &mut Function) {
    edit(function, Defs::default(), |builder, body| {
        body.regions_mut(&mut |region| {
            builder.refill(region, |builder, nodes, _| {
                let mut run = Run::default();
                nodes.into_iter().for_each(|node| run.add(builder, node));
                run.end(builder);
            });
        });
    });
}

fn shuffle(node: &Node) -> Option<&Call> {
    use Intrinsic::*;
    [ShuffleLane, ShuffleUp, ShuffleDown, ShuffleXor]
        .into_iter()
        .find_map(|it| node.kind.call_of(it))
}

impl Run {
    fn add(&mut self, builder: &mut Builder, node: Node) {
        let mut depends = false;
        node.kind.inputs(&mut |value| {
            depends |= value.reg().is_some_and(|reg| self.results.contains(&reg))
        });
        match (&node.kind, shuffle(&node)) {
            (&Kind::Let(to, _), _) if depends => {
                self.results.push(to);
                self.later.push(node);
            }
            (Kind::Let(..), _) => builder.nodes.push(node),
            (_, Some(call)) => {
                let differs = |first: &Call| {
                    first.intrinsic != call.intrinsic || first.operands[1..] != call.operands[1..]
                };
                if depends || self.shuffles.first().and_then(shuffle).is_some_and(differs) {
                    self.end(builder);
                }
                self.results.extend(&call.results);
                self.shuffles.push(node);
            }
            _ => {
                self.end(builder);
                builder.nodes.push(node);
            }
        }
    }

    fn end(&mut self, builder: &mut Builder) {
        let Self { shuffles, later, .. } = mem::take(self);
        if shuffles.len() < LEAST_WORDS {
            builder.nodes.extend(shuffles);
        } else {
            builder.loc = shuffles[0].loc;
            roll(builder, &shuffles.iter().filter_map(shuffle).collect::<Vec<_>>());
        }
        builder.nodes.extend(later);
    }
}

fn roll(builder: &mut Builder, calls: &[&Call]) {
    let bits = |builder: &mut Builder, value| match builder.type_of(value) {
        Type::F32 => builder.unary(Unary::Bitcast(Type::I32), value),
        _ => value,
    };
    let firsts: Vec<_> = calls.iter().map(|call| bits(builder, call.operands[0])).collect();
    let [words, results] = [(); 2]
        .map(|()| calls.iter().map(|_| builder.function.new_reg(Type::I32)).collect::<Vec<_>>());
    let [left, theirs] = [(); 2].map(|()| builder.function.new_reg(Type::I32));
    let [done, label] = [(); 2].map(|()| builder.function.new_label());
    let body = builder.region(|builder| {
        let operands = [&[Value::Reg(words[0])], &calls[0].operands[1..]].concat();
        builder.push(Kind::Call(Call {
            intrinsic: calls[0].intrinsic,
            results: vec![theirs],
            operands,
        }));
        let mut next: Vec<_> =
            words[1..].iter().chain([&theirs]).copied().map(Value::Reg).collect();
        let condition = builder.binary(Binary::Eq, Value::Reg(left), Value::i32(1));
        builder.push(Kind::If {
            condition,
            body: Region { nodes: Vec::new(), end: End::Jump(done, next.clone()) },
        });
        next.push(builder.binary(Binary::Sub, Value::Reg(left), Value::i32(1)));
        End::Jump(label, next)
    });
    let params =
        words.into_iter().zip(firsts).chain([(left, Value::i32(calls.len() as u32))]).collect();
    let end = End::Loop(Box::new(Loop { label, params, body, unroll: Unroll::NEVER }));
    builder.push(Kind::Block {
        label: done,
        results: results.clone(),
        body: Region { nodes: Vec::new(), end },
    });
    for (call, word) in calls.iter().zip(results) {
        let (to, word) = (call.results[0], Value::Reg(word));
        let is_float = builder.type_of(Value::Reg(to)) == Type::F32;
        builder.define(
            to,
            if is_float { Op::Unary(Unary::Bitcast(Type::F32), word) } else { Op::copy(word) },
        );
    }
}
