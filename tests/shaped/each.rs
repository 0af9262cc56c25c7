//! Each element goes to exactly one thread, whatever the launch.

use cudarun::ErrorKind;
use cudarun::prelude::*;
use cudarun_tests::assert_fails;

use crate::counting;

/// It adds, so that a second visit shows.
#[kernel(D = [1, 2, 3, 5])]
fn visit<const D: usize>(y: ShapedMut<u32, D>) {
    let shape = y.shape();
    for (index, out) in grid::each(y) {
        *out += 1 + (0..D).fold(0, |before, axis| before * shape[axis] + index[axis]) as u32;
    }
}

#[kernel]
fn visit_slice(y: &mut [u32]) {
    for (i, out) in grid::each(y) {
        *out += 1 + i as u32;
    }
}

fn launches(gpu: &Gpu) -> Vec<Launch<'_>> {
    vec![
        gpu.fitted(),
        gpu.grid(1, 1),
        gpu.grid(3, 7),
        gpu.over(700),
        gpu.over((40, 9)),
        gpu.over((40, 9, 12)),
        gpu.grid((1, 5), (1, 3)),
        gpu.grid((2, 3, 2), (3, 2, 2)),
        gpu.grid((1, 1, 2), (37, 5, 1)),
        gpu.grid((1, 5, 1), (37, 1, 2)),
        gpu.grid((1, 5, 3), (36, 1, 1)),
        gpu.grid((1, 2, 3), (37, 1, 1)),
        gpu.grid((1, 2, 2), (37, 1, 1)),
        gpu.grid((2, 1, 3), (32, 4, 1)),
    ]
}

fn check<const D: usize>(gpu: &Gpu, shape: [usize; D]) {
    let len = shape.iter().product();
    for launch in launches(gpu) {
        let mut y = gpu.zeros(len).unwrap();
        visit(launch, y.shaped_mut(shape)).unwrap();
        assert!(y.to_vec().unwrap().into_iter().eq(1..=len as u32), "{shape:?}, {launch:?}");
    }
}

#[test]
fn every_element_is_visited_once_with_its_own_index() {
    let gpu = Gpu::auto().unwrap();
    for len in [0, 1, 37, 300] {
        check(&gpu, [len]);
        for launch in launches(&gpu) {
            let mut y = gpu.zeros(len).unwrap();
            visit_slice(launch, &mut y).unwrap();
            assert!(y.to_vec().unwrap().into_iter().eq(1..=len as u32), "{len}, {launch:?}");
        }
    }
    for shape in [[5, 37], [1, 1], [300, 1], [1, 300], [0, 4], [4, 0], [0, 1 << 40]] {
        check(&gpu, shape);
    }
    for shape in [[3, 5, 37], [70, 1, 2], [2, 0, 2], [1 << 32, 0, 1]] {
        check(&gpu, shape);
    }
    for shape in [[2, 3, 2, 4, 5], [1, 1, 3, 5, 37], [2, 1 << 32, 0, 1, 1], [1, 0, 3, 1, 1]] {
        check(&gpu, shape);
    }
}

#[kernel]
fn owners(x: &[u32], y: ShapedMut<u32, 2>) {
    for ([row, _], out) in grid::each(y) {
        let (thread, block) = (thread::idx(), block::idx());
        // Only the general form runs if `x` is shorter than this asks.
        *out = thread.x + 100 * thread.y + 10_000 * block.x + 1_000_000 * block.y;
        *out += if *out == u32::MAX { x[row] } else { 0 };
    }
}

#[test]
fn both_forms_give_an_element_to_the_same_thread() {
    let gpu = Gpu::auto().unwrap();
    let kernel = cudarun::Kernel::named("owners").unwrap();
    let run = |len| {
        let mut y = gpu.zeros(20 * 40).unwrap();
        owners(gpu.fitted(), &counting(&gpu, len), y.shaped_mut([20, 40])).unwrap();
        (y.to_vec().unwrap(), kernel.general_launches())
    };
    let (fast, slow) = (run(20), run(0));
    assert_eq!((fast.1, slow.1), (0, 1));
    assert_eq!(fast.0, slow.0);
}

#[kernel]
fn several(a: &mut [u32], b: &mut [u8], c: ShapedMut<f32, 1>) {
    for (i, (a, b, c)) in grid::each((a, b, c)) {
        (*a, *b, *c) = (i as u32, 2 * i as u8, 0.5 * i as f32);
    }
}

