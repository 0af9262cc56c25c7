//! What to simulate.

use std::ops::RangeInclusive;

use super::kernels::cells::CUTOFF;
use super::kernels::motion::Thermostat;

/// At the lowest density, the cells of so many can still be numbered in 31 bits.
const MOST_PARTICLES: usize = 1 << 26;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub particles: usize,
    pub density: f64,
    /// That of the first velocities, and of the thermostat.
    pub temperature: f64,
    /// The time that a step covers.
    pub dt: f64,
    pub has_thermostat: bool,
    /// The thermostat makes a particle forget its velocity in a time of about 1 over this.
    pub friction: f64,
    pub seed: u64,
}

impl Default for Settings {
    /// A dense liquid.
    fn default() -> Self {
        Self {
            particles: 1_000_000,
            density: 0.8442,
            temperature: 1.44,
            dt: 0.005,
            has_thermostat: true,
            friction: 2.0,
            seed: 1,
        }
    }
}

impl Settings {
    pub fn check(&self) -> Result<(), String> {
        let Self { particles, density, .. } = *self;
        check_range("density", density, 0.02..=1.2)?;
        check_range("temperature", self.temperature, 0.0..=1000.0)?;
        check_range("dt", self.dt, 1e-6..=1.0)?;
        check_range("friction", self.friction, 0.0..=1000.0)?;
        let least = (density * f64::from(2.0 * CUTOFF).powi(3)).ceil() as usize;
        if particles < least {
            return Err(format!(
                "the box must be two cutoffs wide, so at a density of {density} --particles must be \
                 at least {least}, and not {particles}"
            ));
        }
        if particles > MOST_PARTICLES {
            return Err(format!(
                "--particles must be at most {MOST_PARTICLES}, and not {particles}"
            ));
        }
        Ok(())
    }

    pub fn side(&self) -> f32 {
        (self.particles as f64 / self.density).cbrt() as f32
    }

    pub fn thermostat(&self) -> Option<Thermostat> {
        let kept = (-self.friction * self.dt).exp();
        // The noise gives back, on average, what friction takes at this temperature.
        let spread = ((1.0 - kept * kept) * self.temperature).sqrt();
        let thermostat = Thermostat { kept: kept as f32, spread: spread as f32, seed: self.seed };
        self.has_thermostat.then_some(thermostat)
    }
}

fn check_range(name: &str, value: f64, range: RangeInclusive<f64>) -> Result<(), String> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(format!("--{name} must be from {} to {}, and not {value}", range.start(), range.end()))
}
