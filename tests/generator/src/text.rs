//! Characters and strings, function pointers, and a message that shows a derived `Debug`.

use crate::scope::Generator;
use crate::scope::Typed::ByItself;
use crate::types::U32;

const STRINGS: [&str; 6] = ["", "a", "one two", " é,€ ", "𝄞x,,y", "Zz9\n"];

/// Each is a `u32`, from a `char` named `c`, two strings named `s` and `r`, and the number `x`.
const STEPS: [&str; 12] = [
    "c as u32 ^ c.len_utf8() as u32",
    "c.to_digit(x % 35 + 2).unwrap_or(x)",
    "match c { 'a'..='z' => 1, '0'..='9' | ' ' => 2, '\\u{80}'.. => x, _ => 3 }",
    "(c.to_ascii_uppercase()..'e').step_by(3).count() as u32",
    "s.chars().nth(x as usize % 4).map_or(x, u32::from)",
    "s.char_indices().rev().fold(x, |sum, (at, it)| sum.rotate_left(at as u32) ^ it as u32)",
    "s.bytes().map(u32::from).sum::<u32>() ^ x",
    "s.cmp(r) as u32 ^ (s == r) as u32",
    "s.get(x as usize % 5..).map_or(9, |it| it.trim().len() as u32)",
    "s.find(c).or(s.rfind(r)).unwrap_or(99) as u32",
    "s.split(',').map(|it| it.len() as u32).fold(x, |sum, len| sum.wrapping_mul(3) ^ len)",
    "match s { \"\" => x, \"a\" | \"one two\" => 5, _ => c.is_whitespace() as u32 }",
];

impl Generator {
    /// A statement that runs a few steps, each chosen at run time through a pointer.
    pub fn text(&mut self) -> String {
        let strings = [(); 3].map(|()| self.pick(&STRINGS));
        let steps: Vec<_> =
            (0..2 + self.below(3)).map(|_| format!("|c, s, r, x| {}", self.pick(&STEPS))).collect();
        let (count, steps, holder) =
            (steps.len(), steps.join(",\n"), self.one_of("const STEPS; static STEPS; let STEPS"));
        let mut code = format!(
            "{holder}: [fn(char, &str, &str, u32) -> u32; {count}] = [\n{steps}];\nlet words = {strings:?};\n"
        );
        code += &self.fill(
            "let (mut x, rounds): (u32, usize) = ($W, $Z % 4 + 1);\n",
            &U32,
            ByItself,
            2,
        );
        code += &format!(
            "for round in 0..rounds {{\nlet c = char::from_u32(x % {}).unwrap_or('?');\n\
             x ^= STEPS[(x as usize ^ round) % {count}](c, words[x as usize % 3], words[round % 3], x);\n}}\n",
            self.one_of("128; 300; 0x11000")
        );
        if self.dares() {
            code += "#[derive(Debug)]\nenum Fault { Odd { x: u32, word: &'static str }, Small(Option<u8>) }\n\
                     x = match x % 4 { 1 => Err(Fault::Odd { x, word: words[1] }), 2 => Err(Fault::Small(x.try_into().ok())), _ => Ok(x) }.unwrap();\n";
        }
        format!("let {} = {{\n{code}x\n}};", self.declare(&U32))
    }
}
