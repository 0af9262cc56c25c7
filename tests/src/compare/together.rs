//! Runs the threads of a block on the host, one at a time, each until it waits for the others.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use cudarun::Gpu;

use super::guarded::Guarded;
use super::team::Memory;
use super::{Case, Outcome, RUNS};
use crate::random::Random;

const BLOCKS: usize = 2;

type Host = fn(&[u32], Memory<u32>, u32, Memory<u32>);
type Launcher = fn(
    cudarun::Launch<'_>,
    &cudarun::Slice<u32>,
    &mut cudarun::Slice<u32>,
    u32,
    &mut cudarun::Slice<u32>,
) -> cudarun::Result<()>;

type Value = Box<dyn Any + Send + Sync>;
/// What each thread of a group brought to a meeting, unless it had returned.
type Values = Arc<Vec<Option<Value>>>;

#[derive(Default)]
enum State {
    #[default]
    Running,
    Waiting(Range<usize>, Value),
    Released(Values),
    Returned,
}

#[derive(Default)]
pub struct Block {
    threads: Vec<State>,
    /// Its arrays of shared memory, in the order in which each thread asks for them.
    pub shared: Vec<Box<dyn Any + Send>>,
}

#[derive(Clone, Copy, Default)]
pub struct Position {
    pub thread: usize,
    pub block: usize,
    pub sides: [usize; 3],
    /// How many arrays of shared memory it has asked for.
    pub arrays: usize,
}

/// One block runs at a time, and its running thread holds this.
static BLOCK: Mutex<Block> = Mutex::new(Block { threads: Vec::new(), shared: Vec::new() });
static RELEASE: Condvar = Condvar::new();

thread_local! {
    pub static TURN: RefCell<Option<MutexGuard<'static, Block>>> = const { RefCell::new(None) };
    pub static POSITION: Cell<Position> = Cell::default();
}

fn take_turn() -> MutexGuard<'static, Block> {
    BLOCK.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Block {
    /// Lets `group` go on, if all of it that has not returned waits.
    fn release(&mut self, group: Range<usize>) {
        let states = &mut self.threads[group.clone()];
        let is_due = |it: &State| match it {
            State::Waiting(own, _) => *own == group,
            _ => matches!(it, State::Returned),
        };
        if !states.iter().all(is_due) {
            return;
        }
        let values =
            states.iter_mut().map(|state| match std::mem::replace(state, State::Returned) {
                State::Waiting(_, value) => Some(value),
                _ => None,
            });
        let values: Values = Arc::new(values.collect());
        for (state, _) in states.iter_mut().zip(&*values).filter(|it| it.1.is_some()) {
            *state = State::Released(values.clone());
        }
        RELEASE.notify_all();
    }
}

impl Position {
    /// The `width` neighbours that it is among, as far as the block has them.
    pub fn group(self, width: usize) -> Range<usize> {
        let first = self.thread / width * width;
        first..(first + width).min(self.sides.iter().product())
    }
}

/// Waits for the threads of `group`, and gives the value of each that has not returned.
pub fn gather<T: Any + Copy + Send + Sync>(group: Range<usize>, value: T) -> Vec<Option<T>> {
    let (me, mut block) = (POSITION.get().thread, TURN.take().expect("a thread of a block"));
    block.threads[me] = State::Waiting(group.clone(), Box::new(value));
    block.release(group);
    let is_waiting = |block: &mut Block| matches!(block.threads[me], State::Waiting(..));
    let mut block = RELEASE.wait_while(block, is_waiting).unwrap_or_else(PoisonError::into_inner);
    let State::Released(values) = std::mem::take(&mut block.threads[me]) else { unreachable!() };
    TURN.set(Some(block));
    let own_type = |value: &Value| *value.downcast_ref().expect("all make the same call");
    values.iter().map(|value| value.as_ref().map(own_type)).collect()
}

/// A thread that ends, even by a panic, lets the others go on.
struct Leaving;

impl Drop for Leaving {
    fn drop(&mut self) {
        let (position, mut block) = (POSITION.get(), TURN.take().unwrap_or_else(take_turn));
        block.threads[position.thread] = State::Returned;
        for width in [1, 2, 4, 8, 16, 32, 1024] {
            block.release(position.group(width));
        }
    }
}

fn run_block(block: usize, sides: [usize; 3], body: &(dyn Fn() + Sync)) {
    static ONE_BLOCK: Mutex<()> = Mutex::new(());
    let _alone = ONE_BLOCK.lock().unwrap_or_else(PoisonError::into_inner);
    let threads = 0..sides.iter().product();
    *take_turn() =
        Block { threads: threads.clone().map(|_| State::Running).collect(), ..Block::default() };
    thread::scope(|scope| {
        for thread in threads {
            scope.spawn(move || {
                POSITION.set(Position { thread, block, sides, arrays: 0 });
                TURN.set(Some(take_turn()));
                let _leaving = Leaving;
                body();
            });
        }
    });
}

impl Case {
    /// Compares a program whose threads work together, in blocks with these `sides`. None panics.
    pub fn compare_team(
        &self,
        gpu: &Gpu,
        sides @ [width, height, depth]: [usize; 3],
        host: Host,
        launcher: Launcher,
    ) -> Outcome<usize> {
        let (random, threads) = (&mut Random(!self.seed), BLOCKS * self.threads);
        for is_aligned in (0..RUNS).map(|run| run % 2 == 0) {
            let (a, n) =
                (Guarded::new(gpu, random, threads + 48, is_aligned)?, random.below(12) as u32);
            let mut x = Guarded::new(gpu, random, 2 * threads, is_aligned)?;
            let mut seen = Guarded::new(gpu, random, threads, is_aligned)?;
            let [host_x, host_seen] = [&x, &seen].map(|it| Memory::new(it.on_host()));
            let inputs = a.on_host();
            for block in 0..BLOCKS {
                run_block(block, sides, &|| host(inputs, host_x.clone(), n, host_seen.clone()));
            }
            x.on_host_mut().copy_from_slice(&host_x.to_vec());
            seen.on_host_mut().copy_from_slice(&host_seen.to_vec());

            let launch = gpu.grid((BLOCKS, 1, 1), (width, height, depth));
            launcher(launch, &a.on_device(), &mut x.on_device_mut(), n, &mut seen.on_device_mut())?;
            gpu.sync()?;
            x.differences()?.none_in("x").and(seen.differences()?.none_in("seen"))?;
        }
        Ok(0)
    }
}
