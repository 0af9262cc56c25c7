//! One quick test that implies many comparisons.
//!
//! Indices that differ by amounts known not to be negative form a span, and only its ends are compared.
//! That is sound if the span cannot wrap around, so the test also asks that its strides be small.

use super::builder::Builder;
use super::upper_bound::UpperBound;
use crate::rust::analysis::{Polynomial, Polynomials, Range};
use crate::rust::ir::{Binary, Op, Reg, Type, Unary, Value};

/// The widths to which a test may limit a register, best first.
const WIDTHS: [u32; 8] = [64, 48, 32, 31, 28, 24, 20, 15];
/// How many of the latest spans an index may join.
const MAX_TRIES: usize = 16;

/// `index < limit`, or `index <= limit`.
#[derive(Clone)]
pub struct Comparison {
    pub op: Binary,
    pub index: Polynomial,
    pub limit: Value,
}

struct Span {
    op: Binary,
    limit: Value,
    low: Polynomial,
    high: Polynomial,
    /// The comparison as it was written, while there is only one.
    alone: Option<Value>,
}

pub struct RangeTest<'a> {
    pub sums: &'a mut Polynomials,
    /// Values that are at hand, with their sums.
    pub parts: Vec<(Polynomial, Value)>,
    /// A register that is newer than `sums`, with its range and its sum.
    pub extra: Option<(Reg, Range, Polynomial)>,
    /// Conditions that are false wherever the comparisons are made.
    pub untaken: Vec<Value>,
    spans: Vec<Span>,
    widths: Vec<(Reg, u32)>,
    conditions: Vec<Value>,
    params: Vec<Reg>,
    /// The parameters that the test takes not to be zero.
    sizes: Vec<Reg>,
    lowered: Vec<(Value, Value)>,
    is_exact: bool,
}

/// Whether three such differences add up without wrapping. Order is transitive only among those.
fn is_far_from_wrapping(difference: &Polynomial) -> bool {
    let is_small = |number: i64| number.unsigned_abs() < 1 << (difference.ty.bits() - 3);
    is_small(difference.constant) && difference.terms.iter().all(|term| is_small(term.1))
}

impl<'a> RangeTest<'a> {
    pub fn new(builder: &Builder, sums: &'a mut Polynomials) -> Self {
        let (parts, spans, widths, conditions, sizes, lowered, untaken) = Default::default();
        let params = builder.function.param_regs();
        Self {
            sums,
            parts,
            extra: None,
            untaken,
            spans,
            widths,
            conditions,
            params,
            sizes,
            lowered,
            is_exact: true,
        }
    }

    /// Takes a condition apart, if it is an unsigned comparison. Of an index that is a 32-bit number which
    /// may wrap, only those bits are taken.
    pub fn comparison(&mut self, builder: &Builder, condition: Value) -> Option<Comparison> {
        let Op::Binary(op @ (Binary::UnsignedLt | Binary::UnsignedLe), index, limit) =
            builder.defs.get(condition)?
        else {
            return None;
        };
        let (defs, types) = (&builder.defs, &builder.function.regs[..]);
        let mut sum = self.sums.of(builder.type_of(index), index, defs, types);
        if let Some(Op::Unary(Unary::ZeroExtend | Unary::SignExtend, narrow)) = defs.get(index)
            && [index, narrow].iter().any(|&whole| sum == Polynomial::of(Type::I64, whole))
            && defs.get(narrow).is_some_and(|op| matches!(op, Op::Binary(..)))
        {
            sum = self.sums.of(Type::I32, narrow, defs, types);
        }
        if self.parts.len() < 64 {
            self.parts.extend(self.sums.parts(sum.ty, index, defs, types));
        }
        Some(Comparison { op, index: sum, limit })
    }

    /// For a check that is skipped on some condition, a comparison that implies it once its index is kept small.
    pub fn conditional(&mut self, builder: &mut Builder, holds: Value) -> Option<Comparison> {
        let Op::Binary(Binary::Or, is_skipped, check) = builder.defs.get(holds)? else {
            return None;
        };
        let Op::Binary(op @ Binary::UnsignedLt, mut index, mut limit) = builder.defs.get(check)?
        else {
            return None;
        };
        if builder.type_of(index) != Type::I64 || index.bits().is_some_and(|bits| bits >= 1 << 62) {
            return None;
        }
        if let Some(Op::Unary(Unary::SignExtend, narrow)) = builder.defs.get(index) {
            (index, limit) = (narrow, self.below_sign(builder, limit));
        }
        let conditions = [&self.untaken[..], &[is_skipped]].concat();
        let upper_bound = UpperBound::unless(
            &conditions,
            &builder.defs,
            &builder.function.regs,
            &self.sums.ranges,
        );
        Some(Comparison { op, index: upper_bound.of(index), limit })
    }

