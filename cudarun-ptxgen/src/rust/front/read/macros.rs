//! The macros that a kernel may call. They arrive unexpanded, so each is known by its name.

use std::rc::Rc;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Ident, LitStr, Token};

use super::addresses::module_of_macro;
use super::format::{self, Piece};
use super::sugar::At;
use super::{Reader, name, split_predicate};
use crate::rust::front::ast::{
    Arm, Asm, AsmPiece, Expr, ExprKind, Literal, Name, Operator, PatKind, Report,
};
use crate::rust::front::error::Pos;
use crate::rust::front::macros::{MAX_CALLS, MAX_TOKENS};

const KNOWN: [&str; 17] = [
    "assert",
    "assert_eq",
    "assert_ne",
    "debug_assert",
    "debug_assert_eq",
    "debug_assert_ne",
    "panic",
    "unreachable",
    "todo",
    "unimplemented",
    "print",
    "println",
    "matches",
    "cfg",
    "concat",
    "stringify",
    "ptx",
];

/// A format string and its arguments.
#[derive(Default)]
struct Formatted {
    format: Option<String>,
    names: Vec<Option<Name>>,
    args: Vec<Expr>,
}

impl Formatted {
    fn report(self, is_panic: bool, format: String, fallback: Option<String>) -> ExprKind {
        ExprKind::Report(
            Rc::new(Report { is_panic, format, names: self.names, fallback }),
            self.args,
        )
    }
}

impl Reader {
    pub(super) fn is_standard(&self, call: &syn::Macro) -> bool {
        let (first, last) =
            (&call.path.segments[0].ident, &call.path.segments[call.path.segments.len() - 1].ident);
        let module = module_of_macro(&last.to_string());
        (module.is_some() || KNOWN.contains(&&*last.to_string()))
            && match call.path.segments.len() {
                2 if module.is_some_and(|it| first == it) => {
                    !self.own_macros.contains(&name(first))
                }
                1 => !self.own_macros.contains(&name(last)),
                _ if first == "crate" => self.is_library,
                _ => first == "core" || first == "std" || first == "cudarun",
            }
    }

    pub(super) fn macro_call(&mut self, call: &mut syn::Macro) -> (ExprKind, Pos) {
        let (first, word) = (
            &call.path.segments[0].ident,
            call.path.segments[call.path.segments.len() - 1].ident.to_string(),
        );
        if !self.is_standard(call) {
            let why = match &*word {
                "vec" | "format" => "a kernel cannot allocate\nhelp: use an array, `shared` memory or a buffer from the host".into(),
                "dbg" | "eprint" | "eprintln" => format!("a kernel has no `{word}!`\nhelp: use `println!`"),
                "asm" => "`asm!` is for the host\nhelp: use `ptx!`".into(),
                _ if self.defined_macros.iter().any(|it| **it == *word) => format!(
                    "cudarun cannot expand this call of `{word}!`\nhelp: it must match a rule in any edition, with at most \
                     {MAX_CALLS} calls within each other and {MAX_TOKENS} tokens in all"
                ),
                "write" | "writeln" | "format_args" => format!(
                    "a kernel has no `{word}!`, since only the host formats text\nhelp: use `println!`, or store the values in a buffer"
                ),
                "line" | "column" => format!(
                    "a kernel cannot call `{word}!`\nhelp: put the call in a `const` of type `u32`. A panic shows its place without it"
                ),
                "env" | "option_env" | "file" | "module_path" | "include_bytes" | "include_str" => format!(
                    "a kernel cannot see what `{word}!` gives\nhelp: call it on the host, and pass its bytes in a buffer"
                ),
                _ => format!(
                    "a kernel cannot see the definition of `{word}!`\nhelp: put its `macro_rules!` in the `#[kernels]` module, or in \
                     one that it names in `uses(..)`; the standard `assert!`, `panic!`, `println!`, `matches!` and their kin work"
                ),
            };
            return self.refuse(&call.path, &why);
        }
        let called = (name(first), self.at(first.span()));
        self.called_macros.push(called);
        let at = At(self.between(first.span(), call.delimiter.span().close()));
        let read = match &*word {
            "cfg" => Ok(ExprKind::Literal(
                Literal::Bool(self.holds(&split_predicate(&call.tokens).0)),
                None,
            )),
            "matches" => self.matches(call, at),
            "ptx" => self.asm(call),
            "concat" | "stringify" => {
                self.made_string(call).map(|it| ExprKind::Literal(Literal::Text(it.into()), None))
            }
            "addr_of" | "addr_of_mut" => self.addr_of(call, word == "addr_of_mut", at),
            "offset_of" => self.offset_of(call, at),
            // A kernel means what a release build does.
            _ if word.starts_with("debug_") => Ok(ExprKind::Tuple(Vec::new())),
            _ => self.reporting(&word, call, at),
        };
        (
            read.unwrap_or_else(|error| {
                ExprKind::Unsupported(format!(
                    "a kernel cannot make this call of `{word}!`: {error}"
                ))
            }),
            at.0,
        )
    }

