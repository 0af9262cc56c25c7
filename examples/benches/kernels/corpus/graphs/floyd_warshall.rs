//! The main phase of blocked all-pairs shortest paths: every tile is relaxed through one band of vertices.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const TILE: usize = 32;

    #[kernel(block = (TILE, 8))]
    pub fn floyd_warshall(n: usize, band: usize, distances: &mut [u32]) {
        let (bx, by) = (block::idx().x as usize, block::idx().y as usize);
        if bx == band || by == band {
            return;
        }
        let into = shared::<[[u32; TILE]; TILE]>();
        let onward = shared::<[[u32; TILE]; TILE]>();
        let x = thread::idx().x as usize;
        let rows = || (thread::idx().y as usize..TILE).step_by(8);
        let at =
            |tile_y: usize, tile_x: usize, y: usize| (tile_y * TILE + y) * n + tile_x * TILE + x;
        for y in rows() {
            into[y][x] = distances[at(by, band, y)];
            onward[y][x] = distances[at(band, bx, y)];
        }
        block::sync();
        for y in rows() {
            let distance = &mut distances[at(by, bx, y)];
            *distance = (0..TILE).map(|k| into[y][k] + onward[k][x]).fold(*distance, u32::min);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(64usize, 4096);
    let mut distances = bench.repeating(n * n, |random| 1 + random.below(100_000) as u32)?;
    pair!(
        bench,
        grid((n / 32, n / 32), (32, 8)),
        floyd_warshall(n, 1usize, &mut distances),
        [],
        Exact
    )
}
