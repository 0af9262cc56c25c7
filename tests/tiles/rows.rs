//! Reductions of rows, and tiles that are only moved.

use cudarun::Result;
use cudarun::prelude::*;
use half::f16;

use crate::array::{Array, sum};
use crate::trial::trials;

#[kernels]
mod kernels {
    use cudarun::prelude::*;
    use cudarun::tile::{self, Rows, Tile};
    use half::f16;

    /// Two pipelines in a row find each row's mean and variance. Several warps share a row.
    #[kernel(block = 128)]
    pub fn normalise(x: Shaped<f16, 2>, y: ShapedMut<f32, 2>) {
        let width = x.shape()[1];
        for ([row, col], out) in y.tiles::<16, 64>() {
            let (steps, window) = (width.div_ceil(64), |step| x.window::<16, 64>([row, step * 64]));
            let mut total = Rows::<f32, 16>::splat(0.0);
            tile::pipeline(steps, window, |_, x| {
                total += x.load().cast::<f32>().reduce_rows(|a, b| a + b)
            });
            let (mean, mut squares) = (total / width as f32, Tile::<f32, 16, 64>::splat(0.0));
            tile::pipeline(steps, window, |step, x| {
                let off = x.load().zip_rows(mean, |x, mean| x.to_f32() - mean);
                squares += off
                    .map_indexed(|[_, c], off| if step * 64 + c < width { off * off } else { 0.0 });
            });
            let spread =
                squares.reduce_rows(|a, b| a + b).map(|sum| (sum / width as f32 + 0.5).sqrt());
            let own = x.window::<16, 64>([row, col]).load().cast::<f32>();
            out.store(
                own.zip_rows(mean, |x, mean| x - mean).zip_rows(spread, |x, spread| x / spread),
            );
        }
    }

    /// The first of the nearest centres to each point.
    #[kernel(block = 256)]
    pub fn nearest(
        points: Shaped<f16, 2>,
        centres: Shaped<f16, 2>,
        norms: &[f32],
        labels: &mut [u32],
    ) {
        let row = block::idx().x as usize * 64;
        let own = points.window::<64, 32>([row, 0]).load();
        let nearer = |a: (f32, u32), b: (f32, u32)| if b < a { b } else { a };
        let mut best = Rows::<_, 64>::splat((f32::INFINITY, u32::MAX));
        tile::pipeline(
            norms.len().div_ceil(32),
            |step| centres.window::<32, 32>([step * 32, 0]),
            |step, centres| {
                let mut dots = Tile::<f32, 64, 32>::splat(0.0);
                dots.add_product(own, centres.transposed());
                let distances = dots.map_indexed(|[_, c], dot| match norms.get(step * 32 + c) {
                    Some(norm) => (norm - 2.0 * dot, (step * 32 + c) as u32),
                    None => (f32::INFINITY, u32::MAX),
                });
                best = best.zip(distances.reduce_rows(nearer), nearer);
            },
        );
        best.for_each(|r, (_, label)| {
            if row + r < labels.len() {
                labels[row + r] = label;
            }
        });
    }

    /// y = transposed x + its mirror image in each tile + the row's number, for arrays of five axes.
    #[kernel(block = (16, 4))]
    pub fn turn(x: Shaped<f64, 5>, y: ShapedMut<f64, 5>) {
        for ([a, b, c, row, col], out) in y.tiles::<48, 16>() {
            let tile = x.window::<16, 48>([a, b, c, col, row]).share();
            let mirrored = Tile::from_fn(|[r, c]| tile[[c, 47 - r]]);
            let numbers = Rows::from_fn(|r| (row + r) as f64);
            out.store(
                (tile.transposed().load() + mirrored).zip_rows(numbers, |x, number| x + number),
            );
        }
    }

    /// The closure indexes past the edge unless `y` is whole tiles.
    #[kernel(block = 128)]
    pub fn careless(x: Shaped<f16, 2>, scales: &[f32], y: ShapedMut<f32, 2>) {
        for ([row, col], out) in y.tiles::<64, 16>() {
            let mut sum = Tile::<f32, 64, 16>::splat(0.0);
            tile::pipeline(
                x.shape()[1].div_ceil(16),
                |step| (x.window::<64, 16>([row, step * 16]), x.window::<16, 16>([col, step * 16])),
                |_, (a, b)| {
                    sum.add_product(a, b.transposed());
                    sum = sum.map_indexed(|[r, _], v| v * scales[row + r]);
                },
            );
            out.store(sum);
        }
    }
}

