//! Every environment variable that the runtime reads. An empty one counts as unset.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::error::Error;

fn read(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// The driver library to use in place of searching for one.
pub(crate) fn driver() -> Option<PathBuf> {
    read("CUDARUN_DRIVER").map(PathBuf::from)
}

/// The path that `variable`, such as `CUDARUN_CUBLAS`, gives in place of searching for a library.
pub(crate) fn library(variable: &str) -> Option<PathBuf> {
    read(variable).map(PathBuf::from)
}

#[inline(never)]
fn read_text(name: &str) -> Option<String> {
    read(name).map(|value| value.to_string_lossy().trim().to_owned())
}

/// The device that `Gpu::auto` opens.
pub(crate) fn device() -> Option<String> {
    read_text("CUDARUN_DEVICE")
}

/// Which checks `Gpu::auto`'s emulator makes.
#[cfg(feature = "emulator")]
pub(crate) fn checks() -> Option<String> {
    read_text("CUDARUN_CHECKS")
}

/// The step limit of `Gpu::auto`'s emulator.
#[cfg(feature = "emulator")]
pub(crate) fn step_limit() -> Option<String> {
    read_text("CUDARUN_STEP_LIMIT")
}

/// The compute capability of `Gpu::auto`'s emulator.
#[cfg(feature = "emulator")]
pub(crate) fn compute_capability() -> Option<String> {
    read_text("CUDARUN_COMPUTE_CAPABILITY")
}

/// Where buffers come from.
pub(crate) fn allocator() -> Option<String> {
    read_text("CUDARUN_ALLOCATOR")
}

/// The most that the pool may take.
pub(crate) fn pool_limit() -> Option<String> {
    read_text("CUDARUN_POOL_LIMIT")
}

/// What the pool must leave free.
pub(crate) fn pool_headroom() -> Option<String> {
    read_text("CUDARUN_POOL_HEADROOM")
}

/// How many threads share a large copy.
pub(crate) fn copy_threads() -> Option<String> {
    read_text("CUDARUN_COPY_THREADS")
}

/// The fastest form that a kernel with tiles may run.
pub(crate) fn tiles() -> Option<String> {
    read_text("CUDARUN_TILES")
}

/// Whether Vulkan's validation layers check every call.
#[cfg(feature = "vulkan")]
pub(crate) fn validates_vulkan() -> Result<bool, Error> {
    is_second("CUDARUN_VULKAN_VALIDATE", ["0", "1"])
}

/// Whether a Vulkan device runs only the shaders that any device could.
#[cfg(feature = "vulkan")]
pub(crate) fn has_portable_shaders() -> Result<bool, Error> {
    is_second("CUDARUN_VULKAN_SHADERS", ["best", "portable"])
}

/// The quirks about floats that a Vulkan device is taken to have, for tests.
#[cfg(feature = "vulkan")]
pub(crate) fn forced_quirks() -> Result<u32, Error> {
    const NAME: &str = "CUDARUN_VULKAN_QUIRKS";
    let Some(value) = read_text(NAME) else { return Ok(0) };
    let bits = u32::from_str_radix(&value, 16);
    bits.map(|bits| bits & cudarun_ptx::spirv::quirk::OF_FLOATS)
        .map_err(|_| refuse(NAME, &value, "some bits in hexadecimal, such as ffffffff"))
}

#[cfg(feature = "vulkan")]
fn is_second(name: &str, [usual, second]: [&str; 2]) -> Result<bool, Error> {
    match read_text(name) {
        Some(value) if value.eq_ignore_ascii_case(second) => Ok(true),
        Some(value) if !value.eq_ignore_ascii_case(usual) => {
            Err(refuse(name, &value, &format!("{usual} or {second}")))
        }
        _ => Ok(false),
    }
}

/// Whether the whole program is profiled, and where its trace goes.
pub(crate) fn profile() -> Option<OsString> {
    read("CUDARUN_PROFILE")
}

/// Where the tuner keeps its answers, if anywhere.
pub(crate) fn tuning_folder() -> Option<PathBuf> {
    if let Some(chosen) = read("CUDARUN_TUNING") {
        let is_off = chosen.to_string_lossy().trim().eq_ignore_ascii_case("off");
        return (!is_off).then(|| chosen.into());
    }
    let named = read(if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" });
    let named = named.map(PathBuf::from).filter(|path| path.is_absolute());
    Some(named.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("cudarun/tuning"))
}

/// The error for a variable whose value makes no sense.
pub(crate) fn refuse(name: &str, value: &str, cure: &str) -> Error {
    Error::invalid(format!("{name} is {value:?}; set it to {cure}"))
}

/// The folders that the system's loader searches first.
pub(crate) fn library_path() -> Vec<PathBuf> {
    cudarun_ptx::search_paths::folders("LD_LIBRARY_PATH")
}
