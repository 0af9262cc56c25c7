//! Panics, in a kernel and on the host.

use std::panic::{AssertUnwindSafe, catch_unwind};

use candle_core::{Device, Result, Tensor, Var};
use cudarun::ErrorKind::{InvalidArgument, KernelPanic, Other};
use cudarun::prelude::*;
use cudarun_candle::{apply, apply_with_gradient, sync, update};

use crate::{add, assert_fails, counting, numbers, sum};

on_both!(
    a_kernels_panic_is_returned_once,
    a_panic_on_a_stream_that_is_gone_is_returned_too,
    a_failed_closure_leaves_the_tensors_usable,
    a_kernel_that_only_checks_is_heard,
    a_call_in_a_closure_cannot_wait_for_itself,
);

fn a_kernels_panic_is_returned_once(device: &Device) -> Result<()> {
    let (long, short) = (counting(4, device)?, counting(3, device)?);
    let told = ["`add`", "the len is 3 but the index is 3"];
    assert_fails(sum(&long, &short).and_then(|_| sync(device)), KernelPanic, &told);
    sync(device)?;

    // With no `sync`, it comes from the next operation.
    let next = sum(&long, &short).and_then(|wrong| numbers(&wrong)).and_then(|_| sum(&long, &long));
    assert_fails(next, KernelPanic, &told);
    assert_eq!(numbers(&sum(&long, &long)?)?, [0.0, 2.0, 4.0, 6.0]);
    sync(device)
}

fn a_panic_on_a_stream_that_is_gone_is_returned_too(device: &Device) -> Result<()> {
    let (long, short) = (counting(4, device)?, counting(3, device)?);
    let y = apply([&long, &short], 4, |gpu, [a, b], y| {
        add(gpu.stream()?.fitted(), &a.slice()?, &b.slice()?, y)
    });
    assert_fails(y.and_then(|_| sync(device)), KernelPanic, &["`add`"]);
    sync(device)
}

fn a_failed_closure_leaves_the_tensors_usable(device: &Device) -> Result<()> {
    let x = counting(2, device)?;
    let failed = update([&x], [], |_, _, []| Err::<(), _>(cudarun::Error::other("no luck")));
    assert_fails(failed, Other, &["no luck"]);
    let panics = || update::<(), 1, 0>([&x], [], |_, _, []| panic!("on purpose"));
    assert!(catch_unwind(AssertUnwindSafe(panics)).is_err());
    assert_eq!(numbers(&sum(&x, &x)?)?, [0.0, 2.0]);
    Ok(())
}

#[kernel]
fn all_positive(x: &[f32]) {
    assert!(x[thread::index()] > 0.0, "it is not positive");
}

fn a_kernel_that_only_checks_is_heard(device: &Device) -> Result<()> {
    let check = update([], [&counting(2, device)?], |gpu, [], [x]| {
        all_positive(gpu.grid(1, 2), &x.slice()?)
    });
    assert_fails(check.and_then(|()| sync(device)), KernelPanic, &["it is not positive"]);
    sync(device)
}

fn a_call_in_a_closure_cannot_wait_for_itself(device: &Device) -> Result<()> {
    let (output, input) = (Var::from_tensor(&counting((2, 3), device)?)?, counting(3, device)?);
    let (row, wide, other) = (output.get(1)?, input.broadcast_as((2, 3))?, counting(3, device)?);
    let change = |tensor: &Tensor| update([tensor], [], |_, _, []| Ok(()));
    let is_refused = |result: Result<()>, whose| assert_fails(result, InvalidArgument, &[whose]);
    let unrelated = update([&output], [&wide], |_, _, _| {
        for tensor in [&*output, &row] {
            is_refused(sum(&other, tensor).map(drop), "with output 0");
            is_refused(change(tensor), "with output 0");
            let nothing =
                apply_with_gradient::<f32, 1>([tensor], 1, |_, _, _| Ok(()), |_, _, _| Ok([None]));
            is_refused(nothing.map(drop), "with output 0");
        }
        is_refused(change(&input), "with input 0");
        Ok(change(&other).and_then(|()| sum(&input, &other)))
    })?;
    assert_eq!(numbers(&unrelated?)?, [0.0, 2.0, 4.0]);
    change(&input)?;
    assert_eq!(numbers(&sum(&row, &input)?)?, [3.0, 5.0, 7.0]);
    Ok(())
}
