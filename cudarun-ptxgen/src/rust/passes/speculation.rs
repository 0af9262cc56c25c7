//! Makes a kernel rest on a precondition, which the host tests at each launch. A launch that fails the test runs
//! another image, made without these passes.
//!
//! ```text
//! before                          after, if n <= len < 2^31
//! if i < n { check i < len; .. }  if low(i) < low(n) { .. }
//! ```

use super::builder::{Builder, edit};
use crate::rust::analysis::{
    Defs, Indices, MAX_SPELLING, PointsTo, Precondition, Prover, Space, spelt,
};
use crate::rust::ir::{Binary, Cell, Function, Intrinsic, Kind, Op, Param, Type, Unary, Value};

/// The host tests each at every launch.
const MAX_SIZES: usize = 48;

/// Takes the parameters that count things to be below 2^31.
pub fn assume_sizes(function: &mut Function, precondition: &mut Precondition) {
    let (indices, is_used) = (Indices::of(function, &Defs::of(function)), function.used_regs());
    for (index, param) in function.params.iter().enumerate() {
        let fields = match *param {
            Param::Scalar { reg, cell } => &[(reg, 0, cell)][..],
            Param::Length { reg } => &[(reg, 0, Cell::I64)],
            Param::Bytes { ref fields, .. } => fields,
            Param::Pointer { .. } => continue,
        };
        for &(reg, offset, cell) in fields {
            let is_size = match cell {
                Cell::Bool => true,
                Cell::U8 | Cell::U16 | Cell::I32 | Cell::I64 => {
                    indices.has(reg) || matches!(param, Param::Length { .. })
                }
                _ => false,
            };
            if is_size && is_used[reg.index()] && function.sizes.len() < MAX_SIZES {
                let field = (index as u16, offset as u16, cell.size() as u8);
                function.sizes.push((reg, field));
                precondition.add_size(field, function.axes.contains(&reg));
            }
        }
    }
}

/// Answers the device library's questions as to what can be shown. With no precondition, nothing can.
pub fn answer_hints(function: &mut Function, precondition: Option<&mut Precondition>) -> bool {
    let hint = |kind: &Kind| match *kind {
        Kind::Let(to, Op::Intrinsic(Intrinsic::IsProved, [condition, ..])) => Some((to, condition)),
        _ => None,
    };
    if !function.body.has(|kind| hint(kind).is_some()) {
        return false;
    }
    let mut proved = Vec::new();
    if let Some(precondition) = precondition {
        Prover::visit(function, precondition, true, &mut |prover, kind| {
            proved.extend(hint(kind).filter(|hint| prover.proves(hint.1)).map(|hint| hint.0));
        });
    }
    function.body.regions_mut(&mut |region| {
        for node in &mut region.nodes {
            if let Some((to, _)) = hint(&node.kind) {
                node.kind =
                    Kind::Let(to, Op::copy(Value::new(Type::Bool, proved.contains(&to).into())));
            }
        }
    });
    true
}

/// Removes the checks that the host can make for all threads at once, unless it `keeps_checks`. An index of 32 bits
/// that cannot wrap is computed in 64, where its address can be taken apart.
pub fn prove_indices(
    function: &mut Function,
    precondition: &mut Precondition,
    keeps_checks: bool,
) -> bool {
    let defs = Defs::of(function);
    let narrow = |kind: &Kind| match *kind {
        Kind::Let(to, Op::Unary(op @ (Unary::ZeroExtend | Unary::SignExtend), narrow)) => {
            spelt(&defs, narrow, 1).map(|_| (to, narrow, op == Unary::SignExtend))
        }
        _ => None,
    };
    if keeps_checks && !function.body.has(|kind| narrow(kind).is_some()) {
        return false;
    }
    let (mut proved, mut is_exact) = (Vec::new(), vec![false; function.regs.len()]);
    let (mut decided, before) = (vec![None; function.regs.len()], precondition.clone());
    Prover::visit(function, precondition, keeps_checks, &mut |prover, kind| {
        if matches!(kind, Kind::Check(check) if !keeps_checks && prover.proves(check.holds)) {
            proved.push(std::ptr::from_ref(kind));
        } else if let Kind::Let(to, Op::Binary(Binary::Lt | Binary::Le, a, b)) = *kind {
            let is_index =
                [a, b].iter().any(|it| it.reg().is_some_and(|reg| prover.indices.has(reg)));
            decided[to.index()] =
                (is_index && !keeps_checks).then(|| prover.decides(Value::Reg(to))).flatten();
        } else if let Some((to, narrow, is_signed)) = narrow(kind)
            && prover.indices.has(to)
            && (is_signed
                || !narrow.reg().is_some_and(|reg| {
                    prover.ranges.known(reg).is_exact
                        && prover.ranges.known(reg).range.is_natural(Type::I32)
                }))
        {
            is_exact[to.index()] = prover.proves_exact(narrow, is_signed);
        }
    });
    if !before.is_plain && precondition.is_long() {
        *precondition = before;
        precondition.is_plain = true;
        return prove_indices(function, precondition, keeps_checks);
    }
    proved.sort_unstable();
    function.body.regions_mut(&mut |region| {
        for node in &mut region.nodes {
            if proved.binary_search(&std::ptr::from_ref(&node.kind)).is_ok()
                && let Kind::Check(check) = &mut node.kind
            {
                check.holds = Value::TRUE;
            }
        }
    });
    let has_widened = edit(function, Defs::default(), |builder, body| {
        body.regions_mut(&mut |region| {
            builder.refill(region, |builder, nodes, _| {
                for mut node in nodes {
                    builder.loc = node.loc;
                    if let Kind::Let(to, op @ Op::Unary(..)) = &mut node.kind
                        && let Op::Unary(_, narrow) = *op
                        && is_exact[to.index()]
                    {
                        *op = Op::copy(widened(builder, &defs, narrow, MAX_SPELLING));
                        builder.has_changed = true;
                    } else if let Kind::Let(to, op) = &mut node.kind
                        && let Some(holds) = decided[to.index()]
                    {
                        *op = Op::copy(Value::new(Type::Bool, holds.into()));
                        builder.has_changed = true;
                    }
                    builder.nodes.push(node);
                }
            });
        });
    });
    has_widened || !proved.is_empty()
}

