//! A part of a warp. The whole warp is the widest part, so `warp` is written in terms of this.

use super::Number;
use crate::intrinsics::{self, require_device, select};

/// The modes of a shuffle.
pub(super) const LANE: u32 = 0;
pub(super) const UP: u32 = 1;
pub(super) const DOWN: u32 = 2;
pub(super) const XOR: u32 = 3;

/// The `WIDTH` neighbouring lanes that this thread is among, from [`warp::part`](super::warp::part).
///
/// It has the functions of a warp, with lanes numbered from 0 within the part. Every lane of the part that has
/// not returned must make the same call. The other parts need not: each may be in another branch, or in another
/// round of a loop. A shuffle takes its number modulo `WIDTH`.
#[doc(alias = "thread_block_tile")]
#[derive(Clone, Copy, Debug)]
pub struct Part<const WIDTH: usize>(());

/// Divides the warp into parts of `WIDTH` lanes, and gives this thread's. `WIDTH` is 1, 2, 4, 8, 16 or 32.
///
/// ```
/// # use cudarun_device::device::{thread, warp};
/// /// Eight lanes add up each row.
/// fn row_sums(rows: &[[f32; 8]], sums: &mut [f32]) {
///     let (part, row) = (warp::part::<8>(), thread::index() / 8);
///     if row < rows.len() {
///         let sum = part.sum(rows[row][part.lane() as usize]);
///         if part.lane() == 0 {
///             sums[row] = sum;
///         }
///     }
/// }
/// ```
#[doc(alias("tiled_partition", "width"))]
#[track_caller]
pub fn part<const WIDTH: usize>() -> Part<WIDTH> {
    require_device("warp::part");
    intrinsics::part_width(WIDTH);
    Part(())
}

impl<const WIDTH: usize> Part<WIDTH> {
    /// This thread's lane within the part.
    #[doc(alias = "thread_rank")]
    pub fn lane(self) -> u32 {
        if WIDTH == 32 { intrinsics::lane() } else { intrinsics::lane() % WIDTH as u32 }
    }

    /// Waits for its lanes, which then see each other's earlier writes.
    pub fn sync(self) {
        intrinsics::part_barrier(Self::company());
    }

    /// A bit for each lane that passes true, from bit 0 on.
    pub fn ballot(self, vote: bool) -> u32 {
        (Self::votes(vote, Self::company()) & Self::mask()) >> Self::first()
    }

    /// Whether any lane passes true.
    pub fn any(self, vote: bool) -> bool {
        Self::votes(vote, Self::company()) & Self::mask() != 0
    }

    /// Whether every lane passes true.
    pub fn all(self, vote: bool) -> bool {
        !self.any(!vote)
    }

    /// The value of another lane.
    pub fn shuffle<T: Copy>(self, value: T, lane: u32) -> T {
        let (company, lane) = (Self::company(), lane % WIDTH as u32);
        let lane = select(Self::is_live(Self::first() | lane, company), lane, self.lane());
        Self::exchange(value, lane, company, LANE)
    }

    /// The value of the lane `distance` before this one, or its own if there is none.
    pub fn shuffle_up<T: Copy>(self, value: T, distance: u32) -> T {
        let (company, distance) = (Self::company(), distance % WIDTH as u32);
        let is_live = Self::is_live(intrinsics::lane().wrapping_sub(distance), company);
        Self::exchange(value, select(is_live, distance, 0), company, UP)
    }

    /// The value of the lane `distance` after this one, or its own if there is none.
    pub fn shuffle_down<T: Copy>(self, value: T, distance: u32) -> T {
        let (company, distance) = (Self::company(), distance % WIDTH as u32);
        let is_live = Self::is_live(intrinsics::lane() + distance, company);
        Self::exchange(value, select(is_live, distance, 0), company, DOWN)
    }

    /// The value of the lane whose number is this one's xor `mask`.
    pub fn shuffle_xor<T: Copy>(self, value: T, mask: u32) -> T {
        let (company, mask) = (Self::company(), mask % WIDTH as u32);
        let is_live = Self::is_live(intrinsics::lane() ^ mask, company);
        Self::exchange(value, select(is_live, mask, 0), company, XOR)
    }

    /// The sum of the lanes' values, for each of them.
    pub fn sum<T: Number>(self, value: T) -> T {
        self.reduce(value, |a, b| a + b)
    }

    /// The least of the lanes' values, for each of them.
    pub fn min<T: Number>(self, value: T) -> T {
        self.reduce(value, T::number_min)
    }

