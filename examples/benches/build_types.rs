//! What checking types adds to compiling a large .cu file. It needs nvcc at `CUDA_PATH`.
//!
//! Our time is that of a whole `cargo check` after an edit. With one job the debug build runs after the
//! real one, and with two beside it.

use std::cell::Cell;
use std::path::PathBuf;

use cudarun_examples::{median, median_ratio, take_turns};
use cudarun_tests::project::{Outcome, Project};

const SOURCE: &str = r#"
#include <cub/block/block_radix_sort.cuh>

template <class Key> struct Job { const Key* from; Key* to; int* order; };

template <class Key, int THREADS, int ITEMS> __global__ void sort(Job<Key> job) {
    using Sort = cub::BlockRadixSort<Key, THREADS, ITEMS, int>;
    __shared__ typename Sort::TempStorage storage;
    Key keys[ITEMS];
    int order[ITEMS], first = (blockIdx.x * THREADS + threadIdx.x) * ITEMS;
    for (int i = 0; i < ITEMS; i++) keys[i] = job.from[first + i], order[i] = first + i;
    Sort(storage).Sort(keys, order);
    for (int i = 0; i < ITEMS; i++) job.to[first + i] = keys[i], job.order[first + i] = order[i];
}

#define SHAPE(Key, THREADS, ITEMS) template __global__ void sort<Key, THREADS, ITEMS>(Job<Key>);
#define SIZES(Key, THREADS) SHAPE(Key, THREADS, 4) SHAPE(Key, THREADS, 8) SHAPE(Key, THREADS, 16)
#define KEY(Key) SIZES(Key, 64) SIZES(Key, 128) SIZES(Key, 256)
KEY(short) KEY(int) KEY(unsigned) KEY(long) KEY(float) KEY(double)
"#;

const ROUNDS: usize = 7;

fn main() -> cudarun_examples::Outcome {
    let nvcc =
        PathBuf::from(std::env::var_os("CUDA_PATH").expect("set CUDA_PATH")).join("bin/nvcc");
    let project = Project::with_build(env!("CARGO_TARGET_TMPDIR"), "types", r#".file("sort.cu")"#);
    project.write("src/lib.rs", "#[cudarun::kernels(cu = \"sort.cu\")]\nunsafe extern \"C\" {}");
    project.write("sort.cu", SOURCE);
    let edits = Cell::new(0);
    let check = |jobs: u32| {
        edits.set(edits.get() + 1);
        project.write("sort.cu", format!("{SOURCE}// {}", edits.get()));
        Outcome::of(&mut project.cargo(&format!("check -j{jobs}"))).succeeded();
        Ok(())
    };
    let mut compile = || {
        Outcome::of(project.command(&nvcc).args(["-ptx", "sort.cu"])).succeeded();
        Ok(())
    };

    let [alone, two_jobs, one_job] =
        take_turns(ROUNDS, [&mut compile, &mut || check(2), &mut || check(1)])?;
    println!("nvcc -ptx alone          {:>6.2} s", median(&alone));
    for (jobs, times) in [(2, two_jobs), (1, one_job)] {
        let (whole, ratio) = (median(&times), median_ratio(&times, &alone));
        println!("cargo check with {jobs} jobs  {whole:>6.2} s {ratio:>6.2}x");
    }
    Ok(())
}
