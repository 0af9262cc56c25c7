//! Fragments among the user's tokens: where one ends, and how to write it so that it stays one piece.

use proc_macro2::{Delimiter, Span, TokenStream};
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Item, Pat, Token};

use super::rules::{Fragment, Source};
use super::tokens::{Form, Kind, Token, group, trees, write, write_tree};

/// The most commas that a fragment may have outside brackets, and the most braces that an item may.
const MAX_CUTS: usize = 64;

/// What is in `tokens`, if they are one fragment that an earlier macro matched.
pub fn unwrapped(tokens: &[Token]) -> Option<&[Token]> {
    (tokens.spelling() == "«" && tokens.split_token().1.is_empty()).then(|| tokens.inside())?
}

fn is_literal(tree: &[Token]) -> bool {
    match (unwrapped(tree), tree) {
        (Some(inside), _) => literal_len(inside) == Some(inside.len()),
        (_, [only]) => {
            matches!(only.kind, Kind::Literal(_)) || matches!(&*only.text, "true" | "false")
        }
        _ => false,
    }
}

fn literal_len(tokens: &[Token]) -> Option<usize> {
    let sign = usize::from(tokens.spelling() == "-");
    let value = tokens[sign..].split_token().0;
    is_literal(value).then_some(sign + value.len())
}

/// Whether a fragment of the kind `wanted` can start with one that was matched as `found`.
fn can_start(wanted: Fragment, found: Fragment) -> bool {
    use Fragment::{
        Block, Expr, Expr2021, Item, Literal, Meta, Pat, PatParam, Path, Stmt, Type, Vis,
    };
    match wanted {
        Expr | Expr2021 => matches!(found, Expr | Expr2021 | Literal | Path | Block),
        Pat | PatParam => !matches!(found, Block | Item | Stmt | Vis),
        Literal => matches!(found, Expr | Expr2021 | Literal),
        Type | Path => matches!(found, Type | Path),
        Meta => matches!(found, Meta | Type | Path),
        Block => found == Block,
        _ => true,
    }
}

/// How many of `tokens` make the fragment that they start with.
pub fn len(kind: Fragment, tokens: &[Token]) -> Option<usize> {
    let (first, rest) = tokens.split_token();
    let (content, next) = (unwrapped(first).unwrap_or(first), rest.split_token().0);
    let Some(token) = first.first() else { return (kind == Fragment::Vis).then_some(0) };
    let is_last = matches!(next.spelling(), "" | "," | ";");
    let is_whole = match (kind, &token.kind) {
        (_, Kind::Opaque(found)) if !can_start(kind, *found) => false,
        (Fragment::Tree, _) => true,
        (Fragment::Ident, found) => matches!(found, Kind::Name(_)) && &*token.text != "_",
        (Fragment::Lifetime, found) => matches!(found, Kind::Lifetime(_)),
        (Fragment::Block, _) => content.spelling() == "{",
        (Fragment::Literal, _) => return literal_len(tokens),
        (Fragment::Vis, Kind::Opaque(found)) if *found != Fragment::Vis => return Some(0),
        (Fragment::Vis, Kind::Name(_)) if &*token.text == "pub" => {
            let within = next.inside().filter(|_| next.spelling() == "(").unwrap_or_default();
            let is_word =
                within.len() == 1 && matches!(within.spelling(), "crate" | "self" | "super");
            return Some(1 + if is_word || within.spelling() == "in" { next.len() } else { 0 });
        }
        (Fragment::Vis, _) if matches!(content.spelling(), "" | "pub") => true,
        (Fragment::Vis, _) => return Some(0),
        (Fragment::Expr | Fragment::Expr2021, _) if &*token.text == "let" => false,
        (Fragment::Expr2021, _) if matches!(&*token.text, "_" | "const") => false,
        (Fragment::Stmt, Kind::Opaque(Fragment::Stmt)) => true,
        (Fragment::Stmt, _) if &*token.text == ";" => true,
        (Fragment::Stmt, _) => {
            return parsed_len(Fragment::Item, tokens, declaration)
                .or_else(|| parsed_len(kind, tokens, statement));
        }
        // Long tables are common, and parsing is slow.
        (Fragment::Expr | Fragment::Expr2021, Kind::Literal(_)) if is_last => true,
        _ if kind != Fragment::Item && is_last && token.is_free_name() => true,
        _ => return parsed_len(kind, tokens, |input| parse(kind, input)),
    };
    is_whole.then_some(first.len())
}

