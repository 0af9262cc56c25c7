//! A case's inputs, and the results that it has seen.

use crate::common::{Random, seeds};

pub struct Trace {
    random: Random,
    /// Whether some inputs are zeros, infinities, NaNs and the like.
    has_edges: bool,
    seen: Vec<Seen>,
}

struct Seen {
    what: &'static str,
    line: u32,
    tolerance: f64,
    parts: Vec<f64>,
}

/// Records expressions. With `~` they may differ by that much of their largest part, or of 1.
macro_rules! see {
    ($trace:ident ~ $tolerance:literal: $($value:expr),* $(,)?) => {{$(
        let parts = super::parts::Parts::parts(&$value);
        $trace.see(stringify!($value), line!(), $tolerance, parts);
    )*}};
    ($trace:ident: $($value:expr),* $(,)?) => { see!($trace ~ 0.0: $($value),*) };
}

/// Records methods that have one receiver and one list of arguments.
macro_rules! calls {
    ($trace:ident, $this:ident $args:tt: $($name:ident)*) => { see!($trace: $($this.$name $args),*) };
}

/// Records an operator on values and references, and its assigning form.
macro_rules! operators {
    ($trace:ident, $a:ident $b:ident: $($sign:tt $assign:tt)*) => {$(
        see!($trace: $a $sign $b, &$a $sign $b, $a $sign &$b, &$a $sign &$b, { let mut a = $a; a $assign $b; a $assign &$b; a });
    )*};
}

impl Trace {
    pub fn see(&mut self, what: &'static str, line: u32, tolerance: f64, parts: Vec<f64>) {
        self.seen.push(Seen { what, line, tolerance, parts });
    }

    pub fn bits(&mut self) -> u64 {
        self.random.bits()
    }

    /// From -1 to 1.
    pub fn plain(&mut self) -> f64 {
        self.bits() as i64 as f64 / i64::MAX as f64
    }

    pub fn float(&mut self) -> f64 {
        const EDGES: [f64; 10] =
            [0.0, 0.0, 0.0, 1.0, 0.5, 2.5, 1e-30, 1e30, f64::INFINITY, f64::NAN];
        match self.has_edges && self.bits() % 3 != 1 {
            true => EDGES[self.bits() as usize % EDGES.len()].copysign(self.plain()),
            false => 4.0 * self.plain(),
        }
    }
}

/// Floats must have the same bits, but for those of a NaN.
pub fn compare(ours: fn(&mut Trace), real: fn(&mut Trace)) {
    let mut failures = std::collections::BTreeMap::new();
    for seed in seeds(0..1000) {
        let [ours, real] = [ours, real].map(|case| {
            let mut trace =
                Trace { random: Random(seed), has_edges: seed % 2 == 1, seen: Vec::new() };
            case(&mut trace);
            trace.seen
        });
        assert!(!real.is_empty() && ours.len() == real.len());
        for (ours, real) in ours.iter().zip(&real) {
            let room = real.tolerance * real.parts.iter().fold(1.0, |most, it| it.abs().max(most));
            let agree = |(a, b): (&f64, &f64)| {
                a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan() || (a - b).abs() < room
            };
            if ours.parts.len() != real.parts.len()
                || !ours.parts.iter().zip(&real.parts).all(agree)
            {
                failures.entry((real.line, real.what)).or_insert_with(|| {
                    format!("with seed {seed} is {:?}, not {:?}", ours.parts, real.parts)
                });
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
