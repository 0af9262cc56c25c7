//! Finds the `mul_add`s that meet no subnormal so long as shared memory holds no tiny number.
//!
//! That is so of a product of tiles, whose factors are loaded from there, and whose sums start at zero.

use std::collections::{HashMap, HashSet};

use super::grain::{self, ANY, NORMAL};
use crate::rust::analysis::PointsTo;
use crate::rust::ir::{Cell, Function, Intrinsic, Kind, Node, Op, Reg, Storage, Type, Value};

/// The grain that the numbers in shared memory are tested for. The product of two such is not subnormal.
pub const FACTOR: i32 = NORMAL / 2;
/// Fewer `mul_add`s in a row are not worth a branch.
const LEAST_PRODUCTS: usize = 32;
/// A grain that has been made finer so often is given up, and so are all after so many rounds.
const MAX_CHANGES: u8 = 4;
const MAX_ROUNDS: usize = 24;

#[derive(Default)]
pub struct Stretches {
    /// The shared objects whose numbers must have the grain [`FACTOR`].
    pub objects: HashSet<usize>,
    /// Each by the first register that it defines.
    pub all: HashMap<Reg, Stretch>,
}

/// Straight code that only loads and computes, and in which every `mul_add` is of that kind.
pub struct Stretch {
    pub len: usize,
    /// The floats that it defines and that other code uses.
    pub results: HashSet<Reg>,
}

pub fn first_output(kind: &Kind) -> Option<Reg> {
    match kind {
        Kind::Let(to, _) | Kind::Load { to, .. } => Some(*to),
        Kind::LoadMany { to, .. } => Some(to[0]),
        _ => None,
    }
}

fn product(function: &Function, kind: &Kind) -> Option<Op> {
    match *kind {
        Kind::Let(to, op @ Op::Intrinsic(Intrinsic::Fma, _)) => {
            (function.regs[to.index()] == Type::F32).then_some(op)
        }
        _ => None,
    }
}

impl Stretches {
    pub fn of(function: &Function) -> Self {
        let mut products = 0;
        function
            .body
            .walk(&mut |it| products += usize::from(product(function, &it.kind).is_some()));
        if function.may_fuse || products < LEAST_PRODUCTS {
            return Self::default();
        }
        let sources = sources(function);
        // An object that does not serve is left out, since one tiny number in it would slow all the rest.
        let mut objects = HashSet::new();
        for nodes in find(function, &sources.keys().copied().collect()) {
            for op in nodes.iter().filter_map(|node| product(function, &node.kind)) {
                op.inputs(&mut |it| objects.extend(it.reg().and_then(|reg| sources.get(&reg))));
            }
        }
        let tested = sources.iter().filter(|it| objects.contains(it.1)).map(|it| *it.0).collect();
        let mut uses = vec![0; function.regs.len()];
        function.body.inputs(&mut |it| it.reg().into_iter().for_each(|reg| uses[reg.index()] += 1));
        let stretch = |nodes: &[Node]| {
            let mut results = HashSet::new();
            let mut inside = HashMap::<Reg, u32>::new();
            for node in nodes.iter().rev() {
                node.kind.outputs(&mut |&reg| {
                    let is_wanted = uses[reg.index()] > inside.get(&reg).copied().unwrap_or(0);
                    results.extend(is_wanted.then_some(reg));
                });
                node.kind.inputs(&mut |it| {
                    it.reg().into_iter().for_each(|reg| *inside.entry(reg).or_default() += 1)
                });
            }
            Some((first_output(&nodes[0].kind)?, Stretch { len: nodes.len(), results }))
        };
        Self { objects, all: find(function, &tested).into_iter().filter_map(stretch).collect() }
    }
}

/// The floats that are loaded from shared objects which only plain stores of words write, each with its object.
fn sources(function: &Function) -> HashMap<Reg, usize> {
    let (points_to, mut sources) = (PointsTo::of(function), HashMap::new());
    let mut is_plain = points_to.confined(function);
    function.body.walk(&mut |node| {
        let Some(object) = node.kind.address().and_then(|&at| points_to.object(at)) else { return };
        match node.kind {
            Kind::Load { cell: Cell::F32, .. } | Kind::LoadMany { cell: Cell::F32, .. } => {
                node.kind.outputs(&mut |&reg| _ = sources.insert(reg, object))
            }
            Kind::Store { cell, .. } | Kind::StoreMany { cell, .. } => {
                is_plain[object] &= matches!(cell, Cell::F32 | Cell::I32)
            }
            _ => {}
        }
    });
    sources.retain(|_, it| is_plain[*it] && function.objects[*it].storage == Storage::Shared);
    sources
}

/// The stretches, if these registers have the grain [`FACTOR`].
fn find<'f>(function: &'f Function, tested: &HashSet<Reg>) -> Vec<&'f [Node]> {
    let mut found = Vec::new();
    if tested.is_empty() {
        return found;
    }
    let grains = grains(function, tested);
    let is_product = |node: &&Node| product(function, &node.kind).is_some();
    let ends = |node: &Node| {
        let is_doubtful = |op| !grain::is_normal(op, |value| grain_in(&grains, value));
        first_output(&node.kind).is_none() || product(function, &node.kind).is_some_and(is_doubtful)
    };
    function.body.regions(&mut |region| {
        let pieces = region.nodes.split(ends);
        found.extend(pieces.filter(|it| it.iter().filter(is_product).count() >= LEAST_PRODUCTS));
    });
    found
}

fn grain_in(grains: &[i32], value: Value) -> i32 {
    match value {
        Value::Reg(reg) => grains[reg.index()],
        _ => value.bits().map_or(ANY, grain::of_constant),
    }
}

/// That of each register. What a loop carries starts as coarse as can be, and is made finer until it holds.
fn grains(function: &Function, tested: &HashSet<Reg>) -> Vec<i32> {
    let is_single = |reg: Reg| function.regs[reg.index()] == Type::F32;
    let (mut grains, mut copies) = (vec![ANY; function.regs.len()], Vec::new());
    function.copies(&mut |from, to| copies.extend(is_single(to).then_some((from, to))));
    copies.iter().for_each(|copy| grains[copy.1.index()] = grain::of_constant(0));
    tested.iter().for_each(|reg| grains[reg.index()] = FACTOR);
    let mut changes = vec![0; grains.len()];
    for _ in 0..MAX_ROUNDS {
        function.body.walk(&mut |node| match node.kind {
            Kind::Let(to, op) if is_single(to) => {
                grains[to.index()] = grain::of(op, |value| grain_in(&grains, value))
            }
            _ => {}
        });
        let mut is_settled = true;
        for &(from, to) in &copies {
            let grain = grain_in(&grains, from);
            if grain < grains[to.index()] {
                changes[to.index()] += 1;
                grains[to.index()] = if changes[to.index()] < MAX_CHANGES { grain } else { ANY };
                is_settled = false;
            }
        }
        if is_settled {
            return grains;
        }
    }
    vec![ANY; grains.len()]
}
