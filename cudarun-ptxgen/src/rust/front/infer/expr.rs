//! Expressions that make and take apart values.

use super::Checker;

use super::table::Range;
use crate::rust::front::ast::{Expr, ExprKind, Field, Literal, Name, Operator, Path, Space, Type};
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::evidence::{FieldUse, Finding};
use crate::rust::front::tree::{Term, TermKind};
use crate::rust::front::ty::{Con, Predicate, Ty};

pub(super) type Typed = Result<(TermKind, Ty)>;

const DEREF_OUTSIDE: &str = "if it has a `Deref`, move that impl into the `#[kernels]` module";

impl Checker<'_> {
    /// `hint` is the type that the context would like, which need not be the one that it gets.
    pub(super) fn expr(&mut self, expr: &Expr, hint: Option<&Ty>) -> Term {
        let (scope, targets) = (self.env.scope, self.targets.len());
        match self.kind(expr, hint) {
            Ok((kind, ty)) => {
                self.diverges |= ty.con == Con::Never;
                Term { kind, ty, pos: expr.pos }
            }
            Err(error) => {
                self.env.scope = scope;
                self.targets.truncate(targets);
                self.failed(error, expr.pos)
            }
        }
    }

    pub(super) fn failed(&mut self, error: Error, pos: Pos) -> Term {
        Term { kind: TermKind::Failed, ty: self.recover(error, pos), pos }
    }

    // Each arm is one call, which keeps this frame small, as it is on the stack at every level.
    fn kind(&mut self, expr: &Expr, hint: Option<&Ty>) -> Typed {
        let pos = expr.pos;
        match &expr.kind {
            ExprKind::Literal(literal, mark) => Ok(self.literal(literal, *mark, hint)),
            ExprKind::Path(path) => self.path(path),
            ExprKind::Tuple(parts) => self.tuple(parts, hint),
            ExprKind::Array(elements) => self.array(elements, hint),
            ExprKind::Repeat(element, len) => self.repeat(element, len, hint),
            ExprKind::Struct(path, fields, base) => {
                self.struct_literal(path, fields, base.as_deref(), hint)
            }
            ExprKind::Field(base, name) => self.field(base, name),
            ExprKind::Index(base, index, brackets) => self.index(base, index, *brackets),
            ExprKind::Deref(pointer) => self.deref(pointer),
            ExprKind::Borrow(is_mutable, place) => self.address(*is_mutable, place, hint),
            ExprKind::Cast(operand, ty) => self.cast(operand, ty),
            ExprKind::Unary(op, operand) => self.unary(*op, operand, hint, pos),
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right, pos),
            ExprKind::And(left, right) => self.logical(TermKind::And, left, right),
            ExprKind::Or(left, right) => self.logical(TermKind::Or, left, right),
            ExprKind::Assign(op, place, value) => self.assign(*op, place, value, pos),
            ExprKind::Call(callee, args) => self.call(callee, args, hint, pos),
            ExprKind::Method(method, at, args) => self.method_call(method, *at, args, hint),
            ExprKind::Closure(closure) => self.closure(closure, hint),
            ExprKind::Block(block) => self.block(block, hint, pos),
            ExprKind::If(condition, then, other) => {
                self.branch(condition, then, other.as_deref(), hint)
            }
            ExprKind::Let(pat, subject) => self.condition(pat, subject),
            ExprKind::Match(subject, arms) => {
                let subject = self.expr(subject, None);
                self.arms(subject, arms, hint)
            }
            ExprKind::Try(subject, arms) => self.question(subject, arms, hint),
            ExprKind::Loop(label, body) => self.repetition(label, body, hint),
            ExprKind::Break(label, value) => self.leave(label, value.as_deref()),
            ExprKind::Continue(label) => {
                self.target(label).map(|at| (TermKind::Continue(self.targets[at].id), Ty::NEVER))
            }
            ExprKind::Return(value) => self.give_back(value.as_deref()),
            ExprKind::Report(report, args) => {
                let ty = if report.is_panic { Ty::NEVER } else { Ty::UNIT };
                Ok((TermKind::Report(report.clone(), self.each(args)), ty))
            }
            ExprKind::Asm(asm, args) => Ok((TermKind::Asm(asm.clone(), self.each(args)), Ty::UNIT)),
            ExprKind::Unsupported(why) => Err(Error::new(pos, why)),
        }
    }

    pub(super) fn each(&mut self, exprs: &[Expr]) -> Vec<Term> {
        exprs.iter().map(|expr| self.expr(expr, None)).collect()
    }

    fn literal(
        &mut self,
        literal: &Literal,
        mark: Option<Pos>,
        hint: Option<&Ty>,
    ) -> (TermKind, Ty) {
        let mut open = |range| match hint.map(|hint| self.table.shallow(hint)) {
            Some(hint) if hint.prim().is_some() && self.table.class(&hint) == range => hint,
            _ => self.table.var(range),
        };
        let ty = match literal {
            Literal::Int(_, Some(prim)) | Literal::Float(_, Some(prim)) => Ty::of(*prim),
            Literal::Int(..) => open(Range::Int),
            Literal::Float(..) => open(Range::Float),
            Literal::Bool(_) => Ty::BOOL,
            Literal::Text(_) => Ty::from(Con::Str).borrowed(false),
        };
        self.literals.extend(mark.map(|mark| (mark, ty.clone())));
        (TermKind::Literal(literal.clone()), ty)
    }

    /// The hint's arguments, if it has one of these constructors.
    fn parts(&self, hint: Option<&Ty>, cons: &[Con]) -> Vec<Ty> {
        hint.map(|hint| self.table.shallow(hint))
            .filter(|hint| cons.contains(&hint.con))
            .map_or(Vec::new(), |hint| hint.args().to_vec())
    }

    fn tuple(&mut self, parts: &[Expr], hint: Option<&Ty>) -> Typed {
        let hints = self.parts(hint, &[Con::Tuple]);
        let parts = parts
            .iter()
            .enumerate()
            .map(|(index, part)| {
                let ty = self.meeting(hints.get(index));
                let term = self.expr(part, hints.get(index).or(Some(&ty)));
                Ok((index, self.coerce(term, &ty)?))
            })
            .collect::<Result<Vec<_>>>()?;
        let ty = Ty::new(Con::Tuple, parts.iter().map(|(_, part)| part.ty.clone()).collect());
        Ok((TermKind::Build(0, parts, None), ty))
    }

    fn element(&mut self, hint: Option<&Ty>) -> Ty {
        self.meeting(self.parts(hint, &[Con::Array, Con::Slice]).first())
    }

    fn array(&mut self, elements: &[Expr], hint: Option<&Ty>) -> Typed {
        let (mut ty, mut terms) = (self.element(hint), Vec::<(usize, Term)>::new());
        for (index, element) in elements.iter().enumerate() {
            let term = self.expr(element, Some(&ty));
            let term = self.meet(term, &mut ty, terms.iter_mut().map(|(_, term)| term))?;
            terms.push((index, term));
        }
        Ok((
            TermKind::Build(0, terms, None),
            Ty::new(Con::Array, vec![ty, Con::Value(elements.len() as u64).into()]),
        ))
    }

    fn repeat(&mut self, element: &Expr, len: &Type, hint: Option<&Ty>) -> Typed {
        let ty = self.element(hint);
        let len = self.adopt(&self.types.constant(&self.env, len, Ty::USIZE)?, len.pos)?;
        Ok((
            TermKind::Repeat(Box::new(self.coerced(element, &ty)?)),
            Ty::new(Con::Array, vec![ty, len]),
        ))
    }

    /// The number of a field of a struct, a variant or a tuple. rustc passes over a private one, for one that a
    /// `Deref` leads to.
    fn find_field(&self, ty: &Ty, variant: u32, name: &Name) -> Option<usize> {
        match ty.con {
            Con::Tuple => name.parse().ok().filter(|index| *index < ty.args().len()),
            Con::Adt(id) => {
                let (items, adt) = (self.items, self.items.adt(id));
                let is_it = |it: &Field| {
                    it.name == *name
                        && items.is_visible(items.reach(adt.scope, &it.visibility), self.env.scope)
                };
                adt.ast.variants.get(variant as usize)?.fields.iter().position(is_it)
            }
            _ => None,
        }
    }

    /// Its number and its type.
    pub(super) fn field_of(
        &mut self,
        ty: &Ty,
        variant: u32,
        name: &Name,
        pos: Pos,
    ) -> Result<(usize, Ty)> {
        match (self.find_field(ty, variant, name), ty.con) {
            (Some(index), Con::Adt(id)) => {
                let field = self.types.fields(id)?[variant as usize][index].substitute(ty.args());
                Ok((index, self.table.normalize(&field, pos)?))
            }
            (Some(index), _) => Ok((index, ty.args()[index].clone())),
            (None, _) => {
                let message = format!(
                    "a kernel knows no field `{name}` of `{}`\nhelp: {DEREF_OUTSIDE}",
                    self.show(ty)
                );
                Err(self.error_about(ty, pos, message))
            }
        }
    }

    fn struct_literal(
        &mut self,
        path: &Path,
        fields: &[(Name, Expr)],
        base: Option<&Expr>,
        hint: Option<&Ty>,
    ) -> Typed {
        let (ty, variant) = self.variant(path, Space::Types)?;
        // As in a call, a bare variable is not passed down.
        for (own, hint) in ty.args().iter().zip(self.parts(hint, &[ty.con])) {
            if !self.table.is_unknown(&hint) {
                self.table.try_unify(own, &hint);
            }
        }
        let fields = fields
            .iter()
            .map(|(name, value)| {
                let (index, field) = self.field_of(&ty, variant, name, value.pos)?;
                Ok((index, self.coerced(value, &field)?))
            })
            .collect::<Result<_>>()?;
        let base = base.map(|base| self.coerced(base, &ty)).transpose()?;
        Ok((TermKind::Build(variant, fields, base.map(Box::new)), ty))
    }

    fn field(&mut self, base: &Expr, name: &Name) -> Typed {
        let base = self.expr(base, None);
        let (base, _) = self.autoderef(base, |this, ty| {
            let is_enum = matches!(ty.con, Con::Adt(id) if this.items.adt(id).ast.is_enum);
            !is_enum && this.find_field(ty, 0, name).is_some()
        })?;
        let (index, ty) = self.field_of(&base.ty, 0, name, Pos::NONE)?;
        if let Con::Adt(of) = base.ty.con {
            let (adt, scope) = (self.items.adt(of), self.env.scope);
            if self.items.is_in_doubt(
                adt.scope,
                &adt.ast.variants[0].fields[index].visibility,
                scope,
            ) {
                self.evidence.fields.push(FieldUse { of, index, pos: base.pos, scope });
            }
        }
        Ok((TermKind::Field(Box::new(base), index), ty))
    }

    fn index(&mut self, base: &Expr, index: &Expr, pos: Pos) -> Typed {
        let (base, index) = (self.expr(base, None), self.expr(index, None));
        let (of, key) = (self.items.known_trait("Index")?, self.structure(&index.ty)?);
        let mut is_overloaded = false;
        let (base, derefs) = self.autoderef(base, |this, ty| {
            let is_found = matches!(ty.con, Con::Array | Con::Slice) || this.may_have(ty, "Index");
            is_overloaded |= !is_found && !matches!(ty.con, Con::Ref(_));
            is_found
        })?;
        let is_sequence = matches!(base.ty.con, Con::Array | Con::Slice);
        let is_element = is_sequence && self.table.try_unify(&key, &Ty::USIZE);
        // Only `core` could index a reference to a sequence by one of its own types.
        let is_standard = is_element || is_sequence && self.items.known_name(&key).is_some();
        if derefs > 0 && (is_overloaded || !is_standard) {
            self.find(pos, Finding::Index(derefs));
        }
        if is_element {
            let element = base.ty.args()[0].clone();
            return Ok((TermKind::Index(Box::new(base), Box::new(index), pos), element));
        }
        let output = self.table.fresh();
        let predicate = Predicate::new(of, vec![base.ty.clone(), key]);
        self.table.want(predicate.giving(output.clone()), pos)?;
        Ok((TermKind::Index(Box::new(base), Box::new(index), pos), output))
    }

    fn deref(&mut self, pointer: &Expr) -> Typed {
        let pointer = self.expr(pointer, None);
        let ty = self.structure(&pointer.ty)?;
        let target = match ty.con {
            Con::Ref(_) | Con::Pointer(_) => Some(ty.args()[0].clone()),
            _ => self.target_of(&ty, 0, pointer.pos)?,
        };
        target.map(|target| (TermKind::Deref(Box::new(pointer)), target)).ok_or_else(|| {
            let message =
                format!("a kernel cannot apply `*` to `{}`\nhelp: {DEREF_OUTSIDE}", self.show(&ty));
            self.error_about(&ty, Pos::NONE, message)
        })
    }

    fn address(&mut self, is_mutable: bool, place: &Expr, hint: Option<&Ty>) -> Typed {
        let hints = self.parts(hint, &[Con::Ref(false), Con::Ref(true)]);
        // `&if c { a } else { b }` may be one reference more than the hint has.
        let takes_hint = matches!(
            place.kind,
            ExprKind::Array(_)
                | ExprKind::Repeat(..)
                | ExprKind::Closure(_)
                | ExprKind::Tuple(_)
                | ExprKind::Call(..)
                | ExprKind::Method(..)
                | ExprKind::Borrow(..)
        );
        let place = self.expr(place, hints.first().filter(|_| takes_hint));
        let borrow = place.borrowed(is_mutable);
        Ok((borrow.kind, borrow.ty))
    }

    fn cast(&mut self, operand: &Expr, ty: &Type) -> Typed {
        let (to, mut inner) = (self.written(ty), operand);
        if matches!(to.con, Con::Ref(_) | Con::FunctionPointer) {
            let term = self.expr(operand, (to.con == Con::FunctionPointer).then_some(&to));
            let term = Box::new(self.coerce(term, &to)?);
            return Ok((TermKind::Cast(term), to));
        }
        // The target is a hint for a literal, and for nothing else: `(1 + 2) as u8` adds `i32`s.
        loop {
            inner = match &inner.kind {
                ExprKind::Unary(Operator::Neg | Operator::Not, operand) => operand,
                ExprKind::Block(block) if block.label.is_none() && block.tail.is_some() => {
                    block.tail.as_ref().unwrap_or(inner)
                }
                _ => break,
            };
        }
        let mut term = self.expr(operand, None);
        if let Con::Pointer(is_mutable) = to.con {
            term = self.reborrowed(term, is_mutable);
            let from = self.table.shallow(&term.ty);
            if matches!(inner.kind, ExprKind::Literal(..)) {
                self.table.try_unify(&from, &Ty::USIZE);
            }
            // A reference keeps its pointee, unless that is an array.
            if matches!(from.con, Con::Ref(_))
                && self.table.shallow(&from.args()[0]).con != Con::Array
            {
                self.table.try_unify(&from.args()[0], &to.args()[0]);
            }
        }
        if matches!(inner.kind, ExprKind::Literal(..)) && self.table.shallow(&to).prim().is_some() {
            self.table.try_unify(&term.ty, &to);
        }
        self.casts.push((self.table.shallow(&term.ty), to.clone()));
        Ok((TermKind::Cast(Box::new(term)), to))
    }
}
