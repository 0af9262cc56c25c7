//! A launch that fails its kernel's precondition runs the general image, and nothing else tells the two apart.
//!
//! Each kernel belongs to one test, since its count of general launches is the whole program's.

use cudarun::prelude::*;
use cudarun::{ErrorKind, Kernel, Result};
use cudarun_tests::assert_fails;

#[kernels]
mod twofold {
    use cudarun::prelude::*;

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Window {
        pub fill: f32,
        pub first: u8,
        pub width: u16,
        pub height: i32,
        pub pitch: u64,
    }

    #[kernel]
    pub fn count_up(n: usize, out: &mut [u32]) {
        if thread::index() < n {
            out[thread::index()] = thread::index() as u32 + 1;
        }
    }

    #[kernel(T = [u8, u32])]
    pub fn mirror<T: Copy>(x: &[[T; 4]], y: &mut [[T; 4]]) {
        for i in (thread::index()..x.len()).step_by(grid::threads()) {
            let [a, b, c, d] = x[i];
            y[i] = [d, c, b, a];
        }
    }

    #[kernel]
    pub fn paint(mask: Option<&[u8]>, window: Window, out: &mut [f32]) {
        let x = (block::idx().x * block::dim().x + thread::idx().x) as usize;
        let y = (block::idx().y * block::dim().y + thread::idx().y) as i32;
        if x < window.width as usize && y < window.height && mask.is_none_or(|it| it[x] != 0) {
            out[window.first as usize + y as usize * window.pitch as usize + x] = window.fill;
        }
    }

    #[kernel]
    pub fn number_threads(out: &mut [u32]) {
        let (at, size) = (block::idx(), grid::dim());
        let block = (at.z * size.y + at.y) * size.x + at.x;
        let (at, size) = (thread::idx(), block::dim());
        let index = ((block * size.z + at.z) * size.y + at.y) * size.x + at.x;
        out[index as usize] = index;
    }

    #[kernel]
    pub fn reverse(limit: usize, x: &mut [u32]) {
        let (tile, t) = (dynamic_shared::<u32>(), thread::idx().x as usize);
        tile[t] = x[t];
        block::sync();
        if t < limit {
            x[t] = tile[block::dim().x as usize - 1 - t];
        }
    }

    #[kernel]
    pub fn add_one(n: usize, x: &mut [u32]) {
        if thread::index() < n {
            x[thread::index()] += 1;
        }
    }

    /// Only its general image needs the tile.
    #[kernel]
    pub fn roomy_when_vast(n: usize, x: &mut [u32]) {
        let t = thread::index();
        if n >= 1 << 32 {
            let tile = shared::<[u32; 10_000]>();
            tile[t] = x[t];
            block::sync();
            x[t] = tile[t ^ 1];
        } else if t < n {
            x[t] = 0;
        }
    }
}
use twofold::*;

const VAST: usize = 1 << 40;

fn general_launches(name: &str) -> u64 {
    Kernel::named(&format!("twofold::{name}")).unwrap().general_launches()
}

#[test]
fn a_vast_size_or_a_short_buffer_runs_the_general_image() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(4)?;
    count_up(gpu.over(3), 3, &mut out)?;
    assert_eq!((out.to_vec()?, general_launches("count_up")), (vec![1, 2, 3, 0], 0));
    count_up(gpu.grid(2, 2), VAST, &mut out)?;
    assert_eq!((out.to_vec()?, general_launches("count_up")), (vec![1, 2, 3, 4], 1));

    count_up(gpu.over(5), 5, &mut out)?;
    let phrases = ["`count_up`", file!(), "the len is 4 but the index is 4"];
    assert_fails(out.to_vec(), ErrorKind::KernelPanic, &phrases);
    assert_fails(gpu.sync(), ErrorKind::KernelPanic, &phrases);
    count_up(gpu.over(1), 1, &mut gpu.zeros(0)?)?;
    assert_fails(gpu.sync(), ErrorKind::KernelPanic, &["the len is 0 but the index is 0"]);
    count_up(gpu.over(0), VAST, &mut gpu.zeros(0)?)?;
    assert_eq!(general_launches("count_up"), 3);
    gpu.sync()
}

fn mirror_at_each_offset<T>(name: &str) -> Result<()>
where
    T: DeviceCopy + From<u8> + PartialEq + std::fmt::Debug,
{
    let gpu = Gpu::auto()?;
    let data: Vec<T> = (1..=64).map(T::from).collect();
    let (x, step) = (gpu.upload(&data)?, 16 / size_of::<T>());
    for (from, to) in [(0, 0), (1, 0), (0, 1), (2, 3), (step, step)] {
        let (mut y, before) = (gpu.filled(64, T::from(0))?, general_launches(name));
        let (source, mut target) = (x.slice(from..from + 40), y.slice_mut(to..to + 40));
        mirror::<T>(gpu.grid(2, 3), &source.cast::<[T; 4]>()?, &mut target.cast_mut::<[T; 4]>()?)?;
        let mut expected = vec![T::from(0); 64];
        expected[to..to + 40].copy_from_slice(&data[from..from + 40]);
        expected[to..to + 40].chunks_mut(4).for_each(<[T]>::reverse);
        assert_eq!(y.to_vec()?, expected, "{name} from {from} to {to}");
        assert_eq!(general_launches(name) - before, (from % step + to % step > 0).into());
    }
    Ok(())
}

#[test]
fn an_unaligned_view_runs_the_general_image_of_its_own_instance() -> Result<()> {
    mirror_at_each_offset::<u8>("mirror<u8>")?;
    mirror_at_each_offset::<u32>("mirror<u32>")
}

