//! Drafts tokens for speculative decoding: what followed the longest earlier match of a text's end.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const LONGEST: usize = 6;
    const DRAFT: usize = 8;

    #[kernel(block = 256)]
    pub fn draft_lookup(starts: &[u32], tokens: &[u32], drafts: &mut [[u32; DRAFT]]) {
        let (request, t) = (block::idx().x as usize, thread::idx().x as usize);
        let text = &tokens[starts[request] as usize..starts[request + 1] as usize];
        let best = (t + 1..text.len())
            .step_by(256)
            .map(|end| {
                let pairs = text[..end].iter().rev().zip(text.iter().rev());
                let len = pairs.take(LONGEST).take_while(|(a, b)| a == b).count();
                (len as u32) << 24 | end as u32
            })
            .max();
        let best = block::max(best.unwrap_or(0));
        if t < DRAFT {
            let next = text.get((best & 0xff_ffff) as usize + t).filter(|_| best >> 24 >= 2);
            drafts[request][t] = next.copied().unwrap_or(u32::MAX);
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let (requests, least) = bench.size((3usize, 200usize), (8192, 4000));
    let (starts, len) = bench.offsets(requests, |random| least + random.below(2 * least))?;
    let tokens = bench.repeating(len, |random| (random.below(6) * random.below(6)) as u32)?;
    let mut drafts = bench.zeros(requests)?;
    pair!(bench, grid(requests, 256), draft_lookup(&starts, &tokens, &mut drafts), [], Exact)
}
