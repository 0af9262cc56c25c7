//! Constants, with a leaning to the values at which operations go wrong.

use crate::scope::{Generator, Typed};
use crate::types::Type;

const DECIMALS: &str = "0.0 1.0 2.0 0.5 0.1 1.5 2.5 3.0 7.25 100.0 255.5 1e-3 1e10 3e38 1e-40 \
    16777217.0 2147483648.0 4294967296.0 0.49999997 1.000000059604644775390626";

impl Generator {
    pub fn integer(&mut self, ty: &Type) -> i128 {
        let (least, most) = ty.range();
        let value = match self.below(10) {
            0 => self.pick(&[least, least + 1, most - 1, most]),
            1 => (1 << self.below(64)) - self.below(2) as i128,
            2 if ty.is_wide() => i128::from(self.random.bits()) << self.below(62),
            2 => self.random.bits().into(),
            3 => -(self.below(9) as i128),
            _ => self.below(12) as i128,
        };
        least + (value - least).rem_euclid(most - least + 1)
    }

    fn suffix(&mut self, ty: &Type, typed: Typed) -> String {
        if typed == Typed::ByItself || self.chance(15) { ty.to_string() } else { String::new() }
    }

    pub fn spell(&mut self, value: i128, ty: &Type, typed: Typed) -> String {
        let suffix = self.suffix(ty, typed);
        match self.below(8) {
            _ if value < 0 => format!("({value}{suffix})"),
            0 => format!("{value:#x}_{suffix}"),
            1 if value < 256 => format!("{value:#b}{suffix}"),
            _ => format!("{value}{suffix}"),
        }
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }

    pub fn literal(&mut self, ty: &Type, typed: Typed) -> String {
        match ty {
            _ if ty.is_integer() && self.chance(4) => format!("{ty}::{}", self.word("MIN MAX")),
            _ if ty.is_integer() => {
                let value = self.integer(ty);
                self.spell(value, ty, typed)
            }
            _ if ty.is_float() && self.chance(6) => {
                let names = "MIN MAX EPSILON MIN_POSITIVE INFINITY NEG_INFINITY NAN";
                format!("{ty}::{}", self.word(names))
            }
            _ if ty.is_float() => {
                let text = self.word(DECIMALS).to_owned() + &self.suffix(ty, typed);
                if self.chance(25) { format!("(-{text})") } else { text }
            }
            _ if ty.is_half() && self.chance(30) => format!("{ty}::{}", self.word("ZERO ONE MAX")),
            _ if ty.is_half() => format!("{ty}::from_bits({:#x})", self.random.bits() as u16),
            Type::Scalar(_) => self.word("true false").into(),
            Type::Enum(_, variants) => format!("{ty}::V{}", self.below(*variants)),
            _ => self.construct(ty, typed, &mut Self::literal),
        }
    }

    /// A value that has parts, each of which `part` writes.
    pub fn construct(
        &mut self,
        ty: &Type,
        typed: Typed,
        part: &mut dyn FnMut(&mut Self, &Type, Typed) -> String,
    ) -> String {
        match ty {
            Type::Scalar(_) | Type::Enum(..) => self.literal(ty, typed),
            Type::Option(inner) if self.chance(75) => format!("Some({})", part(self, inner, typed)),
            Type::Option(inner) if typed == Typed::ByItself => format!("None::<{inner}>"),
            Type::Option(_) => "None".into(),
            Type::Array(element, len) if *len > 8 || self.chance(40) => {
                format!("[{}; {len}]", part(self, element, typed))
            }
            _ => {
                let parts = ty.parts().into_iter().enumerate().map(|(place, inner)| {
                    let is_told = place > 0 && ty.element().is_some();
                    let is_told = is_told || matches!(ty, Type::Struct(..));
                    part(self, &inner, if is_told { Typed::ByContext } else { typed })
                });
                ty.assemble(&parts.collect::<Vec<_>>())
            }
        }
    }
}
