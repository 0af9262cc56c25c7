//! The code that zeroes shared memory.

use super::Writer;
use super::operand::{Operand, Register};
use crate::rust::ir::{Kind, Region, Storage, Type};

/// A predicate that is true until the thread's first barrier.
const IS_OPENING: &str = "%is_opening";
/// Its value at the check that has failed. It is mostly a constant, and the assembler then drops the other.
const WAS_OPENING: &str = "%was_opening";
/// The most stores to one object that a thread makes with no loop.
const MAX_UNROLLED: u64 = 8;

/// Where the code that is being written stands to the thread's first barrier.
#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    Before,
    Either,
    After,
}

impl Phase {
    /// The phase of what may or may not follow all of `region`.
    pub fn beside(self, region: &Region) -> Self {
        if self == Self::Before && region.has(Kind::is_barrier) { Self::Either } else { self }
    }
}

impl Writer<'_> {
    /// The start of the kernel. All the block's threads take part, as none can have ended yet.
    pub fn zero_shared(&mut self) {
        let zeroing = self.zeroing;
        if !zeroing.on_panic.is_empty() {
            put!(self, ".reg .pred {IS_OPENING}, {WAS_OPENING}");
            put!(self, "mov.pred {IS_OPENING}, 1");
            self.phase = Some(Phase::Before);
        }
        if zeroing.objects.is_empty() {
            return;
        }
        let (rank, threads) = self.rank();
        for &index in &zeroing.objects {
            let (object, start) = (&self.function.objects[index], self.temporary(Type::I32));
            put!(self, "mov.u32 {start}, {}", self.object_name(index));
            let width = object.align.clamp(1, 16);
            if object.storage == Storage::Shared {
                self.zero(start, Operand::Literal(Type::I32, object.size), width, (rank, threads));
                continue;
            }
            let (size, whole) = (self.temporary(Type::I32), self.temporary(Type::I32));
            put!(self, "mov.u32 {size}, %dynamic_smem_size");
            put!(self, "and.b32 {whole}, {size}, -{width}");
            self.zero(start, Operand::Register(whole), width, (rank, threads));
            put!(self, "add.u32 {start}, {start}, {whole}");
            put!(self, "sub.u32 {size}, {size}, {whole}");
            self.zero(start, Operand::Register(size), 1, (rank, threads));
        }
        if zeroing.needs_barrier {
            self.put("bar.sync 0");
        }
    }

    /// The thread's number in its block, and how many threads that has.
    pub fn rank(&mut self) -> (Register, Operand) {
        let [rank, threads, place, size] = [(); 4].map(|()| self.temporary(Type::I32));
        put!(self, "mov.u32 {rank}, 0");
        put!(self, "mov.u32 {threads}, 1");
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            match self.function.block {
                Some(block) if block[axis] == 1 => continue,
                Some(block) => put!(self, "mov.u32 {size}, {}", block[axis]),
                None => put!(self, "mov.u32 {size}, %ntid.{name}"),
            }
            put!(self, "mov.u32 {place}, %tid.{name}");
            put!(self, "mad.lo.u32 {rank}, {place}, {threads}, {rank}");
            put!(self, "mul.lo.u32 {threads}, {threads}, {size}");
        }
        let declared = self.function.block.map(|block| block.iter().product::<u32>().into());
        (
            rank,
            declared.map_or(Operand::Register(threads), |count| Operand::Literal(Type::I32, count)),
        )
    }

    /// Has the threads take turns to zero `width` bytes each, of `size` from `start` on.
    fn zero(
        &mut self,
        start: Register,
        size: Operand,
        width: u64,
        (rank, threads): (Register, Operand),
    ) {
        let [offset, at, is_inside] =
            [Type::I32, Type::I32, Type::Bool].map(|ty| self.temporary(ty));
        let store = |writer: &mut Self| {
            put!(writer, "setp.lt.u32 {is_inside}, {offset}, {size}");
            put!(writer, "add.u32 {at}, {start}, {offset}");
            match width {
                16 => put!(writer, "@{is_inside} st.shared.v4.b32 [{at}], {{0, 0, 0, 0}}"),
                _ => put!(writer, "@{is_inside} st.shared.b{} [{at}], 0", 8 * width),
            }
            put!(writer, "mad.lo.u32 {offset}, {threads}, {width}, {offset}");
        };
        put!(self, "mul.lo.u32 {offset}, {rank}, {width}");
        if let (Operand::Literal(_, size), Operand::Literal(_, threads)) = (size, threads)
            && let rounds @ ..=MAX_UNROLLED = size.div_ceil(threads * width)
        {
            return (0..rounds).for_each(|_| store(self));
        }
        let again = self.new_label();
        self.place(again);
        self.put(".pragma \"nounroll\"");
        store(self);
        put!(self, "setp.lt.u32 {is_inside}, {offset}, {size}");
        put!(self, "@{is_inside} bra ${again}");
    }

    /// It follows each barrier.
    pub fn end_opening(&mut self) {
        if let Some(Phase::Before | Phase::Either) = self.phase {
            put!(self, "mov.pred {IS_OPENING}, 0");
            self.phase = Some(Phase::After);
        }
    }

    /// It is part of each failed check.
    pub fn note_phase(&mut self) {
        let Some(phase) = self.phase else { return };
        let value = match phase {
            Phase::Before => "1",
            Phase::Either => IS_OPENING,
            Phase::After => "0",
        };
        put!(self, "mov.pred {WAS_OPENING}, {value}");
    }

    /// What a thread that panics does for the others, which may read shared memory after it has ended.
    pub fn zero_on_panic(&mut self) {
        let zeroing = self.zeroing;
        if !zeroing.on_panic.is_empty() {
            let done = self.new_label();
            put!(self, "@!{WAS_OPENING} bra ${done}");
            let mut objects: Vec<_> =
                zeroing.on_panic.iter().flatten().map(|span| span.object).collect();
            objects.sort_unstable();
            objects.dedup();
            let rank = self.rank().0;
            objects.into_iter().for_each(|object| self.zero_own_spans(object, rank));
            self.place(done);
        }
        // Ending does not publish a thread's writes, as a barrier would.
        if !zeroing.on_panic.is_empty() || !zeroing.objects.is_empty() && !zeroing.needs_barrier {
            self.put("membar.cta");
        }
    }

    /// A table has a row for each thread, with the start and the end of each of its spans, and then an empty one.
    fn zero_own_spans(&mut self, object: usize, rank: Register) {
        let rows = self.zeroing.on_panic.iter().map(|spans| {
            spans
                .iter()
                .filter(|span| span.object == object)
                .flat_map(|span| [span.start, span.end])
                .collect()
        });
        let mut rows: Vec<Vec<u32>> = rows.collect();
        let length = rows.iter().map(Vec::len).max().unwrap_or(0) + 2;
        rows.iter_mut().for_each(|row| row.resize(length, 0));
        let numbers: Vec<_> = rows.iter().flatten().map(u32::to_string).collect();
        let name = self.object_name(object);
        self.tables += &format!(
            ".global .align 2 .u16 {name}_spans[{}] = {{{}}};\n",
            numbers.len(),
            numbers.join(",")
        );

        let [row, base, at, end, goes_on] =
            [Type::I64, Type::I32, Type::I32, Type::I32, Type::Bool].map(|ty| self.temporary(ty));
        let [span, byte, done] = [(); 3].map(|()| self.new_label());
        put!(self, "mov.u32 {base}, {name}");
        put!(self, "mov.u64 {row}, {name}_spans");
        put!(self, "mad.wide.u32 {row}, {rank}, {}, {row}", 2 * length);
        self.place(span);
        put!(self, "ld.global.u16 {at}, [{row}]");
        put!(self, "ld.global.u16 {end}, [{row}+2]");
        put!(self, "setp.lt.u32 {goes_on}, {at}, {end}");
        put!(self, "@!{goes_on} bra ${done}");
        put!(self, "add.u32 {at}, {at}, {base}");
        put!(self, "add.u32 {end}, {end}, {base}");
        self.place(byte);
        self.put(".pragma \"nounroll\"");
        put!(self, "st.shared.b8 [{at}], 0");
        put!(self, "add.u32 {at}, {at}, 1");
        put!(self, "setp.lt.u32 {goes_on}, {at}, {end}");
        put!(self, "@{goes_on} bra ${byte}");
        put!(self, "add.u64 {row}, {row}, 4");
        put!(self, "bra ${span}");
        self.place(done);
    }
}
