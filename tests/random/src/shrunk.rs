//! Generated programs that once gave a wrong result, cut down to their cause.

use cudarun::prelude::*;

#[kernels]
mod device {
    #[derive(Clone, Copy, Debug, PartialEq, cudarun::DeviceCopy)]
    #[repr(C, align(8))]
    pub struct Quad(pub [u16; 4]);

    /// The stores join and move down, and the loads join and move up.
    #[kernel(__without = "value_numbering")]
    pub fn store_then_load(x: &mut [Quad], out: &mut [u16]) {
        let Quad(cells) = &mut x[0];
        cells[1] = 50;
        let first = cells[0];
        cells[0] = 60;
        out[0] = cells[1] + first;
    }

    /// The inner loop ends with a branch to the top of the outer one, and selects a number from before it.
    #[kernel(__without = "scalar_replacement,full_unrolling,simplify_cfg,jump_threading,dead_code")]
    pub fn digits(rows: &[[u32; 4]], out: &mut [u64]) {
        let mut number = 0;
        for &row in rows {
            for digit in row {
                number = number * 10 + u64::from(digit);
            }
        }
        out[0] = number;
    }

    /// A shader's variables go to registers after the last pass, when masks have been dropped.
    #[kernel(__without = "scalar_replacement")]
    pub fn sum_of_bytes(each: u8, out: &mut [u32]) {
        out[thread::index()] = warp::reduce(each, |a, b| a + b) as u32;
    }
}

#[test]
fn a_load_does_not_pass_a_store_that_moves_towards_it() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let (mut x, mut out) = (gpu.upload(&[device::Quad([1, 2, 3, 4])])?, gpu.zeros(1)?);
    device::store_then_load(gpu.grid(1, 1), &mut x, &mut out)?;
    assert_eq!((x.to_vec()?, out.to_vec()?), (vec![device::Quad([60, 50, 3, 4])], vec![51]));
    Ok(())
}

#[test]
fn an_inner_loop_keeps_the_values_from_before_it() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(1)?;
    device::digits(gpu.grid(1, 1), &gpu.upload(&[[1, 2, 3, 4], [5, 6, 7, 8]])?, &mut out)?;
    assert_eq!(out.to_vec()?, [12_345_678]);
    Ok(())
}

#[test]
fn a_byte_in_local_memory_wraps() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(32)?;
    device::sum_of_bytes(gpu.grid(1, 32), 9, &mut out)?;
    assert_eq!(out.to_vec()?, [32 * 9 % 256; 32]);
    Ok(())
}
