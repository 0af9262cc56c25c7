//! The methods of `*const T` and `*mut T`.

use crate::corelib::Methods;
use crate::intrinsics::{self, thin, unchecked};

/// A move by elements and one by bytes, each of which `$signed` makes an `isize` of.
macro_rules! moves {
    ($kind:tt $($name:ident $byte_name:ident $wrapping:ident $wrapping_byte:ident $count:ident $signed:ident;)*) => {$(
        impl<T> Methods<*$kind T> {
            pub unsafe fn $name(this: *$kind T, count: $count) -> *$kind T {
                Self::$wrapping(this, count)
            }

            pub fn $wrapping(this: *$kind T, count: $count) -> *$kind T {
                unchecked(intrinsics::offset(this, $signed(count as isize) as usize))
            }
        }

        impl<T: ?Sized> Methods<*$kind T> {
            pub unsafe fn $byte_name(this: *$kind T, count: $count) -> *$kind T {
                Self::$wrapping_byte(this, count)
            }

            pub fn $wrapping_byte(this: *$kind T, count: $count) -> *$kind T {
                intrinsics::expose_bytes::<T>();
                unchecked(intrinsics::moved(this, $signed(count as isize)))
            }
        }
    )*};
}

fn forwards(count: isize) -> isize {
    count
}

fn backwards(count: isize) -> isize {
    count.wrapping_neg()
}

/// The methods that are a function of the module under another name.
macro_rules! forwarded {
    ($kind:tt $($name:ident($this:ident $(, $param:ident: $ty:ty)*) -> $output:ty, $function:ident($($arg:ident),*);)*) => {
        impl<T> Methods<*$kind T> {$(
            pub unsafe fn $name($this: *$kind T $(, $param: $ty)*) -> $output {
                // SAFETY: the caller's promise.
                unsafe { super::$function($($arg),*) }
            }
        )*}
    };
}

