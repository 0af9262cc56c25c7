//! Writes nodes and regions. Constants are folded on the way, so the library's tests of types cost nothing.

use super::{Exit, Flow, Lowerer, Stop, Values};
use crate::rust::front::ty::Ty;
use crate::rust::ir::eval::eval;
use crate::rust::ir::{
    Binary, Check, End, Kind, Label, Loc, Loop, Node, Op, Reg, Region, Type, Unary, Value,
};

impl Lowerer<'_> {
    fn node(&mut self, kind: Kind) -> Node {
        let (pos, positions) = (self.pos, &mut self.positions);
        let loc = *self.locs.entry(pos).or_insert_with(|| {
            positions.push(pos);
            Loc(positions.len() as u32 - 1)
        });
        Node { kind, loc }
    }

    pub(super) fn push(&mut self, kind: Kind) {
        let node = self.node(kind);
        self.nodes.push(node);
    }

    /// Adds a node that defines a register.
    pub(super) fn define(&mut self, ty: Type, kind: impl FnOnce(Reg) -> Kind) -> Value {
        let reg = self.function.new_reg(ty);
        self.push(kind(reg));
        Value::Reg(reg)
    }

    pub(super) fn op(&mut self, op: Op) -> Value {
        eval(op).unwrap_or_else(|| {
            self.define(op.ty(|value| self.function.type_of(value)), |reg| Kind::Let(reg, op))
        })
    }

    pub(super) fn op1(&mut self, op: Unary, a: Value) -> Value {
        self.op(Op::Unary(op, a))
    }

    pub(super) fn op2(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.op(Op::Binary(op, a, b))
    }

    pub(super) fn offset(&mut self, at: Value, bytes: u64) -> Value {
        if bytes == 0 { at } else { self.op(Op::Offset(at, Value::i64(bytes))) }
    }

    pub(super) fn element(&mut self, start: Value, index: Value, size: u64) -> Value {
        let bytes = self.op2(Binary::Mul, index, Value::i64(size));
        self.op(Op::Offset(start, bytes))
    }

    pub(super) fn finish<T>(&mut self, end: End) -> Flow<T> {
        self.end = end;
        Err(Stop::Diverged)
    }

    pub(super) fn label(&mut self) -> Label {
        self.jumps.push((0, Vec::new()));
        let label = self.function.new_label();
        self.note_label(label);
        label
    }

    pub(super) fn jump<T>(&mut self, label: Label, values: Values) -> Flow<T> {
        self.unwind_to(label)?;
        let (count, types) = &mut self.jumps[label.0 as usize];
        (*count, *types) =
            (*count + 1, values.iter().map(|&value| self.function.type_of(value)).collect());
        self.finish(End::Jump(label, values))
    }

    /// Takes what was written from `start` on, which has diverged.
    fn close<T>(&mut self, start: usize, outcome: Flow<T>) -> Flow<Region> {
        match outcome {
            Err(Stop::Failed(error)) => Err(error.into()),
            _ => Ok(Region {
                nodes: self.nodes.split_off(start),
                end: std::mem::take(&mut self.end),
            }),
        }
    }

    /// Runs `body`, which must diverge, if `condition` is true.
    pub(super) fn when(
        &mut self,
        condition: Value,
        body: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> Flow<()> {
        match condition {
            Value::FALSE => return Ok(()),
            Value::TRUE => return body(self),
            _ => {}
        }
        let (start, pos) = (self.nodes.len(), self.pos);
        let outcome = body(self);
        let mut body = self.close(start, outcome)?;
        self.pos = pos;
        // A branch that only panics is a check, which the passes can prove away or do without a branch.
        let is_harmless = |node: &Node| {
            matches!(node.kind, Kind::Let(..) | Kind::Load { at: Value::Address(..), .. })
        };
        if let [
            before @ ..,
            Node { kind: Kind::Check(Check { holds: holds @ Value::FALSE, .. }), .. },
        ] = &mut body.nodes[..]
            && before.iter().all(is_harmless)
        {
            *holds = self.op1(Unary::Not, condition);
            self.nodes.append(&mut body.nodes);
        } else {
            self.push(Kind::If { condition, body });
        }
        Ok(())
    }

    pub(super) fn jump_unless(&mut self, holds: Value, label: Label) -> Flow<()> {
        let fails = self.op1(Unary::Not, holds);
        self.when(fails, |this| this.jump(label, Vec::new()))
    }

    /// `body` may give its values by a jump to the label as well.
    pub(super) fn block(
        &mut self,
        body: impl FnOnce(&mut Self, Label) -> Flow<Values>,
    ) -> Flow<Values> {
        let (label, start, pos) = (self.label(), self.nodes.len(), self.pos);
        let outcome = body(self, label);
        self.pos = pos;
        match (self.jumps[label.0 as usize].0, &outcome, &self.end) {
            (0, ..) => return outcome,
            (1, Err(Stop::Diverged), End::Jump(last, values)) if *last == label => {
                return Ok(values.clone());
            }
            _ => {}
        }
        let outcome = outcome.and_then(|values| self.jump::<()>(label, values));
        let body = self.close(start, outcome)?;
        let results: Vec<Reg> =
            self.jumps[label.0 as usize].1.iter().map(|&ty| self.function.new_reg(ty)).collect();
        let values = results.iter().copied().map(Value::Reg).collect();
        self.push(Kind::Block { label, results, body });
        Ok(values)
    }

    /// A block whose value has the type `ty`.
    pub(super) fn meet(
        &mut self,
        ty: &Ty,
        body: impl FnOnce(&mut Self, &Exit) -> Flow<Values>,
    ) -> Flow<Values> {
        let into = match self.layout(ty)?.is_large() {
            true => Some((self.slot(ty)?, ty.clone())),
            false => None,
        };
        let mut undefined = None;
        let values = self.block(|this, label| {
            let exit = Exit { label, into: into.clone() };
            let values = body(this, &exit)?;
            if this.jumps[label.index()].0 == 0 && this.are_undefined(&values) {
                undefined = Some(values.clone());
            }
            this.carry(&exit, values)
        })?;
        Ok(undefined.or(into.map(|(at, _)| vec![at])).unwrap_or(values))
    }

    fn carry(&mut self, exit: &Exit, values: Values) -> Flow<Values> {
        match &exit.into {
            Some((at, ty)) => self.store(*at, ty, &values).map(|()| Vec::new()),
            None => Ok(values),
        }
    }

    pub(super) fn leave<T>(&mut self, exit: &Exit, values: Values) -> Flow<T> {
        self.carry(exit, values).and_then(|values| self.jump(exit.label, values))
    }

    /// `body` gets the loop's parameters, and gives their next values.
    pub(super) fn repeat<T>(
        &mut self,
        first: Values,
        body: impl FnOnce(&mut Self, Values) -> Flow<Values>,
    ) -> Flow<T> {
        let (label, start) = (self.label(), self.nodes.len());
        let params: Vec<_> = first
            .into_iter()
            .map(|value| (self.function.new_reg(self.function.type_of(value)), value))
            .collect();
        let unroll = std::mem::take(&mut self.unroll);
        self.loops += 1;
        let outcome = body(self, params.iter().map(|(reg, _)| Value::Reg(*reg)).collect());
        self.loops -= 1;
        let outcome = outcome.and_then(|next| self.jump::<()>(label, next));
        let body = self.close(start, outcome)?;
        self.finish(End::Loop(Box::new(Loop { label, params, body, unroll })))
    }

    /// Runs `body` for each index below `count`.
    pub(super) fn count(
        &mut self,
        count: u64,
        body: impl FnOnce(&mut Self, Value) -> Flow<()>,
    ) -> Flow<()> {
        self.count_to(Value::i64(count), body)
    }

    pub(super) fn count_to(
        &mut self,
        count: Value,
        body: impl FnOnce(&mut Self, Value) -> Flow<()>,
    ) -> Flow<()> {
        let each = |this: &mut Self, done| {
            this.repeat(vec![Value::i64(0)], |this, index| {
                let has_more = this.op2(Binary::UnsignedLt, index[0], count);
                this.jump_unless(has_more, done)?;
                body(this, index[0])?;
                Ok(vec![this.op2(Binary::Add, index[0], Value::i64(1))])
            })
        };
        self.block(each).map(drop)
    }
}
