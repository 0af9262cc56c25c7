//! Goes through the toolchain's own documentation of `core`, so that no member can be forgotten.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::TABLES;
use crate::missing::MISSING;

/// The members that became stable after this release are left out.
const RELEASE: u32 = 95;

/// A name that several pages of one family have counts once, or the integers would outweigh all else.
const FAMILIES: [&[&str]; 24] = [
    &["u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize"],
    &["f32", "f64"],
    &["bool"],
    &["char"],
    &["array"],
    &["slice"],
    &["option::Option"],
    &["result::Result"],
    &["iter::Iterator", "iter::DoubleEndedIterator", "iter::ExactSizeIterator"],
    &["iter"],
    &["iter::Peekable"],
    &["cmp"],
    &["cmp::Ordering"],
    &["cmp::Ord", "cmp::PartialOrd", "cmp::PartialEq"],
    &["mem"],
    &["mem::ManuallyDrop"],
    &["mem::MaybeUninit"],
    &["num::NonZero"],
    &["num::Saturating"],
    &["num::Wrapping"],
    &["num::ParseIntError"],
    &["pointer"],
    &["ptr"],
    &["ptr::NonNull"],
];

fn documentation() -> PathBuf {
    let output = Command::new("rustc").args(["--print", "sysroot"]).output().unwrap();
    let root =
        Path::new(String::from_utf8(output.stdout).unwrap().trim()).join("share/doc/rust/html");
    assert!(root.is_dir(), "this test reads {root:?}: run `rustup component add rust-docs`");
    root
}

/// From the part of a page that comes before an item's prose.
fn is_stable(html: &str) -> bool {
    let head = html.split("<div class=\"docblock\"").next().unwrap();
    let since = head.split_once("since Rust version 1.");
    let release = since.map_or(0, |(_, rest)| rest.split('.').next().unwrap().parse().unwrap());
    !head.contains("stab unstable") && release <= RELEASE
}

/// The methods and constants that a type or a trait declares itself.
fn members(page: &Path) -> BTreeSet<String> {
    let html = fs::read_to_string(page).unwrap();
    let ends = ["deref-methods", "trait-implementations", "foreign-impls", "implementors"];
    let end = ends.iter().filter_map(|id| html.find(&format!("<h2 id=\"{id}"))).min();
    let sections = html[..end.unwrap_or(html.len())].split("<section id=\"").skip(1);
    let member = |section: &str| {
        let (kind, rest) = section.split_once('.')?;
        let is_member = ["method", "tymethod", "associatedconstant"].contains(&kind);
        (is_member && is_stable(section)).then(|| words(rest).next().unwrap().to_owned())
    };
    sections.filter_map(member).collect()
}

/// The pages in a module's folder, by their kinds and names.
fn pages(folder: &Path) -> Vec<(String, String, PathBuf)> {
    let files = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let page = |path: PathBuf| {
        let (kind, name) = path.file_stem()?.to_str()?.split_once('.')?;
        Some((kind.to_owned(), name.to_owned(), path.clone()))
    };
    files.filter_map(page).collect()
}

/// A type's members, a module's functions, or both where they share a name.
fn stable_names(root: &Path, owner: &str) -> BTreeSet<String> {
    if let Some((module, wanted)) = owner.split_once("::") {
        let found = pages(&root.join("core").join(module))
            .into_iter()
            .find(|(kind, name, _)| name == wanted && kind != "derive");
        return members(&found.unwrap().2);
    }
    // Most of the floats' methods are `std`'s.
    let library = if owner.starts_with('f') { "std" } else { "core" };
    let primitive = root.join(format!("{library}/primitive.{owner}.html"));
    let mut names = if primitive.exists() { members(&primitive) } else { BTreeSet::new() };
    for (kind, name, path) in pages(&root.join("core").join(owner)) {
        if kind == "fn" && is_stable(&fs::read_to_string(path).unwrap()) {
            names.insert(name);
        }
    }
    names
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|it: char| !it.is_alphanumeric() && it != '_')
}

fn compared(owner: &str) -> BTreeSet<&'static str> {
    let tables = TABLES.iter().copied().flatten().filter(|table| table.owners.contains(&owner));
    tables.flat_map(|table| table.rows).flat_map(|(names, _)| names.iter().copied()).collect()
}

#[test]
fn each_row_uses_the_members_that_it_names() {
    for (names, code) in TABLES.iter().copied().flatten().flat_map(|table| table.rows) {
        for name in *names {
            assert!(words(code).any(|word| word == *name), "`{code}` has no `{name}`");
        }
    }
}

#[test]
#[ignore = "reads the documentation of Rust 1.95, from its rust-docs component"]
fn toolkit_each_stable_member_is_compared_or_has_a_reason() {
    let (root, mut faults) = (documentation(), Vec::new());
    let (mut working, mut total) = (0, 0);
    for family in FAMILIES {
        let mut works = BTreeMap::new();
        for &owner in family {
            let (stable, compared) = (stable_names(&root, owner), compared(owner));
            assert!(!stable.is_empty(), "the documentation of `{owner}` has changed its form");
            let excused = MISSING.iter().filter(|(page, ..)| *page == owner);
            let excused: BTreeSet<_> =
                excused.flat_map(|(_, names, _)| names.split_whitespace()).collect();
            for name in
                excused.iter().filter(|&&name| !stable.contains(name) || compared.contains(name))
            {
                faults.push(format!("{owner}::{name} needs no reason"));
            }
            for name in stable {
                let is_compared = compared.contains(&*name);
                if !is_compared && !excused.contains(&*name) {
                    faults.push(format!("{owner}::{name} is in no table, and has no reason"));
                }
                *works.entry(name).or_insert(true) &= is_compared;
            }
        }
        let count = works.values().filter(|works| **works).count();
        println!("{count} of {} in {}", works.len(), family.join(", "));
        (working, total) = (working + count, total + works.len());
    }
    println!("{working} of {total} in all");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(working * 100 >= total * 95, "only {working} of {total} members work");
}
