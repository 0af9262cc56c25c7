//! What a kernel sees of an array that the GPU's texture units serve.

use std::marker::PhantomData;

#[cfg(feature = "half")]
use half::f16;

use self::sealed::Sealed;
use crate::DeviceCopy;
use crate::device::{F32x2, F32x4, I32x2, I32x4, U8x4, U32x2, U32x4};
use crate::intrinsics;

mod sealed {
    /// Only this crate can name it, and so implement [`Texel`]. A word holds one channel.
    pub trait Sealed: Sized {
        #[doc(hidden)]
        fn texel_from_words(words: [u32; 4]) -> Self;
        #[doc(hidden)]
        fn texel_to_words(texel: Self) -> [u32; 4];
    }
}

/// An element of an array: one, two or four channels of one type.
///
/// A channel is an integer of up to 32 bits, an `f32` or an `f16`. Several make an array, such as `[u8; 4]`, or a
/// vector, such as [`F32x4`].
pub trait Texel: Sealed + DeviceCopy {
    /// The type of each channel.
    type Channel: DeviceCopy;
    /// What a texture gives for it. That is the type itself, but `f16` becomes `f32`.
    type Sampled: Texel;
    /// As many channels of `f32`.
    type Float: Texel;
}

macro_rules! texel {
    ($ty:ty, $channel:ty, $sampled:ty, $float:ty, $from:expr, $to:expr) => {
        impl Sealed for $ty {
            #[inline]
            fn texel_from_words(words: [u32; 4]) -> Self {
                ($from)(words)
            }

            #[inline]
            fn texel_to_words(texel: Self) -> [u32; 4] {
                ($to)(texel)
            }
        }

        impl Texel for $ty {
            type Channel = $channel;
            type Sampled = $sampled;
            type Float = $float;
        }
    };
}

macro_rules! channel {
    ($ty:ty, $sampled:ty, $from:expr, $to:expr) => {
        texel!($ty, $ty, $sampled, f32, |w: [u32; 4]| ($from)(w[0]), |t: $ty| [($to)(t), 0, 0, 0]);
        texel!(
            [$ty; 2],
            $ty,
            [$sampled; 2],
            [f32; 2],
            |w: [u32; 4]| [w[0], w[1]].map($from),
            |t: [$ty; 2]| [($to)(t[0]), ($to)(t[1]), 0, 0]
        );
        texel!(
            [$ty; 4],
            $ty,
            [$sampled; 4],
            [f32; 4],
            |w: [u32; 4]| w.map($from),
            |t: [$ty; 4]| t.map($to)
        );
    };
}

macro_rules! integers {
    ($($ty:ident)*) => {$(channel!($ty, $ty, |word: u32| word as $ty, |value: $ty| value as u32);)*};
}

macro_rules! vectors {
    ($($ty:ident: $channel:ident $len:literal $float:ident;)*) => {$(
        texel!($ty, $channel, $ty, $float,
            |words: [u32; 4]| $ty::from_array(<[$channel; $len] as Sealed>::texel_from_words(words)),
            |texel: $ty| <[$channel; $len] as Sealed>::texel_to_words(texel.to_array()));
    )*};
}

integers!(u8 i8 u16 i16 u32 i32);
channel!(f32, f32, f32::from_bits, f32::to_bits);
#[cfg(feature = "half")]
channel!(f16, f32, |word: u32| f16::from_bits(word as u16), |value: f16| value.to_bits() as u32);
vectors! {
    F32x2: f32 2 F32x2;
    F32x4: f32 4 F32x4;
    I32x2: i32 2 F32x2;
    I32x4: i32 4 F32x4;
    U32x2: u32 2 F32x2;
    U32x4: u32 4 F32x4;
    U8x4: u8 4 F32x4;
}

/// A kernel's read-only view of an array of `D` axes, through the sampler that the host chose. `T` is what it gives.
///
/// The launcher takes a `TextureView` for it.
#[doc(alias = "cudaTextureObject_t")]
pub struct Texture<'a, T, const D: usize> {
    // The compiler fills these fields in this order, in both types.
    handle: u64,
    shape: [usize; D],
    borrow: PhantomData<&'a T>,
}

