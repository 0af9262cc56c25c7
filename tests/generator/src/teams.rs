//! Programs whose threads work together, through shared memory, shuffles, votes, reductions and scans, while some of
//! them return early.
//!
//! None has a race or a panic. The host runs the same text, with a model of the collectives.

use crate::scope::Generator;

/// `@` is a `u32` of this thread's, and `~::` is `part.`, `warp::` or `block::`. Floats are small whole numbers, whose sums are exact.
const COLLECTIVES: &str = "~::sum(@); ~::min(@); ~::max(@); ~::max(@ as i32) as u32; ~::min(@ as i32) as u32; \
    (~::sum((@ as u64) << 9) >> 16) as u32; (~::min(-(@ as i64) * 77) >> 8) as u32; ~::sum((@ & 255) as f32) as u32; \
    ~::max((@ & 255) as f64 - 99.5) as i32 as u32; ~::prefix_sum(@); ~::prefix_sum((@ & 63) as f32) as u32; \
    ~::reduce(@, |p, q| p ^ q); ~::reduce(@, |p, q| p | q); ~::reduce(@, |p, q| p & q); ~::reduce(@ | 1, |p, q| p * q); \
    ~::reduce(@ as u8, |p, q| p + q) as u32; ~::reduce(@ as i16, |p, q| p.max(q)) as u32; \
    ~::scan(@, |p, q| p + q); ~::scan(@, |p, q| if q & 3 == 0 { q } else { p }); \
    ~::scan([@ | 1, t], |p, q| [p[0] * q[0], p[1] * q[0] + q[1]])[1]; ~::any(?) as u32; ~::all(?) as u32; \
    ~::reduce((@ & 15, t), |p, q| if q > p { q } else { p }).1; ~::reduce((@ as u8, t as u64), |p, q| (p.0 + q.0, p.1 + q.1)).0 as u32; \
    ~::reduce(?.then_some(@), |p, q| p.max(q)).unwrap_or(5); ~::scan((?, @), |p, q| (p.0 | q.0, if q.0 { q.1 } else { p.1 + q.1 })).1; \
    (~::sum((@ as u128) << 50) >> 60) as u32; ~::sum(1u32); ~::all(true) as u32";

const SHUFFLES: &str = "warp::shuffle(@, $); warp::shuffle_up(@, $); warp::shuffle_down(@, $); warp::shuffle_xor(@, $); \
    warp::shuffle_xor(@ as i8, $) as u32; (warp::shuffle_down((@ as u64) << 20, $) >> 24) as u32; \
    warp::shuffle([@ as u16, t as u16, 7], $)[1] as u32; warp::ballot(?); warp::ballot(true); \
    warp::shuffle_xor((?, @ as i16, t), $).1 as u32; warp::ballot(?).count_ones(); warp::shuffle(@, warp::ballot(?).trailing_zeros())";

/// `^` is a variable, and `$` a small number.
const VALUES: &str = "^; ^; ^; t; n; warp::lane(); (^ + ^); (^ * 0x9e37_79b9); (^ >> $); (^ ^^ t); (^ & 7); \
    a[t as usize]; a[^ as usize % a.len()]; a[(n + $) as usize]; block::idx().x; ^.min(^)";

const TESTS: &str = "^ & 1 == 0; ^ % 5 == 1; ^ < ^; t < n * 8; t % 32 == 0; t == $; t >= 32; t < 32; t % 3 != 0; \
    warp::lane() > $; n > 5; t + 1 == T";

/// Each gives the threads slots of their own, below `2 * T`.
const SLOTS: &str = "t; t; t; T - 1 - t; 2 * t; 2 * t + 1; t + T; (t + n) % T";

const READS: &str =
    "t; (t + 1) % T; T - 1 - t; t / 2; 2 * t + 1; t + T; 0; ^ % (2 * T); n % T; t ^^ 1";

const MEMORIES: [&str; 3] = ["first", "second", "x"];

/// What the threads have done to a memory since the last barrier.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Reads,
    OwnSlots(&'static str),
    Atomics(&'static str),
}

/// Which threads come to a place together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Together {
    Part,
    Warp,
    Block,
}

struct Team<'g> {
    random: &'g mut Generator,
    uses: [Option<Use>; 3],
}

impl Generator {
    /// A body that has the slices `a` and `x`, `n`, and the constant `T`, which is the size of the block.
    pub fn teamwork(&mut self) -> String {
        let count = 3 + self.below(4);
        let width = self.pick(&[1, 2, 4, 8, 8, 16, 16, 32]);
        let tile = self.one_of("u32; u32; u8; u16; u64");
        let body = Team { random: self, uses: [None; 3] }.statements(count, 2, Together::Block);
        format!(
            "let t = (thread::idx().z * block::dim().y + thread::idx().y) * block::dim().x + thread::idx().x;
let (mut first, mut second) = (shared::<[u32; 2 * T as usize]>(), shared::<[{tile}; 2 * T as usize]>());
let (base, me) = (2 * T * block::idx().x, (T * block::idx().x + t) as usize);
let (part, own_part) = (warp::part::<{width}>(), t / {width});
let (mut v0, mut v1, mut v2) = (a[me], t * 7 + n, 1u32);\n{body}{LEAVE}\n"
        )
    }
}

const LEAVE: &str = "seen[me] = (v0 * 31 + v1) * 31 + v2;";

