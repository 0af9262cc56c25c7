//! A loop whose loads run ahead of its body.
//!
//! Its memory is a ring of *stages*, each with room for one step's windows.

use super::element::{Element, bytes_of};
use super::layout::{self, Layout};
use super::spread::{lane, threads};
use super::{Shared, Window, enter};
use crate::intrinsics::{self, offset, repeat};

/// Only this crate can name it.
pub trait Stage: Copy {
    /// The bytes that are copied, and those that a stage takes.
    #[doc(hidden)]
    fn bytes() -> (u32, u32);
    #[doc(hidden)]
    fn copy_to(self, start: u32);
    #[doc(hidden)]
    fn copy_by_maps_to(self, start: u32, barrier: *mut u64);
}

/// What a [`pipeline`] loads in one step: a [`Window`], or a tuple of up to four.
pub trait Windows: Stage {
    /// What the pipeline's body gets: a `&Shared` for each window.
    type Loaded<'a>;

    #[doc(hidden)]
    fn lend(start: u32, reserved: u32, body: impl FnOnce(Self::Loaded<'_>));
}

/// Each tile starts at a multiple of this, after which its swizzle repeats.
const ALIGNMENT: u32 = 1024;

impl<T: Element, const R: usize, const C: usize> Stage for Window<'_, T, R, C> {
    fn bytes() -> (u32, u32) {
        let bytes = (R * C) as u32 * bytes_of::<T>();
        (bytes, bytes.div_ceil(ALIGNMENT) * ALIGNMENT)
    }

    fn copy_to(self, start: u32) {
        self.copy(Layout::of::<T, R, C>(start));
    }

    fn copy_by_maps_to(self, start: u32, barrier: *mut u64) {
        self.copy_by_map(Layout::of::<T, R, C>(start), barrier);
    }
}

impl<T: Element, const R: usize, const C: usize> Windows for Window<'_, T, R, C> {
    type Loaded<'a> = &'a Shared<T, R, C>;

    fn lend(start: u32, reserved: u32, body: impl FnOnce(Self::Loaded<'_>)) {
        body(&Shared::at(start, reserved));
    }
}

macro_rules! tuple {
    ($($window:ident $T:ident $R:ident $C:ident)*) => {
        impl<$($T: Element, const $R: usize, const $C: usize),*> Stage for ($(Window<'_, $T, $R, $C>,)*) {
            fn bytes() -> (u32, u32) {
                (0 $(+ Window::<$T, $R, $C>::bytes().0)*, 0 $(+ Window::<$T, $R, $C>::bytes().1)*)
            }

            #[allow(unused_variables)]
            fn copy_to(self, start: u32) {
                let ($($window,)*) = self;
                $($window.copy_to(start); let start = start + Window::<$T, $R, $C>::bytes().1;)*
            }

            #[allow(unused_variables)]
            fn copy_by_maps_to(self, start: u32, barrier: *mut u64) {
                let ($($window,)*) = self;
                $($window.copy_by_maps_to(start, barrier); let start = start + Window::<$T, $R, $C>::bytes().1;)*
            }
        }

        impl<$($T: Element, const $R: usize, const $C: usize),*> Windows for ($(Window<'_, $T, $R, $C>,)*) {
            type Loaded<'a> = ($(&'a Shared<$T, $R, $C>,)*);

            #[allow(unused_variables)]
            fn lend(start: u32, reserved: u32, body: impl FnOnce(Self::Loaded<'_>)) {
                $(let $window = Shared::at(start, reserved); let start = start + Window::<$T, $R, $C>::bytes().1;)*
                body(($(&$window,)*));
            }
        }
    };
}

tuple!(a T0 R0 C0);
tuple!(a T0 R0 C0 b T1 R1 C1);
tuple!(a T0 R0 C0 b T1 R1 C1 c T2 R2 C2);
tuple!(a T0 R0 C0 b T1 R1 C1 c T2 R2 C2 d T3 R3 C3);

/// Runs `body` for each step in `0..steps`, on the windows that `windows` gives for that step, in shared memory.
///
/// The copies for later steps run meanwhile, as many as the device's shared memory has room for. So `windows` is
/// called ahead of `body`, once for each step.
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
    } else {
        by_threads(steps, windows, body);
    }
}

