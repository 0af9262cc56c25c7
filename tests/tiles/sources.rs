//! Windows of arrays that are not simply a kernel's parameters.

use cudarun::Result;
use cudarun::prelude::*;
use half::f16;

use crate::array::{Array, dot};
use crate::trial::trials;

#[kernels]
mod kernels {
    use cudarun::prelude::*;
    use cudarun::tile::{self, Tile};
    use half::f16;

    /// The windows are of inner arrays, and must not reach their neighbours.
    #[kernel(block = 128)]
    pub fn inner(a: Shaped<f16, 4>, b: Shaped<f16, 3>, y: ShapedMut<f32, 3>) {
        for ([batch, row, col], out) in y.tiles::<64, 16>() {
            let (a, b) = (a.at(1), b.at(batch));
            let mut sum = Tile::<f32, 64, 16>::splat(0.0);
            tile::pipeline(
                b.shape()[0].div_ceil(16),
                |step| {
                    (
                        a.window::<64, 16>([batch, row, step * 16]),
                        b.window::<16, 16>([step * 16, col]),
                    )
                },
                |_, (a, b)| sum.add_product(a, b),
            );
            out.store(sum);
        }
    }

    /// y = (first + second) * w, where a step chooses its array, and `w` gets its shape here.
    #[kernel(block = 128)]
    pub fn chosen(first: Shaped<f16, 2>, second: Shaped<f16, 2>, w: &[f16], y: ShapedMut<f32, 2>) {
        let w = Shaped::new(w, [first.shape()[1], y.shape()[1]]);
        for ([row, col], out) in y.tiles::<64, 16>() {
            let mut sum = Tile::<f32, 64, 16>::splat(0.0);
            tile::pipeline(
                2 * w.shape()[0].div_ceil(16),
                |step| {
                    let (x, k) = (if step % 2 == 0 { first } else { second }, step / 2 * 16);
                    (x.window::<64, 16>([row, k]), w.window::<16, 16>([k, col]))
                },
                |_, (x, w)| sum.add_product(x, w),
            );
            out.store(sum);
        }
    }
}

#[test]
fn an_inner_array_has_edges_of_its_own() -> Result<()> {
    trials("inner", (128, 1), |trial| {
        let (m, n, k) = (trial.size(40, 2), trial.size(16, 1), trial.size(16, 3));
        let (a, b) = (Array::random(trial, [3, 2, m, k])?, Array::random(trial, [3, k, n])?);
        let mut y = Array::random(trial, [3, m, n])?;
        y.write(|y| kernels::inner(trial.launch(), a.view(), b.view(), y))?;
        y.expect(|[batch, row, col]| dot(k, |k| a.at([1, batch, row, k]) * b.at([batch, k, col])))
    })
}

#[test]
fn a_step_chooses_its_array_and_a_slice_gets_a_shape() -> Result<()> {
    trials("chosen", (128, 1), |trial| {
        let (m, n, k) = (trial.size(40, 2), trial.size(16, 2), trial.size(16, 3));
        let n = if trial.is_aligned { n.next_multiple_of(8) } else { n };
        let sides = [Array::random(trial, [m, k])?, Array::random(trial, [m, k])?];
        let w: Vec<_> = (0..k * n).map(|_| f16::from_f32(trial.random.below(9) as f32)).collect();
        let (mut y, weights) = (Array::random(trial, [m, n])?, trial.gpu.upload(&w)?);
        y.write(|y| {
            kernels::chosen(trial.launch(), sides[0].view(), sides[1].view(), &weights, y)
        })?;
        y.expect(|[row, col]| {
            dot(2 * k, |i| sides[i % 2].at([row, i / 2]) * w[i / 2 * n + col].to_f64())
        })
    })
}
