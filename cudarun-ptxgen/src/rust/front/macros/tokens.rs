//! The user's tokens as a flat list, on which macros are matched and transcribed.
//!
//! rustc knows two things about a token that `proc_macro` cannot hold: the expansion that a name comes from, and the
//! kind of fragment that some tokens were matched as. While code is in `syn`'s tree, the first is spelt as a suffix
//! of the name, and the second as a tag in an invisible group. [`finished`] takes both out.

use std::rc::Rc;

use proc_macro2::{Delimiter, Group, Ident, Literal, Punct, Spacing, Span, TokenStream, TokenTree};

use super::fragment;
use super::rules::{Fragment, Source};

const CONTEXT: &str = "__cudarun_context_";
const TAG: &str = "__cudarun_fragment_";

/// What stands for `$` in the source that a module exports, since a `macro_rules!` carries that.
pub const DOLLAR: &str = "__cudarun_dollar";

const OPERATORS: [&str; 25] = [
    "::", "->", "=>", "==", "!=", "<=", ">=", "<-", "<<", ">>", "&&", "||", "+=", "-=", "*=", "/=",
    "%=", "^=", "&=", "|=", "<<=", ">>=", "..", "...", "..=",
];

const KEYWORDS: [&str; 43] = [
    "$crate",
    "_",
    "as",
    "async",
    "await",
    "break",
    "const",
    "continue",
    "crate",
    "dyn",
    "else",
    "enum",
    "extern",
    "false",
    "fn",
    "for",
    "if",
    "impl",
    "in",
    "let",
    "loop",
    "macro_rules",
    "match",
    "mod",
    "move",
    "mut",
    "pub",
    "ref",
    "return",
    "Self",
    "self",
    "static",
    "struct",
    "super",
    "trait",
    "true",
    "try",
    "type",
    "unsafe",
    "use",
    "where",
    "while",
    "yield",
];

/// The expansion that a token comes from: an index into a list of them. The user's own tokens have 0.
pub type Context = usize;

#[derive(Clone)]
pub struct Token {
    pub kind: Kind,
    pub text: Rc<str>,
    pub span: Span,
    pub context: Context,
}

#[derive(Clone)]
pub enum Kind {
    Name(Ident),
    Lifetime(Ident),
    Literal(Literal),
    Operator,
    /// An operator that starts with `>`. The next token has the rest of it, since a type may end after the `>`.
    Glued,
    Open(Delimiter),
    /// Opens a fragment, which later macros see only as a whole.
    Opaque(Fragment),
    Close,
}

/// What tokens are written for.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// `syn`: names have their contexts.
    Tree,
    /// Another macro: fragments have their tags too.
    Arguments,
    /// rustc.
    Finished,
}

impl Token {
    pub fn new(kind: Kind, text: &str, span: Span) -> Self {
        Self { kind, text: text.into(), span, context: 0 }
    }

    pub fn name(text: &str, span: Span) -> Self {
        Self::new(Kind::Name(identifier(text, span)), text, span)
    }

    pub fn opaque(kind: Fragment, span: Span) -> Self {
        Self::new(Kind::Opaque(kind), "«", span)
    }

    pub fn close(span: Span) -> Self {
        Self::new(Kind::Close, ")", span)
    }

    /// How it changes the number of open groups.
    pub fn nesting(&self) -> isize {
        match self.kind {
            Kind::Open(_) | Kind::Opaque(_) => 1,
            Kind::Close => -1,
            _ => 0,
        }
    }

    /// Whether it is a name and no keyword.
    pub fn is_free_name(&self) -> bool {
        matches!(self.kind, Kind::Name(_)) && !KEYWORDS.contains(&&*self.text)
    }

    pub fn is_string(&self) -> bool {
        matches!(self.kind, Kind::Literal(_)) && self.text.starts_with(['"', 'r'])
    }
}

fn identifier(text: &str, span: Span) -> Ident {
    match text.strip_prefix("r#") {
        Some(raw) => Ident::new_raw(raw, span),
        None => Ident::new(text, span),
    }
}

fn split_context(text: &str) -> (&str, Context) {
    let parts = text.rsplit_once(CONTEXT);
    parts.and_then(|(text, number)| Some((text, number.parse().ok()?))).unwrap_or((text, 0))
}

/// A name in `syn`'s tree, with no `r#`, and its context.
pub fn name_and_context(ident: &Ident) -> (String, Context) {
    let text = ident.to_string();
    let (name, context) = split_context(&text);
    (name.trim_start_matches("r#").into(), context)
}

pub fn name(ident: &Ident) -> String {
    name_and_context(ident).0
}

/// The context of a string in `syn`'s tree, which is that of the variables that it formats.
pub fn context_of(text: &syn::LitStr) -> Context {
    split_context(text.suffix()).1
}

