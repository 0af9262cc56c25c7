//! The thread that submits held work when no call comes to do so.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use super::exit;
use super::queue::{HOLD, Queue};
use crate::backend::driver;
use crate::error::{Error, Result};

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
        exit::settle_then(queues);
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
            if queue.flush_if_due() {
                signals.has_work.store(true, Ordering::SeqCst);
            }
        }
    }
}
