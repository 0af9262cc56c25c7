//! Takes a whole group of threads along a kernel's [spine](super::analysis::Following), so that all come to each meeting.
//!
//! A thread that jumps ahead, returns or panics is only masked off. It notes the *place* that it waits at, and runs
//! again when the group gets there.
//!
//! ```text
//! before                after
//! if i >= n { return }  if i >= n { place = END }
//! x = load a[i]         if place == RUNNING { x = load a[i] }
//! barrier               barrier
//! ```
//!
//! In a form that [repeats](super::Form::repeats), a thread also waits at a meeting that lacks another, and after a few
//! rounds of a spin loop. The group then goes through the kernel again, until all its threads have ended.

mod loops;
mod meetings;
mod pieces;
mod slots;

use std::collections::HashMap;

use slots::Slots;

use super::Form;
use super::analysis::Following;
use super::code::{Code, Variable};
use super::meeting::{is_meeting, meeting};
use super::settling::Settler;
use crate::rust::analysis::Defs;
use crate::rust::ir::{Binary, End, Function, Kind, Label, Node, Reg, Region, Type, Value};

const RUNNING: u32 = 0;
/// The place of a thread that has returned. Those after it are for the checks that one may have failed.
const END: u32 = 1 << 31;
/// Masked code with so many meetings is worth a vote on whether to skip it.
const MANY_MEETINGS: usize = 3;

/// A label on the spine, the place after a masked `If`, or the end.
struct Target {
    label: Label,
    /// What the group jumps to, to get there.
    exit: Label,
    /// `None` if no thread waits there.
    place: Option<u32>,
    slots: Vec<Variable>,
}

/// What must be found out before the function's body is taken apart.
pub struct Plan<'a> {
    form: Form,
    following: Following<'a>,
    slots: Slots,
    defs: Defs,
}

struct Masker<'a, 'c, 'f> {
    code: &'a mut Code<'c, 'f>,
    settler: &'a mut Settler,
    plan: Plan<'a>,
    /// Where this thread waits, and how many places there are.
    place: Variable,
    places: u32,
    open: Vec<Target>,
    /// The variables that all meetings or all checks have in common, by their purpose, position and type.
    common: HashMap<(&'static str, usize, Type), Variable>,
    classes: Vec<meetings::Class>,
    /// The number of the class that this thread waits for, or 0.
    awaited: Option<Variable>,
    panics: pieces::Panics,
    /// How many rounds have gone by with no vote on whether any thread is left.
    trusted_rounds: Option<Variable>,
}

impl<'a> Plan<'a> {
    pub fn new(function: &Function, defs: Defs, form: Form, spins: &'a [Label]) -> Self {
        let following = Following::of(function, form, if form.repeats { spins } else { &[] });
        Self { form, following, slots: Slots::of(function), defs }
    }

    /// Adds the masked form of the function's body.
    pub fn mask(self, code: &'a mut Code, settler: &'a mut Settler, body: &Region) {
        let (place, panics) = (code.counter(), pieces::Panics::new(code, body));
        let (open, common, classes, awaited, trusted_rounds) = Default::default();
        let repeats = self.form.repeats;
        let mut masker = Masker {
            code,
            settler,
            plan: self,
            place,
            places: RUNNING,
            open,
            common,
            classes,
            awaited,
            panics,
            trusted_rounds,
        };
        if repeats {
            masker.open_and_repeat(body);
        } else {
            masker.pass(body);
        }
        if let Some(grid) = masker.settler.grid {
            grid.leave(masker.code);
        }
        masker.fail_checks();
    }
}

