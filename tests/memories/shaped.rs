//! Copies of arrays with strides, against loops on the host.

use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::strided::check_random_copies;

use crate::twins::{FATAL, increment};

#[test]
fn random_views_are_copied_as_a_loop_would() -> Result<()> {
    let gpu = Gpu::auto()?;
    check_random_copies::<1>(&gpu, 20)?;
    check_random_copies::<2>(&gpu, 150)?;
    check_random_copies::<3>(&gpu, 300)?;
    check_random_copies::<5>(&gpu, 150)
}

#[test]
fn a_view_of_more_than_the_relay_crosses_in_parts() -> Result<()> {
    const PAGE: usize = 1 << 10;
    let gpu = Gpu::auto()?;
    // Each row alone is too large.
    let (width, mut buffer) = (8200, gpu.zeros::<[u32; PAGE]>(2 * 8201)?);
    let values: Vec<_> = (1..=2 * width as u32).map(|number| [number; PAGE]).collect();
    let mut view = buffer.shaped_mut([2, width + 1]).slice_axis(1, 1..);
    view.write(&values)?;
    assert!(view.as_view().to_vec()? == values);
    let seam = buffer.slice(width..width + 3).to_vec()?;
    assert_eq!([seam[0][0], seam[1][0], seam[2][0]], [8200, 0, 8201]);
    Ok(())
}

#[test]
fn long_thin_blocks_are_copied_whole() -> Result<()> {
    let gpu = Gpu::auto()?;
    for shape @ [depth, height, _] in [[70_000, 3, 3], [3, 70_000, 3]] {
        let values: Vec<u8> = (0..depth * height * 3).map(|at| (at % 251) as u8).collect();
        let (from, mut to) = (gpu.upload(&values)?, gpu.zeros(depth * (height - 1) * 2)?);
        let part = from.shaped(shape).slice([0..depth, 1..height, 1..3]);
        gpu.copy_shaped(part, to.shaped_mut(part.shape()))?;
        let is_in_part = |at: &usize| !at.is_multiple_of(3) && !(at / 3).is_multiple_of(height);
        let expected = (0..values.len()).filter(is_in_part).map(|at| values[at]);
        assert!(to.to_vec()?.into_iter().eq(expected));
    }
    Ok(())
}

#[test]
fn pitched_rows_are_aligned_for_any_element() -> Result<()> {
    fn pitch<T: DeviceCopy>(gpu: &Gpu, width: usize) -> Result<usize> {
        let array = gpu.pitched::<T, 3>([2, 3, width])?;
        assert_eq!(array.padded().as_ptr().address() % 256, 0);
        assert_eq!(array.view().strides(), [3 * array.pitch(), array.pitch(), 1]);
        assert_eq!(array.view().to_vec()?.len(), 6 * width);
        Ok(array.pitch())
    }
    let gpu = Gpu::auto()?;
    assert_eq!([pitch::<u8>(&gpu, 257)?, pitch::<f64>(&gpu, 32)?], [512, 32]);
    assert_eq!([pitch::<[f32; 3]>(&gpu, 5)?, pitch::<[u8; 3]>(&gpu, 1)?], [64, 256]);
    assert_eq!([pitch::<[u8; 512]>(&gpu, 3)?, pitch::<[u8; 0]>(&gpu, 3)?], [3, 3]);
    assert_eq!(pitch::<u32>(&gpu, 0)?, 0);
    for shape in [[1, usize::MAX], [usize::MAX, 0], [1 << 46, 1]] {
        assert_fails(gpu.pitched::<f32, 2>(shape), ErrorKind::OutOfMemory, &["larger than any"]);
    }
    Ok(())
}

