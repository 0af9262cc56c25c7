//! The standard library's methods that may wrap or panic on some numbers.

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;
use syn::{ExprMethodCall, ExprPath, Result};

use super::leaf::{is_literal, operand, unchecked};
use crate::launcher::local;

/// An expression for a checked call.
pub enum Checked {
    /// It is a `Result`.
    Outcome(TokenStream),
    /// It is the value, and any error goes to `deferred`.
    Deferred(TokenStream),
    /// It is a `checked::Receiver`, which can give either.
    Either(TokenStream),
}

enum Check {
    /// On a literal, `checked::form(Number::operator, ..)`. Otherwise as for `Number`.
    Operator {
        form: &'static str,
        operator: &'static str,
    },
    /// These three call the method of the same name of `checked::Receiver`, if the receiver is of their kind.
    Number,
    Iterator,
    Fallible,
    /// A number's cannot be checked.
    Impossible,
}

/// How to check the method `name` with `count` arguments, if it needs checking.
fn check_for(name: &str, count: usize) -> Option<Check> {
    let operator = |form, operator| Check::Operator { form, operator };
    Some(match (name, count) {
        ("abs", 0) => operator("unary", "abs"),
        ("isqrt", 0) => operator("unary", "isqrt"),
        ("neg", 0) => operator("unary", "negated"),
        ("add", 1) => operator("binary", "plus"),
        ("sub", 1) => operator("binary", "minus"),
        ("mul", 1) => operator("binary", "times"),
        ("div", 1) => operator("binary", "over"),
        ("rem", 1) => operator("binary", "modulo"),
        ("div_ceil", 1) => operator("binary", "div_ceil"),
        ("div_euclid", 1) => operator("binary", "div_euclid"),
        ("rem_euclid", 1) => operator("binary", "rem_euclid"),
        ("next_multiple_of", 1) => operator("binary", "next_multiple_of"),
        ("pow", 1) => operator("scaled", "pow"),
        ("shl", 1) => operator("scaled", "shift_left"),
        ("shr", 1) => operator("scaled", "shift_right"),
        ("next_power_of_two" | "ilog2" | "ilog10", 0) | ("ilog", 1) | ("clamp", 2) => Check::Number,
        ("sum" | "product", 0) => Check::Iterator,
        ("unwrap", 0) | ("expect", 1) => Check::Fallible,
        ("cast_signed" | "cast_unsigned", 0) => Check::Impossible,
        _ => match name.split_once('_')? {
            ("strict" | "unchecked", _) => Check::Impossible,
            // These say what they do on overflow, and still panic on a zero.
            ("wrapping" | "saturating" | "overflowing", rest)
                if rest.starts_with("div") || rest.starts_with("rem") =>
            {
                Check::Impossible
            }
            _ => return None,
        },
    })
}

/// Whether `name` is a standard type or trait that has such methods.
fn is_standard_owner(name: &str) -> bool {
    let is_integer = name
        .strip_prefix(['i', 'u'])
        .is_some_and(|bits| ["8", "16", "32", "64", "128", "size"].contains(&bits));
    let others = [
        "Add", "Sub", "Mul", "Div", "Rem", "Neg", "Shl", "Shr", "Iterator", "Sum", "Product",
        "Ord", "Option", "Result",
    ];
    is_integer || others.contains(&name)
}

/// The checked form of `call`, if it needs one. `module` is the path of `checked`.
pub fn call(call: &ExprMethodCall, module: &TokenStream, span: Span) -> Option<Checked> {
    let ExprMethodCall { receiver, method, turbofish, args, .. } = call;
    let check = check_for(&method.to_string(), args.len())?;
    let ident = |name: &str| syn::Ident::new(name, span);
    let deferred = local("deferred");
    let through = |choice| {
        let choice = ident(choice);
        quote_spanned!(span=> #module::Receiver(#receiver, #deferred).#choice().#method #turbofish(#args))
    };
    Some(match check {
        Check::Operator { form, operator } if is_literal(receiver) => {
            let (form, operator) = (ident(form), ident(operator));
            let (receiver, args) = (operand(receiver), args.iter().map(operand));
            Checked::Outcome(
                quote_spanned!(span=> #module::#form(::cudarun::__private::Number::#operator, #receiver, #(#args),*)),
            )
        }
        Check::Operator { .. } | Check::Number => Checked::Deferred(through("if_number")),
        Check::Iterator => Checked::Deferred(through("if_iterator")),
        Check::Impossible => Checked::Deferred(through("unless_number")),
        Check::Fallible => {
            let call = through("if_fallible");
            Checked::Either(quote_spanned!(span=> #module::Receiver(#call, #deferred)))
        }
    })
}

/// Refuses `usize::pow` and the like, whose calls we may not see.
pub fn path(path: &ExprPath) -> Result<()> {
    let mut names = path.path.segments.iter().rev().map(|segment| segment.ident.to_string());
    let (name, owner) = (names.next().unwrap_or_default(), names.next());
    let is_standard = path.qself.is_some() || owner.is_some_and(|owner| is_standard_owner(&owner));
    if is_standard && (0..3).any(|count| check_for(&name, count).is_some()) {
        return unchecked(path, "this function", &format!("call it as a method: `x.{name}(..)`"));
    }
    Ok(())
}
