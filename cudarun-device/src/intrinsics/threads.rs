//! What involves other threads, and so has no meaning on the host.

#![allow(unsafe_code)]

/// Does nothing in a kernel. On the host it panics, with the name that the user called.
#[track_caller]
#[cold]
pub fn require_device(what: &str) {
    panic!(
        "`{what}` works only in a kernel, and was called on the host; pass this helper the value that it needs"
    )
}

/// What `ptx!` is on the host.
///
/// # Safety
///
/// On a device, the text must be sound. Here it only panics.
#[cfg(not(kernel))]
#[track_caller]
pub unsafe fn inline_ptx<T>() -> T {
    require_device("ptx!");
    unreachable!()
}

macro_rules! on_device {
    ($(fn $name:ident $(<$param:ident>)? ($($arg:ident: $ty:ty),*) $(-> $output:ty)?;)*) => {$(
        #[inline]
        #[allow(unused_variables)]
        pub fn $name $(<$param>)? ($($arg: $ty),*) $(-> $output)? {
            unreachable!("`require_device` comes first")
        }
    )*};
}

on_device! {
    fn thread_idx(axis: u32) -> u32;
    fn block_idx(axis: u32) -> u32;
    fn block_dim(axis: u32) -> u32;
    fn grid_dim(axis: u32) -> u32;
    fn lane() -> u32;
    fn shared<T>() -> &'static mut T;
    // A word of shared memory that every call from one line of the user's reuses.
    fn scratch<T>() -> &'static mut T;
    // The same with room for a value from each warp, and whether an earlier call may have used it.
    fn totals<T>() -> (*mut T, bool);
    fn publish<T>(totals: *mut T, warp: usize, value: T);
    fn fetch<T>(totals: *mut T, warp: usize) -> T;
    fn dynamic_shared<T>() -> *mut T;
    // Has all of the shared memory that was just asked for start as zeros, and gives it back.
    fn zeroed<T>(memory: T) -> T;
    fn dynamic_shared_bytes() -> u32;
    fn barrier();
    fn barrier_count(vote: bool) -> u32;
    fn grid_barrier();
    fn warp_barrier();
    fn fence();
    // Whether a thread of the launch has panicked.
    fn has_panicked() -> bool;
    fn ballot(vote: bool) -> u32;
    // These three are for integers of 32 bits, from sm_80 on.
    fn warp_sum<T>(value: T) -> T;
    fn warp_min<T>(value: T) -> T;
    fn warp_max<T>(value: T) -> T;
    fn match_any<T>(value: T) -> u32;
    // A compile error, unless a part of a warp can have so many lanes.
    fn part_width(width: usize);
    // The lanes that a part of a warp is to wait for: its own, or all if they are here anyway.
    fn company(own: u32) -> u32;
    fn part_barrier(company: u32);
    fn part_ballot(vote: bool, company: u32) -> u32;
    // The modes are a lane, up, down and xor.
    fn shuffle<T>(value: T, lane: u32, bounds: u32, company: u32, mode: u32) -> T;
    // A compile error, unless all of the block is sure to come here together. It makes the kernel one with tiles.
    fn require_uniform();
    // The same, unless all have the same number, `bool` or thin pointer.
    fn require_same<T>(value: T);
    // Whether the kernel has one of those two calls.
    fn has_tiles() -> bool;
    // This thread has armed `barriers[index]` for a copy by TMA, in the phase with this parity. If it ends in a
    // panic, it first waits for that. `barriers` is the start of a `shared` array, and `index` is below 16.
    fn copy_started(barriers: *mut u64, index: u32, parity: u32);
    // All threads say so once every such phase has been waited for.
    fn copies_done(barriers: *mut u64);
    // Has `fitted` give a thread to each item of the array that starts here. It gives whether such a grid has the
    // array's axes.
    fn covers<T>(start: *mut T, rank: usize, item_bytes: usize) -> bool;
    // Has it give a block to each tile of the array's last two axes. The sizes are constants.
    fn covers_tiles<T>(start: *mut T, rows: usize, columns: usize);
    // Whether a `Number` is an integer. The value only shows its type.
    fn is_integer<T>(value: T) -> bool;
}
