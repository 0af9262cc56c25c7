//! What an operand of a form may be.

use cudarun_ptx::Constant;

use super::pattern::Spelling;
use crate::decode::modifiers::{Class, Type};
use crate::float::Format;

/// What is wrong with an operand, to follow its number.
pub(super) type Verdict = Result<(), String>;

/// What one operand of a form may be. The table spells it as a mark for its [`Kind`], and then its type:
/// `T` for the instruction's last, `S` for the one before, `W` for twice `T`, or one by name. Then come
/// `+`, `<limit`, `|pred` and `?`, for the fields below.
#[derive(Clone, Copy)]
pub(super) struct Role {
    pub kind: Kind,
    pub ty: Type,
    /// Whether its register may be wider than its type, as in loads, stores and conversions.
    pub may_be_wider: bool,
    /// What a literal must stay under.
    pub limit: Option<i64>,
    /// Whether `|` and a predicate may follow.
    pub may_be_pair: bool,
    pub is_optional: bool,
    /// The elements in the instruction's vectors, or 1.
    pub lanes: usize,
    /// Whether it may be `{a, b}` for the parts of one value.
    pub may_be_packed: bool,
    /// The space of an address, as in `[shared]`, in an instruction that names several.
    pub space: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// `=`
    Register,
    /// `_`: a register, or the sink.
    Discardable,
    /// `#`
    Literal,
    /// No mark: a register or a literal.
    Value,
    /// `%`: also a special register.
    Special,
    /// `@`: also a variable, for its address.
    Variable,
    /// `&`: also either of those.
    Named,
    /// `[]`
    Address,
    /// `*`
    Unchecked,
}

impl Role {
    pub fn parse(text: &'static str, spelling: &Spelling<'_>) -> Self {
        let kind = match text.as_bytes()[0] {
            b'=' => Kind::Register,
            b'_' => Kind::Discardable,
            b'#' => Kind::Literal,
            b'%' => Kind::Special,
            b'@' => Kind::Variable,
            b'&' => Kind::Named,
            b'[' => Kind::Address,
            b'*' => Kind::Unchecked,
            _ => Kind::Value,
        };
        let name = text[usize::from(kind != Kind::Value)..].split(['+', '<', '|', '?']).next();
        let from_end = |index| Type::parse(spelling.types.iter().rev().nth(index)?);
        let ty = match name {
            Some("T") => from_end(0),
            Some("S") => from_end(1),
            Some("W") => from_end(0).map(|ty| Type::new(ty.class, ty.bits * 2)),
            name => name.and_then(Type::parse),
        };
        let ty = ty.unwrap_or(Type::U64);
        let lanes = spelling.lanes();
        Self {
            kind,
            ty,
            may_be_wider: text.contains('+'),
            limit: text.split_once('<').and_then(|(_, limit)| limit.parse().ok()),
            may_be_pair: text.contains('|'),
            is_optional: text.ends_with('?'),
            lanes: lanes.unwrap_or(1),
            space: text
                .strip_prefix('[')
                .and_then(|it| it.strip_suffix(']'))
                .filter(|it| !it.is_empty()),
            may_be_packed: spelling.opcode == "mov" && ty.class == Class::Bits && lanes.is_none(),
        }
    }

    fn takes_register(self, register: Type) -> bool {
        let ty = self.ty;
        let is_half_pair = register.is_pair;
        let is_of_kind = match (ty.class, register.class) {
            (Class::Predicate, Class::Predicate) => true,
            // The assembler takes a pair of halves for a predicate, and for any integer.
            (Class::Predicate, _) => return is_half_pair,
            (_, Class::Predicate) => false,
            (Class::Bits, _) | (_, Class::Bits) => true,
            (Class::Float(_), _) => return ty == register,
            _ => is_half_pair || register.is_integer() && !ty.is_pair,
        };
        is_of_kind
            && (register.width() == ty.width()
                || self.may_be_wider && register.width() > ty.width())
    }

    pub fn takes_variable(self) -> bool {
        matches!(self.kind, Kind::Variable | Kind::Named)
            && (self.ty.is_integer() || self.ty.class == Class::Bits)
    }

    fn takes_literal(self, literal: Constant) -> bool {
        let is_wide_float = matches!(self.ty.format(), Some(Format::F32 | Format::F64));
        match literal {
            Constant::Int(_) => self.ty.format().is_none() && !self.ty.is_pair,
            Constant::F32(_) => is_wide_float || self.ty == Type::new(Class::Bits, 32),
            Constant::F64(_) => is_wide_float || self.ty == Type::new(Class::Bits, 64),
        }
    }

    pub fn register(self, name: &str, register: Type) -> Verdict {
        if self.takes_register(register) {
            return Ok(());
        }
        let (ty, bits) = (self.ty, Type::new(Class::Bits, self.ty.width()));
        let cure = match ty.class {
            Class::Predicate => "declare one with `.reg .pred`, and set it with `setp`".into(),
            _ => format!("declare one with `.reg .{bits}`, and move the value with `cvt` or `mov`"),
        };
        Err(format!("is `{name}`, a `.{register}`, and must be a register for a `.{ty}`; {cure}"))
    }

    pub fn literal(self, literal: Constant) -> Verdict {
        match (literal, self.limit) {
            _ if matches!(self.kind, Kind::Register | Kind::Discardable) => must("a register"),
            (Constant::Int(value), Some(limit)) if !(0..limit).contains(&value) => {
                Err(format!("is {value}, and must be from 0 to {}", limit - 1))
            }
            _ if self.takes_literal(literal) => Ok(()),
            _ => Err(format!(
                "is a literal that is no `.{}`; write an `f32` or `f64` with a point and an integer \
                 without, and `mov` any other into a register",
                self.ty
            )),
        }
    }
}

pub(super) fn must(what: &str) -> Verdict {
    Err(format!("must be {what}"))
}
