//! Wraps the source of each dev-dependency in a `#[kernels]` module.
//!
//! It makes three edits, and no others. Each `mod name;` gets its file's text, `crate::` gets the module's name after it,
//! and `include_str!` gets the folder of its file.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use serde_json::Value;

fn main() {
    println!("cargo::rerun-if-changed=Cargo.toml");
    let output = Command::new(env::var_os("CARGO").unwrap())
        .args(["metadata", "--format-version=1", "--locked", "--filter-platform"])
        .arg(env::var("TARGET").unwrap())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();

    let package = |name: &Value, version: &str| {
        let is_it = |it: &&Value| it["name"] == *name && it["version"] == version;
        list(&metadata["packages"]).find(is_it).unwrap()
    };
    let own = package(&env!("CARGO_PKG_NAME").into(), env!("CARGO_PKG_VERSION"));
    let mut wrapped = String::new();
    for dependency in list(&own["dependencies"]).filter(|it| it["kind"] == "dev") {
        let theirs = package(&dependency["name"], text(&dependency["req"]).trim_start_matches('='));
        let library = list(&theirs["targets"]).find(|it| it["kind"][0] == "lib").unwrap();
        let (name, root) = (text(&library["name"]), Path::new(text(&library["src_path"])));
        let items =
            joined(root, root.parent().unwrap()).replace("crate::", &format!("crate::{name}::"));
        wrapped += &format!("#[cudarun::kernels]\npub mod {name} {{\n{items}}}\n");
    }
    fs::write(PathBuf::from(env::var_os("OUT_DIR").unwrap()).join("wrapped.rs"), wrapped).unwrap();
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// The text of `file` with that of its modules, whose files are in `folder`.
fn joined(file: &Path, folder: &Path) -> String {
    let included = format!(
        "include_str!(\"{}/",
        file.parent().unwrap().display().to_string().escape_default()
    );
    let (mut folder, mut all) = (folder.to_owned(), String::new());
    // The indentation of each module that is written out around this line.
    let (mut open, mut given) = (Vec::new(), None);
    for line in fs::read_to_string(file).unwrap().lines() {
        let words: Vec<_> =
            line.split_whitespace().skip_while(|it| it.starts_with("pub")).collect();
        let indentation = line.len() - line.trim_start().len();
        all += &match words[..] {
            ["#[path", "=", path] => {
                given = Some(file.with_file_name(path.trim_matches(['"', ']'])));
                continue;
            }
            ["mod", name] if name.ends_with(';') => {
                let inner = folder.join(name.trim_end_matches(';'));
                let file =
                    given.take().or(Some(inner.with_extension("rs"))).filter(|it| it.exists());
                let items = joined(&file.unwrap_or_else(|| inner.join("mod.rs")), &inner);
                format!("{} {{\n{items}}}", line.trim_end_matches(';'))
            }
            _ => line.replace("include_str!(\"", &included),
        };
        all.push('\n');
        match words[..] {
            ["mod", name, "{"] => {
                folder.push(name);
                open.push(indentation);
            }
            ["}"] if open.pop_if(|it| *it == indentation).is_some() => drop(folder.pop()),
            _ => {}
        }
    }
    all
}
