//! Matches the rules of a `macro_rules!`, and transcribes them.
//!
//! It works on any [`Source`]: the user's tokens, which have spans, or the library's text, which is faster to read.

use std::borrow::Borrow;
use std::ops::Range;

/// The most steps that matching one group of a rule may take.
const MAX_STEPS: usize = 4_000_000;

/// A run of tokens.
pub trait Source: ToOwned {
    /// The first token or whole group, and the rest. At the end both are empty.
    fn split_token(&self) -> (&Self, &Self);

    /// The text of one token, or the opening bracket of one group.
    fn spelling(&self) -> &str;

    /// What is between the brackets, if this is one group.
    fn inside(&self) -> Option<&Self>;

    /// What is before the first `$` at any depth, and the rest.
    fn split_dollar(&self) -> Option<(&Self, &Self)>;

    /// The fragment that this starts with, and the rest.
    fn split_fragment(&self, kind: Fragment) -> Option<(&Self, &Self)>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Fragment {
    Block,
    Expr,
    Expr2021,
    Ident,
    Item,
    Lifetime,
    Literal,
    Meta,
    Pat,
    PatParam,
    Path,
    Stmt,
    Tree,
    Type,
    Vis,
}

impl Fragment {
    const ALL: [(Self, &str); 15] = [
        (Self::Ident, "ident"),
        (Self::Tree, "tt"),
        (Self::Type, "ty"),
        (Self::Literal, "literal"),
        (Self::Expr, "expr"),
        (Self::Expr2021, "expr_2021"),
        (Self::Block, "block"),
        (Self::Item, "item"),
        (Self::Lifetime, "lifetime"),
        (Self::Meta, "meta"),
        (Self::Pat, "pat"),
        (Self::PatParam, "pat_param"),
        (Self::Path, "path"),
        (Self::Stmt, "stmt"),
        (Self::Vis, "vis"),
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(_, known)| *known == name).map(|&(kind, _)| kind)
    }

    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|(kind, _)| *kind == self).map_or("", |(_, name)| name)
    }
}

/// What `expr` means changed with edition 2024.
#[derive(Clone, Copy, PartialEq)]
pub enum Edition {
    Before2024,
    Since2024,
}

pub struct Macro<S: Source + ?Sized> {
    rules: Vec<Rule<S>>,
}

struct Rule<S: Source + ?Sized> {
    pattern: Vec<Step>,
    template: Vec<Piece<S>>,
    variables: usize,
}

/// A pattern is a program for a backtracking matcher. A `depth` counts the repetitions around the step.
enum Step {
    Token(String),
    Group(String, Vec<Step>),
    Fragment {
        variable: usize,
        depth: usize,
        kind: Fragment,
    },
    /// A repetition with these variables begins.
    Begin {
        variables: Range<usize>,
        depth: usize,
    },
    /// Goes on, and to this step if that fails.
    OrElse(usize),
    Jump(usize),
}

enum Piece<S: Source + ?Sized> {
    Plain(S::Owned),
    Variable(usize),
    Crate,
    /// With its separator.
    Repeat(Vec<Piece<S>>, Option<S::Owned>),
}

/// What a variable stands for.
enum Value<'t, S: ?Sized> {
    One(Fragment, &'t S),
    List(Vec<Value<'t, S>>),
}

/// A part of an expansion.
pub enum Part<'t, S: ?Sized> {
    Template(&'t S),
    Argument(Fragment, &'t S),
    /// `$crate`
    Crate,
    /// A round of a repetition begins. Text needs a space there.
    Round,
}

/// A call, with the rule that it matches.
pub struct Match<'t, S: Source + ?Sized> {
    pub rule: usize,
    template: &'t [Piece<S>],
    values: Vec<Value<'t, S>>,
}

fn take<'t, S: Source + ?Sized>(source: &mut &'t S) -> &'t S {
    let (token, rest) = source.split_token();
    *source = rest;
    token
}

/// What follows a repetition's parentheses: its separator, and its `*`, `+` or `?`.
fn repetition<'t, S: Source + ?Sized>(source: &mut &'t S) -> (Option<&'t S>, &'t str) {
    let first = take(source);
    match first.spelling() {
        operator @ ("*" | "+" | "?") => (None, operator),
        _ => (Some(first), take(source).spelling()),
    }
}

