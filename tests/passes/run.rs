//! Compiles a kernel that [`Build`](crate::build::Build) made, and runs the image that the runtime would.

use std::cell::Cell;

use cudarun::{DeviceCopy, Gpu, Result};
use cudarun_ptx::Target;
use cudarun_ptx::panic_print::{self, param, record, ring};
use cudarun_ptx::precondition::{self, Field, Step};
use cudarun_ptxgen::rust::backend::{self, Emitted, Images, Options};
use cudarun_ptxgen::rust::ir::Function;
use cudarun_tests::ptx::{Argument, Ptx};

pub struct Compiled {
    /// That of the general image.
    pub text: String,
    general: Image,
    speculative: Option<(Image, Vec<Step>)>,
    /// How many runs have met the precondition.
    pub speculated: Cell<usize>,
}

struct Image {
    ptx: Ptx,
    reports: bool,
}

#[derive(Debug)]
pub struct Inputs {
    pub x: Vec<u32>,
    pub y: Vec<u32>,
    pub scalars: [u64; 4],
}

#[derive(Debug, PartialEq)]
pub enum Outcome {
    Output(Vec<u32>),
    Panic { site: u32, values: [u64; 2] },
}

impl Compiled {
    pub fn new(function: &Function, without: &[&str]) -> Self {
        Self::for_sm(70, function, without)
    }

    pub fn for_sm(sm: u32, function: &Function, without: &[&str]) -> Self {
        let (without, target) =
            (without.iter().map(|&name| name.to_owned()).collect(), Target::numbered(sm));
        let options = Options { without, verify_each: true, target, ..Options::default() };
        let first = |images: &[Emitted]| Image {
            ptx: Ptx::new(&*images[0].ptx),
            reports: images[0].reports,
        };
        match backend::images(function.clone(), &[], &options) {
            Ok(Images { general, speculative, .. }) => Self {
                text: general[0].ptx.clone(),
                general: first(&general),
                speculative: speculative.map(|(images, steps)| (first(&images), steps)),
                speculated: Cell::new(0),
            },
            Err(error) => panic!("{error:?}\n{function}"),
        }
    }

    /// As one thread.
    pub fn run(&self, gpu: &Gpu, inputs: &Inputs) -> Result<Outcome> {
        self.launch(gpu, inputs, [[1, 1]; 2])
    }

    pub fn launch(
        &self,
        gpu: &Gpu,
        inputs: &Inputs,
        [grid, block]: [[u32; 2]; 2],
    ) -> Result<Outcome> {
        fn boxed(value: impl DeviceCopy) -> Box<dyn Argument> {
            Box::new(value)
        }
        let (x, y) = (gpu.upload(&inputs.x)?, gpu.upload(&inputs.y)?);
        let (gate, board) =
            (gpu.zeros::<u8>(panic_print::gate::BYTES)?, gpu.zeros::<u64>(ring::offset(1) / 8)?);
        let [a, b, c, d] = inputs.scalars;
        let words = [
            x.as_ptr().address(),
            x.len() as u64,
            y.as_ptr().address(),
            y.len() as u64,
            a,
            b,
            c,
            d,
        ];
        let read =
            |(index, _, bytes): Field| words[usize::from(index)] & u64::MAX >> (64 - 8 * bytes);
        let holds = |steps| {
            precondition::holds(steps, ([grid[0], grid[1], 1], [block[0], block[1], 1], 0), read)
        };
        let speculative = self.speculative.as_ref().filter(|it| holds(&it.1));
        self.speculated.update(|count| count + usize::from(speculative.is_some()));
        let image = speculative.map_or(&self.general, |it| &it.0);
        let mut arguments =
            vec![boxed(x.as_ptr()), boxed(x.len()), boxed(y.as_ptr()), boxed(y.len())];
        arguments.extend([boxed(a), boxed(b), boxed(c as u32), boxed(d as u32)]);
        let mut wires = panic_print::Param::default();
        (wires[param::GATE], wires[param::BOARD]) =
            (gate.as_ptr().address(), board.as_ptr().address());
        wires[param::LAUNCH] = u64::MAX;
        arguments.extend(image.reports.then(|| boxed(wires)));
        let arguments: Vec<_> = arguments.iter().map(Box::as_ref).collect();
        // SAFETY: these are the kernel's parameters, and it checks every index that the precondition does not.
        unsafe {
            image.ptx.launch("test", gpu.grid((grid[0], grid[1]), (block[0], block[1])), &arguments)
        }?;
        gpu.sync()?;
        let board = board.slice(ring::START / 8..).to_vec()?;
        Ok(match (board[0] >> (8 * record::SITE)) as u32 {
            0 => Outcome::Output(y.to_vec()?),
            site => Outcome::Panic {
                site,
                values: [0, 1].map(|index| board[record::VALUES / 8 + index]),
            },
        })
    }
}
