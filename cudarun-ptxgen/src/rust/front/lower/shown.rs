//! The values in a message: their shapes, and the scalars from which the host rebuilds them.

use cudarun_ptx::panic_print::VALUES;

use super::layout::tags;
use super::place::Place;
use super::{Flow, Lowerer, Values};
use crate::rust::front::ast::{Form, Name};
use crate::rust::front::ty::{AdtId, Con, Prim, Ty};
use crate::rust::ir::{Binary, Op, Type, Unary, Value};

/// How many types may be visited for one value. References can make a type endless.
const MAX_PARTS: usize = 512;

#[derive(Clone, PartialEq)]
pub enum Shape {
    Prim(Prim),
    /// `f16`, `bf16` or an 8-bit float.
    NarrowFloat(Name),
    /// A part of one of the kernel's texts.
    Text,
    Tuple(Vec<Shape>),
    Array(Box<Shape>, u64),
    /// A `start..end`.
    Range(Prim),
    /// A struct that derives `Debug`.
    Struct(Record),
    /// One of glam's structs, or a `Complex`. The host makes the real one.
    Mirrored(Record),
    /// An enum that derives `Debug`: the type of its tag, and each variant with its tag.
    Enum(Prim, Vec<(u64, Record)>),
}

/// A struct or a variant.
#[derive(Clone, PartialEq)]
pub struct Record {
    pub name: Name,
    /// A tuple's have no names.
    pub fields: Vec<(Option<Name>, Shape)>,
}

impl Record {
    fn width(&self, is_packed: bool) -> usize {
        self.fields.iter().map(|(_, field)| field.width(is_packed)).sum()
    }
}

impl Shape {
    /// How many values it takes. In a message that `is_packed` those have 32 bits, and an enum's variants share them.
    pub fn width(&self, is_packed: bool) -> usize {
        let bits = if is_packed { 32 } else { 64 };
        match self {
            Self::Prim(prim) => prim.bits().div_ceil(bits) as usize,
            Self::NarrowFloat(_) => 1,
            Self::Text => Self::Prim(Prim::U64).width(is_packed),
            Self::Tuple(parts) => parts.iter().map(|part| part.width(is_packed)).sum(),
            Self::Array(element, len) => element.width(is_packed) * *len as usize,
            Self::Range(prim) => 2 * Self::Prim(*prim).width(is_packed),
            Self::Struct(record) | Self::Mirrored(record) => record.width(is_packed),
            Self::Enum(tag, variants) => {
                let each = variants.iter().map(|(_, it)| it.width(is_packed));
                Self::Prim(*tag).width(is_packed)
                    + if is_packed { each.max().unwrap_or(0) } else { each.sum() }
            }
        }
    }

    /// The same with the real type, unless it holds one that the host cannot make.
    fn mirrored(self) -> Self {
        match self {
            Self::Struct(mut record) if record.fields.iter().all(|it| it.1.has_display()) => {
                record.fields.retain(|(name, _)| name.as_deref() != Some("spare"));
                Self::Mirrored(record)
            }
            other => other,
        }
    }

    /// Whether the host can show it as `{}` does, and not only as `{:?}`.
    pub(super) fn has_display(&self) -> bool {
        matches!(self, Self::Prim(_) | Self::NarrowFloat(_) | Self::Text | Self::Mirrored(_))
    }
}

/// The state of a walk over the types in a message.
#[derive(Default)]
pub struct Survey {
    parts: usize,
    /// How many enums are around this point.
    enums: usize,
    /// Whether a variant has a reference, which may be followed only after a look at the tag.
    pub needs_packing: bool,
    /// The innermost type of the first value that cannot be shown.
    pub obstacle: Option<Ty>,
}

