//! The types that can be sorted. A key is one or more numbers, which are its columns.

use std::num::{Saturating, Wrapping};

use super::order::Order;
use crate::DeviceCopy;

/// A type that [`sort`](super::sort) can put in order.
///
/// The integers have it. So do the floats, in the order of `total_cmp`, and arrays of keys, which compare as they
/// do in Rust. [`sort_key!`](crate::algorithms::sort_key) gives it to a struct of your own.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a sort's key",
    note = "for a struct, name the fields to sort by with `algorithms::sort_key!`",
    note = "or compute keys in a kernel, and pass these elements to `sort_pairs` as values"
)]
pub trait SortKey: DeviceCopy {
    /// Adds the columns of one that lies at `offset`, with the most significant first.
    #[doc(hidden)]
    fn columns(offset: usize, is_descending: bool, columns: &mut Columns);
}

#[doc(hidden)]
#[derive(Debug, Default)]
pub struct Columns(pub(super) smallvec::SmallVec<[Column; 2]>);

impl Columns {
    /// The function only names the field's type.
    pub fn field<T, K: SortKey>(&mut self, _: fn(T) -> K, offset: usize, is_descending: bool) {
        K::columns(offset, is_descending, self);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Class {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Column {
    pub offset: usize,
    /// 1, 2, 4 or 8 bytes.
    pub width: usize,
    pub class: Class,
    pub is_descending: bool,
}

impl Column {
    pub fn order(self, bits: std::ops::Range<u32>) -> Order {
        let mask = u64::MAX.unbounded_shr(64 - bits.len() as u32);
        let sign = 1 << (8 * self.width - 1);
        let flip = if self.class == Class::Unsigned { 0 } else { sign };
        Order {
            flip_negative: if self.class == Class::Float { sign - 1 } else { 0 },
            shift: bits.start,
            mask,
            flip: if self.is_descending { flip ^ mask } else { flip },
        }
    }

    pub fn bits(self) -> std::ops::Range<u32> {
        0..8 * self.width as u32
    }
}

macro_rules! numbers {
    ($class:ident: $($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl SortKey for $ty {
            fn columns(offset: usize, is_descending: bool, columns: &mut Columns) {
                let (width, class) = (size_of::<Self>(), Class::$class);
                columns.0.push(Column { offset, width, class, is_descending });
            }
        }
    )*};
}

numbers!(Unsigned: u8, u16, u32, u64, usize);
numbers!(Signed: i8, i16, i32, i64, isize);
numbers!(Float: f32, f64);
#[cfg(feature = "half")]
numbers!(Float: half::f16, half::bf16);

macro_rules! halves {
    ($($ty:ty: $high:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl SortKey for $ty {
            fn columns(offset: usize, is_descending: bool, columns: &mut Columns) {
                <$high>::columns(offset + 8, is_descending, columns);
                u64::columns(offset, is_descending, columns);
            }
        }
    )*};
}

halves!(u128: u64, i128: i64);

macro_rules! wrappers {
    ($($name:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<K: SortKey> SortKey for $name<K> {
            fn columns(offset: usize, is_descending: bool, columns: &mut Columns) {
                K::columns(offset, is_descending, columns);
            }
        }
    )*};
}

wrappers!(Wrapping, Saturating);

#[diagnostic::do_not_recommend]
impl<K: SortKey, const N: usize> SortKey for [K; N] {
    fn columns(offset: usize, is_descending: bool, columns: &mut Columns) {
        (0..N)
            .for_each(|index| K::columns(offset + index * size_of::<K>(), is_descending, columns));
    }
}

/// Makes a struct a [`SortKey`], by naming the fields that it is sorted by.
///
/// A later field decides among those that the earlier ones leave equal. Elements that are equal in all keep their order.
/// A field may be of any type that is a key, or lie within another field. `=> descending` reverses its order.
///
/// ```
/// use cudarun::algorithms;
/// use cudarun::prelude::*;
///
/// #[derive(Clone, Copy, Debug, DeviceCopy, PartialEq)]
/// #[repr(C)]
/// struct Player {
///     team: u32,
///     score: f32,
/// }
///
/// algorithms::sort_key!(Player: team, score => descending);
///
/// let gpu = Gpu::auto()?;
/// let [a, b, c] = [(2, 5.0), (1, 3.0), (1, 4.0)].map(|(team, score)| Player { team, score });
/// let mut players = gpu.upload(&[a, b, c])?;
/// algorithms::sort(&gpu, &mut players)?;
/// assert_eq!(players.to_vec()?, [c, b, a]);
/// # cudarun::Result::<()>::Ok(())
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __sort_key {
    (@is_descending $(ascending)?) => { false };
    (@is_descending descending) => { true };
    (@is_descending $other:ident) => {
        ::core::compile_error!("a field is sorted `=> ascending` or `=> descending`")
    };
    ($ty:ty: $($($field:tt).+ $(=> $way:ident)?),+ $(,)?) => {
        impl $crate::algorithms::SortKey for $ty {
            fn columns(offset: usize, is_descending: bool, columns: &mut $crate::algorithms::Columns) {
                $(columns.field(
                    |key: Self| key.$($field).+,
                    offset + ::core::mem::offset_of!(Self, $($field).+),
                    is_descending ^ $crate::__sort_key!(@is_descending $($way)?),
                );)+
            }
        }
    };
}

#[doc(inline)]
pub use __sort_key as sort_key;
