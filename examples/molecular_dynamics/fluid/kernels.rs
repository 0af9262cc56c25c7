//! The kernels. A particle's mass, its diameter and the depth of the potential's well are all 1.

use cudarun::prelude::*;

/// Finding each particle's neighbours, in a periodic box.
#[kernels]
pub mod cells {
    use cudarun::glam::{IVec3, Vec3, ivec3};
    use cudarun::prelude::*;

    /// Particles that are further apart do not feel each other.
    pub const CUTOFF: f32 = 2.5;
    /// A cell is at least a cutoff high and deep, and so many make a cutoff along x. The cells of a row are
    /// neighbours in memory, so thin ones cost little, and fewer particles are looked at in vain.
    pub const SLICES: i32 = 8;

    /// Its alignment makes it one load.
    #[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Particle {
        pub position: Vec3,
        /// Stays with the particle when they are sorted.
        pub id: u32,
    }

    /// A periodic cube, divided into cells.
    #[derive(Clone, Copy)]
    pub struct Space {
        pub side: f32,
        counts: IVec3,
        cells_per_length: Vec3,
    }

    impl Space {
        /// `side` is at least two cutoffs, so that a particle feels only one image of another.
        pub fn new(side: f32) -> Self {
            let rows = (side / CUTOFF) as i32;
            let counts = ivec3(SLICES * rows, rows, rows);
            Self { side, counts, cells_per_length: counts.as_vec3() / side }
        }

        pub fn cell_count(self) -> usize {
            self.counts.element_product() as usize
        }

        /// The image of `position` that is in the box.
        pub fn wrap(self, position: Vec3) -> Vec3 {
            (position * self.side.recip()).floor().mul_add(Vec3::splat(-self.side), position)
        }

        pub fn cell_of(self, position: Vec3) -> IVec3 {
            // Rounding can leave a position on the far wall.
            (position * self.cells_per_length).as_ivec3().min(self.counts - 1)
        }

        /// Cells are numbered along x first.
        pub fn number(self, cell: IVec3) -> u32 {
            ((cell.z * self.counts.y + cell.y) * self.counts.x + cell.x) as u32
        }
    }

    /// Which copy of the box a cell is in, along an axis of `count` cells: -1, 0 or 1.
    fn image_of(cell: i32, count: i32) -> i32 {
        i32::from(cell >= count) - i32::from(cell < 0)
    }

    /// The particles in the order of their cells. Those of cell `c` are from `starts[c]` up to `starts[c + 1]`.
    pub struct CellList<'a> {
        pub space: Space,
        pub particles: &'a [Particle],
        pub starts: &'a [u32],
    }

    impl CellList<'_> {
        /// Calls `visit` for each particle within the cutoff of particle `i`, with the vector from it and
        /// the square of that vector's length.
        ///
        /// Nine rows of cells have them all. A row that crosses a wall is two runs of particles. In a box of
        /// two rows the same cells come up twice, but as different images, so nothing counts twice.
        pub fn for_each_neighbour(&self, i: usize, mut visit: impl FnMut(Vec3, f32)) {
            let (Self { space, particles, starts }, own) = (self, self.particles[i]);
            let (home, counts) = (space.cell_of(own.position), space.counts);
            let (left, right) = (home.x - SLICES, home.x + SLICES);
            for image_x in image_of(left, counts.x)..=image_of(right, counts.x) {
                #[unroll(1)]
                for row in 0..9 {
                    let (y, z) = (home.y + row % 3 - 1, home.z + row / 3 - 1);
                    let image = ivec3(image_x, image_of(y, counts.y), image_of(z, counts.z));
                    let first = (ivec3(left, y, z) - image * counts).max(IVec3::ZERO);
                    let last = (ivec3(right, y, z) - image * counts).min(counts - 1);
                    let start = starts[space.number(first) as usize] as usize;
                    let end = starts[space.number(last) as usize + 1] as usize;

                    let centre = image.as_vec3().mul_add(Vec3::splat(-space.side), own.position);
                    for &other in &particles[start..end] {
                        let gap = centre - other.position;
                        let r2 = gap.x.mul_add(gap.x, gap.y.mul_add(gap.y, gap.z * gap.z));
                        if r2 < CUTOFF * CUTOFF && other.id != own.id {
                            visit(gap, r2);
                        }
                    }
                }
            }
        }
    }

    /// Puts the particles in their sorted order, so that threads side by side read the same neighbours.
    #[kernel(block = 256)]
    pub fn reorder(unsorted: &[Particle], order: &[u32], sorted: &mut [Particle]) {
        for (i, particle) in grid::each(sorted) {
            *particle = unsorted[order[i] as usize];
        }
    }

    /// Finds where each cell starts, from the sorted cell numbers of the particles.
    #[kernel(block = 256)]
    pub fn find_starts(keys: &[u32], starts: &mut [u32]) {
        for (cell, start) in grid::each(starts) {
            *start = keys.partition_point(|&key| key < cell as u32) as u32;
        }
    }
}

