//! `#[in_place(x = y)]` on a declaration. That the kernel copes is its author's promise.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Ident};

use super::bind::Binding;
use super::code::Code;
use super::declaration::Declaration;
use super::param::Param;
use crate::in_place::{Buffer, InPlace};
use crate::spell;

impl Declaration {
    fn position(&self, name: &Ident) -> Option<usize> {
        self.params.iter().position(|param| param.name == *name)
    }

    /// Checks the in-place launcher with this number.
    pub fn check_in_place(
        &self,
        index: usize,
        bindings: &[Binding<'_>],
        code: &Code<'_>,
    ) -> syn::Result<()> {
        self.in_place[index].check(&self.name, &self.in_place[..index], |name| {
            let slice = self.params[self.position(name)?].slice()?;
            let contents = format!("[{}]", spell::ty(&slice.element));
            Some(Buffer { is_mut: slice.is_mut, is_optional: slice.is_optional, contents })
        })?;
        let is_constant = |name: &&Ident| {
            let place = self.position(name);
            bindings
                .iter()
                .any(|it| place.is_some_and(|at| code.loads_as_constant(&it.kernel.symbol, at)))
        };
        let mut paired =
            self.in_place[index].pairs.iter().flat_map(|(input, output)| [input, output]);
        paired.find(is_constant).map_or(Ok(()), |name| {
            let message = format!(
                "the kernel loads `{name}` with `ld.global.nc`, which is only for memory that does not change while it runs\n\
                 help: take `__restrict__` off both pointers, and do not read them with `__ldg`"
            );
            Err(Error::new(name.span(), message))
        })
    }

    /// Makes this the declaration of one of its in-place launchers.
    pub fn make_in_place(&mut self, form: &InPlace) {
        self.name = form.launcher_name(&self.name);
        self.attrs.extend(form.attributes());
        for (input, output) in &form.pairs {
            if let Some(index) = self.position(input).filter(|_| self.position(output).is_some()) {
                self.params[index].same_as = Some(output.clone());
            }
        }
    }

    /// Statements that borrow each input that the launcher leaves out from its output.
    pub fn borrowed_inputs(&self) -> TokenStream {
        let is_optional = |param: &Param| param.slice().is_some_and(|it| it.is_optional);
        let each = self.params.iter().filter_map(|input| {
            let output = &self.params[self.position(input.same_as.as_ref()?)?];
            let (name, from) = (&input.name, &output.name);
            Some(match (is_optional(input), is_optional(output)) {
                (true, true) => quote!(let #name = #from.as_deref();),
                (true, false) => quote!(let #name = ::core::option::Option::Some(&*#from);),
                _ => quote!(let #name = &*#from;),
            })
        });
        each.collect()
    }
}
