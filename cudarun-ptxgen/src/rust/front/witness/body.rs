//! The copy of a body in which rustc confirms what inference found.
//!
//! The copy follows a `loop {}`. So rustc infers its types as it does the original's, but never checks its
//! borrows, and a probe may use any value as it likes.

use std::collections::{BTreeMap, HashMap};

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{GenericArgument, PathArguments, ReturnType};

use super::spell::{member, primitive};
use super::{Witness, identifier, private, quiet};
use crate::rust::front::ast::{Name, Path, Space, Type, TypeKind};
use crate::rust::front::error::Pos;
use crate::rust::front::evidence::{Adjustment, Finding, MethodCall, Moves};
use crate::rust::front::names::{Def, Resolver};
use crate::rust::front::read::marks::{Mark, replace_marks};
use crate::rust::front::tree::Body;
use crate::rust::front::ty::ScopeId;

struct Copier<'a, 'w> {
    witness: &'a Witness<'w>,
    findings: HashMap<Pos, &'a Finding>,
    /// For each name of a method, a trait that gives every type a method of that name.
    decoys: BTreeMap<Name, Ident>,
    /// Whether this is in a function or a constant inside the body, which has a copy of its own.
    is_nested: bool,
    /// The marks of the blocks so far whose items exist twice.
    copied_blocks: Vec<Pos>,
}

