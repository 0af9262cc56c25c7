//! The likelihoods of the ten diploid genotypes at each site, from its pile of bases, and the best call.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const GENOTYPES: [(u8, u8); 10] =
        [(0, 0), (0, 1), (0, 2), (0, 3), (1, 1), (1, 2), (1, 3), (2, 2), (2, 3), (3, 3)];

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C, align(4))]
    pub struct Call {
        pub genotype: u8,
        pub quality: u8,
        pub depth: u16,
    }

    /// A read has its base in two bits, under its quality. `costs` is by quality, and then by how many alleles match.
    #[kernel]
    pub fn genotype_calls(
        least_quality: u32,
        costs: &[[f32; 3]],
        starts: &[u32],
        reads: &[u8],
        calls: &mut [Call],
    ) {
        let site = thread::index();
        let Some(call) = calls.get_mut(site) else { return };
        let pile = reads[starts[site] as usize..starts[site + 1] as usize]
            .iter()
            .map(|read| (read & 3, read >> 2));
        let (mut totals, mut depth) = ([0.0f32; 10], 0u16);
        for (base, quality) in pile.filter(|&(_, quality)| u32::from(quality) >= least_quality) {
            let [neither, one, both] = costs[usize::from(quality)];
            for (total, (a, b)) in totals.iter_mut().zip(GENOTYPES) {
                *total += match (a == base, b == base) {
                    (true, true) => both,
                    (false, false) => neither,
                    _ => one,
                };
            }
            depth += 1;
        }
        let (mut best, mut second, mut genotype) = (f32::MAX, f32::MAX, 0);
        for (k, &total) in totals.iter().enumerate() {
            if total < best {
                (second, best, genotype) = (best, total, k as u8);
            } else {
                second = second.min(total);
            }
        }
        *call = Call { genotype, quality: (second - best).min(99.0) as u8, depth };
    }
}

pub fn setup(bench: &Bench) -> Made {
    let sites = bench.size(100usize, 1 << 21);
    let costs = bench.table(64, |quality, _| {
        let error = 10f32.powf(-0.1 * quality as f32).min(0.75);
        [error / 3.0, 0.5 - error / 3.0, 1.0 - error].map(|chance| -10.0 * chance.log10())
    })?;
    let (starts, len) = bench.offsets(sites, |random| 20 + random.below(60))?;
    let reads = bench.repeating(len, |random| {
        (random.below(42) as u8) << 2 | random.pick(&[0u8, 0, 0, 2, 2, 1, 3])
    })?;
    let mut calls = bench.zeros(sites)?;
    pair!(
        bench,
        grid(sites.div_ceil(256), 256),
        genotype_calls(10u32, &costs, &starts, &reads, &mut calls),
        [sites],
        Exact
    )
}
