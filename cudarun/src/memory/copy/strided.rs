//! Breaks a copy between two arrays with strides into few of the driver's copies.

use crate::backend::{Address, Rows, Volume};
use crate::error::Result;

/// An axis, with the bytes that a step along it moves by on each side.
#[derive(Clone, Copy)]
struct Axis {
    size: usize,
    from: usize,
    to: usize,
}

const NO_AXIS: Axis = Axis { size: 1, from: 0, to: 0 };

/// A run of `width` bytes, which is copied at each index of some axes. No byte is written twice.
pub(crate) struct StridedCopy {
    from: Address,
    to: Address,
    width: usize,
    axes: Vec<Axis>,
}

/// Gets each copy, and whether its source is a part of the target that an earlier one wrote.
type Visit<'a> = &'a mut dyn FnMut(Volume, bool) -> Result<()>;

impl StridedCopy {
    /// Each side is its first element's address and its strides, of which the last is 1. There are some bytes to copy.
    pub fn new(
        shape: &[usize],
        element_size: usize,
        (from, from_strides): (Address, &[usize]),
        (to, to_strides): (Address, &[usize]),
    ) -> Self {
        let axes = (0..shape.len()).filter(|&axis| shape[axis] > 1).map(|axis| Axis {
            size: shape[axis],
            from: from_strides[axis] * element_size,
            to: to_strides[axis] * element_size,
        });
        Self::merged(from, to, element_size, axes.collect())
    }

    /// Joins the axes that follow on from each other on both sides.
    fn merged(from: Address, to: Address, width: usize, mut axes: Vec<Axis>) -> Self {
        axes.retain(|axis| axis.size > 1);
        axes.sort_by_key(|axis| axis.to);
        let mut all = Self { from, to, width, axes: Vec::new() };
        for axis in axes {
            match all.axes.last_mut() {
                None if (axis.from, axis.to) == (all.width, all.width) => all.width *= axis.size,
                Some(last)
                    if (axis.from, axis.to) == (last.from * last.size, last.to * last.size) =>
                {
                    last.size *= axis.size;
                }
                _ => all.axes.push(axis),
            }
        }
        all
    }

    /// Whether some copies will be from the target.
    pub fn repeats(&self) -> bool {
        self.axes.iter().any(|axis| axis.from == 0)
    }

    /// The copies, in the order in which they must run.
    ///
    /// The driver takes no pitch of 0. So an axis that repeats the source is copied once, and then what has been
    /// written is doubled.
    pub fn each(&self, visit: Visit<'_>) -> Result<()> {
        let (repeating, mut done): (Vec<_>, Vec<_>) = self.axes.iter().partition(|it| it.from == 0);
        Self::merged(self.from, self.to, self.width, done.clone()).each_volume(false, visit)?;
        done.iter_mut().for_each(|axis: &mut Axis| axis.from = axis.to);
        for Axis { size, to: step, .. } in repeating {
            for filled in (0..).map(|round| 1 << round).take_while(|&filled| filled < size) {
                let part = Axis { size: filled.min(size - filled), from: step, to: step };
                let (to, axes) = (self.to + (filled * step) as u64, [&done[..], &[part]].concat());
                Self::merged(self.to, to, self.width, axes).each_volume(true, visit)?;
            }
            done.push(Axis { size, from: step, to: step });
        }
        Ok(())
    }

    /// Nor does it take rows that overlap. So every `n`th of those makes one copy, and this gives `n`.
    fn turns(&self, rows: Axis) -> usize {
        self.width.div_ceil(rows.from.max(1)).min(rows.size)
    }

    /// Whether `layers` can be the third axis of a copy whose second is `rows`.
    fn stacks(&self, rows: Axis, layers: Axis) -> bool {
        let fits =
            |pitch: usize, step: usize| step.is_multiple_of(pitch) && step / pitch >= rows.size;
        self.turns(rows) == 1 && fits(rows.from, layers.from) && fits(rows.to, layers.to)
    }

    fn each_volume(&self, is_repeat: bool, visit: Visit<'_>) -> Result<()> {
        // The axes of each copy are those that leave the fewest copies.
        let axis = |index: usize| self.axes.get(index).copied().unwrap_or(NO_AXIS);
        let none = self.axes.len();
        let pairs = (0..none).flat_map(|rows| (0..=none).map(move |layers| (rows, layers)));
        let pairs = pairs.filter(|&(rows, layers)| {
            layers == none || rows != layers && self.stacks(axis(rows), axis(layers))
        });
        let runs = |&(rows, layers): &(usize, usize)| {
            axis(rows).size * axis(layers).size / self.turns(axis(rows))
        };
        let chosen = pairs.max_by_key(runs).unwrap_or((none, none));
        let (rows, layers) = (axis(chosen.0), axis(chosen.1));
        let others = (0..none).filter(|&index| index != chosen.0 && index != chosen.1).map(axis);

        let turns = self.turns(rows);
        for number in 0..others.clone().map(|it| it.size).product() {
            let (mut from, mut to, mut rest) = (self.from, self.to, number);
            for other in others.clone() {
                from += (rest % other.size * other.from) as u64;
                to += (rest % other.size * other.to) as u64;
                rest /= other.size;
            }
            for turn in 0..turns {
                let side = |first, step: usize| {
                    (first + (turn * step) as u64, self.width.max(turns * step))
                };
                let (from, to) = (side(from, rows.from), side(to, rows.to));
                let height = (rows.size - turn).div_ceil(turns);
                let rows = Rows { from, to, width: self.width, height };
                let (depth, from_step, to_step) = (layers.size, layers.from, layers.to);
                visit(Volume { rows, depth, from_step, to_step }, is_repeat)?;
            }
        }
        Ok(())
    }
}