impl Masker<'_, '_, '_> {
    /// Goes through the kernel once.
    fn pass(&mut self, body: &Region) {
        let label = self.code.function.new_label();
        let body =
            self.inside(Target { label, exit: label, place: Some(END), slots: Vec::new() }, body);
        self.code.push(Kind::Block { label, results: Vec::new(), body });
    }

    fn inside(&mut self, target: Target, body: &Region) -> Region {
        self.open.push(target);
        let body = self.region(body);
        self.open.pop();
        body
    }

    /// Goes once through the nodes that need no more, and then through the rest until all have ended.
    fn open_and_repeat(&mut self, body: &Region) {
        let (first, rest) = body.nodes.split_at(self.plan.following.opening);
        let (label, outer) = (self.code.function.new_label(), self.code.open());
        self.set_repeats(false);
        self.open.push(Target { label, exit: label, place: Some(END), slots: Vec::new() });
        self.nodes(first, None);
        self.open.pop();
        self.set_repeats(true);
        self.repeat(&Region { nodes: rest.to_vec(), end: body.end.clone() });
        let body = self.code.close(outer, End::Jump(label, Vec::new()));
        self.code.push(Kind::Block { label, results: Vec::new(), body });
    }

    fn set_repeats(&mut self, repeats: bool) {
        (self.plan.form.repeats, self.plan.slots.shares) = (repeats, repeats);
        self.plan.following.set_repeats(repeats);
    }

    /// `end` is a loop off the spine that follows them.
    fn nodes(&mut self, nodes: &[Node], end: Option<&End>) {
        let mut start = 0;
        for (index, node) in nodes.iter().enumerate() {
            if !self.plan.following.is_on_spine(&node.kind) {
                continue;
            }
            self.piece(&nodes[start..index], None);
            (start, self.code.loc) = (index + 1, node.loc);
            match &node.kind {
                Kind::If { condition, body } => self.branch(*condition, body),
                Kind::Block { label, results, body } => self.block(*label, results, body),
                kind => meeting(kind).into_iter().for_each(|call| self.meet(call)),
            }
        }
        self.piece(&nodes[start..], end);
    }

    fn region(&mut self, region: &Region) -> Region {
        let (outer, is_on_spine) =
            (self.code.open(), self.plan.following.ends_on_spine(&region.end));
        self.nodes(&region.nodes, (!is_on_spine).then_some(&region.end));
        let end = match &region.end {
            End::Jump(label, values) => self.jump(self.depth(*label).unwrap_or(0), values),
            End::Return => self.jump(0, &[]),
            End::Loop(repeat) if is_on_spine => self.enter_loop(repeat),
            End::Loop(_) | End::Unreachable => End::Jump(self.nearest_waiting(), Vec::new()),
        };
        self.code.close(outer, end)
    }

    fn branch(&mut self, condition: Value, body: &Region) {
        if self.plan.following.is_real(condition) {
            let body = self.region(body);
            return self.code.push(Kind::If { condition, body });
        }
        let (condition, is_running) = (self.value(condition), self.is_at(RUNNING));
        let (stays_out, place) = (self.code.not(condition), self.new_place());
        let stays_out = self.code.and(is_running, stays_out);
        self.code.set_if(stays_out, self.place, Value::i32(place));

        let (label, mut meetings) = (self.code.function.new_label(), 0);
        body.walk(&mut |node| meetings += usize::from(is_meeting(&node.kind)));
        let may_skip = meetings >= MANY_MEETINGS || meetings > 0 && body.has_loop();
        let target = Target { label, exit: label, place: Some(place), slots: Vec::new() };
        let (mut body, outer) = (self.inside(target, body), self.code.open());
        if may_skip {
            // The places inside it were numbered just after its own.
            let (own, is_running) = (self.code.get(self.place), self.is_at(RUNNING));
            let inner = self.code.with(Binary::Sub, own, place + 1);
            let waits_inside = self.code.with(Binary::UnsignedLt, inner, self.places - place);
            let enters = self.code.binary(Binary::Or, is_running, waits_inside);
            let is_needed = self.settler.any(self.code, enters);
            let is_needless = self.code.not(is_needed);
            self.code.jump_if(is_needless, label);
        }
        self.code.nodes.append(&mut body.nodes);
        let body = self.code.close(outer, body.end);
        self.code.push(Kind::Block { label, results: Vec::new(), body });
        self.wake(place);
    }

    fn block(&mut self, label: Label, results: &[Reg], body: &Region) {
        let target = self.target(label, label, results);
        let place = target.place;
        let body = self.inside(target, body);
        let results = if place.is_some() { Vec::new() } else { results.to_vec() };
        self.code.push(Kind::Block { label, results, body });
        place.into_iter().for_each(|place| self.wake(place));
    }

    /// Threads that wait at a label keep its values in slots.
    fn target(&mut self, label: Label, exit: Label, regs: &[Reg]) -> Target {
        if !self.plan.following.is_awaited(label) {
            return Target { label, exit, place: None, slots: Vec::new() };
        }
        let slots = regs.iter().map(|&reg| self.new_slot(reg)).collect();
        Target { label, exit, place: Some(self.new_place()), slots }
    }

    fn jump(&mut self, depth: usize, values: &[Value]) -> End {
        let values: Vec<_> = values.iter().map(|&value| self.value(value)).collect();
        let Some(place) = self.open[depth].place else {
            return End::Jump(self.open[depth].exit, values);
        };
        let is_running = self.is_at(RUNNING);
        for (&slot, value) in self.open[depth].slots.iter().zip(values) {
            self.code.set_if(is_running, slot, value);
        }
        self.code.set_if(is_running, self.place, Value::i32(place));
        End::Jump(self.nearest_waiting(), Vec::new())
    }

    fn depth(&self, label: Label) -> Option<usize> {
        self.open.iter().rposition(|target| target.label == label)
    }

    /// Where the group goes when none of it is running.
    fn nearest_waiting(&self) -> Label {
        self.open.iter().rfind(|target| target.place.is_some()).unwrap_or(&self.open[0]).exit
    }

    fn new_place(&mut self) -> u32 {
        self.places += 1;
        self.places
    }

    fn new_slot(&mut self, reg: Reg) -> Variable {
        let slot = self.plan.slots.assign(self.code, reg);
        // No thread has a value there yet, so the loops around need not carry one.
        if !self.plan.form.repeats {
            self.code.set(slot, Value::Const(slot.ty, 0));
        }
        slot
    }

    fn common(&mut self, purpose: &'static str, position: usize, ty: Type) -> Variable {
        *self.common.entry((purpose, position, ty)).or_insert_with(|| self.code.variable(ty))
    }

    /// An operand, as the running threads have it.
    fn value(&mut self, value: Value) -> Value {
        value
            .reg()
            .and_then(|reg| self.plan.slots.get(reg))
            .map_or(value, |slot| self.code.get(slot))
    }

    fn is_at(&mut self, place: u32) -> Value {
        let own = self.code.get(self.place);
        self.code.with(Binary::Eq, own, place)
    }

    fn is_alive(&mut self) -> Value {
        let own = self.code.get(self.place);
        self.code.with(Binary::UnsignedLt, own, END)
    }

    fn wake(&mut self, place: u32) {
        let is_here = self.is_at(place);
        self.code.set_if(is_here, self.place, Value::i32(RUNNING));
    }
}
