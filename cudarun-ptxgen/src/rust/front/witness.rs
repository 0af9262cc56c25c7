//! Code that is never run, and that compiles only if rustc means by a module's tokens what we do.
//!
//! It covers what a macro cannot see: a name from outside that hides a standard one, a trait in scope that
//! takes over a method, a macro's hygiene, and a constant that turns a binding into a pattern. It also has
//! rustc infer each literal's type for itself.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};

use super::error::Pos;
use super::names::{Assumption, Def, ROOT, Space};
use super::read::LITERAL_MARK;
use super::tree::{Body, MethodChoice};
use super::ty::{Con, Prim, RoutineId, ScopeId, Ty};
use super::{Compiler, infer};

/// An identifier for any name, even a keyword.
pub fn identifier(name: &str, span: Span) -> Ident {
    match name {
        "self" | "Self" | "super" | "crate" | "_" => Ident::new(name, span),
        _ => Ident::new_raw(name, span),
    }
}

/// Stops every lint that the user may have turned on.
fn quiet() -> TokenStream {
    quote!(#[allow(warnings, unused, unused_qualifications, nonstandard_style, overflowing_literals, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)])
}

/// Gives each marked literal its type.
fn with_types(tokens: TokenStream, types: &HashMap<usize, Prim>) -> TokenStream {
    tokens
        .into_iter()
        .flat_map(|token| match token {
            TokenTree::Group(group) => {
                let mut filled = Group::new(group.delimiter(), with_types(group.stream(), types));
                filled.set_span(group.span());
                TokenTree::from(filled).into()
            }
            TokenTree::Ident(ident) => match ident
                .to_string()
                .strip_prefix(LITERAL_MARK)
                .and_then(|number| number.parse().ok())
            {
                Some(number) => types.get(&number).map_or(quote!(_), |prim| primitive(*prim)),
                None => TokenTree::from(ident).into(),
            },
            other => TokenStream::from(other),
        })
        .collect()
}

fn primitive(prim: Prim) -> TokenStream {
    let name = format_ident!("{}", prim.name());
    quote!(::core::primitive::#name)
}

impl Compiler {
    fn first(&self, pos: Pos) -> Span {
        self.reader.span(pos).map_or_else(Span::call_site, |(first, _)| first)
    }

    /// A statement for the start of each body that a kernel could call, here or from another module.
    pub fn body_witnesses(&self) -> HashMap<usize, TokenStream> {
        let each = (self.first_routine..self.program.routines.count()).filter_map(|id| {
            let it = self.program.routine(RoutineId(id));
            let (slot, signature) = (it.ast.slot?, self.program.signature(RoutineId(id)).ok()?);
            let body = infer::body(&self.program, &Ty::new(Con::Routine(RoutineId(id)), Ty::params(signature.env.params.len()))).ok()?;
            // A second closure would be a second type for an `impl Fn` to be.
            let copy = (!body.evidence.literals.is_empty() && signature.promises.is_empty()).then(|| {
                let copy = with_types(self.reader.copies[slot].1.clone(), &body.evidence.literals.iter().copied().collect());
                quote!(return #copy;)
            });
            let (variables, mut seen) = (self.variables(&body), HashSet::new());
            let methods = body.evidence.methods.iter().filter_map(|choice| self.method(&body, it.scope, choice));
            let methods: TokenStream = methods.filter(|probe| seen.insert(probe.to_string())).collect();
            let quiet = quiet();
            // Nothing after the loop is borrow-checked, so the original alone gets those errors.
            Some((slot, quote!(#quiet if false { fn __cudarun_names() { loop {} #variables #methods } loop {} #copy })))
        });
        each.collect()
    }

    /// Each use must see the binding that we took it for, and no constant may have a binding's name.
    fn variables(&self, body: &Body) -> TokenStream {
        let private = quote!(::cudarun::__private);
        let locals: Vec<_> = body
            .locals
            .iter()
            .filter(|it| it.pos != Pos::NONE && !it.name.starts_with('#') && &*it.name != "self")
            .collect();
        let mut seen = HashSet::new();
        let names: Vec<_> = locals
            .iter()
            .filter(|it| seen.insert(&it.name))
            .map(|it| identifier(&it.name, self.first(it.pos)))
            .collect();
        let uses = locals.iter().filter(|it| !it.uses.is_empty()).map(|it| {
            let (name, uses) = (
                identifier(&it.name, self.first(it.pos)),
                it.uses.iter().map(|&pos| identifier(&it.name, self.first(pos))),
            );
            quote!({ let #name = #private::Binding; #(#private::same_variable(#uses);)* })
        });
        let labels = body.evidence.labels.iter().map(|(name, defined, used)| {
            let [defined, used] = [defined, used].map(|&pos| syn::Lifetime {
                apostrophe: self.first(pos),
                ident: Ident::new(name, self.first(pos)),
            });
            quote!(#defined: { break #used; })
        });
        // A use that cannot see the binding finds the function instead.
        quote!({ #(let #names = #private::Binding;)* } { #(fn #names() {})* #(#uses)* } #(#labels)*)
    }

    /// A type like `ty`, in a body of the module `scope`, to which `lead` is the path. Its elements matter little,
    /// so `f32` stands for unknown ones.
    fn spelt(&self, ty: &Ty, scope: ScopeId, lead: &TokenStream) -> Option<TokenStream> {
        let parts: Vec<_> = ty.args().iter().map(|arg| self.spelt(arg, scope, lead)).collect();
        let inner: Vec<_> =
            parts.iter().map(|part| part.clone().unwrap_or(primitive(Prim::F32))).collect();
        Some(match (ty.con, &inner[..]) {
            (Con::Prim(prim), _) => primitive(prim),
            (Con::Ref(is_mutable), _) => {
                let (mutability, pointee) = (is_mutable.then(|| quote!(mut)), parts[0].as_ref()?);
                quote!(&'static #mutability #pointee)
            }
            (Con::Slice, [element]) => quote!([#element]),
            (Con::Array, [element, _]) => {
                let len = if let Con::Value(len) = ty.args()[1].con { len as usize } else { 1 };
                quote!([#element; #len])
            }
            (Con::Tuple, _) => quote!((#(#inner,)*)),
            (Con::Adt(id), _) => {
                let adt = self.program.adt(id);
                let name = identifier(&adt.ast.name, Span::call_site());
                match adt.scope {
                    ROOT if &*adt.ast.name == "Option" => {
                        quote!(::core::option::Option<#(#inner)*>)
                    }
                    ROOT if adt.ast.name.ends_with("f16") => quote!(::cudarun::half::#name),
                    // A stand-in for an argument might not meet its bounds.
                    home if home == ROOT || ty.args().iter().any(|arg| arg.prim().is_none()) => {
                        return None;
                    }
                    _ => {
                        let mut around = std::iter::successors(Some(scope), |it| {
                            self.program.scopes.get(it.0).parent
                        });
                        let depth = around.position(|it| {
                            self.program.lookup(it, &adt.ast.name, Space::Types, Pos::NONE)
                                == Some(Def::Adt(id))
                        })?;
                        let (up, lifetimes) =
                            (vec![quote!(super); depth], vec![quote!('static); adt.ast.lifetimes]);
                        quote!(#lead::#(#up::)*#name<#(#lifetimes,)* #(#inner),*>)
                    }
                }
            }
            _ => return None,
        })
    }

    /// A decoy trait gets the call unless something that we cannot see comes before it, or ties with it.
    fn method(&self, body: &Body, scope: ScopeId, choice: &MethodChoice) -> Option<TokenStream> {
        let span = Span::call_site().located_at(self.first(choice.pos));
        let (name, private) =
            (identifier(&choice.name, span), quote_spanned!(span=> ::cudarun::__private));
        let probe = |(ty, borrow): &(Ty, Option<bool>), lead| {
            let [receiver, ty] = [choice.receiver.as_ref().unwrap_or(ty), ty]
                .map(|ty| self.spelt(&body.instantiate(ty, &[]), scope, &lead));
            let (receiver, ty) = (receiver?, ty?);
            let (member, call) = match (&choice.receiver, borrow) {
                (None, _) => (
                    quote!(const #name: #private::Decoy = #private::Decoy;),
                    quote_spanned!(span=> <#ty>::#name),
                ),
                (Some(_), borrow) => {
                    let own =
                        borrow.map(|is_mutable| if is_mutable { quote!(&mut) } else { quote!(&) });
                    let bound = borrow.is_none().then(|| quote!(where Self: ::core::marker::Sized));
                    (
                        quote!(fn #name(#own self) -> #private::Decoy #bound { loop {} }),
                        quote_spanned!(span=> (*receiver).#name()),
                    )
                }
            };
            Some(quote_spanned! {span=>
                trait AsKernelsMeanIt { #member }
                impl AsKernelsMeanIt for #ty {}
                fn probe(receiver: &mut #receiver) { loop {} #private::same_method(#call); }
            })
        };
        // The first has the user's traits in scope. The second has none, so only the type's own can beat it.
        let (before, extends) = (
            choice.before.as_ref().and_then(|it| probe(it, quote!(self))),
            choice.extends.as_ref().and_then(|it| probe(it, quote!(super))),
        );
        (before.is_some() || extends.is_some())
            .then(|| quote!({ #before } { #[no_implicit_prelude] mod alone { #extends } }))
    }

    /// Items for the home module's root. `used` gives the true path of each module that it uses.
    pub fn module_witness(&self, used: &dyn Fn(&str) -> TokenStream) -> TokenStream {
        let assumed = self.program.assumed.borrow();
        let probes =
            assumed.iter().filter(|it| it.unit == self.home).filter_map(|it| self.name(it, used));
        let macros = self.reader.macros.iter().map(|name| {
            let args = match &*name.to_string() {
                "assert" | "debug_assert" => quote!(true),
                "cfg" => quote!(test),
                "matches" => quote!((), _),
                "print" => quote!(""),
                word if word.ends_with("_eq") || word.ends_with("_ne") => quote!(0, 0),
                _ => quote!(),
            };
            // An outer `macro_rules!` of the same name makes the call ambiguous.
            quote!({ use ::std::#name; fn probe() { #name!(#args); } })
        });
        let held = self.program.held.borrow();
        let drops = held.iter().map(|&id| self.program.adt(id)).filter(|it| it.scope == self.home && it.ast.generics.params.is_empty()).map(|it| {
            let span = self.first(it.ast.pos);
            let name = identifier(&it.ast.name, span);
            quote_spanned!(span=> ::core::assert!(!::core::mem::needs_drop::<#name>(), "a kernel runs no `Drop`, and this type has one\nhelp: make it a method, and call that");)
        });
        let quiet = quiet();
        quote!(#quiet const _: () = { #(#probes)* #(#macros)* #(#drops)* };)
    }

    fn name(
        &self,
        assumption: &Assumption,
        used: &dyn Fn(&str) -> TokenStream,
    ) -> Option<TokenStream> {
        let span = self.first(assumption.pos);
        let (last, private) =
            (&**assumption.path.last()?, quote_spanned!(span=> ::cudarun::__private));
        let segments =
            assumption.path.iter().map(|name| (!name.is_empty()).then(|| identifier(name, span)));
        let (written, name) = (quote_spanned!(span=> #(#segments)::*), identifier(last, span));
        let is_ours =
            |def: &Def| self.program.exported(&["cudarun", "device", last]).as_ref() == Some(def);
        let real = match (last, &assumption.def) {
            (_, Def::Module(module)) if self.program.unit(*module) != ROOT => used(last),
            ("core" | "std" | "cudarun", _) => quote_spanned!(span=> ::#name),
            ("half", _) => quote_spanned!(span=> ::cudarun::half),
            ("f16" | "bf16", _) => quote_spanned!(span=> ::cudarun::half::#name),
            ("DeviceCopy", _) => quote_spanned!(span=> ::cudarun::DeviceCopy),
            ("TryFrom" | "TryInto", _) => quote_spanned!(span=> ::core::convert::#name),
            (_, Def::Builtin(_)) => quote_spanned!(span=> ::core::primitive::#name),
            // The macro imports these itself.
            (_, def @ (Def::Module(_) | Def::Routine(_))) if is_ours(def) => return None,
            (_, def) if is_ours(def) => quote_spanned!(span=> ::cudarun::device::#name),
            _ => quote_spanned!(span=> ::core::prelude::v1::#name),
        };
        let rest = match (last, &assumption.def) {
            (_, Def::Module(module)) if self.program.unit(*module) != ROOT => {
                quote_spanned!(span=> ::__TheModuleNamedInUses)
            }
            ("core" | "std", _) => quote_spanned!(span=> ::cmp::Ordering),
            ("cudarun", _) => quote_spanned!(span=> ::Gpu),
            ("half", _) => quote_spanned!(span=> ::f16),
            ("Option" | "From" | "Into" | "TryFrom" | "TryInto", _) => quote_spanned!(span=> <()>),
            ("Result" | "Ok" | "Err", _) => quote_spanned!(span=> ::<(), ()>),
            ("Fn" | "FnMut" | "FnOnce", _) => quote_spanned!(span=> ()),
            (_, Def::Variant(..) | Def::Routine(_)) => quote_spanned!(span=> ::<()>),
            _ => quote_spanned!(span=> ),
        };
        Some(match assumption.def {
            Def::Trait(_) => {
                quote_spanned!(span=> { fn real<T: #real #rest>() {} fn written<T: #written #rest>() { real::<T>() } })
            }
            Def::Variant(..) | Def::Routine(_) => {
                quote_spanned!(span=> #private::same_item(&#written #rest, &#real #rest);)
            }
            _ => quote_spanned!(span=> #private::same_type::<#written #rest, #real #rest>();),
        })
    }
}
