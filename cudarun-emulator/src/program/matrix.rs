//! The decoded instructions in which a whole warp works on matrices.

use super::fragment::Layout;
use super::op::{Access, Register, Source};
use crate::float::Rounding;
use crate::float::tensor::Element;

pub enum Matrix {
    /// `mma` and `wmma.mma`
    Product(Box<Product>),
    /// `ldmatrix`
    Load(Rows, Vec<Register>),
    /// `stmatrix`
    Store(Rows, Vec<Source>),
    /// `movmatrix`
    Transpose(Register, Source),
    /// Starts a `wmma.load` or a `wmma.store`, which plain accesses then carry out.
    Begin(Stored),
    /// Ends one.
    End,
}

/// Matrices of 8 by 8 halves in shared memory. Each lane gives the address of one row.
pub struct Rows {
    pub access: Access,
    /// Where a lane holds its row on the way.
    pub words: [Register; 4],
    pub is_transposed: bool,
}

/// A matrix whose rows or columns are evenly spaced in memory.
pub struct Stored {
    pub access: Access,
    /// In elements of `bits` bits.
    pub stride: Source,
    pub bits: u32,
    /// The bytes that the start of each row or column must be a multiple of.
    pub alignment: u64,
}

pub struct Fragment<R> {
    pub layout: Layout,
    pub registers: Vec<R>,
}

/// D = A × B + C
pub struct Product {
    pub a: Fragment<Source>,
    pub b: Fragment<Source>,
    pub c: Fragment<Source>,
    pub d: Fragment<Register>,
    /// The columns of D.
    pub n: usize,
    /// The terms of each sum.
    pub k: usize,
    pub method: Method,
    pub sparsity: Option<Sparsity>,
}

/// How an H100 makes one sum.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// The tensor core adds `terms` of them at a time.
    Tensor { terms: usize, saturates: bool },
    /// 8-bit floats become `f16`. The tensor core sums the even pairs of terms, and then the odd ones. C is
    /// added last, in ordinary arithmetic.
    Widened,
    /// Ordinary `f32` arithmetic, for the four products of `mma.m8n8k4`.
    Four,
    /// A chain of `fma.f64`.
    Double(Rounding),
    /// Counts the bits that differ.
    Differences,
}

/// Says which half of A's elements it holds. The others are zero.
pub struct Sparsity {
    pub metadata: Source,
    /// Which of the lanes that share a row give its metadata.
    pub selector: usize,
    /// Whether the columns must rise.
    pub is_ordered: bool,
}

impl Sparsity {
    /// The bits of a row that the metadata moves as one.
    pub fn unit(element: Element) -> usize {
        element.bits().clamp(8, 16) as usize
    }
}

impl Matrix {
    /// The registers that it reads, and those that it then writes.
    pub(super) fn operands(&self, reads: &mut Vec<Source>, writes: &mut Vec<Register>) {
        match self {
            Self::Product(product) => {
                let Product { a, b, c, d, sparsity, .. } = &**product;
                reads.extend([a, b, c].into_iter().flat_map(|fragment| &fragment.registers));
                reads.extend(sparsity.as_ref().map(|sparsity| sparsity.metadata));
                writes.extend(&d.registers);
            }
            Self::Load(rows, to) => {
                reads.push(rows.access.base);
                writes.extend(to);
            }
            Self::Store(rows, from) => reads.extend(from.iter().chain([&rows.access.base])),
            Self::Transpose(to, from) => {
                reads.push(*from);
                writes.push(*to);
            }
            Self::Begin(stored) => reads.extend([stored.access.base, stored.stride]),
            Self::End => {}
        }
    }
}
