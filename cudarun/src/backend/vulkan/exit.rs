//! What happens when the process exits. That takes a driver's own state apart, under any thread that is still in it.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use ash::vk;
use cudarun_ptx::spirv::header;

use super::Vulkan;
use super::command::{Command, Kind, Step};
use super::queue::{HOLD, Queue};
use crate::backend::driver;
use crate::error::{Error, ErrorKind, Result};
use crate::{lock, thread_pool};

/// How long an exit waits for a GPU, and for a driver that runs on the process's own threads.
const GPU_PATIENCE: Duration = Duration::from_secs(1);
const SOFTWARE_PATIENCE: Duration = Duration::from_secs(30);

/// The queues of each open device.
static OPEN: Mutex<Vec<Weak<[Queue]>>> = Mutex::new(Vec::new());
static HAS_BEGUN: AtomicBool = AtomicBool::new(false);
/// Whether the work has settled, after which our workers may not call the driver.
static IS_CLOSED: AtomicBool = AtomicBool::new(false);
static CALLS: AtomicUsize = AtomicUsize::new(0);

/// A worker's call of the driver, which an exit waits for. Workers wait for callbacks, and may drop a device's last handle.
pub(super) struct Call(());

impl Call {
    /// Other threads go on as they like, since a later handler may need them, as a profile's does.
    pub fn begin() -> Result<Option<Self>> {
        if !thread_pool::is_worker() {
            return Ok(None);
        }
        CALLS.fetch_add(1, Ordering::SeqCst);
        let call = Self(());
        match IS_CLOSED.load(Ordering::SeqCst) {
            true => Err(Error::new(ErrorKind::Driver, "the process is exiting")),
            false => Ok(Some(call)),
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        CALLS.fetch_sub(1, Ordering::SeqCst);
    }
}

pub(super) fn has_begun() -> bool {
    HAS_BEGUN.load(Ordering::SeqCst)
}

/// Has an exit wait for these queues, if they are still open then.
pub(super) fn settle_then(queues: &Arc<[Queue]>) {
    let mut open = lock(&OPEN);
    open.retain(|queues| queues.strong_count() > 0);
    open.push(Arc::downgrade(queues));
}

impl Vulkan {
    /// Mesa's software driver compiles a pipeline at its first dispatch, on a thread that crashes if the process exits
    /// meanwhile. So this gets that over with, by a dispatch of nothing.
    pub(super) fn finish_compiling(&self, pipeline: vk::Pipeline) -> Result<()> {
        if self.device.physical.is_lavapipe() {
            let nothing = Command::dispatch(pipeline, [0; header::PUSHED], 0);
            let queue = &self.queues[0];
            queue.wait(queue.push(0, &Step::of(Kind::Launch, nothing))?, Duration::MAX)?;
            watch();
        }
        Ok(())
    }
}

/// Handlers run last first, so this is called again whenever a driver may have added its own.
pub(super) fn watch() {
    unsafe extern "C" {
        fn atexit(handler: extern "C" fn()) -> c_int;
    }
    // SAFETY: it is C's function, and the handler does not unwind.
    unsafe { atexit(settle) };
}

extern "C" fn settle() {
    if driver::check_not_forked().is_err() || HAS_BEGUN.swap(true, Ordering::SeqCst) {
        return;
    }
    let open: Vec<_> = lock(&OPEN).iter().filter_map(Weak::upgrade).collect();
    let mut patience = SOFTWARE_PATIENCE;
    for queue in open.iter().flat_map(|queues| queues.iter()) {
        let is_gpu = queue.device.physical.description.is_gpu;
        let own = if is_gpu { GPU_PATIENCE } else { SOFTWARE_PATIENCE };
        queue.settle(own);
        patience = patience.min(own);
    }
    // Another thread may be dropping a device, and this one must not be left to finish that.
    std::mem::forget(open);

    IS_CLOSED.store(true, Ordering::SeqCst);
    let start = Instant::now();
    while CALLS.load(Ordering::SeqCst) > 0 && start.elapsed() < patience {
        std::thread::sleep(HOLD);
    }
}
