//! Finds where a local array that is indexed at run time is written whole, by a fill or by a copy of another.

use std::collections::BTreeMap;

use super::KEPT;
use crate::rust::analysis::{Defs, LocalPointers, Loops, Test};
use crate::rust::ir::{Binary, Cell, End, Function, Kind, Node, Op, Region, Value};

#[derive(Clone, Default, PartialEq)]
pub struct Shape {
    /// The offsets of the first element's scalars.
    pub fields: Vec<i64>,
    pub stride: i64,
    pub len: usize,
}

pub struct Assignment<'a> {
    pub object: usize,
    pub shape: Shape,
    /// Its stores, element by element, or else the block around one loop. No load between the stores reads them.
    pub nodes: Vec<&'a Node>,
    /// Whether all elements get the same value.
    pub is_fill: bool,
}

pub struct Arrays<'a> {
    /// That of each object's longest assignment. A shorter one counts as any other stores.
    pub shapes: Vec<Shape>,
    pub assignments: Vec<Assignment<'a>>,
    /// The loads that serve only to copy a scalar to the same place in an array of the same shape.
    pub copies: Vec<bool>,
    /// For each object, a number that it shares with those that it is copied to or from.
    pub groups: Vec<usize>,
}

/// An index with its stride.
type Scaled = (Value, i64);

/// An address as an object, an offset, and perhaps an index.
pub fn place(defs: &Defs, at: Value) -> Option<(usize, i64, Option<Scaled>)> {
    let (base, bytes) = defs.displaced(at);
    let Some(Op::Offset(base, more)) = defs.get(base) else {
        let Value::Address(object, 0) = base else { return None };
        return Some((object.index(), bytes, None));
    };
    let (object, offset, None) = place(defs, base)? else { return None };
    let index = match defs.get(more) {
        Some(Op::Binary(Binary::Shl, index, Value::Const(_, shift @ ..16))) => (index, 1 << shift),
        Some(Op::Binary(Binary::Mul, index, Value::Const(_, by @ 1..0x1_0000))) => {
            (index, by as i64)
        }
        _ => (more, 1),
    };
    Some((object, offset + bytes, Some(index)))
}

/// A store at a constant address, as its offset and its value.
fn stored(node: &Node) -> (i64, Value) {
    match node.kind {
        Kind::Store { at: Value::Address(_, offset), value, .. } => (offset, value),
        _ => (0, Value::FALSE),
    }
}

impl<'a> Arrays<'a> {
    pub fn of(
        function: &'a Function,
        defs: &Defs,
        loops: &Loops,
        pointers: &LocalPointers,
    ) -> Self {
        let count = function.objects.len();
        let (mut strides, mut loaded) = (vec![0; count], BTreeMap::new());
        function.body.walk(&mut |node| {
            let (Kind::Load { cell, at, .. } | Kind::Store { cell, at, .. }) = node.kind else {
                return;
            };
            match (place(defs, at), &node.kind) {
                (Some((object, _, Some((_, stride)))), _)
                    if cell != Cell::Ptr
                        && !pointers.escapes[object]
                        && !pointers.extents(at).is_empty() =>
                {
                    strides[object] = stride;
                }
                (Some((object, offset, None)), &Kind::Load { to, .. }) => {
                    loaded.insert(to, (object, offset));
                }
                _ => {}
            }
        });
        let mut assignments = Vec::new();
        function.body.regions(&mut |region| {
            assignments.extend(
                region.nodes.iter().filter_map(|node| fill_loop(function, defs, loops, node)),
            );
            runs(region, &strides, &mut |object, nodes| {
                assignments.extend(whole(object, strides[object], nodes))
            });
        });
        let mut shapes = vec![Shape::default(); count];
        assignments.retain(|it| {
            it.shape.stride == strides[it.object] && it.shape.len > KEPT[KEPT.len() - 1]
        });
        for it in &assignments {
            let spread = it.shape.fields.iter().max().zip(it.shape.fields.iter().min());
            if it.shape.len > shapes[it.object].len
                && spread.is_some_and(|(most, least)| most - least < it.shape.stride)
            {
                shapes[it.object] = it.shape.clone();
            }
        }
        assignments.retain(|it| it.shape == shapes[it.object]);

        let (mut uses, mut groups) = (vec![0; function.regs.len()], (0..count).collect::<Vec<_>>());
        function
            .body
            .inputs(&mut |value| value.reg().into_iter().for_each(|reg| uses[reg.index()] += 1));
        let mut copies = vec![false; uses.len()];
        for copy in assignments.iter().filter(|it| !it.is_fill) {
            for (offset, value) in copy.nodes.iter().map(|node| stored(node)) {
                if let Value::Reg(reg) = value
                    && let Some(&(source, _)) =
                        loaded.get(&reg).filter(|it| it.1 == offset && shapes[it.0] == copy.shape)
                {
                    uses[reg.index()] -= 1;
                    copies[reg.index()] = uses[reg.index()] == 0;
                    let (old, new) = (groups[source], groups[copy.object]);
                    groups.iter_mut().filter(|group| **group == old).for_each(|group| *group = new);
                }
            }
        }
        Self { shapes, assignments, copies, groups }
    }
}

