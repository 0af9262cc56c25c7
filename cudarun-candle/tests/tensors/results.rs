//! Several results, gradients and threads.

use candle_core::{DType, Device, Error, Result, Tensor, Var};
use cudarun_candle::{apply, apply_with_gradient, sync, update};

use crate::{add, counting, numbers, sum};

on_both!(
    operands_keep_their_places,
    what_is_not_written_is_zero,
    a_gradient_reaches_each_input,
    a_missing_gradient_is_an_error,
    threads_that_lock_in_opposite_orders_both_end,
);

fn operands_keep_their_places(device: &Device) -> Result<()> {
    let all: Vec<_> = (0..4).map(|i| Tensor::new(&[i as f32], device)).collect::<Result<_>>()?;
    for [a, b, c, d] in [[0, 1, 2, 3], [3, 2, 1, 0], [2, 0, 3, 1]] {
        let seen = update([&all[a], &all[b]], [&all[c], &all[d]], |_, [a, b], [c, d]| {
            let each = [a.as_input(), b.as_input(), c, d].map(|it| it.slice::<f32>()?.to_vec());
            Ok(each.into_iter().collect::<cudarun::Result<Vec<_>>>()?.concat())
        })?;
        assert_eq!(seen, [a, b, c, d].map(|it| it as f32));
    }
    Ok(())
}

fn what_is_not_written_is_zero(device: &Device) -> Result<()> {
    let x = counting(3, device)?;
    drop(Tensor::ones(3, DType::F32, device)?);
    let y = apply([&x], 3, |gpu, _, y| gpu.fill(&mut y.slice_mut(1..2), 5.0f32))?;
    assert_eq!(numbers(&y)?, [0.0, 5.0, 0.0]);
    Ok(())
}

fn a_gradient_reaches_each_input(device: &Device) -> Result<()> {
    let var = || Var::from_tensor(&counting(2, device)?);
    let (a, b, c) = (var()?, var()?, var()?);
    let twice = apply_with_gradient(
        [&a],
        2,
        |gpu, [a], y| add(gpu.fitted(), &a.slice()?, &a.slice()?, y),
        |_, _, gradient| Ok([Some((gradient * 2.0)?)]),
    )?;
    let total = apply_with_gradient(
        [&twice, &b],
        2,
        |gpu, [a, b], y| add(gpu.fitted(), &a.slice()?, &b.slice()?, y),
        |_, _, gradient| Ok([Some(gradient.clone()), Some(gradient.clone())]),
    )?;
    // Only the last input counts, and the gradient shows what it was given.
    let last = apply_with_gradient(
        [&c, &c, &total],
        2,
        |gpu, [_, _, x], y| gpu.copy::<f32>(&x.slice()?, y),
        |[.., x], result, gradient| Ok([None, None, Some(((x + result)? + gradient)?)]),
    )?;
    assert_eq!(numbers(&last)?, [0.0, 3.0]);
    let gradients = last.backward()?;
    assert_eq!(numbers(gradients.get(&a).unwrap())?, [2.0, 14.0]);
    assert_eq!(numbers(gradients.get(&b).unwrap())?, [1.0, 7.0]);
    Ok(())
}

fn a_missing_gradient_is_an_error(device: &Device) -> Result<()> {
    let (x, weight) = (counting(2, device)?, Var::from_tensor(&counting(2, device)?)?);
    let y = sum(&x, &weight)?;
    assert_eq!(numbers(&y)?, [0.0, 2.0]);
    assert!(matches!(y.backward(), Err(Error::BackwardNotSupported { .. })));
    assert!(!sum(&x, &x)?.track_op());
    Ok(())
}

fn threads_that_lock_in_opposite_orders_both_end(device: &Device) -> Result<()> {
    let (a, b) = (Tensor::ones(8, DType::F32, device)?, Tensor::ones(8, DType::F32, device)?);
    sync(device)?;
    let copy = |to: &Tensor, from: &Tensor| {
        for _ in 0..200 {
            update([to], [from, from], |gpu, [mut to], [from, _]| {
                gpu.copy::<f32>(&from.slice()?, &mut to.slice_mut()?)
            })?;
        }
        sync(device)
    };
    std::thread::scope(|scope| {
        let other = scope.spawn(|| copy(&a, &b));
        copy(&b, &a).and(other.join().unwrap())
    })?;
    assert_eq!(numbers(&(a + b)?)?, [2.0; 8]);
    Ok(())
}
