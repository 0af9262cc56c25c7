//! A graph in Graphviz's language.

use std::collections::HashMap;
use std::fmt::Write;

use super::contents::{Contents, Step};
use crate::ordering::Access;
use crate::ordering::timeline::{Detail, Label};

fn caption(step: &Step) -> String {
    let Label { name, detail, .. } = step.label();
    let quoted = format!("{name:?}");
    let (name, end) =
        (&quoted[1..quoted.len() - 1], if step.has_failed { "\\nfailed" } else { "" });
    match detail {
        Detail::Shape { grid, block } => format!("{name}\\n{grid:?} blocks of {block:?}{end}"),
        _ => format!("{name}{end}"),
    }
}

impl Contents {
    pub(super) fn to_dot(&self) -> String {
        let (mut lines, mut numbers) = (Vec::new(), HashMap::new());
        for (index, step) in self.steps.iter().enumerate() {
            lines.push(format!("step{index} [shape=box, label=\"{}\"]", caption(step)));
            for before in self.branches.parents(index) {
                lines.push(format!("step{before} -> step{index} [style=bold]"));
            }
            for &(name, place, access) in &step.uses {
                let Some(memory) = self.kept[&place].memory() else { continue };
                let next = numbers.len();
                let buffer = *numbers.entry(place).or_insert_with(|| {
                    lines.push(format!("buffer{next} [label=\"{} bytes\"]", memory.usable_bytes()));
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
