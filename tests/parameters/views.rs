//! Views that are cut from other views, and those that own their buffer.

use cudarun::prelude::*;
use cudarun::{MemoryOptions, ShapedView, View};

#[kernel]
fn add(x: Shaped<u32, 2>, y: ShapedMut<u32, 2>) {
    for (index, y) in grid::each(y) {
        *y += x[index];
    }
}

fn last_four(view: View<'_, u32>) -> ShapedView<'_, u32, 2> {
    view.split_at(view.len() - 4).1.shaped([2, 2])
}

#[test]
fn a_cut_outlives_the_view_that_it_came_from() {
    let gpu = Gpu::auto().unwrap();
    let (x, mut y) = (gpu.upload(&[1u32, 2, 3, 4, 5, 6]).unwrap(), gpu.zeros::<u32>(8).unwrap());
    let bytes = x.slice(1..).slice(..1).cast::<u8>().unwrap();
    assert_eq!(bytes.to_vec().unwrap(), [2, 0, 0, 0]);

    let (front, back) = y.slice_mut(1..).into_split_at(2);
    let (front, mut back) =
        (front.into_view().strided([2, 2], [0, 1]), back.into_slice(1..).into_shaped([2, 2]));
    add(gpu.fitted(), last_four(x.slice(..)), back.reborrow()).unwrap();
    add(gpu.fitted(), front, back).unwrap();
    let corner = y.slice_mut(..).into_cast::<u32>().unwrap().into_strided([2, 1], [2, 1]);
    add(gpu.fitted(), x.strided([2, 1], [1, 1]), corner).unwrap();
    assert_eq!(y.to_vec().unwrap(), [1, 0, 2, 0, 3, 4, 5, 6]);
    assert_eq!(y.chunks(3).map(|it| it.len()).collect::<Vec<_>>(), [3, 3, 2]);
}

#[test]
fn the_parts_of_a_buffer_go_to_other_threads() {
    let gpu = Gpu::auto().unwrap();
    let (front, back) =
        gpu.upload(&[0u32, 1, 2, 3, 4, 5, 6, 7, 8]).unwrap().into_slice(1..).into_split_at(4);
    let (front, mut back) = (front.into_view(), back.into_shaped([2, 2]));
    let (stream, kept) = (gpu.stream().unwrap(), front.slice(3..));
    let worker = std::thread::spawn(move || {
        add(stream.fitted(), front.shaped(back.shape()), back.view_mut()).unwrap();
        back.into_buffer()
    });
    let sums = worker.join().unwrap().into_cast::<[u32; 2]>().unwrap();
    assert_eq!(sums.to_vec().unwrap(), [[6, 8], [10, 12]]);
    assert_eq!(kept.cast::<i32>().unwrap().to_vec().unwrap(), [4]);
}

#[test]
fn memory_is_freed_with_its_last_part() {
    let gpu = Gpu::emulated().unwrap();
    MemoryOptions::new().pool().apply(&gpu).unwrap();
    let (front, back) = gpu.zeros::<u8>(4096).unwrap().into_split_at(1);
    let kept = back.into_view().slice(..1);
    drop(front);
    assert_eq!(gpu.pool_stats().unwrap().used, 4096);
    drop(kept);
    assert_eq!(gpu.pool_stats().unwrap().used, 0);
}
