//! The same choices, for a kernel whose forms come from the compiler.

use cudarun::prelude::*;
use cudarun::tile::Form::{Mma, Plain, Wgmma};
use cudarun::{EmulatorOptions, ErrorKind, Kernel, Result};
use cudarun_tests::assert_fails;
use half::f16;

#[kernels]
mod layers {
    use cudarun::prelude::*;
    use cudarun::tile::{self, Tile};
    use half::f16;

    /// y += x * transposed w. A step of 512 takes 128 KiB.
    #[kernel(STEP = [512, 32], tune(STEP), block = 128)]
    pub fn add_product<const STEP: usize>(
        x: Shaped<f16, 2>,
        w: Shaped<f16, 2>,
        y: ShapedMut<f32, 2>,
    ) {
        for ([row, col], out) in y.tiles::<64, 64>() {
            let mut sum: Tile<f32, 64, 64> = out.load();
            tile::pipeline(
                x.shape()[1].div_ceil(STEP),
                |step| {
                    let (x, w) = (
                        x.window::<64, STEP>([row, step * STEP]),
                        w.window::<64, STEP>([col, step * STEP]),
                    );
                    (x, w)
                },
                |_, (a, b)| sum.add_product(a, b.transposed()),
            );
            out.store(sum);
        }
    }
}

use layers::add_product;

/// Each element of `y` gains `k`.
fn add(
    launch: Launch<'_>,
    it: add_product,
    ones: &Slice<f16>,
    k: usize,
    y: &mut Slice<f32>,
) -> Result<()> {
    let ones = ones.slice(..8 * k);
    it.launch(launch, ones.shaped([8, k]), ones.shaped([8, k]), y.shaped_mut([8, 8]))
}

fn check_forms(gpu: &Gpu) -> Result<()> {
    let (kernel, small) = (Kernel::named("add_product<32>")?, add_product { STEP: 32 });
    let counts = || [Plain, Mma, Wgmma].map(|form| kernel.tile_launches(form));
    let (ones, mut y) = (gpu.filled(8 * 40, f16::ONE)?, gpu.zeros(64)?);
    gpu.preload()?;
    assert!(kernel.occupancy(gpu.fitted())?.blocks_per_multiprocessor > 0);
    assert!(kernel.resources(gpu)?.max_block_threads >= 128);

    add(gpu.fitted(), small, &ones, 40, &mut y)?;
    assert_eq!(counts(), [0, 0, 1]);
    add(gpu.fitted(), small, &ones, 39, &mut y)?;
    assert_eq!(counts(), [0, 1, 1]);
    add(gpu.fitted().tile_form(Plain), small, &ones, 40, &mut y)?;
    assert_eq!(counts(), [1, 1, 1]);

    // Each update must bring its own maps.
    let mut graph = gpu.capture(|s| add(s.fitted(), small, &ones, 8, &mut y))?;
    for k in [16, 5, 24] {
        graph.update(|s| add(s.fitted(), small, &ones, k, &mut y))?;
        graph.launch()?;
    }
    gpu.time_each(add_product::CANDIDATES, |s, it| add(s.fitted(), it, &ones, 40, &mut y))?;
    assert_eq!(y.to_vec()?, [(40 + 39 + 40 + 16 + 5 + 24) as f32; 64]);
    Ok(())
}

#[test]
fn each_launch_takes_its_own_form() {
    cudarun_tests::isolate::isolated(
        |command| _ = command.env_remove("CUDARUN_TILES"),
        || {
            let gpu = Gpu::auto()?;
            check_forms(&if gpu.compute_capability() == (9, 0) { gpu } else { Gpu::emulated()? })
        },
    );
}

#[test]
fn the_tuner_skips_tiles_that_do_not_fit() -> Result<()> {
    let gpu = EmulatorOptions::new().compute_capability(8, 6).open()?;
    let (ones, mut y) = (gpu.filled(8 * 40, f16::ONE)?, gpu.zeros(64)?);
    let large = add(gpu.fitted(), add_product { STEP: 512 }, &ones, 40, &mut y);
    assert_fails(large, ErrorKind::Unsupported, &["add_product<512>", "smaller tiles"]);
    let best =
        gpu.run_tuned(40, add_product::CANDIDATES, |s, it| add(s.fitted(), it, &ones, 40, &mut y))?;
    assert_eq!((best.STEP, y.to_vec()?), (32, vec![40.0; 64]));
    Ok(())
}
