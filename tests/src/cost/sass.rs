//! A kernel's machine code for sm_90, from `ptxas` and `nvdisasm`.

use std::collections::BTreeSet;
use std::{fmt, mem};

use super::merge::{merge, renamed};
use crate::project::Outcome;
use crate::toolkit::{tool, with_file};

pub struct Sass {
    pub registers: u32,
    /// Each thread's stack frame, which holds the spills too.
    pub local_bytes: u32,
    pub spilled_bytes: u32,
    pub shared_bytes: u32,
    /// The kernel, and then its subroutines.
    pub instructions: Vec<Instruction>,
}

#[derive(Default)]
pub struct Instruction {
    pub labels: Vec<String>,
    /// Such as `@!P0`.
    pub guard: Option<String>,
    /// The opcode with its modifiers, such as `LDG.E.128`.
    pub mnemonic: String,
    pub operands: String,
    /// Its line in the PTX, or 0 in a subroutine of the assembler's own.
    pub line: u32,
}

impl Instruction {
    pub fn opcode(&self) -> &str {
        self.mnemonic.split_once('.').map_or(&self.mnemonic, |(opcode, _)| opcode)
    }

    pub fn has(&self, modifier: &str) -> bool {
        self.mnemonic.split('.').skip(1).any(|part| part == modifier)
    }

    /// The size of a load or a store.
    pub fn access_bytes(&self) -> u32 {
        let sizes = [("U8", 1), ("S8", 1), ("U16", 2), ("S16", 2), ("64", 8), ("128", 16)];
        sizes.iter().find(|(modifier, _)| self.has(modifier)).map_or(4, |size| size.1)
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let guard = self.guard.as_deref().unwrap_or_default();
        write!(out, "{guard:>5} {} {}", self.mnemonic, self.operands)
    }
}

impl Sass {
    /// Assembles the kernel whose `.entry` is `symbol`.
    pub fn of(ptx: &str, symbol: &str) -> Self {
        Self::of_all(&[(ptx, symbol)]).remove(0)
    }

    /// The same for many, in little more time than one takes.
    pub fn of_all(kernels: &[(&str, &str)]) -> Vec<Self> {
        let (mut texts, mut modules, mut symbols) = (Vec::new(), Vec::new(), Vec::new());
        for &(text, symbol) in kernels {
            let module = texts.iter().position(|&it| it == text).unwrap_or(texts.len());
            texts.extend((module == texts.len()).then_some(text));
            modules.push(module);
            symbols.push(renamed(symbol, module));
        }
        let merged = merge(&texts);
        let (account, listing) = with_file("all.ptx", &merged.text, |folder| {
            let run = |name, arguments: &[&str]| {
                Outcome::of(tool(name).args(arguments).current_dir(folder)).succeeded()
            };
            let entries = Vec::from_iter(BTreeSet::from_iter(symbols.clone())).join(",");
            let entries = format!("--entry={entries}");
            (
                run("ptxas", &["-arch=sm_90", "-v", "-lineinfo", &entries, "all.ptx", "-o", "all"]),
                run("nvdisasm", &["--print-code", "--print-line-info-ptx", "all"]),
            )
        });
        let read = |(symbol, offset): (&String, u32)| {
            let account = part(&account, "Compiling entry function '", &format!("{symbol}'"));
            let number = |unit| {
                let (before, _) = account.split_once(unit)?;
                before.rsplit(' ').next()?.parse().ok()
            };
            Self {
                registers: number(" registers").expect("a count of registers"),
                local_bytes: number(" bytes stack frame").expect("a frame's size"),
                spilled_bytes: number(" bytes spill stores").expect("a size of spills"),
                shared_bytes: number(" bytes smem").unwrap_or(0),
                instructions: parse(
                    part(&listing, ".section\t.text.", &format!("{symbol},")),
                    offset,
                ),
            }
        };
        symbols.iter().zip(modules.iter().map(|&module| merged.offsets[module])).map(read).collect()
    }

    /// How many instructions have a mnemonic that starts with `start`, whether they run or not.
    pub fn count(&self, start: &str) -> usize {
        self.instructions.iter().filter(|it| it.mnemonic.starts_with(start)).count()
    }
}

fn part<'t>(text: &'t str, separator: &str, start: &str) -> &'t str {
    let found = text.split(separator).find(|part| part.starts_with(start));
    found.unwrap_or_else(|| panic!("the tools printed no `{separator}{start}`"))
}

/// `offset` is how many lines came before the kernel's own module.
fn parse(section: &str, offset: u32) -> Vec<Instruction> {
    let (mut instructions, mut labels) = (Vec::new(), Vec::new());
    let (mut line, mut is_internal) = (0, false);
    for text in section.lines().map(str::trim) {
        if let Some((_, number)) = text.strip_prefix("//##").and_then(|it| it.rsplit_once(' ')) {
            line = number.parse::<u32>().expect("a line's number").saturating_sub(offset);
        } else if let Some(label) = text.strip_suffix(':') {
            if label.starts_with('$') {
                is_internal = label.starts_with("$__internal");
            }
            labels.push(label.to_owned());
        } else if let Some((_, code)) = text.strip_prefix("/*").and_then(|it| it.split_once("*/")) {
            let mut words = code.trim_end_matches(';').split_whitespace().peekable();
            instructions.push(Instruction {
                labels: mem::take(&mut labels),
                guard: words.next_if(|word| word.starts_with('@')).map(Into::into),
                mnemonic: words.next().expect("an opcode").into(),
                operands: words.collect::<Vec<_>>().join(" "),
                line: if is_internal { 0 } else { line },
            });
        }
    }
    // The code is padded with a loop that nothing reaches, and then with `NOP`s.
    let end = instructions.iter().rposition(|it| it.mnemonic != "NOP").expect("some code");
    instructions.truncate(end);
    instructions
}
