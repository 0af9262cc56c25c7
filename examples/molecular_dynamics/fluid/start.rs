//! Where the particles start, and how fast.

use cudarun::glam::{DVec3, USizeVec3, Vec3, Vec3A, vec3};

use super::Settings;
use super::kernels::cells::Particle;
use super::kernels::motion::noise;

/// The sites of a unit cell, in the face-centred and the body-centred cubic lattice.
const FCC: &[Vec3] = &[Vec3::ZERO, vec3(0.5, 0.5, 0.0), vec3(0.5, 0.0, 0.5), vec3(0.0, 0.5, 0.5)];
const BCC: &[Vec3] = &[Vec3::ZERO, vec3(0.5, 0.5, 0.5)];

/// Unit cells that fill the box.
struct Lattice {
    sites: &'static [Vec3],
    units: USizeVec3,
    unit_size: Vec3,
}

impl Lattice {
    /// The coarsest that has a site for each particle.
    fn new(sites: &'static [Vec3], settings: &Settings) -> Self {
        let mut units = USizeVec3::ONE;
        while sites.len() * units.element_product() < settings.particles {
            let fewest = units.min_position();
            units[fewest] += 1;
        }
        Self { sites, units, unit_size: settings.side() / units.as_vec3() }
    }

    /// The distance between the nearest two sites.
    fn spacing(&self) -> f32 {
        let within = self.sites[1..].iter().map(|&site| (site * self.unit_size).length());
        within.fold(self.unit_size.min_element(), f32::min)
    }
}

/// Puts the particles on the lattice that squeezes them least. The sites that stay empty are spread evenly.
pub fn crystal(settings: &Settings) -> Vec<Particle> {
    let [fcc, bcc] = [FCC, BCC].map(|sites| Lattice::new(sites, settings));
    let Lattice { sites, units, unit_size } = if bcc.spacing() > fcc.spacing() { bcc } else { fcc };
    let place = |id: usize| {
        let site = id * sites.len() * units.element_product() / settings.particles;
        let unit = site / sites.len();
        let corner = USizeVec3::new(unit, unit / units.x, unit / units.x / units.y) % units;
        let position = (corner.as_vec3() + sites[site % sites.len()]) * unit_size;
        Particle { position, id: id as u32 }
    };
    (0..settings.particles).map(place).collect()
}

/// Normal velocities, with no momentum in all, and exactly the temperature that is asked for.
pub fn velocities(settings: &Settings) -> Vec<Vec3A> {
    let len = settings.particles;
    let drawn: Vec<_> = (0..len as u32).map(|id| noise(settings.seed, id, 0).as_dvec3()).collect();
    let mean = drawn.iter().sum::<DVec3>() / len as f64;
    let squares: f64 = drawn.iter().map(|velocity| velocity.distance_squared(mean)).sum();
    let scale = (3.0 * len as f64 * settings.temperature / squares).sqrt();
    drawn.iter().map(|&velocity| ((velocity - mean) * scale).as_vec3a()).collect()
}