    fn matches(&mut self, call: &mut syn::Macro, at: At) -> syn::Result<ExprKind> {
        let (mut subject, pat, mut guard) = call.parse_body_with(|input: ParseStream<'_>| {
            let (subject, _): (syn::Expr, Token![,]) = (input.parse()?, input.parse()?);
            let pat = syn::Pat::parse_multi_with_leading_vert(input)?;
            let guard = input
                .parse::<Option<Token![if]>>()?
                .map(|_| input.parse::<syn::Expr>())
                .transpose()?;
            input.parse::<Option<Token![,]>>().map(|_| (subject, pat, guard))
        })?;
        let answer = |value| at.expr(ExprKind::Literal(Literal::Bool(value), None));
        let yes = Arm {
            pat: self.pat(&pat),
            guard: guard.as_mut().map(|guard| self.expr(guard)),
            body: answer(true),
        };
        let read = ExprKind::Match(
            self.boxed(&mut subject),
            vec![yes, Arm { pat: at.pat(PatKind::Wild), guard: None, body: answer(false) }],
        );
        let guard = guard.iter();
        call.tokens = quote!(#subject, #pat #(if #guard)*);
        Ok(read)
    }

    fn reporting(&mut self, word: &str, call: &mut syn::Macro, at: At) -> syn::Result<ExprKind> {
        let mut args =
            call.parse_body_with(Punctuated::<syn::Expr, Token![,]>::parse_terminated)?;
        let count = match word {
            "assert" => 1,
            "assert_eq" | "assert_ne" => 2,
            _ => 0,
        };
        let condition =
            args.first().filter(|_| count == 1).map(crate::syntax::spell::expr).unwrap_or_default();
        let mut operands: Vec<_> = args.iter_mut().take(count).map(|arg| self.expr(arg)).collect();
        let message = self.formatted(args.iter_mut().skip(count));
        call.tokens = args.to_token_stream();
        let mut message = message?;

        let own = message.format.take();
        let after = |lead: &str| own.as_ref().map_or(lead.into(), |own| format!("{lead}: {own}"));
        let unless = |holds: Expr, panic| {
            ExprKind::If(
                Box::new(holds),
                at.boxed(ExprKind::Tuple(Vec::new())),
                Some(at.boxed(panic)),
            )
        };
        let format = match (word, operands.len()) {
            ("print" | "println", _) => {
                return Ok(message.report(
                    false,
                    own.unwrap_or_default() + if word == "println" { "\n" } else { "" },
                    None,
                ));
            }
            ("assert", 1) => {
                let format = own.unwrap_or_else(|| {
                    format!("assertion failed: {}", format::escaped(&condition))
                });
                return Ok(unless(operands.remove(0), message.report(true, format, None)));
            }
            ("assert_eq" | "assert_ne", 2) => {
                let (op, sign) =
                    if word == "assert_eq" { (Operator::Eq, "==") } else { (Operator::Ne, "!=") };
                let lead = format!("assertion `left {sign} right` failed");
                let format = after(&lead) + "\n  left: {__left:?}\n right: {__right:?}";
                message.names.extend([Some("__left".into()), Some("__right".into())]);
                message.args.extend([at.local("#left"), at.local("#right")]);
                let borrow = |(name, operand)| {
                    at.define(
                        at.binding(name, false),
                        at.expr(ExprKind::Borrow(false, Box::new(operand))),
                    )
                };
                let side = |name| at.boxed(ExprKind::Deref(Box::new(at.local(name))));
                let check = unless(
                    at.expr(ExprKind::Binary(op, side("#left"), side("#right"))),
                    message.report(true, format, Some(lead)),
                );
                return Ok(at.block(
                    ["#left", "#right"].into_iter().zip(operands).map(borrow).collect(),
                    Some(at.expr(check)),
                ));
            }
            ("panic", _) => own.unwrap_or_else(|| "explicit panic".into()),
            ("unreachable", _) => after("internal error: entered unreachable code"),
            ("todo", _) => after("not yet implemented"),
            ("unimplemented", _) => after("not implemented"),
            _ => return Err(syn::Error::new_spanned(call, "it has too few arguments")),
        };
        Ok(message.report(true, format, None))
    }

