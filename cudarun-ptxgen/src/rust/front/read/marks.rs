//! Marks in the user's code, at which `witness` later writes what rustc is to confirm.
//!
//! A mark is a name with a number, and a group that holds the marked code in one or more parts. The parts in a
//! row are the code as it was written.

use std::ops::RangeInclusive;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Stmt;

use super::Reader;
use crate::rust::front::ast::Members;
use crate::rust::front::error::Pos;

const PREFIX: &str = "__cudarun_mark_";

/// What the reader knows of a mark that is not on an expression.
pub enum Mark {
    /// A function's body, as its leading items and the rest. It has the bounds of an `impl Trait` result.
    Function(RangeInclusive<Pos>, Option<Vec<syn::Path>>),
    /// A constant's value, with its type.
    Constant(TokenStream),
    /// The body of a closure or of a `const` block.
    Inner,
    /// The place for one more arm of a `match`.
    Arm,
    /// The start of a block with items, which may be a function's whole body.
    Scope { is_body: bool },
    /// An item of a function's outermost block. A copy of that body shares it.
    OutermostItem,
    /// An item of any other block.
    Item,
    /// An impl anywhere in a body. Its mark is the position of its type.
    Impl,
}

pub fn mark(pos: Pos, parts: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    let group = |tokens| TokenTree::from(Group::new(Delimiter::Parenthesis, tokens));
    let name = Ident::new(&format!("{PREFIX}{}", pos.0), Span::call_site());
    [name.into(), group(parts.into_iter().map(group).collect())].into_iter().collect()
}

/// Replaces each outermost mark by what `replace` makes of its parts.
pub fn replace_marks(
    tokens: TokenStream,
    replace: &mut dyn FnMut(Pos, Vec<TokenStream>) -> TokenStream,
) -> TokenStream {
    let inside = |token| if let TokenTree::Group(it) = token { Some(it.stream()) } else { None };
    let (mut tokens, mut output) = (tokens.into_iter(), Vec::new());
    while let Some(token) = tokens.next() {
        match &token {
            TokenTree::Group(group) => {
                let mut filled =
                    Group::new(group.delimiter(), replace_marks(group.stream(), replace));
                filled.set_span(group.span());
                output.push(filled.into());
            }
            TokenTree::Ident(name) => match name.to_string().strip_prefix(PREFIX).map(str::parse) {
                Some(Ok(number)) => {
                    let parts = tokens.next().and_then(inside).into_iter().flatten();
                    output.extend(replace(Pos(number), parts.filter_map(inside).collect()));
                }
                _ => output.push(token),
            },
            _ => output.push(token),
        }
    }
    output.into_iter().collect()
}

pub(super) fn joined<T: ToTokens>(nodes: impl IntoIterator<Item = T>) -> TokenStream {
    let mut tokens = TokenStream::new();
    nodes.into_iter().for_each(|node| node.to_tokens(&mut tokens));
    tokens
}

/// The callee of a call such as `Type::function(|x| ..)`. The closure gets its parameters' types only if that path is
/// called directly, so the path's mark has to be around the whole call.
pub(super) fn path_given_closure(call: &syn::ExprCall) -> Option<syn::Expr> {
    fn is_closure(arg: &syn::Expr) -> bool {
        match arg {
            syn::Expr::Reference(syn::ExprReference { expr, .. })
            | syn::Expr::Paren(syn::ExprParen { expr, .. })
            | syn::Expr::Group(syn::ExprGroup { expr, .. }) => is_closure(expr),
            syn::Expr::Block(it) => {
                matches!(it.block.stmts.last(), Some(Stmt::Expr(last, None)) if is_closure(last))
            }
            _ => matches!(arg, syn::Expr::Closure(_)),
        }
    }
    let is_long = |it: &syn::ExprPath| it.qself.is_some() || it.path.segments.len() > 1;
    (matches!(&*call.func, syn::Expr::Path(it) if is_long(it)) && call.args.iter().any(is_closure))
        .then(|| (*call.func).clone())
}

