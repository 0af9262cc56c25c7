//! Kernels in Rust against the same ones from `nvcc -O3`, with the same inputs and shapes. It needs a GPU, and
//! nvcc at `CUDA_PATH` or in `/usr/local/cuda`. Names given as arguments choose suites, kernels, the
//! `corpus` or its fields. With `--vulkan`, it times the Rust kernels on Vulkan against themselves on CUDA.
//!
//! The builds of a kernel take turns within each round, and a ratio is the median of the rounds' own.

mod corpus;
mod cubecl;
#[expect(dead_code, reason = "the tests use the rest")]
mod suites;
mod vulkan;

use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, thread};

use cudarun::jit::{Code, Module};
use cudarun::{Gpu, Kernel, Resources};
use cudarun_examples::{Outcome, median, median_ratio};
use cudarun_tests::project;
use cudarun_tests::toolkit::with_file;

use corpus::{PAIRS, Pair};
use suites::{Bench, SUITES, Setup, Side, Suite, Trial};
use vulkan::Vulkan;

const ROUNDS: usize = 9;
/// A short kernel is launched often enough to take this long in each round.
const ROUND_SECONDS: f64 = 2e-3;

fn compile(source: &str, (major, minor): (u32, u32)) -> Vec<u8> {
    let root = PathBuf::from(env::var_os("CUDA_PATH").unwrap_or("/usr/local/cuda".into()));
    with_file("kernels.cu", source, |folder| {
        let mut nvcc = Command::new(root.join("bin/nvcc"));
        nvcc.args(["-O3", "-cubin", &format!("-arch=sm_{major}{minor}"), "kernels.cu"]);
        project::Outcome::of(nvcc.current_dir(folder)).succeeded();
        fs::read(folder.join("kernels.cubin")).expect("nvcc's output")
    })
}

/// The seconds that each of `count` launches takes.
fn seconds(gpu: &Gpu, trial: &mut dyn Trial, side: Side, count: usize) -> Outcome<f64> {
    // The clock starts behind this one, so it does not count the wait for the host.
    trial.launch(side)?;
    let all = gpu.time(|_| (0..count).try_for_each(|_| trial.launch(side)))?;
    Ok(all.as_secs_f64() / count as f64)
}

/// Each contestant's seconds for one launch, round by round. `seconds` takes a contestant and a count of launches.
fn rounds(
    contestants: usize,
    mut seconds: impl FnMut(usize, usize) -> Outcome<f64>,
) -> Outcome<Vec<Vec<f64>>> {
    let count = (ROUND_SECONDS / seconds(0, 1)?).ceil() as usize;
    let mut samples = vec![Vec::new(); contestants];
    for round in 0..ROUNDS {
        for index in (0..contestants).map(|turn| (round + turn) % contestants) {
            samples[index].push(seconds(index, count)?);
        }
    }
    Ok(samples)
}

/// As `rounds`, for the sides of one trial.
fn time<const N: usize>(
    gpu: &Gpu,
    trial: &mut dyn Trial,
    sides: [Side; N],
) -> Outcome<[Vec<f64>; N]> {
    let samples = rounds(N, |index, count| seconds(gpu, trial, sides[index], count))?;
    Ok(samples.try_into().expect("one for each side"))
}

/// Checks and times one kernel, prints its row, and gives its two ratios.
fn measure(bench: &Bench, suite: &str, name: &str, setup: Setup) -> Outcome<[f64; 2]> {
    let mut trial = setup(bench)?;
    let difference = trial.check()?;
    let [nvcc, safe, unchecked] =
        time(&bench.gpu, &mut *trial, [Side::Nvcc, Side::Safe, Side::Unchecked])?;
    let ratios = [&safe, &unchecked].map(|samples| median_ratio(samples, &nvcc));
    let ours = |side| Kernel::named(&format!("{suite}::{side}::{name}"))?.resources(&bench.gpu);
    let resources = [trial.nvcc_resources(), ours("safe")?, ours("unchecked")?];
    let each = |part: fn(Resources) -> u32| resources.map(|all| part(all).to_string()).join("/");
    println!(
        "{name:<12} {:>10.1} {:>10.1} {:>8.3} {:>10.3} {:>12} {:>12}",
        median(&nvcc) * 1e6,
        median(&safe) * 1e6,
        ratios[0],
        ratios[1],
        each(|all| all.registers),
        each(|all| all.local_bytes),
    );
    difference.map_or(Ok(ratios), |difference| Err(difference.into()))
}

/// As `measure`, for a pair of the corpus.
fn measure_pair(bench: &Bench, pair: &Pair) -> Outcome<[f64; 1]> {
    let mut trial = (pair.setup)(bench)?;
    let difference = trial.check()?;
    let [nvcc, safe] = time(&bench.gpu, &mut *trial, [Side::Nvcc, Side::Safe])?;
    let ratio = median_ratio(&safe, &nvcc);
    let resources = [trial.nvcc_resources(), pair.kernel()?.resources(&bench.gpu)?];
    let each = |part: fn(Resources) -> u32| resources.map(|all| part(all).to_string()).join("/");
    println!(
        "{:<20} {:>10.1} {:>10.1} {ratio:>10.3} {:>12} {:>12}  {}{}",
        pair.name,
        median(&nvcc) * 1e6,
        median(&safe) * 1e6,
        each(|all| all.registers),
        each(|all| all.local_bytes),
        pair.field,
        if pair.kernel()?.general_launches() > 0 { ", in its general form" } else { "" },
    );
    difference.map_or(Ok([ratio]), |difference| Err(difference.into()))
}

