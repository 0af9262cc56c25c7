//! The first stage: from `syn`'s tree to ours.
//!
//! It also leaves [`marks`] in `syn`'s tree, where rustc is later asked to confirm what the code means.

mod addresses;
mod adt;
mod attributes;
mod chain;
mod derive;
mod expr;
pub(super) mod format;
mod item;
mod literal_macros;
mod macros;
pub mod marks;
mod pattern;
mod routine;
mod sugar;
mod ty;
mod unroll;
mod unseen;

use std::collections::HashMap;
use std::rc::Rc;

use proc_macro2::{Span, TokenStream};
use syn::ext::IdentExt;

pub use addresses::module_of_macro;
pub use attributes::{cfg_key, is_kernel, split_predicate};
pub use derive::STANDARD as STANDARD_DERIVES;
pub use item::attributes as item_attributes;

use super::ast::{Contents, Name, Routine};
use super::error::Pos;
use marks::Mark;

/// Deeper expressions are refused, as every later step recurses on them.
const MAX_DEPTH: usize = 200;

#[derive(Default)]
pub struct Reader {
    /// The first and last span of each `Pos` from 1 on.
    pub spans: Vec<(Span, Span)>,
    /// The `cfg` predicates that hold, as text.
    pub true_cfgs: Vec<String>,
    pub marks: HashMap<Pos, Mark>,
    /// The generics of the user's structs and enums, and the anonymous constants, as they were written.
    pub written_generics: HashMap<Pos, syn::Generics>,
    pub written_constants: HashMap<Pos, TokenStream>,
    /// Whether this is the library's code, which has no positions.
    pub is_library: bool,
    /// Whether the tree being read goes back to rustc.
    pub is_marking: bool,
    /// The functions and constants of the library's traits and impls that are still to come.
    unread: std::vec::IntoIter<Vec<Rc<Routine>>>,
    /// The module or block that items now go to.
    open: Contents,
    /// Macros that the module defines or imports.
    own_macros: Vec<Name>,
    /// Those that any unit so far defines. A call that is left could not be expanded.
    defined_macros: Vec<Name>,
    /// Those that the body being read calls.
    called_macros: Vec<(Name, Pos)>,
    /// The const parameters of the items around this point.
    const_params: Vec<Name>,
    impls_read: usize,
    is_anonymous: bool,
    depth: usize,
}

pub fn name(ident: &syn::Ident) -> Name {
    ident.unraw().to_string().into()
}

impl Reader {
    pub fn for_library() -> Self {
        Self { is_library: true, true_cfgs: vec!["kernel".into()], ..Self::default() }
    }

    pub fn at(&mut self, span: Span) -> Pos {
        self.between(span, span)
    }

    fn between(&mut self, first: Span, last: Span) -> Pos {
        if self.is_library {
            return Pos::NONE;
        }
        self.spans.push((first, last));
        Pos(self.spans.len() as u32)
    }

    pub fn span(&self, pos: Pos) -> Option<(Span, Span)> {
        self.spans.get((pos.0 as usize).checked_sub(1)?).copied()
    }

    fn join(&mut self, first: Pos, last: Pos) -> Pos {
        match (self.span(first), self.span(last)) {
            (Some((first, _)), Some((_, last))) => self.between(first, last),
            _ => first.or(last),
        }
    }

    /// From a token to the end of `last`.
    fn starting(&mut self, first: Span, last: Pos) -> Pos {
        self.between(first, self.span(last).map_or(first, |(_, last)| last))
    }

    fn ending(&mut self, first: Pos, last: Span) -> Pos {
        self.between(self.span(first).map_or(last, |(first, _)| first), last)
    }

    /// Slow, so it is for what will be an error.
    fn all_of(&mut self, node: &dyn quote::ToTokens) -> Pos {
        let mut spans = node.to_token_stream().into_iter().map(|token| token.span());
        let first = spans.next().unwrap_or_else(Span::call_site);
        self.between(first, spans.last().unwrap_or(first))
    }
}
