//! Offsets, strides, shared storage and dtypes.

use candle_core::{DType, Device, Result, Tensor};
use cudarun::ErrorKind::InvalidArgument;
use cudarun::device::F8E4M3;
use cudarun::half::{bf16, f16};
use cudarun::prelude::*;
use cudarun_candle::{Element, apply, update};

use crate::{add, assert_fails, counting, numbers, sum};

on_both!(
    every_layout_is_read_where_it_is,
    a_write_to_a_part_leaves_the_rest,
    inputs_may_share_storage,
    empty_tensors_and_scalars_work,
    each_dtype_has_its_type,
    halves_are_numbers_in_a_kernel,
    what_does_not_fit_is_refused,
);

#[kernel]
fn copy_3(x: Shaped<f32, 3>, y: ShapedMut<f32, 3>) {
    for (index, out) in grid::each(y) {
        *out = x[index];
    }
}

#[kernel]
fn copy_4(x: Shaped<f32, 4>, y: ShapedMut<f32, 4>) {
    for (index, out) in grid::each(y) {
        *out = x[index];
    }
}

#[kernel]
fn mix(a: &[f16], b: &[bf16], y: &mut [f32]) {
    for (i, out) in grid::each(y) {
        *out = a[i].to_f32() * b[i].to_f32();
    }
}

fn every_layout_is_read_where_it_is(device: &Device) -> Result<()> {
    let all = counting((4, 5, 6), device)?;
    let column = all.narrow(2, 3, 1)?;
    let mut cuts =
        vec![all.clone(), all.narrow(0, 1, 2)?, all.narrow(1, 4, 1)?, all.narrow(2, 1, 3)?];
    cuts.extend([column.broadcast_as((4, 5, 7))?, all.get(3)?.broadcast_left(2)?, column]);
    let orders = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    for x in cuts.iter().flat_map(|cut| orders.map(|[a, b, c]| cut.permute((a, b, c)))) {
        let x = x?;
        let (a, b, c) = x.dims3()?;
        let any = apply([&x], x.shape(), |gpu, [x], y| {
            copy_4(gpu.fitted(), x.with_unit_axis()?, y.shaped_mut([a, b, c, 1]))
        });
        let shaped = apply([&x], x.shape(), |gpu, [x], y| {
            copy_3(gpu.fitted(), x.shaped()?, y.shaped_mut([a, b, c]))
        });
        let flat = apply([&x], x.shape(), |gpu, [x], y| gpu.copy::<f32>(&x.slice()?, y));
        let ways = [
            (any, true, ""),
            (shaped, c == 1 || x.stride()[2] == 1, "with_unit_axis"),
            (flat, x.is_contiguous(), "call `contiguous`"),
        ];
        for (copy, suits, cure) in ways {
            match suits {
                true => assert_eq!(numbers(&copy?)?, numbers(&x)?, "{:?}", x.layout()),
                false => assert_fails(copy, InvalidArgument, &["input 0", cure]),
            }
        }
    }
    Ok(())
}

fn a_write_to_a_part_leaves_the_rest(device: &Device) -> Result<()> {
    let (all, new) = (counting((1, 3, 4), device)?, (counting((1, 2, 2), device)? + 100.0)?);
    let block = all.narrow(1, 1, 2)?.narrow(2, 1, 2)?;
    update([&block], [&new], |gpu, [mut y], [x]| {
        copy_3(gpu.fitted(), x.shaped()?, y.shaped_mut()?)
    })?;
    assert_eq!(numbers(&all)?, [0., 1., 2., 3., 4., 100., 101., 7., 8., 102., 103., 11.]);

    update([&block.t()?], [&new], |gpu, [mut y], [x]| {
        copy_4(gpu.fitted(), x.with_unit_axis()?, y.with_unit_axis_mut()?)
    })?;
    update([&all.narrow(1, 0, 1)?], [], |gpu, [mut y], []| gpu.fill(&mut y.slice_mut()?, 9.0f32))?;
    assert_eq!(numbers(&all)?, [9., 9., 9., 9., 4., 100., 102., 7., 8., 101., 103., 11.]);
    Ok(())
}

fn inputs_may_share_storage(device: &Device) -> Result<()> {
    let x = counting(4, device)?;
    assert_eq!(numbers(&sum(&x, &x)?)?, [0.0, 2.0, 4.0, 6.0]);
    assert_eq!(numbers(&sum(&x.narrow(0, 1, 3)?, &x.narrow(0, 0, 3)?)?)?, [1.0, 3.0, 5.0]);
    Ok(())
}

