//! Regions, as SPIR-V's structured constructs.
//!
//! A jump in the IR may leave any number of levels, and a branch in SPIR-V only the innermost loop. So a block becomes
//! an `if` with an `else` where its jumps allow that, and otherwise a loop of one round. A jump that must go further
//! leaves its target's number in a variable, and after each loop that is tested.
//!
//! ```text
//! block a { block b { if x { jump a }; if y { jump b }; ..        loop { loop { if x { exit = a; break }; ..
//! }; rest; jump a }                                               }; if exit != b { break }; rest; break }
//! ```

use std::cell::{Cell, RefCell};

use spirv::{LoopControl, Op as Code};

use super::assembler::{Assembler, Id};
use super::loops::Ends;
use super::value::Variable;
use super::writer::Writer;
use crate::rust::ir::{End, Function, Kind, Label, Loop, Node, Reg, Region, Type, Unroll, Value};

/// Where a thread goes when it is done.
pub const END: Label = Label(u32::MAX);
/// The most `if`s of a block that are nested in each other's `else`.
const MAX_CHAIN: usize = 4;
/// Mesa turns each `break` in a loop of one round into a level of `if`, and its software driver runs what is more than
/// 80 levels deep wrongly. So a loop with more than so many is made to look as if it could repeat.
const MAX_NESTED_BREAKS: usize = 4;

pub struct Flow<'a> {
    exit: Variable<'a>,
    /// The variables that a jump to each label sets, and the registers that they stand for.
    targets: RefCell<Vec<Vec<(Reg, Variable<'a>)>>>,
    /// The loops around the present node, the innermost last.
    frames: RefCell<Vec<Frame>>,
    /// How many `break`s the innermost has.
    breaks: Cell<usize>,
}

struct Frame {
    /// The label of a loop that repeats.
    repeats: Option<Label>,
    latch: Id,
    merge: Id,
    /// Where the jumps that leave it are going.
    exits: Vec<Label>,
}

/// Which jump is the same as going on after the present construct.
#[derive(Clone, Copy, PartialEq)]
enum Fall {
    None,
    To(Label),
    /// Any that leaves the innermost loop, which has one round.
    Out,
}

impl<'a> Flow<'a> {
    pub fn new(out: &'a Assembler, function: &Function) -> Self {
        let targets = RefCell::new(vec![Vec::new(); function.labels as usize]);
        Self {
            exit: out.variable(Type::I32),
            targets,
            frames: RefCell::default(),
            breaks: Cell::new(0),
        }
    }
}

/// How deeply the `if`s of a region nest if each takes the rest as its `else`, or `None` if a jump to `label` would
/// still need a `break` that no loop gives it.
fn chain(region: &Region, label: Label) -> Option<usize> {
    region.nodes.iter().rev().try_fold(0, |rest: usize, node| match &node.kind {
        kind if kind.body().is_none_or(|body| body.jumps_to(label) == 0) => Some(rest),
        Kind::If { body, .. } => Some(1 + rest.max(chain(body, label)?)),
        _ => None,
    })
}

