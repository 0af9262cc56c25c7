//! What a kernel's parameter is made of: values, buffers, and the groups that hold them.
//!
//! `lower` receives each part, and `witness` writes the host's code that hands it over. Both walk the same [`Part`].

use std::cell::{Cell, RefCell};

use super::ast::{Form as VariantForm, Name, Space};
use super::error::{Error, Pos, Result};
use super::infer::Bodies;
use super::names::Resolver;
use super::ty::{AdtId, Con, Prim, Ty};

/// The most parts of one type, where an array counts as one element.
const MAX_PARTS: usize = 4096;
/// The most structs and enums, one inside another.
const MAX_DEPTH: usize = 64;

/// The types of `core` whose fields the host's code can read.
const OPEN: [&str; 10] = [
    "Bound",
    "ControlFlow",
    "Option",
    "Ordering",
    "PhantomData",
    "Range",
    "Result",
    "Reverse",
    "Saturating",
    "Wrapping",
];

#[derive(Clone)]
pub struct Part {
    pub ty: Ty,
    pub form: Form,
}

#[derive(Clone)]
pub enum Form {
    /// Bytes that mean the same on the host.
    Plain,
    /// A generic parameter. That of a kernel is as good as `Plain`.
    Param(u32),
    Buffer {
        element: Ty,
        extent: Extent,
        is_mutable: bool,
    },
    /// A slice of what no buffer can hold, which the host copies to the device for each launch.
    Table(Box<Part>),
    /// A reference to a group, which the host holds.
    Ref(Box<Part>),
    Array(Box<Part>),
    /// A tuple or one of [`OPEN`], with the fields of each variant.
    Open(Vec<Vec<Part>>),
    Defined(Defined),
}

/// How many elements a buffer has.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Any,
    /// Just enough for the value that the kernel has a reference to.
    Pointee,
    Shaped,
    /// A texture or a surface: a handle, and then the sizes.
    Image,
}

/// A type of the library that borrows device memory. It has a lifetime, an element and a rank.
pub struct View {
    name: &'static str,
    /// The path from `cudarun` to what the host has for it.
    pub on_host: &'static [&'static str],
    extent: Extent,
    is_mutable: bool,
}

impl View {
    const ALL: &[Self] = &[
        Self {
            name: "Shaped",
            on_host: &["ShapedView"],
            extent: Extent::Shaped,
            is_mutable: false,
        },
        Self {
            name: "ShapedMut",
            on_host: &["ShapedViewMut"],
            extent: Extent::Shaped,
            is_mutable: true,
        },
        Self {
            name: "Texture",
            on_host: &["texture", "TextureView"],
            extent: Extent::Image,
            is_mutable: false,
        },
        Self {
            name: "Surface",
            on_host: &["texture", "SurfaceView"],
            extent: Extent::Image,
            is_mutable: true,
        },
    ];

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().find(|view| view.name == name)
    }
}

/// A struct or an enum of a `#[kernels]` module.
#[derive(Clone)]
pub struct Defined {
    pub id: AdtId,
    pub variants: Vec<Vec<Part>>,
    /// Whether it holds buffers whatever its arguments are, so that the host needs a twin of it.
    pub has_twin: bool,
    /// For each generic argument, its part if some field holds it by value.
    pub args: Vec<Option<Part>>,
}

impl Part {
    /// The fields of each variant.
    pub fn variants(&self) -> &[Vec<Self>] {
        match &self.form {
            Form::Open(variants) | Form::Defined(Defined { variants, .. }) => variants,
            _ => &[],
        }
    }

    fn has(&self, test: &dyn Fn(&Form) -> bool) -> bool {
        test(&self.form)
            || match &self.form {
                Form::Ref(inner) | Form::Array(inner) | Form::Table(inner) => inner.has(test),
                _ => self.variants().iter().flatten().any(|field| field.has(test)),
            }
    }

    pub fn has_buffers(&self) -> bool {
        self.has(&|form| matches!(form, Form::Buffer { .. }))
    }

    pub fn has_references(&self) -> bool {
        self.has(&|form| matches!(form, Form::Buffer { .. } | Form::Table(_) | Form::Ref(_)))
    }
}

/// The name of the struct or enum that stands for `name` on the host.
pub fn twin_name(name: &str) -> Name {
    format!("{name}Args").into()
}

/// Takes types apart.
pub struct Forms<'a> {
    bodies: &'a Bodies,
    /// The definitions being read.
    open: RefCell<Vec<AdtId>>,
    count: Cell<usize>,
}

