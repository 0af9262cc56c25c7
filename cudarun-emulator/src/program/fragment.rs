//! How a matrix is dealt out among a warp's lanes. The part that one lane holds is its *fragment*.
//!
//! A matrix is seen as *lines* of equal length: the rows of A and of a sum, and the columns of B. An element's
//! *index* counts along one line after another.

use crate::float::tensor::Element;
use crate::lanes::WARP;

/// An element's index is the sum of a number for its lane and one for its place in the fragment.
pub struct Layout {
    pub element: Element,
    pub by_lane: [u16; WARP],
    pub by_place: Vec<u16>,
}

/// Which of a product's matrices it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
    Sum,
}

/// For each number with as many bits as there are `steps`, the sum of the steps of its set bits.
fn sums(steps: &[usize]) -> Vec<u16> {
    let mut sums = vec![0];
    for &step in steps {
        sums.extend_from_within(..);
        let half = sums.len() / 2;
        sums[half..].iter_mut().for_each(|sum| *sum += step as u16);
    }
    sums
}

/// The powers of two from `first` up to below `end`.
fn doublings(first: usize, end: usize) -> impl Iterator<Item = usize> + Clone {
    (first.ilog2()..end.ilog2()).map(|bit| 1 << bit)
}

impl Layout {
    /// From how far each bit of the lane's number, and of the place, moves the index.
    fn new(element: Element, lane: [usize; 5], place: &[usize]) -> Self {
        let by_lane = sums(&lane);
        Self { element, by_lane: std::array::from_fn(|lane| by_lane[lane]), by_place: sums(place) }
    }

    /// The usual one. Four lanes share a line, in which each has a run of elements. That covers a piece of 8
    /// lines, and further registers hold the other pieces.
    pub fn of(side: Side, element: Element, lines: usize, length: usize) -> Self {
        let run = if side == Side::Sum { 2 } else { per_register(element) };
        let mut down = doublings(8 * length, lines * length);
        let mut place = Vec::from_iter(doublings(1, run));
        if side != Side::Right {
            place.extend(down.next());
        }
        place.extend(doublings(4 * run, length).chain(down));
        Self::new(element, [run, 2 * run, length, 2 * length, 4 * length], &place)
    }

    /// That of `mma.m8n8k4` on `f16`, which makes four products. Their matrices follow each other. `is_along`
    /// tells whether a fragment of A or B runs along a line.
    pub fn of_four(side: Side, element: Element, is_along: bool) -> Self {
        match side {
            Side::Sum if element == Element::F32 => {
                Self::new(element, [8, 2, 64, 128, 32], &[1, 16, 4])
            }
            Side::Sum => Self::new(element, [8, 16, 64, 128, 32], &[1, 2, 4]),
            _ if is_along => Self::new(element, [4, 8, 32, 64, 16], &[1, 2]),
            _ => Self::new(element, [1, 2, 32, 64, 16], &[4, 8]),
        }
    }

    /// The elements of the whole matrix.
    pub fn len(&self) -> usize {
        WARP * self.by_place.len()
    }

    pub fn registers(&self) -> usize {
        self.by_place.len() / per_register(self.element)
    }

    /// The indices that each register's elements have in lane 0, from its low bits up.
    pub fn by_register(&self) -> std::slice::Chunks<'_, u16> {
        self.by_place.chunks(per_register(self.element))
    }
}

fn per_register(element: Element) -> usize {
    32usize.div_ceil(element.bits() as usize)
}
