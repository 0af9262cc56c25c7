//! What the confirmations beside a Rust kernel call. Each compiles only if rustc agrees with our compiler.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Index;

use crate::data::Layout;

/// A type's own name, as a projection. Unlike an annotation, a bound on that steers no inference.
pub trait Literal {
    type Itself;
}

macro_rules! literals {
    ($($ty:ty),*) => { $(impl Literal for $ty { type Itself = $ty; })* };
}

literals!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64);

pub const fn literal<Ours, T: Literal<Itself = Ours>>(value: T) -> T {
    value
}

/// Unlike `loop {}`, it does not make an open type fall back to `!`.
pub const fn any_value<T>() -> T {
    panic!("a witness is never run")
}

#[derive(Clone, Copy)]
pub struct Binding;

#[diagnostic::on_unimplemented(
    message = "a kernel cannot tell this variable from another of the same name",
    label = "a macro's hygiene hides the nearest variable of this name",
    note = "rename one of the two"
)]
pub trait SameVariable {}

#[diagnostic::do_not_recommend]
impl SameVariable for Binding {}

pub fn same_variable(_: impl SameVariable) {}

/// A type that stands for any other, and can be the argument of any of `core`'s.
pub struct Any;

impl Iterator for Any {
    type Item = Self;

    fn next(&mut self) -> Option<Self> {
        None
    }
}

/// What a decoy trait's member gives.
pub struct Decoy<T: ?Sized>(PhantomData<T>);

impl<T: ?Sized> Decoy<T> {
    pub const NEW: Self = Self(PhantomData);
}

#[diagnostic::on_unimplemented(
    message = "a kernel would take this for another method than rustc does",
    label = "a method that kernels cannot see comes first here",
    note = "call it as `Trait::name(..)`, rename it, move its `impl` into the `#[kernels]` module, or keep the other trait out of scope"
)]
pub trait SameMember<T: ?Sized> {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> SameMember<T> for Decoy<T> {}

pub fn same_member<T: ?Sized>(_: impl SameMember<T>) {}

pub fn same_function<F>(written: F, _: F) -> F {
    written
}

pub fn unsize<T, const N: usize>(array: &mut [T; N]) -> &mut [T] {
    array
}

/// An impl that applies makes `Which` ambiguous, however late rustc learns the type.
pub trait HasNoCopyOutsideTheKernelsModule<Which> {}

impl<T: ?Sized> HasNoCopyOutsideTheKernelsModule<()> for T {}
impl<T: Copy> HasNoCopyOutsideTheKernelsModule<Any> for T {}

pub fn not_copied<T: HasNoCopyOutsideTheKernelsModule<Which> + ?Sized, Which>(_: &T) {}

pub trait HasNoIndexOutsideTheKernelsModule<Which> {}

impl<T: ?Sized> HasNoIndexOutsideTheKernelsModule<()> for T {}
impl<T: Index<Key> + ?Sized, Key> HasNoIndexOutsideTheKernelsModule<(Key,)> for T {}

pub fn not_indexed<T: HasNoIndexOutsideTheKernelsModule<Which> + ?Sized, Which>(_: &T) {}

/// A method call on `&Decoy<T>` tries this trait before the next.
pub trait WithDrop {
    fn drop_verdict(&self) -> Any {
        Any
    }
}

#[expect(drop_bounds, reason = "it asks for an impl, and not for drop glue")]
impl<T: Drop + ?Sized> WithDrop for Decoy<T> {}

pub trait WithoutDrop {
    fn drop_verdict(&self) {}
}

impl<T: ?Sized> WithoutDrop for &Decoy<T> {}

#[diagnostic::on_unimplemented(
    message = "a kernel cannot see this type's `Drop`, which is outside its `#[kernels]` module",
    label = "kernels could hold this type",
    note = "move the `impl Drop` into the module"
)]
pub trait NoDrop {}

#[diagnostic::do_not_recommend]
impl NoDrop for () {}

pub fn no_drop(_: impl NoDrop) {}

#[diagnostic::on_unimplemented(
    message = "a kernel takes this name for `{Standard}`, but here it means something else",
    label = "a name from outside the kernel hides the one that kernels know",
    note = "rename the other item, or put the kernel in a `#[kernels] mod` that does not import it"
)]
pub trait Same<Standard: ?Sized> {}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> Same<T> for T {}

pub const fn same_type<Written: Same<Standard> + ?Sized, Standard: ?Sized>() {}

pub const fn same_layout(layout: &'static Layout, size: u64, align: u64) -> &'static Layout {
    assert!(
        layout.size as u64 == size && layout.align as u64 == align,
        "rustc lays this type out otherwise than the kernel does; an attribute macro may have changed it"
    );
    layout
}
