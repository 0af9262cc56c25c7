//! Where each satellite is over the turning Earth, from its elements, by Newton's method on Kepler's equation.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    use std::f64::consts::TAU;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Orbit {
        pub axis: f64,
        pub eccentricity: f64,
        pub inclination: f64,
        pub node: f64,
        pub perigee: f64,
        pub anomaly: f64,
    }

    fn eccentric_anomaly(mean: f64, e: f64) -> f64 {
        let mut anomaly = mean + e * mean.sin();
        for _ in 0..12 {
            let (sin, cos) = anomaly.sin_cos();
            let change = (anomaly - e * sin - mean) / (1.0 - e * cos);
            anomaly -= change;
            if change.abs() < 1e-12 {
                break;
            }
        }
        anomaly
    }

    fn turn((x, y): (f64, f64), angle: f64) -> (f64, f64) {
        let (sin, cos) = angle.sin_cos();
        (x * cos - y * sin, x * sin + y * cos)
    }

    /// A place is a latitude, a longitude and a height in thousands of kilometres.
    #[kernel(block = 128)]
    pub fn kepler_orbits(seconds: f64, orbits: &[Orbit], places: &mut [[f64; 3]]) {
        let Some(orbit) = orbits.get(thread::index()) else { return };
        let (a, e) = (orbit.axis, orbit.eccentricity);
        let mean = orbit.anomaly + seconds * (398_600.441_8 / a.powi(3)).sqrt();
        let (sin, cos) = eccentric_anomaly(mean - TAU * (mean / TAU).floor(), e).sin_cos();
        let (x, y) = turn((a * (cos - e), a * (1.0 - e * e).sqrt() * sin), orbit.perigee);
        let (rise, run) = orbit.inclination.sin_cos();
        let (z, (x, y)) = (y * rise, turn((x, y * run), orbit.node - 7.292_115e-5 * seconds));
        places[thread::index()] =
            [z.atan2(x.hypot(y)), y.atan2(x), (a * (1.0 - e * cos) - 6371.0) * 1e-3];
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(70usize, 1 << 22);
    let orbits = bench.repeating(n, |random| {
        let [inclination, node, perigee, anomaly] =
            [(); 4].map(|()| random.between(0.0, 3.0).into());
        let (axis, eccentricity) =
            (random.between(2e4, 4e4).into(), random.between(0.0, 0.6).into());
        device::Orbit { axis, eccentricity, inclination, node, perigee, anomaly }
    })?;
    let mut places = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(128), 128),
        kepler_orbits(86_400.0f64, &orbits, &mut places),
        [n],
        Within(1e-9)
    )
}
