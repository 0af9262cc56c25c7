//! The values of expressions.

use super::drop::Holds;
use super::layout::cell;
use super::place::Place;
use super::{Flow, Lowerer, Stop, Values};
use crate::rust::front::ast::{Literal, Operator};
use crate::rust::front::error::{Error, Pos};
use crate::rust::front::tree::{Term, TermKind};
use crate::rust::front::ty::{Con, Prim, Ty};
use crate::rust::ir::{Kind, Value};

/// The limits on a kernel once its calls are inlined: how deeply its expressions nest, and how many there are.
const MAX_DEPTH: usize = 400;
const MAX_TERMS: usize = 2_000_000;

impl Lowerer<'_> {
    pub(super) fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        let nesting = &self.constants.nesting;
        let depth = nesting.replace(nesting.get() + 1);
        // Once it is too deep, no statement further out is tried either.
        self.work = if depth > MAX_DEPTH { MAX_TERMS + 1 } else { self.work + 1 };
        let outcome = if self.is_too_big() { self.too_big() } else { work(self) };
        nesting.set(depth);
        outcome
    }

    pub(super) fn is_too_big(&self) -> bool {
        self.work > MAX_TERMS
    }

    fn too_big<T>(&self) -> Flow<T> {
        self.fail(format!(
            "with its calls inlined, the kernel nests over {MAX_DEPTH} deep or has over {MAX_TERMS} expressions\n\
             help: turn repeated calls into a loop, or split the kernel"
        ))
    }

    /// Does some work on behalf of `term`.
    pub(super) fn at<T>(
        &mut self,
        term: &Term,
        work: impl FnOnce(&mut Self) -> Flow<T>,
    ) -> Flow<T> {
        let outer = self.pos;
        self.pos = term.pos.or(outer);
        let outcome = self.deeper(work);
        let here = std::mem::replace(&mut self.pos, outer);
        outcome.map_err(|stop| {
            if let Stop::Failed(error) = stop {
                error.or_at(term.pos.or(here)).into()
            } else {
                stop
            }
        })
    }

    pub(super) fn value(&mut self, term: &Term) -> Flow<Values> {
        let scopes = self.start_term(term);
        let outcome = self.at(term, |this| this.compute(term));
        self.drops.scopes.truncate(scopes);
        outcome
    }

    pub(super) fn values(&mut self, terms: &[Term]) -> Flow<Vec<Values>> {
        terms.iter().map(|term| self.operand(term)).collect()
    }

    // Each arm is one call, which keeps this frame small, as it is on the stack at every level.
    fn compute(&mut self, term: &Term) -> Flow<Values> {
        let ty = &self.ty(&term.ty)?;
        self.has_raw_pointers |= matches!(ty.con, Con::Pointer(_)) && !self.frame().is_library;
        match &term.kind {
            TermKind::Local(_) | TermKind::Field(..) | TermKind::Index(..) | TermKind::Deref(_) => {
                self.consume(term, ty)
            }
            TermKind::Literal(literal) => self.literal(literal, ty),
            TermKind::Constant(constant) => self.constant(constant, ty),
            TermKind::Outside(routine, index) => self.outside(*routine, *index, ty),
            TermKind::Function => Ok(Vec::new()),
            TermKind::Build(variant, fields, base) => {
                self.build(ty, *variant, fields, base.as_deref())
            }
            TermKind::Repeat(element) => self.repeated(ty, element),
            TermKind::Borrow(is_mutable, place) => self.borrow(place, *is_mutable, ty),
            TermKind::Unsize(array) => self.unsize(array),
            TermKind::Cast(operand) => self.cast(operand, ty),
            TermKind::Unary(op, operand) => self.unary(*op, operand),
            TermKind::Binary(op, left, right) => self.binary(*op, left, right),
            TermKind::And(..) | TermKind::Or(..) | TermKind::Let(..) => self.truth(term),
            TermKind::Assign(op, place, value) => {
                self.assign(*op, place, value).map(|()| Vec::new())
            }
            TermKind::Call(callee, args, pos) => self.call_term(callee, args, *pos),
            TermKind::CallValue(callee, args, kind) => self.call_value(callee, args, *kind),
            TermKind::Closure => self.closure(ty),
            TermKind::Block(target, steps, tail) => {
                self.statements(ty, *target, steps, tail.as_deref())
            }
            TermKind::If(condition, then, other) => {
                self.branch(ty, condition, then, other.as_deref())
            }
            TermKind::Match(subject, arms) => self.arms(ty, subject, arms),
            TermKind::Loop(target, body) => self.repetition(ty, *target, body),
            TermKind::Break(target, value) => self.escape(Some(*target), value.as_deref()),
            TermKind::Continue(target) => self.go_round(*target),
            TermKind::Return(value) => self.escape(None, value.as_deref()),
            TermKind::Report(report, args) => {
                self.scoped(Holds::Temporaries, None, |this| this.report(report, args))
            }
            TermKind::Asm(asm, args) => self.asm(asm, args),
            TermKind::Failed => Err(Error::ill_typed(term.pos, "this has no type").into()),
        }
    }

    /// `ty` is a pointer for a borrow that becomes one at once.
    fn borrow(&mut self, place: &Term, is_mutable: bool, ty: &Ty) -> Flow<Values> {
        match self.place(place, is_mutable)? {
            Place::Packed(at, _) if matches!(ty.con, Con::Pointer(_)) => Ok(vec![at]),
            place => self.address(place, &ty.args()[0]),
        }
    }

    /// Copies or moves the value of a place.
    fn consume(&mut self, term: &Term, ty: &Ty) -> Flow<Values> {
        let (place, flags) = (self.named_place(term, false)?, self.flags(term)?);
        self.move_out(&flags, ty)?;
        self.read(place, ty)
    }

    fn literal(&mut self, literal: &Literal, ty: &Ty) -> Flow<Values> {
        let prim = ty.prim().unwrap_or(Prim::I32);
        Ok(vec![match literal {
            Literal::Bool(value) => Value::new(cell(prim).ty(), u64::from(*value)),
            Literal::Int(value, _) if prim.is_wide() => return Ok(super::wide::halves(*value)),
            Literal::Int(value, _) => self.narrow(prim, Value::new(cell(prim).ty(), *value as u64)),
            Literal::Float(digits, _) => {
                let bits = if prim == Prim::F32 {
                    digits.parse().map(|it| f32::to_bits(it).into())
                } else {
                    digits.parse().map(f64::to_bits)
                };
                Value::new(
                    cell(prim).ty(),
                    bits.map_err(|error| Error::ill_typed(Pos::NONE, error))?,
                )
            }
            Literal::Text(text) => return Ok(self.text(text)),
        }])
    }

    fn build(
        &mut self,
        ty: &Ty,
        variant: u32,
        fields: &[(usize, Term)],
        base: Option<&Term>,
    ) -> Flow<Values> {
        let mut parts = fields
            .iter()
            .map(|(index, field)| Ok((*index, self.operand(field)?)))
            .collect::<Flow<Vec<_>>>()?;
        if let Some(base) = base {
            let (place, layout) = (self.place(base, false)?, self.layout(ty)?);
            let whole = self.flags(base)?;
            for (index, field) in layout.variants[0]
                .iter()
                .enumerate()
                .filter(|(index, _)| fields.iter().all(|(given, _)| given != index))
            {
                let (place, flags) =
                    (self.field(&place, field), self.field_flags(&whole, ty, 0, index)?);
                self.move_out(&flags, &field.ty)?;
                parts.push((index, self.read(place, &field.ty)?));
            }
        }
        self.assemble(ty, variant, parts)
    }

    /// A value from its fields or elements.
    pub(super) fn assemble(
        &mut self,
        ty: &Ty,
        variant: u32,
        parts: Vec<(usize, Values)>,
    ) -> Flow<Values> {
        let layout = self.layout(ty)?;
        if layout.is_union {
            return self.assemble_union(ty, &parts);
        }
        let tag = layout
            .tags
            .as_ref()
            .map(|tags| Value::new(layout.cells[0].1.ty(), tags[variant as usize]));
        if layout.is_large() {
            let (whole, count) = (self.slot(ty)?, parts.len() as u64);
            if let Some(value) = tag {
                self.push(Kind::Store { cell: layout.cells[0].1, at: whole, value });
            }
            for (index, values) in parts {
                let field = layout.variants.get(variant as usize).map(|fields| &fields[index]);
                let at = self.offset(
                    whole,
                    field.map_or(index as u64 * (layout.size / count), |it| it.offset),
                );
                let part = field.map_or_else(|| &ty.args()[0], |it| &it.ty);
                self.store_aligned((at, layout.align), part, &values)?;
            }
            return Ok(vec![whole]);
        }
        if ty.con == Con::Array {
            return Ok(parts.into_iter().flat_map(|(_, values)| values).collect());
        }
        let mut scalars: Values = tag
            .into_iter()
            .chain(
                layout.cells[usize::from(tag.is_some())..]
                    .iter()
                    .map(|(_, cell)| Value::new(cell.ty(), 0)),
            )
            .collect();
        for (index, values) in parts {
            scalars[layout.variants[variant as usize][index].scalars.clone()]
                .copy_from_slice(&values);
        }
        Ok(scalars)
    }

    fn repeated(&mut self, ty: &Ty, element: &Term) -> Flow<Values> {
        let (values, layout, len) = (self.value(element)?, self.layout(ty)?, self.length(ty)?);
        if len == 0 && self.needs_drop(&ty.args()[0])? {
            return self
                .fail("a kernel cannot repeat a value with a `Drop` no times\nhelp: write `[]`");
        }
        if !layout.is_large() {
            return Ok(values.repeat(len as usize));
        }
        let whole = self.slot(ty)?;
        self.count(len, |this, index| {
            let at = this.element(whole, index, layout.size / len);
            this.store(at, &ty.args()[0], &values)
        })?;
        Ok(vec![whole])
    }

    fn unsize(&mut self, array: &Term) -> Flow<Values> {
        let ty = self.ty(&array.ty)?;
        Ok(vec![self.value(array)?[0], Value::i64(self.length(&ty.args()[0])?)])
    }

    fn cast(&mut self, operand: &Term, to: &Ty) -> Flow<Values> {
        let (values, from) = (self.value(operand)?, self.ty(&operand.ty)?);
        match (from.con, to.con) {
            (Con::Prim(from), Con::Prim(to)) => self.cast_number(from, to, &values),
            (con, Con::FunctionPointer) if con.is_function() => Ok(vec![self.point_to(from, to)]),
            (Con::Adt(id), Con::Prim(to)) if self.items.adt(id).ast.is_enum => {
                self.cast_number(super::layout::tags(self.bodies, id)?.0, to, &values)
            }
            (Con::Ref(_) | Con::Pointer(_) | Con::Prim(_), Con::Pointer(_))
            | (Con::Pointer(_), Con::Prim(_)) => self.cast_pointer(values, &from, to),
            _ if from == *to => Ok(values),
            _ => self.fail(format!(
                "a kernel cannot cast `{}` to `{}`\nhelp: only numbers, fieldless enums and pointers to data have an `as` there",
                self.types.show(&from),
                self.types.show(to)
            )),
        }
    }

    fn unary(&mut self, op: Operator, operand: &Term) -> Flow<Values> {
        let (values, ty) = (self.value(operand)?, self.ty(&operand.ty)?);
        match ty.prim() {
            Some(prim) if prim.is_wide() => self.wide_negation(op, &values),
            Some(prim) => Ok(vec![self.negation(op, prim, values[0])]),
            None => self.call_operator(op, false, vec![ty], vec![values]),
        }
    }

    fn binary(&mut self, op: Operator, left: &Term, right: &Term) -> Flow<Values> {
        let types = vec![self.ty(&left.ty)?, self.ty(&right.ty)?];
        if let (Some(a), Some(b)) = (types[0].prim(), types[1].prim()) {
            let (left, right) = (self.value(left)?, self.value(right)?);
            return self.operate(op, (a, &left), (b, &right));
        }
        let args = [left, right]
            .into_iter()
            .zip(&types)
            .map(|(term, ty)| match op.is_comparison() {
                true => self.place(term, false).and_then(|place| self.address(place, ty)),
                false => self.operand(term),
            })
            .collect::<Flow<_>>()?;
        self.call_operator(op, false, types, args)
    }

    fn assign(&mut self, op: Option<Operator>, target: &Term, source: &Term) -> Flow<()> {
        let types = vec![self.ty(&target.ty)?, self.ty(&source.ty)?];
        // The right side goes first, unless the operator is an impl's, as in generic code it always is.
        let body = self.frame().body.clone();
        let is_machine =
            [target, source].iter().all(|term| body.instantiate(&term.ty, &[]).prim().is_some());
        let early = (op.is_none() || is_machine).then(|| self.operand(source)).transpose()?;
        let place = self.place(target, true)?;
        let mut values = early.map_or_else(|| self.value(source), Ok)?;
        let Some((at, align)) = place.location() else {
            return Err(Error::ill_typed(self.pos, "this cannot be assigned to").into());
        };
        match (op, types[0].prim().zip(types[1].prim())) {
            (None, _) => self.vacate(target, &place, &types[0])?,
            (Some(op), Some((a, b))) => {
                let old = self.read(place, &types[0])?;
                values = self.operate(op, (a, &old), (b, &values))?;
            }
            (Some(op), None) => {
                return self.call_operator(op, true, types, vec![vec![at], values]).map(drop);
            }
        }
        self.store_aligned((at, align), &types[0], &values)
    }
}
