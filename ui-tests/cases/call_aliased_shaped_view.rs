use cudarun::prelude::*;

#[kernel]
fn copy(x: Shaped<f32, 2>, y: ShapedMut<f32, 2>) {
    grid::each(y).for_each(|(index, out)| *out = x[index]);
}

fn main() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let mut x = gpu.zeros(4)?;
    copy(gpu.fitted(), x.shaped([2, 2]), x.shaped_mut([2, 2]))
}
