//! Checks the rules that the passes and the writer rely on.

use cudarun_ptx::panic_print;

use super::intrinsic::Slot;
use super::{
    AsmPiece, Binary, Call, Cell, End, Function, Intrinsic, Kind, Label, Op, Param, Reg, Region,
    Type, Unary, Value,
};

/// The front end's regions nest no deeper, so that all who recurse over them fit rustc's stack.
pub const MAX_DEPTH: usize = 400;

type Result<T = ()> = std::result::Result<T, String>;

/// Says which rule `function` breaks first, and where.
pub fn verify(function: &Function) -> Result {
    verify_within(function, MAX_DEPTH)
}

/// The same with another limit on nesting, to which the passes add a little.
pub fn verify_within(function: &Function, max_depth: usize) -> Result {
    let mut verifier = Verifier {
        function,
        max_depth,
        regs: vec![State::Undefined; function.regs.len()],
        scope: Vec::new(),
        labels: vec![State::Undefined; function.labels as usize],
        arguments: vec![Vec::new(); function.labels as usize],
    };
    for param in &function.params {
        match param {
            Param::Scalar { reg, cell } => verifier.define(*reg, Some(cell.ty()))?,
            Param::Pointer { reg, .. } => verifier.define(*reg, Some(Type::Ptr))?,
            Param::Length { reg } => verifier.define(*reg, Some(Type::I64))?,
            Param::Bytes { size, fields, .. } => {
                for &(reg, offset, cell) in fields {
                    require(offset + cell.size() <= *size, "a field is outside its parameter")?;
                    verifier.define(reg, Some(cell.ty()))?;
                }
            }
        }
    }
    verifier.region(&function.body, 0)
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Undefined,
    Visible,
    Gone,
}

struct Verifier<'a> {
    function: &'a Function,
    max_depth: usize,
    regs: Vec<State>,
    scope: Vec<Reg>,
    labels: Vec<State>,
    /// The types that a jump to each label passes.
    arguments: Vec<Vec<Type>>,
}

fn require(holds: bool, otherwise: &str) -> Result {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}

