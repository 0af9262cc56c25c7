//! Writes one function as a module.

use std::cell::RefCell;

use cudarun_ptx::spirv::Traits;
use spirv::Op as Code;

use super::assembler::Assembler;
use super::collectives::Arranged;
use super::control::Flow;
use super::floats::Screen;
use super::launch::Block;
use super::memory::Layout;
use super::reports::Panic;
use super::value::Val;
use super::{Module, Profile, floats, integers};
use crate::rust::analysis::{Acquires, Defs, PointsTo, Space};
use crate::rust::ir::intrinsic::spirv::Spirv;
use crate::rust::ir::{Binary, Function, Intrinsic, Kind, Op, Reg, Type, Unary, Value};

/// What all functions of a module share.
pub struct Shader<'a> {
    pub arranged: &'a Arranged,
    pub profile: Profile,
    pub block: Block,
    pub layout: Layout,
    pub screen: Option<Screen>,
}

/// The state of one function: the kernel, or a routine that it calls.
pub struct Writer<'a> {
    pub out: &'a Assembler,
    pub shader: &'a Shader<'a>,
    pub function: &'a Function,
    pub defs: Defs,
    pub points_to: PointsTo,
    pub acquires: Acquires,
    pub is_used: Vec<bool>,
    values: RefCell<Vec<Option<Val<'a>>>>,
    pub flow: Flow<'a>,
    pub floats: floats::State<'a>,
    /// Where the kernel notes a panic, if it can have one.
    pub panic: Option<Panic<'a>>,
    /// What the kernel adds to each address: [`Self::varying_zero`], in 32 bits and in 64.
    pub skew: Option<[Val<'a>; 2]>,
}

