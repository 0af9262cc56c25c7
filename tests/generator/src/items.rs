//! The types, constants, traits and functions that a program declares.

use crate::scope::Typed::ByContext;
use crate::scope::{Function, Generator, Variable};
use crate::types::{BOOL, Type};

/// Generic items, each after the text that shows a program to need it.
pub const GENERICS: [(&str, &str); 9] = [
    ("tame(", "fn tame(x: f64) -> f64 { if x.is_nan() { 1.5 } else { x } }"),
    ("choose(", "fn choose<T>(first: bool, a: T, b: T) -> T { if first { a } else { b } }"),
    ("apply(", "fn apply<T, U>(x: T, f: impl FnOnce(T) -> U) -> U { f(x) }"),
    ("replace(", "fn replace<T: Copy>(to: &mut T, new: T) -> T { let old = *to; *to = new; old }"),
    ("repeat(", "fn repeat<F: FnMut(usize)>(n: usize, mut f: F) { for i in 0..n { f(i) } }"),
    ("blend_both(", "fn blend_both<T: Blend>(a: T, b: T) -> T { b.again().blend(a) }"),
    (
        "total(",
        "fn total<T>(mut sum: T, all: &[T]) -> T where T: Copy + core::ops::Add<Output = T> {
for &it in all { sum = sum + it; }\nsum\n}",
    ),
    (
        "map_all(",
        "fn map_all<T: Copy, U: Copy, const N: usize>(all: [T; N], f: impl Fn(T) -> U) -> [U; N] {
let mut out = [f(all[0]); N];\nfor i in 1..N { out[i] = f(all[i]); }\nout\n}",
    ),
    (
        "Pair {",
        "struct Pair<T> { left: T, right: T }
impl<T> Pair<T> { fn flipped(self) -> Self { Self { left: self.right, right: self.left } } }",
    ),
];

const DERIVES: &str = "#[derive(Clone, Copy, PartialEq, PartialOrd)]";

impl Generator {
    pub fn item(&mut self) -> String {
        match self.below(9) {
            0 => self.enumeration(),
            1 | 2 => {
                let fields = (0..1 + self.below(3)).map(|_| self.any_type(1)).collect();
                self.structure(fields)
            }
            3 | 4 => self.constant(),
            5 if self.blendable.is_empty() => self.blend(),
            _ => self.helper(),
        }
    }

    fn enumeration(&mut self) -> String {
        let (count, mut value) = (2 + self.below(3), 0);
        let ty = Type::Enum(self.named_types.len(), count);
        let variants = (0..count).map(|variant| {
            let gap = self.pick(&[0, 0, 1, 29]);
            value += gap + 1;
            if gap == 0 { format!("V{variant}") } else { format!("V{variant} = {value}") }
        });
        let variants = variants.collect::<Vec<_>>().join(", ");
        self.named_types.push(ty.clone());
        format!(
            "{DERIVES}{}\npub enum {ty} {{ {variants} }}\n",
            self.one_of("; #[repr(u8)]; #[repr(i32)]")
        )
    }

    /// A function's body, with its braces. `result` is `None` for one that only changes `self`.
    fn body(&mut self, params: Vec<Variable>, result: Option<&Type>, count: usize) -> String {
        self.nested(|this| {
            this.scope.variables.extend(params);
            (this.scope.returns, this.scope.trips) = (result.cloned(), crate::loops::LONGEST);
            let statements = this.statements(this.scope.variables.len(), count, count / 2);
            let tail = match result {
                Some(ty) => this.expression(ty, ByContext, 2),
                None => this.assignment(|it| it.name == "self").unwrap_or_default(),
            };
            format!("{{\n{statements}{tail}\n}}")
        })
    }

