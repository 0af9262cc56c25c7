//! Runs the IR of a constant.

use std::collections::BTreeMap;

use crate::rust::ir::eval::eval;
use crate::rust::ir::{
    Cell, End, Function, Intrinsic, Kind, Label, ObjectId, Op, Reg, Region, Storage, Type, Value,
    bytes,
};

/// About what rustc allows before it complains.
const MAX_STEPS: usize = 20_000_000;

/// An object's scalars, by offset.
pub type Contents = BTreeMap<u64, (Cell, Value)>;

/// What a pointer leads into if it was made from a number, which is then its offset.
pub const NOWHERE: ObjectId = ObjectId(u32::MAX);

type Outcome<T> = Result<T, &'static str>;

const NOT_CONSTANT: &str = "cudarun cannot work out this constant, as it panics or needs a device";

const NOT_BYTES: &str = "this constant reads a pointer as a number\nhelp: make it a function";

struct Machine<'a> {
    function: &'a Function,
    regs: Vec<Value>,
    memory: Vec<Contents>,
    steps: usize,
}

/// Gives what `results` and each object hold after `body`.
pub fn run(
    function: &Function,
    body: &Region,
    results: &[Value],
) -> Outcome<(Vec<Value>, Vec<Contents>)> {
    let (regs, memory) =
        (vec![Value::FALSE; function.regs.len()], vec![Contents::new(); function.objects.len()]);
    let mut machine = Machine { function, regs, memory, steps: 0 };
    machine.region(body)?;
    Ok((machine.all(results), machine.memory))
}

fn evaluate(op: Op) -> Option<Value> {
    match op {
        Op::Intrinsic(Intrinsic::FromAddress, [Value::Const(_, address), ..]) => {
            Some(Value::Address(NOWHERE, address as i64))
        }
        Op::Intrinsic(Intrinsic::ToAddress, [Value::Address(NOWHERE, address), ..]) => {
            Some(Value::i64(address as u64))
        }
        Op::Intrinsic(Intrinsic::IsNull, [Value::Address(NOWHERE, address), ..]) => {
            Some(Value::new(Type::Bool, (address == 0).into()))
        }
        // The filler in an enum's other variant.
        Op::Intrinsic(Intrinsic::ToAddress, [Value::Const(..), ..]) => Some(Value::i64(0)),
        _ => eval(op),
    }
}

/// What has no value gives a register, and so does all that is made from it.
fn folded(op: Op) -> Value {
    evaluate(op).unwrap_or(Value::Reg(Reg(0)))
}

