//! Constants: worked out by running their IR, then brought into a kernel as operands and tables.

use std::cell::{Cell as Counter, RefCell};
use std::rc::Rc;

use super::function_pointer::Pointers;
use super::interpret::{Contents, NOWHERE, run};
use super::layout::cell;
use super::{Claim, Flow, Lowerer, Reliance, Settings, Stop, Values};
use crate::rust::front::ast::Name;
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::evidence::Handed;
use crate::rust::front::infer::{Bodies, Evaluate};
use crate::rust::front::memo::Memo;
use crate::rust::front::tree::Body;
use crate::rust::front::ty::{Con, Prim, Ty};
use crate::rust::ir::{
    Cell, End, Intrinsic, Kind, Object, ObjectId, Op, Region, Storage, Type, Value,
};

const WIDE_ARGUMENT: &str = "a const argument of 128 bits must be from 0 to `u64::MAX` in a kernel\n\
                             help: make it a trait's associated constant";

/// What all the kernels of a module share.
#[derive(Default)]
pub struct Constants {
    /// By a `Con::Routine` with its generic arguments.
    values: Memo<Ty, Rc<Constant>>,
    /// The string literals, which a message names by their indices.
    pub texts: RefCell<Vec<Name>>,
    /// The constants from outside, which the PTX has by their places here.
    pub handed: RefCell<Vec<Handed>>,
    /// What a function pointer is an index into: a function's type, with the pointer's.
    pub(super) functions: RefCell<Vec<(Ty, Ty)>>,
    /// The layouts that rustc has yet to confirm. A constant is worked out once, so no one kernel has them.
    pub claims: RefCell<Vec<Claim>>,
    /// How many terms are being lowered inside one another. A constant has a lowerer of its own on the same stack.
    pub(super) nesting: Counter<usize>,
}

struct Constant {
    /// Its addresses are into `objects`.
    values: Values,
    objects: Vec<(Object, Contents)>,
    reliance: Reliance,
    reinterprets: bool,
    /// Whether it is a `MaybeUninit::uninit()`.
    is_undefined: bool,
    pointers: Pointers,
    makes_text: bool,
}

impl Constants {
    /// Runs what `lower` writes.
    fn run(
        &self,
        bodies: &Bodies,
        pos: Pos,
        lower: impl FnOnce(&mut Lowerer<'_>) -> Flow<Values>,
    ) -> Result<Constant> {
        let mut lowerer = Lowerer::new(bodies, self, Settings::CONSTANT, pos);
        let values = lower(&mut lowerer).map_err(|stop| match stop {
            Stop::Failed(error) => error,
            Stop::Diverged => {
                Error::new(pos, "this constant has no value, as it panics or never ends")
            }
        })?;
        let is_undefined = lowerer.are_undefined(&values);
        let body = Region { nodes: lowerer.nodes, end: End::Return };
        let (values, contents) =
            run(&lowerer.function, &body, &values).map_err(|why| Error::new(pos, why))?;
        let reinterprets = lowerer.function.reinterprets;
        let objects = lowerer.function.objects.into_iter().zip(contents).collect();
        Ok(Constant {
            values,
            objects,
            reliance: lowerer.reliance,
            pointers: lowerer.pointers,
            reinterprets,
            is_undefined,
            makes_text: lowerer.texts.are_made,
        })
    }
}

impl Evaluate for Constants {
    fn evaluate(&self, bodies: &Bodies, body: &Rc<Body>, args: &[Ty], pos: Pos) -> Result<u64> {
        let constant = self.run(bodies, pos, |this| {
            let frame = (Ty::UNIT, args.to_vec(), body);
            this.enter(frame, (pos == Pos::NONE, false), &body.output, |this| {
                this.value(&body.value)
            })
        })?;
        let is_wide = body.output.prim().is_some_and(Prim::is_wide);
        let bits = match constant.values[..] {
            [only] => only.bits(),
            [low, Value::Const(_, 0)] if is_wide => low.bits(),
            _ if is_wide => return Err(Error::new(pos, WIDE_ARGUMENT)),
            _ => None,
        };
        bits.ok_or_else(|| Error::ill_typed(pos, "this is no integer"))
    }
}

impl Lowerer<'_> {
    pub(super) fn constant(&mut self, item: &Ty, ty: &Ty) -> Flow<Values> {
        let item = self.ty(item)?;
        if let (Con::Value(bits), Some(prim)) = (item.con, ty.prim()) {
            return Ok(match prim.is_wide() {
                true => super::wide::halves(bits.into()),
                false => vec![Value::new(cell(prim).ty(), bits)],
            });
        }
        if matches!(item.con, Con::Routine(id) if self.items.routine(id).ast.is_static)
            && self.layout(ty)?.has_unsafe_cell
        {
            return self.fail("a kernel cannot reach a `static` that may change, which is in the host's memory\nhelp: pass it a buffer");
        }
        let (item, constants, mut is_new) = (self.implementation(&item)?, self.constants, false);
        if let Con::Routine(id) = item.con
            && let Some(handed) = self.bodies.handed_whole(id)
        {
            return self.handed_whole(handed);
        }
        let constant = constants.values.get(item.clone(), (false, self.pos), || {
            is_new = true;
            constants.run(self.bodies, self.pos, |this| this.call(&item, Vec::new())).map(Rc::new)
        });
        let constant = match constant {
            Ok(constant) => constant,
            Err(error) => return self.unevaluated(&item, ty, error),
        };
        if is_new
            || !constant.reliance.routines.iter().all(|it| self.reliance.routines.contains(it))
        {
            self.reliance.routines.extend(&constant.reliance.routines);
            self.reliance.premises.extend_from_slice(&constant.reliance.premises);
        }
        self.adopt_pointers(&constant.pointers);
        self.texts.are_made |= constant.makes_text;
        if constant.is_undefined {
            return self.undefined(ty);
        }
        Ok(constant.values.iter().map(|&value| self.import(&constant, value)).collect())
    }

