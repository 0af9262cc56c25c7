//! Meetings on the spine.

use super::{Masker, RUNNING};
use crate::rust::ir::{Binary, Call, Intrinsic, Loc, Op, Reg, Type, Unary, Value};
use crate::rust::spirv::collectives::code::ZERO;
use crate::rust::spirv::collectives::meeting::width;
use crate::rust::spirv::collectives::settling::Attendance;

/// Threads meet if they wait for one class, even at different places. It has the intrinsic, the type of its first
/// operand, and how many it is among. If that is not known, it is only the same as its own copies.
pub type Class = (Intrinsic, Option<Type>, Result<u32, Loc>);

impl Masker<'_, '_, '_> {
    pub(super) fn meet(&mut self, call: &Call) {
        let operands: Vec<_> = call.operands.iter().map(|&value| self.bits(value)).collect();
        if self.plan.form.repeats {
            return self.wait_for_all(call, &operands);
        }
        let who = Attendance { is_here: self.is_at(RUNNING), is_missing: Value::FALSE };
        let result = self.settler.settle(self.code, call.intrinsic, &operands, who).result;
        if let Some(&to) = call.results.first() {
            let result = self.as_type_of(to, result);
            self.code.define(to, Op::copy(result));
        }
    }

    /// The running threads stop here. Then each meeting of this class is held if it is complete, and those that have
    /// stopped here and had theirs go on.
    fn wait_for_all(&mut self, call: &Call, operands: &[Value]) {
        let (class, place) = (self.class(call, operands), self.new_place());
        let awaited = *self.awaited.get_or_insert_with(|| self.code.counter());
        let is_running = self.is_at(RUNNING);
        self.code.set_if(is_running, self.place, Value::i32(place));
        self.code.set_if(is_running, awaited, Value::i32(class));
        let keep = |(position, &value): (usize, &Value)| {
            let kept = self.common("operand", position, self.code.type_of(value));
            self.code.set_if(is_running, kept, value);
            self.code.get(kept)
        };
        let operands: Vec<_> = operands.iter().enumerate().map(keep).collect();

        let own = self.code.get(awaited);
        let is_here = self.code.with(Binary::Eq, own, class);
        let (is_elsewhere, is_alive) = (self.code.not(is_here), self.is_alive());
        let who = Attendance { is_here, is_missing: self.code.and(is_alive, is_elsewhere) };
        let settled = self.settler.settle(self.code, call.intrinsic, &operands, who);
        let has_met = self.code.and(is_here, settled.is_complete);
        self.code.set_if(has_met, awaited, ZERO);

        let (own, has_stopped) = (self.code.get(awaited), self.is_at(place));
        let is_free = self.code.with(Binary::Eq, own, 0);
        let goes_on = self.code.and(has_stopped, is_free);
        self.code.set_if(goes_on, self.place, Value::i32(RUNNING));
        if let Some(&to) = call.results.first() {
            let (kept, slot) = (self.common("result", 0, Type::I32), self.new_slot(to));
            self.code.set_if(has_met, kept, settled.result);
            let result = self.code.get(kept);
            let result = self.as_type_of(to, result);
            self.code.set_if(goes_on, slot, result);
        }
    }

    /// Its number, from 1 on.
    fn class(&mut self, call: &Call, operands: &[Value]) -> u32 {
        let ty = operands.first().map(|&value| self.code.type_of(value));
        let class = (call.intrinsic, ty, width(call, &self.plan.defs).ok_or(self.code.loc));
        let index = self.classes.iter().position(|known| *known == class).unwrap_or_else(|| {
            self.classes.push(class);
            self.classes.len() - 1
        });
        index as u32 + 1
    }

    fn bits(&mut self, value: Value) -> Value {
        let value = self.value(value);
        match self.code.type_of(value) {
            Type::F32 => self.code.unary(Unary::Bitcast(Type::I32), value),
            _ => value,
        }
    }

    fn as_type_of(&mut self, reg: Reg, bits: Value) -> Value {
        match self.code.type_of(Value::Reg(reg)) {
            Type::F32 => self.code.unary(Unary::Bitcast(Type::F32), bits),
            _ => bits,
        }
    }
}
