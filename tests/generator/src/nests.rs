//! Loop nests as numeric kernels have them, with plain bodies and indices that are sums of counters.
//! Most of the passes look for these, and freer programs seldom have them.

use crate::scope::Generator;
use crate::scope::Typed::ByContext;
use crate::types::Type;

/// The ranges of `i` and `j`, and indices that stay below `m` in them. `cols` is from 1 to 4. In the last five,
/// the arguments decide whether the indices are in bounds, which the host then tests at the launch.
const SHAPES: [(&str, Option<&str>, &str); 17] = [
    ("0..m", None, "i; i; m - 1 - i; i / 2; 0"),
    ("t as #..m", None, "i; i - t as #; m - 1"),
    ("0..m / 2", None, "2 * i; 2 * i + 1; i + m / 2; i"),
    ("1..m.max(1) - 1", None, "i - 1; i; i + 1"),
    ("1..=m", None, "i - 1; m - i"),
    ("0..n as #", None, "i; i % cols; i & 3"),
    ("0..48", None, "i & 3; i % m; i / 16; i.min(m - 1)"),
    ("#::MAX - m..#::MAX", None, "#::MAX - 1 - i; i + m - #::MAX; (i - #::MAX) + m"),
    ("0..m / cols", Some("0..cols"), "i * cols + j; j * (m / cols) + i; i; j"),
    ("0..m / 4", Some("0..4"), "4 * i + j; 4 * i + 3 - j; i; j"),
    ("0..m", Some("0..=i"), "i; j; i - j"),
    ("0..cols", Some("i..m"), "j; j - i; m - 1 - j"),
    ("0..n as # / 2", None, "i; i + t as #; 2 * i; n as # / 2 - 1 - i; i + cols - 1"),
    ("0..n as # / 4", Some("0..cols"), "i * cols + j; t as # * cols + j; j * 2 + i; (i + j) / 2"),
    ("t as #..n as # / 2", None, "i; i - t as #; i + 1; i - 1; i.max(1) - 1"),
    ("0..2", Some("0..n as # / 3"), "i + j; i * j; j + 1 - i; (j + 7) % (n as # + 1)"),
    ("0..cols", None, "i; i + s as #; i + s as # % 4; i * (s as # & 3); (i + s as #).min(3)"),
];

const ADAPTERS: &str = "; ; ; ; .rev(); .step_by(2); .step_by(cols as usize); .take(n); .skip(1)";

struct Nest {
    target: &'static str,
    source: &'static str,
    /// The target's element.
    element: Type,
    indices: &'static str,
}

impl Generator {
    /// `types` are the elements of `a`, `b`, `x` and `y`, which all have casts.
    pub fn nest(&mut self, types: &[Type]) -> String {
        let (target, element) = self.pick(&[("x", types[2].clone()), ("y", types[3].clone())]);
        let source = self.pick(&["a", "b", "x", "y"]);
        let (outer, inner, indices) = self.pick(&SHAPES);
        let nest = Nest { target, source, element, indices };
        let counter = self.one_of("usize; usize; usize; u32; u32; i32; i32; i64; u8");

        let mut text = format!(
            "{{\nlet (m, cols) = ({target}.len().min({source}.len()) as #, (n % 4 + 1) as #);
const TABLE: [{element}; 8] = {};\nlet (mut sum, mut own) = (s as {element}, [1 as {element}; 4]);\n",
            self.literal(&Type::Array(nest.element.clone().into(), 8), ByContext),
            element = nest.element,
        );
        text += &self.head("i", outer);
        text += &inner.map_or_else(String::new, |range| self.head("j", range));
        for _ in 0..=self.below(3) {
            text += &(self.step(&nest) + "\n");
        }
        text += if inner.is_some() { "}\n}\n" } else { "}\n" };
        text += &self.observe(
            "(sum, own)",
            &Type::Tuple(vec![nest.element.clone(), Type::Array(nest.element.into(), 4)]),
        );
        text.replace('#', counter) + "}\n"
    }

    fn head(&mut self, name: &str, range: &str) -> String {
        let range = if self.dares() && !range.contains(['=', 'X']) {
            range.replace("..", "..=")
        } else {
            range.into()
        };
        let range = format!("(0 as # + {range}){}", self.one_of(ADAPTERS));
        match self.below(8) {
            0 => format!("for ({name}, _) in {range}.zip(a) {{\n"),
            _ => format!("for {name} in {range} {{\n"),
        }
    }

    fn offset(&mut self, nest: &Nest) -> String {
        let miss = if self.dares() { self.one_of(" + 1;  - 1;  + cols;  + t as #") } else { "" };
        format!("({}{miss}) as usize", self.one_of(nest.indices))
    }

    fn load(&mut self, nest: &Nest) -> String {
        let form = self.one_of(
            "?[@]; ?[@]; ?[@]; ~[@]; ~[?[@] as usize % ~.len()]; b[?[@] as usize & 1]; own[@ % 4]; \
             TABLE[@ & 7]; sum; (if @ + 1 < ?.len() { ?[@ + 1] } else { 1 as _ }); \
             ?.get(@ + 2).map_or(?[0], |it| *it)",
        );
        let form = form.replace('?', nest.source).replace('~', nest.target);
        format!("({} as {})", form.replace('@', &format!("({})", self.offset(nest))), nest.element)
    }

    fn step(&mut self, nest: &Nest) -> String {
        let [first, second, third] = [(); 3].map(|()| self.load(nest));
        let value = match self.below(4) {
            0 => first,
            1 => format!("{first} - {second}"),
            2 if nest.element.is_integer() && self.dares() => format!("{first} / {second}"),
            _ => format!("{first} * {second} + {third}"),
        };
        let form = self.one_of(
            "~[@] = ?; ~[@] = ?; ~[@] += ?; ~[0] += ?; sum += ?; sum += ?; own[@ % 4] += ?; \
             if ? > sum { ~[@] = sum }; if @ + 3 < ~.len() { ~[@ + 3] = ? }; \
             if ? == sum { break }; if ? < sum { continue }",
        );
        let form = form.replace('~', nest.target).replace('@', &format!("({})", self.offset(nest)));
        format!("{};{}", form.replace('?', &value), self.tick())
    }
}
