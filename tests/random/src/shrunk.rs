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
}

#[test]
fn a_load_does_not_pass_a_store_that_moves_towards_it() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let (mut x, mut out) = (gpu.upload(&[device::Quad([1, 2, 3, 4])])?, gpu.zeros(1)?);
    device::store_then_load(gpu.grid(1, 1), &mut x, &mut out)?;
    assert_eq!((x.to_vec()?, out.to_vec()?), (vec![device::Quad([60, 50, 3, 4])], vec![51]));
    Ok(())
}
