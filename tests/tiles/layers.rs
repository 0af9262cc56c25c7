//! Products that are fused with other work, as the layers of a network have them.

use cudarun::Result;
use cudarun::prelude::*;
use half::{bf16, f16};

use crate::array::{Array, dot, sum};
use crate::trial::trials;

#[kernels]
mod kernels {
    use cudarun::prelude::*;
    use cudarun::tile::{self, Shared, Tile};
    use half::{bf16, f16};

    struct Sums<const N: usize> {
        tiles: [Tile<f32, 64, 32>; N],
    }

    impl<const N: usize> Sums<N> {
        fn add(&mut self, x: &Shared<bf16, 64, 32>, weights: [&Shared<bf16, 32, 32>; N]) {
            for (sum, w) in self.tiles.iter_mut().zip(weights) {
                sum.add_product(x, w.transposed());
            }
        }
    }

    /// y += relu(x * transposed w[0]) * (x * transposed w[1])
    #[kernel(block = 128)]
    pub fn gated(x: Shaped<bf16, 2>, w: Shaped<bf16, 3>, y: ShapedMut<bf16, 2>) {
        for ([row, col], out) in y.tiles::<64, 32>() {
            let mut sums = Sums { tiles: [Tile::splat(0.0); 2] };
            tile::pipeline(
                x.shape()[1].div_ceil(32),
                |step| {
                    let weights = |which| w.window::<32, 32>([which, col, step * 32]);
                    (x.window::<64, 32>([row, step * 32]), weights(0), weights(1))
                },
                |_, (x, gate, up)| sums.add(x, [gate, up]),
            );
            let [gate, up] = sums.tiles;
            let old = out.load().cast::<f32>();
            out.store((gate.map(|v| v.max(0.0)) * up + old).cast());
        }
    }

    /// y = relu(x * first) * second. The hidden layer never leaves the registers.
    #[kernel(block = 128)]
    pub fn two_layers(
        x: Shaped<f16, 2>,
        first: Shaped<f16, 2>,
        second: Shaped<f16, 2>,
        y: ShapedMut<f32, 2>,
    ) {
        for ([row, col], out) in y.tiles::<64, 16>() {
            let mut sum = Tile::<f32, 64, 16>::splat(0.0);
            tile::pipeline(
                second.shape()[0].div_ceil(32),
                |outer| second.window::<32, 16>([outer * 32, col]),
                |outer, second| {
                    let mut hidden = Tile::<f32, 64, 32>::splat(0.0);
                    tile::pipeline(
                        x.shape()[1].div_ceil(16),
                        |k| {
                            (
                                x.window::<64, 16>([row, k * 16]),
                                first.window::<16, 32>([k * 16, outer * 32]),
                            )
                        },
                        |_, (x, first)| hidden.add_product(x, first),
                    );
                    sum.add_product(hidden.map(|v| f16::from_f32(v.max(0.0))), second);
                },
            );
            out.store(sum);
        }
    }

    /// Each 64 rows have an expert of their own, or none. A step takes two windows of each side.
    #[kernel(block = 128)]
    pub fn grouped(x: Shaped<f16, 2>, w: Shaped<f16, 3>, experts: &[i32], y: ShapedMut<f32, 2>) {
        for ([row, col], out) in y.tiles::<64, 16>() {
            let Ok(expert) = usize::try_from(experts[row / 64]) else { continue };
            let mut sum = Tile::<f32, 64, 16>::splat(0.0);
            let left = |k| x.window::<64, 16>([row, k]);
            let right = |k| w.window::<16, 16>([expert, k, col]);
            tile::pipeline(
                x.shape()[1].div_ceil(32),
                |step| {
                    (left(step * 32), right(step * 32), left(step * 32 + 16), right(step * 32 + 16))
                },
                |step, (a, b, c, d)| {
                    sum.add_product(a, b);
                    if step * 32 + 16 < x.shape()[1] {
                        sum.add_product(c, d);
                    }
                },
            );
            out.store(if expert % 2 == 0 { sum } else { -sum });
        }
    }

    /// Each layer of the grid takes a share of the terms, and adds its sums to `y`.
    #[kernel(block = 256)]
    pub fn split(a: Shaped<i8, 2>, b: Shaped<i8, 2>, mut y: ShapedMut<i32, 2>) {
        let [row, col, part] = [block::idx().x, block::idx().y, block::idx().z].map(|i| i as usize);
        let (parts, steps) = (grid::dim().z as usize, a.shape()[1].div_ceil(32));
        let (first, end) = (steps * part / parts, steps * (part + 1) / parts);
        let mut sum = Tile::<i32, 32, 32>::splat(0);
        tile::pipeline(
            end - first,
            |step| {
                let k = (first + step) * 32;
                (a.window::<32, 32>([row * 32, k]), b.window::<32, 32>([col * 32, k]))
            },
            |_, (a, b)| sum.add_product(a, b.transposed()),
        );
        sum.for_each(|[r, c], value| {
            if let Some(cell) = y.get_mut([row * 32 + r, col * 32 + c]) {
                atomic::add(cell, value);
            }
        });
    }

