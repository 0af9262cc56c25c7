//! The molecular dynamics example: its physics, and what it refuses.

#[path = "../molecular_dynamics/fluid/mod.rs"]
mod fluid;
#[path = "../molecular_dynamics/options.rs"]
mod options;
#[path = "../molecular_dynamics/plot.rs"]
mod plot;

use cudarun::glam::DVec3;
use cudarun::{ErrorKind, Gpu};
use cudarun_examples::Outcome;
use fluid::{Energy, Fluid, Settings};
use options::Options;

fn isolated(particles: usize) -> Settings {
    Settings { particles, has_thermostat: false, ..Settings::default() }
}

/// The fluid after `rounds` of `steps`, and its energy at the start and after each round.
fn run(settings: Settings, rounds: usize, steps: usize) -> Outcome<(Fluid, Vec<Energy>)> {
    let gpu = Gpu::auto()?;
    let mut fluid = Fluid::new(&gpu, &settings)?;
    let (step, mut energies) = (fluid.capture_step(&gpu, &settings)?, vec![fluid.energy(&gpu)?]);
    for _ in 0..rounds {
        (0..steps).try_for_each(|_| step.launch())?;
        energies.push(fluid.energy(&gpu)?);
    }
    Ok((fluid, energies))
}

/// The force on the particle at `own`, and its share of the potential energy, from all the others.
fn all_pairs(positions: &[DVec3], side: f64, own: usize) -> (DVec3, f64) {
    let potential = |r: f64| 4.0 * (r.powi(-12) - r.powi(-6));
    let (mut force, mut energy) = (DVec3::ZERO, 0.0);
    for (other, position) in positions.iter().enumerate() {
        let gap = positions[own] - *position;
        let gap = gap - side * (gap / side).round();
        let r = gap.length();
        if other != own && r < 2.5 {
            force += gap / r * (48.0 * r.powi(-13) - 24.0 * r.powi(-7));
            energy += (potential(r) - potential(2.5)) / 2.0;
        }
    }
    (force, energy)
}

#[test]
fn forces_and_energy_are_those_of_all_pairs() -> Outcome {
    // Boxes of exactly two cutoffs, and of two, three and four rows of cells. Then gases, with empty cells.
    let liquids = [(100, 0.8), (109, 0.8442), (257, 0.8442), (431, 1.0), (901, 0.8442)];
    for (particles, density) in liquids.into_iter().chain([(13, 0.1), (150, 0.2), (3, 0.02)]) {
        // Hot, so that particles soon cross the walls.
        let settings = Settings { density, temperature: 8.0, ..isolated(particles) };
        let (fluid, energies) = run(settings, 1, if density < 0.5 { 60 } else { 20 })?;
        let (found, side) = (fluid.particles.to_vec()?, f64::from(fluid.space.side));
        let mut ids: Vec<_> = found.iter().map(|particle| particle.id).collect();
        ids.sort();
        assert!(ids.into_iter().eq(0..particles as u32));

        let positions: Vec<_> = found.iter().map(|it| it.position.as_dvec3()).collect();
        let mut potential = 0.0;
        for (own, force) in fluid.forces.to_vec()?.into_iter().enumerate() {
            assert!(positions[own].abs_diff_eq(DVec3::splat(side / 2.0), side / 2.0 + 1e-5));
            let (wanted, energy) = all_pairs(&positions, side, own);
            // The weakest pair's force is 0.039.
            let error = wanted.distance(force.as_dvec3());
            assert!(error < 0.01, "of {particles}, particle {own} has {force}, and not {wanted}");
            potential += energy / particles as f64;
        }
        assert!((energies[1].potential - potential).abs() < 1e-5, "{energies:?}, {potential}");
    }
    Ok(())
}