    /// A limit under which an `I32` is not negative. Each is made once, so that its spans can join.
    fn below_sign(&mut self, builder: &mut Builder, limit: Value) -> Value {
        if let Some(&(_, lowered)) = self.lowered.iter().find(|known| known.0 == limit) {
            return lowered;
        }
        let lowered = builder.binary(Binary::UnsignedMin, limit, Value::i64(1 << 31));
        self.lowered.push((limit, lowered));
        lowered
    }

    /// Adds what [`Self::conditional`] gave.
    pub fn add_upper_bound(&mut self, comparison: Comparison) -> Option<()> {
        self.keep_small(&comparison.index)?;
        self.add(comparison, None);
        self.is_exact = false;
        Some(())
    }

    fn range(&self, reg: Reg) -> Range {
        self.extra
            .as_ref()
            .filter(|extra| extra.0 == reg)
            .map_or(self.sums.ranges.known(reg).range, |extra| extra.1)
    }

    /// The greatest width of its registers at which a sum stays less than half its type's range from zero.
    fn width_for(&self, sum: &Polynomial) -> Option<u32> {
        let half = 1 << (sum.ty.bits() - 1);
        WIDTHS.into_iter().find(|width| {
            let (low, high) =
                sum.bounds(|reg| Range::new(0, self.range(reg).high.min(u64::MAX >> (64 - width))));
            -half < low && high < half
        })
    }

    /// Has the test ask that `sum` be that near zero. `None` if it cannot.
    pub fn keep_small(&mut self, sum: &Polynomial) -> Option<()> {
        let width = self.width_for(sum)?;
        for reg in sum.factors() {
            if self.range(reg).high > u64::MAX >> (64 - width) {
                self.widths.push((reg, width));
            }
        }
        Some(())
    }

    pub fn require(&mut self, condition: Value) {
        self.conditions.push(condition);
    }

    fn is_natural(&self, sum: &Polynomial) -> bool {
        sum.bounds(|reg| self.range(reg)).0 >= 0
    }

    /// Whether `a <= b` if nothing wraps. The parameters that must not be zero for it are added to `sizes`.
    fn is_in_order(&self, a: &Polynomial, b: &Polynomial, sizes: &mut Vec<Reg>) -> bool {
        let difference = b.minus(a);
        if !is_far_from_wrapping(&difference) {
            return false;
        }
        if self.is_natural(&difference) {
            return true;
        }
        let at_least_one = |reg| match self.range(reg) {
            range if self.params.contains(&reg) => Range::new(range.low.max(1), range.high),
            range => range,
        };
        let holds = difference.bounds(at_least_one).0 >= 0;
        sizes.extend(difference.factors().filter(|reg| holds && self.params.contains(reg)));
        holds
    }

    /// `written` is the comparison's own value, if that is at hand.
    pub fn add(&mut self, Comparison { op, index, limit }: Comparison, written: Option<Value>) {
        self.add_span(Span { op, limit, low: index.clone(), high: index, alone: written });
    }

    /// Adds a comparison for each of two indices.
    pub fn add_both(&mut self, op: Binary, [a, b]: [Polynomial; 2], limit: Value) {
        let (low, high) = if self.is_natural(&a.minus(&b)) { (b, a) } else { (a, b) };
        let width = high.minus(&low);
        if self.is_natural(&width)
            && is_far_from_wrapping(&width)
            && self.width_for(&width).is_some()
        {
            return self.add_span(Span { op, limit, low, high, alone: None });
        }
        for index in [low, high] {
            self.add(Comparison { op, index, limit }, None);
        }
    }

    fn add_span(&mut self, new: Span) {
        let mut places = (0..self.spans.len()).rev().take(MAX_TRIES);
        match places.find_map(|place| Some((place, self.join(&self.spans[place], &new)?))) {
            Some((place, (joined, sizes))) => {
                self.spans[place] = joined;
                self.sizes.extend(sizes);
            }
            None => self.spans.push(new),
        }
    }

