//! `f16` and `bf16`: every conversion, and arithmetic alone and in pairs.

use cudarun::Result;
use cudarun::prelude::*;
use cudarun_tests::random::Random;

use crate::{around, devices, ptx, targets};

/// What `eight` does in each case, and the instructions that must be in its sm_90 image: so many of each, with
/// `#` for the type. A `bf16` has an `fma` for each of the three operations.
const CASES: [(&str, &[(&str, usize)]); 17] = [
    ("indices", &[("add.rn.#x2", 4), (".f32", 0), ("%a0", 0)]),
    ("zip", &[("sub.rn.#x2", 4), (".f32", 0), ("%a0", 0)]),
    ("from_fn", &[("mul.rn.#x2", 4), (".f32", 0), ("%a0", 0)]),
    ("map, with a scalar", &[("mul.rn.#x2", 4), (".f32", 0)]),
    ("by value", &[("add.rn.#x2", 4), (".f32", 0), ("%a0", 0)]),
    ("spelt in f32", &[("add.rn.#x2", 4), (".f32", 0), ("%a0", 0)]),
    ("computed in f32", &[("cvt.rn.#x2.f32", 4), ("cvt.rn.#.f32", 0)]),
    ("rounded, and then scaled", &[("cvt.rn.#x2.f32", 4), ("mul.rn.#x2", 4), ("cvt.rn.#.f32", 0)]),
    ("signs", &[("add.rn.#x2", 4), (".f32", 0), ("%a0", 0)]),
    ("the greater", &[("set.lt.u32.#x2", 4), (".f32", 0), ("%a0", 0)]),
    ("a ramp", &[("set.le.u32.#x2", 4), (".f32", 0), ("%a0", 0)]),
    ("Float's min", &[("min.#x2", 4), (".f32", 0)]),
    ("a constant for each", &[("mul.rn.#x2", 4), (".f32", 0), ("%a0", 0)]),
    ("a product and a sum", &[("x2 ", 8), (".f32", 0)]),
    ("neighbours swapped", &[("add.rn.#x2", 4), (".f32", 0)]),
    ("under one condition", &[("add.rn.#x2", 4), ("%a0", 0)]),
    ("what no instruction rounds alike", &[("fma.rn.f32", 8), ("cvt.rn.#x2.f32", 4)]),
];

