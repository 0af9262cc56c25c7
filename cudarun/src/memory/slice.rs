#![allow(unsafe_code)]

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::Allocation;
use crate::backend::{ALLOCATION_ALIGN, Address};
use crate::data::{DeviceCopy, DevicePtr};
use crate::error::{Error, Result};
use crate::ordering::{Access, Claim, Part};

/// Kernels written in Rust count on no length being greater, even if the elements have no size.
pub(crate) const MOST_ELEMENTS: usize = 1 << 48;

/// A run of elements in an allocation, with their type left out.
#[derive(Clone)]
pub(super) struct Region {
    /// A buffer of no bytes has none.
    pub allocation: Option<Arc<Allocation>>,
    pub address: Address,
    pub len: usize,
    /// The bytes of the buffer that it is all or part of.
    pub whole: usize,
}

/// Elements in device memory. A [`Buffer`](crate::Buffer) and its views dereference to this, as a
/// `Vec` does to `[T]`, and launchers take it by reference.
///
/// Like `[T]` it is unsized, so `mem::swap` cannot trade the memory behind two of them.
#[repr(transparent)]
pub struct Slice<T> {
    element: PhantomData<T>,
    /// Always one. The array is what makes the type unsized.
    regions: [Region],
}

impl Region {
    /// Room for `len` elements, in the bytes that `allocate` is asked for unless there are none.
    #[inline]
    pub fn allocate<T>(
        len: usize,
        allocate: impl FnOnce(usize) -> Result<Arc<Allocation>>,
    ) -> Result<Self> {
        let align = align_of::<T>().max(ALLOCATION_ALIGN);
        let bytes = len.checked_mul(size_of::<T>());
        match bytes.filter(|&bytes| bytes.max(len) <= MOST_ELEMENTS) {
            // The driver refuses to allocate nothing. The address only has to be aligned, and told
            // apart from the null that `None` passes.
            Some(0) => Ok(Self { allocation: None, address: align as u64, len, whole: 0 }),
            Some(whole) => {
                let allocation = allocate(whole + align - ALLOCATION_ALIGN)?;
                let address = allocation.address.next_multiple_of(align_of::<T>() as u64);
                Ok(Self { allocation: Some(allocation), address, len, whole })
            }
            None => Err(Error::out_of_memory(format!(
                "cannot allocate {len} elements of {} bytes, which is more than any device holds; \
                 check how the length was computed",
                size_of::<T>()
            ))),
        }
    }

    #[inline]
    pub fn as_slice<T>(&self) -> &Slice<T> {
        // SAFETY: `Slice` is a transparent wrapper of `[Region]`.
        unsafe { &*(std::ptr::from_ref(std::slice::from_ref(self)) as *const Slice<T>) }
    }

    #[inline]
    pub fn as_slice_mut<T>(&mut self) -> &mut Slice<T> {
        // SAFETY: `Slice` is a transparent wrapper of `[Region]`.
        unsafe { &mut *(std::ptr::from_mut(std::slice::from_mut(self)) as *mut Slice<T>) }
    }
}

impl<T> Slice<T> {
    #[inline]
    pub(super) fn region(&self) -> &Region {
        &self.regions[0]
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.region().len
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn size(&self) -> usize {
        self.len() * size_of::<T>()
    }

    #[inline]
    pub(crate) fn address(&self) -> Address {
        self.region().address
    }

    #[inline]
    pub(crate) fn claim(&self, name: &'static str, access: Access) -> Claim<'_> {
        let part = Part { address: self.address(), bytes: self.size(), axes: None };
        Claim::new(name, self.region().allocation.as_ref(), access).within(part)
    }

    /// The claim of work that writes every element and reads none.
    #[inline]
    pub(crate) fn overwrite(&self, name: &'static str) -> Claim<'_> {
        self.claim(name, Access::Write).replacing(self.size() == self.region().whole)
    }
}

impl<T: DeviceCopy> Slice<T> {
    /// The raw address of the first element. It is never null, even if there are none.
    pub fn as_ptr(&self) -> DevicePtr<T> {
        if let Some(allocation) = &self.region().allocation {
            allocation.context.pointer_map.add(allocation);
        }
        DevicePtr::from_address(self.address())
    }
}

impl<T> AsRef<Self> for Slice<T> {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl<T> AsMut<Self> for Slice<T> {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

impl<T> fmt::Debug for Slice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}; {}] at {:#x}", std::any::type_name::<T>(), self.len(), self.address())
    }
}

/// Gives a type that holds a `region` its `Deref`, `AsRef` and `Debug`, and with `mut` their twins.
macro_rules! slice_like {
    (mut $ty:ty) => {
        slice_like!($ty);

        impl<T> std::ops::DerefMut for $ty {
            #[inline]
            fn deref_mut(&mut self) -> &mut Slice<T> {
                self.region.as_slice_mut()
            }
        }

        impl<T> AsMut<Slice<T>> for $ty {
            fn as_mut(&mut self) -> &mut Slice<T> {
                self
            }
        }
    };
    ($ty:ty) => {
        impl<T> std::ops::Deref for $ty {
            type Target = Slice<T>;

            #[inline]
            fn deref(&self) -> &Slice<T> {
                self.region.as_slice()
            }
        }

        impl<T> AsRef<Slice<T>> for $ty {
            fn as_ref(&self) -> &Slice<T> {
                self
            }
        }

        impl<T> std::fmt::Debug for $ty {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                (**self).fmt(f)
            }
        }
    };
}

pub(super) use slice_like;
