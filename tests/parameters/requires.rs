//! `#[requires]` on a kernel in Rust.

use cudarun::ErrorKind::InvalidLaunch;
use cudarun::prelude::*;
use cudarun_tests::assert_fails;

#[kernel]
#[requires(x.len() == y.len(), bias.is_none() || bias.len() >= y.len())]
#[requires(step > 0)]
fn add(x: &[u32], bias: Option<&[u32]>, step: i32, y: &mut [u32]) {
    for (at, y) in grid::each(y) {
        *y = x[at] * step as u32 + bias.map_or(0, |bias| bias[at]);
    }
}

#[kernels]
mod checked {
    use cudarun::prelude::*;

    const WIDTH: u32 = 64;

    pub struct Grid<'a> {
        pub cells: &'a mut [u32],
        pub size: (u32, u32),
    }

    #[derive(PartialEq)]
    pub enum Mode {
        Exact,
        Rough,
    }

    #[kernel]
    #[requires(it.cells.len() >= it.size.0 * it.size.1, mode == Mode::Exact, block.x == WIDTH)]
    pub fn note_block(it: Grid, mode: Mode) {
        if thread::index() == 0 {
            it.cells[it.size.0 as usize] = block::dim().x + mode as u32;
        }
    }

    #[kernel(block = 32, N = [2, 4])]
    #[requires(x.shape()[1] == N, grid.x <= 3)]
    pub fn few_blocks<const N: usize>(x: Shaped<u32, 2>, y: &mut [u32]) {
        for (_, y) in grid::each(y) {
            *y = x[[0, N - 1]];
        }
    }
}

#[test]
fn conditions_on_arguments_are_checked_before_a_launch() {
    let gpu = Gpu::auto().unwrap();
    let (x, mut y) = (gpu.upload(&[1, 2]).unwrap(), gpu.zeros(2).unwrap());
    add(gpu.fitted(), &x, Some(&x), 2, &mut y).unwrap();
    let result = add(gpu.fitted(), &x.slice(1..), None, 1, &mut y);
    assert_fails(
        result,
        InvalidLaunch,
        &["it requires `x.len() == y.len()`", "x.len() = 1, y.len() = 2"],
    );
    assert_fails(
        add(gpu.fitted(), &x, Some(&x.slice(1..)), 1, &mut y),
        InvalidLaunch,
        &["bias.len() = 1"],
    );
    assert_fails(add(gpu.fitted(), &x, None, -1, &mut y), InvalidLaunch, &["step = -1"]);
    assert_eq!(y.to_vec().unwrap(), [3, 6]);
}

#[test]
fn a_condition_names_fields_and_chooses_the_block() {
    use checked::{GridArgs, Mode};
    let gpu = Gpu::auto().unwrap();
    let mut cells = gpu.zeros(6).unwrap();
    let mut run = |size, mode| {
        checked::note_block(gpu.over(1000), GridArgs { cells: &mut cells, size }, mode)
    };
    run((2, 3), Mode::Exact).unwrap();
    assert_fails(run((2, 4), Mode::Exact), InvalidLaunch, &["it.size.1 = 4"]);
    assert_fails(run((1 << 16, 1 << 16), Mode::Exact), InvalidLaunch, &["overflows `u32`"]);
    assert_fails(run((2, 3), Mode::Rough), InvalidLaunch, &["mode == Mode::Exact"]);
    assert_eq!(cells.to_vec().unwrap()[2], 64);
}

#[test]
fn a_condition_sees_the_fitted_grid() {
    let gpu = Gpu::auto().unwrap();
    let (x, mut y) = (gpu.upload(&[1, 2]).unwrap(), gpu.zeros(97).unwrap());
    let x = x.shaped([1, 2]);
    checked::few_blocks::<2>(gpu.fitted(), x, &mut y.slice_mut(..96)).unwrap();
    assert_fails(checked::few_blocks::<2>(gpu.fitted(), x, &mut y), InvalidLaunch, &["grid.x = 4"]);
    assert_fails(checked::few_blocks::<4>(gpu.over(1), x, &mut y), InvalidLaunch, &["N = 4"]);
    assert_eq!(y.to_vec().unwrap()[95..], [2, 0]);
}
