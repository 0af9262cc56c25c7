//! The names that a module's texts define.

use std::collections::HashMap;

use cudarun_ptx::Linkage;

use super::op::Syscall;
use crate::Address;
use crate::memory::address::{self, Space};

#[derive(Clone, Copy)]
pub(crate) enum Symbol {
    Function(usize),
    Syscall(Syscall),
    Global(Address),
    Constant(Address),
    /// A shared variable of a fixed size, by its index in the module.
    Shared(usize),
    DynamicShared,
    /// Declared, but with no definition that the emulator can use.
    Missing,
}

impl Symbol {
    /// Its space, and its address there.
    pub fn address(self) -> Option<(Space, u64)> {
        let shared = |slot| (Space::Shared, address::shared_start(slot).into());
        Some(match self {
            Self::Function(index) => {
                (Space::Global, address::FUNCTION_START + index as u64 * address::FUNCTION_STRIDE)
            }
            Self::Global(address) | Self::Constant(address) => (Space::Global, address),
            Self::Shared(index) => shared(Self::shared_slot(index)),
            Self::DynamicShared => shared(address::DYNAMIC_SHARED_SLOT),
            Self::Syscall(_) | Self::Missing => return None,
        })
    }

    pub fn shared_slot(index: usize) -> u32 {
        address::DYNAMIC_SHARED_SLOT + 1 + index as u32
    }

    /// What a declaration that no text defines stands for.
    pub fn provided(name: &str) -> Self {
        match name {
            "vprintf" => Self::Syscall(Syscall::Printf),
            "__assertfail" => Self::Syscall(Syscall::AssertFail),
            "malloc" => Self::Syscall(Syscall::Malloc),
            "free" => Self::Syscall(Syscall::Free),
            _ => Self::Missing,
        }
    }
}

/// Names by the text that can see them. `None` stands for all the texts.
#[derive(Default)]
pub(crate) struct Symbols<'a> {
    defined: HashMap<(Option<usize>, &'a str), (Symbol, Linkage)>,
}

impl<'a> Symbols<'a> {
    /// Returns false if the name has another definition, and neither may give way.
    pub fn define(&mut self, text: usize, name: &'a str, linkage: Linkage, symbol: Symbol) -> bool {
        let strength = |linkage| match linkage {
            Linkage::Extern => 0,
            Linkage::Weak | Linkage::Common => 1,
            Linkage::Internal | Linkage::Visible => 2,
        };
        let key = ((linkage == Linkage::Internal).then_some(text), name);
        let known = self.defined.get(&key).map(|known| strength(known.1));
        if known < Some(strength(linkage)) {
            self.defined.insert(key, (symbol, linkage));
        }
        known != Some(2) || strength(linkage) != 2
    }

    pub fn find(&self, text: usize, name: &'a str) -> Option<Symbol> {
        let found = self.defined.get(&(Some(text), name));
        found.or_else(|| self.defined.get(&(None, name))).map(|found| found.0)
    }
}
