//! From a launcher's arguments to what the driver takes.

use std::any::type_name;
use std::ffi::c_void;

use crate::backend::{Address, EncodedMap};
use crate::data::DevicePtr;
use crate::error::{Error, Result};
use crate::memory::{ShapedView, ShapedViewMut, Slice, TensorMap, TensorMapMut};
use crate::module::Kernel;
use crate::ordering::{Access, Claim};

/// Where the driver reads an argument from.
#[inline]
pub fn value<T>(value: &T) -> *const c_void {
    // An empty struct takes one byte in C++.
    static EMPTY: u8 = 0;
    if size_of::<T>() == 0 { (&raw const EMPTY).cast() } else { std::ptr::from_ref(value).cast() }
}

/// A slice, an optional slice or a raw pointer, as generated code handles all of them.
#[diagnostic::on_unimplemented(message = "`aligned` takes a slice or a `DevicePtr`, not `{Self}`")]
pub trait SliceArg {
    fn address(&self) -> Address;

    /// `None` for an absent slice.
    fn count(&self) -> Option<usize> {
        None
    }

    fn claim(&self, name: &'static str) -> Claim<'_> {
        Claim::nothing(name)
    }
}

macro_rules! slice_args {
    ($($ty:ty => $access:ident),*) => {$(
        impl<T> SliceArg for $ty {
            #[inline]
            fn address(&self) -> Address {
                Slice::address(self)
            }

            #[inline]
            fn count(&self) -> Option<usize> {
                Some(self.len())
            }

            #[inline]
            fn claim(&self, name: &'static str) -> Claim<'_> {
                Slice::claim(self, name, Access::$access)
            }
        }
    )*};
}

slice_args!(&Slice<T> => Read, &mut Slice<T> => Write);

impl<S: SliceArg> SliceArg for Option<S> {
    #[inline]
    fn address(&self) -> Address {
        self.as_ref().map_or(0, S::address)
    }

    #[inline]
    fn count(&self) -> Option<usize> {
        self.as_ref()?.count()
    }

    #[inline]
    fn claim(&self, name: &'static str) -> Claim<'_> {
        self.as_ref().map_or(Claim::nothing(name), |slice| slice.claim(name))
    }
}

/// An array with a shape, or an optional one.
pub trait ShapedArg {
    /// One of the numbers that follow its address: its sizes, and then its strides. Past those it is 0.
    fn word(&self, index: usize) -> usize;
}

impl<T, const D: usize> ShapedArg for ShapedView<'_, T, D> {
    #[inline]
    fn word(&self, index: usize) -> usize {
        [self.shape(), self.strides()].as_flattened().get(index).copied().unwrap_or(0)
    }
}

impl<T, const D: usize> ShapedArg for ShapedViewMut<'_, T, D> {
    #[inline]
    fn word(&self, index: usize) -> usize {
        self.as_view().word(index)
    }
}

impl<S: ShapedArg> ShapedArg for Option<S> {
    #[inline]
    fn word(&self, index: usize) -> usize {
        self.as_ref().map_or(0, |array| array.word(index))
    }
}

macro_rules! shaped_args {
    ($($ty:ident $($view:ident)? => $access:ident),*) => {$(
        impl<T, const D: usize> SliceArg for $ty<'_, T, D> {
            #[inline]
            fn address(&self) -> Address {
                ShapedView::address(&(*self)$(.$view)?)
            }

            #[inline]
            fn count(&self) -> Option<usize> {
                Some(self.len())
            }

            #[inline]
            fn claim(&self, name: &'static str) -> Claim<'_> {
                ShapedView::claim(&(*self)$(.$view)?, name, Access::$access)
            }
        }
    )*};
}

shaped_args!(ShapedView => Read, ShapedViewMut view => Write);

impl<T> SliceArg for DevicePtr<T> {
    #[inline]
    fn address(&self) -> Address {
        DevicePtr::address(*self)
    }
}

/// A tensor map, as generated code handles it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tensor map that a kernel can take",
    label = "write `&cudarun::TensorMap<T, D>`, or `&mut cudarun::TensorMapMut<T, D>` if the kernel writes through it"
)]
pub trait MapArg {
    fn encoded(&self) -> EncodedMap;
    fn claim(&self, name: &'static str) -> Claim<'_>;
}

macro_rules! map_args {
    ($($ty:ty),*) => {$(
        impl<T, const D: usize> MapArg for $ty {
            #[inline]
            fn encoded(&self) -> EncodedMap {
                *(**self).encoded()
            }

            #[inline]
            fn claim(&self, name: &'static str) -> Claim<'_> {
                (**self).claim(name)
            }
        }
    )*};
}

map_args!(&TensorMap<'_, T, D>, &mut TensorMapMut<'_, T, D>);

/// The value of a `#[len]` parameter. Absent slices do not count.
#[inline]
pub fn common_len<L: TryFrom<usize>, const N: usize>(
    kernel: &Kernel,
    param: &str,
    names: &[&str; N],
    lengths: [Option<usize>; N],
) -> Result<L> {
    let len = lengths.iter().find_map(|&len| len).unwrap_or(0);
    match L::try_from(len) {
        Ok(common) if lengths.iter().all(|other| other.is_none_or(|other| other == len)) => {
            Ok(common)
        }
        _ => Err(no_common_len(kernel, (param, type_name::<L>()), names, &lengths)),
    }
}

#[cold]
fn no_common_len(
    kernel: &Kernel,
    (param, ty): (&str, &str),
    names: &[&str],
    lengths: &[Option<usize>],
) -> Error {
    let mut present = names.iter().zip(lengths).filter_map(|(&name, &len)| Some((name, len?)));
    let (first, len) = present.next().unwrap_or_default();
    kernel.spec.refuse(match present.find(|&(_, other_len)| other_len != len) {
        Some((other, other_len)) => format!(
            "`{first}` has {len} elements and `{other}` has {other_len}, but `{param}` is the length \
             of both; slice the longer one"
        ),
        None => format!(
            "`{first}` has {len} elements, which `{param}: {ty}` cannot hold; launch on parts of it, \
             or widen the kernel's parameter"
        ),
    })
}
