//! The compile-time comparison, run on a module that has just been loaded.

use std::cell::OnceCell;

use cudarun_ptx::abi::{self, Kind, Type};

use super::function::ParameterInfo;
use crate::check::{Check, Foreign, ForeignField, ForeignKind};
use crate::data::{Layout, Param};
use crate::error::{Error, Result};

/// Owns what a [`Foreign`] borrows. It has a node for each part of the type.
#[derive(Default)]
struct Store<'a> {
    advice: String,
    parts: Vec<Store<'a>>,
    foreign: OnceCell<Foreign<'a>>,
    fields: OnceCell<Vec<ForeignField<'a>>>,
}

impl<'a> Store<'a> {
    fn new(ty: &Type, is_parameter: bool) -> Self {
        let parts = ty.parts().into_iter().map(|part| Self::new(part, false)).collect();
        Self { advice: ty.advice(is_parameter), parts, ..Self::default() }
    }

    fn foreign(&'a self, ty: &'a Type) -> &'a Foreign<'a> {
        let kind = match &ty.kind {
            Kind::Unknown => ForeignKind::Unknown,
            Kind::Named => ForeignKind::Named,
            Kind::Bits => ForeignKind::Bits,
            Kind::Word => ForeignKind::Word,
            Kind::Integer => ForeignKind::Integer,
            Kind::Signed => ForeignKind::Signed,
            Kind::Unsigned => ForeignKind::Unsigned,
            Kind::Bool => ForeignKind::Bool,
            Kind::Float => ForeignKind::Float,
            Kind::BrainFloat => ForeignKind::BrainFloat,
            Kind::Pointer { pointee, .. } => ForeignKind::Pointer(self.parts[0].foreign(pointee)),
            Kind::Array(element, len) => {
                ForeignKind::Array(self.parts[0].foreign(element), *len as usize)
            }
            Kind::Struct(fields) => ForeignKind::Struct(self.fields.get_or_init(|| {
                let field = |(it, store): (&'a abi::Field, &'a Self)| ForeignField {
                    name: &it.name,
                    offset: it.offset as usize,
                    ty: store.foreign(&it.ty),
                };
                fields.iter().zip(&self.parts).map(field).collect()
            })),
        };
        let [size, align] = [ty.size, ty.align].map(|value| value.map(|value| value as usize));
        self.foreign.get_or_init(|| Foreign {
            spelling: &ty.spelling,
            in_rust: &self.advice,
            size,
            align,
            kind,
        })
    }
}

/// `names` are those of the owner, of the parameter or variable, and of its Rust type.
fn compare(
    [owner, name, declared]: [&str; 3],
    rust: &Layout,
    ty: &Type,
    origin: &str,
    is_parameter: bool,
) -> Result<()> {
    let store = Store::new(ty, is_parameter);
    let foreign = store.foreign(ty);
    let check = Check {
        owner,
        name,
        declared,
        rust,
        foreign,
        origin,
        forbids_pointers: false,
        reinterpreted: None,
    };
    check.error().map_or(Ok(()), |message| Err(Error::invalid(message.as_str())))
}

pub(super) fn parameters(kernel: &abi::Kernel, described: &[ParameterInfo]) -> Result<Vec<Param>> {
    let (params, prototype) = (kernel.params(), kernel.prototype());
    let refuse = |message: String| Err(Error::invalid(message));
    if params.len() != described.len() {
        return refuse(format!(
            "`{prototype}` has {} parameters, and the handle's tuple has {}",
            params.len(),
            described.len()
        ));
    }
    let check = |(index, (ours, theirs)): (usize, (&ParameterInfo, &abi::Param))| {
        let origin = format!("parameter {} of `{prototype}`", index + 1);
        if !ours.is_map {
            let names = [&format!("`{}`", kernel.name()), ours.name, ours.declared];
            compare(names, ours.layout, &theirs.ty, &origin, true)?;
        } else if !theirs.ty.is_tensor_map() {
            return Err(Error::invalid(format!(
                "{origin} is no `CUtensorMap` by value, so it cannot take a tensor map"
            )));
        }
        if ours.is_shared_slice && theirs.ty.is_writable_pointer() {
            return Err(Error::invalid(format!(
                "{origin} has no `const`, so the kernel may write it; make it `&mut`"
            )));
        }
        Ok(Param::new(ours.name, ours.layout, ours.is_slice, theirs.address_align, false))
    };
    described.iter().zip(&params).enumerate().map(check).collect()
}

pub(super) fn variable(variable: &abi::Variable, rust: &Layout, declared: &str) -> Result<()> {
    let name = variable.name();
    compare(
        ["the module", &name, declared],
        rust,
        &variable.ty,
        &format!("the variable `{name}`"),
        false,
    )
}