impl<'a> Forms<'a> {
    pub fn new(bodies: &'a Bodies) -> Self {
        Self { bodies, open: RefCell::default(), count: Cell::new(0) }
    }

    /// The parts of a kernel's parameter, or `None` if the launcher passes it as it is.
    pub fn parameter(&self, ty: &Ty) -> Result<Option<Part>> {
        let items = &self.bodies.types.items;
        let is_option = items.known_name(ty).as_deref() == Some("Option");
        let is_slice = |ty: &Ty| match (ty.con, ty.args()) {
            (Con::Ref(_), [slice]) => {
                slice.con == Con::Slice && !self.needs_table(&slice.args()[0])
            }
            _ => self.view(ty).is_some_and(|view| view.extent == Extent::Shaped),
        };
        let is_fieldless = matches!(ty.con, Con::Adt(id) if {
            let it = &items.adt(id).ast;
            it.is_enum && it.variants.iter().all(|it| it.form == VariantForm::Unit)
        });
        if is_slice(if is_option { &ty.args()[0] } else { ty })
            || is_fieldless
            || *ty == Ty::BOOL
            || self.is_device_copy(ty)
        {
            return Ok(None);
        }
        self.part(ty).map(Some)
    }

    /// Whether a buffer can hold it, as far as its definition shows. rustc confirms that.
    fn is_device_copy(&self, ty: &Ty) -> bool {
        match ty.con {
            Con::Prim(prim) => is_number(prim),
            Con::Param(_) | Con::Projection(..) | Con::Value(_) | Con::Unevaluated(_) => true,
            Con::Array => self.is_device_copy(&ty.args()[0]),
            Con::Adt(_) if self.bodies.types.items.known_name(ty).as_deref() == Some("NonZero") => {
                false
            }
            Con::Adt(id) => {
                (self.is_opaque(ty, 0) || self.bodies.types.items.adt(id).ast.derives_device_copy)
                    && ty.args().iter().all(|arg| self.is_device_copy(arg))
            }
            _ => false,
        }
    }

    /// Whether no `DeviceCopy`, even out of our sight, could let a buffer hold it.
    fn needs_table(&self, element: &Ty) -> bool {
        match element.con {
            Con::Ref(_) | Con::Tuple => true,
            Con::Array => self.needs_table(&element.args()[0]),
            Con::Adt(id) => {
                let adt = &self.bodies.types.items.adt(id).ast;
                adt.is_enum
                    || !adt.repr.is_fixed && adt.variants.iter().any(|it| !it.fields.is_empty())
            }
            _ => false,
        }
    }

    /// Whether it is passed as its bytes, since the host's code cannot borrow its fields.
    fn is_opaque(&self, ty: &Ty, depth: usize) -> bool {
        let types = &self.bodies.types;
        let Con::Adt(id) = ty.con else { return false };
        let adt = &types.items.adt(id).ast;
        let Some(name) = types.items.known_name(ty) else {
            return adt.repr.packed.is_some() || adt.repr.is_union;
        };
        let is_data = |field: &Ty| {
            let mut field = field;
            while field.con == Con::Array {
                field = &field.args()[0];
            }
            matches!(field.con, Con::Prim(_) | Con::Param(_)) || self.is_opaque(field, depth + 1)
        };
        !OPEN.contains(&&*name)
            && !adt.is_enum
            && adt.repr.is_fixed
            && depth < MAX_DEPTH
            && types.fields(id).is_ok_and(|fields| fields.iter().flatten().all(is_data))
    }

