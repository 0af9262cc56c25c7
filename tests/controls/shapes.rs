//! Shuffles, reductions and scans of tuples, arrays, structs and enums.

use cudarun::Result;
use cudarun::prelude::*;

use crate::ptx;

#[kernels]
mod shapes {
    /// Rust may order these fields as it likes.
    #[derive(Clone, Copy)]
    pub struct Summary {
        all_odd: bool,
        best: (f32, u32),
        low: i8,
        sums: [f64; 3],
        rare: Option<u16>,
    }

    impl Summary {
        pub fn of(i: usize) -> Self {
            let x = i * 7 % 31;
            let sums = [1.0, x as f64, (x * x) as f64];
            let rare = if x == 30 { Some(i as u16) } else { None };
            Self { all_odd: x % 2 == 1, best: (x as f32, i as u32), low: 9 - x as i8, sums, rare }
        }

        pub fn join(a: Self, b: Self) -> Self {
            Self {
                all_odd: a.all_odd && b.all_odd,
                best: if (b.best.0, a.best.1) > (a.best.0, b.best.1) { b.best } else { a.best },
                low: a.low.min(b.low),
                sums: std::array::from_fn(|i| a.sums[i] + b.sums[i]),
                rare: match (a.rare, b.rare) {
                    (Some(a), Some(b)) => Some(a.max(b)),
                    (a, b) => a.or(b),
                },
            }
        }

        pub fn flat(self) -> [f64; 8] {
            let ([a, b, c], rare) = (self.sums, self.rare.map_or(-1.0, |it| it as f64));
            [
                self.all_odd as u8 as f64,
                self.best.0 as f64,
                self.best.1 as f64,
                self.low as f64,
                a,
                b,
                c,
                rare,
            ]
        }
    }

    fn all(out: &mut [[[f64; 8]; 5]]) {
        let (i, join) = (thread::index(), Summary::join);
        let (own, out) = (Summary::of(i), &mut out[i]);
        out[0] = warp::shuffle_xor(own, 1).flat();
        out[1] = warp::reduce(own, join).flat();
        out[2] = warp::scan(own, join).flat();
        out[3] = block::reduce(own, join).flat();
        out[4] = block::scan(own, join).flat();
    }

    #[kernel]
    pub fn any_block(gone: usize, out: &mut [[[f64; 8]; 5]]) {
        if !(gone..2 * gone).contains(&thread::index()) {
            all(out);
        }
    }

    #[kernel(block = 128)]
    pub fn declared(out: &mut [[[f64; 8]; 5]]) {
        all(out);
    }
}

use shapes::Summary;

fn check(found: Vec<[[f64; 8]; 5]>, gone: usize) {
    let is_live = |i: &usize| *i < found.len() && !(gone..2 * gone).contains(i);
    let over = |range: std::ops::Range<usize>| {
        range.filter(is_live).map(Summary::of).reduce(Summary::join).unwrap()
    };
    for i in (0..found.len()).filter(is_live) {
        let (other, first) = (Summary::of(Some(i ^ 1).filter(is_live).unwrap_or(i)), i / 32 * 32);
        let wanted = [
            other,
            over(first..first + 32),
            over(first..i + 1),
            over(0..found.len()),
            over(0..i + 1),
        ];
        assert_eq!(
            found[i],
            wanted.map(Summary::flat),
            "thread {i} of {}, with {gone} gone",
            found.len()
        );
    }
}

#[test]
fn a_struct_of_any_shape_is_shuffled_reduced_and_scanned() -> Result<()> {
    let gpu = Gpu::auto()?;
    for (threads, gone) in
        [(1, 0), (45, 0), (64, 0), (96, 0), (128, 0), (256, 0), (128, 3), (128, 32), (160, 45)]
    {
        let mut out = gpu.zeros(threads)?;
        shapes::any_block(gpu.grid(1, threads), gone, &mut out)?;
        check(out.to_vec()?, gone);
    }
    let mut out = gpu.zeros(128)?;
    shapes::declared(gpu.over(128), &mut out)?;
    check(out.to_vec()?, 0);
    Ok(())
}

#[test]
fn it_takes_no_local_memory() {
    for name in ["shapes::any_block", "shapes::declared"] {
        assert!(!ptx(name).contains(".local"), "{name}");
    }
}