impl Verifier<'_> {
    fn define(&mut self, reg: Reg, ty: Option<Type>) -> Result {
        if self.regs.get(reg.index()) != Some(&State::Undefined) {
            return Err(format!("{reg} is undeclared, or defined twice"));
        }
        self.regs[reg.index()] = State::Visible;
        self.scope.push(reg);
        ty.map_or(Ok(()), |ty| self.expect(Value::Reg(reg), ty))
    }

    fn type_of(&self, value: Value) -> Result<Type> {
        let is_valid = match value {
            Value::Reg(reg) => self.regs.get(reg.index()) == Some(&State::Visible),
            Value::Const(ty, bits) => bits <= ty.mask(),
            Value::Address(object, _) => object.index() < self.function.objects.len(),
        };
        is_valid.then(|| self.function.type_of(value)).ok_or_else(|| format!("{value} is unknown"))
    }

    fn expect(&self, value: Value, ty: Type) -> Result {
        match self.type_of(value)? {
            found if found == ty => Ok(()),
            found => Err(format!("{value} is {found:?} and should be {ty:?}")),
        }
    }

    fn region(&mut self, region: &Region, depth: usize) -> Result {
        require(depth <= self.max_depth, "the kernel's blocks and loops are nested too deeply")?;
        let outer = self.scope.len();
        for node in &region.nodes {
            self.node(&node.kind).map_err(|error| format!("{error}, in `{}`", node.kind))?;
            match &node.kind {
                Kind::If { body, .. } => self.region(body, depth + 1)?,
                Kind::Block { label, results, body } => {
                    self.labelled(*label, results, body, depth)?;
                    results.iter().try_for_each(|&reg| self.define(reg, None))?;
                }
                _ => {}
            }
        }
        match &region.end {
            End::Jump(label, values) => self
                .jump(*label, values)
                .map_err(|error| format!("{error}, in a jump to {label}"))?,
            End::Loop(repeat) => {
                let types = repeat.params.iter().map(|&(_, first)| self.type_of(first));
                let types: Vec<_> = types.collect::<Result<_>>()?;
                let regs: Vec<_> = repeat.params.iter().map(|param| param.0).collect();
                regs.iter().zip(types).try_for_each(|(&reg, ty)| self.define(reg, Some(ty)))?;
                self.labelled(repeat.label, &regs, &repeat.body, depth)?;
            }
            End::Return | End::Unreachable => {}
        }
        for reg in self.scope.drain(outer..) {
            self.regs[reg.index()] = State::Gone;
        }
        Ok(())
    }

    fn labelled(&mut self, label: Label, regs: &[Reg], body: &Region, depth: usize) -> Result {
        if self.labels.get(label.index()) != Some(&State::Undefined) {
            return Err(format!("{label} is undeclared, or defined twice"));
        }
        let types = regs.iter().map(|reg| self.function.regs.get(reg.index()).copied());
        self.arguments[label.index()] =
            types.collect::<Option<_>>().ok_or("a register is undeclared")?;
        self.labels[label.index()] = State::Visible;
        self.region(body, depth + 1)?;
        self.labels[label.index()] = State::Gone;
        Ok(())
    }

    fn jump(&self, label: Label, values: &[Value]) -> Result {
        require(self.labels.get(label.index()) == Some(&State::Visible), "no such label is open")?;
        let types = &self.arguments[label.index()];
        require(types.len() == values.len(), "the number of values is wrong")?;
        values.iter().zip(types).try_for_each(|(&value, &ty)| self.expect(value, ty))
    }

    fn node(&mut self, kind: &Kind) -> Result {
        if let Kind::Call(Call { intrinsic, results, operands }) = kind {
            let asked = results.first().and_then(|to| self.function.regs.get(to.index())).copied();
            let types = match intrinsic.row().results {
                [Slot::Rest] => {
                    let types = operands.iter().map(|&value| self.type_of(value));
                    let mut types = types.collect::<Result<Vec<_>>>()?;
                    types.split_off(types.len().saturating_sub(results.len()))
                }
                _ => self.results_of(*intrinsic, operands, asked)?,
            };
            require(types.len() == results.len(), "the number of results is wrong")?;
            results.iter().zip(types).try_for_each(|(&to, ty)| self.define(to, Some(ty)))?;
        }
        if let Some(&at) = kind.address() {
            self.expect(at, Type::Ptr)?;
        }
        match *kind {
            Kind::Let(to, op) => {
                self.op(op)?;
                self.define(to, Some(op.ty(|value| self.function.type_of(value))))
            }
            Kind::Load { to, cell, .. } => self.define(to, Some(cell.ty())),
            Kind::Store { cell, value, .. } => self.expect(value, cell.ty()),
            Kind::LoadMany { ref to, cell, guard, .. } => {
                vector(cell, to.len())?;
                self.expect(guard, Type::Bool)?;
                to.iter().try_for_each(|&to| self.define(to, Some(cell.ty())))
            }
            Kind::StoreMany { cell, ref values, guard, .. } => {
                vector(cell, values.len())?;
                self.expect(guard, Type::Bool)?;
                values.iter().try_for_each(|&value| self.expect(value, cell.ty()))
            }
            Kind::Check(ref check) => {
                self.expect(check.holds, Type::Bool)?;
                self.reported(&check.values)
            }
            Kind::Print { ref values, .. } => self.reported(values),
            Kind::Asm(ref asm) => {
                let is_operand = |piece: &AsmPiece| match *piece {
                    AsmPiece::Text(_) => true,
                    AsmPiece::Input(index) => index < asm.inputs.len(),
                    AsmPiece::Output(index) => index < asm.outputs.len(),
                };
                require(asm.pieces.iter().all(is_operand), "an operand is missing")?;
                asm.inputs.iter().try_for_each(|&value| self.type_of(value).map(drop))?;
                asm.outputs.iter().try_for_each(|&(to, first)| {
                    self.define(to, first.map(|first| self.type_of(first)).transpose()?)
                })
            }
            Kind::If { condition, .. } => self.expect(condition, Type::Bool),
            Kind::Call(_) | Kind::Cold | Kind::Block { .. } => Ok(()),
        }
    }

    fn results_of(
        &self,
        intrinsic: Intrinsic,
        operands: &[Value],
        asked: Option<Type>,
    ) -> Result<Vec<Type>> {
        let types: Vec<_> =
            operands.iter().map(|&value| self.type_of(value)).collect::<Result<_>>()?;
        intrinsic.row().check(&types, asked).ok_or_else(|| WRONG_TYPE.to_owned())
    }

    fn reported(&self, values: &[Value]) -> Result {
        require(values.len() <= panic_print::VALUES, "there are too many values")?;
        values.iter().try_for_each(|&value| require(self.type_of(value)? != Type::Ptr, WRONG_TYPE))
    }

    fn op(&self, op: Op) -> Result {
        match op {
            Op::Unary(op, a) => require(unary_takes(op, self.type_of(a)?), WRONG_TYPE),
            Op::Binary(op, a, b) => {
                let ty = self.type_of(a)?;
                let is_shift = matches!(op, Binary::Shl | Binary::Shr | Binary::UnsignedShr);
                self.expect(b, if is_shift { Type::I32 } else { ty })?;
                require(binary_takes(op, ty), WRONG_TYPE)
            }
            Op::Select(which, a, b) => {
                self.expect(which, Type::Bool).and(self.expect(b, self.type_of(a)?))
            }
            Op::Offset(at, bytes) => self.expect(at, Type::Ptr).and(self.expect(bytes, Type::I64)),
            Op::Intrinsic(intrinsic, operands) => {
                require(intrinsic.row().is_op(), "this intrinsic must be a call")?;
                self.results_of(intrinsic, &operands[..intrinsic.row().operands.len()], None)
                    .map(drop)
            }
        }
    }
}

const WRONG_TYPE: &str = "the operation does not take this type";

fn vector(cell: Cell, count: usize) -> Result {
    let is_number = !matches!(cell, Cell::Bool | Cell::Ptr);
    let fits = matches!(count, 2 | 4) && is_number && cell.size() * count as u64 <= 16;
    require(count == 1 || fits, "there is no such vector")
}

fn unary_takes(op: Unary, ty: Type) -> bool {
    use Unary::*;
    match op {
        Not => ty.is_integer() || ty == Type::Bool,
        Neg | Abs => ty.is_integer() || ty.is_float(),
        SignExtend8 | SignExtend16 | ZeroExtend | SignExtend => ty == Type::I32,
        Truncate => ty == Type::I64,
        Bitcast(to) => {
            let (integer, float) = if to.is_float() { (ty, to) } else { (to, ty) };
            integer.is_integer() && float.is_float() && to.bits() == ty.bits()
        }
        SignedToFloat(to) | UnsignedToFloat(to) => ty.is_integer() && to.is_float(),
        FloatToSigned(to) | FloatToUnsigned(to) => ty.is_float() && to.is_integer(),
        FloatToFloat(to) => ty.is_float() && to.is_float() && to != ty,
    }
}

fn binary_takes(op: Binary, ty: Type) -> bool {
    use Binary::*;
    ty.is_integer()
        || ty.is_float() && matches!(op, Add | Sub | Mul | Div | Min | Max | Eq | Ne | Lt | Le)
        || ty == Type::Bool && matches!(op, And | Or | Xor)
}
