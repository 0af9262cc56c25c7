//! Finds the names that some code gives a meaning to.

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Item, Stmt};

use super::arguments::{Argument, arguments};
use super::operands;

/// What the patterns, constants and imports in `statements` bind, at any depth and in the standard macros too.
pub fn bound_names(statements: &[Stmt]) -> Vec<Ident> {
    let mut found = Bindings(Vec::new());
    statements.to_vec().iter_mut().for_each(|statement| found.visit_stmt_mut(statement));
    found.0
}

struct Bindings(Vec<Ident>);

impl VisitMut for Bindings {
    fn visit_pat_ident_mut(&mut self, it: &mut syn::PatIdent) {
        self.0.push(it.ident.clone());
        visit_mut::visit_pat_ident_mut(self, it);
    }

    fn visit_use_name_mut(&mut self, it: &mut syn::UseName) {
        self.0.push(it.ident.clone());
    }

    fn visit_use_rename_mut(&mut self, it: &mut syn::UseRename) {
        self.0.push(it.rename.clone());
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        match item {
            Item::Const(it) => self.0.push(it.ident.clone()),
            Item::Static(it) => self.0.push(it.ident.clone()),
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

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        for mut argument in arguments(call).unwrap_or_default() {
            match &mut argument {
                Argument::Expr(it) | Argument::Named(_, _, it) => self.visit_expr_mut(it),
                Argument::Pattern(it) => self.visit_pat_mut(it),
                Argument::Format(_) | Argument::Punctuation(_) => {}
            }
        }
    }
}
