//! cudarun's slices, seen as cudarc's.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::sync::Arc;

use cudarc::driver::sys::{CUdeviceptr, CUstreamCaptureStatus};
use cudarc::driver::{
    CudaStream, DevicePtr, DevicePtrMut, DeviceSlice, LaunchArgs, PushKernelArg, SyncOnDrop,
};
use cudarun::__private::adapter::address;
use cudarun::raw::Use;
use cudarun::{Buffer, DeviceCopy, OwnedView, Slice, View, ViewMut};

/// A slice of cudarun's that cudarc may read, from [`Bridge::lend`](crate::Bridge::lend).
///
/// cudarc's copies, libraries and launches take it where they take a `&CudaSlice<T>`. It stays on its thread, as the
/// per-thread stream is another stream elsewhere.
///
/// On any stream but the bridge's, a copy or a library's call makes the host wait. A launch cannot tell which stream it
/// is on, so whoever makes it promises that it is on the bridge's.
///
/// # Panics
///
/// If a copy or a library's call takes it on a stream that is capturing a graph.
#[derive(Debug)]
pub struct Lent<'a, T> {
    address: CUdeviceptr,
    len: usize,
    stream: &'a Arc<CudaStream>,
    element: PhantomData<*const T>,
}

/// A [`Lent`] that cudarc may also write, where it takes a `&mut CudaSlice<T>`.
#[derive(Debug)]
pub struct LentMut<'a, T>(Lent<'a, T>);

impl<T> Lent<'_, T> {
    fn lent(&self) -> &Self {
        self
    }

    fn on<'a>(&self, stream: &'a CudaStream) -> (CUdeviceptr, SyncOnDrop<'a>) {
        // cudarc's traits can return no error.
        assert!(
            stream.capture_status() == Ok(CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE),
            "cannot use a lent slice on a stream that has failed or is capturing, since a graph would \
             outlive the loan; capture a copy in a `CudaSlice` instead"
        );
        if *stream == **self.stream {
            return (self.address, SyncOnDrop::Sync(None));
        }
        stream.join(self.stream).expect("cannot order another stream with the bridge's");
        (self.address, SyncOnDrop::sync_stream(stream))
    }
}

impl<'a, T> LentMut<'a, T> {
    fn lent(&self) -> &Lent<'a, T> {
        &self.0
    }
}

macro_rules! readable {
    ($($lent:ident)*) => {$(
        impl<T> DeviceSlice<T> for $lent<'_, T> {
            fn len(&self) -> usize {
                self.lent().len
            }

            fn stream(&self) -> &Arc<CudaStream> {
                self.lent().stream
            }
        }

        impl<T> DevicePtr<T> for $lent<'_, T> {
            fn device_ptr<'a>(&'a self, stream: &'a CudaStream) -> (CUdeviceptr, SyncOnDrop<'a>) {
                self.lent().on(stream)
            }
        }

        // SAFETY: the kernel gets the address, which lives as long as the arguments do.
        unsafe impl<'a, 'b: 'a, T> PushKernelArg<&'b $lent<'_, T>> for LaunchArgs<'a> {
            fn arg(&mut self, slice: &'b $lent<'_, T>) -> &mut Self {
                self.arg(&slice.lent().address)
            }
        }
    )*};
}

readable!(Lent LentMut);

impl<T> DevicePtrMut<T> for LentMut<'_, T> {
    fn device_ptr_mut<'a>(&'a mut self, stream: &'a CudaStream) -> (CUdeviceptr, SyncOnDrop<'a>) {
        self.0.on(stream)
    }
}

// SAFETY: the kernel gets the address, which lives as long as the arguments do.
unsafe impl<'a, 'b: 'a, T> PushKernelArg<&'b mut LentMut<'_, T>> for LaunchArgs<'a> {
    fn arg(&mut self, slice: &'b mut LentMut<'_, T>) -> &mut Self {
        self.arg(&slice.0.address)
    }
}

/// What [`Bridge::lend`](crate::Bridge::lend) takes. It is sealed.
///
/// | It takes | The closure gets |
/// |---|---|
/// | `&Buffer<T>`, `&Slice<T>`, or a reference to a view | [`Lent<T>`] |
/// | `&mut Buffer<T>`, `&mut Slice<T>`, `&mut ViewMut<T>` | [`LentMut<T>`] |
/// | A tuple of two to eight of these | A tuple |
pub trait Lendable: Sealed {
    /// What the closure gets.
    type Slices<'a>;

    #[doc(hidden)]
    fn slices<'a, 'b>(
        &'b mut self,
        stream: &'a Arc<CudaStream>,
        uses: &mut Vec<Use<'b>>,
    ) -> Self::Slices<'a>;
}

pub trait Sealed {}

macro_rules! slices {
    ($lent:ident, $wrap:expr, $access:ident: $($ours:ty),*) => {$(
        impl<T> Sealed for $ours {}

        impl<T: DeviceCopy> Lendable for $ours {
            type Slices<'a> = $lent<'a, T>;

            fn slices<'a, 'b>(
                &'b mut self,
                stream: &'a Arc<CudaStream>,
                uses: &mut Vec<Use<'b>>,
            ) -> $lent<'a, T> {
                let (len, slice) = (self.len(), Use::$access::<T>(self));
                let lent = Lent { address: address(&slice), len, stream, element: PhantomData };
                uses.push(slice);
                $wrap(lent)
            }
        }
    )*};
}

slices!(Lent, std::convert::identity, read: &Slice<T>, &Buffer<T>, &View<'_, T>, &ViewMut<'_, T>, &OwnedView<T>);
slices!(LentMut, LentMut, write: &mut Slice<T>, &mut Buffer<T>, &mut ViewMut<'_, T>);

macro_rules! tuple {
    ($($field:ident $index:tt),*) => {
        impl<$($field: Sealed),*> Sealed for ($($field),*) {}

        impl<$($field: Lendable),*> Lendable for ($($field),*) {
            type Slices<'a> = ($($field::Slices<'a>),*);

            fn slices<'a, 'b>(
                &'b mut self,
                stream: &'a Arc<CudaStream>,
                uses: &mut Vec<Use<'b>>,
            ) -> Self::Slices<'a> {
                ($(self.$index.slices(stream, uses)),*)
            }
        }
    };
}

crate::for_tuples!(tuple);
