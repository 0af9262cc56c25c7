//! How a value of each type is dropped.

use std::rc::Rc;

use super::moves::FirstFlag;
use crate::rust::front::lower::place::Place;
use crate::rust::front::lower::{Flow, Lowerer};
use crate::rust::front::ty::{Con, Ty};
use crate::rust::ir::{Binary, Value};

pub struct Glue {
    /// How many flags a variable of the type has.
    pub flags: u64,
    /// Whether its fields have flags of their own. An enum's first flag is then for its tag.
    pub is_split: bool,
    /// The fields that need dropping, in the order of their drops.
    pub fields: Vec<Part>,
}

pub struct Part {
    pub variant: usize,
    pub index: usize,
    /// The place of its first flag among the whole's.
    pub flag: u64,
}

impl Lowerer<'_> {
    pub fn needs_drop(&mut self, ty: &Ty) -> Flow<bool> {
        match ty.con {
            Con::Slice => self.needs_drop(&ty.args()[0]),
            _ => Ok(self.glue(ty)?.is_some()),
        }
    }

    /// The same for one of the current body's types.
    pub fn is_droppable(&mut self, ty: &Ty) -> Flow<bool> {
        Ok(self.drops.is_active && self.ty(ty).and_then(|ty| self.needs_drop(&ty))?)
    }

    /// `None` if dropping it does nothing.
    pub(super) fn glue(&mut self, ty: &Ty) -> Flow<Option<Rc<Glue>>> {
        if !self.drops.is_active
            || !matches!(ty.con, Con::Adt(_) | Con::Tuple | Con::Array | Con::Closure(..))
        {
            return Ok(None);
        }
        if !self.drops.glue.contains_key(ty) {
            let glue = self.plan(ty)?.map(Rc::new);
            self.drops.glue.insert(ty.clone(), glue);
        }
        Ok(self.drops.glue[ty].clone())
    }

    /// Whether the kernel has held a `RefCell`'s borrow while nothing was being dropped.
    pub fn has_missed_a_drop(&self) -> bool {
        !self.drops.is_active
            && self.layouts.keys().any(|ty| self.items.known_name(ty).as_deref() == Some("Loan"))
    }

    fn has_own_drop(&self, ty: &Ty) -> bool {
        matches!(ty.con, Con::Adt(id) if self.types.has_drop(id))
    }

    /// Only it knows which of its elements are left.
    fn is_array_iterator(&self, ty: &Ty) -> bool {
        matches!(ty.con, Con::Adt(id) if self.items.scope(self.items.adt(id).scope).name.as_deref() == Some("array"))
            && self.items.known_name(ty).as_deref() == Some("IntoIter")
    }

    fn plan(&mut self, ty: &Ty) -> Flow<Option<Glue>> {
        let (layout, whole) =
            (self.layout(ty)?, Glue { flags: 1, is_split: false, fields: Vec::new() });
        if ty.con == Con::Array {
            return Ok((self.length(ty)? > 0 && self.needs_drop(&ty.args()[0])?).then_some(whole));
        }
        if self.is_array_iterator(ty) {
            return Ok(self.needs_drop(&ty.args()[0])?.then_some(whole));
        }
        let owned: Vec<(usize, usize)> = match self.items.known_name(ty).as_deref() {
            Some("ManuallyDrop" | "MaybeUninit") => Vec::new(),
            _ if layout.is_union => Vec::new(),
            _ if matches!(ty.con, Con::Closure(..)) => {
                self.owned_captures(ty)?.into_iter().map(|it| (0, it)).collect()
            }
            _ => {
                let variants = layout.variants.iter().enumerate();
                variants
                    .flat_map(|(variant, fields)| fields.iter().map(move |it| (variant, it.index)))
                    .collect()
            }
        };
        let (mut flags, mut fields) = (u64::from(layout.tags.is_some()), Vec::new());
        for (variant, index) in owned {
            if let Some(part) = self.glue(&layout.variants[variant][index].ty)? {
                fields.push(Part { variant, index, flag: flags });
                flags += part.flags;
            }
        }
        Ok(match self.has_own_drop(ty) {
            true => Some(Glue { fields, ..whole }),
            false => (!fields.is_empty()).then_some(Glue { flags, is_split: true, fields }),
        })
    }

    /// Drops the parts of `place` whose `flags` are set. With none, all of it is there.
    pub fn drop_place(&mut self, place: &Place, ty: &Ty, flags: Option<FirstFlag>) -> Flow<()> {
        if ty.con == Con::Slice && self.needs_drop(ty)? {
            return self.drop_elements(place, ty);
        }
        let Some(glue) = self.glue(ty)? else { return Ok(()) };
        match flags {
            Some(flag) if !glue.is_split => {
                self.if_set(flag, |this| this.drop_place(place, ty, None))
            }
            Some(tag) if self.layout(ty)?.tags.is_some() => {
                self.if_set(tag, |this| this.drop_fields(place, ty, &glue, flags))
            }
            None if ty.con == Con::Array => self.drop_elements(place, ty),
            None if self.is_array_iterator(ty) => {
                let drop_rest = self.items.known_function(&["corelib", "array"], "drop_rest")?;
                let args = vec![self.address(place.clone(), ty)?];
                self.call(&Ty::new(Con::Routine(drop_rest), ty.args().to_vec()), args).map(drop)
            }
            _ => {
                if self.has_own_drop(ty) {
                    let args = vec![self.address(place.clone(), ty)?];
                    self.call_method("Drop", "drop", vec![ty.clone()], args)?;
                }
                self.drop_fields(place, ty, &glue, flags)
            }
        }
    }

    fn drop_fields(
        &mut self,
        place: &Place,
        ty: &Ty,
        glue: &Glue,
        flags: Option<FirstFlag>,
    ) -> Flow<()> {
        let layout = self.layout(ty)?;
        for parts in glue.fields.chunk_by(|a, b| a.variant == b.variant) {
            self.block(|this, skip| {
                if let Some(tags) = &layout.tags {
                    let tag = this.tag(place, ty)?;
                    let own = Value::new(this.function.type_of(tag), tags[parts[0].variant]);
                    let is_it = this.op2(Binary::Eq, tag, own);
                    this.jump_unless(is_it, skip)?;
                }
                for part in parts {
                    let field = &layout.variants[part.variant][part.index];
                    let place = this.field(place, field);
                    this.drop_place(&place, &field.ty, flags.map(|it| it.after(part.flag)))?;
                }
                Ok(Vec::new())
            })?;
        }
        Ok(())
    }

    fn drop_elements(&mut self, place: &Place, ty: &Ty) -> Flow<()> {
        let len = self.len(place, ty)?;
        self.count_to(len, |this, index| {
            let item = this.item(place.clone(), ty, index)?;
            this.drop_place(&item, &ty.args()[0], None)
        })
    }
}
