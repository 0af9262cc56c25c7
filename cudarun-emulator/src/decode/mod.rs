//! Gives PTX instructions their meaning, once, when a module loads.
//!
//! Each family's code takes the modifiers that it knows. One that is left over makes the instruction
//! unsupported, so a newer toolkit's modifier is never ignored.

#[macro_use]
mod loops;

mod asynchronous;
mod atomic;
mod bits;
mod body;
mod carry;
mod cluster;
mod compare;
mod control;
mod convert;
mod declarations;
mod float;
mod image;
mod integer;
mod matrix;
mod memory;
mod mma;
mod modifiers;
mod movement;
mod native;
mod operands;
mod scope;
mod special;
mod stack;
mod verify;
mod video;
mod warp;
mod wmma;

pub(super) use body::function;

use cudarun_ptx::{Header, Operand, SourceFile};
use loops::{copy, lane};
use modifiers::Type;
use scope::Scopes;
use verify::Signatures;
pub(super) use verify::check_header;

use super::program::formula::Formula;
use super::program::op::{Compute, Guard, Instruction, Op, Propagation, Register, Slot, Source};
use super::program::{Code, Function, Place, Storage, Symbols};
use crate::Model;
use crate::error::Error;

/// What a module's functions are decoded into.
pub(super) struct ModuleBuilder<'a> {
    pub code: Code,
    pub storage: Storage,
    model: Model,
    symbols: Symbols<'a>,
    /// The targets of all indexed branches, which count as instructions towards the limit.
    branch_targets: usize,
    signatures: Signatures<'a>,
    /// Whether the module may have `wgmma`, so that its shared variables' addresses depend on the kernel.
    pub may_have_wgmma: bool,
    /// Whether it may map them to other blocks, so that they depend on the block too.
    pub may_have_ranks: bool,
}

impl<'a> ModuleBuilder<'a> {
    pub fn new(symbols: Symbols<'a>, storage: Storage, model: Model) -> Self {
        Self {
            code: Code::default(),
            storage,
            model,
            symbols,
            branch_targets: 0,
            may_have_wgmma: false,
            may_have_ranks: false,
            signatures: Signatures::default(),
        }
    }

    pub fn begin_text(&mut self, files: &[SourceFile]) {
        self.code.lines.begin_text(files);
        self.signatures = Signatures::default();
    }
}

enum DecodeError {
    /// The emulator lacks this form of the instruction.
    Form,
    /// The emulator lacks what this describes.
    Lacks(String),
    /// No GPU would load it either.
    Invalid(Error),
}

type Decoded<T = ()> = Result<T, DecodeError>;

/// One function, and the instruction in it that is being decoded.
struct Decoder<'d, 'a> {
    builder: &'d mut ModuleBuilder<'a>,
    text: usize,
    header: Header,
    function: Function,
    scopes: Scopes<'a>,
    /// Results declared as registers, which `ret` stores in the frame.
    register_results: Vec<(Register, Slot)>,
    carry: Option<Register>,
    arena: Option<stack::Arena>,
    /// Rows for values that last one PTX instruction, and how many of them are taken.
    temporaries: (Vec<u32>, usize),

    /// What a mark has said of the next barrier or collective.
    call: Option<u32>,

    place: Place,
    guard: Option<Guard>,
    /// Those not yet taken.
    modifiers: Vec<&'a str>,
    operands: &'d [Operand<'a>],
}

fn require(holds: bool) -> Decoded {
    if holds { Ok(()) } else { Err(DecodeError::Form) }
}

