//! Atomic addition to a half-precision float, which an `I32` holds.

use cudarun_ptx::{Target, Version};

use super::Writer;
use super::operand::Register;
use crate::rust::ir::intrinsic::{Half, Ptx};
use crate::rust::ir::{Intrinsic, Type};

impl Writer<'_> {
    /// `order` and `space` are modifiers.
    pub fn add_half(
        &mut self,
        half: Half,
        [to, value]: [Register; 2],
        order: &str,
        space: &str,
        at: &str,
    ) {
        if half == Half::Bf16 {
            if !self.architecture.has(Target::numbered(90)) {
                return self.add_half_in_loop(half, [to, value], order, space, at);
            }
            self.version = self.version.max(Version { major: 7, minor: 8 });
        }
        let name = if half == Half::F16 { "f16" } else { "bf16" };
        self.text += &format!(
            "\t{{ .reg .b16 %half; cvt.u16.u32 %half, {value}; \
             atom{order}{space}.add.noftz.{name} %half, {at}, %half; cvt.u32.u16 {to}, %half; }}\n"
        );
    }

    fn add_half_in_loop(
        &mut self,
        half: Half,
        [to, value]: [Register; 2],
        order: &str,
        space: &str,
        at: &str,
    ) {
        let (again, is_stale) = (self.new_label(), self.temporary(Type::Bool));
        put!(self, "ld.relaxed.gpu{space}.u16 {to}, {at}");
        self.place(again);
        let sum = self.sum_of_halves(half, [to, value]);
        self.text += &format!(
            "\t{{ .reg .b16 %old, %new; cvt.u16.u32 %old, {to}; cvt.u16.u32 %new, {sum}; \
             atom{order}{space}.cas.b16 %new, {at}, %old, %new; setp.ne.b16 {is_stale}, %new, %old; \
             cvt.u32.u16 {to}, %new; }}\n"
        );
        put!(self, "@{is_stale} bra ${again}");
    }

    pub fn sum_of_halves(&mut self, half: Half, [a, b]: [Register; 2]) -> Register {
        let [sum, x, y] = [Type::I32, Type::F32, Type::F32].map(|ty| self.temporary(ty));
        if half == Half::F16 {
            put!(self, "add.rn.f16x2 {sum}, {a}, {b}");
            return sum;
        }
        put!(self, "shl.b32 {x}, {a}, 16");
        put!(self, "shl.b32 {y}, {b}, 16");
        put!(self, "add.rn.f32 {x}, {x}, {y}");
        if let Ptx::Text(round) = self.spelling(Intrinsic::ToBf16) {
            self.text +=
                &format!("\t{}\n", self.expand(round, None, &[sum, x].map(|it| it.to_string())));
        }
        sum
    }
}
