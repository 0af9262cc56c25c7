//! An output that stands for an input too.

use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;

#[kernels(ptx = "kernels/plain.ptx")]
unsafe extern "C" {
    #[in_place(x = y)]
    #[requires(x.len() < 100)]
    safe fn square(#[len(x, y)] n: u32, x: &[f32], y: &mut [f32]);

    #[in_place(double: bias = x)]
    safe fn add_bias(#[len(x, bias)] n: i32, x: &mut [f32], bias: Option<&[f32]>);

    /// This is a lie, as a thread reads what others write.
    #[in_place(b = c)]
    #[requires(a.len() >= m * k, b.len() >= k * n, c.len() >= m * n, n > 0, block.x == 64)]
    safe fn matmul(m: i32, n: i32, k: i32, a: &[f32], b: &[f32], c: &mut [f32]);
}

#[kernels(ptx = "kernels/restrict.ptx")]
unsafe extern "C" {
    #[in_place(x = y)]
    #[requires(x.len() >= block.x, y.len() >= block.x, !factor.is_empty())]
    safe fn scale_by_constant(x: &[f32], factor: &[f32], y: &mut [f32]);
}

#[kernel(T = [f32, u32], in_place(a = sum), in_place(twice: a = sum, b = sum))]
#[requires(a.len() == b.len())]
fn add<T: Number>(a: &[T], b: &[T], sum: &mut [T]) {
    for (i, out) in grid::each(sum) {
        *out = a[i] + b[i];
    }
}

#[kernels]
mod forms {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy, Debug, PartialEq)]
    #[repr(C)]
    pub struct Point {
        pub x: i32,
        pub y: i32,
    }

    /// It reads after it has written.
    #[kernel(in_place(x = y))]
    pub fn turn(x: &[Point], y: &mut [Point]) {
        let i = thread::index();
        if i < x.len() {
            y[i] = Point { x: 0, y: 0 };
            y[i].x = -x[i].y;
            if let (Some(out), Some(old)) = (y.get_mut(i), x.get(i)) {
                out.y = old.x;
            }
        }
    }

    #[kernel(in_place(x = y))]
    pub fn triple(x: &[u32], y: &mut [u32]) {
        let stride = grid::threads();
        for i in (thread::index()..y.len()).step_by(stride) {
            assert!(x[i] < 1000, "{} is too much", x[i]);
            y[i] = 0;
            (0..3).for_each(|_| y[i] += x[i]);
        }
    }

    #[kernel(block = 4, in_place(x = y))]
    pub fn unguarded(x: &[u32], y: &mut [u32]) {
        let i = thread::index();
        y[i] = x[i] + 1;
    }

    #[kernel(N = [1, 2], tune(N), in_place(a = low, b = high))]
    pub fn order<const N: usize>(
        a: Shaped<i32, 2>,
        b: Shaped<i32, 2>,
        low: ShapedMut<i32, 2>,
        high: ShapedMut<i32, 2>,
    ) {
        for ([row, column], (least, most)) in grid::each((low, high)) {
            *least = a[[row, column]].min(b[[row, column]]);
            *most = match a[[row, column]] {
                first if first > b[[row, column]] => first,
                _ => b[[row, column]] + a.shape()[0] as i32 - 2,
            };
        }
    }
}

use forms::*;

#[test]
fn a_foreign_kernel_runs_in_place_with_its_lengths_and_conditions() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut y = gpu.upload(&[1.0, 2.0, 3.0])?;
    square_in_place(gpu.over(3), &mut y)?;
    double(gpu.stream()?.over(3), &mut y.slice_mut(1..))?;
    assert_eq!(y.to_vec()?, [1.0, 8.0, 18.0]);
    square(gpu.over(3), &gpu.filled(3, 5.0)?, &mut y)?;
    scale_by_constant_in_place(gpu.grid(1, 3), &gpu.upload(&[2.0])?, &mut y)?;
    assert_eq!(y.to_vec()?, [50.0; 3]);
    let refused = square_in_place(gpu.over(100), &mut gpu.zeros(100)?);
    assert_fails(refused, ErrorKind::InvalidLaunch, &["`square_in_place`", "x.len() = 100"]);
    Ok(())
}

