//! Finds the library's items in its text. It follows `mod`, applies `cfg` and expands macros.

mod release;

use super::scanner::{Scanner, inside, is_group};
use super::text;
use crate::rust::front::macros::Macro;

pub struct Outline {
    /// What stands in the parentheses after `pub`, if it has that word.
    pub visibility: Option<String>,
    pub kind: Kind,
}

pub enum Kind {
    Module(String, Vec<Outline>),
    /// A function or a constant: its name, and its text from after its visibility.
    Routine(String, String),
    /// A trait or an impl, up to its brace, and its members.
    Container(String, Vec<Outline>),
    /// The text of any other item, with the attributes that mean something to a kernel.
    Other(String),
}

struct Outliner<'f> {
    files: &'f [(&'f str, &'f str)],
    features: &'f [&'f str],
    /// Those in scope, the innermost last.
    macros: Vec<(String, Macro<str>)>,
}

#[derive(Default)]
struct Attributes {
    is_off: bool,
    is_hidden: bool,
    kept: String,
}

/// The items of the crate whose root is `lib.rs`.
pub fn outline(files: &[(&str, &str)], features: &[&str]) -> Result<Vec<Outline>, String> {
    let mut outliner = Outliner { files, features, macros: Vec::new() };
    outliner.module(&mut Scanner::new(outliner.file(&["lib.rs".into()])?), "")
}

impl<'f> Outliner<'f> {
    fn file(&self, paths: &[String]) -> Result<&'f str, String> {
        let found = self.files.iter().find(|(known, _)| paths.iter().any(|path| path == known));
        found.map(|(_, text)| *text).ok_or_else(|| format!("it has no file {}", paths[0]))
    }

    /// `folder` is where its modules' files are.
    fn module(&mut self, scanner: &mut Scanner<'_>, folder: &str) -> Result<Vec<Outline>, String> {
        let (outer_macros, mut items) = (self.macros.len(), Vec::new());
        self.items(scanner, folder, &mut items)?;
        self.macros.truncate(outer_macros);
        Ok(items)
    }

    /// Reads to the end of the text, or past a closing brace.
    fn items(
        &mut self,
        scanner: &mut Scanner<'_>,
        folder: &str,
        items: &mut Vec<Outline>,
    ) -> Result<(), String> {
        loop {
            let attributes = self.attributes(scanner);
            if scanner.eat(b'}') || scanner.rest().is_empty() {
                return Ok(());
            }
            let (with_visibility, mut start, mut word) = (*scanner, *scanner, scanner.token());
            let mut visibility = None;
            if word == "pub" {
                let within = if is_group(scanner.rest()) { inside(scanner.token()) } else { "" };
                (visibility, start, word) = (Some(within.into()), *scanner, scanner.token());
            }
            while word == "unsafe" || word == "const" && scanner.peek() == "fn" {
                word = scanner.token();
            }
            let is_call = word != "macro_rules" && scanner.eat(b'!');
            let skip = |scanner: &mut Scanner<'_>| match word {
                "const" | "type" | "use" => scanner.skip_statement(),
                _ => scanner.skip_item(),
            };
            let kind = match word {
                _ if attributes.is_off => {
                    skip(scanner);
                    continue;
                }
                _ if is_call => {
                    let text = self.expand(word, inside(scanner.token()))?;
                    scanner.eat(b';');
                    self.items(&mut Scanner::new(&text), folder, items)?;
                    continue;
                }
                "macro_rules" => {
                    self.define(scanner)?;
                    continue;
                }
                "mod" => self.child(scanner, folder)?,
                "fn" | "const" => {
                    let name = scanner.token();
                    skip(scanner);
                    Kind::Routine(name.into(), scanner.since(start).into())
                }
                "trait" | "impl" => {
                    *scanner = with_visibility;
                    Kind::Container(scanner.enter_braces().into(), self.module(scanner, folder)?)
                }
                _ => {
                    skip(scanner);
                    Kind::Other(attributes.kept + scanner.since(with_visibility))
                }
            };
            let visibility = if attributes.is_hidden { Some("crate".into()) } else { visibility };
            items.push(Outline { visibility, kind });
        }
    }

    fn child(&mut self, scanner: &mut Scanner<'_>, parent: &str) -> Result<Kind, String> {
        let name = scanner.token();
        let folder = format!("{parent}{name}/");
        if scanner.eat(b'{') {
            return Ok(Kind::Module(name.into(), self.module(scanner, &folder)?));
        }
        scanner.eat(b';');
        let text = self.file(&[format!("{parent}{name}.rs"), format!("{folder}mod.rs")])?;
        Ok(Kind::Module(name.into(), self.module(&mut Scanner::new(text), &folder)?))
    }

    fn define(&mut self, scanner: &mut Scanner<'_>) -> Result<(), String> {
        scanner.eat(b'!');
        let name = scanner.token();
        let rules = Macro::new(inside(scanner.token()));
        let rules = rules.ok_or_else(|| format!("`{name}!` is beyond what it can expand"))?;
        self.macros.push((name.into(), rules));
        Ok(())
    }

    fn expand(&self, name: &str, input: &str) -> Result<String, String> {
        let found = self.macros.iter().rfind(|(known, _)| known == name);
        let text = found.and_then(|(_, rules)| text::expand(rules, input));
        text.ok_or_else(|| format!("no macro in scope matches `{name}!({input})`"))
    }

    fn attributes(&self, scanner: &mut Scanner<'_>) -> Attributes {
        let mut read = Attributes::default();
        while scanner.eat(b'#') {
            scanner.eat(b'!');
            let whole = scanner.token();
            let mut parts = Scanner::new(inside(whole));
            match parts.token() {
                "cfg" => read.is_off |= !self.holds(&mut Scanner::new(inside(parts.token()))),
                "doc" => read.is_hidden |= parts.rest() == "(hidden)",
                "derive" | "repr" => read.kept.extend(["#", whole]),
                _ => {}
            }
        }
        read
    }

    /// Reads one predicate of a `cfg`.
    fn holds(&self, scanner: &mut Scanner<'_>) -> bool {
        match scanner.token() {
            "feature" => {
                scanner.eat(b'=');
                self.features.contains(&inside(scanner.token()))
            }
            operator @ ("all" | "any" | "not") => {
                let (mut list, mut values) = (Scanner::new(inside(scanner.token())), Vec::new());
                while !list.rest().is_empty() {
                    values.push(self.holds(&mut list));
                    list.eat(b',');
                }
                match operator {
                    "all" => !values.contains(&false),
                    "any" => values.contains(&true),
                    _ => !values.contains(&true),
                }
            }
            "before" => {
                scanner.eat(b'=');
                release::is_before(inside(scanner.token()))
            }
            name => name == "kernel",
        }
    }
}
