//! Launches: their shape, their checks and their arguments.

mod arguments;
mod extent;
mod fitted;
mod mode;
mod plan;
mod requires;
mod shape;
pub(crate) mod tiles;

use std::fmt;

use cudarun_ptx::tiles::Form;

pub use arguments::{MapArg, ShapedArg, SliceArg, common_len, value};
use extent::Axes;
pub use extent::Extent;
pub use plan::{Dim3, Occupancy, Plan};
pub use requires::{EvalError, Number, Operand, checked, unmet};
pub use tiles::launch_tiled;

use crate::backend::Mode;
use crate::stream::Stream;

/// Stands for a count of shared bytes that no `usize` holds, until the launch can refuse it.
const NO_SIZE: usize = usize::MAX;

/// Where a kernel runs and with how many threads: every launcher's first argument.
///
/// It comes from [`Stream::fitted`], [`Stream::over`] or [`Stream::grid`], and may be used many times. A shape that the
/// device or the kernel does not allow is an [`InvalidLaunch`](crate::ErrorKind::InvalidLaunch)
/// from the launcher.
#[derive(Clone, Copy)]
#[must_use = "a `Launch` does nothing until it is passed to a launcher"]
pub struct Launch<'a> {
    stream: &'a Stream,
    request: Request,
    shared_bytes: usize,
    mode: Mode,
    /// The fastest that may run.
    tile_form: Form,
    /// The most that a fitted grid has.
    most_blocks: u32,
}

#[derive(Clone, Copy, Debug)]
enum Request {
    /// `rank` is how many of the axes the caller gave.
    Over {
        threads: Axes,
        rank: u8,
    },
    Grid {
        blocks: Axes,
        threads: Axes,
    },
    /// The grid follows from the arguments.
    Fitted,
}

impl Request {
    #[inline]
    fn over<E: Extent>(threads: E) -> Self {
        Self::Over { threads: threads.axes(), rank: E::RANK }
    }
}

impl Stream {
    /// A launch of at least this many threads: `over(n)`, `over((w, h))` or `over((w, h, d))`.
    ///
    /// Threads come in whole blocks, so the kernel must ignore those past the end. The block is the
    /// kernel's declared size if it has one, and is otherwise chosen for occupancy. Zero threads is
    /// a launch that does nothing.
    ///
    /// A block or a cluster with more axes than `threads` is refused, since each index would run several times.
    #[inline]
    pub fn over(&self, threads: impl Extent) -> Launch<'_> {
        Launch::new(self, Request::over(threads))
    }

    /// A launch of exactly this shape, as CUDA's `<<<blocks, threads>>>`.
    #[inline]
    pub fn grid(&self, blocks: impl Extent, threads: impl Extent) -> Launch<'_> {
        let request = Request::Grid { blocks: blocks.axes(), threads: threads.axes() };
        Launch::new(self, request)
    }
}

impl<'a> Launch<'a> {
    #[inline]
    fn new(stream: &'a Stream, request: Request) -> Self {
        Self {
            stream,
            request,
            shared_bytes: 0,
            mode: Mode::PLAIN,
            tile_form: Form::Wgmma,
            most_blocks: fitted::MOST_BLOCKS,
        }
    }

    pub(crate) fn stream(&self) -> &Stream {
        self.stream
    }

    /// Gives each block this much dynamic shared memory, up to the device's limit. `bytes` is an integer
    /// of any type.
    ///
    /// A kernel with [tiles](crate::tile) gets its memory without this. For one of those, `bytes` replaces the
    /// library's choice: its pipeline has as many stages as fit in them.
    #[inline]
    pub fn shared_bytes(self, bytes: impl TryInto<usize>) -> Self {
        Self { shared_bytes: bytes.try_into().unwrap_or(NO_SIZE), ..self }
    }
}

impl fmt::Debug for Launch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} with {} shared bytes on {:?}", self.request, self.shared_bytes, self.stream)
    }
}
