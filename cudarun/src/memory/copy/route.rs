//! How a copy or a fill gets to its memory.
//!
//! The driver's plain copy does not serve everywhere. Between two places in pinned memory it blocks the host, and it
//! cannot reach another device's stream-ordered memory without peer access.

use std::sync::Arc;

use super::StridedCopy;
use crate::backend::{Address, Attribute, Backend, HostKind, Rows, StreamId, Volume};
use crate::error::{Error, Result};
use crate::memory::heap::Origin;
use crate::memory::{Allocation, Slice};
use crate::ordering::Device;

/// The most device memory that a copy passes through at a time.
pub(crate) const RELAY_BYTES: usize = 8 << 20;

/// Where one side is, as a stream of some device sees it.
#[derive(Clone, Copy)]
pub(crate) enum Side<'a> {
    /// On this device, from which the plain copy will do.
    Plain(&'a Device),
    Pinned,
    /// On this device, and only to be reached by the peer form.
    Remote(&'a Device),
}

impl<T> Slice<T> {
    pub(crate) fn side<'a>(
        &'a self,
        device: &'a Arc<Device>,
        is_captured: bool,
    ) -> Result<Side<'a>> {
        let memory = self.region().allocation.as_deref();
        memory.map_or(Ok(Side::Plain(device)), |memory| memory.side(device, is_captured))
    }
}

impl Allocation {
    /// A graph's copies never block, and have no peer form.
    pub fn side<'a>(&'a self, device: &'a Arc<Device>, is_captured: bool) -> Result<Side<'a>> {
        let home = &self.tracker.device;
        if home.ordinal().is_none() || device.ordinal().is_none() {
            return Ok(Side::Plain(home));
        }
        let is_apart = || !Arc::ptr_eq(home, device) && !device.has_peer(home);
        Ok(match &self.origin {
            Origin::Ordered | Origin::Reserved(_) if is_captured && is_apart() => {
                return Err(Error::invalid(format!(
                    "a graph on {device} cannot reach a growable buffer, or memory from the driver's \
                     allocator, on {home}; call `enable_peer_access` first"
                )));
            }
            _ if is_captured => Side::Plain(home),
            Origin::Host { mapping, .. } if mapping.kind != HostKind::Managed => Side::Pinned,
            Origin::Staging(_) => Side::Pinned,
            // Other code may have got its memory from that allocator too.
            Origin::Ordered | Origin::Reserved(_) | Origin::Custom(_) | Origin::Foreign(_)
                if is_apart() =>
            {
                Side::Remote(home)
            }
            _ => Side::Plain(home),
        })
    }
}

/// One copy's way, on a stream of `device`.
#[derive(Clone, Copy)]
pub(crate) struct Route<'a> {
    pub device: &'a Device,
    pub from: Side<'a>,
    pub to: Side<'a>,
}

impl Route<'_> {
    /// Whether it should pass through the device's own memory.
    pub fn wants_relay(self) -> bool {
        use Side::{Pinned, Remote};
        matches!((self.from, self.to), (Pinned, Pinned | Remote(_)) | (Remote(_), Pinned))
    }

    pub fn copy(self, backend: &dyn Backend, stream: StreamId, rows: Rows) -> Result<()> {
        if let (Side::Remote(source), Side::Remote(target) | Side::Plain(target))
        | (Side::Plain(source), Side::Remote(target)) = (self.from, self.to)
        {
            let [own, source, target] =
                [self.device, source, target].map(|it| it.primary("a peer copy"));
            let (own, source, target) = (own?, source?, target?);
            let copy =
                |(from, to)| own.copy_between(stream, (source, from), (target, to), rows.width);
            return rows.each().try_for_each(copy);
        }
        let pitch = rows.from.1.max(rows.to.1);
        if rows.height > 1 && pitch <= backend.attribute(Attribute::MAX_PITCH)? as usize {
            return backend.copy_rows(stream, rows);
        }
        rows.each().try_for_each(|(from, to)| backend.copy(stream, from, to, rows.width))
    }

    /// The way from one part of the target to another.
    pub fn within_target(self) -> Self {
        Self { from: self.to, ..self }
    }

    /// `relay` is the address and the size of one, for the copies that want it.
    pub fn copy_strided(
        self,
        backend: &dyn Backend,
        stream: StreamId,
        copy: &StridedCopy,
        relay: Option<(Address, usize)>,
    ) -> Result<()> {
        copy.each(&mut |volume, is_repeat| {
            let route = if is_repeat { self.within_target() } else { self };
            match relay.filter(|_| route.wants_relay()) {
                Some(relay) => {
                    volume.layers().try_for_each(|it| route.relay(backend, stream, it, relay))
                }
                None if route.copy_in_one_call(backend, stream, volume)? => Ok(()),
                None => volume.layers().try_for_each(|rows| route.copy(backend, stream, rows)),
            }
        })
    }

    /// Returns false, with nothing queued, unless it takes the driver's copy in three dimensions.
    fn copy_in_one_call(
        self,
        backend: &dyn Backend,
        stream: StreamId,
        volume: Volume,
    ) -> Result<bool> {
        let is_near = [self.from, self.to].iter().all(|side| !matches!(side, Side::Remote(_)));
        let Some(driver) = backend.primary().filter(|_| is_near && volume.depth > 1) else {
            return Ok(false);
        };
        let pitch = volume.rows.from.1.max(volume.rows.to.1);
        Ok(pitch <= backend.attribute(Attribute::MAX_PITCH)? as usize
            && driver.copy_volume(stream, volume)?)
    }

    /// Copies a part at a time, through `room` bytes at `relay`.
    pub fn relay(
        self,
        backend: &dyn Backend,
        stream: StreamId,
        rows: Rows,
        (relay, room): (Address, usize),
    ) -> Result<()> {
        let (here, step) = (Side::Plain(self.device), (room / rows.width).max(1));
        for top in (0..rows.height).step_by(step) {
            for left in (0..rows.width).step_by(room) {
                let (width, height) = (room.min(rows.width - left), step.min(rows.height - top));
                let part =
                    |(first, pitch): (Address, usize)| (first + (top * pitch + left) as u64, pitch);
                let inward = Rows { from: part(rows.from), to: (relay, width), width, height };
                Self { to: here, ..self }.copy(backend, stream, inward)?;
                let outward = Rows { from: (relay, width), to: part(rows.to), width, height };
                Self { from: here, ..self }.copy(backend, stream, outward)?;
            }
        }
        Ok(())
    }
}
