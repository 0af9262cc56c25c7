//! Catches the host's panics, and compares them with a kernel's.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use super::Outcome;

#[derive(Debug, Default)]
pub struct Panic {
    pub thread: usize,
    /// `file:line:`, unless `std` gave a place in its own source.
    place: String,
    message: String,
}

thread_local! {
    /// It is set while a panic is expected, which keeps that off stderr.
    static CAUGHT: RefCell<Option<Panic>> = const { RefCell::new(None) };
    static TICKS_LEFT: Cell<usize> = const { Cell::new(usize::MAX) };
}

fn listen() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        CAUGHT.with_borrow_mut(|caught| {
            let Some(caught) = caught else { return usual(info) };
            let payload = info.payload();
            let fixed = payload.downcast_ref::<&str>().copied();
            caught.message =
                fixed.or(payload.downcast_ref().map(String::as_str)).unwrap_or_default().into();
            if let Some(place) = info.location().filter(|it| it.file().ends_with("programs.rs")) {
                caught.place = format!("programs.rs:{}:", place.line());
            }
        });
    }));
}

pub fn catch(thread: usize, run: impl FnOnce()) -> Option<Panic> {
    static LISTENING: Once = Once::new();
    LISTENING.call_once(listen);
    CAUGHT.set(Some(Panic { thread, ..Panic::default() }));
    let outcome = panic::catch_unwind(AssertUnwindSafe(run));
    CAUGHT.take().filter(|_| outcome.is_err())
}

/// What `run` gives, or else the message of its panic, which is not printed.
pub fn outcome_of<T>(run: impl FnOnce() -> T) -> Result<T, String> {
    let mut value = None;
    let panic = catch(0, || value = Some(run()));
    value.ok_or_else(|| panic.unwrap_or_default().message)
}

/// A program calls this after each change to memory.
pub fn tick() {
    TICKS_LEFT.set(TICKS_LEFT.get() - 1);
    assert!(TICKS_LEFT.get() > 0, "no ticks are left");
}

/// Gives whether `run` got as far as that many ticks.
pub fn stop_after(ticks: usize, run: impl FnOnce()) -> bool {
    TICKS_LEFT.set(ticks);
    catch(0, run);
    TICKS_LEFT.replace(usize::MAX) == 0
}

/// A kernel reports any one of its threads' panics.
pub fn compare(expected: &[Panic], found: Option<&str>) -> Outcome<()> {
    let is_reported = |Panic { thread, place, message }: &Panic| {
        let ending = format!("in thread ({thread}, 0, 0) of block (0, 0, 0): {message}");
        found.is_some_and(|found| found.contains(place) && found.ends_with(&ending))
    };
    if expected.is_empty() && found.is_none() || expected.iter().any(is_reported) {
        return Ok(());
    }
    Err(format!("the host's panics are {expected:?}, and the device's is {found:?}").into())
}
