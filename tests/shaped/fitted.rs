//! The grid that a fitted launch gets.

use cudarun::prelude::*;
use cudarun::{ErrorKind, Kernel};
use cudarun_tests::assert_fails;

use crate::{copy, counting};

#[kernels]
mod kernels {
    use cudarun::prelude::*;

    /// The grid, and then the block.
    fn tell(seen: &mut [[u32; 3]]) {
        let (thread, block) = (thread::idx(), block::idx());
        if thread.x | thread.y | thread.z | block.x | block.y | block.z == 0 {
            let (grid, block) = (grid::dim(), block::dim());
            seen.copy_from_slice(&[[grid.x, grid.y, grid.z], [block.x, block.y, block.z]]);
        }
    }

    fn set<const D: usize>(y: ShapedMut<u8, D>) {
        grid::each(y).for_each(|(_, out)| *out += 1);
    }

    fn set_slice(y: &mut [u8]) {
        grid::each(y).for_each(|(_, out)| *out += 1);
    }

    #[kernel(D = [1, 2, 4])]
    pub fn free<const D: usize>(y: ShapedMut<u8, D>, seen: &mut [[u32; 3]]) {
        set(y);
        tell(seen);
    }

    #[kernel(block = 128)]
    pub fn row_blocks(y: ShapedMut<u8, 2>, seen: &mut [[u32; 3]]) {
        set(y);
        tell(seen);
    }

    #[kernel(block = 2)]
    pub fn tiny_blocks(y: ShapedMut<u8, 2>, seen: &mut [[u32; 3]]) {
        set(y);
        tell(seen);
    }

    #[kernel(block = (8, 4))]
    pub fn square_blocks(y: &mut [u8], seen: &mut [[u32; 3]]) {
        set_slice(y);
        tell(seen);
    }

    #[kernel(block = 32)]
    pub fn mixed(a: ShapedMut<u8, 2>, b: Option<&mut [u8]>, seen: &mut [[u32; 3]]) {
        set(a);
        b.map(set_slice);
        tell(seen);
    }

    #[kernel(block = 32)]
    pub fn either(a: &mut [u8], b: &mut [u8], is_first: bool, seen: &mut [[u32; 3]]) {
        set_slice(if is_first { a } else { &mut b[1..] });
        tell(seen);
    }

    #[kernel(block = 32)]
    pub fn grouped(y: &mut [u8], seen: &mut [[u32; 3]]) {
        let (groups, rest) = y.as_chunks_mut::<4>();
        grid::each(groups).for_each(|(_, out)| *out = out.map(|it| it + 1));
        if thread::index() == 0 {
            rest.fill(1);
        }
        tell(seen);
    }

    #[kernel(block = 32)]
    pub fn by_rows(mut y: ShapedMut<u8, 2>, seen: &mut [[u32; 3]]) {
        for row in 0..y.shape()[0] {
            set_slice(y.row_mut(row));
        }
        tell(seen);
    }

    #[kernel(block = 32)]
    pub fn reshaped(y: &mut [u8], seen: &mut [[u32; 3]]) {
        let rows = y.len() / 10;
        set(ShapedMut::new(y, [rows, 10]));
        tell(seen);
    }

    #[kernel]
    pub fn indexed(y: &mut [u8]) {
        y[thread::index()] = 1;
    }
}

type Seen = Slice<[u32; 3]>;

