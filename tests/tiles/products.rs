//! A batched product, for each type of factor and each kind of side, and in tiles and blocks of odd sizes.

use cudarun::prelude::*;
use cudarun::{Launch, Result, ShapedView, ShapedViewMut};

use crate::array::{Array, Number, sum};
use crate::trial::trials;

#[kernels]
mod general {
    use cudarun::prelude::*;
    use cudarun::tile::{self, Element, Factor, Shared, Tile};

    /// `add` takes windows of `AR` by `AC` and of `BR` by `BC`. The first `skip` terms are left out, so that a
    /// window's corner may be anywhere.
    pub fn multiply<
        E: Factor<Sum = S>,
        S: Element + Default,
        const R: usize,
        const C: usize,
        const AR: usize,
        const AC: usize,
        const BR: usize,
        const BC: usize,
    >(
        (a, b, y): (Shaped<E, 3>, Shaped<E, 3>, ShapedMut<S, 3>),
        (skip, is_transposed): (usize, [bool; 2]),
        add: impl Fn(&mut Tile<S, R, C>, &Shared<E, AR, AC>, &Shared<E, BR, BC>),
    ) {
        let (len, depth) = if is_transposed[0] { (a.shape()[1], AR) } else { (a.shape()[2], AC) };
        for ([batch, row, col], out) in y.tiles::<R, C>() {
            let mut sum = Tile::splat(S::default());
            tile::pipeline(
                len.saturating_sub(skip).div_ceil(depth),
                |step| {
                    let k = skip + step * depth;
                    (
                        a.window::<AR, AC>(if is_transposed[0] {
                            [batch, k, row]
                        } else {
                            [batch, row, k]
                        }),
                        b.window::<BR, BC>(if is_transposed[1] {
                            [batch, col, k]
                        } else {
                            [batch, k, col]
                        }),
                    )
                },
                |_, (a, b)| add(&mut sum, a, b),
            );
            out.store(sum);
        }
    }
}

type Launcher<E, S> =
    fn(Launch, ShapedView<E, 3>, ShapedView<E, 3>, ShapedViewMut<S, 3>, usize) -> Result<()>;

type Bound = fn([f64; 2]) -> f64;

struct Case {
    name: &'static str,
    /// A tile's rows and columns, and those of the left window.
    sizes: [usize; 4],
    block: u32,
    is_transposed: [bool; 2],
    bound: Bound,
}

// The manual's bounds over the sum of the terms' sizes, for so many terms in all and in one call.
const EXACT: Bound = |_| 0.0;
const WIDE: Bound = |[all, _]| all / 2f64.powi(23);
const TF32: Bound = |terms| WIDE(terms) + 1.0 / 512.0;
const BYTES: Bound = |terms| WIDE(terms) + terms[1] / 2f64.powi(12);

fn check<E: Number, S: Number>(case: Case, launcher: Launcher<E, S>) -> Result<()> {
    let [rows, cols, left_rows, left_cols] = case.sizes;
    let depth = if case.is_transposed[0] { left_rows } else { left_cols };
    let stored = |side: usize, batch, i, j| {
        if case.is_transposed[side] { [batch, j, i] } else { [batch, i, j] }
    };
    trials(case.name, (case.block, 1), |trial| {
        let (m, n) = (trial.size(rows, 2), trial.size(cols, 2));
        // A longer sum goes round the pipeline's ring, and more matrices share the tiles.
        let (count, k) = match trial.random.below(3) {
            0 if m * n * depth < 1 << 18 => (1, trial.size(depth, 10)),
            _ => (1 + trial.random.below(2), trial.size(depth, 3)),
        };
        let skip = *trial.random.pick(&[0, 0, 0, 1, 4, 16]);
        let a = Array::<E, 3>::random(trial, stored(0, count, m, k))?;
        let b = Array::<E, 3>::random(trial, stored(1, count, k, n))?;
        let mut y = Array::<S, 3>::random(trial, [count, m, n])?;
        println!("  skipping {skip}");
        y.write(|y| launcher(trial.launch(), a.view(), b.view(), y, skip))?;

        let terms = k.saturating_sub(skip);
        let lines =
            |array: &Array<E, 3>, len, index: &dyn Fn(usize, usize, usize) -> [usize; 3]| {
                let line =
                    |line| (skip..k).map(|k| array.at(index(line / len, line % len, k))).collect();
                (0..count * len).map(line).collect::<Vec<Vec<f64>>>()
            };
        let left = lines(&a, m, &|batch, row, k| stored(0, batch, row, k));
        let right = lines(&b, n, &|batch, col, k| stored(1, batch, k, col));
        let bound = if trial.is_exact {
            0.0
        } else {
            (case.bound)([terms, depth].map(|len| len.next_multiple_of(32) as f64))
        };
        y.expect(|[batch, row, col]| {
            let (left, right) = (&left[batch * m + row][..], &right[batch * n + col][..]);
            let (value, size) = sum(terms, |k| left[k] * right[k]);
            (value, size * bound)
        })
    })
}

