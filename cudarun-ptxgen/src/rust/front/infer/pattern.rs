//! Patterns, and the variables that they bind.

use super::Checker;
use crate::rust::front::ast::{
    Expr, ExprKind, Form, Name, Operator, Pat, PatKind, Path, Root, Space,
};
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::names::{Def, Resolver};
use crate::rust::front::tree::{Local, LocalId, Pattern, PatternKind, TermKind};
use crate::rust::front::ty::{Con, Ty};

/// How a bare name binds: by value, or by a borrow because the pattern has looked through a reference.
type Mode = Option<bool>;

impl Checker<'_> {
    /// Its variables become visible.
    pub(super) fn pattern(&mut self, pat: &Pat, ty: &Ty) -> Pattern {
        let first = self.locals.len();
        self.subpattern(pat, ty, None, first).unwrap_or_else(|error| {
            self.recover(error, pat.pos);
            self.bind_unknown(pat, first);
            Pattern { kind: PatternKind::Wild, ty: ty.clone() }
        })
    }

    /// After an error, so that the uses of its variables are no further ones.
    fn bind_unknown(&mut self, pat: &Pat, first: LocalId) {
        if let PatKind::Name { name, .. } = &pat.kind
            && self.locals[first..].iter().all(|local| local.name != *name)
        {
            let ty = self.table.fresh();
            self.new_local(name, pat.pos, ty, false);
        }
        pat.parts().into_iter().for_each(|part| self.bind_unknown(part, first));
    }

    fn is_constant(&self, name: &Name) -> bool {
        if name.starts_with('#') {
            return false;
        }
        // rustc confirms a constant as a path, and a new variable as a pattern.
        match Resolver::new(self.items).lexical(self.env.scope, name, Space::Values) {
            Some(Def::Variant(id, variant)) => {
                self.items.adt(id).ast.variants[variant as usize].form == Form::Unit
            }
            Some(Def::Routine(id)) => self.items.routine(id).ast.is_constant,
            _ => false,
        }
    }

    /// `first` is the whole pattern's first variable.
    fn subpattern(&mut self, pat: &Pat, ty: &Ty, mode: Mode, first: LocalId) -> Result<Pattern> {
        let kind = match &pat.kind {
            PatKind::Wild | PatKind::Rest => PatternKind::Wild,
            PatKind::Name { name, is_mutable, by_ref, inner }
                if *is_mutable
                    || by_ref.is_some()
                    || inner.is_some()
                    || !(self.is_constant(name) || self.is_outside_pattern(name, pat.pos)) =>
            {
                let borrow = by_ref.or(mode.filter(|_| !is_mutable));
                let local = self.bind(
                    name,
                    pat.pos,
                    borrow.map_or(ty.clone(), |it| ty.borrowed(it)),
                    *is_mutable,
                    first,
                )?;
                PatternKind::Bind(
                    local,
                    borrow,
                    inner
                        .as_ref()
                        .map(|inner| self.subpattern(inner, ty, mode, first).map(Box::new))
                        .transpose()?,
                )
            }
            PatKind::Or(cases) => PatternKind::Or(
                cases
                    .iter()
                    .map(|case| self.subpattern(case, ty, mode, first))
                    .collect::<Result<_>>()?,
            ),
            PatKind::Ref(inner) => {
                let (found, pointee) = (self.structure(ty)?, self.table.fresh());
                self.table.expect_equal(
                    &pointee.borrowed(found.con == Con::Ref(true)),
                    &found,
                    pat.pos,
                )?;
                PatternKind::Deref(Box::new(self.subpattern(inner, &pointee, None, first)?))
            }
            PatKind::Unsupported(why) => return Err(Error::new(pat.pos, why)),
            _ => match self.structure(ty)? {
                ty @ Ty { con: Con::Ref(is_mutable), .. } if !self.is_compared_whole(pat, &ty) => {
                    PatternKind::Deref(Box::new(self.subpattern(
                        pat,
                        &ty.args()[0],
                        Some(is_mutable && mode != Some(false)),
                        first,
                    )?))
                }
                ty => {
                    let marked = self.literals.len();
                    let kind =
                        self.shape(pat, &ty, mode, first).map_err(|error| error.or_at(pat.pos))?;
                    self.pattern_literals.extend(self.literals.drain(marked..));
                    kind
                }
            },
        };
        Ok(Pattern { kind, ty: ty.clone() })
    }

    /// A literal or a constant cannot be a `str` or a slice, so it stands for the `reference` to one.
    fn is_compared_whole(&self, pat: &Pat, reference: &Ty) -> bool {
        matches!(pat.kind, PatKind::Value(_) | PatKind::Name { .. })
            && matches!(self.table.shallow(&reference.args()[0]).con, Con::Str | Con::Slice)
    }

    fn bind(
        &mut self,
        name: &Name,
        pos: Pos,
        ty: Ty,
        is_mutable: bool,
        first: LocalId,
    ) -> Result<LocalId> {
        // Each side of a `|` binds the same variable.
        if let Some(local) =
            (first..self.locals.len()).find(|&local| self.locals[local].name == *name)
        {
            self.locals[local].needs_memory = true;
            return self
                .table
                .expect_equal(&ty, &self.locals[local].ty.clone(), pos)
                .map(|()| local);
        }
        Ok(self.new_local(name, pos, ty, is_mutable))
    }

    fn new_local(&mut self, name: &Name, pos: Pos, ty: Ty, needs_memory: bool) -> LocalId {
        let (name, scope) = (name.clone(), self.env.scope);
        self.locals.push(Local { name, pos, ty, scope, needs_memory, uses: Vec::new() });
        self.visible.push(self.locals.len() - 1);
        self.locals.len() - 1
    }

    /// A pattern that takes apart or tests something other than a reference.
    fn shape(&mut self, pat: &Pat, ty: &Ty, mode: Mode, first: LocalId) -> Result<PatternKind> {
        let (variant, fields): (u32, Vec<(Name, &Pat)>) = match &pat.kind {
            PatKind::Name { name, .. } => {
                return self.equal_to(
                    &Expr {
                        kind: ExprKind::Path(Path::new(Root::Here, &[name], pat.pos)),
                        pos: pat.pos,
                    },
                    ty,
                );
            }
            PatKind::Value(value) => return self.equal_to(value, ty),
            PatKind::Range { start, end, is_inclusive } => {
                let ends = [
                    (Operator::Ge, start),
                    (if *is_inclusive { Operator::Le } else { Operator::Lt }, end),
                ];
                let tests = ends.into_iter().filter_map(|(op, end)| {
                    Some(self.coerced(end.as_ref()?, ty).map(|end| (op, end)))
                });
                return tests.collect::<Result<_>>().map(PatternKind::Compare);
            }
            PatKind::Slice(parts) => return self.slice(parts, ty, mode, first),
            PatKind::Struct(path, fields) => (
                self.named(path, ty, Space::Types)?,
                fields.iter().map(|(name, field)| (name.clone(), field)).collect(),
            ),
            PatKind::Tuple(path, parts) => {
                let variant =
                    path.as_ref().map_or(Ok(0), |path| self.named(path, ty, Space::Values))?;
                if self.table.is_unknown(ty) {
                    let tuple = Ty::new(Con::Tuple, self.table.fresh_list(parts.len()));
                    self.table.expect_equal(&tuple, ty, pat.pos)?;
                }
                let count = match self.table.shallow(ty) {
                    Ty { con: Con::Adt(id), .. } if path.is_some() => {
                        self.items.adt(id).ast.variants[variant as usize].fields.len()
                    }
                    ty => ty.args().len(),
                };
                let rest = parts
                    .iter()
                    .position(|part| matches!(part.kind, PatKind::Rest))
                    .unwrap_or(parts.len());
                let number = |index: usize| {
                    if index < rest { index } else { (index + count).wrapping_sub(parts.len()) }
                };
                (
                    variant,
                    parts
                        .iter()
                        .enumerate()
                        .filter(|(index, _)| *index != rest)
                        .map(|(index, part)| (number(index).to_string().into(), part))
                        .collect(),
                )
            }
            _ => return Ok(PatternKind::Wild),
        };
        let ty = self.table.shallow(ty);
        let fields = fields.into_iter().map(|(name, field)| {
            let (index, ty) = self.field_of(&ty, variant, &name, field.pos)?;
            Ok((index, self.subpattern(field, &ty, mode, first)?))
        });
        Ok(PatternKind::Fields(variant, fields.collect::<Result<_>>()?))
    }

    fn named(&mut self, path: &Path, ty: &Ty, space: Space) -> Result<u32> {
        let (named, variant) = self.variant(path, space)?;
        self.table.expect_equal(&named, ty, path.pos).map(|()| variant)
    }

    fn equal_to(&mut self, value: &Expr, ty: &Ty) -> Result<PatternKind> {
        let term = self.coerced(value, ty)?;
        Ok(match term.kind {
            TermKind::Build(variant, ..) => PatternKind::Fields(variant, Vec::new()),
            _ => PatternKind::Compare(vec![(Operator::Eq, term)]),
        })
    }

    fn slice(&mut self, parts: &[Pat], ty: &Ty, mode: Mode, first: LocalId) -> Result<PatternKind> {
        let is_rest = |part: &Pat| match &part.kind {
            PatKind::Name { inner: Some(inner), .. } => matches!(inner.kind, PatKind::Rest),
            kind => matches!(kind, PatKind::Rest),
        };
        let (rest, element) = (parts.iter().position(is_rest), self.table.fresh());
        let array = |len: u64| Ty::new(Con::Array, vec![element.clone(), Con::Value(len).into()]);
        let (whole, middle) =
            match (ty.con, rest, ty.args().get(1).map(|len| self.table.shallow(len).con)) {
                (Con::Slice, ..) => (Ty::new(Con::Slice, vec![element.clone()]), ty.clone()),
                (_, None, _) => (array(parts.len() as u64), Ty::UNIT),
                (Con::Array, _, Some(Con::Value(len))) if len + 1 >= parts.len() as u64 => {
                    (array(len), array(len + 1 - parts.len() as u64))
                }
                _ => return Err(Error::ill_typed(Pos::NONE, "the array's length is not known")),
            };
        self.table.expect_equal(&whole, ty, Pos::NONE)?;
        let each = parts.iter().enumerate().map(|(index, part)| {
            self.subpattern(part, if Some(index) == rest { &middle } else { &element }, mode, first)
        });
        let mut before = each.collect::<Result<Vec<_>>>()?;
        let after = before.split_off(rest.map_or(parts.len(), |at| at + 1));
        let middle = rest.and_then(|_| before.pop());
        Ok(PatternKind::Slice(before, middle.map(Box::new), after))
    }
}
