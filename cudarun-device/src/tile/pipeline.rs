//! A loop whose loads run ahead of its body.
//!
//! Its memory is a ring of stages, each with room for one step's windows.

use super::copy::Copier;
use super::spread::{lane, threads};
use super::{Windows, enter, layout};
use crate::intrinsics::{self, offset, repeat};

/// Runs `body` for each step in `0..steps`, on the windows that `windows` gives for that step, in shared memory.
///
/// The copies for later steps run meanwhile, as many as the device's shared memory has room for. So `windows` is
/// called ahead of `body`, and perhaps more than once for a step.
#[track_caller]
pub fn pipeline<W: Windows>(
    steps: usize,
    windows: impl Fn(usize) -> W,
    body: impl FnMut(usize, W::Loaded<'_>),
) {
    enter("tile::pipeline");
    intrinsics::require_same(steps);
    if intrinsics::has_tensor_maps() {
        by_tensor_maps(steps, windows, body);
    } else if intrinsics::has_warp_products() {
        by_async_copies(steps, windows, body);
    } else {
        by_plain_copies(steps, windows, body);
    }
}

/// The most stages for `cp.async`, and for TMA.
const ASYNC_STAGES: u32 = 4;
const MAP_STAGES: u32 = 8;
/// The shared memory of the GPU that has TMA and `wgmma`.
const MOST_BYTES: u32 = 227 << 10;

/// Runs one step's body. `refill` runs once: as soon as the first product has started, or else at the end. It is
/// told how many products may be left running.
fn run_step<W: Windows>(
    (stage, ring): (u32, u32),
    body: impl FnOnce(W::Loaded<'_>),
    mut refill: impl FnMut(u32),
) {
    let mut is_due = true;
    let mut once = |running: u32| {
        if is_due {
            is_due = false;
            refill(running);
        }
    };
    intrinsics::with_hook(&mut once, || W::lend(stage, ring, body));
    once(0);
}

fn by_plain_copies<W: Windows>(
    steps: usize,
    windows: impl Fn(usize) -> W,
    mut body: impl FnMut(usize, W::Loaded<'_>),
) {
    let ((stage, _), mut step) = (intrinsics::reserve_stages(W::bytes().1, 1, 1), 0);
    intrinsics::keep_loop();
    while step < steps {
        let loads = windows(step);
        intrinsics::barrier();
        loads.copy_to(stage, Copier::Chunks(true));
        loads.copy_to(stage, Copier::Elements(true));
        intrinsics::barrier();
        W::lend(stage, stage, |loaded| body(step, loaded));
        step += 1;
    }
    intrinsics::use_tile(stage, false);
}

/// One barrier in each step tells both that its stage is full, and that the last step's is free.
fn by_async_copies<W: Windows>(
    steps: usize,
    windows: impl Fn(usize) -> W,
    mut body: impl FnMut(usize, W::Loaded<'_>),
) {
    let bytes = W::bytes().1;
    let (ring, stages) = intrinsics::reserve_stages(bytes, 1, ASYNC_STAGES);
    let (ahead, mut stage, mut free, mut step) = (stages - 1, 0, 0, 0);
    layout::finish_products();
    intrinsics::barrier();
    intrinsics::keep_loop();
    while free < ahead {
        if (free as usize) < steps {
            let loads = windows(free as usize);
            loads.copy_to(ring + free * bytes, Copier::Chunks(true));
            loads.copy_to(ring + free * bytes, Copier::Elements(true));
        }
        intrinsics::commit_copies();
        free += 1;
    }
    intrinsics::keep_loop();
    while step < steps {
        let next = step + ahead as usize;
        let (loads, to, is_due) = (windows(next.min(steps - 1)), ring + free * bytes, next < steps);
        match ahead {
            3 => intrinsics::wait_for_copies(2),
            2 => intrinsics::wait_for_copies(1),
            _ => intrinsics::wait_for_copies(0),
        }
        layout::finish_products();
        layout::publish();
        if ahead == 0 {
            intrinsics::cold();
            loads.copy_to(to, Copier::Chunks(true));
            loads.copy_to(to, Copier::Elements(true));
            intrinsics::commit_copies();
            intrinsics::wait_for_copies(0);
            layout::publish();
        }
        run_step::<W>(
            (ring + stage * bytes, ring),
            |loaded| body(step, loaded),
            |_| {
                loads.copy_to(to, Copier::Chunks(is_due & (ahead > 0)));
                intrinsics::commit_copies();
            },
        );
        loads.copy_to(to, Copier::Elements(is_due & (ahead > 0)));
        free = stage;
        stage = if stage == ahead { 0 } else { stage + 1 };
        step += 1;
    }
    intrinsics::use_tile(ring, false);
}

/// Whether this is the thread that starts the copies. Told so, the assembler knows that there is only one.
fn is_producer() -> bool {
    intrinsics::warp_number() == 0 && intrinsics::elect()
}

/// Each stage has an mbarrier at which TMA says that it is full, and one at which the warps say that they are
/// done with it. So warps need not keep in step, and one's arithmetic runs beside another's products.
fn by_tensor_maps<W: Windows>(
    steps: usize,
    windows: impl Fn(usize) -> W,
    mut body: impl FnMut(usize, W::Loaded<'_>),
) {
    let (copied, bytes) = W::bytes();
    let most = (MOST_BYTES / bytes).clamp(2, MAP_STAGES);
    let (ring, stages) = intrinsics::reserve_stages(bytes, 2, most);
    let barriers = intrinsics::start_mut(intrinsics::shared::<[u64; 2 * MAP_STAGES as usize]>());
    let full = |stage: u32| offset(barriers, stage as usize);
    let empty = |stage: u32| offset(full(stage), MAP_STAGES as usize);
    let fill = |loads: W, stage: u32, parity: u32| {
        intrinsics::mbarrier_expect(full(stage), copied);
        loads.copy_to(ring + stage * bytes, Copier::Map(full(stage)));
        intrinsics::copy_started(barriers, stage, parity);
    };
    layout::finish_products();
    if is_producer() {
        repeat(most, |stage| {
            intrinsics::mbarrier_init(full(stage), 1);
            intrinsics::mbarrier_init(empty(stage), threads() / 32);
        });
    }
    layout::retire_scratch();
    intrinsics::barrier();
    let (first, mut stage) = (steps.min(stages as usize) as u32, 0);
    intrinsics::keep_loop();
    while stage < first {
        let loads = windows(stage as usize);
        if is_producer() {
            fill(loads, stage, 0);
        }
        stage += 1;
    }
    let (mut now, mut last, mut step) = ((0, 0), (0, 0), 0);
    intrinsics::keep_loop();
    while step < steps {
        let ((stage, parity), (freed, freed_parity)) = (now, last);
        let refill = |running: u32| {
            intrinsics::wait_for_products(running);
            intrinsics::warp_barrier();
            let next = step + stages as usize - 1;
            if (step > 0) & (next < steps) {
                intrinsics::mbarrier_arrive(empty(freed), lane() == 0);
                let loads = windows(next);
                if intrinsics::warp_number() == 0 {
                    intrinsics::mbarrier_wait(empty(freed), freed_parity);
                }
                if is_producer() {
                    fill(loads, freed, freed_parity ^ 1);
                }
            }
        };
        intrinsics::mbarrier_wait(full(stage), parity);
        run_step::<W>((ring + stage * bytes, ring), |loaded| body(step, loaded), refill);
        last = (stage, parity);
        now = if stage + 1 == stages { (0, parity ^ 1) } else { (stage + 1, parity) };
        step += 1;
    }
    intrinsics::copies_done(barriers);
    layout::finish_products();
    intrinsics::barrier();
    if is_producer() {
        repeat(most, |stage| {
            intrinsics::mbarrier_invalidate(full(stage));
            intrinsics::mbarrier_invalidate(empty(stage));
        });
    }
    intrinsics::use_tile(ring, false);
}
