//! A graph in Graphviz's language.

use std::collections::HashMap;
use std::fmt::Write;

use super::contents::{Contents, Step};
use crate::ordering::{Access, Claim, Command};

impl Step {
    pub(super) fn new(command: Command<'_>, claims: &[Claim<'_>]) -> Self {
        let label = match command {
            Command::Kernel { name, shape, .. } => {
                let quoted = format!("{name:?}");
                let name = &quoted[1..quoted.len() - 1];
                format!("{name}\\n{:?} blocks of {:?}", shape.grid, shape.block)
            }
            Command::Verb(verb) | Command::Foreign(verb) => verb.into(),
            Command::Replay { .. } => "graph".into(),
        };
        let used = claims.iter().filter(|claim| claim.tracker().is_some());
        Self { label, uses: used.map(|it| (it.name, it.place(), it.access)).collect() }
    }
}

impl Contents {
    pub(super) fn to_dot(&self) -> String {
        let (mut lines, mut numbers) = (Vec::new(), HashMap::new());
        for (index, step) in self.steps.iter().enumerate() {
            lines.push(format!("step{index} [shape=box, label=\"{}\"]", step.label));
            if let Some(before) = index.checked_sub(1) {
                lines.push(format!("step{before} -> step{index} [style=bold]"));
            }
            for &(name, place, access) in &step.uses {
                let Some(memory) = self.kept[&place].memory() else { continue };
                let next = numbers.len();
                let buffer = *numbers.entry(place).or_insert_with(|| {
                    lines.push(format!("buffer{next} [label=\"{} bytes\"]", memory.bytes));
                    next
                });
                lines.push(match access {
                    Access::Read => format!("buffer{buffer} -> step{index} [label=\"{name}\"]"),
                    Access::Write => format!("step{index} -> buffer{buffer} [label=\"{name}\"]"),
                });
            }
        }
        let mut text = String::from("digraph {\n");
        lines.iter().for_each(|line| _ = writeln!(text, "    {line};"));
        text + "}\n"
    }
}
