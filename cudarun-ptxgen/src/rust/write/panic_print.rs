//! Checks and prints.

use cudarun_ptx::panic_print;

use super::Writer;
use super::operand::{Operand, plain, unsigned};
use crate::rust::ir::{Binary, Check, Op, SiteId, Type, Value};

/// The most copies of the code that reports a panic, besides the first.
const MAX_EXITS: u32 = 6;

fn exit_label(number: u32) -> String {
    if number == 0 { "$panic".to_owned() } else { format!("$panic_{number}") }
}

impl Writer<'_> {
    pub fn reports(&self) -> bool {
        self.prints || self.panic_values.is_some()
    }

    pub fn check(&mut self, check: &Check) {
        let failed = self.new_label();
        put!(self, "{} bra ${failed}", self.failure(check.holds));
        self.out_of_line(failed, |writer| {
            for (index, &value) in check.values.iter().enumerate() {
                put!(writer, "mov.b64 %panic_value{index}, {}", writer.widened(value));
            }
            put!(writer, "mov.b32 %panic_site, {}", check.site.0);
            writer.note_phase();
            // Branches that end in the same code make the assembler keep track of who has left each loop.
            let (count, own) = &mut writer.panic_exits;
            if *own == 0 && writer.loops > 0 && *count < MAX_EXITS && writer.phase.is_none() {
                *count += 1;
                *own = *count;
            }
            let past_report = if check.site == SiteId::QUIET { "_end" } else { "" };
            put!(writer, "bra {}{past_report}", exit_label(writer.panic_exits.1));
        });
        self.panic_values = self.panic_values.max(Some(check.values.len()));
    }

    /// The prefix of a branch that is taken unless `holds`. In seldom run code a comparison is made anew on
    /// the complements, or else the assembler would keep the result of the usual path's in a register.
    fn failure(&mut self, holds: Value) -> String {
        let Some(Op::Binary(Binary::UnsignedLt, index, limit)) =
            self.defs.get(holds).filter(|_| self.is_cold)
        else {
            return self.predicate(holds, false);
        };
        let (ty, fails) = (self.function.type_of(index), self.temporary(Type::Bool));
        let [index, limit] = [index, limit].map(|value| {
            let complement = self.temporary(ty);
            put!(self, "not.{} {complement}, {}", plain(ty), self.operand(value));
            complement
        });
        put!(self, "setp.le.{} {fails}, {index}, {limit}", unsigned(ty));
        format!("@{fails}")
    }

    pub fn print(&mut self, site: SiteId, values: &[Value]) {
        let values: Vec<_> = values.iter().map(|&value| self.widened(value).to_string()).collect();
        self.text += &panic_print::print(&site.0.to_string(), &values);
        self.prints = true;
    }

    /// The registers in which failed checks leave their values.
    fn panic_registers(&self) -> Option<Vec<String>> {
        Some((0..self.panic_values?).map(|index| format!("%panic_value{index}")).collect())
    }

    pub fn panic_declarations(&self) -> String {
        let Some(values) = self.panic_registers() else { return String::new() };
        let values = values.iter().map(|value| format!("\t.reg .b64 {value};\n"));
        values.fold("\t.reg .b32 %panic_site;\n".to_owned(), |text, line| text + &line)
    }

    /// Adds the code that all failed checks end in, after the rest.
    pub fn panic_exit(&mut self) {
        self.text += &std::mem::take(&mut self.cold);
        if let Some(values) = self.panic_registers() {
            for number in 0..=self.panic_exits.0 {
                let label = exit_label(number);
                self.text += &format!("{label}:\n{}", panic_print::panic("%panic_site", &values));
                if self.function.has_tiles {
                    self.text += &format!("{label}_end:\n");
                    self.finish_copies();
                }
                self.zero_on_panic();
                self.leave_grid();
                self.put("exit");
            }
        }
    }

    /// Its bits, with zeros above them.
    fn widened(&mut self, value: Value) -> Operand {
        if let Value::Const(_, bits) = value {
            return Operand::Literal(Type::I64, bits);
        }
        let (from, wide) = (self.in_register(value), self.temporary(Type::I64));
        match from.0 {
            Type::Bool => put!(self, "selp.b64 {wide}, 1, 0, {from}"),
            Type::I32 | Type::F32 => {
                let bits = self.temporary(Type::I32);
                put!(self, "mov.b32 {bits}, {from}");
                put!(self, "cvt.u64.u32 {wide}, {bits}");
            }
            _ => put!(self, "mov.b64 {wide}, {from}"),
        }
        Operand::Register(wide)
    }
}
