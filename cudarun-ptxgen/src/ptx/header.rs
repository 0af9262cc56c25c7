//! The `.version`, `.target` and `.address_size` lines that open every file.

use std::fmt;

use super::cursor::Cursor;
use super::lexer::Kind;
use super::{Error, Position, Result};

/// A version of the PTX language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// The GPU architecture that a file was written for, such as `sm_90a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    pub major: u32,
    pub minor: u32,
    /// `a` ties the code to this one architecture, and `f` to its family.
    pub suffix: Option<char>,
}

impl Target {
    /// The target that `sm_<number>` names.
    pub fn numbered(number: u32) -> Self {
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

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "sm_{}{}", self.major, self.minor)?;
        self.suffix.map_or(Ok(()), |suffix| write!(f, "{suffix}"))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Header {
    pub version: Version,
    pub target: Target,
    /// 32 or 64.
    pub address_bits: u32,
    version_position: Position,
    version_width: usize,
}

impl Header {
    /// Reads only the opening lines of `text`.
    pub fn parse(text: &str) -> Result<Self> {
        Cursor::at_start_of(text)?.header()
    }

    /// Returns `text`, which this header was read from, under another `.version`.
    pub fn with_version(&self, text: &str, version: Version) -> String {
        let Position { line, column } = self.version_position;
        let lines_before = text.split_inclusive('\n').take(line as usize - 1);
        let start = lines_before.map(str::len).sum::<usize>() + column as usize - 1;
        format!("{}{version}{}", &text[..start], &text[start + self.version_width..])
    }
}

impl Cursor<'_> {
    pub(super) fn header(&mut self) -> Result<Header> {
        if !self.eat(Kind::Dotted, "version")? {
            let mut error = self.expected("`.version`, which starts every PTX file");
            error.message += "; make PTX from CUDA C++ with `nvcc -ptx`";
            return Err(error);
        }
        let number = self.token;
        let version = number.text.split_once('.').and_then(|(major, minor)| {
            Some(Version { major: major.parse().ok()?, minor: minor.parse().ok()? })
        });
        let version = version.filter(|_| self.at(Kind::Number));
        let version = version.ok_or_else(|| self.expected("a version such as `7.4`"))?;
        self.advance()?;

        if !self.eat(Kind::Dotted, "target")? {
            return Err(self.expected("`.target` after `.version`"));
        }
        let position = self.token.position;
        let target = self.separated(Self::name)?.into_iter().find_map(Target::parse);
        let target = target.ok_or_else(|| {
            Error::new(position, "`.target` names no architecture; write one such as `sm_70`")
        })?;

        let mut address_bits = 32;
        if self.eat(Kind::Dotted, "address_size")? {
            address_bits = self.token.text.parse().map_err(|_| self.expected("32 or 64"))?;
            self.advance()?;
        }
        Ok(Header {
            version,
            target,
            address_bits,
            version_position: number.position,
            version_width: number.text.len(),
        })
    }
}
