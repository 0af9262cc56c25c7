//! Gathers a whole warp at a matrix instruction, and moves matrices between its lanes and memory.

use super::Machine;
use super::diagnostic::{Fault, Step};
use super::divergence::{Path, State};
use super::registers::LOW;
use crate::lanes::{Lanes, WARP, low_bits};
use crate::memory::address::Space;
use crate::program::matrix::{Matrix, Rows, Stored};
use crate::program::op::{Access, Op, Register, Source};
use crate::sanitizer::Undef;

const PARTIAL: &str = "matrix instruction without a whole warp";
const GATHER: &str = "Have all 32 lanes of the warp come to the same instruction: move it out of the \
                      branches, let none return before it, and make the block a multiple of 32";

/// A lane, and the number of a 16-bit half among some of its registers.
type Half = (usize, usize);

/// Where an element of the 8 by 8 matrix in a register is.
fn in_fragment(register: usize, row: usize, column: usize) -> Half {
    (row * 4 + column / 2, register * 2 + column % 2)
}

/// The register, the row and the column that a half is for. It undoes [`in_fragment`].
fn of_fragment((lane, half): Half) -> [usize; 3] {
    [half / 2, lane / 4, lane % 4 * 2 + half % 2]
}

impl Machine<'_> {
    /// Makes some of a warp wait for the rest. Once all have come, they run the instruction again.
    pub(super) fn reach_matrix(&mut self, lanes: Lanes) -> Step {
        if self.paths.alive != Lanes::ALL {
            let absent = (Lanes::ALL - self.paths.alive).0;
            let action = format!("comes to it, and the lanes {absent:#010x} are not running");
            return Err(Fault::new(PARTIAL, lanes, action, GATHER));
        }
        self.refuse_to_leave(lanes, "comes to one, while its warp waits at another", &|path| {
            path.pc != self.pc || !path.frame.matches(&self.frame)
        })?;
        let state = State::AtCollective { members: Lanes::ALL };
        self.park(self.pc, lanes, state);
        self.paths.resume(0, |path| path.lanes == Lanes::ALL);
        Ok(())
    }

    /// Reports `lanes` if a path that `is_left` picks waits for them at a matrix instruction.
    pub(super) fn refuse_to_leave(
        &self,
        lanes: Lanes,
        action: &str,
        is_left: &dyn Fn(&Path) -> bool,
    ) -> Step {
        let waits = |path: &&Path| {
            matches!(path.state, State::AtCollective { .. })
                && matches!(self.launch.code().instructions[path.pc as usize].op, Op::Matrix(_))
                && is_left(path)
        };
        let Some(waiting) = self.paths.all.iter().find(waits) else { return Ok(()) };
        let mut note = String::new();
        self.launch.list_waiting(&mut note, self.block, self.warp, waiting);
        Err(Fault::new(PARTIAL, lanes, action.into(), GATHER).with_note(&note))
    }

    /// Runs it for the whole warp. The lanes meet on both sides of an access.
    #[inline(never)]
    pub(super) fn matrix(&mut self, matrix: &Matrix) -> Step {
        match matrix {
            Matrix::Product(product) => return self.multiply(product),
            &Matrix::Transpose(to, from) => self.deal(&[from], &[to], |half| {
                let [_, row, column] = of_fragment(half);
                in_fragment(0, column, row)
            }),
            Matrix::Load(rows @ Rows { access, words, is_transposed }, to) => {
                let lanes = self.row_owners(rows, to.len())?;
                self.load(access, words, lanes)?;
                self.deal(&words.map(Source::Register), to, |half| {
                    let [matrix, row, column] = of_fragment(half);
                    if *is_transposed {
                        (matrix * 8 + column, row)
                    } else {
                        (matrix * 8 + row, column)
                    }
                });
            }
            Matrix::Store(rows @ Rows { access, words, is_transposed }, from) => {
                let lanes = self.row_owners(rows, from.len())?;
                self.deal(from, words, |(lane, column)| {
                    let (matrix, row) = (lane / 8 % from.len(), lane % 8);
                    let (row, column) = if *is_transposed { (column, row) } else { (row, column) };
                    in_fragment(matrix, row, column)
                });
                self.store(access, &words.map(Source::Register), lanes)?;
            }
            Matrix::Begin(stored) => self.check_stored(stored)?,
            Matrix::End => {}
        }
        self.meet_warp();
        Ok(())
    }

    fn meet_warp(&mut self) {
        if let Some(happens_before) = &mut self.happens_before {
            happens_before.meet(Lanes::ALL, true);
        }
    }

    /// The lanes that give the addresses of the rows of `count` matrices.
    fn row_owners(&mut self, Rows { access, .. }: &Rows, count: usize) -> Step<Lanes> {
        self.meet_warp();
        let lanes = Lanes::first(8 * count);
        if access.space == Space::Generic {
            self.require_value(access.base, lanes, "an address")?;
            let advice = "Only shared memory can hold the rows of `ldmatrix` and `stmatrix`";
            self.check_matrix_space(access, lanes, &[Space::Shared], advice)?;
        }
        Ok(lanes)
    }

    fn matrix_address(&self, access: &Access, lane: usize) -> u64 {
        (self.registers.value(access.base, lane) & access.base.mask())
            .wrapping_add_signed(access.offset)
    }

    fn check_matrix_space(
        &self,
        access: &Access,
        lanes: Lanes,
        spaces: &[Space],
        advice: &str,
    ) -> Step {
        let is_elsewhere =
            |&lane: &usize| !spaces.contains(&Space::of(self.matrix_address(access, lane)));
        let Some(lane) = lanes.into_iter().find(is_elsewhere) else { return Ok(()) };
        let address = self.matrix_address(access, lane);
        let action = format!("has a matrix at {address:#x}, {}", self.launch.whereabouts(address));
        Err(Fault::new("access in the wrong space", Lanes::only(lane), action, advice))
    }

    fn check_stored(&self, &Stored { ref access, stride, bits, alignment }: &Stored) -> Step {
        for (operand, what) in [(access.base, "an address"), (stride, "a stride")] {
            if let [_, (_, lanes), ..] = self.groups(operand, Lanes::ALL, what)?[..] {
                let action =
                    format!("gives `wmma` {what} that is not that of its warp's first lane");
                let advice = "Give all the lanes of a warp the same pointer and the same stride";
                return Err(Fault::new("divergent matrix operand", lanes, action, advice));
            }
        }
        if access.space == Space::Generic {
            let advice = "Only global and shared memory can hold a matrix for `wmma`";
            self.check_matrix_space(
                access,
                Lanes::only(0),
                &[Space::Global, Space::Shared],
                advice,
            )?;
        }
        let (address, stride) =
            (self.matrix_address(access, 0), self.registers.value(stride, 0) & low_bits(32));
        if address.is_multiple_of(alignment)
            && (stride * u64::from(bits)).is_multiple_of(alignment * 8)
        {
            return Ok(());
        }
        let action =
            format!("gives `wmma` the address {address:#x} and a stride of {stride} elements");
        let advice = format!("Keep the address and the stride multiples of {alignment} bytes");
        Err(Fault::new("misaligned matrix", Lanes::ALL, action, &advice))
    }

    /// Sets each half of `to` from the half of `from` that `source` names.
    fn deal(&mut self, from: &[Source], to: &[Register], source: impl Fn(Half) -> Half) {
        let (mut rows, mut undefs) = ([[0; WARP]; 4], Vec::new());
        rows.iter_mut().zip(from).for_each(|(row, &from)| *row = self.read(from));
        if from.iter().any(|&from| self.registers.first_undef(from, Lanes::ALL).is_some()) {
            let undef = |at: usize| self.registers.undef(from[at / WARP], at % WARP);
            undefs.extend((0..from.len() * WARP).map(undef));
        }
        let part = |word: u64, half: usize| word >> (half % 2 * 16) & 0xFFFF;
        for (register, &to) in to.iter().enumerate() {
            let sources = |lane| [source((lane, register * 2)), source((lane, register * 2 + 1))];
            for (lane, value) in self.registers.result()[LOW].0.iter_mut().enumerate() {
                let [(a, low), (b, high)] = sources(lane);
                *value = (part(rows[low / 2][a], low) | part(rows[high / 2][b], high) << 16) as u32;
            }
            self.registers.commit(to, Lanes::ALL, false);
            for lane in if undefs.is_empty() { Lanes::NONE } else { Lanes::ALL } {
                let mut merged = Undef::default();
                for ((other, half), shift) in sources(lane).into_iter().zip([0, 16]) {
                    if let Some(Undef { bits, origin }) = undefs[half / 2 * WARP + other]
                        && part(bits, half) != 0
                    {
                        merged = Undef { bits: merged.bits | part(bits, half) << shift, origin };
                    }
                }
                self.registers.mark_undef(to, Lanes::only(lane), merged);
            }
        }
    }
}
