//! Indices with several axes. The compiler writes out their loops, so that its passes see what they do for a slice.

/// Panics unless each index is less than the size of its axis, in a kernel that checks its indices.
#[track_caller]
pub fn check_axes<const D: usize>(index: [usize; D], shape: [usize; D]) {
    for (axis, (at, size)) in index.into_iter().zip(shape).enumerate() {
        assert!(
            at < size,
            "index out of bounds: axis {axis} has size {size} but the index is {at}"
        );
    }
}

/// How many elements lie before the one at `index`.
pub fn position<const D: usize>(index: [usize; D], strides: [usize; D]) -> usize {
    index.into_iter().zip(strides).map(|(at, stride)| at * stride).sum()
}
