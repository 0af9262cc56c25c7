//! What only CUDA has is refused with its cause, and the device goes on working.

use cudarun::jit::Code;
use cudarun::prelude::*;
use cudarun::texture::Texture;
use cudarun::{ErrorKind, FunctionAttribute, Kernel, Limit, Result, Swizzle};
use cudarun_tests::{assert_fails, plain};

use crate::kernels::add_one;
use crate::open;

#[kernels(ptx = "kernels/plain.ptx")]
unsafe extern "C" {
    #[link_name = "tickets"]
    static TICKETS: u32;
}

#[kernel(block = 1)]
fn inline(out: &mut [u32]) {
    let seven: u32;
    // SAFETY: it only sets a register.
    unsafe { ptx!("mov.u32 {}, 7;", out(reg) seven) };
    out[0] = seven;
}

#[kernel(block = 1)]
fn sampled(from: &Texture<f32, 1>, out: &mut [f32]) {
    out[0] = from.sample([0.0]);
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, phrases: &[&str]) {
    assert_fails(outcome, ErrorKind::Unsupported, &[phrases, &["Vulkan"]].concat());
}

fn assert_works(gpu: &Gpu) -> Result<()> {
    let mut x = gpu.filled(2, 4)?;
    add_one(gpu.fitted(), &mut x)?;
    assert_eq!(x.to_vec()?, [5; 2]);
    gpu.sync()
}

#[test]
fn a_kernel_with_no_shader_still_runs_elsewhere() -> Result<()> {
    let gpu = Gpu::emulated()?;
    let mut out = gpu.zeros(1)?;
    inline(gpu.over(1), &mut out)?;
    assert_eq!(out.to_vec()?, [7]);
    Ok(())
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_refuses_code_that_is_not_plain_rust() -> Result<()> {
    let gpu = open()?;
    // It leaves them out.
    gpu.preload()?;
    let (mut words, mut floats) = (gpu.filled(1, 1)?, gpu.filled(1, 2.0)?);
    let foreign = ["PTX or CUDA C++", "`#[kernel]`"];
    assert_refused(plain::square(gpu.over(1), &gpu.zeros(1)?, &mut floats), &foreign);
    assert_refused(TICKETS.on(&gpu), &foreign);
    assert_refused(inline(gpu.over(1), &mut words), &["`inline`", "`ptx!`"]);
    assert_refused(gpu.capture(|s| inline(s.over(1), &mut words)), &["`ptx!`"]);
    assert_refused(Kernel::named("sampled")?.resources(&gpu), &["`sampled`", "texture"]);
    for code in [Code::ptx(include_str!("../kernels/plain.ptx")), Code::cuda("int unread;")] {
        assert_refused(gpu.load(&code), &["at run time", "`Gpu::open`"]);
    }
    assert_eq!((words.to_vec()?, floats.to_vec()?), (vec![1], vec![2.0]));
    assert_works(&gpu)
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_refuses_cudas_kinds_of_memory_and_launch() -> Result<()> {
    let gpu = open()?;
    let mut x = gpu.zeros::<u32>(256)?;
    assert_refused(gpu.array::<f32, 2>([2, 2]), &["textures", "shaped buffer"]);
    assert_refused(gpu.managed::<u8>(1), &["`pinned`"]);
    assert_refused(gpu.growable::<u8>(1), &["`zeros`"]);
    assert_refused(x.shaped([16, 16]).tensor_map([8, 8], Swizzle::None), &["tensor maps"]);
    assert_refused(add_one(gpu.grid(2, 32).cluster(2), &mut x), &["clusters"]);
    // SAFETY: it is refused.
    assert_refused(add_one(unsafe { gpu.over(1).overlapping() }, &mut x), &["overlapping"]);
    assert_refused(gpu.limit(Limit::StackBytes), &["a limit"]);
    let kernel = Kernel::named("add_one")?;
    assert_refused(kernel.attribute(&gpu, FunctionAttribute::PTX_VERSION), &["PTX_VERSION"]);
    assert_works(&gpu)
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_refuses_nvidias_libraries_and_handles() -> Result<()> {
    let gpu = open()?;
    assert_refused(
        cudarun::blas::scal(&gpu, 2.0f32, &mut gpu.zeros(1)?),
        &["cuBLAS", "`Gpu::open`"],
    );
    assert_refused(gpu.raw_context(), &["raw context"]);
    assert_refused(gpu.raw_stream(), &["raw stream"]);
    assert_refused(gpu.event()?.raw_event(), &["raw event"]);
    assert_refused(gpu.pci_address(), &["PCI address"]);
    assert_refused(cudarun::ipc::IpcBuffer::<u8>::zeros(&gpu, 1), &["process"]);
    assert_works(&gpu)
}

#[test]
#[ignore = "needs Vulkan"]
fn vulkan_host_memory_is_aligned_to_a_page_at_most() -> Result<()> {
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(4096))]
    struct Page(u8);
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(8192))]
    struct TwoPages(u8);

    let gpu = open()?;
    let mut pages = gpu.pinned::<Page>(2)?;
    pages.host_mut()?[1] = Page(9);
    assert!(pages.host()?.as_ptr().is_aligned() && pages.as_ptr().address().is_multiple_of(4096));
    assert_eq!(gpu.duplicate(&pages)?.to_vec()?[1].0, 9);

    let mut values = vec![TwoPages(7)];
    assert_refused(gpu.pinned::<TwoPages>(1), &["8192 bytes", "ordinary buffer"]);
    assert_refused(gpu.register(&mut values), &[]);
    assert_eq!(gpu.upload(&values)?.to_vec()?[0].0, 7);
    Ok(())
}
