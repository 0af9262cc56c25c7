//! Gives a module's variables their memory and their first values.

use std::sync::Arc;

use cudarun_ptx::{Constant, Linkage, Space, Value, Variable};

use super::link::unreadable;
use super::{SharedVariable, Symbol, Uses, Variables, invalid};
use crate::error::Result;
use crate::limits::{CONSTANT_BYTES, RESERVED_SHARED_BYTES};
use crate::memory::{AllocationKind, Heap, Region, address};

type Lookup<'l, 'a> = &'l dyn Fn(&'a str) -> Option<Symbol>;

pub(crate) struct Storage {
    pub(super) shared: Vec<SharedVariable>,
    pub(super) dynamic_align: u64,
    pub(super) pointed_at: Uses,
    pub(super) variables: Variables,
    constant_bytes: u64,
}

impl Storage {
    pub(super) fn new(heap: &Arc<Heap>) -> Self {
        let variables = Variables { heap: heap.clone(), allocations: Vec::new() };
        let reserved = SharedVariable {
            name: "%reserved_smem".into(),
            bytes: RESERVED_SHARED_BYTES,
            align: 1,
        };
        Self {
            shared: vec![reserved],
            dynamic_align: 1,
            pointed_at: Uses::default(),
            variables,
            constant_bytes: 0,
        }
    }

    pub fn place(&mut self, variable: &Variable<'_>) -> Result<Symbol> {
        let (name, line) = (variable.name.to_owned(), variable.position.line);
        let is_extern = variable.linkage == Linkage::Extern;
        match (variable.space, size(variable)?) {
            (Space::Shared, None | Some(0)) if is_extern => {
                self.dynamic_align = self.dynamic_align.max(variable.alignment()).max(16);
                Ok(Symbol::DynamicShared)
            }
            (Space::Shared, Some(bytes)) if !is_extern => {
                if Symbol::shared_slot(self.shared.len()) >= address::SHARED_SLOTS {
                    let limit = self.shared.len() - 1;
                    let message = format!("a module may have {limit} shared variables; split it");
                    return Err(invalid(line, message));
                }
                self.shared.push(SharedVariable { name, bytes, align: variable.alignment() });
                Ok(Symbol::Shared(self.shared.len() - 1))
            }
            (Space::Global | Space::Const, Some(bytes)) if !is_extern => {
                let is_constant = variable.space == Space::Const;
                self.constant_bytes += if is_constant { bytes.min(u32::MAX.into()) } else { 0 };
                if self.constant_bytes > CONSTANT_BYTES {
                    let message = format!(
                        "a module may have {CONSTANT_BYTES} bytes of constants; make `{name}` global"
                    );
                    return Err(invalid(line, message));
                }
                let kind = AllocationKind::Variable { name, is_constant };
                let allocation = self.variables.heap.allocate(bytes, kind).map_err(|error| {
                    error.context(format!("`{}` takes {bytes} bytes", variable.name))
                })?;
                allocation.region.fill(0, bytes as usize, 0);
                self.variables.allocations.push(allocation.clone());
                Ok(if is_constant { Symbol::Constant } else { Symbol::Global }(allocation.start))
            }
            _ => Ok(Symbol::Missing),
        }
    }

    /// Stores the initialiser of a variable that [`Storage::place`] gave `symbol`.
    pub fn initialise<'a>(
        &mut self,
        variable: &Variable<'a>,
        symbol: Symbol,
        lookup: Lookup<'_, 'a>,
    ) -> Result<()> {
        let (Some(initializer), Symbol::Global(start) | Symbol::Constant(start)) =
            (variable.initializer, symbol)
        else {
            return Ok(());
        };
        let (allocation, _) = self.variables.heap.range(start, 0)?;
        let scalar = variable.element_size().unwrap_or(1) / u64::from(variable.lanes);
        let mut writer = Writer {
            variable,
            region: &allocation.region,
            scalar,
            written: 0,
            lookup,
            pointed_at: &mut self.pointed_at,
        };
        writer.write(&initializer.value().map_err(unreadable)?)
    }
}

/// An open first extent takes its size from the initialiser.
fn size(variable: &Variable<'_>) -> Result<Option<u64>> {
    let (Some(None), Some(initializer)) = (variable.extents.first(), variable.initializer) else {
        return Ok(variable.size());
    };
    let Value::List(items) = initializer.value().map_err(unreadable)? else { return Ok(None) };
    let mut closed = variable.clone();
    closed.extents[0] = Some(items.len() as u64);
    Ok(closed.size())
}

struct Writer<'w, 'a> {
    variable: &'w Variable<'a>,
    region: &'w Region,
    scalar: u64,
    written: usize,
    lookup: Lookup<'w, 'a>,
    pointed_at: &'w mut Uses,
}

impl<'a> Writer<'_, 'a> {
    /// NVIDIA's assembler stores the values one after another, even after a list that is short.
    fn write(&mut self, value: &Value<'a>) -> Result<()> {
        if let Value::List(items) = value {
            return items.iter().try_for_each(|item| self.write(item));
        }
        let bytes = &u128::from(self.bits(value)?).to_le_bytes()[..self.scalar as usize];
        if self.written + bytes.len() > self.region.len() {
            return Err(self.refuse("has more values than elements"));
        }
        self.region.write(self.written, bytes);
        self.written += bytes.len();
        Ok(())
    }

    fn bits(&mut self, value: &Value<'a>) -> Result<u64> {
        match *value {
            Value::Constant(constant) => {
                let is_float = matches!(self.variable.ty, "f32" | "f64");
                Ok(constant_bits(constant, self.scalar as u32 * 8, is_float))
            }
            Value::Address { symbol: name, offset, is_generic } => {
                let symbol = (self.lookup)(name).ok_or_else(|| {
                    self.refuse(&format!("names `{name}`, which is not declared"))
                })?;
                self.pointed_at.note(symbol);
                // A table may hold a function that is never called, so a missing one is null.
                let Some((space, address)) = symbol.address() else { return Ok(0) };
                Ok((address + if is_generic { space.window() } else { 0 })
                    .wrapping_add_signed(offset))
            }
            Value::Masked { mask, ref value } => {
                Ok((self.bits(value)? & mask).unbounded_shr(mask.trailing_zeros()))
            }
            Value::Setting { .. } | Value::List(_) => Err(self.refuse("is not made of numbers")),
        }
    }

    fn refuse(&self, flaw: &str) -> crate::Error {
        let Variable { name, position, .. } = self.variable;
        invalid(position.line, format!("the initialiser of `{name}` {flaw}"))
    }
}

impl Uses {
    pub fn note(&mut self, symbol: Symbol) {
        match symbol {
            Symbol::Function(index) => self.functions.push(index),
            Symbol::Shared(index) => self.shared.push(index),
            _ => {}
        }
    }
}

/// A literal as a value of `bits` bits.
pub(crate) fn constant_bits(constant: Constant, bits: u32, is_float: bool) -> u64 {
    match (constant, bits) {
        (Constant::Int(value), 32) if is_float => (value as f32).to_bits().into(),
        (Constant::Int(value), 64) if is_float => (value as f64).to_bits(),
        (Constant::Int(value), _) => value as u64,
        (Constant::F32(value), _) => value.into(),
        (Constant::F64(value), 32) => (f64::from_bits(value) as f32).to_bits().into(),
        (Constant::F64(value), _) => value,
    }
}
