//! Weighted random walks with restarts, which choose each edge from an alias table.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Alias {
        pub threshold: f32,
        pub own: u32,
        pub other: u32,
    }

    struct Pcg(u64);

    impl Pcg {
        fn next(&mut self) -> u32 {
            let old = self.0;
            self.0 =
                old.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            ((((old >> 18) ^ old) >> 27) as u32).rotate_right((old >> 59) as u32)
        }

        fn unit(&mut self) -> f32 {
            (self.next() >> 8) as f32 / (1 << 24) as f32
        }

        fn choose<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
            items.get(((u64::from(self.next()) * items.len() as u64) >> 32) as usize)
        }
    }

    #[kernel]
    pub fn random_walk(
        walkers: usize,
        steps: usize,
        restart: f32,
        offsets: &[u32],
        edges: &[Alias],
        paths: &mut [u32],
    ) {
        let walker = thread::index();
        if walker >= walkers {
            return;
        }
        let mut random = Pcg((walker as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let home = (walker % (offsets.len() - 1)) as u32;
        let mut at = home;
        for step in 0..steps {
            let out = &edges[offsets[at as usize] as usize..offsets[at as usize + 1] as usize];
            at = match random.choose(out) {
                Some(edge) if random.unit() >= restart => {
                    if random.unit() < edge.threshold {
                        edge.own
                    } else {
                        edge.other
                    }
                }
                _ => home,
            };
            paths[step * walkers + walker] = at;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (vertices, walkers, steps) =
        bench.size((40usize, 100usize, 8usize), (100_000, 1 << 19, 32));
    let (offsets, count) = bench.offsets(vertices, |random| random.below(20))?;
    let edges = bench.repeating(count, |random| device::Alias {
        threshold: random.between(0.0, 1.0),
        own: random.below(vertices) as u32,
        other: random.below(vertices) as u32,
    })?;
    let mut paths = bench.zeros(walkers * steps)?;
    pair!(
        bench,
        grid(walkers.div_ceil(256), 256),
        random_walk(walkers, steps, 0.15f32, &offsets, &edges, &mut paths),
        [vertices],
        Exact
    )
}
