//! Threads that are started when they are needed, and end when they have been idle for a while.

#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError, RwLock};
use std::time::Duration;

use crate::error::{Error, ErrorKind, Result};
use crate::lock;

const LINGER: Duration = Duration::from_secs(5);

struct ThreadPool {
    tasks: VecDeque<Box<dyn FnOnce() + Send>>,
    /// The threads that have no task. There are at least as many as there are `tasks`.
    idle: usize,
}

static POOL: Mutex<ThreadPool> = Mutex::new(ThreadPool { tasks: VecDeque::new(), idle: 0 });
static HAS_TASK: Condvar = Condvar::new();

/// Runs `task` on another thread. It never waits behind another task.
pub(crate) fn start(task: impl FnOnce() + Send + 'static) -> Result<()> {
    let mut pool = lock(&POOL);
    if pool.idle == pool.tasks.len() {
        std::thread::Builder::new().name("cudarun".into()).spawn(serve).map_err(|error| {
            let message = format!("cannot start a thread: {error}; raise the process's limits");
            Error::new(ErrorKind::OutOfMemory, message)
        })?;
        pool.idle += 1;
    }
    pool.tasks.push_back(Box::new(task));
    drop(pool);
    HAS_TASK.notify_one();
    Ok(())
}

#[cfg(feature = "vulkan")]
thread_local! {
    static IS_WORKER: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

#[cfg(feature = "vulkan")]
pub(crate) fn is_worker() -> bool {
    IS_WORKER.get()
}

fn serve() {
    #[cfg(feature = "vulkan")]
    IS_WORKER.set(true);
    loop {
        let waited = HAS_TASK.wait_timeout_while(lock(&POOL), LINGER, |pool| pool.tasks.is_empty());
        let (mut pool, _) = waited.unwrap_or_else(PoisonError::into_inner);
        pool.idle -= 1;
        let Some(task) = pool.tasks.pop_front() else { return };
        drop(pool);
        task();
        lock(&POOL).idle += 1;
    }
}

type Shared<'a> = &'a (dyn Fn() + Sync);

/// The helpers that all calls of [`share`] have asked for.
static ASKED: AtomicUsize = AtomicUsize::new(0);

/// Runs `task` on this thread and on up to `helpers` more, fewer if others are being helped. A helper
/// that wakes too late skips it, so the task must share out its own work. A helper's panic goes on here,
/// since what it had taken on is not done.
pub(crate) fn share(helpers: usize, task: Shared<'_>) {
    /// Helpers hold the read lock while they run, so taking the task back waits for them.
    struct Loan(Arc<RwLock<Option<Shared<'static>>>>, usize);

    impl Drop for Loan {
        fn drop(&mut self) {
            *self.0.write().unwrap_or_else(PoisonError::into_inner) = None;
            ASKED.fetch_sub(self.1, Ordering::Relaxed);
        }
    }

    // SAFETY: the reference is used only under the read lock, and the loan takes it back before this
    // function returns or unwinds.
    let lent = unsafe { std::mem::transmute::<Shared<'_>, Shared<'static>>(task) };
    let loan = Loan(Arc::new(RwLock::new(Some(lent))), helpers);
    let panicked = Arc::new(Mutex::new(None));
    for _ in ASKED.fetch_add(helpers, Ordering::Relaxed)..helpers {
        let (lent, panicked) = (loan.0.clone(), panicked.clone());
        // A thread that the system refuses only leaves more for the others.
        let _ = start(move || {
            let task = lent.read().unwrap_or_else(PoisonError::into_inner);
            if let Some(Err(panic)) = task.map(|task| catch_unwind(AssertUnwindSafe(task))) {
                *lock(&panicked) = Some(panic);
            }
        });
    }
    task();
    drop(loan);
    let panic = lock(&panicked).take();
    if let Some(panic) = panic {
        resume_unwind(panic);
    }
}

#[test]
#[should_panic = "on the helper"]
fn a_helpers_panic_reaches_the_caller() {
    let (caller, both) = (std::thread::current().id(), std::sync::Barrier::new(2));
    share(1, &|| {
        both.wait();
        assert!(std::thread::current().id() == caller, "on the helper");
    });
}
