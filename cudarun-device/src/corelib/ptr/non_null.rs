use crate::corelib::convert::From;
use crate::corelib::num::NonZero;

#[repr(transparent)]
pub struct NonNull<T: ?Sized> {
    pointer: *mut T,
}

impl<T: ?Sized> Clone for NonNull<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for NonNull<T> {}

impl<T: ?Sized> From<&T> for NonNull<T> {
    fn from(reference: &T) -> Self {
        Self { pointer: super::from_ref(reference).cast_mut() }
    }
}

impl<T: ?Sized> From<&mut T> for NonNull<T> {
    fn from(reference: &mut T) -> Self {
        Self { pointer: reference }
    }
}

/// The pointer's methods that give another.
macro_rules! moves {
    ($($name:ident $count:ident)*) => {$(
        pub unsafe fn $name(self, count: $count) -> Self {
            // SAFETY: the caller's promise.
            Self { pointer: unsafe { self.pointer.$name(count) } }
        }
    )*};
}

/// Those that take no other pointer.
macro_rules! accesses {
    ($($name:ident($($param:ident: $ty:ty),*) -> $output:ty;)*) => {$(
        pub unsafe fn $name(self $(, $param: $ty)*) -> $output {
            // SAFETY: the caller's promise.
            unsafe { self.pointer.$name($($param),*) }
        }
    )*};
}

/// Those that take one first.
macro_rules! pairs {
    ($($name:ident($($param:ident)?) -> $output:ty;)*) => {$(
        pub unsafe fn $name(self, other: Self $(, $param: usize)?) -> $output {
            // SAFETY: the caller's promise.
            unsafe { self.pointer.$name(other.pointer $(, $param)?) }
        }
    )*};
}

impl<T: ?Sized> NonNull<T> {
    moves!(byte_add usize byte_sub usize byte_offset isize);

    pub fn new(pointer: *mut T) -> Option<Self> {
        if pointer.is_null() { None } else { Some(Self { pointer }) }
    }

    pub unsafe fn new_unchecked(pointer: *mut T) -> Self {
        Self { pointer }
    }

    #[cfg(not(before = "1.89"))]
    pub fn from_ref(reference: &T) -> Self {
        <Self as From<&T>>::from(reference)
    }

    #[cfg(not(before = "1.89"))]
    pub fn from_mut(reference: &mut T) -> Self {
        Self { pointer: reference }
    }

    pub fn addr(self) -> NonZero<usize> {
        // SAFETY: the pointer is not null.
        unsafe { NonZero::new_unchecked(self.pointer.addr()) }
    }

    #[cfg(not(before = "1.89"))]
    pub fn expose_provenance(self) -> NonZero<usize> {
        // SAFETY: the pointer is not null.
        unsafe { NonZero::new_unchecked(self.pointer.expose_provenance()) }
    }

    pub fn with_addr(self, address: NonZero<usize>) -> Self {
        Self { pointer: self.pointer.with_addr(address.get()) }
    }

    pub fn map_addr(self, change: impl FnOnce(NonZero<usize>) -> NonZero<usize>) -> Self {
        self.with_addr(change(self.addr()))
    }

    pub fn as_ptr(self) -> *mut T {
        self.pointer
    }

    pub unsafe fn as_ref<'a>(&self) -> &'a T {
        // SAFETY: the caller's promise.
        unsafe { &*self.pointer }
    }

    pub unsafe fn as_mut<'a>(&mut self) -> &'a mut T {
        // SAFETY: the caller's promise.
        unsafe { &mut *self.pointer }
    }

    pub fn cast<U>(self) -> NonNull<U> {
        NonNull { pointer: self.pointer.cast() }
    }

    pub unsafe fn byte_offset_from<U: ?Sized>(self, origin: NonNull<U>) -> isize {
        // SAFETY: the caller's promise.
        unsafe { self.pointer.byte_offset_from(origin.pointer) }
    }

    pub unsafe fn byte_offset_from_unsigned<U: ?Sized>(self, origin: NonNull<U>) -> usize {
        // SAFETY: the caller's promise.
        unsafe { self.byte_offset_from(origin) as usize }
    }
}

impl<T> NonNull<T> {
    moves!(add usize sub usize offset isize);

    accesses! {
        read() -> T;
        read_unaligned() -> T;
        read_volatile() -> T;
        write(value: T) -> ();
        write_unaligned(value: T) -> ();
        write_volatile(value: T) -> ();
        write_bytes(byte: u8, count: usize) -> ();
        replace(value: T) -> T;
        drop_in_place() -> ();
    }

    pairs! {
        offset_from() -> isize;
        offset_from_unsigned() -> usize;
        swap() -> ();
        copy_to(count) -> ();
        copy_to_nonoverlapping(count) -> ();
        copy_from(count) -> ();
        copy_from_nonoverlapping(count) -> ();
    }

    pub fn dangling() -> Self {
        Self { pointer: super::dangling_mut() }
    }

    #[cfg(not(before = "1.89"))]
    pub fn without_provenance(address: NonZero<usize>) -> Self {
        Self { pointer: super::without_provenance_mut(address.get()) }
    }

    #[cfg(not(before = "1.89"))]
    pub fn with_exposed_provenance(address: NonZero<usize>) -> Self {
        Self { pointer: super::with_exposed_provenance_mut(address.get()) }
    }

    pub fn is_aligned(self) -> bool {
        self.pointer.is_aligned()
    }

    pub fn align_offset(self, align: usize) -> usize {
        self.pointer.align_offset(align)
    }
}

impl<T> NonNull<[T]> {
    pub fn slice_from_raw_parts(start: NonNull<T>, len: usize) -> Self {
        Self { pointer: super::slice_from_raw_parts_mut(start.pointer, len) }
    }

    pub fn len(self) -> usize {
        self.pointer.len()
    }

    pub fn is_empty(self) -> bool {
        self.pointer.is_empty()
    }
}
