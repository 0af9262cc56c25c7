//! Blocks, bindings, assignments and branches.

use crate::scope::Typed::{ByContext, ByItself};
use crate::scope::{Generator, Variable};
use crate::types::{BOOL, Type};

const PANICS: &str = "assert!($B || $B, \"it must hold\"); assert!($K != 3, \"{} is wrong\", $K); \
    assert_ne!($K, $T); assert_eq!($K & 1, 0); if $B && $B { panic!(\"stopped at {}\", $K) }; \
    if $K == $T { unreachable!() }";

impl Generator {
    /// `count` statements. What they declare, and what was declared from `first` on, is observed after them.
    pub fn statements(&mut self, first: usize, count: usize, depth: usize) -> String {
        let older: Vec<_> =
            self.scope.variables[..first].iter().map(|it| it.name.clone()).collect();
        let mut text = String::new();
        for _ in 0..count {
            let statement = std::iter::repeat_with(|| self.statement(depth)).flatten().next();
            text += &(statement.expect("the tries have no end") + "\n");
        }
        for variable in self.scope.variables.clone() {
            if !older.contains(&variable.name) {
                text += &self.last_use(&variable);
            }
        }
        text
    }

    /// A block, in which `enter` may first declare variables. It gives what stands before the block.
    pub fn block(&mut self, depth: usize, enter: impl FnOnce(&mut Self) -> String) -> String {
        self.nested(|this| {
            let older: Vec<_> = this.scope.variables.iter().map(|it| it.name.clone()).collect();
            let head = enter(this);
            let first = this.scope.variables.iter().filter(|it| older.contains(&it.name)).count();
            let count = 1 + this.below(2);
            // A head may open the block itself, to put statements first.
            let opening = if head.ends_with('\n') { "" } else { " {\n" };
            format!("{head}{opening}{}}}", this.statements(first, count, depth - 1))
        })
    }

    fn last_use(&mut self, variable: &Variable) -> String {
        let Variable { name, ty, .. } = variable;
        // These two are what inference falls back on.
        let needs_type = variable.is_vague && !matches!(ty, Type::Scalar("i32" | "f64"));
        let typing = if needs_type { format!("let _: {ty} = {name};\n") } else { String::new() };
        // What is left out may be dead code, which is worth testing too.
        let is_seen = self.scope.observes && variable.indexes.is_none() && self.chance(85);
        if is_seen { typing + &self.observe(&variable.value(), ty) } else { typing }
    }

    pub fn observe(&mut self, value: &str, ty: &Type) -> String {
        let bits = match ty {
            Type::Slice(_) => format!("{value}.len() as u64"),
            Type::Array(inner, _) | Type::Option(inner) => {
                let name = self.name("e");
                let head = match ty {
                    Type::Option(_) => format!("if let Some({name}) ="),
                    _ => format!("for {name} in"),
                };
                return format!("{head} {value} {{\n{}}}\n", self.observe(&name, inner));
            }
            Type::Struct(..) | Type::Tuple(_) => {
                let fields = ty.fields().into_iter();
                return fields
                    .map(|(name, ty)| self.observe(&format!("{value}.{name}"), ty))
                    .collect();
            }
            _ if ty.is_float() => format!("tame({value} as f64).to_bits()"),
            _ if ty.is_wide() => format!("({value} as u64 ^ ({value} >> 64) as u64 * 3)"),
            _ if ty.is_half() => format!("tame({value}.to_f64()).to_bits()"),
            _ => format!("{value} as u64"),
        };
        format!("seen = seen * 31 + {bits};\n")
    }

    fn statement(&mut self, depth: usize) -> Option<String> {
        if self.chance(self.focus) {
            return self.idiom(depth);
        }
        // Loops are where stores matter most.
        if !self.scope.labels.is_empty() && self.chance(30) {
            return self.assignment(|it| matches!(it.ty, Type::Slice(_)));
        }
        match self.below(if depth == 0 { 15 } else { 28 }) {
            0..4 => Some(self.binding()),
            4..8 => self.assignment(|_| true),
            8 => self.assignment(|it| matches!(it.ty, Type::Slice(_))),
            9 | 10 => self.leaving(),
            11 | 12 => self.mutation().map(|text| text + self.tick()),
            13 => Some(self.named_closure()),
            14 => (self.dares() || self.dares()).then(|| {
                let (template, ty) = (self.one_of(PANICS), self.scalar(Type::is_integer));
                self.purely(|this| this.fill(template, &ty, ByItself, 2)) + ";"
            }),
            15..18 => Some(self.branch(depth)),
            18 => Some(self.matching(1, &mut |this, _| this.block(1, |_| String::new()))),
            19..22 => self.borrowing(depth),
            _ => self.repetition(depth),
        }
    }

