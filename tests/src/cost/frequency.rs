//! Works out how often each machine instruction runs, from how often each line of PTX did.
//!
//! The assembler unrolls, copies, hoists and predicates, so an instruction need not run as often as its line. Instead
//! this looks for the flow of threads through the machine code that best fits two kinds of equation. As many threads
//! leave a block as enter it. And the copies of a load, say, together run as often as their line.
//!
//! Where that leaves a choice, the flow with the fewest instructions wins. So a loop that the assembler unrolled runs
//! unrolled, and a division takes its fast path.

use std::collections::BTreeMap;

use super::flow::FlowGraph;
use super::regression::{Equation, fit};
use super::{Instruction, Profile, Sass};

/// The prices in the fit of an instruction that runs, of a block none of whose lines did, and of a thread that appears
/// or vanishes.
const INSTRUCTION: f64 = 1e-5;
const COLD_BLOCK: f64 = 1e-1;
const LEAK: f64 = 1e4;

pub struct Frequency {
    /// How often a thread runs each instruction, on average.
    pub runs: Vec<f64>,
    pub misfit: f64,
}

/// How well a line's count is kept by the instructions made of it. A line's weight in the fit is its number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Trust {
    /// It becomes any number of instructions, so it tells only that they run.
    Presence = 1,
    /// It becomes one instruction, but unrolling may merge the copies.
    Integer = 2,
    Float = 4,
    /// It can hardly be moved.
    Effect = 16,
}

/// The opcodes of which a PTX instruction becomes just one.
fn counterparts(ptx: &str) -> (Trust, &'static [&'static str]) {
    let mnemonic = ptx.split_whitespace().find(|word| !word.starts_with(['@', '{']));
    let mnemonic = mnemonic.unwrap_or_default().trim_start_matches('{');
    let (opcode, modifiers) = mnemonic.split_once('.').unwrap_or((mnemonic, ""));
    let is_float = ["f16", "f32", "f64"].iter().any(|name| modifiers.contains(name));
    match opcode {
        "ld" => (Trust::Effect, &["LDG", "LDS", "LD"]),
        "st" => (Trust::Effect, &["STG", "STS", "ST"]),
        "atom" | "red" => (Trust::Effect, &["ATOM", "ATOMG", "ATOMS", "RED", "REDG"]),
        "shfl" => (Trust::Effect, &["SHFL"]),
        "bar" | "barrier" => (Trust::Effect, &["BAR"]),
        "add" | "sub" | "mul" | "fma" if is_float => (
            Trust::Float,
            &["FADD", "FMUL", "FFMA", "DADD", "DMUL", "DFMA", "HADD2", "HMUL2", "HFMA2"],
        ),
        _ if modifiers.contains("64") => (Trust::Presence, &[]),
        "and" | "or" | "xor" => (Trust::Integer, &["LOP3"]),
        "shr" | "shf" => (Trust::Integer, &["SHF"]),
        _ => (Trust::Presence, &[]),
    }
}

/// What one line of PTX tells.
struct Evidence {
    trust: Trust,
    /// How many copies of it each block has.
    copies: BTreeMap<usize, u32>,
    /// Whether they may be reached more often than the line was.
    may_exceed: bool,
}

impl Evidence {
    /// `made` has the line's instructions, each with its block.
    fn new(ptx: &str, made: &[(usize, &Instruction)]) -> Self {
        let (trust, opcodes) = counterparts(ptx);
        let (mut copies, mut may_exceed) = (BTreeMap::new(), false);
        for (block, instruction) in made {
            // `HFMA2.MMA` of two zeros is a way to move a constant.
            if opcodes.contains(&instruction.opcode()) && !instruction.operands.contains("-RZ, RZ")
            {
                *copies.entry(*block).or_default() += 1;
                may_exceed |= instruction.guard.is_some() && !ptx.trim_start().starts_with('@');
            }
        }
        if copies.is_empty() {
            let copies = made.iter().map(|&(block, _)| (block, 1)).collect();
            return Self { trust: Trust::Presence, copies, may_exceed: true };
        }
        Self { trust, copies, may_exceed }
    }
}

