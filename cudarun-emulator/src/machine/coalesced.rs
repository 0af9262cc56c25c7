//! The commonest of the [direct](super::direct) loads and stores: those in which each lane's
//! vector follows the last lane's, or all lanes load the same. One range of one page holds them all.

use super::Machine;
use super::locate::Memory;
use super::registers::LOW;
use crate::lanes::{Lanes, WARP};
use crate::memory::Span;
use crate::program::op::{Access, Register, Source};

impl Memory<'_> {
    /// The `count` vectors of `N` words from `address` on.
    #[inline(always)]
    fn span<const N: usize>(
        &mut self,
        access: &Access,
        (address, count): (u64, usize),
        is_store: bool,
    ) -> Option<Span<'_>> {
        let bytes = 4 * N as u64;
        address.is_multiple_of(bytes).then_some(())?;
        let object = self.unwatched(access, address, bytes * count as u64, is_store)?;
        object.region.span(object.first + (address - object.start) as usize, N * count)
    }
}

impl Machine<'_> {
    /// `None` if the load is not such, and then it has done nothing.
    #[inline(never)]
    pub(super) fn load_coalesced<const N: usize>(
        &mut self,
        access: &Access,
        to: &[Register; N],
        lanes: Lanes,
    ) -> Option<()> {
        let addresses = self.registers.affine_addresses(access)?;
        (self.is_plain(access, lanes) && to.iter().all(|to| to.bits == 32)).then_some(())?;
        if addresses.stride == 0 {
            let span = self.memory.span::<N>(access, (addresses.base, 1), false)?.written()?;
            for (element, &to) in to.iter().enumerate() {
                self.registers.splat(to, lanes, span.word(element).into());
            }
            return Some(());
        }
        (addresses.stride == 4 * N as u64).then_some(())?;
        // It does no harm to load for lanes that are not running, while they are in the object.
        let span = self.memory.span::<N>(access, (addresses.base, WARP), false)?.written()?;
        for (element, &to) in to.iter().enumerate() {
            span.read::<N>(element, self.registers.result()[LOW]);
            self.registers.commit(to, lanes, false);
        }
        Some(())
    }

    /// The same for elements of `SIZE` bytes that share words.
    #[inline(never)]
    pub(super) fn load_packed<const SIZE: usize>(
        &mut self,
        access: &Access,
        to: &Register,
        lanes: Lanes,
    ) -> Option<()> {
        let addresses = self.registers.affine_addresses(access)?;
        (addresses.stride == SIZE as u64 && !access.is_signed && self.is_plain(access, lanes))
            .then_some(())?;
        let span =
            self.memory.span::<1>(access, (addresses.base, WARP * SIZE / 4), false)?.written()?;
        span.unpack::<SIZE>(self.registers.result()[LOW]);
        self.registers.commit(*to, lanes, false);
        Some(())
    }

    #[inline(always)]
    pub(super) fn store_coalesced<const N: usize>(
        &mut self,
        access: &Access,
        from: &[Source; N],
        lanes: Lanes,
    ) -> Option<()> {
        let addresses = self.registers.affine_addresses(access)?;
        let is_whole = |&from: &Source| self.registers.undef_lanes(from).is_empty();
        (lanes == Lanes::ALL && addresses.stride == 4 * N as u64).then_some(())?;
        (self.is_plain(access, lanes) && from.iter().all(is_whole)).then_some(())?;
        let span = self.memory.span::<N>(access, (addresses.base, WARP), true)?;
        span.write(self.registers.rows(from.map(|from| (from, LOW))));
        Some(())
    }
}
