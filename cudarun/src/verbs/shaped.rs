//! The verbs of arrays with several axes.

use crate::data::DeviceCopy;
use crate::error::{Error, Result};
use crate::memory::copy::{RELAY_BYTES, Route};
use crate::memory::{PitchedBuffer, ShapedView, ShapedViewMut};
use crate::ordering::{Access, Command};
use crate::stream::Stream;

impl Stream {
    /// An array of zeros whose rows are padded, so that each starts at a multiple of 256 bytes.
    ///
    /// ```
    /// # let gpu = cudarun::Gpu::auto()?;
    /// let mut image = gpu.pitched::<f32, 2>([2, 3])?;
    /// image.view_mut().write(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])?;
    /// assert_eq!(image.pitch(), 64);
    /// assert_eq!(image.view().slice([0..2, 1..2]).to_vec()?, [2.0, 5.0]);
    /// # cudarun::Result::<()>::Ok(())
    /// ```
    #[doc(alias = "cuMemAllocPitch")]
    pub fn pitched<T: DeviceCopy, const D: usize>(
        &self,
        shape: [usize; D],
    ) -> Result<PitchedBuffer<T, D>> {
        PitchedBuffer::new(shape, |len| self.zeros(len))
    }

    /// Like [`Stream::copy`], between two arrays of one shape and any strides.
    ///
    /// A block of up to three axes is one call of the driver. Each index of a further axis may cost another.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) if the shapes differ.
    #[doc(alias = "cuMemcpy3DAsync")]
    pub fn copy_shaped<T: DeviceCopy, const D: usize>(
        &self,
        from: ShapedView<'_, T, D>,
        to: ShapedViewMut<'_, T, D>,
    ) -> Result<()> {
        let to = to.as_view();
        if from.shape() != to.shape() {
            return Err(Error::invalid(format!(
                "cannot copy shape {:?} into {:?}: the shapes must be equal, so slice the larger side",
                from.shape(),
                to.shape()
            )));
        }
        let Some((source, target)) =
            from.allocation().zip(to.allocation()).filter(|_| to.size() > 0)
        else {
            return Ok(());
        };
        let (device, is_captured) = (&self.context().device, self.active_capture().is_some());
        let (from_side, to_side) =
            (source.side(device, is_captured)?, target.side(device, is_captured)?);
        let (route, copy) = (Route { device, from: from_side, to: to_side }, from.copy_to(to));
        let wants_relay =
            route.wants_relay() || copy.repeats() && route.within_target().wants_relay();
        let relay = wants_relay.then(|| self.relay(RELAY_BYTES.min(to.size()), route));
        let relay = relay.transpose()?.flatten();

        let mut claims = vec![
            from.claim("from", Access::Read),
            to.claim("to", Access::Write).replacing(to.is_whole()),
        ];
        claims.extend(relay.as_ref().map(|relay| relay.overwrite("a relay")));
        let room = relay.as_ref().map(|relay| (relay.address(), relay.len()));
        self.submit(Command::Verb("copy_shaped"), &mut claims, |backend, stream| {
            route.copy_strided(backend, stream, &copy, room)
        })
    }
}
