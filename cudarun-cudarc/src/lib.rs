//! Runs [cudarun]'s kernels on [cudarc]'s slices, and lends cudarun's buffers to cudarc. Nothing is copied, the
//! host does not wait, and no call is `unsafe`.
//!
//! ```no_run
//! use cudarc::driver::CudaContext;
//! use cudarun_cudarc::Bridge;
//!
//! let stream = CudaContext::new(0)?.default_stream();
//! let (x, mut y) = (stream.clone_htod(&[1.0f32, 2.0])?, stream.alloc_zeros::<f32>(2)?);
//!
//! let bridge = Bridge::new(&stream)?;
//! bridge.borrow((&x, &mut y), |gpu, (x, y)| gpu.copy(x, y))?;
//!
//! assert_eq!(stream.clone_dtoh(&y)?, [1.0, 2.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod borrow;
mod bridge;
mod lend;

pub use borrow::Borrowable;
pub use bridge::Bridge;
pub use lend::{Lendable, Lent, LentMut};

/// Calls a macro for each length of tuple, with a type parameter and an index for each field.
macro_rules! for_tuples {
    ($each:ident) => {
        $each!(A 0, B 1);
        $each!(A 0, B 1, C 2);
        $each!(A 0, B 1, C 2, D 3);
        $each!(A 0, B 1, C 2, D 3, E 4);
        $each!(A 0, B 1, C 2, D 3, E 4, F 5);
        $each!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
        $each!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
    };
}

use for_tuples;
