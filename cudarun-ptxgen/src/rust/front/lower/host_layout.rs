//! How rustc lays a type out, where a kernel can tell: by asking for its size, or by seeing its bytes.
//!
//! Only `#[repr(C)]` is promised. Of any other type we make a [`Claim`], which rustc must confirm.

use super::layout::Layout;
use super::{Flow, Lowerer};
use crate::rust::front::ast::{Name, Repr};
use crate::rust::front::error::Pos;
use crate::rust::front::ty::{Con, Prim, Ty};

/// What a kernel takes a type's layout to be.
pub struct Claim {
    pub ty: Ty,
    pub pos: Pos,
    pub size: u64,
    pub align: u64,
    /// Each field's name and offset, if the kernel may see them.
    pub fields: Vec<(Name, u64)>,
}

/// A prediction of rustc's layout.
#[derive(Clone, Copy)]
struct Extent {
    size: u64,
    align: u64,
    /// How many invalid values it has in which an enum around it can keep its tag.
    niches: u64,
}

impl Extent {
    const EMPTY: Self = Self { size: 0, align: 1, niches: 0 };

    /// Of a struct with these fields. Where rustc may order them, it leaves no gaps.
    fn of_fields(fields: impl IntoIterator<Item = Self>, repr: &Repr, in_order: bool) -> Self {
        let mut whole = Self { align: repr.align.max(1), ..Self::EMPTY };
        for field in fields {
            let align = field.align.min(repr.packed.unwrap_or(field.align));
            let start = if in_order { whole.size.next_multiple_of(align) } else { whole.size };
            whole = Self {
                size: start + field.size,
                align: whole.align.max(align),
                niches: whole.niches.max(field.niches),
            };
        }
        whole.padded()
    }

    fn padded(self) -> Self {
        Self { size: self.size.next_multiple_of(self.align), ..self }
    }

    /// Of memory that can hold either.
    fn or(self, other: Self) -> Self {
        Self { size: self.size.max(other.size), align: self.align.max(other.align), ..self }
            .padded()
    }
}

/// The integer in which rustc keeps an enum's tag.
pub fn tag_type(repr: &Repr, tags: &[u64]) -> Prim {
    let fits = |prim: &Prim| {
        let least = if prim.is_signed() { -1 << (prim.bits() - 1) } else { 0 };
        tags.iter().all(|&tag| (least..least + (1 << prim.bits())).contains(&(tag as i64)))
    };
    let all = [Prim::U8, Prim::I8, Prim::U16, Prim::I16, Prim::U32, Prim::I32];
    let mut narrowest = all.into_iter().filter(|prim| !repr.is_fixed || prim.bits() == 32);
    repr.tag.or_else(|| narrowest.find(fits)).unwrap_or(Prim::I64)
}

