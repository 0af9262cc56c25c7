//! Whole buffers run the faster of a kernel's two forms.

use crate::algorithms;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::module::Kernel;

#[test]
fn the_algorithms_meet_their_preconditions() -> Result<()> {
    let gpu = Gpu::emulated()?;
    for len in [1024, 20_000] {
        let (x, mut out, flags) = (gpu.zeros::<u32>(len)?, gpu.zeros(len)?, gpu.zeros(len)?);
        algorithms::sum(&gpu, &x)?;
        algorithms::max(&gpu, &x)?;
        algorithms::prefix_sum(&gpu, &x, &mut out)?;
        algorithms::select(&gpu, &x, &flags, &mut out)?;
        algorithms::unique(&gpu, &x, &mut out)?;
        algorithms::histogram(&gpu, &x, 0..1000, &mut out)?;
        algorithms::prefix_sum(&gpu, &gpu.zeros::<f64>(len)?, &mut gpu.zeros(len)?)?;
        algorithms::prefix_sum(&gpu, &flags, &mut gpu.zeros(len)?)?;
        algorithms::histogram(&gpu, &flags, .., &mut out)?;
        algorithms::segmented_sum(&gpu, &x, &gpu.upload(&[0, 5, len])?, &mut out.slice_mut(..2))?;
    }
    assert!(Kernel::all().any(|it| it.module_path().contains("algorithms")));
    let slow = Vec::from_iter(Kernel::all().filter(|it| it.general_launches() > 0));
    assert!(slow.is_empty(), "{slow:?}");
    Ok(())
}
