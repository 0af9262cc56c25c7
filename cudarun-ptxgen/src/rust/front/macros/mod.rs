//! Expands the `macro_rules!` that a module defines, or gets from one that it uses.
//!
//! rustc gets the expanded code too, so the host and a kernel cannot differ on what a call means.
//!
//! | File | Job |
//! |---|---|
//! | `rules` | Matches and transcribes. The library's macros go through it too. |
//! | `tokens`, `fragment` | The user's tokens, as `rules` needs them. |
//! | `scopes` | Finds the macro that a path means. |
//! | `expander`, `arguments` | Find the calls, and replace them. |
//! | `hygiene` | Renames the variables and labels that would clash. |
//! | `bindings` | Lists the names that code binds, in the standard macros too. |

mod arguments;
mod bindings;
mod expander;
mod fragment;
mod hygiene;
mod rules;
mod scopes;
mod tokens;

use proc_macro2::TokenStream;
use quote::quote;

pub use bindings::bound_names;
pub(super) use rules::{Edition, Fragment, Macro, Part, Source};
pub(super) use scopes::KEY;
pub use tokens::DOLLAR;

use super::Module;
use expander::Expander;
use scopes::Scopes;

/// The most calls that may lie within each other, which is rustc's default too.
pub(super) const MAX_CALLS: usize = 128;

/// The most tokens that one call may give, with all the calls within it.
pub(super) const MAX_TOKENS: usize = 1_000_000;

/// The items of the last module, with the calls expanded. `None` if it sees no macro.
pub fn expand_macros(modules: &mut [Module]) -> Option<TokenStream> {
    let written = modules.last()?.items.clone();
    let scopes = Scopes::new(modules);
    let mut items = std::mem::replace(&mut modules.last_mut()?.items, written);
    let mut expander = Expander::new(scopes);
    expander.items(&mut items);
    if !expander.expansions.is_empty() {
        hygiene::rename(&mut items, &expander.expansions);
    }
    expander.has_seen_macros().then(|| tokens::finished(quote!(#(#items)*)))
}

/// The operands of a row of binary operators, from the left. A row can be too long to recurse on.
fn operands(mut expr: &mut syn::Expr) -> impl Iterator<Item = &mut syn::Expr> {
    let mut all = Vec::new();
    while let syn::Expr::Binary(binary) = expr {
        all.push(&mut *binary.right);
        expr = &mut *binary.left;
    }
    all.push(expr);
    all.into_iter().rev()
}
