//! One warp's 16 rows of a `wgmma`.

use std::ops::Range;

use super::descriptor::Descriptor;
use super::transfer::{CHUNK, Transfer};
use super::warpgroup::WARPS;
use crate::float::dot::Bundle;
use crate::float::tensor::Factor;
use crate::lanes::{Lanes, WARP, low_bits};
use crate::machine::Machine;
use crate::machine::diagnostic::{Fault, Step};
use crate::program::asynchronous::{Matrix, Product};
use crate::program::op::Source;
use crate::sanitizer::{Cause, Origin, Undef};

const ROWS: usize = 16;
/// Every type has this many bits along K.
const LINE_BITS: usize = 256;

/// The rows of A or the columns of B.
struct Lines {
    depth: usize,
    factors: Vec<Factor>,
    /// For each line that has an element with no value, where that came from.
    spoiled: Vec<Option<Origin>>,
}

impl Lines {
    fn new(matrix: &Matrix, count: usize) -> Self {
        let depth = LINE_BITS / matrix.element.bits() as usize;
        Self { depth, factors: vec![Factor::default(); count * depth], spoiled: vec![None; count] }
    }

    /// Sets the elements of a word, from number `k` of a line on.
    #[inline]
    fn unpack(
        &mut self,
        matrix: &Matrix,
        (line, k): (usize, usize),
        word: u64,
        origin: Option<Origin>,
    ) {
        let bits = matrix.element.bits() as usize;
        for part in 0..32 / bits {
            let (line, k) = if matrix.is_transposed { (line + part, k) } else { (line, k + part) };
            let factor = matrix.element.factor(word >> (part * bits));
            self.factors[line * self.depth + k] = if matrix.is_negated { -factor } else { factor };
            if origin.is_some() {
                self.spoiled[line] = origin;
            }
        }
    }
}

impl Machine<'_> {
    pub(super) fn multiply_rows(
        &mut self,
        product: &Product,
        [a, b]: [Option<u64>; 2],
        mut transfer: Transfer,
    ) -> Step {
        let first = self.warp % WARPS * ROWS;
        let a = match a {
            Some(a) => self.read_lines(&product.a, a, first..first + ROWS, &mut transfer)?,
            None => self.lines_in_registers(&product.a),
        };
        let b = self.read_lines(&product.b, b.unwrap_or(0), 0..product.columns, &mut transfer)?;
        let accumulates = self.first_value(product.accumulates, Lanes::ALL, "a `wgmma`")? & 1 != 0;
        let is_spoiled = a.spoiled.iter().chain(&b.spoiled).any(Option::is_some);

        let (bits, step) = (product.dot.sum.bits() as usize, Bundle::count(a.depth));
        let [rows, columns] = [&a, &b].map(|lines| Bundle::all(&lines.factors, lines.depth));
        for (index, &register) in product.sums.iter().enumerate() {
            let old = Source::Register(register);
            let (mut sums, mut undefs) = ([0; WARP], Vec::new());
            let olds = if accumulates { self.read(old) } else { [0; WARP] };
            let may_be_undef = is_spoiled || self.registers.first_undef(old, Lanes::ALL).is_some();
            for lane in 0..WARP {
                for part in 0..32 / bits {
                    let element = index * (32 / bits) + part;
                    let row = lane / 4 + element / 2 % 2 * 8;
                    let column = element / 4 * 8 + lane % 4 * 2 + element % 2;
                    let sum = olds[lane] >> (part * bits) & low_bits(bits as u32);
                    let (left, right) = (&rows[row * step..][..step], &columns[column * step..]);
                    sums[lane] |= product.dot.add(left, right, sum) << (part * bits);
                    if may_be_undef {
                        let own = self.registers.undef(old, lane).filter(|_| accumulates);
                        let origin =
                            a.spoiled[row].or(b.spoiled[column]).or(own.map(|it| it.origin));
                        undefs.extend(origin.map(|origin| (lane, origin)));
                    }
                }
            }
            self.registers.write(register, Lanes::ALL, &sums);
            for (lane, origin) in undefs {
                let undef =
                    Undef { bits: u64::MAX, origin: Origin { is_computed: true, ..origin } };
                self.registers.mark_undef(register, Lanes::only(lane), undef);
            }
        }
        Ok(())
    }

    fn lines_in_registers(&self, matrix: &Matrix) -> Lines {
        let mut lines = Lines::new(matrix, ROWS);
        for (index, &source) in matrix.sources.iter().enumerate() {
            for (lane, &word) in self.read(source).iter().enumerate() {
                let place =
                    (lane / 4 + index % 2 * 8, (index / 2 * 4 + lane % 4) * lines.depth / 8);
                let origin = self.registers.undef(source, lane).map(|undef| undef.origin);
                lines.unpack(matrix, place, word, origin);
            }
        }
        lines
    }

    fn read_lines(
        &mut self,
        matrix: &Matrix,
        descriptor: u64,
        range: Range<usize>,
        transfer: &mut Transfer,
    ) -> Step<Lines> {
        let (layout, mut lines) = (Descriptor::new(descriptor), Lines::new(matrix, range.len()));
        let (depth, per_chunk) = (lines.depth, lines.depth / 2);
        let pc = self.blamed(&self.frame, self.pc);
        for chunk in 0..range.len() * 2 {
            let (line, k, offset) = if matrix.is_transposed {
                let (line, k) = (chunk / depth * per_chunk, chunk % depth);
                (line, k, layout.transposed(k as u64, ((range.start + line) / per_chunk) as u64))
            } else {
                let (line, half) = (chunk / 2, chunk % 2);
                (line, half * per_chunk, layout.k_major((range.start + line) as u64, half as u64))
            };
            let address = self.launch.described(offset as u32).ok_or_else(|| {
                let action = format!("has the descriptor {descriptor:#x}, which leads out of shared memory");
                let advice = "Make it from a shared address, with its offsets in units of 16 bytes, \
                              and check the launch's `shared_bytes`";
                Fault::new("out-of-bounds read", Lanes::ALL, action, advice)
            })?;
            let mut words = [(0, 0); CHUNK / 4];
            self.read_shared(transfer, address, &mut words)?;
            for (index, (word, unwritten)) in words.into_iter().enumerate() {
                let cause = Cause::Load(address + index as u64 * 4);
                let origin = (unwritten != 0).then_some(Origin { pc, cause, is_computed: true });
                let step = index * per_chunk / 4;
                let place = if matrix.is_transposed { (line + step, k) } else { (line, k + step) };
                lines.unpack(matrix, place, word.into(), origin);
            }
        }
        Ok(lines)
    }
}