#[test]
fn sizes_are_read_from_a_struct_s_fields() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (fits, mask) = (Window { fill: 2.0, first: 1, width: 2, height: 2, pitch: 3 }, [0, 1]);
    let run = |mask: Option<&Slice<u8>>, window| {
        let mut out = gpu.zeros(6)?;
        paint(gpu.over((2, 2)), mask, window, &mut out)?;
        gpu.sync().and_then(|()| out.to_vec())
    };
    assert_eq!(run(None, fits)?, [0.0, 2.0, 2.0, 0.0, 2.0, 2.0]);
    assert_eq!(run(Some(&gpu.upload(&mask)?), fits)?, [0.0, 0.0, 2.0, 0.0, 0.0, 2.0]);
    assert_eq!(general_launches("paint"), 0);
    assert_eq!(run(None, Window { height: -1, ..fits })?, [0.0; 6]);
    let upwards = Window { first: 4, pitch: 4u64.wrapping_neg(), ..fits };
    assert_eq!(run(None, upwards)?, [2.0, 2.0, 0.0, 0.0, 2.0, 2.0]);
    assert_eq!(general_launches("paint"), 2);
    for window in [
        Window { first: 2, ..fits },
        Window { width: 3, ..fits },
        Window { pitch: (1 << 32) + 3, ..fits },
    ] {
        let mut out = gpu.zeros(6)?;
        paint(gpu.grid(1, (4, 2)), None::<&Slice<u8>>, window, &mut out)?;
        assert_fails(gpu.sync(), ErrorKind::KernelPanic, &["the len is 6"]);
    }
    assert_fails(run(Some(&gpu.upload(&[1])?), fits), ErrorKind::KernelPanic, &["the len is 1"]);
    Ok(())
}

#[test]
fn every_axis_of_the_grid_and_the_block_counts() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(64)?;
    number_threads(gpu.grid((2, 2, 2), (2, 2, 2)), &mut out)?;
    assert_eq!(out.to_vec()?, Vec::from_iter(0..64));
    for axis in 0..6 {
        let [a, b, c, d, e, f] = std::array::from_fn(|at| 2 + u32::from(at == axis));
        number_threads(gpu.grid((a, b, c), (d, e, f)), &mut gpu.zeros(95)?)?;
        assert_fails(gpu.sync(), ErrorKind::KernelPanic, &["the len is 95 but the index is 95"]);
    }
    Ok(())
}

#[test]
fn both_images_get_their_dynamic_shared_memory_and_their_mode() -> Result<()> {
    let gpu = Gpu::auto()?;
    // The larger amount has to be asked for, by each image.
    for (bytes, limit) in [(16, 4), (16, VAST), (60 << 10, 4), (60 << 10, VAST)] {
        let (launch, mut x) = (gpu.grid(1, 4).shared_bytes(bytes), gpu.upload(&[1, 2, 3, 4])?);
        reverse(launch, limit, &mut x)?;
        assert_eq!(x.to_vec()?, [4, 3, 2, 1]);
        reverse(launch.cooperative(), limit, &mut x)?;
        assert_eq!(x.to_vec()?, [1, 2, 3, 4]);
    }
    assert_eq!(general_launches("reverse"), 4);
    reverse(gpu.grid(1, 4).shared_bytes(15), 4, &mut gpu.zeros(4)?)?;
    assert_fails(gpu.sync(), ErrorKind::KernelPanic, &["the len is 3 but the index is 3"]);
    Ok(())
}

#[test]
fn a_graph_s_update_may_change_the_image() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut x = gpu.zeros(4)?;
    let mut graph = gpu.capture(|s| add_one(s.grid(1, 4), 2, &mut x))?;
    graph.launch()?;
    for n in [VAST, 1] {
        graph.update(|s| add_one(s.grid(1, 4), n, &mut x))?;
        graph.launch().and_then(|()| graph.launch())?;
    }
    assert_eq!((x.to_vec()?, general_launches("add_one")), (vec![5, 3, 2, 2], 1));

    graph.update(|s| add_one(s.grid(1, 5), 5, &mut x))?;
    for _ in 0..2 {
        gpu.zero(&mut x)?;
        graph.launch()?;
        assert_fails(gpu.sync(), ErrorKind::KernelPanic, &["the len is 4 but the index is 4"]);
    }
    graph.update(|s| add_one(s.grid(1, 5), 3, &mut x))?;
    gpu.zero(&mut x)?;
    graph.launch()?;
    assert_eq!(x.to_vec()?, [1, 1, 1, 0]);
    Ok(())
}

#[test]
fn a_launch_that_is_sized_by_a_query_fits_either_image() -> Result<()> {
    let gpu = Gpu::auto()?;
    let kernel = Kernel::named("roomy_when_vast")?;
    assert!(kernel.resources(&gpu)?.static_shared_bytes >= 40_000);
    let occupancy = kernel.occupancy(gpu.grid(1, 32))?;
    // A Vulkan device with less shared memory than that uses its main memory.
    let is_on_chip = gpu.attribute(cudarun::Attribute::MAX_SHARED_MEMORY_PER_BLOCK)? >= 40_000;
    let most = if is_on_chip { 5 } else { 64 };
    assert!((1..=most).contains(&occupancy.blocks_per_multiprocessor), "{occupancy:?}");

    let mut x = gpu.upload(&[1, 2])?;
    roomy_when_vast(gpu.grid(1, 2), VAST, &mut x)?;
    assert_eq!((x.to_vec()?, kernel.general_launches()), (vec![2, 1], 1));
    let refused = roomy_when_vast(gpu.grid(1, 2).shared_bytes(200_000), VAST, &mut x);
    assert_fails(refused, ErrorKind::InvalidLaunch, &["static shared memory", "smaller tiles"]);
    Ok(())
}
