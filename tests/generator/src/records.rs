//! Aligned structs in slices, which are loaded and stored whole and in part. The compiler joins such accesses into wide
//! ones, which must neither miss a store between them nor touch a field that the program leaves alone.

use crate::scope::Typed::{ByContext, ByItself};
use crate::scope::{Generator, Variable};
use crate::types::Type;

const FIELDS: [&str; 5] = [
    "u8; i8",
    "f16; bf16",
    "u8; i8; u16; i16; f16; bf16",
    "u8; i8; u16; i16; u32; i32; u64; f16; bf16; f32; f64",
    "u32; f32; i64",
];

/// Each number in a value of `ty`, with the fields and indices that lead to it.
fn leaves(ty: &Type) -> Vec<(String, Type)> {
    let parts: Vec<_> = match ty {
        Type::Array(element, len) => (0..*len).map(|at| (format!("[{at}]"), &**element)).collect(),
        Type::Struct(..) => {
            ty.fields().into_iter().map(|(name, ty)| (format!(".{name}"), ty)).collect()
        }
        _ => return vec![(String::new(), ty.clone())],
    };
    let each = parts.into_iter().flat_map(|(step, part)| {
        leaves(part).into_iter().map(move |(rest, ty)| (format!("{step}{rest}"), ty))
    });
    each.collect()
}

impl Generator {
    /// The fields of a struct that can be in a buffer.
    pub fn record_fields(&mut self) -> Vec<Type> {
        let (kinds, count) = (self.pick(&FIELDS), self.pick(&[1, 1, 2, 3, 4, 6]));
        let lens: &[usize] =
            if count < 3 { &[2, 3, 4, 7, 8, 8, 16, 16] } else { &[0, 0, 0, 2, 3, 4] };
        let mut fields = Vec::new();
        for _ in 0..count {
            let scalar = Type::Scalar(self.one_of(kinds));
            self.favourites.push(scalar.clone());
            fields.push(match self.pick(lens) {
                0 => scalar,
                len => Type::Array(scalar.into(), len),
            });
        }
        fields
    }

    /// Reads one element and writes another, which may be the same.
    pub fn record_traffic(&mut self) -> Option<String> {
        let is_record = |ty: &Type| matches!(ty, Type::Struct(0, _));
        let (to, ty) = self.list(|it, ty| it.is_mutable && is_record(ty))?;
        let (from, _) = self.list(|_, ty| is_record(ty))?;
        let all = leaves(&ty);
        let indices = self.purely(|this| [&from, &to].map(|it| this.index(&it.name, &it.ty, 1)));
        let own = self.name("w");
        let (from, to) = (format!("{}[{own}_i]", from.name), format!("{}[{own}_j]", to.name));
        let mut text =
            format!("let ({own}_i, {own}_j): (usize, usize) = ({}, {});\n", indices[0], indices[1]);
        text += &format!("let mut {own} = {from};\n");
        self.scope.variables.push(Variable { is_mutable: true, ..Variable::new(&own, ty.clone()) });
        for _ in 0..=self.below(3) {
            let (path, leaf) = self.pick(&all);
            let step = match self.below(8) {
                0 => format!("{to} = {own};"),
                1 => self.fill(&format!("{to}{path} = $T;"), &leaf, ByContext, 1),
                2 => self.fill(&format!("{own}{path} = $T;\n{to} = {own};"), &leaf, ByContext, 1),
                3 => self.fill(
                    &format!("if $B {{ {own} = {to} }} else {{ {to} = {from} }}"),
                    &leaf,
                    ByItself,
                    1,
                ),
                4 => {
                    self.fill(&format!("{to} = [{own}, {from}, {to}][$Z % 3];"), &leaf, ByItself, 1)
                }
                _ => self.each_leaf(&all, [&own, &from, &to]),
            };
            text += &format!("{step}{}\n", self.tick());
        }
        Some(text)
    }

    /// Assigns all the numbers of one of the `places`, or a stretch of them, or all but a few.
    fn each_leaf(&mut self, all: &[(String, Type)], places @ [own, _, to]: [&String; 3]) -> String {
        let (target, left, right) =
            (self.pick(&[own, to, to]), self.pick(&places), self.pick(&places));
        let (turn, gaps) = (self.pick(&[0, 0, 1, 2]), self.pick(&[0, 0, 15]));
        let start = if self.chance(30) { self.below(all.len()) } else { 0 };
        let count = self.pick(&[2, 4, 8, 32, 32, 32]);
        let form = self.one_of("@; @; @ + ~; @ * ~ - @; if @ < ~ { ~ } else { @ }");
        let mut steps = Vec::new();
        for (place, (path, ty)) in all.iter().enumerate().skip(start).take(count) {
            let other = Some(&all[(place + turn) % all.len()])
                .filter(|it| it.1 == *ty)
                .map_or(path, |it| &it.0);
            let value = form
                .replace('@', &format!("{left}{other}"))
                .replace('~', &format!("{right}{path}"));
            if !self.chance(gaps) {
                steps.push(format!("{target}{path} = {value};{}", self.tick()));
            }
        }
        if self.chance(15) {
            steps.reverse();
        }
        steps.join("\n")
    }
}

/// How the test makes and compares the record of the module `module`.
pub fn element_impl(module: &str, ty: &Type) -> String {
    let names: Vec<_> = ty.fields().into_iter().map(|(name, _)| name).collect();
    format!("cudarun_tests::record_element!({module}::{ty}: {});\n", names.join(", "))
}
