//! `block::broadcast`, which makes any value uniform.

use cudarun::Result;
use cudarun::prelude::*;

#[kernels]
mod telling {
    use cudarun::prelude::*;
    use cudarun::tile::Tile;

    #[kernel]
    pub fn rounds(x: &[u32], y: &mut [u64]) {
        let (place, size) = (thread::idx(), block::dim());
        let own = ((block::idx().x * size.y + place.y) * size.x + place.x) as usize;
        for round in 0..3 {
            let (word, more) =
                block::broadcast((x[own] + round, Some(own as u64).filter(|_| round != 1)));
            y[own] = y[own] * 1000 + u64::from(word) + more.unwrap_or(500);
        }
    }

    /// Blocks take rows from a queue. It has a loop that polls, and no check.
    #[kernel(block = 64)]
    pub fn queue(x: Shaped<f32, 2>, state: &mut [[u32; 2]]) {
        let Some([next, total]) = state.first_mut() else { return };
        loop {
            let own = if thread::idx().x == 0 { atomic::add(next, 32) } else { 0 };
            let row = block::broadcast(own) as usize;
            if row >= x.shape()[0] {
                break;
            }
            let values: Tile<f32, 32, 16> = x.window([row, 0]).load();
            let shared = values.share();
            if thread::idx().x == 9 {
                atomic::add(total, shared[[31, 15]] as u32);
            }
        }
    }
}

#[test]
fn all_get_the_first_threads_value_in_each_round() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (x, mut y) = (gpu.upload(&(7..157).collect::<Vec<u32>>())?, gpu.zeros(150)?);
    telling::rounds(gpu.grid(2, (25, 3)), &x, &mut y)?;
    assert_eq!(y.to_vec()?, [[7_508_009; 75], [157_583_159; 75]].concat());
    Ok(())
}

#[test]
fn it_lets_a_queue_steer_tile_calls() -> Result<()> {
    let gpu = Gpu::auto()?;
    let x = gpu.upload(&(0..160 * 16).map(|index| (index / 16) as f32).collect::<Vec<_>>())?;
    let mut state = gpu.zeros::<[u32; 2]>(1)?;
    telling::queue(gpu.grid(3, 64), x.shaped([160, 16]), &mut state)?;
    assert_eq!(state.to_vec()?, [[(5 + 3) * 32, 31 + 63 + 95 + 127 + 159]]);
    Ok(())
}
