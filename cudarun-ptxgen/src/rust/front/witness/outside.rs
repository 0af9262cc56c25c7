//! The code through which rustc hands over a constant from outside, and confirms its type.
//!
//! Only the scope in which the constant is used is sure to see it. So an impl there gives its bits to a type that
//! every launcher can name.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::spell::{primitive, written};
use super::{Witness, Witnesses, identifier, private};
use crate::rust::front::error::{Error, Result};
use crate::rust::front::evidence::Handed;
use crate::rust::front::lower::Reliance;
use crate::rust::front::names::{Def, Routine};
use crate::rust::front::tree::Body;
use crate::rust::front::ty::{RoutineId, ScopeId};

impl Witness<'_> {
    fn routines_of(&self, unit: ScopeId) -> impl Iterator<Item = (RoutineId, &Routine)> {
        self.items.defs_of(unit).into_iter().filter_map(|def| match def {
            Def::Routine(id) => Some((id, self.items.routine(id))),
            _ => None,
        })
    }

    /// It is the same in each macro call that reads the unit, though only its own sees the bodies of its kernels.
    fn number(&self, Handed { routine, index, prim }: Handed) -> u64 {
        let own = self.items.routine(routine);
        let all: Vec<_> = self.routines_of(self.items.scope(own.scope).unit).collect();
        let is_in_kernel = |inner: &Routine| {
            let has = |it: &Routine| (it.ast.mark..=it.ast.pos).contains(&inner.ast.pos);
            all.iter().any(|(_, it)| it.ast.is_kernel && has(it))
        };
        let mut namesakes =
            all.iter().filter(|(_, it)| it.ast.name == own.ast.name && !is_in_kernel(it));
        let place = namesakes.position(|(id, _)| *id == routine).ok_or(own.ast.pos);
        let mut hasher = DefaultHasher::new();
        (&own.ast.name, place, index, prim.name()).hash(&mut hasher);
        hasher.finish()
    }

    /// The type that has the impls of `unit`, as code in `scope` names it.
    fn carrier(&self, scope: ScopeId, unit: ScopeId, span: Span) -> Option<TokenStream> {
        if !self.items.scope(unit).is_block() {
            return self.unit_type(scope, unit, span);
        }
        let (_, kernel) =
            self.routines_of(unit).find(|(_, it)| it.scope == unit && it.ast.is_kernel)?;
        let name = format_ident!("__cudarun_constants_of_{}", &*kernel.ast.name);
        (self.items.module_of(scope) == unit).then(|| quote!(#name))
    }

    /// A lone kernel has no type of its own unless it needs one.
    pub fn lone_carrier(&self, handed: &[Handed]) -> Option<TokenStream> {
        let is_own = |it: &Handed| self.is_home(self.items.routine(it.routine).scope);
        (self.items.scope(self.home).is_block() && handed.iter().any(is_own)).then_some(())?;
        let name = self.carrier(self.home, self.home, Span::call_site())?;
        Some(quote!(#[allow(dead_code, non_camel_case_types)] enum #name {}))
    }

    /// An expression for its bits as a `u128`, which holds in the home unit's root.
    pub fn bits(&self, handed: Handed) -> Option<TokenStream> {
        let (span, unit) =
            (Span::call_site(), self.items.scope(self.items.routine(handed.routine).scope).unit);
        let (private, carrier, number) =
            (private(span), self.carrier(self.home, unit, span)?, self.number(handed));
        Some(quote!(<#carrier as #private::Handed<#number>>::BITS))
    }

    pub(super) fn hand_over(&self, all: &mut Witnesses, handed: Handed) -> Result<()> {
        let it = self.items.routine(handed.routine);
        let (scope, pos, path) = match handed.index {
            Some(index) => {
                let outside = &self.bodies.body(handed.routine)?.evidence.outside[index];
                (
                    outside.scope,
                    outside.path.pos,
                    written(&outside.path, self.span(outside.path.pos)),
                )
            }
            None => {
                let name = identifier(&it.ast.name, self.span(it.ast.pos));
                (it.scope, it.ast.pos, quote!(#name))
            }
        };
        let span = Span::call_site().located_at(self.span(pos));
        let carrier = self.carrier(scope, self.home, span).ok_or_else(|| {
            Error::new(pos, "a module in a lone kernel cannot use a constant from outside\nhelp: put the kernel in a `#[kernels]` module")
        })?;
        let (private, ty, number) =
            (private(span), primitive(handed.prim, span), self.number(handed));
        let to_bits = handed.prim.is_float().then(|| quote!(.to_bits()));
        self.add(all, scope, quote_spanned! {span=>
            impl #private::Handed<#number> for #carrier {
                const BITS: ::core::primitive::u128 =
                    (#private::taken_for::<#ty, _>(#path) as #ty) #to_bits as ::core::primitive::u128;
            }
        });
        Ok(())
    }

    /// Another unit has confirmed only the types that it had hints for, as it cannot know what kernels reach.
    pub(super) fn outside_of_kernel(&self, all: &mut Witnesses, reliance: &Reliance) -> Result<()> {
        for &id in &reliance.routines {
            let body = self.bodies.body(id)?;
            match body.evidence.outside.iter().find(|it| it.is_guessed) {
                Some(_) if self.is_home(self.items.routine(id).scope) => {
                    all.reached.insert(id);
                }
                Some(it) => {
                    return Err(it.declare("a kernel in another module cannot tell the type of"));
                }
                None => {}
            }
        }
        let mut own =
            reliance.handed.iter().filter(|it| self.is_home(self.items.routine(it.routine).scope));
        own.try_for_each(|it| self.hand_over(all, *it))
    }

    /// Hands over what other units may need of a body. It tells whether the body's other witnesses are wanted, which
    /// a wrong guess in code for the host would make fail.
    pub(super) fn outside_of_body(
        &self,
        all: &mut Witnesses,
        routine: RoutineId,
        body: &Body,
    ) -> bool {
        let outside = &body.evidence.outside;
        let is_sure = outside.iter().all(|it| !it.is_guessed);
        for (index, it) in outside.iter().enumerate().filter(|_| is_sure) {
            it.ty
                .prim()
                .into_iter()
                .for_each(|prim| self.export(all, Handed { routine, index: Some(index), prim }));
        }
        is_sure || all.reached.contains(&routine)
    }

    /// No other unit uses a lone kernel.
    pub(super) fn export(&self, all: &mut Witnesses, handed: Handed) {
        if !self.items.scope(self.home).is_block() {
            drop(self.hand_over(all, handed));
        }
    }
}
