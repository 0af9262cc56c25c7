//! An mbarrier's counts, and its phases.

use crate::program::op::Pc;
use crate::sanitizer::{Completions, Operation, VectorClock};

/// The most arrivals, and the most bytes either way, that an mbarrier can count.
pub(super) const MOST: u32 = (1 << 20) - 1;

/// What is wrong with an operation, to follow "an mbarrier", and the cure.
pub(super) type Misuse = (String, &'static str);

#[derive(Default)]
pub(super) struct Mbarrier {
    pub initialised_at: Pc,
    /// The arrivals that each phase takes, and those that this one still does.
    expected: u32,
    pub pending: u32,
    /// Those that were announced, less those that have come.
    bytes: i64,
    /// How many have completed.
    pub phase: u32,
    /// Whether no wait has yet seen that the latest one has.
    pub is_unseen: bool,
    pub current: Order,
    pub completed: Order,
}

/// What comes before the end of a phase.
#[derive(Default)]
pub(super) struct Order {
    pub clock: VectorClock,
    pub copies: Completions,
    /// One of its bulk copies, until a thread waits for it.
    pub unwaited: Option<Operation>,
}

impl Mbarrier {
    pub fn new(count: u32, initialised_at: Pc) -> Result<Self, Misuse> {
        if !(1..=MOST).contains(&count) {
            return Err((
                format!("to count {count} arrivals"),
                "Give it a count from 1 to 2^20 - 1",
            ));
        }
        Ok(Self { initialised_at, expected: count, pending: count, ..Self::default() })
    }

    /// Changes the bytes that it waits for.
    pub fn expect(&mut self, bytes: i64) -> Result<(), Misuse> {
        self.bytes += bytes;
        if self.bytes.abs().max(bytes.abs()) > MOST.into() {
            let flaw = format!("and takes its count of bytes to {}", self.bytes);
            return Err((flaw, "Keep the bytes of one phase below 2^20"));
        }
        self.advance();
        Ok(())
    }

    pub fn arrive(&mut self, count: u32, drops: bool) -> Result<(), Misuse> {
        if !(1..=self.pending).contains(&count) {
            let flaw = format!("with a count of {count}, while it {}", self.awaited());
            return Err((flaw, "Initialise it with the number of arrivals that each phase gets"));
        }
        self.pending -= count;
        self.expected -= if drops { count } else { 0 };
        self.advance();
        Ok(())
    }

    fn advance(&mut self) {
        if (self.pending, self.bytes) == (0, 0) {
            (self.phase, self.pending) = (self.phase.wrapping_add(1), self.expected);
            self.is_unseen = true;
            self.completed.clock = self.current.clock.clone();
            self.completed.unwaited = self.unwaited();
            self.current.unwaited = None;
            self.completed.copies.take_from(&mut self.current.copies);
        }
    }

    pub fn unwaited(&self) -> Option<Operation> {
        self.current.unwaited.or(self.completed.unwaited)
    }

    /// What its phase lacks, to follow "it".
    pub fn awaited(&self) -> String {
        let arrivals = format!("{} of {} arrivals", self.pending, self.expected);
        let lack = match self.bytes {
            0 => arrivals,
            bytes @ 1.. => format!("{arrivals}, and {bytes} bytes"),
            bytes => format!("{arrivals}, and has had {} bytes more than it expects", -bytes),
        };
        format!("is in phase {} and lacks {lack}", self.phase)
    }
}
