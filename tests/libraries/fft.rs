//! cuFFT's transforms against the host.

use std::f64::consts::TAU;

use cudarun::fft::{Complex, ComplexPlan, Direction, Real, RealPlan};
use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;

use crate::harness::calls_about;
use crate::support::*;

on_both!(complex_signals, real_signals, sizes_of_one);

/// A shape, a batch, and a gap that misaligns the slices.
type Case = (&'static [usize], usize, usize);

// The prime takes cuFFT's slow way.
const SINGLE: [Case; 5] =
    [(&[1], 2, 0), (&[15], 3, 1), (&[521], 1, 0), (&[6, 5], 2, 1), (&[4, 3, 6], 2, 0)];
const DOUBLE: [Case; 2] = [(&[16], 2, 1), (&[3, 4, 5], 1, 0)];

/// Transforms along one axis after another. The parts of each number are side by side.
fn reference(mut data: Vec<f64>, shape: &[usize], sign: f64) -> Vec<f64> {
    for (axis, &size) in shape.iter().enumerate() {
        let (stride, before) = (shape[axis + 1..].iter().product::<usize>(), data.clone());
        for (at, out) in data.chunks_mut(2).enumerate() {
            let k = at / stride % size;
            let term = |j: usize| {
                let from = 2 * (at - k * stride + j * stride);
                let (sin, cos) = (sign * TAU * (j * k % size) as f64 / size as f64).sin_cos();
                Complex::new(before[from], before[from + 1]) * Complex::new(cos, sin)
            };
            let sum: Complex<f64> = (0..size).map(term).sum();
            out.copy_from_slice(&[sum.re, sum.im]);
        }
    }
    data
}

fn after_gap<T: Sample>(gpu: &Gpu, gap: usize, values: &[f64]) -> Result<Buffer<T>> {
    upload(gpu, &[&vec![0.0; gap], values].concat())
}

fn each_case(
    gpu: &Gpu,
    found: &mut Findings,
    cases: &[Case],
    check: fn(&Gpu, &mut Findings, Case) -> Result<()>,
) {
    for &case in cases {
        let outcome = check(gpu, found, case);
        found.equal(format!("{case:?}"), outcome, ());
    }
}

fn complex_signals(gpu: &Gpu, found: &mut Findings) -> Result<()> {
    each_case(gpu, found, &SINGLE, complex::<f32>);
    each_case(gpu, found, &DOUBLE, complex::<f64>);
    Ok(())
}

fn complex<T: Sample + Real>(
    gpu: &Gpu,
    found: &mut Findings,
    (shape, batch, gap): Case,
) -> Result<()> {
    let plan = ComplexPlan::<T>::new(gpu, shape, batch)?;
    let values = numbers::<T>(2 * plan.signal_len(), 1);
    for (direction, sign) in [(Direction::Forward, -1.0), (Direction::Inverse, 1.0)] {
        let (case, wanted) =
            (format!("{} {plan:?} {direction:?}", T::NAME), reference(values.clone(), shape, sign));
        let (mut input, mut output) =
            (after_gap::<T>(gpu, gap, &values)?, gpu.zeros::<T>(gap + values.len())?);
        let (mut input, mut output) = (input.slice_mut(gap..), output.slice_mut(gap..));
        let queued = plan.transform(gpu, direction, &input.cast()?, &mut output.cast_mut()?);
        found.close(&case, queued.and_then(|()| download(&output)), &wanted, T::TOLERANCE);
        let queued = plan.transform_in_place(gpu, direction, &mut input.cast_mut()?);
        found.close(
            case + " in place",
            queued.and_then(|()| download(&input)),
            &wanted,
            T::TOLERANCE,
        );
    }
    Ok(())
}

fn real_signals(gpu: &Gpu, found: &mut Findings) -> Result<()> {
    each_case(gpu, found, &SINGLE, real::<f32>);
    each_case(gpu, found, &DOUBLE, real::<f64>);
    Ok(())
}

/// A library may take such a size for one dimension less, which would halve another.
fn sizes_of_one(gpu: &Gpu, found: &mut Findings) -> Result<()> {
    each_case(gpu, found, &[(&[6, 1], 2, 0), (&[1, 6], 2, 0), (&[4, 1, 3], 1, 0)], real::<f32>);
    Ok(())
}

fn real<T: Sample + Real>(
    gpu: &Gpu,
    found: &mut Findings,
    (shape, batch, gap): Case,
) -> Result<()> {
    let plan = RealPlan::<T>::new(gpu, shape, batch)?;
    let case = |what| format!("{} {plan:?}: {what}", T::NAME);
    let (values, last) = (numbers::<T>(plan.signal_len(), 1), shape[shape.len() - 1]);
    let whole = reference(values.iter().flat_map(|&value| [value, 0.0]).collect(), shape, -1.0);
    let halves: Vec<f64> =
        whole.chunks(2 * last).flat_map(|line| &line[..2 * (last / 2 + 1)]).copied().collect();

    let (mut signal, mut spectrum) =
        (after_gap::<T>(gpu, gap, &values)?, gpu.zeros::<T>(gap + 2 * plan.spectrum_len())?);
    let (mut signal, mut spectrum) = (signal.slice_mut(gap..), spectrum.slice_mut(gap..));
    let queued = plan.forward(gpu, &signal, &mut spectrum.cast_mut()?);
    found.close(case("forward"), queued.and_then(|()| download(&spectrum)), &halves, T::TOLERANCE);
    found.close(case("the signal is kept"), download(&signal), &values, 0.0);

    let scaled: Vec<f64> =
        values.iter().map(|value| value * (values.len() / batch) as f64).collect();
    let queued = plan.inverse(gpu, &spectrum.cast()?, &mut signal);
    found.close(case("inverse"), queued.and_then(|()| download(&signal)), &scaled, T::TOLERANCE);
    found.close(case("the spectrum is kept"), download(&spectrum), &halves, T::TOLERANCE);
    Ok(())
}

#[test]
fn slices_must_fit_the_plan_and_its_device() {
    with_stand_ins(|| {
        let (gpu, other) = (Gpu::open(0)?, Gpu::open(1)?);
        let (complex, real) =
            (ComplexPlan::<f32>::new(&gpu, &[4, 6], 2)?, RealPlan::new(&gpu, &[4, 6], 2)?);
        let (mut whole, mut half, mut signal) =
            (gpu.zeros(48)?, gpu.zeros(32)?, gpu.zeros::<f32>(48)?);
        let refused = |result, phrase| assert_fails(result, ErrorKind::InvalidArgument, &[phrase]);
        let way = Direction::Forward;
        refused(
            complex.transform(&gpu, way, &half, &mut whole),
            "`input` has 32 elements and needs 48",
        );
        refused(
            complex.transform(&gpu, way, &whole, &mut half),
            "for 2 transforms of shape [4, 6]",
        );
        refused(complex.transform_in_place(&gpu, way, &mut half), "`data` has 32");
        refused(real.forward(&gpu, &signal, &mut whole), "`spectrum` has 48 elements and needs 32");
        refused(real.inverse(&gpu, &half, &mut signal.slice_mut(1..)), "`signal` has 47");
        refused(
            complex.transform_in_place(&other, way, &mut other.zeros(48)?),
            "the plan is for GPU 0",
        );
        assert_eq!(calls_about(&["Exec"]), [""; 0]);
        Ok(())
    });
}
