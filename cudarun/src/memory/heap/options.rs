//! The choice of allocator, and its settings.

use std::fmt;
use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::Heap;
use crate::data::DevicePtr;
use crate::env::{self, refuse};
use crate::error::Result;
use crate::lock;
use crate::ordering::Device;

/// An allocator of your own, for [`MemoryOptions::allocator`]. cudarun does the ordering, so it needs to
/// know nothing of streams.
///
/// # Safety
///
/// `allocate` must return that many bytes of the device's memory, which nothing else uses, queued work
/// included, until they are passed to `free`.
#[allow(unsafe_code)]
pub unsafe trait Allocator: Send + Sync + 'static {
    /// Memory for `bytes`, which is never 0, at a multiple of 256.
    ///
    /// After an [`Error::out_of_memory`](crate::Error::out_of_memory), cudarun frees all the dropped
    /// buffers and asks once more.
    fn allocate(&self, bytes: usize) -> Result<DevicePtr<u8>>;

    /// Takes back a dropped buffer's memory, during a later allocation or [`Gpu::trim`](crate::Gpu::trim).
    ///
    /// # Safety
    ///
    /// It came from `allocate` with this size, and all work on it is done.
    unsafe fn free(&self, memory: DevicePtr<u8>, bytes: usize);
}

#[derive(Clone)]
pub(super) enum Source {
    Pool,
    Driver,
    Custom(Arc<dyn Allocator>),
}

pub(super) struct Settings {
    pub source: Source,
    pub limit: usize,
    pub headroom: usize,
}

impl Settings {
    /// The emulator's checks need each buffer to be an allocation of its own.
    pub fn usual(device: &Device) -> Self {
        let source = if device.is_emulated() { Source::Driver } else { Source::Pool };
        Self { source, limit: usize::MAX, headroom: 0 }
    }
}

/// Twelve fill a PCIe 5 link. The emulator has no link to fill.
pub(super) fn usual_copy_threads(device: &Device) -> usize {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    if device.is_emulated() { 1 } else { (cores * 3).div_ceil(4).min(12) }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Size {
    Bytes(usize),
    /// Of the device's memory.
    Percent(u8),
}

/// Changes to how a device allocates and copies. What is not set stays as it is.
///
/// ```
/// use cudarun::{ErrorKind, Gpu, MemoryOptions};
///
/// let gpu = Gpu::emulated()?;
/// MemoryOptions::new().pool().limit(8 << 20).apply(&gpu)?;
/// assert_eq!(gpu.zeros::<u8>(9 << 20).unwrap_err().kind(), ErrorKind::OutOfMemory);
/// # cudarun::Result::<()>::Ok(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct MemoryOptions {
    source: Option<Source>,
    limit: Option<Size>,
    headroom: Option<Size>,
    copy_threads: Option<usize>,
}

impl MemoryOptions {
    /// No changes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Cuts buffers from cudarun's pool. That is the default on a GPU.
    pub fn pool(self) -> Self {
        Self { source: Some(Source::Pool), ..self }
    }

    /// Asks the driver for each buffer, so that a sanitizer knows its bounds. That is the default on the
    /// emulator.
    pub fn driver(self) -> Self {
        Self { source: Some(Source::Driver), ..self }
    }

    /// Asks `allocator` for each buffer.
    pub fn allocator(self, allocator: impl Allocator) -> Self {
        Self { source: Some(Source::Custom(Arc::new(allocator))), ..self }
    }

    /// The most that the pool may take from the driver. The default is no limit.
    pub fn limit(self, bytes: usize) -> Self {
        Self { limit: Some(Size::Bytes(bytes)), ..self }
    }

    /// What the pool must leave free on the device, for other libraries and processes. The default is 0.
    pub fn headroom(self, bytes: usize) -> Self {
        Self { headroom: Some(Size::Bytes(bytes)), ..self }
    }

    /// The most host threads that share a large copy. The default is three quarters of the cores, up to
    /// 12. With 1 or 0, the driver does the copy alone.
    pub fn copy_threads(self, threads: usize) -> Self {
        Self { copy_threads: Some(threads), ..self }
    }

    pub(crate) fn from_environment() -> Result<Self> {
        let source = |text: String| match text.as_str() {
            "pool" => Ok(Source::Pool),
            "driver" => Ok(Source::Driver),
            _ => Err(refuse("CUDARUN_ALLOCATOR", &text, "`pool` or `driver`")),
        };
        let size = |name, text: Option<String>| {
            let cure = "a size such as `1000000`, `512MiB`, `8GiB` or `50%`";
            text.map(|text| Size::parse(&text).ok_or_else(|| refuse(name, &text, cure))).transpose()
        };
        let threads = |text: String| {
            text.parse().map_err(|_| refuse("CUDARUN_COPY_THREADS", &text, "a whole number"))
        };
        Ok(Self {
            source: env::allocator().map(source).transpose()?,
            limit: size("CUDARUN_POOL_LIMIT", env::pool_limit())?,
            headroom: size("CUDARUN_POOL_HEADROOM", env::pool_headroom())?,
            copy_threads: env::copy_threads().map(threads).transpose()?,
        })
    }
}

impl Size {
    fn parse(text: &str) -> Option<Self> {
        let (digits, unit) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        let count: usize = digits.parse().ok()?;
        let unit = unit.trim_start().to_ascii_lowercase();
        if unit == "%" {
            return (count <= 100).then_some(Self::Percent(count as u8));
        }
        let power = ["", "kib", "mib", "gib", "tib"].iter().position(|known| *known == unit)?;
        count.checked_mul(1 << (10 * power)).map(Self::Bytes)
    }
}

impl Heap {
    pub(crate) fn configure(&self, options: &MemoryOptions) -> Result<()> {
        self.device.ready()?;
        let bytes = |size| match size {
            Size::Bytes(bytes) => Ok(bytes),
            Size::Percent(share) => {
                self.device.call(|backend| Ok(backend.memory()?.1 * usize::from(share) / 100))
            }
        };
        let limit = options.limit.map(bytes).transpose()?;
        let headroom = options.headroom.map(bytes).transpose()?;
        if let Some(threads) = options.copy_threads {
            self.copy_threads.store(threads, Ordering::Relaxed);
        }
        let mut pool = lock(&self.pool);
        let settings = &mut pool.settings;
        settings.limit = limit.unwrap_or(settings.limit);
        settings.headroom = headroom.unwrap_or(settings.headroom);
        // A user's allocator may own buffers, and dropping those takes the lock.
        let _earlier =
            options.source.clone().map(|new| std::mem::replace(&mut settings.source, new));
        drop(pool);
        self.clear_cache();
        Ok(())
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Pool => "Pool",
            Self::Driver => "Driver",
            Self::Custom(_) => "Custom",
        })
    }
}

#[test]
fn sizes_have_binary_units_or_are_shares() {
    let good = ["12", "3 KiB", "8gib", "50%"].map(|text| Size::parse(text).unwrap());
    assert_eq!(good, [Size::Bytes(12), Size::Bytes(3072), Size::Bytes(8 << 30), Size::Percent(50)]);
    for bad in ["", "GiB", "-1", "1.5GiB", "8GB", "101%", "99999999999TiB"] {
        assert_eq!(Size::parse(bad), None, "{bad}");
    }
}