#[test]
fn sides_that_do_not_match_are_refused() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (from, mut to) = (gpu.filled(6, 1u32)?, gpu.zeros(6)?);
    let invalid = ErrorKind::InvalidArgument;
    let turned = gpu.copy_shaped(from.shaped([2, 3]), to.shaped_mut([3, 2]));
    assert_fails(turned, invalid, &["[2, 3]", "[3, 2]"]);
    assert_fails(from.shaped([2, 3]).read(&mut [0; 5]), invalid, &["6 elements into 5"]);
    let mut view = to.shaped_mut([2, 3]);
    assert_fails(view.write(&[1; 7]), invalid, &["7 elements into 6"]);
    assert_fails(view.write_strided(&[1; 6], [12, 1]), invalid, &["needs 15", "not bytes"]);
    assert_fails(view.write_strided(&[1; 6], [usize::MAX; 2]), invalid, &["has 6"]);
    assert_eq!(to.to_vec()?, [0; 6]);
    Ok(())
}

#[test]
fn copies_keep_their_order_across_streams_and_in_a_graph() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (a, b) = (gpu.stream()?, gpu.stream()?);
    let (mut x, mut y) = (a.zeros(12)?, b.zeros(8)?);
    increment(a.over(12), &gpu.upload(&Vec::from_iter(0..12))?, &mut x)?;
    let corner = [0..2, 1..3, 0..2];
    b.copy_shaped(x.shaped([2, 3, 2]).slice(corner.clone()), y.shaped_mut([2, 2, 2]))?;
    x.shaped_mut([6, 2]).slice_axis(1, ..1).write(&[0; 6])?;
    assert_eq!(y.shaped([4, 2]).slice_axis(1, ..1).to_vec()?, [3, 5, 9, 11]);

    let mut z = gpu.zeros(2)?;
    let graph = a.capture(|s| {
        s.copy_shaped(
            x.shaped([2, 3, 2]).slice_axis(1, 1..).slice_axis(2, 1..),
            y.slice_mut(..4).shaped_mut([2, 2, 1]),
        )?;
        s.copy_shaped(y.strided([2, 1], [0, 1]), z.shaped_mut([2, 1]))
    })?;
    graph.launch()?;
    assert_eq!((y.slice(..4).to_vec()?, z.to_vec()?), (vec![4, 6, 10, 12], vec![4, 4]));
    let read = a.capture(|_| x.shaped([6, 2]).slice_axis(1, ..1).to_vec().map(drop));
    assert_fails(read, ErrorKind::InvalidArgument, &["in a capture"]);
    Ok(())
}

#[test]
fn a_panic_reaches_copies_until_all_of_a_buffer_is_replaced() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (mut bad, mut copy) = (gpu.zeros(4)?, gpu.zeros(2)?);
    increment(gpu.over(4), &gpu.filled(4, FATAL)?, &mut bad)?;
    let column = bad.shaped([2, 2]).slice_axis(1, 1..);
    gpu.copy_shaped(column, copy.shaped_mut([2, 1]))?;
    assert_fails(column.to_vec(), ErrorKind::KernelPanic, &[]);
    assert_fails(copy.to_vec(), ErrorKind::KernelPanic, &[]);

    bad.shaped_mut([2, 2]).slice_axis(1, 1..).write(&[1, 2])?;
    assert_fails(bad.to_vec(), ErrorKind::KernelPanic, &[]);
    bad.shaped_mut([2, 2]).write_strided(&[1, 2, 3, 4], [1, 2])?;
    gpu.copy_shaped(bad.strided([2, 1], [2, 1]), copy.shaped_mut([2, 1]))?;
    assert_eq!((bad.to_vec()?, copy.to_vec()?), (vec![1, 3, 2, 4], vec![1, 2]));
    Ok(())
}

#[test]
fn padding_from_the_host_is_zeroed() -> Result<()> {
    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    struct Gappy(u8, u16);

    let gpu = Gpu::auto()?;
    let mut buffer = gpu.filled(4, u32::MAX)?;
    let mut gappy = buffer.cast_mut::<Gappy>()?;
    gappy.shaped_mut([2, 2]).slice_axis(1, 1..).write_strided(&[Gappy(1, 2)], [0, 0])?;
    assert_eq!(buffer.to_vec()?, [u32::MAX, 0x2_0001, u32::MAX, 0x2_0001]);
    Ok(())
}