fn literal(text: &str, span: Span) -> Literal {
    let mut literal: Literal = text.parse().expect("a string with or without a suffix");
    literal.set_span(span);
    literal
}

pub fn group(delimiter: Delimiter, tokens: TokenStream, span: Span) -> TokenTree {
    let mut group = Group::new(delimiter, tokens);
    group.set_span(span);
    group.into()
}

fn tag(group: &Group) -> Option<Fragment> {
    (group.delimiter() == Delimiter::None).then_some(())?;
    let TokenTree::Ident(first) = group.stream().into_iter().next()? else { return None };
    Fragment::named(first.to_string().strip_prefix(TAG)?)
}

pub fn read(stream: TokenStream) -> Vec<Token> {
    let mut tokens = Vec::new();
    read_into(stream.into_iter(), &mut tokens);
    tokens
}

fn read_into(trees: impl Iterator<Item = TokenTree>, tokens: &mut Vec<Token>) {
    let mut is_joint = false;
    for tree in trees {
        let (span, follows) = (tree.span(), is_joint);
        is_joint = matches!(&tree, TokenTree::Punct(it) if it.spacing() == Spacing::Joint);
        match tree {
            TokenTree::Punct(punct) => {
                let own = Token::new(Kind::Operator, &punct.to_string(), span);
                if follows { glue(tokens, own) } else { tokens.push(own) }
            }
            TokenTree::Ident(ident) => {
                let whole = ident.to_string();
                let (text, context) = split_context(&whole);
                let ident = if context == 0 { ident } else { identifier(text, span) };
                match tokens.last_mut().filter(|_| follows) {
                    Some(last) if &*last.text == "'" => {
                        let text = format!("'{text}").into();
                        *last = Token { kind: Kind::Lifetime(ident), text, span, context };
                    }
                    _ if text == DOLLAR => tokens.push(Token::new(Kind::Operator, "$", span)),
                    _ => {
                        tokens.push(Token { context, ..Token::new(Kind::Name(ident), text, span) })
                    }
                }
            }
            TokenTree::Literal(written) => {
                let whole = written.to_string();
                let (text, context) = split_context(&whole);
                let kind = Kind::Literal(if context == 0 { written } else { literal(text, span) });
                tokens.push(Token { context, ..Token::new(kind, text, span) });
            }
            TokenTree::Group(group) => {
                let (start, kind) = (tokens.len(), tag(&group));
                let bracket = match group.delimiter() {
                    Delimiter::Parenthesis => "(",
                    Delimiter::Bracket => "[",
                    Delimiter::Brace => "{",
                    Delimiter::None => "«",
                };
                let open = kind.map_or(Kind::Open(group.delimiter()), Kind::Opaque);
                tokens.push(Token::new(open, bracket, span));
                read_into(group.stream().into_iter().skip(usize::from(kind.is_some())), tokens);
                // A lifetime from one of rustc's macros is a plain token.
                match &tokens[start + 1..] {
                    [Token { kind: Kind::Lifetime(_), .. }] if bracket == "«" => {
                        tokens.remove(start);
                    }
                    _ => tokens.push(Token::close(span)),
                }
            }
        }
    }
}

/// Adds a character to the operator that `tokens` end in, if that makes another, and otherwise after it.
fn glue(tokens: &mut Vec<Token>, next: Token) {
    let glued = tokens.iter().rev().skip(1).take_while(|it| matches!(it.kind, Kind::Glued)).count();
    let start = tokens.len() - 1 - glued;
    let whole = format!("{}{}", tokens[start].text, next.text);
    if !OPERATORS.contains(&&*whole) {
        return tokens.push(next);
    }
    if !whole.starts_with('>') {
        tokens[start].text = whole.into();
        return;
    }
    for (at, token) in tokens[start..].iter_mut().enumerate() {
        (token.kind, token.text) = (Kind::Glued, whole[at..].into());
    }
    tokens.push(next);
}

/// Each token or whole group.
pub fn trees(mut tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    std::iter::from_fn(move || {
        let tree;
        (tree, tokens) = tokens.split_token();
        (!tree.is_empty()).then_some(tree)
    })
}

pub fn write(tokens: &[Token], form: Form) -> TokenStream {
    let (trees, mut output): (Vec<_>, _) = (trees(tokens).collect(), Vec::new());
    (0..trees.len()).for_each(|at| write_tree(&trees, at, form, &mut output));
    output.into_iter().collect()
}

