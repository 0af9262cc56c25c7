//! cudarc's slices, seen as cudarun's.

use std::slice::IterMut;
use std::sync::Arc;

use cudarc::driver::{
    CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr as _, DevicePtrMut as _, DeviceSlice,
    SyncOnDrop,
};
use cudarun::__private::adapter::{Foreign, Loan};
use cudarun::{DeviceCopy, DevicePtr, Result, Slice};

/// What [`Bridge::borrow`](crate::Bridge::borrow) takes.
///
/// | It takes | The closure gets |
/// |---|---|
/// | `&CudaSlice<T>`, `&CudaView<T>`, `&CudaViewMut<T>` | `&Slice<T>` |
/// | `&mut CudaSlice<T>`, `&mut CudaViewMut<T>` | `&mut Slice<T>` |
/// | A tuple of two to eight of these, or a `Vec` | The same of slices |
///
/// It is sealed. Safe code can implement cudarc's own `DevicePtr` with any address.
pub trait Borrowable: Sealed {
    /// What the closure gets.
    type Slices<'a>;

    /// Takes a loan for each slice, in the order of `visit`.
    #[doc(hidden)]
    fn slices<'a>(&self, loans: &mut IterMut<'a, Loan>) -> Self::Slices<'a>;
}

/// One use of one slice, as cudarc tracks it: its stream has been made to wait for the slice's earlier uses.
pub struct Access<'a> {
    pub memory: Result<Foreign>,
    /// The stream that allocated the slice, and will free it.
    pub home: &'a Arc<CudaStream>,
    /// Dropping it tells cudarc that the use ends with the work that is on `home` now.
    pub end: SyncOnDrop<'a>,
}

pub trait Sealed {
    fn visit(&mut self, visitor: &mut dyn FnMut(Access<'_>));
}

fn next<'a>(loans: &mut IterMut<'a, Loan>) -> &'a mut Loan {
    loans.next().expect("there is a loan for each slice")
}

macro_rules! slice {
    ($theirs:ty, $device_ptr:ident, $ours:ty, $view:ident) => {
        impl<T: DeviceCopy> Sealed for $theirs {
            fn visit(&mut self, visitor: &mut dyn FnMut(Access<'_>)) {
                let (home, len) = (DeviceSlice::stream(&**self).clone(), self.len());
                let (address, end) = self.$device_ptr(&home);
                let memory = Foreign::new(DevicePtr::<T>::from_address(address), len);
                visitor(Access { memory, home: &home, end });
            }
        }

        impl<T: DeviceCopy> Borrowable for $theirs {
            type Slices<'a> = $ours;

            fn slices<'a>(&self, loans: &mut IterMut<'a, Loan>) -> $ours {
                next(loans).$view()
            }
        }
    };
}

slice!(&CudaSlice<T>, device_ptr, &'a Slice<T>, as_slice);
slice!(&CudaView<'_, T>, device_ptr, &'a Slice<T>, as_slice);
slice!(&CudaViewMut<'_, T>, device_ptr, &'a Slice<T>, as_slice);
slice!(&mut CudaSlice<T>, device_ptr_mut, &'a mut Slice<T>, as_slice_mut);
slice!(&mut CudaViewMut<'_, T>, device_ptr_mut, &'a mut Slice<T>, as_slice_mut);

impl<B: Sealed> Sealed for Vec<B> {
    fn visit(&mut self, visitor: &mut dyn FnMut(Access<'_>)) {
        self.iter_mut().for_each(|each| each.visit(visitor));
    }
}

impl<B: Borrowable> Borrowable for Vec<B> {
    type Slices<'a> = Vec<B::Slices<'a>>;

    fn slices<'a>(&self, loans: &mut IterMut<'a, Loan>) -> Self::Slices<'a> {
        self.iter().map(|each| each.slices(loans)).collect()
    }
}

macro_rules! tuple {
    ($($field:ident $index:tt),*) => {
        impl<$($field: Sealed),*> Sealed for ($($field),*) {
            fn visit(&mut self, visitor: &mut dyn FnMut(Access<'_>)) {
                $(self.$index.visit(visitor);)*
            }
        }

        impl<$($field: Borrowable),*> Borrowable for ($($field),*) {
            type Slices<'a> = ($($field::Slices<'a>),*);

            fn slices<'a>(&self, loans: &mut IterMut<'a, Loan>) -> Self::Slices<'a> {
                ($(self.$index.slices(loans)),*)
            }
        }
    };
}

crate::for_tuples!(tuple);
