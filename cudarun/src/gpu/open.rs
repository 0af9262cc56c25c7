use std::collections::HashMap;
use std::fmt;
use std::ops::Deref;
use std::sync::{LazyLock, Mutex};

use crate::backend::Attribute;
use crate::backend::driver::{Driver, PrimaryContext};
use crate::error::{Error, ErrorKind, Result};
use crate::ordering::{Device, DeviceKind, Queue};
use crate::stream::{Machine, OpenDevice, Stream};
use crate::{Kernel, env, lock, profile};

/// A device, with a stream of its own.
///
/// It dereferences to that [`Stream`], which has the verbs: `upload`, `zeros`, `over`, `sync` and
/// the rest. A clone shares the stream. Opening the same device again gives a new stream, and
/// buffers pass freely between the two.
#[derive(Clone)]
pub struct Gpu {
    own: Stream,
}

/// A device's memory, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryInfo {
    /// What no process is using, and what cudarun's pool holds for new buffers.
    pub free: usize,
    /// What the device has.
    pub total: usize,
}

impl Gpu {
    /// How many GPUs the CUDA driver shows.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NoDriver`] if no NVIDIA driver is installed.
    #[doc(alias = "cuDeviceGetCount")]
    pub fn count() -> Result<usize> {
        match Driver::get() {
            Err(error) if error.kind() == ErrorKind::NoDevice => Ok(0),
            driver => driver?.device_count(),
        }
    }

    /// Opens an NVIDIA GPU through CUDA, counting from 0.
    ///
    /// The driver is loaded on first use, from the path in `CUDARUN_DRIVER` if that is set.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NoDriver`], listing the places tried, or [`ErrorKind::NoDevice`].
    #[doc(alias = "cuDevicePrimaryCtxRetain")]
    pub fn open(ordinal: usize) -> Result<Self> {
        // Kept for good, like the primary contexts, so that modules load once.
        static OPENED: LazyLock<Mutex<HashMap<usize, OpenDevice>>> = LazyLock::new(Mutex::default);
        static MACHINE: LazyLock<Machine> = LazyLock::new(Machine::default);

        let driver = Driver::get()?;
        let count = driver.device_count()?;
        if ordinal >= count {
            return Err(Error::new(
                ErrorKind::NoDevice,
                format!(
                    "there is no GPU {ordinal}: the driver shows {count}, numbered from 0; \
                     check `nvidia-smi` and CUDA_VISIBLE_DEVICES"
                ),
            ));
        }
        let mut opened = lock(&OPENED);
        let open = match opened.get(&ordinal) {
            Some(open) => open.clone(),
            None => {
                let open = PrimaryContext::open(driver, ordinal)
                    .and_then(|primary| MACHINE.open(Box::new(primary), DeviceKind::Cuda, ordinal))
                    .map_err(|error| error.context(format!("cannot open GPU {ordinal}")))?;
                opened.insert(ordinal, open.clone());
                open
            }
        };
        drop(opened);
        Self::on(open)
    }

    /// Opens the device that `CUDARUN_DEVICE` names, or else GPU 0. The name is a GPU's number, UUID or PCI address,
    /// `emulator`, `vulkan`, or `vulkan:1` and so on.
    ///
    /// If CUDA has no driver or no GPU, and the feature `vulkan` is on, it opens the first Vulkan GPU that has what cudarun
    /// needs. It passes over Vulkan's software drivers, and the GPUs that `CUDA_VISIBLE_DEVICES` hides.
    ///
    /// Failing that it opens the emulator, and says so once on stderr. A driver that
    /// is there but broken is an error. All calls share one emulated device, as they would GPU 0, and
    /// `CUDARUN_CHECKS`, `CUDARUN_STEP_LIMIT` and `CUDARUN_COMPUTE_CAPABILITY` set it up.
    pub fn auto() -> Result<Self> {
        match env::device().as_deref() {
            None => Self::open(0).or_else(|error| match error.kind() {
                ErrorKind::NoDriver | ErrorKind::NoDevice => {
                    #[cfg(feature = "vulkan")]
                    if let Some(gpu) = Self::first_vulkan_gpu(&error)? {
                        return Ok(gpu);
                    }
                    Self::fall_back(error)
                }
                _ => Err(error),
            }),
            Some("emulator") => Self::shared_emulator(),
            Some("vulkan") => Self::vulkan(0),
            Some(name) => Self::open_by_any_name(name).unwrap_or_else(|| {
                let cure =
                    "a GPU's number, such as 0, to its UUID or PCI address, to `emulator`, or to \
                            `vulkan` or `vulkan:1`";
                Err(env::refuse("CUDARUN_DEVICE", name, cure))
            }),
        }
    }

