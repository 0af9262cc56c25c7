//! One kernel in its three builds, on one set of inputs.

use std::any::Any;
use std::cell::RefCell;

use cudarun::device::F32x4;
use cudarun::jit::Module;
use cudarun::{Buffer, DeviceCopy, Gpu, Resources, Result};
use cudarun_tests::random::Random;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Nvcc,
    Safe,
    Unchecked,
}

pub trait Trial: Any {
    /// Queues one launch.
    fn launch(&mut self, side: Side) -> Result<()>;

    /// Runs each side on a fresh output, and says how the Rust ones differ from nvcc's, if they do.
    fn check(&mut self) -> Result<Option<String>>;

    /// As `check`, for the safe side of the same trial on another device.
    fn check_other(&mut self, other: &mut dyn Any) -> Result<Option<String>>;

    fn nvcc_resources(&self) -> Resources;
}

/// What a kernel's inputs are made with.
pub struct Bench {
    pub gpu: Gpu,
    /// The CUDA C++ side.
    pub module: Module,
    is_full_size: bool,
    random: RefCell<Random>,
}

impl Bench {
    pub fn new(gpu: &Gpu, module: Module, is_full_size: bool) -> Self {
        Self { gpu: gpu.clone(), module, is_full_size, random: RefCell::new(Random(1)) }
    }

    pub fn size<T>(&self, small: T, full: T) -> T {
        if self.is_full_size { full } else { small }
    }

    pub fn input<T: DeviceCopy>(
        &self,
        len: usize,
        mut element: impl FnMut(&mut Random) -> T,
    ) -> Result<Buffer<T>> {
        let random = &mut self.random.borrow_mut();
        self.gpu.upload(&(0..len).map(|_| element(random)).collect::<Vec<_>>())
    }

    /// As `input`, with each element's index.
    pub fn table<T: DeviceCopy>(
        &self,
        len: usize,
        mut element: impl FnMut(usize, &mut Random) -> T,
    ) -> Result<Buffer<T>> {
        let mut indices = 0..;
        self.input(len, |random| element(indices.next().expect("no end"), random))
    }

    /// Where each of `rows` rows starts, and then where the last ends, which it also gives.
    pub fn offsets(
        &self,
        rows: usize,
        mut length: impl FnMut(&mut Random) -> usize,
    ) -> Result<(Buffer<u32>, usize)> {
        let mut end = 0;
        let offsets = self.table(rows + 1, |row, random| {
            end += if row == 0 { 0 } else { length(random) };
            end as u32
        })?;
        Ok((offsets, end))
    }

    /// As `input`, but quick at any size, since it repeats its first elements. Their count is prime, so that no
    /// stride meets the same ones again.
    pub fn repeating<T: DeviceCopy>(
        &self,
        len: usize,
        element: impl FnMut(&mut Random) -> T,
    ) -> Result<Buffer<T>> {
        let mut done = len.min(if size_of::<T>() <= 8 { 131_071 } else { 16_381 });
        let mut all = self.gpu.zeros(len)?;
        self.gpu.copy(&self.input(done, element)?, &mut all.slice_mut(..done))?;
        while done < len {
            let count = done.min(len - done);
            let (filled, mut rest) = all.split_at_mut(done);
            self.gpu.copy(&filled.slice(..count), &mut rest.slice_mut(..count))?;
            done += count;
        }
        Ok(all)
    }

    /// Between -1 and 1, and repeating.
    pub fn signed(&self, len: usize) -> Result<Buffer<f32>> {
        self.repeating(len, Draw::signed)
    }

    pub fn zeros<T: DeviceCopy>(&self, len: usize) -> Result<Buffer<T>> {
        self.gpu.zeros(len)
    }

    /// Between 0 and 1.
    pub fn floats(&self, len: usize) -> Result<Buffer<f32>> {
        self.input(len, float)
    }

    pub fn vectors(&self, len: usize) -> Result<Buffer<F32x4>> {
        self.input(len, |random| {
            let [x, y, z, w] = [(); 4].map(|()| float(random));
            F32x4 { x, y, z, w }
        })
    }

    /// The output has `len` elements, which start as zeros. They may differ by `tolerance` times their size.
    pub fn trial<T: Element>(
        &self,
        nvcc: Resources,
        (len, tolerance): (usize, f64),
        launch: impl FnMut(Side, &Gpu, &mut Buffer<T>) -> Result<()> + 'static,
    ) -> Result<Box<dyn Trial>> {
        Ok(Box::new(Launches {
            gpu: self.gpu.clone(),
            output: self.gpu.zeros(len)?,
            nvcc,
            tolerance,
            launch,
        }))
    }
}

