//! Runs a launch: its blocks one after another on each core, and their warps in turn.

mod access;
mod access_fault;
mod asynchronous;
mod atomic;
mod barrier;
mod block;
mod call;
mod cluster;
mod coalesced;
mod collective;
mod counter;
mod diagnostic;
mod direct;
mod divergence;
mod exchange;
mod grid;
mod image;
mod locate;
mod matrix;
mod panic;
mod printf;
mod product;
mod registers;
mod rendezvous;
mod request;
mod special;
mod step;
mod straight;
mod sums;
mod syscalls;
mod watch;

use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex};

use asynchronous::AsyncState;
use block::{Polls, SpinDetector};
use cluster::ClusterBarrier;
use divergence::{Frame, Paths};
use locate::Memory;
use registers::Registers;

use super::Settings;
use super::memory::{Heap, Region};
use super::program::op::Pc;
use super::program::{Code, Kernel};
use super::sanitizer::HappensBefore;
use crate::{Address, Shape};

/// A kernel with its arguments, ready to run.
pub(super) struct Launch {
    pub kernel: Arc<Kernel>,
    pub shape: Shape,
    pub params: Region,
    /// A cooperative launch's own allocation, for its grid barrier.
    pub grid_workspace: Option<Address>,
    pub heap: Arc<Heap>,
    pub settings: Settings,
    /// What `printf` has written so far.
    pub printed: Mutex<Vec<u8>>,
}

impl Launch {
    fn code(&self) -> &Code {
        &self.kernel.module.code
    }

    fn block_threads(&self) -> usize {
        self.shape.block.iter().map(|&side| side as usize).product()
    }

    fn blocks(&self) -> u64 {
        self.shape.grid.iter().fold(1, |blocks, &side| blocks.saturating_mul(side.into()))
    }
}

impl Drop for Launch {
    fn drop(&mut self) {
        self.grid_workspace.into_iter().for_each(|address| self.heap.free(address));
    }
}

/// One warp during its turn, with all that it can reach.
struct Machine<'m> {
    launch: &'m Launch,
    /// The whole words of its parameters.
    params: &'m [AtomicU32],
    block: u64,
    warp: usize,
    /// The coordinates of the block, and of the warp's first thread in it.
    block_at: [u32; 3],
    warp_at: [u32; 3],
    /// The instruction being run, and the call that it is in.
    pc: Pc,
    frame: Rc<Frame>,
    paths: &'m mut Paths,
    registers: &'m mut Registers,
    memory: Memory<'m>,
    /// `None` if races are not looked for.
    happens_before: Option<HappensBefore<'m>>,
    asynchronous: &'m mut AsyncState,
    cluster_barrier: &'m mut ClusterBarrier,
    spin: &'m mut SpinDetector,
    polls: &'m mut Polls,
    clock: &'m mut Clock,
    /// Whether any thread of the launch has.
    has_panicked: &'m AtomicBool,
}

/// One core's count of the instructions that its warps have run.
#[derive(Default)]
struct Clock {
    steps: u64,
    /// The count at which the kernel is taken never to end.
    deadline: u64,
    slept_nanoseconds: u64,
    /// How often a thread came to each instruction. It is empty unless the launch is profiled.
    visits: Vec<u64>,
}

/// The coordinates of number `index` in a grid or a block.
fn coordinates(index: u64, [width, height, _]: [u32; 3]) -> [u32; 3] {
    let (width, height) = (u64::from(width), u64::from(height));
    [index % width, index / width % height, index / width / height].map(|it| it as u32)
}
