//! The compiler starts copies early and lets products run late. These kernels have something in the way of that, and
//! must give the same in every form. The other tests vouch for the plain one, in which nothing overlaps.

use cudarun::prelude::*;
use cudarun::{Launch, Result, ShapedView, ShapedViewMut};
use cudarun_tests::random::Random;
use half::f16;

use crate::trial::devices;

#[kernels]
mod kernels {
    use cudarun::prelude::*;
    use cudarun::tile::{self, Shared, Tile};
    use half::f16;

    type Sum = Tile<f32, 64, 16>;

    /// Small integers again, so that every sum is exact.
    fn signs(tile: Sum) -> Tile<f16, 64, 16> {
        tile.map(|v| f16::from_f32(v.clamp(-1.0, 1.0)))
    }

    /// From 0 to 11 steps, by the tile.
    fn steps(
        x: Shaped<f16, 2>,
        row: usize,
        mut body: impl FnMut(usize, &Shared<f16, 64, 16>, &Shared<f16, 16, 16>),
    ) {
        tile::pipeline(
            (row / 64 * 5 + 1) % 12,
            |step| (x.window::<64, 16>([row, step * 16]), x.window::<16, 16>([step * 16, 0])),
            |step, (a, b)| body(step, a, b),
        );
    }

    /// The second product's sum is the left side of the next step's first.
    #[kernel(block = 128)]
    pub fn recurrent(x: Shaped<f16, 2>, y: ShapedMut<f32, 2>) {
        for ([row, _], out) in y.tiles::<64, 16>() {
            let mut state = Sum::splat(1.0);
            steps(x, row, |_, a, b| {
                let mut gate = Sum::splat(0.0);
                gate.add_product(signs(state), b);
                state.add_product(signs(gate + a.load().cast()), b.transposed());
            });
            out.store(state);
        }
    }

    /// A step may end early, and reads its window after its last product.
    #[kernel(block = 128)]
    pub fn skipping(x: Shaped<f16, 2>, y: ShapedMut<f32, 2>) {
        for ([row, _], out) in y.tiles::<64, 16>() {
            let (mut sum, mut corners) = (Sum::splat(0.0), 0.0);
            steps(x, row, |step, a, b| {
                let mut scores = Sum::splat(0.0);
                scores.add_product(a, b.transposed());
                if step % 3 == 1 {
                    return;
                }
                sum.add_product(signs(scores), b);
                corners += a[[63, step]].to_f32();
            });
            out.store(sum + corners);
        }
    }

    /// One tile is shared for all rounds, and others before and after each pipeline. The loop may end early.
    #[kernel(block = 128)]
    pub fn surrounded(x: Shaped<f16, 2>, y: ShapedMut<f32, 2>) {
        let last = x.window::<16, 16>([3, 8]).share();
        for ([row, _], out) in y.tiles::<64, 16>() {
            let (first, mut sum) = (x.window::<64, 16>([row, 24]).share(), Sum::splat(0.0));
            steps(x, row, |_, a, b| {
                let mut scores = a.load().cast();
                scores.add_product(&first, b);
                sum.add_product(signs(scores), b);
            });
            sum.add_product(&signs(sum).share(), &last);
            out.store(sum + first.load().cast());
            if row == 64 * 9 {
                break;
            }
        }
    }

    /// Each round reads what the last one wrote.
    #[kernel(block = 128)]
    pub fn in_place(x: Shaped<f16, 2>, mut y: ShapedMut<f32, 2>) {
        for row in (block::idx().x as usize * 64..y.shape()[0]).step_by(grid::dim().x as usize * 64)
        {
            for round in 0..3 {
                let (old, mut sum) = (y.as_shaped(), Sum::splat(0.0));
                tile::pipeline(
                    2,
                    |step| (old.window::<64, 16>([row, 0]), x.window::<16, 16>([round, step * 16])),
                    |_, (old, b)| sum.add_product(signs(old.load()), b),
                );
                block::sync();
                sum.for_each(|[r, c], v| y[[row + r, c]] = v);
                block::sync();
            }
        }
    }
}

type Launcher = fn(Launch, ShapedView<f16, 2>, ShapedViewMut<f32, 2>) -> Result<()>;

fn agree(launcher: Launcher) -> Result<()> {
    let (mut random, rows, width) = (Random(1), 64 * 12, 168);
    let x: Vec<_> =
        (0..rows * width).map(|_| f16::from_f32(random.below(3) as f32 - 1.0)).collect();
    for blocks in [1, 5] {
        let mut plain = None;
        for (gpu, form) in devices()? {
            let (x, mut y) = (gpu.upload(&x)?, gpu.filled(rows * 16, 1.0)?);
            launcher(
                gpu.grid(blocks, 128).tile_form(form),
                x.shaped([rows, width]),
                y.shaped_mut([rows, 16]),
            )?;
            let found = y.to_vec()?;
            assert!(found.iter().any(|&v| v > 5.0));
            let wrong =
                plain.get_or_insert(found.clone()).iter().zip(&found).position(|(a, b)| a != b);
            assert_eq!(wrong, None, "{form:?}, with {blocks} blocks");
        }
    }
    Ok(())
}

#[test]
fn a_sum_feeds_the_next_step() -> Result<()> {
    agree(kernels::recurrent)
}

#[test]
fn a_step_ends_early_or_reads_on() -> Result<()> {
    agree(kernels::skipping)
}

#[test]
fn shared_tiles_outlive_a_pipeline() -> Result<()> {
    agree(kernels::surrounded)
}

#[test]
fn a_copy_waits_for_the_stores_before_it() -> Result<()> {
    agree(kernels::in_place)
}
