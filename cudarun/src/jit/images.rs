//! Textures and surfaces as the parameters of a run-time module's kernels.

use cudarun_device::data::ParameterType;

use super::function::Passing;
use crate::data::{DeviceCopy, Layout};
use crate::launch::SliceArg;
use crate::ordering::Claim;
use crate::texture::{SurfaceView, Texel, TextureView};

/// A [`SurfaceView`] of any lifetime. If the argument named one, a launch would borrow the view for all of it.
pub trait AnySurface<T, const D: usize>: SliceArg {}

impl<T, const D: usize> AnySurface<T, D> for SurfaceView<'_, T, D> {}

macro_rules! images {
    ($($ty:ty => $argument:ty;)*) => {$(
        impl<T: Texel, const D: usize> ParameterType for $ty {
            type Kind = Self;
        }

        impl<T: Texel, const D: usize> Passing for $ty {
            type Argument<'a> = $argument;
            type Raw = u64;
            const LAYOUT: &'static Layout = u64::LAYOUT;

            fn raw(argument: &Self::Argument<'_>) -> u64 {
                (**argument).address()
            }

            fn claim<'a>(argument: &'a Self::Argument<'_>, name: &'static str) -> Claim<'a> {
                (**argument).claim(name)
            }
        }
    )*};
}

images! {
    &TextureView<'_, T, D> => &'a TextureView<'a, T, D>;
    &mut SurfaceView<'_, T, D> => &'a mut (dyn AnySurface<T, D> + 'a);
}
