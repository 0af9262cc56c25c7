//! What an image with tiles needs from its launch. The compiler writes it, and the runtime provides it.

/// How an image multiplies tiles. Later is faster, and fewer GPUs have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Form {
    /// Plain loads and arithmetic, for any GPU.
    Plain,
    /// `cp.async` and `mma.sync`, from sm_80 on.
    Mma,
    /// TMA and `wgmma`, for sm_90a.
    Wgmma,
}

/// The dynamic shared memory that holds an image's tiles. The kernel uses as many stages as it is given room for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Memory {
    /// It cannot run with fewer bytes.
    pub least: u32,
    /// Its largest pipeline takes `base + stages * stage` bytes. `stage` is 0 if it has no pipeline.
    pub base: u32,
    pub stage: u32,
    /// More stages than this go unused.
    pub most_stages: u32,
    /// Whether a block starts on its next tile while it stores one, and so is best given many.
    pub is_persistent: bool,
}

/// The alignment of that memory, which follows the kernel's static shared memory.
pub const MEMORY_ALIGNMENT: u32 = 1024;

/// A tensor map that an image takes. The maps follow the kernel's own parameters, and come before the one for panics.
///
/// It is a tiled map of unsigned elements with no interleaving, which fills with zeros past the edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TensorMap {
    /// The position of the array's address among the parameters. Its `rank` sizes follow, outermost first, and then the
    /// strides of all but its last axis, in elements.
    pub param: u16,
    /// From 2 to [`MAX_RANK`].
    pub rank: u8,
    /// 1, 2, 4 or 8.
    pub element_bytes: u8,
    /// The rows of one copy, at most 256. Its size along each earlier axis is 1.
    pub rows: u16,
    /// The bytes in each of those rows: 16, 32, 64 or 128. It is also the width of the swizzle, and 16 has none.
    pub row_bytes: u8,
}

pub const MAX_RANK: usize = 5;
/// A map's size and alignment as a parameter.
pub const MAP_BYTES: usize = 128;
pub const MAP_ALIGNMENT: usize = 64;
/// No axis of a mapped array is longer. A copy that starts further out is moved back to here, and so reads only zeros.
pub const MAX_EXTENT: u64 = 1 << 30;
