//! Calls and returns.

use std::rc::Rc;

use super::Machine;
use super::diagnostic::{Fault, Step};
use super::divergence::{Frame, Path, State};
use super::locate::{STACK_PIECE, stack_offset};
use crate::lanes::{Lanes, WARP};
use crate::limits::{CALL_DEPTH, REGISTERS, STACK_BYTES};
use crate::memory::address::{FUNCTION_START, FUNCTION_STRIDE};
use crate::program::op::{Call, Callee, Op, Slot};
use crate::sanitizer::{Cause, Origin, Undef};

impl Machine<'_> {
    pub(super) fn call(&mut self, call: &Call, lanes: Lanes) -> Step {
        match call.callee {
            Callee::Function(function) => self.enter(function, call, lanes),
            Callee::Syscall(syscall) => {
                lanes.into_iter().try_for_each(|lane| self.syscall(syscall, call, lane))?;
                self.park(self.pc + 1, lanes, State::Ready);
                Ok(())
            }
            Callee::Pointer(pointer) => {
                for (address, lanes) in self.groups(pointer, lanes, "a call")? {
                    let offset = address.wrapping_sub(FUNCTION_START);
                    let function = (offset / FUNCTION_STRIDE) as usize;
                    if !offset.is_multiple_of(FUNCTION_STRIDE)
                        || !self.launch.kernel.reachable.contains(&function)
                    {
                        return Err(bad_pointer(address, lanes));
                    }
                    self.enter(function, call, lanes)?;
                }
                Ok(())
            }
        }
    }

    fn enter(&mut self, index: usize, call: &Call, lanes: Lanes) -> Step {
        let functions = &self.launch.kernel.module.functions;
        let (function, caller) = (&functions[index], &self.frame);
        let start = caller.end.next_multiple_of(function.frame.align);
        let frame = Frame {
            function: index,
            caller: Some((caller.clone(), self.pc)),
            depth: caller.depth + 1,
            entered_at: caller.entered_at.or(Some(call.site)).filter(|_| function.is_toolkit_code),
            first_row: caller.first_row + functions[caller.function].registers,
            start,
            locals: start + function.frame.locals,
            end: start + function.frame.bytes,
        };
        self.begin(Rc::new(frame), lanes)?;
        self.pass((self.frame.start, &call.arguments), (start, &function.params), lanes);
        Ok(())
    }

    /// Starts `lanes` on the function of a new frame.
    #[inline]
    pub(super) fn begin(&mut self, frame: Rc<Frame>, lanes: Lanes) -> Step {
        let function = &self.launch.kernel.module.functions[frame.function];
        if frame.depth > CALL_DEPTH
            || frame.end > STACK_BYTES
            || frame.first_row + function.registers > REGISTERS
        {
            let action = format!(
                "calls `{}` at depth {}, past the limits of {CALL_DEPTH} calls, {STACK_BYTES} bytes \
                 of stack or {REGISTERS} registers",
                function.name, frame.depth
            );
            return Err(Fault::new(
                "stack overflow",
                lanes,
                action,
                "Check that its recursion ends",
            ));
        }
        self.registers.enter(frame.first_row as usize, function.registers as usize, lanes);
        if !function.unset.is_empty() && self.checks_values() {
            self.registers.base = frame.first_row as usize;
            for &(register, pc) in &function.unset {
                self.clock.steps += 1;
                let origin = Origin { pc, cause: Cause::Register, is_computed: false };
                self.registers.mark_undef(register, lanes, Undef { bits: u64::MAX, origin });
            }
            self.registers.base = self.frame.first_row as usize;
        }
        if frame.start < frame.end {
            self.clear_frame(&frame, lanes);
        }
        self.paths.add(Path { pc: function.entry, lanes, frame, state: State::Ready });
        Ok(())
    }

    fn clear_frame(&mut self, frame: &Frame, lanes: Lanes) {
        let stack = &mut *self.memory.stack;
        for piece in (frame.start as usize..frame.end as usize).step_by(STACK_PIECE) {
            // A large frame is much work, which the step limit has to see.
            self.clock.steps += 1;
            if lanes == Lanes::ALL {
                stack.region.forget_words(stack_offset(piece, 0), STACK_PIECE * WARP);
            } else {
                lanes.into_iter().for_each(|lane| {
                    stack.region.forget_words(stack_offset(piece, lane), STACK_PIECE)
                });
            }
        }
        if !stack.origins.is_empty() {
            stack.origins.split_off(&(stack_offset(frame.start as usize, 0) / 4));
        }
    }

    /// Copies slots from the frame at one offset to the frame at another.
    fn pass(&mut self, from: (u32, &[Slot]), to: (u32, &[Slot]), lanes: Lanes) {
        let stack = &mut *self.memory.stack;
        for (source, target) in from.1.iter().zip(to.1) {
            for done in (0..source.bytes.min(target.bytes)).step_by(4) {
                self.clock.steps += 1;
                for lane in lanes {
                    let from = stack_offset((from.0 + source.offset + done) as usize, lane);
                    let to = stack_offset((to.0 + target.offset + done) as usize, lane);
                    let (value, unwritten) = stack.region.load_marked(from, 4);
                    stack.region.store(to, 4, value, unwritten);
                    if unwritten != 0 {
                        match stack.origins.get(&(from / 4)) {
                            Some(&origin) => stack.origins.insert(to / 4, origin),
                            None => stack.origins.remove(&(to / 4)),
                        };
                    }
                }
            }
        }
    }

    pub(super) fn ret(&mut self, lanes: Lanes) -> Step {
        let Some((caller, pc)) = self.frame.caller.clone() else { return self.exit(lanes) };
        let module = &self.launch.kernel.module;
        if let Op::Call(call) = &module.code.instructions[pc as usize].op {
            let results = &module.functions[self.frame.function].results;
            self.pass((self.frame.start, results), (caller.start, &call.results), lanes);
        }
        self.paths.add(Path { pc: pc + 1, lanes, frame: caller, state: State::Ready });
        Ok(())
    }
}

fn bad_pointer(address: u64, lanes: Lanes) -> Fault {
    let action = format!("calls {address:#x}, which is no function that it can reach");
    let advice = "Take the function's address in this kernel or in a variable's initialiser";
    Fault::new("bad function pointer", lanes, action, advice)
}