/// The two halves of a step of velocity Verlet, and the energy.
#[kernels(uses(cells))]
pub mod motion {
    use cudarun::device::approx;
    use cudarun::glam::{Vec3, Vec3A};
    use cudarun::prelude::*;

    use super::cells::{CUTOFF, CellList, Particle, Space};

    /// The Lennard-Jones potential, for the square of a distance.
    fn potential(r2: f32) -> f32 {
        let inverse6 = approx::recip(r2 * r2 * r2);
        4.0 * inverse6 * (inverse6 - 1.0)
    }

    /// Its force, over the distance.
    fn repulsion(r2: f32) -> f32 {
        let inverse2 = approx::recip(r2);
        let inverse6 = inverse2 * inverse2 * inverse2;
        inverse2 * inverse6 * inverse6.mul_add(48.0, -24.0)
    }

    /// Three normal numbers. They depend on nothing else, such as the thread that asks.
    pub fn noise(seed: u64, id: u32, step: u64) -> Vec3A {
        let mut random = Philox::new(seed, id.into());
        random.skip(4 * step);
        let (x, y) = random.normal_pair();
        Vec3A::new(x, y, random.normal())
    }

    /// A Langevin thermostat. In each step friction leaves `kept` of a velocity, and noise of size `spread` is added.
    #[derive(Clone, Copy)]
    pub struct Thermostat {
        pub kept: f32,
        pub spread: f32,
        pub seed: u64,
    }

    /// A graph replays the same arguments each time, so the step's number is kept on the device.
    #[kernel]
    pub fn count(step: &mut u64) {
        *step += 1;
    }

    /// The particles after they have moved, and what sorts them.
    pub struct Moved<'a> {
        pub particles: &'a mut [Particle],
        pub velocities: &'a mut [Vec3A],
        pub keys: &'a mut [u32],
        pub order: &'a mut [u32],
    }

    /// Gives each particle half a kick, and moves it. A thermostat acts half way along, as in the BAOAB scheme.
    #[kernel(block = 256)]
    pub fn drift(
        (space, dt): (Space, f32),
        thermostat: Option<(Thermostat, &u64)>,
        particles: &[Particle],
        velocities: &[Vec3A],
        forces: &[Vec3A],
        moved: Moved,
    ) {
        let outputs = (moved.particles, moved.velocities, moved.keys, moved.order);
        for (i, (particle, velocity, key, index)) in grid::each(outputs) {
            let (Particle { position, id }, half) = (particles[i], Vec3A::splat(dt / 2.0));
            let before = forces[i].mul_add(half, velocities[i]);
            let after = match thermostat {
                Some((bath, &step)) => {
                    before * bath.kept + noise(bath.seed, id, step) * bath.spread
                }
                None => before,
            };
            let position = space.wrap((before + after).mul_add(half, position.into()).into());
            (*particle, *velocity) = (Particle { position, id }, after);
            (*key, *index) = (space.number(space.cell_of(position)), i as u32);
        }
    }

    /// Adds up the force on each particle, and gives it the other half of its kick.
    #[kernel(block = 128)]
    pub fn kick(
        dt: f32,
        list: CellList,
        unsorted_velocities: &[Vec3A],
        order: &[u32],
        velocities: &mut [Vec3A],
        forces: &mut [Vec3A],
    ) {
        for (i, (velocity, force)) in grid::each((velocities, forces)) {
            let mut sum = Vec3::ZERO;
            list.for_each_neighbour(i, |gap, r2| {
                sum = gap.mul_add(Vec3::splat(repulsion(r2)), sum)
            });
            let (sum, before) = (Vec3A::from(sum), unsorted_velocities[order[i] as usize]);
            let after = sum.mul_add(Vec3A::splat(dt / 2.0), before);
            // A thread that panics stores nothing. So no NaN gets out, to crowd the particles into one cell.
            assert!(
                (after * dt).length_squared() < 0.25,
                "a particle would move over half its diameter in one step"
            );
            (*velocity, *force) = (after, sum);
        }
    }

    /// Gives each particle's energies. The potential is shifted, so that it has no jump at the cutoff.
    #[kernel(block = 128)]
    pub fn measure(list: CellList, velocities: &[Vec3A], kinetic: &mut [f64], pairs: &mut [f64]) {
        for (i, (kinetic, pairs)) in grid::each((kinetic, pairs)) {
            let (shift, mut sum) = (potential(CUTOFF * CUTOFF), 0.0);
            list.for_each_neighbour(i, |_, r2| sum += potential(r2) - shift);
            // Each of a pair's particles takes half of its energy.
            *pairs = f64::from(sum / 2.0);
            *kinetic = f64::from(velocities[i].length_squared() / 2.0);
        }
    }
}
