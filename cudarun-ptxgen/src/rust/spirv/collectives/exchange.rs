//! How threads that are all at one place vote and pass values: by subgroup operations, or through shared memory.
//!
//! Each use of shared memory takes one barrier. Its words come in two halves, which take turns, so that no thread
//! writes what another has yet to read.

use super::code::{ALL_LANES, Code, Variable, ZERO};
use super::meeting::{BLOCK, WARP};
use crate::rust::ir::{Binary, Cell, Intrinsic, Kind, ObjectId, Op, Type, Value};

/// A block's count takes so many bits of a word.
const COUNT_BITS: u32 = 16;

#[derive(Clone, Copy)]
struct Halves {
    object: ObjectId,
    /// Which is next: 0 or 1.
    turn: Variable,
}

/// Words that are never cleared. A thread takes the change from what it saw there last.
#[derive(Clone, Copy)]
struct Tally {
    halves: Halves,
    seen: [Variable; 2],
}

/// Where the lanes' values are.
#[derive(Clone, Copy)]
pub enum Offered {
    InRegister(Value),
    /// With the index of the first lane's word.
    InMemory(ObjectId, Value),
}

#[derive(Default)]
pub struct Exchange {
    pub has_subgroups: bool,
    counts: Option<Tally>,
    ballots: [Option<Tally>; 2],
    mailboxes: Option<Halves>,
}

impl Exchange {
    pub fn new(has_subgroups: bool) -> Self {
        Self { has_subgroups, ..Self::default() }
    }

    /// A barrier, which gives how many of the block pass true for each vote.
    pub fn count(&mut self, code: &mut Code, votes: [Value; 2]) -> [Value; 2] {
        if votes == [Value::FALSE; 2] {
            code.tell(Intrinsic::Barrier, &[]);
            return [ZERO; 2];
        }
        let tally = *self.counts.get_or_insert_with(|| Tally::new(code, 1));
        let [low, high] = votes.map(|vote| self.share_of(code, vote));
        let high = code.with(Binary::Shl, high, COUNT_BITS);
        let (own, at) = (code.binary(Binary::Or, low, high), tally.halves.word(code, ZERO));
        let adds = code.with(Binary::Ne, own, 0);
        code.when(adds, |code| _ = code.ask(Intrinsic::AtomicAdd, &[at, own]));
        code.tell(Intrinsic::Barrier, &[]);
        let both = tally.change(code, at, Binary::Sub);
        if votes[1] == Value::FALSE {
            return [both, ZERO];
        }
        let low = code.with(Binary::And, both, (1 << COUNT_BITS) - 1);
        [low, code.with(Binary::UnsignedShr, both, COUNT_BITS)]
    }

    /// What this thread adds to a count. In a subgroup, one lane adds for all.
    fn share_of(&self, code: &mut Code, vote: Value) -> Value {
        if !self.has_subgroups || vote == Value::FALSE {
            return code.choose(vote, Value::i32(1), ZERO);
        }
        let (lanes, lane) = (code.ask(Intrinsic::Ballot, &[vote]), code.lane);
        let from_own = code.binary(Binary::UnsignedShr, lanes, lane);
        let is_last = code.with(Binary::Eq, from_own, 1);
        let count = code.op(Op::intrinsic(Intrinsic::CountOnes, &[lanes]));
        code.choose(is_last, count, ZERO)
    }

    /// Gives the warp's ballots for two votes, and offers each lane's `I32` to the others.
    pub fn swap(
        &mut self,
        code: &mut Code,
        votes: [Value; 2],
        value: Option<Value>,
    ) -> ([Value; 2], Offered) {
        let in_register = Offered::InRegister(value.unwrap_or(ZERO));
        if self.has_subgroups {
            let ballot = |vote| match vote {
                Value::FALSE => ZERO,
                vote => code.ask(Intrinsic::Ballot, &[vote]),
            };
            return (votes.map(ballot), in_register);
        }
        let posted = [0, 1].map(|index| self.post_vote(code, index, votes[index]));
        let offered = value.map_or(in_register, |value| self.post_value(code, value));
        code.tell(Intrinsic::Barrier, &[]);
        (
            posted.map(|it| it.map_or(ZERO, |(tally, at)| tally.change(code, at, Binary::Xor))),
            offered,
        )
    }

    fn post_vote(&mut self, code: &mut Code, index: usize, vote: Value) -> Option<(Tally, Value)> {
        if vote == Value::FALSE {
            return None;
        }
        let (warps, rank, lane) = (most_warps(code), code.rank, code.lane);
        let tally = *self.ballots[index].get_or_insert_with(|| Tally::new(code, warps));
        let warp = code.with(Binary::UnsignedShr, rank, WARP.ilog2());
        let (at, bit) =
            (tally.halves.word(code, warp), code.binary(Binary::Shl, Value::i32(1), lane));
        code.when(vote, |code| _ = code.ask(Intrinsic::AtomicXor, &[at, bit]));
        Some((tally, at))
    }

    fn post_value(&mut self, code: &mut Code, value: Value) -> Offered {
        let (words, rank) = (2 * WARP * most_warps(code), code.rank);
        let halves = *self
            .mailboxes
            .get_or_insert_with(|| Halves { object: code.shared(words), turn: code.counter() });
        // A warp's words for one turn are neighbours, and so are in different banks.
        let start = code.with(Binary::And, rank, !(WARP - 1));
        let (start, turn) = (code.with(Binary::Shl, start, 1), halves.take_turn(code));
        let half = code.with(Binary::Shl, turn, WARP.ilog2());
        let (first, lane) = (code.binary(Binary::Add, start, half), code.lane);
        let own = code.binary(Binary::Add, first, lane);
        let at = code.word(halves.object, own);
        code.push(Kind::Store { cell: Cell::I32, at, value });
        Offered::InMemory(halves.object, first)
    }
}

impl Offered {
    /// The value of a lane, whose number must be below 32.
    pub fn of_lane(self, code: &mut Code, lane: Value) -> Value {
        match self {
            Self::InRegister(own) => {
                code.ask(Intrinsic::ShuffleLane, &[own, lane, Value::i32(WARP - 1), ALL_LANES])
            }
            Self::InMemory(object, first) => {
                let index = code.binary(Binary::Add, first, lane);
                let at = code.word(object, index);
                code.load(Type::I32, at)
            }
        }
    }
}

impl Halves {
    fn take_turn(self, code: &mut Code) -> Value {
        let turn = code.get(self.turn);
        let next = code.with(Binary::Xor, turn, 1);
        code.set(self.turn, next);
        turn
    }

    /// Takes a turn, and gives the address of that half's word.
    fn word(self, code: &mut Code, index: Value) -> Value {
        let (pair, turn) = (code.with(Binary::Shl, index, 1), self.take_turn(code));
        let index = code.binary(Binary::Add, pair, turn);
        code.word(self.object, index)
    }
}

impl Tally {
    fn new(code: &mut Code, words: u32) -> Self {
        let halves = Halves { object: code.zeroed_shared(2 * words), turn: code.counter() };
        Self { halves, seen: [code.counter(), code.counter()] }
    }

    fn change(self, code: &mut Code, at: Value, difference: Binary) -> Value {
        let (now, [before, other]) = (code.load(Type::I32, at), self.seen.map(|it| code.get(it)));
        code.set(self.seen[0], other);
        code.set(self.seen[1], now);
        code.binary(difference, now, before)
    }
}

fn most_warps(code: &Code) -> u32 {
    code.function.block.map_or(BLOCK, |block| block.iter().product()).div_ceil(WARP)
}
