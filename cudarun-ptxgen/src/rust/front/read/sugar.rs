//! Expressions that stand for others. Their variables start with `#`, so the user's cannot clash.

use super::Reader;
use crate::rust::front::ast::{
    Arm, Block, Expr, ExprKind, Label, Pat, PatKind, Path, Root, Statement, Type,
};
use crate::rust::front::error::Pos;
use crate::rust::front::ty::Con;

/// Makes nodes at one position.
#[derive(Clone, Copy)]
pub(super) struct At(pub Pos);

impl At {
    pub fn expr(self, kind: ExprKind) -> Expr {
        Expr { kind, pos: self.0 }
    }

    pub fn boxed(self, kind: ExprKind) -> Box<Expr> {
        Box::new(self.expr(kind))
    }

    pub fn pat(self, kind: PatKind) -> Pat {
        Pat { kind, pos: self.0 }
    }

    pub fn local(self, name: &str) -> Expr {
        self.expr(ExprKind::Path(Path::new(Root::Here, &[name], self.0)))
    }

    pub fn binding(self, name: &str, is_mutable: bool) -> Pat {
        self.pat(PatKind::Name { name: name.into(), is_mutable, by_ref: None, inner: None })
    }

    fn library(self, names: &[&str]) -> Path {
        Path::new(Root::Library, names, self.0)
    }

    pub fn call(self, names: &[&str], args: Vec<Expr>) -> Expr {
        self.expr(ExprKind::Call(self.boxed(ExprKind::Path(self.library(names))), args))
    }

    pub fn define(self, pat: Pat, init: Expr) -> Statement {
        Statement::Let {
            pat: Box::new(pat),
            ty: Type::built(Con::Hole, Vec::new(), self.0),
            init: Some(init),
            otherwise: None,
        }
    }

    pub fn block(self, statements: Vec<Statement>, tail: Option<Expr>) -> ExprKind {
        ExprKind::Block(Box::new(Block { statements, tail, ..Block::default() }))
    }

    fn repeat_while(self, label: Label, condition: Expr, body: Expr) -> ExprKind {
        let leave = self.boxed(ExprKind::Break(None, None));
        ExprKind::Loop(
            label,
            self.boxed(ExprKind::If(Box::new(condition), Box::new(body), Some(leave))),
        )
    }

    /// `variant(#value)`
    fn holding(self, variant: &[&str]) -> Pat {
        self.pat(PatKind::Tuple(Some(self.library(variant)), vec![self.binding("#value", false)]))
    }

    /// `variant(#value) => #value, other => return result`
    fn value_or_return(self, variant: &[&str], other: Pat, result: Expr) -> Vec<Arm> {
        let leave = self.expr(ExprKind::Return(Some(Box::new(result))));
        let arms = [(self.holding(variant), self.local("#value")), (other, leave)];
        arms.map(|(pat, body)| Arm { pat, guard: None, body }).into()
    }

    /// The pattern that an assignment's left side amounts to. The assignments that finish it go to `parts`.
    fn assignee(self, target: Expr, parts: &mut Vec<Statement>) -> Pat {
        let mut each =
            |list: Vec<Expr>| list.into_iter().map(|part| self.assignee(part, parts)).collect();
        self.pat(match target.kind {
            ExprKind::Tuple(list) => PatKind::Tuple(None, each(list)),
            ExprKind::Array(list) => PatKind::Slice(each(list)),
            ExprKind::Path(path) if path.as_name().is_some_and(|name| &**name == "_") => {
                PatKind::Wild
            }
            ExprKind::Struct(path, fields, None)
                if fields.is_empty() && matches!(path.root, Root::Library) =>
            {
                PatKind::Rest
            }
            ExprKind::Struct(path, fields, None) => PatKind::Struct(
                path,
                fields.into_iter().map(|(name, part)| (name, self.assignee(part, parts))).collect(),
            ),
            ExprKind::Call(callee, list) => match callee.kind {
                ExprKind::Path(path) => PatKind::Tuple(Some(path), each(list)),
                _ => PatKind::Unsupported("a kernel cannot assign to this"),
            },
            _ => {
                let name = format!("#part{}", parts.len());
                parts.push(Statement::Expr(self.expr(ExprKind::Assign(
                    None,
                    Box::new(target),
                    Box::new(self.local(&name)),
                ))));
                return self.binding(&name, false);
            }
        })
    }
}

