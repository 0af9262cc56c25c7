//! A shader whose warps are subgroups expects the lanes that a branch parts to be together again after it. Drivers do that
//! anyway, but promise it only in an execution mode that not all of them know.

use spirv::{ExecutionMode, Op};

use super::super::features::{Declared, MAXIMAL_RECONVERGENCE};
use super::super::floats::{instructions, is, put};
use super::super::kernel::HEADER_WORDS;
use super::super::physical::Physical;

pub(super) fn is_offered(physical: &Physical) -> bool {
    let extension = Declared::Extension(MAXIMAL_RECONVERGENCE);
    physical.support.iter().any(|it| it.of == extension && it.is_there)
}

/// The module in that mode.
pub(super) fn requested(words: &[u32]) -> Vec<u32> {
    let name = [MAXIMAL_RECONVERGENCE.as_bytes(), &[0; 4]].concat();
    let name: Vec<_> = name.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let mut module = words[..HEADER_WORDS].to_vec();
    for instruction in instructions(words) {
        // A shader has one import, just after its extensions.
        if is(instruction, Op::ExtInstImport) {
            put(&mut module, Op::Extension, &name);
        }
        module.extend(instruction);
        if is(instruction, Op::EntryPoint) {
            let mode = ExecutionMode::MaximallyReconvergesKHR as u32;
            put(&mut module, Op::ExecutionMode, &[instruction[2], mode]);
        }
    }
    module
}
