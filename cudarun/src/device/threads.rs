//! A thread's place in the grid, and its dealings with the others. The compiler supplies the bodies.

/// A position or a size, along three axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Dim3 {
    /// The axis along which a warp's threads are neighbours.
    pub x: u32,
    /// The second axis.
    pub y: u32,
    /// The third axis.
    pub z: u32,
}

macro_rules! on_device {
    ($module:ident: $($(#[$doc:meta])* fn $name:ident$(<$param:ident: $bound:ident>)?($($arg:ident: $ty:ty),*) $(-> $output:ty)?;)*) => {$(
        $(#[$doc])*
        #[track_caller]
        #[allow(unused_variables)]
        pub fn $name$(<$param: $bound>)?($($arg: $ty),*) $(-> $output)? {
            crate::device::only_on_device(concat!(stringify!($module), "::", stringify!($name)))
        }
    )*};
}

/// What a warp and a block can both do. Threads that have returned take no part.
macro_rules! collectives {
    ($module:ident) => {
        on_device! { $module:
            /// Whether any thread passes true.
            fn any(vote: bool) -> bool;
            /// Whether every thread passes true.
            fn all(vote: bool) -> bool;
            /// The sum of the threads' values, for each of them.
            fn sum<T: Number>(value: T) -> T;
            /// The least of the threads' values, for each of them.
            fn min<T: Number>(value: T) -> T;
            /// The greatest of the threads' values, for each of them.
            fn max<T: Number>(value: T) -> T;
            /// Joins the threads' values, for each of them. `join` must be associative and commutative.
            fn reduce<T: DeviceCopy>(value: T, join: impl Fn(T, T) -> T) -> T;
            /// Joins the values of the threads up to and including this one. `join` must be associative.
            fn scan<T: DeviceCopy>(value: T, join: impl Fn(T, T) -> T) -> T;
            /// The sum of the values of the threads before this one.
            fn prefix_sum<T: Number>(value: T) -> T;
        }
    };
}

/// This thread.
pub mod thread {
    on_device! { thread:
        /// Its position in its block.
        #[doc(alias = "threadIdx")]
        fn idx() -> super::Dim3;
        /// Its position in the whole grid, along x.
        fn index() -> usize;
    }
}

/// The whole launch.
pub mod grid {
    on_device! { grid:
        /// Its size in blocks.
        #[doc(alias = "gridDim")]
        fn dim() -> super::Dim3;
        /// Its size in threads, along x.
        fn threads() -> usize;
        /// Makes every thread see this one's earlier accesses before its later ones.
        #[doc(alias = "__threadfence")]
        fn fence();
    }
}

/// This thread's block.
///
/// Apart from `idx` and `dim`, every thread of the block that has not returned must make the same call,
/// and waits in it for the others. Threads are in order of x, then y, then z.
pub mod block {
    use crate::DeviceCopy;
    use crate::device::Number;

    on_device! { block:
        /// Its position in the grid.
        #[doc(alias = "blockIdx")]
        fn idx() -> super::Dim3;
        /// Its size in threads.
        #[doc(alias = "blockDim")]
        fn dim() -> super::Dim3;
        /// Waits for its threads, which then see each other's earlier writes.
        #[doc(alias = "__syncthreads")]
        fn sync();
        /// How many threads pass true.
        fn count(vote: bool) -> u32;
    }
    collectives!(block);
}

/// This thread's warp: the 32 threads of its block that run together, as lanes 0 to 31.
///
/// Apart from `lane`, every lane that has not returned must make the same call, and waits in it for the
/// others. A shuffle takes its number modulo 32, and gives an unspecified value from a lane that has returned.
pub mod warp {
    use crate::DeviceCopy;
    use crate::device::Number;

    /// How many lanes a whole warp has.
    pub const SIZE: u32 = 32;

    on_device! { warp:
        /// This thread's lane.
        fn lane() -> u32;
        /// Waits for its lanes, which then see each other's earlier writes.
        #[doc(alias = "__syncwarp")]
        fn sync();
        /// A bit for each lane that passes true.
        fn ballot(vote: bool) -> u32;
        /// The value of another lane.
        #[doc(alias = "__shfl_sync")]
        fn shuffle<T: DeviceCopy>(value: T, lane: u32) -> T;
        /// The value of the lane `distance` before this one, or its own if there is none.
        fn shuffle_up<T: DeviceCopy>(value: T, distance: u32) -> T;
        /// The value of the lane `distance` after this one, or its own if there is none.
        fn shuffle_down<T: DeviceCopy>(value: T, distance: u32) -> T;
        /// The value of the lane whose number is this one's xor `mask`.
        fn shuffle_xor<T: DeviceCopy>(value: T, mask: u32) -> T;
    }
    collectives!(warp);
}