impl Reader {
    pub(super) fn sugar(&mut self, expr: &mut syn::Expr) -> (ExprKind, Pos) {
        match expr {
            syn::Expr::While(it) => {
                let (at, label) = (At(self.at(it.while_token.span)), self.label(it.label.as_ref().map(|label| &label.name)));
                (at.repeat_while(label, self.expr(&mut it.cond), self.block(&mut it.body, None, false)), at.0)
            }
            syn::Expr::ForLoop(it) => self.for_loop(it),
            syn::Expr::Range(it) => self.range(it),
            syn::Expr::Try(it) => {
                let (operand, at) = (self.boxed(&mut it.expr), At(self.at(it.question_token.span)));
                let none = at.expr(ExprKind::Path(at.library(&["None"])));
                let error = at.call(&["Err"], vec![at.call(&["From", "from"], vec![at.local("#value")])]);
                let stop = at.call(&["ControlFlow", "Break"], vec![at.local("#value")]);
                let arms = [
                    at.value_or_return(&["Some"], at.pat(PatKind::Wild), none),
                    at.value_or_return(&["Ok"], at.holding(&["Err"]), error),
                    at.value_or_return(&["ControlFlow", "Continue"], at.holding(&["ControlFlow", "Break"]), stop),
                ];
                (ExprKind::Try(operand, Box::new(arms)), at.0)
            }
            syn::Expr::Infer(it) => {
                let at = At(self.at(it.underscore_token.span));
                (at.local("_").kind, at.0)
            }
            syn::Expr::Assign(it) => {
                let (target, value) = (self.expr(&mut it.left), self.expr(&mut it.right));
                let at = At(self.join(target.pos, value.pos));
                let is_pattern = match &target.kind {
                    ExprKind::Path(path) => path.as_name().is_some_and(|name| &**name == "_"),
                    kind => matches!(kind, ExprKind::Tuple(_) | ExprKind::Array(_) | ExprKind::Struct(..) | ExprKind::Call(..)),
                };
                if !is_pattern {
                    return (ExprKind::Assign(None, Box::new(target), Box::new(value)), at.0);
                }
                let mut parts = Vec::new();
                let pat = at.assignee(target, &mut parts);
                parts.insert(0, at.define(pat, value));
                (at.block(parts, None), at.0)
            }
            _ => self.refuse(expr, "a kernel cannot have this kind of expression\nhelp: the manual's page on the kernel language lists what it can"),
        }
    }

    /// `loop { match Iterator::next(&mut #items) { Some(pattern) => body, None => break } }`
    fn for_loop(&mut self, it: &mut syn::ExprForLoop) -> (ExprKind, Pos) {
        let source = self.expr(&mut it.expr);
        let (at, label) = (At(source.pos), self.label(it.label.as_ref().map(|label| &label.name)));
        let items = at.expr(ExprKind::Borrow(true, Box::new(at.local("#items"))));
        let next = at.call(&["Iterator", "next"], vec![items]);
        let some = at.pat(PatKind::Tuple(Some(at.library(&["Some"])), vec![self.pat(&it.pat)]));
        let arms = [
            (some, self.block(&mut it.body, None, false)),
            (at.pat(PatKind::Wild), at.expr(ExprKind::Break(None, None))),
        ];
        let arms = arms.map(|(pat, body)| Arm { pat, guard: None, body }).into();
        let round = at.boxed(ExprKind::Match(Box::new(next), arms));
        let items = at.define(
            at.binding("#items", true),
            at.call(&["IntoIterator", "into_iter"], vec![source]),
        );
        (
            at.block(vec![items], Some(at.expr(ExprKind::Loop(label, round)))),
            self.at(it.for_token.span),
        )
    }

    fn range(&mut self, it: &mut syn::ExprRange) -> (ExprKind, Pos) {
        let (start, end) =
            (it.start.as_mut().map(|it| self.expr(it)), it.end.as_mut().map(|it| self.expr(it)));
        let dots = self.all_of(&it.limits);
        let at = At(self.join(
            start.as_ref().map_or(dots, |it| it.pos),
            end.as_ref().map_or(dots, |it| it.pos),
        ));
        let name = match (&start, &end, matches!(it.limits, syn::RangeLimits::Closed(_))) {
            (Some(_), Some(_), true) => {
                return (
                    at.call(&["RangeInclusive", "new"], start.into_iter().chain(end).collect())
                        .kind,
                    at.0,
                );
            }
            (Some(_), Some(_), false) => "Range",
            (Some(_), None, _) => "RangeFrom",
            (None, Some(_), false) => "RangeTo",
            (None, Some(_), true) => "RangeToInclusive",
            (None, None, _) => "RangeFull",
        };
        let fields = [("start", start), ("end", end)]
            .into_iter()
            .filter_map(|(name, value)| Some((name.into(), value?)));
        (ExprKind::Struct(at.library(&[name]), fields.collect(), None), at.0)
    }
}