#[test]
fn the_emulator_reports_a_foreign_kernel_that_does_not_cope() -> Result<()> {
    let gpu = Gpu::emulated()?;
    let (a, mut c) = (gpu.filled(64, 1.0)?, gpu.filled(64, 1.0)?);
    matmul_in_place(gpu.grid(1, 64), 8, 8, 8, &a, &mut c)?;
    assert_fails(gpu.sync(), ErrorKind::Sanitizer, &["race"]);
    Ok(())
}

#[test]
fn a_kernel_in_rust_runs_in_place_on_a_stream_and_in_a_graph() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (mut a, b) = (gpu.upload(&[1u32, 2])?, gpu.upload(&[10, 20])?);
    add_in_place(gpu.fitted(), &b, &mut a)?;
    let graph = gpu.capture(|s| {
        twice(s.fitted(), &mut a).and_then(|()| add_in_place(s.grid(1, 1), &b, &mut a))
    })?;
    (0..2).try_for_each(|_| graph.launch())?;
    assert_eq!(a.to_vec()?, [74, 148]);
    add(gpu.fitted(), &b, &b, &mut a)?;
    assert_eq!(a.to_vec()?, [20, 40]);
    let refused = add_in_place(gpu.fitted(), &b.slice(..1), &mut a);
    assert_fails(refused, ErrorKind::InvalidLaunch, &["sum.len() == b.len()"]);
    Ok(())
}

#[test]
fn each_form_gives_what_the_ordinary_launcher_does() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut points = gpu.upload(&Vec::from_iter((0..70).map(|x| Point { x, y: 3 - x })))?;
    let mut turned = gpu.zeros(70)?;
    turn(gpu.over(70), &points, &mut turned)?;
    turn_in_place(gpu.over(70), &mut points)?;
    assert_eq!((points.to_vec()?[5], points.to_vec()?), (Point { x: 2, y: 5 }, turned.to_vec()?));

    let mut numbers = gpu.upload(&Vec::from_iter(0..70))?;
    triple_in_place(gpu.grid(2, 8), &mut numbers)?;
    assert_eq!(numbers.to_vec()?, Vec::from_iter((0..70).map(|it| 3 * it)));

    for candidate in order_in_place::CANDIDATES {
        let (mut a, mut b) = (gpu.upload(&[1, 9, 3, 7])?, gpu.upload(&[5, 2, 4, 6])?);
        candidate.launch(gpu.fitted(), a.shaped_mut([2, 2]), b.shaped_mut([2, 2]))?;
        assert_eq!([a.to_vec()?, b.to_vec()?], [[1, 2, 3, 6], [5, 9, 4, 7]]);
    }
    Ok(())
}

#[test]
fn a_launch_in_which_threads_share_an_index_is_refused() -> Result<()> {
    let gpu = Gpu::auto()?;
    for launch in [gpu.grid((1, 2), 4), gpu.grid(1, (4, 1, 2))] {
        assert_fails(
            triple_in_place(launch, &mut gpu.zeros(4)?),
            ErrorKind::InvalidLaunch,
            &[".z == 1"],
        );
    }
    Ok(())
}

#[test]
fn a_panic_stays_with_the_buffer_through_later_launches() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut y = gpu.upload(&[1, 5000, 1, 1])?;
    triple_in_place(gpu.over(4), &mut y)?;
    twice(gpu.stream()?.fitted(), &mut y)?;
    assert_fails(y.to_vec(), ErrorKind::KernelPanic, &["`triple_in_place`", "5000 is too much"]);
    gpu.zero(&mut y)?;
    unguarded_in_place(gpu.over(4), &mut y.slice_mut(..3))?;
    assert_fails(y.to_vec(), ErrorKind::KernelPanic, &["the len is 3 but the index is 3"]);
    Ok(())
}
