//! Where a type's scalars lie.
//!
//! Fields lie in order, as with `#[repr(C)]`. An enum has its tag and then every variant's fields side by
//! side, and a union's scalars are plain words. `host_layout` sees to it that no one can tell.

use std::ops::Range;
use std::rc::Rc;

use super::closure::Kept;
use super::host_layout::tag_type;
use super::reinterpret::words;
use super::{Flow, Lowerer};
use crate::rust::front::ast::Repr;
use crate::rust::front::error::{Error, Result};
use crate::rust::front::infer::Bodies;
use crate::rust::front::ty::{AdtId, Con, Prim, Ty};
use crate::rust::front::types::Env;
use crate::rust::ir::Cell;

/// A value with more scalars than this is kept in memory.
const MAX_SCALARS: u64 = 64;
const MAX_BYTES: u64 = 1 << 26;

#[derive(Default)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
    pub scalars: u64,
    /// The same, but a tile counts as one.
    pub weight: u64,
    /// Each scalar's offset, unless it is large.
    pub cells: Vec<(u64, Cell)>,
    /// The fields of each variant, or of a tuple or a closure.
    pub variants: Vec<Vec<Field>>,
    /// An enum's tags. The tag is its first scalar.
    pub tags: Option<Rc<[u64]>>,
    pub has_array: bool,
    /// Whether rustc lays it out the same.
    pub is_fixed: bool,
    pub is_union: bool,
    /// Whether some part has less than its own alignment.
    pub is_packed: bool,
    /// Whether a shared reference may write to it.
    pub has_unsafe_cell: bool,
}

pub struct Field {
    pub index: usize,
    pub ty: Ty,
    pub offset: u64,
    /// Its place among the whole's scalars.
    pub scalars: Range<usize>,
    /// Its alignment, if that is less than its type's.
    pub packed: Option<u64>,
    /// In a union, the cell of the whole's scalars. It has none of its own there.
    pub overlays: Option<Cell>,
}

pub fn cell(prim: Prim) -> Cell {
    match prim {
        Prim::Bool => Cell::Bool,
        Prim::I8 => Cell::S8,
        Prim::U8 => Cell::U8,
        Prim::I16 => Cell::S16,
        Prim::U16 => Cell::U16,
        Prim::I32 | Prim::U32 | Prim::Char => Cell::I32,
        Prim::F32 => Cell::F32,
        Prim::F64 => Cell::F64,
        _ => Cell::I64,
    }
}

impl Layout {
    pub fn is_large(&self) -> bool {
        self.weight > MAX_SCALARS
    }

    fn of(cells: &[Cell]) -> Self {
        let size = cells.first().map_or(0, |cell| cell.size());
        let cells: Vec<_> =
            cells.iter().enumerate().map(|(index, &cell)| (index as u64 * size, cell)).collect();
        let scalars = cells.len() as u64;
        Self {
            size: size * scalars,
            align: size.max(1),
            scalars,
            weight: scalars,
            cells,
            ..Self::default()
        }
    }

    fn add(&mut self, index: usize, ty: Ty, part: &Self, packed: Option<u64>) -> Field {
        let packed = packed.filter(|&most| most < part.align);
        let align = packed.unwrap_or(part.align);
        let (offset, first) = (self.size.next_multiple_of(align), self.scalars as usize);
        (self.size, self.align, self.scalars) =
            (offset + part.size, self.align.max(align), self.scalars + part.scalars);
        self.weight += part.weight;
        self.has_array |= part.has_array;
        self.is_fixed &= part.is_fixed;
        self.is_packed |= part.is_packed || packed.is_some();
        self.has_unsafe_cell |= part.has_unsafe_cell;
        if !self.is_large() {
            self.cells.extend(part.cells.iter().map(|&(at, cell)| (offset + at, cell)));
        }
        Field { index, ty, offset, scalars: first..self.scalars as usize, packed, overlays: None }
    }
}