impl Reader {
    /// Marks a literal, a path, an index or a call that has been read.
    pub(super) fn mark_expr(&mut self, expr: &mut syn::Expr, pos: Pos) {
        if !self.is_marking {
            return;
        }
        let (attrs, parts) = match &*expr {
            syn::Expr::Lit(it) => (&it.attrs, vec![it.lit.to_token_stream()]),
            syn::Expr::Path(it) => {
                let bare = syn::ExprPath { attrs: Vec::new(), ..it.clone() };
                (&it.attrs, vec![bare.into_token_stream()])
            }
            syn::Expr::Call(it) => {
                let mut args = TokenStream::new();
                it.paren_token.surround(&mut args, |inside| it.args.to_tokens(inside));
                (&it.attrs, vec![it.func.to_token_stream(), args])
            }
            syn::Expr::Index(it) => {
                let mut index = TokenStream::new();
                it.bracket_token.surround(&mut index, |inside| it.index.to_tokens(inside));
                (&it.attrs, vec![it.expr.to_token_stream(), index])
            }
            syn::Expr::MethodCall(it) => {
                let mut args = TokenStream::new();
                it.paren_token.surround(&mut args, |inside| it.args.to_tokens(inside));
                let (receiver, name) = (it.receiver.to_token_stream(), it.method.to_token_stream());
                (
                    &it.attrs,
                    vec![
                        receiver,
                        it.dot_token.to_token_stream(),
                        name,
                        it.turbofish.to_token_stream(),
                        args,
                    ],
                )
            }
            _ => return,
        };
        *expr = syn::Expr::Verbatim([joined(attrs), mark(pos, parts)].into_iter().collect());
    }

    /// Marks what is called, and gives it a position that no other mark has.
    pub(super) fn mark_callee(&mut self, expr: &mut syn::Expr, pos: &mut Pos) {
        if self.is_marking {
            *pos = self.join(*pos, *pos);
            *expr = syn::Expr::Verbatim(mark(*pos, [expr.to_token_stream()]));
        }
    }

    /// Marks the body of a closure, or a constant's value.
    pub(super) fn mark_value(&mut self, expr: &mut syn::Expr, pos: Pos, what: Mark) {
        if self.is_marking {
            *expr = syn::Expr::Verbatim(mark(pos, [expr.to_token_stream()]));
            self.marks.insert(pos, what);
        }
    }

    /// Marks a place before one of the arms, where no attribute would fall on a new one.
    pub(super) fn mark_arms(&mut self, arms: &mut [syn::Arm]) {
        if let Some(arm) = arms.iter_mut().find(|arm| self.is_marking && arm.attrs.is_empty()) {
            let pos = self.at(Span::call_site());
            arm.pat = syn::Pat::Verbatim(joined([mark(pos, []), arm.pat.to_token_stream()]));
            self.marks.insert(pos, Mark::Arm);
        }
    }

    /// Marks all that is in a block. Its leading items are a part of their own.
    pub(super) fn mark_block(&mut self, block: &mut syn::Block, pos: Pos, what: Mark) {
        if self.is_marking {
            let is_item = |it: &&Stmt| matches!(it, Stmt::Item(_));
            let (items, rest) =
                block.stmts.split_at(block.stmts.iter().take_while(is_item).count());
            let marked = mark(pos, [joined(items), joined(rest)]);
            block.stmts = vec![Stmt::Expr(syn::Expr::Verbatim(marked), None)];
            self.marks.insert(pos, what);
        }
    }

    /// Marks an item of a block.
    pub(super) fn mark_item(&mut self, item: &mut syn::Item, is_outermost: bool) {
        if self.is_marking && !matches!(item, syn::Item::Macro(_)) {
            let pos = self.at(Span::call_site());
            *item = syn::Item::Verbatim(mark(pos, [item.to_token_stream()]));
            self.marks.insert(pos, if is_outermost { Mark::OutermostItem } else { Mark::Item });
        }
    }

    pub(super) fn mark_impl(&mut self, item: &mut syn::Item, read: &Members) {
        if let Some((ty, _)) = read.target.as_ref().filter(|_| self.is_marking && self.depth > 0) {
            *item = syn::Item::Verbatim(mark(ty.pos, [item.to_token_stream()]));
            self.marks.insert(ty.pos, Mark::Impl);
        }
    }
}