    fn view(&self, ty: &Ty) -> Option<&'static View> {
        View::named(&self.bodies.types.items.known_name(ty)?)
    }

    fn refuse<T>(&self, ty: &Ty, why: &str) -> Result<T> {
        let message = format!("a kernel cannot take a `{}`{why}", self.bodies.types.show(ty));
        Err(Error::new(Pos::NONE, message))
    }

    fn counted(&self, ty: Ty, form: Form) -> Result<Part> {
        if self.count.replace(self.count.get() + 1) >= MAX_PARTS || ty.is_huge() {
            let message = format!(
                "a kernel's parameter has at most {MAX_PARTS} parts\nhelp: pass large values in a slice"
            );
            return Err(Error::new(Pos::NONE, message));
        }
        Ok(Part { ty, form })
    }

    fn part(&self, ty: &Ty) -> Result<Part> {
        let items = &self.bodies.types.items;
        let form = match (ty.con, ty.args()) {
            (Con::Prim(_), _) => Form::Plain,
            (Con::Param(index), _) => Form::Param(index),
            (Con::Projection(..), _) if self.open.borrow().is_empty() => Form::Plain,
            (Con::Ref(is_mutable), [pointee]) if pointee.con != Con::Str => {
                self.reference(pointee, is_mutable)?
            }
            (Con::Array, [element, _]) => match self.part(element)? {
                Part { form: Form::Plain, .. } if self.is_device_copy(element) => Form::Plain,
                element => Form::Array(Box::new(element)),
            },
            (Con::Tuple, fields) => Form::Open(vec![self.each(fields)?]),
            (Con::Adt(_), _) if self.is_opaque(ty, 0) => Form::Plain,
            (Con::Adt(id), args) => match (items.known_name(ty), self.view(ty)) {
                (None, _) => Form::Defined(self.instance(ty, id)?),
                (_, Some(&View { extent, is_mutable, .. })) => {
                    Form::Buffer { element: args[0].clone(), extent, is_mutable }
                }
                (Some(name), _) if OPEN.contains(&&*name) => {
                    let each = |fields: &Vec<Ty>| {
                        fields.iter().map(|it| self.part(&it.substitute(args))).collect()
                    };
                    Form::Open(
                        self.bodies.types.fields(id)?.iter().map(each).collect::<Result<_>>()?,
                    )
                }
                _ => return self.unknown(ty),
            },
            _ => return self.unknown(ty),
        };
        self.counted(ty.clone(), form)
    }

    fn unknown<T>(&self, ty: &Ty) -> Result<T> {
        self.refuse(ty, "\nhelp: it takes numbers, `bool`s, slices, shaped arrays and references to single values, \
                         and tuples, arrays, `Option`s, structs and enums of those")
    }

    fn each(&self, types: &[Ty]) -> Result<Vec<Part>> {
        types.iter().map(|ty| self.part(ty)).collect()
    }

    fn reference(&self, pointee: &Ty, is_mutable: bool) -> Result<Form> {
        if pointee.con == Con::Slice {
            let element = pointee.args()[0].clone();
            if self.needs_table(&element) {
                let entry = self.part(&element)?;
                if !is_mutable || entry.has_buffers() {
                    return Ok(Form::Table(Box::new(entry)));
                }
            }
            return Ok(Form::Buffer { element, extent: Extent::Any, is_mutable });
        }
        if !self.is_device_copy(pointee) {
            let group = self.part(pointee)?;
            // What a kernel writes must be in device memory.
            if !is_mutable || group.has_buffers() {
                return Ok(Form::Ref(Box::new(group)));
            }
        }
        let element = if pointee.con == Con::Array { &pointee.args()[0] } else { pointee };
        Ok(Form::Buffer { element: element.clone(), extent: Extent::Pointee, is_mutable })
    }

    /// A struct or an enum as it is defined, with a [`Form::Param`] for each generic argument that it holds. `None`
    /// if it is passed as its bytes.
    pub fn definition(&self, id: AdtId) -> Option<Defined> {
        let params = Ty::params(self.bodies.types.items.adt(id).ast.generics.params.len());
        let ty = Ty::new(Con::Adt(id), params);
        (!self.is_opaque(&ty, 0)).then(|| self.define(&ty, id).ok())?
    }

    fn define(&self, ty: &Ty, id: AdtId) -> Result<Defined> {
        let types = &self.bodies.types;
        let (items, adt) = (&types.items, types.items.adt(id));
        if self.open.borrow().contains(&id) || self.open.borrow().len() >= MAX_DEPTH {
            return self.refuse(
                ty,
                ", which leads to itself\nhelp: keep the nodes in a slice, and link them by index",
            );
        } else if types.has_drop(id) {
            return self.refuse(
                ty,
                ", as each thread would drop it\nhelp: pass its fields, and make it in the kernel",
            );
        } else if adt.ast.variants.is_empty()
            || adt.ast.generics.params.iter().any(|it| it.may_be_unsized)
            || items.ancestors(adt.scope).any(|it| items.scope(it).is_block())
        {
            return self.unknown(ty);
        }
        let fields = types.fields(id)?;
        self.open.borrow_mut().push(id);
        let variants = fields.iter().map(|it| self.each(it)).collect::<Result<Vec<_>>>();
        self.open.borrow_mut().pop();
        let variants = variants?;

        let has_twin = variants.iter().flatten().any(Part::has_buffers);
        if has_twin {
            let twin = twin_name(&adt.ast.name);
            if Resolver::new(items)
                .in_scope(adt.scope, &twin, Space::Types)
                .is_some_and(|(def, _)| items.home(&def).is_some_and(|(_, name)| *name == twin))
            {
                return self.refuse(
                    ty,
                    &format!(
                        ", as the name of its twin on the host is taken\nhelp: rename `{twin}`"
                    ),
                );
            }
            fields.iter().flatten().try_for_each(|field| self.check_spelling(field))?;
        }
        let args =
            Ty::params(adt.ast.generics.params.len()).into_iter().zip(0..).map(|(ty, index)| {
                let is_it = |form: &Form| matches!(form, Form::Param(at) if *at == index);
                let is_held = variants.iter().flatten().any(|field| field.has(&is_it));
                is_held.then_some(Part { ty, form: Form::Param(index) })
            });
        Ok(Defined { id, args: args.collect(), variants, has_twin })
    }

    /// Fails unless a twin can spell the type. We know the lifetime parameters of only some of the library's.
    fn check_spelling(&self, ty: &Ty) -> Result<()> {
        let is_known = match ty.con {
            Con::Unevaluated(key) => self.bodies.value(key).is_ok(),
            Con::Adt(_) => self.bodies.types.items.known_name(ty).is_none_or(|name| {
                OPEN.contains(&&*name) || self.view(ty).is_some() || self.is_opaque(ty, 0)
            }),
            Con::Prim(_) | Con::Param(_) | Con::Value(_) => true,
            con => matches!(con, Con::Tuple | Con::Array | Con::Slice | Con::Ref(_)),
        };
        if !is_known {
            return self.unknown(ty);
        }
        ty.args().iter().try_for_each(|arg| self.check_spelling(arg))
    }

    fn instance(&self, ty: &Ty, id: AdtId) -> Result<Defined> {
        let definition = self.define(ty, id)?;
        let args = definition.args.iter().zip(ty.args());
        let args = args.map(|(held, arg)| held.as_ref().map(|_| self.part(arg)).transpose());
        let args = args.collect::<Result<Vec<_>>>()?;
        let is_bounded = !self.bodies.types.items.adt(id).ast.generics.bounds.is_empty();
        if is_bounded && args.iter().flatten().any(Part::has_buffers) {
            return self.refuse(ty, ", as the host's buffers may not meet its bounds\nhelp: move the bounds to its impls");
        }
        let variants = self.fill_variants(&definition.variants, ty.args(), &args)?;
        Ok(Defined { variants, args, ..definition })
    }

    fn fill_variants(
        &self,
        variants: &[Vec<Part>],
        types: &[Ty],
        parts: &[Option<Part>],
    ) -> Result<Vec<Vec<Part>>> {
        let each =
            |fields: &Vec<Part>| fields.iter().map(|it| self.fill(it, types, parts)).collect();
        variants.iter().map(each).collect()
    }

    /// Puts in the generic arguments. With none, it makes a copy whose parts are counted.
    fn fill(&self, part: &Part, types: &[Ty], parts: &[Option<Part>]) -> Result<Part> {
        let fill = |inner: &Part| self.fill(inner, types, parts);
        let form = match &part.form {
            Form::Param(index) => match parts.get(*index as usize) {
                Some(Some(arg)) => return self.fill(arg, &[], &[]),
                _ => Form::Param(*index),
            },
            Form::Plain => Form::Plain,
            &Form::Buffer { ref element, extent, is_mutable } => {
                Form::Buffer { element: element.substitute(types), extent, is_mutable }
            }
            Form::Table(inner) => Form::Table(Box::new(fill(inner)?)),
            Form::Ref(inner) => Form::Ref(Box::new(fill(inner)?)),
            Form::Array(inner) => Form::Array(Box::new(fill(inner)?)),
            Form::Open(variants) => Form::Open(self.fill_variants(variants, types, parts)?),
            Form::Defined(it) => Form::Defined(Defined {
                variants: self.fill_variants(&it.variants, types, parts)?,
                args: (it.args.iter().map(|arg| arg.as_ref().map(fill).transpose()))
                    .collect::<Result<_>>()?,
                ..*it
            }),
        };
        self.counted(part.ty.substitute(types), form)
    }
}

pub fn is_number(prim: Prim) -> bool {
    prim.is_int() || prim.is_float()
}
