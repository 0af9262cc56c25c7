//! `#[requires(..)]`.
//!
//! Operators and a few methods are rewritten onto `Number`, which needs no casts and notices
//! overflow. Anything else is a leaf: Rust with its own types, whose value is kept to show on a failure.

mod fixed_block;
mod leaf;
mod methods;

use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, BinOp, Block, Expr, ExprIf, ExprLit, Ident, Lit, Stmt, Token, UnOp};

use crate::launcher::local;
use crate::{private, spell};

const LAUNCH_NAMES: [&str; 3] = ["block", "grid", "shared_bytes"];
const ARITHMETIC_METHODS: [&str; 5] = ["min", "max", "pow", "div_ceil", "next_multiple_of"];

/// A kernel's conditions, and the parameters that they can name.
pub struct Conditions<'a> {
    pub all: &'a [Expr],
    pub params: Vec<&'a Ident>,
    /// Those of the parameters that are an `Option` of a slice.
    pub optional: Vec<&'a Ident>,
}

/// The conditions in one `#[requires(..)]`.
pub fn parse(attr: &Attribute) -> syn::Result<Vec<Expr>> {
    Ok(attr.parse_args_with(Punctuated::<Expr, Token![,]>::parse_terminated)?.into_iter().collect())
}

impl Conditions<'_> {
    /// Statements that return an error unless each holds. They use the launcher's `kernel`, and its `plan` if they
    /// name the launch.
    pub fn checks(&self) -> TokenStream {
        self.all.iter().map(|condition| check(self, condition)).collect()
    }

    /// The first `block`, `grid` or `shared_bytes` in any of them.
    #[cfg(feature = "compiler")]
    pub fn launch_name(&self) -> Option<Ident> {
        self.all.iter().find_map(|condition| self.launch_names(condition).next())
    }

    fn launch_names(&self, condition: &Expr) -> impl Iterator<Item = Ident> {
        spell::free_names(condition).into_iter().filter(|name| self.is_launch_name(name))
    }

    fn is_launch_name(&self, name: &Ident) -> bool {
        LAUNCH_NAMES.iter().any(|known| name == known) && !self.params.contains(&name)
    }
}

fn check(conditions: &Conditions<'_>, condition: &Expr) -> TokenStream {
    let (private, kernel, plan) = (private(), local("kernel"), local("plan"));
    let (seen, evaluate, outcome) = (local("seen"), local("evaluate"), local("outcome"));
    let deferred = local("deferred");
    let mut writer = Writer { conditions, leaves: Vec::new() };
    let body = writer.condition(condition);
    let (text, leaves, count) = (spell::expr(condition), &writer.leaves, writer.leaves.len());
    // Bound under the user's own tokens, which have the user's hygiene.
    let launch_names = conditions.launch_names(condition);
    let launch_names =
        launch_names.map(|name| quote!(#[allow(unused_variables)] let #name = #plan.#name();));
    quote! {{
        #(#launch_names)*
        #[allow(unused_imports)]
        use #private::checked::{OwnIndex as _, OwnMethod as _, SliceLike as _};
        let #deferred = &#private::checked::Deferred::new();
        let #evaluate = |#seen: &mut [::core::option::Option<#private::Number>; #count]| {
            let #outcome = #body;
            ::core::result::Result::<::core::primitive::bool, #private::EvalError>::Ok(#outcome)
        };
        let mut #seen = [::core::option::Option::None; #count];
        let #outcome = #evaluate(&mut #seen);
        let #outcome = #deferred.first_error().and(#outcome);
        if #outcome != ::core::result::Result::Ok(true) {
            return ::core::result::Result::Err(#private::unmet(#kernel, #text, #outcome.err(), &[#(#leaves),*], &#seen));
        }
    }}
}

fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(paren) => bare(&paren.expr),
        Expr::Group(group) => bare(&group.expr),
        _ => expr,
    }
}