#[test]
fn rows_are_normalised_without_their_padding() -> Result<()> {
    trials("normalise", (128, 1), |trial| {
        let shape @ [height, width] = [trial.size(16, 2), trial.size(64, 3)];
        let (x, mut y) = (Array::random(trial, shape)?, Array::random(trial, shape)?);
        y.write(|y| kernels::normalise(trial.launch(), x.view(), y))?;
        let moments = |row| {
            let mean = sum(width, |c| x.at([row, c])).0 / width as f64;
            (mean, sum(width, |c| (x.at([row, c]) - mean).powi(2)).0 / width as f64)
        };
        let moments: Vec<_> = (0..height).map(moments).collect();
        y.expect(|[row, col]| {
            ((x.at([row, col]) - moments[row].0) / (moments[row].1 + 0.5).sqrt(), 1e-5)
        })
    })
}

#[test]
fn a_reduction_of_pairs_finds_the_nearest_centre() -> Result<()> {
    trials("nearest", (256, 1), |trial| {
        // Small integers give many ties.
        trial.is_exact = true;
        let (count, kinds, width) = (trial.size(64, 2), trial.size(32, 3), trial.size(32, 1));
        let points = Array::<f16, 2>::random(trial, [count, width])?;
        let centres = Array::random(trial, [kinds, width])?;
        let norm = |kind| sum(width, |k| centres.at([kind, k]).powi(2)).0 as f32;
        let norms = trial.gpu.upload(&(0..kinds).map(norm).collect::<Vec<_>>())?;
        let mut labels = trial.gpu.zeros(count)?;
        let launch = trial.gpu.grid(count.div_ceil(64), 256).tile_form(trial.form);
        kernels::nearest(launch, points.view(), centres.view(), &norms, &mut labels)?;
        for (point, label) in labels.to_vec()?.into_iter().enumerate() {
            let distance = |&kind: &usize| {
                sum(width, |k| (points.at([point, k]) - centres.at([kind, k])).powi(2)).0 as u32
            };
            assert_eq!(label, (0..kinds).min_by_key(distance).map_or(u32::MAX, |kind| kind as u32));
        }
        Ok(())
    })
}

#[test]
fn a_shared_tile_is_read_in_any_order() -> Result<()> {
    trials("turn", (16, 4), |trial| {
        let [a, b, c] = [2, 1, 2].map(|most| trial.size(1, most).max(1));
        let (m, n) = (trial.size(48, 2), trial.size(16, 2));
        let (x, mut y) =
            (Array::random(trial, [a, b, c, n, m])?, Array::random(trial, [a, b, c, m, n])?);
        y.write(|y| kernels::turn(trial.launch(), x.view(), y))?;
        y.expect(|[a, b, c, row, col]| {
            let mirrored = x.at([a, b, c, col, row / 48 * 48 + 47 - row % 48]);
            (x.at([a, b, c, col, row]) + mirrored + row as f64, 0.0)
        })
    })
}

#[test]
fn an_index_past_the_edge_is_a_panic_and_the_device_goes_on() -> Result<()> {
    for (gpu, form) in crate::trial::devices()? {
        for rows in [63, 1, 64] {
            let (x, scales) = (gpu.filled(rows * 160, f16::ONE)?, gpu.filled(rows, 1.0)?);
            let mut y = gpu.zeros(rows)?;
            kernels::careless(
                gpu.fitted().tile_form(form),
                x.shaped([rows, 160]),
                &scales,
                y.shaped_mut([rows, 1]),
            )?;
            if rows == 64 {
                assert_eq!(y.to_vec()?, [160.0; 64]);
            } else {
                let phrase = format!("the len is {rows} but the index is");
                cudarun_tests::assert_fails(
                    gpu.sync(),
                    cudarun::ErrorKind::KernelPanic,
                    &[&phrase],
                );
            }
        }
    }
    Ok(())
}
