//! Joins modules of PTX into one, so that one run of the tools serves them all.

use std::collections::HashSet;

use cudarun_ptx::Module;

pub struct Merged {
    pub text: String,
    /// How many lines come before each module's first.
    pub offsets: Vec<u32>,
}

/// What a name that module number `index` defines is called in the whole.
pub fn renamed(name: &str, index: usize) -> String {
    format!("{name}_of_{index}")
}

pub fn merge(texts: &[&str]) -> Merged {
    // The first version that has sm_90.
    let mut version = (7, 8);
    let (mut lines, mut offsets) = (vec![String::new(); 3], Vec::new());
    for (index, text) in texts.iter().enumerate() {
        let module = Module::parse(text).expect("valid PTX");
        version = version.max((module.header.version.major, module.header.version.minor));
        let functions = module.functions.iter().filter(|function| function.body.is_some());
        let variables = module.variables.iter().map(|variable| variable.name);
        let names = functions.map(|function| function.name).chain(variables).collect();
        offsets.push(lines.len() as u32);
        // Sections hold only debug information, and come last.
        let code = text.lines().take_while(|line| !line.trim_start().starts_with(".section"));
        lines.extend(code.map(|line| match line.split_whitespace().next() {
            Some(".version" | ".target" | ".address_size" | ".file" | ".loc") => String::new(),
            _ => rename(line, &names, index),
        }));
    }
    lines[0] = format!(".version {}.{}", version.0, version.1);
    (lines[1], lines[2]) = (".target sm_90".into(), ".address_size 64".into());
    Merged { text: lines.join("\n"), offsets }
}

fn rename(line: &str, names: &HashSet<&str>, index: usize) -> String {
    // With its dots, an instruction such as `add.f32` cannot be taken for a kernel named `add`.
    let ends_word = |it: char| !it.is_ascii_alphanumeric() && !"_$%.".contains(it);
    let mut text = String::new();
    for piece in line.split_inclusive(ends_word) {
        let word = piece.trim_end_matches(ends_word);
        if names.contains(word) {
            text += &renamed(word, index);
            text += &piece[word.len()..];
        } else {
            text += piece;
        }
    }
    text
}
