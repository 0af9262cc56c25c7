//! The tests' kernels in PTX, each with a twin in Rust that runs in its place on Vulkan. So one test covers the runtime
//! under foreign kernels on CUDA and the emulator, and under shaders on Vulkan.

#![allow(dead_code, unused_imports, reason = "each target that has this file uses a part of it")]

use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
pub use cudarun_tests::plain::*;
pub use cudarun_tests::reporting::{FATAL, increment_blaming};
use cudarun_tests::{plain as ptx, reporting};

/// A profile shows this name.
#[kernels]
pub mod plain {
    use cudarun::prelude::*;

    #[kernel]
    pub fn square(x: &[f32], y: &mut [f32]) {
        if let (Some(x), Some(y)) = (x.get(thread::index()), y.get_mut(thread::index())) {
            *y = x * x;
        }
    }

    #[kernel]
    pub fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
        if let (Some(x), Some(y)) = (x.get(thread::index()), y.get_mut(thread::index())) {
            *y += a * x;
        }
    }

    #[kernel(block = 64)]
    pub fn matmul(m: i32, n: i32, k: i32, a: &[f32], b: &[f32], c: &mut [f32]) {
        let (m, n, k) = (m as usize, n as usize, k as usize);
        let (row, column) = (thread::index() / n, thread::index() % n);
        if row < m {
            c[row * n + column] = (0..k).map(|i| a[row * k + i] * b[i * n + column]).sum();
        }
    }

    #[kernel(T = [f32])]
    pub fn fill<T: Number>(out: &mut [T], value: T) {
        if let Some(out) = out.get_mut(thread::index()) {
            *out = value;
        }
    }

    #[kernel]
    pub fn shape(out: &mut [u32]) {
        let (grid, block, at, rank) = (grid::dim(), block::dim(), block::idx(), thread::idx());
        if at.x | at.y | at.z | rank.x | rank.y | rank.z == 0 {
            out.copy_from_slice(&[grid.x, grid.y, grid.z, block.x, block.y, block.z]);
        }
    }

    #[kernel]
    pub fn visit(w: u32, h: u32, d: u32, cells: &mut [u32]) {
        let (at, size, rank) = (block::idx(), block::dim(), thread::idx());
        let (x, y, z) = (at.x * size.x + rank.x, at.y * size.y + rank.y, at.z * size.z + rank.z);
        if x < w && y < h && z < d {
            cells[((z * h + y) * w + x) as usize] += 1;
        }
    }

    /// It never gives 0 for anything else.
    fn stir(x: u32) -> u32 {
        (x ^ (x >> 7)).wrapping_mul(0x2C1B_3C6D)
    }

    fn four_times(x: u32, step: impl Fn(u32) -> u32) -> u32 {
        step(step(step(step(x))))
    }

    /// Vulkan has no sleep, so each microsecond is a chain of arithmetic that takes about that long.
    #[kernel]
    pub fn slow_copy(from: &[u32], to: &mut [u32], micros: u32) {
        let mut x = 1;
        for _ in 0..micros {
            x = four_times(x, |x| four_times(x, |x| four_times(x, stir)));
        }
        let mut i = thread::idx().x as usize;
        while let (Some(from), Some(to)) = (from.get(i), to.get_mut(i)) {
            *to = from + u32::from(x == 0);
            i += block::dim().x as usize;
        }
    }

    #[kernel]
    pub fn reverse(x: &mut [u32]) {
        let (last, tile) = (shared::<[u32; 1024]>(), dynamic_shared::<u32>());
        let (rank, threads) = (thread::idx().x as usize, block::dim().x as usize);
        for i in (rank..x.len()).step_by(threads) {
            tile[i] = x[i];
        }
        last[rank] = x.len() as u32 - 1;
        block::sync();
        for i in (rank..x.len()).step_by(threads) {
            x[i] = tile[last[threads - 1 - rank] as usize - i];
        }
    }

    #[kernel]
    pub fn increment(from: &[u32], to: &mut [u32]) {
        let (i, len) = (thread::index(), from.len().min(to.len()));
        if i < len {
            assert!(from[i] != u32::MAX, "element {i} of {len} overflows");
            to[i] = from[i] + 1;
        }
    }

    #[kernel]
    pub fn say(from: &[u32], to: &mut [u32]) {
        let i = thread::index();
        if i < from.len().min(to.len()) {
            println!("said {} at {i}", from[i]);
            to[i] = from[i];
        }
    }
}

macro_rules! twins {
    ($($home:ident::$name:ident($($argument:ident: $ty:ty),*);)*) => {$(
        pub fn $name(launch: Launch<'_>, $($argument: $ty),*) -> Result<()> {
            match $home::$name(launch, $($argument),*) {
                Err(error) if is_for_cuda_only(&error) => plain::$name(launch, $($argument),*),
                outcome => outcome,
            }
        }
    )*};
}

fn is_for_cuda_only(error: &cudarun::Error) -> bool {
    error.kind() == ErrorKind::Unsupported
        && error.to_string().contains("only kernels written in Rust")
}

twins! {
    ptx::square(x: &Slice<f32>, y: &mut Slice<f32>);
    ptx::saxpy(a: f32, x: &Slice<f32>, y: &mut Slice<f32>);
    ptx::matmul(m: i32, n: i32, k: i32, a: &Slice<f32>, b: &Slice<f32>, c: &mut Slice<f32>);
    ptx::fill(out: &mut Slice<f32>, value: f32);
    ptx::shape(out: &mut Slice<u32>);
    ptx::visit(w: u32, h: u32, d: u32, cells: &mut Slice<u32>);
    ptx::slow_copy(from: &Slice<u32>, to: &mut Slice<u32>, micros: u32);
    ptx::reverse(x: &mut Slice<u32>);
    reporting::increment(from: &Slice<u32>, to: &mut Slice<u32>);
    reporting::say(from: &Slice<u32>, to: &mut Slice<u32>);
}
