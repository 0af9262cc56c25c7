//! `min`, `max` and their indices.

use std::fmt::Debug;

use cudarun::algorithms::{self, Ordered};
use cudarun::half::{bf16, f16};
use cudarun::{Gpu, Result};

use crate::inputs::{lengths, random};

fn check<T: Ordered + PartialOrd + Debug>(gpu: &Gpu, all: &[T], skip: usize) -> Result<()> {
    let (buffer, x) = (gpu.upload(all)?, &all[skip..]);
    let view = buffer.slice(skip..);
    let numbers = || (0..x.len()).filter(|&i| x[i].partial_cmp(&x[i]).is_some());
    let first = (!x.is_empty()).then_some(0);
    let least = numbers().reduce(|a, b| if x[b] < x[a] { b } else { a }).or(first);
    let greatest = numbers().reduce(|a, b| if x[b] > x[a] { b } else { a }).or(first);
    assert_eq!(algorithms::argmin(gpu, &view)?, least, "of {}", x.len());
    assert_eq!(algorithms::argmax(gpu, &view)?, greatest, "of {}", x.len());
    // Their text shows a NaN and the sign of a zero.
    let found = [algorithms::min(gpu, &view)?, algorithms::max(gpu, &view)?];
    assert_eq!(format!("{found:?}"), format!("{:?}", [least, greatest].map(|it| it.map(|i| x[i]))));
    Ok(())
}

#[test]
fn the_first_extreme_is_found_at_each_length() -> Result<()> {
    let gpu = Gpu::auto()?;
    for len in lengths() {
        check(&gpu, &random(len + len % 2, 1, |bits| bits as i32 % 1000), len % 2)?;
        check(&gpu, &Vec::from_iter(0..len as u32), 0)?;
    }
    Ok(())
}

#[test]
fn each_type_of_integer_has_its_order() -> Result<()> {
    let gpu = Gpu::auto()?;
    macro_rules! each {
        ($($ty:ident)*) => {$(
            check(&gpu, &random(8200, 2, |bits| u128::from(bits).rotate_right(9).wrapping_mul(0x1_0001) as $ty), 1)?;
            for x in [&[][..], &[$ty::MAX; 40], &[$ty::MIN; 40], &[1, $ty::MAX, $ty::MIN, $ty::MAX]] {
                check(&gpu, x, 0)?;
            }
        )*};
    }
    each!(u8 i8 u16 i16 u32 i32 u64 i64 usize isize u128 i128);
    Ok(())
}

#[test]
fn nans_are_passed_over_and_zeros_are_equal() -> Result<()> {
    let (gpu, nan, infinity) = (Gpu::auto()?, f32::NAN, f32::INFINITY);
    let mut lone = vec![nan; 9000];
    lone[8999] = -infinity;
    let cases = [
        &[nan, -nan][..],
        &[nan, 2.0, -nan, -3.0, -1.0],
        &[-0.0, 0.0],
        &[0.0, -0.0],
        &[nan, infinity],
        &[-infinity, infinity, -1e-45],
        &[0.0, -1e-45, 1e-45],
        &lone,
        &random(9000, 3, |bits| f32::from_bits(bits as u32)),
    ];
    for x in cases {
        check(&gpu, x, 0)?;
        check(&gpu, &Vec::from_iter(x.iter().copied().map(f64::from)), 0)?;
        check(&gpu, &Vec::from_iter(x.iter().copied().map(f16::from_f32)), 0)?;
        check(&gpu, &Vec::from_iter(x.iter().copied().map(bf16::from_f32)), 0)?;
    }
    Ok(())
}

#[test]
fn the_forms_that_do_not_wait_have_results_for_no_elements() -> Result<()> {
    let gpu = Gpu::auto()?;
    let (none, mut value, mut index) = (gpu.zeros::<i16>(0)?, gpu.zeros(2)?, gpu.filled(1, 9)?);
    algorithms::min_into(&gpu, &none, &mut value.slice_mut(..1))?;
    algorithms::max_into(&gpu, &none, &mut value.slice_mut(1..))?;
    algorithms::argmax_into(&gpu, &none, &mut index)?;
    assert_eq!((value.to_vec()?, index.to_vec()?), (vec![i16::MAX, i16::MIN], vec![0]));
    let mut float = gpu.zeros::<f32>(1)?;
    algorithms::min_into(&gpu, &gpu.zeros(0)?, &mut float)?;
    assert!(float.to_vec()?[0].is_nan());
    Ok(())
}
