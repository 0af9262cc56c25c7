//! Compiles a kernel that [`Build`](crate::build::Build) made, and runs it as one thread.

use cudarun::{DeviceCopy, Gpu, Result};
use cudarun_ptx::Target;
use cudarun_ptx::panic_print::{self, param, record, ring};
use cudarun_ptxgen::rust::backend::{self, Options};
use cudarun_ptxgen::rust::ir::Function;
use cudarun_tests::ptx::{Argument, Ptx};

pub struct Compiled {
    pub text: String,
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
        match backend::emit(function.clone(), &[], &options) {
            Ok(emitted) => {
                Self { ptx: Ptx::new(&*emitted.ptx), text: emitted.ptx, reports: emitted.reports }
            }
            Err(error) => panic!("{error:?}\n{function}"),
        }
    }

    pub fn run(&self, gpu: &Gpu, inputs: &Inputs) -> Result<Outcome> {
        fn boxed(value: impl DeviceCopy) -> Box<dyn Argument> {
            Box::new(value)
        }
        let (x, y) = (gpu.upload(&inputs.x)?, gpu.upload(&inputs.y)?);
        let (gate, board) =
            (gpu.zeros::<u8>(panic_print::gate::BYTES)?, gpu.zeros::<u64>(ring::offset(1) / 8)?);
        let [a, b, c, d] = inputs.scalars;
        let mut arguments =
            vec![boxed(x.as_ptr()), boxed(x.len()), boxed(y.as_ptr()), boxed(y.len())];
        arguments.extend([boxed(a), boxed(b), boxed(c as u32), boxed(d as u32)]);
        let mut wires = panic_print::Param::default();
        (wires[param::GATE], wires[param::BOARD]) =
            (gate.as_ptr().address(), board.as_ptr().address());
        wires[param::LAUNCH] = u64::MAX;
        arguments.extend(self.reports.then(|| boxed(wires)));
        let arguments: Vec<_> = arguments.iter().map(Box::as_ref).collect();
        // SAFETY: these are the kernel's parameters, and it checks every index.
        unsafe { self.ptx.launch("test", gpu.grid(1, 1), &arguments) }?;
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
