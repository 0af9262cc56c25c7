//! A graph holds a tile kernel's form and its tensor maps, and an update must renew both.

use cudarun::prelude::*;
use cudarun::tile::Form;
use cudarun::{Kernel, Result, Stream};
use half::bf16;

use crate::trial::devices;

#[kernels]
mod kernels {
    use cudarun::prelude::*;
    use cudarun::tile::{self, Tile};
    use half::bf16;

    /// y = x * transposed x. One array has windows of two sizes.
    #[kernel(block = 128)]
    pub fn gram(x: Shaped<bf16, 2>, y: ShapedMut<f32, 2>) {
        for ([row, col], out) in y.tiles::<64, 16>() {
            let mut sum = Tile::<f32, 64, 16>::splat(0.0);
            tile::pipeline(
                x.shape()[1].div_ceil(16),
                |step| (x.window::<64, 16>([row, step * 16]), x.window::<16, 16>([col, step * 16])),
                |_, (a, b)| sum.add_product(a, b.transposed()),
            );
            out.store(sum);
        }
    }
}

#[test]
fn an_update_takes_other_arrays_sizes_and_alignments() -> Result<()> {
    let kernel = Kernel::named("gram")?;
    for (gpu, form) in devices()? {
        let mut y = gpu.zeros(20 * 20)?;
        let mut graph = gpu.capture(|_| Ok(()))?;
        // Rows of 33 elements are not aligned.
        for (value, k) in [(1.0, 32), (2.0, 32), (3.0, 48), (4.0, 33), (5.0, 0), (6.0, 40)] {
            let mut x = gpu.zeros(20 * k)?;
            let taken = if k == 33 { form.min(Form::Mma) } else { form };
            let before = kernel.tile_launches(taken);
            graph.update(|stream: &Stream| {
                kernels::gram(
                    stream.fitted().tile_form(form),
                    x.shaped([20, k]),
                    y.shaped_mut([20, 20]),
                )
            })?;
            assert!(
                k == 0 || kernel.tile_launches(taken) == before + 1,
                "{taken:?} for rows of {k}"
            );
            for value in [value, value + 0.5] {
                gpu.fill(&mut x, bf16::from_f32(value))?;
                graph.launch()?;
                assert_eq!(
                    y.to_vec()?,
                    [value * value * k as f32; 400],
                    "{form:?}, with rows of {k}"
                );
            }
        }
    }
    Ok(())
}
