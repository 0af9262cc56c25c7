// The paths that users know the library's items by. `half` is added with its feature.

mod prelude {
    pub use crate::{bool, f32, f64, i8, i16, i32, i64, isize, str, u8, u16, u32, u64, usize};
    pub use crate::{Call as Fn, Call as FnMut, Call as FnOnce, Iterator as DoubleEndedIterator, Iterator as ExactSizeIterator};
    pub use crate::{Clone, Copy, Default, Eq, From, Into, IntoIterator, Iterator, None, Option, Ord, PartialEq, PartialOrd, Some};
    pub use crate::{Drop, Err, Ok, Result, TryFrom, TryInto, align_of, core, cudarun, drop, size_of, std};
    pub use crate::cudarun::device::*;
    pub use crate::cudarun::prelude::*;
    pub use crate::with_half::*;
}

use crate::core as std;

mod core {
    pub use crate::{f32, f64, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize};

    pub mod array { pub use crate::{IntoIter, TryFromSliceError, from_fn}; }
    pub mod clone { pub use crate::Clone; }
    pub mod cmp { pub use crate::{Eq, Ord, Ordering, PartialEq, PartialOrd, Reverse, max, min}; }
    pub mod convert { pub use crate::{From, Into, TryFrom, TryInto, identity}; }
    pub mod default { pub use crate::Default; }
    pub mod iter { pub use crate::{IntoIterator, Iterator, Product, Sum, sources::*}; }
    pub mod marker { pub use crate::{Copy, PhantomData}; }
    pub mod mem { pub use crate::{align_of, drop, replace, size_of, swap, take}; }
    pub mod num { pub use crate::TryFromIntError; }
    pub mod option { pub use crate::Option; }
    pub mod primitive { pub use crate::{bool, f32, f64, i8, i16, i32, i64, isize, str, u8, u16, u32, u64, usize}; }
    pub mod result { pub use crate::Result; }
    pub mod slice { pub use crate::{Iter, IterMut}; }

    pub mod ops {
        pub use crate::{Add, BitAnd, BitOr, BitXor, Div, Drop, Index, IndexMut, Mul, Neg, Not, Rem, Shl, Shr, Sub};
        pub use crate::{AddAssign, BitAndAssign, BitOrAssign, BitXorAssign, DivAssign, MulAssign, RemAssign, ShlAssign, ShrAssign, SubAssign};
        pub use crate::{Call as Fn, Call as FnMut, Call as FnOnce, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
    }
}

mod cudarun {
    pub use crate::DeviceCopy;
    pub use crate::with_half::half;

    pub mod prelude {
        pub use crate::{DeviceCopy, F32x2, F32x4, F64x2, Float, I32x2, I32x4, Number, U8x4, U32x2, U32x4};
    }

    pub mod device {
        pub use crate::{Atomic, AtomicInt, Dim3, F32x2, F32x4, F64x2, Float, I32x2, I32x4, Number, U8x4, U32x2, U32x4};
        pub use crate::{atomic, block, dynamic_shared, grid, shared, thread, warp};
        /// It stands for the macro, so that importing that is no error.
        pub mod ptx {}
    }
}
