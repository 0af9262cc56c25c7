//! The cross sections that each neutron meets in its material, interpolated from each nuclide's table in `f64`.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Point {
        pub energy: f64,
        pub sections: [f64; 5],
    }

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Ingredient {
        pub nuclide: u32,
        pub density: f32,
    }

    fn interpolate(table: &[Point], energy: f64) -> [f64; 5] {
        let above = table.partition_point(|point| point.energy <= energy).clamp(1, table.len() - 1);
        let (low, high) = (&table[above - 1], &table[above]);
        let share = (energy - low.energy) / (high.energy - low.energy);
        core::array::from_fn(|k| low.sections[k] + share * (high.sections[k] - low.sections[k]))
    }

    #[kernel]
    pub fn cross_sections(
        points: usize,
        tables: &[Point],
        starts: &[u32],
        ingredients: &[Ingredient],
        materials: &[u8],
        energies: &[f64],
        totals: &mut [[f64; 5]],
    ) {
        let i = thread::index();
        let Some(&energy) = energies.get(i) else { return };
        let material = usize::from(materials[i]);
        let mut total = [0.0; 5];
        for part in &ingredients[starts[material] as usize..starts[material + 1] as usize] {
            let table = &tables[part.nuclide as usize * points..][..points];
            for (sum, section) in total.iter_mut().zip(interpolate(table, energy)) {
                *sum += f64::from(part.density) * section;
            }
        }
        totals[i] = total;
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (nuclides, points, n) = bench.size((5usize, 20usize, 100usize), (68, 1500, 1 << 19));
    let tables = bench.table(nuclides * points, |at, random| device::Point {
        energy: ((at % points) as f64 + f64::from(random.between(0.0, 0.9))) / points as f64,
        sections: [(); 5].map(|()| random.between(0.0, 1.0).into()),
    })?;
    let (starts, len) = bench.offsets(12, |random| 4 + random.below(20))?;
    let ingredients = bench.input(len, |random| device::Ingredient {
        nuclide: random.below(nuclides) as u32,
        density: random.between(0.1, 1.0),
    })?;
    let materials = bench.repeating(n, |random| random.below(12) as u8)?;
    let energies = bench.repeating(n, |random| f64::from(random.between(0.0, 1.0)))?;
    let mut totals = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        cross_sections(points, &tables, &starts, &ingredients, &materials, &energies, &mut totals),
        [n],
        Within(1e-12)
    )
}
