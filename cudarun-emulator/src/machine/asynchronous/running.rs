//! The registers of a warp's running `wgmma`s, and those that need a `wgmma.fence`.
//!
//! PTX's registers are virtual, and the assembler gives both sides of a `mov` the same real one. So a `mov`
//! is no access. It passes on what is known of its source.

use crate::lanes::Lanes;
use crate::machine::Machine;
use crate::machine::diagnostic::{Fault, Step};
use crate::program::asynchronous::{Async, Product, WarpgroupAction};
use crate::program::op::{Compute, Op, Pc, Register, Source};

#[derive(Default)]
pub(in crate::machine) struct RunningRegisters {
    rows: Vec<RowState>,
    fences: u64,
    /// How many groups the warp has waited for.
    finished: u64,
    operands: (Vec<Source>, Vec<Register>),
}

#[derive(Clone, Copy, Default)]
struct RowState {
    owner: Option<Owner>,
    read: Touch,
    written: Touch,
}

/// The latest access: how many fences came before it, and where it was.
type Touch = (u64, Pc);

/// The latest product to use a register.
#[derive(Clone, Copy)]
struct Owner {
    group: u64,
    pc: Pc,
    /// The product's columns, if the register has a sum. Otherwise it has a part of A.
    columns: Option<usize>,
    /// Whether the register is only the destination of a `mov` from the product's.
    is_copy: bool,
}

impl RunningRegisters {
    pub fn fence(&mut self) {
        self.fences += 1;
    }

    pub fn finish(&mut self, groups: u64) {
        self.finished = self.finished.max(groups);
    }

    #[inline]
    fn row(&mut self, base: usize, register: Register) -> &mut RowState {
        let index = base + register.row as usize;
        if self.rows.len() <= index {
            self.rows.resize(index + 1, RowState::default());
        }
        let row = &mut self.rows[index];
        row.owner.take_if(|owner| owner.group < self.finished);
        row
    }

    /// `Err` has what the instruction does, and to whose register.
    fn touch(&mut self, op: &Op, base: usize, pc: Pc) -> Result<(), (&'static str, Owner)> {
        let (now, (mut reads, mut writes)) =
            ((self.fences, pc), std::mem::take(&mut self.operands));
        op.operands(&mut reads, &mut writes);
        for source in reads.drain(..) {
            let Source::Register(register) = source else { continue };
            let row = self.row(base, register);
            row.read = now;
            if let Some(owner) = row.owner.filter(|owner| owner.columns.is_some()) {
                return Err(("reads", owner));
            }
        }
        for register in writes.drain(..) {
            let row = self.row(base, register);
            row.written = now;
            if let Some(owner) = row.owner.take().filter(|owner| !owner.is_copy) {
                return Err(("writes", owner));
            }
        }
        self.operands = (reads, writes);
        Ok(())
    }

    /// `changes` tells whether the `mov` gives its destination another value.
    fn carry(
        &mut self,
        mov: &Compute,
        base: usize,
        changes: bool,
    ) -> Result<(), (&'static str, Owner)> {
        let mut from = RowState::default();
        for source in mov.from {
            let Source::Register(register) = source else { continue };
            let row = *self.row(base, register);
            from.owner = from.owner.or(row.owner.filter(|owner| owner.columns.is_some()));
            from.written = from.written.max(row.written);
        }
        let to = self.row(base, mov.to);
        let own = to.owner.filter(|owner| !owner.is_copy);
        to.written = from.written;
        to.owner = match (from.owner, own) {
            (Some(owner), _) => Some(Owner { is_copy: own.is_none(), ..owner }),
            (None, Some(own)) if changes => return Err(("writes", own)),
            (None, own) => own,
        };
        Ok(())
    }
}

impl Machine<'_> {
    /// Checks the instruction that is about to run.
    #[inline(never)]
    pub(in crate::machine) fn check_running(&mut self, op: &Op, lanes: Lanes) -> Step {
        let is_product = matches!(op, Op::Async(op)
            if matches!(**op, Async::Warpgroup(WarpgroupAction::Multiply(_))));
        if is_product || lanes.is_empty() || !self.checks_values() {
            return Ok(());
        }
        let Some(mut running) = self.registers.running.take() else { return Ok(()) };
        let base = self.registers.base;
        let outcome = match op {
            Op::Compute(mov) if mov.is_move => {
                let changes = running.row(base, mov.to).owner.is_some() && {
                    let (to, from) = (Source::Register(mov.to), self.read(mov.from[0]));
                    let old = self.read(to);
                    lanes.into_iter().any(|lane| (old[lane] ^ from[lane]) & to.mask() != 0)
                };
                running.carry(mov, base, changes)
            }
            _ => running.touch(op, base, self.pc),
        };
        self.registers.running = Some(running);
        outcome.map_err(|(verb, owner)| self.in_use(lanes, verb, owner))
    }

    /// Gives a product its registers, until the warp has waited for group number `group`.
    pub(super) fn start_running(&mut self, product: &Product, group: u64) -> Step {
        let (base, is_checked) = (self.registers.base, self.checks_values());
        let Some(mut running) = self.registers.running.take().filter(|_| is_checked) else {
            return Ok(());
        };
        let unfenced = |note: &str| {
            let action = "starts a `wgmma`, with no `wgmma.fence` before it".into();
            let advice = "Run `wgmma.fence` before the first `wgmma`, and between any other access to \
                          a register and a `wgmma` that uses it";
            Fault::new("missing wgmma.fence", Lanes::ALL, action, advice).with_note(note)
        };
        let fences = running.fences;
        if fences == 0 {
            return Err(unfenced(""));
        }
        let factors = product.a.registers().iter().filter_map(|source| match *source {
            Source::Register(register) => Some((register, None)),
            Source::Constant(_) => None,
        });
        let sums = product.sums.iter().map(|&register| (register, Some(product.columns)));
        for (register, columns) in factors.chain(sums) {
            let row = running.row(base, register);
            // Products of one shape may follow each other on the same sums.
            if let Some(owner) = row.owner.filter(|owner| owner.columns != columns) {
                return Err(self.in_use(Lanes::ALL, "starts another product on", owner));
            }
            let touches = [("written", row.written), ("read", row.read)];
            let touches = &touches[..1 + usize::from(columns.is_some())];
            if let Some((verb, (_, pc))) = touches.iter().find(|touch| touch.1.0 == fences) {
                let place = self.launch.place(*pc);
                return Err(unfenced(&format!(
                    "\n  since the last fence, one of its registers was {verb}\n    at {place}"
                )));
            }
            row.owner = Some(Owner { group, pc: self.pc, columns, is_copy: false });
        }
        self.registers.running = Some(running);
        Ok(())
    }

    #[cold]
    fn in_use(&self, lanes: Lanes, verb: &str, owner: Owner) -> Fault {
        let role = if owner.columns.is_some() { "a sum" } else { "a factor" };
        let action = format!("{verb} a register that holds {role} of a running `wgmma`");
        let advice = "First run `wgmma.commit_group`, and a `wgmma.wait_group` that leaves only later \
                      groups running";
        Fault::new("use of a running wgmma's register", lanes, action, advice)
            .with_note(&format!("\n  that was started\n    at {}", self.launch.place(owner.pc)))
    }
}