impl Decoder<'_, '_> {
    fn instruction(&mut self, opcode: &str, is_listed: bool) -> Decoded {
        // A cache's policy is the last operand, and changes no result.
        if self.take("L2::cache_hint") {
            self.operands = self.operands.split_last().ok_or(DecodeError::Form)?.1;
        }
        match opcode {
            "add" | "sub" | "mul" | "mad" | "fma" | "div" | "rcp" | "sqrt" | "rsqrt" | "sin"
            | "cos" | "lg2" | "ex2" | "tanh" | "abs" | "neg" | "min" | "max" | "copysign"
            | "testp"
                if self.has_float_type() =>
            {
                self.float(opcode)
            }
            "add" | "sub" | "addc" | "subc" | "mul" | "mad" | "madc" | "mul24" | "mad24"
            | "div" | "rem" | "abs" | "neg" | "min" | "max" | "sad" | "dp2a" | "dp4a" => {
                self.integer(opcode)
            }
            "and" | "or" | "xor" | "not" | "cnot" | "lop3" | "shl" | "shr" | "shf" | "popc"
            | "clz" | "brev" | "bfind" | "fns" | "bfe" | "bfi" | "bmsk" | "szext" | "prmt" => {
                self.bits(opcode)
            }
            "setp" | "set" => self.compare(opcode),
            "selp" | "slct" => self.select(opcode),
            "cvt" => self.convert(),
            "mov" => self.mov(),
            "alloca" | "stacksave" | "stackrestore" => self.stack(opcode),
            "cvta" => self.convert_address(),
            "isspacep" => self.test_space(),
            "ld" | "ldu" => self.load(opcode),
            "st" | "red" if self.take("async") => self.store_async(opcode),
            "st" => self.store(),
            "tex" | "tld4" => self.texture(opcode),
            "suld" | "sust" => self.surface(opcode),
            "atom" | "red" => self.atomic(opcode),
            "mapa" | "getctarank" => self.rank_in_address(opcode),
            "fence" if self.take("proxy") => self.proxy_fence(),
            "membar" | "fence" => self.fence(),
            "cp" => self.copy_async(),
            "createpolicy" => self.create_policy(),
            "mbarrier" => self.mbarrier(),
            "wgmma" => self.wgmma(),
            "setmaxnreg" => self.setmaxnreg(),
            "prefetch" | "prefetchu" | "griddepcontrol" | "pmevent" => {
                // Hints, which change no result.
                self.modifiers.clear();
                Ok(())
            }
            "bra" | "brx" | "call" | "ret" | "exit" | "trap" | "brkpt" | "nanosleep" => {
                self.control(opcode)
            }
            "barrier" if self.take("cluster") => self.cluster_barrier(),
            "bar" | "barrier" if !self.modifiers.contains(&"warp") => self.barrier(opcode),
            "bar" | "shfl" | "vote" | "match" | "redux" | "elect" | "activemask" => {
                self.warp(opcode)
            }
            "mma" | "wmma" | "ldmatrix" | "stmatrix" | "movmatrix" if is_listed => {
                self.matrix(opcode)
            }
            _ if opcode.starts_with('v') => self.video(opcode),
            _ => Err(DecodeError::Form),
        }?;
        require(self.modifiers.is_empty())
    }

    fn emit(&mut self, op: Op) {
        self.builder.code.instructions.push(Instruction { guard: self.guard, op });
        self.builder.code.places.push(self.place);
    }

    fn set(
        &mut self,
        to: Register,
        sources: &[Source],
        propagation: Propagation,
        mut formula: Formula,
    ) {
        formula.arity = formula.arity.min(sources.len() as u8);
        let mut from = [Source::ZERO; 4];
        from[..sources.len()].copy_from_slice(sources);
        self.emit(Op::Compute(Compute { to, from, formula, propagation, is_move: false }));
    }

    /// Computes a value that lasts until the end of the PTX instruction.
    fn derive(
        &mut self,
        bits: u32,
        sources: &[Source],
        propagation: Propagation,
        formula: Formula,
    ) -> Source {
        let to = self.temporary(bits);
        self.set(to, sources, propagation, formula);
        Source::Register(to)
    }

    /// One element of a pair. It may hold a value though the other does not.
    fn element(&mut self, pair: Source, shift: u32, bits: u32) -> Source {
        let mask = crate::lanes::low_bits(bits) as u32;
        let formula = narrow!(|a| a >> shift & mask);
        self.derive(bits, &[pair], Propagation::Bits, formula)
    }

    /// The usual instruction: a destination, and then a source of each of `types`.
    fn compute(&mut self, types: &[Type], propagation: Propagation, formula: Formula) -> Decoded {
        let from = self.sources(types)?;
        let to = self.destination(&self.operands[0])?;
        self.set(to, &from, propagation, formula);
        Ok(())
    }
}
