//! Kernels in Rust against the same ones from `nvcc -O3`, with the same inputs and shapes. It needs a GPU, and
//! nvcc at `CUDA_PATH` or in `/usr/local/cuda`. Names given as arguments choose suites, kernels, the
//! `corpus` or its fields.
//!
//! The builds of a kernel take turns within each round, and a ratio is the median of the rounds' own.

mod corpus;
#[expect(dead_code, reason = "the tests use the rest")]
mod suites;

use std::error::Error;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, thread};

use cudarun::jit::Code;
use cudarun::{Gpu, Kernel, Resources};
use cudarun_examples::{median, median_ratio};
use cudarun_tests::project::Outcome;
use cudarun_tests::toolkit::with_file;

use corpus::{PAIRS, Pair};
use suites::{Bench, SUITES, Setup, Side, Suite, Trial};

const ROUNDS: usize = 9;
/// A short kernel is launched often enough to take this long in each round.
const ROUND_SECONDS: f64 = 2e-3;

fn compile(source: &str, (major, minor): (u32, u32)) -> Vec<u8> {
    let root = PathBuf::from(env::var_os("CUDA_PATH").unwrap_or("/usr/local/cuda".into()));
    with_file("kernels.cu", source, |folder| {
        let mut nvcc = Command::new(root.join("bin/nvcc"));
        nvcc.args(["-O3", "-cubin", &format!("-arch=sm_{major}{minor}"), "kernels.cu"]);
        Outcome::of(nvcc.current_dir(folder)).succeeded();
        fs::read(folder.join("kernels.cubin")).expect("nvcc's output")
    })
}

/// Each side's seconds for one launch, round by round.
fn time<const N: usize>(
    gpu: &Gpu,
    trial: &mut dyn Trial,
    sides: [Side; N],
) -> cudarun::Result<[Vec<f64>; N]> {
    let mut seconds = |side, count: usize| {
        // The clock starts behind this one, so it does not count the wait for the host.
        trial.launch(side)?;
        let all = gpu.time(|_| (0..count).try_for_each(|_| trial.launch(side)))?;
        cudarun::Result::Ok(all.as_secs_f64() / count as f64)
    };
    let count = (ROUND_SECONDS / seconds(Side::Nvcc, 1)?).ceil() as usize;
    let mut samples = sides.map(|_| Vec::new());
    for round in 0..ROUNDS {
        for index in (0..N).map(|turn| (round + turn) % N) {
            samples[index].push(seconds(sides[index], count)?);
        }
    }
    Ok(samples)
}

/// Checks and times one kernel, prints its row, and gives its two ratios.
fn measure(
    bench: &Bench,
    suite: &str,
    name: &str,
    setup: Setup,
) -> Result<[f64; 2], Box<dyn Error>> {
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
fn measure_pair(bench: &Bench, pair: &Pair) -> Result<[f64; 1], Box<dyn Error>> {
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
    measure: impl FnOnce() -> Result<T, Box<dyn Error>>,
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

fn run_corpus(gpu: &Gpu, pairs: &[&Pair], wrong: &mut Vec<String>) -> cudarun::Result<()> {
    let capability = gpu.compute_capability();
    let mut ratios = Vec::new();
    println!("\n{:<20}   nvcc, µs   safe, µs      ratio    registers  local bytes", "corpus");
    for (share, cubin) in corpus::build_twins(pairs, |source| compile(source, capability)) {
        let module = load(gpu, cubin)?.module;
        for pair in share {
            // A pair has the same inputs whichever others run.
            let bench = Bench::new(gpu, module.clone(), true);
            ratios.extend(attempt(pair.name, wrong, || measure_pair(&bench, pair)));
        }
    }
    summarise(&ratios, 42);
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let names: Vec<_> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_named = |name: &str| names.is_empty() || names.iter().any(|chosen| chosen == name);
    let is_needed = |suite: &&Suite| {
        is_named(suite.name) || suite.kernels.iter().any(|kernel| is_named(kernel.0))
    };
    let gpu = Gpu::open(0)?;
    println!("{}, CUDA {:?}; medians of {ROUNDS} rounds", gpu.name(), gpu.driver_version());
    println!(
        "Ratios are times over nvcc's. Registers and local memory are of nvcc/safe/unchecked."
    );

    let capability = gpu.compute_capability();
    let suites = SUITES.iter().filter(is_needed);
    let builds: Vec<_> = suites
        .map(|suite| (suite, thread::spawn(move || compile(suite.source, capability))))
        .collect();
    let mut wrong = Vec::new();
    for (suite, build) in builds {
        let bench = load(&gpu, build.join().map_err(|_| "nvcc failed")?)?;
        let mut ratios = Vec::new();
        println!(
            "\n{:<12}   nvcc, µs   safe, µs    ratio  unchecked    registers  local bytes",
            suite.name
        );
        for &(name, setup) in
            suite.kernels.iter().filter(|kernel| is_named(suite.name) || is_named(kernel.0))
        {
            ratios.extend(attempt(name, &mut wrong, || measure(&bench, suite.name, name, setup)));
        }
        summarise(&ratios, 32);
    }
    let is_chosen = |pair: &&Pair| ["corpus", pair.field, pair.name].into_iter().any(is_named);
    let pairs: Vec<_> = PAIRS.iter().filter(is_chosen).collect();
    if !pairs.is_empty() {
        run_corpus(&gpu, &pairs, &mut wrong)?;
    }
    if !wrong.is_empty() {
        return Err(format!("these failed, and are left out of the means: {wrong:?}").into());
    }
    println!("\nAll results agree with nvcc's.");
    Ok(())
}
