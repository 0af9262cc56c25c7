//! What `tile` is built on. None of it has a meaning on the host. Each `count` and `bytes` is a constant.

#![allow(unsafe_code, unused_variables, clippy::extra_unused_type_parameters)]

use crate::tile::Registers;

fn on_device() -> ! {
    unreachable!("`require_device` comes first")
}

/// Whether the image may use `cp.async` and `mma.sync`.
pub fn has_warp_products() -> bool {
    on_device()
}

/// Whether it may use `wgmma`.
pub fn has_warpgroup_products() -> bool {
    on_device()
}

/// Whether its pipelines use TMA.
pub fn has_tensor_maps() -> bool {
    on_device()
}

/// The declared block's size along an axis, as a constant.
pub fn block_size(axis: u32) -> u32 {
    on_device()
}

/// Which of the block's warps this is, in a form that the assembler knows to be the same in all lanes.
pub fn warp_number() -> u32 {
    on_device()
}

/// A variable that each thread has for all of the kernel. It starts as `false`.
pub fn kernel_flag() -> &'static mut bool {
    on_device()
}

/// Among how many warps a tile's rows are divided, and its columns.
pub fn warp_grid<const R: usize, const C: usize>() -> (u32, u32) {
    on_device()
}

/// Has all of the kernel's tiles keep each row in as few warps as their sizes allow.
pub fn keep_rows_whole() {
    on_device()
}

/// A compile error with this message, unless the constant is true.
pub fn refuse_unless(holds: bool, message: &'static str) {
    on_device()
}

/// A loop that is written out, so that `body` gets a constant.
pub fn repeat(count: u32, body: impl FnMut(u32)) {
    on_device()
}

/// Keeps the next loop from being unrolled.
pub fn keep_loop() {
    on_device()
}

/// The same as [`repeat`], for each of a thread's elements of a tile.
pub fn generate<T, const R: usize, const C: usize>(
    element: impl FnMut(u32) -> T,
) -> Registers<T, R, C> {
    on_device()
}

/// One of those, by a constant.
pub fn pick<T, const R: usize, const C: usize>(registers: Registers<T, R, C>, index: u32) -> T {
    on_device()
}

/// Local memory for so many values.
pub fn room<T>(count: u32) -> *mut T {
    on_device()
}

/// # Safety
///
/// The element must be fit to read, or for the next to write.
pub unsafe fn get_at<T>(start: *mut T, index: u32) -> T {
    on_device()
}

pub unsafe fn set_at<T>(start: *mut T, index: u32, value: T) {
    on_device()
}

/// Reads `count` numbers with one instruction, into a new [`room`]. They are zeros unless `guard` is true.
///
/// # Safety
///
/// If it is, they must be fit to read, and aligned to their whole size, which is at most 16 bytes.
pub unsafe fn load_run<T>(from: *mut T, count: u32, guard: bool) -> *mut T {
    on_device()
}

/// The same for a write.
pub unsafe fn store_run<T>(to: *mut T, count: u32, guard: bool, element: impl FnMut(u32) -> T) {
    on_device()
}

/// The bytes of the numbers in a [`room`], four at a time.
pub fn word_of<T>(room: *mut T, index: u32) -> u32 {
    on_device()
}

/// The bytes that `publish` takes for each value.
pub fn published_size<T>() -> u32 {
    on_device()
}

/// The low bits of an address in global memory, and 1 for any other.
pub fn global_address_bits<T>(at: *mut T) -> u32 {
    on_device()
}

/// So many bytes into the memory for tiles.
pub fn tile_memory(offset: u32) -> *mut u8 {
    on_device()
}

/// An address in shared memory, as a number.
pub fn shared_address(at: *mut u8) -> u32 {
    on_device()
}

/// The offset of some memory for tiles, which is reused after the last [`use_tile`] of it.
pub fn reserve_tile(bytes: u32) -> u32 {
    on_device()
}