fn pattern<'t, S: Source + ?Sized>(
    mut source: &'t S,
    depth: usize,
    names: &mut Vec<&'t str>,
    steps: &mut Vec<Step>,
) -> Option<()> {
    loop {
        let token = take(&mut source);
        match (token.spelling(), token.inside()) {
            ("", _) => return Some(()),
            (bracket, Some(inside)) => {
                let mut inner = Vec::new();
                pattern(inside, depth, names, &mut inner)?;
                steps.push(Step::Group(bracket.into(), inner));
            }
            ("$", _) => {
                let next = take(&mut source);
                if next.spelling().is_empty() {
                    steps.push(Step::Token("$".into()));
                    return Some(());
                }
                let Some(inside) = next.inside() else {
                    names.push(next.spelling());
                    take(&mut source);
                    let kind = Fragment::named(take(&mut source).spelling())?;
                    steps.push(Step::Fragment { variable: names.len() - 1, depth, kind });
                    continue;
                };
                let (begin, first, (separator, operator)) =
                    (steps.len(), names.len(), repetition(&mut source));
                let round = begin + 2;
                steps.extend([Step::Jump(round), Step::Jump(round)]);
                pattern(inside, depth + 1, names, steps)?;
                if operator != "?" {
                    steps.push(Step::OrElse(steps.len() + 2 + usize::from(separator.is_some())));
                    steps.extend(separator.map(|it| Step::Token(it.spelling().into())));
                    steps.push(Step::Jump(round));
                }
                steps[begin] = Step::Begin { variables: first..names.len(), depth };
                if operator != "+" {
                    steps[begin + 1] = Step::OrElse(steps.len());
                }
            }
            (text, _) => steps.push(Step::Token(text.into())),
        }
    }
}

fn template<S: Source + ?Sized>(mut source: &S, names: &[&str]) -> Vec<Piece<S>> {
    let mut pieces = Vec::new();
    while let Some((before, mut after)) = source.split_dollar() {
        let dollar = take(&mut after);
        source = after;
        let next = take(&mut source);
        let spelling = next.spelling();
        let variable = names.iter().position(|name| *name == spelling);
        pieces.push(Piece::Plain(before.to_owned()));
        pieces.push(match (next.inside(), variable) {
            (Some(inside), _) => {
                let separator = repetition(&mut source).0;
                Piece::Repeat(template(inside, names), separator.map(ToOwned::to_owned))
            }
            (_, Some(variable)) => Piece::Variable(variable),
            _ if spelling == "crate" => Piece::Crate,
            // It belongs to a macro that this one defines.
            _ => {
                source = after;
                Piece::Plain(dollar.to_owned())
            }
        });
    }
    pieces.push(Piece::Plain(source.to_owned()));
    pieces
}

/// What each variable has been given so far, at which depth.
type Trail<'t, S> = Vec<(usize, usize, Value<'t, S>)>;

/// Whether all of `input` matches. rustc refuses a call that could match in two ways, so the first will do.
fn matches<'t, S: Source + ?Sized>(
    steps: &[Step],
    mut input: &'t S,
    edition: Edition,
    trail: &mut Trail<'t, S>,
) -> bool {
    let (mut at, mut others, mut count) = (0, Vec::new(), 0);
    while count < MAX_STEPS {
        (at, count) = (at + 1, count + 1);
        let goes_on = match steps.get(at - 1) {
            None if input.split_token().0.spelling().is_empty() => return true,
            None => false,
            Some(Step::Token(text)) => take(&mut input).spelling() == text,
            Some(Step::Group(bracket, inner)) => {
                let group = take(&mut input);
                group.spelling() == bracket
                    && group.inside().is_some_and(|it| matches(inner, it, edition, trail))
            }
            Some(&Step::Fragment { variable, depth, kind }) => {
                let kind = match (kind, edition) {
                    (Fragment::Expr, Edition::Before2024) => Fragment::Expr2021,
                    _ => kind,
                };
                input.split_fragment(kind).is_some_and(|(fragment, rest)| {
                    trail.push((variable, depth, Value::One(kind, fragment)));
                    input = rest;
                    true
                })
            }
            Some(Step::Begin { variables, depth }) => {
                trail.extend(variables.clone().map(|it| (it, *depth, Value::List(Vec::new()))));
                true
            }
            Some(&Step::OrElse(other)) => {
                others.push((other, input, trail.len()));
                true
            }
            Some(&Step::Jump(to)) => {
                at = to;
                true
            }
        };
        if !goes_on {
            let Some((other, rest, len)) = others.pop() else { return false };
            (at, input) = (other, rest);
            trail.truncate(len);
        }
    }
    false
}

