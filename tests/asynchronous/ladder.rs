//! Whole kernels from nvcc, which pipeline matrix products and copies in each of the usual ways.

use std::fs;

use cudarun::{Gpu, Result};
use cudarun_tests::project::Outcome;
use cudarun_tests::ptx::{Argument, Ptx};
use cudarun_tests::random::Random;
use cudarun_tests::toolkit::{tool, with_file};
use half::bf16;

use crate::sketch::Map;

const SOURCE: &str = include_str!("../kernels/emulator/tensor.cu");
const LIBRARIES: &str = include_str!("../kernels/emulator/pipelines.cu");
const SHARED_BYTES: u32 = 227 << 10;

fn build(source: &str, flags: &str) -> Ptx {
    with_file("kernels.cu", source, |folder| {
        let arguments = flags.split(' ').chain(["-ptx", "kernels.cu"]);
        Outcome::of(tool("nvcc").args(arguments).current_dir(folder)).succeeded();
        Ptx::new(fs::read(folder.join("kernels.ptx")).unwrap())
    })
}

/// Whole numbers from -2 to 2, so that their sums are exact.
fn matrix(random: &mut Random, len: usize) -> Vec<f32> {
    (0..len).map(|_| random.below(5) as f32 - 2.0).collect()
}

fn narrow(values: &[f32]) -> Vec<u16> {
    values.iter().map(|&value| bf16::from_f32(value).to_bits()).collect()
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}

fn map(gpu: &Gpu, address: u64, rows: usize, columns: usize) -> [u8; 128] {
    let (dimensions, strides) = (vec![columns as u64, rows as u64], vec![columns as u64 * 2]);
    let map = Map {
        data_type: 9,
        dimensions,
        strides,
        sides: vec![64, 128],
        swizzle: 3,
        ..Map::default()
    };
    map.encode(gpu, address)
}

fn products(gpu: &Gpu, ptx: Ptx) -> Result<()> {
    let ([m, n, k], mut random) = ([256, 256, 384], Random(3));
    let (a, b) = (matrix(&mut random, m * k), matrix(&mut random, n * k));
    let wanted: Vec<_> =
        a.chunks(k).flat_map(|row| b.chunks(k).map(|column| dot(row, column))).collect();
    let (a, b) = (gpu.upload(&narrow(&a))?, gpu.upload(&narrow(&b))?);
    let (a, b, sizes) = (a.as_ptr(), b.as_ptr(), [m, n, k].map(|size| size as u32));
    let maps = [map(gpu, a.address(), m, k), map(gpu, b.address(), n, k)];
    for (name, blocks, threads) in [
        ("gemm_mma", 2, 256),
        ("gemm_copied_waiting", 2, 256),
        ("gemm_copied", 2, 256),
        ("gemm_tma_waiting", 2, 256),
        ("gemm_tma_direct", 2, 256),
        ("gemm_tma", 2, 256),
        ("gemm_tma_small_waiting", 4, 256),
        ("gemm_specialised", 1, 288),
    ] {
        let c = gpu.zeros::<u16>(m * n)?;
        let has_maps = !name.contains("_mma") && !name.contains("_copied");
        let [a, b]: [&dyn Argument; 2] = if has_maps { [&maps[0], &maps[1]] } else { [&a, &b] };
        let launch = gpu.grid(blocks, threads).shared_bytes(SHARED_BYTES);
        // SAFETY: these are the arguments and the shape that the file asks for.
        unsafe { ptx.launch(name, launch, &[a, b, &c.as_ptr(), &sizes[0], &sizes[1], &sizes[2]]) }?;
        assert!(c.to_vec()? == narrow(&wanted), "{name}");
    }
    Ok(())
}

fn attention(gpu: &Gpu, ptx: Ptx) -> Result<()> {
    let (length, mut random) = (512, Random(4));
    let [q, k, v] = [(); 3].map(|()| matrix(&mut random, length * 128));
    let buffers = [&q, &k, &v].map(|values| gpu.upload(&narrow(values)).unwrap());
    let [a, b, c] = buffers.each_ref().map(|it| map(gpu, it.as_ptr().address(), length, 128));
    for name in ["attention_lockstep", "attention"] {
        let out = gpu.zeros::<u16>(128 * 128)?;
        let launch = gpu.grid(1, 256).shared_bytes(SHARED_BYTES);
        // SAFETY: one block writes the first 128 rows.
        unsafe { ptx.launch(name, launch, &[&a, &b, &c, &out.as_ptr(), &(length as u32)]) }?;
        for (query, found) in q.chunks(128).zip(out.to_vec()?.chunks(128)) {
            let weights: Vec<_> =
                k.chunks(128).map(|key| (dot(query, key) / 128f32.sqrt()).exp()).collect();
            for (column, &found) in found.iter().enumerate() {
                let values: Vec<_> = v[column..].iter().step_by(128).copied().collect();
                let wanted = dot(&weights, &values) / weights.iter().sum::<f32>();
                assert!((bf16::from_bits(found).to_f32() - wanted).abs() < 0.02, "{name}");
            }
        }
    }
    Ok(())
}

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_pipelined_kernels_are_right_and_get_no_report() -> Result<()> {
    let (gpu, ptx) = (Gpu::emulated()?, build(SOURCE, "-arch=sm_90a -O3 -lineinfo"));
    products(&gpu, ptx)?;
    attention(&gpu, ptx)
}

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_libraries_copy_right_and_get_no_report() -> Result<()> {
    let values: Vec<_> = (0..2048u32).map(|index| index * index).collect();
    let wanted: Vec<_> = values.chunks(256).flat_map(|tile| tile.iter().rev().copied()).collect();
    for flags in ["-arch=sm_80 -O3 -lineinfo", "-arch=sm_90 -O3 -lineinfo", "-arch=sm_90 -G"] {
        let ptx = build(LIBRARIES, flags);
        for name in
            LIBRARIES.lines().filter_map(|it| Some(it.strip_prefix("KERNEL(")?.split_once(')')?.0))
        {
            let gpu = Gpu::emulated()?;
            let (from, to) = (gpu.upload(&values)?, gpu.zeros::<u32>(values.len())?);
            // SAFETY: this is the shape that the file asks for.
            let outcome =
                unsafe { ptx.launch(name, gpu.grid(1, 64), &[&from.as_ptr(), &to.as_ptr()]) };
            let found = outcome.and_then(|()| to.to_vec()).map_err(|error| error.to_string());
            assert!(found.as_ref() == Ok(&wanted), "{name} with {flags}: {:?}", found.err());
        }
    }
    Ok(())
}