fn empty_tensors_and_scalars_work(device: &Device) -> Result<()> {
    let full = counting((3, 1, 2), device)?;
    let zeros = |shape| Tensor::zeros(shape, DType::F32, device);
    for x in
        [zeros((3, 1, 0))?, zeros((0, 1, 3))?, full.narrow(0, 3, 0)?, full.narrow(2, 1, 0)?.t()?]
    {
        let y = sum(&x, &x)?;
        assert_eq!(y.dims(), x.dims());
        update([&y], [&x], |gpu, [mut y], [x]| copy_3(gpu.fitted(), x.shaped()?, y.shaped_mut()?))?;
    }
    let scalar = counting(4, device)?.get(3)?;
    assert_eq!(sum(&scalar, &scalar)?.to_scalar::<f32>()?, 6.0);
    Ok(())
}

fn each_dtype_has_its_type(device: &Device) -> Result<()> {
    fn check<T: Element>(device: &Device, seven: T) -> Result<()> {
        let x = counting(5, &Device::Cpu)?.to_dtype(T::DTYPE)?.to_device(device)?;
        let y = apply([&x.narrow(0, 1, 3)?], 4, |gpu, [x], y| {
            gpu.copy(&x.slice()?, &mut y.slice_mut(..3))?;
            gpu.fill(&mut y.slice_mut(3..), seven)
        })?;
        assert_eq!((y.dtype(), numbers(&y)?), (T::DTYPE, vec![1.0, 2.0, 3.0, 7.0]));
        Ok(())
    }
    check(device, 7u8)?;
    check(device, 7u32)?;
    check(device, 7i16)?;
    check(device, 7i32)?;
    check(device, 7i64)?;
    check(device, 7f32)?;
    check(device, 7f64)?;
    check(device, f16::from_f32(7.0))?;
    check(device, bf16::from_f32(7.0))?;
    check(device, F8E4M3::from_f32(7.0))
}

fn halves_are_numbers_in_a_kernel(device: &Device) -> Result<()> {
    let x = counting(4, device)?;
    let (a, b) = (x.to_dtype(DType::F16)?.narrow(0, 1, 3)?, x.to_dtype(DType::BF16)?);
    let y = apply([&a, &b], 3, |gpu, [a, b], y| mix(gpu.fitted(), &a.slice()?, &b.slice()?, y))?;
    assert_eq!(numbers(&y)?, [0.0, 2.0, 6.0]);
    Ok(())
}

fn what_does_not_fit_is_refused(device: &Device) -> Result<()> {
    let x = counting(4, device)?;
    assert_fails(sum(&x, &x.to_dtype(DType::U32)?), InvalidArgument, &["input 1", "U32", "`f32`"]);
    let shaped = update([], [&x], |_, [], [x]| x.shaped::<f32, 2>().map(drop));
    assert_fails(shaped, InvalidArgument, &["1 axes", "takes 2"]);

    let add_to = |y: &Tensor, a: &Tensor| {
        update([y], [a], |gpu, [mut y], [a]| {
            add(gpu.fitted(), &a.slice()?, &a.slice()?, &mut y.slice_mut()?)
        })
    };
    assert_fails(add_to(&x, &x.clone()), InvalidArgument, &["output 0", "shares", "input 0"]);
    assert_fails(
        add_to(&x.broadcast_left(2)?, &counting(8, device)?),
        InvalidArgument,
        &["broadcast"],
    );
    let twice = update([&x, &x.reshape((2, 2))?], [], |_, _, []| Ok(()));
    assert_fails(twice, InvalidArgument, &["output 0", "shares", "output 1"]);
    if device.is_cuda() {
        assert_fails(sum(&x, &counting(4, &Device::Cpu)?), InvalidArgument, &["`to_device`"]);
    }

    let storage = x.storage_and_layout().0.try_clone(x.layout())?;
    let too_long = Tensor::from_storage(storage, 5, candle_core::op::BackpropOp::none(), false);
    assert_fails(sum(&too_long, &too_long), InvalidArgument, &["element 4", "has 4"]);
    assert_eq!(numbers(&x)?, [0.0, 1.0, 2.0, 3.0]);
    Ok(())
}
