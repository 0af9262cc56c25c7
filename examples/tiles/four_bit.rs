//! A product with weights of four bits, which become `f16` only in shared memory.

use cudarun::half::f16;
use cudarun::prelude::*;
use cudarun_examples::{noise, rate};

use layer::GROUP;

#[kernels]
mod layer {
    use cudarun::half::f16;
    use cudarun::prelude::*;
    use cudarun::tile::{self, Shared, Tile};

    /// So many neighbours in a row of weights share a scale.
    pub const GROUP: usize = 64;

    /// A word has eight weights, each from -8 to 7 times its scale.
    pub fn unpack(word: u32, nth: usize, scale: f32) -> f16 {
        f16::from_f32(((word >> (4 * nth) & 15) as f32 - 8.0) * scale)
    }

    /// y = x * transposed w, where `words` and `scales` have a row for each of w's.
    #[kernel(block = 256)]
    pub fn linear(
        x: Shaped<f16, 2>,
        words: Shaped<u32, 2>,
        scales: Shaped<f32, 2>,
        y: ShapedMut<f16, 2>,
    ) {
        for ([row, col], out) in y.tiles::<128, 64>() {
            let mut sum = Tile::<f32, 128, 64>::splat(0.0);
            tile::pipeline(
                x.shape()[1].div_ceil(128),
                |step| {
                    (
                        x.window::<128, 128>([row, step * 128]),
                        words.window::<64, 16>([col, step * 16]),
                    )
                },
                |step, (a, words)| {
                    let weights = Shared::<f16, 64, 128>::from_fn(|[r, c]| {
                        // Past the edge there is no scale, and 0 makes those weights 0.
                        let scale = scales.get([col + r, step * (128 / GROUP) + c / GROUP]);
                        unpack(words[[r, c / 8]], c % 8, scale.copied().unwrap_or(0.0))
                    });
                    sum.add_product(a, weights.transposed());
                },
            );
            out.store(sum.cast());
        }
    }
}

/// Rounds each weight to the nearest of its group's 15 levels.
fn quantise(weights: &[f32]) -> (Vec<u32>, Vec<f32>) {
    let scale_of =
        |group: &[f32]| group.iter().fold(f32::MIN_POSITIVE, |most, w| most.max(w.abs() / 7.0));
    let scales: Vec<_> = weights.chunks(GROUP).map(scale_of).collect();
    let level = |i: usize| ((weights[i] / scales[i / GROUP]).round() + 8.0) as u32;
    let word = |first: usize| (0..8).map(|nth| level(first + nth) << (4 * nth)).sum();
    ((0..weights.len()).step_by(8).map(word).collect(), scales)
}

fn main() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let [m, n, k] = if gpu.is_software() { [20, 70, 3 * GROUP] } else { [1000, 2000, 32 * GROUP] };
    let (x, (words, scales)) = (noise(m * k, 1, f16::from_f32), quantise(&noise(n * k, 2, |w| w)));

    let (on_gpu, mut y) =
        ((gpu.upload(&x)?, gpu.upload(&words)?, gpu.upload(&scales)?), gpu.zeros(m * n)?);
    let speed = rate(&gpu, 2 * m * n * k, || {
        let (words, scales) = (on_gpu.1.shaped([n, k / 8]), on_gpu.2.shaped([n, k / GROUP]));
        layer::linear(gpu.fitted(), on_gpu.0.shaped([m, k]), words, scales, y.shaped_mut([m, n]))
    })?;

    let (y, weight) =
        (y.to_vec()?, |i: usize| layer::unpack(words[i / 8], i % 8, scales[i / GROUP]).to_f32());
    for (row, col) in [0, m - 1].into_iter().flat_map(|row| (0..n).map(move |col| (row, col))) {
        let wanted: f32 = (0..k).map(|i| x[row * k + i].to_f32() * weight(col * k + i)).sum();
        let found = y[row * n + col].to_f32();
        assert!((found - wanted).abs() <= wanted.abs() / 1024.0 + 1e-3, "{found} is not {wanted}");
    }
    println!(
        "{m} rows met {n} by {k} weights in {} bytes, {speed}",
        4 * (words.len() + scales.len())
    );
    Ok(())
}
