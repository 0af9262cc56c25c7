//! The emulator against itself at an earlier commit, which is built from the repository's history.

use std::path::{Path, PathBuf};
use std::process::Command;

use cudarun_examples::{median, median_ratio};
use cudarun_tests::project::{Outcome, Project, workspace};

use crate::{ROUNDS, YARDSTICK_SCALE, yardstick};

const EARLIER: &str = "37b0363";

/// What a run of the probe printed.
struct Sample {
    seconds: f64,
    peak: f64,
    hash: String,
}

/// Builds `probe.rs` against the cudarun in `tree`.
fn build_probe(name: &str, tree: &Path) -> PathBuf {
    let project = Project::new(env!("CARGO_TARGET_TMPDIR"), name, "");
    let probe = workspace().join("examples/benches/emulator/probe.rs");
    let manifest = format!(
        "[workspace]\n[package]\nname = \"{name}\"\nedition = \"2024\"\n\
         [lib]\nname = \"cudarun_tests\"\n[[bin]]\nname = \"{name}\"\npath = {probe:?}\n\
         [dependencies]\ncudarun = {{ path = {:?}, default-features = false, features = [\"emulator\"] }}\n",
        tree.join("cudarun")
    );
    let module = |name| {
        format!("#[path = {:?}] pub mod {name};\n", tree.join(format!("tests/src/{name}.rs")))
    };
    project.write("Cargo.toml", manifest);
    project.write("src/lib.rs", ["allocator", "ptx", "random"].map(module).concat());
    Outcome::of(&mut project.cargo("build --release")).succeeded();
    project.target.join("release").join(name)
}

fn check_out_earlier() -> PathBuf {
    let tree = Path::new(env!("CARGO_TARGET_TMPDIR")).join(EARLIER);
    let archive = tree.with_extension("tar");
    std::fs::create_dir_all(&tree).expect("a folder for the earlier commit");
    let mut git = Command::new("git");
    Outcome::of(git.current_dir(workspace()).args(["archive", EARLIER, "-o"]).arg(&archive))
        .succeeded();
    Outcome::of(Command::new("tar").current_dir(&tree).arg("-xf").arg(&archive)).succeeded();
    tree
}

fn sample(probe: &Path, kernel: &str, checks: &str) -> Sample {
    let scale = YARDSTICK_SCALE.to_string();
    let text = Outcome::of(Command::new(probe).args([kernel, &scale, checks])).succeeded();
    let [seconds, peak, hash] = text.split_whitespace().collect::<Vec<_>>()[..] else {
        panic!("the probe printed {text:?}");
    };
    let number = |text: &str| text.parse().expect("a number");
    Sample { seconds: number(seconds), peak: number(peak), hash: hash.into() }
}

pub fn compare() {
    let probes = [build_probe("earlier", &check_out_earlier()), build_probe("today", workspace())];
    for checks in ["off", "on"] {
        println!(
            "\nchecks {checks:3}, one core     {EARLIER}, ms   today, ms   speed-up   memory / then"
        );
        let mut speed_ups = Vec::new();
        for kernel in yardstick::KERNELS {
            let (mut times, mut memory) = ([Vec::new(), Vec::new()], 0.0);
            for _ in 0..ROUNDS {
                let [then, now] = probes.each_ref().map(|probe| sample(probe, kernel, checks));
                assert_eq!(now.hash, then.hash, "{kernel} gives another result");
                times[0].push(then.seconds);
                times[1].push(now.seconds);
                memory = now.peak / then.peak;
            }
            let ([then, now], speed_up) =
                (times.each_ref().map(|it| median(it) * 1e3), median_ratio(&times[0], &times[1]));
            println!("{kernel:24} {then:11.1} {now:11.1} {speed_up:10.2} {memory:15.3}");
            speed_ups.push(speed_up);
        }
        let mean = speed_ups.iter().product::<f64>().powf(1.0 / speed_ups.len() as f64);
        println!("{:48} {mean:10.2}", "geometric mean");
    }
}
