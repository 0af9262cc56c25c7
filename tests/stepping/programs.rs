//! Random kernels that keep the rules of collectives, in ways that are hard to prove.

use cudarun_tests::random::Random;

use crate::compiled::INPUTS;

/// The threads that agree on a value, or that make the same calls.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Group {
    Thread,
    Part,
    Warp,
    Block,
}

const GROUPS: [Group; 4] = [Group::Thread, Group::Part, Group::Warp, Group::Block];

/// A thread's `a` depends on all that it has done. `i` and its like count the rounds of loops.
struct Writer {
    random: Random,
    /// For each open loop: who is in it together, and whether it may be left early.
    loops: Vec<(Group, bool)>,
    may_return: bool,
    may_lock: bool,
}

pub fn program(seed: u64) -> String {
    let mut random = Random(seed);
    let (may_return, may_lock) = (random.below(2) == 0, random.below(4) == 0);
    let mut writer = Writer { random, loops: Vec::new(), may_return, may_lock };
    let (first, last) = (writer.body(Group::Block, 3), writer.tail());
    format!(
        "let (mut a, id) = (t + 1, b * block::dim().x + t);
        let (s, lock) = (shared::<[u32; 128]>(), shared::<u32>());
        {first}{last}y[id as usize] = a;"
    )
}

impl Writer {
    fn value(&mut self, group: Group) -> String {
        let counters = self.loops.iter().enumerate().filter(|it| it.1.0 >= group && it.1.1);
        let mut all: Vec<_> = counters.map(|(depth, _)| format!("i{depth}")).collect();
        all.extend(["n", "b", "2"].map(String::from));
        let own = match group {
            Group::Thread => *self.random.pick(&["t", "(a >> 3)"]),
            Group::Part => "t / 8",
            Group::Warp => "t / 32",
            Group::Block => "n",
        };
        let sum = format!("({own} + {})", self.random.pick(&all));
        // Nothing writes `z`, but the compiler cannot be sure of that.
        match self.random.below(4) {
            0 => format!("x[{sum} as usize % {INPUTS}]"),
            1 => format!("atomic::load(&mut z[{sum} as usize % {INPUTS}])"),
            _ => sum,
        }
    }

    fn condition(&mut self, group: Group) -> String {
        let (value, period) = (self.value(group), 2 + self.random.below(3));
        format!("{value} % {period} {} 0", self.random.pick(&["==", "!="]))
    }

    /// Mostly the same, and never a wider one.
    fn within(&mut self, group: Group) -> Group {
        let other = *self.random.pick(&GROUPS);
        if other < group && self.random.below(2) == 0 { other } else { group }
    }

    fn collective(&mut self, group: Group) -> String {
        let calls: &[&str] = match self.within(group) {
            Group::Thread => &["a >> 7", "x[(a >> 2) as usize % 64]"],
            Group::Part => &[
                "warp::part::<8>().sum(a >> 8)",
                "warp::part::<4>().shuffle_xor(a, 1)",
                "warp::part::<8>().ballot(a & 4 == 0)",
                "warp::part::<2>().shuffle(a, a >> 1)",
                "{ warp::part::<8>().sync(); 1 }",
            ],
            Group::Warp => &[
                "warp::sum(a >> 8)",
                "warp::ballot(a & 8 == 0)",
                "warp::shuffle(a, a >> 5)",
                "warp::shuffle_up(a as f32, 3) as u32",
                "warp::shuffle_down(a, 5)",
                "warp::prefix_sum(a >> 8)",
                "warp::match_any(a >> 4 & 3)",
                "warp::match_any(u64::from(a >> 4 & 3) << 31)",
                "{ warp::sync(); 2 }",
            ],
            Group::Block => &[
                "block::count(a & 2 == 0)",
                "block::sum(a >> 12)",
                "block::prefix_sum(a >> 12)",
                "{ s[t as usize] = a; block::sync(); let v = s[(t as usize + 33) % 128]; block::sync(); v }",
            ],
        };
        let call = *self.random.pick(calls);
        // What a thread wrote before it returned is not published.
        let call =
            if self.may_return && call.contains("s[") { "{ block::sync(); 3 }" } else { call };
        format!("a = a.wrapping_mul(31).wrapping_add({call});")
    }

    fn body(&mut self, group: Group, depth: u32) -> String {
        (0..1 + self.random.below(3)).map(|_| self.statement(group, depth) + "\n").collect()
    }

    fn inside_loop(&mut self, open: (Group, bool), depth: u32) -> String {
        self.loops.push(open);
        let body = self.body(open.0, depth - 1);
        self.loops.pop();
        body
    }

    fn statement(&mut self, group: Group, depth: u32) -> String {
        let (inner, label) = (self.within(group), self.loops.len());
        match self.random.below(if depth == 0 { 8 } else { 14 }) {
            0 if self.may_return => {
                let who = *self.random.pick(&GROUPS[..3]);
                format!("if {} % 5 == 0 {{ y[id as usize] = a; return; }}", self.value(who))
            }
            1 => "assert!(id != victim || a % 3 == 0, \"{a}\");".to_owned(),
            2 if self.may_lock => {
                let (lock, sum) =
                    *self.random.pick(&[("lock", "b as usize"), ("&mut sums[3]", "2")]);
                format!(
                    "if t % 11 == 0 {{ while atomic::compare_and_swap({lock}, 0, 1) != 0 {{}}
                    sums[{sum}] = sums[{sum}].wrapping_add(a); grid::fence(); atomic::store({lock}, 0); }}"
                )
            }
            3 => {
                // All who are in a loop together must leave it together.
                let from = self.random.below(label + 1);
                match self.loops.get(from) {
                    Some(&(all, _)) if all == group && self.loops[from..].iter().all(|it| it.1) => {
                        let (condition, word) =
                            (self.condition(all), *self.random.pick(&["break", "continue"]));
                        format!("if {condition} {{ a ^= 5; {word} 'l{from}; }}")
                    }
                    _ => self.collective(group),
                }
            }
            8 | 9 => {
                let (condition, body) = (self.condition(inner), self.body(inner, depth - 1));
                let otherwise = if self.random.below(2) == 0 {
                    self.body(inner, depth - 1)
                } else {
                    String::new()
                };
                format!("if {condition} {{\n{body}}} else {{\n{otherwise}}}")
            }
            10..=12 => {
                let (count, body) = (self.value(inner), self.inside_loop((inner, true), depth));
                format!("'l{label}: for i{label} in 0..{count} % 4 {{\n{body}}}")
            }
            13 => {
                // Each thread runs the body twice, in rounds of its own.
                let body = self.inside_loop((group, false), depth);
                format!(
                    "{{ let (mut left, mut round) = (2, t);
                    while left > 0 {{ round += 1; if round % 3 == 0 {{\n{body}left -= 1; }} a ^= round; }} }}"
                )
            }
            _ => self.collective(group),
        }
    }

    /// Those that skip the last calls are about to end, so any of them may.
    fn tail(&mut self) -> String {
        self.may_return = true;
        let (value, first, second) = (
            self.value(Group::Thread),
            self.collective(Group::Block),
            self.collective(Group::Block),
        );
        match self.random.below(4) {
            0 => format!("if {value} % 3 != 0 {{ {first} {second} }}\n"),
            1 => format!("for _ in 0..{value} % 4 {{ {first} {second} }}\n"),
            _ => String::new(),
        }
    }
}
