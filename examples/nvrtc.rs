//! Compiles CUDA C++ at run time for the GPU at hand, and times three variants of it. It needs NVRTC.

use cudarun::jit::Code;
use cudarun::prelude::*;

const SOURCE: &str = r#"
template <class T> __global__ void scale(T* x, T factor, unsigned n) {
    unsigned first = blockIdx.x * blockDim.x * PER_THREAD + threadIdx.x;
    for (unsigned k = 0; k < PER_THREAD; k++)
        if (unsigned i = first + k * blockDim.x; i < n) x[i] *= factor;
}"#;

fn main() -> cudarun::Result<()> {
    let gpu = Gpu::auto()?;
    let len: u32 = if gpu.is_emulated() { 1 << 12 } else { 1 << 26 };
    for per_thread in [1u32, 4, 16] {
        let code = Code::cuda(SOURCE).define("PER_THREAD", per_thread).instance("scale<float>");
        let scale = gpu.load(&code)?.function::<(&mut [f32], f32, u32)>("scale<float>")?;

        let mut x = gpu.filled(len as usize, 1.0)?;
        let launch = gpu.over(len / per_thread);
        // SAFETY: the kernel stays below `len`, which is the buffer's length.
        let mut triple = || unsafe { scale.launch(launch, &mut x, 3.0, len) };
        triple()?;
        let time = gpu.time(|_| triple())?;

        assert!(x.to_vec()?.iter().all(|&value| value == 9.0));
        let (registers, occupancy) =
            (scale.resources().registers, scale.occupancy(launch)?.fraction);
        println!(
            "{per_thread:>2} a thread: {time:>9.1?}, {registers} registers, occupancy {occupancy}"
        );
    }
    Ok(())
}