impl Frequency {
    pub fn new(sass: &Sass, profile: &Profile) -> Self {
        let graph = FlowGraph::new(&sass.instructions);
        let sides = profile.shape.grid.into_iter().chain(profile.shape.block);
        let threads = sides.map(f64::from).product();
        let counts = counts(sass, &graph, profile, threads);
        let mut equations = conservation(&graph);
        let first_count = equations.len();
        equations.extend(counts);
        let mut prices = Vec::new();
        for block in &graph.blocks {
            let code = &sass.instructions[block.instructions.clone()];
            let is_cold = code.iter().all(|it| profile.lines.get(&it.line) == Some(&0));
            prices.resize(
                block.edges.end,
                INSTRUCTION * code.len() as f64 + COLD_BLOCK * f64::from(is_cold),
            );
        }
        let flows = fit(&prices, &equations);

        let mut runs = Vec::new();
        for block in &graph.blocks {
            runs.resize(block.instructions.end, flows[block.edges.clone()].iter().sum());
        }
        let (mut missed, mut total) = (0.0, f64::MIN_POSITIVE);
        for Equation { terms, value, prices } in &equations[first_count..] {
            let sum: f64 = terms.iter().map(|&(edge, factor)| factor * flows[edge]).sum();
            missed += (prices[0] * (value - sum)).max(prices[1] * (sum - value));
            total += prices[0] * value;
        }
        Self { runs, misfit: missed / total }
    }
}

/// For each block, that the threads that leave it are those that enter it. One thread enters the first.
fn conservation(graph: &FlowGraph) -> Vec<Equation> {
    let leaving = graph.blocks.iter().enumerate().map(|(index, block)| Equation {
        terms: block.edges.clone().map(|edge| (edge, 1.0)).collect(),
        value: f64::from(index == 0),
        prices: [LEAK; 2],
    });
    let mut equations: Vec<_> = leaving.collect();
    for block in &graph.blocks {
        for edge in block.edges.clone() {
            for entered in graph.edges[edge].into_iter().chain(block.callee) {
                equations[entered].terms.push((edge, -1.0));
            }
        }
    }
    equations
}

/// For the lines that tell most, that their copies run as often as they did.
fn counts(sass: &Sass, graph: &FlowGraph, profile: &Profile, threads: f64) -> Vec<Equation> {
    let mut made = BTreeMap::<_, Vec<_>>::new();
    for (index, block) in graph.blocks.iter().enumerate() {
        for instruction in &sass.instructions[block.instructions.clone()] {
            made.entry(instruction.line).or_default().push((index, instruction));
        }
    }
    let text: Vec<_> = profile.texts[0].lines().collect();
    let mut lines: Vec<_> = profile.lines.iter().map(|(line, &visits)| (line, visits)).collect();
    lines.sort_unstable();
    // Lines that say the same make one equation, with the sum of their weights.
    let mut weights = BTreeMap::<_, f64>::new();
    for stretch in lines.chunk_by(|a, b| a.1 == b.1) {
        let evidence = stretch.iter().filter_map(|&(line, _)| {
            Some(Evidence::new(text[*line as usize - 1], made.get(line)?))
        });
        let evidence: Vec<_> = evidence.collect();
        // A weaker line would count a loop's own control, and so favour a copy of the loop that is not unrolled.
        let least = evidence.iter().map(|it| it.trust.min(Trust::Float)).max();
        for it in evidence.into_iter().filter(|it| Some(it.trust) >= least) {
            *weights.entry((it.copies, stretch[0].1, it.may_exceed)).or_default() +=
                f64::from(it.trust as u8);
        }
    }
    let equations = weights.into_iter().map(|((copies, visits, may_exceed), weight)| {
        let terms = copies.into_iter().flat_map(|(block, copies): (usize, u32)| {
            graph.blocks[block].edges.clone().map(move |edge| (edge, f64::from(copies)))
        });
        let prices = [weight, if may_exceed { 0.0 } else { weight }];
        Equation { terms: terms.collect(), value: visits as f64 / threads, prices }
    });
    equations.collect()
}
