//! What a kernel can do with an array.

use cudarun::ErrorKind;
use cudarun::half::bf16;
use cudarun::prelude::*;
use cudarun_tests::assert_fails;

use crate::{assert_panics, counting};

#[kernels]
mod kernels {
    use cudarun::prelude::*;

    #[kernel]
    pub fn pick(x: Shaped<u32, 3>, index: [u64; 3], out: &mut [u32]) {
        out[0] = x[index.map(|at| at as usize)];
    }

    #[kernel]
    pub fn poke(mut y: ShapedMut<'_, u32, 2>, row: usize, col: usize) {
        y[[row, col]] += 100;
    }

    #[kernel]
    pub fn row_start(x: Shaped<u32, 2>, row: usize, out: &mut [u32]) {
        out[0] = x.row(row)[0];
    }

    #[derive(Clone, Copy, Debug)]
    struct Image<'a> {
        pixels: Shaped<'a, u32, 2>,
    }

    impl Image<'_> {
        fn or_zero(self, row: usize, col: usize) -> u32 {
            self.pixels.get([row, col]).copied().unwrap_or(0)
        }
    }

    fn total<const D: usize>(x: Shaped<u32, D>, indices: &[[usize; D]]) -> u32 {
        indices.iter().map(|&index| x[index]).sum()
    }

    fn clear(mut y: ShapedMut<u32, 1>) {
        y.as_mut_slice().fill(0);
    }

    /// The host runs it too.
    pub fn tour(x: Shaped<u32, 3>, mut y: ShapedMut<u32, 2>, out: &mut [u32]) {
        let image = Image { pixels: x.at(1) };
        let near = |offset: usize| image.or_zero(offset, 1 + offset);
        out[..3].copy_from_slice(&[near(0), near(2), near(3)]);
        out[3] = total(x, &[[0, 1, 2], [1, 0, 3]]) + total(y.as_shaped(), &[[1, 1]]);
        out[4] = x.at(0).row(2).iter().sum::<u32>() + x.at(1).at(1).as_slice().len() as u32;
        out[5] = (x.len() * 100 + y.len()) as u32 + u32::from(x.is_empty());
        out[6] =
            y[[2, 1]] + y.row(1)[0] + y.at(2).as_slice()[0] + y.get([0, 2]).map_or(7, |it| *it);
        if let Some(corner) = y.get_mut([2, 1]) {
            *corner = 50;
        }
        out[7] = u32::from(y.get_mut([3, 0]).is_none());
        y.row_mut(1).reverse();
        clear(y.reborrow().at_mut(0));
        let mut scratch = [1, 2, 3, 4, 5, 6];
        ShapedMut::new(&mut scratch, [2, 3])[[1, 0]] = y[[1, 0]];
        out[8] = Shaped::new(&scratch, [3, 2])[[1, 1]];
    }

    #[kernel]
    pub fn run_tour(x: Shaped<u32, 3>, y: ShapedMut<u32, 2>, out: &mut [u32]) {
        tour(x, y, out);
    }

    #[kernel]
    pub fn reshape(x: &[u32], rows: usize, out: &mut [u32]) {
        out[0] = Shaped::new(x, [rows, 4])[[1, 1]];
    }

    #[kernel]
    pub fn maybe(bias: Option<Shaped<u32, 2>>, y: ShapedMut<u32, 2>, z: Option<ShapedMut<u32, 2>>) {
        for (index, out) in grid::each(y) {
            *out = bias.map_or(7, |bias| bias[index]);
        }
        if let Some(z) = z {
            grid::each(z).for_each(|([row, col], out)| *out = (10 * row + col) as u32);
        }
    }

    #[kernel]
    pub unsafe fn unchecked(x: Shaped<u32, 2>, col: usize, out: &mut [u32]) {
        out[0] = x[[0, col]];
    }
}

#[test]
fn each_index_is_checked_against_its_own_axis() {
    let gpu = Gpu::auto().unwrap();
    let x = counting(&gpu, 24);
    let pick = |index| {
        let mut out = gpu.zeros(1).unwrap();
        kernels::pick(gpu.grid(1, 1), x.shaped([2, 3, 4]), index, &mut out).unwrap();
        out.to_vec()
    };
    assert_eq!(pick([1, 2, 3]).unwrap(), [23]);
    // All but the first of these are within the buffer.
    for (index, message) in [
        ([2, 0, 0], "axis 0 has size 2 but the index is 2"),
        ([0, 3, 0], "axis 1 has size 3 but the index is 3"),
        ([0, 0, 9], "axis 2 has size 4 but the index is 9"),
        ([1, u64::MAX, 5], "axis 1 has size 3 but the index is 18446744073709551615"),
        ([0, 0, 1 << 32], "axis 2 has size 4 but the index is 4294967296"),
    ] {
        assert_fails(pick(index), ErrorKind::KernelPanic, &[message, "indexing.rs:16"]);
    }

    let mut y = counting(&gpu, 6);
    kernels::poke(gpu.grid(1, 1), y.shaped_mut([2, 3]), 1, 0).unwrap();
    assert_eq!(y.to_vec().unwrap(), [0, 1, 2, 103, 4, 5]);
    kernels::poke(gpu.grid(1, 1), y.shaped_mut([2, 3]), 0, 3).unwrap();
    assert_fails(y.to_vec(), ErrorKind::KernelPanic, &["axis 1 has size 3 but the index is 3"]);

    let mut out = gpu.zeros(1).unwrap();
    kernels::row_start(gpu.grid(1, 1), x.shaped([6, 4]).slice_axis(0, ..2), 2, &mut out).unwrap();
    assert_fails(out.to_vec(), ErrorKind::KernelPanic, &["axis 0 has size 2 but the index is 2"]);
}

