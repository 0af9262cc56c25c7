//! Which bytes of an allocation a piece of work may touch.
//!
//! Streams are ordered by whole allocations. This is for a graph's branches, and for putting back what a trial wrote
//! while another thread may be writing to the rest.

use std::ops::Range;

use crate::backend::{Address, Rows};

/// The axes of an array with strides.
pub(crate) trait Strided: Sync {
    /// The size and the stride of each, in elements. The last is contiguous.
    fn sizes_and_strides(&self) -> (&[usize], &[usize]);
}

/// One run of bytes, which is repeated along all but the last of the `axes`.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    pub address: Address,
    pub bytes: usize,
    pub axes: Option<&'a dyn Strided>,
}

/// A [`Part`] that owns its description, in as few runs as possible.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Footprint {
    address: Address,
    width: usize,
    /// The size of each axis and its stride in bytes, with the longest last.
    axes: Vec<(usize, usize)>,
}

impl Part<'_> {
    /// No two of its indices may lead to the same element.
    pub fn footprint(self) -> Footprint {
        let (sizes, strides) = self.axes.map_or((&[1][..], &[1][..]), Strided::sizes_and_strides);
        let (outer, element) = (sizes.len() - 1, self.bytes / sizes[sizes.len() - 1].max(1));
        let mut steps: Vec<_> = (0..outer).map(|axis| (sizes[axis], strides[axis])).collect();
        steps.retain(|&(size, _)| size != 1);
        steps.sort_by_key(|&(_, stride)| stride);
        let width = if sizes.contains(&0) { 0 } else { self.bytes };
        let mut all = Footprint { address: self.address, width, axes: Vec::new() };
        for (size, stride) in steps.into_iter().filter(|_| width > 0) {
            match all.axes.last_mut() {
                None if stride * element == all.width => all.width *= size,
                Some(last) if stride * element == last.0 * last.1 => last.0 *= size,
                _ => all.axes.push((size, stride * element)),
            }
        }
        all.axes.sort();
        all
    }
}

impl Footprint {
    pub fn bytes(&self) -> usize {
        self.axes.iter().fold(self.width, |bytes, axis| bytes * axis.0)
    }

    /// From its first byte to the end of its last.
    pub fn span(&self) -> Range<Address> {
        let bytes = self.axes.iter().fold(self.width, |end, axis| end + (axis.0 - 1) * axis.1);
        self.address..self.address + bytes as u64
    }

    /// The copies that pack it into the [`bytes`](Self::bytes) at `to`.
    pub fn packing(&self, to: Address) -> impl Iterator<Item = Rows> {
        let (&(height, pitch), others) = self.axes.split_last().unwrap_or((&(1, 0), &[]));
        let (width, count) = (self.width, others.iter().map(|axis| axis.0).product());
        (0..count).map(move |number: usize| {
            let step = |(offset, rest), &(size, stride): &(usize, usize)| {
                (offset + rest % size * stride, rest / size)
            };
            let from = self.address + others.iter().fold((0, number), step).0 as u64;
            let to = to + (number * width * height) as u64;
            Rows { from: (from, pitch.max(width)), to: (to, width), width, height }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Strided for [[usize; 4]; 2] {
        fn sizes_and_strides(&self) -> (&[usize], &[usize]) {
            (&self[0], &self[1])
        }
    }

    #[test]
    fn packing_takes_each_element_once_in_few_copies() {
        for (axes, copies) in [
            ([[2, 3, 4, 5], [60, 20, 5, 1]], 1),
            ([[2, 4, 3, 5], [60, 5, 20, 1]], 1),
            ([[2, 3, 4, 2], [60, 20, 5, 1]], 1),
            ([[2, 3, 3, 2], [60, 20, 5, 1]], 3),
            ([[2, 2, 3, 2], [60, 20, 5, 1]], 4),
            ([[1, 3, 1, 5], [usize::MAX, 20, 0, 1]], 1),
            ([[2, 0, 4, 5], [60, 20, 5, 1]], 1),
        ] {
            let [sizes, strides] = axes;
            let mut expected = vec![100];
            for (size, stride) in sizes.into_iter().zip(strides) {
                let along = |at: u64| (0..size).map(move |index| at + (2 * index * stride) as u64);
                expected = expected.into_iter().flat_map(along).collect();
            }
            expected.sort();

            let footprint =
                Part { address: 100, bytes: 2 * sizes[3], axes: Some(&axes) }.footprint();
            assert_eq!(footprint.packing(0).count(), copies, "{axes:?}");
            let (mut from, mut to) = (Vec::new(), Vec::new());
            for rows in footprint.packing(0) {
                for (source, target) in rows.each() {
                    from.extend((source..source + rows.width as u64).step_by(2));
                    to.extend(target..target + rows.width as u64);
                }
            }
            from.sort();
            assert_eq!(from, expected, "{axes:?}");
            assert_eq!(footprint.span(), 100..from.last().map_or(100, |last| last + 2));
            assert!(to.into_iter().eq(0..footprint.bytes() as u64), "{axes:?}");
        }
    }
}
