//! `Debug` for the tile types, so that a struct which holds one can derive it. The host never has their elements.

use std::any::type_name;
use std::fmt::{Debug, Formatter, Result};

use super::{Rows, Shared, Tile, TileMut, Tiles, Transposed, Window};

macro_rules! debug_by_name {
    ($([$($sizes:ident)*] $ty:ty;)*) => {$(
        impl<T, $(const $sizes: usize),*> Debug for $ty {
            fn fmt(&self, f: &mut Formatter<'_>) -> Result {
                f.write_str(type_name::<Self>())
            }
        }
    )*};
}

debug_by_name! {
    [R] Rows<T, R>;
    [R C] Shared<T, R, C>;
    [R C] Tile<T, R, C>;
    [R C] TileMut<'_, T, R, C>;
    [D R C] Tiles<'_, T, D, R, C>;
    [R C] Transposed<'_, T, R, C>;
    [R C] Window<'_, T, R, C>;
}
