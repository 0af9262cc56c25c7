//! Expressions and blocks.

use std::rc::Rc;

use quote::ToTokens;
use syn::{Lit, PathArguments, ReturnType, Stmt, UnOp};

use super::marks::{Mark, joined, mark, path_given_closure};
use super::unroll::is_unroll;
use super::{MAX_DEPTH, Reader, name};
use crate::rust::front::ast::{
    Arm, Block, Closure, Expr, ExprKind, Item, ItemKind, Label, Literal, Name, Operator, Pat,
    Statement, Type, Visibility,
};
use crate::rust::front::error::Pos;
use crate::rust::front::ty::{Con, Prim};

pub const NO_ASYNC: &str =
    "a kernel cannot be or call `async` code\nhelp: await the stream on the host";

pub fn member(member: &syn::Member) -> Name {
    match member {
        syn::Member::Named(ident) => name(ident),
        syn::Member::Unnamed(index) => index.index.to_string().into(),
    }
}

fn attributes(expr: &mut syn::Expr) -> Option<&mut Vec<syn::Attribute>> {
    macro_rules! of {
        ($($kind:ident)*) => { match expr { $(syn::Expr::$kind(it) => Some(&mut it.attrs),)* _ => None } };
    }
    of!(Array Assign Binary Block Break Call Cast Closure Const Continue Field ForLoop Group If Index Let Lit Loop
        Macro Match MethodCall Paren Path Range Reference Repeat Return Struct Try Tuple Unary Unsafe While)
}

fn pattern_attributes(pat: &syn::Pat) -> &[syn::Attribute] {
    macro_rules! of {
        ($($kind:ident)*) => { match pat { $(syn::Pat::$kind(it) => &it.attrs,)* _ => &[] } };
    }
    of!(Ident Paren Reference Slice Struct Tuple TupleStruct Type Wild)
}

impl Reader {
    /// An expression that is part of a type, an attribute or a pattern. It gets no marks.
    pub fn unmarked(&mut self, expr: &syn::Expr) -> Expr {
        let outer =
            (std::mem::take(&mut self.is_marking), std::mem::replace(&mut self.is_anonymous, true));
        let read = self.expr(&mut expr.clone());
        (self.is_marking, self.is_anonymous) = outer;
        read
    }

    /// A constant with no name. rustc confirms its value.
    pub fn anonymous(&mut self, expr: &syn::Expr) -> Rc<Expr> {
        let read = self.unmarked(expr);
        // A lone name may be a generic parameter, and is confirmed as a name.
        let is_name = matches!(&read.kind, ExprKind::Path(path) if path.as_name().is_some());
        if self.is_marking && !is_name && !matches!(expr, syn::Expr::Lit(_)) {
            self.written_constants.insert(read.pos, expr.to_token_stream());
        }
        Rc::new(read)
    }

    pub(super) fn expr(&mut self, expr: &mut syn::Expr) -> Expr {
        self.operand(expr, false)
    }

    pub(super) fn boxed(&mut self, expr: &mut syn::Expr) -> Box<Expr> {
        Box::new(self.expr(expr))
    }

    fn is_there(&self, expr: &mut syn::Expr) -> bool {
        attributes(expr).is_none_or(|attrs| self.is_on(attrs))
    }

