//! Takes apart a load from either a variable or other memory, as in `*x.get(i).unwrap_or(&0)`. The variable can then
//! live in a register.
//!
//! ```text
//! before                    after
//! q = select c, p, local    a = load p, if c; b = load local
//! v = load q                v = select c, a, b
//! ```

use super::builder::{Builder, edit};
use crate::rust::analysis::{Defs, PointsTo, Space};
use crate::rust::ir::{Cell, Function, Kind, Op, Storage, Value};

pub fn run(function: &mut Function) -> bool {
    let is_local = |function: &Function, value| matches!(value, Value::Address(object, _) if function.objects[object.index()].storage == Storage::Local);
    let chooses = |kind: &Kind| matches!(*kind, Kind::Let(_, Op::Select(_, a, b)) if is_local(function, a) != is_local(function, b));
    if !function.body.has(chooses) {
        return false;
    }
    let points_to = PointsTo::of(function);
    edit(function, Defs::of(function), |builder, body| {
        body.regions_mut(&mut |region| {
            builder.refill(region, |builder, nodes, _| {
                for node in nodes {
                    builder.loc = node.loc;
                    if let Kind::Load { to, cell, at } = node.kind
                        && !matches!(cell, Cell::Ptr | Cell::Bool)
                        && let (base, bytes) = builder.defs.displaced(at)
                        && let Some(Op::Select(which, a, b)) = builder.defs.get(base)
                        && points_to.space(base) == Space::Generic
                        && is_local(builder.function, a) != is_local(builder.function, b)
                    {
                        let load = |builder: &mut Builder, base, guard| {
                            let (to, at) = (
                                builder.function.new_reg(cell.ty()),
                                builder.op(Op::Offset(base, Value::i64(bytes as u64))),
                            );
                            builder.push(match is_local(builder.function, base) {
                                true => Kind::Load { to, cell, at },
                                false => Kind::LoadMany { to: vec![to], cell, at, guard },
                            });
                            Value::Reg(to)
                        };
                        let otherwise = builder.not(which);
                        let chosen =
                            Op::Select(which, load(builder, a, which), load(builder, b, otherwise));
                        builder.define(to, chosen);
                        builder.has_changed = true;
                    } else {
                        builder.nodes.push(node);
                    }
                }
            });
        });
    })
}
