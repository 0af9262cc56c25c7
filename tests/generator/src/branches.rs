//! Short branches that some pass merges, or replaces by selections.

use crate::scope::Generator;
use crate::scope::Typed::ByItself;
use crate::types::{Type, U32};

/// `@` is a slice, and `~` stores `v` in element `at` of another or the same. `p` and `q` are `#`s.
const FORMS: [&str; 12] = [
    "let (base, end) = (p as usize % 4 * 4, @.len() - $n / 7);\nfor k in 0..4 + $n / 6 {\n\
     if base + k < end { sum = sum * 3 + @[base + k] as u32 }\n}",
    "let (base, end) = ((p & 12) as #, (@.len() + $n / 7) as #);\nfor k in 0..4 {\n\
     if base + k >= end { break }\nlet (at, v) = ((base + k) as usize, sum + k as u32);~\n}",
    "let base = (q as usize & 1) * 8;\nfor k in (0..8).rev() {\nif base + k < @.len() {\n\
     let (at, v) = (base + k, @[base + k] as u32 + 1);~\n} else { sum += 1 }\n}",
    "let at = q as usize;\nif p & 1 == 0 { let v = @[p as usize % @.len()] as u32;~\nsum += 1 }\n\
     else if p > q { let v = sum * 3;~ } else { let v = @[0] as u32;~\nsum *= 2 }",
    "if p < q { let (at, v) = (p as usize, sum);~ } else { let (at, v) = (p as usize + $n / 6, q as u32);~ }",
    "let (mut i, mut mark) = (0, None);\nfor round in 0..@.len() as u32 {\nmatch @.get(i) {\n\
     Some(&it) if it as u32 & 3 == round & 3 => (i, mark) = (i + 1, Some(i)),\n\
     Some(&it) if it as u32 > sum => i += 2,\n_ => { let Some(at) = mark else { break };\ni = at + (p & 1) as usize }\n}\n\
     sum += i as u32;\n}",
    "let mut i = p as usize & 3;\nfor round in 0..@.len() {\nlet step = if i < @.len() && @[i] as u32 & 1 == 1 { 1 }\n\
     else if round < @.len() && @[round] as u32 > sum { 2 } else if i > 5 { continue } else { 0 };\ni += step;sum += i as u32;\n}",
    "let mut i = 0;\n'outer: while i < @.len() {\nlet own = @[i] as u32 * sum;\nloop {\n\
     sum = sum * 3 + if i & 1 == 0 { sum ^ i as u32 } else { own };\ni += 1;\n\
     if i >= @.len() { break 'outer }\nif sum & 3 == 0 { continue 'outer }\n}\n}",
    "let (x, end) = (p as i32, q as i32);\nsum += (sum > 3 && 0 <= x && x < end) as u32 * 2 + (x + 1 < 0 || x + 1 >= end) as u32;",
    "sum += @[((p as i32).clamp(-2, $n) + 2 - $n / 8) as usize] as u32;",
    "let (a, b) = ((!p, q & 3, sum), (!(p ^ q & 1), p & 3, q as u32));\n\
     let best = if a.0 != b.0 { a.0 <= b.0 } else { (a.1, a.2) > (b.1, b.2) };\nsum += (if best { a } else { b }).2;",
    "let x = (p as u64) * 0x9e3779b97f4a7c15;\nsum += ((x << (56 + $n % 8) >> ($n * 4)) >> 29) as u32 + (((x >> $n) as u32 & 15) << $n);",
];

impl Generator {
    pub fn short_branches(&mut self) -> Option<String> {
        let may_loop = self.scope.trips >= crate::loops::LONGEST;
        let (list, _) = self.list(|_, it| may_loop && it.is_number())?;
        let (to, element) = self.list(|it, ty| it.is_mutable && ty.is_number())?;
        let ty = Type::Scalar(self.one_of("u32; u32; i32; usize; u8; i64"));
        let place = if self.chance(30) { "at" } else { "at % ?.len()" };
        let store = format!("?[{place}] = v as {element};{}", self.tick()).replace('?', &to.name);
        let form = self.pick(&FORMS).replace('~', &store).replace('@', &list.name);
        let body =
            self.fill(&format!("let (p, q, mut sum) = ($K, $K, 9u32);\n{form}"), &ty, ByItself, 1);
        Some(format!("let {} = {{\n{body}\nsum\n}};", self.declare(&U32)))
    }
}
