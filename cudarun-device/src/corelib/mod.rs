//! What the crates `core` and `std` are to a kernel: a part of the real ones, at the same paths.
//!
//! The real documentation applies to each item, and tests compare the two on the host. The kernel compiler
//! picks methods by what it finds here, so a type has no impl and no method that the real one lacks. The
//! exception is a trait's `#[doc(hidden)]` members, which only the library can see.
//!
//! A name from the prelude, or a path that starts with `core`, is the real item under rustc. The traits
//! declared here are imported by their own paths only where this crate implements them.

// The names and signatures are the real ones, and a body cannot call what it defines.
#![allow(missing_docs, clippy::missing_safety_doc, clippy::should_implement_trait)]
#![allow(clippy::len_without_is_empty, clippy::new_ret_no_self, clippy::wrong_self_convention)]

pub mod array;
pub mod ascii;
mod boolean;
pub mod borrow;
pub mod cell;
pub mod char;
pub mod clone;
pub mod cmp;
pub mod convert;
pub mod default;
pub mod ffi;
pub mod hash;
pub mod hint;
pub mod iter;
pub mod marker;
pub mod mem;
pub mod num;
pub mod ops;
pub mod option;
pub mod ptr;
pub mod result;
pub mod slice;
pub mod str;
mod tuple;

pub use num::modules::*;

/// Holds the inherent members of `T`, which only `core` could declare on `T` itself. The kernel compiler
/// reads an impl of this as an impl of `T`, and a first parameter named `this` as the receiver.
pub struct Methods<T: ?Sized>(core::marker::PhantomData<T>);

pub mod prelude {
    /// That of the 2021 edition.
    pub mod v1 {
        pub use crate::corelib::clone::Clone;
        pub use crate::corelib::cmp::{Eq, Ord, PartialEq, PartialOrd};
        pub use crate::corelib::convert::{AsMut, AsRef, From, Into, TryFrom, TryInto};
        pub use crate::corelib::default::Default;
        pub use crate::corelib::iter::{
            DoubleEndedIterator, ExactSizeIterator, Extend, FromIterator, IntoIterator, Iterator,
        };
        pub use crate::corelib::marker::{Copy, Send, Sized, Sync, Unpin};
        pub use crate::corelib::mem::{align_of, align_of_val, drop, size_of, size_of_val};
        pub use crate::corelib::ops::{Drop, Fn, FnMut, FnOnce};
        pub use crate::corelib::option::Option::{self, None, Some};
        pub use crate::corelib::result::Result::{self, Err, Ok};
    }
}

pub mod primitive {
    pub use {
        bool, char, f32, f64, i8, i16, i32, i64, i128, isize, str, u8, u16, u32, u64, u128, usize,
    };
}
