//! Products of tiles in shared memory keep subnormals, though a shader tests their numbers only as it stores them.

use cudarun::prelude::*;
use cudarun_tests::random::Random;

const THREADS: usize = 32;
const STEPS: usize = 3;
const WIDTH: usize = 4;
const DEPTH: usize = 8;

/// Each thread multiplies rows of a tile by other rows, for one tile after another.
#[kernel(block = 32)]
fn products(steps: usize, tiles: &[f32], sums: &mut [[f32; 4]]) {
    let (tile, t) = (shared::<[f32; 64]>(), thread::idx().x as usize);
    let mut own = [0.0f32; 4];
    for step in 0..steps {
        let start = (block::idx().x as usize * steps + step) * 64;
        tile[t] = tiles[start + t];
        tile[t + 32] = tiles[start + t + 32];
        block::sync();
        for k in 0..8 {
            for j in 0..4 {
                own[j] = tile[t % 4 * 8 + k].mul_add(tile[32 + j * 8 + k], own[j]);
            }
        }
        block::sync();
    }
    sums[thread::index()] = own;
}

#[test]
fn one_tiny_number_reaches_every_thread_and_every_later_tile() -> cudarun::Result<()> {
    let (gpu, random, blocks) = (Gpu::auto()?, &mut Random(3), 24);
    let mut tiles = vec![0.0f32; blocks * STEPS * 2 * THREADS];
    for (block, tiles) in tiles.chunks_mut(STEPS * 2 * THREADS).enumerate() {
        let mut number =
            |exponent: i32| (random.bits() as i32 as f64 * 2f64.powi(exponent - 31)) as f32;
        // The other tiles are zeros, which a subnormal sum must outlast.
        let tile = &mut tiles[block % STEPS * 2 * THREADS..][..2 * THREADS];
        let (rows, columns) = tile.split_at_mut(THREADS);
        let (lone, others) = if block % 2 == 0 { (rows, columns) } else { (columns, rows) };
        others.fill_with(|| number(-25));
        lone[block * 7 % THREADS] = number([-105, -30, -130, -112][block / 6]);
    }
    let mut sums = gpu.zeros(blocks * THREADS)?;
    products(gpu.grid(blocks, THREADS), STEPS, &gpu.upload(&tiles)?, &mut sums)?;

    let expected = |thread: usize, j: usize| {
        let own = tiles.chunks(2 * THREADS).skip(thread / THREADS * STEPS).take(STEPS);
        let terms = own.flat_map(|tile| {
            tile[thread % WIDTH * DEPTH..].iter().zip(&tile[THREADS + j * DEPTH..][..DEPTH])
        });
        terms.fold(0.0, |sum, (a, b)| a.mul_add(*b, sum))
    };
    let found = sums.to_vec()?;
    assert!(found.as_flattened().iter().any(|sum| sum.is_subnormal()));
    for (at, sum) in found.as_flattened().iter().enumerate() {
        assert_eq!(sum.to_bits(), expected(at / WIDTH, at % WIDTH).to_bits(), "at {at}");
    }
    Ok(())
}