fn parse(kind: Fragment, input: ParseStream<'_>) -> syn::Result<()> {
    match kind {
        Fragment::Item => input.parse::<Item>().map(drop),
        Fragment::Meta => input.parse::<syn::Meta>().map(drop),
        Fragment::Pat => Pat::parse_multi_with_leading_vert(input).map(drop),
        Fragment::PatParam => Pat::parse_single(input).map(drop),
        Fragment::Path => input.parse::<syn::Path>().map(drop),
        Fragment::Type => input.parse::<syn::Type>().map(drop),
        _ => input.parse::<Expr>().map(drop),
    }
}

/// An item as a statement. A macro's call is none, as its `;` is not a part of it.
fn declaration(input: ParseStream<'_>) -> syn::Result<()> {
    match input.parse()? {
        Item::Macro(call) if call.ident.is_none() => Err(input.error("expected an item")),
        _ => Ok(()),
    }
}

/// Any other statement, without its `;`.
fn statement(input: ParseStream<'_>) -> syn::Result<()> {
    syn::Attribute::parse_outer(input)?;
    if input.parse::<Option<Token![let]>>()?.is_none() {
        return Expr::parse_with_earlier_boundary_rule(input).map(drop);
    }
    Pat::parse_single(input)?;
    if input.parse::<Option<Token![:]>>()?.is_some() {
        input.parse::<syn::Type>()?;
    }
    if input.parse::<Option<Token![=]>>()?.is_some() {
        input.parse::<Expr>()?;
    }
    if input.parse::<Option<Token![else]>>()?.is_some() {
        input.parse::<syn::Block>()?;
    }
    Ok(())
}

/// Gives `parse` no more than it may need, so that a list takes linear time.
fn parsed_len(
    kind: Fragment,
    tokens: &[Token],
    parse: impl Fn(ParseStream<'_>) -> syn::Result<()>,
) -> Option<usize> {
    let (mut rest, mut taken) = (trees(tokens).peekable(), Vec::<&[Token]>::new());
    for _ in 0..MAX_CUTS {
        let is_cut = |taken: &[&[Token]], next: &[Token]| match kind {
            Fragment::Item => {
                taken.last().is_some_and(|it| matches!(it.spelling(), ";" | "{" | "«"))
            }
            _ => matches!(next.spelling(), "," | ";" | "=>"),
        };
        taken.push(rest.next()?);
        while let Some(next) = rest.next_if(|next| !is_cut(&taken, next)) {
            taken.push(next);
        }
        let (mut written, mut ends) = (Vec::new(), Vec::new());
        for at in 0..taken.len() {
            write_tree(&taken, at, Form::Finished, &mut written);
            ends.push(written.len());
        }
        let count = written.len();
        let left = |input: ParseStream<'_>| {
            parse(input)?;
            Ok(input.parse::<TokenStream>()?.into_iter().count())
        };
        if let Ok(left) = left.parse2(written.into_iter().collect()) {
            let last = ends.iter().position(|end| end + left >= count)?;
            let (len, unread) = (
                taken[..=last].iter().map(|tree| tree.len()).sum::<usize>(),
                ends[last] + left - count,
            );
            return (unread == 0 || matches!(taken[last][0].kind, Kind::Glued))
                .then(|| len - unread);
        }
        let last = if kind == Fragment::Item { taken.last() } else { rest.peek() };
        if matches!(last?.spelling(), ";" | "=>") {
            return None;
        }
    }
    None
}

