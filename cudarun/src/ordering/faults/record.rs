//! What a kernel recorded, and the text for it.

use std::fmt::{self, Write};
use std::sync::Mutex;

use cudarun_ptx::panic_print::{VALUES, aftermath, record};

use super::WorkId;
use super::work_id::LaunchTag;
use crate::backend::{Backend, Mapping};
use crate::data::HostSink;
use crate::error::{Error, ErrorKind, Result};
use crate::lock;

/// A place in a kernel that can panic or print.
pub struct Site {
    pub file: &'static str,
    pub line: u32,
    pub column: u32,
    pub message: fn(&[u64; VALUES], &mut fmt::Formatter<'_>) -> fmt::Result,
}

/// `core` panics on a width or a precision that no `u16` holds. A site's message gives its format instead.
pub fn check_count(count: usize, format: &str, to: &mut fmt::Formatter<'_>) -> fmt::Result {
    // Even the largest `u16` overflows as the precision of `{:e}`.
    const MOST: usize = u16::MAX as usize - 1;
    if count <= MOST {
        return Ok(());
    }
    write!(to, "[a width or precision is {count}, and the most is {MOST}] {format}")?;
    Err(fmt::Error)
}

/// Each kernel's name and sites. A record has an index here, and no pointer, since an unsafe kernel
/// may have written anything into it.
static KERNELS: Mutex<Vec<(String, &'static [Site])>> = Mutex::new(Vec::new());

/// Returns the number that the kernel's records are to carry.
pub(crate) fn register(name: &str, sites: &'static [Site]) -> u64 {
    let mut kernels = lock(&KERNELS);
    kernels.push((name.into(), sites));
    kernels.len() as u64 - 1
}

pub(super) struct Record([u8; record::BYTES]);

impl Record {
    pub fn read(backend: &dyn Backend, from: &Mapping, offset: usize) -> Result<Self> {
        let mut bytes = [0; record::BYTES];
        let sink = HostSink::new(std::slice::from_mut(&mut bytes));
        backend.read_mapped(from, offset, sink)?;
        Ok(Self(bytes))
    }

    fn field<const SIZE: usize>(&self, offset: usize) -> [u8; SIZE] {
        std::array::from_fn(|index| self.0[offset + index])
    }

    fn word(&self, offset: usize) -> u32 {
        u32::from_le_bytes(self.field(offset))
    }

    fn wide(&self, offset: usize) -> u64 {
        u64::from_le_bytes(self.field(offset))
    }

    pub fn tag(&self) -> LaunchTag {
        WorkId(self.wide(record::LAUNCH)).tag(self.word(record::ROUND))
    }

    fn origin(&self) -> (String, Option<&'static Site>) {
        match lock(&KERNELS).get(self.wide(record::KERNEL) as usize) {
            Some((name, sites)) => (name.clone(), sites.get(self.word(record::SITE) as usize)),
            None => ("?".into(), None),
        }
    }

    fn write_message(&self, site: &Site, text: &mut String) {
        struct Message<'a>(&'a Site, [u64; VALUES]);

        impl fmt::Display for Message<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                (self.0.message)(&self.1, f)
            }
        }

        let values = std::array::from_fn(|index| self.wide(record::VALUES + index * 8));
        // A message that fails is only cut short.
        let _ = write!(text, "{}", Message(site, values));
    }

    pub fn to_print(&self) -> String {
        let mut text = String::new();
        if let (_, Some(site)) = self.origin() {
            self.write_message(site, &mut text);
        }
        text
    }

    pub fn to_panic(&self) -> Error {
        let (kernel, site) = self.origin();
        let index = |at| (self.word(at), self.word(at + 4), self.word(at + 8));
        let (thread, block) = (index(record::THREAD), index(record::BLOCK));
        #[cfg(feature = "vulkan")]
        if self.word(record::SITE) == cudarun_ptx::spirv::CUT_SITE {
            let message = format!(
                "kernel `{kernel}` was cut short in thread {thread:?} of block {block:?}: this software \
                 driver ends a thread's loops once they have made 65,535 rounds in all; spread the work \
                 over more threads or launches, or use a GPU or the emulator"
            );
            return Error::new(ErrorKind::Unsupported, message);
        }
        let place = site.map_or_else(
            || format!("an unknown site ({})", self.word(record::SITE)),
            |Site { file, line, column, .. }| format!("{file}:{line}:{column}"),
        );
        let mut text = format!(
            "kernel `{kernel}` panicked at {place}, in thread {thread:?} of block {block:?}"
        );
        if let Some(site) = site {
            text += ": ";
            self.write_message(site, &mut text);
        }
        text += match self.word(record::AFTERMATH) {
            aftermath::HANG => "\n  Other threads then waited for ever, so a GPU would hang.",
            aftermath::FAULT => "\n  Another thread then went so wrong that a GPU may crash.",
            _ => "",
        };
        Error::new(ErrorKind::KernelPanic, text)
    }
}
