//! What the crates promise, and how they are put together.

mod layers;
mod surface;

use std::fs;
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// Each Rust file under `folder` of the workspace, with its text.
fn sources(folder: &str) -> Vec<(PathBuf, String)> {
    let (mut pending, mut found) = (vec![root().join(folder)], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "rs") {
            let text = fs::read_to_string(&path).unwrap();
            found.push((path.strip_prefix(root().join(folder)).unwrap().into(), text));
        }
    }
    found
}

/// The name that `text` starts with.
fn first_word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
}