    fn idiom(&mut self, depth: usize) -> Option<String> {
        if self.chance(15) {
            return self.short_branches();
        }
        if self.chance(10) {
            return Some(self.reinterpretation());
        }
        if self.chance(6) {
            return Some(self.library_types());
        }
        if self.chance(6) {
            return Some(self.macro_call());
        }
        if self.chance(12) {
            return Some(self.ownership());
        }
        if self.chance(6) {
            return Some(self.text());
        }
        match self.below(if self.has_record { 24 } else { 14 }) {
            0..4 => Some(self.word_trick()),
            4 | 5 | 14 | 15 => Some(self.lanewise()),
            13 | 16 | 17 => Some(self.bytewise()),
            6 | 7 if depth > 0 => self.by_value(depth),
            8 if depth > 0 => self.optional_slice(depth),
            9 => self.hash_rounds(),
            10..13 => self.search(),
            _ if self.has_record => self.record_traffic(),
            _ => None,
        }
    }

    pub fn binding(&mut self) -> String {
        let (ty, form) = (self.any_type(2), self.below(10));
        let is_vague = form < 3 && ty.is_number();
        let typed = if is_vague || form > 5 { ByContext } else { ByItself };
        let value = self.expression(&ty, typed, if is_vague { 1 } else { 3 });
        if form == 5 {
            return format!("let {} = {value};", self.pattern(&ty, false));
        }
        let other = (form == 6).then(|| self.fill("$B { ~ = $T }", &ty, ByContext, 2));
        let name = self.declare(&ty);
        (self.newest().is_vague, self.newest().is_mutable) = (is_vague, true);
        match (form, other) {
            (_, Some(other)) => {
                let other = other.replace('~', &name);
                format!("let mut {name}: {ty};\nif {other} else {{ {name} = {value} }}")
            }
            (7.., _) => format!("let mut {name}: {ty} = {value};"),
            (4, _) => format!("let {name} = {value};\nlet mut {name} = {name};"),
            _ => format!("let mut {name} = {value};"),
        }
    }

    pub fn assignment(&mut self, is_allowed: impl Fn(&Variable) -> bool) -> Option<String> {
        let place =
            self.purely(|this| this.place(|it| it.is_mutable && is_allowed(it), |_| true, 2))?;
        let templates = match &place.ty {
            _ if self.chance(50) => "= $T",
            ty if ty.is_integer() => {
                "+= $T; -= $T; *= $T; /= $D; %= $D; &= $T; |= $T; ^= $T; <<= $I; >>= $n"
            }
            ty if ty.is_float() || ty.is_half() => "+= $T; -= $T; *= $T; /= $T",
            ty if *ty == BOOL => "&= $T; |= $T; ^= $T",
            _ => "= $T",
        };
        let template = self.one_of(templates);
        let value = match place.ty.is_half() {
            true => self.purely(|this| this.fill(template, &place.ty, ByContext, 3)),
            false => self.fill(template, &place.ty, ByContext, 4),
        };
        Some(format!("{} {value};{}", place.text, self.tick()))
    }

    /// What follows each change to memory. The host can stop there, to see what memory has held.
    pub fn tick(&self) -> &'static str {
        if self.scope.observes { " tick();" } else { "" }
    }

    fn branch(&mut self, depth: usize) -> String {
        let first = self.block(depth, |this| match this.chance(70) {
            true => this.fill("if $B", &BOOL, ByContext, 3),
            false => {
                let (subject, ty) = this.subject(2);
                format!("if let {} = {subject}", this.pattern(&ty, true))
            }
        });
        if self.chance(50) { first } else { first + &self.block(depth, |_| " else".into()) }
    }

    /// A jump that is sometimes taken.
    fn leaving(&mut self) -> Option<String> {
        let jump = match (self.pick_any(&self.scope.labels.clone()), self.scope.returns.clone()) {
            (Some(label), _) if self.chance(85) => {
                self.one_of("break; continue; break ~; continue ~").replace('~', &label)
            }
            (_, Some(_)) if self.scope.observes => self.chance(30).then_some("return seen")?.into(),
            (_, Some(ty)) => self.fill("return $T", &ty, ByContext, 2),
            _ => return None,
        };
        if self.chance(75) {
            return Some(format!("if {} {{ {jump}; }}", self.operation(&BOOL, ByContext, 2)));
        }
        let ty = self.any_type(1);
        let subject = self.expression(&Type::Option(ty.clone().into()), ByItself, 2);
        Some(format!("let Some({}) = {subject} else {{ {jump} }};", self.pattern(&ty, false)))
    }
}
