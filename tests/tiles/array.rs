//! Arrays at random places in their buffers. What lies around one spoils any result that it reaches, and must not change.

use std::any::type_name;

use cudarun::device::{F8E4M3, F8E5M2};
use cudarun::{Buffer, DeviceCopy, Result, ShapedView, ShapedViewMut};
use half::{bf16, f16};

use crate::trial::Trial;

pub trait Number: DeviceCopy {
    /// The size of the largest inputs.
    const RANGE: f64;
    /// The most that rounding to it changes a number, relatively.
    const ROUNDING: f64;
    fn of(value: f64) -> Self;
    fn value(self) -> f64;

    fn poison() -> Self {
        Self::of(if Self::ROUNDING == 0.0 { 77.0 } else { f64::NAN })
    }
}

macro_rules! numbers {
    ($($ty:ty: $range:literal, $rounding:expr, $of:expr, $value:expr;)*) => {$(
        impl Number for $ty {
            const RANGE: f64 = $range;
            const ROUNDING: f64 = $rounding;

            fn of(value: f64) -> Self {
                $of(value)
            }

            fn value(self) -> f64 {
                $value(self).into()
            }
        }
    )*};
}

numbers! {
    f16: 2.0, 1.0 / 2048.0, f16::from_f64, f16::to_f64;
    bf16: 2.0, 1.0 / 256.0, bf16::from_f64, bf16::to_f64;
    F8E4M3: 2.0, 1.0 / 16.0, |x| F8E4M3::from_f32(x as f32), F8E4M3::to_f32;
    F8E5M2: 2.0, 1.0 / 8.0, |x| F8E5M2::from_f32(x as f32), F8E5M2::to_f32;
    f32: 2.0, f32::EPSILON as f64 / 2.0, |x| x as f32, f64::from;
    f64: 2.0, f64::EPSILON / 2.0, f64::from, f64::from;
    i8: 129.0, 0.0, |x| x as i8, f64::from;
    i32: 1000.0, 0.0, |x| x as i32, f64::from;
}

pub struct Array<T, const D: usize> {
    buffer: Buffer<T>,
    /// All that the buffer held at first.
    before: Vec<f64>,
    offset: usize,
    shape: [usize; D],
    strides: [usize; D],
}

fn indices<const D: usize>(shape: [usize; D]) -> impl Iterator<Item = [usize; D]> {
    (0..shape.iter().product()).map(move |mut rest: usize| {
        let mut index = [0; D];
        for axis in (0..D).rev() {
            (index[axis], rest) = (rest % shape[axis], rest / shape[axis]);
        }
        index
    })
}

fn position<const D: usize>(index: [usize; D], strides: [usize; D]) -> usize {
    (0..D).map(|axis| index[axis] * strides[axis]).sum()
}

impl<T: Number, const D: usize> Array<T, D> {
    pub fn random(trial: &mut Trial, shape: [usize; D]) -> Result<Self> {
        let random = &mut trial.random;
        let unit = if trial.is_aligned || random.below(3) == 0 { 16 / size_of::<T>() } else { 1 };
        // The outer axes lie in memory in any order, as heads and tokens may.
        let mut order: Vec<_> = (0..D - 1).collect();
        let (mut strides, mut len) = ([1; D], shape[D - 1].max(1));
        while !order.is_empty() {
            let axis = order.remove(random.below(order.len()));
            strides[axis] = (len.div_ceil(unit) + random.below(3)) * unit;
            len = strides[axis] * shape[axis].max(1);
        }
        let offset = (1 + random.below(9)) * unit;
        let mut all = vec![T::poison(); offset + len + 64];
        for index in indices(shape) {
            all[offset + position(index, strides)] = T::of(match trial.is_exact {
                true => random.below(5) as f64 - 2.0,
                false => random.bits() as i64 as f64 / 2f64.powi(63) * T::RANGE,
            });
        }
        println!("  {} of {shape:?}, with strides {strides:?}, from {offset}", type_name::<T>());
        let before = all.iter().map(|element| element.value()).collect();
        Ok(Self { buffer: trial.gpu.upload(&all)?, before, offset, shape, strides })
    }

    /// Its rows start at the buffer's start, until the offset is cut off them.
    pub fn view(&self) -> ShapedView<'_, T, D> {
        let mut shape = self.shape;
        shape[D - 1] += self.offset;
        self.buffer.strided(shape, self.strides).slice_axis(D - 1, self.offset..)
    }

    /// Lends it for writing.
    pub fn write<U>(&mut self, launch: impl FnOnce(ShapedViewMut<T, D>) -> U) -> U {
        launch(self.buffer.slice_mut(self.offset..).strided_mut(self.shape, self.strides))
    }

    /// What it held at first, with zeros past its edges.
    pub fn at(&self, index: [usize; D]) -> f64 {
        let is_inside = (0..D).all(|axis| index[axis] < self.shape[axis]);
        if is_inside { self.before[self.offset + position(index, self.strides)] } else { 0.0 }
    }

    /// `wanted` gives each element's value, and how far off it may be before it is rounded.
    #[track_caller]
    pub fn expect(&self, mut wanted: impl FnMut([usize; D]) -> (f64, f64)) -> Result<()> {
        let mut all = self.buffer.to_vec()?;
        for index in indices(self.shape) {
            let element = &mut all[self.offset + position(index, self.strides)];
            let (found, (value, bound)) =
                (std::mem::replace(element, T::poison()).value(), wanted(index));
            let bound = bound + (value.abs() + bound) * T::ROUNDING;
            let is_right = found == value || (found - value).abs() <= bound;
            assert!(is_right, "{index:?} is {found}, and not within {bound} of {value}");
        }
        let poison = T::poison().value();
        let stray = all
            .iter()
            .position(|x| x.value() != poison && !(x.value().is_nan() && poison.is_nan()));
        assert_eq!(stray, None, "an element outside the array was written");
        Ok(())
    }
}

/// The sum of `term(i)` for `i` in `0..len`, and the sum of their sizes.
pub fn sum(len: usize, term: impl Fn(usize) -> f64) -> (f64, f64) {
    (0..len).map(term).fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()))
}

/// The same, and the manual's bound for a product of 16-bit floats.
pub fn dot(len: usize, term: impl Fn(usize) -> f64) -> (f64, f64) {
    let (value, size) = sum(len, term);
    (value, size * len.next_multiple_of(32) as f64 / 2f64.powi(23))
}
