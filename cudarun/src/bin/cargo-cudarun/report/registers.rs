//! Asks NVIDIA's assembler what a kernel takes.

use std::path::{Path, PathBuf};
use std::process::Command;

use cudarun::Gpu;
use cudarun::jit::Code;
use cudarun_ptx::Target;
use cudarun_ptxgen::cpp::Toolkit;

use crate::Outcome;
use crate::cargo::Scratch;

pub enum Assembler {
    Ptxas(PathBuf),
    Driver(Gpu),
}

pub struct Usage {
    pub registers: u32,
    pub shared_bytes: u32,
    /// Those of variables and of spills.
    pub local_bytes: u32,
    /// The driver does not tell.
    pub spills: Option<bool>,
}

impl Assembler {
    pub fn find(gpu: Option<Gpu>) -> Option<Self> {
        let ptxas = Toolkit::find().iter().find_map(|it| it.program("ptxas"));
        ptxas.map(Self::Ptxas).or(gpu.map(Self::Driver))
    }

    pub fn usage(&self, ptx: &str, target: Target) -> Outcome<Usage> {
        match self {
            Self::Ptxas(program) => ask_ptxas(program, ptx, target),
            Self::Driver(gpu) => {
                let it = gpu.load(&Code::ptx(ptx))?.__resources()?;
                let (registers, shared_bytes) = (it.registers, it.static_shared_bytes);
                Ok(Usage { registers, shared_bytes, local_bytes: it.local_bytes, spills: None })
            }
        }
    }
}

fn ask_ptxas(program: &Path, ptx: &str, target: Target) -> Outcome<Usage> {
    let scratch = Scratch::new()?;
    std::fs::write(scratch.0.join("kernel.ptx"), ptx)?;
    let mut command = Command::new(program);
    command.args(["-v", &format!("-arch={target}"), "kernel.ptx"]).current_dir(&scratch.0);
    let output =
        command.output().map_err(|error| format!("cannot run {}: {error}", program.display()))?;
    let text = String::from_utf8_lossy(&output.stderr);
    let number_before = |words| text.split_once(words)?.0.rsplit(' ').next()?.parse::<u32>().ok();
    let registers = number_before(" registers").filter(|_| output.status.success());
    Ok(Usage {
        registers: registers.ok_or_else(|| text.lines().next().unwrap_or("ptxas failed"))?,
        shared_bytes: number_before(" bytes smem").unwrap_or(0),
        local_bytes: number_before(" bytes stack frame").unwrap_or(0),
        spills: Some(number_before(" bytes spill stores").is_some_and(|bytes| bytes > 0)),
    })
}