#[test]
fn the_methods_give_the_same_on_the_host_and_in_a_kernel() {
    let expected = ([13, 23, 0, 24, 42, 2406, 18, 1, 3], [0, 0, 3, 2, 4, 50]);
    let (x, mut y, mut out) = ((0..24).collect::<Vec<_>>(), [0, 1, 2, 3, 4, 5], [0; 9]);
    kernels::tour(Shaped::new(&x, [2, 3, 4]), ShapedMut::new(&mut y, [3, 2]), &mut out);
    assert_eq!((out, y), expected);
    assert_panics(|| Shaped::new(&x, [6, 4])[[0, 4]], "axis 1 has size 4 but the index is 4");

    let gpu = Gpu::auto().unwrap();
    let (x, mut y, mut out) = (counting(&gpu, 24), counting(&gpu, 6), gpu.zeros(9).unwrap());
    kernels::run_tour(gpu.grid(1, 1), x.shaped([2, 3, 4]), y.shaped_mut([3, 2]), &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), expected.0);
    assert_eq!(y.to_vec().unwrap(), expected.1);
}

#[test]
fn a_kernel_s_own_shape_must_be_the_length() {
    let gpu = Gpu::auto().unwrap();
    let x = counting(&gpu, 12);
    let run = |rows| {
        let mut out = gpu.zeros(1).unwrap();
        kernels::reshape(gpu.grid(1, 1), &x, rows, &mut out).unwrap();
        out.to_vec()
    };
    assert_eq!(run(3).unwrap(), [5]);
    assert_fails(run(4), ErrorKind::KernelPanic, &["the shape has 16 elements but the len is 12"]);
    assert_fails(run((1 << 62) + 3), ErrorKind::KernelPanic, &["but the len is 12"]);
}

#[test]
fn an_array_may_be_absent() {
    let gpu = Gpu::auto().unwrap();
    let (x, mut y, mut z) = (counting(&gpu, 2), gpu.zeros(2).unwrap(), gpu.zeros(4).unwrap());
    kernels::maybe(gpu.fitted(), None, y.shaped_mut([1, 2]), Some(z.shaped_mut([2, 2]))).unwrap();
    assert_eq!((y.to_vec().unwrap(), z.to_vec().unwrap()), (vec![7, 7], vec![0, 1, 10, 11]));
    kernels::maybe(gpu.fitted(), Some(x.shaped([2, 1])), y.shaped_mut([2, 1]), None).unwrap();
    assert_eq!(y.to_vec().unwrap(), [0, 1]);
}

#[test]
fn an_unsafe_kernel_checks_no_axis() {
    let gpu = Gpu::auto().unwrap();
    let (x, mut out) = (counting(&gpu, 6), gpu.zeros(1).unwrap());
    // SAFETY: the element is within the array.
    unsafe { kernels::unchecked(gpu.grid(1, 1), x.shaped([2, 3]), 2, &mut out) }.unwrap();
    assert_eq!(out.to_vec().unwrap(), [2]);
    let kernel = cudarun::__private::general(cudarun::Kernel::named("unchecked").unwrap());
    assert!(!cudarun::__private::compiled_ptx(kernel).contains("setp"));
}

#[kernel(T = [bf16, f64], D = [1, 3])]
fn double<T: Float, const D: usize>(
    x: cudarun::device::Shaped<T, D>,
    y: ShapedMut<T, { D }>,
    times: u8,
) {
    for (index, out) in grid::each(y) {
        *out = (0..times).fold(T::ZERO, |sum, _| sum + x[index]);
    }
}

#[test]
fn instances_may_differ_in_element_and_rank() {
    let gpu = Gpu::auto().unwrap();
    let (x, mut y) = (gpu.upload(&[1.5, 2.0]).unwrap(), gpu.zeros(2).unwrap());
    double(gpu.fitted(), x.shaped([2, 1, 1]), y.shaped_mut([2, 1, 1]), 2).unwrap();
    assert_eq!(y.to_vec().unwrap(), [3.0, 4.0]);
    let (x, mut y) = (gpu.upload(&[bf16::ONE]).unwrap(), gpu.zeros(1).unwrap());
    double(gpu.fitted(), x.shaped([1]), y.shaped_mut([1]), 3).unwrap();
    assert_eq!(y.to_vec().unwrap(), [bf16::from_f32(3.0)]);
    let other = double(gpu.fitted(), x.shaped([1, 1]), y.shaped_mut([1, 1]), 3);
    assert_fails(other, ErrorKind::Unsupported, &["D = 2"]);
}

#[kernels]
mod own {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Shaped<T, const N: usize>(pub [T; N]);

    #[kernel]
    pub fn last(x: Shaped<u32, 2>, out: &mut [u32]) {
        out[0] = x.0[1];
    }
}

#[test]
fn a_user_s_struct_of_that_name_is_passed_by_value() {
    let gpu = Gpu::auto().unwrap();
    let mut out = gpu.zeros(1).unwrap();
    own::last(gpu.grid(1, 1), own::Shaped([4, 5]), &mut out).unwrap();
    assert_eq!(out.to_vec().unwrap(), [5]);
}

#[test]
fn the_emulator_reports_a_race_on_an_array() {
    let gpu = Gpu::emulated().unwrap();
    let mut y = gpu.zeros(6).unwrap();
    kernels::poke(gpu.grid(2, 1), y.shaped_mut([2, 3]), 1, 1).unwrap();
    assert_fails(gpu.sync(), ErrorKind::Sanitizer, &["race", "indexing.rs:21"]);
}
