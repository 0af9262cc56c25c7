//! Replaces each call of a macro that we can see by what it stands for.
//!
//! A call that cannot be expanded stays as it was written. rustc then expands it for the host, or says what is wrong
//! with it, and a kernel that reaches it is refused.

use std::collections::HashMap;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::parse::{Parse, ParseStream, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, ImplItem, Item, Pat, Stmt, TraitItem, Type};

use super::arguments::{Argument, arguments};
use super::hygiene::Expansion;
use super::rules::{Edition, Fragment, Part, Source};
use super::scopes::{Definition, Scopes};
use super::tokens::{self, Form, Kind, Token};
use super::{MAX_CALLS, MAX_TOKENS, fragment, operands};
use crate::rust::front::read::{is_kernel, item_attributes};

/// Parsing an expansion recurses on its brackets, and so does every walk over the result.
const MAX_NESTING: isize = 128;
const MAX_DEPTH: usize = 512;

pub struct Expander {
    scopes: Scopes,
    /// What each context from 1 on stands for.
    pub expansions: Vec<Expansion>,
    /// How many calls are being expanded, each within the last.
    calls: usize,
    /// How many more tokens the outermost of those may come to.
    budget: usize,
    /// Whether one of them has failed.
    has_failed: bool,
    /// How many expressions lie around this point, within the outermost call.
    depth: usize,
    /// The witnesses that go before the item or statement being expanded.
    witnesses: Vec<Item>,
    /// The keys and paths that have one in the scopes around this point.
    confirmed: Vec<String>,
}

/// What a macro can make any number of.
trait Member: Sized {
    fn call(&self) -> Option<(&[Attribute], &syn::Macro)>;

    /// What stands in its place, if it is a call that gives `input`.
    fn replacement(&self, input: ParseStream<'_>) -> syn::Result<Vec<Self>>;

    fn visit(&mut self, expander: &mut Expander);

    /// `None` if it cannot be an item.
    const FROM_ITEM: Option<fn(Item) -> Self> = None;
}

fn many<T: Parse>(input: ParseStream<'_>) -> syn::Result<Vec<T>> {
    std::iter::from_fn(|| (!input.is_empty()).then(|| input.parse())).collect()
}

impl Member for Item {
    fn call(&self) -> Option<(&[Attribute], &syn::Macro)> {
        let Self::Macro(it @ syn::ItemMacro { ident: None, .. }) = self else { return None };
        Some((&it.attrs, &it.mac))
    }

    fn replacement(&self, input: ParseStream<'_>) -> syn::Result<Vec<Self>> {
        many(input)
    }

    fn visit(&mut self, expander: &mut Expander) {
        expander.visit_item_mut(self);
    }

    const FROM_ITEM: Option<fn(Item) -> Self> = Some(|item| item);
}

macro_rules! associated {
    ($($member:ident $visit:ident)*) => {$(
        impl Member for $member {
            fn call(&self) -> Option<(&[Attribute], &syn::Macro)> {
                if let Self::Macro(it) = self { Some((&it.attrs, &it.mac)) } else { None }
            }

            fn replacement(&self, input: ParseStream<'_>) -> syn::Result<Vec<Self>> {
                many(input)
            }

            fn visit(&mut self, expander: &mut Expander) {
                if !matches!(self, Self::Fn(it) if !expander.is_as_written(&it.attrs)) {
                    expander.$visit(self);
                }
            }
        }
    )*};
}

associated!(ImplItem visit_impl_item_mut TraitItem visit_trait_item_mut);

impl Member for Stmt {
    fn call(&self) -> Option<(&[Attribute], &syn::Macro)> {
        match self {
            Self::Macro(it) => Some((&it.attrs, &it.mac)),
            Self::Expr(Expr::Macro(it), _) => Some((&it.attrs, &it.mac)),
            _ => None,
        }
    }

