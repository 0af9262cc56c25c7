//! The registers that a function may read before it writes them.
//!
//! Only these start with no value, so a function that has none pays nothing for the check.

use super::collective::BarrierRole;
use super::op::{Callee, Instruction, Op, Pc, Register, Source};

/// How many blocks the search may visit for each instruction, before it gives up on the other registers.
const VISITS_PER_INSTRUCTION: usize = 64;

impl Op {
    /// The registers that it reads, and those that it then writes.
    pub(crate) fn operands(&self, reads: &mut Vec<Source>, writes: &mut Vec<Register>) {
        match self {
            Self::Compute(compute) => {
                reads.extend(compute.from);
                writes.push(compute.to);
            }
            Self::Special(to, _) | Self::FrameAddress(to, _) | Self::ActiveMask(to) => {
                writes.push(*to)
            }
            Self::Load(access, to) => {
                reads.push(access.base);
                writes.extend(to);
            }
            Self::Store(access, from) => reads.extend(from.iter().chain([&access.base])),
            Self::Atomic(atomic) => {
                reads.push(atomic.access.base);
                reads.extend(atomic.elements.iter().flat_map(|element| element.operands));
                writes.extend(atomic.elements.iter().filter_map(|element| element.to));
            }
            Self::BranchIndexed(from, _) | Self::Sleep(from) => reads.push(*from),
            Self::Call(call) => {
                if let Callee::Pointer(pointer) = call.callee {
                    reads.push(pointer);
                }
            }
            Self::Barrier(barrier) => {
                reads.extend(barrier.threads.into_iter().chain([barrier.id]));
                if let BarrierRole::Reduce { to, predicate, .. } = barrier.role {
                    reads.push(predicate);
                    writes.push(to);
                }
            }
            Self::Collective(collective) => {
                reads.extend(collective.from.into_iter().chain(collective.members));
                writes.extend(collective.to.into_iter().chain(collective.predicate));
            }
            Self::Matrix(matrix) => matrix.operands(reads, writes),
            Self::Async(op) => op.operands(reads, writes),
            Self::Image(access) => {
                reads.extend(access.at.iter().chain([&access.handle]));
                writes.extend(&access.to);
            }
            Self::Nothing
            | Self::Fence(_)
            | Self::ClusterArrive(_)
            | Self::ClusterWait(_)
            | Self::Branch(_)
            | Self::Return
            | Self::Exit
            | Self::Trap
            | Self::Panicked => {}
        }
    }

    /// Where it may go, if that is not just the next instruction.
    pub(super) fn targets(&self) -> Option<&[Pc]> {
        match self {
            Self::Branch(target) => Some(std::slice::from_ref(target)),
            Self::BranchIndexed(_, targets) => Some(targets),
            Self::Return | Self::Exit | Self::Trap => Some(&[]),
            _ => None,
        }
    }
}

/// Each instruction's basic block, and each block's predecessors.
fn blocks(code: &[Instruction], entry: Pc) -> (Vec<usize>, Vec<Vec<usize>>) {
    let mut starts = vec![false; code.len() + 1];
    for (at, targets) in code.iter().enumerate().filter_map(|(at, it)| Some((at, it.op.targets()?)))
    {
        starts[at + 1] = true;
        targets.iter().for_each(|target| starts[(target - entry) as usize] = true);
    }
    let number = |count: &mut usize, &starts: &bool| {
        *count += usize::from(starts);
        Some(*count)
    };
    let block_of: Vec<_> = starts.iter().scan(0, number).collect();
    let mut predecessors = vec![Vec::new(); block_of[code.len()] + 1];
    for (at, Instruction { guard, op }) in code.iter().enumerate() {
        let goes_on = starts[at + 1] && (guard.is_some() || op.targets().is_none());
        let targets =
            op.targets().unwrap_or_default().iter().map(|target| (target - entry) as usize);
        for next in targets.chain(goes_on.then_some(at + 1)) {
            predecessors[block_of[next]].push(block_of[at]);
        }
    }
    (block_of, predecessors)
}

/// Gives each with an instruction that may be the first to read it. `code` starts at `entry`, and uses
/// `rows` registers. A guarded write counts as a write, since its readers mostly have the same guard.
pub(crate) fn read_before_written(
    code: &[Instruction],
    entry: Pc,
    rows: u32,
) -> Vec<(Register, Pc)> {
    let (block_of, predecessors) = blocks(code, entry);
    // For each row: the blocks that write it, and the reads that no write in their block comes before.
    let mut uses = vec![(Vec::new(), Vec::new()); rows as usize];
    let (mut reads, mut writes) = (Vec::new(), Vec::new());
    for (at, Instruction { guard, op }) in code.iter().enumerate() {
        reads.extend(guard.map(|guard| Source::Register(guard.predicate)));
        op.operands(&mut reads, &mut writes);
        for read in reads.drain(..) {
            if let Source::Register(register) = read
                && let (writers, readers) = &mut uses[register.row as usize]
                && writers.last() != Some(&block_of[at])
            {
                readers.push((register, at));
            }
        }
        writes.drain(..).for_each(|register| uses[register.row as usize].0.push(block_of[at]));
    }

    let (mut found, mut visits) = (Vec::new(), code.len() * VISITS_PER_INSTRUCTION);
    // The latest row that each block is known to write, or to be entered with.
    let mut closed = vec![usize::MAX; predecessors.len()];
    for (row, (writers, readers)) in uses.iter().enumerate() {
        writers.iter().for_each(|&block| closed[block] = row);
        let is_exposed = |&&(_, at): &&(Register, usize)| {
            let mut open = vec![block_of[at]];
            while let Some(block) = open.pop().filter(|_| visits > 0) {
                if block == block_of[0] {
                    return true;
                }
                visits = visits.saturating_sub(1 + predecessors[block].len());
                let is_new =
                    |&&earlier: &&usize| std::mem::replace(&mut closed[earlier], row) != row;
                open.extend(predecessors[block].iter().filter(is_new));
            }
            false
        };
        found.extend(
            readers.iter().find(is_exposed).map(|&(register, at)| (register, entry + at as Pc)),
        );
    }
    found
}
