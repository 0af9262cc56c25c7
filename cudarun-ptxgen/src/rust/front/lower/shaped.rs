//! Arrays with a shape: how a kernel receives one, and its indices.

use super::{Flow, Lowerer, Values};
use crate::rust::front::ty::{Con, Ty};
use crate::rust::ir::{Binary, Param, Type, Value};

/// The most axes. Such an array's scalars are few enough to be held as values.
const MAX_RANK: usize = 16;

impl Lowerer<'_> {
    /// Whether a `Shaped` or a `ShapedMut` is the latter, and its rank.
    pub(super) fn as_shaped(&self, ty: &Ty) -> Flow<Option<(bool, usize)>> {
        Ok(match self.items.known_name(ty).as_deref() {
            Some(name @ ("Shaped" | "ShapedMut")) => {
                Some((name == "ShapedMut", self.check_rank(&ty.args()[1])?))
            }
            _ => None,
        })
    }

    fn check_rank(&self, rank: &Ty) -> Flow<usize> {
        match if let Con::Value(rank) = rank.con { rank as usize } else { 0 } {
            rank @ 1..=MAX_RANK => Ok(rank),
            rank => self.fail(format!("a shape has 1 to {MAX_RANK} axes, and this one has {rank}\nhelp: `Shaped<T, 2>` is a matrix")),
        }
    }

    /// The fields after its address: the sizes, and then the strides, of which the last is not passed.
    pub(super) fn receive_axes(&mut self, rank: usize, is_optional: bool) -> Values {
        let passed = (1..2 * rank).map(|_| self.receive(Type::I64, |reg| Param::Length { reg }));
        let values: Values = passed.chain([Value::i64(1)]).collect();
        if !is_optional {
            self.function.axes.extend(values[..rank].iter().filter_map(|size| size.reg()));
        }
        values
    }

    pub(super) fn check_axes(&mut self, rank: &Ty, index: &[Value], shape: &[Value]) -> Flow<()> {
        let rank = self.check_rank(rank)?;
        for axis in 0..if self.settings.checks_indices { rank } else { 0 } {
            let holds = self.op2(Binary::UnsignedLt, index[axis], shape[axis]);
            let message =
                format!("index out of bounds: axis {axis} has size {{1}} but the index is {{0}}");
            self.check(holds, &message, &[index[axis], shape[axis]])?;
        }
        Ok(())
    }

    pub(super) fn position(
        &mut self,
        rank: &Ty,
        index: &[Value],
        strides: &[Value],
    ) -> Flow<Value> {
        self.check_rank(rank)?;
        // From the last axis on, each step is one multiplication with an addition.
        Ok(index.iter().zip(strides).rfold(Value::i64(0), |sum, (&at, &stride)| {
            let step = self.op2(Binary::Mul, at, stride);
            self.op2(Binary::Add, sum, step)
        }))
    }
}
