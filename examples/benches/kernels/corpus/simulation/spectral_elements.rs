//! The stiffness operator of spectral elements with eight points a side, by sum factorisation in `f64`.

use crate::corpus::prelude::*;

#[kernels]
mod device {
    use cudarun::prelude::*;

    const N: usize = 8;

    /// A block has an element, and a thread a column. Each element has six planes of geometric factors.
    #[kernel(block = (8, 8))]
    pub fn spectral_elements(derivative: &[f64], factors: &[f64], u: &[f64], out: &mut [f64]) {
        let d = shared::<[[f64; N]; N]>();
        let layer = shared::<[[f64; N]; N]>();
        let (flux_r, flux_s) = (shared::<[[f64; N]; N]>(), shared::<[[f64; N]; N]>());
        let (element, i, j) =
            (block::idx().x as usize, thread::idx().x as usize, thread::idx().y as usize);
        let place = |cube: usize, k: usize| ((cube * N + k) * N + j) * N + i;
        d[j][i] = derivative[j * N + i];
        let column: [f64; N] = core::array::from_fn(|k| u[place(element, k)]);
        let mut result = [0.0; N];
        for k in 0..N {
            layer[j][i] = column[k];
            block::sync();
            let r: f64 = (0..N).map(|m| d[i][m] * layer[j][m]).sum();
            let s: f64 = (0..N).map(|m| d[j][m] * layer[m][i]).sum();
            let t: f64 = d[k].iter().zip(column).map(|(d, u)| d * u).sum();
            let [rr, rs, rt, ss, st, tt]: [f64; 6] =
                core::array::from_fn(|g| factors[place(element * 6 + g, k)]);
            flux_r[j][i] = rr * r + rs * s + rt * t;
            flux_s[j][i] = rs * r + ss * s + st * t;
            let flux_t = rt * r + st * s + tt * t;
            block::sync();
            for m in 0..N {
                result[m] += d[k][m] * flux_t;
                result[k] += d[m][i] * flux_r[j][m] + d[m][j] * flux_s[m][i];
            }
        }
        for (k, value) in result.into_iter().enumerate() {
            out[place(element, k)] = value;
        }
    }
}

pub fn setup(bench: &Bench) -> Made {
    let elements = bench.size(2usize, 16_384);
    let numbers = |len: usize| bench.repeating(len, |random| f64::from(random.signed()));
    let (derivative, factors, u) =
        (numbers(64)?, numbers(elements * 6 * 512)?, numbers(elements * 512)?);
    let mut out = bench.zeros(elements * 512)?;
    pair!(
        bench,
        grid(elements, (8, 8)),
        spectral_elements(&derivative, &factors, &u, &mut out),
        [],
        Within(1e-12)
    )
}
