//! Operators. Whether one is the machine's or an impl's is settled when its types are concrete.

use super::Checker;
use super::expr::Typed;
use super::table::Range;
use crate::rust::front::ast::{Expr, Operator};
use crate::rust::front::error::{Pos, Result};
use crate::rust::front::tree::{Term, TermKind};
use crate::rust::front::ty::{Con, Predicate, Ty};

impl Checker<'_> {
    pub(super) fn unary(
        &mut self,
        op: Operator,
        operand: &Expr,
        hint: Option<&Ty>,
        pos: Pos,
    ) -> Typed {
        let is_literal = matches!(operand.kind, crate::rust::front::ast::ExprKind::Literal(..));
        let operand = self.expr(operand, hint.filter(|_| is_literal));
        let mut ty = self.structure(&operand.ty)?;
        if !self.table.is_scalar(&ty) {
            let predicate =
                Predicate::new(self.items.known_trait(&op.overload(false).0)?, vec![ty]);
            ty = self.table.fresh();
            self.table.want(predicate.giving(ty.clone()), pos)?;
        }
        Ok((TermKind::Unary(op, Box::new(operand)), ty))
    }

    pub(super) fn binary(&mut self, op: Operator, left: &Expr, right: &Expr, pos: Pos) -> Typed {
        let (left, right, ty) = self.operands(op, false, [left, right], pos)?;
        Ok((TermKind::Binary(op, left, right), ty))
    }

    pub(super) fn logical(
        &mut self,
        kind: fn(Box<Term>, Box<Term>) -> TermKind,
        left: &Expr,
        right: &Expr,
    ) -> Typed {
        let left = self.coerced(left, &Ty::BOOL)?;
        let diverges = self.diverges;
        let right = self.coerced(right, &Ty::BOOL)?;
        self.diverges = diverges;
        Ok((kind(Box::new(left), Box::new(right)), Ty::BOOL))
    }

    pub(super) fn assign(
        &mut self,
        op: Option<Operator>,
        place: &Expr,
        value: &Expr,
        pos: Pos,
    ) -> Typed {
        let (place, value) = match op {
            Some(op) => self
                .operands(op, true, [place, value], pos)
                .map(|(place, value, _)| (place, value))?,
            None => {
                let place = self.expr(place, None);
                let value = self.coerced(value, &place.ty)?;
                (Box::new(place), Box::new(value))
            }
        };
        Ok((TermKind::Assign(op, place, value), Ty::UNIT))
    }

    /// A number behind at most one reference.
    pub(super) fn scalar(&self, ty: &Ty) -> Option<Ty> {
        let ty = self.table.shallow(ty);
        let ty = if ty.con == Con::Ref(false) { ty.args()[0].clone() } else { ty };
        self.table.is_scalar(&ty).then_some(ty)
    }

    fn operands(
        &mut self,
        op: Operator,
        assigns: bool,
        [left, right]: [&Expr; 2],
        pos: Pos,
    ) -> Result<(Box<Term>, Box<Term>, Ty)> {
        let left = Box::new(self.expr(left, None));
        if self.table.is_unknown(&left.ty) {
            self.table.settle()?;
        }
        // With one impl to choose from, the right side is coerced to what that takes.
        let (wanted, output) =
            (self.table.fresh(), if op.is_comparison() { Ty::BOOL } else { self.table.fresh() });
        let is_machine = self.scalar(&left.ty).is_some();
        if !is_machine {
            self.overload(op, assigns, [&left.ty, &wanted, &output], pos)?;
        }
        let right = Box::new(self.coerced(right, &wanted)?);
        self.guess_operands(op, &left, &right);
        match self.scalar(&left.ty).zip(self.scalar(&right.ty)) {
            Some((a, b))
                if matches!(op, Operator::Shl | Operator::Shr)
                    && self.table.class(&b) == Range::Int =>
            {
                self.table.expect_equal(&a, &output, pos)?;
            }
            Some((a, b)) => {
                self.table.expect_equal(&b, &a, right.pos)?;
                if !op.is_comparison() {
                    self.table.expect_equal(&a, &output, pos)?;
                }
            }
            None if is_machine => self.overload(op, assigns, [&left.ty, &wanted, &output], pos)?,
            None => {}
        }
        Ok((left, right, output))
    }

    fn overload(
        &mut self,
        op: Operator,
        assigns: bool,
        [left, right, output]: [&Ty; 3],
        pos: Pos,
    ) -> Result<()> {
        let predicate = Predicate::new(
            self.items.known_trait(&op.overload(assigns).0)?,
            vec![left.clone(), right.clone()],
        );
        self.table.want(
            if assigns || op.is_comparison() {
                predicate
            } else {
                predicate.giving(output.clone())
            },
            pos,
        )
    }
}
