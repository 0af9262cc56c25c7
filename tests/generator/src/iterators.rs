//! Chains of iterator adapters that end in a number. `@` is a list of such numbers.

use crate::scope::{Generator, Typed};
use crate::types::Type;

/// These and the next can be run from both ends, and know their length.
const SOURCES: &str = "@.iter().copied(); @.iter().cloned(); (0..$Z % 12).map(|it| it as #); \
    (1..=$Z as u8 & 15).map(|it| it as #); @.chunks($n + 1).map(|it| it[it.len() - 1]); \
    @.chunks_exact(3).map(|it| it[2]); @.windows(2).map(|it| it[1] - it[0]); [$K, $T, $T].into_iter(); \
    @.rchunks($n + 1).map(|it| it[0]); core::iter::repeat_n($K, $Z % 5)";

const ADAPTERS: &str = ".rev(); .rev(); .skip($n); .take($Z & 15); .step_by($n + 1); .step_by(2); \
    .enumerate().map(|(at, it)| it * at as #); .zip(&@[@.len() / 2..]).map(|(it, other)| it - other)";

const LAST_ADAPTERS: &str = "; ; .filter(|it| *it > 2 as #); .filter(|&it| it < 5 as #).rev(); \
    .chain([$T, $T]); .chain(@.iter().copied()).rev().skip(2); .zip(1..).map(|(it, at)| it + at as #)";

const ENDS: &str = "~.sum::<#>(); ~.product::<#>(); ~.fold($K, |all, it| all * 3 as # + it); \
    ~.last().unwrap_or($T); ~.nth($n).unwrap_or($T); (~.count() as #); \
    ~.reduce(|all, it| it - all).unwrap_or($T); ~.find(|it| *it > 3 as #).unwrap_or($T); \
    (~.position(|it| it < 1 as #).unwrap_or(99) as #); (~.any(|it| it == 2 as #) as u8 as #); \
    (~.all(|it| it > 0 as #) as u8 as #); (~.is_sorted() as u8 as #); (~.lt(@.iter().copied()) as u8 as #)";

/// These need an exact length.
const PIECEMEAL_ENDS: &str = "(~.len() as #); \
    ({ let mut all = ~;all.next();all.next_back();all.fold($K, |all, it| all * 3 as # + it) }); \
    ({ let mut all = ~;all.nth(1);all.next_back().unwrap_or($T) + all.len() as # })";

impl Generator {
    pub fn iteration(&mut self, ty: &Type, depth: usize) -> Option<String> {
        if !ty.is_number() || self.scope.trips < crate::loops::LONGEST {
            return None;
        }
        let (list, _) = self.list(|_, element| element == ty)?;
        let mut chain = self.one_of(SOURCES).to_owned();
        for _ in 0..self.below(4) {
            chain += self.one_of(ADAPTERS);
        }
        let end = if self.chance(20) {
            self.one_of(PIECEMEAL_ENDS)
        } else {
            chain += self.one_of(LAST_ADAPTERS);
            match ty.is_integer() && self.chance(15) {
                true => self.one_of("~.min().unwrap_or($T); ~.max().unwrap_or($T)"),
                false => self.one_of(ENDS),
            }
        };
        let template = end.replace('~', &chain).replace('@', &list.name);
        Some(self.purely(|this| this.fill(&template, ty, Typed::ByItself, depth.min(2))))
    }
}
