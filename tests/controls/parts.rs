//! Collectives within a part of a warp.

use cudarun::Result;
use cudarun::prelude::*;

use crate::ptx;

#[kernels]
mod parts {
    pub fn value(thread: usize) -> u32 {
        (thread * thread % 23) as u32 + 1
    }

    fn everything<const N: usize>(own: u32) -> [u32; 14] {
        let part = warp::part::<N>();
        part.sync();
        [
            part.lane(),
            part.ballot(own % 2 == 0),
            part.any(own == 5).into(),
            part.all(own > 2).into(),
            part.shuffle(own, 3),
            part.shuffle_up(own, 1),
            part.shuffle_down(own, 2),
            part.shuffle_xor(own, 5),
            part.sum(own),
            part.min(own),
            part.max(own),
            part.scan((own, own), |a, b| (a.0, a.1 + b.1)).0,
            part.prefix_sum(own),
            part.prefix_sum(own as f32) as u32,
        ]
    }

    #[kernel(N = [1, 4, 16, 32])]
    pub fn in_step<const N: usize>(live: u64, out: &mut [[u32; 14]]) {
        let i = thread::index();
        if live >> i & 1 == 1 {
            out[i] = everything::<N>(value(i));
        }
    }

    /// Each part has its own number of rounds, and then all meet again.
    #[kernel(N = [2, 8])]
    pub fn out_of_step<const N: usize>(live: u64, out: &mut [[u32; 14]]) {
        let i = thread::index();
        if live >> i & 1 == 0 {
            return;
        }
        for round in 0..=i / N % 3 {
            if (round + i / N) % 2 == 0 {
                out[i] = everything::<N>(value(i));
            }
        }
        block::sync();
    }

    #[kernel(block = 64)]
    pub fn rows(x: &[f32], sums: &mut [f32]) {
        let part = warp::part::<8>();
        for row in (thread::index() / 8..sums.len()).step_by(grid::threads() / 8) {
            let sum = part.sum(x[row * 8 + part.lane() as usize]);
            if part.lane() == 0 {
                sums[row] = sum;
            }
        }
    }

    /// The first half waits for a flag that the second sets after its own sum.
    #[kernel(block = 32)]
    pub fn handing_over(flag: &mut [u32], out: &mut [u32]) {
        let mut seen = 0;
        while thread::index() < 16 && seen == 0 {
            seen = atomic::add(&mut flag[0], 0);
        }
        let sum = warp::part::<16>().sum(1 + seen);
        out[thread::index()] = sum;
        if thread::index() == 16 {
            atomic::add(&mut flag[0], sum);
        }
    }
}

/// What `everything` gives thread `i`, if it is `live`.
fn expected(width: usize, live: u64, i: usize) -> [u32; 14] {
    let (first, lane, own) = (i / width * width, i % width, parts::value(i));
    let of = |lane: usize| {
        (lane < width && live >> (first + lane) & 1 == 1).then(|| parts::value(first + lane))
    };
    if of(lane).is_none() {
        return [0; 14];
    }
    let (all, before) = (|| (0..width).filter_map(of), (0..lane).filter_map(of).sum());
    [
        lane as u32,
        (0..width).map(|it| u32::from(of(it).is_some_and(|it| it % 2 == 0)) << it).sum(),
        all().any(|it| it == 5).into(),
        all().all(|it| it > 2).into(),
        of(3 % width).unwrap_or(own),
        of(lane.wrapping_sub(1 % width)).unwrap_or(own),
        of(lane + 2 % width).unwrap_or(own),
        of(lane ^ 5 % width).unwrap_or(own),
        all().sum(),
        all().min().unwrap(),
        all().max().unwrap(),
        all().next().unwrap(),
        before,
        before,
    ]
}

/// How many threads a block has, and which of them go on.
const BLOCKS: [(usize, u64); 5] = [
    (64, u64::MAX),
    (43, (1 << 43) - 1),
    (64, 0xffff_0000_00ff_ffff),
    (64, 0x8000_0001_f7ff_fffe),
    (64, 0x9e37_79b9_7f4a_7c15),
];

#[test]
fn a_part_works_among_its_live_lanes_wherever_the_others_are() -> Result<()> {
    let gpu = Gpu::auto()?;
    macro_rules! check {
        ($kernel:ident: $($width:literal)*, $runs:expr) => {$(
            for (threads, live) in BLOCKS {
                let mut out = gpu.zeros(threads)?;
                parts::$kernel::<$width>(gpu.grid(1, threads), live, &mut out)?;
                for (i, found) in out.to_vec()?.into_iter().enumerate() {
                    let wanted = if $runs(i / $width) { expected($width, live, i) } else { [0; 14] };
                    assert_eq!(found, wanted, "thread {i} of {live:#x}, in parts of {}", $width);
                }
            }
        )*};
    }
    check!(in_step: 1 4 16 32, |_| true);
    check!(out_of_step: 2 8, |part: usize| part % 6 != 3);
    Ok(())
}

#[test]
fn parts_that_keep_step_shuffle_with_a_constant_mask() -> Result<()> {
    let (gpu, x) = (Gpu::auto()?, Vec::from_iter((0..168).map(|i| i as f32)));
    let mut sums = gpu.zeros(21)?;
    parts::rows(gpu.over(64), &gpu.upload(&x)?, &mut sums)?;
    assert_eq!(sums.to_vec()?, Vec::from_iter(x.chunks(8).map(|row| row.iter().sum::<f32>())));
    let trees = || ptx("parts::rows").lines().filter(|it| it.contains("shfl.sync.bfly"));
    assert!(
        trees().count() >= 3 && trees().all(|it| it.ends_with(", -1;")),
        "{}",
        ptx("parts::rows")
    );
    Ok(())
}

#[test]
fn a_part_may_wait_for_another() -> Result<()> {
    // A GPU need not let the second half go on while the first is in the loop, but the emulator does.
    let gpu = Gpu::emulated()?;
    let mut out = gpu.zeros(32)?;
    parts::handing_over(gpu.over(32), &mut gpu.zeros(1)?, &mut out)?;
    assert_eq!(out.to_vec()?, [[17 * 16; 16], [16; 16]].concat());
    Ok(())
}
