//! Both sides of a pair, on one list of arguments.

use std::any::Any;

use cudarun::__private::Layout;
use cudarun::jit::{Function, Module, Parameters};
use cudarun::{Buffer, DeviceCopy, DevicePtr, Gpu, Resources, Result, Slice};

use super::agreement::Agreement;
use crate::suites::{Side, Trial};

/// Is given each output's bytes, and the layout of its elements.
pub type Visit<'a> = &'a mut dyn FnMut(&mut Slice<u8>, &'static Layout) -> Result<()>;

/// An argument of a Rust kernel.
pub trait Argument: Sized {
    type Twin;

    /// What the twin takes in its place.
    fn twin(self) -> Self::Twin;

    fn visit_if_output(self, _: Visit<'_>) -> Result<()> {
        Ok(())
    }
}

/// A value that both sides take as it is.
pub trait Plain {}

impl Plain for i32 {}
impl Plain for u32 {}
impl Plain for i64 {}
impl Plain for u64 {}
impl Plain for f32 {}
impl Plain for f64 {}
impl<T, const N: usize> Plain for [T; N] {}

impl<T: Plain> Argument for T {
    type Twin = T;

    fn twin(self) -> T {
        self
    }
}

/// CUDA C++ counts in `int` or `unsigned`.
impl Argument for usize {
    type Twin = i32;

    fn twin(self) -> i32 {
        self.try_into().expect("a size that an `int` holds")
    }
}

impl<T: DeviceCopy> Argument for &Buffer<T> {
    type Twin = DevicePtr<T>;

    fn twin(self) -> DevicePtr<T> {
        self.as_ptr()
    }
}

impl<T: DeviceCopy> Argument for &mut Buffer<T> {
    type Twin = DevicePtr<T>;

    fn twin(self) -> DevicePtr<T> {
        self.as_ptr()
    }

    fn visit_if_output(self, visit: Visit<'_>) -> Result<()> {
        visit(&mut self.cast_mut()?, T::LAYOUT)
    }
}

/// The twin, with its parameters checked against these arguments' types.
pub fn find_twin<P: Parameters>(module: &Module, name: &str, _: P) -> Result<Function<P>> {
    module.function(name)
}

pub enum Request<'a> {
    Launch(Side, &'a Gpu),
    Outputs(Visit<'a>),
}

/// Owns a pair's arguments.
pub type Serve = Box<dyn FnMut(Request<'_>) -> Result<()>>;

pub struct PairTrial {
    pub gpu: Gpu,
    pub nvcc: Resources,
    pub agreement: Agreement,
    pub serve: Serve,
}

/// Each output's bytes, and the layout of its elements.
type Outputs = Vec<(Vec<u8>, &'static Layout)>;

impl PairTrial {
    fn outputs(&mut self) -> Result<Outputs> {
        let mut all = Vec::new();
        (self.serve)(Request::Outputs(&mut |output, element| {
            output.to_vec().map(|bytes| all.push((bytes, element)))
        }))?;
        Ok(all)
    }

    /// Runs a side on outputs that start as `before`, and gives them.
    fn result(&mut self, side: Side, before: &Outputs) -> Result<Outputs> {
        let mut before = before.iter();
        (self.serve)(Request::Outputs(&mut |output, _| {
            let (bytes, _) = before.next().expect("a copy of each output");
            self.gpu.copy(&self.gpu.upload(bytes)?, output)
        }))?;
        self.launch(side)?;
        self.gpu.sync()?;
        self.outputs()
    }

    /// Says how the safe side's outputs differ from nvcc's, if they do.
    fn difference(&mut self, before: &Outputs, expected: &Outputs) -> Result<Option<String>> {
        let found = self.result(Side::Safe, before)?;
        Ok(expected.iter().enumerate().find_map(|(index, (expected, element))| {
            let difference = if before[index].0 == *expected {
                "nvcc's kernel leaves it as it was".into()
            } else {
                self.agreement.difference(element, &found[index].0, expected)?
            };
            Some(format!("output {index}: {difference}"))
        }))
    }
}

impl Trial for PairTrial {
    fn launch(&mut self, side: Side) -> Result<()> {
        (self.serve)(Request::Launch(side, &self.gpu))
    }

    fn check(&mut self) -> Result<Option<String>> {
        let before = self.outputs()?;
        let expected = self.result(Side::Nvcc, &before)?;
        self.difference(&before, &expected)
    }

    fn check_other(&mut self, other: &mut dyn Any) -> Result<Option<String>> {
        let other: &mut Self = other.downcast_mut().expect("the same trial");
        let before = self.outputs()?;
        other.difference(&before, &self.result(Side::Nvcc, &before)?)
    }

    fn nvcc_resources(&self) -> Resources {
        self.nvcc
    }
}

/// `pair!(bench, grid(blocks, threads), name(arguments), [lengths], agreement)`
///
/// Both sides take the arguments, of which those that are `&mut` are the outputs. The twin then takes the lengths
/// too, since its pointers have none.
macro_rules! pair {
    (
        $bench:ident,
        $($shape:ident($($extent:expr),*)).+,
        $name:ident($($argument:expr),* $(,)?),
        [$($len:expr),*],
        $agreement:expr
    ) => {{
        use $crate::corpus::trial::{Argument, PairTrial, Request, find_twin};
        use $crate::suites::Side;

        let types = ($(Argument::twin($argument),)* $(<usize as Argument>::twin($len),)*);
        let twin = find_twin(&$bench.module, stringify!($name), types)?;
        let nvcc = twin.resources();
        let serve = Box::new(move |request: Request<'_>| match request {
            // SAFETY: the sizes and the shape are those with which the safe side runs to its end.
            Request::Launch(Side::Nvcc, gpu) => unsafe {
                let shape = gpu$(.$shape($($extent),*))+;
                twin.launch(shape, $(Argument::twin($argument),)* $(Argument::twin($len),)*)
            },
            Request::Launch(_, gpu) => device::$name(gpu$(.$shape($($extent),*))+, $($argument),*),
            Request::Outputs(visit) => {
                $(Argument::visit_if_output($argument, visit)?;)*
                Ok(())
            }
        });
        Ok(Box::new(PairTrial { gpu: $bench.gpu.clone(), nvcc, agreement: $agreement, serve }))
    }};
}

pub(super) use pair;
