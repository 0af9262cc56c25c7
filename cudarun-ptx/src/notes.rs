//! Comments at the end of a Rust kernel's PTX, which tell `cargo cudarun report` what may make it slow.

use std::fmt;

/// The number of a `.file`, a line and a column, as in a `.loc`.
pub type Place = [u32; 3];

/// Why a variable is in local memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It has an index that is known only at run time.
    Index,
    /// It has such an index too, but would not fit the registers anyway.
    Size,
    /// A reference to it is kept, or chosen at run time.
    Reference,
}

/// One comment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Note {
    /// The place of a check that remains, and whether it is tested in a loop.
    Check(Place, bool),
    /// A variable in local memory.
    Local {
        /// Its size.
        bytes: u32,
        /// Why it is there.
        cause: Cause,
        /// Where it is first used.
        origin: Place,
        /// The use that keeps it there.
        culprit: Place,
    },
}

impl Note {
    /// `None` for any other line.
    pub fn parse(line: &str) -> Option<Self> {
        let (word, rest) = line.strip_prefix("//")?.split_once(' ')?;
        let numbers: Vec<u32> = rest.split(' ').map(|it| it.parse().ok()).collect::<Option<_>>()?;
        Some(match (word, &numbers[..]) {
            ("check", &[a, b, c, in_loop]) => Self::Check([a, b, c], in_loop == 1),
            ("local", &[bytes, cause, a, b, c, d, e, f]) => {
                let cause = *[Cause::Index, Cause::Size, Cause::Reference].get(cause as usize)?;
                Self::Local { bytes, cause, origin: [a, b, c], culprit: [d, e, f] }
            }
            _ => return None,
        })
    }
}

impl fmt::Display for Note {
    fn fmt(&self, to: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Check([a, b, c], in_loop) => {
                write!(to, "//check {a} {b} {c} {}", u8::from(in_loop))
            }
            Self::Local { bytes, cause, origin: [a, b, c], culprit: [d, e, f] } => {
                write!(to, "//local {bytes} {} {a} {b} {c} {d} {e} {f}", cause as u8)
            }
        }
    }
}
