//! Finds the statement that gives each element of an output to one thread, and keeps the element's old value there.

use cudarun_ptxgen::rust::front::bound_names;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Error, Expr, ExprForLoop, Ident, ItemFn, Meta, Pat, Stmt, parse_quote};

use super::scan::{Owned, Scan};
use super::syntax::{is_same, renamed, unspaced};
use crate::native::tokens::has_word;
use crate::spell;

/// One of the kernel's outermost statements, so no thread comes to it twice.
enum Owner {
    /// `for (index, element) in grid::each(output)`
    Each { index: Pat, element: Ident },
    /// `let index = thread::index()`, or `for index in (thread::index()..end).step_by(grid::threads())`
    Thread { index: Pat },
}

/// Takes `input` out of the kernel's body and conditions.
pub fn rewrite(kernel: &mut ItemFn, input: &Ident, output: &Ident) -> syn::Result<()> {
    let statements = &kernel.block.stmts;
    keep_meanings(statements, &[input.clone(), output.clone()])?;
    let places = || 0..statements.len();
    let found = (places().find_map(|at| Some((at, each_loop(&statements[at], output)?))))
        .or_else(|| places().find_map(|at| Some((at, striding_loop(&statements[..=at], input)?))))
        .or_else(|| places().find_map(|at| Some((at, index_binding(&statements[at])?))));

    let mut scan = Scan::new(input, output);
    let (before, rest) = statements.split_at(found.as_ref().map_or(statements.len(), |it| it.0));
    let mut body = scan.rewrite(quote!(#(#before)*), None)?;
    if let (Some((_, owner)), [statement, after @ ..]) = (&found, rest) {
        let (Owner::Each { index, .. } | Owner::Thread { index }) = owner;
        let scope = as_loop(statement).map_or(after, |own| &own.body.stmts);
        keep_meanings(scope, &spell::free_names(index))?;
        let (old, after) = (scan.old(), quote!(#(#after)*));
        let (owned, keeping) = match owner {
            Owner::Each { index, element } => {
                (Owned::new(index, true), quote!(let #old = *#element;))
            }
            Owner::Thread { index } => {
                (Owned::new(index, false), quote!(let #old = #output.get(#index).copied();))
            }
        };
        let mut statement = statement.clone();
        let rest = if let Stmt::Expr(Expr::ForLoop(own), _) = &mut statement {
            *own.expr = syn::parse2(match owner {
                Owner::Each { .. } => scan.rewrite_input(own.expr.to_token_stream())?,
                Owner::Thread { .. } => scan.rewrite(own.expr.to_token_stream(), None)?,
            })?;
            let inside = &own.body.stmts;
            let inside = scan.rewrite(quote!(#(#inside)*), Some(&owned))?;
            own.body.stmts = statements_of(quote!(#keeping #inside))?;
            scan.rewrite(after, None)?
        } else {
            [keeping, scan.rewrite(after, Some(&owned))?].into_iter().collect()
        };
        body.extend(quote!(#statement #rest));
    }
    let sizes = scan.sizes();
    kernel.block.stmts = statements_of(quote!(#sizes #body))?;

    for attr in kernel.attrs.iter_mut().filter(|attr| attr.path().is_ident("requires")) {
        if let Meta::List(list) = &mut attr.meta {
            list.tokens = renamed(list.tokens.clone(), input, output);
        }
    }
    if let Some((_, Owner::Thread { .. })) = found {
        // Under any other launch, several threads have each index.
        kernel.attrs.push(parse_quote!(#[requires(block.y * block.z == 1, grid.y * grid.z == 1)]));
    }
    Ok(())
}

/// Refuses `statements` that give one of the `names` another meaning, as the scan goes by spelling.
fn keep_meanings(statements: &[Stmt], names: &[Ident]) -> syn::Result<()> {
    let matters = |bound: &Ident| names.iter().any(|name| is_same(name, bound));
    bound_names(statements).into_iter().find(matters).map_or(Ok(()), |name| {
        let message = format!(
            "this gives `{name}` another meaning, which hides what an in-place launch would read\nhelp: use another name here"
        );
        Err(Error::new(name.span(), message))
    })
}

fn statements_of(tokens: TokenStream) -> syn::Result<Vec<Stmt>> {
    syn::parse::Parser::parse2(syn::Block::parse_within, tokens)
}

fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(it) => bare(&it.expr),
        Expr::Paren(it) => bare(&it.expr),
        _ => expr,
    }
}

/// The name that a pattern binds, if that is all that it does and the name keeps its value.
fn fixed_name(pattern: &Pat) -> Option<&Ident> {
    match pattern {
        Pat::Ident(it) if it.by_ref.is_none() && it.mutability.is_none() && it.subpat.is_none() => {
            Some(&it.ident)
        }
        Pat::Type(it) => fixed_name(&it.pat),
        _ => None,
    }
}

/// The arguments, if it is a call of `function`, such as `grid::each`.
fn call_of<'a>(expr: &'a Expr, function: &str) -> Option<Vec<&'a Expr>> {
    let Expr::Call(call) = bare(expr) else { return None };
    let path = unspaced(&call.func);
    let module = path.strip_suffix(function)?;
    (module.is_empty() || module.ends_with("device::")).then(|| call.args.iter().collect())
}

fn as_loop(statement: &Stmt) -> Option<&ExprForLoop> {
    if let Stmt::Expr(Expr::ForLoop(it), _) = statement { Some(it) } else { None }
}

fn each_loop(statement: &Stmt, output: &Ident) -> Option<Owner> {
    let own = as_loop(statement)?;
    let (Pat::Tuple(item), arguments) = (&*own.pat, call_of(&own.expr, "grid::each")?) else {
        return None;
    };
    let (index, elements) = (item.elems.get(0)?, item.elems.get(1)?);
    let forms = [format!("{output}"), format!("&mut*{output}"), format!("{output}.reborrow()")];
    let is_output = |expr: &Expr| forms.contains(&unspaced(bare(expr)));
    let element = match (bare(arguments.first()?), elements) {
        (Expr::Tuple(outputs), Pat::Tuple(elements))
            if outputs.elems.len() == elements.elems.len() =>
        {
            elements.elems.get(outputs.elems.iter().position(is_output)?)?
        }
        (only, _) => is_output(only).then_some(elements)?,
    };
    let parts = if let Pat::Slice(all) = index { all.elems.iter().collect() } else { vec![index] };
    let is_fixed = parts.into_iter().all(|part| fixed_name(part).is_some());
    is_fixed.then_some(Owner::Each { index: index.clone(), element: fixed_name(element)?.clone() })
}

/// The loop is the last of the `statements`, and reads `input`.
fn striding_loop(statements: &[Stmt], input: &Ident) -> Option<Owner> {
    let (last, earlier) = statements.split_last()?;
    let own =
        as_loop(last).filter(|it| has_word(&it.body.to_token_stream(), &input.to_string()))?;
    // It may be the call itself, or a name that was last given the call's result.
    let is_call = |expr: &Expr, function: &str| {
        let name = unspaced(bare(expr));
        let given = earlier.iter().rev().find_map(|statement| match statement {
            Stmt::Local(it) if has_word(&it.pat.to_token_stream(), &name) => Some(it),
            _ => None,
        });
        let value = given.and_then(|it| fixed_name(&it.pat).and(it.init.as_ref()));
        call_of(value.map_or(expr, |it| &*it.expr), function).is_some()
    };
    let Expr::MethodCall(stepping) = bare(&own.expr) else { return None };
    let Expr::Range(range) = bare(&stepping.receiver) else { return None };
    let strides = stepping.method == "step_by"
        && is_call(range.start.as_deref()?, "thread::index")
        && is_call(stepping.args.first()?, "grid::threads");
    let index = fixed_name(&own.pat).filter(|_| strides)?;
    Some(Owner::Thread { index: parse_quote!(#index) })
}

fn index_binding(statement: &Stmt) -> Option<Owner> {
    let Stmt::Local(local) = statement else { return None };
    let index = call_of(&local.init.as_ref()?.expr, "thread::index").and(fixed_name(&local.pat))?;
    Some(Owner::Thread { index: parse_quote!(#index) })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(body: &str) -> syn::Result<String> {
        let mut kernel = syn::parse_str(&format!("fn kernel() {{ {body} }}"))?;
        rewrite(&mut kernel, &parse_quote!(x), &parse_quote!(y)).map(|()| unspaced(&kernel.block))
    }

    #[test]
    fn no_binding_can_hide_the_index_or_a_buffer() {
        for hiding in [
            "call(&mut |i| x[i])",
            "(|a||i| x[i])(0)(0)",
            "{ let r#i = 0; x[i] }",
            "{ const i: usize = 0; x[i] }",
            "{ use first::INDEX as i; x[i] }",
            "match 0 { i if both::<A, B>() => x[i], _ => 0 }",
            "if let Some(Place { i, .. }) = place { x[i] } else { 0 }",
            "matches!(next, Some(i) if x[i] > 0)",
            "assert!(any(&mut |i| x[i] > 0), \"{}\", 1)",
            "{ |a, x: &[f32]| x[i] }",
        ] {
            for body in [
                format!("for (i, out) in grid::each(y) {{ *out = {hiding}; }}"),
                format!("let i = thread::index(); y[i] = {hiding};"),
            ] {
                let error = rewritten(&body).expect_err(&body).to_string();
                assert!(error.contains("another meaning"), "{body}: {error}");
            }
        }
        assert!(rewritten("for (i, (out, x)) in grid::each((y, z)) { *out = x[i]; }").is_err());
        assert!(rewritten("let i = thread::index(); r#y[i + 1] = x[i];").is_err());
    }

    #[test]
    fn code_that_hides_nothing_is_accepted() -> syn::Result<()> {
        for body in [
            "for (i, (out, _)) in grid::each((y, &mut z[..x.len()])) { *out = x[i]; }",
            "for (i, out) in grid::each(y) { let Pair { i: a, .. } = x[i]; *out = a | i | 1; }",
            "for (i, out) in grid::each(y) { *out = x[i]; } for i in 0..2 { z[i] = 0; }",
        ] {
            let text = rewritten(body)?;
            assert!(!text.contains("x[") && !text.contains("x."), "{text}");
        }
        Ok(())
    }
}