/// The type that an enum's tag is kept as, and each variant's tag.
pub fn tags(bodies: &Bodies, id: AdtId) -> Result<(Prim, Rc<[u64]>)> {
    let adt = bodies.types.items.adt(id);
    let (declared, mut last) = (adt.ast.repr.tag.unwrap_or(Prim::Isize), u64::MAX);
    if declared.is_wide() {
        let why = "a kernel's enums have tags of at most 64 bits\nhelp: use `#[repr(u64)]`";
        return Err(Error::new(adt.ast.pos, why));
    }
    let tags = adt.ast.variants.iter().map(|variant| {
        last = match &variant.discriminant {
            Some(value) => {
                let key = bodies.types.unevaluated(
                    &Env::new(adt.scope, &[]),
                    value.clone(),
                    Ty::of(declared),
                )?;
                let bits = bodies.value(key)?;
                if declared.is_signed() && declared.bits() < 64 { bits as i32 as u64 } else { bits }
            }
            None => last.wrapping_add(1),
        };
        Ok(last)
    });
    let tags = tags.collect::<Result<Rc<[u64]>>>()?;
    let is_narrow = adt.ast.repr.tag.is_none_or(|it| it.bits() < 64)
        && tags.iter().all(|&tag| {
            i32::try_from(tag as i64).is_ok() && (declared.is_signed() || tag as i64 >= 0)
        });
    Ok((if is_narrow { Prim::I32 } else { declared }, tags))
}

