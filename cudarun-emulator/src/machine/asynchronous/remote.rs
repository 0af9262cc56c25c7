//! What an asynchronous instruction does in another block of the cluster.

use std::rc::Rc;

use super::transfer::{CHUNK, Word, get};
use crate::lanes::Lanes;
use crate::machine::Machine;
use crate::machine::diagnostic::{Fault, Step};
use crate::memory::address::Space;
use crate::program::asynchronous::{BulkCopy, Direction, Payload, RemoteStore, Update};
use crate::program::op::{Access, Source};
use crate::sanitizer::{Completion, Engine};

impl Machine<'_> {
    /// Makes a bulk copy in each block that it is for.
    pub(super) fn cast_bulk(&mut self, copy: &BulkCopy, lane: usize) -> Step {
        let Direction::Load(mbarrier) = &copy.direction else { return self.bulk(copy, lane) };
        let address = self.address(&copy.shared, lane)?;
        let ranks = match copy.multicast {
            Some(mask) => Lanes(self.operand(mask, lane)? & 0xFFFF),
            None => Lanes::only(self.common_rank(address, mbarrier, lane)? as usize),
        };
        ranks.into_iter().try_for_each(|rank| {
            self.at_block(rank as u32, (lane, address), |there| there.bulk(copy, lane))
        })
    }

    /// The block that has both a copy's destination and its mbarrier.
    fn common_rank(&self, address: u64, mbarrier: &Access, lane: usize) -> Step<u32> {
        let (rank, mbarrier) = (self.memory.rank_of(address), self.address(mbarrier, lane)?);
        if rank == self.memory.rank_of(mbarrier) {
            return Ok(rank);
        }
        let action = format!(
            "copies to {address:#x}, and has its mbarrier in another block, at {mbarrier:#x}"
        );
        Err(Fault::new(
            "bad copy",
            Lanes::only(lane),
            action,
            "Map both addresses to the same rank",
        ))
    }

    pub(super) fn store_remotely(&mut self, store: &RemoteStore, lane: usize) -> Step {
        let RemoteStore { to, mbarrier, payload, update } = store;
        let address = self.address(to, lane)?;
        if Space::of(address) != Space::Shared {
            let action =
                format!("sends data to {address:#x}, {}", self.launch.whereabouts(address));
            let advice = "Send it to the shared memory of a block of the cluster";
            return Err(Fault::new("access in the wrong space", Lanes::only(lane), action, advice));
        }
        let (mut words, reading, engine) = match payload {
            Payload::Values(values) => {
                (self.words_of(values, to.size, lane), None, Engine::RemoteStore)
            }
            Payload::Bytes(from, bytes) => {
                let reading = Completion::new(Engine::BulkSend);
                (self.read_run(from, *bytes, lane, &reading)?, Some(reading), Engine::BulkLoad)
            }
        };
        let align = if reading.is_some() { CHUNK } else { words.len() * 4 };
        self.aligned(address, align as u64, "a copy's destination", lane)?;
        let completion = Completion::new(if update.is_some() { Engine::Reduction } else { engine });
        let mut transfer = self.transfer(lane, to.site, Rc::clone(&completion));
        self.at_block(self.common_rank(address, mbarrier, lane)?, (lane, address), |there| {
            if let Some(update) = update {
                there.combine(update, address, &mut words);
            }
            there.write_shared(&mut transfer, address, &words)?;
            let completions: Vec<_> = [&completion].into_iter().chain(&reading).collect();
            there.deliver(mbarrier, lane, words.len() * 4, &completions)
        })
    }

    fn words_of(&self, values: &[Source], size: u8, lane: usize) -> Vec<Word> {
        let halves = |&from: &Source| {
            let unwritten = self.registers.undef(from, lane).map_or(0, |undef| undef.bytes());
            halves(self.registers.value(from, lane), unwritten)
                .into_iter()
                .take(usize::from(size) / 4)
        };
        values.iter().flat_map(halves).collect()
    }

    fn read_run(
        &mut self,
        from: &Access,
        bytes: Source,
        lane: usize,
        reading: &Rc<Completion>,
    ) -> Step<Vec<Word>> {
        let address = self.address(from, lane)?;
        let mut words = vec![(0, 0); self.run_bytes(address, bytes, lane)? / 4];
        let mut transfer = self.transfer(lane, from.site, Rc::clone(reading));
        self.read_shared(&mut transfer, address, &mut words)?;
        self.lend_memory(lane, address);
        Ok(words)
    }

    /// Makes `words` what they reduce the memory at `address` to. A bad address is left to the write.
    fn combine(&self, update: &Update, address: u64, words: &mut [Word]) {
        let Some(first) = self.launch.shared_offset(address, words.len() as u64 * 4) else {
            return;
        };
        for (index, element) in words.chunks_mut(update.size / 4).enumerate() {
            let (value, unwritten) = get(element, 0, update.size);
            let (old, spoiled) =
                self.memory.shared.region.load_marked(first + index * update.size, update.size);
            let unwritten = if spoiled | unwritten == 0 { 0 } else { u8::MAX };
            let new = halves((update.formula)([old, value, 0, 0]), unwritten);
            element.copy_from_slice(&new[..update.size / 4]);
        }
    }
}

fn halves(value: u64, unwritten: u8) -> [Word; 2] {
    [(value as u32, unwritten & 0xF), ((value >> 32) as u32, unwritten >> 4)]
}
