//! The host's side of grouped parameters: the code that takes a group apart, and the twin of one that holds buffers.
//!
//! Only a type's own module can read all of its fields. So each type gets a hidden method there, which takes a
//! closure for each generic argument that it holds. rustc checks every step of that code against the real types.

mod definitions;
mod host;

use proc_macro2::{Span, TokenStream};
use quote::quote;

use super::Witness;
use crate::rust::front::lower::Packed;
use crate::rust::front::parameter::{Extent, Form, Forms};
use crate::rust::front::ty::{Con, RoutineId, Ty};

/// What a launcher does with a parameter that it takes apart.
pub struct Grouped {
    /// The launcher's type for it, if that is not the kernel's.
    pub ty: Option<TokenStream>,
    /// What the launcher must make of it first.
    pub staging: Staging,
    /// Statements that hand `__part`, a reference to it, to the packer `__to`.
    pub packing: TokenStream,
}

/// A parameter that is no part of a group may come in more than one form.
#[derive(Clone, Copy, PartialEq)]
pub enum Staging {
    None,
    /// It is an `Input`.
    Input,
    /// It is a slice of anything that can be borrowed as a buffer. It tells whether mutably.
    Buffers(bool),
}

impl Witness<'_> {
    /// `None` if the launcher passes it as it is, or the kernel cannot take it. An error is a message.
    pub fn grouped(&self, kernel: RoutineId, index: usize) -> Option<Result<Grouped, String>> {
        let (it, signature) = (self.items.routine(kernel), self.types.signature(kernel).ok()?);
        let part = Forms::new(self.bodies).parameter(signature.params.get(index)?).ok()??;
        let place = (self.home, Span::call_site());
        let mut host = self.host(place, &it.ast.generics.params, quote!('_));
        let mut spell = || {
            let (ty, staging) = match &part.form {
                Form::Buffer { element, extent: Extent::Pointee, is_mutable: false } => {
                    let (pointee, element) = (host.ty(&part.ty.args()[0])?, host.ty(element)?);
                    let ty = quote!(&(impl ::cudarun::Input<#pointee, #element> + ?::core::marker::Sized));
                    (Some(ty), Staging::Input)
                }
                Form::Table(entry)
                    if matches!(entry.form, Form::Buffer { extent: Extent::Any, .. }) =>
                {
                    let element = host.ty(&entry.ty.args()[0].args()[0])?;
                    let is_mutable = [&part, &**entry].iter().all(|it| it.ty.con == Con::Ref(true));
                    let ty = match is_mutable {
                        true => {
                            quote!(&mut [impl ::core::convert::AsMut<::cudarun::Slice<#element>>])
                        }
                        false => quote!(&[impl ::core::convert::AsRef<::cudarun::Slice<#element>>]),
                    };
                    (Some(ty), Staging::Buffers(is_mutable))
                }
                _ if part.has_buffers() => (Some(host.host_ty(&part)?), Staging::None),
                _ => (None, Staging::None),
            };
            Some(Grouped { ty, staging, packing: host.pack(&part)? })
        };
        Some(spell().ok_or_else(|| self.unnamed(&part.ty)))
    }

    fn unnamed(&self, ty: &Ty) -> String {
        format!(
            "the launcher cannot name all of `{}`\nhelp: make its types `pub`, and write out any associated type",
            self.types.show(ty)
        )
    }

    /// The runtime's `Slot`s for a parameter whose type is at `span`. An error is a message.
    pub fn slots(&self, packed: &Packed, span: Span) -> Result<Vec<TokenStream>, String> {
        let mut host =
            self.host((self.home, Span::call_site().located_at(span)), &[], quote!('static));
        packed.slots.iter().map(|slot| host.slot(slot).map_err(|ty| self.unnamed(&ty))).collect()
    }
}
