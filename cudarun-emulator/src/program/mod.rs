//! A loaded module: its decoded code, its variables and its kernels.

pub(super) mod asynchronous;
pub(super) mod collective;
pub(super) mod formula;
pub(super) mod fragment;
pub mod image;
mod kernel;
mod link;
mod liveness;
mod locals;
pub(super) mod matrix;
pub(super) mod op;
mod source;
mod symbols;
mod variables;
mod written;

use std::collections::HashMap;
use std::sync::Arc;

pub(super) use kernel::Kernel;
pub(super) use liveness::read_before_written;
pub(super) use locals::allocate_locals;
use op::{Instruction, Pc, Register, Slot};
pub(super) use source::{Lines, Place};
pub(super) use symbols::{Symbol, Symbols};
pub(super) use variables::{Storage, constant_bits};
pub(super) use written::Written;

use super::memory::{Allocation, AllocationKind, Heap};
use crate::Address;
use crate::error::{Error, ErrorKind};

/// The shared variable that stands for what CUDA keeps in each block, for cooperative groups. It
/// starts as zeros.
pub(super) const RESERVED_SHARED: usize = 0;

pub(super) struct Module {
    pub code: Code,
    /// Its PTX, if the device profiles launches.
    pub texts: Vec<String>,
    pub functions: Vec<Function>,
    /// The kernels' indices among the functions.
    kernels: HashMap<String, usize>,
    pub shared: Vec<SharedVariable>,
    /// What the start of dynamic shared memory is a multiple of.
    dynamic_align: u64,
    /// The functions and shared variables that initialisers point at, and so any kernel may reach.
    pointed_at: Uses,
    /// Frees them when the last user of the module is gone.
    variables: Variables,
}

impl Module {
    pub fn has_kernel(&self, symbol: &str) -> bool {
        self.kernels.contains_key(symbol)
    }

    pub fn variable(&self, symbol: &str) -> Option<Address> {
        let is_named = |it: &&Arc<Allocation>| matches!(&it.kind, AllocationKind::Variable { name, .. } if name == symbol);
        self.variables.allocations.iter().find(is_named).map(|allocation| allocation.start)
    }
}

/// The instructions of all a module's functions.
#[derive(Default)]
pub(super) struct Code {
    pub instructions: Vec<Instruction>,
    /// Where each instruction came from.
    pub places: Vec<Place>,
    pub lines: Lines,
    /// The instruction of each memory access and call.
    pub sites: Vec<Pc>,
}

#[derive(Default)]
pub(super) struct Function {
    pub name: String,
    pub entry: Pc,
    pub registers: u32,
    /// The registers that start with no value, each with an instruction that reads it.
    pub unset: Vec<(Register, Pc)>,
    pub frame: FrameLayout,
    /// In the frame or, for a kernel, in the launch's parameters.
    pub params: Vec<Slot>,
    pub results: Vec<Slot>,
    /// The offset of a kernel's parameter for panics and prints.
    pub channel: Option<u32>,
    /// `.maxntid` or `.reqntid`.
    pub max_block_threads: Option<u32>,
    pub cluster: ClusterRule,
    pub uses: Uses,
    /// What a kernel can write through, if that is known.
    pub written: Option<Written>,
    pub has_wgmma: bool,
    /// Whether it needs shared addresses to tell which block they are in.
    pub has_ranks: bool,
    /// Whether it has the [marks](cudarun_ptx::marks) of a Rust kernel's barriers and collectives.
    pub has_marks: bool,
    /// Whether a diagnostic that has room for one place should name its caller instead.
    pub is_toolkit_code: bool,
    /// The first thing in it that the emulator cannot run.
    pub unsupported: Option<(String, Place)>,
}

/// What a kernel's directives say of its clusters.
#[derive(Clone, Copy, Debug, Default)]
pub struct ClusterRule {
    /// `.reqnctapercluster`
    pub required: Option<[u32; 3]>,
    /// `.maxclusterrank`
    pub max_blocks: Option<u32>,
    /// `.explicitcluster`
    pub is_explicit: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct FrameLayout {
    pub align: u32,
    /// Where the local variables start.
    pub locals: u32,
    pub bytes: u32,
}

/// What a function names, by index.
#[derive(Default)]
pub(super) struct Uses {
    pub functions: Vec<usize>,
    pub shared: Vec<usize>,
    pub has_indirect_call: bool,
}

pub(super) struct SharedVariable {
    pub name: String,
    pub bytes: u64,
    pub align: u64,
}

struct Variables {
    heap: Arc<Heap>,
    allocations: Vec<Arc<Allocation>>,
}

impl Drop for Variables {
    fn drop(&mut self) {
        self.allocations.iter().for_each(|allocation| self.heap.free(allocation.start));
    }
}

#[cold]
pub(super) fn invalid(line: u32, message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::InvalidModule, format!("line {line} of the PTX: {message}"))
}
