//! A grouped kernel has the code of its flat form.

use std::collections::BTreeMap;

use cudarun::__private::{compiled_ptx, general};
use cudarun::Kernel;
use cudarun::prelude::*;

#[kernels]
mod twins {
    use cudarun::prelude::*;

    pub struct Axpy<'a> {
        pub a: f32,
        pub x: &'a [f32],
        pub bias: Option<&'a [f32]>,
        pub y: &'a mut [f32],
    }

    fn axpy(a: f32, x: &[f32], bias: Option<&[f32]>, y: &mut [f32]) {
        for (at, y) in grid::each(y) {
            *y += a * x[at] + bias.map_or(0.0, |bias| bias[at]);
        }
    }

    #[kernel]
    pub fn axpy_flat(a: f32, x: &[f32], bias: Option<&[f32]>, y: &mut [f32]) {
        axpy(a, x, bias, y);
    }

    #[kernel]
    pub fn axpy_owned(it: Axpy) {
        axpy(it.a, it.x, it.bias, it.y);
    }

    #[kernel]
    pub fn axpy_borrowed(it: &mut Axpy) {
        axpy(it.a, it.x, it.bias, it.y);
    }

    pub struct Filter<'a, const N: usize> {
        pub taps: [f32; N],
        pub count: usize,
        pub x: Shaped<'a, f32, 2>,
    }

    impl<const N: usize> Filter<'_, N> {
        fn at(&self, [row, col]: [usize; 2]) -> f32 {
            (0..self.count).map(|tap| self.taps[tap] * self.x[[row, col + tap]]).sum()
        }
    }

    #[kernel(N = [9, 100])]
    pub fn filter_flat<const N: usize>(
        taps: [f32; N],
        count: usize,
        x: Shaped<f32, 2>,
        y: ShapedMut<f32, 2>,
    ) {
        for ([row, col], y) in grid::each(y) {
            *y = (0..count).map(|tap| taps[tap] * x[[row, col + tap]]).sum();
        }
    }

    #[kernel(N = [9, 100])]
    pub fn filter_grouped<const N: usize>(it: Filter<N>, y: ShapedMut<f32, 2>) {
        for (index, y) in grid::each(y) {
            *y = it.at(index);
        }
    }
}

/// How often each operation is in each of a kernel's two forms.
fn operations(name: &str) -> [BTreeMap<&'static str, usize>; 2] {
    let kernel = Kernel::named(&format!("twins::{name}")).unwrap();
    [kernel, general(kernel)].map(|form| {
        let mut counts = BTreeMap::new();
        for line in
            compiled_ptx(form).lines().filter(|it| it.starts_with('\t') && it.ends_with(';'))
        {
            let operation = line.split_whitespace().find(|it| !it.starts_with('@')).unwrap();
            *counts.entry(operation).or_default() += 1;
        }
        counts
    })
}

#[test]
fn a_struct_of_slices_costs_nothing() {
    let flat = operations("axpy_flat");
    assert!(flat[0].keys().any(|it| it.starts_with("ld.global.nc")));
    assert_eq!(operations("axpy_owned"), flat);
    assert_eq!(operations("axpy_borrowed"), flat);
}

#[test]
fn an_array_beside_a_buffer_is_read_from_the_arguments() {
    for taps in [9, 100] {
        assert_eq!(
            operations(&format!("filter_grouped<{taps}>")),
            operations(&format!("filter_flat<{taps}>"))
        );
    }
}
