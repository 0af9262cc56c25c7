//! Loops over a slice that end when they find something, with indices of 32 bits too. Many would run off the slice if
//! they found nothing, so a check must not fail sooner than the loop would end.

use crate::scope::Generator;
use crate::scope::Typed::ByItself;
use crate::types::Type;

/// `@` is the slice, `?` a test of the element `it`, and `~` what else a round does. `i` and `len` are `#`s. `end` may be
/// past `len`, and `from` is at most `len`.
const LOOPS: [&str; 14] = [
    "while i < end {\nlet it = @[i as usize];\nif ? { break }\n~\ni += 1;\n}",
    "while i < end {\nlet it = @[i as usize];\n~\ni += 2;\nif ? { break }\n}",
    "for j in from..end {\ni = j;\nlet it = @[j as usize];\n~\nif ? { break }\n}",
    "for j in (from..end).rev() {\nlet it = @[(end - 1 - j) as usize];\nif ? { i = j;break }\n~\n}",
    "for j in 0..16 as # {\nif j >= end { break }\nlet it = @[j as usize];\nif ? { continue }\n~\ni += 1;\n}",
    "for j in 0..@.len() {\nlet it = @[j];\nif ? { break }\n~\ni += 1;\n}",
    "while i > 0 && { let it = @[(i - 1) as usize];!(?) } {\ni -= 1;\nlet it = @[i as usize];\n~\n}",
    "for _ in 0..20 {\nlet it = @[i as usize % @.len()];\nif ? { break }\n~\ni = (i + 1) % end.max(1);\n}",
    "while i < end {\nlet it = @[i as usize];\n~\ni = 2 * i + 1 + (?) as #;\n}",
    "let mut high = end;\nwhile i < high {\nlet middle = i + (high - i) / 2;\nlet it = @[middle as usize];\n\
     if ? { high = middle } else { i = middle + 1 }\n}",
    "for d in -2i32..=2 {\nlet j = from as i32 + d;\nif j < 0 || j >= end as i32 { continue }\n\
     let it = @[j as usize];\nif ? { break }\n~\n}",
    "for d in -3i32..3 {\nlet it = @[(from as i32 + d).clamp(0, (end as i32 - 1).max(0)) as usize];\n~\n}",
    "'rows: for row in 0..end / 3 {\nfor col in 0..3 {\ni = row * 3 + col;\nlet it = @[i as usize];\n\
     if ? { if col == 1 { break 'rows }\nbreak }\n~\n}\n}",
    "i = @[from as usize..].iter().position(|&it| { sum = sum * 3 + 1;? }).map_or(end, |at| at as #);",
];

impl Generator {
    pub fn search(&mut self) -> Option<String> {
        let may_loop = self.scope.trips >= crate::loops::LONGEST;
        let (list, element) = self.list(|_, it| may_loop && it.is_number())?;
        let index = Type::Scalar(self.one_of("u32; u32; i32; i32; usize; u16; i64"));
        let form = self.pick(&LOOPS);
        let end = match self.dares() || self.dares() {
            true => self.one_of("len + 1; len + $n; 24; len - 1"),
            false => self.one_of("len; len; len.min($K & 31); len / 2"),
        };
        // An end that has wrapped around must not make the loop a long one.
        let head = format!(
            "let len = @.len() as #;\nlet (end, from): (#, #) = (({end} as #).min(200), ($K & 7).min(len));"
        );
        let head = self.fill(&head.replace('@', &list.name), &index, ByItself, 1);
        let key = self.expression(&element, ByItself, 1);
        let test = self.one_of(
            "it == key; it > key; it < key; it as u32 & 7 == 3; it as u32 > sum; sum & 15 == 5",
        );
        let mut work = self.one_of("sum = sum * 31 + it as u32;; sum += 1;; ").to_owned();
        if let Some((to, ty)) =
            self.list(|it, ty| it.is_mutable && ty.is_number()).filter(|_| self.chance(50))
        {
            let place =
                if self.dares() { "i as usize" } else { "(sum as usize + i as usize) % @.len()" };
            work += &format!("let at = {place};@[at] += it as {ty};{}", self.tick())
                .replace('@', &to.name);
        }
        let body = form.replace('@', &list.name).replace('#', &index.to_string());
        let body = body.replace('?', test).replace('~', &work);
        let result = self.declare(&Type::Tuple(vec![index, crate::types::U32]));
        Some(format!(
            "let {result} = {{\n{head}\nlet (key, mut i, mut sum) = ({key}, from, 9u32);\n{body}\n(i, sum)\n}};"
        ))
    }
}
