//! From operands to registers, constants and addresses.

use cudarun_ptx::{Constant, Operand};

use super::modifiers::{Class, Type};
use super::scope::{Binding, Declared};
use super::{DecodeError, Decoded, Decoder, copy, require};
use crate::memory::address::{PARAM_START, Space, shared_slot};
use crate::program::op::{Guard, Op, Propagation, Register, Source, Special};
use crate::program::{constant_bits, invalid};

/// `[base+offset]`
pub(super) struct Pointer {
    pub base: Source,
    pub offset: i64,
    /// The space of the variable that it names, if it names one.
    pub space: Option<Space>,
}

impl<'d, 'a> Decoder<'d, 'a> {
    pub(super) fn exactly<const N: usize>(&self) -> Decoded<&'d [Operand<'a>; N]> {
        self.operands.try_into().map_err(|_| DecodeError::Form)
    }

    /// The operand at `index`, if it is an integer literal.
    pub(super) fn immediate(&self, index: usize) -> Option<u32> {
        match self.operands.get(index) {
            Some(&Operand::Constant(Constant::Int(value))) => Some(value as u32),
            _ => None,
        }
    }

    pub(super) fn new_rows(&mut self, count: u32) -> u32 {
        let first = self.function.registers.min(u32::MAX - count);
        self.function.registers = first + count;
        first
    }

    pub(super) fn temporary(&mut self, bits: u32) -> Register {
        if self.temporaries.1 == self.temporaries.0.len() {
            let row = self.new_rows(1);
            self.temporaries.0.push(row);
        }
        self.temporaries.1 += 1;
        Register::new(self.temporaries.0[self.temporaries.1 - 1], bits)
    }

    /// Copies the guard, for an instruction that may write it before its last step.
    pub(super) fn pin_guard(&mut self) {
        if let Some(Guard { predicate, is_negated }) = self.guard.take() {
            let pinned = self.temporary(1);
            self.set(pinned, &[Source::Register(predicate)], Propagation::Bits, copy());
            self.guard = Some(Guard { predicate: pinned, is_negated });
        }
    }

    pub(super) fn binding(&self, name: &'a str) -> Option<Binding> {
        let in_module = || self.builder.symbols.find(self.text, name).map(Binding::Symbol);
        self.scopes.find(name).or_else(in_module)
    }

    pub(super) fn lookup(&self, name: &'a str) -> Decoded<Binding> {
        self.binding(name).ok_or_else(|| {
            DecodeError::Invalid(invalid(self.place.ptx_line, format!("`{name}` is not declared")))
        })
    }

    fn row(&mut self, declared: Declared, index: u32) -> Register {
        let key = (declared.declaration, declared.index);
        let first =
            self.scopes.rows.get(&key).copied().unwrap_or_else(|| self.new_rows(declared.rows));
        self.scopes.rows.insert(key, first);
        Register::new(first + index, declared.bits)
    }

    pub(super) fn destination(&mut self, operand: &Operand<'a>) -> Decoded<Register> {
        let (name, index) = match *operand {
            Operand::Name("_") => return Ok(self.temporary(64)),
            Operand::Name(name) => (name, None),
            Operand::Component(name, part) => {
                (name, Some(component(part).ok_or(DecodeError::Form)?))
            }
            _ => return Err(DecodeError::Form),
        };
        match (self.lookup(name)?, index) {
            (Binding::Register(declared), None) if declared.rows == 1 => Ok(self.row(declared, 0)),
            (Binding::Register(declared), Some(index)) if index < declared.rows => {
                Ok(self.row(declared, index))
            }
            _ => Err(DecodeError::Form),
        }
    }

    /// `d` or `d|p`
    pub(super) fn destination_pair(
        &mut self,
        operand: &Operand<'a>,
    ) -> Decoded<(Register, Option<Register>)> {
        match operand {
            Operand::Pair(first, second) => {
                Ok((self.destination(first)?, Some(self.destination(second)?)))
            }
            _ => Ok((self.destination(operand)?, None)),
        }
    }

    /// The parts of `{a, b}` or of a vector register, or else the one register.
    pub(super) fn destinations(&mut self, operand: &Operand<'a>) -> Decoded<Vec<Register>> {
        if let Operand::Vector(parts) = operand {
            return parts.iter().map(|part| self.destination(part)).collect();
        }
        self.wide_register(operand).map_or_else(|| Ok(vec![self.destination(operand)?]), Ok)
    }

    fn wide_register(&mut self, operand: &Operand<'a>) -> Option<Vec<Register>> {
        let &Operand::Name(name) = operand else { return None };
        let Binding::Register(declared @ Declared { rows: 2.., .. }) = self.binding(name)? else {
            return None;
        };
        Some((0..declared.rows).map(|index| self.row(declared, index)).collect())
    }

    pub(super) fn source(&mut self, operand: &Operand<'a>, ty: Type) -> Decoded<Source> {
        match *operand {
            Operand::Constant(Constant::Int(value)) if ty.class == Class::Predicate => {
                Ok(Source::constant((value != 0).into()))
            }
            Operand::Constant(value) => {
                let is_float = ty.format().is_some() && !ty.is_pair;
                Ok(Source::constant(constant_bits(value, ty.width(), is_float)))
            }
            Operand::Not(ref predicate) => {
                let predicate = self.source(predicate, Type::PRED)?;
                Ok(self.derive(1, &[predicate], Propagation::Bits, super::bits::not(1)))
            }
            Operand::Name(name) | Operand::Component(name, _)
                if name.starts_with('%') && self.binding(name).is_none() =>
            {
                self.special(name, operand)
            }
            Operand::Component(..) => self.destination(operand).map(Source::Register),
            _ => {
                let Pointer { base, offset, .. } = self.pointer(operand)?;
                Ok(self.displaced(base, offset))
            }
        }
    }

    /// The operands after the destination, one for each of `types`.
    pub(super) fn sources(&mut self, types: &[Type]) -> Decoded<Vec<Source>> {
        require(self.operands.len() == types.len() + 1)?;
        self.operands[1..]
            .iter()
            .zip(types)
            .map(|(operand, &ty)| self.source(operand, ty))
            .collect()
    }

    /// The parts of `{a, b}` or of a vector register, or else the one value.
    pub(super) fn parts(&mut self, operand: &Operand<'a>, ty: Type) -> Decoded<Vec<Source>> {
        if let Operand::Vector(parts) = operand {
            return parts.iter().map(|part| self.source(part, ty)).collect();
        }
        match self.wide_register(operand) {
            Some(rows) => Ok(rows.into_iter().map(Source::Register).collect()),
            None => Ok(vec![self.source(operand, ty)?]),
        }
    }

    pub(super) fn displaced(&mut self, base: Source, offset: i64) -> Source {
        match base.known() {
            _ if offset == 0 => base,
            Some(base) => Source::constant(base.wrapping_add_signed(offset)),
            None => {
                let from = [base, Source::constant(offset as u64)];
                self.derive(64, &from, Propagation::Upward, super::integer::sum(64))
            }
        }
    }

    /// The address of the shared variable that usually starts at `start`.
    pub(super) fn shared_address(&mut self, start: u32) -> Source {
        if !self.builder.may_have_wgmma && !self.builder.may_have_ranks {
            return Source::constant(start.into());
        }
        let address = self.temporary(64);
        self.emit(Op::Special(address, Special::SharedVariable(shared_slot(start))));
        Source::Register(address)
    }

    pub(super) fn pointer(&mut self, operand: &Operand<'a>) -> Decoded<Pointer> {
        let (name, offset) = match *operand {
            Operand::Name(name) => (name, 0),
            Operand::Offset(name, offset) => (name, offset),
            Operand::Constant(Constant::Int(offset)) => {
                return Ok(Pointer { base: Source::ZERO, offset, space: None });
            }
            _ => return Err(DecodeError::Form),
        };
        let (base, space) = match self.lookup(name)? {
            Binding::Register(_) => {
                (Source::Register(self.destination(&Operand::Name(name))?), None)
            }
            Binding::Frame { place, .. } => {
                let address = self.temporary(64);
                self.emit(Op::FrameAddress(address, place));
                (Source::Register(address), Some(Space::Local))
            }
            Binding::KernelParam { offset } => {
                (Source::constant((PARAM_START + offset).into()), Some(Space::Param))
            }
            Binding::Symbol(symbol) => {
                let (space, address) = symbol.address().ok_or_else(|| undefined(name))?;
                self.function.uses.note(symbol);
                let base = match space {
                    Space::Shared => self.shared_address(address as u32),
                    _ => Source::constant(address),
                };
                (base, Some(space))
            }
            Binding::Label(_) | Binding::Targets(_) => return Err(DecodeError::Form),
        };
        Ok(Pointer { base, offset, space })
    }
}

pub(super) fn undefined(name: &str) -> DecodeError {
    DecodeError::Lacks(format!("code that uses `{name}`, which the module does not define"))
}

pub(super) fn component(name: &str) -> Option<u32> {
    Some(match name {
        "x" | "r" => 0,
        "y" | "g" => 1,
        "z" | "b" => 2,
        "w" | "a" => 3,
        _ => return None,
    })
}
