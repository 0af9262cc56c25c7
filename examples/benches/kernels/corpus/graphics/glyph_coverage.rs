//! Covers each pixel of a glyph's cell by the winding number of its quadratic curves, with smooth edges.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Curve {
        pub points: [F32x2; 3],
    }

    impl Curve {
        /// What the curve adds to the winding number along a ray to the right.
        fn winding(&self, from: F32x2) -> f32 {
            let [start, control, end] = self.points.map(|point| point - from);
            let heights = [start.y, control.y, end.y];
            if heights.iter().all(|&y| y > 0.0) || heights.iter().all(|&y| y < 0.0) {
                return 0.0;
            }
            let (a, b) = (start - control * 2.0 + end, start - control);
            let Some((down, up)) = roots(a.y, b.y, start.y) else { return 0.0 };
            let cover = |t: f32| {
                if (0.0..1.0).contains(&t) {
                    ((a.x * t - 2.0 * b.x) * t + start.x + 0.5).clamp(0.0, 1.0)
                } else {
                    0.0
                }
            };
            cover(down) - cover(up)
        }
    }

    /// Solves `a t² - 2 b t + c = 0`.
    fn roots(a: f32, b: f32, c: f32) -> Option<(f32, f32)> {
        if a.abs() < 1e-3 {
            let t = c / (2.0 * b);
            return Some(if b > 0.0 { (t, -1.0) } else { (-1.0, t) });
        }
        let square = b * b - a * c;
        if square <= 0.0 {
            return None;
        }
        Some(((b - square.sqrt()) / a, (b + square.sqrt()) / a))
    }

    #[kernel(block = (32, 8))]
    pub fn glyph_coverage(starts: &[u32], curves: &[Curve], atlas: &mut [[[f32; 32]; 32]]) {
        let (glyph, x) = (block::idx().x as usize, thread::idx().x as usize);
        let outline = &curves[starts[glyph] as usize..starts[glyph + 1] as usize];
        for y in (thread::idx().y as usize..32).step_by(8) {
            let centre = F32x2::new(x as f32 + 0.5, y as f32 + 0.5);
            let winding: f32 = outline.iter().map(|curve| curve.winding(centre)).sum();
            atlas[glyph][y][x] = winding.abs().min(1.0);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let glyphs = bench.size(2usize, 8192);
    let (starts, len) = bench.offsets(glyphs, |random| 8 + random.below(32))?;
    let curves = bench.repeating(len, |random| {
        let [x, y] = [(); 2].map(|()| random.between(6.0, 26.0));
        device::Curve {
            points: [(); 3]
                .map(|()| F32x2::new(x + 6.0 * random.signed(), y + 6.0 * random.signed())),
        }
    })?;
    let mut atlas = bench.zeros(glyphs)?;
    pair!(
        bench,
        grid(glyphs, (32, 8)),
        glyph_coverage(&starts, &curves, &mut atlas),
        [],
        Mostly(1e-3)
    )
}