/// Offers each series of stores that move forwards through an object, with nothing between that may read them.
fn runs<'a>(region: &'a Region, strides: &[i64], offer: &mut dyn FnMut(usize, Vec<&'a Node>)) {
    // For each object, the highest offset so far, and the stores.
    let mut open = BTreeMap::<usize, (i64, Vec<&Node>)>::new();
    for node in &region.nodes {
        if let Kind::Load { at: Value::Address(object, offset), .. }
        | Kind::Store { at: Value::Address(object, offset), .. } = node.kind
        {
            let (object, is_store) = (object.index(), matches!(node.kind, Kind::Store { .. }));
            let slack = if is_store { strides[object] } else { 0 };
            if open.get(&object).is_some_and(|run| {
                offset + slack <= run.0 || is_store && stored(run.1[0]).0 == offset
            }) {
                offer(object, open.remove(&object).unwrap_or_default().1);
            }
            if is_store && strides[object] > 0 {
                let (highest, stores) = open.entry(object).or_default();
                *highest = offset.max(*highest);
                stores.push(node);
            }
        } else if node.kind.body().is_some() || node.kind.address().is_some() {
            std::mem::take(&mut open).into_iter().for_each(|(object, run)| offer(object, run.1));
        }
    }
    open.into_iter().for_each(|(object, run)| offer(object, run.1));
}

/// The whole elements that some stores begin with.
fn whole(object: usize, stride: i64, mut nodes: Vec<&Node>) -> Option<Assignment<'_>> {
    let stores: Vec<_> = nodes.iter().map(|node| stored(node)).collect();
    let width = stores.iter().position(|store| store.0 == stores[0].0 + stride)?;
    let steps = stores.iter().zip(&stores[width..]).take_while(|(a, b)| a.0 + stride == b.0);
    let len = 1 + steps.count() / width;
    nodes.truncate(len * width);
    let is_fill = (width..len * width).all(|index| stores[index].1 == stores[index - width].1);
    let fields = stores[..width].iter().map(|store| store.0).collect();
    Some(Assignment { object, shape: Shape { fields, stride, len }, nodes, is_fill })
}

/// An array that is too long to be written out is filled by a loop, which starts with its test.
fn fill_loop<'a>(
    function: &Function,
    defs: &Defs,
    loops: &Loops,
    node: &'a Node,
) -> Option<Assignment<'a>> {
    let Kind::Block { label, results, body } = &node.kind else { return None };
    let End::Loop(repeat) = &body.end else { return None };
    let counted = loops.counted(repeat, defs, &function.regs)?;
    let [first, Node { kind: Kind::If { condition, body: exit }, .. }, rest @ ..] =
        &repeat.body.nodes[..]
    else {
        return None;
    };
    let is_plain = results.is_empty()
        && body.nodes.is_empty()
        && exit.nodes.is_empty()
        && exit.end.label() == Some(*label)
        && matches!(first.kind, Kind::Let(to, _) if Value::Reg(to) == *condition)
        && (counted.first, counted.step) == (Value::i64(0), Value::i64(1))
        && (counted.test == Test::Below && !counted.is_down && !counted.is_signed);
    let (len, counter) =
        (counted.end.bits().filter(|_| is_plain)? as usize, repeat.params[counted.param].0);
    let (mut fields, mut array) = (Vec::new(), None);
    for node in rest.iter().filter(|node| !matches!(node.kind, Kind::Let(..))) {
        let Kind::Store { at, value, .. } = node.kind else { return None };
        let (object, offset, Some((index, stride))) = place(defs, at)? else { return None };
        let is_same = *array.get_or_insert((object, stride)) == (object, stride);
        (is_same && index == Value::Reg(counter) && loops.is_fixed(value, repeat))
            .then(|| fields.push(offset))?;
    }
    let (object, stride) = array?;
    Some(Assignment {
        object,
        shape: Shape { fields, stride, len },
        nodes: vec![node],
        is_fill: true,
    })
}
