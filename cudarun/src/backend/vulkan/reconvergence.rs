//! A shader whose warps are subgroups expects the lanes that a branch parts to be together again after it. Drivers do that
//! anyway, but promise it only in an execution mode that not all of them know.

use spirv::{ExecutionMode, Op};

use super::features::{Declared, MAXIMAL_RECONVERGENCE};
use super::kernel::HEADER_WORDS;
use super::physical::Physical;

/// Adds that mode to a module, if the device has it.
pub(super) fn request(physical: &Physical, words: &mut Vec<u32>) {
    let extension = Declared::Extension(MAXIMAL_RECONVERGENCE);
    if !physical.support.iter().any(|it| it.of == extension && it.is_there) {
        return;
    }
    let (Some(import), Some(entry)) = (find(words, Op::ExtInstImport), find(words, Op::EntryPoint)) else {
        return;
    };
    let mode = [words[entry + 2], ExecutionMode::MaximallyReconvergesKHR as u32];
    insert(words, entry + (words[entry] >> 16) as usize, Op::ExecutionMode, &mode);
    let name = [MAXIMAL_RECONVERGENCE.as_bytes(), &[0; 4]].concat();
    let name: Vec<_> = name.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    insert(words, import, Op::Extension, &name);
}

fn find(words: &[u32], op: Op) -> Option<usize> {
    let mut at = HEADER_WORDS;
    while words.get(at)? & 0xffff != op as u32 {
        at += (words[at] as usize >> 16).max(1);
    }
    Some(at)
}

fn insert(words: &mut Vec<u32>, at: usize, op: Op, operands: &[u32]) {
    let first = (operands.len() as u32 + 1) << 16 | op as u32;
    words.splice(at..at, [first].into_iter().chain(operands.iter().copied()));
}
