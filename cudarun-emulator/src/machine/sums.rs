//! The sums that make up a product of matrices.

use super::product::Columns;
use crate::float::Format;
use crate::float::dot::{Bundle, Dot};
use crate::float::tensor::{Element, Factor};
use crate::lanes::low_bits;
use crate::program::matrix::{Method, Product};

impl Product {
    /// Replaces each sum with what `add` makes of its row of A, its column of B and itself. A row has `k` items.
    pub(super) fn each<T: Copy, S: Copy>(
        &self,
        k: usize,
        a: &[T],
        b: &[T],
        columns: &Columns,
        sums: &mut [S],
        add: impl Fn(&[T], &[T], S) -> S,
    ) {
        let mut picked = Vec::new();
        let length = if columns.is_some() { 2 * k } else { k };
        for (row, (a, sums)) in a.chunks(k).zip(sums.chunks_mut(self.n)).enumerate() {
            let first = if self.method == Method::Four { row / 8 * 8 } else { 0 };
            for (mut b, sum) in b[first * length..].chunks(length).zip(sums) {
                if let Some(columns) = columns {
                    picked.clear();
                    picked.extend(columns[row * k..][..k].iter().map(|&column| b[column]));
                    b = &picked;
                }
                *sum = add(a, b, *sum);
            }
        }
    }

    /// [`Product::sum`] by [`Method::Tensor`].
    #[inline]
    pub(super) fn tensor_sum(
        &self,
        [a, b]: [&[Bundle]; 2],
        c: u64,
        terms: usize,
        saturates: bool,
    ) -> u64 {
        let (from, to) = (self.c.layout.element, self.d.layout.element);
        let sum = if from == to { to } else { Element::F32 };
        let (dot, step) =
            (Dot { factors: self.a.layout.element, sum, saturates }, Bundle::count(terms));
        let (mut total, mut first) = (convert(c, from, sum), 0);
        while first < a.len() {
            total = dot.add(&a[first..first + step], &b[first..], total);
            first += step;
        }
        convert(total, sum, to)
    }

    /// The bits of one element of D.
    pub(super) fn sum(&self, a: &[Factor], b: &[Factor], c: u64) -> u64 {
        let (from, to) = (self.c.layout.element, self.d.layout.element);
        match self.method {
            Method::Tensor { terms, saturates } => {
                let [a, b] = [a, b].map(|factors| Bundle::all(factors, terms));
                self.tensor_sum([&a, &b], c, terms, saturates)
            }
            Method::Widened => {
                let dot = Dot { factors: Element::F16, sum: to, saturates: false };
                let half = a.len() / 2;
                let ([a, b], half) =
                    ([a, b].map(|factors| Bundle::all(factors, half)), Bundle::count(half));
                let total = dot.add(&a[half..], &b[half..], dot.add(&a[..half], &b[..half], 0));
                round(single(to.factor(total)) + single(to.factor(c)), to)
            }
            Method::Four => {
                let [p, q, r, s] = std::array::from_fn(|term| single(a[term]) * single(b[term]));
                let c = single(from.factor(c));
                round(
                    if to == Element::F16 {
                        c + (p + q) + (r + s)
                    } else {
                        0.0 + p + q + r + s + c
                    },
                    to,
                )
            }
            Method::Differences => {
                let count = a.iter().zip(b).filter(|(a, b)| a.value != b.value).count();
                (c + count as u64) & low_bits(32)
            }
            Method::Double(_) => unreachable!("an `f64` is no `Factor`"),
        }
    }
}

/// Between `f16` and `f32`, if the two differ.
fn convert(bits: u64, from: Element, to: Element) -> u64 {
    if from == to { bits } else { round(single(from.factor(bits)), to) }
}

fn single(factor: Factor) -> f32 {
    factor.value as f32
}

fn round(value: f32, to: Element) -> u64 {
    if to == Element::F16 { Format::F16 } else { Format::F32 }.nearest(value.into())
}
