//! The nearest sphere along each ray, by a walk of a bounding volume hierarchy with a stack.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use core::ops::{Mul, Sub};
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Vec3(pub f32, pub f32, pub f32);

    impl Sub for Vec3 {
        type Output = Self;

        fn sub(self, o: Self) -> Self {
            Self(self.0 - o.0, self.1 - o.1, self.2 - o.2)
        }
    }

    impl Mul for Vec3 {
        type Output = Self;

        fn mul(self, o: Self) -> Self {
            Self(self.0 * o.0, self.1 * o.1, self.2 * o.2)
        }
    }

    impl Vec3 {
        fn dot(self, o: Self) -> f32 {
            self.2.mul_add(o.2, self.1.mul_add(o.1, self.0 * o.0))
        }
    }

    /// A leaf has `count` spheres from `first` on. Any other node has its two children there.
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(16))]
    pub struct Node {
        pub low: Vec3,
        pub first: u32,
        pub high: Vec3,
        pub count: u32,
    }

    fn hits_box(node: &Node, origin: Vec3, inverse: Vec3, limit: f32) -> bool {
        let (a, b) = ((node.low - origin) * inverse, (node.high - origin) * inverse);
        let near = a.0.min(b.0).max(a.1.min(b.1)).max(a.2.min(b.2));
        let far = a.0.max(b.0).min(a.1.max(b.1)).min(a.2.max(b.2));
        near.max(0.0) <= far.min(limit)
    }

    fn hit_sphere(sphere: F32x4, origin: Vec3, direction: Vec3) -> Option<f32> {
        let to = Vec3(sphere.x, sphere.y, sphere.z) - origin;
        let along = to.dot(direction);
        let square = along.mul_add(along, sphere.w.mul_add(sphere.w, -to.dot(to)));
        if square < 0.0 { None } else { Some(along - square.sqrt()) }
    }

    #[kernel(block = 128)]
    pub fn bvh_trace(
        origin: Vec3,
        directions: &[Vec3],
        nodes: &[Node],
        spheres: &[F32x4],
        hits: &mut [u32],
    ) {
        let i = thread::index();
        let Some(&direction) = directions.get(i) else { return };
        let inverse = Vec3(1.0 / direction.0, 1.0 / direction.1, 1.0 / direction.2);
        let (mut stack, mut depth) = ([0u32; 32], 1);
        let (mut nearest, mut hit) = (f32::MAX, u32::MAX);
        while depth > 0 {
            depth -= 1;
            let node = nodes[stack[depth] as usize];
            if !hits_box(&node, origin, inverse, nearest) {
                continue;
            }
            if node.count == 0 {
                stack[depth] = node.first + 1;
                stack[depth + 1] = node.first;
                depth += 2;
            }
            for s in node.first..node.first + node.count {
                match hit_sphere(spheres[s as usize], origin, direction) {
                    Some(t) if t > 0.0 && t < nearest => (nearest, hit) = (t, s),
                    _ => {}
                }
            }
        }
        hits[i] = hit;
    }
}

use device::Vec3;

impl Plain for Vec3 {}

pub fn setup(bench: &Bench) -> Made {
    let (side, levels) = bench.size((14usize, 4), (2048, 12));
    // A complete tree, which halves the unit cube along each axis in turn, with two spheres in each leaf.
    let (inner, mut boxes) = ((1 << levels) - 1, vec![([0.0f32; 3], [1.0f32; 3])]);
    for parent in 0..inner {
        let (axis, (low, high)) = ((parent + 1usize).ilog2() as usize % 3, boxes[parent]);
        let (mut left, mut right, middle) = (high, low, (low[axis] + high[axis]) / 2.0);
        (left[axis], right[axis]) = (middle, middle);
        boxes.extend([(low, left), (right, high)]);
    }
    let nodes = bench.table(boxes.len(), |i, _| {
        let [low, high] = [boxes[i].0, boxes[i].1].map(|[x, y, z]| Vec3(x, y, z));
        let (first, count) = if i < inner { (2 * i + 1, 0) } else { (2 * (i - inner), 2) };
        device::Node { low, first: first as u32, high, count }
    })?;
    let spheres = bench.table(2 * (inner + 1), |i, random| {
        let (low, high) = boxes[inner + i / 2];
        let radius = (high[0] - low[0]) / 5.0;
        let [x, y, z] = [0, 1, 2].map(|k| random.between(low[k] + radius, high[k] - radius));
        F32x4::new(x, y, z, radius)
    })?;
    let (n, mut pixel) = (side * side, 0);
    let directions = bench.repeating(n, |_| {
        pixel += 1;
        let width = side.min(128);
        let [x, y] =
            [pixel % width, pixel / width].map(|at| (at as f32 + 0.5) / width as f32 - 0.5);
        let length = (x * x + y * y + 2.25).sqrt();
        Vec3(x / length, y / length, 1.5 / length)
    })?;
    let (origin, mut hits) = (Vec3(0.5, 0.5, -1.0), bench.zeros(n)?);
    pair!(
        bench,
        grid(n.div_ceil(128), 128),
        bvh_trace(origin, &directions, &nodes, &spheres, &mut hits),
        [n],
        Mostly(0.0)
    )
}
