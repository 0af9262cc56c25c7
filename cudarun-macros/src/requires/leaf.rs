//! Checks the arithmetic inside a leaf, and keeps its types.
//!
//! Each operation that could wrap or panic becomes a call into `checked`. A form that could hide one
//! is an error.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{BinOp, Block, Error, Expr, Macro, Pat, Result, Stmt, Token, UnOp};

use super::methods::{self, Checked};
use super::{arithmetic, bare};
use crate::launcher::local;
use crate::spell;

pub fn checked(leaf: &Expr) -> TokenStream {
    let mut leaf = leaf.clone();
    match (Rewriter { is_in_closure: false }).expr(&mut leaf) {
        Ok(()) => leaf.into_token_stream(),
        Err(error) => error.into_compile_error(),
    }
}

pub fn unchecked<T>(tokens: impl ToTokens, what: &str, help: &str) -> Result<T> {
    let message = format!("`requires` cannot check {what} for overflow\nhelp: {help}");
    Err(Error::new_spanned(tokens, message))
}

/// Errors point at `span`, and lints take the code for ours.
fn ours(span: Span) -> Span {
    span.resolved_at(Span::mixed_site())
}

#[derive(Clone, Copy)]
struct Rewriter {
    is_in_closure: bool,
}

impl Rewriter {
    fn expr(self, expr: &mut Expr) -> Result<()> {
        self.parts(expr)?;
        if let Some(replacement) = self.operation(expr)? {
            *expr = Expr::Verbatim(replacement);
        }
        Ok(())
    }

