//! Makes a counted loop of one that tests its counter last.
//!
//! ```text
//! before                      after
//! loop {                      end = max(n, first + 1)
//!   work; i += 1              loop {
//!   if i >= n { leave }         if i >= end { leave }
//! }                             work; i += 1
//!                             }
//! ```

use super::builder::{Builder, edit, hot_regions};
use super::rename::Renames;
use crate::rust::analysis::{Defs, Loops, Ranges};
use crate::rust::ir::{Binary, End, Function, Kind, Loop, Node, Op, Value};

/// A test that leaves once the counter's next value has come to an end.
struct LastTest {
    place: usize,
    param: usize,
    leaves: Binary,
    end: Value,
    step: Value,
}

pub fn run(function: &mut Function) -> bool {
    if !function.body.has_loop() {
        return false;
    }
    let (defs, loops, mut has_any) = (Defs::of(function), Loops::of(function), false);
    function.body.regions(&mut |region| {
        has_any |= matches!(&region.end, End::Loop(it) if last_test(&loops, &defs, it).is_some());
    });
    if !has_any {
        return false;
    }
    let ranges = Ranges::of(function, &defs, &loops);
    edit(function, defs, |builder, body| {
        hot_regions(body, &mut |region| {
            if let End::Loop(repeat) = &mut region.end {
                raise(builder, &loops, &ranges, repeat);
                region.nodes.append(&mut builder.nodes);
            }
        });
    })
}

fn last_test(loops: &Loops, defs: &Defs, repeat: &Loop) -> Option<LastTest> {
    use Binary::*;
    let place = repeat.body.nodes.iter().rposition(|node| !matches!(node.kind, Kind::Let(..)))?;
    let Kind::If { condition, .. } = repeat.body.nodes[place].kind else { return None };
    let Op::Binary(leaves @ (Le | Lt | UnsignedLe | UnsignedLt), end, next) =
        defs.get(condition)?
    else {
        return None;
    };
    let param = loops.next(repeat)?.iter().position(|&it| it == next)?;
    let (step, _) = loops.step(repeat, param, defs)?;
    loops.is_fixed(end, repeat).then_some(LastTest { place, param, leaves, end, step })
}

fn raise(builder: &mut Builder, loops: &Loops, ranges: &Ranges, repeat: &mut Loop) -> Option<()> {
    let LastTest { place, param, leaves, end, step } = last_test(loops, &builder.defs, repeat)?;
    let ((counter, first), ty) = (repeat.params[param], builder.type_of(end));
    let is_signed = matches!(leaves, Binary::Le | Binary::Lt);
    // The second round must have a greater counter than the first.
    let second = ranges.range(first).high.checked_add(ranges.range(step).high)?;
    let grows = ranges.range(step).low > 0 && second <= ty.mask() >> u32::from(is_signed);
    (ty.is_integer() && grows).then_some(())?;

    // The way out is now taken in the next round, which knows only what it is passed.
    let (next, mut own, mut is_known) = (loops.next(repeat)?, Vec::new(), true);
    let exit = repeat.body.nodes[place].kind.body()?;
    exit.walk(&mut |node| node.kind.outputs(&mut |&to| own.push(Value::Reg(to))));
    exit.inputs(&mut |value| {
        is_known &= loops.is_fixed(*value, repeat) || next.contains(value) || own.contains(value);
    });
    is_known.then_some(())?;
    let mut renames = Renames::default();
    for (value, &(reg, _)) in next.iter().zip(&repeat.params) {
        value.reg().inspect(|&next| renames.set(next, Value::Reg(reg)));
    }

    let Node { mut kind, loc } = repeat.body.nodes.remove(place);
    builder.loc = loc;
    let least = Value::new(ty, matches!(leaves, Binary::Le | Binary::UnsignedLe).into());
    let least = builder.binary(Binary::Add, first, least);
    let end = builder.binary(if is_signed { Binary::Max } else { Binary::UnsignedMax }, end, least);
    let mut body = std::mem::take(kind.body_mut()?);
    renames.region(&mut body);
    let test = builder.region(|builder| {
        let condition = builder.binary(leaves, end, Value::Reg(counter));
        builder.push(Kind::If { condition, body });
        End::Unreachable
    });
    let start = usize::from(repeat.body.is_cold());
    repeat.body.nodes.splice(start..start, test.nodes);
    builder.has_changed = true;
    Some(())
}
