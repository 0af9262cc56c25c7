//! Shows that no load would see a *stale* scalar, which is one whose filling store was dropped, or a copy of one.
//!
//! Each field of an array's elements has a mark: the elements below it are not stale. A store at the mark raises it,
//! and a load must be below it. What holds on entering a loop is taken to hold in each round, until a round breaks it.

use std::collections::BTreeMap;

use super::assignments::{Arrays, Assignment, place};
use super::integers::{Integers, REACH};
use crate::rust::analysis::differences::{Differences, Term};
use crate::rust::analysis::{Defs, LocalPointers, Ranges};
use crate::rust::ir::{End, Function, Kind, Label, Node, Reg, Region, Value};

struct Sweep<'a> {
    integers: Integers<'a>,
    pointers: &'a LocalPointers,
    arrays: &'a Arrays<'a>,
    /// The object and the offset of each field that has a mark.
    marks: Vec<(usize, i64)>,
    kept: usize,
    /// Each by its last node.
    assignments: BTreeMap<*const Node, &'a Assignment<'a>>,
    /// For each load of a copy, the rooms below its field's mark.
    copied: BTreeMap<Reg, Vec<i64>>,
    labels: Vec<Target>,
    has_changed: bool,
}

#[derive(Clone, Default)]
struct Target {
    regs: Vec<Reg>,
    is_loop: bool,
    /// What all jumps so far have known.
    known: Option<Differences>,
}

/// Whether the fills of a group of arrays are needed only for their first `kept` elements.
pub fn is_unseen(
    (function, defs, ranges, pointers): (&Function, &Defs, &Ranges, &LocalPointers),
    arrays: &Arrays,
    group: usize,
    kept: usize,
    fuel: &mut usize,
) -> bool {
    let mut marks = Vec::new();
    for (object, shape) in
        arrays.shapes.iter().enumerate().filter(|it| arrays.groups[it.0] == group)
    {
        marks.extend(shape.fields.iter().map(|&offset| (object, offset)));
    }
    let own = arrays.assignments.iter().filter(|it| arrays.groups[it.object] == group);
    let mut sweep = Sweep {
        integers: Integers { function, defs, ranges, variables: Vec::new(), fuel },
        assignments: own.map(|it| (&raw const *it.nodes[it.nodes.len() - 1], it)).collect(),
        copied: BTreeMap::new(),
        labels: vec![Target::default(); function.labels as usize],
        has_changed: true,
        pointers,
        arrays,
        marks,
        kept,
    };
    while std::mem::take(&mut sweep.has_changed) {
        if sweep.region(&function.body, Differences::new(sweep.marks.len())).is_none() {
            return false;
        }
    }
    true
}

impl Sweep<'_> {
    /// `None` if a load may see a stale scalar.
    fn region(&mut self, region: &Region, mut known: Differences) -> Option<()> {
        *self.integers.fuel = self.integers.fuel.checked_sub(known.size() + region.nodes.len())?;
        for node in &region.nodes {
            match &node.kind {
                Kind::Check(check) => {
                    self.integers.assume(&mut known, check.holds, true, REACH);
                }
                Kind::If { condition, body } => {
                    let mut inside = known.clone();
                    self.integers.assume(&mut inside, *condition, true, REACH);
                    self.region(body, inside)?;
                    self.integers.assume(&mut known, *condition, false, REACH);
                }
                Kind::Block { label, results, body } => {
                    self.labels[label.index()] =
                        Target { regs: results.clone(), ..Target::default() };
                    self.region(body, known.clone())?;
                    let Some(met) = &self.labels[label.index()].known else { return Some(()) };
                    known.resume(met);
                }
                &Kind::Load { to, at, .. } => self.load(&mut known, to, at)?,
                &Kind::Store { at, .. } => {
                    if let Some((mark, index)) = self.element(&mut known, at)
                        && known.room(index, mark) >= 0
                    {
                        known.raise_mark(mark, (index.0, index.1 + 1));
                    }
                }
                _ => {}
            }
            if let Some(assignment) = self.assignments.get(&&raw const *node) {
                self.assign(&mut known, assignment);
            }
        }
        match &region.end {
            End::Jump(label, values) => {
                let is_loop = self.labels[label.index()].is_loop;
                self.has_changed |= self.jump(&mut known, *label, values, is_loop) && is_loop;
            }
            End::Loop(repeat) => {
                let (target, firsts) = (&mut self.labels[repeat.label.index()], &mut Vec::new());
                (target.regs, *firsts) = repeat.params.iter().copied().unzip();
                target.is_loop = true;
                self.jump(&mut known, repeat.label, firsts, false);
                known.resume(self.labels[repeat.label.index()].known.as_ref()?);
                self.region(&repeat.body, known)?;
            }
            End::Return | End::Unreachable => {}
        }
        Some(())
    }

    /// Says whether less is now known at the label.
    fn jump(
        &mut self,
        known: &mut Differences,
        label: Label,
        values: &[Value],
        widens: bool,
    ) -> bool {
        let (target, mut passed) = (&mut self.labels[label.index()], Vec::new());
        for (&reg, &value) in target.regs.iter().zip(values) {
            if self.integers.function.regs[reg.index()].is_integer() {
                passed.push((self.integers.variable(reg), self.integers.term(known, value, REACH)));
            }
        }
        let after = known.assigned(&passed);
        target.known.get_or_insert_with(|| after.clone()).meet(&after, widens)
    }

    /// The mark of the field at an address, and the element's index.
    fn element(&mut self, known: &mut Differences, at: Value) -> Option<(usize, Term)> {
        let (object, offset, index) = place(self.integers.defs, at)?;
        let stride = self.arrays.shapes[object].stride;
        let mark =
            self.marks.iter().position(|it| it.0 == object && (offset - it.1) % stride == 0)?;
        let (index, scale) = index.unwrap_or((Value::i64(0), stride));
        let index = self
            .integers
            .term(known, index, REACH)
            .filter(|&it| scale == stride && known.is_small(it))?;
        Some((mark, (index.0, index.1 + (offset - self.marks[mark].1) / stride)))
    }

    fn load(&mut self, known: &mut Differences, to: Reg, at: Value) -> Option<()> {
        let Some((mark, index)) = self.element(known, at) else {
            let is_marked = |object: usize| self.marks.iter().any(|it| it.0 == object);
            return self
                .pointers
                .extents(at)
                .iter()
                .all(|it| !is_marked(it.object.index()))
                .then_some(());
        };
        if self.arrays.copies[to.index()] {
            self.copied.insert(to, known.rooms(mark));
            return Some(());
        }
        (known.room(index, mark) > 0).then_some(())
    }

    fn assign(&self, known: &mut Differences, assignment: &Assignment) {
        let width = assignment.shape.fields.len();
        let marks = (0..self.marks.len()).filter(|&mark| self.marks[mark].0 == assignment.object);
        for (field, mark) in marks.enumerate() {
            let mut rooms = assignment.is_fill.then(|| vec![self.kept as i64]);
            for node in assignment.nodes.iter().skip(field).step_by(width) {
                if let Kind::Store { value: Value::Reg(reg), .. } = node.kind
                    && let Some(source) = self.copied.get(&reg)
                {
                    let so_far = rooms.as_ref().unwrap_or(source);
                    rooms = Some(so_far.iter().zip(source).map(|(&a, &b)| a.min(b)).collect());
                }
            }
            rooms.into_iter().for_each(|rooms| known.move_mark(mark, &rooms));
        }
    }
}