    fn replacement(&self, input: ParseStream<'_>) -> syn::Result<Vec<Self>> {
        let mut all = syn::Block::parse_within(input)?;
        if let Self::Macro(syn::StmtMacro { semi_token: Some(own), .. }) | Self::Expr(_, Some(own)) =
            self
            && let Some(Self::Macro(syn::StmtMacro { semi_token: end, .. }) | Self::Expr(_, end)) =
                all.last_mut()
        {
            end.get_or_insert(*own);
        }
        Ok(all)
    }

    fn visit(&mut self, expander: &mut Expander) {
        expander.visit_stmt_mut(self);
    }

    const FROM_ITEM: Option<fn(Item) -> Self> = Some(Self::Item);
}

/// Whether it can be a statement with no `;`.
fn ends_in_block(expr: &Expr) -> bool {
    use Expr::{Block, Const, ForLoop, Group, If, Loop, Macro, Match, Unsafe, While};
    match expr {
        Macro(it) => matches!(it.mac.delimiter, syn::MacroDelimiter::Brace(_)),
        Group(it) => ends_in_block(&it.expr),
        _ => matches!(
            expr,
            Block(_) | Const(_) | ForLoop(_) | If(_) | Loop(_) | Match(_) | Unsafe(_) | While(_)
        ),
    }
}

impl Expander {
    pub fn new(scopes: Scopes) -> Self {
        Self {
            scopes,
            expansions: Vec::new(),
            calls: 0,
            budget: 0,
            has_failed: false,
            depth: 0,
            witnesses: Vec::new(),
            confirmed: Vec::new(),
        }
    }

    pub fn items(&mut self, items: &mut Vec<Item>) {
        self.members(items);
    }

    pub fn has_seen_macros(&self) -> bool {
        self.scopes.has_any()
    }

    /// Whether what has these attributes is there, and no attribute macro is to see it first.
    fn is_as_written(&self, attrs: &[Attribute]) -> bool {
        self.scopes.reader.is_on(attrs) && self.scopes.reader.attribute_macro(attrs).is_none()
    }

    fn members<T: Member>(&mut self, list: &mut Vec<T>) {
        for mut member in std::mem::take(list) {
            let start = self.witnesses.len();
            let call = member.call().filter(|(attrs, _)| self.is_as_written(attrs));
            let expanded = call.and_then(|(_, call)| {
                let parse = |input: ParseStream<'_>| member.replacement(input);
                self.expansion(call, parse, Self::members)
            });
            let all = expanded.unwrap_or_else(|| {
                member.visit(self);
                vec![member]
            });
            if let Some(from_item) = T::FROM_ITEM {
                list.extend(self.witnesses.drain(start..).map(from_item));
            }
            list.extend(all);
        }
    }

    /// What `call` stands for, after `visit` has expanded the calls in that.
    fn expansion<T>(
        &mut self,
        call: &syn::Macro,
        parse: impl Parser<Output = T>,
        visit: impl FnOnce(&mut Self, &mut T),
    ) -> Option<T> {
        let (definition, is_textual) = self.scopes.find(&call.path)?;
        let before = (self.scopes.textual.len(), self.witnesses.len(), self.confirmed.len());
        if self.calls == 0 {
            (self.budget, self.depth) = (MAX_TOKENS, 0);
        }
        if is_textual || !definition.is_exported_here {
            self.confirm(&definition, &call.path);
        }
        self.calls += 1;
        let may_go_on = self.calls <= MAX_CALLS && self.depth <= MAX_DEPTH && !self.has_failed;
        let tokens = may_go_on.then(|| self.transcribe(&definition, call)).flatten();
        let mut parsed = tokens.and_then(|tokens| parse.parse2(tokens).ok());
        match &mut parsed {
            Some(parsed) => visit(self, parsed),
            None => self.has_failed = true,
        }
        self.calls -= 1;
        if !self.has_failed {
            return parsed;
        }
        // The outermost call stays whole, since rustc could not go on from our names.
        if self.calls == 0 {
            self.has_failed = false;
            self.scopes.textual.truncate(before.0);
            self.witnesses.truncate(before.1);
            self.confirmed.truncate(before.2);
        }
        None
    }

