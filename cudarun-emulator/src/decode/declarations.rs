//! A function's parameters, results and variables.

use cudarun_ptx::{self as ptx, Operand, Space, Variable, panic_print};

use super::modifiers::Type;
use super::scope::{Binding, Declared};
use super::{DecodeError, Decoded, Decoder, ModuleBuilder};
use crate::limits::{PARAM_BYTES, STACK_BYTES};
use crate::program::op::{Area, FramePlace, Register, Slot};

impl<'a> Decoder<'_, 'a> {
    pub(super) fn signature(&mut self, declared: &ptx::Function<'a>) -> Decoded {
        let mut end = 0u64;
        for param in &declared.params {
            let slot = if declared.is_kernel {
                let bytes = param.size().ok_or(DecodeError::Form)?;
                let offset = end.next_multiple_of(param.alignment());
                end = offset.saturating_add(bytes);
                if end > PARAM_BYTES {
                    return Err(DecodeError::Lacks(format!(
                        "a kernel with over {PARAM_BYTES} bytes of parameters"
                    )));
                }
                if param.name == panic_print::PARAM_NAME
                    && bytes == panic_print::PARAM_BYTES as u64
                    && offset.is_multiple_of(8)
                {
                    self.function.channel = Some(offset as u32);
                }
                self.scopes.bind(param.name, Binding::KernelParam { offset: offset as u32 });
                Slot { offset: offset as u32, bytes: bytes as u32 }
            } else {
                let (register, slot) = self.formal(param)?;
                if let Some(register) = register {
                    self.load_slot(register, slot);
                }
                slot
            };
            self.function.params.push(slot);
        }
        for result in &declared.returns {
            let (register, slot) = self.formal(result)?;
            self.register_results.extend(register.map(|register| (register, slot)));
            self.function.results.push(slot);
        }
        Ok(())
    }

    /// Calls pass everything through the frame, so a register gets a slot too.
    fn formal(&mut self, variable: &Variable<'a>) -> Decoded<(Option<Register>, Slot)> {
        self.declare(variable)?;
        match self.scopes.find(variable.name) {
            Some(Binding::Frame { place: FramePlace { area: Area::Params, offset }, bytes }) => {
                Ok((None, Slot { offset, bytes }))
            }
            _ => {
                let register = self.destination(&Operand::Name(variable.name))?;
                Ok((Some(register), self.slot_for(register.bits)?))
            }
        }
    }

    pub(super) fn slot_for(&mut self, bits: u32) -> Decoded<Slot> {
        let bytes = bits.div_ceil(8);
        Ok(Slot { offset: self.reserve(Area::Params, bytes.into(), 8)?, bytes })
    }

    /// Takes whole words of the frame, and returns their offset.
    pub(super) fn reserve(&mut self, area: Area, bytes: u64, align: u64) -> Decoded<u32> {
        let scopes = &mut self.scopes;
        let taken = if area == Area::Params { &mut scopes.params } else { &mut scopes.locals };
        let offset = u64::from(*taken).next_multiple_of(align.max(4));
        let end = offset.saturating_add(bytes);
        if end.max(align) > STACK_BYTES.into() {
            return Err(DecodeError::Lacks(format!("a frame of over {STACK_BYTES} bytes")));
        }
        *taken = end.next_multiple_of(4) as u32;
        scopes.most_params = scopes.most_params.max(scopes.params);
        self.function.frame.align = self.function.frame.align.max(align as u32);
        Ok(offset as u32)
    }

    pub(super) fn declare(&mut self, variable: &Variable<'a>) -> Decoded {
        let area = match variable.space {
            Space::Reg => return self.declare_register(variable),
            Space::Param => Area::Params,
            Space::Local => Area::Locals,
            _ => {
                let ModuleBuilder { storage, symbols, .. } = &mut *self.builder;
                let symbol = storage.place(variable).map_err(DecodeError::Invalid)?;
                let lookup = |name| symbols.find(self.text, name);
                storage.initialise(variable, symbol, &lookup).map_err(DecodeError::Invalid)?;
                self.scopes.bind(variable.name, Binding::Symbol(symbol));
                return Ok(());
            }
        };
        let bytes = variable.size().ok_or(DecodeError::Form)?;
        let place = FramePlace { area, offset: self.reserve(area, bytes, variable.alignment())? };
        self.scopes.bind(variable.name, Binding::Frame { place, bytes: bytes as u32 });
        Ok(())
    }

    fn declare_register(&mut self, variable: &Variable<'a>) -> Decoded {
        let ty = Type::parse(variable.ty)
            .filter(|_| variable.extents.is_empty())
            .ok_or(DecodeError::Form)?;
        self.verify_register(variable.ty)?;
        self.scopes.declarations += 1;
        let first = Declared {
            declaration: self.scopes.declarations,
            index: 0,
            ty,
            is_vector: variable.lanes > 1,
            bits: ty.width().min(64),
            rows: variable.lanes * ty.width().div_ceil(64),
        };
        match variable.count {
            Some(count) => self.scopes.bind_range(variable.name, first, count),
            None => self.scopes.bind(variable.name, Binding::Register(first)),
        }
        Ok(())
    }
}
