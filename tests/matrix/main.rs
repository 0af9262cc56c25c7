//! The emulator's warp-level matrix instructions, and its posing as other GPUs.

#[path = "../emulator/answers.rs"]
mod answers;
mod arithmetic;
mod assembler;
mod forms;
mod kernel;
mod posing;
mod programs;
mod reports;
mod values;

use cudarun::{Gpu, Result};
use cudarun_tests::ptx::Ptx;

/// Runs one block of a kernel for `target`, and gives the 1024 words at `%m`, which start as zeros. `%t` is the
/// thread's number, `z` is 0, and `%row` is 16 bytes for each thread into the 2048 shared bytes `s`.
fn run(gpu: &Gpu, target: &str, threads: u32, body: &str) -> Result<Vec<u32>> {
    let ptx = Ptx::new(format!(
        ".version 8.8\n.target {target}\n.address_size 64\n\
         .visible .entry k(.param .u64 memory) {{ .shared .align 32 .b8 s[2048];\n\
         .reg .b64 %m, %w; .reg .b32 %t, %row, z, a<8>, b<8>, c<8>; .reg .f32 f<4>; .reg .pred %p; \
         ld.param.u64 %m, [memory]; mov.u32 %t, %tid.x; mov.u32 z, 0; \
         mov.u32 %row, s; mad.lo.u32 %row, %t, 16, %row;\n\
         {body}\nret; }}"
    ));
    let memory = gpu.zeros::<u32>(1024)?;
    // SAFETY: only emulators run these, and no kernel can harm one.
    unsafe { ptx.launch("k", gpu.grid(1, threads), &[&memory.as_ptr()]) }?;
    memory.to_vec()
}
