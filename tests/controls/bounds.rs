//! The options `min_blocks` and `max_registers`.

#![deny(unused)]

use cudarun::prelude::*;
use cudarun::{Kernel, Result};

use crate::ptx;

#[kernels]
mod hungry {
    const BLOCKS: usize = 2;

    /// It has a hundred values at once.
    fn reverse(x: &mut [u32]) {
        let x = &mut x[thread::index() * 100..][..100];
        let mut all = [0; 100];
        #[unroll]
        for i in 0..100 {
            all[i] = x[i];
        }
        block::sync();
        #[unroll]
        for i in 0..100 {
            x[i] = all[99 - i];
        }
    }

    #[kernel(block = 256, min_blocks = 2 * BLOCKS)]
    pub fn four_blocks(x: &mut [u32]) {
        reverse(x);
    }

    #[kernel(max_registers = N, N = [40])]
    pub fn capped<const N: usize>(x: &mut [u32]) {
        reverse(x);
    }

    #[kernel(block = 800, max_registers = 200)]
    pub fn large_block(x: &mut [u32]) {
        reverse(x);
    }
}

const CAPS: [(&str, u32); 3] = [("four_blocks", 64), ("capped<40>", 40), ("large_block", 72)];

#[test]
fn the_bounds_reach_the_ptx_and_leave_a_block_its_room() -> Result<()> {
    assert!(ptx("four_blocks").contains(".reqntid 256, 1, 1\n.minnctapersm 4\n"));
    assert!(ptx("capped<40>").contains(".maxnreg 40\n"));
    assert!(ptx("large_block").contains(".maxnreg 72\n"));
    let (gpu, x) = (Gpu::auto()?, (0..80_000).collect::<Vec<u32>>());
    let mut buffer = gpu.upload(&x)?;
    hungry::large_block(gpu.over(800), &mut buffer)?;
    hungry::four_blocks(gpu.over(256), &mut buffer)?;
    hungry::capped::<40>(gpu.grid(1, 256), &mut buffer)?;
    assert_eq!(
        buffer.to_vec()?,
        Vec::from_iter(x.chunks(100).flat_map(|it| it.iter().rev().copied()))
    );
    Ok(())
}

#[test]
#[ignore = "needs ptxas"]
fn toolkit_ptxas_keeps_to_the_bounds() {
    for (name, cap) in CAPS {
        let account = cudarun_tests::toolkit::assemble(ptx(name));
        assert!(account.contains(&format!("Used {cap} registers")), "{name}: {account}");
    }
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_keeps_to_the_bounds() -> Result<()> {
    let gpu = Gpu::open(0)?;
    for (name, cap) in CAPS {
        assert!(Kernel::named(name).unwrap().resources(&gpu)?.registers <= cap, "{name}");
    }
    Ok(())
}
