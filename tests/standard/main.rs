//! The stable members of `core`, each against the host in a kernel. `walk` takes their list from the toolchain.

// The point is to make these calls, even where another would be neater or newer.
#![allow(deprecated, for_loops_over_fallibles)]
#![allow(
    const_item_interior_mutations,
    unused_parens,
    clippy::all,
    clippy::undocumented_unsafe_blocks
)]

#[allow(dead_code, unused_macros)]
#[path = "../language/harness.rs"]
mod harness;
#[macro_use]
mod table;

mod floats;
mod idioms;
mod integers;
mod iterators;
mod memory;
mod missing;
mod numbers;
mod options;
mod slices;
mod text;
mod traits;
mod walk;

const TABLES: &[&[table::Table]] = &[
    floats::TABLES,
    idioms::TABLES,
    integers::TABLES,
    iterators::TABLES,
    memory::TABLES,
    numbers::TABLES,
    options::TABLES,
    slices::TABLES,
    text::TABLES,
    traits::TABLES,
];