    #[cfg(not(feature = "emulator"))]
    fn fall_back(absence: Error) -> Result<Self> {
        Err(absence)
    }

    #[cfg(not(feature = "emulator"))]
    pub(crate) fn shared_emulator() -> Result<Self> {
        let message = "CUDARUN_DEVICE names the emulator, which this program was built without; \
                       turn on cudarun's `emulator` feature";
        Err(Error::new(ErrorKind::Unsupported, message))
    }

    #[cfg(not(feature = "vulkan"))]
    pub(super) fn vulkan(_number: usize) -> Result<Self> {
        let message = "CUDARUN_DEVICE names Vulkan, which this program was built without; \
                       turn on cudarun's `vulkan` feature";
        Err(Error::new(ErrorKind::Unsupported, message))
    }

    pub(super) fn on(device: OpenDevice) -> Result<Self> {
        let gpu = Self { own: Stream::first(device)? };
        profile::follow_environment(gpu.kind()).map(|()| gpu)
    }

    fn device(&self) -> &Device {
        &self.own.context().device
    }

    /// The product's name, such as `NVIDIA H100 80GB HBM3`.
    pub fn name(&self) -> &str {
        &self.device().name
    }

    /// Whether this is the CPU emulator and not a real device.
    pub fn is_emulated(&self) -> bool {
        self.device().is_emulated()
    }

    /// Whether its kernels run on the CPU: it is the emulator, or one of Vulkan's software drivers. Keep its work small.
    pub fn is_software(&self) -> bool {
        #[cfg(feature = "vulkan")]
        if let Some(device) = self.vulkan_device() {
            return !device.is_gpu;
        }
        self.is_emulated()
    }

    /// What runs its kernels.
    pub fn kind(&self) -> DeviceKind {
        self.device().kind
    }

    /// The major and minor compute capability: `(9, 0)` for sm_90. A Vulkan device has none, and gives `(0, 0)`.
    pub fn compute_capability(&self) -> (u32, u32) {
        self.device().capability
    }

    /// The newest CUDA version that the driver supports: `(13, 0)` for 13.0. A Vulkan device gives Vulkan's.
    pub fn driver_version(&self) -> (u32, u32) {
        self.device().driver_version
    }

    /// Free and total memory. A dropped buffer counts as free by the time its stream has been synced.
    #[doc(alias = "cuMemGetInfo")]
    pub fn memory(&self) -> Result<MemoryInfo> {
        let (free, total) = self.own.context().heap.space()?;
        Ok(MemoryInfo { free, total })
    }

    /// One of the device's properties.
    #[doc(alias = "cuDeviceGetAttribute")]
    pub fn attribute(&self, attribute: Attribute) -> Result<i32> {
        let value = self.device().call(|backend| backend.attribute(attribute));
        value.map_err(|error| match error.kind() {
            ErrorKind::Driver => error.context_as(
                ErrorKind::Unsupported,
                format!("the attribute {attribute:?} needs a newer driver"),
            ),
            _ => error,
        })
    }

    /// A new stream, whose work may overlap that of the others.
    #[doc(alias = "cuStreamCreate")]
    pub fn stream(&self) -> Result<Stream> {
        self.stream_with_priority(0)
    }

    /// A new stream whose blocks are scheduled before those of streams with a lower priority.
    ///
    /// The usual priority is 0. One above [`Gpu::max_priority`] is lowered to it.
    #[doc(alias = "cuStreamCreateWithPriority")]
    pub fn stream_with_priority(&self, priority: u32) -> Result<Stream> {
        let queue = Queue::new(&self.own.context().device, priority.min(self.max_priority()))?;
        Ok(self.own.sibling(queue))
    }

    /// The highest stream priority that this device tells apart.
    pub fn max_priority(&self) -> u32 {
        self.device().max_priority
    }

    /// Loads every kernel linked into the program, so that no launch pays for compiling one.
    ///
    /// Kernels built for another kind of GPU are left out, as are those that a Vulkan device cannot run.
    /// If one fails to load the rest are still
    /// loaded, and the first error is returned.
    pub fn preload(&self) -> Result<()> {
        Kernel::all().map(|kernel| kernel.preload(self)).fold(Ok(()), Result::and)
    }
}

impl Deref for Gpu {
    type Target = Stream;

    fn deref(&self) -> &Stream {
        &self.own
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.device())
    }
}