struct Writer<'a> {
    conditions: &'a Conditions<'a>,
    /// The text of each value that is kept.
    leaves: Vec<String>,
}

impl Writer<'_> {
    /// A `bool`.
    fn condition(&mut self, expr: &Expr) -> TokenStream {
        self.logic(bare(expr)).unwrap_or_else(|| {
            let (private, truth) = (private(), local("truth"));
            let kept = self.keep(spell::expr(expr), quote!(#private::Number::Bool(#truth)));
            let leaf = leaf::checked(expr);
            quote!(({ let #truth: ::core::primitive::bool = #leaf; #kept; #truth }))
        })
    }

    /// A `bool`, if `expr` has a form that is rewritten.
    fn logic(&mut self, expr: &Expr) -> Option<TokenStream> {
        let private = private();
        Some(match expr {
            Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => {
                let inner = self.condition(&unary.expr);
                quote!(!#inner)
            }
            Expr::Binary(binary) => {
                let (left, operator, right) = (&*binary.left, &binary.op, &*binary.right);
                let (left, right) = match operator {
                    BinOp::And(_) | BinOp::Or(_) => (self.condition(left), self.condition(right)),
                    BinOp::Eq(_) | BinOp::Ne(_) if is_variant(left) || is_variant(right) => {
                        return None;
                    }
                    BinOp::Eq(_)
                    | BinOp::Ne(_)
                    | BinOp::Lt(_)
                    | BinOp::Le(_)
                    | BinOp::Gt(_)
                    | BinOp::Ge(_) => (self.number(left), self.number(right)),
                    _ => return None,
                };
                quote!((#left #operator #right))
            }
            Expr::Call(call) if spell::expr(&call.func) == "aligned" => {
                let [slice, bytes] = call.args.iter().collect::<Vec<_>>()[..] else {
                    let message = "`aligned` takes a slice and a number of bytes: `aligned(x, 16)`";
                    return Some(syn::Error::new_spanned(call, message).into_compile_error());
                };
                let leaf = leaf::checked(slice);
                let address =
                    quote_spanned!(slice.span()=> ::cudarun::__private::SliceArg::address(&#leaf));
                let label = format!("the address of {}", spell::expr(slice));
                let (address, bytes) = (
                    self.keep(label, quote!(#private::Operand::number(&#address))),
                    self.number(bytes),
                );
                quote!(#address.is_multiple_of(#bytes)?)
            }
            Expr::MethodCall(call)
                if call.method == "is_multiple_of" || call.method == "is_power_of_two" =>
            {
                self.method(&call.receiver, &call.method, call.args.iter())
            }
            Expr::If(choice) => return self.choice(choice, Self::condition),
            _ => return None,
        })
    }

    /// A `Number`.
    fn number(&mut self, expr: &Expr) -> TokenStream {
        let private = private();
        let expr = bare(expr);
        match expr {
            Expr::Lit(ExprLit { lit: Lit::Int(value), .. }) if value.suffix().is_empty() => {
                return quote!(#private::Number::int_literal(#value));
            }
            Expr::Lit(ExprLit { lit: Lit::Float(value), .. }) if value.suffix().is_empty() => {
                return quote!(#private::Number::float_literal(#value));
            }
            Expr::Lit(value) => return quote!(#private::Operand::number(&#value)),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
                return self.method(&unary.expr, &format_ident!("negated"), [].into_iter());
            }
            Expr::Binary(binary) => {
                return match arithmetic(&binary.op) {
                    Some(method) => {
                        self.method(&binary.left, &method, [&*binary.right].into_iter())
                    }
                    None => {
                        let truth = self.condition(expr);
                        quote!(#private::Number::Bool(#truth))
                    }
                };
            }
            Expr::Cast(cast) => {
                let (value, ty) = (self.number(&cast.expr), &cast.ty);
                return quote!(#value.cast::<#ty>()?);
            }
            // An iterator has a `min` and a `max` too, with no argument.
            Expr::MethodCall(call)
                if call.args.len() == 1
                    && ARITHMETIC_METHODS.iter().any(|name| call.method == name) =>
            {
                return self.method(&call.receiver, &call.method, call.args.iter());
            }
            Expr::If(choice) => {
                if let Some(chosen) = self.choice(choice, Self::number) {
                    return chosen;
                }
            }
            _ => {}
        }
        let leaf = leaf::checked(expr);
        let value = match self.optional_length(expr) {
            Some(slice) => {
                quote!(#private::Operand::number(&#private::SliceArg::count(&#slice).unwrap_or(0)))
            }
            // A packed struct's field can be copied, but not borrowed.
            None if matches!(expr, Expr::Field(_)) => {
                quote_spanned!(expr.span()=> ::cudarun::__private::Operand::number(&{ #leaf }))
            }
            None => quote_spanned!(expr.span()=> ::cudarun::__private::Operand::number(&#leaf)),
        };
        self.keep(spell::expr(expr), value)
    }

    /// The `bias` of `bias.len()`, where that is an optional slice.
    fn optional_length<'e>(&self, expr: &'e Expr) -> Option<&'e Ident> {
        let Expr::MethodCall(call) = expr else { return None };
        let Expr::Path(path) = bare(&call.receiver) else { return None };
        let name = path.path.get_ident()?;
        (call.method == "len" && self.conditions.optional.contains(&name)).then_some(name)
    }

    fn method<'e>(
        &mut self,
        receiver: &Expr,
        method: &Ident,
        args: impl Iterator<Item = &'e Expr>,
    ) -> TokenStream {
        let receiver = self.number(receiver);
        let args: Vec<_> = args.map(|arg| self.number(arg)).collect();
        quote!(#receiver.#method(#(#args),*)?)
    }

    /// `if a { b } else { c }`
    fn choice(
        &mut self,
        choice: &ExprIf,
        write: fn(&mut Self, &Expr) -> TokenStream,
    ) -> Option<TokenStream> {
        let otherwise = match &*choice.else_branch.as_ref()?.1 {
            Expr::Block(block) => only_expr(&block.block)?,
            chained => chained,
        };
        let then =
            only_expr(&choice.then_branch).filter(|_| !matches!(*choice.cond, Expr::Let(_)))?;
        let (test, then, otherwise) =
            (self.condition(&choice.cond), write(self, then), write(self, otherwise));
        Some(quote!((if #test { #then } else { #otherwise })))
    }

    fn keep(&mut self, label: String, value: TokenStream) -> TokenStream {
        let index = self.leaves.iter().position(|known| *known == label).unwrap_or_else(|| {
            self.leaves.push(label);
            self.leaves.len() - 1
        });
        let (seen, index) = (local("seen"), Literal::usize_unsuffixed(index));
        quote!(#value.seen(&mut #seen[#index]))
    }
}

fn only_expr(block: &Block) -> Option<&Expr> {
    if let [Stmt::Expr(expr, None)] = &block.stmts[..] { Some(expr) } else { None }
}

/// `Mode::Fast`, as against a constant such as `u32::MAX`.
fn is_variant(expr: &Expr) -> bool {
    let Expr::Path(path) = bare(expr) else { return false };
    let name = spell::ty(&path.path.segments.last());
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

fn arithmetic(operator: &BinOp) -> Option<Ident> {
    let name = match operator {
        BinOp::Add(_) => "plus",
        BinOp::Sub(_) => "minus",
        BinOp::Mul(_) => "times",
        BinOp::Div(_) => "over",
        BinOp::Rem(_) => "modulo",
        BinOp::Shl(_) => "shift_left",
        BinOp::Shr(_) => "shift_right",
        BinOp::BitAnd(_) => "bit_and",
        BinOp::BitOr(_) => "bit_or",
        BinOp::BitXor(_) => "bit_xor",
        _ => return None,
    };
    Some(Ident::new(name, Span::call_site()))
}
