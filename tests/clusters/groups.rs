//! What nvcc makes of `cooperative_groups::this_cluster()`.

use cudarun::{EmulatorOptions, ErrorKind, Gpu, Launch, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::ptx::Ptx;

use crate::sketch::device;

pub const KERNELS: &str = include_str!("../kernels/clusters.ptx");

pub fn run(gpu: &Gpu, name: &str, launch: Launch<'_>, words: u32, skip: u32) -> Result<Vec<u32>> {
    let out = gpu.zeros::<u32>(words as usize)?;
    // SAFETY: each caller gives room for what its kernel stores, and leaves barriers out only on the emulator.
    unsafe { Ptx::new(KERNELS).launch(name, launch, &[&out.as_ptr(), &skip]) }?;
    out.to_vec()
}

fn places(grid: [u32; 3], cluster: Option<[u32; 3]>) -> Vec<u32> {
    let sides = cluster.unwrap_or([1; 3]);
    let place = |block: u32| {
        let at = [block % grid[0], block / grid[0] % grid[1], block / grid[0] / grid[1]];
        let [x, y, z] = [0, 1, 2].map(|axis| at[axis] % sides[axis]);
        let counts = [
            x + sides[0] * (y + sides[1] * z),
            sides.iter().product::<u32>() + 100 * u32::from(cluster.is_some()),
        ];
        let outer = [at, grid].map(|it| [0, 1, 2].map(|axis| it[axis] / sides[axis]));
        [&outer[0][..], &outer[1], &[x, y, z], &sides, &counts].concat()
    };
    (0..grid.iter().product()).flat_map(place).collect()
}

#[test]
fn each_block_knows_its_place() -> Result<()> {
    let Some(gpu) = device()? else { return Ok(()) };
    let (grid, words) = ([4, 6, 2], 48 * 14);
    for cluster in [[2, 2, 2], [4, 1, 1], [1, 3, 2], [1, 1, 1]] {
        let launch = gpu.grid((4, 6, 2), 1).cluster((cluster[0], cluster[1], cluster[2]));
        assert_eq!(run(&gpu, "places", launch, words, 0)?, places(grid, Some(cluster)));
    }
    assert_eq!(run(&gpu, "places", gpu.grid((4, 6, 2), 1), words, 0)?, places(grid, None));
    let fixed = run(&gpu, "fixed_places", gpu.grid((4, 6, 2), 1), words, 0)?;
    assert_eq!(fixed, places(grid, Some([2, 1, 2])));
    Ok(())
}

fn check_exchanges(gpu: &Gpu) -> Result<()> {
    for (size, threads) in [(1, 96), (2, 64), (3, 50), (8, 96)] {
        let (blocks, launch) = (size * 5, || gpu.grid(size * 5, threads).cluster(size));
        let ring = (0..blocks * threads).map(|at| {
            let block = at / threads;
            (block / size * size + (block + 1) % size + 1) * threads - at % threads
        });
        assert_eq!(run(gpu, "ring", launch(), blocks * threads, 0)?, ring.collect::<Vec<_>>());

        let mut bins = vec![0; size as usize * 8];
        (0..blocks * threads).for_each(|at| bins[(at * at / 7 % (size * 8)) as usize] += 1);
        assert_eq!(run(gpu, "histogram", launch().shared_bytes(32), size * 8, 0)?, bins);

        let sum = |block| if block % size == 0 { (block + 1..=block + size).sum() } else { 0 };
        let sums: Vec<u32> = (0..blocks).map(sum).collect();
        assert_eq!(run(gpu, "gather", launch(), blocks, 0)?, sums);

        let counts = run(gpu, "cooperative", launch().cooperative(), blocks + 1, 0)?;
        assert_eq!(counts, vec![blocks * threads; blocks as usize + 1]);
    }
    Ok(())
}

#[test]
fn blocks_exchange_data_through_shared_memory() -> Result<()> {
    device()?.map_or(Ok(()), |gpu| check_exchanges(&gpu))
}

#[test]
fn they_do_with_fewer_checks_too() -> Result<()> {
    check_exchanges(&EmulatorOptions::new().race_check(false).open()?)?;
    check_exchanges(&EmulatorOptions::new().checks(false).open()?)
}

#[test]
fn a_pointer_tells_its_block() -> Result<()> {
    let Some(gpu) = device()? else { return Ok(()) };
    let found = run(&gpu, "pointers", gpu.grid(6, 1).cluster(3), 48, 0)?;
    for (block, found) in (0..).zip(found.chunks(8)) {
        let is_last = u32::from(block % 3 == 2);
        assert_eq!(found, [block % 3, 2, is_last, 1, is_last, 1, 0, 0]);
    }
    Ok(())
}

#[test]
fn each_missing_barrier_is_reported() -> Result<()> {
    let (early, late) = ("may not have started", "block that has exited");
    for (name, skip, phrases) in [
        ("ring", 1, &[early, "block (1, 0, 0)", "clusters.cu:"][..]),
        ("ring", 2, &["data race", "`cluster.sync()`", "at rank"]),
        ("ring", 4, &[late, "clusters.cu:"]),
        ("histogram", 1, &[early]),
        ("histogram", 2, &["clusters.cu:"]),
        ("histogram", 4, &["uninitialised", "dynamic shared memory"]),
        ("gather", 1, &[late, "nothing makes it wait"]),
    ] {
        let gpu = Gpu::emulated()?;
        let outcome = run(&gpu, name, gpu.grid(8, 64).cluster(4).shared_bytes(32), 512, skip);
        assert_fails(outcome, ErrorKind::Sanitizer, phrases);
    }
    Ok(())
}
