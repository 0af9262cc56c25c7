//! A whole program.

use crate::groups::Grouping;
use crate::items::GENERICS;
use crate::loops::LONGEST;
use crate::macros::OUTSIDE;
use crate::random::Random;
use crate::records::element_impl;
use crate::scope::{Generator, Variable};
use crate::types::{HALVES, Type, USIZE};

/// The elements of the slices `a`, `b`, `x` and `y`, and the type of `s`. There are only a few of these,
/// since the code that compares results is built once for each.
const SIGNATURES: [[&str; 5]; 10] = [
    ["f32", "f32", "f32", "u32", "f32"],
    ["u32", "i32", "u32", "i32", "u32"],
    ["u8", "i16", "u8", "i16", "i8"],
    ["i8", "u16", "u16", "i8", "u16"],
    ["u64", "i64", "i64", "u64", "i64"],
    ["f64", "i32", "f64", "i32", "f64"],
    ["f16", "f32", "f16", "f32", "u8"],
    ["bf16", "u32", "f32", "bf16", "i16"],
    ["usize", "f32", "usize", "f64", "i32"],
    ["i32", "u8", "isize", "u32", "usize"],
];

/// How many seeds each family of programs has. In order, they are code of every kind, loop nests, idioms that some
/// pass looks for, and threads that work together.
pub const FAMILY: u64 = 1_000_000;

const BLOCKS: [[usize; 3]; 10] = [
    [32, 1, 1],
    [64, 1, 1],
    [64, 1, 1],
    [96, 1, 1],
    [16, 4, 1],
    [8, 3, 2],
    [33, 1, 1],
    [48, 1, 1],
    [7, 1, 1],
    [1, 1, 1],
];

pub struct Program {
    /// How many threads a block has. Unless they work together, each has its own share of `x` and `y`.
    pub threads: usize,
    /// The passes that it is compiled without.
    pub without: String,
    /// The module `p{seed}`, and what else the test needs of it.
    pub source: String,
    /// An expression that compares it on `gpu`, as `case`.
    pub check: String,
}

impl Program {
    /// `passes` are the names of those that the compiler can leave out. They do not affect the code.
    pub fn new(seed: u64, passes: &[&str]) -> Self {
        let mut generator = Generator { random: Random(seed), ..Generator::default() };
        let without = Generator { random: Random(!seed), ..Generator::default() }
            .left_out(seed, passes)
            .join(",");
        let mut program = match seed / FAMILY {
            0..3 => Self::independent(seed, without, &mut generator),
            _ => Self::team(seed, without, &mut generator),
        };
        if program.source.contains(OUTSIDE) {
            let (name, value) = (format!("{OUTSIDE}{seed}"), generator.below(1 << 40));
            program.source =
                program.source.replace(OUTSIDE, &name) + &format!("const {name}: u64 = {value};\n");
        }
        program
    }

    fn independent(seed: u64, without: String, generator: &mut Generator) -> Self {
        let (family, mut signatures) = (seed / FAMILY, SIGNATURES.to_vec());
        signatures.retain(|types| family != 1 || !types.iter().any(|it| HALVES.contains(it)));
        let mut types = generator.pick(&signatures).map(Type::Scalar);
        let threads = generator.pick(&[1, 1, 3]);
        let (items, body) = match family {
            0 => generator.contents(&types),
            1 => generator.nests(&types),
            _ => generator.idioms(&mut types),
        };

        let [a, b, x, y, s] = &types;
        let params =
            format!("a: &[{a}], b: &[{b}], x: &mut [{x}], y: &mut [{y}], s: {s}, n: usize");
        let share = |name| match threads {
            1 => String::from(name),
            _ => format!("{{ let len = {name}.len() / {threads}; &mut {name}[t * len..][..len] }}"),
        };
        // It has its own random numbers, so that a seed's body is the same either way.
        let (launcher, Grouping { items: groups, params: taken, unpacking }) = match seed % 5 {
            4 => (
                "grouped",
                Generator { random: Random(seed << 32), ..Generator::default() }.grouping(&types),
            ),
            _ => ("launch", Grouping { params: params.clone(), ..Grouping::default() }),
        };
        let mut text = format!(
            "{items}{groups}pub fn run({params}, t: usize, tick: impl Fn()) -> u64 {{\nlet mut seen = 0u64;\n{body}seen\n}}
#[kernel(__without = {without:?})]\npub fn launch({taken}, seen: &mut [u64]) {{
{unpacking}let t = thread::index();\nseen[t] = run(a, b, {}, {}, s, n, t, || ());\n}}\n",
            share("x"),
            share("y"),
        );
        for (_, item) in GENERICS.iter().filter(|(sign, _)| text.contains(sign)).collect::<Vec<_>>()
        {
            text += &format!("{item}\n");
        }
        let text = generator.with_hints(&text.replace('§', "@"));
        let mut source = indented(&format!("#[kernels]\npub mod p{seed} {{\n{IMPORTS}\n{text}}}"));
        if generator.has_record {
            source += &element_impl(&format!("p{seed}"), a);
        }
        let check = format!("case.compare(gpu, p{seed}::run, p{seed}::{launcher})");
        Self { threads, without, source, check }
    }

    /// The host's copy of the body is in `h{seed}`.
    fn team(seed: u64, without: String, generator: &mut Generator) -> Self {
        let block @ [x, y, z] = generator.pick(&BLOCKS);
        let declared =
            if generator.chance(75) { format!("block = ({x}, {y}, {z}), ") } else { String::new() };
        let (threads, body) = (x * y * z, generator.teamwork());
        let hinted = generator.with_hints(&body);
        let size = format!("const T: u32 = {threads};");
        let source = indented(&format!(
            "#[kernels]\npub mod p{seed} {{\n{IMPORTS}\n{size}\n#[kernel({declared}__without = {without:?})]
pub fn launch(a: &[u32], x: &mut [u32], n: u32, seen: &mut [u32]) {{\n{hinted}}}\n}}
pub mod h{seed} {{\nuse cudarun_tests::compare::team::*;\n{size}
pub fn run(a: &[u32], mut x: Memory<u32>, n: u32, mut seen: Memory<u32>) {{\n{body}}}\n}}"
        ));
        let check = format!("case.compare_team(gpu, {block:?}, h{seed}::run, p{seed}::launch)");
        Self { threads, without, source, check }
    }
}

