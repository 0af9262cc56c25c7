//! Shows places in the files that a kernel was compiled from.

use std::collections::HashMap;

use cudarun_ptx::notes::Place;

/// Each file's path and text, by its number in the PTX. The text is empty if the file is not to be found.
pub struct Sources<'a>(HashMap<u32, (&'a str, String)>);

impl<'a> Sources<'a> {
    pub fn of(ptx: &'a str) -> Self {
        let here = std::env::current_dir().unwrap_or_default();
        let file = |line: &'a str| {
            let (number, path) = line.strip_prefix(".file ")?.split_once(' ')?;
            let path = path.trim_matches('"');
            // rustc's paths start at the workspace's root.
            let mut files = here.ancestors().map(|it| it.join(path)).filter(|it| it.is_file());
            let text = files.find_map(|it| std::fs::read_to_string(it).ok());
            Some((number.parse().ok()?, (path, text.unwrap_or_default())))
        };
        Self(ptx.lines().filter_map(file).collect())
    }

    fn line(&self, [file, line, _]: Place) -> Option<&str> {
        let text = self.0.get(&file)?.1.trim_start_matches('\u{feff}');
        text.lines().nth((line as usize).checked_sub(1)?)
    }

    /// The variable that a `let` on this line defines.
    pub fn variable(&self, place: Place) -> Option<&str> {
        let before = self.line(place)?;
        let before =
            before.char_indices().nth(place[2] as usize).map_or(before, |(end, _)| &before[..end]);
        let start = before.rfind("let ")? + "let ".len();
        let rest = &self.line(place)?[start..];
        let rest = rest.strip_prefix("mut ").unwrap_or(rest);
        rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().filter(|it| !it.is_empty())
    }

    /// The lines of some places, each with its label beneath it, as rustc shows them.
    pub fn excerpt(&self, labels: &[(Place, &str)]) -> String {
        let (mut text, mut last) = (String::new(), None);
        for &(place @ [file, number, column], label) in labels {
            let (path, line) = (self.0.get(&file).map_or("?", |it| it.0), self.line(place));
            let Some(line) = line else {
                text += &format!("    --> {path}:{number}:{column}: {label}\n");
                continue;
            };
            if last.is_none_or(|(known, _)| known != file) {
                text += &format!("    --> {path}:{number}:{column}\n     |\n");
            }
            if last.replace((file, number)) != Some((file, number)) {
                text += &format!("{number:4} | {line}\n");
            }
            let before = line.chars().take((column as usize).saturating_sub(1));
            let indent: String = before.map(|it| if it == '\t' { it } else { ' ' }).collect();
            text += &format!("     | {indent}^ {label}\n");
        }
        text
    }
}