impl Witness<'_> {
    /// A statement for the start of the body with this mark, whose marked code is `parts`.
    pub(super) fn body(&self, mark: Pos, body: &Body, parts: &[TokenStream]) -> TokenStream {
        if body.evidence.findings.is_empty() {
            return TokenStream::new();
        }
        let findings =
            body.evidence.findings.iter().map(|(pos, finding)| (*pos, finding)).collect();
        let mut copier = Copier {
            witness: self,
            findings,
            decoys: BTreeMap::new(),
            is_nested: false,
            copied_blocks: Vec::new(),
        };
        let copy = copier.copy(parts.iter().cloned().collect());
        let copy = match self.reader.marks.get(&mark) {
            Some(Mark::Function(_, Some(promises))) => promised(promises, copy),
            Some(Mark::Constant(ty)) => quote!(let _: #ty = #copy;),
            _ => quote!(return { #copy };),
        };
        let (quiet, private) = (quiet(), private(Span::call_site()));
        let decoys = copier.decoys.iter().map(|(name, decoy)| {
            let name = identifier(name, Span::call_site());
            quote!(pub trait #decoy: ::core::marker::Sized { fn #name(self) -> #private::Decoy<()> { loop {} } } impl<T> #decoy for T {})
        });
        quote!(#quiet if false { mod __decoys { #(#decoys)* } loop {} #copy })
    }
}

/// A second closure would be a second type for an `impl Trait` to be. So the copy is a closure's body, and a
/// function with the same bounds takes that. Their types may be generic, and so are passed in.
fn promised(promises: &[syn::Path], copy: TokenStream) -> TokenStream {
    let (mut params, mut args) = (Vec::new(), Vec::new());
    let mut pass_in = |ty: &mut syn::Type| {
        let param = format_ident!("__A{}", params.len());
        args.push(without_lifetimes(ty.to_token_stream()));
        *ty = syn::parse_quote!(#param);
        params.push(param);
    };
    let mut bounds = promises.to_vec();
    for segment in bounds.iter_mut().flat_map(|bound| &mut bound.segments) {
        match &mut segment.arguments {
            PathArguments::None => {}
            PathArguments::Parenthesized(call) => {
                call.inputs.iter_mut().for_each(|input| pass_in(&mut input.ty));
                if let ReturnType::Type(_, ty) = &mut call.output {
                    pass_in(ty);
                }
            }
            PathArguments::AngleBracketed(list) => list.args.iter_mut().for_each(|arg| match arg {
                GenericArgument::Type(ty)
                | GenericArgument::AssocType(syn::AssocType { ty, .. }) => pass_in(ty),
                GenericArgument::Lifetime(it) => *it = syn::parse_quote!('static),
                _ => {}
            }),
        }
    }
    quote! {
        fn __promised<#(#params,)* __Result: #(#bounds)+*>(_: impl ::core::ops::FnOnce() -> __Result) {}
        __promised::<#(#args,)* _>(|| { loop {} #copy });
    }
}

/// An item that compiles only if the user's `span` is of edition 2021 or later.
pub(super) fn edition_2021(span: Span) -> TokenStream {
    quote_spanned! {span=>
        fn in_a_kernel_this_needs_edition_2021() { let mut __pair = (0, 0); let __first = || __pair.0; __pair.1 = 1; __first(); }
    }
}

/// The same for edition 2024, in which a macro's `expr` takes a `_`.
pub(super) fn edition_2024(span: Span) -> TokenStream {
    let why = "a kernel drops this temporary where edition 2024 does, and this code is of an earlier one\n\
        help: give the temporary a variable with `let`, or move to edition 2024";
    quote_spanned! {span=>
        macro_rules! __edition {
            ($any:expr) => {};
            (_) => { ::core::compile_error!(#why); };
        }
        __edition!(_);
    }
}

/// Statements that compile only if `__callee` is `FnMut`, or else only if it is not.
fn closure_kind(arity: usize, is_once: bool, span: Span) -> TokenStream {
    let params: Vec<_> = (0..arity).map(|index| format_ident!("A{index}")).collect();
    let bound = quote!(::core::ops::FnMut(#(#params),*) -> R);
    match is_once {
        false => quote_spanned! {span=>
            fn a_kernel_takes_this_closure_to_keep_its_state<#(#params,)* R>(_: &impl #bound) {}
            a_kernel_takes_this_closure_to_keep_its_state(__callee);
        },
        // An impl that applies makes `Which` ambiguous.
        true => quote_spanned! {span=>
            trait IsOnlyFnOnce<Which> {}
            impl<F> IsOnlyFnOnce<()> for F {}
            impl<#(#params,)* R, F: #bound> IsOnlyFnOnce<(#(#params,)* R,)> for F {}
            fn a_kernel_takes_this_closure_to_start_afresh<Which>(_: &impl IsOnlyFnOnce<Which>) {}
            a_kernel_takes_this_closure_to_start_afresh(__callee);
        },
    }
}

/// Keeps the expected type from a path's witness. In `[f32::sin, f32::cos]` that is the type of the other function.
fn unexpected(path: TokenStream, span: Span) -> TokenStream {
    quote_spanned!(span=> ((#path,).0))
}

fn without_lifetimes(tokens: TokenStream) -> TokenStream {
    let mut is_lifetime = false;
    let each = tokens.into_iter().map(|token| {
        let follows = std::mem::replace(
            &mut is_lifetime,
            matches!(&token, TokenTree::Punct(it) if it.as_char() == '\''),
        );
        match token {
            TokenTree::Group(it) => {
                Group::new(it.delimiter(), without_lifetimes(it.stream())).into()
            }
            TokenTree::Ident(it) if follows => Ident::new("_", it.span()).into(),
            other => other,
        }
    });
    each.collect()
}

impl Copier<'_, '_> {
    fn copy(&mut self, tokens: TokenStream) -> TokenStream {
        replace_marks(tokens, &mut |mark, parts| self.marked(mark, parts))
    }

    fn marked(&mut self, mark: Pos, parts: Vec<TokenStream>) -> TokenStream {
        let (what, was_nested) = (self.witness.reader.marks.get(&mark), self.is_nested);
        match what {
            Some(Mark::OutermostItem) if !was_nested => return TokenStream::new(),
            Some(Mark::OutermostItem | Mark::Item) => self.is_nested = true,
            Some(&Mark::Scope { is_body }) if was_nested || !is_body => {
                self.copied_blocks.push(mark)
            }
            // A second impl of the same things would clash with the first.
            Some(Mark::Impl) if !self.is_for_copies(mark) => return TokenStream::new(),
            // A missing arm is the original's to report.
            Some(Mark::Arm) if !was_nested => {
                let private = private(Span::call_site());
                return quote!(_ => #private::any_value(),);
            }
            _ => {}
        }
        let parts: Vec<_> = parts.into_iter().map(|part| self.copy(part)).collect();
        self.is_nested = was_nested;
        let span = Span::call_site().located_at(self.witness.span(mark));
        let (private, finding) = (private(span), self.findings.get(&mark).copied());
        match (finding, &parts[..]) {
            _ if matches!(what, Some(Mark::Inner)) && !was_nested => {
                let moves = finding.map(|it| self.moves(it, self.witness.span(mark)));
                quote!({ loop {} #moves { #(#parts)* } })
            }
            (Some(Finding::Literal(prim)), [literal]) => {
                let ty = primitive(*prim, span);
                quote_spanned!(span=> #private::literal::<#ty, _>(#literal))
            }
            (Some(Finding::Method(call)), [receiver, _, name, generics, args]) => {
                let copy = self.method(call, receiver, [name, generics, args], span);
                match call.needs_edition.then(|| edition_2021(self.witness.span(mark))) {
                    Some(edition) => quote!(({ #edition #copy })),
                    None => copy,
                }
            }
            // With the decoy in scope, only an inherent member is not ambiguous.
            (Some(Finding::Inherent(name)), path_or_call) => {
                // `[Self::EMPTY; N]` needs no `Copy`, as long as its element stays a constant.
                let items = self.witness.items;
                let is_constant = items.members_named(name).any(|id| {
                    !items.is_library(items.routine(id).scope) && items.routine(id).ast.is_constant
                });
                let stays = (is_constant && path_or_call.len() == 1).then(|| quote!(const));
                let decoy = self.decoy(name);
                let copy = quote_spanned!(span=> (#stays { #decoy #(#path_or_call)* }));
                if path_or_call.len() == 1 && !is_constant { unexpected(copy, span) } else { copy }
            }
            (Some(Finding::OfPrimitive(prim, _, false)), [path, args @ ..]) => {
                let (ty, rest) = (primitive(*prim, span), path.clone().into_iter().skip(1));
                let function = unexpected(
                    quote_spanned!(span=> #private::same_function(#path, <#ty> #(#rest)*)),
                    span,
                );
                quote_spanned!(span=> #function #(#args)*)
            }
            (Some(&Finding::Callee { arity, is_once }), [callee]) => {
                let check = closure_kind(arity, is_once, span);
                quote_spanned!(span=> (match &(#callee) { __callee => { #check *__callee } }))
            }
            (Some(Finding::Index(derefs)), [base, index]) => {
                let each = (0..*derefs).map(|count| vec![quote!(*); count]);
                quote_spanned!(span=> (*match &(#base) { __base => { #(#private::not_indexed(&#(#each)* *__base);)* __base } }) #index)
            }
            _ => parts.into_iter().collect(),
        }
    }

    /// Whether the header of the impl with this mark names a type or a trait that is copied.
    fn is_for_copies(&self, mark: Pos) -> bool {
        let items = self.witness.items;
        items.impls_in(self.witness.home).map(|id| items.impl_(id)).any(|it| match &it.ast.target {
            Some((ty, of)) if ty.pos == mark => {
                self.type_is_copied(it.scope, ty, 0)
                    || of.as_ref().is_some_and(|of| self.path_is_copied(it.scope, of, 0))
            }
            _ => false,
        })
    }

    fn type_is_copied(&self, scope: ScopeId, ty: &Type, aliases: usize) -> bool {
        match &ty.kind {
            TypeKind::Built(_, args) => {
                args.iter().any(|it| self.type_is_copied(scope, it, aliases))
            }
            TypeKind::Path(path) => self.path_is_copied(scope, path, aliases),
            _ => false,
        }
    }

    /// `aliases` counts those on the way here, since rustc has yet to refuse a circle of them.
    fn path_is_copied(&self, scope: ScopeId, path: &Path, aliases: usize) -> bool {
        let (items, mut args) = (self.witness.items, path.segments.iter().flat_map(|it| &it.args));
        args.any(|it| self.type_is_copied(scope, it, aliases))
            || match Resolver::new(items).import(scope, path, Space::Types) {
                Some((Def::Alias(id), _)) => {
                    let (scope, alias) = items.alias(id);
                    aliases < 8 && self.type_is_copied(scope, &alias.ty, aliases + 1)
                }
                found => {
                    found.as_ref().and_then(|(def, _)| items.home(def)).is_some_and(|(home, _)| {
                        items
                            .ancestors(home)
                            .any(|id| self.copied_blocks.contains(&items.scope(id).mark))
                    })
                }
            }
    }

    /// A statement that brings a decoy into scope.
    fn decoy(&mut self, name: &Name) -> TokenStream {
        let decoy = self
            .decoys
            .entry(name.clone())
            .or_insert_with(|| format_ident!("KernelsCannotSeeTheOther_{}", &**name));
        quote!(use __decoys::#decoy as _;)
    }

    /// The decoy takes `self`, so it gets each form of the receiver that we passed over, unless a method that
    /// we cannot see ties with it or beats it. The call itself then compiles only if our choice applies.
    fn method(
        &mut self,
        call: &MethodCall,
        receiver: &TokenStream,
        [name, generics, args]: [&TokenStream; 3],
        span: Span,
    ) -> TokenStream {
        let (private, decoy) = (private(span), self.decoy(&call.name));
        let adjusted = |how: &Adjustment| {
            let derefs = vec![quote_spanned!(span=> *); how.derefs];
            let mut place = quote_spanned!(span=> #(#derefs)* *__receiver);
            if how.unsizes {
                place = quote_spanned!(span=> *#private::unsize(&mut #place));
            }
            match how.borrow {
                None => quote_spanned!(span=> (#place)),
                Some(false) => quote_spanned!(span=> (&#place)),
                Some(true) => quote_spanned!(span=> (&mut #place)),
            }
        };
        let (passed, own) = (call.passed.iter().map(adjusted), adjusted(&call.chosen));
        let probes = quote_spanned!(span=> #(#private::same_member::<()>(#passed.#name());)*);
        let of = call.of.map(|of| self.witness.speller(call.scope, span).def(&Def::Trait(of)));
        let statements = match of {
            None => quote_spanned!(span=> #decoy #probes #own.#name #generics #args),
            Some(Some(of)) => {
                let args = args.clone().into_iter().filter_map(|it| {
                    if let TokenTree::Group(it) = it { Some(it.stream()) } else { None }
                });
                quote_spanned!(span=> { #decoy #probes } #of::#name #generics(#own, #(#args)*))
            }
            // The trait is in scope and has no name here. Its impl is in our sight, so rustc finds it too.
            Some(None) => quote_spanned!(span=> { #decoy #probes } #own.#name #generics #args),
        };
        quote_spanned!(span=> (match &(#receiver) { __receiver => { #statements } }))
    }

    fn moves(&self, finding: &Finding, span: Span) -> TokenStream {
        let Finding::Moves(Moves { places, types, needs_edition }) = finding else {
            return TokenStream::new();
        };
        let private = private(span);
        let each =
            places.iter().filter(|(name, ..)| !name.starts_with('#')).map(|(name, pos, fields)| {
                let fields = fields.iter().map(|field| member(field, span));
                let name = identifier(name, self.witness.span(*pos));
                quote_spanned!(span=> #private::not_copied(&#name #(.#fields)*);)
            });
        let types = types.iter().map(|(scope, ty)| {
            let ty = self.witness.speller(*scope, span).ty(ty);
            quote_spanned!(span=> #private::not_copied(&#private::any_value::<#ty>());)
        });
        let edition = needs_edition.then(|| edition_2021(span));
        quote!(#(#each)* #(#types)* #edition)
    }
}