impl<S: Source + ?Sized> Macro<S> {
    /// From what is between the braces of its definition. `None` if that is malformed.
    pub fn new(mut source: &S) -> Option<Self> {
        let mut rules = Vec::new();
        while let Some(matcher) = take(&mut source).inside() {
            let (mut names, mut steps) = (Vec::new(), Vec::new());
            pattern(matcher, 0, &mut names, &mut steps)?;
            take(&mut source);
            let template = template(take(&mut source).inside()?, &names);
            rules.push(Rule { pattern: steps, template, variables: names.len() });
            take(&mut source);
        }
        Some(Self { rules })
    }

    /// The first rule that `input` matches.
    pub fn rule_for<'t>(&'t self, input: &'t S, edition: Edition) -> Option<Match<'t, S>> {
        self.rules.iter().enumerate().find_map(|(index, rule)| {
            let mut trail = Vec::new();
            matches(&rule.pattern, input, edition, &mut trail).then_some(())?;
            let mut values: Vec<_> = (0..rule.variables).map(|_| Value::List(Vec::new())).collect();
            for (variable, depth, value) in trail {
                values[variable].put(depth, value);
            }
            Some(Match { rule: index, template: &rule.template, values })
        })
    }
}

impl<S: ?Sized> Value<'_, S> {
    /// Adds a round to the last list that is `depth` deep.
    fn put(&mut self, depth: usize, value: Self) {
        match (depth, self) {
            (1, Self::List(list)) => list.push(value),
            (2.., Self::List(list)) => {
                if let Some(last) = list.last_mut() {
                    last.put(depth - 1, value);
                }
            }
            (_, whole) => *whole = value,
        }
    }

    /// Itself in the given round of each repetition around it.
    fn in_rounds(&self, rounds: &[usize]) -> Option<&Self> {
        let (mut value, mut rounds) = (self, rounds);
        while let (Self::List(list), [round, inner @ ..]) = (value, rounds) {
            (value, rounds) = (list.get(*round)?, inner);
        }
        Some(value)
    }
}

impl<S: Source + ?Sized> Match<'_, S> {
    /// Gives each part of the expansion to `write`. `None` if that gives up, or the template is malformed.
    pub fn transcribe(&self, write: &mut dyn FnMut(Part<'_, S>) -> Option<()>) -> Option<()> {
        self.pieces(self.template, &mut Vec::new(), write)
    }

    fn pieces(
        &self,
        pieces: &[Piece<S>],
        rounds: &mut Vec<usize>,
        write: &mut dyn FnMut(Part<'_, S>) -> Option<()>,
    ) -> Option<()> {
        for piece in pieces {
            match piece {
                Piece::Plain(plain) => write(Part::Template(plain.borrow()))?,
                Piece::Crate => write(Part::Crate)?,
                Piece::Variable(variable) => match self.values[*variable].in_rounds(rounds)? {
                    Value::One(kind, fragment) => write(Part::Argument(*kind, fragment))?,
                    Value::List(_) => return None,
                },
                Piece::Repeat(inner, separator) => {
                    for round in 0..self.round_count(inner, rounds)? {
                        if let (Some(separator), 1..) = (separator, round) {
                            write(Part::Template(separator.borrow()))?;
                        }
                        write(Part::Round)?;
                        rounds.push(round);
                        self.pieces(inner, rounds, write)?;
                        rounds.pop();
                    }
                }
            }
        }
        Some(())
    }

    /// How many rounds a repetition of `pieces` has.
    fn round_count(&self, pieces: &[Piece<S>], rounds: &[usize]) -> Option<usize> {
        pieces.iter().find_map(|piece| match piece {
            Piece::Plain(_) | Piece::Crate => None,
            Piece::Repeat(inner, _) => self.round_count(inner, rounds),
            Piece::Variable(variable) => match self.values[*variable].in_rounds(rounds)? {
                Value::List(list) => Some(list.len()),
                Value::One(..) => None,
            },
        })
    }
}
