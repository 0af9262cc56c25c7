//! A round of Jones and Plassmann's colouring: a vertex that outranks its uncoloured neighbours takes the least free colour.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    fn rank(vertex: u32) -> (u32, u32) {
        let mixed = (vertex ^ vertex >> 16).wrapping_mul(0x7feb_352d);
        ((mixed ^ mixed >> 15).wrapping_mul(0x846c_a68b), vertex)
    }

    /// Colours are from 1 to 64, and 0 is none.
    fn choose(vertex: u32, neighbours: &[u32], colours: &[u8]) -> Option<u8> {
        let mut used = 0u64;
        for &other in neighbours {
            match colours[other as usize] {
                0 if rank(other) > rank(vertex) => return None,
                0 => {}
                colour => used |= 1 << (colour - 1),
            }
        }
        Some((!used).trailing_zeros() as u8 + 1)
    }

    #[kernel(block = 256)]
    pub fn greedy_colouring(
        starts: &[u32],
        edges: &[u32],
        colours: &[u8],
        next: &mut [u8],
        waiting: &mut [u32],
    ) {
        let v = thread::index();
        let mut is_waiting = false;
        if let Some(&old) = colours.get(v) {
            let new = if old == 0 {
                choose(v as u32, &edges[starts[v] as usize..starts[v + 1] as usize], colours)
            } else {
                Some(old)
            };
            next[v] = new.unwrap_or(0);
            is_waiting = new.is_none();
        }
        let count = warp::ballot(is_waiting).count_ones();
        if warp::lane() == 0 && count > 0 {
            atomic::add(&mut waiting[v / 256], count);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let n = bench.size(300usize, 1 << 21);
    let (starts, len) = bench.offsets(n, |random| 4 + random.below(56))?;
    let edges = bench.repeating(len, |random| random.below(n) as u32)?;
    let colours = bench
        .repeating(n, |random| if random.below(3) == 0 { 0 } else { 1 + random.below(12) as u8 })?;
    let (mut next, mut waiting) = (bench.zeros(n)?, bench.zeros(n.div_ceil(256))?);
    pair!(
        bench,
        grid(n.div_ceil(256), 256),
        greedy_colouring(&starts, &edges, &colours, &mut next, &mut waiting),
        [n],
        Exact
    )
}