    fn each<'e>(self, exprs: impl IntoIterator<Item = &'e mut Expr>) -> Result<()> {
        exprs.into_iter().try_for_each(|expr| self.expr(expr))
    }

    fn parts(self, expr: &mut Expr) -> Result<()> {
        match expr {
            Expr::Const(_) | Expr::Lit(_) => Ok(()),
            Expr::Array(it) => self.each(&mut it.elems),
            Expr::Binary(it) => self.each([&mut *it.left, &mut *it.right]),
            Expr::Block(it) => self.block(&mut it.block),
            Expr::Call(it) => self.each([&mut *it.func].into_iter().chain(&mut it.args)),
            Expr::Cast(it) => self.expr(&mut it.expr),
            Expr::Closure(it) => Self { is_in_closure: true }.expr(&mut it.body),
            Expr::Field(it) => self.expr(&mut it.base),
            Expr::Group(it) => self.expr(&mut it.expr),
            Expr::If(it) => {
                self.block(&mut it.then_branch)?;
                let otherwise = it.else_branch.iter_mut().map(|(_, branch)| &mut **branch);
                self.each(otherwise.chain([&mut *it.cond]))
            }
            Expr::Index(it) => self.each([&mut *it.expr, &mut *it.index]),
            Expr::Let(it) => self.expr(&mut it.expr),
            Expr::Macro(it) => self.invocation(&mut it.mac),
            Expr::Match(it) => {
                self.expr(&mut it.expr)?;
                it.arms.iter_mut().try_for_each(|arm| {
                    let guard =
                        if let Pat::Guard(it) = &mut arm.pat { Some(&mut *it.guard) } else { None };
                    self.each(guard.into_iter().chain([&mut *arm.body]))
                })
            }
            Expr::MethodCall(it) => self.each([&mut *it.receiver].into_iter().chain(&mut it.args)),
            Expr::Paren(it) => self.expr(&mut it.expr),
            Expr::Path(it) => methods::path(it),
            Expr::Range(it) => {
                self.each(it.start.iter_mut().chain(&mut it.end).map(|end| &mut **end))
            }
            Expr::Reference(it) => self.expr(&mut it.expr),
            Expr::Repeat(it) => self.expr(&mut it.expr),
            Expr::Struct(it) => self.each(
                it.fields.iter_mut().map(|field| &mut field.expr).chain(it.rest.as_deref_mut()),
            ),
            Expr::Try(it) => self.expr(&mut it.expr),
            Expr::Tuple(it) => self.each(&mut it.elems),
            Expr::Unary(it) => self.expr(&mut it.expr),
            Expr::Unsafe(it) => self.block(&mut it.block),
            _ => unchecked(expr, "this", "write it with `if`, `let` or an iterator"),
        }
    }

    fn block(self, block: &mut Block) -> Result<()> {
        block.stmts.iter_mut().try_for_each(|statement| match statement {
            Stmt::Expr(expr, _) => self.expr(expr),
            Stmt::Local(binding) => binding.init.iter_mut().try_for_each(|init| {
                let otherwise = init.diverge.iter_mut().map(|(_, block)| &mut **block);
                self.each(otherwise.chain([&mut *init.expr]))
            }),
            Stmt::Macro(it) => self.invocation(&mut it.mac),
            Stmt::Item(item) => unchecked(item, "an item", "move it out of the condition"),
        })
    }

    fn invocation(self, mac: &mut Macro) -> Result<()> {
        match spell::ty(&mac.path.segments.last()).as_str() {
            "matches" => {
                mac.tokens = mac.parse_body_with(|input: ParseStream<'_>| self.matches(input))?
            }
            "cfg" | "offset_of" => {}
            // With no names it is a constant, which rustc checks.
            _ if spell::free_names(&mac.tokens).is_empty() => {}
            _ => return unchecked(mac, "a macro", "write out what it stands for"),
        }
        Ok(())
    }

    /// `value, pattern if guard`
    fn matches(self, input: ParseStream<'_>) -> Result<TokenStream> {
        let mut value: Expr = input.parse()?;
        input.parse::<Token![,]>()?;
        let pattern = Pat::parse_multi_with_leading_vert(input)?;
        let keyword: Option<Token![if]> = input.parse()?;
        let mut guard = keyword.map(|_| input.parse::<Expr>()).transpose()?;
        input.parse::<Option<Token![,]>>()?;
        self.each([&mut value].into_iter().chain(&mut guard))?;
        Ok(quote!(#value, #pattern #keyword #guard))
    }

    /// The checked form of `expr`, whose parts are checked already, if it needs one.
    fn operation(self, expr: &Expr) -> Result<Option<TokenStream>> {
        let span = ours(expr.span());
        let module = quote_spanned!(span=> ::cudarun::__private::checked);
        let outcome = match expr {
            Expr::Binary(binary) => {
                let (left, right) = (operand(&binary.left), operand(&binary.right));
                let function = match binary.op {
                    BinOp::Add(_)
                    | BinOp::Sub(_)
                    | BinOp::Mul(_)
                    | BinOp::Div(_)
                    | BinOp::Rem(_) => {
                        quote_spanned!(span=> binary)
                    }
                    BinOp::Shl(_) | BinOp::Shr(_) => quote_spanned!(span=> scaled),
                    _ if is_assignment(&binary.op) => {
                        return unchecked(expr, "an assignment", "write it with `let`");
                    }
                    _ => return Ok(None),
                };
                let operator = arithmetic(&binary.op);
                quote_spanned!(span=> #module::#function(::cudarun::__private::Number::#operator, #left, #right))
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) && !is_literal(expr) => {
                let operand = &unary.expr;
                quote_spanned!(span=> #module::unary(::cudarun::__private::Number::negated, #operand))
            }
            Expr::Cast(cast) if !["f32", "f64"].contains(&spell::ty(&cast.ty).as_str()) => {
                let (operand, ty) = (&cast.expr, &cast.ty);
                quote_spanned!(span=> #module::narrow::<#ty>((#operand) as ::core::primitive::i128))
            }
            // rustc checks a literal index itself.
            Expr::Index(index) if !is_literal(&index.index) => {
                let (items, at) = (&index.expr, &index.index);
                let found = quote_spanned!(span=> (&#items).checked_index(#at));
                if !self.is_in_closure {
                    return Ok(Some(quote_spanned!(span=> (*#found?))));
                }
                match bare(at) {
                    Expr::Range(_) => {
                        let deferred = local("deferred");
                        return Ok(Some(quote_spanned!(span=> (*#deferred.or_default(#found)))));
                    }
                    _ => quote_spanned!(span=> #found.copied()),
                }
            }
            Expr::MethodCall(call) => match methods::call(call, &module, span) {
                Some(Checked::Outcome(outcome)) => outcome,
                Some(Checked::Deferred(value)) if self.is_in_closure => return Ok(Some(value)),
                Some(Checked::Deferred(value)) => {
                    let deferred = local("deferred");
                    quote_spanned!(span=> #deferred.confirm(#value))
                }
                Some(Checked::Either(result)) if self.is_in_closure => {
                    return Ok(Some(quote_spanned!(span=> #result.or_default())));
                }
                Some(Checked::Either(result)) => quote_spanned!(span=> #result.outcome()),
                None => return Ok(None),
            },
            _ => return Ok(None),
        };
        let deferred = local("deferred");
        Ok(Some(match self.is_in_closure {
            true => quote_spanned!(span=> #deferred.or_default(#outcome)),
            false => quote_spanned!(span=> #outcome?),
        }))
    }
}

pub fn is_literal(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Unary(unary) => {
            matches!(unary.op, UnOp::Neg(_)) && matches!(*unary.expr, Expr::Lit(_))
        }
        other => matches!(other, Expr::Lit(_)),
    }
}

pub fn operand(expr: &Expr) -> TokenStream {
    match is_literal(expr) {
        true => quote!(::cudarun::__private::checked::Literal(#expr)),
        false => expr.to_token_stream(),
    }
}

/// `+=` and the like.
fn is_assignment(operator: &BinOp) -> bool {
    let text = operator.to_token_stream().to_string();
    text.ends_with('=') && !["==", "!=", "<=", ">="].contains(&text.as_str())
}
