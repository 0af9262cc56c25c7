//! Attention and its gradient, in which products feed each other.

use cudarun::Result;
use cudarun::prelude::*;
use half::f16;

use crate::array::{Array, sum};
use crate::trial::trials;

const SCALE: f64 = 0.125;

#[kernels]
mod kernels {
    use cudarun::prelude::*;
    use cudarun::tile::{self, Rows, Tile};
    use half::f16;

    const SCALE: f32 = 0.125;

    /// Over [batch, heads, length, width], where two heads of queries share one of keys. A query sees the keys
    /// that are up to `reach` before it, and gives the logarithm of its softmax's sum too.
    #[kernel(block = 128)]
    pub fn forward(
        q: Shaped<f16, 4>,
        k: Shaped<f16, 4>,
        v: Shaped<f16, 4>,
        reach: usize,
        y: ShapedMut<f16, 4>,
        mut logs: ShapedMut<f32, 3>,
    ) {
        for ([batch, head, row, _], out) in y.tiles::<64, 48>() {
            let queries = q.window::<64, 48>([batch, head, row, 0]).share();
            // With a finite start, a step in which a row sees nothing gives it weights of 0.
            let (mut top, mut total) = (Rows::<f32, 64>::splat(f32::MIN), Rows::splat(0.0));
            let (mut sum, first) = (Tile::<f32, 64, 48>::splat(0.0), row.saturating_sub(reach));
            tile::pipeline(
                (row + 64 - first).div_ceil(32),
                |step| {
                    let corner = [batch, head / 2, first + step * 32, 0];
                    (k.window::<32, 48>(corner), v.window::<32, 48>(corner))
                },
                |step, (keys, values)| {
                    let mut scores = Tile::<f32, 64, 32>::splat(0.0);
                    scores.add_product(&queries, keys.transposed());
                    let scores = scores.map_indexed(|[r, c], s| {
                        match (row + r).checked_sub(first + step * 32 + c) {
                            Some(distance) if distance <= reach => s * SCALE,
                            _ => f32::NEG_INFINITY,
                        }
                    });
                    let next = top.zip(scores.reduce_rows(f32::max), f32::max);
                    let fade = (top - next).map(f32::exp);
                    let weights = scores.zip_rows(next, |s, top| (s - top).exp());
                    total = total * fade + weights.reduce_rows(|a, b| a + b);
                    sum = sum.zip_rows(fade, |s, fade| s * fade);
                    sum.add_product(weights.cast::<f16>(), values);
                    top = next;
                },
            );
            out.store(sum.zip_rows(total, |s, total| s / total).cast());
            (top + total.map(f32::ln)).for_each(|r, log| {
                if let Some(cell) = logs.get_mut([batch, head, row + r]) {
                    *cell = log;
                }
            });
        }
    }

    /// The gradients of keys and values. `notes` has each query's logarithm, and its output times that one's gradient.
    #[kernel(block = 128)]
    pub fn backward(
        q: Shaped<f16, 2>,
        k: Shaped<f16, 2>,
        v: Shaped<f16, 2>,
        dy: Shaped<f16, 2>,
        notes: &[[f32; 2]],
        dk: ShapedMut<f32, 2>,
        dv: ShapedMut<f32, 2>,
    ) {
        for (([key, _], dk), (_, dv)) in dk.tiles::<64, 16>().zip(dv.tiles::<64, 16>()) {
            let (keys, values) =
                (k.window::<64, 16>([key, 0]).share(), v.window::<64, 16>([key, 0]).share());
            let (mut key_sum, mut value_sum) = (Tile::<f32, 64, 16>::splat(0.0), Tile::splat(0.0));
            tile::pipeline(
                notes.len().div_ceil(64),
                |step| (q.window::<64, 16>([step * 64, 0]), dy.window::<64, 16>([step * 64, 0])),
                |step, (queries, dy)| {
                    let notes = Rows::<_, 64>::from_fn(|r| {
                        notes.get(step * 64 + r).copied().unwrap_or([0.0; 2])
                    });
                    let (mut scores, mut dp) =
                        (Tile::<f32, 64, 64>::splat(0.0), Tile::<f32, 64, 64>::splat(0.0));
                    scores.add_product(queries, keys.transposed());
                    dp.add_product(dy, values.transposed());
                    let p = scores.zip_rows(notes, |s, [log, _]| {
                        cudarun::device::approx::exp(s * SCALE - log)
                    });
                    let ds = p * dp.zip_rows(notes, |dp, [_, dot]| (dp - dot) * SCALE);
                    value_sum.add_product(p.cast::<f16>().share().transposed(), dy);
                    key_sum.add_product(ds.cast::<f16>().share().transposed(), queries);
                },
            );
            dk.store(key_sum);
            dv.store(value_sum);
        }
    }
}