macro_rules! pointers {
    ($kind:tt $as_array:ident) => {
        moves!($kind
            add byte_add wrapping_add wrapping_byte_add usize forwards;
            sub byte_sub wrapping_sub wrapping_byte_sub usize backwards;
            offset byte_offset wrapping_offset wrapping_byte_offset isize forwards;
        );

        forwarded!($kind
            read(this) -> T, read(this);
            read_unaligned(this) -> T, read_unaligned(this);
            read_volatile(this) -> T, read_volatile(this);
            copy_to(this, to: *mut T, count: usize) -> (), copy(this, to, count);
            copy_to_nonoverlapping(this, to: *mut T, count: usize) -> (), copy_nonoverlapping(this, to, count);
        );

        impl<T: ?Sized> Methods<*$kind T> {
            pub fn is_null(this: *$kind T) -> bool {
                intrinsics::is_null(thin(this))
            }

            pub fn cast<U>(this: *$kind T) -> *$kind U {
                this as *$kind U
            }

            pub fn addr(this: *$kind T) -> usize {
                intrinsics::to_address(thin(this))
            }

            pub fn expose_provenance(this: *$kind T) -> usize {
                this as *const () as usize
            }

            pub fn with_addr(this: *$kind T, address: usize) -> *$kind T {
                unchecked(intrinsics::moved(this, address.wrapping_sub(Self::addr(this)) as isize))
            }

            pub fn map_addr(this: *$kind T, change: impl FnOnce(usize) -> usize) -> *$kind T {
                Self::with_addr(this, change(Self::addr(this)))
            }

            pub unsafe fn as_ref<'a>(this: *$kind T) -> Option<&'a T> {
                // SAFETY: the caller's promise.
                if Self::is_null(this) { None } else { Some(unsafe { &*this }) }
            }

            #[cfg(not(before = "1.95"))]
            pub unsafe fn as_ref_unchecked<'a>(this: *$kind T) -> &'a T {
                // SAFETY: the caller's promise.
                unsafe { &*this }
            }

            pub unsafe fn byte_offset_from<U: ?Sized>(this: *$kind T, origin: *const U) -> isize {
                intrinsics::expose_bytes::<T>();
                intrinsics::expose_bytes::<U>();
                intrinsics::distance(thin(this), thin(origin))
            }

            pub unsafe fn byte_offset_from_unsigned<U: ?Sized>(this: *$kind T, origin: *const U) -> usize {
                // SAFETY: the caller's promise.
                unsafe { Self::byte_offset_from(this, origin) as usize }
            }
        }

        impl<T> Methods<*$kind T> {
            pub unsafe fn offset_from(this: *$kind T, origin: *const T) -> isize {
                let (bytes, stride) = (intrinsics::distance(thin(this), thin(origin)), intrinsics::stride::<T>());
                assert!(stride != 0, "assertion failed: 0 < pointee_size && pointee_size <= isize::MAX as usize");
                // The division is exact, so no rounding needs mending.
                let zeros = stride.trailing_zeros();
                (bytes >> zeros) / (stride >> zeros) as isize
            }

            pub unsafe fn offset_from_unsigned(this: *$kind T, origin: *const T) -> usize {
                // SAFETY: the caller's promise.
                unsafe { Self::offset_from(this, origin) as usize }
            }

            pub fn is_aligned(this: *$kind T) -> bool {
                intrinsics::misalignment(thin(this), intrinsics::align_of::<T>() - 1) == 0
            }

            pub fn align_offset(this: *$kind T, align: usize) -> usize {
                super::steps_to_align(thin(this), intrinsics::stride::<T>(), align)
            }
        }

        impl<T> Methods<*$kind [T]> {
            pub fn len(this: *$kind [T]) -> usize {
                intrinsics::raw_len(this)
            }

            #[cfg(not(before = "1.93"))]
            pub fn $as_array<const N: usize>(this: *$kind [T]) -> Option<*$kind [T; N]> {
                (intrinsics::raw_len(this) == N).then_some(this.cast())
            }

            pub fn is_empty(this: *$kind [T]) -> bool {
                intrinsics::raw_len(this) == 0
            }
        }

        impl<T> crate::corelib::default::Default for *$kind T {
            fn default() -> Self {
                super::null_mut::<T>()
            }
        }
    };
}

pointers!(const as_array);
pointers!(mut as_mut_array);

forwarded!(mut
    write(this, value: T) -> (), write(this, value);
    write_unaligned(this, value: T) -> (), write_unaligned(this, value);
    write_volatile(this, value: T) -> (), write_volatile(this, value);
    write_bytes(this, byte: u8, count: usize) -> (), write_bytes(this, byte, count);
    replace(this, value: T) -> T, replace(this, value);
    swap(this, other: *mut T) -> (), swap(this, other);
    copy_from(this, from: *const T, count: usize) -> (), copy(from, this, count);
    copy_from_nonoverlapping(this, from: *const T, count: usize) -> (), copy_nonoverlapping(from, this, count);
);

impl<T: ?Sized> Methods<*const T> {
    pub fn cast_mut(this: *const T) -> *mut T {
        this as *mut T
    }
}

impl<T: ?Sized> Methods<*mut T> {
    pub fn cast_const(this: *mut T) -> *const T {
        this
    }

    pub unsafe fn as_mut<'a>(this: *mut T) -> Option<&'a mut T> {
        // SAFETY: the caller's promise.
        if Self::is_null(this) { None } else { Some(unsafe { &mut *this }) }
    }

    #[cfg(not(before = "1.95"))]
    pub unsafe fn as_mut_unchecked<'a>(this: *mut T) -> &'a mut T {
        // SAFETY: the caller's promise.
        unsafe { &mut *this }
    }
}

impl<T: ?Sized> Methods<*mut T> {
    pub unsafe fn drop_in_place(this: *mut T) {
        // SAFETY: the caller's promise.
        unsafe { super::drop_in_place(this) }
    }
}
