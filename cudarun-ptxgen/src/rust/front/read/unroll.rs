//! `#[unroll]` on a loop. It becomes a call of the library just before the loop, and rustc never sees it.

use quote::quote;
use syn::{Attribute, Expr, Meta, Stmt};

use super::Reader;
use super::sugar::At;
use crate::rust::front::ast::{ExprKind, Statement};
use crate::rust::front::error::Pos;

const FORMS: &str = "help: write `#[unroll]` for all rounds, `#[unroll(4)]` for four at a time, or `#[unroll(1)]` for none";

pub(super) fn is_unroll(attr: &Attribute) -> bool {
    attr.path().is_ident("unroll")
}

impl Reader {
    /// Reads an expression from which the `hints` have been taken.
    pub(super) fn unrolled(&mut self, expr: &mut Expr, hints: &[Attribute]) -> (ExprKind, Pos) {
        let (mut read, hint) = (self.expr(expr), &hints[0]);
        let body = match expr {
            Expr::ForLoop(it) => &mut it.body,
            Expr::While(it) => &mut it.body,
            Expr::Loop(it) => &mut it.body,
            _ => {
                let why = "`#[unroll]` goes on a `for`, a `while` or a `loop`\nhelp: write this as one of them";
                return self.refuse(hint, why);
            }
        };
        if let Some(second) = hints.get(1) {
            return self.refuse(second, &format!("a loop takes one `#[unroll]`\n{FORMS}"));
        }
        let request = match (&hint.meta, hint.parse_args::<Expr>()) {
            (Meta::Path(_), _) => At(read.pos).call(&["intrinsics", "unroll_all"], Vec::new()),
            (_, Ok(count @ Expr::Lit(_))) => {
                let count = self.unmarked(&count);
                At(count.pos).call(&["intrinsics", "unroll"], vec![count])
            }
            (_, Ok(mut written)) => {
                let count = self.expr(&mut written);
                // There rustc confirms what its names mean, and sees that they are used.
                body.stmts.insert(0, Stmt::Expr(Expr::Verbatim(quote!(let _ = #written;)), None));
                At(count.pos).call(&["intrinsics", "unroll"], vec![count])
            }
            _ => {
                return self
                    .refuse(hint, &format!("`#[unroll]` takes one count, or none\n{FORMS}"));
            }
        };
        match &mut read.kind {
            // A `for` first makes its iterator, which may take loops of its own.
            ExprKind::Block(block) => block.statements.push(Statement::Expr(request)),
            _ => {
                return (
                    At(read.pos).block(vec![Statement::Expr(request)], Some(read)),
                    self.all_of(hint),
                );
            }
        }
        (read.kind, read.pos)
    }
}