fn float(random: &mut Random) -> f32 {
    (random.bits() >> 40) as f32 / (1 << 24) as f32
}

/// Random values for inputs.
pub trait Draw {
    fn between(&mut self, low: f32, high: f32) -> f32;

    fn signed(&mut self) -> f32 {
        self.between(-1.0, 1.0)
    }
}

impl Draw for Random {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * float(self)
    }
}

pub trait Element: DeviceCopy + std::fmt::Debug {
    fn size(self) -> f64;
    fn distance(self, other: Self) -> f64;
}

impl Element for u32 {
    fn size(self) -> f64 {
        self.into()
    }

    fn distance(self, other: Self) -> f64 {
        self.abs_diff(other).into()
    }
}

impl Element for f32 {
    fn size(self) -> f64 {
        self.abs().into()
    }

    fn distance(self, other: Self) -> f64 {
        (self - other).size()
    }
}

impl Element for F32x4 {
    fn size(self) -> f64 {
        self.distance(Self { x: 0.0, y: 0.0, z: 0.0, w: 0.0 })
    }

    fn distance(self, other: Self) -> f64 {
        self.x.distance(other.x)
            + self.y.distance(other.y)
            + self.z.distance(other.z)
            + self.w.distance(other.w)
    }
}

struct Launches<T: DeviceCopy, F> {
    gpu: Gpu,
    output: Buffer<T>,
    nvcc: Resources,
    tolerance: f64,
    launch: F,
}

impl<T: Element, F: FnMut(Side, &Gpu, &mut Buffer<T>) -> Result<()> + 'static> Launches<T, F> {
    /// It runs twice, so that a kernel which adds to its output shows that it does.
    fn result(&mut self, side: Side) -> Result<Vec<T>> {
        self.output = self.gpu.zeros(self.output.len())?;
        self.launch(side)?;
        self.launch(side)?;
        self.output.to_vec()
    }

    /// Says how a side's result differs from nvcc's, if it does.
    fn difference(&mut self, side: Side, expected: &[T]) -> Result<Option<String>> {
        // An element that is small by cancellation is judged by the usual size.
        let usual =
            expected.iter().map(|element| element.size()).sum::<f64>() / expected.len() as f64;
        if !usual.is_normal() {
            return Ok(Some(format!("nvcc's output has a mean size of {usual}")));
        }
        let (found, tolerance) = (self.result(side)?, self.tolerance);
        let is_close = |(a, b): (&T, &T)| a.distance(*b) <= tolerance * usual.max(b.size());
        Ok(found.iter().zip(expected).position(|pair| !is_close(pair)).map(|index| {
            format!("{side:?} has {:?} at {index}, and nvcc {:?}", found[index], expected[index])
        }))
    }
}

impl<T: Element, F: FnMut(Side, &Gpu, &mut Buffer<T>) -> Result<()> + 'static> Trial
    for Launches<T, F>
{
    fn launch(&mut self, side: Side) -> Result<()> {
        (self.launch)(side, &self.gpu, &mut self.output)
    }

    fn check(&mut self) -> Result<Option<String>> {
        let expected = self.result(Side::Nvcc)?;
        Ok(self.difference(Side::Safe, &expected)?.or(self.difference(Side::Unchecked, &expected)?))
    }

    fn check_other(&mut self, other: &mut dyn Any) -> Result<Option<String>> {
        let other: &mut Self = other.downcast_mut().expect("the same trial");
        other.difference(Side::Safe, &self.result(Side::Nvcc)?)
    }

    fn nvcc_resources(&self) -> Resources {
        self.nvcc
    }
}

/// Launches one side of a kernel: the CUDA C++ with the first arguments, or the Rust with the second.
macro_rules! launch {
    ($side:expr, $launch:expr, $nvcc:ident $theirs:tt, $name:ident($($ours:expr),*)) => {
        match $side {
            $crate::suites::Side::Nvcc => launch!(@nvcc $nvcc, $launch, $theirs),
            $crate::suites::Side::Safe => safe::$name($launch, $($ours),*),
            // SAFETY: the inputs are those with which the safe build runs to its end.
            $crate::suites::Side::Unchecked => unsafe { unchecked::$name($launch, $($ours),*) },
        }
    };
    (@nvcc $nvcc:ident, $launch:expr, ($($theirs:expr),*)) => {
        // SAFETY: the sizes and the shape are those that the kernel's source asks for.
        unsafe { $nvcc.launch($launch, $($theirs),*) }
    };
}

pub(super) use launch;