impl Machine<'_> {
    fn get(&self, value: Value) -> Value {
        if let Value::Reg(reg) = value { self.regs[reg.0 as usize] } else { value }
    }

    fn all(&self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|&value| self.get(value)).collect()
    }

    fn set(&mut self, regs: impl IntoIterator<Item = Reg>, values: Vec<Value>) {
        regs.into_iter().zip(values).for_each(|(reg, value)| self.regs[reg.0 as usize] = value);
    }

    /// The object and offset of an access that is inside it.
    fn locate(&self, at: Value, cell: Cell) -> Outcome<(usize, u64)> {
        let Value::Address(object, offset) = self.get(at) else { return Err(NOT_CONSTANT) };
        let is_inside = offset >= 0
            && object != NOWHERE
            && offset as u64 + cell.size() <= self.function.objects[object.0 as usize].size;
        is_inside.then_some((object.0 as usize, offset as u64)).ok_or(NOT_CONSTANT)
    }

    fn load(&self, at: Value, cell: Cell) -> Outcome<Value> {
        let (object, offset) = self.locate(at, cell)?;
        let Storage::Table(bytes) = &self.function.objects[object].storage else {
            return match self.memory[object].get(&offset) {
                Some(&(own, value)) if own == cell => Ok(value),
                _ if self.function.reinterprets => self.reinterpreted(object, offset, cell),
                _ => Ok(Value::new(cell.ty(), 0)),
            };
        };
        let bits = bytes[offset as usize..][..cell.size() as usize]
            .iter()
            .rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
        Ok(match cell {
            Cell::S8 => Value::new(Type::I32, bits as i8 as u64),
            Cell::S16 => Value::new(Type::I32, bits as i16 as u64),
            _ => Value::new(cell.ty(), bits),
        })
    }

    /// The scalars that have any of a cell's bytes.
    fn overlapping(&self, object: usize, offset: u64, cell: Cell) -> Vec<(u64, Cell, Value)> {
        let near = self.memory[object].range(offset.saturating_sub(7)..offset + cell.size());
        let near = near.map(|(&at, &(own, value))| (at, own, value));
        near.filter(|(at, own, _)| at + own.size() > offset).collect()
    }

    /// A cell's value, from the bytes of others.
    fn reinterpreted(&self, object: usize, offset: u64, cell: Cell) -> Outcome<Value> {
        let mut bits = 0u64;
        for (at, own, value) in self.overlapping(object, offset, cell) {
            let part = own.encode(value, &mut folded).bits().ok_or(NOT_BYTES)?;
            bits |=
                if at < offset { part >> (8 * (offset - at)) } else { part << (8 * (at - offset)) };
        }
        let bits = bits & (u64::MAX >> (64 - 8 * cell.size()));
        Ok(cell.decode(Value::new(Cell::unsigned(cell.size()).ty(), bits), &mut folded))
    }

    fn store(&mut self, at: Value, cell: Cell, value: Value) -> Outcome<()> {
        let (object, offset) = self.locate(at, cell)?;
        let replaced = if self.function.reinterprets {
            self.overlapping(object, offset, cell)
        } else {
            Vec::new()
        };
        // What is left of each stays, as bytes.
        for (start, own, old) in replaced {
            self.memory[object].remove(&start);
            for at in (start..start + own.size())
                .filter(|at| !(offset..offset + cell.size()).contains(at))
            {
                let bits = own.encode(old, &mut folded);
                let byte = bytes::extract(bits, own.size(), at - start, 1, &mut folded);
                byte.bits().ok_or(NOT_BYTES)?;
                self.memory[object].insert(at, (Cell::U8, byte));
            }
        }
        self.memory[object].insert(offset, (cell, value));
        Ok(())
    }

    /// The jump that leaves it, or `None` if it returns.
    fn region(&mut self, region: &Region) -> Outcome<Option<(Label, Vec<Value>)>> {
        self.steps += region.nodes.len() + 1;
        if self.steps > MAX_STEPS {
            return Err(
                "this constant takes too long to work out\nhelp: compute it on the host, and pass it in a slice",
            );
        }
        for node in &region.nodes {
            match &node.kind {
                Kind::Let(reg, op) => {
                    self.regs[reg.0 as usize] =
                        evaluate(op.map(|value| self.get(value))).ok_or(NOT_CONSTANT)?
                }
                Kind::Load { to, cell, at } => self.regs[to.0 as usize] = self.load(*at, *cell)?,
                Kind::Store { cell, at, value } => self.store(*at, *cell, self.get(*value))?,
                Kind::Check(check) if self.get(check.holds) == Value::TRUE => {}
                Kind::If { condition, body } if self.get(*condition) == Value::TRUE => {
                    return self.region(body);
                }
                Kind::If { .. } => {}
                Kind::Block { label, results, body } => match self.region(body)? {
                    Some((target, values)) if target == *label => {
                        self.set(results.iter().copied(), values)
                    }
                    further => return Ok(further),
                },
                _ => return Err(NOT_CONSTANT),
            }
        }
        match &region.end {
            End::Jump(label, values) => Ok(Some((*label, self.all(values)))),
            End::Loop(it) => {
                let mut next = it.params.iter().map(|(_, first)| self.get(*first)).collect();
                loop {
                    self.set(it.params.iter().map(|(reg, _)| *reg), next);
                    match self.region(&it.body)? {
                        Some((target, values)) if target == it.label => next = values,
                        further => return Ok(further),
                    }
                }
            }
            End::Return => Ok(None),
            End::Unreachable => Err(NOT_CONSTANT),
        }
    }
}