macro_rules! halves {
    ($module:ident $ty:ident $($case:literal)*) => {
        mod $module {
            use super::*;
            use half::$ty as H;
            use kernels::Eight;

            half_kernels!($ty $($case)*);

            /// A NaN's sign and payload are left open.
            fn bits(x: H) -> u16 {
                if x.is_nan() { 0x7fff } else { x.to_bits() }
            }

            /// Each pair of the values at the edges, and then random pairs: any, close in size, and with a
            /// product that is about to underflow.
            fn operands(count: usize) -> (Vec<H>, Vec<H>) {
                let edges = [H::ZERO, H::MIN_POSITIVE_SUBNORMAL, H::MAX_SUBNORMAL, H::MIN_POSITIVE, H::EPSILON,
                    H::from_f32(0.5), H::ONE, H::ONE + H::EPSILON, H::MAX, H::INFINITY, H::NAN];
                let edges = edges.map(|x| [x, -x]).concat();
                let mut random = Random(7);
                let random = (0..).map(|round| {
                    let (a, noise) = (random.below(1 << 16) as u16, random.below(1 << 16) as u16);
                    let small = H::from_f32(H::MIN_POSITIVE.to_f32() / H::from_bits(a).to_f32() / 16.0);
                    let b = [noise, a ^ noise & 0x8fff, small.to_bits() ^ noise & 0x83ff][round % 3];
                    (H::from_bits(a), H::from_bits(b))
                });
                edges.iter().flat_map(|&a| edges.iter().map(move |&b| (a, b))).chain(random).take(count).unzip()
            }

            fn eights(values: &[H]) -> Vec<Eight> {
                values.as_chunks().0.iter().copied().map(Eight).collect()
            }

            fn name(kernel: &str) -> String {
                format!("{}::kernels::{kernel}", stringify!($module))
            }

            /// How often an instruction is in the sm_90 image.
            fn count(kernel: &str, instruction: &str) -> usize {
                let instruction = match (stringify!($ty), instruction.split_once(".rn.#")) {
                    ("bf16", Some(("add" | "sub" | "mul", _))) => "fma.rn.#x2",
                    _ => instruction,
                };
                ptx(&name(kernel), 90).matches(&instruction.replace('#', stringify!($ty))).count()
            }

            #[test]
            fn every_value_widens() -> Result<()> {
                let all: Vec<_> = (0..=u16::MAX).map(H::from_bits).collect();
                for gpu in devices() {
                    let mut wide = gpu.zeros(8192)?;
                    kernels::widen(gpu.grid(32, 256), &gpu.upload(&eights(&all))?, &mut wide)?;
                    for (x, wide) in all.iter().zip(wide.to_vec()?.concat()) {
                        assert!(wide.to_bits() == x.to_f32().to_bits() || wide.is_nan() && x.is_nan(), "{x}");
                    }
                }
                Ok(())
            }

            #[test]
            fn every_boundary_rounds_as_on_the_host() -> Result<()> {
                let x = around((0..=H::MAX.to_bits()).map(|bits| H::from_bits(bits).to_f32()));
                for gpu in devices() {
                    let rows = x.len() / 8;
                    let (mut paired, mut alone) = (gpu.zeros(rows)?, gpu.zeros(rows)?);
                    kernels::round(gpu.over(rows), &gpu.upload(x.as_chunks().0)?, &mut paired, &mut alone, 0)?;
                    let paired = paired.to_vec()?.into_iter().flat_map(|it| it.0);
                    for ((&x, paired), alone) in x.iter().zip(paired).zip(alone.to_vec()?.concat()) {
                        assert_eq!([bits(paired), bits(alone)], [bits(H::from_f32(x)); 2], "{x:e}");
                    }
                }
                assert_eq!([count("round", "cvt.rn.#x2.f32"), count("round", "cvt.rn.#.f32")], [4, 8]);
                Ok(())
            }

            #[test]
            fn scalars_have_the_host_s_bits() -> Result<()> {
                let (a, b) = operands(30_000);
                for gpu in devices() {
                    let mut c = gpu.zeros(a.len())?;
                    kernels::scalars(gpu.over(a.len()), &gpu.upload(&a)?, &gpu.upload(&b)?, &mut c)?;
                    for ((&a, &b), c) in a.iter().zip(&b).zip(c.to_vec()?) {
                        assert_eq!(c.map(bits), kernels::alone(a, b).map(bits), "{a:e} and {b:e}");
                    }
                }
                // Only the quotient is rounded from an `f32`.
                assert_eq!(count("scalars", "cvt.rn.#.f32"), 1);
                Ok(())
            }

            #[test]
            fn pairs_have_the_host_s_bits() -> Result<()> {
                let ((a, b), s) = (operands(8000), H::from_f32(-1.3));
                let (a, b) = (eights(&a), eights(&b));
                for gpu in devices() {
                    let (x, y, mut z) = (gpu.upload(&a)?, gpu.upload(&b)?, gpu.zeros(a.len())?);
                    $(
                        kernels::eight::<$case>(gpu.over(a.len()), &x, &y, s, &mut z)?;
                        for ((a, b), c) in a.iter().zip(&b).zip(z.to_vec()?) {
                            let expected = kernels::compute($case, a.0, b.0, s);
                            assert_eq!(c.0.map(bits), expected.map(bits), "{}: {:?} {:?}", CASES[$case].0, a.0, b.0);
                        }
                    )*
                }
                Ok(())
            }

            #[test]
            fn each_spelling_is_computed_in_pairs() {
                for (case, (spelling, instructions)) in CASES.into_iter().enumerate() {
                    let kernel = format!("eight<{case}>");
                    for &(instruction, expected) in instructions {
                        let text = ptx(&name(&kernel), 90);
                        assert_eq!(count(&kernel, instruction), expected, "{spelling}, {instruction}: {text}");
                    }
                }
            }

            #[test]
            fn arithmetic_needs_at_most_two_images() {
                let expected = if stringify!($ty) == "f16" { &["sm_70"][..] } else { &["sm_70", "sm_80"] };
                assert_eq!(targets(&name("eight<13>")), expected);
            }

            #[test]
            fn a_loop_carries_its_sums_in_pairs() -> Result<()> {
                let mut random = Random(3);
                let values: Vec<_> = (0..512).map(|_| H::from_f32(random.below(4000) as f32 / 999.0 - 2.0)).collect();
                let (a, b) = (eights(&values[..256]), eights(&values[256..]));
                for gpu in devices() {
                    let mut c = gpu.zeros(32)?;
                    kernels::accumulate(gpu.grid(1, 32), &gpu.upload(&a)?, &gpu.upload(&b)?, &mut c)?;
                    for (count, c) in c.to_vec()?.into_iter().enumerate() {
                        assert_eq!(c.0.map(bits), kernels::dot(&a[..count], &b[..count]).map(bits));
                    }
                }
                assert_eq!([count("accumulate", ".f32"), count("accumulate", "%a0")], [0, 0]);
                Ok(())
            }

            #[test]
            fn fast_math_fuses_a_product_with_a_sum() -> Result<()> {
                // The product's last digit is lost if it is rounded before the sum.
                let (near, gpu) = (H::ONE + H::EPSILON * H::from(13u8), Gpu::emulated()?);
                let (x, mut sums) = (gpu.filled(1, Eight([near; 8]))?, gpu.filled(2, Eight([H::NEG_ONE; 8]))?);
                kernels::fused(gpu.grid(1, 1), &x, &x, &mut sums)?;
                let exact = H::from_f32(near.to_f32() * near.to_f32() - 1.0);
                assert_ne!(exact, near * near - H::ONE);
                assert!(sums.to_vec()?.iter().all(|sums| sums.0 == [exact; 8]));
                // An older GPU runs another image, in which only `f16` has the instruction.
                let gpu = devices().swap_remove(0);
                let (x, mut sums) = (gpu.upload(&x.to_vec()?)?, gpu.filled(2, Eight([H::NEG_ONE; 8]))?);
                kernels::fused(gpu.grid(1, 1), &x, &x, &mut sums)?;
                assert_eq!(sums.to_vec()?[0].0[0] == exact, stringify!($ty) == "f16");
                assert_eq!([count("fused", "fma.rn.#x2"), count("fused", "x2 ")], [8, 8]);
                Ok(())
            }

            #[test]
            fn a_shuffle_carries_two_halves() -> Result<()> {
                let values: Vec<_> = (0..256).map(|i| H::from((i * 7 % 23 - 11) as i8)).collect();
                for gpu in devices() {
                    let (mut x, mut y) = (gpu.upload(&eights(&values))?, gpu.upload(&values[..32])?);
                    kernels::fold_lanes(gpu.grid(1, 32), &mut x)?;
                    for (i, sum) in x.to_vec()?.into_iter().flat_map(|it| it.0).enumerate() {
                        assert_eq!(sum, [0, 8, 16, 24].map(|apart| values[i ^ apart]).iter().sum());
                    }
                    kernels::swap_results(gpu.grid(1, 32), &mut y)?;
                    for (other, y) in (0..).map(|i: usize| values[i ^ 1]).zip(y.to_vec()?) {
                        assert_eq!(y, if other > H::ZERO { other + other } else { -other });
                    }
                }
                let counts = ["shfl", "add.rn.#x2", "%a0"].map(|it| count("fold_lanes", it));
                assert_eq!(counts, [8, 8, 0]);
                Ok(())
            }

            #[test]
            fn an_unwritten_neighbour_is_no_fault() -> Result<()> {
                for gpu in devices() {
                    let mut y = gpu.zeros(3)?;
                    kernels::partly_written(gpu.over(1), &gpu.filled(3, H::from(3u8))?, 3, &mut y)?;
                    assert_eq!(y.to_vec()?, [H::from(9u8); 3]);
                }
                Ok(())
            }

            #[test]
            fn an_atomic_sum_has_the_host_s_bits() -> Result<()> {
                let (a, b) = operands(3000);
                for gpu in devices() {
                    let (mut cells, mut values) = (gpu.upload(&a)?, gpu.upload(&b)?);
                    kernels::add_each(gpu.over(a.len()), &mut cells, &mut values)?;
                    let found = values.to_vec()?.into_iter().zip(cells.to_vec()?);
                    for ((&a, &b), (old, sum)) in a.iter().zip(&b).zip(found) {
                        assert_eq!([old.to_bits(), bits(sum)], [a.to_bits(), bits(a + b)], "{a:e} + {b:e}");
                    }
                }
                Ok(())
            }

            #[test]
            fn neighbours_that_share_a_word_are_added_together() -> Result<()> {
                // Their sums are exact in any order. Two are subnormal.
                let x = [0x0001, 0x8002, 0x4000, 0xc000, 0x3c00, 0, 0x4400, 0x3800].map(H::from_bits);
                for gpu in devices() {
                    let (mut total, mut shifted) = (gpu.zeros::<Eight>(1)?, gpu.zeros(3)?);
                    kernels::add_all(gpu.grid(3, 32), &gpu.upload(&[Eight(x)])?, &mut total, &mut shifted.slice_mut(1..))?;
                    assert_eq!(total.to_vec()?[0].0, x.map(|x| x * H::from(96u8)));
                    assert_eq!(shifted.to_vec()?, [0u8, 96, 3].map(H::from));
                }
                let counts = ["red.global.add.noftz.#x2", "add.noftz.# ", ".cas.b16"].map(|it| count("add_all", it));
                assert_eq!(counts, [4, 3, 0]);
                Ok(())
            }
        }
    };
}

halves!(ieee f16 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
halves!(brain bf16 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
