//! The tiles of an array that a kernel writes.

#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::element::{Element, bytes_of};
use super::layout::{self, Layout, span_of};
use super::order::{divided, locate};
use super::registers::Room;
use super::spread::{Spread, lane, threads, warp};
use super::window::Area;
use super::{Tile, enter};
use crate::device::ShapedMut;
use crate::intrinsics::{self, block_idx, cast, grid_dim, pick, repeat};

/// This block's tiles of an array, from [`ShapedMut::tiles`].
pub struct Tiles<'a, T, const D: usize, const R: usize, const C: usize> {
    array: ShapedMut<'a, T, D>,
    next: usize,
}

/// The place of one tile in an array, which only this block has.
pub struct TileMut<'a, T, const R: usize, const C: usize> {
    area: Area<T>,
    borrow: PhantomData<&'a mut T>,
}

impl<'a, T: Element, const D: usize> ShapedMut<'a, T, D> {
    /// Cuts the last two axes into tiles of `R` by `C`, and gives each tile to exactly one block, under any grid.
    ///
    /// Each item is the index of a tile's first element, and its place. The order suits the L2 cache.
    #[track_caller]
    pub fn tiles<const R: usize, const C: usize>(self) -> Tiles<'a, T, D, R, C> {
        enter("ShapedMut::tiles");
        // It refuses sizes that are not multiples of 16.
        intrinsics::warp_grid::<R, C>();
        intrinsics::covers_tiles(self.start, R, C);
        let row = block_idx(2) as usize * grid_dim(1) as usize + block_idx(1) as usize;
        Tiles { array: self, next: row * grid_dim(0) as usize + block_idx(0) as usize }
    }
}

impl<'a, T: Element, const D: usize, const R: usize, const C: usize> Iterator
    for Tiles<'a, T, D, R, C>
{
    type Item = ([usize; D], TileMut<'a, T, R, C>);

    #[track_caller]
    fn next(&mut self) -> Option<Self::Item> {
        enter("Tiles::next");
        let (index, shape) = (self.next, self.array.shape);
        let (mut matrices, mut corner) = (1usize, [0; D]);
        let outer = if D > 2 { D as u32 - 2 } else { 0 };
        repeat(outer, |axis| matrices = matrices.wrapping_mul(shape[axis as usize]));
        if D >= 2 {
            let counts = (shape[D - 2].div_ceil(R), shape[D - 1].div_ceil(C));
            if index >= matrices.wrapping_mul(counts.0).wrapping_mul(counts.1) {
                return None;
            }
            let (mut matrix, row, column) = locate::<R>(index, matrices, counts);
            (corner[D - 2], corner[D - 1]) = (row * R, column * C);
            repeat(outer, |back| {
                let axis = (outer - 1 - back) as usize;
                (matrix, corner[axis]) =
                    if axis == 0 { (0, matrix) } else { divided(matrix, shape[axis]) };
            });
        }
        self.next = index + grid_dim(0) as usize * grid_dim(1) as usize * grid_dim(2) as usize;
        let area = Area::of::<R, C, D>(self.array.start, shape, self.array.strides, corner);
        Some((corner, TileMut { area, borrow: PhantomData }))
    }
}

impl<T: Element, const R: usize, const C: usize> TileMut<'_, T, R, C> {
    /// What the array holds there now, with zeros past its edge.
    #[track_caller]
    pub fn load(&self) -> Tile<T, R, C> {
        enter("TileMut::load");
        self.area.load::<R, C>()
    }

    /// Writes `tile` there, without the part that is past the array's edge.
    #[track_caller]
    pub fn store(self, tile: Tile<T, R, C>) {
        enter("TileMut::store");
        self.area.require_same();
        // A lane's elements are scattered, so each warp sorts them in a panel of its own, and writes whole rows.
        let (spread, size) = (Spread::of::<R, C>(), bytes_of::<T>());
        let span = span_of(spread.width * size);
        let reserved = layout::reserve_scratch(threads() / 2 * span);
        let panel = Layout { start: reserved + warp() * 16 * span, rows: 16, span };
        let corner = spread.corner(warp());
        let rows = if spread.is_original() { self.area.rows } else { 0 };
        let (area, len) = (Area { rows, ..self.area }, span / size / 2);
        let each_part = |is_whole: bool| {
            repeat(spread.bands * spread.band_len() / len, |part| {
                fill_panel(panel, Room::from_fn(len, |nth| pick(tile.0, part * len + nth)), len);
                intrinsics::warp_barrier();
                match is_whole {
                    true => write_chunks(panel, area, corner, spread.place(part * len)),
                    false => write_elements(panel, area, corner, spread.place(part * len)),
                }
                intrinsics::warp_barrier();
            });
        };
        if area.has_whole_runs(16 / size) {
            each_part(true);
        } else {
            intrinsics::cold();
            each_part(false);
        }
        intrinsics::use_tile(reserved, false);
    }
}

/// A warp puts `len` elements from each of its lanes in their places.
fn fill_panel<T: Element>(panel: Layout, values: Room<T>, len: u32) {
    let size = bytes_of::<T>();
    if intrinsics::has_warpgroup_products() && size == 2 {
        return repeat(len / 8, |square| {
            let word = |nth: u32| intrinsics::word_of(values.0, 4 * square + nth);
            let row = panel.address(((lane() % 16, lane() / 16 * 16), (0, 32 * square)));
            intrinsics::store_matrices(row, (word(0), word(1), word(2), word(3)));
        });
    }
    repeat(len / 2, |pair| {
        let place = ((lane() / 4, lane() % 4 * 2 * size), (pair % 2 * 8, pair / 2 * 8 * size));
        panel.store(place, 2, true, |nth| values.get(2 * pair + nth));
    });
}

/// A warp writes its panel at `corner` plus a constant distance, in an area of whole chunks.
fn write_chunks<T: Element>(
    panel: Layout,
    area: Area<T>,
    corner: (u32, u32),
    distance: (u32, u32),
) {
    let in_row = panel.span / 16;
    let (row, byte) = (lane() / in_row % 16, lane() % in_row * 16);
    let first = (corner.0 + row, corner.1 + byte / bytes_of::<T>());
    repeat(in_row.div_ceil(2), |round| {
        let down = round * 32 / in_row;
        let words = panel.load::<u32>(((row + down % 8, byte), (down - down % 8, 0)), 4);
        let distance = (distance.0 + down, distance.1);
        let guard = area.has(first, distance) & ((in_row > 1) | (lane() < 16));
        let to = cast::<T, u32>(area.address(first, distance));
        // SAFETY: the chunk is aligned, and is in the array if its first element is.
        unsafe { intrinsics::store_run(to, 4, guard, |word| words.get(word)) };
    });
}

/// The same in any area.
fn write_elements<T: Element>(
    panel: Layout,
    area: Area<T>,
    corner: (u32, u32),
    distance: (u32, u32),
) {
    let (in_row, mut element) = (panel.span / bytes_of::<T>(), lane());
    intrinsics::keep_loop();
    while element < 16 * in_row {
        let (row, column) = (element / in_row, element % in_row);
        let value = panel.load::<T>(((row, column * bytes_of::<T>()), (0, 0)), 1).get(0);
        let at = (corner.0 + row, corner.1 + column);
        let (to, guard) = (area.address(at, distance), area.has(at, distance));
        // SAFETY: the element is in the array.
        unsafe { intrinsics::store_run(to, 1, guard, |_| value) };
        element += 32;
    }
}