#[test]
fn energy_and_momentum_are_kept() -> Outcome {
    let (fluid, energies) = run(isolated(130), 10, 15)?;
    assert!((energies[0].temperature() - 1.44).abs() < 1e-5);
    assert!((energies[10].kinetic - energies[0].kinetic).abs() > 0.1, "nothing has moved");
    for energy in &energies {
        assert!((energy.total() / energies[0].total() - 1.0).abs() < 1e-3, "{energies:?}");
    }
    let momentum: DVec3 = fluid.velocities.to_vec()?.iter().map(|it| it.as_dvec3()).sum();
    assert!(momentum.length() < 1e-3, "{momentum}");
    Ok(())
}

#[test]
fn the_thermostat_reaches_its_temperature() -> Outcome {
    // Alone, a crystal gives half of its kinetic energy to the potential.
    for temperature in [0.5, 3.0] {
        let settings =
            Settings { particles: 108, temperature, friction: 40.0, ..Settings::default() };
        let (_, energies) = run(settings, 40, 4)?;
        let mean = energies[11..].iter().map(|energy| energy.temperature()).sum::<f64>() / 30.0;
        assert!((mean / temperature - 1.0).abs() < 0.05, "{mean} is not {temperature}");
    }
    Ok(())
}

#[test]
fn one_seed_gives_one_trajectory() -> Outcome {
    let end = |seed, rounds, steps| -> Outcome<_> {
        let (fluid, _) =
            run(Settings { particles: 120, seed, ..Settings::default() }, rounds, steps)?;
        Ok((fluid.particles.to_vec()?, fluid.velocities.to_vec()?))
    };
    let first = end(7, 1, 12)?;
    assert_eq!(first, end(7, 3, 4)?);
    assert_ne!(first, end(8, 1, 12)?);
    Ok(())
}

#[test]
fn a_step_that_is_too_long_is_an_error() {
    for dt in [0.05, 1.0] {
        let error = run(Settings { dt, ..isolated(108) }, 1, 30).err().expect("it blows up");
        assert_eq!(error.downcast_ref::<cudarun::Error>().unwrap().kind(), ErrorKind::KernelPanic);
        assert!(error.to_string().contains("over half its diameter in one step"), "{error}");
    }
}

fn parse(line: &str) -> Outcome<Option<Options>> {
    let options = Options::parse(lexopt::Parser::from_args(line.split(' ')), true)?;
    options.iter().try_for_each(|options| options.settings.check())?;
    Ok(options)
}

#[test]
fn arguments_are_read_or_refused() -> Outcome {
    let line = "--particles 106 --steps=7 --temperature 0.5 --thermostat off --plot out.svg";
    let Options { settings, steps, plot } = parse(line)?.unwrap();
    assert_eq!((settings.particles, steps, settings.temperature), (106, 7, 0.5));
    assert!(settings.thermostat().is_none() && plot.ends_with("out.svg"));
    assert!(parse("--help")?.is_none());
    for (line, phrase) in [
        ("--particles 105", "at least 106, and not 105"),
        ("--particles 0", "at least 106"),
        ("--particles 99999999999", "at most"),
        ("--particles -3", "--particles must be a whole number"),
        ("--steps 0", "above 0"),
        ("--temperature -1", "from 0 to 1000"),
        ("--temperature nan", "and not NaN"),
        ("--dt 0", "--dt must be from"),
        ("--density inf", "--density must be from"),
        ("--thermostat yes", "on or off"),
        ("--plot no/such/folder.svg", "a folder that exists"),
        ("--steps", "missing argument"),
        ("--pressure 1", "Usage"),
    ] {
        let error = parse(line).unwrap_err().to_string();
        assert!(error.contains(phrase), "{line}: {error}");
    }
    Ok(())
}

#[test]
fn the_plot_has_each_curve_even_if_nothing_changes() -> Outcome {
    let still = Energy { kinetic: 0.0, potential: 0.0 };
    let svg = plot::draw("a < b", &[(0, still), (1, still)])?;
    assert!(["a &lt; b", "kinetic", "potential", "total"].iter().all(|text| svg.contains(text)));
    Ok(())
}