    fn list<'a>(&mut self, exprs: impl IntoIterator<Item = &'a mut syn::Expr>) -> Vec<Expr> {
        exprs.into_iter().filter_map(|expr| self.is_there(expr).then(|| self.expr(expr))).collect()
    }

    /// A literal that `is_cast` takes its type from the cast, which a mark around it would prevent.
    fn operand(&mut self, expr: &mut syn::Expr, is_cast: bool) -> Expr {
        self.depth += 1;
        let (kind, pos) = match self.depth > MAX_DEPTH {
            true => self.refuse(expr, &format!("this is nested over {MAX_DEPTH} deep, which is too much for a kernel\nhelp: split it with `let`")),
            false => self.simple(expr, is_cast),
        };
        self.depth -= 1;
        Expr { kind, pos }
    }

    pub(super) fn refuse(&mut self, node: &dyn quote::ToTokens, why: &str) -> (ExprKind, Pos) {
        (ExprKind::Unsupported(why.into()), self.all_of(node))
    }

    fn simple(&mut self, expr: &mut syn::Expr, is_cast: bool) -> (ExprKind, Pos) {
        let parts = |expr: Expr| (expr.kind, expr.pos);
        if let Some(attrs) = attributes(expr)
            && attrs.iter().any(is_unroll)
        {
            let hints: Vec<_> = attrs.extract_if(.., |attr| is_unroll(attr)).collect();
            return self.unrolled(expr, &hints);
        }
        match expr {
            syn::Expr::Lit(_) => self.literal(expr, is_cast),
            syn::Expr::Group(it) => parts(self.operand(&mut it.expr, is_cast)),
            syn::Expr::Paren(it) => {
                (self.operand(&mut it.expr, is_cast).kind, self.at(it.paren_token.span.join()))
            }
            syn::Expr::Block(it) => {
                let label = self.label(it.label.as_ref().map(|label| &label.name));
                parts(self.block(&mut it.block, label, is_cast))
            }
            syn::Expr::Unsafe(it) => parts(self.block(&mut it.block, None, is_cast)),
            syn::Expr::Const(it) => {
                let read = self.block(&mut it.block, None, is_cast);
                self.mark_block(&mut it.block, read.pos, Mark::Inner);
                parts(read)
            }
            syn::Expr::Path(it) => {
                let path = self.qualified(it.qself.as_ref(), &it.path);
                let pos = path.pos;
                if it.qself.is_some() || it.path.segments.len() > 1 {
                    self.mark_expr(expr, pos);
                }
                (ExprKind::Path(path), pos)
            }
            syn::Expr::Unary(it) => {
                let operand = Box::new(
                    self.operand(&mut it.expr, is_cast && !matches!(it.op, UnOp::Deref(_))),
                );
                let pos = self.starting(syn::spanned::Spanned::span(&it.op), operand.pos);
                match it.op {
                    UnOp::Neg(_) => (ExprKind::Unary(Operator::Neg, operand), pos),
                    UnOp::Not(_) => (ExprKind::Unary(Operator::Not, operand), pos),
                    _ => (ExprKind::Deref(operand), pos),
                }
            }
            syn::Expr::Binary(_) => parts(self.chain(expr)),
            syn::Expr::Cast(it) => {
                let (operand, ty) = (Box::new(self.operand(&mut it.expr, true)), self.ty(&it.ty));
                let pos = self.join(operand.pos, ty.pos);
                (ExprKind::Cast(operand, ty), pos)
            }
            _ => self.compound(expr),
        }
    }

    fn compound(&mut self, expr: &mut syn::Expr) -> (ExprKind, Pos) {
        match expr {
            syn::Expr::Tuple(it) => {
                (ExprKind::Tuple(self.list(&mut it.elems)), self.at(it.paren_token.span.join()))
            }
            syn::Expr::Array(it) => {
                (ExprKind::Array(self.list(&mut it.elems)), self.at(it.bracket_token.span.join()))
            }
            syn::Expr::Repeat(it) => (
                ExprKind::Repeat(self.boxed(&mut it.expr), self.value(&it.len)),
                self.at(it.bracket_token.span.join()),
            ),
            syn::Expr::Struct(it) => {
                let path = self.qualified(it.qself.as_ref(), &it.path);
                let fields = it
                    .fields
                    .iter_mut()
                    .filter_map(|field| {
                        self.is_on(&field.attrs)
                            .then(|| (member(&field.member), self.expr(&mut field.expr)))
                    })
                    .collect();
                let pos = self.ending(path.pos, it.brace_token.span.close());
                (ExprKind::Struct(path, fields, it.rest.as_mut().map(|rest| self.boxed(rest))), pos)
            }
            syn::Expr::Field(it) => {
                let base = self.boxed(&mut it.base);
                let pos = self.ending(base.pos, syn::spanned::Spanned::span(&it.member));
                (ExprKind::Field(base, member(&it.member)), pos)
            }
            syn::Expr::Index(it) => {
                let base = self.boxed(&mut it.expr);
                let pos = self.ending(base.pos, it.bracket_token.span.close());
                let (index, brackets) =
                    (self.boxed(&mut it.index), self.at(it.bracket_token.span.join()));
                self.mark_expr(expr, brackets);
                (ExprKind::Index(base, index, brackets), pos)
            }
            syn::Expr::Reference(it) => {
                let place = self.boxed(&mut it.expr);
                let pos = self.starting(it.and_token.span, place.pos);
                (ExprKind::Borrow(it.mutability.is_some(), place), pos)
            }
            syn::Expr::RawAddr(it) => self.raw_address(it),
            syn::Expr::Call(it) => {
                let path = self.is_marking.then(|| path_given_closure(it)).flatten();
                let mut callee = self.boxed(&mut it.func);
                match &path {
                    Some(path) => *it.func = path.clone(),
                    None => self.mark_callee(&mut it.func, &mut callee.pos),
                }
                let pos = self.ending(callee.pos, it.paren_token.span.close());
                let args = self.list(&mut it.args);
                if path.is_some() {
                    self.mark_expr(expr, callee.pos);
                }
                (ExprKind::Call(callee, args), pos)
            }
            syn::Expr::MethodCall(it) => {
                let mut args = vec![self.expr(&mut it.receiver)];
                args.extend(self.list(&mut it.args));
                let generics =
                    it.turbofish.clone().map_or(PathArguments::None, PathArguments::AngleBracketed);
                let (method, at) = (self.segment(&it.method, &generics), self.at(it.method.span()));
                let pos = self.ending(args[0].pos, it.paren_token.span.close());
                self.mark_expr(expr, at);
                (ExprKind::Method(method, at, args), pos)
            }
            syn::Expr::Closure(it) if it.asyncness.is_none() => {
                let inputs: Vec<_> =
                    it.inputs.iter().filter(|it| self.is_on(pattern_attributes(it))).collect();
                let params = inputs.into_iter().map(|input| self.typed_pat(input)).collect();
                let calls = self.called_macros.len();
                let (output, body) = (self.output(&it.output, Con::Hole), self.expr(&mut it.body));
                let has_debug_assertion =
                    self.called_macros[calls..].iter().any(|(name, _)| name.starts_with("debug_"));
                let (pos, is_move) =
                    (self.starting(it.inputs_begin.span, body.pos), it.capture.is_some());
                match (&it.output, &mut *it.body) {
                    (ReturnType::Type(..), syn::Expr::Block(body)) => {
                        self.mark_block(&mut body.block, pos, Mark::Inner)
                    }
                    (_, body) => self.mark_value(body, pos, Mark::Inner),
                }
                (
                    ExprKind::Closure(Box::new(Closure {
                        params,
                        output,
                        body,
                        is_move,
                        has_debug_assertion,
                        mark: pos,
                    })),
                    pos,
                )
            }
            _ => self.control(expr),
        }
    }

    fn control(&mut self, expr: &mut syn::Expr) -> (ExprKind, Pos) {
        let (kind, span) = match expr {
            syn::Expr::If(it) => {
                let (condition, then) = (
                    self.boxed(&mut it.cond),
                    Box::new(self.block(&mut it.then_branch, None, false)),
                );
                (
                    ExprKind::If(
                        condition,
                        then,
                        it.else_branch.as_mut().map(|(_, other)| self.boxed(other)),
                    ),
                    it.if_token.span,
                )
            }
            syn::Expr::Let(it) => {
                (ExprKind::Let(self.pat(&it.pat), self.boxed(&mut it.expr)), it.let_token.span)
            }
            syn::Expr::Match(it) => {
                let subject = self.boxed(&mut it.expr);
                let arms = it.arms.iter_mut().filter_map(|arm| {
                    self.is_on(&arm.attrs).then(|| {
                        let (pat, guard) = match &mut arm.pat {
                            syn::Pat::Guard(it) => {
                                (self.pat(&it.pat), Some(self.expr(&mut it.guard)))
                            }
                            pat => (self.pat(pat), None),
                        };
                        Arm { pat, guard, body: self.expr(&mut arm.body) }
                    })
                });
                let arms = arms.collect();
                self.mark_arms(&mut it.arms);
                (ExprKind::Match(subject, arms), it.match_token.span)
            }
            syn::Expr::Loop(it) => {
                let label = self.label(it.label.as_ref().map(|label| &label.name));
                (
                    ExprKind::Loop(label, Box::new(self.block(&mut it.body, None, false))),
                    it.loop_token.span,
                )
            }
            syn::Expr::Break(it) => (
                ExprKind::Break(
                    self.label(it.label.as_ref()),
                    it.expr.as_mut().map(|it| self.boxed(it)),
                ),
                it.break_token.span,
            ),
            syn::Expr::Continue(it) => {
                (ExprKind::Continue(self.label(it.label.as_ref())), it.continue_token.span)
            }
            syn::Expr::Return(it) => {
                (ExprKind::Return(it.expr.as_mut().map(|it| self.boxed(it))), it.return_token.span)
            }
            syn::Expr::Macro(it) => return self.macro_call(&mut it.mac),
            syn::Expr::Async(_) | syn::Expr::Await(_) | syn::Expr::Closure(_) => {
                return self.refuse(expr, NO_ASYNC);
            }
            _ => return self.sugar(expr),
        };
        (kind, self.at(span))
    }

    pub(super) fn label(&mut self, label: Option<&syn::Lifetime>) -> Label {
        label.map(|label| (name(&label.ident), self.at(label.ident.span())))
    }

    fn typed_pat(&mut self, pat: &syn::Pat) -> (Pat, Type) {
        match pat {
            syn::Pat::Type(it) => (self.pat(&it.pat), self.ty(&it.ty)),
            _ => (self.pat(pat), Type::built(Con::Hole, Vec::new(), Pos::NONE)),
        }
    }

    pub fn block(&mut self, block: &mut syn::Block, label: Label, is_cast: bool) -> Expr {
        self.scoped(block, Block { label, ..Block::default() }, is_cast, false)
    }

    /// A block with items has a scope. One that `is_body` is a whole function's.
    pub(super) fn scoped(
        &mut self,
        block: &mut syn::Block,
        mut read: Block,
        is_cast: bool,
        is_body: bool,
    ) -> Expr {
        fn items(block: &mut syn::Block) -> impl Iterator<Item = &mut syn::Item> {
            block
                .stmts
                .iter_mut()
                .filter_map(|it| if let Stmt::Item(item) = it { Some(item) } else { None })
        }
        self.depth += 1;
        let has_macros = block.stmts.iter().any(|it| matches!(it, Stmt::Macro(it) if self.is_on(&it.attrs) && !self.is_standard(&it.mac)));
        if has_macros || items(block).next().is_some() {
            let is_type = |it: &mut syn::Item| {
                matches!(
                    it,
                    syn::Item::Struct(_)
                        | syn::Item::Enum(_)
                        | syn::Item::Union(_)
                        | syn::Item::Mod(_)
                )
            };
            let has_types = items(block).any(is_type);
            let impls = has_types.then(|| self.count_impls(joined(&block.stmts)));
            let (impls_before, outer_macros) = (self.impls_read, self.own_macros.len());
            let (mut contents, ()) = self.scope(|this| {
                this.items(items(block), false);
                this.statements(block, &mut read, is_cast);
            });
            self.own_macros.truncate(outer_macros);
            items(block).for_each(|item| self.mark_item(item, is_body));
            contents.may_hide_impls =
                impls.is_some_and(|it| it != Some(self.impls_read - impls_before));
            if self.is_marking {
                self.marks.insert(contents.mark, Mark::Scope { is_body });
                block.stmts.insert(0, Stmt::Item(syn::Item::Verbatim(mark(contents.mark, []))));
            }
            (read.scope, contents.has_macros) =
                (Some(contents.mark), contents.has_macros || has_macros);
            self.open
                .items
                .push(Item { kind: ItemKind::Block(contents), visibility: Visibility::PRIVATE });
        } else {
            self.statements(block, &mut read, is_cast);
        }
        self.depth -= 1;
        Expr { kind: ExprKind::Block(Box::new(read)), pos: self.at(block.brace_token.span.join()) }
    }

    fn statements(&mut self, block: &mut syn::Block, read: &mut Block, is_cast: bool) {
        let last = block.stmts.len().saturating_sub(1);
        for (index, statement) in block.stmts.iter_mut().enumerate() {
            let (expr, has_semicolon) = match statement {
                // A stray `;`
                Stmt::Expr(syn::Expr::Verbatim(tokens), Some(_)) if tokens.is_empty() => continue,
                Stmt::Expr(expr, end) => {
                    if !self.is_there(expr) {
                        continue;
                    }
                    (self.operand(expr, is_cast && index == last), end.is_some())
                }
                Stmt::Macro(it) if self.is_on(&it.attrs) => {
                    let (kind, pos) = self.macro_call(&mut it.mac);
                    (Expr { kind, pos }, it.semi_token.is_some())
                }
                Stmt::Local(it) if self.is_on(&it.attrs) => {
                    let (pat, ty) = self.typed_pat(&it.pat);
                    let init = it.init.as_mut().map(|init| self.expr(&mut init.expr));
                    let otherwise = it
                        .init
                        .as_mut()
                        .and_then(|init| init.diverge.as_mut())
                        .map(|(_, it)| self.boxed(it));
                    read.statements.extend(read.tail.take().map(Statement::Expr));
                    read.statements.push(Statement::Let {
                        pat: Box::new(pat),
                        ty,
                        init,
                        otherwise,
                    });
                    continue;
                }
                _ => continue,
            };
            read.statements.extend(read.tail.replace(expr).map(Statement::Expr));
            if has_semicolon {
                read.statements.extend(read.tail.take().map(Statement::Expr));
            }
        }
    }

    fn literal(&mut self, expr: &mut syn::Expr, is_cast: bool) -> (ExprKind, Pos) {
        let syn::Expr::Lit(syn::ExprLit { lit, .. }) = &*expr else {
            return self.refuse(expr, "");
        };
        let (suffix, pos) = (Prim::named(lit.suffix()), self.at(lit.span()));
        let byte = |value: u8| ExprKind::Literal(Literal::Int(value.into(), Some(Prim::U8)), None);
        let (digits, is_float) = match lit {
            Lit::Bool(it) => return (ExprKind::Literal(Literal::Bool(it.value), None), pos),
            Lit::Byte(it) => return (byte(it.value()), pos),
            Lit::Char(it) => {
                return (
                    ExprKind::Literal(Literal::Int(it.value().into(), Some(Prim::Char)), None),
                    pos,
                );
            }
            Lit::ByteStr(it) => {
                let bytes = it.value().into_iter().map(|value| Expr { kind: byte(value), pos });
                let array = Expr { kind: ExprKind::Array(bytes.collect()), pos };
                return (ExprKind::Borrow(false, Box::new(array)), pos);
            }
            Lit::Str(it) => {
                return (ExprKind::Literal(Literal::Text(it.value().into()), None), pos);
            }
            Lit::Int(it) => (it.base10_digits(), suffix.is_some_and(Prim::is_float)),
            Lit::Float(it) => (it.base10_digits(), true),
            _ => {
                return self.refuse(expr, "a kernel has no C strings\nhelp: use a byte string");
            }
        };
        // Patterns and macros make negative literals.
        let (digits, is_negative) =
            digits.strip_prefix('-').map_or((digits, false), |digits| (digits, true));
        let literal = match digits.parse() {
            _ if suffix.is_none() && !lit.suffix().is_empty() => None,
            _ if is_float => Some(Literal::Float(Rc::from(digits), suffix)),
            value => value.ok().map(|value| Literal::Int(value, suffix)),
        };
        let Some(literal) = literal else { return self.refuse(expr, NO_SUCH_NUMBER) };
        let mark = (suffix.is_none() && !is_cast).then_some(pos);
        if mark.is_some() {
            self.mark_expr(expr, pos);
        }
        let kind = ExprKind::Literal(literal, mark);
        (
            if is_negative {
                ExprKind::Unary(Operator::Neg, Box::new(Expr { kind, pos }))
            } else {
                kind
            },
            pos,
        )
    }
}

const NO_SUCH_NUMBER: &str = "a kernel has no type for this number\nhelp: use an integer of up to 128 bits, an `f32` or an `f64`";
