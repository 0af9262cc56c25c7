//! Copies between a shaped view and the host.
//!
//! The bus is fast only for long runs. So the device packs the elements into a relay, or unpacks them from one, and
//! that crosses as any buffer does.

use std::sync::Arc;

use super::transfer::{check_lengths, no_host_room};
use super::{Route, Side, StridedCopy};
use crate::data::DeviceCopy;
use crate::error::{Error, Result};
use crate::memory::axes::Axes;
use crate::memory::{Buffer, Heap, ShapedView, ShapedViewMut, Slice};
use crate::ordering::{Access, Command, Queue, Transfer};

/// The most device memory that a copy takes, unless one element is larger.
const RELAY_BYTES: usize = 32 << 20;

impl<T: DeviceCopy, const D: usize> ShapedView<'_, T, D> {
    /// Like [`Slice::to_vec`]: the elements row by row, with no gaps.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        if let Some(whole) = self.as_run() {
            return whole.as_slice().to_vec();
        }
        let mut values = Vec::new();
        values.try_reserve_exact(self.len()).map_err(|_| no_host_room::<T>(self.len()))?;
        self.relay(Transfer::Read, Axes::packed(self.shape(), self.len()), &mut |part, _| {
            part.to_vec().map(|part| values.extend(part))
        })?;
        Ok(values)
    }

    /// Like [`Slice::read`]: `host` gets the elements row by row, with no gaps.
    pub fn read(&self, host: &mut [T]) -> Result<()> {
        check_lengths(self.len(), host.len())?;
        self.read_strided(host, Axes::packed(self.shape(), self.len()).strides)
    }

    /// Like [`read`](Self::read), into an array on the host in which a step along each axis moves by so many elements.
    /// The rest of `host` is left as it is.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if an element would be past the end of `host`.
    #[doc(alias = "cuMemcpy2D", alias = "cuMemcpy3D")]
    pub fn read_strided(&self, host: &mut [T], strides: [usize; D]) -> Result<()> {
        let axes = host_axes(self.shape(), strides, host.len())?;
        if let Some((whole, run)) = self.as_run().zip(axes.run()) {
            return whole.as_slice().read(&mut host[run]);
        }
        self.relay(Transfer::Read, axes, &mut |part, axes| {
            if let Some(run) = axes.run() {
                return part.read(&mut host[run]);
            }
            let (values, (width, step)) = (part.to_vec()?, axes.last());
            for (row, start) in values.chunks(width).zip(axes.row_starts()) {
                match step {
                    1 => host[start..start + width].copy_from_slice(row),
                    _ => (0..width).for_each(|at| host[start + at * step] = row[at]),
                }
            }
            Ok(())
        })
    }

    /// Takes the view through a relay, part by part. `cross` copies each part between the relay and `host`'s axes.
    fn relay(
        &self,
        transfer: Transfer,
        host: Axes<D>,
        cross: &mut dyn FnMut(&mut Slice<T>, Axes<D>) -> Result<()>,
    ) -> Result<()> {
        let Some(memory) = self.allocation().filter(|_| self.size() > 0) else { return Ok(()) };
        let (context, most) =
            (&memory.context, (RELAY_BYTES / size_of::<T>()).clamp(1, self.len()));
        let (device, is_read) = (&context.device, transfer == Transfer::Read);
        let (own, here) = (memory.side(device, false)?, Side::Plain(device));
        let (from, to) = if is_read { (own, here) } else { (here, own) };
        let route = Route { device, from, to };
        memory.tracker.transfer(&context.idle_queues, transfer, |queue| {
            let mut relay = Buffer::allocate(most, |bytes| Heap::allocate(context, queue, bytes))?;
            let moved = each_part((*self, host), most, &mut |view, host| {
                let mut relay = relay.slice_mut(..view.len());
                if is_read {
                    move_part(queue, route, (relay.shaped(view.shape()), Access::Write), view)?;
                    cross(&mut relay, host)
                } else {
                    cross(&mut relay, host)?;
                    move_part(queue, route, (relay.shaped(view.shape()), Access::Read), view)
                }
            });
            // The view's history has none of this, so even after a failure none may be left queued.
            moved.and(queue.sync().map(drop))
        })
    }
}

