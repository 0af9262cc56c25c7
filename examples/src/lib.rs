//! What the examples and the benchmarks share.

mod progress;

pub use progress::Progress;

/// The code in the README and the manual compiles and runs.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../README.md")]
    struct Readme;
    #[doc = include_str!("../../cudarun/README.md")]
    struct PackageReadme;
    #[doc = include_str!("../../docs/getting-started.md")]
    struct GettingStarted;
    #[doc = include_str!("../../docs/cuda-cpp.md")]
    struct CudaCpp;
    #[doc = include_str!("../../docs/declarations.md")]
    struct Declarations;
    #[doc = include_str!("../../docs/kernel-language.md")]
    struct KernelLanguage;
    #[doc = include_str!("../../docs/project-structure.md")]
    struct ProjectStructure;
    #[doc = include_str!("../../docs/processes.md")]
    struct Processes;
    #[doc = include_str!("../../docs/vulkan.md")]
    struct Vulkan;
    #[doc = include_str!("../../docs/arrays.md")]
    struct Arrays;
    #[doc = include_str!("../../docs/ecosystem.md")]
    struct Ecosystem;
    #[doc = include_str!("../../docs/random-numbers.md")]
    struct RandomNumbers;
    #[doc = include_str!("../../docs/grid-barrier.md")]
    struct GridBarrier;
    #[doc = include_str!("../../docs/parameters.md")]
    struct Parameters;
    #[doc = include_str!("../../docs/algorithms.md")]
    struct Algorithms;
    #[doc = include_str!("../../docs/sorting.md")]
    struct Sorting;
    #[doc = include_str!("../../docs/tuning.md")]
    struct Tuning;
    #[doc = include_str!("../../docs/tiles.md")]
    struct Tiles;
    #[doc = include_str!("../../docs/textures.md")]
    struct Textures;
    #[doc = include_str!("../../docs/runtime.md")]
    struct Runtime;
    #[doc = include_str!("../../docs/memory.md")]
    struct Memory;
    #[doc = include_str!("../../docs/unsafe-code.md")]
    struct UnsafeCode;
    #[doc = include_str!("../../docs/graphs-and-futures.md")]
    struct GraphsAndFutures;
    #[doc = include_str!("../../docs/in-place.md")]
    struct InPlace;
    #[doc = include_str!("../../docs/profiling.md")]
    struct Profiling;
    #[doc = include_str!("../../docs/safety.md")]
    struct Safety;
    #[doc = include_str!("../../docs/moving-from-cudarc.md")]
    struct MovingFromCudarc;
    #[doc = include_str!("../../docs/libraries.md")]
    struct Libraries;
    #[doc = include_str!("../../docs/run-time-modules.md")]
    struct RunTimeModules;
}

/// `len` numbers from -1 to 1, which depend only on `seed`.
pub fn noise<T>(len: usize, seed: u64, convert: impl Fn(f32) -> T) -> Vec<T> {
    let next = |state: &u64| Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
    let states = std::iter::successors(Some(seed), next).skip(2).take(len);
    states.map(|state| convert(state as i64 as f32 / 2f32.powi(63))).collect()
}

/// Runs `work`, which is so many operations on floats, and says how fast a real GPU did it.
pub fn rate(
    gpu: &cudarun::Gpu,
    operations: usize,
    mut work: impl FnMut() -> cudarun::Result<()>,
) -> cudarun::Result<String> {
    work()?;
    if gpu.is_software() {
        return Ok(format!("on {}", if gpu.is_emulated() { "the emulator" } else { gpu.name() }));
    }
    let seconds = gpu.time(|_| (0..20).try_for_each(|_| work()))?.as_secs_f64() / 20.0;
    Ok(format!("at {:.0} TFLOP/s on {}", operations as f64 / seconds / 1e12, gpu.name()))
}

/// The middle of `samples`.
pub fn median(samples: &[f64]) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() / 2]
}

/// The median of `samples` over `baseline`, round by round, so that drift between rounds cancels.
pub fn median_ratio(samples: &[f64], baseline: &[f64]) -> f64 {
    median(&samples.iter().zip(baseline).map(|(sample, base)| sample / base).collect::<Vec<_>>())
}

/// The median time of `rounds` runs of `work`.
pub fn seconds(rounds: usize, mut work: impl FnMut()) -> f64 {
    let mut once = |_| {
        let start = std::time::Instant::now();
        work();
        start.elapsed().as_secs_f64()
    };
    median(&(0..rounds).map(&mut once).collect::<Vec<_>>())
}

/// What a benchmark's steps return, whichever library they call.
pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// Each contestant's seconds in each of `rounds` rounds, after one to warm up. The order rotates.
pub fn take_turns<const N: usize>(
    rounds: usize,
    contestants: [&mut dyn FnMut() -> Outcome; N],
) -> Outcome<[Vec<f64>; N]> {
    let mut samples = [const { Vec::new() }; N];
    for round in 0..=rounds {
        for index in (round..round + N).map(|turn| turn % N) {
            let start = std::time::Instant::now();
            contestants[index]()?;
            samples[index].extend((round > 0).then(|| start.elapsed().as_secs_f64()));
        }
    }
    Ok(samples)
}