macro_rules! products {
    ($(
        $name:ident: $factor:ident $sum:ident, $block:tt threads, $R:tt $C:tt = $AR:tt $AC:tt $($a:ident)? * $BR:tt $BC:tt $($b:ident)?,
        $add:ident $is_transposed:tt $bound:ident;
    )*) => {
        #[kernels(uses(general))]
        mod kernels {
            use cudarun::device::{F8E4M3, F8E5M2};
            use cudarun::prelude::*;
            use half::{bf16, f16};

            $(
                #[kernel(block = $block)]
                pub fn $name(a: Shaped<$factor, 3>, b: Shaped<$factor, 3>, y: ShapedMut<$sum, 3>, skip: usize) {
                    general::multiply::<$factor, $sum, $R, $C, $AR, $AC, $BR, $BC>(
                        (a, b, y),
                        (skip, $is_transposed),
                        |sum, a, b| sum.$add(a$(.$a())?, b$(.$b())?),
                    );
                }
            )*
        }

        $(
            #[test]
            fn $name() -> Result<()> {
                let (name, sizes, is_transposed) = (stringify!($name), [$R, $C, $AR, $AC], $is_transposed);
                let case = Case { name, sizes, block: $block, is_transposed, bound: $bound };
                check(case, |launch, a, b, y, skip| kernels::$name(launch, a, b, y, skip))
            }
        )*
    };
}

products! {
    right_transposed: bf16 f32, 256 threads, 128 32 = 128 64 * 32 64 transposed, add_product [false, true] WIDE;
    neither_transposed: f16 f32, 128 threads, 64 48 = 64 32 * 32 48, add_product [false, false] WIDE;
    left_transposed: bf16 f32, 128 threads, 64 80 = 48 64 transposed * 48 80, add_product [true, false] WIDE;
    both_transposed: f16 f32, 384 threads, 192 16 = 16 192 transposed * 16 16 transposed, add_product [true, true] WIDE;
    left_in_registers: bf16 f32, 256 threads, 64 96 = 64 32 load * 32 96, add_product [false, false] WIDE;
    one_warp: f16 f32, 32 threads, 16 16 = 16 16 load * 16 16 transposed, add_product [false, true] WIDE;
    spare_warps: bf16 f32, 512 threads, 48 32 = 48 32 * 32 32 transposed, add_product [false, true] WIDE;
    integers: i8 i32, 128 threads, 64 32 = 64 64 * 32 64 transposed, add_product [false, true] EXACT;
    integers_across: i8 i32, 128 threads, 64 48 = 48 64 transposed * 48 48, add_product [true, false] EXACT;
    e4m3: F8E4M3 f32, 128 threads, 64 32 = 64 32 load * 32 32 transposed, add_product [false, true] BYTES;
    e5m2: F8E5M2 f32, 64 threads, 32 32 = 32 16 * 16 32, add_product [false, false] BYTES;
    singles: f32 f32, 96 threads, 32 48 = 16 32 transposed * 16 48, add_product [true, false] WIDE;
    tf32: f32 f32, 128 threads, 64 32 = 64 32 * 32 32 transposed, add_product_tf32 [false, true] TF32;
    tf32_across: f32 f32, 256 threads, 64 16 = 64 16 load * 16 16, add_product_tf32 [false, false] TF32;
}