#[kernel]
fn swap(a: ShapedMut<u32, 2>, b: ShapedMut<u32, 2>) {
    for (_, (a, b)) in grid::each((a, b)) {
        std::mem::swap(a, b);
    }
}

#[test]
fn a_tuple_has_one_shape() {
    let gpu = Gpu::auto().unwrap();
    let (mut a, mut b, mut c) =
        (gpu.zeros(3).unwrap(), gpu.zeros(3).unwrap(), gpu.zeros(3).unwrap());
    several(gpu.fitted(), &mut a, &mut b, c.shaped_mut([3])).unwrap();
    assert_eq!((a.to_vec().unwrap(), b.to_vec().unwrap()), (vec![0, 1, 2], vec![0, 2, 4]));
    assert_eq!(c.to_vec().unwrap(), [0.0, 0.5, 1.0]);

    let mut both = counting(&gpu, 8);
    let (left, right) = both.shaped_mut([2, 4]).split_at(1, 2);
    swap(gpu.fitted(), left, right).unwrap();
    assert_eq!(both.to_vec().unwrap(), [2, 3, 0, 1, 6, 7, 4, 5]);
    let (left, right) = both.shaped_mut([2, 4]).split_at(1, 1);
    swap(gpu.fitted(), left, right).unwrap();
    assert_fails(
        both.to_vec(),
        ErrorKind::KernelPanic,
        &["axis 1 has size 1 in one and 3 in another"],
    );
}

#[kernel]
fn odd_total(y: &mut [u32], total: &mut [u32]) {
    let mut own = 0;
    for (i, out) in grid::each(&mut *y).filter(|(i, _)| i % 2 == 1) {
        if i == 3 {
            continue;
        }
        own += std::mem::take(out);
    }
    let sum = block::sum(own);
    if thread::idx().x == 0 {
        atomic::add(&mut total[0], sum);
    }
}

#[kernel]
fn by_hand(y: &mut [u32]) {
    let mut own = grid::each(y);
    if let Some((_, first)) = own.next() {
        *first = 1;
    }
    let later = own.by_ref().map(|(_, out)| *out = 2).count();
    assert!(own.next().is_none() && later < 3);
}

#[test]
fn it_is_an_ordinary_iterator() {
    let gpu = Gpu::auto().unwrap();
    for launch in [gpu.fitted(), gpu.grid(2, 32)] {
        let (mut y, mut total) = (counting(&gpu, 1000), gpu.zeros(1).unwrap());
        odd_total(launch, &mut y, &mut total).unwrap();
        assert_eq!(total.to_vec().unwrap(), [500 * 500 - 3]);
        assert_eq!(y.to_vec().unwrap()[..8], [0, 0, 2, 3, 4, 0, 6, 0]);
    }
    for (launch, expected) in [(gpu.fitted(), [1; 5]), (gpu.grid(1, 2), [1, 1, 2, 2, 2])] {
        let mut y = gpu.zeros(5).unwrap();
        by_hand(launch, &mut y).unwrap();
        assert_eq!(y.to_vec().unwrap(), expected);
    }
}

#[kernel]
fn mark(y: ShapedMut<u8, 2>) {
    for ([row, col], out) in grid::each(y) {
        *out += (1 + (row % 251 + col % 241) % 2) as u8;
    }
}

#[kernel]
fn count_wrong(y: &mut [u8], width: usize, wrong: &mut [u32]) {
    for (i, out) in grid::each(y) {
        if usize::from(std::mem::take(out)) != 1 + (i / width % 251 + i % width % 241) % 2 {
            atomic::add(&mut wrong[0], 1);
        }
    }
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_an_array_may_have_over_four_billion_elements() {
    let gpu = Gpu::open(0).unwrap();
    let len = 3 * 7 * (1 << 28);
    let (mut y, mut wrong) = (gpu.zeros(len).unwrap(), gpu.zeros(1).unwrap());
    for width in [3, 7 << 13, len] {
        for launch in [gpu.fitted(), gpu.grid((999, 3), (32, 5))] {
            mark(launch, y.shaped_mut([len / width, width])).unwrap();
            count_wrong(launch, &mut y, width, &mut wrong).unwrap();
            assert_eq!(wrong.to_vec().unwrap(), [0], "{width}, {launch:?}");
            // A check that stopped early would have left this.
            assert_eq!(y.slice(len - 1..).to_vec().unwrap(), [0]);
        }
    }
    count_wrong(gpu.fitted(), &mut y.slice_mut(..5), 5, &mut wrong).unwrap();
    assert_eq!(wrong.to_vec().unwrap(), [5]);
}
