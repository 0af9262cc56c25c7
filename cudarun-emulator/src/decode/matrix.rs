//! What the warp-level matrix instructions share, and those that move matrices of 8 by 8 halves.

use cudarun_ptx::Version;

use super::modifiers::{Class, Type};
use super::{DecodeError, Decoded, Decoder, require};
use crate::float::tensor::Element;
use crate::program::fragment::Layout;
use crate::program::matrix::{Matrix, Rows};
use crate::program::op::{Op, Register, Source};

const WORD: Type = Type::new(Class::Bits, 32);

/// `m16n8k32` as its three numbers.
fn parse_shape(name: &str) -> Option<[usize; 3]> {
    let (m, rest) = name.strip_prefix('m')?.split_once('n')?;
    let (n, k) = rest.split_once('k')?;
    Some([m.parse().ok()?, n.parse().ok()?, k.parse().ok()?])
}

impl Decoder<'_, '_> {
    /// Only for a spelling that the tables have, since its shape and its types must suit each other.
    pub(super) fn matrix(&mut self, opcode: &str) -> Decoded {
        self.take("sync");
        if !self.take("aligned") && self.header.version >= (Version { major: 6, minor: 3 }) {
            return Err(self.refuse("from PTX 6.3 on, `wmma` needs `.aligned`; add it".into()));
        }
        match opcode {
            "mma" => self.mma(),
            "wmma" if self.take("mma") => self.wmma_product(),
            "wmma" => self.wmma_access(),
            _ => self.move_matrices(opcode),
        }
    }

    pub(super) fn emit_matrix(&mut self, matrix: Matrix) {
        self.emit(Op::Matrix(Box::new(matrix)));
    }

    pub(super) fn matrix_shape(&mut self) -> Decoded<[usize; 3]> {
        self.take_first(parse_shape).ok_or(DecodeError::Form)
    }

    pub(super) fn matrix_element(&mut self) -> Decoded<Element> {
        self.take_first(Element::parse).ok_or(DecodeError::Form)
    }

    /// Takes the next `.row` or `.col`, and tells whether it is the first.
    pub(super) fn is_by_rows(&mut self) -> bool {
        self.take_any(&["row", "col"]) == Some(0)
    }

    /// Operand `index`, which must be a vector of `count` values.
    pub(super) fn vector_in(
        &mut self,
        index: usize,
        ty: Type,
        count: usize,
    ) -> Decoded<Vec<Source>> {
        self.verify_fragment(index, ty, count, false)?;
        let parts = self.parts(&self.operands[index], ty)?;
        require(parts.len() == count).map(|()| parts)
    }

    /// The first operand, which must be a vector of `count` registers.
    pub(super) fn vector_out(&mut self, ty: Type, count: usize) -> Decoded<Vec<Register>> {
        self.verify_fragment(0, ty, count, true)?;
        let parts = self.destinations(&self.operands[0])?;
        require(parts.len() == count).map(|()| parts)
    }

    /// `ldmatrix`, `stmatrix` and `movmatrix`
    fn move_matrices(&mut self, opcode: &str) -> Decoded {
        require(self.take("m8n8") && self.take("b16"))?;
        let (is_transposed, [first, second]) = (self.take("trans"), self.exactly()?);
        if opcode == "movmatrix" {
            let matrix = Matrix::Transpose(self.destination(first)?, self.source(second, WORD)?);
            self.emit_matrix(matrix);
            return Ok(());
        }
        let count = self.must_choose(&[("x1", 1), ("x2", 2), ("x4", 4)])?;
        let words = [(); 4].map(|()| self.temporary(32));
        let matrix = if opcode == "ldmatrix" {
            let to = self.vector_out(WORD, count)?;
            Matrix::Load(
                Rows { access: self.access(second, WORD, false)?, words, is_transposed },
                to,
            )
        } else {
            let from = self.vector_in(1, WORD, count)?;
            Matrix::Store(
                Rows { access: self.access(first, WORD, false)?, words, is_transposed },
                from,
            )
        };
        self.emit_matrix(matrix);
        Ok(())
    }
}

/// The instructions whose fragments the assembler treats alike.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    Mma,
    /// `mma.sp` on elements of 16 bits or more.
    Sparse,
    WmmaProduct,
    WmmaAccess,
}

impl Family {
    /// The type of a register of these elements.
    pub fn register_type(self, element: Element) -> Type {
        let bits = element.bits();
        match (self, element) {
            (_, Element::S32) => Type::S32,
            (_, Element::F32) if self != Self::Sparse => Type::F32,
            (Self::Sparse, _) if element != Element::F16 => WORD,
            (_, Element::Float(format)) if bits >= 16 => {
                Type { is_pair: bits == 16, ..Type::new(Class::Float(format), bits) }
            }
            (Self::WmmaProduct, _) => Type::S32,
            (Self::WmmaAccess, _) if bits == 8 => Type::S32,
            _ => WORD,
        }
    }

    /// `wmma`'s A and B of `f16` always have the 8 that sm_70 needs. Later GPUs load copies into those that they
    /// have no use for.
    pub fn registers(self, layout: &Layout, is_sum: bool) -> usize {
        let is_wmma = matches!(self, Self::WmmaProduct | Self::WmmaAccess);
        if is_wmma && !is_sum && layout.element == Element::F16 { 8 } else { layout.registers() }
    }
}
