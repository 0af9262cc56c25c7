//! Follows the code until nothing more is found to differ. Facts only ever get worse, so that ends.

use std::mem;

use super::memory::{Memory, Span};
use super::{Cause, Divergence, Split, is_doomed};
use crate::rust::analysis::Defs;
use crate::rust::ir::{End, Function, Kind, Label, Loop, Node, Reg, Region, Value};

/// A label, or the end of the kernel.
#[derive(Clone, Default)]
struct Target {
    /// How many labels are open with it. It is 0 for the end, and `None` while it is closed.
    depth: Option<usize>,
    is_loop: bool,
    regs: Vec<Reg>,
    /// The target further out at which those that come here meet the others again.
    rejoins: Option<(usize, Split)>,
    /// What the first jump passes that only some threads make, and whether all make another.
    passed: Option<Vec<Value>>,
    has_whole_jump: bool,
    span: Span,
}

pub struct Sweep<'a> {
    pub defs: Defs,
    trusted: &'a [Value],
    pub memory: Memory,
    targets: Vec<Target>,
    /// The targets around the present node, outermost first.
    open: Vec<usize>,
    /// The targets that threads have jumped to since they were split.
    jumped: Vec<usize>,
    /// For a block's result, the value that all its jumps pass.
    pub copies: Vec<Option<Value>>,
    has_changed: bool,
    pub found: Divergence,
}

pub fn run(function: &Function, trusted: &[Value]) -> Divergence {
    let (regs, mut targets) = (function.regs.len(), Vec::new());
    targets.resize(function.labels as usize, Target::default());
    targets.push(Target { depth: Some(0), ..Target::default() });
    let (causes, splits) = (vec![None; regs], Vec::new());
    let mut sweep = Sweep {
        defs: Defs::of(function),
        trusted,
        memory: Memory::of(function),
        targets,
        open: Vec::new(),
        jumped: Vec::new(),
        copies: vec![None; regs],
        has_changed: true,
        found: Divergence { causes, splits, breach: None, barriers_are_aligned: true },
    };
    while mem::take(&mut sweep.has_changed) | mem::take(&mut sweep.memory.has_changed) {
        (sweep.found.breach, sweep.memory.span) = (None, Span::default());
        sweep.together(&function.body);
    }
    trusted.iter().filter_map(|it| it.reg()).for_each(|reg| sweep.found.causes[reg.index()] = None);
    let splits = sweep.targets.iter().map(|target| target.rejoins.map(|it| it.1)).collect();
    Divergence { splits, ..sweep.found }
}