/// How one of `trees` is written depends on those around it.
pub fn write_tree(trees: &[&[Token]], at: usize, form: Form, output: &mut Vec<TokenTree>) {
    let (token, inside) = (&trees[at][0], trees[at].inside().unwrap_or_default());
    let back = |steps: usize| at.checked_sub(steps).map_or("", |at| trees[at].spelling());
    let after = trees.get(at + 1).map_or("", |it| it.spelling());
    let has_context = token.context != 0 && form != Form::Finished;
    let with_context = |text: &str| format!("{text}{CONTEXT}{}", token.context);
    let punct = |character, spacing| {
        let mut punct = Punct::new(character, spacing);
        punct.set_span(token.span);
        TokenTree::from(punct)
    };
    match &token.kind {
        Kind::Name(ident) => {
            let is_keyword_here = match &*token.text {
                "raw" => matches!(after, "const" | "mut"),
                "safe" => matches!(after, "fn" | "static"),
                "union" => trees.get(at + 1).is_some_and(|it| it[0].is_free_name()),
                _ => false,
            };
            let is_marked = has_context
                && token.is_free_name()
                && (form == Form::Arguments || !is_keyword_here);
            output.push(match is_marked {
                true => identifier(&with_context(&token.text), token.span).into(),
                false => ident.clone().into(),
            });
        }
        Kind::Lifetime(ident) => {
            let ident = match has_context && !KEYWORDS.contains(&&token.text[1..]) {
                true => identifier(&with_context(&token.text[1..]), token.span),
                false => ident.clone(),
            };
            output.extend([punct('\'', Spacing::Joint), ident.into()]);
        }
        Kind::Literal(_) if has_context && token.is_string() && token.text.contains('{') => {
            output.push(literal(&with_context(&token.text), token.span).into());
        }
        Kind::Literal(literal) => output.push(literal.clone().into()),
        Kind::Operator | Kind::Glued => {
            output.extend(token.text.char_indices().map(|(at, character)| {
                punct(
                    character,
                    if at + 1 < token.text.len() { Spacing::Joint } else { Spacing::Alone },
                )
            }))
        }
        Kind::Open(delimiter) => {
            let is_attribute = back(1) == "#" || (back(2), back(1)) == ("#", "!");
            let is_call = back(1) == "!"
                && (back(2) == "«" || at >= 2 && trees[at - 2][0].is_free_name())
                || (back(3), back(2)) == ("macro_rules", "!");
            let form = match form {
                Form::Tree if is_attribute => Form::Finished,
                Form::Tree if is_call => Form::Arguments,
                _ => form,
            };
            output.push(group(*delimiter, write(inside, form), token.span));
        }
        Kind::Opaque(kind) if form == Form::Arguments => {
            let tag = Ident::new(&format!("{TAG}{}", kind.name()), token.span);
            let tagged = [TokenTree::from(tag).into(), write(inside, form)].into_iter().collect();
            output.push(group(Delimiter::None, tagged, token.span));
        }
        Kind::Opaque(kind) => {
            output.extend(fragment::kept_whole(*kind, inside, [back(1), after], form));
        }
        Kind::Close => {}
    }
}

/// Tokens from `syn`'s tree as rustc is to see them. Those that need no change keep their spacing.
pub fn finished(stream: TokenStream) -> TokenStream {
    let all: Vec<_> = stream.clone().into_iter().collect();
    if all.iter().any(|tree| matches!(tree, TokenTree::Group(it) if tag(it).is_some())) {
        return write(&read(stream), Form::Finished);
    }
    let each = all.into_iter().map(|tree| match &tree {
        TokenTree::Group(it) => group(it.delimiter(), finished(it.stream()), it.span()),
        TokenTree::Punct(_) => tree,
        _ => match (split_context(&tree.to_string()), &tree) {
            ((_, 0), _) => tree,
            ((text, _), TokenTree::Ident(it)) => identifier(text, it.span()).into(),
            ((text, _), _) => literal(text, tree.span()).into(),
        },
    });
    each.collect()
}

impl Source for [Token] {
    fn split_token(&self) -> (&Self, &Self) {
        let mut depth = 0;
        let last = self.iter().position(|token| {
            depth += token.nesting();
            depth <= 0 && !matches!(token.kind, Kind::Glued)
        });
        self.split_at(last.map_or(self.len(), |last| last + 1))
    }

    fn spelling(&self) -> &str {
        self.first().map_or("", |token| &token.text)
    }

    fn inside(&self) -> Option<&Self> {
        if let [_, inside @ .., Token { kind: Kind::Close, .. }] = self {
            Some(inside)
        } else {
            None
        }
    }

    fn split_dollar(&self) -> Option<(&Self, &Self)> {
        self.iter().position(|token| &*token.text == "$").map(|at| self.split_at(at))
    }

    fn split_fragment(&self, kind: Fragment) -> Option<(&Self, &Self)> {
        fragment::len(kind, self).map(|len| self.split_at(len))
    }
}
