//! `spirv`: the shaders that a program embeds.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;

use lexopt::{Arg, Parser};

use crate::{Outcome, embedded, print};

/// The most of a kernel's name that a file's has.
const NAME_LEN: usize = 100;

pub fn run(mut parser: Parser, for_cargo: &[OsString]) -> Outcome {
    let (mut programs, mut folder) = (Vec::new(), None);
    while let Some(arg) = parser.next()? {
        match arg {
            Arg::Long("out") => folder = Some(PathBuf::from(parser.value()?)),
            Arg::Value(path) => programs.push(PathBuf::from(path)),
            other => return Err(other.unexpected().into()),
        }
    }
    // How many files each name has had.
    let mut counts = HashMap::new();
    for program in embedded::named_or_built(programs, for_cargo)? {
        let bytes = embedded::read(&program)?;
        let mut shaders = embedded::files(&bytes);
        shaders.retain(|(_, body)| is_spirv(body));
        shaders.sort();
        shaders.dedup();
        for (label, code) in shaders {
            let name = label.split(" in ").next().unwrap_or(label).to_ascii_lowercase();
            let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
            let name = String::from_iter(name.chars().map(plain).take(NAME_LEN));
            let count = counts.entry(name.clone()).and_modify(|it| *it += 1).or_insert(1);
            let file = format!("{name}-{count}.spv");
            if let Some(folder) = &folder {
                let path = folder.join(&file);
                std::fs::create_dir_all(folder)
                    .and_then(|()| std::fs::write(&path, code))
                    .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
            }
            let title = embedded::printable(&format!("{}: {label}", program.display()));
            print(&format!("{file}: {title} ({} bytes)\n", code.len()))?;
        }
    }
    if counts.is_empty() {
        return Err("found no shaders there; build it with cudarun's `vulkan` feature".into());
    }
    Ok(())
}

pub fn is_spirv(body: &[u8]) -> bool {
    body.starts_with(&spirv::MAGIC_NUMBER.to_le_bytes())
}