/// Gives a kernel's ratios, or else adds it to `wrong`, so that the other kernels still run.
fn attempt<T>(
    name: &str,
    wrong: &mut Vec<String>,
    measure: impl FnOnce() -> Outcome<T>,
) -> Option<T> {
    let outcome = panic::catch_unwind(AssertUnwindSafe(measure));
    let outcome = outcome.unwrap_or_else(|_| Err("its host code panicked".into()));
    outcome
        .inspect_err(|error| {
            println!("{name} failed: {error}");
            wrong.push(name.into());
        })
        .ok()
}

/// The first ratio's column starts after `indent` characters.
fn summarise<const N: usize>(ratios: &[[f64; N]], indent: usize) {
    let column = |side: usize| ratios.iter().map(move |row| row[side]);
    let print = |title: &str, figure: &dyn Fn(usize) -> f64| {
        let figures: Vec<_> = (0..N).map(|side| format!(" {:>10.3}", figure(side))).collect();
        println!("{title:<indent$}{}", figures.concat());
    };
    print("geometric mean", &|side| column(side).product::<f64>().powf(1.0 / ratios.len() as f64));
    print("worst", &|side| column(side).fold(0.0, f64::max));
}

fn load(gpu: &Gpu, cubin: Vec<u8>) -> cudarun::Result<Bench> {
    // SAFETY: nvcc has just made it.
    Ok(Bench::new(gpu, gpu.load(&unsafe { Code::binary(cubin) })?, true))
}

/// Each pair, with a module that has its twin.
fn load_twins<'a>(gpu: &Gpu, pairs: &'a [&Pair]) -> Outcome<Vec<(&'a Pair, Module)>> {
    let (capability, mut twins) = (gpu.compute_capability(), Vec::new());
    for (share, cubin) in corpus::build_twins(pairs, |source| compile(source, capability)) {
        let module = load(gpu, cubin)?.module;
        twins.extend(share.iter().map(|&pair| (pair, module.clone())));
    }
    Ok(twins)
}

fn run_corpus(gpu: &Gpu, twins: Vec<(&Pair, Module)>, wrong: &mut Vec<String>) {
    println!("\n{:<20}   nvcc, µs   safe, µs      ratio    registers  local bytes", "corpus");
    let row = |(pair, module): (&Pair, _)| {
        // A pair has the same inputs whichever others run.
        let bench = Bench::new(gpu, module, true);
        attempt(pair.name, wrong, || measure_pair(&bench, pair))
    };
    summarise(&twins.into_iter().filter_map(row).collect::<Vec<_>>(), 42);
}

fn run_suite(bench: &Bench, suite: &str, kernels: &[&(&str, Setup)], wrong: &mut Vec<String>) {
    println!("\n{suite:<12}   nvcc, µs   safe, µs    ratio  unchecked    registers  local bytes");
    let row = |&&(name, setup)| attempt(name, wrong, || measure(bench, suite, name, setup));
    summarise(&kernels.iter().filter_map(row).collect::<Vec<_>>(), 32);
}

fn main() -> Outcome {
    let (flags, names): (Vec<_>, Vec<_>) = env::args().skip(1).partition(|it| it.starts_with('-'));
    let is_named = |name: &str| names.is_empty() || names.iter().any(|chosen| chosen == name);
    let is_needed = |suite: &&Suite| {
        is_named(suite.name) || suite.kernels.iter().any(|kernel| is_named(kernel.0))
    };
    let has = |flag: &str| flags.iter().any(|given| given == flag);
    let gpu = Gpu::open(0)?;
    println!("{}, CUDA {:?}; medians of {ROUNDS} rounds", gpu.name(), gpu.driver_version());
    let vulkan = has("--vulkan").then(|| Vulkan::open(!has("--no-cubecl"))).transpose()?;
    if vulkan.is_none() {
        println!(
            "Ratios are times over nvcc's. Registers and local memory are of nvcc/safe/unchecked."
        );
    }

    let capability = gpu.compute_capability();
    let suites = SUITES.iter().filter(is_needed);
    let builds: Vec<_> = suites
        .map(|suite| (suite, thread::spawn(move || compile(suite.source, capability))))
        .collect();
    let mut wrong = Vec::new();
    for (suite, build) in builds {
        let bench = load(&gpu, build.join().map_err(|_| "nvcc failed")?)?;
        let kernels = suite.kernels.iter();
        let kernels: Vec<_> = kernels.filter(|it| is_named(suite.name) || is_named(it.0)).collect();
        match &vulkan {
            Some(vulkan) => {
                let entry = |&&(name, setup)| (name, setup, bench.module.clone());
                vulkan.run(&gpu, suite.name, kernels.iter().map(entry), &mut wrong);
            }
            None => run_suite(&bench, suite.name, &kernels, &mut wrong),
        }
    }
    let is_chosen = |pair: &&Pair| ["corpus", pair.field, pair.name].into_iter().any(is_named);
    let pairs: Vec<_> = PAIRS.iter().filter(is_chosen).collect();
    if !pairs.is_empty() {
        let twins = load_twins(&gpu, &pairs)?;
        match &vulkan {
            Some(vulkan) => {
                let entry = |(pair, module): (&Pair, _)| (pair.name, pair.setup, module);
                vulkan.run(&gpu, "corpus", twins.into_iter().map(entry), &mut wrong);
            }
            None => run_corpus(&gpu, twins, &mut wrong),
        }
    }
    if !wrong.is_empty() {
        return Err(format!("these failed, and are left out of the means: {wrong:?}").into());
    }
    println!("\nAll results agree with nvcc's.");
    Ok(())
}