fn is_path(parts: &[&[Token]]) -> bool {
    let is_name = |tree: &[Token]| matches!(tree[0].kind, Kind::Name(_));
    parts.iter().all(|it| is_name(it) || it.spelling() == "::")
        && parts.windows(2).all(|pair| is_name(pair[0]) != is_name(pair[1]))
}

/// rustc ignores invisible brackets from a macro, so a fragment gets visible ones wherever the tokens `before` and
/// `after` it could take it apart.
pub fn kept_whole(
    kind: Fragment,
    tokens: &[Token],
    [before, after]: [&str; 2],
    form: Form,
) -> TokenStream {
    let (parts, bare): (Vec<_>, _) = (trees(tokens).collect(), write(tokens, form));
    let Some(first) = tokens.first() else { return bare };
    // No lint complains of brackets that a macro made.
    let span = Span::call_site().located_at(first.span);
    let has = |wanted: &str| parts.iter().any(|it| it.spelling() == wanted);
    let delimiter = match kind {
        Fragment::Expr | Fragment::Expr2021 | Fragment::Literal => {
            expression_brackets(tokens, &parts, [before, after])
        }
        Fragment::Pat | Fragment::PatParam => {
            let is_operand = matches!(before, "&" | "&&" | "mut" | "@") && parts.len() > 1;
            (has("|") || is_operand).then_some(Delimiter::Parenthesis)
        }
        Fragment::Type if before == "as" && after.starts_with('<') => Some(Delimiter::Parenthesis),
        Fragment::Type if has("+") && matches!(before, "&" | "mut" | "const" | "->") => {
            Some(Delimiter::Parenthesis)
        }
        // It may be in an expression, where generic arguments need `::` before them.
        Fragment::Type | Fragment::Path => {
            let at =
                parts.windows(2).position(|it| it[0][0].is_free_name() && it[1].spelling() == "<");
            let may_be_value = kind == Fragment::Path || matches!(after, "(" | "{");
            let Some(at) = at.filter(|at| may_be_value && is_path(&parts[..=*at])) else {
                return bare;
            };
            let (name, arguments) = (write(&tokens[..=at], form), write(&tokens[at + 1..], form));
            return quote!(#name::#arguments);
        }
        Fragment::Stmt => {
            let last = parts[parts.len() - 1].spelling();
            let needs_end = has("let") && !has("if") && !has("while")
                || &*first.text == "let"
                || !after.is_empty() && last != "{";
            let is_ended = last == ";" || matches!(after, ";" | ",");
            return if needs_end && !is_ended { quote!(#bare;) } else { bare };
        }
        _ => None,
    };
    match delimiter {
        Some(delimiter) => group(delimiter, bare, span).into(),
        None => bare,
    }
}

fn expression_brackets(
    tokens: &[Token],
    parts: &[&[Token]],
    [before, after]: [&str; 2],
) -> Option<Delimiter> {
    if literal_len(tokens) == Some(tokens.len()) {
        return (parts.len() > 1 && after == ".").then_some(Delimiter::Parenthesis);
    }
    let is_generic_argument = matches!(before, "<" | ",") && matches!(after, "," | ">" | ">>");
    let is_alone = matches!(before, "" | ",") && matches!(after, "" | ",")
        || matches!(before, "" | "=") && matches!(after, "" | ";");
    match parts {
        [[_]] => None,
        [block] if block.spelling() == "{" && is_generic_argument => None,
        _ if is_alone || is_path(parts) => None,
        [group] if matches!(group.spelling(), "(" | "[") => None,
        [path @ .., bang, group]
            if bang.spelling() == "!"
                && group.spelling() == "("
                && is_path(path)
                && path.last().is_some_and(|it| it[0].is_free_name()) =>
        {
            None
        }
        _ => Some(Delimiter::Parenthesis),
    }
}
