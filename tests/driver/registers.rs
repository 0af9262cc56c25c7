//! How many registers a Rust kernel is left with. The stand-in's assembler takes `registers` if it may, and spills
//! with fewer than `needed`.

use cudarun::Kernel;
use cudarun::prelude::*;

use crate::harness::*;

#[kernel(block = 128)]
fn left_to_us() {}

#[kernel(block = 640)]
fn one_large_block() {}

#[kernel(block = 128, max_registers = 200)]
fn own_limit() {}

/// Asserts the kernel's registers, and how often it was assembled.
fn check(name: &str, expected: (u32, usize)) -> cudarun::Result<()> {
    let resources = Kernel::named(name)?.resources(&Gpu::open(0)?)?;
    assert_eq!((resources.registers, calls_about(&["ModuleLoad"]).len()), expected);
    assert_eq!(resources.local_bytes, 0);
    Ok(())
}

#[test]
fn spare_registers_go_to_more_blocks() {
    with_stand_in("registers=35,needed=30", || check("left_to_us", (32, 2)));
}

#[test]
fn registers_stay_if_fewer_would_spill() {
    with_stand_in("registers=66,needed=65", || check("left_to_us", (66, 2)));
}

#[test]
fn a_full_multiprocessor_needs_no_second_assembly() {
    with_stand_in("registers=32", || check("left_to_us", (32, 1)));
}

#[test]
fn registers_stay_if_no_more_blocks_would_fit() {
    with_stand_in("registers=66", || check("one_large_block", (66, 2)));
}

#[test]
fn a_kernel_with_its_own_limit_is_left_alone() {
    with_stand_in("registers=35", || check("own_limit", (35, 1)));
}
