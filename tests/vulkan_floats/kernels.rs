//! Each group of expressions is a function for the host, and a kernel that applies it to every case.

#![allow(clippy::eq_op, clippy::manual_clamp, clippy::neg_cmp_op_on_partial_ord)]
#![allow(clippy::neg_multiply, clippy::unnecessary_cast)]

use cudarun::prelude::*;

macro_rules! group {
    ($name:ident, $ty:ident -> $result:ident, |$a:ident, $b:ident, $c:ident| $($value:expr;)*) => {
        pub mod $name {
            pub use code::*;

            pub const NAMES: &[&str] = &[$(stringify!($value)),*];

            #[cudarun::kernels]
            #[allow(unused)]
            mod code {
                use cudarun::device::{F8E4M3, F8E5M2};
                use cudarun::prelude::*;
                use half::{bf16, f16};

                /// The host's `min` and `max` may pass on a NaN that signals.
                fn quiet(x: $ty) -> $ty {
                    if x.is_nan() { $ty::NAN } else { x }
                }

                /// An integer of any length.
                fn mixed(a: $ty, b: $ty) -> u64 {
                    ((a.to_bits() as u64) << 32 ^ b.to_bits() as u64) >> (b.to_bits() % 64)
                }

                pub fn each($a: $ty, $b: $ty, $c: $ty, mut give: impl FnMut($result)) {
                    $(give($value);)*
                }

                #[kernel]
                pub fn apply(cases: &[[$ty; 3]], count: usize, results: &mut [$result]) {
                    let i = thread::index();
                    if let Some(&[a, b, c]) = cases.get(i) {
                        let mut at = i * count;
                        each(a, b, c, |value| {
                            results[at] = value;
                            at += 1;
                        });
                    }
                }
            }
        }
    };
}

macro_rules! groups {
    ($ty:ident, $rounded:ident, $folded:ident, $whole:ident) => {
        group! { $rounded, $ty -> $ty, |a, b, c|
            a + b; a - b; a * b; a / b; a.mul_add(b, c); a * c + b; a.sqrt(); a.recip();
            a.floor(); a.ceil(); a.trunc(); a.round(); a.round_ties_even(); a.fract();
            quiet(a).min(quiet(b)) + 0.0; quiet(a).max(quiet(b)) + 0.0;
            quiet(a).max(0.0).min(1.0) + 0.0; a.clamp(0.0, 1.0); if a < b { a } else { b };
            if c > 0.0 { c } else { 0.0 }; a as f32 as $ty; (a as f64 * b as f64) as f32 as $ty;
            mixed(a, b) as $ty; mixed(a, b) as i64 as $ty;
            mixed(b, c) as u32 as $ty; mixed(b, c) as i32 as $ty; a % b;
        }
        // A driver's compiler may be tempted to simplify these.
        group! { $folded, $ty -> $ty, |a, b, c|
            a + 0.0; a - 0.0; 0.0 - a; a * 0.0; a * 1.0; a * -1.0; a - a; a / a; 0.0 / a; a / 0.0;
            a / 3.0; a * 3.0 * 5.0; a + b - b; a * b + a * c; a + 12582912.0 - 12582912.0;
            a.mul_add(b, 0.0); a.mul_add(0.0, c); a.mul_add(1.0, c); a.mul_add(b, -a * b);
            a.mul_add(1e-30, c); c.mul_add(b, 1.5); (a * 0.5).mul_add(2.0, b.mul_add(c, a));
            c.mul_add(c.mul_add(c.mul_add(0.1, -0.5), 1.0), b);
        }
        group! { $whole, $ty -> u64, |a, b, c|
            (a == b) as u64; (a != b) as u64; (a < b) as u64; (a <= b) as u64; !(a > b) as u64;
            (a > 0.0) as u64; a.is_nan() as u64; a.is_finite() as u64; a.classify() as u64;
            (-a).to_bits() as u64; a.abs().to_bits() as u64; a.copysign(c).to_bits() as u64;
            a as u64; a as i64 as u64; a as u32 as u64; a as i32 as u64; a as u8 as u64; a as i16 as u64;
        }
    };
}

groups!(f32, single_rounded, single_folded, single_whole);
groups!(f64, double_rounded, double_folded, double_whole);

group! { narrow, f32 -> f32, |a, b, c|
    f16::from_f32(a).to_f32(); bf16::from_f32(a).to_f32();
    F8E4M3::from_f32(a).to_f32(); F8E5M2::from_f32(a).to_f32();
    f16::from_bits(b.to_bits() as u16).to_f32(); F8E4M3::from_bits(b.to_bits() as u8).to_f32();
    (f16::from_f32(a) * f16::from_f32(b)).to_f32(); (bf16::from_f32(a) + bf16::from_f32(b)).to_f32();
    f16::from_f32(a).to_f32().mul_add(f16::from_f32(b).to_f32(), c);
}

group! { library, f32 -> f32, |a, b, c|
    a.exp(); a.ln(); a.sin(); a.tanh(); a.asin(); a.cbrt(); a.rsqrt();
}

#[kernels]
pub mod chains {
    use cudarun::prelude::*;

    /// The sums of the outer products of the rows' halves. It has more factors than one test takes.
    pub fn outer(rows: &[[f32; 8]; 12], rounds: usize) -> [f32; 16] {
        let mut sums = [0.0; 16];
        for round in 0..rounds {
            #[unroll]
            for k in 0..6 {
                let row = rows[round % 2 * 6 + k];
                sums = std::array::from_fn(|i| row[i / 4].mul_add(row[4 + i % 4], sums[i]));
            }
        }
        sums
    }

    #[kernel]
    pub fn apply(cases: &[[[f32; 8]; 12]], rounds: usize, results: &mut [[f32; 16]]) {
        let i = thread::index();
        if let Some(rows) = cases.get(i) {
            results[i] = outer(rows, rounds);
        }
    }
}
