//! Collects what the host must test: the atoms that it computes, and the polynomials in them that must not be negative.

use cudarun_ptx::precondition::{DEGREE, Field, SIZE_LIMIT, SLOTS, Step};

use super::{constant, single};
use crate::rust::analysis::Polynomial;
use crate::rust::ir::Reg;

/// Atoms are numbered like registers, from here on.
const FIRST_ATOM: u32 = 1 << 30;
/// Each step adds about a nanosecond to a launch.
const MAX_STEPS: usize = 240;
/// Beyond any number that the host accepts.
const HUGE: i128 = 1 << 63;

#[derive(Clone, PartialEq)]
pub enum Atom {
    Size(Field),
    Grid(u8),
    Block(u8),
    Shared,
    Div(Polynomial, Polynomial),
    Min(Polynomial, Polynomial),
    Max(Polynomial, Polynomial),
    PowerOfTwo(Polynomial),
    Flag(Polynomial),
}

#[derive(Clone, Default)]
pub struct Precondition {
    /// Whether to do without the bounds that round, of which a stencil has one for each of its points.
    pub is_plain: bool,
    /// Each with its least and greatest value.
    atoms: Vec<(Atom, (i128, i128))>,
    /// Each with the polynomials of which any one, if not negative, excuses it.
    required: Vec<(Polynomial, Vec<Polynomial>)>,
    /// The positions of the slices that must start at an aligned address.
    pub aligned: Vec<u16>,
}

pub fn is_atom(reg: Reg) -> bool {
    reg.0 >= FIRST_ATOM
}

impl Precondition {
    /// The least and the greatest value of a polynomial in atoms, over all launches.
    pub(super) fn interval(&self, sum: &Polynomial) -> (i128, i128) {
        let mut total = (i128::from(sum.constant), i128::from(sum.constant));
        for &(monomial, by) in &sum.terms {
            let (mut low, mut high) = (i128::from(by), i128::from(by));
            for atom in monomial.factors() {
                let (least, most) = self.atoms[(atom.0 - FIRST_ATOM) as usize].1;
                let ends = [
                    low.saturating_mul(least),
                    low.saturating_mul(most),
                    high.saturating_mul(least),
                    high.saturating_mul(most),
                ];
                (low, high) = (
                    ends[0].min(ends[1]).min(ends[2].min(ends[3])),
                    ends[0].max(ends[1]).max(ends[2].max(ends[3])),
                );
            }
            // Rounding away from the other bound keeps a huge term from cancelling a larger one.
            total.0 += if low < -HUGE { -HUGE << 16 } else { low.min(HUGE) };
            total.1 += if high > HUGE { HUGE << 16 } else { high.max(-HUGE) };
        }
        let far = |bound: i128| {
            if bound.abs() > HUGE { bound.signum() * (i128::MAX >> 8) } else { bound }
        };
        (
            if total.0 < 0 { far(total.0) } else { total.0 },
            if total.1 > 0 { far(total.1) } else { total.1 },
        )
    }

