//! A Lennard-Jones fluid on the device. The tests and the benchmark use this module too.

pub mod kernels;
mod settings;
mod start;

use cudarun::algorithms::{self, SortOptions};
use cudarun::glam::Vec3A;
use cudarun::prelude::*;
use cudarun::{Graph, Result};
use cudarun_examples::Outcome;
use kernels::cells::{self, CellListArgs, Particle, Space};
use kernels::motion::{self, MovedArgs, Thermostat};
pub use settings::Settings;

/// The mean of all the particles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Energy {
    pub kinetic: f64,
    pub potential: f64,
}

impl Energy {
    pub fn total(self) -> f64 {
        self.kinetic + self.potential
    }

    pub fn temperature(self) -> f64 {
        self.kinetic / 1.5
    }
}

/// The particles, in the order of their cells.
pub struct Fluid {
    pub space: Space,
    pub particles: Buffer<Particle>,
    pub velocities: Buffer<Vec3A>,
    pub forces: Buffer<Vec3A>,
    starts: Buffer<u32>,
    /// How many steps the thermostat has acted in.
    step: Buffer<u64>,
    moved: Moved,
}

/// Room for the middle of a step.
struct Moved {
    particles: Buffer<Particle>,
    velocities: Buffer<Vec3A>,
    keys: Buffer<u32>,
    order: Buffer<u32>,
}

impl Fluid {
    /// A crystal with random velocities.
    pub fn new(stream: &Stream, settings: &Settings) -> Outcome<Self> {
        settings.check()?;
        let (len, space) = (settings.particles, Space::new(settings.side()));
        let mut fluid = Self {
            space,
            particles: stream.upload(&start::crystal(settings))?,
            velocities: stream.upload(&start::velocities(settings))?,
            forces: stream.zeros(len)?,
            starts: stream.zeros(space.cell_count() + 1)?,
            step: stream.zeros(1)?,
            moved: Moved {
                particles: stream.zeros(len)?,
                velocities: stream.zeros(len)?,
                keys: stream.zeros(len)?,
                order: stream.zeros(len)?,
            },
        };
        fluid.find_forces(stream)?;
        Ok(fluid)
    }

    /// Sorts the particles and finds their forces, by a step of no time.
    pub fn find_forces(&mut self, stream: &Stream) -> Result<()> {
        self.step(stream, 0.0, None)
    }

    /// A graph that takes one step each time that it is launched.
    pub fn capture_step(&mut self, stream: &Stream, settings: &Settings) -> Result<Graph> {
        stream.capture(|stream| self.step(stream, settings.dt as f32, settings.thermostat()))
    }

    fn step(&mut self, stream: &Stream, dt: f32, thermostat: Option<Thermostat>) -> Result<()> {
        let Self { space, particles, velocities, forces, starts, step, moved } = self;
        if thermostat.is_some() {
            motion::count(stream.grid(1, 1), step)?;
        }
        let outputs = MovedArgs {
            particles: &mut moved.particles,
            velocities: &mut moved.velocities,
            keys: &mut moved.keys,
            order: &mut moved.order,
        };
        let thermostat = thermostat.map(|thermostat| (thermostat, &**step));
        motion::drift(
            stream.fitted(),
            (*space, dt),
            thermostat,
            particles,
            velocities,
            forces,
            outputs,
        )?;

        // The sort is stable, so forces are added in the same order in every run.
        let bits = space.cell_count().next_power_of_two().ilog2();
        SortOptions::new().bits(0..bits).sort_pairs(stream, &mut moved.keys, &mut moved.order)?;
        cells::reorder(stream.fitted(), &moved.particles, &moved.order, particles)?;
        cells::find_starts(stream.fitted(), &moved.keys, starts)?;

        let list = CellListArgs { space: *space, particles, starts };
        motion::kick(stream.fitted(), dt, list, &moved.velocities, &moved.order, velocities, forces)
    }

    /// Waits for the steps that are queued. It is a `KernelPanic` if one of them blew up.
    pub fn energy(&self, stream: &Stream) -> Result<Energy> {
        let Self { space, particles, velocities, starts, .. } = self;
        let len = particles.len();
        let (mut kinetic, mut potential) = (stream.zeros(len)?, stream.zeros(len)?);
        let list = CellListArgs { space: *space, particles, starts };
        motion::measure(stream.fitted(), list, velocities, &mut kinetic, &mut potential)?;
        Ok(Energy {
            kinetic: algorithms::sum(stream, &kinetic)? / len as f64,
            potential: algorithms::sum(stream, &potential)? / len as f64,
        })
    }
}
