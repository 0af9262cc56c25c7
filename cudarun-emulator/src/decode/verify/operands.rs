//! Whether an operand is of a type that its instruction takes.

use cudarun_ptx::Operand;

use super::needs::SPECIALS;
use super::pattern::holds;
use super::role::{Kind, Role, Verdict, must};
use crate::decode::Decoder;
use crate::decode::modifiers::{Class, Type};
use crate::decode::scope::Binding;
use crate::float::Format;
use crate::program::Symbol;

impl<'a> Decoder<'_, 'a> {
    /// A register's type, or that of its elements, and whether it has several.
    pub(in crate::decode) fn register_type(
        &self,
        operand: &Operand<'a>,
    ) -> Option<(&'a str, Type, bool)> {
        let (Operand::Name(name) | Operand::Component(name, _)) = *operand else { return None };
        let Binding::Register(declared) = self.scopes.find(name)? else { return None };
        Some((name, declared.ty, declared.is_vector && matches!(operand, Operand::Name(_))))
    }

    /// What it cannot tell, such as a name that is not declared, it leaves to decoding.
    pub(super) fn check_operand(&self, role: Role, operand: &Operand<'a>) -> Verdict {
        let register = self.register_type(operand);
        match *operand {
            _ if role.kind == Kind::Unchecked => Ok(()),
            _ if role.kind == Kind::Address => self.check_address(operand, role.space),
            Operand::Vector(ref parts) => self.check_vector(role, parts),
            _ if register.is_some_and(|register| register.2) => Ok(()),
            _ if role.lanes > 1 && role.kind != Kind::Named => must("a vector, such as `{a, b}`"),
            Operand::Constant(literal) => role.literal(literal),
            _ if role.kind == Kind::Literal => must("a literal"),
            Operand::Pair(ref value, ref predicate) if role.may_be_pair => {
                self.check_operand(Role { may_be_pair: false, ..role }, value)?;
                let second =
                    Role { kind: Kind::Discardable, ty: Type::PRED, may_be_pair: false, ..role };
                self.check_operand(second, predicate)
            }
            Operand::Pair(..) => must("one register, with no `|`"),
            Operand::Not(ref predicate) if role.ty == Type::PRED => {
                self.check_operand(role, predicate)
            }
            Operand::Not(_) => must("a number; only a predicate takes `!`"),
            Operand::Memory(_) => must("a value, and not an address; load it with `ld`"),
            Operand::Name("_") if role.kind == Kind::Discardable => Ok(()),
            Operand::Name("_") => must("a register, and not `_`"),
            Operand::Name(name) | Operand::Component(name, _) => match register {
                Some((_, ty, _)) => role.register(name, ty),
                None => self.check_name(role, name),
            },
            Operand::Offset(name, _) if role.kind == Kind::Variable => self.check_space(name),
            _ => Ok(()),
        }
    }

    /// For a variable or a special register.
    fn check_name(&self, role: Role, name: &'a str) -> Verdict {
        let misplaced =
            || Err(format!("is `{name}`, which it cannot take; `mov` that into a register first"));
        match self.binding(name) {
            Some(Binding::Symbol(Symbol::Function(_) | Symbol::Syscall(_) | Symbol::Missing)) => {
                Ok(())
            }
            Some(_) if role.takes_variable() => self.check_space(name),
            Some(_) => misplaced(),
            None => {
                let Some(&(_, ty, needs)) = SPECIALS.iter().find(|row| holds(row.0, name)) else {
                    return Ok(());
                };
                if !matches!(role.kind, Kind::Special | Kind::Named) {
                    return misplaced();
                }
                needs.check(self.header).map_err(|flaw| format!("is `{name}`, which {flaw}"))?;
                // These were 16 bits wide once, and may still be read so.
                let is_legacy = holds("%tid|%ntid|%ctaid|%nctaid", name) && role.ty.bits == 16;
                let role = Role { may_be_wider: role.may_be_wider || is_legacy, ..role };
                Type::parse(ty).map_or(Ok(()), |ty| role.register(name, ty))
            }
        }
    }

    fn check_vector(&self, role: Role, parts: &[Operand<'a>]) -> Verdict {
        let registers: Vec<_> = parts.iter().filter_map(|part| self.register_type(part)).collect();
        let role = match role.may_be_packed {
            true => Role {
                ty: Type::new(Class::Bits, role.ty.bits / parts.len().max(1) as u32),
                ..role
            },
            // The assembler packs two halves for some instructions on `bf16`.
            false if role.ty.format() == Some(Format::BF16) && role.lanes == 1 => return Ok(()),
            false if parts.len() != role.lanes => {
                return Err(format!("has {} elements, and must have {}", parts.len(), role.lanes));
            }
            false => role,
        };
        let Some(&(name, first, _)) = registers.first() else { return Ok(()) };
        let has = |test: fn(Type) -> bool| registers.iter().any(|register| test(register.1));
        let has_bits = has(|ty| ty.class == Class::Bits);
        // A predicate passes for 32 bits here.
        let width = |ty: Type| if ty == Type::PRED { 32 } else { ty.width() };
        if registers.iter().any(|register| width(register.1) != width(first))
            || !has_bits && has(Type::is_integer) && has(|ty| ty.format().is_some() && !ty.is_pair)
        {
            return must("a vector of registers of one type");
        }
        // Only floats alone keep their kind, and the rest count as bits.
        match first.format() {
            _ if role.ty == Type::PRED => Ok(()),
            Some(_) if !has_bits && registers.len() == parts.len() => role.register(name, first),
            _ => role.register(name, Type::new(Class::Bits, width(first))),
        }
    }
}
