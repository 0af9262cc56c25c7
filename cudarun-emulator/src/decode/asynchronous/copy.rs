//! `cp.async`, `cp.async.bulk` and `cp.reduce.async.bulk`.

use cudarun_ptx::Operand;

use crate::decode::modifiers::Type;
use crate::decode::{DecodeError, Decoded, Decoder, lane, require};
use crate::float::Format;
use crate::memory::address::Space;
use crate::program::asynchronous::{
    Async, BulkCopy, Direction, Extent, MbarrierAction, Queue, ThreadCopy, Update,
};
use crate::program::formula::LaneFormula;
use crate::program::op::{Access, Propagation, Source};

/// Each reduction, with the types that it has in a tensor.
const REDUCTIONS: [(&str, &[&str]); 8] = [
    ("add", &["u32", "s32", "u64", "f16", "bf16", "f32", "f64"]),
    ("min", &["u32", "s32", "u64", "s64", "f16", "bf16"]),
    ("max", &["u32", "s32", "u64", "s64", "f16", "bf16"]),
    ("inc", &["u32"]),
    ("dec", &["u32"]),
    ("and", &["u32", "s32", "u64", "s64", "b32", "b64"]),
    ("or", &["u32", "s32", "u64", "s64", "b32", "b64"]),
    ("xor", &["u32", "s32", "u64", "s64", "b32", "b64"]),
];

