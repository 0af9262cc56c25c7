//! The text of what the checks find.

use std::fmt::Write;

use super::block::Block;
use super::divergence::{Frame, Path, State};
use super::{Launch, Machine, coordinates};
use crate::error::{Error, ErrorKind};
use crate::lanes::{Lanes, WARP};
use crate::program::op::Pc;
use crate::sanitizer::{Cause, Origin};

/// How many calls, or groups of waiting threads, a diagnostic lists.
const LISTED: usize = 8;

pub(super) type Step<T = ()> = Result<T, Fault>;

/// Something that a lane did wrong at the instruction being run.
pub(super) struct Fault(Box<Finding>);

struct Finding {
    kind: ErrorKind,
    title: String,
    lane: usize,
    /// What the thread does, to follow its name.
    action: String,
    /// Whole lines, to follow the thread's place.
    notes: String,
}

impl Fault {
    #[cold]
    pub fn new(title: &str, lanes: Lanes, action: String, advice: &str) -> Self {
        let (title, lane) = (title.to_owned(), lanes.lowest().unwrap_or(0));
        Self(Box::new(Finding {
            kind: ErrorKind::Sanitizer,
            title,
            lane,
            action,
            notes: format!("\n  {advice}."),
        }))
    }

    #[cold]
    pub fn panic(title: &str, lanes: Lanes, action: String) -> Self {
        let mut fault = Self::new(title, lanes, action, "");
        (fault.0.kind, fault.0.notes) = (ErrorKind::KernelPanic, String::new());
        fault
    }

    pub(super) fn with_note(mut self, note: &str) -> Self {
        self.0.notes.insert_str(0, note);
        self
    }
}

impl Launch {
    pub(super) fn thread(&self, block: u64, thread: usize) -> String {
        let [x, y, z] = coordinates(thread as u64, self.shape.block);
        let [i, j, k] = coordinates(block, self.shape.grid);
        format!("thread ({x}, {y}, {z}) of block ({i}, {j}, {k})")
    }

    pub(super) fn place(&self, pc: Pc) -> String {
        self.code().lines.describe(self.code().places[pc as usize])
    }

    pub(super) fn trace(&self, pc: Pc, frame: &Frame) -> String {
        let calls = std::iter::successors(frame.caller.as_ref(), |call| call.0.caller.as_ref());
        // The frames count the kernel's own, and the outermost call is always shown.
        let hidden = LISTED..(frame.depth as usize).saturating_sub(2);
        let mut text = format!("\n    at {}", self.place(pc));
        for (_, call) in calls.enumerate().filter(|(depth, _)| !hidden.contains(depth)) {
            let _ = write!(text, "\n    called at {}", self.place(call.1));
        }
        text
    }

    pub(super) fn heading(&self, title: &str) -> String {
        format!("{title} in kernel `{}`", self.kernel.entry().name)
    }

    /// For two groups of a block's threads, each with its warp, that wait for each other and may not.
    #[cold]
    pub(super) fn mismatch(
        &self,
        block: u64,
        groups: [(usize, &Path); 2],
        (title, advice): (&str, &str),
    ) -> Error {
        let mut text = self.heading(title);
        groups.into_iter().for_each(|(warp, path)| self.list_waiting(&mut text, block, warp, path));
        Error::new(ErrorKind::Sanitizer, format!("{text}\n  {advice}."))
    }

    #[cold]
    pub(super) fn deadlock(&self, block: &Block) -> Error {
        let mut text = self.heading("barrier deadlock");
        self.list_all_waiting(&mut text, block);
        text += "\n  No thread can go on. Have all that a barrier or a mask counts on come to it, in the same call.";
        Error { is_hang: true, ..Error::new(ErrorKind::Sanitizer, text) }
    }

    pub(super) fn list_all_waiting(&self, text: &mut String, block: &Block) {
        let mut listed = Vec::new();
        for (index, warp) in block.warps.iter().enumerate() {
            for path in &warp.paths.all {
                if listed.len() < LISTED && !listed.contains(&(path.pc, path.state)) {
                    listed.push((path.pc, path.state));
                    self.list_waiting(text, block.index, index, path);
                }
            }
        }
    }

    pub(super) fn list_waiting(&self, text: &mut String, block: u64, warp: usize, path: &Path) {
        let thread = self.thread(block, warp * WARP + path.lanes.lowest().unwrap_or(0));
        let _ = match path.state {
            State::AtBarrier { id, threads: None } => {
                write!(text, "\n  {thread} is at barrier {id}")
            }
            State::AtBarrier { id, threads: Some(threads) } => {
                write!(text, "\n  {thread} is at barrier {id} for {threads} threads")
            }
            State::AtCollective { members } => {
                write!(text, "\n  {thread} waits for the lanes {:#010x}", members.0)
            }
            State::AtCluster => write!(text, "\n  {thread} waits for its cluster"),
            State::Ready | State::Yielded => return,
        };
        *text += &self.trace(path.pc, &path.frame);
    }

    fn origin(&self, origin: Origin) -> String {
        let how = match origin.cause {
            Cause::Load(address) => {
                format!("read from {address:#x}, {}", self.whereabouts(address))
            }
            Cause::Shuffle => "shuffled from a lane that took no part".into(),
            Cause::Register => "read from a register that was never written".into(),
        };
        format!("\n  it was {how}\n    at {}", self.place(origin.pc))
    }
}

impl Machine<'_> {
    #[cold]
    pub(super) fn explain(&self, Fault(finding): Fault) -> Error {
        let Finding { kind, title, lane, action, notes } = *finding;
        let text = format!("{}{}{notes}", self.launch.heading(&title), self.deed(lane, &action));
        Error { is_hang: self.clock.steps >= self.clock.deadline, ..Error::new(kind, text) }
    }

    fn deed(&self, lane: usize, action: &str) -> String {
        let thread = self.launch.thread(self.block, self.warp * WARP + lane);
        format!("\n  {thread} {action}{}", self.launch.trace(self.pc, &self.frame))
    }

    /// `action` is what the lane does with the value.
    #[cold]
    pub(super) fn uninitialised(&self, lane: usize, origin: Origin, action: &str) -> Fault {
        let advice = match origin.cause {
            Cause::Load(_) => "Write the memory before reading it",
            Cause::Register => "Give the variable a value before using it",
            Cause::Shuffle => {
                "Keep that lane running and in the mask, or ignore what comes from it"
            }
        };
        let action = format!("has an uninitialised value and {action}");
        Fault::new("use of an uninitialised value", Lanes::only(lane), action, advice)
            .with_note(&self.launch.origin(origin))
    }

    /// For the diagnostic that the host gets if it reads what this lane is copying.
    #[cold]
    pub(super) fn copy_note(&self, lane: usize, origin: Origin, address: u64) -> String {
        let kernel = &self.launch.kernel.entry().name;
        let action = format!("in kernel `{kernel}` copied an uninitialised value to {address:#x}");
        self.deed(lane, &action) + &self.launch.origin(origin)
    }

    #[cold]
    pub(super) fn endless(&self, lanes: Lanes) -> Fault {
        let limit = self.launch.settings.step_limit;
        let action =
            format!("is still running after {limit} instructions in which no block finished");
        let advice = "If the kernel does end, raise `EmulatorOptions::step_limit`, or \
                      CUDARUN_STEP_LIMIT for `Gpu::auto`";
        Fault::new("step limit reached", lanes, action, advice)
    }
}