    fn confirm(&mut self, definition: &Definition, path: &syn::Path) {
        let path = tokens::finished(quote!(#path));
        let known_as = format!("{} {path}", definition.key);
        if !self.confirmed.contains(&known_as) {
            let key = format_ident!("{}", definition.key);
            self.witnesses.push(syn::parse_quote!(const _: [(); 0] = #path!(#key);));
            self.confirmed.push(known_as);
        }
    }

    fn transcribe(&mut self, definition: &Definition, call: &syn::Macro) -> Option<TokenStream> {
        let input = tokens::read(call.tokens.clone());
        let found = definition.rules.rule_for(&input[..], Edition::Since2024)?;
        // We cannot tell the macro's edition, so it must not matter.
        if input.iter().any(|token| matches!(&*token.text, "_" | "const"))
            && (definition.rules.rule_for(&input[..], Edition::Before2024))
                .is_some_and(|older| older.rule != found.rule)
        {
            return None;
        }
        let (mut output, mut contexts) = (Vec::<Token>::new(), HashMap::new());
        let place = call.bang_token.span;
        found.transcribe(&mut |part| {
            match part {
                Part::Template(tokens) => output.extend(tokens.iter().map(|token| {
                    let context = *contexts.entry(token.context).or_insert_with(|| {
                        let key = definition.key.clone();
                        self.expansions.push(Expansion { key, outer: token.context });
                        self.expansions.len()
                    });
                    Token { context, ..as_expanded(token) }
                })),
                Part::Argument(Fragment::Ident | Fragment::Lifetime | Fragment::Tree, tokens) => {
                    output.extend_from_slice(tokens);
                }
                Part::Argument(kind, tokens) => {
                    output.push(Token::opaque(kind, place));
                    let tokens = fragment::unwrapped(tokens).unwrap_or(tokens);
                    // Its own brackets are not needless, even if they now stand alone.
                    let is_group = tokens.len() > 1 && tokens.split_token().1.is_empty();
                    output.extend(tokens.first().filter(|_| is_group).map(as_expanded));
                    output.extend_from_slice(&tokens[usize::from(is_group)..]);
                    // It may have ended within an operator such as `>>`.
                    for token in
                        output.iter_mut().rev().take_while(|it| matches!(it.kind, Kind::Glued))
                    {
                        *token = Token::new(Kind::Operator, ">", token.span);
                    }
                    output.push(Token::close(place));
                }
                Part::Round => {}
                Part::Crate => output.extend_from_slice(&definition.crate_path),
            }
            (output.len() <= self.budget).then_some(())
        })?;
        self.budget = self.budget.checked_sub(output.len() + 1)?;
        let mut depths = output.iter().scan(0, |depth, token| {
            *depth += token.nesting();
            Some(*depth)
        });
        depths.all(|depth| depth <= MAX_NESTING).then(|| tokens::write(&output, Form::Tree))
    }
}

/// Many lints pass over code that a macro made. A span also has the hygiene of a name and of a format string, and
/// the edition of a closure, so those keep theirs.
fn as_expanded(token: &Token) -> Token {
    let (mut token, span) = (token.clone(), Span::call_site().located_at(token.span));
    let keeps_span = token.is_string() || token.text.starts_with('|');
    match &mut token.kind {
        Kind::Name(_) | Kind::Lifetime(_) => return token,
        _ if keeps_span => return token,
        Kind::Literal(literal) => literal.set_span(span),
        _ => {}
    }
    Token { span, ..token }
}

impl VisitMut for Expander {
    fn visit_item_mut(&mut self, item: &mut Item) {
        let attrs = item_attributes(item);
        let is_ours = matches!(item, Item::Struct(_) | Item::Enum(_))
            || self.scopes.is_around_lone_kernel()
            || attrs.iter().any(|attr| is_kernel(attr.path()));
        if !(self.is_as_written(attrs) || is_ours && self.scopes.reader.is_on(attrs)) {
            return;
        }
        match item {
            Item::Mod(syn::ItemMod { attrs, ident, content: Some((_, items)), .. }) => {
                let (outer, confirmed) =
                    (self.scopes.enter_module(ident, attrs), std::mem::take(&mut self.confirmed));
                self.members(items);
                self.scopes.leave(outer);
                self.confirmed = confirmed;
            }
            Item::Impl(it) => {
                let mut members = std::mem::take(&mut it.items);
                self.visit_item_impl_mut(it);
                self.members(&mut members);
                it.items = members;
            }
            Item::Trait(it) => {
                let mut members = std::mem::take(&mut it.items);
                self.visit_item_trait_mut(it);
                self.members(&mut members);
                it.items = members;
            }
            Item::Macro(_) | Item::Use(_) => self.scopes.declare(item),
            _ => visit_mut::visit_item_mut(self, item),
        }
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        let (outer, confirmed) = (self.scopes.enter_block(), self.confirmed.len());
        self.members(&mut block.stmts);
        self.scopes.leave(outer);
        self.confirmed.truncate(confirmed);
        // A call in braces needs no `;`, but what it gives may.
        for statement in block.stmts.iter_mut().rev().skip(1) {
            if let Stmt::Expr(expr, end @ None) = statement
                && !ends_in_block(expr)
            {
                *end = Some(Default::default());
            }
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let outer = self.depth;
        self.depth += 1;
        match expr {
            Expr::Binary(_) => operands(expr).for_each(|it| self.visit_expr_mut(it)),
            // `syn` prints the parentheses that it needs.
            Expr::Macro(it) if it.attrs.is_empty() => {
                match self.expansion(&it.mac, Expr::parse, Self::visit_expr_mut) {
                    Some(expanded) => *expr = expanded,
                    None => self.visit_macro_mut(&mut it.mac),
                }
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        self.depth = outer;
    }

    fn visit_pat_mut(&mut self, pat: &mut Pat) {
        let Pat::Macro(it) = pat else { return visit_mut::visit_pat_mut(self, pat) };
        let span = Span::call_site().located_at(it.mac.bang_token.span);
        match self.expansion(&it.mac, Pat::parse_multi_with_leading_vert, Self::visit_pat_mut) {
            Some(inner @ (Pat::Or(_) | Pat::Range(_))) => {
                *pat = syn::parse_quote_spanned!(span=> (#inner))
            }
            Some(expanded) => *pat = expanded,
            None => {}
        }
    }

    fn visit_type_mut(&mut self, ty: &mut Type) {
        let Type::Macro(it) = ty else { return visit_mut::visit_type_mut(self, ty) };
        let span = Span::call_site().located_at(it.mac.bang_token.span);
        match self.expansion(&it.mac, Type::parse, Self::visit_type_mut) {
            Some(inner @ Type::TraitObject(_)) => *ty = syn::parse_quote_spanned!(span=> (#inner)),
            Some(expanded) => *ty = expanded,
            None => {}
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let Some(mut all) = arguments(call).filter(|_| self.scopes.find(&call.path).is_none())
        else {
            return;
        };
        for argument in &mut all {
            match argument {
                Argument::Expr(it) | Argument::Named(_, _, it) => self.visit_expr_mut(it),
                Argument::Pattern(it) => self.visit_pat_mut(it),
                Argument::Format(_) | Argument::Punctuation(_) => {}
            }
        }
        call.tokens = quote!(#(#all)*);
    }

    // What an attribute holds is for the host.
    fn visit_attribute_mut(&mut self, _: &mut Attribute) {}
}
