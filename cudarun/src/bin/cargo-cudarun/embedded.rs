//! `ptx`: what a program embeds.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use cudarun::__private::Marked;
use cudarun_ptx::abi::Binary;
use cudarun_ptx::{self as ptx, Header};
use lexopt::{Arg, Parser};

use crate::{Outcome, cargo, misuse, print, shaders};

pub fn run(mut parser: Parser, for_cargo: &[OsString]) -> Outcome {
    let (mut programs, mut is_list) = (Vec::new(), false);
    while let Some(arg) = parser.next()? {
        match arg {
            Arg::Long("list") => is_list = true,
            Arg::Value(path) => programs.push(PathBuf::from(path)),
            other => return Err(other.unexpected().into()),
        }
    }
    let programs = named_or_built(programs, for_cargo)?;
    let mut count = 0;
    for program in &programs {
        let bytes = read(program)?;
        let mut files = files(&bytes);
        files.retain(|(_, body)| !shaders::is_spirv(body));
        files.sort();
        files.dedup();
        count += files.len();
        for (label, body) in files {
            let (summary, text) = describe(body);
            let title = printable(&format!("{}: {label}", program.display()));
            print(&format!("// {title} ({summary}, {} bytes)\n", body.len()))?;
            print(if is_list { "" } else { &text })?;
        }
    }
    if count == 0 { Err("found no kernels of cudarun's there".into()) } else { Ok(()) }
}

/// The programs that are named, or else those that Cargo builds. A package that has only a library gives that.
pub fn named_or_built(named: Vec<PathBuf>, for_cargo: &[OsString]) -> Outcome<Vec<PathBuf>> {
    match (named.is_empty(), for_cargo.is_empty()) {
        (true, _) => {}
        (false, true) => return Ok(named),
        (false, false) => {
            return Err(misuse("a program that is named is not built, so give nothing after `--`"));
        }
    }
    let build = ["build", "--message-format=json-render-diagnostics"];
    let messages = cargo::json(&mut cargo::command(&build, for_cargo))?;
    let mut found: Vec<PathBuf> =
        messages.iter().filter_map(|it| Some(it["executable"].as_str()?.into())).collect();
    if found.is_empty() {
        // Cargo leaves the libraries that were only needed by others in `deps`.
        let files = messages.iter().filter_map(|it| it["filenames"].as_array()).flatten();
        found.extend(files.filter_map(|it| it.as_str().map(PathBuf::from)).filter(|file| {
            file.extension().is_some_and(|it| ["rlib", "so", "dll"].iter().any(|kind| it == *kind))
                && file.parent().is_some_and(|it| !it.ends_with("deps"))
        }));
    }
    if found.is_empty() {
        return Err(
            "this package builds no program; name one, or pass `-- --examples` or `-- --tests`"
                .into(),
        );
    }
    Ok(found)
}

pub fn read(program: &Path) -> Outcome<Vec<u8>> {
    Ok(std::fs::read(program)
        .map_err(|error| format!("cannot read {}: {error}", program.display()))?)
}

/// `text` as one line of ASCII, since ptxas refuses anything else, even in a comment.
pub fn printable(text: &str) -> String {
    let escape = |c: char| {
        if matches!(c, ' '..='~') { c.to_string() } else { c.escape_default().to_string() }
    };
    text.chars().map(escape).collect()
}

/// Each label and body that follows a mark, as `Marked` lays them out.
pub fn files(program: &[u8]) -> Vec<(&str, &[u8])> {
    let read = |at: usize| {
        let (label_len, rest) = program[at..].strip_prefix(&Marked::MARK)?.split_first_chunk()?;
        let (body_len, rest) = rest.split_first_chunk()?;
        let (label, rest) = rest.split_at_checked(u64::from_le_bytes(*label_len) as usize)?;
        Some((
            std::str::from_utf8(label).ok()?,
            rest.get(..u64::from_le_bytes(*body_len) as usize)?,
        ))
    };
    (0..program.len()).filter_map(read).filter(|(label, _)| !label.is_empty()).collect()
}

/// What a file is, and its text if it has any.
fn describe(body: &[u8]) -> (String, String) {
    if let Ok(binary) = Binary::read(body) {
        let parts = binary.parts.iter().map(|part| {
            format!("{} for {}", if part.is_native { "cubin" } else { "PTX" }, part.target)
        });
        return (parts.collect::<Vec<_>>().join(", "), String::new());
    }
    let text = ptx::clean(body).unwrap_or_default();
    let header =
        Header::parse(&text).map(|header| format!("PTX {} for {}", header.version, header.target));
    (header.unwrap_or_else(|_| "unreadable".into()), format!("{}\n", text.trim_end()))
}
