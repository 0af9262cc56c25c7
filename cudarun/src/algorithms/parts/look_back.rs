//! Tells each block the total of the tiles before its own, within one launch.
//!
//! The tiles are the leaves of a tree in which a node has 32 children, and a mailbox for its total. The tiles before
//! any one are those under its ancestors' earlier siblings. So each warp waits for up to 31 mailboxes of one level. The
//! block that has a node's last tile also sends that node's total.
//!
//! In Merrill and Garland's decoupled look-back, timing decides which totals are joined, and a tile may wait for a chain
//! of others. Here the tree decides, and no chain is longer than the tree is deep.
//!
//! Vulkan does not promise that a block which has started goes on while another waits for it. On such a device the
//! kernel is first launched once for each level, only to *post* that level's totals. Then no block ever has to wait.

use super::tiling;

#[crate::kernels(uses(tiling))]
pub mod looking_back {
    use tiling::{LANES, Monoid, WARPS, lane, rank, warp_number};

    /// A *board* starts as zeros. It has the count of tiles taken, in a cache line of its own, and then the mailboxes.
    const HEADER: usize = 16;
    const LEVEL_BITS: usize = 5;

    /// With it comes the number of levels that are posted once this launch is done, or 0 for the real launch.
    pub type Board<'a> = (&'a mut [u64], u32);

    /// How many levels have totals that another tile needs.
    pub fn levels(tiles: usize) -> u32 {
        tiles.next_power_of_two().ilog2().div_ceil(LEVEL_BITS as u32)
    }

    /// The length of a board. One tile needs none.
    pub fn board_len<T>(tiles: usize) -> usize {
        if tiles > 1 { HEADER + 2 * tiles * grid::mailbox_len::<T>() } else { 0 }
    }

    /// Numbers the blocks as they start, so that none waits for one that has not. `None` if it has nothing to post.
    pub fn take_tile((board, posts): &mut Board) -> Option<usize> {
        let own = block::idx().x;
        let Some(tickets) = board.first_mut().filter(|_| *posts == 0) else {
            let ends_node = own.trailing_ones() + LEVEL_BITS as u32 >= LEVEL_BITS as u32 * *posts;
            return ends_node.then_some(own as usize);
        };
        let ticket = if rank() == 0 { atomic::add(tickets, 1) as u32 } else { 0 };
        Some(block::broadcast(ticket) as usize)
    }

    /// Joins the totals of the tiles before `tile`, whose own is `total`. It waits for the block. A launch that only
    /// posts gets `None`.
    pub fn earlier_tiles<M: Monoid>(
        (board, posts): Board,
        tile: usize,
        total: M::Value,
    ) -> Option<M::Value> {
        let levels = shared::<[M::Value; WARPS]>();
        let (level, mut own) = (warp_number(), M::identity());
        let node = tile >> (LEVEL_BITS * level);
        let siblings = node % LANES;
        let has_mail = posts == 0 || level + 1 < posts as usize;
        let is_last = has_mail && tile.trailing_ones() as usize >= LEVEL_BITS * (level + 1);
        let (_, mailboxes) = board.split_at_mut(HEADER.min(board.len()));
        if level == 0 && lane() == siblings {
            own = total;
            if !mailboxes.is_empty() {
                grid::send(mailboxes, tile, total);
            }
        }
        // The lanes would otherwise take turns, and the send might come after the wait.
        warp::sync();
        if has_mail && lane() < siblings || is_last && level > 0 {
            own = grid::receive(mailboxes, first_mailbox(level) + node - siblings + lane());
        }
        let so_far = warp::scan(own, M::join);
        if is_last && lane() == LANES - 1 {
            grid::send(mailboxes, first_mailbox(level + 1) + node / LANES, so_far);
        }
        if posts > 0 {
            return None;
        }
        let earlier = warp::shuffle(so_far, (siblings as u32).wrapping_sub(1));
        if lane() == 0 {
            levels[level] = if siblings == 0 { M::identity() } else { earlier };
        }
        block::sync();
        let mut all = levels[0];
        for level in 1..WARPS {
            all = M::join(levels[level], all);
        }
        Some(all)
    }

    /// Each level has half the room of the one below.
    fn first_mailbox(level: usize) -> usize {
        let all = 2 * grid::dim().x as usize;
        all - (all >> level)
    }
}