    /// The greatest of the lanes' values, for each of them.
    pub fn max<T: Number>(self, value: T) -> T {
        self.reduce(value, T::number_max)
    }

    /// Joins the lanes' values, for each of them. `join` must be associative and commutative.
    pub fn reduce<T: Copy>(self, value: T, join: impl Fn(T, T) -> T) -> T {
        let company = Self::company();
        let live = Self::votes(true, company);
        if live != Self::without_gaps(live) {
            return Self::one_by_one(value, live, 31, join);
        }
        let mut all = value;
        for round in 0..WIDTH.ilog2() {
            all = join(all, Self::exchange(all, (WIDTH as u32 / 2) >> round, company, XOR));
        }
        all
    }

    /// Joins the values of the lanes up to and including this one. `join` must be associative.
    pub fn scan<T: Copy>(self, value: T, join: impl Fn(T, T) -> T) -> T {
        let company = Self::company();
        let live = Self::votes(true, company);
        if live != Self::without_gaps(live) {
            return Self::one_by_one(value, live, intrinsics::lane(), join);
        }
        let mut so_far = value;
        for round in 0..WIDTH.ilog2() {
            let earlier = Self::exchange(so_far, 1 << round, company, UP);
            if self.lane() >= 1 << round {
                so_far = join(earlier, so_far);
            }
        }
        so_far
    }

    /// The sum of the values of the lanes before this one.
    pub fn prefix_sum<T: Number>(self, value: T) -> T {
        self.before(self.scan(value, |a, b| a + b), value)
    }

    /// A lane's `sum` from a scan, without its `own` value.
    pub(super) fn before<T: Number>(self, sum: T, own: T) -> T {
        if intrinsics::is_integer(sum) {
            return sum - own;
        }
        let company = Self::company();
        let live = Self::votes(true, company);
        if live != Self::without_gaps(live) {
            let earlier = live & Self::mask() & !(u32::MAX << intrinsics::lane());
            let nearest = 31u32.wrapping_sub(earlier.leading_zeros());
            let lane = select(earlier == 0, intrinsics::lane(), nearest);
            let theirs = Self::exchange(sum, lane, company, LANE);
            return if earlier == 0 { T::ZERO } else { theirs };
        }
        let theirs = Self::exchange(sum, 1, company, UP);
        if self.lane() == 0 { T::ZERO } else { theirs }
    }

    /// Its first lane in the warp.
    fn first() -> u32 {
        if WIDTH == 32 { 0 } else { intrinsics::lane() & !(WIDTH as u32 - 1) }
    }

    fn mask() -> u32 {
        u32::MAX >> (32 - WIDTH) << Self::first()
    }

    fn company() -> u32 {
        if WIDTH == 32 { u32::MAX } else { intrinsics::company(Self::mask()) }
    }

    fn votes(vote: bool, company: u32) -> u32 {
        if WIDTH == 32 { intrinsics::ballot(vote) } else { intrinsics::part_ballot(vote, company) }
    }

    /// It is `live` if each part has all its lanes or none. So the whole company takes one path.
    fn without_gaps(live: u32) -> u32 {
        let one_part = u32::MAX >> (32 - WIDTH);
        if WIDTH == 32 { u32::MAX } else { (live & (u32::MAX / one_part)) * one_part }
    }

    /// A shuffle from any other lane would read a register that this kernel may never have written.
    fn is_live(lane: u32, company: u32) -> bool {
        !Self::votes(true, company) & 1 << (lane & 31) == 0
    }

    /// A shuffle that does not ask whether the other lane is there.
    pub(super) fn exchange<T>(value: T, lane: u32, company: u32, mode: u32) -> T {
        let bounds = (32 - WIDTH as u32) << 8 | if mode == UP { 0 } else { 31 };
        intrinsics::shuffle(value, lane, bounds, company, mode)
    }

    /// Joins the live lanes up to `last`. A lane that has returned cannot pass a value on, as a tree needs.
    fn one_by_one<T: Copy>(value: T, live: u32, last: u32, join: impl Fn(T, T) -> T) -> T {
        let mut live = live & Self::mask();
        let mut all = Self::exchange(value, live.trailing_zeros() & 31, Self::mask(), LANE);
        loop {
            live &= live - 1;
            if live == 0 {
                return all;
            }
            let theirs = Self::exchange(value, live.trailing_zeros() & 31, Self::mask(), LANE);
            if live.trailing_zeros() <= last {
                all = join(all, theirs);
            }
        }
    }
}

/// The whole warp.
pub(super) fn whole() -> Part<32> {
    Part(())
}