/// The grid and the block of a launch that must add 1 to each of `len` elements.
#[track_caller]
fn shape_of(
    len: usize,
    launch: impl FnOnce(Launch<'_>, &mut Slice<u8>, &mut Seen) -> cudarun::Result<()>,
) -> Vec<[u32; 3]> {
    let gpu = Gpu::auto().unwrap();
    let (mut y, mut seen) = (gpu.zeros(len).unwrap(), gpu.zeros(2).unwrap());
    launch(gpu.fitted(), &mut y, &mut seen).unwrap();
    assert!(y.to_vec().unwrap().iter().all(|&it| it == 1));
    seen.to_vec().unwrap()
}

fn free<const D: usize>(shape: [usize; D]) -> Vec<[u32; 3]> {
    shape_of(shape.iter().product(), |fitted, y, seen| {
        kernels::free(fitted, y.shaped_mut(shape), seen)
    })
}

#[test]
fn the_grid_has_the_array_s_axes() {
    assert_eq!(free([1000]), [[4, 1, 1], [256, 1, 1]]);
    assert_eq!(free([20, 100]), [[4, 3, 1], [32, 8, 1]]);
    assert_eq!(free([1000, 3]), [[1, 12, 1], [3, 85, 1]]);
    assert_eq!(free([2, 1000]), [[8, 1, 1], [128, 2, 1]]);
    assert_eq!(free([3, 5, 9, 33]), [[1, 2, 15], [33, 7, 1]]);
}

#[test]
fn the_rows_of_a_tall_matrix_go_on_along_z() {
    let shape = [65_537, 2];
    let seen = shape_of(2 * 65_537, |fitted, y, seen| {
        kernels::tiny_blocks(fitted, y.shaped_mut(shape), seen)
    });
    assert_eq!(seen[0], [1, 21_846, 3]);
    assert_eq!(Kernel::named("tiny_blocks").unwrap().general_launches(), 0);
}

#[test]
fn an_empty_output_gets_one_block() {
    assert_eq!(free([0])[0], [1, 1, 1]);
    assert_eq!(free([1 << 40, 0])[0], [1, 1, 1]);
    assert_eq!(free([0, 1000])[0], [1, 1, 1]);
}

#[test]
fn a_declared_block_is_kept_and_its_threads_are_not_wasted() {
    let rows = |shape: [usize; 2]| {
        shape_of(shape[0] * shape[1], |fitted, y, seen| {
            kernels::row_blocks(fitted, y.shaped_mut(shape), seen)
        })
    };
    assert_eq!(rows([5, 200]), [[2, 5, 1], [128, 1, 1]]);
    assert_eq!(rows([6400, 2]), [[100, 1, 1], [128, 1, 1]]);
    assert_eq!(shape_of(100, kernels::square_blocks), [[4, 1, 1], [8, 4, 1]]);
}

#[test]
fn the_largest_need_decides() {
    let mixed = |rows: usize, more: Option<usize>| {
        shape_of(rows * 10 + more.unwrap_or(0), |fitted, y, seen| {
            let (mut a, mut b) = y.split_at_mut(rows * 10);
            kernels::mixed(fitted, a.shaped_mut([rows, 10]), more.map(|_| &mut *b), seen)
        })[0]
    };
    assert_eq!(
        [mixed(10, None), mixed(10, Some(5)), mixed(1, Some(200))],
        [[4, 1, 1], [4, 1, 1], [7, 1, 1]]
    );

    let gpu = Gpu::auto().unwrap();
    let (mut a, mut b, mut seen) =
        (gpu.zeros(3).unwrap(), gpu.zeros(70).unwrap(), gpu.zeros(2).unwrap());
    kernels::either(gpu.fitted(), &mut a, &mut b, false, &mut seen).unwrap();
    assert_eq!(seen.to_vec().unwrap()[0], [3, 1, 1]);
    assert_eq!(a.to_vec().unwrap(), [0; 3]);
    assert_eq!(b.to_vec().unwrap(), [[0].as_slice(), &[1; 69]].concat());
}

#[test]
fn a_part_of_an_argument_gets_the_threads_that_it_needs() {
    assert_eq!(shape_of(1001, kernels::grouped)[0], [8, 1, 1]);
    assert_eq!(shape_of(1000, kernels::reshaped)[0], [32, 1, 1]);
    let by_rows =
        shape_of(700, |fitted, y, seen| kernels::by_rows(fitted, y.shaped_mut([10, 70]), seen));
    assert_eq!(by_rows[0], [3, 1, 1]);
    for name in ["grouped", "reshaped", "by_rows"] {
        assert_eq!(Kernel::named(name).unwrap().general_launches(), 0, "{name}");
    }
}

#[kernel(block = 64)]
fn ones(y: ShapedMut<f32, 3>, more: &mut [u32]) {
    for (_, out) in y.tiles::<32, 16>() {
        out.store(cudarun::tile::Tile::splat(1.0));
    }
    grid::each(more).for_each(|(_, out)| *out = grid::dim().x);
}

#[test]
fn each_tile_gets_a_block() {
    let gpu = Gpu::auto().unwrap();
    for (more, blocks) in [(1, 2 * 2 * 3), (64 * 12 + 1, 13)] {
        let (mut y, mut more) = (gpu.zeros(2 * 33 * 40).unwrap(), gpu.zeros(more).unwrap());
        ones(gpu.fitted(), y.shaped_mut([2, 33, 40]), &mut more).unwrap();
        assert!(y.to_vec().unwrap().iter().all(|&it| it == 1.0));
        assert!(more.to_vec().unwrap().iter().all(|&it| it == blocks));
    }
}

#[kernels(ptx = "../examples/kernels/vector.ptx")]
unsafe extern "C" {
    safe fn saxpy(#[len(x, y)] n: u32, a: f32, x: &[f32], y: &mut [f32]);
}

#[test]
fn a_kernel_with_nothing_to_go_by_refuses_it() {
    let gpu = Gpu::auto().unwrap();
    let refused = kernels::indexed(gpu.fitted(), &mut gpu.zeros(4).unwrap());
    assert_fails(refused, ErrorKind::InvalidLaunch, &["`indexed`", "`grid::each`", "`over`"]);
    let refused = saxpy(gpu.fitted(), 1.0, &gpu.zeros(4).unwrap(), &mut gpu.zeros(4).unwrap());
    assert_fails(refused, ErrorKind::InvalidLaunch, &["`saxpy`", "`grid::each`"]);
}

#[test]
fn occupancy_is_that_of_the_block() {
    let gpu = Gpu::auto().unwrap();
    let kernel = Kernel::named("row_blocks").unwrap();
    assert_eq!(
        kernel.occupancy(gpu.fitted()).unwrap(),
        kernel.occupancy(gpu.grid(1, 128)).unwrap()
    );
    let refused = Kernel::named("indexed").unwrap().occupancy(gpu.fitted());
    assert_fails(refused, ErrorKind::InvalidLaunch, &["neither"]);
}

#[test]
fn a_cooperative_grid_fits_on_the_device() {
    let gpu = Gpu::auto().unwrap();
    let resident = Kernel::named("free<2>").unwrap().occupancy(gpu.fitted()).unwrap();
    let count = gpu.attribute(cudarun::Attribute::MULTIPROCESSOR_COUNT).unwrap() as u32;
    let most = resident.blocks_per_multiprocessor * count;
    let shape = [most as usize + 1, 256];
    let seen = shape_of(shape[0] * 256, |fitted, y, seen| {
        kernels::free(fitted.cooperative(), y.shaped_mut(shape), seen)
    });
    assert_eq!(seen[0], [most, 1, 1]);
}

#[test]
fn a_graph_is_fitted_anew_when_it_is_updated() {
    let gpu = Gpu::auto().unwrap();
    let (x, mut y) = (counting(&gpu, 4000), gpu.zeros(4000).unwrap());
    let corner = [0..2, 0..3];
    let mut graph = gpu
        .capture(|s| {
            let from = x.shaped([40, 100]).slice([1..3, 1..4]);
            copy(s.fitted(), from, y.shaped_mut([40, 100]).slice(corner))
        })
        .unwrap();
    graph.launch().unwrap();
    let found = y.to_vec().unwrap();
    assert_eq!([&found[..4], &found[100..104]], [[101, 102, 103, 0], [201, 202, 203, 0]]);

    graph.update(|s| copy(s.fitted(), x.shaped([40, 100]), y.shaped_mut([40, 100]))).unwrap();
    graph.launch().unwrap();
    assert_eq!(y.to_vec().unwrap(), x.to_vec().unwrap());
}
