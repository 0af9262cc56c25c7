//! Code that is never run, and that compiles only if rustc means by a module's tokens what we do.
//!
//! A macro cannot see the rest of the crate, or what other macros make. So each conclusion that could depend on
//! those gets a *witness*, and one that can have none is an error.
//!
//! | File | Confirms |
//! |---|---|
//! | `names` | what each path, macro, derive, variable and label means |
//! | `body` | literals' types, methods, indexing and captures, in a copy of the body that is never reached |
//! | `items` | that a type lacks a member, that it has no `Drop`, that a field is visible, that an impl's bounds hold, and constants' values |
//! | `layouts` | the sizes and offsets that Rust does not promise |
//! | `outside` | the types of constants from outside, whose values it hands over too |
//!
//! Each module confirms all of its own code that a kernel could use, since other modules may use it.

mod body;
mod items;
mod layouts;
mod names;
mod outside;
mod packing;
mod spell;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

pub use packing::{Grouped, Staging};

use super::error::{Pos, Result};
use super::infer::Bodies;
use super::lower::{Edition, Reliance};
use super::names::{Def, Items};
use super::read::Reader;
use super::read::marks::{Mark, replace_marks};
use super::tree::Body;
use super::ty::{RoutineId, ScopeId};
use super::types::Types;

/// An identifier for any name, even a keyword.
pub fn identifier(name: &str, span: Span) -> Ident {
    match name {
        "self" | "Self" | "super" | "crate" | "_" => Ident::new(name, span),
        _ => Ident::new_raw(name, span),
    }
}

/// Stops every lint that the user may have turned on.
pub fn quiet() -> TokenStream {
    quote!(#[allow(warnings, deprecated, unused, unused_qualifications, nonstandard_style, overflowing_literals, elided_lifetimes_in_paths, non_local_definitions, unreachable_pub, trivial_casts, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)])
}

fn private(span: Span) -> TokenStream {
    quote_spanned!(span=> ::cudarun::__private)
}

/// Writes the witnesses of one unit.
pub struct Witness<'a> {
    items: &'a Items,
    types: &'a Types,
    bodies: &'a Bodies,
    reader: &'a Reader,
    home: ScopeId,
    /// A path to each unit that it uses, which holds in its root.
    used: &'a [syn::Path],
}

/// What goes to each mark.
#[derive(Default)]
pub struct Witnesses {
    /// Items, by the marks of their scopes.
    items: HashMap<Pos, TokenStream>,
    /// Statements that raise errors, by the marks of their functions.
    errors: HashMap<Pos, TokenStream>,
    bodies: HashMap<Pos, Rc<Body>>,
    /// The bodies that a kernel reaches, among those with a constant from outside whose type is a guess.
    reached: HashSet<RoutineId>,
    /// What has been written, as text.
    seen: HashSet<(Pos, String)>,
}

impl Witnesses {
    /// Puts `statements` at the start of the function with this mark.
    pub fn raise(&mut self, mark: Pos, statements: TokenStream) {
        self.errors.entry(mark).or_default().extend(statements);
    }
}

impl<'a> Witness<'a> {
    pub fn new(
        bodies: &'a Bodies,
        reader: &'a Reader,
        home: ScopeId,
        used: &'a [syn::Path],
    ) -> Self {
        Self { items: &bodies.types.items, types: &bodies.types, bodies, reader, home, used }
    }

    fn span(&self, pos: Pos) -> Span {
        self.reader.span(pos).map_or_else(Span::call_site, |(first, _)| first)
    }

    fn is_home(&self, scope: ScopeId) -> bool {
        self.items.scope(scope).unit == self.home
    }

    /// Puts `statements` in `scope`, unless they are there.
    fn add(&self, all: &mut Witnesses, scope: ScopeId, statements: TokenStream) {
        let mark = self.items.scope(scope).mark;
        if !statements.is_empty() && all.seen.insert((mark, statements.to_string())) {
            let quiet = quiet();
            all.items
                .entry(mark)
                .or_default()
                .extend(quote!(#quiet const _: () = { #statements };));
        }
    }

    /// Adds the witnesses that only a kernel's own module can write, and fails if some code in the kernel
    /// cannot have all that it needs.
    pub fn for_kernel(&self, all: &mut Witnesses, reliance: &Reliance) -> Result<()> {
        for &id in &reliance.routines {
            let body = self.bodies.body(id)?;
            body.evidence.absences.iter().try_for_each(|it| self.absence(it).map(drop))?;
            body.evidence.fields.iter().try_for_each(|it| self.field(it).map(drop))?;
        }
        self.outside_of_kernel(all, reliance)?;
        for &(edition, pos) in &reliance.editions {
            let witness = match edition {
                Edition::E2021 => body::edition_2021(self.span(pos)),
                Edition::E2024 => body::edition_2024(self.span(pos)),
            };
            self.add(all, self.home, witness);
        }
        for premise in &reliance.premises {
            self.premise(premise)?.into_iter().for_each(|(scope, it)| self.add(all, scope, it));
        }
        Ok(())
    }

    /// Adds the witnesses of all the unit's code that has no error.
    pub fn for_unit(&self, all: &mut Witnesses) {
        for def in self.items.defs_of(self.home) {
            match def {
                Def::Routine(id) if self.items.routine(id).ast.pos != Pos::NONE => {
                    let it = self.items.routine(id);
                    self.bodies.handed_whole(id).into_iter().for_each(|it| self.export(all, it));
                    let body = self.bodies.body(id).ok();
                    let Some(body) = body.filter(|body| self.outside_of_body(all, id, body)) else {
                        // Even there, another macro of that name could give a block's type an impl.
                        if self.items.scope(it.scope).is_block() {
                            self.macros(it).into_iter().for_each(|(to, it)| self.add(all, to, it));
                        }
                        continue;
                    };
                    let absences =
                        body.evidence.absences.iter().filter_map(|it| self.absence(it).ok()?);
                    let fields = body.evidence.fields.iter().filter_map(|it| self.field(it).ok());
                    for (scope, witness) in absences.chain(fields).chain(self.body_names(it, &body))
                    {
                        self.add(all, scope, witness);
                    }
                    all.bodies.insert(it.ast.mark, body);
                }
                Def::Adt(id) => {
                    let scope = self.items.adt(id).scope;
                    self.adt(id).into_iter().for_each(|witness| self.add(all, scope, witness));
                }
                _ => {}
            }
        }
        self.declare_all();
        for (scope, witness) in self.values().into_iter().chain(self.lookups()) {
            self.add(all, scope, witness);
        }
    }

    /// Gives back marked code as it was written, with its witnesses.
    pub fn fill(&self, all: &Witnesses, tokens: TokenStream) -> TokenStream {
        replace_marks(tokens, &mut |mark, parts| {
            let witness = all.bodies.get(&mark).map(|body| self.body(mark, body, &parts));
            let mut parts = parts.into_iter().map(|part| self.fill(all, part));
            match (self.reader.marks.get(&mark), witness.filter(|it| !it.is_empty())) {
                (Some(Mark::Function(..)), witness) => {
                    let (items, errors) = (parts.next(), all.errors.get(&mark));
                    quote!(#items #errors #witness #(#parts)*)
                }
                (_, Some(witness)) => quote!({ #witness #(#parts)* }),
                _ => parts.chain(self.windows(mark)).chain(all.items.get(&mark).cloned()).collect(),
            }
        })
    }
}
