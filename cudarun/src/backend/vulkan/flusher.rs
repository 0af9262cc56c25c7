//! The thread that submits held work when no call comes to do so, and what happens to work when the process exits.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use ash::vk;
use cudarun_ptx::spirv::header;

use super::Vulkan;
use super::command::{Command, Kind, Step};
use super::queue::{HOLD, Queue};
use crate::backend::driver;
use crate::error::{Error, Result};
use crate::lock;

/// How long an exit waits for a queue of a GPU, and of a driver that runs on the process's own threads.
const GPU_PATIENCE: Duration = Duration::from_secs(1);
const SOFTWARE_PATIENCE: Duration = Duration::from_secs(30);

/// The queues of each open device.
static OPEN: Mutex<Vec<Weak<[Queue]>>> = Mutex::new(Vec::new());
static IS_EXITING: AtomicBool = AtomicBool::new(false);

pub(super) struct Flusher {
    signals: Arc<Signals>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Signals {
    has_work: AtomicBool,
    must_end: AtomicBool,
}

impl Flusher {
    pub fn start(queues: &Arc<[Queue]>) -> Result<Self> {
        let signals = Arc::<Signals>::default();
        let (heard, flushed) = (signals.clone(), queues.clone());
        let thread = thread::Builder::new()
            .name("cudarun-vulkan".into())
            .spawn(move || serve(&heard, &flushed));
        let thread = thread.map_err(|error| {
            Error::out_of_memory(format!(
                "cannot start a thread: {error}; raise the process's limits"
            ))
        })?;
        let mut open = lock(&OPEN);
        open.retain(|queues| queues.strong_count() > 0);
        open.push(Arc::downgrade(queues));
        Ok(Self { signals, thread: Some(thread) })
    }

    /// Says that a queue holds work. While work keeps coming the thread is awake, and this is one load.
    #[inline]
    pub fn remind(&self) {
        if !self.signals.has_work.load(Ordering::SeqCst) {
            self.signals.has_work.store(true, Ordering::SeqCst);
            self.thread.iter().for_each(|it| it.thread().unpark());
        }
    }
}

impl Drop for Flusher {
    fn drop(&mut self) {
        self.signals.must_end.store(true, Ordering::SeqCst);
        let Some(thread) = self.thread.take() else { return };
        if driver::check_not_forked().is_err() {
            return std::mem::forget(thread);
        }
        thread.thread().unpark();
        let _ = thread.join();
    }
}

fn serve(signals: &Signals, queues: &[Queue]) {
    while !signals.must_end.load(Ordering::SeqCst) {
        thread::sleep(HOLD);
        if !signals.has_work.swap(false, Ordering::SeqCst) {
            thread::park();
            continue;
        }
        for queue in queues {
            if queue.flush_if_due(&IS_EXITING) {
                signals.has_work.store(true, Ordering::SeqCst);
            }
        }
    }
}

impl Vulkan {
    /// Mesa's software driver compiles a pipeline at its first dispatch, on a thread that crashes if the process exits
    /// meanwhile. So this gets that over with, by a dispatch of nothing.
    pub(super) fn finish_compiling(&self, pipeline: vk::Pipeline) -> Result<()> {
        if self.device.physical.is_lavapipe() {
            let nothing = Command::dispatch(pipeline, [0; header::PUSHED], 0);
            let queue = &self.queues[0];
            queue.wait(queue.push(0, &Step::of(Kind::Launch, nothing))?, Duration::MAX)?;
            watch_for_exit();
        }
        Ok(())
    }
}

/// An exit takes a driver's own state apart, under any thread that is still in it. Handlers run last first, so this
/// is called again whenever a driver may have added its own.
pub(super) fn watch_for_exit() {
    unsafe extern "C" {
        fn atexit(handler: extern "C" fn()) -> c_int;
    }
    extern "C" fn settle() {
        if driver::check_not_forked().is_err() || IS_EXITING.swap(true, Ordering::SeqCst) {
            return;
        }
        let open: Vec<_> = lock(&OPEN).iter().filter_map(Weak::upgrade).collect();
        for queue in open.iter().flat_map(|queues| queues.iter()) {
            let is_gpu = queue.device.physical.description.is_gpu;
            queue.settle(if is_gpu { GPU_PATIENCE } else { SOFTWARE_PATIENCE });
        }
        // Another thread may be dropping a device, and this one must not be left to finish that.
        std::mem::forget(open);
    }
    // SAFETY: it is C's function, and the handler does not unwind.
    unsafe { atexit(settle) };
}