    fn formatted<'a>(
        &mut self,
        mut args: impl Iterator<Item = &'a mut syn::Expr>,
    ) -> syn::Result<Formatted> {
        let Some(first) = args.next() else { return Ok(Formatted::default()) };
        let ((format, span), mut read) = (self.string(first)?, Formatted::default());
        for arg in args {
            let (known_as, value) = match arg {
                syn::Expr::Assign(it) => {
                    (Some(name(&syn::parse2(it.left.to_token_stream())?)), &mut *it.right)
                }
                value => (None, value),
            };
            read.names.push(known_as);
            read.args.push(self.expr(value));
        }
        for captured in format::names(&format) {
            if !read.names.contains(&Some(captured.into())) {
                read.names.push(Some(captured.into()));
                read.args.push(At(self.at(span)).local(captured));
            }
        }
        Ok(Formatted { format: Some(format), ..read })
    }

    /// `ptx!("text", in(reg) value, out(reg) place, inout(reg) place, options(pure))`
    fn asm(&mut self, call: &mut syn::Macro) -> syn::Result<ExprKind> {
        let (mut asm, mut args, mut lines) = (
            Asm { pieces: Vec::new(), operands: Vec::new(), is_pure: false },
            Vec::new(),
            Vec::new(),
        );
        let mut tokens = TokenStream::new();
        call.parse_body_with(|input: ParseStream<'_>| {
            while !input.is_empty() {
                if input.peek(LitStr) {
                    let line: LitStr = input.parse()?;
                    lines.push(line.value());
                    line.to_tokens(&mut tokens);
                } else {
                    let (role, inside);
                    role = Ident::parse_any(input)?;
                    syn::parenthesized!(inside in input);
                    let class: TokenStream = inside.parse()?;
                    tokens.extend(quote!(#role(#class)));
                    if role == "options" {
                        asm.is_pure = true;
                    } else {
                        asm.operands.push((role != "out", role != "in"));
                        let mut operand = input.parse()?;
                        args.push(self.expr(&mut operand));
                        operand.to_tokens(&mut tokens);
                    }
                }
                input.parse::<Option<Token![,]>>()?.to_tokens(&mut tokens);
            }
            Ok(())
        })?;
        call.tokens = tokens;
        let (text, mut next) = (lines.join("\n"), 0..);
        let refuse = |why: &str| syn::Error::new_spanned(&call.path, why);
        for piece in format::pieces(&text).ok_or_else(|| {
            refuse("a brace has no partner\nhelp: write PTX's own braces as `{{` and `}}`")
        })? {
            asm.pieces.push(match piece {
                Piece::Text(text) => AsmPiece::Text(text.into()),
                Piece::Hole(hole) => {
                    let index = if hole.is_empty() { next.next() } else { hole.parse().ok() };
                    let why = format!("`{{{hole}}}` names no operand\nhelp: they are numbered from 0, and PTX's own braces are written `{{{{` and `}}}}`");
                    AsmPiece::Operand(index.filter(|&index| index < args.len()).ok_or_else(|| refuse(&why))?)
                }
            });
        }
        Ok(ExprKind::Asm(Rc::new(asm), args))
    }
}
