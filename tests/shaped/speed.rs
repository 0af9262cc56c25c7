//! Under a fitted launch, `each` leaves no loop, check or division.

use cudarun::__private::compiled_ptx;
use cudarun::prelude::*;
use cudarun::{ErrorKind, Kernel};
use cudarun_tests::assert_fails;

#[kernel]
fn axpy(a: f32, x: &[f32], y: &mut [f32]) {
    for (i, out) in grid::each(y) {
        *out += a * x[i];
    }
}

#[kernel]
fn blur(x: Shaped<f32, 2>, y: ShapedMut<f32, 2>) {
    let [_, width] = x.shape();
    for ([row, col], out) in grid::each(y) {
        *out = (x[[row, col]] + x[[row, (col + 1).min(width - 1)]]) / 2.0;
    }
}

#[kernel]
fn stencil(x: Shaped<f32, 3>, y: ShapedMut<f32, 3>) {
    for ([k, j, i], out) in grid::each(y) {
        *out = x[[k, j + 1, i + 1]] + x[[k + 2, j + 1, i + 1]] + x[[k + 1, j, i + 2]];
    }
}

#[kernel]
fn keep_positive(x: Shaped<f32, 2>, y: ShapedMut<f32, 2>) {
    grid::each(y).filter(|&(at, _)| x[at] > 0.0).for_each(|(at, out)| *out = x[at]);
}

/// It finds the edge of `y` by the size of `x`, and its last arm is reached only where no test holds.
#[kernel]
fn relax(x: Shaped<f32, 2>, y: ShapedMut<f32, 2>) {
    let [height, width] = x.shape();
    for ([row, col], out) in grid::each(y) {
        if row == 0 || col == 0 || row == height - 1 || col == width - 1 {
            *out = x[[row, col]];
            continue;
        }
        *out = x[[row - 1, col]] + x[[row + 1, col]] + x[[row, col - 1]] + x[[row, col + 1]];
    }
}

#[test]
fn an_edge_test_leaves_no_check_and_a_smaller_input_still_panics() {
    let gpu = Gpu::auto().unwrap();
    let x = gpu.upload(&(0..12).map(|it| it as f32).collect::<Vec<_>>()).unwrap();
    let (mut y, kernel) = (gpu.zeros(12).unwrap(), Kernel::named("relax").unwrap());
    relax(gpu.fitted(), x.shaped([3, 4]), y.shaped_mut([3, 4])).unwrap();
    assert_eq!(y.to_vec().unwrap()[4..8], [4.0, 20.0, 24.0, 7.0]);
    assert_eq!(kernel.general_launches(), 0);
    assert!(!compiled_ptx(kernel).contains("cudarun_report"));

    relax(gpu.fitted(), x.shaped([3, 4]).slice_axis(1, ..3), y.shaped_mut([3, 4])).unwrap();
    assert_fails(y.to_vec(), ErrorKind::KernelPanic, &["axis 1 has size 3"]);
}

#[test]
fn the_fast_form_is_straight_code_and_is_the_one_that_runs() {
    let gpu = Gpu::auto().unwrap();
    let x = gpu.upload(&(0..600).map(|it| it as f32).collect::<Vec<_>>()).unwrap();
    let mut y = gpu.zeros(600).unwrap();

    axpy(gpu.fitted(), 2.0, &x, &mut y).unwrap();
    assert_eq!(y.to_vec().unwrap()[599], 1198.0);
    keep_positive(gpu.fitted(), x.shaped([20, 30]), y.shaped_mut([20, 30])).unwrap();
    assert_eq!(y.to_vec().unwrap(), x.to_vec().unwrap());
    blur(gpu.fitted(), x.shaped([20, 30]), y.shaped_mut([20, 30])).unwrap();
    assert_eq!(y.to_vec().unwrap()[28..31], [28.5, 29.0, 30.5]);
    let inner = y.shaped_mut([5, 10, 12]).slice([1..4, 1..9, 1..11]);
    stencil(gpu.fitted(), x.shaped([5, 10, 12]), inner).unwrap();
    assert_eq!(y.to_vec().unwrap()[133], 13.0 + 253.0 + 122.0);

    for name in ["axpy", "blur", "stencil", "keep_positive"] {
        let kernel = Kernel::named(&format!("speed::{name}")).unwrap();
        assert_eq!(kernel.general_launches(), 0, "{name}");
        let ptx = compiled_ptx(kernel);
        for costly in ["bra ", "div.", "rem.", "mul.lo.s64", "nctaid.x", "cudarun_report"] {
            assert!(!ptx.contains(costly), "{costly} is in {ptx}");
        }
    }
}
