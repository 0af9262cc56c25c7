//! The area that each pair of rotated boxes shares, by Sutherland and Hodgman's clipping.

use cudarun_tests::random::Random;

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Rotated {
        pub x: f32,
        pub y: f32,
        pub half_width: f32,
        pub half_height: f32,
        pub angle: f32,
    }

    impl Rotated {
        fn corners(&self) -> [F32x2; 4] {
            let (sin, cos) = self.angle.sin_cos();
            let (u, v) =
                (F32x2::new(cos, sin) * self.half_width, F32x2::new(-sin, cos) * self.half_height);
            [u + v, v - u, -u - v, u - v].map(|offset| F32x2::new(self.x, self.y) + offset)
        }
    }

    #[derive(Default)]
    struct Polygon {
        points: [F32x2; 10],
        len: usize,
    }

    impl Polygon {
        fn push(&mut self, point: F32x2) {
            self.points[self.len] = point;
            self.len += 1;
        }

        fn edge(&self, k: usize) -> (F32x2, F32x2) {
            (self.points[k], self.points[if k + 1 == self.len { 0 } else { k + 1 }])
        }
    }

    fn cross(a: F32x2, b: F32x2) -> f32 {
        a.x.mul_add(b.y, -a.y * b.x)
    }

    #[kernel(block = 128)]
    pub fn clip_area(first: &[Rotated], second: &[Rotated], areas: &mut [f32]) {
        let (i, j) = (block::idx().y as usize, thread::index());
        if j >= second.len() {
            return;
        }
        let (mut polygon, window) = (Polygon::default(), second[j].corners());
        for corner in first[i].corners() {
            polygon.push(corner);
        }
        for side in 0..4 {
            let (from, along) = (window[side], window[(side + 1) % 4] - window[side]);
            let mut clipped = Polygon::default();
            for (p, q) in (0..polygon.len).map(|k| polygon.edge(k)) {
                let (s, t) = (cross(along, p - from), cross(along, q - from));
                if s >= 0.0 {
                    clipped.push(p);
                }
                if (s >= 0.0) != (t >= 0.0) {
                    clipped.push(p + (q - p) * (s / (s - t)));
                }
            }
            polygon = clipped;
        }
        let twice: f32 = (0..polygon.len).map(|k| polygon.edge(k)).map(|(p, q)| cross(p, q)).sum();
        areas[i * second.len() + j] = twice.abs() / 2.0;
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (m, n) = bench.size((3usize, 50usize), (2048, 2048));
    let rotated = |random: &mut Random| device::Rotated {
        x: random.signed(),
        y: random.signed(),
        half_width: random.between(0.3, 1.0),
        half_height: random.between(0.3, 1.0),
        angle: 3.0 * random.signed(),
    };
    let (first, second, mut areas) =
        (bench.input(m, rotated)?, bench.input(n, rotated)?, bench.zeros(m * n)?);
    pair!(
        bench,
        grid((n.div_ceil(128), m), 128),
        clip_area(&first, &second, &mut areas),
        [n],
        Within(1e-4)
    )
}
