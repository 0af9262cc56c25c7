//! The verbs that fill and copy buffers.

use crate::backend::{Rows, Word};
use crate::data::{DeviceCopy, HostSource};
use crate::error::{Error, ErrorKind, Result};
use crate::memory::copy::{RELAY_BYTES, Route, Side, check_lengths, fill, is_one_set};
use crate::memory::{Buffer, Slice};
use crate::ordering::{Access, Claim, Command};
use crate::stream::Stream;

impl Stream {
    /// Queues setting every byte of `to` to zero.
    pub fn zero<T: DeviceCopy>(&self, to: &mut Slice<T>) -> Result<()> {
        if to.size() == 0 {
            return Ok(());
        }
        if let side @ Side::Remote(_) = self.side(to)? {
            return self.fill_through_relay("zero", (to, side), &[0]);
        }
        self.submit(Command::Verb("zero"), &mut [to.overwrite("to")], |backend, stream| {
            backend.set(stream, to.address(), Word::U8(0), to.size())
        })
    }

    /// Queues setting every element of `to` to `value`.
    #[doc(alias = "cuMemset")]
    pub fn fill<T: DeviceCopy>(&self, to: &mut Slice<T>, value: T) -> Result<()> {
        if to.size() == 0 {
            return Ok(());
        }
        let pattern = HostSource::new(std::slice::from_ref(&value)).bytes();
        match self.side(to)? {
            Side::Plain(_) => {}
            Side::Pinned if is_one_set(to.address(), &pattern) => {}
            side => return self.fill_through_relay("fill", (to, side), &pattern),
        }
        self.fill_directly(to, &pattern)
    }

    fn fill_directly<T>(&self, to: &Slice<T>, pattern: &[u8]) -> Result<()> {
        self.submit(Command::Verb("fill"), &mut [to.overwrite("to")], |backend, stream| {
            fill(backend, stream, to.address(), to.size(), pattern)
        })
    }

    /// Queues a copy. Either side may be a [`HostBuffer`](crate::HostBuffer), or on another GPU.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the lengths differ.
    #[doc(alias = "cuMemcpyAsync", alias = "cuMemcpyPeer")]
    pub fn copy<T: DeviceCopy>(&self, from: &Slice<T>, to: &mut Slice<T>) -> Result<()> {
        check_lengths(from.len(), to.len())?;
        if to.size() == 0 {
            return Ok(());
        }
        let rows = Rows::one(from.address(), to.address(), to.size());
        self.copy_rows("copy", (from, to), rows, to.overwrite("to"))
    }

    /// Queues a copy of `height` rows of `width` elements. A pitch is the number of elements from the
    /// start of one row to the next, and the first row starts each slice, so take a view to start elsewhere.
    ///
    /// ```
    /// let gpu = cudarun::Gpu::auto()?;
    /// let (image, mut tile) = (gpu.upload(&[1, 2, 3, 4, 5, 6, 7, 8, 9])?, gpu.zeros(4)?);
    /// gpu.copy_2d(&image.slice(4..), 3, &mut tile, 2, (2, 2))?;
    /// assert_eq!(tile.to_vec()?, [5, 6, 8, 9]);
    /// # cudarun::Result::<()>::Ok(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if a pitch is less than the width, or a row
    /// ends outside its slice.
    #[doc(alias = "cuMemcpy2D")]
    pub fn copy_2d<T: DeviceCopy>(
        &self,
        from: &Slice<T>,
        from_pitch: usize,
        to: &mut Slice<T>,
        to_pitch: usize,
        (width, height): (usize, usize),
    ) -> Result<()> {
        if width == 0 || height == 0 {
            return Ok(());
        }
        let side = |name: &str, slice: &Slice<T>, pitch: usize| {
            let end = (height - 1) as u128 * pitch as u128 + width as u128;
            let problem = if pitch < width {
                format!(
                    "`{name}_pitch` is only {pitch}; a pitch counts elements, and takes in a whole row"
                )
            } else if end > slice.len() as u128 {
                format!(
                    "they span {end} elements of `{name}`, which has {}; copy fewer",
                    slice.len()
                )
            } else {
                // A lone row's pitch means nothing, and may be too large to scale.
                return Ok((
                    slice.address(),
                    if height > 1 { pitch } else { width } * size_of::<T>(),
                ));
            };
            Err(Error::invalid(format!("cannot copy {height} rows of {width} elements: {problem}")))
        };
        let (source, target) = (side("from", from, from_pitch)?, side("to", to, to_pitch)?);
        if size_of::<T>() == 0 {
            return Ok(());
        }
        let rows = Rows { from: source, to: target, width: width * size_of::<T>(), height };
        let is_all = width * height == to.len();
        let written = if is_all { to.overwrite("to") } else { to.claim("to", Access::Write) };
        self.copy_rows("copy_2d", (from, to), rows, written)
    }

    fn copy_rows<T>(
        &self,
        verb: &'static str,
        (from, to): (&Slice<T>, &Slice<T>),
        rows: Rows,
        written: Claim<'_>,
    ) -> Result<()> {
        let route =
            Route { device: &self.context().device, from: self.side(from)?, to: self.side(to)? };
        let (command, read) = (Command::Verb(verb), from.claim("from", Access::Read));
        let bytes = RELAY_BYTES.min(rows.width * rows.height);
        match route.wants_relay().then(|| self.relay(bytes, route)).transpose()?.flatten() {
            None => self.submit(command, &mut [read, written], |backend, stream| {
                route.copy(backend, stream, rows)
            }),
            Some(relay) => self.submit(
                command,
                &mut [read, written, relay.overwrite("a relay")],
                |backend, stream| route.relay(backend, stream, rows, (relay.address(), bytes)),
            ),
        }
    }

    /// Fills some of the device's own memory, and copies that as often as it takes.
    fn fill_through_relay<T>(
        &self,
        verb: &'static str,
        (to, side): (&Slice<T>, Side<'_>),
        pattern: &[u8],
    ) -> Result<()> {
        let device = &self.context().device;
        let route = Route { device, from: Side::Plain(device), to: side };
        let bytes = to.size().min(RELAY_BYTES.next_multiple_of(pattern.len()));
        let Some(relay) = self.relay(bytes, route)? else { return self.fill_directly(to, pattern) };
        let claims = &mut [to.overwrite("to"), relay.overwrite("a relay")];
        self.submit(Command::Verb(verb), claims, |backend, stream| {
            fill(backend, stream, relay.address(), bytes, pattern)?;
            (0..to.size()).step_by(bytes).try_for_each(|done| {
                let (at, part) = (to.address() + done as u64, bytes.min(to.size() - done));
                route.copy(backend, stream, Rows::one(relay.address(), at, part))
            })
        })
    }

    fn side<'a, T>(&'a self, slice: &'a Slice<T>) -> Result<Side<'a>> {
        slice.side(&self.context().device, self.active_capture().is_some())
    }

    /// `None` if the device is full, and the work can be done without: it then only makes the host wait.
    pub(super) fn relay(&self, bytes: usize, route: Route<'_>) -> Result<Option<Buffer<u8>>> {
        let is_needed = [route.from, route.to].iter().any(|side| matches!(side, Side::Remote(_)));
        match self.initialised(bytes, |_| Ok(())) {
            Err(error) if error.kind() == ErrorKind::OutOfMemory && !is_needed => Ok(None),
            relay => relay.map(Some),
        }
    }
}
