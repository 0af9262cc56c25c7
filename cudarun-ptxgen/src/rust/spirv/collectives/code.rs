//! Writes plain IR, with variables that become registers afterwards.

use std::mem;
use std::ops::{Deref, DerefMut};

use crate::rust::ir::{
    Binary, Call, Cell, End, Intrinsic, Kind, Label, Loop, Object, ObjectId, Op, Region, Storage,
    Type, Unary, Unroll, Value,
};
use crate::rust::passes::builder::Builder;

pub const ZERO: Value = Value::Const(Type::I32, 0);
pub const ALL_LANES: Value = Value::Const(Type::I32, u32::MAX as u64);

/// Each thread has its own.
#[derive(Clone, Copy, PartialEq)]
pub struct Variable {
    offset: i64,
    pub ty: Type,
}

pub struct Code<'a, 'f> {
    builder: &'a mut Builder<'f>,
    /// The thread's number in its block and in its warp, and the block's size.
    pub rank: Value,
    pub lane: Value,
    pub threads: Value,
    /// The local object that holds the variables.
    frame: ObjectId,
    /// The variables and the shared objects that must start as zeros.
    counters: Vec<Variable>,
    pub zeroed: Vec<ObjectId>,
}

impl<'f> Deref for Code<'_, 'f> {
    type Target = Builder<'f>;

    fn deref(&self) -> &Self::Target {
        self.builder
    }
}

impl DerefMut for Code<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.builder
    }
}

impl<'a, 'f> Code<'a, 'f> {
    /// It starts the kernel's new body.
    pub fn new(builder: &'a mut Builder<'f>) -> Self {
        use Intrinsic::*;
        let frame =
            builder.function.new_object(Object { storage: Storage::Local, size: 0, align: 8 });
        let (mut rank, mut threads) = (ZERO, Value::i32(1));
        let axes = [(ThreadIdxX, BlockDimX), (ThreadIdxY, BlockDimY), (ThreadIdxZ, BlockDimZ)];
        for (axis, (place, size)) in axes.into_iter().enumerate() {
            let size = match builder.function.block {
                Some(block) if block[axis] == 1 => continue,
                Some(block) => Value::i32(block[axis]),
                None => builder.op(Op::intrinsic(size, &[])),
            };
            let place = builder.op(Op::intrinsic(place, &[]));
            let before = builder.binary(Binary::Mul, place, threads);
            rank = builder.binary(Binary::Add, before, rank);
            threads = builder.binary(Binary::Mul, threads, size);
        }
        let lane = builder.op(Op::intrinsic(Lane, &[]));
        Self { builder, rank, lane, threads, frame, counters: Vec::new(), zeroed: Vec::new() }
    }

    /// What it holds at first is unspecified.
    pub fn variable(&mut self, ty: Type) -> Variable {
        let size = &mut self.builder.function.objects[self.frame.index()].size;
        Variable { offset: mem::replace(size, *size + 8) as i64, ty }
    }

    /// An `I32` that is 0 at the kernel's start.
    pub fn counter(&mut self) -> Variable {
        let counter = self.variable(Type::I32);
        self.counters.push(counter);
        counter
    }

    pub fn start_counters(&mut self) {
        mem::take(&mut self.counters).into_iter().for_each(|counter| self.set(counter, ZERO));
    }

    pub fn shared(&mut self, words: u32) -> ObjectId {
        let size = 4 * u64::from(words);
        self.function.new_object(Object { storage: Storage::Shared, size, align: 4 })
    }

    pub fn zeroed_shared(&mut self, words: u32) -> ObjectId {
        let object = self.shared(words);
        self.zeroed.push(object);
        object
    }

    pub fn get(&mut self, variable: Variable) -> Value {
        self.load(variable.ty, Value::Address(self.frame, variable.offset))
    }

    pub fn set(&mut self, variable: Variable, value: Value) {
        let at = Value::Address(self.frame, variable.offset);
        self.push(Kind::Store { cell: cell(variable.ty), at, value });
    }

