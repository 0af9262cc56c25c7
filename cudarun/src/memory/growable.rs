//! A buffer that grows in place.

use std::marker::PhantomData;
use std::sync::Arc;

use super::heap::Origin;
use super::reservation::Reservation;
use super::slice::{Region, slice_like};
use super::{Allocation, Context, Slice};
use crate::error::{Error, Result};
use crate::ordering::AccessHistory;
use crate::ordering::capturing::forbid_in_capture;

/// An array in device memory that grows without moving, from [`Stream::growable`](crate::Stream::growable). It has the
/// methods of [`Slice`], and a launcher takes it as it would a [`Buffer`](crate::Buffer).
///
/// It has addresses for its greatest length from the start, and takes memory only as
/// [`resize`](crate::Stream::resize) and [`append`](crate::Stream::append) need it. So growing copies nothing, and queued
/// work, graphs and pointers stay valid. A graph keeps the length that it captured.
///
/// ```
/// # let gpu = cudarun::Gpu::auto()?;
/// let mut cache = gpu.growable::<f32>(1 << 30)?;
/// let start = cache.as_ptr();
/// gpu.append(&mut cache, &gpu.upload(&[1.0, 2.0])?)?;
/// gpu.resize(&mut cache, 4, 0.5)?;
/// assert_eq!((cache.to_vec()?, cache.as_ptr()), (vec![1.0, 2.0, 0.5, 0.5], start));
/// # cudarun::Result::<()>::Ok(())
/// ```
#[doc(alias = "cuMemAddressReserve", alias = "cuMemMap")]
pub struct GrowableBuffer<T> {
    region: Region,
    max_len: usize,
    element: PhantomData<T>,
}

slice_like!(mut GrowableBuffer<T>);

impl<T> GrowableBuffer<T> {
    pub(crate) fn new(context: &Arc<Context>, max_len: usize) -> Result<Self> {
        context.device.ready()?;
        let region = Region::allocate::<T>(max_len, |bytes| {
            let reservation = context.reserve(bytes)?;
            let (range, origin) = ((reservation.start, bytes), Origin::Reserved(reservation));
            Ok(Allocation::new(context, origin, range, AccessHistory::default()))
        })?;
        Ok(Self { region: Region { len: 0, whole: 0, ..region }, max_len, element: PhantomData })
    }

    /// The greatest length that it can have.
    pub fn max_len(&self) -> usize {
        self.max_len
    }

    /// The greatest length that it can have without taking more memory.
    pub fn capacity(&self) -> usize {
        let Some((_, reservation)) = self.parts() else { return self.max_len };
        let bytes = reservation.mapped().saturating_sub(self.bytes_for(reservation, 0));
        self.max_len.min(bytes / size_of::<T>())
    }

    /// Takes the memory for `additional` more elements now, so that growing by so many cannot run out of it.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if that is beyond [`max_len`](Self::max_len), and
    /// [`OutOfMemory`](crate::ErrorKind::OutOfMemory). The buffer is then as it was.
    pub fn reserve(&mut self, additional: usize) -> Result<()> {
        let (len, most) = (self.len(), self.max_len);
        if additional > most - len {
            return Err(Error::invalid(format!(
                "cannot add {additional} elements to the {len} of a buffer that was made for at most \
                 {most}; give `growable` a greater length, which takes no memory"
            )));
        }
        let lacking = self.parts().filter(|_| len + additional > self.capacity());
        let Some((memory, reservation)) = lacking else { return Ok(()) };
        let (heap, bytes) = (&memory.context.heap, self.bytes_for(reservation, len + additional));
        let grown = heap.with_room(|| reservation.grow(bytes));
        grown.map_err(|error| heap.explain(error, bytes.saturating_sub(reservation.mapped())))
    }

    /// Shortens it to `len` elements, if it has more. It keeps its memory, so it does not wait.
    pub fn truncate(&mut self, len: usize) {
        self.set_len(len.min(self.len()));
    }

    /// Gives back the memory past its length, but for at most 32 MiB. It waits for the work on the buffer, and the
    /// driver may wait for the whole device.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) while a graph that captured it lives, since a replay may
    /// reach that memory.
    pub fn shrink_to_fit(&mut self) -> Result<()> {
        forbid_in_capture("shrink a buffer")?;
        let Some((memory, reservation)) = self.parts() else { return Ok(()) };
        memory.wait_until_unused("shrink the buffer")?;
        reservation.shrink(self.bytes_for(reservation, self.len()))
    }

    /// Adds `additional` elements, all of which `initialise` writes unless it fails.
    pub(crate) fn grow(
        &mut self,
        additional: usize,
        initialise: impl FnOnce(&mut Slice<T>) -> Result<()>,
    ) -> Result<()> {
        self.reserve(additional)?;
        let len = self.len();
        let mut longer = self.region.clone();
        (longer.len, longer.whole) = (len + additional, (len + additional) * size_of::<T>());
        initialise(&mut longer.as_slice_mut().slice_mut(len..))?;
        self.region = longer;
        Ok(())
    }

    fn set_len(&mut self, len: usize) {
        (self.region.len, self.region.whole) = (len, len * size_of::<T>());
    }

    /// `None` if it can never have any bytes.
    fn parts(&self) -> Option<(&Arc<Allocation>, &Reservation)> {
        let memory = self.region.allocation.as_ref()?;
        let Origin::Reserved(reservation) = &memory.origin else { return None };
        Some((memory, reservation))
    }

    /// How much of the reservation `len` elements take, with what is skipped to align them.
    fn bytes_for(&self, reservation: &Reservation, len: usize) -> usize {
        (self.region.address - reservation.start) as usize + len * size_of::<T>()
    }
}
