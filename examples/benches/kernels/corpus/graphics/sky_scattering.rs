//! The sky's colour by single scattering, for each height of the view and of the sun. Lengths are in kilometres.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const GROUND: f32 = 6360.0;
    const TOP: f32 = 6420.0;
    const AIR: [f32; 3] = [0.0058, 0.0135, 0.0331];
    const HAZE: f32 = 0.021;

    struct Ray {
        radius: f32,
        rise: f32,
    }

    impl Ray {
        /// The length of each of `count` steps to the top of the air.
        fn step(&self, count: u32) -> f32 {
            let along = self.radius * self.rise;
            (along.mul_add(along, (TOP - self.radius) * (TOP + self.radius)).sqrt() - along)
                / count as f32
        }

        /// The radii at the middles of the steps.
        fn march(&self, step: f32, count: u32) -> impl Iterator<Item = f32> {
            let (radius, along) = (self.radius, self.radius * self.rise);
            (0..count).map(move |k| {
                let t = (k as f32 + 0.5) * step;
                t.mul_add(along.mul_add(2.0, t), radius * radius).sqrt()
            })
        }
    }

    fn densities(radius: f32) -> (f32, f32) {
        (((GROUND - radius) * 0.125).exp(), ((GROUND - radius) * 0.833).exp())
    }

    #[kernel(block = (16, 16))]
    pub fn sky_scattering(side: u32, steps: u32, colours: &mut [[f32; 3]]) {
        let x = block::idx().x * 16 + thread::idx().x;
        let y = block::idx().y * 16 + thread::idx().y;
        if x >= side || y >= side {
            return;
        }
        let [view, sun] = [x, y].map(|c| (c as f32 + 0.5) / side as f32);
        let ray = Ray { radius: GROUND + 0.5, rise: view };
        let step = ray.step(steps);
        let (mut depth, mut colour) = ((0.0f32, 0.0f32), [0.0f32; 3]);
        for radius in ray.march(step, steps) {
            let (air, haze) = densities(radius);
            depth = (air.mul_add(step, depth.0), haze.mul_add(step, depth.1));
            let sunward = Ray { radius, rise: sun };
            let stride = sunward.step(8);
            let total = sunward.march(stride, 8).map(densities).fold(depth, |sum, part| {
                (part.0.mul_add(stride, sum.0), part.1.mul_add(stride, sum.1))
            });
            for (level, scatter) in colour.iter_mut().zip(AIR) {
                let clear = (-scatter.mul_add(total.0, HAZE * total.1)).exp();
                *level = clear.mul_add(scatter.mul_add(air, HAZE * haze), *level);
            }
        }
        colours[(y * side + x) as usize] = colour.map(|level| level * step);
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (side, steps) = bench.size((9usize, 4u32), (1024, 24));
    let mut colours = bench.zeros(side * side)?;
    pair!(
        bench,
        grid((side.div_ceil(16), side.div_ceil(16)), (16, 16)),
        sky_scattering(side as u32, steps, &mut colours),
        [],
        Within(5e-3)
    )
}
