//! Whichever image its arguments pick, a kernel gives the host's values and the host's panics.
//!
//! Each launch gets the shortest buffer with which the host does not panic, and one that is an element shorter.

// The point is to write what users might, however roundabout.
#![allow(clippy::all)]

use cudarun::prelude::*;
use cudarun::{ErrorKind, Kernel, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::compare::outcome_of;
use cudarun_tests::random::Random;

const LONGEST: usize = 200;
const TRIALS: usize = 60;
const THREADS: usize = 6;
const SMALL: [i64; 10] = [0, 1, 1, 2, 2, 3, 4, 5, 7, 9];
const ODD: [i64; 14] = [
    -1,
    -2,
    -5,
    31,
    64,
    1 << 16,
    (1 << 16) + 1,
    1 << 30,
    (1 << 31) - 1,
    1 << 31,
    1 << 32,
    (1 << 32) + 2,
    i64::MAX,
    i64::MIN,
];

type Launcher<T> = fn(Launch<'_>, T, T, T, &Slice<u32>, &mut Slice<u32>) -> Result<()>;

fn compare<T: Copy + std::fmt::Debug>(
    name: &str,
    (kernel, host): (Launcher<T>, fn(T, T, T, T, &[u32]) -> u32),
    cast: fn(i64) -> T,
) -> Result<()> {
    let (gpu, mut random) = (Gpu::auto()?, Random(1));
    let data: Vec<_> = (0..LONGEST + 1).map(|_| random.bits() as u32).collect();
    let (buffer, mut launches) = (gpu.upload(&data)?, 0);
    for _ in 0..TRIALS {
        let [a, b, c] = [(); 3].map(|()| {
            let numbers = if random.below(6) == 0 { &ODD[..] } else { &SMALL };
            cast(*random.pick(numbers))
        });
        let start = usize::from(random.below(4) == 0);
        let on_host = |len: usize| -> Vec<_> {
            let thread = |t| outcome_of(|| host(cast(t as i64), a, b, c, &data[start..][..len]));
            (0..THREADS).map(thread).collect()
        };
        let lens: Vec<_> = (0..LONGEST).collect();
        let least = lens.partition_point(|&len| on_host(len).iter().any(|it| it.is_err()));
        for len in [least, least.saturating_sub(1), LONGEST] {
            let (mut out, expected) = (gpu.zeros(THREADS)?, on_host(len));
            let case = format!("{name}({a:?}, {b:?}, {c:?}) on {len} from {start}: {expected:?}");
            kernel(gpu.grid(2, THREADS / 2), a, b, c, &buffer.slice(start..start + len), &mut out)?;
            launches += 1;
            match out.to_vec() {
                Ok(found) => {
                    assert_eq!(Vec::from_iter(found.into_iter().map(Ok)), expected, "{case}")
                }
                Err(error) => {
                    let mut messages = expected.iter().filter_map(|it| it.as_ref().err());
                    assert_eq!(error.kind(), ErrorKind::KernelPanic, "{case}: {error}");
                    assert!(messages.any(|it| error.to_string().contains(it)), "{case}: {error}");
                    assert!(gpu.sync().is_err());
                }
            }
        }
    }
    let general = Kernel::named(&format!("{name}::run"))?.general_launches();
    assert!(general < launches, "{name} never ran its speculative image");
    Ok(())
}

/// Each body gets its thread's index, three arguments of one type, and a slice.
macro_rules! cases {
    ($($name:ident: $ty:ident = |$t:ident, $a:ident, $b:ident, $c:ident, $x:ident| $body:block)*) => {$(
        #[kernels]
        mod $name {
            #[allow(unused_variables)]
            pub fn value($t: $ty, $a: $ty, $b: $ty, $c: $ty, $x: &[u32]) -> u32 $body

            #[kernel]
            pub fn run(a: $ty, b: $ty, c: $ty, x: &[u32], out: &mut [u32]) {
                out[thread::index()] = value(thread::index() as $ty, a, b, c, x);
            }
        }

        #[test]
        fn $name() -> Result<()> {
            compare(stringify!($name), ($name::run, $name::value), |number| number as $ty)
        }
    )*};
}

cases! {
    rows_in_32_bits: u32 = |t, a, b, c, x| {
        if t < a { x[(t * b + c) as usize] } else { 0 }
    }
    signed_neighbours: i32 = |t, a, b, c, x| {
        let i = t * a - b;
        if i >= 0 && i < c { x[i as usize] ^ x[(c - 1 - i) as usize] } else { 7 }
    }
    clamped_window: i32 = |t, a, b, c, x| {
        let mut sum = 0;
        for k in -a.min(9).max(0)..=a.min(9) {
            sum = sum * 3 + x[(t * c + k).max(0).min(b - 1) as usize];
        }
        sum
    }
    stride_that_wraps: u32 = |t, a, b, c, x| {
        let mut sum = 0;
        for i in (b - 1..c.min(150) * 3).step_by((a * b + 1) as usize) {
            sum = sum * 3 + x[(i + t) as usize];
        }
        sum
    }
    signed_stride: i64 = |t, a, b, c, x| {
        (t - a..=b).step_by(c as usize).take(40).fold(0, |sum, i| sum * 3 + x[(i + a) as usize])
    }
    quotients_and_shifts: usize = |t, a, b, c, x| {
        x[(t + a) / b * c + (t + a) % b] + x[(t << c) >> a]
    }
    masks: u32 = |t, a, b, c, x| {
        x[((t * 0x9e37_79b9) & (a - 1)) as usize] + x[((b & !3) + t % (c + 1)) as usize]
    }
    backwards: usize = |t, a, b, c, x| {
        (a..b).rev().take(30).fold(0, |sum, i| sum * 3 + x[b - i + t * c])
    }
    chosen_by_the_launch: usize = |t, a, b, c, x| {
        if a > 2 {
            return x[t + b];
        }
        x[if b == c { t } else { t * 2 + a }] + if c != 0 { x[c - 1] } else { 1 }
    }
    chunks: usize = |t, a, b, c, x| {
        let rows = x[t * a..][..b * 4].chunks_exact(c);
        rows.step_by(2).fold(0, |sum, row| sum * 3 + row[0] + row[c / 2])
    }
    filtered: usize = |t, a, b, c, x| {
        let mut sum = 0;
        for i in (t..a.min(90) * 2).filter(|i| i % 3 != b) {
            sum = sum * 3 + x[i + c];
        }
        sum
    }
    four_at_once: usize = |t, a, b, c, x| {
        let at = (t * a + b) * 4;
        x[at] + 3 * x[at + 1] + 5 * x[at + 2] + if c > 2 { 7 * x[at + 3] } else { 0 }
    }
}

#[kernel(block = 32)]
fn far_apart_in_shared(n: usize, out: &mut [u32]) {
    let (tile, far) = (shared::<[u32; 32]>(), i64::MAX as usize);
    tile[thread::index()] = 1;
    block::sync();
    out[thread::index()] = tile[(1 + n).wrapping_sub(far)]
        + tile[n.wrapping_sub(far)]
        + tile[n.wrapping_add(far)]
        + tile[n];
}

/// In bytes, which wrap, all four are neighbours.
#[test]
fn indices_whose_constants_are_far_apart_are_each_checked() -> Result<()> {
    let gpu = Gpu::auto()?;
    let far = i64::MAX as usize;
    for n in [0, 1, 5, 31, far - 1, far, far + 5, far + 31, usize::MAX] {
        let indices = [1 + n - far, n - far, n + far, n];
        let index = indices.into_iter().find(|&index| index >= 32).unwrap();
        far_apart_in_shared(gpu.grid(1, 32), n, &mut gpu.zeros(32)?)?;
        let message = format!("the len is 32 but the index is {index}");
        assert_fails(gpu.sync(), ErrorKind::KernelPanic, &[&message]);
    }
    Ok(())
}
