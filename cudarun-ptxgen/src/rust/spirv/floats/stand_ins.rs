//! Routines as functions of the module, and the [marks](cudarun_ptx::spirv::quirk) that put them in an instruction's place.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use cudarun_ptx::spirv::quirk;
use spirv::Op as Code;

use crate::rust::backend::Options;
use crate::rust::front::routines;
use crate::rust::ir::{End, Function, Kind, Node, Param, Region, Type, Value};
use crate::rust::passes;
use crate::rust::spirv::assembler::Id;
use crate::rust::spirv::value::Val;
use crate::rust::spirv::writer::Writer;

/// A routine, optimised once in a process. Its body is one block, which gives the result.
fn optimised(name: &'static str) -> &'static Function {
    static KNOWN: Mutex<BTreeMap<&str, &Function>> = Mutex::new(BTreeMap::new());
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner).entry(name).or_insert_with(|| {
        let made = routines::routine(name).and_then(|mut function| {
            passes::simplify(&mut function, &Options::default()).map(|()| function)
        });
        let mut function = made.unwrap_or_else(|why| panic!("in the routine `{name}`: {why}"));
        let (label, mut ty) = (function.new_label(), Type::I32);
        let mut body = std::mem::take(&mut function.body);
        body.regions_mut(&mut |region| {
            if let Some(&Node { kind: Kind::Store { cell, value, .. }, .. }) = region.nodes.last() {
                region.nodes.pop();
                (region.end, ty) = (End::Jump(label, vec![value]), cell.ty());
            }
        });
        let kind = Kind::Block { label, results: vec![function.new_reg(ty)], body };
        let nodes = vec![Node { kind, loc: Default::default() }];
        function.body = Region { nodes, end: End::Return };
        Box::leak(Box::new(function))
    })
}

impl<'a> Writer<'a> {
    /// A routine's function, and the type that it gives.
    fn routine(&self, name: &'static str) -> (Id, Type) {
        let function = optimised(name);
        let Kind::Block { label, results, body } = &function.body.nodes[0].kind else {
            unreachable!("`optimised` makes it")
        };
        let id = self.out.once(name, 0, || {
            let scalars = function.params.iter().filter_map(|param| match *param {
                Param::Scalar { reg, cell } => Some((reg, cell.ty())),
                _ => None,
            });
            let (regs, types): (Vec<_>, Vec<_>) = scalars.unzip();
            self.out.function(&types, |ids| {
                let mut writer = Writer::new(self.out, self.shader, function);
                writer.floats = super::State::of_routine();
                for ((&reg, &id), &ty) in regs.iter().zip(ids).zip(&types) {
                    writer.define(reg, self.out.val(id, ty));
                }
                writer.block(*label, results, body);
                let result = writer.register(results[0]);
                Some((result.id, result.ty))
            })
        });
        (id, function.type_of(Value::Reg(results[0])))
    }

    /// A function that the writer makes up, once for each name and type.
    pub(super) fn own_function(
        &self,
        name: &'static str,
        operands: &[Val<'a>],
        body: impl FnOnce(&[Val<'a>]) -> Val<'a>,
    ) -> Id {
        let types: Vec<_> = operands.iter().map(|it| it.ty).collect();
        self.out.once(name, types[0] as u64, || {
            self.out.function(&types, |ids| {
                let params = ids.iter().zip(&types).map(|(&id, &ty)| self.out.val(id, ty));
                let result = body(&params.collect::<Vec<_>>());
                Some((result.id, result.ty))
            })
        })
    }

    pub(super) fn call(&self, function: Id, ty: Type, operands: &[Val<'a>]) -> Val<'a> {
        let ids = [function].into_iter().chain(operands.iter().map(|it| it.id));
        self.out.op(Code::FunctionCall, ty, &ids.collect::<Vec<_>>())
    }

    /// On a device with any of these quirks, a call of `function` replaces the next instruction.
    pub(super) fn replace_next(&self, quirks: u32, function: Id) {
        let file = self.out.once("marks", 0, || self.out.text("stand-in"));
        self.out.put(Code::Line, &[file, quirks, function]);
    }

    /// The same with a routine. Routines put up with every quirk themselves, but for a sum that is not fused.
    pub(super) fn stand_in(&self, quirks: u32, name: &'static str) {
        if !self.floats.is_routine || quirks & (quirk::UNFUSED_F32 | quirk::UNFUSED_F64) != 0 {
            self.replace_next(quirks, self.routine(name).0);
        }
    }

    pub(super) fn unflushed(&self, ty: Type, [single, double]: [&'static str; 2]) {
        match ty {
            Type::F32 => self.stand_in(quirk::FLUSHES_F32, single),
            _ => self.stand_in(quirk::FLUSHES_F64, double),
        }
    }

    /// What a row that names a routine gives. Most devices convert `f16` well enough themselves.
    pub fn call_routine(&self, name: &'static str, operands: &[Val<'a>]) -> Val<'a> {
        let (routine, ty) = self.routine(name);
        let own = match name {
            "to_f16" => self.own_function("pack", operands, |it| self.pack_half(it[0])),
            "from_f16" => self.own_function("unpack", operands, |it| self.unpack_half(it[0])),
            _ => return self.call(routine, ty, operands),
        };
        self.replace_next(quirk::LOOSE_HALVES, routine);
        self.call(own, ty, operands)
    }
}