pub fn write(arranged: &Arranged, profile: Profile) -> Module {
    let Arranged { ref function, has_native_warps, ends_before_barriers, syncs_grid, .. } =
        *arranged;
    let (block, mut layout) = (Block::of(function, syncs_grid), Layout::of(function));
    let screen = Screen::of(function, profile, &mut layout);
    let extra_shared_bytes =
        arranged.extra_shared_bytes + if screen.is_some() { Screen::BYTES } else { 0 };
    let (out, shader) = (Assembler::default(), Shader { arranged, profile, block, layout, screen });
    let main = out.function(&[], |_| {
        let mut writer = Writer::new(&out, &shader, function);
        writer.panic = shader.block.report.map(|_| Panic::new(&out, function));
        writer.declare_workgroup();
        writer.clear_alarm();
        if has_native_warps {
            out.when(writer.is_filler(), || out.close(Code::Return, &[]));
        }
        let zero = writer.varying_zero();
        writer.skew = Some([zero, zero.resize(Type::I64)]);
        writer.load_params();
        writer.body();
        writer.report_panic();
        None
    });
    let Shader { block, layout, .. } = shader;
    let traits = Traits {
        has_native_warps,
        ends_before_barriers,
        syncs_grid,
        reports: block.reports,
        depth: out.greatest_depth(),
        has_loops: block.has_loops,
        static_shared_bytes: layout.shared_bytes.saturating_sub(extra_shared_bytes),
        extra_shared_bytes,
        block_bytes: block.bytes,
        report_offset: block.report,
        ..Traits::default()
    };
    Module { words: out.finish(main), tables: layout.tables, traits }
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a Assembler, shader: &'a Shader<'a>, function: &'a Function) -> Self {
        let points_to = PointsTo::of(function);
        Self {
            out,
            shader,
            function,
            defs: Defs::of(function),
            acquires: Acquires::of(function, &points_to),
            points_to,
            is_used: function.used_regs(),
            values: RefCell::new(vec![None; function.regs.len()]),
            flow: Flow::new(out, function),
            floats: floats::State::of(function),
            panic: None,
            skew: None,
        }
    }

    pub fn define(&self, reg: Reg, value: Val<'a>) {
        self.values.borrow_mut()[reg.index()] = Some(value);
    }

    /// A pointer comes as an address in its own space.
    pub fn register(&self, reg: Reg) -> Val<'a> {
        self.values.borrow()[reg.index()].expect("the verifier has seen its definition")
    }

    /// A pointer comes as a generic address.
    pub fn operand(&self, value: Value) -> Val<'a> {
        match value {
            _ if self.function.type_of(value) == Type::Ptr => self.pointer(value, Space::Generic),
            // NVIDIA's compiler loses sight of it in a division.
            Value::Const(Type::F64, bits) if f64::from_bits(bits).is_nan() => {
                self.opaque(self.out.constant(Type::F64, bits))
            }
            Value::Const(ty, bits) => self.out.constant(ty, bits),
            _ => self.register(value.reg().expect("an address is a pointer")),
        }
    }

    /// `value`, in the form that `to` holds.
    pub fn operand_for(&self, to: Reg, value: Value) -> Val<'a> {
        match self.function.regs[to.index()] {
            Type::Ptr => self.pointer(value, self.points_to.space(Value::Reg(to))),
            _ => self.operand(value),
        }
    }

    /// Any but those with a body.
    pub fn statement(&self, kind: &Kind) {
        match *kind {
            Kind::Let(to, op) => self.define(to, self.op(to, op)),
            Kind::Load { to, cell, at } => self.load(&[to], cell, at, Value::TRUE),
            Kind::LoadMany { ref to, cell, at, guard } => self.load(to, cell, at, guard),
            Kind::Store { cell, at, value } => self.store(cell, at, &[value], Value::TRUE),
            Kind::StoreMany { cell, at, ref values, guard } => self.store(cell, at, values, guard),
            Kind::Call(ref call) => {
                if let Spirv::Product(factors) = call.intrinsic.row().spirv {
                    return self.product(factors, call);
                }
                let to = call.results.first().copied();
                if let (Some(value), Some(to)) = (self.row(call.intrinsic, to, &call.operands), to)
                {
                    self.define(to, value);
                }
            }
            Kind::Check(ref check) => self.check(check),
            Kind::Print { site, ref values } => self.print(site, values),
            Kind::Cold => {}
            Kind::Asm(_) | Kind::If { .. } | Kind::Block { .. } => {
                unreachable!("it is no statement")
            }
        }
    }

    /// Whether a driver's compiler might find it to be a narrower integer with its sign extended.
    fn may_be_extended(&self, value: Value) -> bool {
        use Binary::{Add, And, Mul, Sub, UnsignedShr};
        !matches!(self.defs.get(value), Some(Op::Binary(Add | And | Mul | Sub | UnsignedShr, ..)))
    }

    fn op(&self, to: Reg, op: Op) -> Val<'a> {
        match op {
            // NVIDIA's compiler would convert the signed byte that it came from.
            Op::Unary(op @ Unary::UnsignedToFloat(_), a) if self.may_be_extended(a) => {
                self.float_unary(op, self.opaque(self.operand(a)))
            }
            Op::Unary(op, a) => {
                let a = self.operand(a);
                let gives_float = self.function.regs[to.index()].is_float();
                match op {
                    _ if a.ty.is_float() || gives_float => self.float_unary(op, a),
                    Unary::Bitcast(ty) => a.bitcast(ty),
                    _ => integers::unary(op, a),
                }
            }
            Op::Binary(op, a, b) if self.function.type_of(a).is_float() => {
                self.float_operation(op, a, b)
            }
            Op::Binary(op, a, b) => {
                integers::binary(op, self.operand(a), self.operand(b), b.bits())
            }
            Op::Intrinsic(Intrinsic::Fma, operands) => self.fma(operands),
            Op::Select(Value::TRUE, a, _) => self.operand_for(to, a),
            Op::Select(which, a, b) => {
                self.operand(which).select(self.operand_for(to, a), self.operand_for(to, b))
            }
            Op::Offset(at, bytes) => self.offset(to, at, bytes),
            Op::Intrinsic(intrinsic, operands) => {
                let operands = &operands[..intrinsic.row().operands.len()];
                self.row(intrinsic, Some(to), operands).expect("an operation has a result")
            }
        }
    }
}