impl Lowerer<'_> {
    /// What `size_of` and `align_of` give.
    pub(super) fn host_size(&mut self, ty: &Ty) -> Flow<(u64, u64)> {
        let layout = self.layout(ty)?;
        if layout.is_fixed {
            return Ok((layout.size, layout.align));
        }
        let Extent { size, align, .. } = self.predicted(ty)?;
        self.claim(Claim { ty: ty.clone(), pos: self.pos, size, align, fields: Vec::new() });
        Ok((size, align))
    }

    fn claim(&self, claim: Claim) {
        let mut claims = self.constants.claims.borrow_mut();
        let says_as_much = |it: &Claim| {
            (&it.ty, it.size, it.fields.len()) == (&claim.ty, claim.size, claim.fields.len())
        };
        if !claims.iter().any(says_as_much) {
            claims.push(claim);
        }
    }

    fn predicted(&mut self, ty: &Ty) -> Flow<Extent> {
        let layout = self.layout(ty)?;
        let own = Extent { size: layout.size, align: layout.align, niches: 0 };
        let mut variants = Vec::new();
        for fields in &layout.variants {
            variants
                .push(fields.iter().map(|it| self.predicted(&it.ty)).collect::<Flow<Vec<_>>>()?);
        }
        Ok(match ty.con {
            Con::Prim(prim) => match prim.name() {
                "bool" => Extent { niches: 254, ..own },
                "char" => Extent { niches: u64::from(u32::MAX - u32::from(char::MAX)), ..own },
                _ => own,
            },
            Con::Ref(_) | Con::Pointer(_) => Extent {
                size: if matches!(ty.args()[0].con, Con::Slice | Con::Str) { 16 } else { 8 },
                align: 8,
                niches: matches!(ty.con, Con::Ref(_)).into(),
            },
            Con::Array => {
                let (element, len) = (self.predicted(&ty.args()[0])?, self.length(ty)?);
                Extent { size: element.size * len, niches: element.niches * len.min(1), ..element }
            }
            Con::Tuple => Extent::of_fields(variants.concat(), &Repr::default(), false),
            Con::Adt(id) => {
                let repr = &self.items.adt(id).ast.repr;
                if let Some(tags) = &layout.tags {
                    return Ok(of_enum(repr, tags, &variants));
                }
                let fields = variants.concat().into_iter();
                let whole = match repr.is_union {
                    true => fields
                        .map(|field| Extent::of_fields([field], repr, true))
                        .fold(Extent::EMPTY, Extent::or),
                    false => Extent::of_fields(fields, repr, repr.is_fixed),
                };
                match self.items.known_name(ty).as_deref() {
                    Some("NonNull" | "NonZero") => Extent { niches: 1, ..whole },
                    Some("MaybeUninit" | "UnsafeCell") => Extent { niches: 0, ..whole },
                    _ => whole,
                }
            }
            Con::FunctionPointer => Extent { size: 8, align: 8, niches: 1 },
            Con::Never => Extent::EMPTY,
            _ => return self.unknown_layout(ty),
        })
    }

    fn unknown_layout<T>(&self, ty: &Ty) -> Flow<T> {
        self.fail(format!(
            "a kernel cannot tell how rustc lays out `{}`\nhelp: use a `#[repr(C)]` struct of numbers, arrays, thin pointers and fieldless enums",
            self.types.show(ty)
        ))
    }

    /// Makes sure that a value of this type has the same bytes here as on the host.
    pub(super) fn expose_bytes(&mut self, ty: &Ty) -> Flow<()> {
        if matches!(ty.con, Con::Array | Con::Slice) {
            return self.expose_bytes(&ty.args()[0]);
        }
        let layout = self.layout(ty)?;
        if layout.is_fixed || layout.size == 0 {
            return Ok(());
        }
        let fields = || layout.variants.iter().flatten();
        let names: Vec<Name> = match ty.con {
            Con::Ref(_) | Con::Pointer(_) if !matches!(ty.args()[0].con, Con::Slice | Con::Str) => {
                return Ok(());
            }
            Con::Tuple => fields().map(|it| it.index.to_string().into()).collect(),
            Con::Adt(_) if layout.tags.is_some() && fields().next().is_none() => Vec::new(),
            Con::Adt(id) if layout.tags.is_none() => {
                let adt = self.items.adt(id);
                if adt.ast.repr.is_fixed {
                    return fields().try_for_each(|field| self.expose_bytes(&field.ty));
                }
                // The real one has other fields, perhaps.
                if self.items.is_library(adt.scope) {
                    return self.unknown_layout(ty);
                }
                adt.ast.variants[0].fields.iter().map(|it| it.name.clone()).collect()
            }
            _ => return self.unknown_layout(ty),
        };
        let mut offsets = Vec::new();
        for (name, field) in names.into_iter().zip(fields()) {
            self.expose_bytes(&field.ty)?;
            offsets.extend((self.layout(&field.ty)?.size > 0).then_some((name, field.offset)));
        }
        let Layout { size, align, .. } = *layout;
        self.claim(Claim { ty: ty.clone(), pos: self.pos, size, align, fields: offsets });
        Ok(())
    }
}

/// `variants` has the fields of each.
fn of_enum(repr: &Repr, tags: &[u64], variants: &[Vec<Extent>]) -> Extent {
    let in_order = repr.is_fixed || repr.tag.is_some();
    let payload = |fields: &Vec<Extent>| Extent::of_fields(fields.iter().copied(), repr, in_order);
    let payloads: Vec<_> = variants.iter().map(payload).collect();
    let all = payloads.iter().copied().fold(Extent::EMPTY, Extent::or);
    let others = (variants.len() as u64).saturating_sub(1);
    let niches = payloads.iter().max_by_key(|it| it.size).map_or(0, |it| it.niches);
    if !in_order && payloads.iter().filter(|it| it.size > 0).count() <= 1 && niches >= others {
        return Extent { niches: niches - others, ..all };
    }
    let size = u64::from(tag_type(repr, tags).bits() / 8);
    let tag = Extent { size, align: size, niches: (u64::MAX >> (64 - 8 * size)) - others };
    if repr.is_fixed {
        return Extent::of_fields([tag, all], repr, true);
    }
    let tagged = |fields: &Vec<Extent>| {
        Extent::of_fields([tag].into_iter().chain(fields.iter().copied()), repr, in_order)
    };
    variants.iter().map(tagged).fold(tag, Extent::or)
}
