//! A closure that looks a value up with `get` does so for each element. Equal lookups are one load.

use cudarun::__private::compiled_ptx;
use cudarun::prelude::*;
use cudarun::{Kernel, Result};

use crate::trial::devices;

#[kernels]
mod kernels {
    use cudarun::prelude::*;
    use cudarun::tile::Tile;

    #[kernel(block = 32)]
    pub fn by_row(scales: Shaped<f32, 2>, y: ShapedMut<f32, 2>) {
        for ([row, col], out) in y.tiles::<16, 64>() {
            out.store(Tile::from_fn(|[r, _]| {
                scales.get([row + r, col / 64]).copied().unwrap_or(-1.0)
            }));
        }
    }

    /// The second has another guard, and the third comes after a store.
    #[kernel(block = 32)]
    pub fn unlike(x: &mut [u32], limit: usize, y: &mut [[u32; 3]]) {
        let i = thread::index();
        let first = x[..limit].get(i).copied().unwrap_or(7);
        let second = x.get(i).copied().unwrap_or(8);
        if let Some(own) = x.get_mut(i) {
            *own += 1;
        }
        y[i] = [first, second, x.get(i).copied().unwrap_or(9)];
    }
}

#[test]
fn a_thread_loads_each_of_its_rows_once() -> Result<()> {
    assert_eq!(compiled_ptx(Kernel::named("by_row")?).matches("ld.global.nc.f32").count(), 2);
    for (gpu, form) in devices()? {
        let (scales, mut y) = (gpu.upload(&[1.0, 2.0])?, gpu.zeros(3 * 65)?);
        kernels::by_row(
            gpu.fitted().tile_form(form),
            scales.shaped([2, 1]),
            y.shaped_mut([3, 65]),
        )?;
        let wanted = |i: usize| if i / 65 < 2 && i % 65 < 64 { (1 + i / 65) as f32 } else { -1.0 };
        assert_eq!(y.to_vec()?, (0..3 * 65).map(wanted).collect::<Vec<_>>());
    }
    Ok(())
}

#[test]
fn lookups_that_may_differ_stay_apart() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (mut x, mut y) = (gpu.upload(&[10, 20])?, gpu.zeros(32)?);
    kernels::unlike(gpu.grid(1, 32), &mut x, 1, &mut y)?;
    assert_eq!(y.to_vec()?[..3], [[10, 10, 11], [7, 20, 21], [7, 8, 9]]);
    Ok(())
}