const IMPORTS: &str =
    "use cudarun::device::{F8E4M3, F8E5M2};\nuse cudarun::prelude::*;\nuse half::{bf16, f16};";

impl Generator {
    /// The items, and the statements of `run`.
    fn contents(&mut self, types: &[Type; 5]) -> (String, String) {
        (self.risk, self.focus) = (self.pick(&[0, 0, 4, 10, 25]), 4);
        self.favourites = types.to_vec();
        let extra = self.scalar(|_| true);
        self.favourites.push(extra);
        let items = (0..self.below(4)).map(|_| self.item()).collect();
        let (first, count) = (self.enter(types), 3 + self.below(3));
        (items, self.binding() + "\n" + &self.statements(first, count, 2))
    }

    /// In half of these, `a` and `x` hold an aligned struct.
    fn idioms(&mut self, types: &mut [Type; 5]) -> (String, String) {
        (self.risk, self.favourites) = (self.pick(&[0, 0, 4, 15]), types.to_vec());
        let mut items = String::new();
        if self.chance(50) {
            let (fields, align) = (self.record_fields(), self.pick(&[16, 16, 16, 8, 4, 32]));
            items = format!("#[derive(Debug, cudarun::DeviceCopy)]\n#[repr(C, align({align}))]\n");
            items += &self.structure(fields);
            self.has_record = true;
            for place in [0, 2, self.pick(&[2, 4])] {
                types[place] = self.named_types[0].clone();
            }
        }
        let extra = self.one_of("u128; i128; u32; u32; u32; u64; f16; bf16");
        self.favourites.push(Type::Scalar(extra));
        self.focus = 70;
        let (first, count) = (self.enter(types), 3 + self.below(2));
        (items, self.statements(first, count, 2))
    }

    /// Starts the body of `run`, and gives how many variables it has.
    fn enter(&mut self, types: &[Type; 5]) -> usize {
        let [a, b, x, y, s] = types.clone();
        let scalars =
            [("t", USIZE), ("n", USIZE), ("s", s)].map(|(name, ty)| Variable::new(name, ty));
        let slices = [("y", y, true), ("b", b, false), ("x", x, true), ("a", a, false)];
        let slices = slices.map(|(name, element, is_mutable)| {
            Variable::reference(name, Type::Slice(element.into()), is_mutable)
        });
        self.scope.variables.extend(scalars.into_iter().chain(slices));
        (self.scope.returns, self.scope.observes) = (Some(Type::Scalar("u64")), true);
        self.scope.trips = LONGEST * LONGEST;
        self.scope.variables.len()
    }

    fn nests(&mut self, types: &[Type; 5]) -> (String, String) {
        (self.risk, self.scope.observes) = (self.pick(&[0, 0, 5, 15]), true);
        (String::new(), (0..=self.below(2)).map(|_| self.nest(types)).collect())
    }

    /// Of four programs in a row, two get every pass, one lacks the next pass in turn, and one lacks all
    /// or any of them.
    fn left_out<'a>(&mut self, seed: u64, passes: &[&'a str]) -> Vec<&'a str> {
        let turn = (seed % FAMILY) as usize / 4;
        let is_left_out = |&(place, _): &(usize, &&str)| match seed % 4 {
            1 => place == turn % passes.len(),
            3 => turn.is_multiple_of(4) || self.chance(50),
            _ => false,
        };
        passes.iter().enumerate().filter(is_left_out).map(|(_, pass)| *pass).collect()
    }
}

fn indented(text: &str) -> String {
    let mut depth = 0;
    let lines = text.lines().map(|line| {
        let own = depth - usize::from(line.starts_with('}'));
        depth = depth + line.matches('{').count() - line.matches('}').count();
        format!("{}{}\n", "    ".repeat(own), line.trim_start())
    });
    lines.collect()
}
