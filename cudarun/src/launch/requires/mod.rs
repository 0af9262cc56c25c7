//! The arithmetic of `#[requires]`.
//!
//! A condition stands for the index arithmetic in a kernel, so it fails wherever that would go
//! wrong: on a negative size, or past the operands' type.

pub mod checked;
mod fallible;
mod number;
mod receiver;

use std::fmt;

pub use number::{Number, Operand};

use crate::error::Error;
use crate::module::Kernel;

/// The error for a condition that does not hold. `seen` has the value of each of `names` that was evaluated.
#[cold]
pub fn unmet(
    kernel: &Kernel,
    condition: &str,
    flaw: Option<EvalError>,
    names: &[&str],
    seen: &[Option<Number>],
) -> Error {
    let values =
        names.iter().zip(seen).filter_map(|(name, value)| Some(format!("{name} = {}", (*value)?)));
    let values = values.collect::<Vec<_>>().join(", ");
    let verdict = flaw.map_or_else(|| "which is false".into(), |flaw| format!("in which {flaw}"));
    let with = if values.is_empty() { "" } else { ", with " };
    kernel.spec.refuse(format!("it requires `{condition}`, {verdict}{with}{values}"))
}

/// Why a condition has no value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EvalError {
    Negative,
    Overflow(&'static str),
    ZeroDivisor,
    NeedsInteger,
    OutOfRange,
    /// The method of this name would panic or wrap.
    NoValue(&'static str),
}

type Outcome<T = Number> = Result<T, EvalError>;

impl fmt::Display for EvalError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Negative => f.write_str("there is arithmetic on a negative value"),
            Self::Overflow(ty) => write!(f, "the arithmetic overflows `{ty}`"),
            Self::ZeroDivisor => f.write_str("there is a division by zero"),
            Self::NeedsInteger => f.write_str("a float stands where an integer must"),
            Self::OutOfRange => f.write_str("an index is out of range"),
            Self::NoValue(method) => write!(f, "`{method}` has no value to give"),
        }
    }
}
