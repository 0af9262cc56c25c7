//! The products of matrices: `mma` and `wmma.mma`.

use cudarun_ptx::{Constant, Operand};

use super::matrix::Family;
use super::modifiers::{ROUNDINGS, Type};
use super::{DecodeError, Decoded, Decoder, require};
use crate::float::tensor::Element;
use crate::float::{Format, Rounding};
use crate::program::fragment::{Layout, Side};
use crate::program::matrix::{Fragment, Matrix, Method, Product, Sparsity};
use crate::program::op::{Register, Source};

impl Decoder<'_, '_> {
    pub(super) fn mma(&mut self) -> Decoded {
        let is_ordered = self.choose(&[("sp", false), ("sp::ordered_metadata", true)]);
        let [m, n, whole] = self.matrix_shape()?;
        let k = if is_ordered.is_some() { whole / 2 } else { whole };
        let is_along = [self.is_by_rows(), !self.is_by_rows()];
        let (d, a) = (self.matrix_element()?, self.matrix_element()?);
        let (b, c) = (self.matrix_element()?, self.matrix_element()?);
        require(c.bits().min(d.bits()) >= 16)?;
        let family = if k < whole && a.bits() >= 16 { Family::Sparse } else { Family::Mma };
        let is_four = (m, a) == (8, Element::F16);
        if !is_four && is_along != [true; 2] {
            return Err(self.refuse("this `mma` takes only `.row.col`; use that order".into()));
        }
        if (d, c) == (Element::F16, Element::F32) || !is_four && d != c {
            return Err(self.refuse("this `mma` must have one type for C and D".into()));
        }
        let layout = |side, element, lines, length| match is_four {
            true => Layout::of_four(side, element, is_along[usize::from(side == Side::Right)]),
            false => Layout::of(side, element, lines, length),
        };
        let product = Product {
            d: self.result(layout(Side::Sum, d, m, n), family)?,
            a: self.fragment(1, layout(Side::Left, a, m, k), family)?,
            b: self.fragment(2, layout(Side::Right, b, n, whole), family)?,
            c: self.fragment(3, layout(Side::Sum, c, m, n), family)?,
            n,
            k,
            method: if is_four { Method::Four } else { self.method(a, k) },
            sparsity: is_ordered.map(|is_ordered| self.sparsity(is_ordered, a, k)).transpose()?,
        };
        self.emit_matrix(Matrix::Product(Box::new(product)));
        Ok(())
    }

    pub(super) fn wmma_product(&mut self) -> Decoded {
        let (family, shape @ [m, n, k]) = (Family::WmmaProduct, self.matrix_shape()?);
        // They only matter on sm_70, whose fragments depend on them.
        let is_along = [self.is_by_rows(), !self.is_by_rows()];
        let (d, second) = (self.matrix_element()?, self.matrix_element()?);
        let (a, b, c) = match self.matrix_element() {
            Ok(b) => (second, b, self.matrix_element()?),
            Err(_) => (Element::F16, Element::F16, second),
        };
        require(c.bits().min(d.bits()) >= 16)?;
        if a.bits() < 8 && is_along != [true; 2] {
            return Err(self.refuse("this `wmma` takes only `.row.col`; use that order".into()));
        }
        let mut factors = [
            self.fragment(1, wmma_layout(Side::Left, a, shape), family)?,
            self.fragment(2, wmma_layout(Side::Right, b, shape), family)?,
        ];
        factors.rotate_left(usize::from(m < n));
        let [left, right] = factors;
        let product = Product {
            d: self.result(wmma_layout(Side::Sum, d, shape), family)?,
            a: left,
            b: right,
            c: self.fragment(3, wmma_layout(Side::Sum, c, shape), family)?,
            n: m.min(n),
            k,
            method: self.method(a, if a == Element::Float(Format::TF32) { 4 } else { k }),
            sparsity: None,
        };
        self.emit_matrix(Matrix::Product(Box::new(product)));
        Ok(())
    }

    /// Operand `index`, of which the last is C.
    fn fragment(
        &mut self,
        index: usize,
        layout: Layout,
        family: Family,
    ) -> Decoded<Fragment<Source>> {
        let (ty, count) =
            (family.register_type(layout.element), family.registers(&layout, index == 3));
        let mut registers = self.vector_in(index, ty, count)?;
        registers.truncate(layout.registers());
        Ok(Fragment { layout, registers })
    }

    fn result(&mut self, layout: Layout, family: Family) -> Decoded<Fragment<Register>> {
        let ty = family.register_type(layout.element);
        Ok(Fragment { registers: self.vector_out(ty, layout.registers())?, layout })
    }

    fn method(&mut self, factors: Element, terms: usize) -> Method {
        self.take("popc");
        self.take("and");
        match factors {
            Element::F64 => Method::Double(self.choose(&ROUNDINGS).unwrap_or(Rounding::Nearest)),
            Element::Float(Format::E4M3 | Format::E5M2) => Method::Widened,
            _ if self.take("xor") => Method::Differences,
            _ => Method::Tensor { terms, saturates: self.take("satfinite") },
        }
    }

    fn sparsity(&mut self, is_ordered: bool, element: Element, k: usize) -> Decoded<Sparsity> {
        let [.., metadata, Operand::Constant(Constant::Int(selector))] = self.operands else {
            return Err(DecodeError::Form);
        };
        let choices = 32 / (k * element.bits() as usize / Sparsity::unit(element));
        match usize::try_from(*selector) {
            Ok(selector) if selector < choices => {
                Ok(Sparsity { metadata: self.source(metadata, Type::U32)?, selector, is_ordered })
            }
            _ => Err(self.refuse(format!(
                "the sparsity selector is {selector}, and must be from 0 to {}",
                choices - 1
            ))),
        }
    }
}

/// A wide product is made as the transpose of a tall one: A and B change places, and a sum's lines are its columns.
pub(super) fn wmma_layout(side: Side, element: Element, [m, n, k]: [usize; 3]) -> Layout {
    match side {
        Side::Sum => Layout::of(side, element, m.max(n), m.min(n)),
        _ if (side == Side::Left) == (m >= n) => Layout::of(Side::Left, element, m.max(n), k),
        _ => Layout::of(Side::Right, element, m.min(n), k),
    }
}
