//! Follows a group of threads that run in *lockstep*: where a branch parts them, those that jump ahead wait at their
//! label until the rest have come, and all in a loop are in the same round.

use std::collections::HashMap;
use std::{mem, ptr};

use crate::rust::ir::{End, Function, Kind, Label, Loop, Node, Reg, Region, Value};

/// Names the place after a block or an `If`, or at the start of a loop, by its body.
pub type PlaceId = *const Region;

pub struct Place {
    pub id: PlaceId,
    label: Option<Label>,
    regs: Vec<Reg>,
    /// Whether some threads may be waiting there.
    pub is_awaited: bool,
    /// Which of the places further out may be awaited when the group comes here.
    on_arrival: Vec<bool>,
}

fn awaited(open: &[Place]) -> Vec<bool> {
    open.iter().map(|place| place.is_awaited).collect()
}

pub trait Observer {
    /// Whether the results of a node without a body may differ between the threads that run it together. `open` has
    /// the places around it, and starts with one for all that is outside the code in question.
    fn differs(&mut self, node: &Node, operands_differ: bool, open: &[Place]) -> bool;

    /// Whether they are known to agree on it, whatever the sweep finds.
    fn agree(&self, _: Value) -> bool {
        false
    }

    /// `open` has the places outside the loop, as they are once it has run.
    fn after_loop(&mut self, _: &Loop, _open: &[Place]) {}
}

pub struct Parting<'a> {
    observer: &'a mut dyn Observer,
    differs: Vec<bool>,
    open: Vec<Place>,
    /// Which of the places outside each loop are awaited in its later rounds.
    rounds: HashMap<Label, Vec<bool>>,
    has_changed: bool,
}

impl<'a> Parting<'a> {
    pub fn new(function: &Function, observer: &'a mut dyn Observer) -> Self {
        let differs = vec![false; function.regs.len()];
        Self { observer, differs, open: Vec::new(), rounds: HashMap::new(), has_changed: true }
    }

    /// Says whether some threads may leave this code while others stay in it.
    pub fn run(mut self, nodes: &[Node], end: &End) -> bool {
        while mem::take(&mut self.has_changed) {
            self.open = vec![Place {
                id: ptr::null(),
                label: None,
                regs: Vec::new(),
                is_awaited: false,
                on_arrival: Vec::new(),
            }];
            self.code(nodes, end);
        }
        self.open[0].is_awaited
    }

    fn differs(&self, value: Value) -> bool {
        value.reg().is_some_and(|reg| self.differs[reg.index()]) && !self.observer.agree(value)
    }

    fn raise(&mut self, reg: Reg) {
        self.has_changed |= !mem::replace(&mut self.differs[reg.index()], true);
    }

    fn inside(&mut self, body: &Region, label: Option<Label>, regs: Vec<Reg>) {
        let on_arrival = vec![false; self.open.len()];
        self.open.push(Place { id: body, label, regs, is_awaited: label.is_none(), on_arrival });
        self.code(&body.nodes, &body.end);
        let on_arrival = self.open.pop().map(|place| place.on_arrival).unwrap_or_default();
        self.open.iter_mut().zip(on_arrival).for_each(|(place, was)| place.is_awaited |= was);
    }

    /// The group goes on to the innermost place at which some of it waits, and at most to the one at `depth`.
    fn go(&mut self, depth: usize) {
        let now = awaited(&self.open);
        for (index, place) in self.open.iter_mut().enumerate() {
            if index == depth || place.is_awaited {
                place.on_arrival.iter_mut().zip(&now).for_each(|(ever, is)| *ever |= is);
            }
        }
    }

    fn code(&mut self, nodes: &[Node], end: &End) {
        for node in nodes {
            match &node.kind {
                Kind::If { condition, body } if self.differs(*condition) => {
                    self.inside(body, None, Vec::new());
                }
                Kind::If { body, .. } => {
                    // All take it or none, so what it does is not so for those that go past.
                    let before = awaited(&self.open);
                    self.code(&body.nodes, &body.end);
                    self.open
                        .iter_mut()
                        .zip(before)
                        .for_each(|(place, was)| place.is_awaited = was);
                }
                Kind::Block { label, results, body } => {
                    self.inside(body, Some(*label), results.clone());
                }
                kind => {
                    let mut operands_differ = false;
                    kind.inputs(&mut |&value| operands_differ |= self.differs(value));
                    if self.observer.differs(node, operands_differ, &self.open) {
                        kind.outputs(&mut |&reg| self.raise(reg));
                    }
                }
            }
        }
        match end {
            End::Jump(label, values) => {
                let depth = self.open.iter().rposition(|place| place.label == Some(*label));
                self.jump(depth.unwrap_or(0), values);
            }
            End::Return => self.jump(0, &[]),
            End::Loop(repeat) => self.repeat(repeat),
            End::Unreachable => self.go(0),
        }
    }

    fn jump(&mut self, depth: usize, values: &[Value]) {
        let is_apart = self.open[depth..].iter().any(|place| place.is_awaited);
        self.open[depth].is_awaited = is_apart;
        self.go(depth);
        for (reg, &value) in self.open[depth].regs.clone().into_iter().zip(values) {
            if is_apart || self.differs(value) {
                self.raise(reg);
            }
        }
    }

    fn repeat(&mut self, repeat: &Loop) {
        for &(reg, first) in &repeat.params {
            if self.differs(first) {
                self.raise(reg);
            }
        }
        let earlier = self.rounds.remove(&repeat.label).unwrap_or_default();
        self.open.iter_mut().zip(&earlier).for_each(|(place, was)| place.is_awaited |= was);
        let before = awaited(&self.open);
        let regs = repeat.params.iter().map(|param| param.0).collect();
        self.inside(&repeat.body, Some(repeat.label), regs);
        let after = awaited(&self.open);
        self.has_changed |= after != before;
        self.rounds.insert(repeat.label, after);
        self.observer.after_loop(repeat, &self.open);
    }
}
