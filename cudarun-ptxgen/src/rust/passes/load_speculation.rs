//! Moves a load from read-only memory up to an earlier one of the same element, past any branch between them. The
//! two can then be one.
//!
//! ```text
//! before                after
//! key = load p          key = load p
//! if key == wanted {    value = load p + 4
//!   value = load p + 4  if key == wanted { .. }
//! }
//! ```

use std::collections::BTreeMap;

use super::builder::hot_regions;
use crate::rust::analysis::{Defs, Loops, PointsTo, Ranges, Space};
use crate::rust::ir::{Cell, End, Function, Kind, Node, Op, Reg, Region, Type, Value};

/// The widest load.
const MAX_BYTES: u64 = 16;
/// How many of the latest loads are looked at.
const MAX_TRIES: usize = 16;

struct Speculation<'a> {
    function: &'a mut Function,
    defs: Defs,
    ranges: Ranges,
    points_to: PointsTo,
    /// The aligned pieces that are sure to have been read, as a base and an offset, each with the first load's result.
    pieces: Vec<(Value, i64, Reg)>,
    /// How many of them were read before the latest branch.
    settled: usize,
    /// What goes after each of those loads.
    moved: BTreeMap<Reg, Vec<Node>>,
}

pub fn run(function: &mut Function) -> bool {
    let (defs, points_to) = (Defs::of(function), PointsTo::of(function));
    let has_merged = merge_sides(function, &defs);
    let is_field = |kind: &Kind| {
        kind.address().is_some_and(|&at| {
            points_to.space(at) == Space::ReadOnly
                && points_to.granule(function, at) > Some(cell_size(kind))
        })
    };
    if !function.body.has(is_field) {
        return has_merged;
    }
    let ranges = Ranges::of(function, &defs, &Loops::of(function));
    let mut body = std::mem::take(&mut function.body);
    let mut pass = Speculation {
        function,
        defs,
        ranges,
        points_to,
        pieces: Vec::new(),
        settled: 0,
        moved: BTreeMap::new(),
    };
    pass.region(&mut body);
    let has_changed = !pass.moved.is_empty();
    body.regions_mut(&mut |region| {
        for node in if has_changed { std::mem::take(&mut region.nodes) } else { Vec::new() } {
            let more =
                if let Kind::Load { to, .. } = node.kind { pass.moved.remove(&to) } else { None };
            region.nodes.push(node);
            region.nodes.extend(more.into_iter().flatten());
        }
    });
    pass.function.body = body;
    has_changed || has_merged
}

/// A load that both sides of a branch had needs no condition.
fn merge_sides(function: &mut Function, defs: &Defs) -> bool {
    let (mut body, mut has_changed) = (std::mem::take(&mut function.body), false);
    hot_regions(&mut body, &mut |region| {
        let mut open: Vec<(usize, Reg, (Cell, Value), Value)> = Vec::new();
        for place in 0..region.nodes.len() {
            match region.nodes[place].kind {
                Kind::LoadMany { ref to, cell, at, guard }
                    if to.len() == 1 && guard != Value::TRUE =>
                {
                    let (to, mut latest) = (to[0], open.iter().rev().take(MAX_TRIES));
                    let Some(&(first, value, ..)) = latest
                        .find(|it| it.2 == (cell, at) && defs.are_opposite(function, it.3, guard))
                    else {
                        open.push((place, to, (cell, at), guard));
                        continue;
                    };
                    region.nodes[first].kind = Kind::Load { to: value, cell, at };
                    region.nodes[place].kind = Kind::Let(to, Op::copy(Value::Reg(value)));
                    has_changed = true;
                }
                Kind::Let(..) | Kind::Load { .. } | Kind::LoadMany { .. } => {}
                _ => open.clear(),
            }
        }
    });
    function.body = body;
    has_changed
}

fn cell_size(kind: &Kind) -> u64 {
    match kind {
        Kind::Load { cell, .. } | Kind::LoadMany { cell, .. } => cell.size(),
        _ => MAX_BYTES,
    }
}

impl Speculation<'_> {
    fn region(&mut self, region: &mut Region) {
        let outer = self.pieces.len();
        self.settled = outer;
        for node in &mut region.nodes {
            match &mut node.kind {
                Kind::Load { .. } | Kind::LoadMany { .. } => drop(self.load(node)),
                Kind::If { body, .. } | Kind::Block { body, .. } if !body.is_cold() => {
                    self.region(body);
                    self.settled = self.pieces.len();
                }
                Kind::Let(..) => {}
                _ => self.settled = self.pieces.len(),
            }
        }
        if let End::Loop(repeat) = &mut region.end {
            self.region(&mut repeat.body);
        }
        self.pieces.truncate(outer);
    }

    fn load(&mut self, node: &mut Node) -> Option<()> {
        let (to, cell, at, guard) = match node.kind {
            Kind::Load { to, cell, at } => (to, cell, at, Value::TRUE),
            Kind::LoadMany { ref to, cell, at, guard } if to.len() == 1 => (to[0], cell, at, guard),
            _ => return None,
        };
        let (base, offset) = self.defs.displaced(at);
        let granule = self
            .points_to
            .granule(self.function, at)
            .filter(|_| self.points_to.space(at) == Space::ReadOnly)?;
        let bytes = granule.min(MAX_BYTES).min(1 << self.ranges.range(base).zeros.min(8)) as i64;
        let start = offset - offset.rem_euclid(bytes);
        let mut latest = self.pieces.iter().enumerate().rev().take(MAX_TRIES);
        let Some((place, &(.., first))) =
            latest.find(|(_, piece)| (piece.0, piece.1) == (base, start))
        else {
            self.pieces.extend(matches!(node.kind, Kind::Load { .. }).then_some((base, start, to)));
            return None;
        };
        (place < self.settled || guard != Value::TRUE).then_some(())?;
        let (address, value) = (self.function.new_reg(Type::Ptr), self.function.new_reg(cell.ty()));
        let kinds = [
            Kind::Let(address, Op::Offset(base, Value::i64(offset as u64))),
            Kind::Load { to: value, cell, at: Value::Reg(address) },
        ];
        self.moved.entry(first).or_default().extend(kinds.map(|kind| Node { kind, loc: node.loc }));
        node.kind = Kind::Let(to, Op::copy(Value::Reg(value)));
        Some(())
    }
}
