//! The diagnostics for one access to memory.

use std::fmt::Write;

use super::Launch;
use super::diagnostic::Fault;
use crate::lanes::Lanes;
use crate::memory::address::{self, PARAM_START, STACK_START, Space};
use crate::sanitizer::{AccessKind, HappensBefore, ShadowLayout, ShadowWord};

/// One lane's access.
#[derive(Clone, Copy)]
pub(super) struct LaneAccess {
    pub lane: usize,
    pub access_kind: AccessKind,
    /// A generic one.
    pub address: u64,
    pub bytes: u64,
}

impl LaneAccess {
    pub fn fault(self, title: &str, remark: &str, advice: &str) -> Fault {
        let action = format!(
            "{} {} at {:#x}, {remark}",
            self.access_kind.verb(),
            bytes(self.bytes),
            self.address
        );
        Fault::new(title, Lanes::only(self.lane), action, advice)
    }

    fn noun(self) -> &'static str {
        if self.access_kind.is_read() { "read" } else { "write" }
    }
}

fn bytes(count: u64) -> String {
    format!("{count} byte{}", if count == 1 { "" } else { "s" })
}

impl Launch {
    /// The description and start of what a generic address is in or near.
    fn owner(&self, address: u64) -> Option<(String, u64)> {
        let space = Space::of(address);
        let (owner, start) = match space {
            Space::Local => ("its local memory".into(), STACK_START),
            Space::Param => {
                (format!("the {} of parameters", bytes(self.params.len() as u64)), PARAM_START)
            }
            Space::Shared => {
                let (rank_bits, slot) = self.kernel.split_shared(address);
                let variable = self.shared_variable(slot)?;
                let mut owner = match variable {
                    (_, len, Some(name)) => format!("the {len}-byte shared variable `{name}`"),
                    (_, len, None) => format!("the {} of dynamic shared memory", bytes(len.into())),
                };
                if self.kernel.rank_mask != 0 {
                    let _ = write!(owner, " at rank {}", rank_bits >> address::RANK_SHIFT);
                }
                (owner, rank_bits | self.kernel.shared_start(slot, variable.0))
            }
            _ => return self.heap.near(address).map(|found| (found.describe(), found.start)),
        };
        Some((owner, space.window() + u64::from(start)))
    }

    pub(super) fn whereabouts(&self, address: u64) -> String {
        match self.owner(address) {
            Some((owner, start)) => {
                format!("offset {} of {owner}", address.wrapping_sub(start) as i64)
            }
            None => "in no allocation".into(),
        }
    }

    #[cold]
    pub(super) fn out_of_bounds(&self, lane_access: LaneAccess, stack_bytes: u32) -> Fault {
        let (address, noun) = (lane_access.address, lane_access.noun());
        let title = format!("out-of-bounds {noun}");
        if self.owner(address).is_some() {
            let (mut remark, mut advice) =
                (self.whereabouts(address), "Check the index against the length");
            if Space::of(address) == Space::Local {
                let _ = write!(remark, ", which has {}", bytes(stack_bytes.into()));
            } else if Space::of(address) == Space::Shared
                && self.kernel.split_shared(address).1 == address::DYNAMIC_SHARED_SLOT
            {
                advice = "Check the index, and the launch's `shared_bytes`";
            }
            lane_access.fault(&title, &remark, advice)
        } else if let Some(len) = self.heap.freed_near(address) {
            let remark = format!("in a {len}-byte allocation that has been freed");
            lane_access.fault(
                &format!("{noun} of freed memory"),
                &remark,
                "Keep the memory alive until the kernel has run",
            )
        } else if address < 1 << 32 {
            lane_access.fault(
                &format!("null pointer {noun}"),
                "which is at or near null",
                "Check where the pointer came from",
            )
        } else {
            lane_access.fault(
                &title,
                "which is in no live allocation of this device",
                "Check where the pointer came from",
            )
        }
    }

    #[cold]
    pub(super) fn wrong_space(&self, lane_access: LaneAccess) -> Fault {
        let remark = format!("{}, as global memory", self.whereabouts(lane_access.address));
        lane_access.fault(
            "access in the wrong space",
            &remark,
            "Use a generic access for such a pointer",
        )
    }

    #[cold]
    pub(super) fn read_only(&self, lane_access: LaneAccess) -> Fault {
        let advice = "Only the host may write constants and a kernel's parameters";
        lane_access.fault(
            "write to read-only memory",
            &self.whereabouts(lane_access.address),
            advice,
        )
    }

    #[cold]
    pub(super) fn misaligned(&self, lane_access: LaneAccess) -> Fault {
        let advice =
            format!("Keep the address a multiple of {}, or use a narrower type", lane_access.bytes);
        lane_access.fault(
            &format!("misaligned {}", lane_access.noun()),
            &self.whereabouts(lane_access.address),
            &advice,
        )
    }

    #[cold]
    pub(super) fn local_atomic(&self, lane_access: LaneAccess) -> Fault {
        let advice = "Only global and shared memory have atomics, so update it plainly";
        lane_access.fault(
            "access in the wrong space",
            &self.whereabouts(lane_access.address),
            advice,
        )
    }

    #[cold]
    pub(super) fn race(
        &self,
        lane_access: LaneAccess,
        other: ShadowWord,
        order: &HappensBefore<'_>,
    ) -> Fault {
        let advice = if lane_access.access_kind.is_strong() && other.access_kind().is_strong() {
            "One of them is atomic only for its own block. Give both the scope `.gpu`, as \
             `atomicAdd` has and `atomicAdd_block` has not"
        } else if order.lacks_acquire(lane_access.lane, other) {
            "A flag has signalled the earlier access, but its reader does not acquire. After reading \
             the flag, call `__threadfence()` (`fence.acq_rel.gpu`), or read it with `ld.acquire.gpu`"
        } else if order.is_of_peer(other) {
            "They are in two blocks of a cluster. Put a `cluster.sync()` between them, or use atomics"
        } else {
            "Put a barrier between them, or use atomics. To hand data over by a flag, fence before \
             writing the flag and acquire on reading it, both with a scope that has the two threads"
        };
        let remark = "it too, and nothing orders the two";
        lane_access
            .fault("data race", &self.whereabouts(lane_access.address), advice)
            .with_note(&self.earlier(other, remark, order.layout))
    }

    #[cold]
    pub(super) fn stale_read(
        &self,
        lane_access: LaneAccess,
        write: ShadowWord,
        layout: ShadowLayout,
    ) -> Fault {
        let remark =
            format!("{}, through the read-only cache", self.whereabouts(lane_access.address));
        let advice = "That cache does not see a launch's own writes. Read it without `__ldg` or \
                      `.nc`, and through a pointer that is not `__restrict__`";
        lane_access.fault("stale read", &remark, advice).with_note(&self.earlier(
            write,
            "it earlier in the launch",
            layout,
        ))
    }

    pub(super) fn earlier(&self, access: ShadowWord, remark: &str, layout: ShadowLayout) -> String {
        let thread = self.thread(layout.block(access), access.thread());
        let place = self.place(self.code().sites[layout.site(access)]);
        format!("\n  {thread} {} {remark}\n    at {place}", access.access_kind().verb())
    }
}
