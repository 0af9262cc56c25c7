//! Inequalities between small integers, which are read as signed numbers.
//!
//! Variable 0 is zero. Besides the variables there are *marks*: unknown numbers of at most [`LIMIT`], of which only
//! lower bounds are known. Where paths meet, a variable keeps its bounds against zero and the marks, and no others.

/// No gap is larger, so a sum of a few does not wrap in 32 bits.
pub const LIMIT: i64 = 1 << 28;
/// The gap that says nothing.
pub const NONE: i64 = i64::MIN / 4;

/// The places in a variable's row: the most `c` with `c <= v`, with `v + c <= 0`, and with `v + c <= mark`.
const LOW: usize = 0;
const HIGH: usize = 1;
const SPARE_MARK: usize = 2;
const MARKS: usize = 3;

/// Inequalities that contradict each other, in code that never runs, would tighten for ever.
const MAX_ROUNDS: usize = 8;

/// A variable plus a constant.
pub type Term = (usize, i64);

#[derive(Clone)]
pub struct Differences {
    width: usize,
    rows: Vec<i64>,
    /// Each says that `a + gap <= b`.
    orders: Vec<(usize, i64, usize)>,
    is_settled: bool,
}

fn raise(gap: &mut i64, to: i64) -> bool {
    let is_better = to > *gap && to >= -LIMIT && *gap < LIMIT;
    if is_better {
        *gap = to.min(LIMIT);
    }
    is_better
}

impl Differences {
    /// Each mark starts at [`LIMIT`].
    pub fn new(marks: usize) -> Self {
        let rows = [vec![0, 0, NONE], vec![LIMIT; marks]].concat();
        Self { width: rows.len(), rows, orders: Vec::new(), is_settled: true }
    }

    /// About how many steps a question takes.
    pub fn size(&self) -> usize {
        self.rows.len() + self.orders.len() * self.width
    }

    fn at(&mut self, variable: usize, place: usize) -> &mut i64 {
        self.rows.resize(self.rows.len().max((variable + 1) * self.width), NONE);
        &mut self.rows[variable * self.width + place]
    }

    fn get(&mut self, variable: usize, place: usize) -> i64 {
        let (width, rows) = (self.width, &mut self.rows[..]);
        for _ in 0..MAX_ROUNDS {
            if std::mem::replace(&mut self.is_settled, true) {
                break;
            }
            let mut has_changed = false;
            // Sets the gap at `to` from the one at `from`.
            let mut pass = |rows: &mut [i64], from: usize, gap: i64, to: usize| {
                let sum = rows[from] + gap;
                has_changed |= sum > rows[to] && raise(&mut rows[to], sum);
            };
            for &(a, gap, b) in &self.orders {
                pass(rows, a * width + LOW, gap, b * width + LOW);
                (HIGH..width).for_each(|it| pass(rows, b * width + it, gap, a * width + it));
            }
            for row in (width..rows.len()).step_by(width) {
                let (low, high) = (rows[row + LOW], rows[row + HIGH]);
                for mark in SPARE_MARK..if low > NONE || high > NONE { width } else { 0 } {
                    pass(rows, row + mark, low, mark);
                    pass(rows, mark, high, row + mark);
                }
            }
            self.is_settled = !has_changed;
        }
        self.is_settled = true;
        *self.at(variable, place)
    }

    fn learn(&mut self, variable: usize, place: usize, gap: i64) {
        self.is_settled &= !raise(self.at(variable, place), gap);
    }

    /// Learns that `a + gap <= b`.
    pub fn order(&mut self, (a, a_more): Term, gap: i64, (b, b_more): Term) {
        match (a, gap + a_more - b_more, b) {
            (0, _, 0) => {}
            (0, gap, _) => self.learn(b, LOW, gap),
            (_, gap, 0) => self.learn(a, HIGH, gap),
            order if self.orders.contains(&order) => {}
            order => {
                self.at(a.max(b), LOW);
                self.orders.push(order);
                self.is_settled = false;
            }
        }
    }

    pub fn is_at_most(&mut self, a: Term, b: Term) -> bool {
        let mut copy = self.clone();
        copy.learn(b.0, SPARE_MARK, b.1);
        copy.get(a.0, SPARE_MARK) >= a.1
    }

    pub fn is_natural(&mut self, (variable, more): Term) -> bool {
        self.get(variable, LOW) + more >= 0
    }

    /// Whether it is far from both ends of any type.
    pub fn is_small(&mut self, (variable, _): Term) -> bool {
        self.get(variable, LOW) > NONE && (HIGH..self.width).any(|it| self.get(variable, it) > NONE)
    }

    /// How far a term is at least below a mark.
    pub fn room(&mut self, (variable, more): Term, mark: usize) -> i64 {
        self.get(variable, MARKS + mark) - more
    }

    /// Raises a mark to a small term, unless it is higher.
    pub fn raise_mark(&mut self, mark: usize, (variable, more): Term) {
        self.learn(variable, MARKS + mark, more);
    }

    /// The [room](Self::room) of each variable.
    pub fn rooms(&mut self, mark: usize) -> Vec<i64> {
        (0..self.rows.len() / self.width).map(|it| self.room((it, 0), mark)).collect()
    }

    /// Makes a mark a new number, with those rooms below it.
    pub fn move_mark(&mut self, mark: usize, rooms: &[i64]) {
        self.get(0, LOW);
        self.rows[MARKS + mark..].iter_mut().step_by(self.width).for_each(|gap| *gap = NONE);
        rooms.iter().enumerate().for_each(|(it, &room)| self.learn(it, MARKS + mark, room));
    }

    /// What a jump passes on, as it sets variables all at once.
    pub fn assigned(&mut self, values: &[(usize, Option<Term>)]) -> Self {
        self.get(0, LOW);
        let mut after = Self { rows: self.rows.clone(), orders: Vec::new(), ..*self };
        for &(to, from) in values {
            for place in 0..self.width {
                let gap = after.at(to, place);
                *gap = NONE;
                if let Some((from, more)) = from {
                    raise(gap, self.get(from, place) + if place == LOW { more } else { -more });
                }
            }
        }
        after
    }

    /// Keeps what another path knows too, and says whether it lost anything. If `widens`, a gap that shrinks
    /// gives way so fast that a loop soon settles.
    pub fn meet(&mut self, other: &Self, widens: bool) -> bool {
        let mut has_changed = false;
        for (index, gap) in self.rows.iter_mut().enumerate() {
            let theirs = *other.rows.get(index).unwrap_or(&NONE);
            if theirs < *gap {
                let is_lost = theirs < -1 || index % self.width == HIGH;
                *gap = if !widens {
                    theirs
                } else if is_lost {
                    NONE
                } else {
                    theirs.min(1)
                };
                has_changed = true;
            }
        }
        has_changed
    }

    /// Goes on from where paths met. What was known of the order of variables before they parted still holds.
    pub fn resume(&mut self, met: &Self) {
        let len = self.rows.len().max(met.rows.len());
        self.rows.clone_from(&met.rows);
        self.rows.resize(len, NONE);
        self.is_settled = false;
    }
}
