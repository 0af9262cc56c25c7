//! What the host cuts out is what the kernel sees.

use cudarun::prelude::*;
use cudarun::{ErrorKind, ShapedView};
use cudarun_tests::assert_fails;

use crate::{assert_panics, copy, counting};

fn elements<const D: usize>(gpu: &Gpu, view: ShapedView<'_, u32, D>) -> Vec<u32> {
    let mut out = gpu.zeros(view.len()).unwrap();
    copy(gpu.fitted(), view, out.shaped_mut(view.shape())).unwrap();
    out.to_vec().unwrap()
}

#[test]
fn cuts_select_the_right_elements() {
    let gpu = Gpu::auto().unwrap();
    let buffer = counting(&gpu, 24);
    let x = buffer.shaped([2, 3, 4]);
    assert_eq!((x.len(), x.strides(), x.is_empty()), (24, [12, 4, 1], false));
    assert_eq!(elements(&gpu, x.slice([1..2, 1..3, 2..4])), [18, 19, 22, 23]);
    assert_eq!(elements(&gpu, x.slice_axis(2, 3..)), [3, 7, 11, 15, 19, 23]);
    assert_eq!(elements(&gpu, x.index_axis(1, 2)), [8, 9, 10, 11, 20, 21, 22, 23]);
    assert_eq!(elements(&gpu, x.index_axis(0, 1).index_axis(0, 1)), [16, 17, 18, 19]);
    assert_eq!(elements(&gpu, x.swap_axes(0, 1).slice_axis(2, ..=0)), [0, 12, 4, 16, 8, 20]);
    assert_eq!(elements(&gpu, x.slice_axis(2, 1..2).split_at(1, 2).1), [9, 21]);
    assert_eq!(elements(&gpu, x.slice([2..2, 3..3, 4..4])), []);
    assert_eq!(
        elements(&gpu, buffer.slice(5..11).shaped([2, 3]).slice_axis(1, 1..)),
        [6, 7, 9, 10]
    );
    assert_eq!(elements(&gpu, buffer.strided([3, 2], [11, 1])), [0, 1, 11, 12, 22, 23]);
    assert_eq!(elements(&gpu, buffer.strided([3, 2], [0, 1])), [0, 1, 0, 1, 0, 1]);
    assert_eq!(elements(&gpu, buffer.strided([3, 2], [1, 1])), [0, 1, 1, 2, 2, 3]);
    assert!(format!("{x:?}").starts_with("[u32; [2, 3, 4]] with strides [12, 4, 1] at 0x"));
}

#[test]
fn interleaved_parts_of_one_buffer_go_to_one_launch() {
    let gpu = Gpu::auto().unwrap();
    let mut buffer = counting(&gpu, 12);
    let (mut left, mut right) = buffer.shaped_mut([3, 4]).split_at(1, 2);
    copy(gpu.fitted(), left.as_view(), right.reborrow()).unwrap();
    let top = left.reborrow().slice_axis(0, ..1);
    copy(gpu.fitted(), right.as_view().slice_axis(0, 2..), top).unwrap();
    assert_eq!(buffer.to_vec().unwrap(), [8, 9, 0, 1, 4, 5, 4, 5, 8, 9, 8, 9]);
}

#[test]
fn a_strided_output_leaves_its_gaps_alone() {
    let gpu = Gpu::auto().unwrap();
    let (x, mut y) = (counting(&gpu, 8), gpu.filled(12, 99).unwrap());
    copy(gpu.fitted(), x.shaped([2, 2, 2]), y.strided_mut([2, 2, 2], [3, 7, 1])).unwrap();
    assert_eq!(y.to_vec().unwrap(), [0, 1, 99, 4, 5, 99, 99, 2, 3, 99, 6, 7]);
}

#[test]
fn bad_shapes_and_cuts_panic_and_say_why() {
    let gpu = Gpu::auto().unwrap();
    let (mut buffer, empty) = (counting(&gpu, 12), counting(&gpu, 0));
    assert_panics(|| buffer.shaped([3, 5]), "[3, 5] has 15 elements, but the device slice has 12");
    // This product wraps to 12.
    assert_panics(|| buffer.shaped([(1 << 62) + 3, 4]), "larger than any device holds");
    assert_panics(|| empty.shaped([0, usize::MAX]), "larger than any device holds");
    assert_panics(|| buffer.strided([1 << 30, 1 << 30, 1], [0, 0, 1]), "larger than any device");
    assert_panics(|| buffer.strided([1, 2], [usize::MAX, 1]), "larger than any device holds");
    assert_panics(|| buffer.strided([3, 3], [5, 1]), "needs 13 elements");
    assert_panics(|| buffer.strided([3, 2], [1, 3]), "must be 1");
    assert_panics(|| buffer.strided_mut([2, 3], [0, 1]).len(), "may overlap itself");
    assert_panics(|| buffer.strided_mut([2, 3], [2, 1]).len(), "may overlap itself");
    assert_panics(|| buffer.strided_mut([2, 2, 2], [4, 3, 1]).len(), "may overlap itself");
    assert_eq!(buffer.strided_mut([1, 3], [0, 1]).len(), 3);

    let x = buffer.shaped([2, 3, 2]);
    assert_panics(|| x.slice_axis(1, 1..4), "range 1..4 is out of bounds for axis 1");
    assert_panics(|| x.slice_axis(0, ..=usize::MAX), "out of bounds for axis 0");
    assert_panics(|| x.slice_axis(3, ..), "there is no axis 3");
    assert_panics(|| x.split_at(2, 3), "out of bounds for axis 2");
    assert_panics(|| x.index_axis(1, 3), "index 3 is out of bounds for axis 1");
    assert_panics(|| x.index_axis(2, 0), "must stay the last");
    assert_panics(|| x.swap_axes(0, 2), "must stay the last");
    assert_panics(|| x.swap_axes(5, 5), "there is no axis 5");
}

#[test]
fn work_on_a_view_is_ordered_across_streams_and_a_panic_reaches_its_buffer() {
    let gpu = Gpu::auto().unwrap();
    let (x, mut y, mut z) = (counting(&gpu, 6), gpu.zeros(6).unwrap(), gpu.zeros(6).unwrap());
    let (first, second) = (gpu.stream().unwrap(), gpu.stream().unwrap());
    copy(first.fitted(), x.shaped([2, 3]), y.shaped_mut([2, 3])).unwrap();
    copy(second.fitted(), y.shaped([3, 2]), z.shaped_mut([3, 2])).unwrap();
    assert_eq!(z.to_vec().unwrap(), [0, 1, 2, 3, 4, 5]);

    copy(first.fitted(), x.shaped([3, 2]), y.shaped_mut([2, 3])).unwrap();
    copy(second.fitted(), y.shaped([6]), z.shaped_mut([6])).unwrap();
    assert_fails(z.to_vec(), ErrorKind::KernelPanic, &["axis 1 has size 2 but the index is 2"]);
    assert_eq!(x.to_vec().unwrap().len(), 6);
}