    /// The span that holds both, and the parameters that must not be zero for it.
    fn join(&self, a: &Span, b: &Span) -> Option<(Span, Vec<Reg>)> {
        if (a.op, a.limit, a.low.ty) != (b.op, b.limit, b.low.ty) {
            return None;
        }
        let mut sizes = Vec::new();
        let mut sorted = |a: &Polynomial, b: &Polynomial| {
            let pair =
                [(a, b), (b, a)].into_iter().find(|(a, b)| self.is_in_order(a, b, &mut sizes));
            pair.map(|(less, more)| (less.clone(), more.clone()))
        };
        let (low, high) = (sorted(&a.low, &b.low)?.0, sorted(&a.high, &b.high)?.1);
        self.width_for(&Some(high.minus(&low)).filter(is_far_from_wrapping)?)?;
        Some((Span { low, high, alone: None, ..*a }, sizes))
    }

    /// The extra register often cancels against other terms, once it is spelled out.
    fn shortest(&self, sum: &Polynomial) -> Polynomial {
        let spelled =
            self.extra.as_ref().filter(|extra| extra.2.ty == sum.ty).and_then(|(reg, _, own)| {
                let (weight, rest) = sum.divide(*reg);
                Some(rest.plus(&weight.times(own)?, 1))
            });
        spelled
            .filter(|spelled| spelled.terms.len() <= sum.terms.len())
            .unwrap_or_else(|| sum.clone())
    }

    /// Gives the test, and whether it fails only when one of the comparisons does.
    pub fn finish(mut self, builder: &mut Builder) -> (Value, bool) {
        // The rows of a tile join only once each is whole.
        std::mem::take(&mut self.spans).into_iter().for_each(|span| self.add_span(span));
        let mut strict = None;
        for Span { op, limit, low, high, alone } in std::mem::take(&mut self.spans) {
            if let Some(condition) = alone {
                self.require(condition);
                continue;
            }
            let half = high.ty.mask() >> 1;
            let mut limit = limit;
            let is_lowered = self.lowered.iter().any(|known| known.1 == limit);
            if !is_lowered && self.sums.ranges.range(limit).high > half {
                limit = builder.binary(
                    Binary::UnsignedMin,
                    limit,
                    Value::Const(builder.type_of(limit), half),
                );
                self.is_exact = false;
            }
            let limit = builder.resize(limit, high.ty);
            // If nothing wraps on the way to the high end, the low one follows from it.
            let needs_low =
                !self.is_natural(&low) || self.width_for(&high).is_none_or(|width| width < 32);
            self.keep_small(&if needs_low || low == high {
                high.minus(&low)
            } else {
                high.clone()
            });
            let needs_low = needs_low && low != high;
            for end in [Some(&high), needs_low.then_some(&low)].into_iter().flatten() {
                let index = builder.sum(&self.shortest(end), &self.parts);
                if op == Binary::UnsignedLt {
                    strict = strict.or(Some((self.conditions.len(), index, limit)));
                }
                self.require(builder.binary(op, index, limit));
            }
        }
        let mut of_params = Value::TRUE;
        self.widths.sort_unstable();
        self.widths.dedup_by_key(|width| width.0);
        for &(reg, width) in &self.widths {
            let end = Value::Const(builder.type_of(Value::Reg(reg)), 1 << width);
            let fits = builder.binary(Binary::UnsignedLt, Value::Reg(reg), end);
            if self.params.contains(&reg) {
                of_params = builder.and(of_params, fits);
            } else {
                self.conditions.push(fits);
            }
        }
        self.sizes.sort_unstable();
        self.sizes.dedup();
        for &reg in &self.sizes {
            let zero = Value::Const(builder.type_of(Value::Reg(reg)), 0);
            let is_some = builder.binary(Binary::Ne, Value::Reg(reg), zero);
            of_params = builder.and(of_params, is_some);
        }
        // Parameters that are out of range make a limit of zero, so that a loop does not test them in each round.
        if let Some((place, index, limit)) = strict {
            let limit =
                builder.op(Op::Select(of_params, limit, Value::Const(builder.type_of(limit), 0)));
            self.conditions[place] = builder.binary(Binary::UnsignedLt, index, limit);
        } else {
            self.conditions.push(of_params);
        }
        let test =
            self.conditions.iter().fold(Value::TRUE, |all, &condition| builder.and(all, condition));
        (test, self.is_exact && self.widths.is_empty() && self.sizes.is_empty())
    }
}
