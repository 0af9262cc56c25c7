//! How a block loads a tile, and joins its threads' values in order.

#[crate::kernels]
pub mod tiling {
    use cudarun::DeviceCopy;

    pub const THREADS: usize = 256;
    pub const LANES: usize = 32;
    pub const WARPS: usize = THREADS / LANES;

    /// An associative operation, and the value that it leaves others unchanged with.
    pub trait Monoid {
        type Value: DeviceCopy;

        fn identity() -> Self::Value;
        fn join(earlier: Self::Value, later: Self::Value) -> Self::Value;
    }

    /// One whose buffers may hold a narrower type than it computes in.
    pub trait Operator: Monoid {
        type Item: DeviceCopy;

        fn widen(item: Self::Item) -> Self::Value;
        fn narrow(value: Self::Value) -> Self::Item;
    }

    /// The item that stands in for those past the end.
    pub fn padding<O: Operator>() -> O::Item {
        O::narrow(O::identity())
    }

    /// How many items of `size` bytes fit in `bytes`, from 1 to `most`.
    pub const fn fitting(size: usize, bytes: usize, most: usize) -> usize {
        if size * most <= bytes {
            most
        } else if size < bytes {
            bytes / size
        } else {
            1
        }
    }

    /// The `V` and `R` of `load`, for items of `size` bytes.
    pub const fn shape(size: usize) -> (usize, usize) {
        let neighbours = fitting(size, 16, 16);
        (neighbours, fitting(size * neighbours, 128, fitting(neighbours, 16, 8)))
    }

    pub fn rank() -> usize {
        thread::idx().x as usize
    }

    pub fn warp_number() -> usize {
        rank() / LANES
    }

    pub fn lane() -> usize {
        rank() % LANES
    }

    /// A warp takes `R` rows, in each of which a lane has `V` neighbouring items. This lane's start at `first`.
    pub fn load<T: Copy, const V: usize, const R: usize>(
        x: &[T],
        first: usize,
        padding: T,
    ) -> [[T; V]; R] {
        let (mut items, own) = ([[padding; V]; R], &x[first.min(x.len())..]);
        if first + (R - 1) * LANES * V + V <= x.len() {
            for row in 0..R {
                for k in 0..V {
                    items[row][k] = x[first + row * LANES * V + k];
                }
            }
        } else {
            for row in 0..R {
                for k in 0..V {
                    if row * LANES * V + k < own.len() {
                        items[row][k] = own[row * LANES * V + k];
                    }
                }
            }
        }
        items
    }

    /// The reverse of `load`.
    pub fn store<T: Copy, const V: usize, const R: usize>(
        x: &mut [T],
        first: usize,
        items: [[T; V]; R],
    ) {
        let len = x.len();
        if first + (R - 1) * LANES * V + V <= len {
            for row in 0..R {
                for k in 0..V {
                    x[first + row * LANES * V + k] = items[row][k];
                }
            }
        } else {
            let own = &mut x[first.min(len)..];
            for row in 0..R {
                for k in 0..V {
                    if row * LANES * V + k < own.len() {
                        own[row * LANES * V + k] = items[row][k];
                    }
                }
            }
        }
    }

    /// Joins the lanes' values, for each of them. `warp::reduce` would change their order.
    pub fn all_lanes<M: Monoid>(own: M::Value) -> M::Value {
        warp::shuffle(warp::scan(own, M::join), LANES as u32 - 1)
    }

    /// Joins the values of the lanes before this one, and those of all.
    pub fn earlier_lanes<M: Monoid>(own: M::Value) -> (M::Value, M::Value) {
        let so_far = warp::scan(own, M::join);
        let (earlier, all) = (warp::shuffle_up(so_far, 1), warp::shuffle(so_far, LANES as u32 - 1));
        (if lane() == 0 { M::identity() } else { earlier }, all)
    }

    /// The same for a value from each warp. It waits for the block.
    pub fn earlier_warps<M: Monoid>(own: M::Value) -> (M::Value, M::Value) {
        let totals = shared::<[M::Value; WARPS]>();
        if lane() == 0 {
            totals[warp_number()] = own;
        }
        block::sync();
        let (mut earlier, mut all) = (M::identity(), totals[0]);
        for warp in 1..WARPS {
            if warp == warp_number() {
                earlier = all;
            }
            all = M::join(all, totals[warp]);
        }
        (earlier, all)
    }
}
