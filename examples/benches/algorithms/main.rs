//! `cudarun::algorithms` beside CUB, with every result checked against CUB's. It needs a GPU, and nvcc at `CUDA_PATH`.
//!
//! An argument chooses the cases whose names contain it, such as `sum` or `2^26`. `--peers=FOLDER` keeps CUB's side
//! in that folder, and builds only what is not there yet. `--build-only` stops after that, so it needs no GPU.

mod contest;
mod peer;
mod scan;
mod sort;

use std::env;
use std::path::PathBuf;

use cudarun::Gpu;
use cudarun_examples::Outcome;

use contest::{Bench, ROUNDS};
use peer::Peer;

/// Its name, the CUDA C++ of its peer, and its cases.
type Suite = (&'static str, &'static str, fn(&Bench, &Peer) -> Outcome);

const SUITES: &[Suite] =
    &[("scan", include_str!("scan.cu"), scan::run), ("sort", include_str!("sort.cu"), sort::run)];

fn main() -> Outcome {
    let (flags, names): (Vec<_>, Vec<_>) =
        env::args().skip(1).partition(|word| word.starts_with('-'));
    let kept = flags.iter().find_map(|flag| flag.strip_prefix("--peers="));
    let folder = kept.map_or_else(|| env!("CARGO_TARGET_TMPDIR").into(), PathBuf::from);
    let build = |(name, source, _): &Suite| Peer::build(&folder, name, source);
    let peers = SUITES.iter().map(build).collect::<Outcome<Vec<_>>>()?;
    if flags.iter().any(|flag| flag == "--build-only") {
        return Ok(());
    }

    let bench = Bench { gpu: Gpu::open(0)?, names };
    println!("{}; medians of {ROUNDS} rounds. A ratio is our time over CUB's.", bench.gpu.name());
    SUITES.iter().zip(&peers).try_for_each(|((_, _, run), peer)| run(&bench, peer))
}
