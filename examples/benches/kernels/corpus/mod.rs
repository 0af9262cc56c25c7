//! Kernels from many fields, each in safe Rust and in CUDA C++, as their users would write them.
//!
//! A pair is `FIELD/NAME.rs`, `FIELD/NAME.cu` and a line in `list.rs`. The Rust file has the kernel, in its module
//! `device`, and a `setup` that makes the inputs. Neither side is ever respelled to suit a compiler.

#![allow(clippy::needless_range_loop, clippy::too_many_arguments, reason = "users write so")]

pub mod agreement;
mod trial;

use std::num::NonZero;
use std::thread;

use cudarun::{Kernel, Result};

use crate::suites::Setup;

/// What each pair's `setup` uses.
mod prelude {
    pub use cudarun::prelude::*;

    pub use super::agreement::Agreement::*;
    pub use super::trial::Plain;
    pub(super) use super::trial::pair;
    pub use crate::suites::{Bench, Draw, Made};
}

/// A Rust kernel and its twin in CUDA C++, which have the same name.
pub struct Pair {
    pub field: &'static str,
    pub name: &'static str,
    /// The twin.
    pub source: &'static str,
    pub setup: Setup,
}

impl Pair {
    /// The Rust side.
    pub fn kernel(&self) -> Result<&'static Kernel> {
        Kernel::named(&format!("{}::{}::device::{1}", self.field, self.name))
    }
}

macro_rules! pairs {
    ($($field:ident { $($name:ident)* })*) => {
        $(mod $field {
            $(pub mod $name;)*
        })*

        pub static PAIRS: &[Pair] = &[$($(Pair {
            field: stringify!($field),
            name: stringify!($name),
            source: include_str!(concat!(stringify!($field), "/", stringify!($name), ".cu")),
            setup: $field::$name::setup,
        },)*)*];
    };
}

include!("list.rs");

/// The twins as one file of CUDA C++, each in a namespace.
pub fn translation_unit(pairs: &[&Pair]) -> String {
    let (mut headers, mut bodies) = (String::new(), String::new());
    for Pair { field, name, source, .. } in pairs {
        // A header that came first is not read again inside a namespace.
        headers.extend(source.split_inclusive('\n').filter(|line| line.starts_with("#include")));
        bodies += &format!("namespace {name}_ {{\n#line 1 \"{field}/{name}.cu\"\n{source}}}\n");
    }
    headers + &bodies
}

/// Shares the twins among the cores, and gives each share with what `build` made of its translation unit.
pub fn build_twins<'a, T: Send>(
    pairs: &'a [&'a Pair],
    build: impl Fn(&str) -> T + Sync,
) -> Vec<(&'a [&'a Pair], T)> {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let shares = pairs.chunks(pairs.len().div_ceil(cores).max(1));
    let build = &build;
    thread::scope(|scope| {
        let start = |share| (share, scope.spawn(move || build(&translation_unit(share))));
        let builds: Vec<_> = shares.map(start).collect();
        builds.into_iter().map(|(share, build)| (share, build.join().expect("nvcc"))).collect()
    })
}
