//! `cp.async`

use super::transfer::Way;
use crate::lanes::Lanes;
use crate::machine::Machine;
use crate::machine::diagnostic::{Fault, Step};
use crate::program::asynchronous::{Queue, ThreadCopy};
use crate::sanitizer::Engine;

impl Machine<'_> {
    pub(super) fn copy(&mut self, copy: &ThreadCopy, lanes: Lanes) -> Step {
        let size = usize::from(copy.to.size);
        for lane in lanes {
            let read = self.operand(copy.read, lane)? as usize;
            if read > size {
                let action = format!("asks to read {read} bytes for a copy of {size}");
                let advice = "Clamp the source's size to the range from 0 to the copy's size";
                return Err(Fault::new("bad copy", Lanes::only(lane), action, advice));
            }
            let to = self.address(&copy.to, lane)?;
            self.aligned(to, size as u64, "a copy's destination", lane)?;
            let operation = self.operation(Engine::Copy, lane);
            let completion =
                self.asynchronous.groups(operation.thread, Queue::Copies).start(operation);
            let mut transfer = self.transfer(lane, copy.to.site, completion);
            let words = &mut [(0, 0); 4][..size / 4];
            if read > 0 {
                let from = self.address(&copy.from, lane)?;
                self.aligned(from, size as u64, "a copy's source", lane)?;
                self.move_global(&transfer, (from, read), words, Way::Read)?;
            }
            self.write_shared(&mut transfer, to, words)?;
        }
        Ok(())
    }
}
