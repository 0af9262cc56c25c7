//! Writes the programs whose seeds `CUDARUN_SEEDS` gives, such as `0..10,42..43`, and a table of them.

use std::path::Path;
use std::{env, fs};

use cudarun_generator::{FAMILY, Program};
use cudarun_ptxgen::rust::backend::PASSES;

fn main() {
    println!("cargo::rerun-if-env-changed=CUDARUN_SEEDS");
    // By default, just enough for each two families to leave out each pass alone.
    let few = 2 * PASSES.len() as u64;
    let starts = [0, FAMILY + few, 2 * FAMILY, 3 * FAMILY + few];
    let usual = starts.map(|start| format!("{start}..{}", start + few)).join(",");
    let ranges = env::var("CUDARUN_SEEDS").unwrap_or(usual);
    let seeds = ranges.split(',').flat_map(|range| {
        let (start, end) = range.split_once("..").expect("CUDARUN_SEEDS is a list of ranges");
        start.parse::<u64>().expect("a seed")..end.parse().expect("a seed")
    });
    let (mut modules, mut cases) = (String::new(), String::new());
    for seed in seeds {
        let Program { threads, without, source, check } = Program::new(seed, PASSES);
        modules += &source;
        cases += &format!(
            "Case {{ seed: {seed}, threads: {threads}, without: {without:?}, check: |case, gpu| {check} }},\n"
        );
    }
    let path = Path::new(&env::var_os("OUT_DIR").unwrap()).join("programs.rs");
    fs::write(path, format!("{modules}pub static CASES: &[Case] = &[\n{cases}];\n")).unwrap();
}