/// The softmax of `scores`, and the logarithm of its sum.
fn softmax(scores: impl Iterator<Item = f64>) -> (Vec<f64>, f64) {
    let powers: Vec<_> = scores.map(|score| (score * SCALE).exp()).collect();
    let total: f64 = powers.iter().sum();
    (powers.iter().map(|power| power / total).collect(), total.ln())
}

/// The sum of terms that have a factor rounded to `f16`, and its bound.
fn weighted(len: usize, term: impl Fn(usize) -> f64) -> (f64, f64) {
    let (value, size) = sum(len, term);
    (value, size / 1024.0 + 2e-5)
}

#[test]
fn grouped_queries_attend_to_a_sliding_window() -> Result<()> {
    trials("forward", (128, 1), |trial| {
        let (batches, heads) = *trial.random.pick(&[(1, 3), (2, 1), (1, 2)]);
        let (length, width, reach) = (trial.size(40, 2), trial.size(48, 1), trial.random.below(50));
        let (shape, shared) =
            ([batches, heads, length, width], [batches, heads.div_ceil(2), length, width]);
        let (q, k, v) = (
            Array::random(trial, shape)?,
            Array::random(trial, shared)?,
            Array::random(trial, shared)?,
        );
        let (mut y, mut logs) = (
            Array::<f16, 4>::random(trial, shape)?,
            Array::random(trial, [batches, heads, length])?,
        );
        y.write(|y| {
            logs.write(|logs| {
                kernels::forward(trial.launch(), q.view(), k.view(), v.view(), reach, y, logs)
            })
        })?;

        let row = |index: usize| {
            let (batch, head, row) =
                (index / length / heads, index / length % heads, index % length);
            let score = |back| {
                sum(width, |c| q.at([batch, head, row, c]) * k.at([batch, head / 2, row - back, c]))
                    .0
            };
            softmax((0..=reach.min(row)).map(score))
        };
        let rows: Vec<_> = (0..batches * heads * length).map(row).collect();
        let of =
            |batch, head, row| -> &(Vec<f64>, f64) { &rows[(batch * heads + head) * length + row] };
        y.expect(|[batch, head, row, c]| {
            let weights = &of(batch, head, row).0;
            weighted(weights.len(), |back| weights[back] * v.at([batch, head / 2, row - back, c]))
        })?;
        // With no columns there are no tiles.
        logs.expect(|at @ [batch, head, row]| {
            (if width == 0 { logs.at(at) } else { of(batch, head, row).1 }, 1e-4)
        })
    })
}

#[test]
fn the_gradient_multiplies_by_transposed_results() -> Result<()> {
    trials("backward", (128, 1), |trial| {
        let (m, n, width) = (trial.size(50, 3), trial.size(40, 2), trial.size(16, 1));
        let (q, dy) = (Array::random(trial, [m, width])?, Array::random(trial, [m, width])?);
        let (k, v) = (Array::random(trial, [n, width])?, Array::random(trial, [n, width])?);
        let dots = |a: &Array<f16, 2>, b: &Array<f16, 2>, row| -> Vec<f64> {
            (0..n).map(|key| sum(width, |c| a.at([row, c]) * b.at([key, c])).0).collect()
        };
        let (mut notes, mut p, mut ds) = (Vec::new(), Vec::new(), Vec::<Vec<f64>>::new());
        for row in 0..m {
            let ((weights, log), dp) = (softmax(dots(&q, &k, row).into_iter()), dots(&dy, &v, row));
            let dot = sum(n, |key| weights[key] * dp[key]).0;
            notes.push([log as f32, dot as f32]);
            ds.push((0..n).map(|key| weights[key] * (dp[key] - dot) * SCALE).collect());
            p.push(weights);
        }
        let (mut dk, mut dv) =
            (Array::random(trial, [n, width])?, Array::random(trial, [n, width])?);
        let (launch, notes) = (trial.launch(), trial.gpu.upload(&notes)?);
        dk.write(|dk| {
            dv.write(|dv| {
                kernels::backward(launch, q.view(), k.view(), v.view(), dy.view(), &notes, dk, dv)
            })
        })?;
        dk.expect(|[key, c]| weighted(m, |row| ds[row][key] * q.at([row, c])))?;
        dv.expect(|[key, c]| weighted(m, |row| p[row][key] * dy.at([row, c])))
    })
}
