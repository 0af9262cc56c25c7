//! Compares what each Rust kernel and its twin in CUDA C++ would cost on a GPU. `scripts/cost` prints the table.

mod planted;
mod rules;

use std::{env, fs, thread};

use cudarun::Result;
use cudarun::jit::Code;
use cudarun_tests::cost::{Cost, Profiler, TRAFFIC};
use cudarun_tests::project::Outcome;
use cudarun_tests::toolkit::{tool, with_file};

use crate::corpus::{self, PAIRS};
use crate::suites::{Bench, SUITES, Setup, Side};

/// A kernel's costs, on the same inputs.
struct Pair {
    name: &'static str,
    rust: Cost,
    twin: Cost,
}

impl Pair {
    fn ratio(&self) -> f64 {
        self.rust.instructions() / self.twin.instructions()
    }
}

/// What `nvcc -O3` makes of `source` for sm_90.
fn compile(source: &str) -> String {
    with_file("twins.cu", source, |folder| {
        let mut nvcc = tool("nvcc");
        Outcome::of(nvcc.args(["-O3", "-ptx", "-arch=sm_90", "twins.cu"]).current_dir(folder))
            .succeeded();
        fs::read_to_string(folder.join("twins.ptx")).expect("nvcc's output")
    })
}

/// Measures kernels whose twins are all in `source`.
fn measure(source: &str, kernels: &[(&'static str, Setup)]) -> Result<Vec<Pair>> {
    if kernels.is_empty() {
        return Ok(Vec::new());
    }
    let (profiler, mut profiles) = (Profiler::new()?, Vec::new());
    let module = profiler.gpu.load(&Code::ptx(compile(source)))?;
    for (_, setup) in kernels {
        for side in [Side::Safe, Side::Nvcc] {
            // Each side starts from the same inputs and an empty output.
            let mut trial = setup(&Bench::new(&profiler.gpu, module.clone(), false))?;
            profiles.push(profiler.profile(|_| trial.launch(side))?);
        }
    }
    let mut costs = Cost::of(&profiles).into_iter();
    let pair = |name| Some(Pair { name, rust: costs.next()?, twin: costs.next()? });
    Ok(kernels.iter().map(|kernel| kernel.0).filter_map(pair).collect())
}

fn print_table(pairs: &[Pair]) {
    println!(
        "Each cell is Rust/nvcc. Instructions are those that a thread runs, and widths are mean bytes."
    );
    println!(
        "{:<20} {:>13} {:>6} {:>7} {:>6} {:>8} {:>9} {:>9} {:>9} {:>9} {:>7}",
        "",
        "instructions",
        "ratio",
        "regs",
        "warps",
        "local",
        "ld.global",
        "st.global",
        "ld.shared",
        "st.shared",
        "misfit%"
    );
    for pair in pairs {
        let both = |cell: &dyn Fn(&Cost) -> String| [&pair.rust, &pair.twin].map(cell).join("/");
        print!(
            "{:<20} {:>13} {:>6.2} {:>7} {:>6} {:>8}",
            pair.name,
            both(&|it| format!("{:.0}", it.instructions())),
            pair.ratio(),
            both(&|it| it.sass.registers.to_string()),
            both(&|it| it.resident_warps.to_string()),
            both(&|it| it.sass.local_bytes.to_string()),
        );
        for (_, opcodes) in TRAFFIC {
            let width =
                |it: &Cost| it.traffic(opcodes).width().map(|it| (it * 10.0).round() / 10.0);
            print!(" {:>9}", both(&|it| width(it).map_or("-".into(), |it| it.to_string())));
        }
        println!(" {:>7}", both(&|it| format!("{:.0}", it.misfit() * 100.0)));
    }
    let mean = pairs.iter().map(|pair| pair.ratio().ln()).sum::<f64>() / pairs.len() as f64;
    println!("{:<34} {:>6.2}", "geometric mean", mean.exp());
}

/// Measures the pairs that `is_chosen` takes by their group and their name.
fn measure_all(is_chosen: &dyn Fn(&str, &str) -> bool) -> Result<Vec<Pair>> {
    let mut shares = Vec::new();
    for suite in &SUITES {
        let kernels = suite.kernels.iter().copied().filter(|it| is_chosen(suite.name, it.0));
        shares.push((suite.source.to_owned(), Vec::from_iter(kernels)));
    }
    let pairs: Vec<_> = PAIRS.iter().filter(|pair| is_chosen(pair.field, pair.name)).collect();
    for (share, source) in corpus::build_twins(&pairs, str::to_owned) {
        shares.push((source, share.iter().map(|pair| (pair.name, pair.setup)).collect()));
    }
    thread::scope(|scope| {
        let each = shares.iter().map(|(source, kernels)| scope.spawn(|| measure(source, kernels)));
        let mut pairs = Vec::new();
        for share in Vec::from_iter(each) {
            pairs.extend(share.join().expect("a share's costs")?);
        }
        Ok(pairs)
    })
}

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_rust_kernels_cost_what_their_twins_do() -> Result<()> {
    let chosen = env::var("CUDARUN_KERNELS").unwrap_or_default();
    let chosen: Vec<_> = chosen.split_whitespace().collect();
    let in_suites =
        SUITES.iter().flat_map(|it| it.kernels.iter().map(|kernel| [it.name, kernel.0]));
    let all: Vec<_> = in_suites.chain(PAIRS.iter().map(|it| [it.field, it.name])).collect();
    for name in &chosen {
        assert!(all.as_flattened().contains(name), "no kernel, suite or field is named `{name}`");
    }
    for (name, ..) in rules::EXCEPTIONS {
        assert!(all.iter().any(|it| it[1] == *name), "`{name}` has an exception, and is no kernel");
    }

    let pairs = measure_all(&|group, name| {
        chosen.is_empty() || chosen.contains(&group) || chosen.contains(&name)
    })?;
    if let Some(folder) = env::var_os("CUDARUN_LISTINGS").map(std::path::PathBuf::from) {
        fs::create_dir_all(&folder).expect("a folder for the listings");
        for pair in &pairs {
            for (side, cost) in [("rust", &pair.rust), ("nvcc", &pair.twin)] {
                let path = |ending| folder.join(format!("{}.{side}.{ending}", pair.name));
                fs::write(path("sass"), cost.listing()).expect("a listing");
                fs::write(path("ptx"), &cost.ptx).expect("a listing");
            }
        }
    }
    print_table(&pairs);
    let faults: Vec<_> = pairs.iter().flat_map(rules::unexcused).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
    Ok(())
}
