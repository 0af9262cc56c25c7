//! What a kernel costs on sm_90, found with no GPU.
//!
//! NVIDIA's assembler gives the machine code, and the PTX line that each instruction came from. The emulator tells how
//! often a launch runs each line. Together they tell how many instructions a GPU would run.

mod flow;
mod frequency;
mod merge;
mod regression;
mod sass;

use std::cell::RefCell;
use std::fmt::Write;

use cudarun::{EmulatorOptions, Gpu, Result};
pub use cudarun_emulator::Profile;

use frequency::Frequency;
pub use sass::{Instruction, Sass};

thread_local!(static PROFILES: RefCell<Vec<Profile>> = const { RefCell::new(Vec::new()) });

/// An emulated device that counts what its launches run. Use it on one thread.
pub struct Profiler {
    pub gpu: Gpu,
}

impl Profiler {
    pub fn new() -> Result<Self> {
        let record = |profile| PROFILES.with_borrow_mut(|all| all.push(profile));
        Ok(Self { gpu: EmulatorOptions::new().checks(false).__profiler(record).open()? })
    }

    /// `launch` queues one kernel.
    pub fn profile(&self, launch: impl FnOnce(&Gpu) -> Result<()>) -> Result<Profile> {
        self.gpu.sync()?;
        PROFILES.take();
        launch(&self.gpu)?;
        self.gpu.sync()?;
        let mut profiles = PROFILES.take();
        assert_eq!(profiles.len(), 1, "a profile is of one launch");
        Ok(profiles.remove(0))
    }
}

/// The loads or the stores of one space that a thread makes, on average.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traffic {
    pub accesses: f64,
    pub bytes: f64,
}

impl Traffic {
    /// The mean bytes of an access.
    pub fn width(self) -> Option<f64> {
        (self.accesses > 1e-3).then(|| self.bytes / self.accesses)
    }
}

/// The kinds of [`Traffic`], with their opcodes. A generic address counts as a global one.
pub const TRAFFIC: [(&str, &[&str]); 4] = [
    ("global loads", &["LDG", "LD"]),
    ("global stores", &["STG", "ST"]),
    ("shared loads", &["LDS"]),
    ("shared stores", &["STS"]),
];

/// What one launch costs.
pub struct Cost {
    pub ptx: String,
    pub sass: Sass,
    /// The warps that one multiprocessor holds at once, out of 64.
    pub resident_warps: u32,
    frequency: Frequency,
}

impl Cost {
    /// Starting the disassembler is slow, so this takes many launches at once.
    pub fn of(profiles: &[Profile]) -> Vec<Self> {
        let kernels = profiles.iter().map(|profile| match &profile.texts[..] {
            [text] => (text.as_str(), profile.symbol.as_str()),
            _ => panic!("`{}` is linked from several texts", profile.symbol),
        });
        let each = Sass::of_all(&kernels.collect::<Vec<_>>()).into_iter().zip(profiles);
        each.map(|(sass, profile)| Self {
            resident_warps: resident_warps(&sass, profile),
            frequency: Frequency::new(&sass, profile),
            ptx: profile.texts[0].clone(),
            sass,
        })
        .collect()
    }

    /// The instructions that a thread runs, on average.
    pub fn instructions(&self) -> f64 {
        self.runs(|_| 1.0)
    }

    /// The share of the profile's counts that the estimate disagrees with.
    pub fn misfit(&self) -> f64 {
        self.frequency.misfit
    }

    /// The sum of `weight` over the instructions that a thread runs, on average.
    pub fn runs(&self, weight: impl Fn(&Instruction) -> f64) -> f64 {
        let each = self.sass.instructions.iter().zip(&self.frequency.runs);
        each.map(|(instruction, runs)| weight(instruction) * runs).sum()
    }

    pub fn traffic(&self, opcodes: &[&str]) -> Traffic {
        let is_one = |it: &Instruction| f64::from(opcodes.contains(&it.opcode()));
        Traffic {
            accesses: self.runs(is_one),
            bytes: self.runs(|it| is_one(it) * f64::from(it.access_bytes())),
        }
    }

    /// The instructions that run, each with how often a thread runs it and with its PTX line.
    pub fn listing(&self) -> String {
        let mut text = String::new();
        for (instruction, runs) in self.sass.instructions.iter().zip(&self.frequency.runs) {
            if *runs > 1e-4 {
                for label in &instruction.labels {
                    writeln!(text, "{label}:").unwrap();
                }
                writeln!(text, "{runs:>10.2} {:>6}  {instruction}", instruction.line).unwrap();
            }
        }
        text
    }
}

/// By the limits of compute capability 9.0. Each quarter of a multiprocessor has 16,384 registers, which a thread
/// takes eight at a time, and each block takes 1 KiB of shared memory beyond its own.
fn resident_warps(sass: &Sass, profile: &Profile) -> u32 {
    let block_warps = profile.shape.block.iter().product::<u32>().div_ceil(32);
    let by_registers = 16_384 / (32 * sass.registers.next_multiple_of(8)) * 4;
    let shared = (sass.shared_bytes + profile.shape.shared_bytes + 1024).next_multiple_of(128);
    (by_registers.min(64) / block_warps).min(228 * 1024 / shared).min(32) * block_warps
}
