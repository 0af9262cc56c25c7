//! Keeps the variables and labels of a macro apart from those of its callers.
//!
//! rustc gets plain names. So a binding is renamed if it would otherwise hide what some name means:
//!
//! ```text
//! macro_rules! doubled { ($e:expr) => {{ let x = 2; x * $e }} }
//! doubled!(x)     becomes     { let x_hygiene_1 = 2; x_hygiene_1 * x }
//! ```

use std::collections::HashSet;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Item, Pat, Stmt};

use super::arguments::{Argument, arguments};
use super::operands;
use super::scopes::key_of;
use super::tokens::{self, Context, name, name_and_context};
use crate::rust::front::read::format;

/// One call of a macro, for the tokens of its template that had the context `outer`.
pub struct Expansion {
    pub key: String,
    pub outer: Context,
}

/// `expansions` has what each context from 1 on stands for.
pub fn rename(items: &mut [Item], expansions: &[Expansion]) {
    let mut constants = Constants::default();
    items.iter_mut().for_each(|item| constants.visit_item_mut(item));
    let mut renamer = Renamer { expansions, constants: constants.0, ..Renamer::default() };
    for is_renaming in [false, true] {
        (renamer.is_renaming, renamer.count) = (is_renaming, 0);
        items.iter_mut().for_each(|item| renamer.visit_item_mut(item));
    }
}

/// The names that a pattern would compare with, and not bind.
#[derive(Default)]
struct Constants(HashSet<String>);

impl VisitMut for Constants {
    fn visit_item_mut(&mut self, item: &mut Item) {
        match item {
            Item::Const(it) => self.0.extend([name(&it.ident)]),
            Item::Struct(it) if it.fields.is_empty() => self.0.extend([name(&it.ident)]),
            Item::Enum(it) => self.0.extend(it.variants.iter().map(|it| name(&it.ident))),
            _ => {}
        }
        visit_mut::visit_item_mut(self, item);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Binary(_) => operands(expr).for_each(|it| self.visit_expr_mut(it)),
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }
}

enum Visible {
    /// A variable or a label, with its number.
    Binding(String, Context, usize),
    /// An item of a block.
    Item(String),
    /// The definition with this key. The names in its template see the bindings before it.
    Macro(String),
}

#[derive(Default)]
struct Renamer<'a> {
    expansions: &'a [Expansion],
    constants: HashSet<String>,
    visible: Vec<Visible>,
    /// How many bindings there have been.
    count: usize,
    /// The numbers of those that hide something. The first walk finds them, and the second renames them.
    hiding: HashSet<usize>,
    is_renaming: bool,
    /// Where the open pattern's variables start in `visible`, and whether it may fail to match.
    pattern: (usize, bool),
}

