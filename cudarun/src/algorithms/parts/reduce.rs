//! A reduction. Each block joins a run of tiles, and a second launch of one block joins their totals.

use super::tiling;

#[crate::kernels(uses(tiling))]
pub mod reducing {
    use tiling::*;

    /// Joins this block's `tiles` tiles of `x`, or in the second launch the `earlier` blocks' totals. `value` is given
    /// an item and its index, and `padding` past the end.
    pub fn block_total<M: Monoid, T: Copy, const V: usize, const R: usize>(
        x: &[T],
        tiles: u32,
        earlier: Option<&[M::Value]>,
        padding: T,
        value: impl Fn(T, usize) -> M::Value,
    ) -> M::Value {
        let mut total = M::identity();
        if let Some(earlier) = earlier {
            let each = earlier.len().div_ceil(THREADS);
            for index in rank() * each..earlier.len().min((rank() + 1) * each) {
                total = M::join(total, earlier[index]);
            }
            total = all_lanes::<M>(total);
        }
        let warp = block::idx().x as usize * WARPS + warp_number();
        #[unroll(1)]
        for step in 0..tiles {
            let first = ((warp * tiles as usize + step as usize) * R * LANES + lane()) * V;
            let items = load::<T, V, R>(x, first, padding);
            for row in 0..R {
                let first = first + row * LANES * V;
                let mut own = value(items[row][0], first);
                for k in 1..V {
                    own = M::join(own, value(items[row][k], first + k));
                }
                total = M::join(total, all_lanes::<M>(own));
            }
        }
        earlier_warps::<M>(total).1
    }

    /// With no room for `totals` there is one block, which writes `out`.
    pub fn reduce<O: Operator, const V: usize, const R: usize>(
        x: &[O::Item],
        tiles: u32,
        earlier: Option<&[O::Value]>,
        totals: Option<&mut [O::Value]>,
        out: &mut [O::Item],
    ) {
        let padding = padding::<O>();
        let total = block_total::<O, O::Item, V, R>(x, tiles, earlier, padding, |x, _| O::widen(x));
        if rank() == 0 {
            match totals {
                Some(totals) => totals[block::idx().x as usize] = total,
                None => out[0] = O::narrow(total),
            }
        }
    }
}
