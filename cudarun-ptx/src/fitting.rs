//! What a kernel's `each` and `tiles` go through. The compiler finds it, and the runtime fits a grid to it.

/// An array that a kernel shares out among its threads or its blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cover {
    /// The position among the parameters of the array's outermost size. The others follow, and each is a `u64`.
    pub first: u16,
    /// How many sizes there are.
    pub rank: u8,
    pub work: Work,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// A thread takes one item along the last axis. An item differs from the array's elements if the kernel has
    /// grouped or flattened them.
    Items { element_bytes: u32, item_bytes: u32 },
    /// A block takes one tile of the last two axes.
    Tiles { rows: u32, columns: u32 },
}

/// The rank of them all, if a grid can have a thread for each item with the last axis along x, the one before it along
/// y, and the others along z. `block` is the kernel's, if it declares one.
#[inline]
pub fn common_rank(covers: &[Cover], block: Option<[u32; 3]>) -> Option<u8> {
    let rank = covers.first()?.rank;
    let is_alike = |cover: &Cover| cover.rank == rank && matches!(cover.work, Work::Items { .. });
    let has_no_other_axis = block.unwrap_or([1; 3]).iter().skip(rank.into()).all(|&side| side == 1);
    (covers.iter().all(is_alike) && has_no_other_axis).then_some(rank)
}