impl<T: DeviceCopy, const D: usize> ShapedViewMut<'_, T, D> {
    /// Like [`Slice::write`]: `host` has the elements row by row, with no gaps.
    pub fn write(&mut self, host: &[T]) -> Result<()> {
        check_lengths(host.len(), self.len())?;
        self.write_strided(host, Axes::packed(self.shape(), self.len()).strides)
    }

    /// Like [`write`](Self::write), from an array on the host in which a step along each axis moves by so many
    /// elements. Any strides will do, so it can transpose or repeat.
    ///
    /// ```
    /// # let gpu = cudarun::Gpu::auto()?;
    /// let (image, mut tile) = ([1, 2, 3, 4, 5, 6, 7, 8, 9], gpu.zeros(4)?);
    /// tile.shaped_mut([2, 2]).write_strided(&image[4..], [3, 1])?;
    /// assert_eq!(tile.to_vec()?, [5, 6, 8, 9]);
    /// # cudarun::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if an element would be past the end of `host`.
    #[doc(alias = "cuMemcpy2D", alias = "cuMemcpy3D")]
    pub fn write_strided(&mut self, host: &[T], strides: [usize; D]) -> Result<()> {
        let (view, axes) = (self.as_view(), host_axes(self.shape(), strides, host.len())?);
        if let Some((mut whole, run)) = view.as_run().zip(axes.run()) {
            return whole.as_slice_mut().write(&host[run]);
        }
        let transfer = if view.is_whole() { Transfer::Replace } else { Transfer::Write };
        view.relay(transfer, axes, &mut |part, axes| {
            if let Some(run) = axes.run() {
                return part.write_now(&host[run]);
            }
            let (mut values, (width, step)) = (Vec::with_capacity(part.len()), axes.last());
            for start in axes.row_starts() {
                match step {
                    1 => values.extend_from_slice(&host[start..start + width]),
                    _ => values.extend((0..width).map(|at| host[start + at * step])),
                }
            }
            part.write_now(&values)
        })
    }
}

/// Queues the copy between a part and the relay. The transfer that is under way has ordered the part.
fn move_part<T, const D: usize>(
    queue: &Arc<Queue>,
    route: Route<'_>,
    (relay, access): (ShapedView<'_, T, D>, Access),
    part: ShapedView<'_, T, D>,
) -> Result<()> {
    let copy = if access == Access::Write { part.copy_to(relay) } else { relay.copy_to(part) };
    queue.submit(Command::Verb("copy"), &mut [relay.claim("a relay", access)], |backend, stream| {
        route.copy_strided(backend, stream, &copy, None)
    })
}

type Sides<'a, T, const D: usize> = (ShapedView<'a, T, D>, Axes<D>);

/// Cuts both sides alike into parts of at most `most` elements, and visits them row by row.
fn each_part<T, const D: usize>(
    (view, host): Sides<'_, T, D>,
    most: usize,
    visit: &mut dyn FnMut(ShapedView<'_, T, D>, Axes<D>) -> Result<()>,
) -> Result<()> {
    let Some(axis) = host.shape.iter().position(|&size| size > 1 && view.len() > most) else {
        return visit(view, host);
    };
    let size = host.shape[axis];
    let step = (most / (view.len() / size)).max(1);
    (0..size).step_by(step).try_for_each(|start| {
        let range = start..size.min(start + step);
        each_part((view.slice_axis(axis, range.clone()), host.narrowed(axis, range)), most, visit)
    })
}

/// Unlike a view's, these may have any last stride.
fn host_axes<const D: usize>(
    shape: [usize; D],
    strides: [usize; D],
    len: usize,
) -> Result<Axes<D>> {
    let reach = |axis: usize| shape[axis].saturating_sub(1) as u128 * strides[axis] as u128;
    let needed = (0..D).map(reach).sum::<u128>() + 1;
    if shape.contains(&0) || needed <= len as u128 {
        return Ok(Axes { offset: 0, shape, strides });
    }
    Err(Error::invalid(format!(
        "shape {shape:?} with strides {strides:?} needs {needed} elements, but the host's slice has \
         {len}; strides count elements, not bytes"
    )))
}

impl<T, const D: usize> ShapedView<'_, T, D> {
    /// The copy of its elements to those of `to`, which has the same shape and some bytes.
    pub(crate) fn copy_to(self, to: ShapedView<'_, T, D>) -> StridedCopy {
        let (from, to) = ((self.address(), self.strides()), (to.address(), to.strides()));
        StridedCopy::new(&self.shape(), size_of::<T>(), (from.0, &from.1), (to.0, &to.1))
    }
}
