//! What a file needs: a version of the language, and a GPU.

use std::cmp::Ordering;
use std::fmt;

/// A version of the PTX language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
}

impl Version {
    pub(super) fn parse(number: &str) -> Option<Self> {
        let (major, minor) = number.split_once('.')?;
        Some(Self { major: major.parse().ok()?, minor: minor.parse().ok()? })
    }

    /// The version that `text` has, and `text` under this one if that is older.
    pub fn limit(self, text: &str) -> Option<(Self, String)> {
        let rest = after_blanks(after_blanks(text)?.strip_prefix(".version")?)?;
        let is_numeric = |byte: &u8| byte.is_ascii_digit() || *byte == b'.';
        let (number, after) = rest.split_at(rest.bytes().take_while(is_numeric).count());
        let (own, before) = (Self::parse(number)?, &text[..text.len() - rest.len()]);
        Some((own, format!("{before}{}{after}", own.min(self))))
    }
}

/// Passes over spaces, comments and the preprocessor's line markers, as the lexer would.
fn after_blanks(mut text: &str) -> Option<&str> {
    loop {
        text = text.trim_ascii_start();
        let (start, end): (usize, &[u8]) = match text.as_bytes() {
            [b'/', b'/', ..] | [b'#', ..] => (1, b"\n"),
            [b'/', b'*', ..] => (2, b"*/"),
            _ => return Some(text),
        };
        let len = text.as_bytes()[start..].windows(end.len()).position(|it| it == end)?;
        text = &text[start + len + end.len()..];
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// The GPU architecture that a file was written for, such as `sm_90a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    pub major: u32,
    pub minor: u32,
    /// `a` ties the code to this one architecture, and `f` to its family.
    pub suffix: Option<char>,
}

impl Target {
    /// The target that `sm_<number>` names.
    pub const fn numbered(number: u32) -> Self {
        Self { major: number / 10, minor: number % 10, suffix: None }
    }

    /// Reads `sm_80` or `compute_80`.
    pub fn parse(name: &str) -> Option<Self> {
        let rest = name.strip_prefix("sm_").or_else(|| name.strip_prefix("compute_"))?;
        let suffix = rest.chars().last().filter(char::is_ascii_lowercase);
        let digits = &rest[..rest.len() - usize::from(suffix.is_some())];
        Some(Self { suffix, ..Self::numbered(digits.parse().ok()?) })
    }

    /// Whether a GPU of this compute capability can run machine code for this target.
    pub fn runs_natively_on(self, capability: (u32, u32)) -> bool {
        self.major == capability.0 && self.runs_on(capability)
    }

    /// Whether a GPU of this compute capability can compile PTX for this target.
    pub fn runs_on(self, (major, minor): (u32, u32)) -> bool {
        match self.suffix {
            Some('a') => (major, minor) == (self.major, self.minor),
            Some('f') => major == self.major && minor >= self.minor,
            _ => (major, minor) >= (self.major, self.minor),
        }
    }
}

/// Later architectures come after earlier ones, and then those that run on fewer GPUs.
impl Ord for Target {
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |it: &Self| (it.major, it.minor, it.suffix == Some('a'), it.suffix);
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for Target {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sm_{}{}", self.major, self.minor)?;
        self.suffix.map_or(Ok(()), |suffix| write!(f, "{suffix}"))
    }
}

#[test]
fn the_most_specific_of_the_latest_targets_is_the_greatest() {
    let names = ["sm_90", "sm_90a", "sm_100", "sm_100f", "sm_100a", "sm_103"];
    assert!(names.map(Target::parse).is_sorted_by(|a, b| a.is_some() && a < b));
}
