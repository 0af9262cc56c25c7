//! Draws small triangles into a visibility buffer, which keeps each pixel's least depth and its triangle.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    /// In sixteenths of a pixel.
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Vertex {
        pub x: i32,
        pub y: i32,
        pub z: f32,
    }

    fn edge(a: &Vertex, b: &Vertex, x: i32, y: i32) -> i32 {
        (b.x - a.x) * (y - a.y) - (b.y - a.y) * (x - a.x)
    }

    #[kernel]
    pub fn rasterise(width: i32, height: i32, triangles: &[[Vertex; 3]], pixels: &mut [u64]) {
        let id = thread::index();
        let Some([a, b, c]) = triangles.get(id) else { return };
        let area = edge(a, b, c.x, c.y);
        if area <= 0 {
            return;
        }
        let span = |p: i32, q: i32, r: i32, size: i32| {
            (p.min(q).min(r) >> 4).max(0)..=(p.max(q).max(r) >> 4).min(size - 1)
        };
        let inverse = 1.0 / area as f32;
        for y in span(a.y, b.y, c.y, height) {
            for x in span(a.x, b.x, c.x, width) {
                let (px, py) = (x * 16 + 8, y * 16 + 8);
                let w = [edge(b, c, px, py), edge(c, a, px, py), edge(a, b, px, py)];
                if w.iter().all(|&side| side >= 0) {
                    let z = (w[2] as f32)
                        .mul_add(c.z, (w[1] as f32).mul_add(b.z, w[0] as f32 * a.z))
                        * inverse;
                    atomic::min(
                        &mut pixels[(y * width + x) as usize],
                        (z.to_bits() as u64) << 32 | id as u64,
                    );
                }
            }
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, width, height) = bench.size((150usize, 40, 30), (1 << 21, 1920, 1080));
    let triangles = bench.repeating(n, |random| {
        let (x, y) = (random.below(width * 16) as i32 - 80, random.below(height * 16) as i32 - 80);
        [(); 3].map(|()| device::Vertex {
            x: x + random.below(160) as i32,
            y: y + random.below(160) as i32,
            z: random.between(0.1, 1.0),
        })
    })?;
    let mut pixels = bench.gpu.filled(width * height, u64::MAX)?;
    pair!(
        bench,
        grid(n.div_ceil(128), 128),
        rasterise(width as i32, height as i32, &triangles, &mut pixels),
        [n],
        Exact
    )
}
