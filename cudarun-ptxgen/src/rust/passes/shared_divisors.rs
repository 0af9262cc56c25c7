//! Divides a tile's elements by one divisor with its reciprocal and a correction. That gives the same bits as a
//! division where nothing overflows or underflows, and one test for all elements sees to that.
//!
//! ```text
//! before       after
//! a / d        r = 1 / d
//! b / d        if d, a, b, .. are of moderate size { q = a * r;  q + (a - q * d) * r;  .. }
//! ..           else { the same as before }
//! ```

use super::builder::Builder;
use super::gathering::{self, MIN_ELEMENTS};
use crate::rust::ir::{Binary, Function, Intrinsic, Kind, Node, Op, Type, Unary, Value};

/// The sizes of a divisor, and of a dividend, at which every quotient and remainder is normal or zero.
const DIVISORS: i32 = 40;
const DIVIDENDS: i32 = 70;

pub fn run(function: &mut Function) -> bool {
    gathering::each_run(function, &mut version)
}

fn version(builder: &mut Builder, nodes: Vec<Node>) {
    let division = |node: &Node| match node.kind {
        Kind::Let(_, Op::Binary(Binary::Div, a, b)) if builder.type_of(a) == Type::F32 => {
            Some((a, b))
        }
        _ => None,
    };
    let all: Vec<_> =
        nodes.iter().enumerate().filter_map(|(at, node)| Some((at, division(node)?))).collect();
    let is_common =
        |divisor: Value| all.iter().filter(|it| it.1.1 == divisor).count() >= MIN_ELEMENTS / 2;
    let chosen = all.iter().filter(|it| is_common(it.1.1)).map(|it| it.0).collect();
    gathering::branch(builder, nodes, chosen, &mut |builder, ops| {
        let pairs =
            ops.iter().map(|op| if let Op::Binary(_, a, b) = *op { Some((a, b)) } else { None });
        let (dividends, divisors): (Vec<_>, Vec<_>) = pairs.flatten().unzip();
        let are_moderate = [(&dividends, DIVIDENDS), (&divisors, DIVISORS)]
            .map(|(values, limit)| moderate(builder, values, limit));
        let condition = builder.and(are_moderate[0], are_moderate[1]);
        let quick = Box::new(move |builder: &mut Builder| {
            dividends.iter().zip(&divisors).map(|(&a, &b)| quotient(builder, a, b)).collect()
        });
        Some(gathering::Versions { condition, quick, slow: Box::new(|builder, op| builder.op(op)) })
    });
}

fn single(value: f32) -> Value {
    Value::new(Type::F32, value.to_bits().into())
}

/// Whether each is a NaN, or has a size from `2^-limit` to `2^limit`. One at least must be the latter.
fn moderate(builder: &mut Builder, values: &[Value], limit: i32) -> Value {
    let mut values = values.to_vec();
    values.sort_unstable();
    values.dedup();
    let sizes: Vec<_> = values.into_iter().map(|value| builder.unary(Unary::Abs, value)).collect();
    let [least, most] = [Binary::Min, Binary::Max].map(|op| {
        let mut level = sizes.clone();
        while level.len() > 1 {
            level = level
                .chunks(2)
                .map(|pair| pair[1..].iter().fold(pair[0], |a, &b| builder.binary(op, a, b)))
                .collect();
        }
        level[0]
    });
    let above = builder.binary(Binary::Le, single(2f32.powi(-limit)), least);
    let below = builder.binary(Binary::Le, most, single(2f32.powi(limit)));
    builder.and(above, below)
}

/// Brisebarre, Muller and Raina show that this is rounded correctly.
fn quotient(builder: &mut Builder, a: Value, b: Value) -> Value {
    let reciprocal = builder.binary(Binary::Div, single(1.0), b);
    let (rough, negated) =
        (builder.binary(Binary::Mul, a, reciprocal), builder.unary(Unary::Neg, b));
    let rest = builder.op(Op::intrinsic(Intrinsic::Fma, &[rough, negated, a]));
    builder.op(Op::intrinsic(Intrinsic::Fma, &[rest, reciprocal, rough]))
}
