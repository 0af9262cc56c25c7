//! Arguments that do not fit the push constants, and grids that do not fit one dispatch.

use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;

use device::{Packet, unpack};

#[kernels]
mod device {
    #[derive(Clone, Copy, cudarun::DeviceCopy)]
    #[repr(C)]
    pub struct Packet {
        pub tag: i8,
        pub halves: [i16; 3],
        pub weights: [u32; 60],
        pub last: u64,
    }

    #[kernel]
    pub fn unpack(first: u8, packet: Packet, sign: i16, out: &mut [i64]) {
        for (index, out) in grid::each(out) {
            let small =
                i64::from(first) + i64::from(packet.tag) + i64::from(packet.halves[index % 3]);
            *out = (small + i64::from(packet.weights[index % 60]) + packet.last as i64)
                * i64::from(sign);
        }
    }
}

#[test]
fn large_arguments_arrive_whole() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut outs = Vec::new();
    let packet = |launch: u32| Packet {
        tag: -7,
        halves: [-300, 2, 5],
        weights: std::array::from_fn(|index| index as u32 * 11 + launch),
        last: 1 << 40,
    };
    // Each has its own arguments, though none has run before the next is queued.
    for launch in 0..40 {
        let mut out = gpu.zeros::<i64>(70)?;
        unpack(gpu.grid(2, 32), 200, packet(launch), -2, &mut out)?;
        outs.push((packet(launch), out));
    }
    for (Packet { halves, weights, .. }, out) in outs {
        let sum = |index: usize| {
            193 + i64::from(halves[index % 3]) + i64::from(weights[index % 60]) + (1 << 40)
        };
        assert_eq!(out.to_vec()?, Vec::from_iter((0..70).map(|index| -2 * sum(index))));
    }
    Ok(())
}

#[kernel]
fn places(out: &mut [[u32; 6]]) {
    let (thread, block, size, grid) = (thread::idx(), block::idx(), block::dim(), grid::dim());
    let rank = (thread.z * size.y + thread.y) * size.x + thread.x;
    let number = (block.z * grid.y + block.y) * grid.x + block.x;
    let index = number as usize * (size.x * size.y * size.z) as usize + rank as usize;
    out[index] =
        [block.x, block.y + 10 * block.z, grid.x, thread.x, thread.y + 10 * thread.z, warp::lane()];
}

#[test]
fn each_thread_knows_its_place() -> Result<()> {
    let gpu = Gpu::auto()?;
    for (grid, block) in
        [([70_000, 2, 1], [1, 1, 1]), ([3, 2, 2], [5, 3, 7]), ([1, 1, 3], [1, 9, 1])]
    {
        let [blocks, threads] = [grid, block].map(|size: [u32; 3]| size.iter().product::<u32>());
        let mut out = gpu.zeros((blocks * threads) as usize)?;
        places(gpu.grid(<(_, _, _)>::from(grid), <(_, _, _)>::from(block)), &mut out)?;
        let split =
            |number: u32, [x, y, _]: [u32; 3]| (number % x, number / x % y + 10 * (number / x / y));
        for (index, found) in (0..).zip(out.to_vec()?) {
            let (outer, inner) = (split(index / threads, grid), split(index % threads, block));
            assert_eq!(found, [outer.0, outer.1, grid[0], inner.0, inner.1, index % threads % 32]);
        }
    }
    Ok(())
}

#[kernel]
fn pick(table: &[u16], at: usize, out: &mut [u16]) {
    for round in 0..out.len() {
        out[round] = table[at + round];
    }
}

#[test]
fn a_check_that_all_threads_fail_stops_the_access() -> Result<()> {
    let gpu = Gpu::auto()?;
    for (len, at) in [(0, 0), (4, 1 << 40)] {
        let mut out = gpu.zeros(3)?;
        pick(gpu.grid(1, 1), &gpu.zeros(len)?, at, &mut out)?;
        assert_fails(out.to_vec(), ErrorKind::KernelPanic, &["out of bounds"]);
    }
    Ok(())
}
