//! Host memory with its type erased, for backends.
//!
//! Padding may be uninitialised, so these hand out either a raw pointer, or bytes in which the padding
//! has been replaced by zeros.

#![allow(unsafe_code)]

use std::borrow::Cow;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use cudarun_ptx::panic_print;
use smallvec::SmallVec;

use super::{DeviceCopy, Form, Layout};

/// Values to be copied to a device.
#[derive(Clone, Copy)]
pub(crate) struct HostSource<'a> {
    start: *const u8,
    count: usize,
    layout: &'static Layout,
    borrow: PhantomData<&'a [u8]>,
}

// SAFETY: it is a shared borrow of `DeviceCopy` values or of plain arguments, which are `Sync`.
unsafe impl Send for HostSource<'_> {}

impl<'a> HostSource<'a> {
    pub fn new<T: DeviceCopy>(values: &'a [T]) -> Self {
        let (start, count) = (values.as_ptr().cast(), values.len());
        Self { start, count, layout: T::LAYOUT, borrow: PhantomData }
    }

    pub fn as_ptr(self) -> *const c_void {
        self.start.cast()
    }

    /// The size in bytes.
    pub fn size(self) -> usize {
        self.count * self.layout.size
    }

    pub fn layout(self) -> &'static Layout {
        self.layout
    }

    pub fn element_size(self) -> usize {
        self.layout.size
    }

    /// Its first `count` values, or all if there are fewer, which it then no longer has.
    pub fn take(&mut self, count: usize) -> Self {
        let first = Self { count: count.min(self.count), ..*self };
        (self.start, self.count) =
            (self.start.wrapping_add(first.size()), self.count - first.count);
        first
    }

    /// The bytes, with zeros for padding.
    pub fn bytes(self) -> Cow<'a, [u8]> {
        if !self.layout.has_padding {
            return Cow::Borrowed(self.run(0..self.size()));
        }
        let mut bytes = vec![0; self.size()];
        self.copy_fields(&mut bytes);
        Cow::Owned(bytes)
    }

    /// Copies all but the padding to the start of `bytes`.
    pub fn copy_fields(self, bytes: &mut [u8]) {
        for index in 0..self.count {
            let mut copy =
                |run: std::ops::Range<usize>| bytes[run.clone()].copy_from_slice(self.run(run));
            self.layout.each_run(index * self.layout.size, &mut copy);
        }
    }

    /// Calls `visit` with each device address in the first value.
    pub fn each_address(self, visit: &mut dyn FnMut(u64)) {
        self.layout.each_pointer(0, &mut |offset| {
            let mut address = [0; 8];
            address.copy_from_slice(self.run(offset..offset + 8));
            visit(u64::from_ne_bytes(address));
        });
    }

    /// `range` must hold no padding.
    fn run(self, range: std::ops::Range<usize>) -> &'a [u8] {
        assert!(range.end <= self.size());
        // SAFETY: the range is inside the borrowed values, and callers take it from their layout,
        // which lists only initialised bytes.
        unsafe { std::slice::from_raw_parts(self.start.add(range.start), range.len()) }
    }
}

/// Room for values that come from a device. Any bytes make valid values.
pub(crate) struct HostSink<'a> {
    bytes: &'a mut [MaybeUninit<u8>],
    pub element_size: usize,
}

impl<'a> HostSink<'a> {
    pub fn new<T: DeviceCopy>(values: &'a mut [T]) -> Self {
        Self::over(values)
    }

    pub fn uninit<T: DeviceCopy>(room: &'a mut [MaybeUninit<T>]) -> Self {
        Self::over(room)
    }

    fn over<T>(room: &'a mut [T]) -> Self {
        // SAFETY: these are the borrowed bytes, and a sink only ever writes initialised ones, which
        // both callers' types accept.
        let bytes =
            unsafe { std::slice::from_raw_parts_mut(room.as_mut_ptr().cast(), size_of_val(room)) };
        Self { bytes, element_size: size_of::<T>() }
    }

    pub fn as_mut_ptr(&mut self) -> *mut c_void {
        self.bytes.as_mut_ptr().cast()
    }

