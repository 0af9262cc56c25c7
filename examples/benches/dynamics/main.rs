//! A step of the molecular dynamics example beside its twin in CUDA C++, with the thermostat off. It checks that the
//! two agree, and that both keep their energy. It needs a GPU, and nvcc at `CUDA_PATH`.
//!
//! Numbers as arguments choose the counts of particles. `--peers=FOLDER` keeps the twin in that folder, and builds
//! it only if it is not there yet. `--build-only` stops after that, so it needs no GPU.

#[allow(dead_code)]
#[path = "../../molecular_dynamics/fluid/mod.rs"]
mod fluid;
#[path = "../algorithms/peer.rs"]
mod peer;

use std::env;
use std::path::PathBuf;

use cudarun::raw::Use;
use cudarun::{Gpu, Graph};
use cudarun_examples::{Outcome, median, median_ratio};
use fluid::{Fluid, Settings};
use peer::Peer;

const ROUNDS: usize = 20;
const STEPS_A_ROUND: usize = 50;

fn replay(gpu: &Gpu, step: &Graph, steps: usize) -> Outcome<f64> {
    Ok(gpu.time(|_| (0..steps).try_for_each(|_| step.launch()))?.as_secs_f64() / steps as f64)
}

/// How far apart the two have put any particle.
fn distance(ours: &Fluid, twin: &Fluid) -> Outcome<f32> {
    let (mut a, mut b) = (ours.particles.to_vec()?, twin.particles.to_vec()?);
    a.sort_by_key(|particle| particle.id);
    b.sort_by_key(|particle| particle.id);
    let side = ours.space.side;
    let gaps = a.iter().zip(&b).map(|(a, b)| a.position - b.position);
    let lengths = gaps.map(|gap| (gap - side * (gap / side).round()).length().abs());
    Ok(lengths.max_by(f32::total_cmp).unwrap_or_default())
}

fn compare(gpu: &Gpu, peer: &Peer, particles: usize) -> Outcome {
    let settings = Settings { particles, has_thermostat: false, ..Settings::default() };
    let (mut ours, mut twin) = (Fluid::new(gpu, &settings)?, Fluid::new(gpu, &settings)?);
    let (first, call) = (ours.energy(gpu)?.total(), peer.call(gpu, "take_step", particles)?);
    let mut twin_step = |stream: &cudarun::Stream| {
        let Fluid { particles, velocities, forces, .. } = &mut twin;
        let buffers = [Use::write(particles), Use::write(velocities), Use::write(forces)];
        // SAFETY: the twin takes these buffers, of this length and with these layouts.
        unsafe { call.queue(stream, buffers) }
    };
    // Each loads its kernels in a first step.
    twin_step(gpu)?;
    let steps = [ours.capture_step(gpu, &settings)?, gpu.capture(twin_step)?];
    steps[0].launch()?;

    // The motion is chaotic, so the two can be compared only until their roundings have grown.
    for step in &steps {
        replay(gpu, step, 20)?;
    }
    let apart = distance(&ours, &twin)?;

    let mut seconds = [Vec::new(), Vec::new()];
    for round in 0..ROUNDS {
        for who in [round % 2, 1 - round % 2] {
            seconds[who].push(replay(gpu, &steps[who], STEPS_A_ROUND)?);
        }
    }
    twin.find_forces(gpu)?;
    let changes = [ours.energy(gpu)?, twin.energy(gpu)?].map(|it| (it.total() / first - 1.0).abs());

    let [time, theirs] = [0, 1].map(|who| median(&seconds[who]) * 1e6);
    println!(
        "{particles:>9} particles  {time:>8.1} / {theirs:>8.1} µs = {:.3}  {apart:.1e} apart after 21 steps  \
         energy changed by {:.1e} / {:.1e}",
        median_ratio(&seconds[0], &seconds[1]),
        changes[0],
        changes[1]
    );
    if apart < 1e-3 && changes.iter().all(|&change| change < 1e-3) {
        Ok(())
    } else {
        Err("the two must stay within 1e-3 of each other, and keep their energy to 1e-3".into())
    }
}

fn main() -> Outcome {
    let (flags, mut counts): (Vec<_>, Vec<_>) =
        env::args().skip(1).partition(|word| word.starts_with('-'));
    let kept = flags.iter().find_map(|flag| flag.strip_prefix("--peers="));
    let folder = kept.map_or_else(|| env!("CARGO_TARGET_TMPDIR").into(), PathBuf::from);
    let peer = Peer::build(&folder, "dynamics", include_str!("twin.cu"))?;
    if flags.iter().any(|flag| flag == "--build-only") {
        return Ok(());
    }
    if counts.is_empty() {
        counts = ["32000", "250000", "1000000", "4000000"].map(String::from).into();
    }

    let gpu = Gpu::open(0)?;
    println!("{}; medians of {ROUNDS} rounds. A ratio is our time over the twin's.", gpu.name());
    counts.iter().try_for_each(|count| compare(&gpu, &peer, count.parse()?))
}
