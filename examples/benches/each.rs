//! Kernels written with `grid::each` and launched with `fitted`, against the same ones with their indices worked out
//! by hand. It needs a GPU.

use cudarun::prelude::*;
use cudarun_examples::{Outcome, median, median_ratio, take_turns};

#[kernels]
mod each {
    use cudarun::prelude::*;

    #[kernel]
    pub fn scale(x: &[f32], y: &mut [f32]) {
        for (i, out) in grid::each(y) {
            *out = 2.0 * x[i] + 1.0;
        }
    }

    #[kernel]
    pub fn blur(x: Shaped<f32, 2>, y: ShapedMut<f32, 2>) {
        let [h, w] = x.shape();
        for ([row, col], out) in grid::each(y) {
            *out = mean_around([row, col], [h, w], |r, c| x[[r, c]]);
        }
    }

    pub fn mean_around(at: [usize; 2], shape: [usize; 2], x: impl Fn(usize, usize) -> f32) -> f32 {
        let near = |axis: usize| {
            [at[axis].saturating_sub(1), at[axis], (at[axis] + 1).min(shape[axis] - 1)]
        };
        near(0).map(|r| near(1).map(|c| x(r, c)).iter().sum::<f32>()).iter().sum::<f32>() * 0.11
    }

    #[kernel]
    pub fn heat(x: Shaped<f32, 3>, y: ShapedMut<f32, 3>) {
        let [d, h, w] = x.shape();
        for ([k, j, i], out) in grid::each(y) {
            *out = if k == 0 || j == 0 || i == 0 || k == d - 1 || j == h - 1 || i == w - 1 {
                x[[k, j, i]]
            } else {
                let across = x[[k - 1, j, i]] + x[[k + 1, j, i]] + x[[k, j - 1, i]];
                across + x[[k, j + 1, i]] + x[[k, j, i - 1]] + x[[k, j, i + 1]]
            };
        }
    }

    #[kernel]
    pub fn square(x: Shaped<f32, 2>, y: ShapedMut<f32, 2>) {
        for ([row, col], out) in grid::each(y) {
            *out = (0..x.shape()[1]).map(|k| x[[row, k]] * x[[k, col]]).sum();
        }
    }

    #[kernel]
    pub fn add_first_row(x: Shaped<f32, 2>, y: ShapedMut<f32, 2>) {
        for ([row, col], out) in grid::each(y) {
            *out = x[[row, col]] + x[[0, col]];
        }
    }
}

#[kernels(uses(each))]
mod by_hand {
    fn place() -> [usize; 3] {
        let (block, size, thread) = (block::idx(), block::dim(), thread::idx());
        let (z, y) = (block.z * size.z + thread.z, block.y * size.y + thread.y);
        [z as usize, y as usize, thread::index()]
    }

    #[kernel]
    pub fn scale(x: &[f32], y: &mut [f32]) {
        let i = thread::index();
        if i < y.len() {
            y[i] = 2.0 * x[i] + 1.0;
        }
    }

    #[kernel]
    pub fn blur(x: &[f32], y: &mut [f32], h: usize, w: usize) {
        let [_, row, col] = place();
        if row < h && col < w {
            y[row * w + col] = each::mean_around([row, col], [h, w], |r, c| x[r * w + c]);
        }
    }

    #[kernel]
    pub fn heat(x: &[f32], y: &mut [f32], d: usize, h: usize, w: usize) {
        let [k, j, i] = place();
        if k < d && j < h && i < w {
            let at = (k * h + j) * w + i;
            y[at] = if k == 0 || j == 0 || i == 0 || k == d - 1 || j == h - 1 || i == w - 1 {
                x[at]
            } else {
                x[at - h * w] + x[at + h * w] + x[at - w] + x[at + w] + x[at - 1] + x[at + 1]
            };
        }
    }

    #[kernel]
    pub fn square(x: &[f32], y: &mut [f32], n: usize) {
        let [_, row, col] = place();
        if row < n && col < n {
            y[row * n + col] = (0..n).map(|k| x[row * n + k] * x[k * n + col]).sum();
        }
    }

    #[kernel]
    pub fn add_first_row(x: &[f32], y: &mut [f32], w: usize) {
        let i = thread::index();
        if i < y.len() {
            y[i] = x[i] + x[i % w];
        }
    }
}

const LAUNCHES: usize = 10;
const ROUNDS: usize = 11;

type Work<'a> = &'a dyn Fn(&Slice<f32>, &mut Slice<f32>) -> cudarun::Result<()>;

fn compare(gpu: &Gpu, name: &str, shape: &[usize], ours: Work<'_>, theirs: Work<'_>) -> Outcome {
    let len = shape.iter().product();
    let mut x = gpu.filled(len, 1.0)?;
    let start: Vec<_> = (0..len.min(1 << 20)).map(|i| (i % 97) as f32).collect();
    x.slice_mut(..start.len()).write(&start)?;
    let (mut y, mut z) = (gpu.zeros(len)?, gpu.zeros(len)?);
    let run = |work: Work<'_>, out: &mut Slice<f32>| {
        (0..LAUNCHES).try_for_each(|_| work(&x, out))?;
        Ok(gpu.sync()?)
    };
    let [ours, theirs] =
        take_turns(ROUNDS, [&mut || run(ours, &mut y), &mut || run(theirs, &mut z)])?;
    assert!(y.to_vec()? == z.to_vec()?, "the results of {name} differ");
    let [own, other] = [&ours, &theirs].map(|times| median(times) * 1e6 / LAUNCHES as f64);
    println!(
        "| {name} | {shape:?} | {own:.1} | {other:.1} | {:.2} |",
        median_ratio(&ours, &theirs)
    );
    Ok(())
}

fn main() -> Outcome {
    let gpu = Gpu::open(0)?;
    println!("| Kernel | Shape | `each`, µs | By hand, µs | Ratio |\n|---|---|---|---|---|");
    let len = 1 << 25;
    compare(&gpu, "scale", &[len], &|x, y| each::scale(gpu.fitted(), x, y), &|x, y| {
        by_hand::scale(gpu.over(len), x, y)
    })?;
    for shape @ [h, w] in [[4096, 4096], [1080, 1920]] {
        compare(
            &gpu,
            "3 by 3 blur",
            &shape,
            &|x, y| each::blur(gpu.fitted(), x.shaped(shape), y.shaped_mut(shape)),
            &|x, y| by_hand::blur(gpu.over((w, h)), x, y, h, w),
        )?;
    }
    let shape @ [d, h, w] = [256, 256, 256];
    compare(
        &gpu,
        "3-D stencil",
        &shape,
        &|x, y| each::heat(gpu.fitted(), x.shaped(shape), y.shaped_mut(shape)),
        &|x, y| by_hand::heat(gpu.over((w, h, d)), x, y, d, h, w),
    )?;
    let shape @ [n, _] = [1024, 1024];
    compare(
        &gpu,
        "matrix product",
        &shape,
        &|x, y| each::square(gpu.fitted(), x.shaped(shape), y.shaped_mut(shape)),
        &|x, y| by_hand::square(gpu.over((n, n)), x, y, n),
    )?;
    for shape @ [h, w] in [[4096, 4096], [1 << 20, 33], [1 << 21, 16], [1 << 22, 3], [3 << 23, 2]] {
        compare(
            &gpu,
            "add a row",
            &shape,
            &|x, y| each::add_first_row(gpu.fitted(), x.shaped(shape), y.shaped_mut(shape)),
            &|x, y| by_hand::add_first_row(gpu.over(h * w), x, y, w),
        )?;
    }
    Ok(())
}