impl Sweep<'_> {
    /// A region that all of the block enters.
    fn together(&mut self, region: &Region) {
        for (index, node) in region.nodes.iter().enumerate() {
            match node.kind {
                Kind::If { condition, ref body } => {
                    let cause =
                        self.found.cause(condition).filter(|_| !self.trusted.contains(&condition));
                    match cause.map(|cause| Split { condition, loc: node.loc, cause }) {
                        None => {
                            let span = self.memory.span;
                            self.together(body);
                            self.memory.span = span;
                        }
                        Some(split) if is_doomed(body) => self.apart(&body.nodes, &body.end, split),
                        Some(split) => {
                            return self.split(&region.nodes[index..], &region.end, split, None);
                        }
                    }
                }
                Kind::Block { label, ref results, ref body } => {
                    self.open(label, results.clone(), false);
                    self.together(body);
                    self.close(label);
                    let Target { span, rejoins, .. } = self.targets[label.index()];
                    self.memory.span = span;
                    if let Some((at, split)) = rejoins {
                        return self.split(
                            &region.nodes[index + 1..],
                            &region.end,
                            split,
                            Some(at),
                        );
                    }
                }
                _ => self.node(node, None),
            }
        }
        let End::Loop(repeat) = &region.end else { return self.leave(&region.end, None) };
        if let Some((at, split)) = self.targets[repeat.label.index()].rejoins {
            return self.split(&[], &region.end, split, Some(at));
        }
        self.enter(repeat, None);
        self.together(&repeat.body);
        self.close(repeat.label);
    }

    /// The rest of a region, in which the threads are apart. Others may be `waiting` at a target already.
    fn split(&mut self, nodes: &[Node], end: &End, split: Split, waiting: Option<usize>) {
        self.jumped = waiting.into_iter().collect();
        self.apart(nodes, end, split);
        let mut jumped = mem::take(&mut self.jumped);
        jumped.retain(|&at| self.targets[at].depth.is_some());
        let Some(last) = jumped.iter().copied().min_by_key(|&at| self.targets[at].depth) else {
            return;
        };
        for at in jumped {
            self.join_span(at);
            let is_further =
                |(old, _): (usize, Split)| self.targets[last].depth < self.targets[old].depth;
            if at != last && self.targets[at].rejoins.is_none_or(is_further) {
                self.targets[at].rejoins = Some((last, split));
                self.has_changed = true;
            }
        }
        // Once all have come, they count as one jump, and another split may pass other values.
        let is_pending = |it: &Target| !it.is_loop && it.rejoins.is_some() && it.passed.is_some();
        if !self.open.iter().any(|&at| is_pending(&self.targets[at])) {
            (self.targets[last].passed, self.targets[last].has_whole_jump) = (None, true);
        }
    }

    fn apart(&mut self, nodes: &[Node], end: &End, split: Split) {
        for node in nodes {
            match &node.kind {
                Kind::If { body, .. } => self.apart(&body.nodes, &body.end, split),
                Kind::Block { label, results, body } => {
                    self.open(*label, results.clone(), false);
                    self.apart(&body.nodes, &body.end, split);
                    self.close(*label);
                }
                _ => self.node(node, Some(split)),
            }
        }
        let End::Loop(repeat) = end else { return self.leave(end, Some(split)) };
        self.enter(repeat, Some(split.cause));
        self.apart(&repeat.body.nodes, &repeat.body.end, split);
        self.close(repeat.label);
    }

    fn open(&mut self, label: Label, regs: Vec<Reg>, is_loop: bool) {
        self.open.push(label.index());
        let target = &mut self.targets[label.index()];
        (target.depth, target.regs, target.is_loop) = (Some(self.open.len()), regs, is_loop);
        (target.passed, target.has_whole_jump) = (None, false);
    }

    fn close(&mut self, label: Label) {
        let target = &mut self.targets[label.index()];
        target.depth = None;
        self.open.pop();
        let passed = target.passed.as_ref().filter(|_| !target.has_whole_jump && !target.is_loop);
        for (index, reg) in target.regs.iter().enumerate() {
            self.copies[reg.index()] = passed.map(|values| values[index]);
        }
    }

    /// Threads that are apart may be in different rounds.
    fn enter(&mut self, repeat: &Loop, apart: Option<Cause>) {
        for &(reg, first) in &repeat.params {
            self.raise(reg, self.found.cause(first).or(apart));
        }
        self.open(repeat.label, repeat.params.iter().map(|param| param.0).collect(), true);
        self.memory.span = self.memory.span.join(self.targets[repeat.label.index()].span);
    }

    fn leave(&mut self, end: &End, apart: Option<Split>) {
        let (at, values) = match end {
            End::Jump(label, values) => (label.index(), &values[..]),
            End::Return => (self.targets.len() - 1, &[][..]),
            End::Loop(_) | End::Unreachable => return,
        };
        for (index, &value) in values.iter().enumerate() {
            let Target { regs, passed, is_loop, .. } = &self.targets[at];
            let is_other =
                |_: &Split| passed.as_ref().is_some_and(|it| !self.are_equal(it[index], value));
            let cause = self.found.cause(value).or_else(|| Some(apart.filter(is_other)?.cause));
            let (reg, is_loop) = (regs[index], *is_loop);
            self.has_changed |= self.raise(reg, cause) && is_loop;
        }
        if apart.is_some() {
            self.targets[at].passed.get_or_insert_with(|| values.to_vec());
            self.jumped.push(at);
        } else {
            self.targets[at].has_whole_jump = true;
            self.join_span(at);
        }
    }

    fn join_span(&mut self, at: usize) {
        let target = &mut self.targets[at];
        let span = target.span.join(self.memory.span);
        self.has_changed |= mem::replace(&mut target.span, span) != span && target.is_loop;
    }
}
