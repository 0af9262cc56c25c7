//! Polynomials over registers, for reasoning about indices and addresses.

use cudarun_ptx::precondition::DEGREE;

use super::Range;
use crate::rust::ir::{Reg, Type, Value, eval};

/// A larger sum is not taken apart.
const MAX_TERMS: usize = 10;

/// Up to five registers multiplied together, each as an unsigned number. Each place holds a register's
/// number plus one, or zero, and they are sorted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Monomial([u32; DEGREE]);

/// Products with their coefficients, sorted. The arithmetic wraps as that of `ty` does.
#[derive(Clone, Debug, PartialEq)]
pub struct Polynomial {
    pub ty: Type,
    pub constant: i64,
    pub terms: Vec<(Monomial, i64)>,
}

pub fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

impl Monomial {
    pub const ONE: Self = Self([0; DEGREE]);

    pub fn factors(self) -> impl Iterator<Item = Reg> {
        self.0.into_iter().filter_map(|place| place.checked_sub(1).map(Reg))
    }

    fn times(self, other: Self) -> Option<Self> {
        let mut all = self.0;
        let mut next = DEGREE;
        while next > 0 && other.0[next - 1] != 0 {
            next -= 1;
            if all[0] != 0 {
                return None;
            }
            let mut place = 0;
            while place + 1 < DEGREE && all[place + 1] < other.0[next] {
                (all[place], place) = (all[place + 1], place + 1);
            }
            all[place] = other.0[next];
        }
        Some(Self(all))
    }

    fn without(mut self, factor: Reg) -> Option<Self> {
        let place = self.0.iter().position(|&place| place == factor.0 + 1)?;
        self.0.copy_within(..place, 1);
        self.0[0] = 0;
        Some(self)
    }
}

impl Polynomial {
    pub fn constant(ty: Type, constant: i64) -> Self {
        Self { ty, constant: eval::signed(ty, constant as u64), terms: Vec::new() }
    }

    /// A value as it is. A constant counts as unsigned.
    pub fn of(ty: Type, value: Value) -> Self {
        match value {
            Value::Reg(reg) => {
                Self { ty, constant: 0, terms: vec![(Monomial([0, 0, 0, 0, reg.0 + 1]), 1)] }
            }
            _ => Self::constant(ty, value.bits().unwrap_or(0) as i64),
        }
    }

    pub fn is_short(&self) -> bool {
        self.terms.len() <= MAX_TERMS
    }

    pub fn add_term(&mut self, product: Monomial, more: i64) {
        let ty = self.ty;
        let plus = |old: i64| eval::signed(ty, old.wrapping_add(more) as u64);
        if product == Monomial::ONE {
            self.constant = plus(self.constant);
            return;
        }
        let place =
            self.terms.iter().position(|term| term.0 >= product).unwrap_or(self.terms.len());
        if self.terms.get(place).is_none_or(|term| term.0 != product) {
            self.terms.insert(place, (product, 0));
        }
        self.terms[place].1 = plus(self.terms[place].1);
        if self.terms[place].1 == 0 {
            self.terms.remove(place);
        }
    }

    fn all_terms(&self) -> impl Iterator<Item = (Monomial, i64)> {
        self.terms
            .iter()
            .copied()
            .chain((self.constant != 0).then_some((Monomial::ONE, self.constant)))
    }

    /// `self + other * scale`
    pub fn plus(mut self, other: &Self, scale: i64) -> Self {
        other.all_terms().for_each(|(product, by)| self.add_term(product, by.wrapping_mul(scale)));
        self
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.clone().plus(other, -1)
    }

    /// `None` if a product would have too many factors.
    pub fn times(&self, other: &Self) -> Option<Self> {
        let mut result = Self::constant(self.ty, 0);
        for (a, x) in self.all_terms() {
            for (b, y) in other.all_terms() {
                result.add_term(a.times(b)?, x.wrapping_mul(y));
            }
        }
        Some(result)
    }

    /// The quotient and the remainder of a division by `factor`.
    pub fn divide(&self, factor: Reg) -> (Self, Self) {
        let (mut quotient, mut rest) = (Self::constant(self.ty, 0), Self::constant(self.ty, 0));
        for (product, by) in self.all_terms() {
            match product.without(factor) {
                Some(smaller) => quotient.add_term(smaller, by),
                None => rest.add_term(product, by),
            }
        }
        (quotient, rest)
    }

    /// The quotient, if `divisor` is one term that divides each of its own, or it is a multiple of `divisor`.
    pub fn exact_quotient(&self, divisor: &Self) -> Option<Self> {
        let (monomial, by) = divisor.all_terms().next()?;
        let mut quotient = Self::constant(self.ty, 0);
        if divisor.all_terms().count() > 1 {
            quotient.constant = self.all_terms().next().map_or(0, |term| term.1 / by);
            let fits = quotient.constant.unsigned_abs() < 1 << 12;
            return (fits && divisor.times(&quotient)? == *self).then_some(quotient);
        }
        for (product, times) in self.all_terms() {
            let product = monomial.factors().try_fold(product, Monomial::without)?;
            quotient.add_term(product, (times % by == 0).then(|| times / by)?);
        }
        Some(quotient)
    }

    pub fn factors(&self) -> impl Iterator<Item = Reg> {
        self.terms.iter().flat_map(|term| term.0.factors())
    }

    /// Its least and greatest value if nothing wrapped. Bounds beyond 2^100 are rough.
    pub fn bounds(&self, range_of: impl Fn(Reg) -> Range) -> (i128, i128) {
        const HUGE: i128 = 1 << 100;
        let (mut low, mut high) = (i128::from(self.constant), i128::from(self.constant));
        for &(product, by) in &self.terms {
            let (mut least, mut most) = (i128::from(by), i128::from(by));
            for range in product.factors().map(&range_of) {
                least = least.saturating_mul(range.low.into());
                most = most.saturating_mul(range.high.into());
            }
            // Rounding away from the other bound keeps a huge term from cancelling a larger one.
            low += Some(least.min(most)).filter(|&x| x > -HUGE).map_or(-HUGE << 8, |x| x.min(HUGE));
            high += Some(least.max(most)).filter(|&x| x < HUGE).map_or(HUGE << 8, |x| x.max(-HUGE));
        }
        (low, high)
    }
}
