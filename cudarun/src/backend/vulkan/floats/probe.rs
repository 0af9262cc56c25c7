//! The shader that runs the [trials](super::trials). Each invocation takes one case of each.

use std::sync::Arc;

use cudarun_ptx::spirv::Traits;
use spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel,
    GlslStd450Op as Glsl, MemoryAccess, MemoryModel, Op, StorageClass,
};

use super::super::device::Device;
use super::super::queue::Queue;
use super::trials::{self, Code, Operand, Trial};
use super::{Floats, put};
use crate::error::Result;

const CASES: usize = 1024;
const INVOCATIONS: u32 = 64;
/// Three operands and a result, each in 64 bits.
type Case = [u64; 4];

/// The trials that the device fails.
pub(super) fn failures(device: &Arc<Device>, queue: &Queue, floats: &Floats) -> Result<Vec<Trial>> {
    let trials = trials::all(device.physical.features.core.shader_float64 != 0);
    let mut state = 1u64;
    let mut random = || {
        state = state.wrapping_mul(0xd134_2543_de82_ef95).wrapping_add(1);
        state ^ state >> 32
    };
    let mut cases: Vec<Case> = vec![[0; 4]; trials.len() * CASES];
    for (index, case) in cases.iter_mut().enumerate() {
        let Trial { operands, width, .. } = trials[index / CASES];
        case.iter_mut().zip(operands).for_each(|(to, it)| *to = it.sample(width, random()));
    }
    let (words, groups) = (floats.adapt(&shader(&trials))?, CASES as u32 / INVOCATIONS);
    queue.run_once(&words, &Traits::default(), groups, &mut cases)?;
    let fails = |(trial, cases): &(Trial, &[Case])| {
        cases.iter().any(|&[a, b, c, result]| !trial.accepts([a, b, c], result))
    };
    Ok(trials.into_iter().zip(cases.chunks(CASES)).filter(fails).map(|it| it.0).collect())
}

/// The ids that the module's fixed part declares.
#[derive(Clone, Copy)]
enum Id {
    Glsl = 1,
    Main,
    Void,
    Signature,
    Bool,
    Word,
    Long,
    Single,
    Double,
    Pair,
    Triple,
    Block,
    ToLong,
    ToTriple,
    ToBlock,
    Invocation,
    Pushed,
    Label,
}

#[derive(Default)]
struct Sections {
    count: u32,
    decorations: Vec<u32>,
    globals: Vec<u32>,
    code: Vec<u32>,
}

impl Sections {
    fn id(&mut self) -> u32 {
        self.count += 1;
        Id::Label as u32 + self.count
    }

    fn op(&mut self, op: Op, ty: Id, operands: &[u32]) -> u32 {
        let id = self.id();
        put(&mut self.code, op, &[&[ty as u32, id], operands].concat());
        id
    }

    fn glsl(&mut self, code: Glsl, ty: Id, operands: &[u32]) -> u32 {
        self.op(Op::ExtInst, ty, &[&[Id::Glsl as u32, code as u32], operands].concat())
    }

    fn constant(&mut self, ty: Id, bits: u64) -> u32 {
        let words = [ty as u32, self.id(), bits as u32, (bits >> 32) as u32];
        put(
            &mut self.globals,
            Op::Constant,
            &words[..if matches!(ty, Id::Single | Id::Word) { 3 } else { 4 }],
        );
        words[1]
    }

    /// Writes a trial whose case is so many bytes after the address `first`.
    fn trial(&mut self, trial: &Trial, first: u32, offset: usize) {
        let aligned = [MemoryAccess::ALIGNED.bits(), 8];
        let is_single = trial.width == 32;
        let (ty, integer) = if is_single { (Id::Single, Id::Word) } else { (Id::Double, Id::Long) };
        let places = [0, 8, 16, 24].map(|field| {
            let offset = self.constant(Id::Long, (offset + field) as u64);
            let address = self.op(Op::IAdd, Id::Long, &[first, offset]);
            self.op(Op::ConvertUToPtr, Id::ToLong, &[address])
        });
        let resize = |this: &mut Self, ty, value| match is_single {
            true => this.op(Op::UConvert, ty, &[value]),
            false => value,
        };
        let load = |this: &mut Self, place| {
            let long = this.op(Op::Load, Id::Long, &[place, aligned[0], aligned[1]]);
            resize(this, integer, long)
        };
        let operands = trial.operands.iter().zip(places).map(|(operand, place)| match *operand {
            Operand::Constant(value) => self.constant(ty, trials::bits(trial.width, value)),
            _ => {
                let bits = load(self, place);
                self.op(Op::Bitcast, ty, &[bits])
            }
        });
        let operands: Vec<_> = operands.collect();
        let result = match trial.code {
            Code::Core(op) => self.op(op, ty, &operands),
            Code::Extended(code) => self.glsl(code, ty, &operands),
            Code::IsLess => {
                let is_less = self.op(Op::FOrdLessThan, Id::Bool, &operands);
                let [yes, no] =
                    [1.0, 0.0].map(|it| self.constant(ty, trials::bits(trial.width, it)));
                self.op(Op::Select, ty, &[is_less, yes, no])
            }
            Code::SizeOfProduct => {
                let product = self.op(Op::FMul, ty, &operands);
                let mask = self.constant(integer, u64::MAX >> (65 - trial.width));
                let bits = self.op(Op::Bitcast, integer, &[product]);
                let size = self.op(Op::BitwiseAnd, integer, &[bits, mask]);
                let size = self.op(Op::Bitcast, ty, &[size]);
                self.glsl(Glsl::Trunc, ty, &[size])
            }
            Code::ThroughHalf => {
                let pair = self.op(Op::CompositeConstruct, Id::Pair, &operands);
                let both =
                    [self.glsl(Glsl::PackHalf2x16, Id::Word, &[pair]), load(self, places[1])];
                let packed = self.op(Op::BitwiseXor, Id::Word, &both);
                let pair = self.glsl(Glsl::UnpackHalf2x16, Id::Pair, &[packed]);
                self.op(Op::CompositeExtract, ty, &[pair, 0])
            }
        };
        put(&mut self.decorations, Op::Decorate, &[result, Decoration::NoContraction as u32]);
        let bits = self.op(Op::Bitcast, integer, &[result]);
        let long = resize(self, Id::Long, bits);
        put(&mut self.code, Op::Store, &[places[3], long, aligned[0], aligned[1]]);
    }
}

