//! Mesa's software driver long took every fence for a barrier, so that one in a loop set a workgroup's subgroups waiting
//! at different places. It made no fence of it either, and its atomics are in order as they are. So it gets none.

use spirv::{MemorySemantics, Op};

use super::super::floats::{instructions, is, put};
use super::super::kernel::HEADER_WORDS;
use super::super::physical::Physical;

/// The first release that is known to tell the two apart.
const MENDED_MESA: u32 = 24;
/// Where the header has the first id that is not in use.
const BOUND: usize = 3;
/// Where an atomic has its semantics. A compare-and-swap has two.
const SEMANTICS: usize = 5;

pub(super) fn are_barriers(physical: &Physical) -> bool {
    let version =
        physical.description.driver.split_once("Mesa ").and_then(|it| it.1.split_once('.'));
    physical.is_lavapipe()
        && version.and_then(|it| it.0.parse().ok()).is_some_and(|major: u32| major < MENDED_MESA)
}

/// The module with no fences, and with no atomic that implies one.
pub(super) fn removed(words: &[u32]) -> Vec<u32> {
    let (mut plain, relaxed) = (words[..HEADER_WORDS].to_vec(), words[BOUND]);
    plain[BOUND] += 1;
    for instruction in instructions(words).filter(|it| !is(it, Op::MemoryBarrier)) {
        let start = plain.len();
        plain.extend(instruction);
        let code = instruction[0] & 0xffff;
        if is(instruction, Op::TypeInt) && instruction[2..] == [32, 0] {
            put(
                &mut plain,
                Op::Constant,
                &[instruction[1], relaxed, MemorySemantics::VOLATILE.bits()],
            );
        } else if is(instruction, Op::AtomicCompareExchange) {
            plain[start + SEMANTICS..][..2].fill(relaxed);
        } else if (Op::AtomicExchange as u32..=Op::AtomicXor as u32).contains(&code)
            || is(instruction, Op::AtomicLoad)
            || is(instruction, Op::AtomicFAddEXT)
        {
            plain[start + SEMANTICS] = relaxed;
        }
    }
    plain
}
