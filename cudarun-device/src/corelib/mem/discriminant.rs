//! Only the kernel compiler can read a tag.

use core::marker::PhantomData;

use crate::intrinsics;

pub struct Discriminant<T>(i64, PhantomData<T>);

pub fn discriminant<T>(value: &T) -> Discriminant<T> {
    Discriminant(intrinsics::tag(value), PhantomData)
}

impl<T> Clone for Discriminant<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Discriminant<T> {}

impl<T> PartialEq for Discriminant<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Discriminant<T> {}
