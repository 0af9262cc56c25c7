//! The functions that the driver gives every module.

use super::access_fault::LaneAccess;
use super::diagnostic::{Fault, Step};
use super::locate::stack_offset;
use super::{Machine, printf};
use crate::lanes::Lanes;
use crate::limits::PRINTED_BYTES;
use crate::lock;
use crate::memory::AllocationKind;
use crate::program::op::{Call, Slot, Syscall};
use crate::sanitizer::AccessKind;

impl Machine<'_> {
    pub(super) fn syscall(&mut self, syscall: Syscall, call: &Call, lane: usize) -> Step {
        let [a, b, c, d] = [0, 1, 2, 3]
            .map(|index| call.arguments.get(index).map_or(0, |&slot| self.argument(slot, lane)));
        let launch = self.launch;
        let result = match syscall {
            Syscall::Printf if a == 0 => u64::MAX,
            Syscall::Printf => {
                let mut reader = Reader { machine: self, lane };
                let (text, arguments) = printf::format(&mut reader, a, b)?;
                self.clock.steps += text.len() as u64;
                let mut printed = lock(&launch.printed);
                let room = PRINTED_BYTES - printed.len();
                printed.extend(&text[..text.len().min(room)]);
                arguments
            }
            Syscall::AssertFail => {
                let mut reader = Reader { machine: self, lane };
                let mut text = |address| {
                    printf::string(&mut reader, address, usize::MAX)
                        .map(|text| String::from_utf8_lossy(&text).into_owned())
                };
                let action =
                    format!("fails `{}` in `{}`, {}:{}", text(a)?, text(d)?, text(b)?, c as u32);
                return Err(Fault::panic("failed assertion", Lanes::only(lane), action));
            }
            Syscall::Malloc => {
                launch.heap.allocate(a, AllocationKind::Malloc).map_or(0, |memory| memory.start)
            }
            Syscall::Free if a == 0 => 0,
            Syscall::Free => {
                let found = launch.heap.near(a);
                if !found.is_some_and(|found| {
                    found.start == a && matches!(found.kind, AllocationKind::Malloc)
                }) {
                    let action = format!("frees {a:#x}, which is not live memory from `malloc`");
                    return Err(Fault::new(
                        "bad free",
                        Lanes::only(lane),
                        action,
                        "Free each pointer once",
                    ));
                }
                launch.heap.free(a);
                0
            }
        };
        if let Some(&slot) = call.results.first() {
            for (word, offset) in self.words(slot, lane).enumerate() {
                self.memory.stack.region.store(offset, 4, result >> (word * 32), 0);
            }
        }
        Ok(())
    }

    /// Where the first two words of a lane's slot are.
    fn words(&self, slot: Slot, lane: usize) -> impl Iterator<Item = usize> + use<> {
        let start = (self.frame.start + slot.offset) as usize;
        (start..start + slot.bytes.min(8) as usize).step_by(4).map(move |at| stack_offset(at, lane))
    }

    fn argument(&self, slot: Slot, lane: usize) -> u64 {
        let words = self.words(slot, lane).map(|offset| self.memory.stack.region.load(offset, 4));
        words.zip([0, 32]).fold(0, |value, (word, shift)| value | word << shift)
    }
}

/// Reads memory as one lane.
struct Reader<'r, 'm> {
    machine: &'r mut Machine<'m>,
    lane: usize,
}

impl printf::Memory for Reader<'_, '_> {
    type Error = Fault;

    fn read(&mut self, address: u64, bytes: u64) -> Step<u64> {
        let (machine, lane) = (&mut *self.machine, self.lane);
        let (launch, stack_bytes) = (machine.launch, machine.frame.end);
        let lane_access = LaneAccess { lane, access_kind: AccessKind::Read, address, bytes };
        machine.clock.steps += 1;
        if machine.clock.steps >= machine.clock.deadline {
            return Err(machine.endless(Lanes::only(lane)));
        }
        if !address.is_multiple_of(bytes) {
            return Err(launch.misaligned(lane_access));
        }
        let checks_values = machine.checks_values();
        let object = machine.memory.holding(address, bytes, stack_bytes);
        let object = object.ok_or_else(|| launch.out_of_bounds(lane_access, stack_bytes))?;
        match object.region.load_marked(object.offset(address, lane), bytes as usize) {
            (value, unwritten) if unwritten == 0 || !checks_values => Ok(value),
            _ => {
                let origin = object.undef(address, lane, bytes as usize, machine.pc).origin;
                Err(machine.uninitialised(lane, origin, "prints it"))
            }
        }
    }
}
