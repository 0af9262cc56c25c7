//! Loops. Each has a bound that its body cannot change.

use crate::scope::Typed::{ByContext, ByItself};
use crate::scope::{Generator, Variable};
use crate::types::{Type, USIZE};

/// No slice has more elements, and no loop from here goes round more often.
pub const LONGEST: usize = 20;
const SHORT: usize = 5;

/// Ranges that reach the ends of their type, where a counter overflows, and plainer ones.
const RANGES: &str = "(0..$K & 15); ($K & 3..=$n); ($K % 4..$K % 16); (#::MAX - $n..=#::MAX); \
    (#::MIN..#::MIN + ($K & 7)); (#::MAX - ($K & 15)..#::MAX); ({ let from = $K;from..from.saturating_add($n) })";

const ADAPTERS: &str = "; ; ; .rev(); .step_by(2); .step_by(3).rev(); .rev().step_by(4); .step_by($Z % 5 + 1); \
    .skip(1); .take($n)";

impl Generator {
    pub fn repetition(&mut self, depth: usize) -> Option<String> {
        let form = self.below(if self.scope.trips >= LONGEST { 14 } else { 4 });
        let trips = self.scope.trips / if form < 4 { SHORT } else { LONGEST };
        let (list, label) = (self.list(|_, _| true), self.name("'l"));
        if trips == 0 || form >= 7 && list.is_none() {
            return None;
        }
        let block = self.block(depth, |this| {
            this.scope.trips = trips;
            let head = match (form, list) {
                (0 | 1, _) => this.constant_range(),
                (2, _) => this.counted(&label),
                (3, _) => return this.in_closure(),
                (7..11, Some((list, _))) => this.along(&list, &label),
                (11.., Some((list, element))) => this.over(&list, element),
                _ => {
                    let ty = this.scalar(Type::is_integer);
                    let range = this.one_of(RANGES).to_owned() + this.adapter(false);
                    let range = this.fill(&range, &ty, ByItself, 2);
                    format!("for {} in {range}", this.declare(&ty))
                }
            };
            this.scope.labels.push(label.clone());
            if head.starts_with("for") { format!("{label}: {head}") } else { head }
        });
        Some(if form == 3 { block + ");" } else { block })
    }

    /// In some programs, asks for some of the loops that start a line to be unrolled.
    pub fn with_hints(&mut self, text: &str) -> String {
        let (share, mut hinted) = (self.pick(&[0, 0, 40]), String::new());
        for line in text.split_inclusive('\n') {
            if ["for ", "while ", "'l"].iter().any(|start| line.starts_with(start))
                && self.chance(share)
            {
                hinted += &format!("#[unroll{}] ", self.one_of("; (1); (2); (2); (3); (4)"));
            }
            hinted += line;
        }
        hinted
    }

    /// Going back after `step_by` needs an exact length, which only some ranges have.
    fn adapter(&mut self, has_length: bool) -> &'static str {
        match self.one_of(ADAPTERS) {
            _ if self.dares() && self.chance(20) => ".step_by($Z & 3)",
            ".step_by(3).rev()" if !has_length => ".step_by(3)",
            adapter => adapter,
        }
    }

    fn counter(&mut self, list: &str) -> String {
        let name = self.declare(&USIZE);
        self.newest().indexes = Some(list.into());
        name
    }

    /// One that can be unrolled, and may count along an array.
    fn constant_range(&mut self) -> String {
        let (list, len) = match self.list(|it, _| matches!(it.ty, Type::Array(_, ..=SHORT))) {
            Some((Variable { name, ty: Type::Array(_, len), .. }, _)) => (name, len),
            _ => (String::new(), self.below(SHORT + 1)),
        };
        let adapter = self.adapter(true);
        let adapter = self.fill(adapter, &USIZE, ByItself, 1);
        format!("for {} in (0..{len}usize){adapter}", self.counter(&list))
    }

    /// A `while` or a `loop` that counts for itself.
    fn counted(&mut self, label: &str) -> String {
        let ty = self.scalar(Type::is_integer);
        let form = self.one_of(
            "let mut @ = $K & 3;\n~: while @ > 0 {\n@ -= 1;\n; \
             let mut @: # = 0;\n~: while @ < 4 && $B {\n@ += 1;\n; \
             let mut @ = $K & 15;\n~: loop {\nif @ == 0 { break }\n@ >>= 1;\n; \
             let mut @: # = $T & 7;\n~: while let (left § 2..) = @ {\n@ = left - 2;\n",
        );
        let name = self.name("v");
        let head = self.fill(&form.replace('@', &name).replace('~', label), &ty, ByContext, 2);
        self.scope.variables.push(Variable::new(name, ty));
        head
    }

    fn in_closure(&mut self) -> String {
        let count = self.fill("$K % 5", &USIZE, ByItself, 1);
        (self.scope.labels, self.scope.returns) = (Vec::new(), None);
        format!("repeat({count}, |{}|", self.counter(""))
    }

    /// By index.
    fn along(&mut self, list: &Variable, label: &str) -> String {
        let ranges = match self.dares() {
            true => "(0..=@.len()); (0..$Z & 15); (1..@.len() + 1)",
            false => {
                "(0..@.len()); (0..@.len()); ($Z & 3..@.len()); (0..@.len().min($Z)); (0..@.len() / 2)"
            }
        };
        let range = self.one_of(ranges).replace('@', &list.name);
        let adapter = self.adapter(!range.contains('='));
        let range = self.fill(&(range + adapter), &USIZE, ByItself, 2);
        let (name, len) = (self.counter(&list.name), format!("{}.len()", list.name));
        if self.chance(80) {
            return format!("for {name} in {range}");
        }
        let (next, step) = (self.name("n"), 1 + self.below(3));
        format!(
            "let mut {next} = 0;\n{label}: while {next} < {len} {{\nlet {name}: usize = {next};\n{next} += {step};\n"
        )
    }

    /// By element.
    fn over(&mut self, list: &Variable, element: Type) -> String {
        let adapter = self.adapter(true);
        let adapter = self.purely(|this| {
            this.lend(&list.name, true);
            this.fill(adapter, &USIZE, ByItself, 1)
        });
        let (mut pattern, mut source) = self.elements(list, element);
        source += &adapter;
        let others = |it: &Variable, _: &Type| it.name != list.name && !pattern.ends_with(&it.name);
        if let Some((other, element)) = self.list(others).filter(|_| self.chance(35)) {
            let (second, elements) = self.elements(&other, element);
            (pattern, source) =
                (format!("({pattern}, {second})"), format!("{source}.zip({elements})"));
        }
        if self.chance(40) {
            pattern = format!("({}, {pattern})", self.counter(&list.name));
            source += self.one_of(".enumerate(); .enumerate(); .enumerate().rev()");
        }
        format!("for {pattern} in {source}")
    }

    /// A pattern and an iterator.
    fn elements(&mut self, list: &Variable, element: Type) -> (String, String) {
        let (is_mutable, name) = (list.is_mutable && self.chance(60), self.name("v"));
        self.lend(&list.name, is_mutable);
        let (sign, method, is_reference) = match self.below(3) {
            _ if is_mutable => ("", "iter_mut()", true),
            0 => ("", "iter()", true),
            1 => ("&", "iter()", false),
            _ => ("", "iter().copied()", false),
        };
        let variable = Variable { is_reference, is_mutable, ..Variable::new(&name, element) };
        self.scope.variables.push(variable);
        (format!("{sign}{name}"), format!("{}.{method}", list.name))
    }
}