    /// A polynomial that equals the atom. A divisor must be positive, and an exponent between 0 and 30.
    pub(super) fn atom(&mut self, atom: Atom) -> Polynomial {
        let interval = match &atom {
            Atom::Size((.., bytes)) => {
                (0, (i128::from(SIZE_LIMIT) - 1).min((1 << (8 * bytes)) - 1))
            }
            Atom::Grid(axis) => (1, if *axis == 0 { i32::MAX.into() } else { 0xffff }),
            Atom::Block(_) => (1, 1024),
            Atom::Shared => (0, u32::MAX.into()),
            Atom::Div(a, b) => {
                if let Some(quotient) = whole_quotient(a, b) {
                    return quotient;
                }
                let ((low, high), least) = (self.interval(a), self.interval(b).0.max(1));
                (low.div_euclid(least).min(0), high.div_euclid(least).max(-1))
            }
            Atom::Min(a, b) | Atom::Max(a, b) => {
                let (is_min, (low, high)) =
                    (matches!(atom, Atom::Min(..)), self.interval(&b.minus(a)));
                if low >= 0 || high <= 0 {
                    return if is_min == (low >= 0) { a.clone() } else { b.clone() };
                }
                // What both have comes out, so that it can cancel.
                let mut common = constant(a.constant.min(b.constant));
                common.terms.extend(a.terms.iter().filter(|term| b.terms.contains(term)));
                if common != constant(0) {
                    let (a, b) = (a.minus(&common), b.minus(&common));
                    return self
                        .atom(if is_min { Atom::Min(a, b) } else { Atom::Max(a, b) })
                        .plus(&common, 1);
                }
                let (a, b, pick) = (
                    self.interval(a),
                    self.interval(b),
                    if is_min { i128::min } else { i128::max },
                );
                (pick(a.0, b.0), pick(a.1, b.1))
            }
            Atom::PowerOfTwo(a) if a.terms.is_empty() => {
                return constant(1 << a.constant.clamp(0, 30));
            }
            Atom::PowerOfTwo(_) => (1, 1 << 30),
            Atom::Flag(a) => match self.interval(a) {
                (low, high) if low >= 0 || high < 0 => return constant((low >= 0).into()),
                _ => (0, 1),
            },
        };
        let place = self.atoms.iter().position(|known| known.0 == atom).unwrap_or_else(|| {
            self.atoms.push((atom, interval));
            self.atoms.len() - 1
        });
        single(Reg(FIRST_ATOM + place as u32))
    }

    pub(super) fn is_grid(&self, atom: Reg) -> bool {
        matches!(self.atoms[(atom.0 - FIRST_ATOM) as usize].0, Atom::Grid(_))
    }

    /// Has the host test that an argument's field is a size, and perhaps that it is not 0.
    pub fn add_size(&mut self, field: Field, is_positive: bool) {
        let size = self.atom(Atom::Size(field));
        self.raise_floor(&size.plus(&constant(is_positive.into()), -1));
    }

    /// Requires `size - least` not to be negative, if that is its form and `least` is small.
    pub(super) fn raise_floor(&mut self, sum: &Polynomial) -> Option<()> {
        let (atom, least) =
            (sum.factors().next()?, Some(-sum.constant).filter(|least| (1..=64).contains(least))?);
        let (kind, (low, _)) = &mut self.atoms[(atom.0 - FIRST_ATOM) as usize];
        (matches!(kind, Atom::Size(_)) && sum.terms == single(atom).terms)
            .then(|| *low = (*low).max(least.into()))
    }

    /// Whether every launch already has to keep this difference of two atoms from being negative.
    pub(super) fn ensures(&self, need: &Polynomial) -> bool {
        let is_enough = |(sum, skips): &(Polynomial, Vec<_>)| {
            skips.is_empty() && sum.terms == need.terms && sum.constant <= need.constant
        };
        need.terms.len() == 2 && self.required.iter().any(is_enough)
    }

    /// Adds them all, or none if the test would be too long.
    pub(super) fn require(&mut self, needs: Vec<Polynomial>, skips: &[Polynomial]) -> bool {
        let mut before = None;
        for need in needs {
            if skips.is_empty() && self.raise_floor(&need).is_some() || self.interval(&need).0 >= 0
            {
                continue;
            }
            let implies = |a: &Polynomial, b: &Polynomial| {
                a.terms.len() + 2 >= b.terms.len() && self.interval(&b.minus(a)).0 >= 0
            };
            if self.required.iter().any(|old| skips.starts_with(&old.1) && implies(&old.0, &need)) {
                continue;
            }
            let kept = self
                .required
                .iter()
                .filter(|old| !(old.1.starts_with(skips) && implies(&need, &old.0)));
            let kept = kept.cloned().chain([(need.clone(), skips.to_vec())]).collect();
            before.get_or_insert(std::mem::replace(&mut self.required, kept));
        }
        match before {
            Some(before) if self.steps().is_none() => self.required = before,
            _ => return true,
        }
        false
    }

    pub fn is_long(&self) -> bool {
        self.steps().is_none_or(|steps| steps.len() > MAX_STEPS / 2)
    }

