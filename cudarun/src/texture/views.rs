//! What a launcher takes for a texture or a surface.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::launch::{ShapedArg, SliceArg};
use crate::memory::Allocation;
use crate::ordering::{Access, Claim};

/// An array as a kernel samples it, from [`Array::texture`](super::Array::texture). `T` is what the kernel gets.
///
/// A kernel in Rust has a [`Texture`](super::Texture) for it. A declaration has `&TextureView<T, D>` where its kernel
/// takes a `cudaTextureObject_t`.
#[doc(alias = "CUtexObject")]
pub struct TextureView<'a, T, const D: usize> {
    memory: &'a Arc<Allocation>,
    handle: u64,
    shape: [usize; D],
    texel: PhantomData<T>,
}

/// An array as a kernel reads and writes it, from [`Array::surface`](super::Array::surface).
///
/// A kernel in Rust has a [`Surface`](super::Surface) for it. A declaration has `&mut SurfaceView<T, D>` where its
/// kernel takes a `cudaSurfaceObject_t`.
#[doc(alias = "CUsurfObject")]
pub struct SurfaceView<'a, T, const D: usize> {
    memory: &'a Arc<Allocation>,
    handle: u64,
    shape: [usize; D],
    texel: PhantomData<T>,
}

impl<T, const D: usize> Clone for TextureView<'_, T, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T, const D: usize> Copy for TextureView<'_, T, D> {}

/// A texture or a surface, as the launcher of a declared kernel handles it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a texture or a surface that a kernel can take",
    label = "write `&cudarun::texture::TextureView<T, D>` or `&mut cudarun::texture::SurfaceView<T, D>`"
)]
pub trait ImageArg {
    fn handle(&self) -> u64;
    fn claim(&self, name: &'static str) -> Claim<'_>;
}

macro_rules! views {
    ($($view:ident $what:literal $access:ident $($mut:ident)?;)*) => {$(
        impl<'a, T, const D: usize> $view<'a, T, D> {
            pub(super) fn new(memory: &'a Arc<Allocation>, handle: u64, shape: [usize; D]) -> Self {
                Self { memory, handle, shape, texel: PhantomData }
            }

            /// The size of each axis, outermost first.
            pub fn shape(&self) -> [usize; D] {
                self.shape
            }
        }

        // A kernel in Rust gets the handle where a shaped array has its address.
        impl<T, const D: usize> SliceArg for $view<'_, T, D> {
            #[inline]
            fn address(&self) -> u64 {
                self.handle
            }

            #[inline]
            fn claim(&self, name: &'static str) -> Claim<'_> {
                Claim::new(name, Some(self.memory), Access::$access)
            }
        }

        impl<T, const D: usize> ShapedArg for $view<'_, T, D> {
            #[inline]
            fn word(&self, index: usize) -> usize {
                self.shape[index]
            }
        }

        impl<T, const D: usize> ImageArg for &$($mut)? $view<'_, T, D> {
            #[inline]
            fn handle(&self) -> u64 {
                self.handle
            }

            #[inline]
            fn claim(&self, name: &'static str) -> Claim<'_> {
                SliceArg::claim(&**self, name)
            }
        }

        impl<T, const D: usize> fmt::Debug for $view<'_, T, D> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{} of {} in shape {:?}", $what, std::any::type_name::<T>(), self.shape)
            }
        }
    )*};
}

views! {
    TextureView "texture" Read;
    SurfaceView "surface" Write mut;
}
