//! A function's statements.

use cudarun_ptx::{self as ptx, Header, Operand, Statement, marks};

use super::scope::{Binding, Scopes};
use super::{DecodeError, Decoded, Decoder, ModuleBuilder, verify};
use crate::error::Result;
use crate::limits::{INSTRUCTIONS, REGISTERS};
use crate::program::op::{Guard, Op, Pc};
use crate::program::{
    ClusterRule, FrameLayout, Function, Place, Written, allocate_locals, invalid,
    read_before_written,
};

/// The widest access, and so the least alignment of a frame.
const FRAME_ALIGN: u32 = 32;

/// Decodes a function of the module's text number `text`, which starts with `header`.
pub(crate) fn function<'a>(
    builder: &mut ModuleBuilder<'a>,
    (text, header): (usize, Header),
    declared: &ptx::Function<'a>,
    statements: &[Statement<'a>],
) -> Result<Function> {
    let threads = declared.extents("reqntid").or_else(|| declared.extents("maxntid"));
    let function = Function {
        name: declared.name.to_owned(),
        entry: builder.code.instructions.len() as Pc,
        frame: FrameLayout { align: FRAME_ALIGN, locals: 0, bytes: 0 },
        max_block_threads: threads.map(|sides| sides.into_iter().fold(1, u32::saturating_mul)),
        cluster: ClusterRule {
            required: declared.extents("reqnctapercluster"),
            max_blocks: declared.extents("maxclusterrank").map(|values| values[0]),
            is_explicit: declared.extents("explicitcluster").is_some(),
        },
        ..Function::default()
    };
    verify::check_names(statements, declared.position.line)?;
    builder.code.lines.begin_function();
    let mut decoder = Decoder {
        builder,
        text,
        header,
        scopes: Scopes::new(statements, function.entry),
        function,
        register_results: Vec::new(),
        carry: None,
        arena: None,
        call: None,
        temporaries: (Vec::new(), 0),
        place: Place { ptx_line: declared.position.line, source: None },
        guard: None,
        modifiers: Vec::new(),
        operands: &[],
    };
    let outcome = decoder.signature(declared).and_then(|()| decoder.begin_arena(statements));
    decoder.settle(outcome, &|| "these parameters".into())?;
    for statement in statements {
        decoder.statement(statement)?;
    }
    decoder.finish(declared.is_kernel)
}

impl<'d, 'a> Decoder<'d, 'a> {
    fn statement(&mut self, statement: &'d Statement<'a>) -> Result<()> {
        match statement {
            Statement::Open => self.scopes.open(),
            Statement::Close => self.scopes.close(),
            Statement::Location(location) => {
                self.place.source = self.builder.code.lines.add(*location)
            }
            Statement::Label(name) => self.place_label(name),
            Statement::Variable(variable) => {
                self.place.ptx_line = variable.position.line;
                let outcome = self.declare(variable);
                self.settle(outcome, &|| format!("the declaration of `{}`", variable.name))?;
            }
            Statement::Instruction(instruction) => {
                self.place.ptx_line = instruction.position.line;
                let outcome = self.decode(instruction);
                self.settle(outcome, &|| {
                    format!("the instruction `{}`", verify::spelt(instruction))
                })?;
            }
            Statement::Targets { .. } | Statement::Prototype { .. } => {}
        }
        if self.builder.code.instructions.len() + self.builder.branch_targets > INSTRUCTIONS {
            let message =
                format!("the emulator takes {INSTRUCTIONS} instructions in a module; split it");
            return Err(invalid(self.place.ptx_line, message));
        }
        Ok(())
    }

    fn place_label(&mut self, name: &str) {
        if let Some(Binding::Label(label)) = self.scopes.find(name) {
            self.scopes.labels[label as usize] = self.builder.code.instructions.len() as Pc;
        }
        self.call = marks::call_of(name).or(self.call);
        self.function.has_marks |= self.call.is_some();
        if name == marks::PANICKED && self.function.channel.is_some() {
            self.guard = None;
            self.emit(Op::Panicked);
        }
    }

    fn decode(&mut self, instruction: &'d ptx::Instruction<'a>) -> Decoded {
        self.modifiers.clone_from(&instruction.modifiers);
        self.operands = &instruction.operands;
        self.temporaries.1 = 0;
        self.guard = None;
        let is_listed = self.verify(instruction)?;
        if let Some(ptx::Guard { predicate, is_negated }) = instruction.guard {
            let predicate = self.destination(&Operand::Name(predicate))?;
            self.guard = Some(Guard { predicate, is_negated });
        }
        self.instruction(instruction.opcode, is_listed)?;
        if is_listed { Ok(()) } else { Err(self.unlisted(instruction)) }
    }

    /// Notes what the emulator lacks. Such a function never runs, so its code is left as it is.
    fn settle(&mut self, outcome: Decoded, subject: &dyn Fn() -> String) -> Result<()> {
        let lacking = match outcome {
            Ok(()) => return Ok(()),
            // A declaration that was passed over leaves its name undeclared.
            Err(_) if self.function.unsupported.is_some() => return Ok(()),
            Err(DecodeError::Invalid(error)) => return Err(error),
            Err(DecodeError::Form) => subject(),
            Err(DecodeError::Lacks(what)) => what,
        };
        self.function.unsupported = Some((lacking, self.place));
        Ok(())
    }

    fn finish(mut self, is_kernel: bool) -> Result<Function> {
        self.guard = None;
        self.ret();
        let labels = &self.scopes.labels;
        for instruction in &mut self.builder.code.instructions[self.function.entry as usize..] {
            let targets = match &mut instruction.op {
                Op::Branch(target) => std::slice::from_mut(target),
                Op::BranchIndexed(_, targets) => targets,
                _ => continue,
            };
            targets.iter_mut().for_each(|target| *target = labels[*target as usize]);
        }
        let code = &self.builder.code;
        self.function.is_toolkit_code =
            code.lines.is_toolkit_code(&code.places[self.function.entry as usize..]);
        let frame = &mut self.function.frame;
        frame.locals = self.scopes.most_params.next_multiple_of(frame.align);
        frame.bytes = frame.locals + self.scopes.locals;
        if self.function.registers > REGISTERS {
            let flaw =
                DecodeError::Lacks(format!("a function that uses over {REGISTERS} registers"));
            self.settle(Err(flaw), &String::new)?;
        }
        let Function { entry, registers, .. } = self.function;
        let code = &mut self.builder.code.instructions[entry as usize..];
        // A kernel with a channel is written in Rust, whose variables all have values.
        if self.function.unsupported.is_none() && self.function.channel.is_none() {
            self.function.unset = read_before_written(code, entry, registers);
        }
        if self.function.unsupported.is_none() && is_kernel {
            self.function.written = Written::find(code, registers);
            // The check of `wgmma`'s registers tells a copy from its source.
            allocate_locals(code, entry, registers, self.builder.may_have_wgmma);
        }
        Ok(self.function)
    }
}
