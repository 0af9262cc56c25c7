//! Strings with `{}` in them.

pub enum Piece<'a> {
    Text(&'a str),
    /// What stands between the braces.
    Hole(&'a str),
}

/// `None` if a brace is not closed.
pub fn pieces(mut text: &str) -> Option<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    while let Some(at) = text.find(['{', '}']) {
        pieces.push(Piece::Text(&text[..at]));
        text = &text[at..];
        let length = if text.starts_with("{{") || text.starts_with("}}") {
            pieces.push(Piece::Text(&text[..1]));
            2
        } else {
            let (hole, _) = text.strip_prefix('{')?.split_once('}')?;
            pieces.push(Piece::Hole(hole));
            hole.len() + 2
        };
        text = &text[length..];
    }
    pieces.push(Piece::Text(text));
    Some(pieces)
}

/// The names and numbers before each `$` of what follows a hole's colon. The number 0 is empty.
fn counts(spec: &str) -> impl Iterator<Item = &str> {
    let parts = spec.split_inclusive('$').filter_map(|part| part.strip_suffix('$'));
    let words =
        parts.filter_map(|part| part.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next());
    words.filter(|word| !word.is_empty()).map(|word| word.trim_start_matches('0'))
}

/// The arguments that give a width or a precision. `find` knows the named ones.
pub fn count_arguments(text: &str, find: impl Fn(&str) -> Option<usize>) -> Vec<usize> {
    let (mut found, mut next) = (Vec::new(), 0..);
    for piece in pieces(text).unwrap_or_default() {
        let Piece::Hole(hole) = piece else { continue };
        let (argument, spec) = hole.split_once(':').unwrap_or((hole, ""));
        found.extend(counts(spec).filter_map(|it| format!("0{it}").parse().ok().or(find(it))));
        found.extend(spec.contains(".*").then(|| next.next()).flatten());
        if argument.trim().is_empty() {
            next.next();
        }
    }
    found
}

/// The arguments that some hole shows in another way than `{:?}`. `find` knows the named ones.
pub fn displayed_arguments(text: &str, find: impl Fn(&str) -> Option<usize>) -> Vec<usize> {
    let (mut found, mut next) = (Vec::new(), 0..);
    for piece in pieces(text).unwrap_or_default() {
        let Piece::Hole(hole) = piece else { continue };
        let (argument, spec) = hole.split_once(':').unwrap_or((hole, ""));
        let index = match argument.trim() {
            "" => next.nth(usize::from(spec.contains(".*"))),
            argument => argument.parse().ok().or(find(argument)),
        };
        found.extend(index.filter(|_| !spec.trim_end().ends_with('?')));
    }
    found
}

/// The names that a format string takes values from, as `x` and `w` in `{x:w$}`.
pub fn names(text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for piece in pieces(text).unwrap_or_default() {
        let Piece::Hole(hole) = piece else { continue };
        let (argument, spec) = hole.split_once(':').unwrap_or((hole, ""));
        for name in counts(spec).chain([argument.trim()]) {
            if name.starts_with(|c: char| c.is_alphabetic() || c == '_') && !names.contains(&name) {
                names.push(name);
            }
        }
    }
    names
}

/// A format string that prints `text`.
pub fn escaped(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

#[test]
fn names_are_found_in_arguments_and_counts() {
    assert_eq!(names("{{a}} {} {0} {b} {c:>0w$.p$} {b:1$?}"), ["b", "w", "p", "c"]);
    assert!(pieces("{a").is_none() && pieces("a}").is_none());
}

#[test]
fn counts_are_found_by_name_number_and_position() {
    let find = |name: &str| (name == "w").then_some(9);
    assert_eq!(count_arguments("{} {:$>5} {:.*} {x:0w$.0$} {0:07$.*}", find), [2, 9, 0, 7, 4]);
}

#[test]
fn displayed_arguments_are_those_with_no_question_mark() {
    let find = |name: &str| (name == "x").then_some(9);
    assert_eq!(displayed_arguments("{} {:?} {:.*} {x:?>4} {1:#x?} {7:e}", find), [0, 3, 9, 7]);
}
