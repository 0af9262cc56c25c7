//! A scan, which reads and writes each item once.

use super::{looking_back, tiling};

#[crate::kernels(uses(tiling, looking_back))]
pub mod scanning {
    use looking_back::{Board, earlier_tiles, take_tile};
    use tiling::*;

    pub fn scan<O: Operator, const V: usize, const R: usize>(
        x: &[O::Item],
        out: &mut [O::Item],
        start: O::Item,
        is_inclusive: bool,
        mut board: Board,
    ) {
        let Some(tile) = take_tile(&mut board) else { return };
        let first = ((tile * WARPS + warp_number()) * R * LANES + lane()) * V;
        let mut items = load::<O::Item, V, R>(x, first, padding::<O>());

        let (mut in_warp, mut total) = ([O::identity(); R], O::identity());
        for row in 0..R {
            let mut own = O::widen(items[row][0]);
            for k in 1..V {
                own = O::join(own, O::widen(items[row][k]));
            }
            let (earlier, all) = earlier_lanes::<O>(own);
            (in_warp[row], total) = (O::join(total, earlier), O::join(total, all));
        }
        let (in_tile, total) = earlier_warps::<O>(total);
        let Some(earlier) = earlier_tiles::<O>(board, tile, total) else { return };
        let earlier = O::join(O::join(O::widen(start), earlier), in_tile);

        for row in 0..R {
            let mut so_far = O::join(earlier, in_warp[row]);
            for k in 0..V {
                let next = O::join(so_far, O::widen(items[row][k]));
                items[row][k] = O::narrow(if is_inclusive { next } else { so_far });
                so_far = next;
            }
        }
        store::<O::Item, V, R>(out, first, items);
    }
}
