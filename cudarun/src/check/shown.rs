//! What the code that formats a Rust kernel's messages calls.

use std::fmt;

use cudarun_ptx::panic_print::VALUES;
use cudarun_ptx::panic_print::text::{LITERAL_SHIFT, MAX_BYTES, START_SHIFT};

/// The values of a panic or a print.
pub type Values = [u64; VALUES];

/// The string that a kernel means by `bits`.
pub fn text(literals: &[&'static str], bits: u64) -> &'static str {
    let [start, len] = [bits >> START_SHIFT, bits].map(|it| it as usize & MAX_BYTES);
    let literal = literals.get((bits >> LITERAL_SHIFT) as usize);
    literal.and_then(|it| it.get(start..start + len)).unwrap_or("?")
}

/// Stands for a struct or an enum, whose own type the host may not be able to name or to build.
pub struct Shown<F>(pub F);

impl<F: Fn(&mut fmt::Formatter<'_>) -> fmt::Result> fmt::Debug for Shown<F> {
    fn fmt(&self, to: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0(to)
    }
}
