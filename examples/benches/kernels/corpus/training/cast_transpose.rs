//! Scales `bf16` gradients to 8-bit floats, by rows and by columns, and notes their greatest size.

use cudarun::half::bf16;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::device::F8E5M2;
    use cudarun::half::bf16;
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(8))]
    pub struct Wide(pub [bf16; 4]);

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(4))]
    pub struct Narrow(pub [F8E5M2; 4]);

    /// A thread has four by four values. The matrix has `across` by `down` such patches.
    #[kernel(block = (16, 16))]
    pub fn cast_transpose(
        across: usize,
        down: usize,
        scale: f32,
        input: &[Wide],
        rows: &mut [Narrow],
        columns: &mut [Narrow],
        greatest: &mut [u32],
    ) {
        let tile = shared::<[[Narrow; 17]; 64]>();
        let (tx, ty) = (thread::idx().x as usize, thread::idx().y as usize);
        let (left, top) = (block::idx().x as usize * 16, block::idx().y as usize * 16);
        let mut most = 0.0f32;
        let patch: [[F8E5M2; 4]; 4] = core::array::from_fn(|r| {
            let at = ((top + ty) * 4 + r) * across + left + tx;
            let values = input[at].0.map(bf16::to_f32);
            most = values.iter().fold(most, |most, v| most.max(v.abs()));
            let cast = values.map(|v| F8E5M2::from_f32(v * scale));
            rows[at] = Narrow(cast);
            cast
        });
        for c in 0..4 {
            tile[tx * 4 + c][ty] = Narrow(patch.map(|row| row[c]));
        }
        block::sync();
        for c in (ty..64).step_by(16) {
            columns[(left * 4 + c) * down + top + tx] = tile[c][tx];
        }
        let most = warp::max(most.to_bits());
        if warp::lane() == 0 && most > atomic::load(&mut greatest[0]) {
            atomic::max(&mut greatest[0], most);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (across, down) = bench.size((32usize, 16usize), (2048, 1536));
    let n = 4 * across * down;
    let input = bench
        .repeating(n, |random| device::Wide([(); 4].map(|()| bf16::from_f32(random.signed()))))?;
    let (mut rows, mut columns, mut greatest) = (bench.zeros(n)?, bench.zeros(n)?, bench.zeros(1)?);
    pair!(
        bench,
        grid((across / 16, down / 16), (16, 16)),
        cast_transpose(across, down, 100f32, &input, &mut rows, &mut columns, &mut greatest),
        [],
        Exact
    )
}
