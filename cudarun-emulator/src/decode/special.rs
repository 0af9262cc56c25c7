//! The special registers.

use cudarun_ptx::Operand;

use super::operands::component;
use super::{DecodeError, Decoded, Decoder};
use crate::memory::address::shared_start;
use crate::program::op::{Op, Propagation, Source, Special};
use crate::program::{RESERVED_SHARED, Symbol};

impl Decoder<'_, '_> {
    pub(super) fn special(&mut self, name: &str, operand: &Operand<'_>) -> Decoded<Source> {
        let axis = match operand {
            Operand::Component(_, part) => component(part).map(|axis| axis as usize),
            _ => None,
        };
        let special = match (name, axis) {
            ("%tid", Some(axis @ 0..3)) => Special::Thread(axis),
            ("%ntid", Some(axis @ 0..3)) => Special::BlockSize(axis),
            ("%ctaid", Some(axis @ 0..3)) => Special::Block(axis),
            ("%nctaid", Some(axis @ 0..3)) => Special::GridSize(axis),
            ("%laneid", None) => Special::Lane,
            ("%warpid", None) => Special::Warp,
            ("%lanemask_eq", None) => Special::LaneMask(usize::eq),
            ("%lanemask_lt", None) => Special::LaneMask(usize::lt),
            ("%lanemask_le", None) => Special::LaneMask(usize::le),
            ("%lanemask_gt", None) => Special::LaneMask(usize::gt),
            ("%lanemask_ge", None) => Special::LaneMask(usize::ge),
            ("%smid", None) => Special::Multiprocessor,
            ("%dynamic_smem_size", None) => Special::DynamicSharedBytes,
            ("%total_smem_size", None) => Special::TotalSharedBytes,
            ("%clock" | "%clock64" | "%clock_hi", None) => Special::Cycles,
            ("%globaltimer" | "%globaltimer_lo" | "%globaltimer_hi", None) => Special::Nanoseconds,
            ("%nsmid", None) => {
                return Ok(Source::constant(self.builder.model.multiprocessors.into()));
            }
            ("%nwarpid", None) => {
                return Ok(Source::constant((self.builder.model.resident_threads / 32).into()));
            }
            ("%reserved_smem_offset_1", None) => {
                self.function.uses.shared.push(RESERVED_SHARED);
                return Ok(self.shared_address(shared_start(Symbol::shared_slot(RESERVED_SHARED))));
            }
            ("%envreg1", None) => Special::GridWorkspace(32),
            ("%envreg2", None) => Special::GridWorkspace(0),
            _ => super::cluster::special(name, axis).map(Special::Cluster).ok_or_else(|| {
                DecodeError::Lacks(format!(
                    "code that reads `{name}`, which is neither declared nor a special register \
                     that it has"
                ))
            })?,
        };
        let is_time = matches!(special, Special::Cycles | Special::Nanoseconds);
        let to = self.temporary(if is_time { 64 } else { 32 });
        self.emit(Op::Special(to, special));
        if name.ends_with("_hi") {
            self.set(to, &[Source::Register(to)], Propagation::Bits, wide!(|a| a >> 32));
        }
        Ok(Source::Register(to))
    }
}
