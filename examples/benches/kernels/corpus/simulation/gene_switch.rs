//! Gillespie's exact simulation of two genes that repress each other. A thread has a cell.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const CHANGES: [[i32; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];

    struct Xorshift(u32);

    impl Xorshift {
        fn uniform(&mut self) -> f32 {
            self.0 ^= self.0 << 13;
            self.0 ^= self.0 >> 17;
            self.0 ^= self.0 << 5;
            ((self.0 >> 8) + 1) as f32 / 16_777_216.0
        }
    }

    #[kernel]
    pub fn gene_switch(duration: f32, strength: f32, seeds: &[u32], proteins: &mut [[i32; 2]]) {
        let i = thread::index();
        let Some(&seed) = seeds.get(i) else { return };
        let (mut random, mut counts, mut time) = (Xorshift(seed), [5, 5], 0.0);
        loop {
            let [a, b] = counts.map(|count: i32| count as f32);
            let rates = [strength / b.mul_add(b, 1.0), strength / a.mul_add(a, 1.0), a, b];
            let total: f32 = rates.iter().sum();
            time -= random.uniform().ln() / total;
            if time > duration {
                break;
            }
            let (target, mut sum) = (random.uniform() * total, 0.0);
            let reaction = rates.iter().position(|rate| {
                sum += rate;
                sum >= target
            });
            for (count, change) in counts.iter_mut().zip(CHANGES[reaction.unwrap_or(3)]) {
                *count += change;
            }
        }
        proteins[i] = counts;
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (n, duration) = bench.size((60usize, 1.0f32), (1 << 19, 5.0));
    let seeds = bench.repeating(n, |random| random.bits() as u32 | 1)?;
    let mut proteins = bench.zeros(n)?;
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        gene_switch(duration, 20.0f32, &seeds, &mut proteins),
        [n],
        Mostly(0.0)
    )
}
