//! Expands the `macro_rules!` in a module or a lone kernel, before the compiler reads it.

use cudarun_ptxgen::rust::front::expand_macros;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Item, Path, Stmt};

use super::stages::Gathered;
use super::{compile, source, tokens};

pub enum Expanded {
    Whole(TokenStream),
    /// A macro has made `cfg`s that rustc was not asked about. This is the item as it was, with mentions of those.
    Undecided(TokenStream),
}

/// `None` if it sees no macro, or if they come to more than the compiler can read.
pub fn expanded(gathered: &Gathered, paths: &[Path]) -> Option<Expanded> {
    let mut all = gathered.used.iter().flatten().map(|it| &it.items).chain([&gathered.item]);
    all.any(|it| tokens::has_word(it, "macro_rules")).then_some(())?;
    let written: Item = syn::parse2(gathered.item.clone()).ok()?;
    let (name, items) = match &written {
        Item::Mod(module) => (Some(&module.ident), module.content.as_ref()?.1.clone()),
        _ => (None, vec![written.clone()]),
    };
    let sources = source::with_own(gathered, paths, name);
    let mut modules = source::modules(&sources, items).ok()?;
    let items = compile::guarded(|| expand_macros(&mut modules)).ok()??;
    let items = tokens::prepared(items, 1).ok()?;

    let mut predicates = Vec::new();
    tokens::predicates(gathered.item.clone(), false, &mut predicates);
    let asked = predicates.len();
    tokens::predicates(items.clone(), false, &mut predicates);
    let mentions = predicates[asked..].iter().map(|predicate| {
        Item::Verbatim(quote!(
            #[cfg(#predicate)]
            const _: () = ();
        ))
    });
    if predicates.len() > asked {
        return Some(Expanded::Undecided(with_items(written, mentions.collect())));
    }
    Some(Expanded::Whole(match written {
        Item::Mod(mut module) => {
            module.content.as_mut()?.1 = vec![Item::Verbatim(items)];
            module.into_token_stream()
        }
        // The witnesses of the macros in its signature come before it.
        _ => {
            let mut items = syn::parse2::<syn::File>(items).ok()?.items;
            with_items(items.pop()?, items)
        }
    }))
}

/// A module or a function with some more items in it.
fn with_items(mut item: Item, added: Vec<Item>) -> TokenStream {
    match &mut item {
        Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) => items.extend(added),
        Item::Fn(it) => drop(it.block.stmts.splice(..0, added.into_iter().map(Stmt::Item))),
        _ => {}
    }
    item.into_token_stream()
}