    /// A convolution of [height, width, channels] with [3, 3, channels, outputs], over zeros at the borders.
    #[kernel(block = 128)]
    pub fn convolve(image: Shaped<bf16, 3>, taps: Shaped<bf16, 4>, y: ShapedMut<f32, 3>) {
        for ([line, first, output], out) in y.tiles::<64, 16>() {
            let mut sum = Tile::<f32, 64, 16>::splat(0.0);
            let steps = image.shape()[2].div_ceil(16);
            let place = |step: usize| (step / steps / 3, step / steps % 3, step % steps * 16);
            tile::pipeline(
                9 * steps,
                |step| {
                    let (down, right, channel) = place(step);
                    taps.window::<16, 16>([down, right, channel, output])
                },
                |step, taps| {
                    let (down, right, channel) = place(step);
                    let patch = Shared::<bf16, 64, 16>::from_fn(|[r, c]| {
                        let at = [
                            (line + down).wrapping_sub(1),
                            (first + r + right).wrapping_sub(1),
                            channel + c,
                        ];
                        image.get(at).copied().unwrap_or(bf16::ZERO)
                    });
                    sum.add_product(&patch, taps);
                },
            );
            out.store(sum);
        }
    }
}

#[test]
fn two_sums_in_a_struct_share_a_window() -> Result<()> {
    trials("gated", (128, 1), |trial| {
        let (m, n, k) = (trial.size(40, 2), trial.size(20, 2), trial.size(32, 3));
        let (x, w) = (Array::random(trial, [m, k])?, Array::random(trial, [2, n, k])?);
        let mut y = Array::<bf16, 2>::random(trial, [m, n])?;
        y.write(|y| kernels::gated(trial.launch(), x.view(), w.view(), y))?;
        y.expect(|[row, col]| {
            let [gate, up] = [0, 1].map(|which| dot(k, |k| x.at([row, k]) * w.at([which, col, k])));
            let bound = 2.0 * (gate.1 * up.0.abs() + up.1 * gate.0.abs()) + 1e-6;
            (gate.0.max(0.0) * up.0 + y.at([row, col]), bound)
        })
    })
}

#[test]
fn a_pipeline_runs_inside_another() -> Result<()> {
    trials("two_layers", (128, 1), |trial| {
        let (m, k, h, n) =
            (trial.size(64, 1), trial.size(16, 3), trial.size(32, 3), trial.size(16, 2));
        let x = Array::<f16, 2>::random(trial, [m, k])?;
        let (first, second) = (Array::random(trial, [k, h])?, Array::random(trial, [h, n])?);
        let mut y = Array::random(trial, [m, n])?;
        y.write(|y| kernels::two_layers(trial.launch(), x.view(), first.view(), second.view(), y))?;
        let hidden = |i| sum(k, |k| x.at([i / h, k]) * first.at([k, i % h])).0.max(0.0);
        let hidden: Vec<_> = (0..m * h).map(hidden).collect();
        y.expect(|[row, col]| {
            let (value, size) = sum(h, |j| hidden[row * h + j] * second.at([j, col]));
            (value, if trial.is_exact { 0.0 } else { size / 1024.0 + 1e-4 })
        })
    })
}

#[test]
fn what_is_loaded_chooses_windows_and_branches() -> Result<()> {
    trials("grouped", (128, 1), |trial| {
        let (m, n, k) = (trial.size(64, 4), trial.size(16, 1), trial.size(16, 5));
        // There is no expert 3, so its weights are zeros.
        let mut experts = [1, -1, 3, 2];
        experts.rotate_left(trial.random.below(4));
        let (x, w) = (Array::random(trial, [m, k])?, Array::random(trial, [3, k, n])?);
        let (mut y, chosen) = (Array::random(trial, [m, n])?, trial.gpu.upload(&experts)?);
        y.write(|y| kernels::grouped(trial.launch(), x.view(), w.view(), &chosen, y))?;
        y.expect(|[row, col]| match experts[row / 64] {
            -1 => (y.at([row, col]), 0.0),
            expert => {
                dot(k, |k| (-1f64).powi(expert) * x.at([row, k]) * w.at([expert as usize, k, col]))
            }
        })
    })
}

#[test]
fn blocks_share_a_sum_and_add_each_element_once() -> Result<()> {
    trials("split", (256, 1), |trial| {
        let (m, n, k) = (trial.size(32, 2), trial.size(32, 1), trial.size(32, 5));
        let (a, b) = (Array::random(trial, [m, k])?, Array::random(trial, [n, k])?);
        let mut y = Array::random(trial, [m, n])?;
        let blocks = (m.div_ceil(32), n.div_ceil(32), 1 + trial.random.below(4));
        let launch = trial.gpu.grid(blocks, 256).tile_form(trial.form);
        y.write(|y| kernels::split(launch, a.view(), b.view(), y))?;
        y.expect(|[row, col]| {
            (y.at([row, col]) + sum(k, |k| a.at([row, k]) * b.at([col, k])).0, 0.0)
        })
    })
}

#[test]
fn a_convolution_gathers_its_left_side() -> Result<()> {
    trials("convolve", (128, 1), |trial| {
        let (height, width) = (trial.size(1, 2), trial.size(40, 1));
        let (channels, outputs) = (trial.size(12, 2), trial.size(8, 1));
        let image = Array::random(trial, [height, width, channels])?;
        let taps = Array::random(trial, [3, 3, channels, outputs])?;
        let mut y = Array::random(trial, [height, width, outputs])?;
        y.write(|y| kernels::convolve(trial.launch(), image.view(), taps.view(), y))?;
        y.expect(|[line, x, output]| {
            dot(9 * channels, |term| {
                let (down, right, channel) = (term % 3, term / 3 % 3, term / 9);
                let at = [(line + down).wrapping_sub(1), (x + right).wrapping_sub(1), channel];
                image.at(at) * taps.at([down, right, channel, output])
            })
        })
    })
}
