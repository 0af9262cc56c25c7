//! Makes IR as plainly as the front end does.

use std::mem;

use cudarun_ptxgen::rust::ir::*;

/// Elements and how many there are.
#[derive(Clone, Copy)]
pub struct Array {
    pub at: Value,
    pub len: Value,
    pub cell: Cell,
}

/// A kernel `test(x: &[u32], y: &mut [u32], a: u64, b: u64, c: u32, d: u32)`.
pub struct Build {
    function: Function,
    nodes: Vec<Node>,
    sites: u32,
    pub x: Array,
    pub y: Array,
    pub scalars: Vec<Value>,
}

impl Build {
    pub fn new() -> Self {
        let mut function = Function { name: "test".into(), ..Function::default() };
        let [x, y] = [false, true].map(|is_mutable| {
            let (at, len) = (function.new_reg(Type::Ptr), function.new_reg(Type::I64));
            function.params.extend([
                Param::Pointer { reg: at, size: 4, align: 16, is_mutable },
                Param::Length { reg: len },
            ]);
            Array { at: Value::Reg(at), len: Value::Reg(len), cell: Cell::I32 }
        });
        let scalars = [Cell::I64, Cell::I64, Cell::I32, Cell::I32].map(|cell| {
            let reg = function.new_reg(cell.ty());
            function.params.push(Param::Scalar { reg, cell });
            Value::Reg(reg)
        });
        Self { function, nodes: Vec::new(), sites: 0, x, y, scalars: scalars.into() }
    }

    pub fn finish(self) -> Function {
        Function { body: Region { nodes: self.nodes, end: End::Return }, ..self.function }
    }

    pub fn type_of(&self, value: Value) -> Type {
        self.function.type_of(value)
    }

    pub fn label(&mut self) -> Label {
        self.function.new_label()
    }

    pub fn push(&mut self, kind: Kind) {
        self.nodes.push(Node { kind, loc: Loc(0) });
    }

    /// Adds a node that gives one value.
    pub fn define(&mut self, ty: Type, kind: impl FnOnce(Reg) -> Kind) -> Value {
        let to = self.function.new_reg(ty);
        self.push(kind(to));
        Value::Reg(to)
    }

    pub fn op(&mut self, op: Op) -> Value {
        self.define(op.ty(|value| self.type_of(value)), |to| Kind::Let(to, op))
    }

    /// Adds an intrinsic in the form that its row asks for, and gives its results.
    pub fn call(&mut self, intrinsic: Intrinsic, operands: &[Value]) -> Vec<Value> {
        if intrinsic.row().is_op() {
            return vec![self.op(Op::intrinsic(intrinsic, operands))];
        }
        let types: Vec<_> = operands.iter().map(|&value| self.type_of(value)).collect();
        let types =
            intrinsic.row().check(&types, Some(Type::I32)).expect("operands that the row takes");
        let results: Vec<_> = types.into_iter().map(|ty| self.function.new_reg(ty)).collect();
        let values = results.iter().copied().map(Value::Reg).collect();
        self.push(Kind::Call(Call { intrinsic, results, operands: operands.into() }));
        values
    }

    pub fn unary(&mut self, op: Unary, a: Value) -> Value {
        self.op(Op::Unary(op, a))
    }

    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.op(Op::Binary(op, a, b))
    }

    pub fn load(&mut self, cell: Cell, at: Value) -> Value {
        self.define(cell.ty(), |to| Kind::Load { to, cell, at })
    }

    pub fn store(&mut self, cell: Cell, at: Value, value: Value) {
        self.push(Kind::Store { cell, at, value });
    }

    pub fn array(&mut self, storage: Storage, cell: Cell, len: u64) -> Array {
        let object = self.function.new_object(Object {
            storage,
            size: len * cell.size(),
            align: cell.size(),
        });
        Array { at: Value::Address(object, 0), len: Value::i64(len), cell }
    }

    pub fn variable(&mut self, cell: Cell, first: Value) -> Value {
        let at = self.array(Storage::Local, cell, 1).at;
        self.store(cell, at, first);
        at
    }

    pub fn check(&mut self, holds: Value, values: [Value; 2]) {
        self.sites += 1;
        self.push(Kind::Check(Check { holds, site: SiteId(self.sites), values: values.into() }));
    }

    pub fn unchecked(&mut self, array: Array, index: Value) -> Value {
        let bytes = self.binary(Binary::Mul, index, Value::i64(array.cell.size()));
        self.op(Op::Offset(array.at, bytes))
    }

    pub fn element(&mut self, array: Array, index: Value) -> Value {
        let holds = self.binary(Binary::UnsignedLt, index, array.len);
        self.check(holds, [index, array.len]);
        self.unchecked(array, index)
    }

    /// Starts a region, and gives what [`Self::close`] needs.
    pub fn open(&mut self) -> Vec<Node> {
        mem::take(&mut self.nodes)
    }

    pub fn close(&mut self, outer: Vec<Node>, end: End) -> Region {
        Region { nodes: mem::replace(&mut self.nodes, outer), end }
    }

    /// Makes the open region the body of a loop, which a jump to `done` leaves.
    pub fn close_loop(&mut self, outer: Vec<Node>, label: Label, done: Label) {
        let body = self.close(outer, End::Jump(label, Vec::new()));
        let end =
            End::Loop(Box::new(Loop { label, params: Vec::new(), body, unroll: Unroll::Auto }));
        self.push(Kind::Block {
            label: done,
            results: Vec::new(),
            body: Region { nodes: Vec::new(), end },
        });
    }

    pub fn leave_if(&mut self, condition: Value, end: End) {
        self.push(Kind::If { condition, body: Region { nodes: Vec::new(), end } });
    }
}