impl Writer<'_> {
    /// The whole function. Threads that return, or fail a check, go on after it.
    pub fn body(&self) {
        let Region { nodes, end } = &self.function.body;
        self.one_round(END, || self.region(nodes, end, Fall::Out));
    }

    fn region(&self, nodes: &[Node], end: &End, fall: Fall) {
        let mut written = 0;
        for (index, node) in nodes.iter().enumerate() {
            if index >= written {
                written = index + self.write_screened(&nodes[index..]);
            }
            if index < written {
                continue;
            }
            if self.joins_run(&node.kind) {
                continue;
            }
            match &node.kind {
                Kind::If { condition, body } => {
                    let condition = self.operand(*condition);
                    if matches!(fall, Fall::To(label) if !self.repeats(label) && body.jumps_to(label) > 0)
                    {
                        let yes = || self.region(&body.nodes, &body.end, fall);
                        let no = || self.region(&nodes[index + 1..], end, fall);
                        return self.out.either(condition, yes, no);
                    }
                    self.out.when(condition, || self.region(&body.nodes, &body.end, Fall::None));
                }
                Kind::Block { label, results, body } => self.block(*label, results, body),
                kind => self.statement(kind),
            }
            if !self.out.is_open() {
                return self.end_runs();
            }
        }
        self.test_stores();
        self.end_runs();
        match end {
            End::Jump(label, values) => {
                self.pass(*label, values);
                self.jump(*label, fall);
            }
            End::Loop(repeat) => self.repeat(repeat, fall),
            // A check that always fails may have been told to go on.
            End::Return | End::Unreachable => self.jump(END, fall),
        }
    }

    fn repeats(&self, label: Label) -> bool {
        self.flow.frames.borrow().last().is_some_and(|frame| frame.repeats == Some(label))
    }

    pub fn block(&self, label: Label, results: &[Reg], body: &Region) {
        self.declare_target(label, results.iter().copied());
        match chain(body, label) {
            Some(..=MAX_CHAIN) => self.region(&body.nodes, &body.end, Fall::To(label)),
            _ => self.one_round(label, || self.region(&body.nodes, &body.end, Fall::Out)),
        }
        if self.out.is_open() {
            self.receive(label);
        }
    }

    fn declare_target(&self, label: Label, regs: impl Iterator<Item = Reg>) {
        let variables = regs.map(|reg| (reg, self.out.variable(self.held_type(reg))));
        self.flow.targets.borrow_mut()[label.index()] = variables.collect();
    }

    fn pass(&self, label: Label, values: &[Value]) {
        for (&(reg, variable), &value) in
            self.flow.targets.borrow()[label.index()].iter().zip(values)
        {
            variable.set(self.operand_for(reg, value));
        }
    }

    fn receive(&self, label: Label) {
        for &(reg, variable) in &self.flow.targets.borrow()[label.index()] {
            self.define(reg, variable.get());
        }
    }

    /// Ends the thread.
    pub fn leave(&self) {
        self.jump(END, Fall::None);
    }

    fn jump(&self, label: Label, fall: Fall) {
        if fall == Fall::To(label) {
            return;
        }
        if !self.repeats(label) {
            self.flow.exit.set(label.0);
        }
        self.go(&[label], fall);
    }

    /// Goes towards one of `labels`, which is in the variable unless it is the innermost loop's own.
    fn go(&self, labels: &[Label], fall: Fall) {
        let mut frames = self.flow.frames.borrow_mut();
        let frame = frames.last_mut().expect("the whole function is in a loop");
        if frame.repeats == Some(labels[0]) {
            return self.out.close(Code::Branch, &[frame.latch]);
        }
        frame.exits.extend(labels);
        if fall != Fall::Out {
            self.flow.breaks.update(|count| count + 1);
            self.out.close(Code::Branch, &[frame.merge]);
        }
    }

    /// Writes a loop, and gives where the jumps that leave it are going.
    fn frame(
        &self,
        repeats: Option<Label>,
        control: LoopControl,
        body: impl FnOnce(),
    ) -> Vec<Label> {
        let (out, outer_breaks) = (self.out, self.flow.breaks.replace(0));
        let inside = |ends @ Ends { latch, merge }| {
            self.flow.frames.borrow_mut().push(Frame { repeats, latch, merge, exits: Vec::new() });
            if repeats.is_some() {
                self.keeping_results(ends, || {
                    body();
                    out.close(Code::Branch, &[latch]);
                });
                return 0;
            }
            body();
            let mut levels = self.flow.breaks.get();
            if levels > MAX_NESTED_BREAKS && out.is_open() {
                out.close(Code::BranchConditional, &[self.never().id, latch, merge]);
                levels = 0;
            }
            out.close(Code::Branch, &[merge]);
            levels as u32
        };
        self.bare_loop(control, |ends| out.nest(|| inside(ends)));
        self.flow.breaks.set(outer_breaks);
        let mut exits = self.flow.frames.borrow_mut().pop().expect("it was pushed").exits;
        exits.sort_unstable();
        exits.dedup();
        exits
    }

    fn one_round(&self, label: Label, body: impl FnOnce()) {
        let exits = self.frame(None, LoopControl::NONE, body);
        if label != END {
            self.dispatch(exits, Fall::To(label));
        }
    }

    fn repeat(&self, Loop { label, params, body, unroll }: &Loop, fall: Fall) {
        self.declare_target(*label, params.iter().map(|param| param.0));
        self.pass(*label, &params.iter().map(|param| param.1).collect::<Vec<_>>());
        let is_rolled = body.is_cold() || matches!(unroll, Unroll::By(_));
        let control = if is_rolled { LoopControl::DONT_UNROLL } else { LoopControl::NONE };
        let exits = self.frame(Some(*label), control, || {
            self.receive(*label);
            // Mesa makes a level of each `continue` too.
            match body.jumps_to(*label) > 2 * MAX_NESTED_BREAKS {
                true => self.one_round(*label, || self.region(&body.nodes, &body.end, Fall::Out)),
                false => self.region(&body.nodes, &body.end, Fall::To(*label)),
            }
        });
        self.stop_if_cut();
        self.dispatch(exits, fall);
    }

    /// After a loop, sends each jump that left it on its way.
    fn dispatch(&self, mut exits: Vec<Label>, fall: Fall) {
        let is_at = |label: Label| self.flow.exit.get().equals(label.0);
        let mut take = |test: &dyn Fn(Label) -> bool| {
            exits.iter().position(|&it| test(it)).map(|index| exits.remove(index))
        };
        let falls = take(&|it| fall == Fall::To(it));
        if let Some(own) = take(&|it| self.repeats(it)) {
            if falls.is_none() && exits.is_empty() {
                return self.go(&[own], Fall::None);
            }
            self.out.when(is_at(own), || self.go(&[own], Fall::None));
        }
        match (falls, exits.is_empty()) {
            (Some(_), true) => {}
            (Some(label), false) => self.out.when(!is_at(label), || self.go(&exits, Fall::None)),
            (None, false) => self.go(&exits, fall),
            (None, true) => self.jump(END, fall),
        }
    }
}