    pub fn structure(&mut self, fields: Vec<Type>) -> String {
        let number = self.named_types.len();
        let ty = Type::Struct(number, fields);
        let declaration = if number.is_multiple_of(2) {
            let named = ty.fields().into_iter().map(|(name, ty)| format!("pub {name}: {ty}"));
            format!("{ty} {{ {} }}", named.collect::<Vec<_>>().join(", "))
        } else {
            ty.assemble(&ty.parts().iter().map(Type::to_string).collect::<Vec<_>>()) + ";"
        };
        let (own, other) = (Variable::new("self", ty.clone()), Variable::new("other", ty.clone()));
        let (scalar, result) = (self.scalar(|it| *it != BOOL), self.scalar(|_| true));
        let (operator, method, sign) = self.pick(&[
            ("Add", "add", '+'),
            ("Sub", "sub", '-'),
            ("Mul", "mul", '*'),
            ("BitXor", "bitxor", '^'),
        ]);
        let right = if self.chance(50) { scalar } else { ty.clone() };

        let changing = vec![Variable::reference("self", ty.clone(), true), other];
        let measure =
            self.body(vec![Variable::reference("self", ty.clone(), false)], Some(&result), 0);
        let update = self.body(changing, None, 0);
        let operate = self.body(vec![own, Variable::new("other", right.clone())], Some(&ty), 0);
        let start = self.literal(&ty, ByContext);
        let text = format!(
            "{DERIVES}\npub struct {declaration}
impl {ty} {{\nconst START: Self = {start};
fn measure(&self) -> {result} {measure}\nfn update(&mut self, other: Self) {update}\n}}
impl core::ops::{operator}<{right}> for {ty} {{\ntype Output = Self;
fn {method}(self, other: {right}) -> Self {operate}\n}}
impl core::ops::AddAssign for {ty} {{\nfn add_assign(&mut self, mut other: Self) {{ other.update(*self); *self = other; }}\n}}\n"
        );
        self.functions.extend([
            Function { call: "@0.measure()".into(), params: vec![ty.clone()], result },
            Function {
                call: format!("(@0 {sign} @1)"),
                params: vec![ty.clone(), right],
                result: ty.clone(),
            },
            Function { call: format!("{ty}::START"), params: Vec::new(), result: ty.clone() },
        ]);
        self.named_types.push(ty);
        text
    }

    fn constant(&mut self) -> String {
        let (name, inner) = (self.name("C"), self.any_type(1));
        let ty = if self.chance(60) { Type::Array(inner.into(), 2 + self.below(7)) } else { inner };
        let value = match &ty {
            // Overflow in a constant is an error.
            _ if ty.is_integer() => self.fill("($L ^ $n) / 3 + (#::MAX >> 2)", &ty, ByContext, 0),
            _ if ty.is_float() => self.fill("1.0 / 3.0 + $n as #", &ty, ByContext, 0),
            _ => self.literal(&ty, ByContext),
        };
        self.scope.variables.push(Variable::new(&name, ty.clone()));
        format!("const {name}: {ty} = {value};\n")
    }

    fn blend(&mut self) -> String {
        let mut text =
            "trait Blend: Copy {\nconst SEED: Self;\nfn blend(self, other: Self) -> Self;
fn again(self) -> Self { self.blend(Self::SEED) }\n}\n"
                .to_owned();
        let mut types = vec![self.scalar(|_| true), self.any_type(1)];
        types.dedup();
        for ty in &types {
            let params = ["self", "other"].map(|name| Variable::new(name, ty.clone()));
            let (seed, body) = (self.literal(ty, ByContext), self.body(params.into(), Some(ty), 0));
            text += &format!(
                "impl Blend for {ty} {{\nconst SEED: Self = {seed};\nfn blend(self, other: Self) -> Self {body}\n}}\n"
            );
        }
        self.blendable = types;
        text
    }

    fn helper(&mut self) -> String {
        let (name, depth) = (self.name("helper"), self.pick(&[0, 0, 1]));
        let result = self.any_type(depth);
        let (mut variables, mut declared, mut passed) = (Vec::new(), Vec::new(), Vec::new());
        for place in 0..1 + self.below(3) {
            let (param, form) = (self.name("p"), self.below(5));
            let ty = if form == 0 {
                Type::Slice(self.scalar(|_| true).into())
            } else {
                self.any_type(1)
            };
            let sign = if form < 2 { "&" } else { "" };
            declared.push(format!("{}{param}: {sign}{ty}", if form < 2 { "" } else { "mut " }));
            passed.push(format!("{}@{place}", if form == 1 { "&" } else { "" }));
            variables.push(Variable {
                is_reference: form < 2,
                is_mutable: form >= 2,
                ..Variable::new(param, ty)
            });
        }
        let (params, count) = (variables.iter().map(|it| it.ty.clone()).collect(), self.below(3));
        let body = self.body(variables, Some(&result), count);
        let text = format!("fn {name}({}) -> {result} {body}\n", declared.join(", "));
        self.functions.push(Function {
            call: format!("{name}({})", passed.join(", ")),
            params,
            result,
        });
        text
    }
}
