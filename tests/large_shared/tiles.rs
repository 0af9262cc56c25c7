//! Tiles that are sized for one of NVIDIA's larger GPUs.

use cudarun::half::f16;
use cudarun::prelude::*;
use cudarun::tile::Form;
use cudarun::{DeviceKind, Kernel, Result};

#[kernels]
mod kernels {
    use cudarun::half::f16;
    use cudarun::prelude::*;
    use cudarun::tile::{self, Tile};

    /// y = x * transposed w. A step takes 80 KiB.
    #[kernel(block = 128, arch = "sm_80")]
    pub fn deep(x: Shaped<f16, 2>, w: Shaped<f16, 2>, y: ShapedMut<f32, 2>) {
        for ([row, col], out) in y.tiles::<64, 16>() {
            let mut sum = Tile::<f32, 64, 16>::splat(0.0);
            tile::pipeline(
                x.shape()[1].div_ceil(512),
                |step| {
                    (x.window::<64, 512>([row, step * 512]), w.window::<16, 512>([col, step * 512]))
                },
                |_, (a, b)| sum.add_product(a, b.transposed()),
            );
            out.store(sum);
        }
    }
}

#[test]
fn a_kernel_for_later_gpus_has_the_plain_form_only_on_vulkan() -> Result<()> {
    let (gpu, kernel) = (Gpu::auto()?, Kernel::named("deep")?);
    let element = |at: usize| (at * at % 7) as f32 - 3.0;
    for (most, k) in [(Form::Plain, 600), (Form::Plain, 77), (Form::Wgmma, 1040)] {
        let (m, n) = (70, 20);
        let x = gpu.upload(&Vec::from_iter((0..m * k).map(|at| f16::from_f32(element(at)))))?;
        let (w, mut y) = (x.slice(..n * k), gpu.zeros(m * n)?);
        let launch = gpu.fitted().tile_form(most);
        kernels::deep(launch, x.shaped([m, k]), w.shaped([n, k]), y.shaped_mut([m, n]))?;
        let dot =
            |at: usize| (0..k).map(|i| element(at / n * k + i) * element(at % n * k + i)).sum();
        assert_eq!(y.to_vec()?, (0..m * n).map(dot).collect::<Vec<f32>>());
    }
    assert_eq!(kernel.tile_launches(Form::Plain) >= 2, gpu.kind() == DeviceKind::Vulkan);
    Ok(())
}
