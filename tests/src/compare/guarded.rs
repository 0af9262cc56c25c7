//! A slice that is kept on both sides, between margins that nothing may write.

use std::ops::{Deref, DerefMut, Range};

use cudarun::{Buffer, Gpu, Result, Slice};

use super::{Element, Outcome};
use crate::random::Random;

const MARGIN: usize = 24;

pub struct Guarded<T> {
    host: Vec<T>,
    device: Buffer<T>,
    inside: Range<usize>,
}

impl<T: Element> Guarded<T> {
    pub fn new(gpu: &Gpu, random: &mut Random, len: usize, is_aligned: bool) -> Result<Self> {
        // A view may start anywhere, which a wide load must allow for.
        let start = if is_aligned { 16 } else { 4 + random.below(4) };
        let host: Vec<_> = (0..start + len + MARGIN).map(|_| T::sample(random)).collect();
        Ok(Self { device: gpu.upload(&host)?, host, inside: start..start + len })
    }

    pub fn on_host(&self) -> &[T] {
        &self.host[self.inside.clone()]
    }

    pub fn on_host_mut(&mut self) -> &mut [T] {
        &mut self.host[self.inside.clone()]
    }

    pub fn on_device(&self) -> impl Deref<Target = Slice<T>> {
        self.device.slice(self.inside.clone())
    }

    pub fn on_device_mut(&mut self) -> impl DerefMut<Target = Slice<T>> {
        self.device.slice_mut(self.inside.clone())
    }

    pub fn differences(&self) -> Result<Differences<T>> {
        // After a panic a buffer refuses to be read.
        self.device.accept_contents()?;
        let found = self.device.to_vec()?;
        let all = (-(self.inside.start as isize)..).zip(found.into_iter().zip(self.host.clone()));
        Ok(Differences(all.filter(|(_, (found, host))| !found.agrees(*host)).collect()))
    }
}

/// Indices, each with what the device and the host have there.
pub struct Differences<T>(Vec<(isize, (T, T))>);

impl<T: Element> Differences<T> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Drops those in `range` at which the device has what `allowed` has.
    pub fn excuse(&mut self, allowed: &[T], range: Range<usize>) {
        self.0.retain(|&(at, (found, _))| {
            !(range.contains(&(at as usize)) && found.agrees(allowed[at as usize]))
        });
    }

    pub fn none_in(&self, name: &str) -> Outcome<()> {
        let Some((at, (found, host))) = self.0.first() else { return Ok(()) };
        Err(format!("{name}[{at}] is {found:?}, and {host:?} on the host").into())
    }
}