/// The most stages when threads copy, and when TMA does.
const THREAD_STAGES: u32 = 4;
const MAP_STAGES: u32 = 8;

/// One barrier in each step tells both that its stage is full, and that the last step's is free.
fn by_threads<W: Windows>(
    steps: usize,
    windows: impl Fn(usize) -> W,
    mut body: impl FnMut(usize, W::Loaded<'_>),
) {
    let (is_async, bytes) = (intrinsics::has_warp_products(), W::bytes().1);
    let (ring, stages) =
        intrinsics::reserve_stages(bytes, 1, if is_async { THREAD_STAGES } else { 1 });
    let ahead = if is_async { stages - 1 } else { 0 };
    let fill = |step: usize, stage: u32| {
        if step < steps {
            windows(step).copy_to(ring + stage * bytes);
        }
        if is_async {
            intrinsics::commit_copies();
        }
    };
    let (mut stage, mut free, mut step) = (0, 0, 0);
    if is_async {
        layout::finish_products();
        intrinsics::barrier();
        intrinsics::keep_loop();
        while free < ahead {
            fill(free as usize, free);
            free += 1;
        }
    }
    intrinsics::keep_loop();
    while step < steps {
        match ahead {
            0 => {}
            1 => intrinsics::wait_for_copies(0),
            2 => intrinsics::wait_for_copies(1),
            _ => intrinsics::wait_for_copies(2),
        }
        layout::finish_products();
        layout::publish();
        fill(step + ahead as usize, free);
        if ahead == 0 {
            if is_async {
                intrinsics::wait_for_copies(0);
            }
            layout::publish();
        }
        // An outer pipeline's hook must not run in here, where it would be taken for this one's.
        intrinsics::with_hook(
            |_| {},
            || W::lend(ring + stage * bytes, ring, |loaded| body(step, loaded)),
        );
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
    let (ring, stages) = intrinsics::reserve_stages(bytes, 2, MAP_STAGES);
    let barriers = intrinsics::start_mut(intrinsics::shared::<[u64; 2 * MAP_STAGES as usize]>());
    let full = |stage: u32| offset(barriers, stage as usize);
    let empty = |stage: u32| offset(full(stage), MAP_STAGES as usize);
    let fill = |loads: W, stage: u32, parity: u32| {
        intrinsics::mbarrier_expect(full(stage), copied);
        loads.copy_by_maps_to(ring + stage * bytes, full(stage));
        intrinsics::copy_started(barriers, stage, parity);
    };
    layout::finish_products();
    if is_producer() {
        repeat(MAP_STAGES, |stage| {
            intrinsics::mbarrier_init(full(stage), 1);
            intrinsics::mbarrier_init(empty(stage), threads() / 32);
        });
    }
    layout::publish();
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
        // The last step's stage is freed as soon as this step's first product runs, so the tensor cores never idle.
        let mut is_due = true;
        let mut refill = |running: u32| {
            if is_due {
                is_due = false;
                intrinsics::wait_for_products(running);
                intrinsics::warp_barrier();
                let next = step + stages as usize - 1;
                if (step > 0) & (next < steps) {
                    intrinsics::mbarrier_arrive(empty(freed), lane() == 0);
                    let loads = windows(next);
                    if is_producer() {
                        intrinsics::mbarrier_wait(empty(freed), freed_parity);
                        fill(loads, freed, freed_parity ^ 1);
                    }
                }
            }
        };
        intrinsics::mbarrier_wait(full(stage), parity);
        intrinsics::with_hook(&mut refill, || {
            W::lend(ring + stage * bytes, ring, |loaded| body(step, loaded))
        });
        refill(0);
        last = (stage, parity);
        now = if stage + 1 == stages { (0, parity ^ 1) } else { (stage + 1, parity) };
        step += 1;
    }
    intrinsics::copies_done(barriers);
    layout::finish_products();
    intrinsics::barrier();
    if is_producer() {
        repeat(2 * MAP_STAGES, |index| intrinsics::mbarrier_invalidate(full(index)));
    }
    intrinsics::use_tile(ring, false);
}
