//! Multiplies the matrices in a warp's registers.

use super::Machine;
use super::diagnostic::{Fault, Step};
use crate::float::dot::Bundle;
use crate::float::{Format, Mode, Operation};
use crate::lanes::{Lanes, WARP, low_bits};
use crate::program::matrix::{Fragment, Method, Product, Sparsity};
use crate::program::op::{Register, Source};
use crate::sanitizer::{Origin, Undef};

/// Where each of A's elements is in its row of the full matrix, if it is sparse.
pub(super) type Columns = Option<Vec<usize>>;

impl Machine<'_> {
    pub(super) fn multiply(&mut self, product: &Product) -> Step {
        let Product { a, b, c, d, method, .. } = product;
        let mut columns =
            product.sparsity.as_ref().map(|it| self.columns(product, it)).transpose()?;
        let mut sums = self.gather(c, |bits| bits);
        if let &Method::Double(rounding) = method {
            let mode = Mode { rounding, ..Mode::plain(Format::F64) };
            let [a, b] = [a, b].map(|fragment| self.gather(fragment, |bits| bits));
            product.each(product.k, &a, &b, &columns, &mut sums, |a, b, sum| {
                a.iter()
                    .zip(b)
                    .fold(sum, |sum, (&a, &b)| mode.apply(Operation::MultiplyAdd, [a, b, sum]))
            });
        } else {
            let [mut a, mut b] =
                [a, b].map(|it| self.gather(it, |bits| it.layout.element.factor(bits)));
            if *method == Method::Widened {
                a.iter_mut().chain(&mut b).for_each(|factor| *factor = factor.to_f16());
                even_pairs_first(&mut a, product.k);
                match &mut columns {
                    Some(columns) => even_pairs_first(columns, product.k),
                    None => even_pairs_first(&mut b, product.k),
                }
            }
            if let (&Method::Tensor { terms, saturates }, None) = (method, &columns) {
                let [a, b] = [a, b].map(|factors| Bundle::all(&factors, terms));
                let line = product.k / terms * Bundle::count(terms);
                product.each(line, &a, &b, &None, &mut sums, |a, b, sum| {
                    product.tensor_sum([a, b], sum, terms, saturates)
                });
            } else {
                product.each(product.k, &a, &b, &columns, &mut sums, |a, b, sum| {
                    product.sum(a, b, sum)
                });
            }
        }
        let undefs = self.undefined_sums(product, &columns);
        self.scatter(d, &sums, &undefs);
        Ok(())
    }

    /// A matrix's elements by their index.
    fn gather<T: Copy + Default>(
        &self,
        fragment: &Fragment<Source>,
        decode: impl Fn(u64) -> T,
    ) -> Vec<T> {
        let Fragment { layout, registers } = fragment;
        let (mut matrix, bits) = (vec![T::default(); layout.len()], layout.element.bits());
        for (indices, &register) in layout.by_register().zip(registers) {
            let row = self.read(register);
            for (&index, place) in indices.iter().zip(0..) {
                for (&first, word) in layout.by_lane.iter().zip(&row) {
                    matrix[usize::from(first + index)] =
                        decode(word >> (place * bits) & low_bits(bits));
                }
            }
        }
        matrix
    }

    /// `undefs` is empty if every sum has a value.
    fn scatter(&mut self, fragment: &Fragment<Register>, sums: &[u64], undefs: &[Option<Origin>]) {
        let Fragment { layout, registers } = fragment;
        let bits = layout.element.bits();
        for (indices, &register) in layout.by_register().zip(registers) {
            let (mut row, mut spoiled) = ([0; WARP], Vec::new());
            for (lane, first) in layout.by_lane.into_iter().enumerate() {
                let mut merged = Undef::default();
                for (&index, place) in indices.iter().zip(0..) {
                    let index = usize::from(first + index);
                    row[lane] |= sums[index] << (place * bits);
                    if let Some(&Some(origin)) = undefs.get(index) {
                        merged.bits |= low_bits(bits) << (place * bits);
                        merged.origin = Origin { is_computed: true, ..origin };
                    }
                }
                spoiled.extend((merged.bits != 0).then_some((lane, merged)));
            }
            self.registers.write(register, Lanes::ALL, &row);
            for (lane, undef) in spoiled {
                self.registers.mark_undef(register, Lanes::only(lane), undef);
            }
        }
    }

    /// For each sum, where a value that it lacks came from. It is empty if no operand lacks one.
    fn undefined_sums(&self, product: &Product, columns: &Columns) -> Vec<Option<Origin>> {
        let fragments = [&product.a, &product.b, &product.c];
        let mut registers = fragments.iter().flat_map(|fragment| &fragment.registers);
        if !registers.any(|&register| self.registers.first_undef(register, Lanes::ALL).is_some()) {
            return Vec::new();
        }
        let [a, b, mut sums] = fragments.map(|Fragment { layout, registers }| {
            let (mut matrix, bits) = (vec![None; layout.len()], layout.element.bits());
            for (indices, &register) in layout.by_register().zip(registers) {
                for (lane, first) in layout.by_lane.into_iter().enumerate() {
                    let Some(undef) = self.registers.undef(register, lane) else { continue };
                    for (&index, place) in indices.iter().zip(0..) {
                        let lacks = undef.bits >> (place * bits) & low_bits(bits) != 0;
                        matrix[usize::from(first + index)] = lacks.then_some(undef.origin);
                    }
                }
            }
            matrix
        });
        product.each(product.k, &a, &b, columns, &mut sums, |a, b, sum| {
            sum.or(a.iter().chain(b).find_map(|it| *it))
        });
        sums
    }

    /// Reads the metadata. Of each four units of a full row, it names the two that A holds, with 2 bits each.
    fn columns(&self, Product { a, k, .. }: &Product, sparsity: &Sparsity) -> Step<Vec<usize>> {
        let (bits, unit) = (a.layout.element.bits() as usize, Sparsity::unit(a.layout.element));
        let givers = k * bits / unit / 8;
        let lanes = Lanes::matching(|lane| lane % 4 / givers == sparsity.selector);
        let words = self.whole(sparsity.metadata, lanes, "a matrix's sparsity")?;
        let column = |index: usize| {
            let (row, bit) = (index / k, index % k * bits);
            let (pair, is_second) = (bit / unit / 2, bit / unit % 2 == 1);
            let (giver, place) = match unit {
                16 => (pair / 4, row / 8 * 4 + pair % 4),
                _ => (pair / 8 * 2 + row / 8, pair % 8),
            };
            let lane = row % 8 * 4 + sparsity.selector * givers + giver;
            let code = (words[lane] >> (place * 4) & 15) as usize;
            let (first, second) = (code % 4, code / 4);
            let advice = match bits {
                32 if !matches!(code, 0b0100 | 0b1110) => "For `tf32` it must be 0b0100 or 0b1110",
                _ if first == second => "Its two pairs of bits must name different columns",
                _ if first > second && sparsity.is_ordered => {
                    "Its low pair of bits must be the lesser"
                }
                _ => {
                    let chosen = if is_second { second } else { first };
                    return Ok(((pair * 4 + chosen) * unit + bit % unit) / bits);
                }
            };
            let action =
                format!("has {code:#06b} at bit {} of a sparse matrix's metadata", place * 4);
            Err(Fault::new("bad sparsity", Lanes::only(lane), action, advice))
        };
        (0..a.layout.len()).map(column).collect()
    }
}

/// Reorders each line of a matrix.
fn even_pairs_first<T: Copy>(matrix: &mut [T], length: usize) {
    let before = matrix.to_vec();
    for (line, before) in matrix.chunks_mut(length).zip(before.chunks(length)) {
        for (place, &element) in before.iter().enumerate() {
            line[place / 2 % 2 * length / 2 + place / 4 * 2 + place % 2] = element;
        }
    }
}
