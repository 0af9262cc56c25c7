//! The array, and making one.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::storage::Storage;
use super::{Sampler, SurfaceView, Texel, TextureView, xyz};
use crate::backend::{ArrayLayout, ChannelClass};
use crate::data::{DeviceCopy, Form};
use crate::error::{Error, Result};
use crate::memory::{Allocation, Slice};
use crate::stream::Stream;

/// Texels along one to three axes, in the layout that the GPU's texture units want. It comes from [`Stream::array`]
/// or [`Stream::upload_array`].
///
/// No pointer reaches it. Kernels take its [`texture`](Self::texture) or its [`surface`](Self::surface), and
/// [copies](Stream::copy_to_array) move blocks of it. It is ordered, captured and dropped as a buffer is.
#[doc(alias = "CUarray")]
pub struct Array<T, const D: usize> {
    // The allocation has another hold on this, and must be the last to let go.
    pub(super) storage: Arc<Storage>,
    pub(super) memory: Arc<Allocation>,
    stream: Stream,
    shape: [usize; D],
    texel: PhantomData<T>,
}

impl Stream {
    /// An array of zeros. `shape` starts at the outermost axis: `[height, width]`.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) inside a capture, or if an axis is empty or past the
    /// device's limit.
    #[doc(alias = "cuArray3DCreate")]
    pub fn array<T: Texel, const D: usize>(&self, shape: [usize; D]) -> Result<Array<T, D>> {
        let mut array = Array::new(self, shape)?;
        array.set(&self.zeros(array.len())?).map(|()| array)
    }

    /// An array that holds a copy of `host`, which has the texels row by row.
    ///
    /// # Errors
    ///
    /// As for [`Stream::array`], and unless the product of the sizes is the length of `host`.
    pub fn upload_array<T: Texel, const D: usize>(
        &self,
        host: &[T],
        shape: [usize; D],
    ) -> Result<Array<T, D>> {
        let mut array = Array::new(self, shape)?;
        array.write(host).map(|()| array)
    }
}

impl<T: Texel, const D: usize> Array<T, D> {
    /// Its texels have no values yet.
    fn new(stream: &Stream, shape: [usize; D]) -> Result<Self> {
        const { assert!(1 <= D && D <= 3, "an array has 1 to 3 axes") };
        stream.forbid_in_capture("make an array")?;
        let class = match T::Channel::LAYOUT.form {
            Form::Unsigned => ChannelClass::Unsigned,
            Form::Signed => ChannelClass::Signed,
            _ => ChannelClass::Float,
        };
        let channel_bytes = size_of::<T::Channel>();
        let channels = size_of::<T>() / channel_bytes;
        let layout = ArrayLayout { rank: D, sizes: xyz(shape, 1), class, channel_bytes, channels };

        let context = stream.context();
        context.heap.reclaim_behind(stream.queue())?;
        let storage = Arc::new(Storage::new(context, layout)?);
        let memory = Allocation::of_array(context, storage.array.clone(), storage.clone());
        Ok(Self { storage, memory, stream: stream.clone(), shape, texel: PhantomData })
    }

    /// The size of each axis, outermost first.
    pub fn shape(&self) -> [usize; D] {
        self.shape
    }

    fn len(&self) -> usize {
        self.shape.iter().product()
    }

    fn set(&mut self, texels: &Slice<T>) -> Result<()> {
        self.stream.clone().copy_to_array(texels.shaped(self.shape), self, [0; D])
    }

    /// Replaces every texel with those of `host`, which has them row by row.
    ///
    /// They pass through a buffer of their own, and the stream that made the array copies them in.
    pub fn write(&mut self, host: &[T]) -> Result<()> {
        if host.len() != self.len() {
            return Err(Error::invalid(format!(
                "{self:?} has {} texels, and the host's slice has {}; pass one for each",
                self.len(),
                host.len()
            )));
        }
        self.set(&self.stream.upload(host)?)
    }

    /// Waits for the work that writes it, and gives its texels row by row.
    ///
    /// The stream that made the array copies them out, so this waits for that one's earlier work too.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.stream.forbid_in_capture("copy to ordinary host memory")?;
        let mut texels = self.stream.zeros(self.len())?;
        self.stream.copy_from_array(self, [0; D], texels.shaped_mut(self.shape))?;
        texels.to_vec()
    }

    /// A texture that gives its texels as they are, but `f16` as `f32`.
    ///
    /// The first call with a sampler makes an object in the driver, and later ones cost next to nothing.
    ///
    /// # Errors
    ///
    /// [`InvalidArgument`](crate::ErrorKind::InvalidArgument) for a linear filter on integers, and for a mode that
    /// repeats unless the coordinates are normalized.
    #[doc(alias = "cuTexObjectCreate")]
    pub fn texture(&self, sampler: Sampler<D>) -> Result<TextureView<'_, T::Sampled, D>> {
        self.sampled(sampler, false)
    }

    /// A texture that gives integers of 8 or 16 bits as floats, which a filter can blend. Unsigned ones span from
    /// 0 to 1, and signed ones from -1 to 1.
    #[doc(alias = "cudaReadModeNormalizedFloat")]
    pub fn float_texture(&self, sampler: Sampler<D>) -> Result<TextureView<'_, T::Float, D>> {
        self.sampled(sampler, true)
    }

    fn sampled<V>(&self, sampler: Sampler<D>, wants_floats: bool) -> Result<TextureView<'_, V, D>> {
        let sampling = sampler.for_array(self.storage.raw().1, wants_floats)?;
        Ok(TextureView::new(&self.memory, self.storage.object(Some(sampling))?, self.shape))
    }

    /// The view through which a kernel reads and writes single texels.
    #[doc(alias = "cuSurfObjectCreate")]
    pub fn surface(&mut self) -> Result<SurfaceView<'_, T, D>> {
        Ok(SurfaceView::new(&self.memory, self.storage.object(None)?, self.shape))
    }
}

impl<T, const D: usize> fmt::Debug for Array<T, D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "array of {} in shape {:?}", std::any::type_name::<T>(), self.shape)
    }
}