fn widened(builder: &mut Builder, defs: &Defs, value: Value, depth: u32) -> Value {
    let Some((op, a, b)) = spelt(defs, value, depth) else {
        return builder.unary(Unary::SignExtend, value);
    };
    let [a, b] = [a, b].map(|operand| widened(builder, defs, operand, depth - 1));
    builder.binary(op, a, b)
}

/// Whether each index is from 0 to 2^31, once the precondition says so.
pub fn small_indices(function: &Function, precondition: &mut Precondition) -> Vec<bool> {
    let [mut is_bytes, mut is_signed] = [(); 2].map(|()| vec![false; function.regs.len()]);
    function.body.walk(&mut |node| {
        if let Kind::Let(_, Op::Offset(_, Value::Reg(bytes))) = node.kind {
            is_bytes[bytes.index()] = true;
        } else if let Kind::Let(
            _,
            Op::Binary(Binary::Div | Binary::Rem | Binary::Shr, Value::Reg(a), _),
        ) = node.kind
        {
            is_signed[a.index()] = true;
        }
    });
    let mut is_small = vec![false; function.regs.len()];
    Prover::visit(function, precondition, true, &mut |prover, kind| {
        let is_worth = match *kind {
            Kind::Let(_, Op::Unary(Unary::ZeroExtend, _)) => false,
            // A count of bytes may well be larger.
            Kind::Let(to, Op::Binary(Binary::Shl | Binary::Mul, _, Value::Const(..))) => {
                !is_bytes[to.index()]
            }
            _ => true,
        };
        kind.outputs(&mut |&to| {
            // A signed number that is not negative divides faster.
            let is_wide = (function.regs[to.index()] == Type::I64 || is_signed[to.index()])
                && !prover.ranges.known(to).range.is_natural(Type::I32);
            is_small[to.index()] = is_worth
                && is_wide
                && prover.indices.has(to)
                && prover.proves_small(Value::Reg(to));
        });
    });
    is_small
}

/// Has the host test the start of each slice that is accessed in wider pieces than its elements are aligned for.
pub fn require_alignment(function: &Function, precondition: &mut Precondition) {
    let (points_to, mut widest) = (PointsTo::of(function), vec![0; function.params.len()]);
    function.body.walk(&mut |node| {
        let (at, bytes) = match &node.kind {
            Kind::LoadMany { to, cell, at, .. } => (*at, cell.size() * to.len() as u64),
            Kind::StoreMany { values, cell, at, .. } => (*at, cell.size() * values.len() as u64),
            _ => return,
        };
        if !matches!(points_to.space(at), Space::Shared | Space::Local)
            && points_to.object(at).is_none()
        {
            let own = points_to.param(at).map_or(0..widest.len(), |index| index..index + 1);
            widest[own].iter_mut().for_each(|widest| *widest = bytes.max(*widest));
        }
    });
    for (index, param) in function.params.iter().enumerate() {
        if matches!(*param, Param::Pointer { align, .. } if align < widest[index]) {
            precondition.aligned.push(index as u16);
        }
    }
}
