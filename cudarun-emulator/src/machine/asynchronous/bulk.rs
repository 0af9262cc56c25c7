//! Bulk copies, of a run of bytes or of a tensor's box.

use std::rc::Rc;

use super::transfer::{CHUNK, Way, Word, swizzle};
use crate::lanes::Lanes;
use crate::machine::Machine;
use crate::machine::access_fault::LaneAccess;
use crate::machine::diagnostic::{Fault, Step};
use crate::memory::address::Space;
use crate::program::asynchronous::{BulkCopy, Direction, Extent, Queue};
use crate::program::op::Source;
use crate::sanitizer::{AccessKind, Completion, Engine};
use crate::tensor_map::{self, Row, TensorMap};

/// What a copy moves: rows of one length, which lie one after another in shared memory.
struct Plan {
    rows: Vec<Row>,
    row_bytes: usize,
    map: Option<TensorMap>,
}

impl Machine<'_> {
    pub(super) fn bulk(&mut self, copy: &BulkCopy, lane: usize) -> Step {
        let (global, shared) =
            (self.address(&copy.global, lane)?, self.address(&copy.shared, lane)?);
        let Plan { rows, row_bytes, map } = match &copy.extent {
            Extent::Bytes(bytes) => self.plan_run(global, *bytes, lane)?,
            Extent::Box(corner) => self.plan_box(global, corner, &copy.direction, lane)?,
        };
        self.aligned(shared, if map.is_some() { 128 } else { 16 }, "a bulk copy", lane)?;
        let way = match &copy.direction {
            Direction::Load(_) => Way::Read,
            Direction::Store => Way::Write,
            Direction::Reduce(updates) => {
                let ty = map.as_ref().map(TensorMap::ty);
                let update = updates.iter().find(|update| ty.is_none_or(|ty| ty == update.ty));
                let update = update.ok_or_else(|| {
                    let action = format!("reduces a tensor of `{}`", ty.unwrap_or_default());
                    bad_copy(lane, action, "Use an operation that the tensor's type has")
                })?;
                Way::Update(update, map.as_ref().is_some_and(TensorMap::flushes))
            }
        };
        let completion = match way {
            Way::Read => Completion::new(Engine::BulkLoad),
            _ => {
                let operation = self.operation(Engine::BulkStore, lane);
                self.asynchronous.groups(operation.thread, Queue::BulkStores).start(operation)
            }
        };
        let mut transfer = self.transfer(lane, copy.shared.site, Rc::clone(&completion));

        let span = map.as_ref().map_or(CHUNK, TensorMap::span);
        let mut words: Vec<Word> = vec![(0, 0); row_bytes / 4];
        for (index, row) in rows.iter().enumerate() {
            let start = shared + (index * row_bytes.max(span)) as u64;
            let place = |chunk: usize| swizzle(start + (chunk * CHUNK) as u64, span as u64, 0);
            if let Way::Read = way {
                words.fill((map.as_ref().map_or(0, TensorMap::fill), 0));
            } else {
                for (chunk, words) in words.chunks_mut(CHUNK / 4).enumerate() {
                    self.read_shared(&mut transfer, place(chunk), words)?;
                }
            }
            // A store stops only at the end of the chunk that has the tensor's edge, as an H100's does.
            let bytes =
                if let Way::Read = way { row.bytes } else { row.bytes.next_multiple_of(CHUNK) };
            if bytes > 0 {
                let inside = &mut words[row.skipped / 4..][..bytes.div_ceil(4)];
                self.move_global(&transfer, (row.address, bytes), inside, way)?;
                if let (Way::Read, Some(map)) = (way, &map) {
                    inside.iter_mut().for_each(|word| word.0 = map.loaded(word.0));
                }
            }
            if let Way::Read = way {
                for (chunk, words) in words.chunks(CHUNK / 4).enumerate() {
                    self.write_shared(&mut transfer, place(chunk), words)?;
                }
            }
        }
        match &copy.direction {
            Direction::Load(mbarrier) => {
                self.deliver(mbarrier, lane, rows.len() * row_bytes, &[&completion])
            }
            _ => Ok(()),
        }
    }

    fn plan_run(&self, address: u64, bytes: Source, lane: usize) -> Step<Plan> {
        let bytes = self.run_bytes(address, bytes, lane)?;
        Ok(Plan { rows: vec![Row { address, skipped: 0, bytes }], row_bytes: bytes, map: None })
    }

    /// Checks the size of a run, and the address of one of its ends.
    pub(super) fn run_bytes(&self, address: u64, bytes: Source, lane: usize) -> Step<usize> {
        let bytes = self.operand(bytes, lane)? as usize;
        if !bytes.is_multiple_of(CHUNK) || bytes > self.memory.shared.region.len() {
            let advice = "Copy a multiple of 16 bytes, which the block's shared memory can hold";
            return Err(bad_copy(lane, format!("asks for a bulk copy of {bytes} bytes"), advice));
        }
        self.aligned(address, CHUNK as u64, "a bulk copy", lane).map(|_| bytes)
    }

    fn plan_box(
        &mut self,
        address: u64,
        corner: &[Source],
        direction: &Direction,
        lane: usize,
    ) -> Step<Plan> {
        let map = self.tensor_map(address, lane)?;
        let corner = corner.iter().map(|&from| Ok(self.operand(from, lane)? as i32));
        let corner = corner.collect::<Step<Vec<_>>>()?;
        let advice = if corner.len() != map.rank() {
            format!("Give as many coordinates as the map has dimensions, which is {}", map.rank())
        } else if i64::from(corner[0]) * map.element_bytes() as i64 % CHUNK as i64 != 0 {
            let elements = CHUNK / map.element_bytes();
            format!(
                "Keep the first coordinate a multiple of 16 bytes, which is {elements} elements"
            )
        } else if !matches!(direction, Direction::Load(_)) && corner.iter().any(|&at| at < 0) {
            "Only a load may start at a negative coordinate".into()
        } else if map.box_bytes() > self.memory.shared.region.len() as u64 {
            format!(
                "Its box has {} bytes. Use one that the block's shared memory can hold",
                map.box_bytes()
            )
        } else {
            return Ok(Plan {
                rows: map.rows(&corner),
                row_bytes: map.row_bytes(),
                map: Some(map),
            });
        };
        Err(bad_copy(lane, format!("copies the box at {corner:?} of a tensor"), &advice))
    }

    fn tensor_map(&mut self, address: u64, lane: usize) -> Step<TensorMap> {
        let (launch, mut bytes) = (self.launch, [0; tensor_map::BYTES]);
        let bad = |flaw: &str, advice| {
            let place = launch.whereabouts(address);
            let action = format!("takes {address:#x}, {place}, for a tensor map, {flaw}");
            Fault::new("bad tensor map", Lanes::only(lane), action, advice)
        };
        if matches!(Space::of(address), Space::Shared | Space::Local) {
            let advice = "Keep the map in global or constant memory, or in a `__grid_constant__` \
                          parameter, and do not copy it";
            return Err(bad("which cannot be there", advice));
        }
        self.aligned(address, 64, "a tensor map", lane)?;
        let access =
            LaneAccess { lane, access_kind: AccessKind::Read, address, bytes: bytes.len() as u64 };
        let object = self.memory.holding(address, access.bytes, 0);
        let object = object.ok_or_else(|| launch.out_of_bounds(access, 0))?;
        object.region.read(object.offset(address, 0), &mut bytes);
        TensorMap::decode(&bytes).ok_or_else(|| {
            bad("and it is none", "Pass a map that was made for this device, with no change")
        })
    }
}

fn bad_copy(lane: usize, action: String, advice: &str) -> Fault {
    Fault::new("bad copy", Lanes::only(lane), action, advice)
}
