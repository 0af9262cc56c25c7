//! Runs a test's own process with the stand-in in front of Vulkan's loader, and talks to it.

#![allow(unsafe_code)]

use std::ffi::{CString, c_char};
use std::path::PathBuf;
use std::sync::LazyLock;

use cudarun::Result;
use cudarun_tests::isolate::isolated;
use libloading::Library;

pub const OUT_OF_HOST_MEMORY: i32 = -1;
pub const OUT_OF_DEVICE_MEMORY: i32 = -2;
pub const DEVICE_LOST: i32 = -4;
pub const UNKNOWN: i32 = -13;

pub fn path() -> PathBuf {
    std::env::current_exe().unwrap().with_file_name("libcudarun_stand_in.so")
}

// SAFETY: it is the stand-in, which cudarun loads too.
static LIBRARY: LazyLock<Library> = LazyLock::new(|| unsafe { Library::new(path()) }.unwrap());

/// Runs `body` with these `STAND_IN_VULKAN` settings.
pub fn with_stand_in(settings: &str, body: impl FnOnce() -> Result<()>) {
    isolated(|it| _ = it.env("CUDARUN_VULKAN", path()).env("STAND_IN_VULKAN", settings), body);
}

/// The whole of those settings, for a test that takes its case from them.
pub fn settings() -> String {
    std::env::var("STAND_IN_VULKAN").unwrap()
}

pub fn fail(call: &str, status: i32, times: u64) {
    let name = CString::new(call).unwrap();
    type Fail = extern "C" fn(*const c_char, i32, u64);
    // SAFETY: that is its type.
    unsafe { LIBRARY.get::<Fail>("stand_in_vulkan_fail") }.unwrap()(name.as_ptr(), status, times);
}

pub fn count(call: &str) -> u64 {
    let name = CString::new(call).unwrap();
    type Count = extern "C" fn(*const c_char) -> u64;
    // SAFETY: that is its type.
    unsafe { LIBRARY.get::<Count>("stand_in_vulkan_count") }.unwrap()(name.as_ptr())
}

/// How many buffers, allocations, command pools and semaphores there are.
pub fn live_objects() -> [u64; 4] {
    [
        ("vkCreateBuffer", "vkDestroyBuffer"),
        ("vkAllocateMemory", "vkFreeMemory"),
        ("vkCreateCommandPool", "vkDestroyCommandPool"),
        ("vkCreateSemaphore", "vkDestroySemaphore"),
    ]
    .map(|(create, destroy)| count(create) - count(destroy))
}