    /// The size in bytes.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// Room for its first `count` values, or all if there are fewer, which it then no longer has.
    pub fn take(&mut self, count: usize) -> Self {
        let size = self.size().min(count * self.element_size);
        let (bytes, rest) = std::mem::take(&mut self.bytes).split_at_mut(size);
        self.bytes = rest;
        Self { bytes, element_size: self.element_size }
    }

    /// Stores `bytes` from `offset` on. A download that succeeds must have stored every byte.
    #[cfg(feature = "emulator")]
    pub fn store(&mut self, offset: usize, bytes: &[u8]) {
        for (to, &byte) in self.bytes[offset..offset + bytes.len()].iter_mut().zip(bytes) {
            to.write(byte);
        }
    }
}

/// One of a kernel's parameters, as the host passes it.
pub struct Param {
    pub(crate) name: &'static str,
    /// A slice's is that of a `u64`, so only raw pointers show as pointers.
    pub(crate) layout: &'static Layout,
    /// The alignment to check an address for at each launch, or 1.
    pub(crate) address_align: u64,
    /// Whether the kernel only reads through the raw pointers in it.
    pub(crate) is_read_only: bool,
}

impl Param {
    /// `address_align` is what the kernel assumes of a pointer.
    pub const fn new(
        name: &'static str,
        layout: &'static Layout,
        is_slice: bool,
        address_align: u64,
        is_read_only: bool,
    ) -> Self {
        let (layout, certain_align) = match layout.form {
            Form::Pointer(element) if is_slice => (u64::LAYOUT, element.align as u64),
            _ => (layout, 1),
        };
        let address_align = if address_align > certain_align { address_align } else { 1 };
        Self { name, layout, address_align, is_read_only }
    }
}

/// A launch's arguments, in the kernel's order.
#[derive(Clone, Copy)]
pub(crate) struct Arguments<'a> {
    pointers: &'a [*const c_void],
    params: &'a [Param],
}

impl<'a> Arguments<'a> {
    /// # Safety
    ///
    /// For `'a`, each pointer leads to a value of the parameter at the same index, and one past the
    /// parameters to a [`panic_print::Param`]. A value of no size stands for C++'s empty struct, so its
    /// pointer leads to one readable byte.
    pub unsafe fn new(pointers: &'a [*const c_void], params: &'a [Param]) -> Self {
        Self { pointers, params }
    }

    /// Gives `launch` the same values, with zeros for their padding.
    pub fn without_padding<T>(self, launch: impl FnOnce(Arguments<'_>) -> T) -> T {
        let padded = || self.iter().enumerate().filter(|(_, value)| value.layout.has_padding);
        let size = padded().map(|(_, value)| value.size()).sum();
        if size == 0 {
            return launch(self);
        }
        let mut copies = SmallVec::<[u8; 512]>::from_elem(0, size);
        let mut pointers = SmallVec::<[*const c_void; 32]>::from_slice(self.pointers);
        let mut rest = &mut copies[..];
        for (index, value) in padded() {
            let copy;
            (copy, rest) = rest.split_at_mut(value.size());
            value.copy_fields(copy);
            // Arguments are only ever read as bytes, so the copy need not be aligned.
            pointers[index] = copy.as_ptr().cast();
        }
        launch(Arguments { pointers: &pointers, params: self.params })
    }

    /// The array that `cuLaunchKernel` takes.
    pub fn as_ptr(self) -> *const *const c_void {
        self.pointers.as_ptr()
    }

    /// How many are the kernel's own. The one for its panics and prints may follow.
    #[cfg(feature = "vulkan")]
    pub fn param_count(self) -> usize {
        self.params.len()
    }

    /// Each value. An empty struct has no bytes here, and one in the kernel.
    pub fn iter(self) -> impl Iterator<Item = HostSource<'a>> {
        let layouts =
            self.params.iter().map(|param| param.layout).chain([panic_print::Param::LAYOUT]);
        self.pointers.iter().zip(layouts).map(|(pointer, layout)| HostSource {
            start: pointer.cast(),
            count: 1,
            layout,
            borrow: PhantomData,
        })
    }
}
