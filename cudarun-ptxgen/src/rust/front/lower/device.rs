//! The calls of the table's intrinsics, shared memory, and the user's own PTX.

use super::layout::cell;
use super::{Flow, Lowerer, Values};
use crate::rust::front::ast;
use crate::rust::front::error::Error;
use crate::rust::front::tree::Term;
use crate::rust::front::ty::{Prim, Ty};
use crate::rust::ir::intrinsic::Form;
use crate::rust::ir::{
    Asm, AsmPiece, Call, Intrinsic, Kind, Object, ObjectId, Op, Storage, Type, Value,
};
use crate::rust::limits::MAX_SHARED_BYTES;

impl Lowerer<'_> {
    pub(super) fn device_intrinsic(&mut self, name: &str, ty: &Ty, a: &[Value]) -> Flow<Values> {
        match name {
            "shared" => self.shared(ty).map(|at| vec![at]),
            "scratch" => {
                self.scratch(std::slice::from_ref(ty), 4).map(|(id, _)| vec![Value::Address(id, 0)])
            }
            "totals" => self.totals(ty),
            "publish" => self.publish(ty, a).map(|()| Vec::new()),
            "fetch" => self.fetch(ty, a[0], a[1]),
            "part_width" => self.part_width(a[0]).map(|()| Vec::new()),
            "dynamic_shared" => self.dynamic_shared(ty).map(|at| vec![at]),
            "zeroed" => {
                if let Value::Address(object, _) = a[0]
                    && !self.function.zeroed.contains(&object)
                {
                    self.function.zeroed.push(object);
                }
                Ok(a.to_vec())
            }
            "shuffle" => self.shuffled(ty, a),
            _ => self.call_row(name, ty.prim(), a),
        }
    }

    /// Finds the call's row in the table, and checks the arguments against it. `prim` is its type argument.
    pub(super) fn call_row(
        &mut self,
        name: &str,
        prim: Option<Prim>,
        args: &[Value],
    ) -> Flow<Values> {
        let is_signed = prim.is_some_and(Prim::is_signed);
        let refusal =
            || Error::ill_typed(self.pos, format!("the intrinsic `{name}` does not take this"));
        let immediate = args.last().and_then(|last| last.bits());
        let intrinsic = Intrinsic::find(name, immediate, is_signed).ok_or_else(refusal)?;
        let row = intrinsic.row();
        let operands = &args[..args.len() - usize::from(matches!(row.form, Form::Immediate(_)))];
        let types: Vec<_> = operands.iter().map(|&value| self.function.type_of(value)).collect();
        let types = row.check(&types, prim.map(|prim| cell(prim).ty())).ok_or_else(refusal)?;
        if row.is_op() {
            return Ok(vec![self.op(Op::intrinsic(intrinsic, operands))]);
        }
        let results: Vec<_> = types.into_iter().map(|ty| self.function.new_reg(ty)).collect();
        let values = results.iter().copied().map(Value::Reg).collect();
        self.push(Kind::Call(Call { intrinsic, results, operands: operands.to_vec() }));
        Ok(values)
    }

    /// Every call is inlined and a loop's body is lowered once, so each path of calls gets here once, and
    /// gets memory of its own.
    fn shared(&mut self, ty: &Ty) -> Flow<Value> {
        let layout = self.fixed_layout(ty)?;
        self.shared_bytes(layout.size, layout.align).map(|id| Value::Address(id, 0))
    }

    pub(super) fn shared_bytes(&mut self, size: u64, align: u64) -> Flow<ObjectId> {
        let id = self.function.new_object(Object { storage: Storage::Shared, size, align });
        let shared =
            self.function.objects.iter().filter(|object| object.storage == Storage::Shared);
        let total: u64 = shared.map(|object| object.size).sum();
        if total > MAX_SHARED_BYTES {
            return self.fail(format!(
                "with this the kernel has {total} bytes of `shared` memory, and the limit is {MAX_SHARED_BYTES}\n\
                 help: use `dynamic_shared`, and launch with `shared_bytes`"
            ));
        }
        Ok(id)
    }

    fn dynamic_shared(&mut self, element: &Ty) -> Flow<Value> {
        self.tiles.dynamic_shared = Some(self.pos);
        self.fixed_layout(element).map(|layout| self.dynamic_shared_object(layout.align))
    }

    pub(super) fn dynamic_shared_object(&mut self, align: u64) -> Value {
        let known = self
            .function
            .objects
            .iter()
            .position(|object| object.storage == Storage::DynamicShared);
        let id = match known {
            Some(index) => ObjectId(index as u32),
            None => self.function.new_object(Object {
                storage: Storage::DynamicShared,
                size: 0,
                align: 16,
            }),
        };
        let object = &mut self.function.objects[id.0 as usize];
        object.align = object.align.max(align);
        Value::Address(id, 0)
    }

    pub(super) fn asm(&mut self, asm: &ast::Asm, args: &[Term]) -> Flow<Values> {
        let (mut inputs, mut outputs, mut operands, mut targets) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (arg, &(is_read, is_written)) in args.iter().zip(&asm.operands) {
            let ty = self.ty(&arg.ty)?;
            let (place, layout) = (self.place(arg, is_written)?, self.layout(&ty)?);
            let kept_in = match layout.cells[..] {
                [(_, only)] if layout.scalars == 1 && !(is_written && only.ty() == Type::Ptr) && layout.tags.is_none() => only,
                _ => return self.at(arg, |this| this.fail("an operand of `ptx!` is a number or a `bool`, or an input that is a thin pointer\nhelp: pass the parts one by one")),
            };
            let value =
                is_read.then(|| self.read(place.clone(), &ty)).transpose()?.map(|values| values[0]);
            if is_written {
                operands.push(AsmPiece::Output(outputs.len()));
                outputs.push((self.function.new_reg(kept_in.ty()), value));
                targets.push((self.address(place, &ty)?[0], kept_in));
            } else {
                operands.push(AsmPiece::Input(inputs.len()));
                inputs.extend(value);
            }
        }
        let pieces = asm.pieces.iter().map(|piece| match piece {
            ast::AsmPiece::Text(text) => AsmPiece::Text(text.clone()),
            ast::AsmPiece::Operand(index) => operands[*index].clone(),
        });
        self.push(Kind::Asm(Box::new(Asm {
            pieces: pieces.collect(),
            inputs,
            outputs: outputs.clone(),
            is_pure: asm.is_pure,
        })));
        for ((at, cell), (reg, _)) in targets.into_iter().zip(outputs) {
            let value = self.normalised(cell, Value::Reg(reg));
            self.push(Kind::Store { cell, at, value });
        }
        Ok(Vec::new())
    }
}
