//! Hands a value from one block to others, with no fence.
//!
//! Each word of a mailbox has 32 bits of the value, and above them a bit that says that they have come. So no access
//! needs to be ordered with another.

#![allow(unsafe_code)]

use crate::DeviceCopy;
use crate::intrinsics::{self, require_device};

const HAS_COME: u64 = 1 << 32;
/// After so many tries, a thread asks whether the sender may have panicked.
const PATIENCE: u32 = 256;

/// A `T`, in a whole number of aligned words.
#[repr(C)]
struct Padded<T> {
    value: T,
    alignment: [u32; 0],
}

/// How many `u64`s a mailbox for a `T` takes.
pub const fn mailbox_len<T>() -> usize {
    size_of::<T>().div_ceil(4)
}

/// Puts `value` into mailbox number `index`, for any thread of the launch to [`receive`].
///
/// `mailboxes` must start as zeros, and each takes one value in a launch. Unlike a flag after a
/// [`fence`](super::grid::fence), this publishes none of the thread's other writes, and so does not wait for them.
#[track_caller]
pub fn send<T: DeviceCopy>(mailboxes: &mut [u64], index: usize, value: T) {
    require_device("grid::send");
    let (room, len) = (intrinsics::uninit::<Padded<T>>(), mailbox_len::<T>());
    let (words, mailbox) = (intrinsics::recast::<_, u32>(room), mailbox::<T>(mailboxes, index));
    for word in 0..len {
        // SAFETY: the room has that many words.
        unsafe { intrinsics::write(intrinsics::offset(words, word), 0) };
    }
    // SAFETY: it starts with a `T`.
    unsafe { intrinsics::write(intrinsics::recast(room), value) };
    for (word, to) in mailbox.iter_mut().enumerate() {
        // SAFETY: in a kernel, writing a `T` leaves the zeros in its padding.
        let bits = unsafe { *intrinsics::offset(words, word) };
        intrinsics::atomic_swap(to, HAS_COME | u64::from(bits));
    }
}

/// Waits until a thread has [sent](send) a `T` to mailbox number `index`, and gives that. It stays there.
///
/// The sender's block must have started, or it may be waiting for this one to end. If a thread of the launch panics,
/// this stops waiting, and gives a `T` with any bits.
#[track_caller]
pub fn receive<T: DeviceCopy>(mailboxes: &mut [u64], index: usize) -> T {
    require_device("grid::receive");
    let (room, mailbox) = (intrinsics::uninit::<Padded<T>>(), mailbox::<T>(mailboxes, index));
    let (words, mut tries) = (intrinsics::recast::<_, u32>(room), 0u32);
    loop {
        let mut all = HAS_COME;
        for (word, from) in mailbox.iter_mut().enumerate() {
            let bits = intrinsics::relaxed_load(from);
            all &= bits;
            // SAFETY: the room has that many words.
            unsafe { intrinsics::write(intrinsics::offset(words, word), bits as u32) };
        }
        tries = tries.wrapping_add(1);
        if all != 0 || tries.is_multiple_of(PATIENCE) && intrinsics::has_panicked() {
            // SAFETY: all of it is written, and any bits are a `T`.
            return unsafe { *intrinsics::recast::<_, T>(room) };
        }
    }
}

#[track_caller]
fn mailbox<T>(mailboxes: &mut [u64], index: usize) -> &mut [u64] {
    &mut mailboxes[index * mailbox_len::<T>()..][..mailbox_len::<T>()]
}
