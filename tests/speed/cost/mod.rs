//! Compares what each Rust kernel and its twin in CUDA C++ would cost on a GPU. `scripts/cost` prints the table.

mod planted;
mod rules;

use std::{env, fs, thread};

use cudarun::Result;
use cudarun::jit::Code;
use cudarun_tests::cost::{Cost, Profiler, TRAFFIC};
use cudarun_tests::project::Outcome;
use cudarun_tests::toolkit::{tool, with_file};

use crate::suites::{Bench, SUITES, Side, Suite};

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

fn measure(suite: &Suite, is_chosen: &dyn Fn(&str) -> bool) -> Result<Vec<Pair>> {
    let kernels: Vec<_> =
        suite.kernels.iter().filter(|it| is_chosen(suite.name) || is_chosen(it.0)).collect();
    if kernels.is_empty() {
        return Ok(Vec::new());
    }
    let (profiler, mut profiles) = (Profiler::new()?, Vec::new());
    let module = profiler.gpu.load(&Code::ptx(compile(suite.source)))?;
    for (_, setup) in &kernels {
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

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_rust_kernels_cost_what_their_twins_do() -> Result<()> {
    let chosen = env::var("CUDARUN_KERNELS").unwrap_or_default();
    let chosen: Vec<_> = chosen.split_whitespace().collect();
    let is_chosen = |name: &str| chosen.is_empty() || chosen.contains(&name);
    let is_kernel = |name: &str| SUITES.iter().flat_map(|it| it.kernels).any(|it| it.0 == name);
    for name in &chosen {
        let is_suite = SUITES.iter().any(|suite| suite.name == *name);
        assert!(is_suite || is_kernel(name), "no kernel or suite is named `{name}`");
    }
    for (name, ..) in rules::EXCEPTIONS {
        assert!(is_kernel(name), "`{name}` has an exception, and is no kernel");
    }

    let pairs = thread::scope(|scope| {
        let each = SUITES.iter().map(|suite| scope.spawn(move || measure(suite, &is_chosen)));
        let each: Vec<_> = each.collect();
        each.into_iter().map(|it| it.join().expect("a suite's costs")).collect::<Result<Vec<_>>>()
    })?;
    let pairs: Vec<_> = pairs.into_iter().flatten().collect();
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