impl Lowerer<'_> {
    pub(super) fn layout(&mut self, ty: &Ty) -> Flow<Rc<Layout>> {
        if let Some(known) = self.layouts.get(ty) {
            return Ok(known.clone());
        }
        let layout = Rc::new(self.deeper(|this| this.lay_out(ty))?);
        if layout.size > MAX_BYTES {
            return self.too_large(ty);
        }
        self.layouts.insert(ty.clone(), layout.clone());
        if layout.is_union {
            self.overlay(ty, &layout)?;
        }
        Ok(layout)
    }

    fn too_large<T>(&self, ty: &Ty) -> Flow<T> {
        self.fail(format!(
            "`{}` is too large for a kernel\nhelp: pass the data in a slice",
            self.types.show(ty)
        ))
    }

    /// An array's.
    pub(super) fn length(&self, ty: &Ty) -> Flow<u64> {
        match ty.args().get(1) {
            Some(&Ty { con: Con::Value(len), .. }) => Ok(len),
            _ => Err(Error::ill_typed(self.pos, "an array's length is not known").into()),
        }
    }

    fn lay_out(&mut self, ty: &Ty) -> Flow<Layout> {
        let (mut layout, mut packed) = (Layout::of(&[]), None);
        let variants = match ty.con {
            Con::Prim(prim) if prim.is_wide() => {
                return Ok(Layout { is_fixed: true, align: 16, ..Layout::of(&[Cell::I64; 2]) });
            }
            Con::Prim(prim) => return Ok(Layout { is_fixed: true, ..Layout::of(&[cell(prim)]) }),
            Con::Ref(_) | Con::Pointer(_) => {
                let mut pointee = &ty.args()[0];
                while self.items.known_name(pointee).as_deref() == Some("Cell") {
                    pointee = &pointee.args()[0];
                }
                return Ok(Layout::of(match pointee.con {
                    Con::Slice => &[Cell::Ptr, Cell::I64],
                    Con::Str => &[Cell::Ptr, Cell::I64, Cell::I64],
                    _ => &[Cell::Ptr],
                }));
            }
            Con::FunctionPointer => return Ok(Layout::of(&[Cell::I32])),
            Con::Array => {
                let (element, len) = (self.layout(&ty.args()[0])?, self.length(ty)?);
                if len > MAX_BYTES {
                    return self.too_large(ty);
                }
                (layout.size, layout.align, layout.scalars) =
                    (element.size * len, element.align, element.scalars * len);
                layout.weight = element.weight * len;
                for index in 0..if layout.is_large() { 0 } else { len.min(MAX_SCALARS) } {
                    layout.cells.extend(
                        element.cells.iter().map(|&(at, cell)| (index * element.size + at, cell)),
                    );
                }
                (layout.is_packed, layout.has_unsafe_cell) =
                    (element.is_packed, element.has_unsafe_cell);
                return Ok(Layout { has_array: true, is_fixed: element.is_fixed, ..layout });
            }
            Con::Tuple => vec![ty.args().to_vec()],
            Con::Closure(..) => {
                vec![self.kept(ty)?.iter().map(Kept::field_type).collect()]
            }
            Con::Adt(_) if self.items.known_name(ty).as_deref() == Some("Registers") => {
                return self.lay_out_registers(ty);
            }
            Con::Adt(id) => {
                let adt = self.items.adt(id).ast.clone();
                packed = adt.repr.packed;
                layout.has_unsafe_cell = self.items.known_name(ty).as_deref() == Some("UnsafeCell");

                if adt.is_enum {
                    let (mut prim, tags) = tags(self.bodies, id)?;
                    // A fieldless enum has rustc's bytes. Its register is the same either way.
                    let own = tag_type(&adt.repr, &tags);
                    if own.bits() < 32 && adt.variants.iter().all(|it| it.fields.is_empty()) {
                        prim = own;
                    }
                    layout = Layout { tags: Some(tags), ..Layout::of(&[cell(prim)]) };
                }
                layout.is_fixed =
                    !adt.is_enum && (adt.repr.is_fixed || adt.variants[0].fields.is_empty());
                layout.align = layout.align.max(adt.repr.align);
                let fields = self.types.fields(id)?;
                let each = |fields: &Vec<Ty>| {
                    fields.iter().map(|field| self.concrete(field.substitute(ty.args()))).collect()
                };
                let variants: Vec<Vec<Ty>> = fields.iter().map(each).collect::<Flow<_>>()?;
                if variants.iter().flatten().any(|it| matches!(it.con, Con::Slice | Con::Str)) {
                    return self.fail(format!(
                        "a kernel cannot use a `{}`, whose last field has no fixed size\nhelp: make that field a reference or an array",
                        self.types.show(ty)
                    ));
                }
                if adt.repr.is_union {
                    return self.lay_out_union(&adt.repr, variants.concat());
                }
                variants
            }
            Con::Never | Con::Routine(_) | Con::Constructor(..) => Vec::new(),
            _ => {
                return self.fail(format!(
                    "a kernel cannot hold a `{}` by value\nhelp: borrow it",
                    self.types.show(ty)
                ));
            }
        };
        for fields in variants {
            let fields = fields
                .into_iter()
                .enumerate()
                .map(|(index, field)| {
                    self.layout(&field).map(|part| layout.add(index, field, &part, packed))
                })
                .collect::<Flow<_>>()?;
            layout.variants.push(fields);
        }
        layout.size = layout.size.next_multiple_of(layout.align);
        Ok(layout)
    }

    fn lay_out_union(&mut self, repr: &Repr, types: Vec<Ty>) -> Flow<Layout> {
        let mut whole =
            Layout { align: repr.align.max(1), is_fixed: repr.is_fixed, ..Layout::default() };
        let mut fields = Vec::new();
        for (index, ty) in types.into_iter().enumerate() {
            let (part, largest) = (self.layout(&ty)?, std::mem::take(&mut whole.size));
            fields.push(whole.add(index, ty, &part, repr.packed));
            whole.size = whole.size.max(largest).next_multiple_of(whole.align);
        }
        let (words, word) = (self.layout(&words(&whole))?, Cell::unsigned(whole.align));
        let overlaid = |field| Field { scalars: 0..0, overlays: Some(word), ..field };
        Ok(Layout {
            scalars: words.scalars,
            weight: words.weight,
            cells: words.cells.clone(),
            variants: vec![fields.into_iter().map(overlaid).collect()],
            is_union: true,
            is_packed: false,
            ..whole
        })
    }

    /// Every scalar's offset, even in a large type.
    pub(super) fn all_cells(
        &mut self,
        ty: &Ty,
        base: u64,
        cells: &mut Vec<(u64, Cell)>,
    ) -> Flow<()> {
        let layout = self.layout(ty)?;
        if !layout.is_large() {
            cells.extend(layout.cells.iter().map(|&(at, cell)| (base + at, cell)));
        } else if layout.is_union {
            self.all_cells(&words(&layout), base, cells)?;
        } else if ty.con == Con::Array {
            let len = self.length(ty)?;
            (0..len).try_for_each(|index| {
                self.all_cells(&ty.args()[0], base + index * (layout.size / len), cells)
            })?;
        } else {
            cells.extend(layout.tags.as_ref().map(|_| (base, layout.cells[0].1)));
            layout
                .variants
                .iter()
                .flatten()
                .try_for_each(|field| self.all_cells(&field.ty, base + field.offset, cells))?;
        }
        Ok(())
    }
}
