//! An instruction's modifiers, and the types among them.

use std::fmt;

use super::{DecodeError, Decoded, Decoder, require};
use crate::float::{Format, Mode, Rounding};
use crate::lanes::{low_bits, sign_extend};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    Float(Format),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Type {
    pub class: Class,
    /// Of one element.
    pub bits: u32,
    /// Whether it packs two elements, as `f16x2` does.
    pub is_pair: bool,
}

impl Type {
    pub const PRED: Self = Self::new(Class::Predicate, 1);
    pub const U32: Self = Self::new(Class::Unsigned, 32);
    pub const U64: Self = Self::new(Class::Unsigned, 64);
    pub const S32: Self = Self::new(Class::Signed, 32);
    pub const F32: Self = Self::new(Class::Float(Format::F32), 32);

    pub const fn new(class: Class, bits: u32) -> Self {
        Self { class, bits, is_pair: false }
    }

    pub fn parse(name: &str) -> Option<Self> {
        let (element, is_pair) = name.strip_suffix("x2").map_or((name, false), |half| (half, true));
        let (class, bits) = match element {
            "pred" => (Class::Predicate, 1),
            "f64" => (Class::Float(Format::F64), 64),
            "f32" => (Class::Float(Format::F32), 32),
            "tf32" => (Class::Float(Format::TF32), 32),
            "f16" => (Class::Float(Format::F16), 16),
            "bf16" => (Class::Float(Format::BF16), 16),
            "e4m3" if is_pair => (Class::Float(Format::E4M3), 8),
            "e5m2" if is_pair => (Class::Float(Format::E5M2), 8),
            "b128" => (Class::Bits, 128),
            _ => match element.split_at_checked(1)? {
                (class, bits @ ("8" | "16" | "32" | "64")) => {
                    let classes =
                        [("b", Class::Bits), ("u", Class::Unsigned), ("s", Class::Signed)];
                    (classes.iter().find(|known| known.0 == class)?.1, bits.parse().ok()?)
                }
                _ => return None,
            },
        };
        (!is_pair || matches!(bits, 8 | 16)).then_some(Self { class, bits, is_pair })
    }

    pub fn width(self) -> u32 {
        self.bits << u32::from(self.is_pair)
    }

    pub fn is_signed(self) -> bool {
        self.class == Class::Signed
    }

    pub fn is_integer(self) -> bool {
        matches!(self.class, Class::Signed | Class::Unsigned)
    }

    pub fn format(self) -> Option<Format> {
        if let Class::Float(format) = self.class { Some(format) } else { None }
    }

    /// The integer in the low bits of `value`.
    pub fn read(self, value: u64) -> i128 {
        match self.class {
            Class::Signed => sign_extend(value, self.bits).into(),
            _ => (value & low_bits(self.bits)).into(),
        }
    }

    /// An integer sorts as a signed one of 32 or 64 bits does, once it is shifted left by the first of
    /// these, and the top bits of the second are flipped in it.
    pub fn sort_key(self) -> (u32, u64) {
        (32u32.saturating_sub(self.bits), u64::from(!self.is_signed()) << 63)
    }

    /// The nearest integer that this type holds.
    pub fn saturate(self, value: i128) -> u64 {
        let largest = i128::from(low_bits(self.bits - u32::from(self.is_signed())));
        value.clamp(if self.is_signed() { !largest } else { 0 }, largest) as u64
    }

    /// Applies `formula` to the elements of the operands: once, or to each half of a pair.
    pub fn each(self, operands: [u64; 4], formula: &dyn Fn([u64; 4]) -> u64) -> u64 {
        let mask = low_bits(self.bits);
        let half = |shift: u32| formula(operands.map(|value| value >> shift & mask)) & mask;
        if self.is_pair { half(0) | half(self.bits) << self.bits } else { half(0) }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (bits, pair) = (self.bits, if self.is_pair { "x2" } else { "" });
        let class = match self.class {
            Class::Predicate => return f.write_str("pred"),
            Class::Float(Format::E4M3) => return f.write_str("e4m3x2"),
            Class::Float(Format::E5M2) => return f.write_str("e5m2x2"),
            Class::Float(Format::BF16) => "bf",
            Class::Float(Format::TF32) => "tf",
            Class::Float(_) => "f",
            Class::Bits => "b",
            Class::Unsigned => "u",
            Class::Signed => "s",
        };
        write!(f, "{class}{bits}{pair}")
    }
}

pub(super) const ROUNDINGS: [(&str, Rounding); 4] = [
    ("rn", Rounding::Nearest),
    ("rz", Rounding::Zero),
    ("rm", Rounding::Down),
    ("rp", Rounding::Up),
];

impl Decoder<'_, '_> {
    /// Takes this modifier, if the instruction has it.
    pub(super) fn take(&mut self, name: &str) -> bool {
        self.take_any(&[name]).is_some()
    }

    /// Takes the first modifier that is one of `names`, and gives its index there.
    pub(super) fn take_any(&mut self, names: &[&str]) -> Option<usize> {
        let index_of = |modifier| names.iter().position(|&name| name == modifier);
        let at = self.modifiers.iter().position(|&modifier| index_of(modifier).is_some())?;
        index_of(self.modifiers.remove(at))
    }

    pub(super) fn choose<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|choice| self.take(choice.0)).map(|choice| choice.1)
    }

    pub(super) fn must_choose<T: Copy>(&mut self, choices: &[(&str, T)]) -> Decoded<T> {
        self.choose(choices).ok_or(DecodeError::Form)
    }

    pub(super) fn has_float_type(&self) -> bool {
        self.modifiers.iter().filter_map(|name| Type::parse(name)).any(|ty| ty.format().is_some())
    }

    /// Takes the first type.
    pub(super) fn any_type(&mut self) -> Decoded<Type> {
        self.take_first(Type::parse).ok_or(DecodeError::Form)
    }

    /// Takes the first modifier that `parse` knows.
    pub(super) fn take_first<T>(&mut self, parse: fn(&str) -> Option<T>) -> Option<T> {
        let at = self.modifiers.iter().position(|name| parse(name).is_some())?;
        parse(self.modifiers.remove(at))
    }

    /// Takes the first type, which must fit one register.
    pub(super) fn ty(&mut self) -> Decoded<Type> {
        let ty = self.any_type()?;
        require(ty.bits <= 64).map(|()| ty)
    }

    /// Takes the modifiers of float arithmetic.
    pub(super) fn mode(&mut self, format: Format) -> Mode {
        Mode {
            format,
            rounding: self.choose(&ROUNDINGS).unwrap_or(Rounding::Nearest),
            flushes: self.take("ftz"),
            saturates: self.take("sat"),
            rectifies: self.take("relu"),
        }
    }
}
