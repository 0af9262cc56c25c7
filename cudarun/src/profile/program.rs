//! `CUDARUN_PROFILE`: a profile of the whole program, which is written as it exits.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex, Once, OnceLock};
use std::time::Duration;

use super::{Profile, cannot_write};
use crate::env;
use crate::error::Result;
use crate::lock;
use crate::ordering::DeviceKind;
use crate::ordering::timeline::{self, SharedLog};

/// How long an exit waits for unfinished work. A kernel may never end.
const PATIENCE: Duration = Duration::from_secs(10);

struct Program {
    log: SharedLog,
    trace: Option<PathBuf>,
    /// A forked child inherits the exit handler.
    process: u32,
}

static PROGRAM: OnceLock<Result<Option<Program>>> = OnceLock::new();

/// For when a device has been opened. The first call starts the profile, if one is asked for.
pub(crate) fn follow_environment(kind: DeviceKind) -> Result<()> {
    unsafe extern "C" {
        fn atexit(handler: extern "C" fn()) -> c_int;
    }
    // Handlers run last first, and a driver's shuts it down. So ours is added again once each has started.
    static ADDED: [Once; 3] = [const { Once::new() }; 3];
    if PROGRAM.get_or_init(start).as_ref().map_err(Clone::clone)?.is_some() {
        // SAFETY: the handler takes nothing, and does not unwind.
        ADDED[kind as usize].call_once(|| _ = unsafe { atexit(at_exit) });
    }
    Ok(())
}

fn start() -> Result<Option<Program>> {
    let Some(value) = env::profile() else { return Ok(None) };
    let (text, path) = (value.to_string_lossy(), Path::new(&value));
    let trace =
        match text.trim() {
            "" | "0" => return Ok(None),
            "1" => None,
            name if name.to_ascii_lowercase().ends_with(".json") => {
                let path = path.to_str().map_or(path, |path| Path::new(path.trim()));
                // The program may change its folder. An older trace stays until there is a new one.
                let opened = File::options().append(true).create(true).open(path);
                let absolute = opened.and_then(|_| std::path::absolute(path));
                Some(absolute.map_err(|error| {
                    cannot_write(path, &error).context("CUDARUN_PROFILE is set")
                })?)
            }
            other => {
                let cure = "`1` for a table, a path that ends in `.json` for a trace too, or `0`";
                return Err(env::refuse("CUDARUN_PROFILE", other, cure));
            }
        };
    Ok(Some(Program { log: timeline::start(trace.is_some()), trace, process: std::process::id() }))
}

extern "C" fn at_exit() {
    static HAS_RUN: AtomicBool = AtomicBool::new(false);
    if let Some(Ok(Some(program))) = PROGRAM.get()
        && program.process == std::process::id()
        && !HAS_RUN.swap(true, Ordering::Relaxed)
    {
        // This thread has lost its thread-locals by now, but it may still hold the lock on stderr.
        let worker = std::thread::Builder::new().spawn(|| program.report());
        if let Ok(Ok(text)) = worker.map(|thread| thread.join()) {
            // A test harness would keep what `eprint!` writes.
            let _ = std::io::stderr().write_all(text.as_bytes());
        }
    }
}

impl Program {
    /// Writes the trace, and gives the text for stderr.
    fn report(&self) -> String {
        // A channel would do, but every program links this, and that is much more code.
        static HAS_ENDED: (Mutex<bool>, Condvar) = (Mutex::new(false), Condvar::new());
        let wait = timeline::stop(&self.log);
        let waiter = std::thread::Builder::new().spawn(move || {
            wait();
            *lock(&HAS_ENDED.0) = true;
            HAS_ENDED.1.notify_one();
        });
        if waiter.is_ok() {
            drop(HAS_ENDED.1.wait_timeout_while(lock(&HAS_ENDED.0), PATIENCE, |ended| !*ended));
        }

        let profile = Profile::take(&self.log);
        let trace =
            self.trace.as_ref().map_or(String::new(), |path| match profile.write_trace(path) {
                Ok(()) => format!(
                    "cudarun: wrote {}; open it at https://ui.perfetto.dev\n",
                    path.display()
                ),
                Err(error) => format!("cudarun: {error}\n"),
            });
        format!("cudarun: profile\n{profile}\n{trace}")
    }
}
