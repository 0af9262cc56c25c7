//! Kernels in Rust beside the same ones in CUDA C++, with their inputs. The tests run them small, and the
//! `kernels` benchmark at full size.

mod further;
mod further_trials;
mod trial;
mod yardstick;
mod yardstick_trials;

pub use trial::{Bench, Draw, Side, Trial};

/// Sets a kernel's inputs up.
pub type Setup = fn(&Bench) -> Made;
pub type Made = cudarun::Result<Box<dyn Trial>>;

/// One file of CUDA C++, and its kernels by name.
pub struct Suite {
    pub name: &'static str,
    pub source: &'static str,
    /// What `nvcc -O3` made of it.
    pub ptx: &'static str,
    pub kernels: &'static [(&'static str, Setup)],
}

pub static SUITES: [Suite; 2] = [
    Suite {
        name: "yardstick",
        source: include_str!("../yardstick.cu"),
        ptx: include_str!("../yardstick.ptx"),
        kernels: yardstick_trials::KERNELS,
    },
    Suite {
        name: "further",
        source: include_str!("../further.cu"),
        ptx: include_str!("../further.ptx"),
        kernels: further_trials::KERNELS,
    },
];