    /// `None` if there would be too many.
    pub fn steps(&self) -> Option<Vec<Step>> {
        let mut program = Program {
            atoms: &self.atoms,
            slots: vec![0; self.atoms.len()],
            filled: 0,
            steps: Vec::new(),
        };
        for (place, (atom, (least, _))) in self.atoms.iter().enumerate() {
            if let Atom::Size(field) = atom {
                program.slots[place] = program.give(Step::Size(*field, *least as u8));
            }
        }
        for (sum, skips) in &self.required {
            if skips.is_empty() {
                program.sum(sum);
            } else {
                let mut best = program.slot(sum);
                for skip in skips {
                    let skip = program.slot(skip);
                    best = program.give(Step::Max(best, skip));
                }
                program
                    .steps
                    .push(Step::Term(1, std::array::from_fn(|at| if at == 0 { best } else { 0 })));
            }
            program.steps.push(Step::Require);
        }
        let fits = program.filled < SLOTS && program.steps.len() <= MAX_STEPS;
        program.steps.extend(self.aligned.iter().map(|&index| Step::Aligned(index)));
        fits.then_some(program.steps)
    }
}

/// `a / b`, rounded down, if that is a polynomial.
fn whole_quotient(a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
    if b.terms.is_empty() && b.constant > 0 && a.terms.iter().all(|term| term.1 % b.constant == 0) {
        let terms = a.terms.iter().map(|&(monomial, by)| (monomial, by / b.constant)).collect();
        return Some(Polynomial { terms, ..constant(a.constant.div_euclid(b.constant)) });
    }
    // One less than a multiple.
    let below = i64::from(a.constant == -1);
    Some(a.clone().plus(&constant(below), 1).exact_quotient(b)?.plus(&constant(below), -1))
}

struct Program<'a> {
    atoms: &'a [(Atom, (i128, i128))],
    /// Each atom's, or 0 until it is computed.
    slots: Vec<u8>,
    filled: usize,
    steps: Vec<Step>,
}

impl Program<'_> {
    fn give(&mut self, step: Step) -> u8 {
        self.steps.push(step);
        self.filled += 1;
        self.filled.min(SLOTS) as u8
    }

    fn atom(&mut self, place: usize) -> u8 {
        if self.slots[place] == 0 {
            let step = match &self.atoms[place].0 {
                Atom::Size(field) => Step::Size(*field, 0),
                Atom::Grid(axis) => Step::Grid(*axis),
                Atom::Block(axis) => Step::Block(*axis),
                Atom::Shared => Step::Shared,
                Atom::Div(a, b) => Step::Div(self.slot(a), self.slot(b)),
                Atom::Min(a, b) => Step::Min(self.slot(a), self.slot(b)),
                Atom::Max(a, b) => Step::Max(self.slot(a), self.slot(b)),
                Atom::PowerOfTwo(a) => Step::PowerOfTwo(self.slot(a)),
                Atom::Flag(a) => Step::Flag(self.slot(a)),
            };
            self.slots[place] = self.give(step);
        }
        self.slots[place]
    }

    /// Leaves it as the running sum. Its atoms come first, since they have sums of their own.
    fn sum(&mut self, sum: &Polynomial) {
        let mut terms = Vec::new();
        for &(monomial, by) in &sum.terms {
            let mut factors = [0; DEGREE];
            for (slot, atom) in factors.iter_mut().zip(monomial.factors()) {
                *slot = self.atom((atom.0 - FIRST_ATOM) as usize);
            }
            terms.push(Step::Term(by, factors));
        }
        terms.extend((sum.constant != 0).then_some(Step::Term(sum.constant, [0; DEGREE])));
        self.steps.append(&mut terms);
    }

    fn slot(&mut self, sum: &Polynomial) -> u8 {
        if let Some(atom) = sum.factors().next().filter(|&atom| *sum == single(atom)) {
            return self.atom((atom.0 - FIRST_ATOM) as usize);
        }
        self.sum(sum);
        self.give(Step::Keep)
    }
}