impl Team<'_> {
    /// One of `templates`, with its holes filled. `^^` is the operator.
    fn fill(&mut self, templates: &'static str) -> String {
        let mut text = String::new();
        for sign in
            self.random.one_of(templates).replace("^^", "§").replace("p ^ q", "p § q").chars()
        {
            text += &match sign {
                '@' => self.fill(VALUES),
                '?' => format!("({})", self.fill(TESTS)),
                '^' => format!("v{}", self.random.below(3)),
                '$' => format!("{}u32", self.random.pick(&[0, 1, 1, 2, 3, 8, 16, 31, 33])),
                '§' => "^".into(),
                _ => sign.into(),
            };
        }
        text
    }

    /// A barrier, unless no memory needs one.
    fn settle(&mut self) -> &'static str {
        match std::mem::take(&mut self.uses) {
            [None, None, None] => "",
            _ => "block::sync();\n",
        }
    }

    fn statements(&mut self, count: usize, depth: usize, together: Together) -> String {
        (0..count).map(|_| self.statement(depth, together) + "\n").collect()
    }

    fn statement(&mut self, depth: usize, together: Together) -> String {
        let is_block = together == Together::Block;
        let scope = match self.narrower(together) {
            Together::Part => "part.",
            Together::Warp => "warp::",
            Together::Block => "block::",
        };
        match self.random.below(if depth == 0 { 14 } else { 19 }) {
            0..3 => self.fill("^ += ; ^ = ") + &self.fill(COLLECTIVES).replace("~::", scope) + ";",
            3 if is_block => self.fill("^ += block::count(?);; ^ += block::count(true);"),
            3 if together == Together::Warp => {
                self.fill("^ += warp::match_any(@ & 3);; ^ = warp::match_any((@ as u64) << 62);")
            }
            4..10 if is_block => self.access(),
            3..12 => {
                let shuffle = self.fill(SHUFFLES).replace("warp::", &scope.replace("block", "warp"));
                self.fill("^ += ; ^ = ") + &shuffle + ";"
            }
            12 => self.fill(
                "if ? { ^ = @ * 3 }; for i in 0..@ % 5 { ^ = ^ * 3 + a[(t + i) as usize] }; ^ -= @;",
            ),
            // The threads that stay must be able to see what one that leaves has written.
            13 => {
                let barrier = if is_block { self.settle() } else { "" };
                format!("{barrier}if {} {{\n{LEAVE}\nreturn;\n}}", self.fill("?; ? && ?; ? && ?"))
            }
            _ => self.control(depth, together),
        }
    }

    fn access(&mut self) -> String {
        let memory = self.random.below(3);
        let (name, last) = (MEMORIES[memory], self.uses[memory]);
        let wanted = match (self.random.below(7), last) {
            (0, Some(last)) => last,
            (1, _) if memory != 1 => {
                Use::Atomics(self.random.one_of("add; add; max; min; xor; or"))
            }
            (0..4, _) => Use::OwnSlots(self.random.one_of(SLOTS)),
            _ => Use::Reads,
        };
        let barrier = if last.is_some_and(|last| last != wanted) { self.settle() } else { "" };
        self.uses[memory] = Some(wanted);
        let (index, form) = match wanted {
            Use::Reads => (self.fill(READS), self.fill("^ += # as u32;; ^ = # as u32;")),
            Use::OwnSlots(slot) => (
                slot.into(),
                self.fill("# = @ as _;; # = @ as _;; # = (# as u32 + @) as _;; ^ += # as u32;"),
            ),
            Use::Atomics(operation) => {
                (self.fill(READS), format!("atomic::{operation}(&mut #, {});", self.fill(VALUES)))
            }
        };
        let base = if name == "x" { "base + " } else { "" };
        let access = form.replace('#', &format!("{name}[({base}({index})) as usize]"));
        match self.random.chance(30) {
            true => format!("{barrier}if {} {{ {access} }}", self.fill(TESTS)),
            false => format!("{barrier}{access}"),
        }
    }

    fn narrower(&mut self, than: Together) -> Together {
        than.min(self.random.pick(&[
            Together::Part,
            Together::Warp,
            Together::Block,
            Together::Block,
        ]))
    }

    /// A branch or a loop that a block, a warp or a part of one takes together.
    fn control(&mut self, depth: usize, outer: Together) -> String {
        let inner = self.narrower(outer);
        let head = self.fill(match inner {
            Together::Part => {
                "if own_part % 2 == n % 2 {; if part.any(?) {; for _ in 0..own_part % 3 {; \
                 for _ in 0..part.max(@ % 4) {; for _ in 0..5 {\nif part.all(?) { break }"
            }
            Together::Warp => {
                "if t / 32 == n % 2 {; if t < 32 {; if warp::any(?) {; for _ in 0..t / 32 + 1 {; \
                 for _ in 0..warp::max(@ % 4) {; for _ in 0..5 {\nif warp::all(?) { break }"
            }
            Together::Block => {
                "if n % 2 == 0 {; if block::idx().x == 1 {; if block::any(?) {; for _ in 0..3 {; \
                 for i in 0..n {\n^ += a[(i + t) as usize];; for i in 0..n {\nif a[i as usize] % 4 == 0 { break }; \
                 for i in (0..4).rev() {\n^ += warp::shuffle_xor(^, 1 << i);; for _ in 0..4 {\nif block::count(?) < 2 { break }"
            }
        });
        // Each round starts as the first does, with no access still open.
        let is_block = inner == Together::Block;
        let (before, count) =
            (if outer == Together::Block { self.settle() } else { "" }, 1 + self.random.below(3));
        let body = self.statements(count, depth - 1, inner);
        format!("{before}{head}\n{body}{}}}", if is_block { self.settle() } else { "" })
    }
}
