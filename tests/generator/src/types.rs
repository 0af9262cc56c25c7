//! The types of a program's values.

use std::fmt;

use crate::scope::Generator;

pub const INTEGERS: [&str; 12] =
    ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "u128", "i128", "usize", "isize"];
pub const FLOATS: [&str; 2] = ["f32", "f64"];
pub const HALVES: [&str; 2] = ["f16", "bf16"];

pub const BOOL: Type = Type::Scalar("bool");
pub const U32: Type = Type::Scalar("u32");
pub const USIZE: Type = Type::Scalar("usize");

#[derive(Clone, PartialEq)]
pub enum Type {
    Scalar(&'static str),
    Array(Box<Type>, usize),
    Tuple(Vec<Type>),
    Option(Box<Type>),
    /// Its number, and its fields. An odd one's fields have no names.
    Struct(usize, Vec<Type>),
    /// Its number, and how many variants it has.
    Enum(usize, usize),
    /// Only ever behind a reference.
    Slice(Box<Type>),
}

impl Type {
    fn is_among(&self, names: &[&str]) -> bool {
        matches!(self, Self::Scalar(name) if names.contains(name))
    }

    pub fn is_integer(&self) -> bool {
        self.is_among(&INTEGERS)
    }

    pub fn is_signed(&self) -> bool {
        self.is_integer() && self.to_string().starts_with('i')
    }

    pub fn is_float(&self) -> bool {
        self.is_among(&FLOATS)
    }

    pub fn is_half(&self) -> bool {
        self.is_among(&HALVES)
    }

    /// Whether it has literals and casts.
    pub fn is_number(&self) -> bool {
        self.is_integer() || self.is_float()
    }

    pub fn is_wide(&self) -> bool {
        self.is_among(&["u128", "i128"])
    }

    /// The least and greatest values of an integer's literals. The widest types reach their ends through constants.
    pub fn range(&self) -> (i128, i128) {
        let bits = self.to_string()[1..].parse().unwrap_or(64).min(126u32);
        if self.is_signed() {
            (-1 << (bits - 1), (1 << (bits - 1)) - 1)
        } else {
            (0, (1 << bits) - 1)
        }
    }

    /// The fields of a struct or a tuple, each with its name.
    pub fn fields(&self) -> Vec<(String, &Type)> {
        let (prefix, fields) = match self {
            Self::Struct(number, fields) if number % 2 == 0 => ("f", &fields[..]),
            Self::Struct(_, fields) | Self::Tuple(fields) => ("", &fields[..]),
            _ => ("", &[][..]),
        };
        fields.iter().enumerate().map(|(place, ty)| (format!("{prefix}{place}"), ty)).collect()
    }

    pub fn element(&self) -> Option<&Type> {
        match self {
            Self::Array(element, _) | Self::Slice(element) => Some(element),
            _ => None,
        }
    }

    /// Whether it is wanted itself, or fields and indices lead to a type that is.
    pub fn leads_to(&self, is_wanted: &dyn Fn(&Type) -> bool) -> bool {
        is_wanted(self)
            || self.element().is_some_and(|element| element.leads_to(is_wanted))
            || self.fields().iter().any(|(_, field)| field.leads_to(is_wanted))
    }

    /// An expression or a pattern for a struct, a tuple or an array, from those for its parts.
    pub fn assemble(&self, parts: &[String]) -> String {
        match self {
            Self::Array(..) => format!("[{}]", parts.join(", ")),
            Self::Struct(number, _) if number % 2 == 0 => {
                let named = self.fields().into_iter().zip(parts);
                let named: Vec<_> = named.map(|((name, _), it)| format!("{name}: {it}")).collect();
                format!("({self} {{ {} }})", named.join(", "))
            }
            Self::Struct(..) => format!("{self}({})", parts.join(", ")),
            _ => format!("({})", parts.join(", ")),
        }
    }

    /// What [`Type::assemble`] takes.
    pub fn parts(&self) -> Vec<Type> {
        match self {
            Self::Array(element, len) => vec![(**element).clone(); *len],
            _ => self.fields().into_iter().map(|(_, ty)| ty.clone()).collect(),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(name) => f.write_str(name),
            Self::Array(element, len) => write!(f, "[{element}; {len}]"),
            Self::Tuple(fields) => {
                f.write_str(&self.assemble(&fields.iter().map(Self::to_string).collect::<Vec<_>>()))
            }
            Self::Option(inner) => write!(f, "Option<{inner}>"),
            Self::Struct(number, _) => write!(f, "S{number}"),
            Self::Enum(number, _) => write!(f, "E{number}"),
            Self::Slice(element) => write!(f, "[{element}]"),
        }
    }
}

impl Generator {
    /// Mostly from the program's few favourites, so that values meet others of their type.
    pub fn scalar(&mut self, is_wanted: impl Fn(&Type) -> bool) -> Type {
        let mut choices: Vec<_> =
            self.favourites.iter().filter(|it| is_wanted(it)).cloned().collect();
        if choices.is_empty() || self.chance(8) {
            let all = INTEGERS.iter().chain(&FLOATS).chain(&HALVES).chain(&["bool"]);
            choices = all.map(|name| Type::Scalar(name)).filter(is_wanted).collect();
        }
        self.pick(&choices)
    }

    pub fn any_type(&mut self, depth: usize) -> Type {
        match self.below(if depth == 0 { 7 } else { 14 }) {
            7 | 8 => Type::Array(self.any_type(depth - 1).into(), self.pick(&[1, 2, 3, 4, 4, 5])),
            9 => Type::Tuple((0..2 + self.below(2)).map(|_| self.any_type(depth - 1)).collect()),
            10 => Type::Option(self.any_type(depth - 1).into()),
            11.. if !self.named_types.is_empty() => self.random.pick(&self.named_types).clone(),
            _ => self.scalar(|_| true),
        }
    }
}