impl<'a> Decoder<'_, 'a> {
    pub(in crate::decode) fn copy_async(&mut self) -> Decoded {
        require(self.take("async"))?;
        let queue = if self.take("bulk") { Queue::BulkStores } else { Queue::Copies };
        self.modifiers.retain(|name| !name.starts_with("L2::"));
        if self.take("commit_group") {
            self.emit_async(Async::Commit(queue))
        } else if self.take("wait_group") {
            self.take("read");
            self.emit_async(Async::Wait(queue, self.groups_left()?))
        } else if self.take("wait_all") {
            self.emit_async(Async::Commit(queue))?;
            self.emit_async(Async::Wait(queue, 0))
        } else if self.take("mbarrier") && self.take("arrive") && self.take("b64") {
            let ([address], space) = (self.exactly()?, self.space());
            let action = MbarrierAction::ArriveAfterCopies { counts: self.take("noinc") };
            let access = self.place_in(space, address)?;
            self.emit_async(Async::Mbarrier(access, action))
        } else if let Queue::BulkStores = queue {
            self.bulk_copy()
        } else {
            self.thread_copy()
        }
    }

    fn thread_copy(&mut self) -> Decoded {
        let [to, from, size, rest @ ..] = self.operands else { return Err(DecodeError::Form) };
        let size = match self.must_choose(&[("ca", true), ("cg", false)])? {
            true => self.literal(size, "4, 8 or 16 bytes", |size| matches!(size, 4 | 8 | 16))?,
            false => self.literal(size, "16 bytes, the only size of `.cg`", |size| size == 16)?,
        } as u64;
        require(self.take_any(&["shared", "shared::cta"]).is_some() && self.take("global"))?;
        let read = match rest {
            [] => Source::constant(size),
            [ignores] if self.is_predicate(ignores) => {
                self.verify_feature("a predicate for `cp.async`'s source", 80, 75)?;
                let ignores = [self.source(ignores, Type::PRED)?];
                let formula = lane(move |[ignores, ..]| if ignores & 1 == 0 { size } else { 0 });
                self.derive(32, &ignores, Propagation::Whole, formula)
            }
            [read @ Operand::Constant(_)] => {
                let range = 0..=size as i64;
                let read =
                    self.literal(read, "at most the copy's size", |it| range.contains(&it))?;
                Source::constant(read as u64)
            }
            [read] => {
                self.verify_operand("u32", read).and_then(|()| self.source(read, Type::U32))?
            }
            _ => return Err(DecodeError::Form),
        };
        let to = Access { size: size as u8, ..self.place_in(Space::Shared, to)? };
        let from = self.place_in(Space::Global, from)?;
        self.emit_async(Async::Copy(ThreadCopy { to, from, read }))
    }

    fn is_predicate(&self, operand: &Operand<'a>) -> bool {
        matches!(operand, Operand::Not(_))
            || self.register_type(operand).is_some_and(|register| register.1 == Type::PRED)
    }

    fn bulk_copy(&mut self) -> Decoded {
        require(
            !self.modifiers.iter().any(|it| it.starts_with("im2col") || it.starts_with("tile::")),
        )?;
        if self.take("prefetch") {
            self.modifiers.clear();
            return Ok(());
        }
        if !self.take("global") {
            return self.copy_between_blocks();
        }
        let window = self
            .must_choose(&[("shared::cta", Space::Shared), ("shared::cluster", Space::Cluster)])?;
        let mut multicast = None;
        if self.take("multicast::cluster") {
            let (mask, rest) = self.operands.split_last().ok_or(DecodeError::Form)?;
            (multicast, self.operands) = (Some(self.source(mask, Type::U32)?), rest);
        }
        let is_load = self.take("mbarrier::complete_tx::bytes");
        require(is_load || self.take("bulk_group"))?;
        let [to, from, rest @ ..] = self.operands else { return Err(DecodeError::Form) };
        let (shared, global) = if is_load { (to, from) } else { (from, to) };

        let (extent, space, rest) = if self.take("tensor") {
            self.take("tile");
            let rank = self.take_any(&["1d", "2d", "3d", "4d", "5d"]).ok_or(DecodeError::Form)? + 1;
            let corner = match global {
                Operand::Memory(parts) if parts.len() == 2 => self.coordinates(&parts[1])?,
                _ => Vec::new(),
            };
            if corner.len() != rank {
                let flaw =
                    format!("a `.{rank}d` copy needs `[map, {{..}}]` with {rank} coordinates");
                return Err(self.refuse(flaw));
            }
            (Extent::Box(corner), Space::Generic, rest)
        } else {
            let (bytes, rest) = rest.split_first().ok_or(DecodeError::Form)?;
            (Extent::Bytes(self.run_bytes(bytes)?), Space::Global, rest)
        };
        let direction = match rest {
            [mbarrier] if is_load => Direction::Load(self.place_in(window, mbarrier)?),
            [] if !is_load && self.take("reduce") => Direction::Reduce(self.updates()?),
            [] if !is_load => Direction::Store,
            _ => return Err(DecodeError::Form),
        };
        let (shared, global) = (self.place_in(window, shared)?, self.place_in(space, global)?);
        self.emit_async(Async::Bulk(BulkCopy { shared, global, extent, direction, multicast }))
    }

    /// The size of a bulk copy.
    pub(super) fn run_bytes(&mut self, bytes: &Operand<'a>) -> Decoded<Source> {
        if let Operand::Constant(_) = bytes {
            self.literal(bytes, "a multiple of 16 bytes", |bytes| bytes % 16 == 0)?;
        }
        self.source(bytes, Type::U32)
    }

    fn coordinates(&mut self, vector: &Operand<'a>) -> Decoded<Vec<Source>> {
        if let Operand::Vector(parts) = vector {
            parts.iter().try_for_each(|part| self.verify_operand("s32", part))?;
        }
        self.parts(vector, Type::S32)
    }

    fn updates(&mut self) -> Decoded<Vec<Update>> {
        let name = REDUCTIONS.map(|reduction| reduction.0);
        let (name, types) = REDUCTIONS[self.take_any(&name).ok_or(DecodeError::Form)?];
        let named = self.take_any(types).map(|index| &types[index..=index]);
        self.take("noftz");
        let update = |&spelling: &&'static str| {
            let ty = Type::parse(spelling).ok_or(DecodeError::Form)?;
            let formula = match ty.format() {
                None => crate::decode::atomic::integer_update(name, ty).1,
                Some(format) if name == "add" => self.float_update(name, ty, format)?,
                Some(format) => extreme(name, format),
            };
            Ok(Update { ty: spelling, size: ty.bits as usize / 8, formula })
        };
        named.unwrap_or(types).iter().map(update).collect()
    }
}

fn extreme(name: &str, format: Format) -> LaneFormula {
    let sign = if name == "min" { 1 } else { -1 };
    Box::new(move |[old, value, ..]| {
        let numbers = [old, value].into_iter().filter(|&it| !format.is_nan(it));
        numbers.min_by_key(|&it| sign * format.rank(it)).unwrap_or(format.nan())
    })
}