impl Lowerer<'_> {
    /// Whether a message has room for a value of this type, and for a string.
    pub(super) fn can_show(&mut self, ty: &Ty) -> Flow<bool> {
        let shape = self.shape(ty, &mut Survey::default())?;
        Ok(shape.is_some_and(|it| it.width(true) + Shape::Text.width(true) <= 2 * VALUES))
    }

    /// `None` if the host could not show it.
    pub(super) fn shape(&mut self, ty: &Ty, survey: &mut Survey) -> Flow<Option<Shape>> {
        survey.parts += 1;
        let shape = match ty.con {
            _ if survey.parts > MAX_PARTS || survey.enums > 2 * VALUES => None,
            Con::Prim(prim) => Some(Shape::Prim(prim)),
            Con::Str => Some(Shape::Text),
            Con::Ref(_) => {
                survey.needs_packing |= survey.enums > 0 && ty.args()[0].con != Con::Str;
                self.shape(&ty.args()[0], survey)?
            }
            Con::Tuple => self.shapes(ty.args(), survey)?.map(Shape::Tuple),
            Con::Array => {
                let len =
                    Some(self.length(ty)?).filter(|&len| (1..=2 * VALUES as u64).contains(&len));
                self.shape(&ty.args()[0], survey)?
                    .zip(len)
                    .map(|(element, len)| Shape::Array(Box::new(element), len))
            }
            Con::Adt(id) => match self.items.known_name(ty) {
                Some(name) if name.ends_with("f16") || name.starts_with("F8E") => {
                    Some(Shape::NarrowFloat(name))
                }
                _ if self.is_transparent(ty) => self.shape(&ty.args()[0], survey)?,
                Some(name) if &*name == "Range" => ty.args()[0].prim().map(Shape::Range),
                Some(name) if &*name == "Cell" => self.shape(&ty.args()[0], survey)?.map(|value| {
                    Shape::Struct(Record { name, fields: vec![(Some("value".into()), value)] })
                }),
                Some(_) if self.is_mirrored(id) => {
                    self.derived(id, ty, survey)?.map(Shape::mirrored)
                }
                _ if self.derives_debug(id, ty) => self.derived(id, ty, survey)?,
                _ => None,
            },
            _ => None,
        };
        if shape.is_none() {
            survey.obstacle.get_or_insert_with(|| ty.clone());
        }
        Ok(shape)
    }

    fn shapes<'t>(
        &mut self,
        types: impl IntoIterator<Item = &'t Ty>,
        survey: &mut Survey,
    ) -> Flow<Option<Vec<Shape>>> {
        types
            .into_iter()
            .map(|ty| self.shape(ty, survey).transpose())
            .collect::<Option<_>>()
            .transpose()
    }

    /// Whether it is shown as its one field is.
    fn is_transparent(&self, ty: &Ty) -> bool {
        matches!(self.items.known_name(ty).as_deref(), Some("Wrapping" | "Saturating" | "NonZero"))
    }

    fn is_mirrored(&self, id: AdtId) -> bool {
        let scope = self.items.adt(id).scope;
        ["glamlib", "complexlib"].iter().any(|module| self.items.is_in(scope, module))
    }

    fn derives_debug(&self, id: AdtId, ty: &Ty) -> bool {
        match self.items.known_name(ty).as_deref() {
            Some("Option" | "Result" | "Ordering") => true,
            // The real ones have an impl of their own.
            Some(name) if name.starts_with("Range") => false,
            _ => self.items.adt(id).ast.derives.iter().any(|it| &**it == "Debug"),
        }
    }

    fn derived(&mut self, id: AdtId, ty: &Ty, survey: &mut Survey) -> Flow<Option<Shape>> {
        let (adt, layout, mut records) =
            (self.items.adt(id).ast.clone(), self.layout(ty)?, Vec::new());
        survey.enums += usize::from(adt.is_enum);
        for (variant, fields) in adt.variants.iter().zip(&layout.variants) {
            let Some(shapes) = self.shapes(fields.iter().map(|it| &it.ty), survey)? else {
                return Ok(None);
            };
            let names = variant
                .fields
                .iter()
                .map(|it| (variant.form == Form::Named).then(|| it.name.clone()));
            records
                .push(Record { name: variant.name.clone(), fields: names.zip(shapes).collect() });
        }
        survey.enums -= usize::from(adt.is_enum);
        if !adt.is_enum {
            return Ok(records.pop().map(Shape::Struct));
        }
        let (tag, tags) = tags(self.bodies, id)?;
        Ok(Some(Shape::Enum(tag, tags.iter().copied().zip(records).collect())))
    }

    /// The values that stand for what is in `place`.
    pub(super) fn gather(
        &mut self,
        place: Place,
        ty: &Ty,
        shape: &Shape,
        is_packed: bool,
    ) -> Flow<Values> {
        if let Con::Ref(_) = ty.con {
            let place = self.deref(place, ty)?;
            return self.gather(place, &ty.args()[0], shape, is_packed);
        }
        if self.is_transparent(ty) || self.items.known_name(ty).as_deref() == Some("UnsafeCell") {
            return self.gather_fields(&place, ty, 0, [shape], is_packed);
        }
        let scalars = match shape {
            Shape::Range(prim) => {
                return self.gather_fields(&place, ty, 0, [&Shape::Prim(*prim); 2], is_packed);
            }
            Shape::Prim(_) | Shape::NarrowFloat(_) => self.read(place, ty)?,
            Shape::Text => self.address(place, ty).map(|text| vec![self.shown_text(&text)])?,
            Shape::Tuple(parts) => return self.gather_fields(&place, ty, 0, parts, is_packed),
            Shape::Struct(it) | Shape::Mirrored(it) => {
                return self.gather_fields(
                    &place,
                    ty,
                    0,
                    it.fields.iter().map(|it| &it.1),
                    is_packed,
                );
            }
            Shape::Enum(_, variants) => return self.gather_enum(&place, ty, variants, is_packed),
            Shape::Array(element, len) => {
                let each = (0..*len).map(|index| {
                    let item = self.item(place.clone(), ty, Value::i64(index))?;
                    self.gather(item, &ty.args()[0], element, is_packed)
                });
                return each.collect::<Flow<Vec<_>>>().map(|all| all.concat());
            }
        };
        Ok(if is_packed {
            scalars.into_iter().flat_map(|it| self.halves(it)).collect()
        } else {
            scalars
        })
    }

    fn gather_fields<'s>(
        &mut self,
        place: &Place,
        ty: &Ty,
        variant: usize,
        shapes: impl IntoIterator<Item = &'s Shape>,
        is_packed: bool,
    ) -> Flow<Values> {
        let layout = self.layout(ty)?;
        let each = layout.variants[variant].iter().zip(shapes).map(|(field, shape)| {
            let part = self.field(place, field);
            self.gather(part, &field.ty, shape, is_packed)
        });
        each.collect::<Flow<Vec<_>>>().map(|all| all.concat())
    }

    fn gather_enum(
        &mut self,
        place: &Place,
        ty: &Ty,
        variants: &[(u64, Record)],
        is_packed: bool,
    ) -> Flow<Values> {
        let tag = self.tag(place, ty)?;
        let fields = |this: &mut Self, index: usize| {
            this.gather_fields(
                place,
                ty,
                index,
                variants[index].1.fields.iter().map(|it| &it.1),
                is_packed,
            )
        };
        if !is_packed {
            let each =
                (0..variants.len()).map(|index| fields(self, index)).collect::<Flow<Vec<_>>>()?;
            return Ok([vec![tag], each.concat()].concat());
        }
        let width = variants.iter().map(|(_, it)| it.width(true)).max().unwrap_or(0);
        let shared = self.block(|this, done| {
            for (index, (own, _)) in
                variants.iter().enumerate().filter(|(_, it)| it.1.width(true) > 0)
            {
                let is_it = this.op2(Binary::Eq, tag, Value::new(this.function.type_of(tag), *own));
                this.when(is_it, |this| {
                    let mut values = fields(this, index)?;
                    values.resize(width, Value::i32(0));
                    this.jump(done, values)
                })?;
            }
            Ok(vec![Value::i32(0); width])
        })?;
        Ok([self.halves(tag), shared].concat())
    }

    /// A scalar's bits, in one or two values of 32.
    fn halves(&mut self, scalar: Value) -> Values {
        let word = match self.function.type_of(scalar) {
            Type::Bool => return vec![self.op(Op::Select(scalar, Value::i32(1), Value::i32(0)))],
            Type::I32 => return vec![scalar],
            Type::F32 => return vec![self.op1(Unary::Bitcast(Type::I32), scalar)],
            Type::F64 => self.op1(Unary::Bitcast(Type::I64), scalar),
            _ => scalar,
        };
        let high = self.op2(Binary::UnsignedShr, word, Value::i32(32));
        vec![self.op1(Unary::Truncate, word), self.op1(Unary::Truncate, high)]
    }

    /// Joins each two values of 32 bits, the first in the low half.
    pub(super) fn packed(&mut self, halves: &[Value]) -> Values {
        let each = halves.chunks(2).map(|pair| {
            let [low, high] =
                [pair[0], pair[pair.len() - 1]].map(|it| self.op1(Unary::ZeroExtend, it));
            let high = self.op2(Binary::Shl, high, Value::i32(32));
            self.op2(Binary::Or, low, high)
        });
        each.collect()
    }
}
