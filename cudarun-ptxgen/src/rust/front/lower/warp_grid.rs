//! How a tile is divided among a block's warps, and so how many of its elements each thread holds.

use std::rc::Rc;

use super::layout::Layout;
use super::{Flow, Lowerer};
use crate::rust::front::ty::{Con, Ty};
use crate::rust::{analysis, limits};

/// No tile that fits a GPU has a longer side.
const MAX_SIDE: u64 = 1 << 14;

fn gcd(a: u64, b: u64) -> u64 {
    analysis::gcd(a as i64, b as i64) as u64
}

impl Lowerer<'_> {
    pub(super) fn tile_block(&mut self) -> Flow<[u32; 3]> {
        self.tiles.found.has_tiles = true;
        match self.settings.tiling.block {
            Some(block) if block.iter().product::<u32>().is_multiple_of(32) => Ok(block),
            Some(block) => self.fail(format!(
                "a tile is held by whole warps, and this kernel's block has {} threads\nhelp: declare a multiple of 32, or of 128 for the most speed",
                block.iter().product::<u32>()
            )),
            None if self.settings.is_constant => self.fail("a constant cannot hold a tile\nhelp: make it in the kernel"),
            None => self.fail("a tile is spread over a block, so the kernel must declare that block's size\nhelp: write `#[kernel(block = 256)]`"),
        }
    }

    /// A tile's rows and columns. The value for each row has no columns.
    fn tile_sides(&mut self, sizes: &[Ty]) -> Flow<[u64; 2]> {
        let sides =
            [0, 1].map(|axis| if let Con::Value(size) = sizes[axis].con { size } else { 0 });
        match sides.into_iter().find(|&size| !size.is_multiple_of(16) || size > MAX_SIDE) {
            None if sides[0] > 0 => Ok(sides),
            size => self.fail(format!(
                "a tile's sizes are multiples of 16, from 16 to {MAX_SIDE}, and {} is not\nhelp: round it up; a window reads zeros past an array's edge, and a store drops what is there",
                size.unwrap_or(0)
            )),
        }
    }

    /// Among how many warps its rows are divided, and its columns.
    pub(super) fn warp_grid(&mut self, sizes: &[Ty]) -> Flow<[u64; 2]> {
        let warps = u64::from(self.tile_block()?.iter().product::<u32>() / 32);
        let [rows, columns] = self.tile_sides(sizes)?;
        if columns == 0 {
            return self
                .fail("a tile has at least 16 columns\nhelp: `Rows` has one value for each row");
        }
        let grid = |down: u64| [down, gcd(columns / 16, warps / down)];
        let most = gcd(rows / 16, warps);
        if !self.settings.tiling.may_split_rows {
            return Ok(grid(most));
        }
        // First the fewest elements for a warp, and then the fewest factors.
        let cost =
            |&[down, across]: &[u64; 2]| (warps / (down * across), rows / down + columns / across);
        let grids = (1..=most).rev().filter(|&down| most.is_multiple_of(down)).map(grid);
        Ok(grids.min_by_key(cost).unwrap_or(grid(most)))
    }

    pub(super) fn register_count(&mut self, sizes: &[Ty]) -> Flow<u64> {
        let [rows, columns] = self.tile_sides(sizes)?;
        if columns == 0 {
            self.tiles.found.wants_whole_rows = true;
            let warps = u64::from(self.tile_block()?.iter().product::<u32>() / 32);
            return Ok(rows / 8 / gcd(rows / 16, warps));
        }
        let [down, across] = self.warp_grid(sizes)?;
        Ok(rows * columns / (down * across * 32))
    }

    pub(super) fn small_layout(&mut self, element: &Ty) -> Flow<Rc<Layout>> {
        match self.layout(element)? {
            layout if layout.is_large() => self.fail(format!(
                "a `{}` is too large to be a tile's element\nhelp: keep its index in the tile",
                self.types.show(element)
            )),
            layout => Ok(layout),
        }
    }

    /// The library's `Registers`. However many scalars it has, they are never kept in memory as a whole.
    pub(super) fn lay_out_registers(&mut self, ty: &Ty) -> Flow<Layout> {
        let (element, count) =
            (self.small_layout(&ty.args()[0])?, self.register_count(&ty.args()[1..])?);
        let threads: u32 = self.tile_block()?.iter().product();
        let (needed, most) =
            ((count * element.size).div_ceil(4), limits::thread_registers(threads));
        if needed >= most {
            let [rows, columns] = self.tile_sides(&ty.args()[1..])?;
            let has_idle_warps = count * u64::from(threads) > rows * columns;
            let help = if has_idle_warps {
                "choose sides whose squares of 16 by 16 divide evenly among the block's warps"
            } else {
                "give `block` more threads; 256 threads can hold 128 by 256 of `f32`"
            };
            return self.fail(format!(
                "this tile takes {needed} registers in each of the block's {threads} threads, which have only {most} each\n\
                 help: make it smaller, or {help}"
            ));
        }
        let offsets = (0..count).map(|index| index * element.size);
        let cells = offsets
            .flat_map(|start| element.cells.iter().map(move |&(at, cell)| (start + at, cell)));
        Ok(Layout {
            size: count * element.size,
            align: element.align,
            scalars: count * element.scalars,
            weight: 1,
            cells: cells.collect(),
            ..Layout::default()
        })
    }
}