impl Renamer<'_> {
    /// The binding that a name means. Those that it passes over are noted, if it `is_used`.
    fn resolve(&mut self, wanted: &str, mut context: Context, is_used: bool) -> Option<usize> {
        for entry in self.visible.iter().rev() {
            match entry {
                Visible::Binding(name, own, number) if name == wanted => {
                    if *own == context {
                        return Some(*number);
                    }
                    self.hiding.extend(is_used.then_some(*number));
                }
                Visible::Item(name) if name == wanted => return None,
                Visible::Macro(key) if context > 0 && self.expansions[context - 1].key == *key => {
                    context = self.expansions[context - 1].outer;
                }
                _ => {}
            }
        }
        None
    }

    fn new_name(&self, ident: &Ident, binding: Option<usize>) -> Option<Ident> {
        let number = binding.filter(|it| self.is_renaming && self.hiding.contains(it))?;
        let stem = name(ident);
        Some(format_ident!(
            "{}_hygiene_{number}",
            stem.strip_suffix('_').unwrap_or(&stem),
            span = ident.span()
        ))
    }

    /// A label's name has the `prefix` `'`.
    fn refer(&mut self, prefix: &str, ident: &mut Ident, is_used: bool) {
        let (name, context) = name_and_context(ident);
        let binding = self.resolve(&format!("{prefix}{name}"), context, is_used);
        if let Some(new) = self.new_name(ident, binding) {
            *ident = new;
        }
    }

    fn bind(&mut self, prefix: &str, ident: &mut Ident) {
        let (name, context) = name_and_context(ident);
        let (name, mut number) = (format!("{prefix}{name}"), None);
        // Each side of a `|` binds the same variable, and no pattern can have two of one name.
        for entry in self.visible.iter().skip(self.pattern.0) {
            match entry {
                Visible::Binding(other, own, known) if *other == name && *own == context => {
                    number = Some(*known);
                }
                Visible::Binding(other, _, known) if *other == name => {
                    self.hiding.insert(*known);
                }
                _ => {}
            }
        }
        if number.is_none() {
            self.count += 1;
            self.visible.push(Visible::Binding(name, context, self.count));
        }
        if let Some(new) = self.new_name(ident, number.or(Some(self.count))) {
            *ident = new;
        }
    }

    fn open_pattern(&mut self, may_fail: bool) {
        self.pattern = (self.visible.len(), may_fail);
    }

    fn pattern(&mut self, pat: &mut Pat, may_fail: bool) {
        self.open_pattern(may_fail);
        self.visit_pat_mut(pat);
    }

    fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = self.visible.len();
        visit(self);
        self.visible.truncate(outer);
    }

    /// In what rustc is to expand, any name may be a variable, unless it looks like a field.
    fn in_tokens(&mut self, stream: TokenStream, is_used: bool) -> TokenStream {
        let mut all: Vec<_> = stream.into_iter().collect();
        for at in 0..all.len() {
            let sign = |at: Option<usize>| match at.and_then(|at| all.get(at)) {
                Some(TokenTree::Punct(it)) => it.as_char(),
                _ => ' ',
            };
            let before = [sign(at.checked_sub(2)), sign(at.checked_sub(1))];
            let is_other = sign(Some(at + 1)) == ':'
                || before != ['.', '.'] && matches!(before, [_, '.' | '$'] | [':', ':']);
            match &mut all[at] {
                TokenTree::Ident(label) if before[1] == '\'' => self.refer("'", label, is_used),
                TokenTree::Ident(ident) if !is_other => self.refer("", ident, is_used),
                TokenTree::Group(it) => {
                    let inside = self.in_tokens(it.stream(), is_used);
                    all[at] = tokens::group(it.delimiter(), inside, it.span());
                }
                _ => {}
            }
        }
        all.into_iter().collect()
    }

    /// `name = new_name` for each renamed variable that a format string captures.
    fn captures(&mut self, all: &[Argument]) -> Vec<TokenStream> {
        let is_given = |wanted: &str| {
            all.iter().any(|it| matches!(it, Argument::Named(given, ..) if name(given) == wanted))
        };
        let mut added = Vec::new();
        for text in
            all.iter().filter_map(|it| if let Argument::Format(it) = it { Some(it) } else { None })
        {
            let (value, mut seen) = (text.value(), HashSet::new());
            for captured in format::names(&value) {
                if !is_given(captured)
                    && seen.insert(captured)
                    && let binding @ Some(_) =
                        self.resolve(captured, tokens::context_of(text), true)
                {
                    let old = Ident::new(captured, text.span());
                    added.extend(self.new_name(&old, binding).map(|new| quote!(#old = #new)));
                }
            }
        }
        added
    }
}

impl VisitMut for Renamer<'_> {
    fn visit_item_mut(&mut self, item: &mut Item) {
        match item {
            Item::Macro(it) if it.ident.is_some() => {
                it.mac.tokens = self.in_tokens(it.mac.tokens.clone(), false);
                self.visible.extend(key_of(it).map(Visible::Macro));
            }
            _ => self.scoped(|this| visit_mut::visit_item_mut(this, item)),
        }
    }

    fn visit_impl_item_mut(&mut self, item: &mut syn::ImplItem) {
        self.scoped(|this| visit_mut::visit_impl_item_mut(this, item));
    }

    fn visit_trait_item_mut(&mut self, item: &mut syn::TraitItem) {
        self.scoped(|this| visit_mut::visit_trait_item_mut(this, item));
    }

    fn visit_signature_mut(&mut self, signature: &mut syn::Signature) {
        self.open_pattern(false);
        visit_mut::visit_signature_mut(self, signature);
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        self.scoped(|this| {
            this.visible.extend(block.stmts.iter().filter_map(|statement| match statement {
                Stmt::Item(Item::Fn(it)) => Some(Visible::Item(name(&it.sig.ident))),
                Stmt::Item(Item::Const(it)) => Some(Visible::Item(name(&it.ident))),
                Stmt::Item(Item::Static(it)) => Some(Visible::Item(name(&it.ident))),
                _ => None,
            }));
            visit_mut::visit_block_mut(this, block);
        });
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        local.init.iter_mut().for_each(|init| self.visit_local_init_mut(init));
        self.pattern(&mut local.pat, local.init.as_ref().is_some_and(|it| it.diverge.is_some()));
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        self.scoped(|this| {
            this.pattern(&mut arm.pat, true);
            this.visit_expr_mut(&mut arm.body);
        });
    }

    fn visit_pat_ident_mut(&mut self, it: &mut syn::PatIdent) {
        let name = name(&it.ident);
        let is_plain = it.by_ref.is_none() && it.mutability.is_none() && it.subpat.is_none();
        // One that is imported goes by Rust's convention for names.
        let is_constant = self.constants.contains(&name)
            || self.pattern.1 && name.starts_with(char::is_uppercase);
        if !(is_plain && is_constant) {
            self.bind("", &mut it.ident);
        }
        visit_mut::visit_pat_ident_mut(self, it);
    }

    fn visit_label_mut(&mut self, label: &mut syn::Label) {
        self.open_pattern(false);
        self.bind("'", &mut label.name.ident);
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        self.visit_pat_mut(&mut field.pat);
        if matches!((&field.member, &*field.pat), (syn::Member::Named(name), Pat::Ident(it)) if *name != it.ident)
        {
            field.colon_token.get_or_insert_default();
        }
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        self.visit_expr_mut(&mut field.expr);
        if matches!((&field.member, &field.expr), (syn::Member::Named(name), Expr::Path(it)) if !it.path.is_ident(name))
        {
            field.colon_token.get_or_insert_default();
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Binary(_) => operands(expr).for_each(|it| self.visit_expr_mut(it)),
            Expr::Path(it)
                if it.qself.is_none()
                    && it.path.leading_colon.is_none()
                    && it.path.segments.len() == 1 =>
            {
                self.refer("", &mut it.path.segments[0].ident, true);
                self.visit_expr_path_mut(it);
            }
            Expr::Let(it) => {
                self.visit_expr_mut(&mut it.expr);
                self.pattern(&mut it.pat, true);
            }
            Expr::If(it) => {
                self.scoped(|this| {
                    this.visit_expr_mut(&mut it.cond);
                    this.visit_block_mut(&mut it.then_branch);
                });
                it.else_branch.iter_mut().for_each(|(_, other)| self.visit_expr_mut(other));
            }
            Expr::ForLoop(it) => self.scoped(|this| {
                this.visit_expr_mut(&mut it.expr);
                it.label.iter_mut().for_each(|label| this.visit_label_mut(label));
                this.pattern(&mut it.pat, false);
                this.visit_block_mut(&mut it.body);
            }),
            Expr::Block(_) | Expr::Closure(_) | Expr::Loop(_) | Expr::While(_) => {
                self.scoped(|this| {
                    this.open_pattern(false);
                    visit_mut::visit_expr_mut(this, expr);
                })
            }
            Expr::Break(syn::ExprBreak { label: Some(label), .. })
            | Expr::Continue(syn::ExprContinue { label: Some(label), .. }) => {
                self.refer("'", &mut label.ident, true);
                visit_mut::visit_expr_mut(self, expr);
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let Some(mut all) = arguments(call) else {
            call.tokens = self.in_tokens(call.tokens.clone(), true);
            return;
        };
        let added = self.captures(&all);
        self.scoped(|this| {
            for argument in &mut all {
                match argument {
                    Argument::Expr(it) | Argument::Named(_, _, it) => this.visit_expr_mut(it),
                    Argument::Pattern(it) => this.pattern(it, true),
                    Argument::Format(_) | Argument::Punctuation(_) => {}
                }
            }
        });
        if !added.is_empty() {
            all.pop_if(|last| matches!(last, Argument::Punctuation(_)));
        }
        if self.is_renaming {
            let all = all.iter().map(ToTokens::to_token_stream);
            call.tokens = quote!(#(#all)* #(, #added)*);
        }
    }

    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {}
}
