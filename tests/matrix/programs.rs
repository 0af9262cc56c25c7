//! Whole products in CUDA C++, optimised and not, with every check on.

use cudarun::{Gpu, Result};
use cudarun_tests::random::Random;
use cudarun_tests::toolkit::Compiler;

const SOURCE: &str = include_str!("products.cu");
const SIZE: usize = 64;

fn check(gpu: &Gpu, compiler: Compiler) -> Result<()> {
    let (ptx, mut random) = (compiler.build("products.cu", SOURCE), Random(3));
    let [a, b] =
        [(); 2].map(|()| Vec::from_iter((0..SIZE * SIZE).map(|_| random.below(9) as i32 - 4)));
    let sum = |row: usize, column| {
        (0..SIZE).map(|k| a[row * SIZE + k] * b[k * SIZE + column]).sum::<i32>()
    };
    let expected =
        Vec::from_iter((0..SIZE * SIZE).map(|at| sum(at / SIZE, at % SIZE) + (at / SIZE) as i32));
    let (a, b) = (gpu.upload(&a)?, gpu.upload(&b)?);
    for kernel in
        SOURCE.lines().filter_map(|line| Some(line.strip_prefix("KERNEL(")?.split_once(')')?.0))
    {
        let (c, launch) =
            (gpu.zeros::<i32>(SIZE * SIZE)?, gpu.grid(1, 128).shared_bytes(120 << 10));
        // SAFETY: these are the sizes that the file asks for.
        unsafe { ptx.launch(kernel, launch, &[&a.as_ptr(), &b.as_ptr(), &c.as_ptr()]) }?;
        assert!(c.to_vec()? == expected, "`{kernel}` from {compiler:?}");
    }
    Ok(())
}

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_products_are_right() -> Result<()> {
    check(&Gpu::emulated()?, Compiler::NvccOptimised)?;
    check(&Gpu::emulated()?, Compiler::NvccDebug)
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_with_compilers_makes_the_same_products() -> Result<()> {
    check(&Gpu::open(0)?, Compiler::NvccOptimised)
}
