//! Witnesses for the layouts that Rust does not promise.

use proc_macro2::Literal;
use quote::quote_spanned;

use super::spell::member;
use super::{Witness, Witnesses};
use crate::rust::front::error::{Error, Result};
use crate::rust::front::lower::Claim;
use crate::rust::front::ty::{Con, ScopeId, Ty};

const CURE: &str =
    "help: use a `#[repr(C)]` struct, or a fieldless enum with a `#[repr(u8)]` or the like";

impl Witness<'_> {
    pub fn for_layout(&self, all: &mut Witnesses, claim: &Claim) -> Result<()> {
        let (span, shown) = (self.span(claim.pos), self.types.show(&claim.ty));
        let mut scopes = Vec::new();
        self.scopes_in(&claim.ty, &mut scopes);
        let mut places = scopes.into_iter().chain([self.home]).filter(|&it| self.is_home(it));
        let spelt = places.find_map(|it| Some((it, self.speller(it, span).ty(&claim.ty)?)));
        let Some((scope, ty)) = spelt else {
            let why = format!("a kernel cannot ask rustc how it lays out `{shown}`\n{CURE}");
            return Err(Error::new(claim.pos, why));
        };
        let [size, align] = [claim.size, claim.align].map(Literal::u64_unsuffixed);
        let fields = claim.fields.iter().map(|(name, offset)| {
            let (name, offset) = (member(name, span), Literal::u64_unsuffixed(*offset));
            quote_spanned!(span=> && ::core::mem::offset_of!(#ty, #name) == #offset)
        });
        let why = format!(
            "a kernel lays out `{shown}` otherwise than rustc, and this would show it\n{CURE}"
        );
        let witness = quote_spanned! {span=>
            ::core::assert!(
                ::core::mem::size_of::<#ty>() == #size && ::core::mem::align_of::<#ty>() == #align #(#fields)*,
                "{}",
                #why
            );
        };
        self.add(all, scope, witness);
        Ok(())
    }

    /// Those that define a type's parts, outermost first.
    fn scopes_in(&self, ty: &Ty, scopes: &mut Vec<ScopeId>) {
        if let Con::Adt(id) = ty.con {
            scopes.push(self.items.adt(id).scope);
        }
        ty.args().iter().for_each(|arg| self.scopes_in(arg, scopes));
    }
}