/// A kernel's view of an array of `D` axes, whose texels it reads and writes as they are stored.
///
/// The launcher takes a `SurfaceView` for it.
#[doc(alias = "cudaSurfaceObject_t")]
pub struct Surface<'a, T, const D: usize> {
    handle: u64,
    shape: [usize; D],
    borrow: PhantomData<&'a mut T>,
}

impl<T, const D: usize> Clone for Texture<'_, T, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const D: usize> Copy for Texture<'_, T, D> {}

/// The hardware starts at the innermost axis, and always has three.
fn xyz<N: Copy, const D: usize>(at: [N; D], absent: N) -> [N; 3] {
    intrinsics::refuse_unless(D >= 1 && D <= 3, "a texture or a surface has 1 to 3 axes");
    let along = |axis: usize| if axis < D { at[D - 1 - axis] } else { absent };
    [along(0), along(1), along(2)]
}

impl<T: Texel, const D: usize> Texture<'_, T, D> {
    /// The size of each axis, outermost first.
    pub fn shape(&self) -> [usize; D] {
        self.shape
    }

    /// The value at a place, which starts at the outermost axis like the shape: `[y, x]`.
    ///
    /// Texel `i` spans from `i` to `i + 1`, so its centre is at `i + 0.5`. With normalized coordinates, a whole axis
    /// spans from 0 to 1. Any place will do, since the sampler says what lies past the edges.
    #[doc(alias("tex1D", "tex2D", "tex3D"))]
    #[track_caller]
    pub fn sample(&self, at: [f32; D]) -> T {
        intrinsics::require_device("Texture::sample");
        let [x, y, z] = xyz(at, 0.0);
        let (r, g, b, a) = intrinsics::sample_texture(self.handle, x, y, z, D);
        T::texel_from_words([r, g, b, a])
    }
}

impl<T: Texel, const D: usize> Surface<'_, T, D> {
    /// The size of each axis, outermost first.
    pub fn shape(&self) -> [usize; D] {
        self.shape
    }

    /// Where a texel starts. Along x the hardware counts bytes.
    #[track_caller]
    fn place(&self, index: [usize; D]) -> [u32; 3] {
        intrinsics::check_axes(index, self.shape);
        let [x, y, z] = xyz(index, 0);
        [(x as u32).wrapping_mul(size_of::<T>() as u32), y as u32, z as u32]
    }

    /// The texel at an index, such as `[row, column]`.
    ///
    /// # Panics
    ///
    /// If an index is past the end of its axis.
    #[doc(alias("surf1Dread", "surf2Dread", "surf3Dread"))]
    #[track_caller]
    pub fn read(&self, index: [usize; D]) -> T {
        intrinsics::require_device("Surface::read");
        let (at, sizes) = (self.place(index), (D, size_of::<T>(), size_of::<T::Channel>()));
        let (r, g, b, a) = intrinsics::load_surface(self.handle, at, sizes);
        T::texel_from_words([r, g, b, a])
    }

    /// Sets the texel at an index.
    ///
    /// # Panics
    ///
    /// If an index is past the end of its axis.
    #[doc(alias("surf1Dwrite", "surf2Dwrite", "surf3Dwrite"))]
    #[track_caller]
    pub fn write(&mut self, index: [usize; D], texel: T) {
        intrinsics::require_device("Surface::write");
        let (at, sizes) = (self.place(index), (D, size_of::<T>(), size_of::<T::Channel>()));
        intrinsics::store_surface(self.handle, at, sizes, T::texel_to_words(texel));
    }
}

#[cfg(not(kernel))]
impl<T, const D: usize> std::fmt::Debug for Texture<'_, T, D> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "texture of shape {:?}", self.shape)
    }
}

#[cfg(not(kernel))]
impl<T, const D: usize> std::fmt::Debug for Surface<'_, T, D> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "surface of shape {:?}", self.shape)
    }
}
