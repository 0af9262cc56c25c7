//! Simulates a Lennard-Jones fluid in a periodic box, and plots its energy. `--help` lists the options, and
//! docs/molecular-dynamics.md explains the method.

mod fluid;
mod options;
mod plot;

use std::process::ExitCode;
use std::time::Duration;

use cudarun::{ErrorKind, Gpu};
use cudarun_examples::{Outcome, Progress};
use fluid::{Energy, Fluid, Settings};
use options::{Options, USAGE};

/// Gives the energy every few steps, and the time that the steps took on the device.
fn simulate(gpu: &Gpu, settings: &Settings, steps: u32) -> Outcome<(Vec<(u32, Energy)>, Duration)> {
    let progress = Progress::new("simulating", steps.into());
    let mut fluid = Fluid::new(gpu, settings)?;
    let step = fluid.capture_step(gpu, settings)?;
    let (mut history, mut time, mut done) = (vec![(0, fluid.energy(gpu)?)], Duration::ZERO, 0);
    while done < steps {
        // Measuring costs about as much as a step.
        let batch = (steps / 200).clamp(5, 100).min(steps - done);
        time += gpu.time(|_| (0..batch).try_for_each(|_| step.launch()))?;
        done += batch;
        match fluid.energy(gpu) {
            Ok(energy) => history.push((done, energy)),
            Err(error) if error.kind() == ErrorKind::KernelPanic => {
                let cure = format!("give a --dt below {}", settings.dt);
                return Err(format!("the fluid blew up by step {done}; {cure}\n{error}").into());
            }
            Err(error) => return Err(error.into()),
        }
        progress.advance(batch.into());
    }
    Ok((history, time))
}

fn run() -> Outcome {
    let gpu = Gpu::auto()?;
    let Some(options) = Options::parse(lexopt::Parser::from_env(), gpu.is_software())? else {
        println!("{USAGE}");
        return Ok(());
    };
    let Options { settings, steps, plot } = options;
    let (history, time) = simulate(&gpu, &settings, steps)?;

    let title = match settings.has_thermostat {
        true => format!("{} particles, thermostat at {}", settings.particles, settings.temperature),
        false => format!("{} particles, no thermostat", settings.particles),
    };
    println!("{title}: {steps} steps of {:.1?} each on {}", time / steps, gpu.name());
    let (first, last) = (history[0].1, history[history.len() - 1].1);
    println!(
        "at the end: temperature {:.4}; energy per particle {:.4} kinetic, {:.4} potential, {:.4} total",
        last.temperature(),
        last.kinetic,
        last.potential,
        last.total()
    );
    if !settings.has_thermostat && first.total() != 0.0 {
        let changes =
            history.iter().map(|(_, energy)| (energy.total() / first.total() - 1.0).abs());
        println!(
            "the total changed by at most {:.1e} of itself, where it was measured",
            changes.fold(0.0, f64::max)
        );
    }

    std::fs::write(&plot, plot::draw(&title, &history)?)
        .map_err(|error| format!("cannot write {}: {error}", plot.display()))?;
    println!("wrote {}", plot.display());
    Ok(())
}

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
