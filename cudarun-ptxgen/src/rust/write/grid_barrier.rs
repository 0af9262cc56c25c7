//! The barrier over a whole grid, which waits for no thread that has ended.
//!
//! The driver gives a cooperative launch one word, which CUDA's own barrier uses too. Its low 31 bits start as zeros,
//! and must be left so. Here they count the blocks that have arrived and those that have ended. The block that
//! completes the sum clears the arrivals and flips the top bit, which the others wait for.
//!
//! One thread speaks for a block. Shared memory counts the block's threads that have ended, so that the last of them
//! can say so. Until one has, thread 0 speaks. After that, the first to claim the round does.

use super::Writer;
use crate::rust::ir::{Label, Type};

/// The count of threads that have ended, and then the last round that was claimed.
const STATE: &str = "cudarun_grid_state";
/// How many barriers this thread has come to.
const ROUND: &str = "%grid_round";

/// No device holds so many blocks at once.
const COUNT_BITS: u32 = 15;
const COUNT_MASK: u32 = (1 << COUNT_BITS) - 1;
const ARRIVAL: u32 = 1;
const DEPARTURE: u32 = 1 << COUNT_BITS;
const PHASE: u32 = 1 << 31;

impl Writer<'_> {
    /// The start of the kernel.
    pub fn open_grid(&mut self) {
        if !self.syncs_grid {
            return;
        }
        let ((rank, _), is_first) = (self.rank(), self.temporary(Type::Bool));
        put!(self, ".shared .align 8 .b32 {STATE}[2]");
        put!(self, ".reg .b32 {ROUND}");
        put!(self, "mov.b32 {ROUND}, 0");
        put!(self, "setp.eq.u32 {is_first}, {rank}, 0");
        put!(self, "@{is_first} st.shared.v2.b32 [{STATE}], {{0, 0}}");
        self.put("bar.sync 0");
    }

    /// No thread ends between the block's two barriers, so all read the same count.
    pub fn grid_barrier(&mut self) {
        let ([speak, elect, done], (rank, _)) = ([(); 3].map(|()| self.new_label()), self.rank());
        let [seen, test] = [Type::I32, Type::Bool].map(|ty| self.temporary(ty));
        self.put("barrier.sync 0");
        put!(self, "add.u32 {ROUND}, {ROUND}, 1");
        put!(self, "ld.relaxed.cta.shared.u32 {seen}, [{STATE}]");
        put!(self, "setp.ne.u32 {test}, {seen}, 0");
        put!(self, "@{test} bra ${elect}");
        put!(self, "setp.ne.u32 {test}, {rank}, 0");
        put!(self, "@{test} bra ${done}");
        self.out_of_line(elect, |writer| {
            put!(writer, "atom.relaxed.cta.shared.exch.b32 {seen}, [{STATE}+4], {ROUND}");
            put!(writer, "setp.eq.u32 {test}, {seen}, {ROUND}");
            put!(writer, "@{test} bra ${done}");
            // What the ended threads wrote is published with the rest.
            put!(writer, "ld.acquire.cta.shared.u32 {seen}, [{STATE}]");
            put!(writer, "bra ${speak}");
        });
        self.place(speak);
        let wait = self.new_label();
        let (at, counted) = self.count_block(ARRIVAL, wait);
        self.place(wait);
        put!(self, "ld.acquire.gpu.u32 {seen}, {at}");
        put!(self, "xor.b32 {seen}, {seen}, {counted}");
        put!(self, "setp.ge.s32 {test}, {seen}, 0");
        put!(self, "@{test} bra ${wait}");
        self.place(done);
        self.put("barrier.sync 0");
    }

    /// Comes before each end of a thread.
    pub fn leave_grid(&mut self) {
        if !self.syncs_grid {
            return;
        }
        let (done, (_, threads)) = (self.new_label(), self.rank());
        let [ended, remain] = [Type::I32, Type::Bool].map(|ty| self.temporary(ty));
        put!(self, "atom.acq_rel.cta.shared.add.u32 {ended}, [{STATE}], 1");
        put!(self, "add.u32 {ended}, {ended}, 1");
        put!(self, "setp.ne.u32 {remain}, {ended}, {threads}");
        put!(self, "@{remain} bra ${done}");
        self.count_block(DEPARTURE, done);
        self.place(done);
    }

    /// Adds `step` to the word, and opens the barrier if no block is missing now. Otherwise it goes to `next`. It gives
    /// the word's address, and a register with its value after the step.
    fn count_block(&mut self, step: u32, next: Label) -> (String, String) {
        let [low, high, word, arrived, ended, blocks] = [(); 6].map(|()| self.temporary(Type::I32));
        let [base, test] = [Type::I64, Type::Bool].map(|ty| self.temporary(ty));
        put!(self, "mov.u32 {high}, %envreg1");
        put!(self, "mov.u32 {low}, %envreg2");
        put!(self, "mov.b64 {base}, {{{low}, {high}}}");
        let at = format!("[{base}+4]");
        put!(self, "atom.release.gpu.add.u32 {word}, {at}, {step}");
        put!(self, "add.u32 {word}, {word}, {step}");
        put!(self, "and.b32 {arrived}, {word}, {COUNT_MASK}");
        put!(self, "bfe.u32 {ended}, {word}, {COUNT_BITS}, {COUNT_BITS}");
        put!(self, "add.u32 {ended}, {ended}, {arrived}");
        put!(self, "mov.u32 {blocks}, %nctaid.x");
        for axis in ["y", "z"] {
            put!(self, "mov.u32 {low}, %nctaid.{axis}");
            put!(self, "mul.lo.u32 {blocks}, {blocks}, {low}");
        }
        put!(self, "setp.ne.u32 {test}, {ended}, {blocks}");
        put!(self, "@{test} bra ${next}");
        put!(self, "sub.u32 {low}, {PHASE}, {arrived}");
        if step == DEPARTURE {
            // With none waiting, this is the grid's last block, and it clears the count.
            put!(self, "setp.eq.u32 {test}, {arrived}, 0");
            put!(self, "@{test} mul.lo.s32 {low}, {blocks}, -{DEPARTURE}");
        }
        put!(self, "red.relaxed.gpu.add.u32 {at}, {low}");
        (at, word.to_string())
    }
}