    pub fn set_if(&mut self, condition: Value, variable: Variable, value: Value) {
        let old = self.get(variable);
        let new = self.choose(condition, value, old);
        self.set(variable, new);
    }

    pub fn load(&mut self, ty: Type, at: Value) -> Value {
        let to = self.function.new_reg(ty);
        self.push(Kind::Load { to, cell: cell(ty), at });
        Value::Reg(to)
    }

    /// The address of an object's word.
    pub fn word(&mut self, object: ObjectId, index: Value) -> Value {
        let bytes = self.with(Binary::Shl, index, 2);
        let bytes = self.unary(Unary::ZeroExtend, bytes);
        self.op(Op::Offset(Value::Address(object, 0), bytes))
    }

    pub fn with(&mut self, op: Binary, a: Value, constant: u32) -> Value {
        self.binary(op, a, Value::i32(constant))
    }

    pub fn choose(&mut self, which: Value, a: Value, b: Value) -> Value {
        self.op(Op::Select(which, a, b))
    }

    /// Calls an intrinsic that gives nothing.
    pub fn tell(&mut self, intrinsic: Intrinsic, operands: &[Value]) {
        self.push(Kind::Call(Call { intrinsic, results: Vec::new(), operands: operands.to_vec() }));
    }

    /// Calls one that gives an `I32`.
    pub fn ask(&mut self, intrinsic: Intrinsic, operands: &[Value]) -> Value {
        let to = self.function.new_reg(Type::I32);
        self.push(Kind::Call(Call { intrinsic, results: vec![to], operands: operands.to_vec() }));
        Value::Reg(to)
    }

    /// Starts a nested region, and gives what [`close`](Self::close) needs to go on with this one.
    pub fn open(&mut self) -> Region {
        Region { nodes: mem::take(&mut self.nodes), end: End::Unreachable }
    }

    pub fn close(&mut self, outer: Region, end: End) -> Region {
        Region { nodes: mem::replace(&mut self.nodes, outer.nodes), end }
    }

    pub fn jump_if(&mut self, condition: Value, label: Label) {
        let body = Region { nodes: Vec::new(), end: End::Jump(label, Vec::new()) };
        self.push(Kind::If { condition, body });
    }

    /// Starts code that only runs under `condition`, up to [`end_when`](Self::end_when).
    pub fn begin_when(&mut self, condition: Value) -> (Region, Label) {
        let (is_skipped, label) = (self.not(condition), self.function.new_label());
        let outer = self.open();
        self.jump_if(is_skipped, label);
        (outer, label)
    }

    pub fn end_when(&mut self, (outer, label): (Region, Label)) {
        let body = self.close(outer, End::Jump(label, Vec::new()));
        self.push(Kind::Block { label, results: Vec::new(), body });
    }

    pub fn when(&mut self, condition: Value, fill: impl FnOnce(&mut Self)) {
        let start = self.begin_when(condition);
        fill(self);
        self.end_when(start);
    }

    /// Runs the code that `fill` adds until the condition that it gives is true.
    pub fn until(&mut self, fill: impl FnOnce(&mut Self) -> Value) {
        let [done, label] = [(); 2].map(|()| self.function.new_label());
        let outer = self.open();
        let is_done = fill(self);
        self.jump_if(is_done, done);
        let body = self.close(outer, End::Jump(label, Vec::new()));
        let end =
            End::Loop(Box::new(Loop { label, params: Vec::new(), body, unroll: Unroll::NEVER }));
        let body = Region { nodes: Vec::new(), end };
        self.push(Kind::Block { label: done, results: Vec::new(), body });
    }
}

fn cell(ty: Type) -> Cell {
    match ty {
        Type::Bool => Cell::Bool,
        Type::I32 => Cell::I32,
        Type::I64 => Cell::I64,
        Type::F32 => Cell::F32,
        Type::F64 => Cell::F64,
        Type::Ptr => Cell::Ptr,
    }
}
