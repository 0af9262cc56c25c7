//! `grid::send` and `grid::receive`, through which the algorithms' blocks talk.

use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_tests::assert_fails;

/// The first block waits for the second.
#[kernel(block = 1, T = [u8, [u16; 3], f64])]
fn hand_over<T: DeviceCopy>(x: &[T], index: usize, mailboxes: &mut [u64], out: &mut [T]) {
    if block::idx().x == 1 {
        grid::send(mailboxes, index, x[0]);
    } else {
        out[0] = grid::receive(mailboxes, 1);
    }
}

fn handed<T: DeviceCopy>(x: &[T], index: usize) -> Result<Vec<T>> {
    let stream = Gpu::auto()?.stream()?;
    let mut mailboxes = stream.zeros(2 * cudarun::device::grid::mailbox_len::<T>())?;
    let mut out = stream.zeros(1)?;
    hand_over(stream.grid(2, 1), &stream.upload(x)?, index, &mut mailboxes, &mut out)?;
    out.to_vec()
}

#[test]
fn a_value_of_any_size_arrives() -> Result<()> {
    assert_eq!(handed(&[0u8], 1)?, [0]);
    assert_eq!(handed(&[[1u16, 0xffff, 3]], 1)?, [[1, 0xffff, 3]]);
    assert_eq!(handed(&[-0.1f64], 1)?, [-0.1]);
    Ok(())
}

#[test]
fn the_wait_ends_if_the_sender_panics() {
    assert_fails(handed::<u8>(&[], 1), ErrorKind::KernelPanic, &["the len is 0"]);
    assert_fails(handed(&[1.0f64], 2), ErrorKind::KernelPanic, &["out of range"]);
}