    fn import(&mut self, constant: &Constant, value: Value) -> Value {
        let Value::Address(ObjectId(index), offset) = value else { return value };
        if ObjectId(index) == NOWHERE {
            return self.op(Op::intrinsic(Intrinsic::FromAddress, &[Value::i64(offset as u64)]));
        }
        let (object, contents) = &constant.objects[index as usize];
        let cells = || contents.iter().map(|(&at, &(cell, value))| (at, cell, value));
        let start = match &object.storage {
            Storage::Table(bytes) => self.table_of(bytes.clone(), object.align),
            _ => self.table(object.size, object.align, cells()).unwrap_or_else(|| {
                // A table cannot hold addresses, so each thread makes its own copy.
                self.function.reinterprets |= constant.reinterprets;
                let start = Value::Address(self.function.new_object(object.clone()), 0);
                for (at, cell, value) in cells() {
                    let (at, value) = (self.offset(start, at), self.import(constant, value));
                    self.push(Kind::Store { cell, at, value });
                }
                start
            }),
        };
        self.offset(start, offset as u64)
    }

    /// Memory that holds these scalars for good, if they are all numbers and known.
    pub(super) fn table(
        &mut self,
        size: u64,
        align: u64,
        cells: impl Iterator<Item = (u64, Cell, Value)>,
    ) -> Option<Value> {
        let mut bytes = vec![0; size as usize];
        for (at, cell, value) in cells {
            let (bits, width) =
                (value.bits().filter(|_| cell.ty() != Type::Ptr)?, cell.size() as usize);
            bytes[at as usize..][..width].copy_from_slice(&bits.to_le_bytes()[..width]);
        }
        Some(self.table_of(bytes, align))
    }

    pub(super) fn table_of(&mut self, bytes: Vec<u8>, align: u64) -> Value {
        let function = &mut self.function;
        let id = *self.tables.entry(bytes).or_insert_with_key(|bytes| {
            function.new_object(Object {
                storage: Storage::Table(bytes.clone()),
                size: bytes.len() as u64,
                align,
            })
        });
        let object = &mut self.function.objects[id.0 as usize];
        object.align = object.align.max(align);
        Value::Address(id, 0)
    }
}
