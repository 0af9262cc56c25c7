//! Walks over raw tokens, which reach inside macro calls as a syntax tree cannot.

use cudarun_ptxgen::rust::front::{DOLLAR, cfg_key, split_predicate};
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::quote;
use syn::{Error, Expr};

/// Parsing recurses on brackets.
const MAX_NESTING: usize = 128;

/// Printing and dropping an expression recurse on its operators. Brackets count as one token here.
const MAX_TOKENS_IN_A_ROW: usize = 20_000;

fn is_punct(token: Option<&TokenTree>, any: &str) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if any.contains(punct.as_char()))
}

fn regrouped(delimiter: Delimiter, tokens: TokenStream, span: Span) -> TokenTree {
    let mut group = Group::new(delimiter, tokens);
    group.set_span(span);
    group.into()
}

/// Refuses what would nest too deeply with no brackets at all.
fn check_runs(tokens: &[TokenTree]) -> syn::Result<()> {
    let refuse = |run: &[TokenTree], limit: usize, what: &str| match run.get(limit) {
        Some(_) => Err(Error::new(
            run[0].span(),
            format!(
                "a kernel can have at most {limit} {what} in a row\nhelp: split this with `let`, or make it a loop"
            ),
        )),
        None => Ok(()),
    };
    if tokens.len() <= MAX_NESTING {
        return Ok(());
    }
    let mut signs = tokens.split(|token| !matches!(token, TokenTree::Punct(_)));
    signs.try_for_each(|run| refuse(run, MAX_NESTING, "operators"))?;
    let starts_item =
        |token: &TokenTree| matches!(token, TokenTree::Ident(it) if it == "fn" || it == "impl");
    let mut statements = tokens.split(|token| is_punct(Some(token), ";,") || starts_item(token));
    statements.try_for_each(|run| refuse(run, MAX_TOKENS_IN_A_ROW, "tokens"))
}

/// Checks the nesting, and makes visible the brackets around each `$e` of a `macro_rules!` that needs them.
/// rustc ignores invisible ones that a macro gives back, so `$e * 2` would change its meaning on the host.
pub fn prepared(tokens: TokenStream, depth: usize) -> syn::Result<TokenStream> {
    let tokens: Vec<_> = tokens.into_iter().collect();
    check_runs(&tokens)?;
    let each = tokens.iter().enumerate().map(|(index, token)| {
        let TokenTree::Group(group) = token else { return Ok(token.clone()) };
        if depth >= MAX_NESTING {
            return Err(Error::new(group.span(), format!("a kernel's brackets nest at most {MAX_NESTING} deep\nhelp: split this with `let`")));
        }
        let (inner, next) = (prepared(group.stream(), depth + 1)?, tokens.get(index + 1));
        let has_operator = is_punct(index.checked_sub(1).map(|it| &tokens[it]), "+-*/%^&|!<>=.")
            || is_punct(next, "+-*/%^&|<>=!.?")
            || matches!(next, Some(TokenTree::Ident(word)) if word == "as")
            || matches!(next, Some(TokenTree::Group(it)) if matches!(it.delimiter(), Delimiter::Parenthesis | Delimiter::Bracket));
        let needs_brackets = group.delimiter() == Delimiter::None && has_operator && match syn::parse2(inner.clone()) {
            // A negative number may be one end of a range in a pattern.
            Ok(Expr::Unary(it)) if matches!(*it.expr, Expr::Lit(_)) => is_punct(next, ".") && !is_punct(tokens.get(index + 2), "."),
            Ok(Expr::Binary(_) | Expr::Cast(_) | Expr::Unary(_) | Expr::Range(_) | Expr::Reference(_) | Expr::Closure(_)) => true,
            _ => false,
        };
        Ok(match needs_brackets {
            true => regrouped(Delimiter::Parenthesis, inner, Span::call_site().located_at(group.span())),
            false => regrouped(group.delimiter(), inner, group.span()),
        })
    });
    each.collect()
}

/// Adds the predicate of each `cfg`, `cfg_attr` and `cfg!` that is not yet in `found`.
pub fn predicates(tokens: TokenStream, is_attribute: bool, found: &mut Vec<TokenStream>) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    for (index, token) in tokens.iter().enumerate() {
        let TokenTree::Group(group) = token else { continue };
        let before = |back: usize| index.checked_sub(back).map(|it| &tokens[it]);
        let is_word = |back, words: &[&str]| matches!(before(back), Some(TokenTree::Ident(it)) if words.iter().any(|word| it == word));
        if is_attribute && is_word(1, &["cfg", "cfg_attr"])
            || is_punct(before(1), "!") && is_word(2, &["cfg"])
        {
            let (predicate, _) = split_predicate(&group.stream());
            if !has_dollar(&predicate)
                && found.iter().all(|known| cfg_key(known) != cfg_key(&predicate))
            {
                found.push(predicate);
            }
        }
        // A `#[test]` is there only where `cfg(test)` holds.
        let is_test = group.delimiter() == Delimiter::Bracket
            && is_punct(before(1), "#")
            && has_word(&group.stream(), "test");
        if is_test && found.iter().all(|known| cfg_key(known) != "test") {
            found.push(quote!(test));
        }
        let opens_attribute =
            is_punct(before(1), "#") || is_punct(before(1), "!") && is_punct(before(2), "#");
        predicates(group.stream(), is_attribute || opens_attribute, found);
    }
}

pub fn has_word(tokens: &TokenStream, word: &str) -> bool {
    tokens.clone().into_iter().any(|token| match &token {
        TokenTree::Group(group) => has_word(&group.stream(), word),
        TokenTree::Ident(it) => it == word,
        _ => false,
    })
}

/// The name of the module that `item` is, if it is one.
pub fn module_name(item: &TokenStream) -> Option<Ident> {
    let is_mod = |token: &TokenTree| matches!(token, TokenTree::Ident(it) if it == "mod");
    match item.clone().into_iter().skip_while(|token| !is_mod(token)).nth(1)? {
        TokenTree::Ident(name) => Some(name),
        _ => None,
    }
}

/// A `$` would upset the macro that carries a module's source.
pub fn without_dollars(tokens: TokenStream) -> TokenStream {
    let each = tokens.into_iter().map(|token| match &token {
        TokenTree::Group(it) => regrouped(it.delimiter(), without_dollars(it.stream()), it.span()),
        _ if is_punct(Some(&token), "$") => Ident::new(DOLLAR, token.span()).into(),
        _ => token,
    });
    each.collect()
}

fn has_dollar(tokens: &TokenStream) -> bool {
    tokens.clone().into_iter().any(|token| match &token {
        TokenTree::Group(group) => has_dollar(&group.stream()),
        _ => is_punct(Some(&token), "$"),
    })
}
