//! A linear layer with its bias and activation, in one kernel on the tensor cores.

use cudarun::half::bf16;
use cudarun::prelude::*;
use cudarun_examples::{noise, rate};

#[kernels]
mod layer {
    use cudarun::half::bf16;
    use cudarun::prelude::*;
    use cudarun::tile::{self, Tile};

    pub fn silu(x: f32) -> f32 {
        x / (1.0 + (-x).exp())
    }

    /// y = silu(x * transposed w + bias), for any sizes.
    #[kernel(block = 256, fast_math)]
    pub fn linear(x: Shaped<bf16, 2>, w: Shaped<bf16, 2>, bias: &[f32], y: ShapedMut<bf16, 2>) {
        for ([row, col], out) in y.tiles::<128, 128>() {
            let mut sum = Tile::<f32, 128, 128>::splat(0.0);
            tile::pipeline(
                x.shape()[1].div_ceil(64),
                |step| {
                    (x.window::<128, 64>([row, step * 64]), w.window::<128, 64>([col, step * 64]))
                },
                |_, (a, b)| sum.add_product(a, b.transposed()),
            );
            // The last tile may have columns past the end of `bias`.
            let sum = sum.map_indexed(|[_, c], v| v + bias.get(col + c).copied().unwrap_or(0.0));
            out.store(sum.map(silu).cast());
        }
    }
}

fn main() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let [m, n, k] = if gpu.is_software() { [50, 140, 72] } else { [2000, 3000, 1000] };
    let (x, w) = (noise(m * k, 1, bf16::from_f32), noise(n * k, 2, bf16::from_f32));
    let bias = noise(n, 3, |v| v);

    let (on_gpu, mut y) =
        ((gpu.upload(&x)?, gpu.upload(&w)?, gpu.upload(&bias)?), gpu.zeros(m * n)?);
    let speed = rate(&gpu, 2 * m * n * k, || {
        let (x, w, bias) = &on_gpu;
        layer::linear(gpu.fitted(), x.shaped([m, k]), w.shaped([n, k]), bias, y.shaped_mut([m, n]))
    })?;

    let y = y.to_vec()?;
    for (row, col) in
        [0, m / 2, m - 1].into_iter().flat_map(|row| (0..n).map(move |col| (row, col)))
    {
        let sum: f32 = (0..k).map(|i| x[row * k + i].to_f32() * w[col * k + i].to_f32()).sum();
        let (found, wanted) = (y[row * n + col].to_f32(), layer::silu(sum + bias[col]));
        assert!((found - wanted).abs() <= wanted.abs() / 128.0 + 1e-3, "{found} is not {wanted}");
    }
    println!("{m} rows of {k} inputs gave {n} outputs each, {speed}");
    Ok(())
}
