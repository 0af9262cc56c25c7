//! Several devices, which are always emulated.

use cudarun::prelude::*;
use cudarun::{DeviceKind, EmulatorOptions, ErrorKind, Result};
use cudarun_tests::assert_fails;

use crate::twins::{FATAL, increment, square};

fn two() -> Result<[Gpu; 2]> {
    Ok(EmulatorOptions::new().open_several(2)?.try_into().unwrap())
}

#[test]
fn copies_between_devices_are_ordered_on_both() -> Result<()> {
    let [here, there] = two()?;
    let (mut x, mut y) = (here.zeros(1)?, there.zeros(1)?);
    square(here.over(1), &here.filled(1, 3.0)?, &mut x)?;
    let copy = there.duplicate(&x)?;
    here.zero(&mut x)?;
    square(there.over(1), &copy, &mut y)?;
    there.copy(&y, &mut x)?;
    drop((copy, y));
    assert_eq!(x.to_vec()?, [81.0]);
    here.wait(&there.event()?)
}

#[test]
fn a_kernel_takes_a_peers_buffer_only_once_that_is_enabled() -> Result<()> {
    let [here, there] = two()?;
    let (x, mut y) = (there.filled(1, 3.0)?, here.zeros(1)?);
    here.copy(&x, &mut y)?;
    assert_fails(
        square(here.over(1), &x, &mut y),
        ErrorKind::InvalidLaunch,
        &["enable_peer_access"],
    );
    here.enable_peer_access(&there)?;
    square(here.over(1), &x, &mut y)?;
    assert_eq!(y.to_vec()?, [9.0]);
    assert_fails(square(there.over(1), &x, &mut y), ErrorKind::InvalidLaunch, &["`y` is on"]);
    Ok(())
}

#[test]
fn a_panic_crosses_devices_with_the_data() -> Result<()> {
    let [here, there] = two()?;
    let mut result = here.zeros(1)?;
    increment(here.over(1), &here.upload(&[FATAL])?, &mut result)?;
    assert_fails(there.duplicate(&result)?.to_vec(), ErrorKind::KernelPanic, &["overflows"]);
    there.sync()
}

#[test]
fn devices_of_different_machines_share_nothing() -> Result<()> {
    let (here, there) = (Gpu::auto()?, Gpu::emulated()?);
    let cure = if here.kind() == DeviceKind::Vulkan { "`to_vec`" } else { "open_several" };
    assert_fails(here.enable_peer_access(&there), ErrorKind::Unsupported, &[cure]);
    assert_fails(here.duplicate(&there.zeros::<u8>(1)?), ErrorKind::InvalidArgument, &["`to_vec`"]);
    assert_fails(here.wait(&there.event()?), ErrorKind::InvalidArgument, &["another device"]);
    Ok(())
}

#[test]
fn a_raw_pointer_into_a_peers_buffer_is_ordered_too() -> Result<()> {
    let store = cudarun_tests::ptx::Ptx::new(
        ".version 7.4\n.target sm_70\n.address_size 64
        .visible .entry store(.param .u64 to) {
            .reg .b64 %to;
            ld.param.u64 %to, [to];
            st.global.u32 [%to], 7;
            ret;
        }",
    );
    let gpus = cudarun::EmulatorOptions::new().open_several(2)?;
    gpus[0].enable_peer_access(&gpus[1])?;
    let theirs = gpus[1].filled(2, 1u32)?;
    // SAFETY: that is its parameter, and it writes one element.
    unsafe { store.launch("store", gpus[0].grid(1, 1), &[&theirs.as_ptr()]) }?;
    assert_eq!(theirs.to_vec()?, [7, 1]);
    Ok(())
}
