//! Making arrays, and copying blocks of them.

use cudarun::prelude::*;
use cudarun::texture::{AddressMode, Filter, Sampler};
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::random::Random;

/// Each index of a shape, row by row.
fn indices([depth, height, width]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..depth * height * width)
        .map(move |at| [at / width / height, at / width % height, at % width])
}

fn position(index: [usize; 3], strides: [usize; 3]) -> usize {
    (0..3).map(|axis| index[axis] * strides[axis]).sum()
}

#[test]
fn blocks_go_in_and_out_with_any_strides() -> Result<()> {
    let (gpu, random, shape) = (Gpu::auto()?, &mut Random(3), [4, 5, 6]);
    let (mut array, mut model) = (gpu.array::<u16, 3>(shape)?, vec![0; 120]);
    let numbers: Vec<u16> = (1..2000).collect();
    let (plain, mut pinned) = (gpu.upload(&numbers)?, gpu.pinned(numbers.len())?);
    pinned.write(&numbers)?;
    for round in 0..120 {
        let corner = shape.map(|size| random.below(size));
        let block = [0, 1, 2].map(|axis| random.below(shape[axis] - corner[axis] + 1));
        let in_model = |index| position(index, [30, 6, 1]) + position(corner, [30, 6, 1]);
        let row = random.below(12);
        let strides = [*random.pick(&[0, 7, row * 5, row * 9, 131]), row, 1];
        let from = if round % 2 == 0 { plain.slice(1..) } else { pinned.slice(1..) };
        gpu.copy_to_array(from.strided(block, strides), &mut array, corner)?;
        indices(block).for_each(|at| model[in_model(at)] = numbers[1 + position(at, strides)]);
        assert_eq!(array.to_vec()?, model, "{block:?} by {strides:?} at {corner:?}");

        let strides = *random.pick(&[[70, 7, 1], [61, 9, 1], [6, 24, 1]]);
        let (mut out, mut expected) = (gpu.zeros(300)?, vec![0; 300]);
        gpu.copy_from_array(&array, corner, out.strided_mut(block, strides))?;
        indices(block).for_each(|at| expected[position(at, strides)] = model[in_model(at)]);
        assert_eq!(out.to_vec()?, expected, "{block:?} by {strides:?} at {corner:?}");
    }
    Ok(())
}

#[test]
fn a_graph_copies_at_each_replay() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (mut array, mut from, mut to) = (gpu.array([2, 2])?, gpu.zeros::<i32>(2)?, gpu.zeros(4)?);
    let graph = gpu.capture(|s| {
        assert_fails(s.array::<f32, 1>([1]), ErrorKind::InvalidArgument, &["make an array"]);
        s.copy_to_array(from.strided([2, 2], [0, 1]), &mut array, [0, 0])?;
        s.copy_from_array(&array, [0, 0], to.shaped_mut([2, 2]))
    })?;
    for row in [[1, 2], [3, 4]] {
        from.write(&row)?;
        graph.launch()?;
        assert_eq!(to.to_vec()?, [row, row].concat());
    }
    Ok(())
}

#[test]
fn dropped_arrays_give_their_memory_back() -> Result<()> {
    let gpu = cudarun::EmulatorOptions::new().memory(8 << 20).open()?;
    (0..40).try_for_each(|_| gpu.array::<f32, 2>([512, 512]).map(drop))
}

#[test]
fn mistakes_name_their_cure() -> Result<()> {
    let gpu = Gpu::auto()?;
    let refused =
        |outcome: Result<()>, phrase| assert_fails(outcome, ErrorKind::InvalidArgument, &[phrase]);
    refused(gpu.array::<f32, 2>([0, 4]).map(drop), "axis 0 of a 2-D array has 1 to");
    refused(gpu.array::<f32, 3>([2, 2, usize::MAX]).map(drop), "axis 2 of a 3-D array");
    refused(
        gpu.upload_array(&[1u8; 5], [2, 3]).map(drop),
        "has 6 texels, and the host's slice has 5",
    );

    let (mut bytes, words) = (gpu.upload_array(&[7u8; 4], [4])?, gpu.array::<u32, 1>([4])?);
    let (nearest, linear) = (Sampler::new(Filter::Nearest), Sampler::new(Filter::Linear));
    refused(bytes.texture(linear).map(drop), "use `float_texture`");
    refused(bytes.texture(nearest.address(AddressMode::Wrap)).map(drop), "add `.normalized()`");
    refused(words.float_texture(nearest).map(drop), "store `f32`s");
    for corner in [3, usize::MAX] {
        refused(
            gpu.copy_to_array(gpu.zeros(2)?.shaped([2]), &mut bytes, [corner]),
            "passes the edge",
        );
    }
    assert_eq!(bytes.to_vec()?, [7; 4]);
    Ok(())
}