/// The same for as many stages as fit, from `least` to `most`, with their number.
pub fn reserve_stages(bytes: u32, least: u32, most: u32) -> (u32, u32) {
    on_device()
}

/// `is_lasting` keeps the memory from being reused at all, since a reference into it has been given out.
pub fn use_tile(reserved: u32, is_lasting: bool) {
    on_device()
}

/// Runs `body`, in which [`run_hook`] calls `hook`.
pub fn with_hook(hook: impl FnMut(u32), body: impl FnOnce()) {
    on_device()
}

/// Calls the innermost hook, if there is one.
pub fn run_hook(argument: u32) {
    on_device()
}

/// `cp.async` of 16 bytes. With `is_zero` it writes zeros, and reads nothing. Without `guard` it does nothing.
///
/// # Safety
///
/// Both addresses must be aligned to 16, and `from` must be in global memory.
pub unsafe fn copy_async(to: *mut u8, from: *mut u32, is_zero: bool, guard: bool) {
    on_device()
}

pub fn commit_copies() {
    on_device()
}

/// Waits for all of this thread's groups of copies but the last `count`.
pub fn wait_for_copies(count: u32) {
    on_device()
}

/// Lets TMA and `wgmma` see this thread's writes to shared memory.
pub fn proxy_fence() {
    on_device()
}

/// True in one lane of the warp, which is always the same.
pub fn elect() -> bool {
    on_device()
}

pub fn mbarrier_init(at: *mut u64, arrivals: u32) {
    on_device()
}

pub fn mbarrier_invalidate(at: *mut u64) {
    on_device()
}

pub fn mbarrier_arrive(at: *mut u64, guard: bool) {
    on_device()
}

/// Arrives, and has the phase wait for copies of so many bytes too.
pub fn mbarrier_expect(at: *mut u64, expected: u32) {
    on_device()
}

pub fn mbarrier_wait(at: *mut u64, parity: u32) {
    on_device()
}

/// The tensor map for copies of `rows` by `bytes` from an array. The compiler finds the kernel's parameter by
/// the array's start, rank, last two sizes and stride between rows, and must see that `column` is a multiple of
/// 16 bytes. Else the kernel gets no TMA.
pub fn tensor_map<T>(
    array: (*mut T, u32, usize, usize, usize),
    column: usize,
    rows: u32,
    bytes: u32,
) -> u32 {
    on_device()
}

/// Starts a copy by TMA. The coordinates begin with the last axis, and the spare ones are ignored.
pub fn copy_tensor(to: *mut u8, barrier: *mut u64, map: u32, at: (u32, u32, u32, u32, u32)) {
    on_device()
}

/// `ldmatrix` of four matrices.
pub fn load_matrices(row: *mut u8, is_transposed: bool) -> (u32, u32, u32, u32) {
    on_device()
}

/// `stmatrix` of the same.
pub fn store_matrices(row: *mut u8, words: (u32, u32, u32, u32)) {
    on_device()
}

/// `mma.sync` of 16 rows, 8 columns and 32 bytes of depth. `format` is a `Factor::FORMAT`.
pub fn warp_product<T>(
    a: (u32, u32, u32, u32),
    b: (u32, u32),
    sums: (T, T, T, T),
    format: u32,
) -> (T, T, T, T) {
    on_device()
}

/// Starts `steps` of `wgmma` on the `count` values at `sums`, as one group. The compiler adds the waits.
///
/// A side is the high word of its descriptors and whether it is transposed, and its closure gives the low word
/// for a step. A left side whose high word is 0 is in registers, and its closure gives four words for each step.
pub fn warpgroup_product<T>(
    sums: (*mut T, u32),
    format: u32,
    steps: u32,
    sides: ((u32, bool), (u32, bool)),
    left: impl FnMut(u32) -> u32,
    right: impl FnMut(u32) -> u32,
) {
    on_device()
}

/// Waits for all such groups but the last `count`.
pub fn wait_for_products(count: u32) {
    on_device()
}
