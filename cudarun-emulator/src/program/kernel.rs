//! One kernel of a module, with everything that it can reach.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::{Function, Module, RESERVED_SHARED, Symbol, Uses};
use crate::Resources;
use crate::error::{Error, ErrorKind, Result};
use crate::limits::{MAX_BLOCK_THREADS, STATIC_SHARED_BYTES};
use crate::memory::address::{RANK_MASK, RANKED_SLOTS, described_start, shared_slot, shared_start};

/// The longest pattern of a swizzle.
const SWIZZLE_BYTES: u32 = 1024;

pub(crate) struct Kernel {
    pub module: Arc<Module>,
    pub function: usize,
    /// Its shared variables, by rising slot.
    pub shared: Vec<SharedPlace>,
    pub static_shared_bytes: u32,
    has_wgmma: bool,
    /// The bits of a shared address that tell its block. It is 0 unless the kernel maps addresses between blocks.
    pub rank_mask: u32,
    /// Whether its clusters may have more blocks than every GPU allows.
    pub allows_large_clusters: AtomicBool,
    /// The functions that it may call, itself included.
    pub reachable: BTreeSet<usize>,
    /// Why it cannot be launched.
    pub refusal: Option<Error>,
}

/// Where a variable lies in a block's shared memory.
#[derive(Clone, Copy)]
pub(crate) struct SharedPlace {
    pub slot: u32,
    pub variable: usize,
    pub offset: u32,
    pub bytes: u32,
}

impl Kernel {
    pub fn new(module: &Arc<Module>, symbol: &str) -> Result<Self> {
        let &function = module.kernels.get(symbol).ok_or_else(|| {
            let message = format!("the module has no kernel named `{symbol}`; check its `.entry`s");
            Error::new(ErrorKind::InvalidModule, message)
        })?;
        let (reachable, variables) = reach(module, function);
        let has_wgmma = reachable.iter().any(|&index| module.functions[index].has_wgmma);

        // The size is the packed one that a GPU reports. The offsets keep whole vectors aligned.
        let (mut shared, mut packed, mut offset) = (Vec::new(), 0u64, 0);
        for index in variables {
            let variable = &module.shared[index];
            if index != RESERVED_SHARED {
                packed = packed.next_multiple_of(variable.align).saturating_add(variable.bytes);
            }
            if packed > STATIC_SHARED_BYTES {
                let message = format!(
                    "`{symbol}` has over {STATIC_SHARED_BYTES} bytes of static shared memory; \
                     make the large arrays dynamic"
                );
                return Err(Error::new(ErrorKind::InvalidModule, message));
            }
            let (slot, bytes) = (Symbol::shared_slot(index), variable.bytes as u32);
            if has_wgmma {
                offset =
                    u32::next_multiple_of(offset, bytes.next_power_of_two().min(SWIZZLE_BYTES));
            }
            shared.push(SharedPlace { slot, variable: index, offset, bytes });
            offset = (offset + bytes).next_multiple_of(32);
        }

        // The assembler pads it up to the dynamic memory, in every kernel of a module that has any.
        let packed = packed.next_multiple_of(module.dynamic_align.min(STATIC_SHARED_BYTES));

        let refusal = reachable.iter().find_map(|&index| {
            let (what, place) = module.functions[index].unsupported.as_ref()?;
            let place = module.code.lines.describe(*place);
            let message =
                format!("the emulator cannot run {what}, at {place}; use a GPU for this kernel");
            Some(Error::new(ErrorKind::Unsupported, message))
        });
        let has_ranks = reachable.iter().any(|&index| module.functions[index].has_ranks);
        let lacks_room = has_ranks && shared.iter().any(|place| place.slot >= RANKED_SLOTS);
        let refusal = refusal.or(lacks_room.then(|| {
            let message = format!(
                "the emulator cannot run `mapa` in a module with over {} shared variables; split it",
                RANKED_SLOTS - Symbol::shared_slot(RESERVED_SHARED + 1)
            );
            Error::new(ErrorKind::Unsupported, message)
        }));
        let (module, static_shared_bytes) = (module.clone(), packed as u32);
        Ok(Self {
            module,
            function,
            shared,
            static_shared_bytes,
            has_wgmma,
            rank_mask: if has_ranks { RANK_MASK } else { 0 },
            allows_large_clusters: AtomicBool::new(false),
            reachable,
            refusal,
        })
    }

    pub fn entry(&self) -> &Function {
        &self.module.functions[self.function]
    }

    /// Where dynamic shared memory starts in a block's.
    #[inline]
    pub fn dynamic_shared_offset(&self) -> u32 {
        let align = if self.has_wgmma { SWIZZLE_BYTES } else { 32 };
        self.shared.last().map_or(0, |last| (last.offset + last.bytes).next_multiple_of(align))
    }

    /// The address of the shared variable in `slot`, which lies at `offset`.
    #[inline]
    pub fn shared_start(&self, slot: u32, offset: u32) -> u32 {
        if self.has_wgmma { described_start(slot, offset) } else { shared_start(slot) }
    }

    /// The bits of a shared address that tell its block, and its slot.
    #[inline(always)]
    pub fn split_shared(&self, address: u64) -> (u32, u32) {
        (address as u32 & self.rank_mask, shared_slot(address as u32 & !self.rank_mask))
    }

    pub fn resources(&self) -> Resources {
        let entry = self.entry();
        Resources {
            max_block_threads: entry.max_block_threads.unwrap_or(u32::MAX).min(MAX_BLOCK_THREADS),
            static_shared_bytes: self.static_shared_bytes,
            // Only NVIDIA's assembler knows. This many never limit a block.
            registers: entry.registers.clamp(1, 32),
            local_bytes: entry.frame.bytes - entry.frame.locals,
        }
    }
}

/// The functions and shared variables that `kernel` can come to.
fn reach(module: &Module, kernel: usize) -> (BTreeSet<usize>, BTreeSet<usize>) {
    let (mut functions, mut shared) = (BTreeSet::new(), BTreeSet::new());
    functions.insert(kernel);
    let mut unseen: Vec<&Uses> = vec![&module.functions[kernel].uses];
    let mut pointed_at = Some(&module.pointed_at);
    while let Some(uses) = unseen.pop() {
        shared.extend(&uses.shared);
        unseen.extend(pointed_at.take_if(|_| uses.has_indirect_call));
        for &function in &uses.functions {
            if functions.insert(function) {
                unseen.push(&module.functions[function].uses);
            }
        }
    }
    (functions, shared)
}
