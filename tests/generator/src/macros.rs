//! Macros whose variables have the names of the program's own, and a constant from outside the module.

use crate::scope::Generator;
use crate::scope::Typed::ByItself;
use crate::types::Type;

/// What a program calls the constant. It gets the program's seed after it.
pub const OUTSIDE: &str = "OUTSIDE_";

/// Each takes one or more values of type `u64`, and gives one. `run` has parameters called `n` and `t`.
const RULES: [&str; 4] = [
    "($e:expr) => { $e }; ($e:expr, $($rest:expr),+) => {{ let n = $e; n.rotate_left(5) ^ NAME!($($rest),+) }}",
    "($($e:expr),+) => {{ let mut t = 1u64; $(t = t.wrapping_mul(31).wrapping_add($e);)+ t }}",
    "(@[$($v:ident)*]) => { 0u64 $(^ $v >> 1)* }; (@[$($v:ident)*] $e:expr $(, $rest:expr)*) => {{ let t = $e; \
     NAME!(@[$($v)* t] $($rest),*) }}; ($($all:tt)+) => { NAME!(@[] $($all)+) }",
    "($($e:expr),+) => { match [$($e),+] { [n @ (0 | 1), ..] => n, [.., t] => !t } }",
];

impl Generator {
    /// A statement that declares what a macro makes of some values.
    pub fn macro_call(&mut self) -> String {
        let (word, name) = (Type::Scalar("u64"), self.name("m"));
        let rules = self.pick(&RULES).replace("NAME", &name);
        let mut arguments = Vec::new();
        for _ in 0..=self.below(3) {
            let argument = self.pick(&["$I as u64", "$K", "$Z as u64 ^ $T", "super::@"]);
            arguments.push(self.fill(&argument.replace('@', OUTSIDE), &word, ByItself, 2));
        }
        let (arguments, variable) = (arguments.join(", "), self.declare(&word));
        format!("macro_rules! {name} {{ {rules} }}\nlet {variable} = {name}!({arguments});")
    }
}