/// Its push constants are the address of the cases.
fn shader(trials: &[Trial]) -> Vec<u32> {
    let mut body = Sections::default();
    let pushed = body.op(Op::Load, Id::Block, &[Id::Pushed as u32]);
    let start = body.op(Op::CompositeExtract, Id::Long, &[pushed, 0]);
    let index = body.op(Op::Load, Id::Triple, &[Id::Invocation as u32]);
    let index = body.op(Op::CompositeExtract, Id::Word, &[index, 0]);
    let index = body.op(Op::UConvert, Id::Long, &[index]);
    let size = body.constant(Id::Long, size_of::<Case>() as u64);
    let offset = body.op(Op::IMul, Id::Long, &[index, size]);
    let first = body.op(Op::IAdd, Id::Long, &[start, offset]);
    for (index, trial) in trials.iter().enumerate() {
        body.trial(trial, first, index * CASES * size_of::<Case>());
    }

    let has_f64 = trials.iter().any(|it| it.width == 64);
    let mut words = vec![spirv::MAGIC_NUMBER, 0x0001_0500, 0, body.id(), 0];
    // Each operand is a number, an id or a constant of SPIR-V's.
    macro_rules! put {
        ($($op:ident $($operand:expr),*;)*) => {$(put(&mut words, Op::$op, &[$($operand as u32),*]);)*};
    }
    let text = |bytes: &[u8; 4]| u32::from_le_bytes(*bytes);
    if has_f64 {
        put! { Capability Capability::Float64; }
    }
    put! {
        Capability Capability::Shader;
        Capability Capability::Int64;
        Capability Capability::PhysicalStorageBufferAddresses;
        ExtInstImport Id::Glsl, text(b"GLSL"), text(b".std"), text(b".450"), 0;
        MemoryModel AddressingModel::PhysicalStorageBuffer64, MemoryModel::GLSL450;
        EntryPoint ExecutionModel::GLCompute, Id::Main, text(b"main"), 0, Id::Invocation, Id::Pushed;
        ExecutionMode Id::Main, ExecutionMode::LocalSize, INVOCATIONS, 1, 1;
        Decorate Id::Invocation, Decoration::BuiltIn, BuiltIn::GlobalInvocationId;
        Decorate Id::Block, Decoration::Block;
        MemberDecorate Id::Block, 0, Decoration::Offset, 0;
    }
    words.extend(body.decorations);
    if has_f64 {
        put! { TypeFloat Id::Double, 64; }
    }
    put! {
        TypeVoid Id::Void;
        TypeFunction Id::Signature, Id::Void;
        TypeBool Id::Bool;
        TypeInt Id::Word, 32, 0;
        TypeInt Id::Long, 64, 0;
        TypeFloat Id::Single, 32;
        TypeVector Id::Pair, Id::Single, 2;
        TypeVector Id::Triple, Id::Word, 3;
        TypeStruct Id::Block, Id::Long;
        TypePointer Id::ToLong, StorageClass::PhysicalStorageBuffer, Id::Long;
        TypePointer Id::ToTriple, StorageClass::Input, Id::Triple;
        TypePointer Id::ToBlock, StorageClass::PushConstant, Id::Block;
        Variable Id::ToTriple, Id::Invocation, StorageClass::Input;
        Variable Id::ToBlock, Id::Pushed, StorageClass::PushConstant;
    }
    words.extend(body.globals);
    put! {
        Function Id::Void, Id::Main, 0, Id::Signature;
        Label Id::Label;
    }
    words.extend(body.code);
    put! {
        Return;
        FunctionEnd;
    }
    words
}
