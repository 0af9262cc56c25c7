//! `wmma.load` and `wmma.store`, as the plain accesses that each lane makes for its fragment.

use super::matrix::Family;
use super::mma::wmma_layout;
use super::modifiers::{Class, Type};
use super::{Decoded, Decoder, copy, lane};
use crate::lanes::{WARP, low_bits};
use crate::program::fragment::{Layout, Side};
use crate::program::matrix::{Matrix, Stored};
use crate::program::op::{Access, Op, Propagation, Register, Source, Special};

const SIDES: [(&str, Side); 4] =
    [("a", Side::Left), ("b", Side::Right), ("c", Side::Sum), ("d", Side::Sum)];

/// Finds a matrix's elements in memory.
#[derive(Clone, Copy)]
struct Spacing {
    /// Of the layout's lines.
    length: u64,
    /// Whether a line's elements are next to each other.
    is_along: bool,
    bits: u64,
}

impl Spacing {
    /// The bytes from the matrix's start to an element.
    fn offset(self, index: u16, stride: u64) -> u64 {
        let (line, place) = (u64::from(index) / self.length, u64::from(index) % self.length);
        let (far, near) = if self.is_along { (line, place) } else { (place, line) };
        (far * (stride & low_bits(32)) + near) * self.bits / 8
    }

    /// The bits that one access moves: a register's, if its elements are together.
    fn piece(self) -> u32 {
        self.bits.max(if self.is_along { 32 } else { 0 }) as u32
    }
}

/// Where a lane's fragment is.
struct Cursor {
    /// To the lane's first element.
    access: Access,
    stride: Source,
    spacing: Spacing,
}

impl Decoder<'_, '_> {
    pub(super) fn wmma_access(&mut self) -> Decoded {
        let is_load = self.take_any(&["load", "store"]) == Some(0);
        let (side, shape @ [m, n, k]) = (self.must_choose(&SIDES)?, self.matrix_shape()?);
        let (is_by_rows, element) = (self.is_by_rows(), self.matrix_element()?);
        let layout = wmma_layout(side, element, shape);
        let length = if side == Side::Sum { m.min(n) } else { k };
        let are_lines_rows = side == Side::Left || side == Side::Sum && m >= n;
        let (is_along, bits) = (are_lines_rows == is_by_rows, element.bits());
        let spacing = Spacing { length: length as u64, is_along, bits: bits.into() };
        let packed = if is_along { length } else { layout.len() / length } as u64;

        let stride = match self.operands.get(2) {
            Some(stride) => self.source(stride, Type::U32)?,
            None => Source::constant(packed),
        };
        let piece = Type::new(Class::Bits, spacing.piece());
        let access = self.access(&self.operands[usize::from(is_load)], piece, false)?;
        let alignment = (packed * spacing.bits / 8).min(16);
        self.emit_matrix(Matrix::Begin(Stored { access, stride, bits, alignment }));
        let cursor = self.cursor(Cursor { access, stride, spacing }, &layout);

        let ty = Family::WmmaAccess.register_type(element);
        if is_load {
            let count = Family::WmmaAccess.registers(&layout, side == Side::Sum);
            let to = self.vector_out(ty, count)?;
            self.load_fragment(&cursor, &layout, &to);
        } else {
            let from = self.vector_in(1, ty, layout.registers())?;
            self.store_fragment(&cursor, &layout, &from);
        }
        self.emit_matrix(Matrix::End);
        Ok(())
    }

    /// Moves from the matrix's start to the lane's. The result is in temporaries, which a load cannot overwrite.
    fn cursor(&mut self, Cursor { access, stride, spacing }: Cursor, layout: &Layout) -> Cursor {
        let number = self.temporary(32);
        self.emit(Op::Special(number, Special::Lane));
        let (by_lane, mask) = (layout.by_lane, access.base.mask());
        let formula = lane(move |[base, stride, lane, _]| {
            (base & mask).wrapping_add(spacing.offset(by_lane[lane as usize % WARP], stride))
        });
        let from = [access.base, stride, Source::Register(number)];
        let base = self.derive(64, &from, Propagation::Whole, formula);
        let stride = self.derive(32, &[stride], Propagation::Bits, copy());
        Cursor { access: Access { base, ..access }, stride, spacing }
    }

    /// The access that is emitted next, to the piece that starts at `index` in lane 0.
    fn piece(&mut self, &Cursor { access, stride, spacing }: &Cursor, index: u16) -> Access {
        let formula =
            lane(move |[base, stride, ..]| base.wrapping_add(spacing.offset(index, stride)));
        let base = self.derive(64, &[access.base, stride], Propagation::Whole, formula);
        Access { base, site: self.site(), ..access }
    }

    fn load_fragment(&mut self, cursor: &Cursor, layout: &Layout, to: &[Register]) {
        let bits = cursor.spacing.piece();
        for (indices, &to) in layout.by_register().zip(to) {
            let mut pieces = Vec::new();
            for &index in &indices[..32u32.div_ceil(bits) as usize] {
                let (piece, access) = (self.temporary(bits), self.piece(cursor, index));
                self.emit(Op::Load(access, Box::new([piece])));
                pieces.push(Source::Register(piece));
            }
            let join = move |pieces: [u64; 4]| {
                pieces.iter().rfold(0, |word: u64, piece| word.unbounded_shl(bits) | piece)
            };
            self.set(to, &pieces, Propagation::Bits, lane(join));
        }
        for (&spare, &loaded) in to[layout.registers()..].iter().zip(to) {
            self.set(spare, &[Source::Register(loaded)], Propagation::Bits, copy());
        }
    }

    fn store_fragment(&mut self, cursor: &Cursor, layout: &Layout, from: &[Source]) {
        let bits = cursor.spacing.piece();
        for (indices, &from) in layout.by_register().zip(from) {
            for (&index, shift) in indices.iter().zip((0..32).step_by(bits as usize)) {
                let piece = if bits < 32 { self.element(from, shift, bits) } else { from };
                let access = self.piece(cursor, index);
                self.emit(Op::Store(access, Box::new([piece])));
            }
        }
    }
}
