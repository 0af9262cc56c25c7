//! Pairs whose costs are known, to show that the comparison can fail and that its counts are right.

use cudarun::jit::Code;
use cudarun::prelude::*;
use cudarun_tests::cost::{Cost, Instruction, Profiler};

use super::rules::{Rule, faults};
use super::{Pair, compile};

const TWINS: &str = r#"
extern "C" __global__ void copy(unsigned n, const float4 *x, float4 *y) {
    y[threadIdx.x] = x[threadIdx.x];
}

extern "C" __global__ void horner(unsigned n, const float *x, float *y) {
    float sum = 0;
    for (unsigned i = 0; i < n; i++) sum = sum * x[0] + x[i];
    y[threadIdx.x] = sum;
}

// Thread t goes round t times. The inner loop is left for the assembler to unroll.
extern "C" __global__ void triangle(unsigned n, const float *x, float *y) {
    float sum = 0;
    #pragma unroll 1
    for (unsigned i = 0; i < threadIdx.x; i++) {
        asm volatile("{ .reg .pred p; .reg .u32 j; mov.u32 j, 0;\n"
                     "again:\n fma.rn.f32 %0, %0, %1, %1;\n add.s32 j, j, 1;\n"
                     "setp.lt.s32 p, j, %2;\n @p bra again;\n }" : "+f"(sum) : "f"(x[i]), "r"(n));
        if (i % 4 == 0) atomicAdd(&y[i], sum);
    }
}
"#;

#[kernels]
mod rust {
    #[kernel(block = 32)]
    pub fn copy_by_words(n: u32, x: &[f32], y: &mut [f32]) {
        // The compiler cannot tell that this is a multiple of 4.
        let at = thread::index() * 4 + (n >> 30) as usize;
        y[at..at + 4].copy_from_slice(&x[at..at + 4]);
    }

    #[kernel(block = 32)]
    pub fn horner(n: u32, x: &[f32], y: &mut [f32]) {
        y[thread::index()] =
            x[..n as usize].iter().fold(0.0, |sum: f32, &it| sum.mul_add(x[0], it));
    }

    #[kernel(block = 32)]
    pub fn horner_with_roots(n: u32, x: &[f32], y: &mut [f32]) {
        y[thread::index()] = x[..n as usize].iter().fold(0.0, |sum, it| (sum * x[0] + it).sqrt());
    }

    #[kernel(block = 32)]
    pub fn horner_by_table(n: u32, x: &[f32], y: &mut [f32]) {
        let mut table = [0.0; 512];
        for i in 0..n as usize {
            table[x[i] as usize] += x[i];
        }
        y[thread::index()] = table[x[0] as usize];
    }

    #[kernel(block = 32)]
    pub fn horner_in_a_large_tile(n: u32, x: &[f32], y: &mut [f32]) {
        let tile = shared::<[f32; 10_000]>();
        tile[thread::index()] = x[n as usize];
        block::sync();
        y[thread::index()] = tile[x[0] as usize];
    }
}

const ROUNDS: u32 = 400;

type Launcher = fn(Launch<'_>, u32, &Buffer<f32>, &mut Buffer<f32>) -> cudarun::Result<()>;

/// The costs of the twins and then of the Rust kernels, each run by one warp.
fn costs(twins: &[&str], kernels: &[Launcher]) -> cudarun::Result<Vec<Cost>> {
    let (profiler, mut profiles) = (Profiler::new()?, Vec::new());
    let module = profiler.gpu.load(&Code::ptx(compile(TWINS)))?;
    let (x, mut y) = (profiler.gpu.filled(512, 0.5f32)?, profiler.gpu.zeros(512)?);
    for name in twins {
        let twin = module.function::<(u32, &[f32], &mut [f32])>(name)?;
        // SAFETY: each twin stays within 512 floats.
        profiles.push(
            profiler.profile(|gpu| unsafe { twin.launch(gpu.grid(1, 32), ROUNDS, &x, &mut y) })?,
        );
    }
    for kernel in kernels {
        profiles.push(profiler.profile(|gpu| kernel(gpu.grid(1, 32), ROUNDS, &x, &mut y))?);
    }
    Ok(Cost::of(&profiles))
}

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_each_rule_catches_its_planted_fault() -> cudarun::Result<()> {
    let planted: [(&str, Launcher, Option<Rule>); 5] = [
        ("horner", |on, n, x, y| rust::horner(on, n, x, y), None),
        ("copy", |on, n, x, y| rust::copy_by_words(on, n, x, y), Some(Rule::Width)),
        ("horner", |on, n, x, y| rust::horner_with_roots(on, n, x, y), Some(Rule::Instructions)),
        ("horner", |on, n, x, y| rust::horner_by_table(on, n, x, y), Some(Rule::LocalMemory)),
        ("horner", |on, n, x, y| rust::horner_in_a_large_tile(on, n, x, y), Some(Rule::Occupancy)),
    ];
    let mut twins = costs(&planted.map(|it| it.0), &planted.map(|it| it.1))?;
    let ours = twins.split_off(planted.len());
    for ((rust, twin), (name, _, rule)) in ours.into_iter().zip(twins).zip(planted) {
        let broken: Vec<_> = faults(&Pair { name, rust, twin }).iter().map(|it| it.rule).collect();
        assert!(
            rule.map_or(broken.is_empty(), |rule| broken.contains(&rule)),
            "{rule:?}: {broken:?}"
        );
    }
    Ok(())
}

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_counts_survive_unrolling_and_divergence() -> cudarun::Result<()> {
    let triangle = costs(&["triangle"], &[])?.remove(0);
    let runs = |opcode| triangle.runs(|it: &Instruction| f64::from(it.opcode() == opcode));
    let is_near = |found: f64, expected: f64| (found / expected - 1.0).abs() < 0.01;
    let (listing, products) = (triangle.listing(), 15.5 * f64::from(ROUNDS));
    assert!(triangle.sass.count("FFMA") >= 4, "the assembler has not unrolled:\n{listing}");
    assert!(is_near(runs("LDG"), 15.5) && is_near(runs("FFMA"), products), "{listing}");
    // The unrolled loop has far fewer than the three other instructions of a round in the PTX.
    assert!(triangle.instructions() < 2.0 * products, "{listing}");
    Ok(())
}
