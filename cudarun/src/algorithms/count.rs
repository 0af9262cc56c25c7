//! The types that hold a number of elements.

/// The types of indices, of segments' offsets and of a histogram's counts: the integers of 32 and 64 bits.
pub trait Count: sealed::Sealed {}

mod sealed {
    pub trait Sealed: crate::DeviceCopy {
        const MOST: usize;
    }
}

macro_rules! counts {
    ($($ty:ty)*) => {$(
        impl Count for $ty {}

        impl sealed::Sealed for $ty {
            const MOST: usize = <$ty>::MAX as usize;
        }
    )*};
}

counts!(u32 u64 usize i32 i64 isize);
