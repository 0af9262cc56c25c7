//! Opening the CPU emulator.

use std::num::NonZero;
use std::sync::{Once, OnceLock};

use super::Gpu;
use crate::backend::emulator::{Emulator, Model, Profile, Settings};
use crate::env::{self, refuse};
use crate::error::{Error, ErrorKind, Result};
use crate::ordering::DeviceKind;
use crate::stream::{Machine, OpenDevice};

/// The settings of an emulated device, where those of [`Gpu::emulated`] do not suit.
///
/// ```
/// use cudarun::{EmulatorOptions, ErrorKind};
///
/// let gpu = EmulatorOptions::new().checks(false).memory(1 << 20).open()?;
/// assert_eq!(gpu.zeros::<u8>(2 << 20).unwrap_err().kind(), ErrorKind::OutOfMemory);
/// # cudarun::Result::<()>::Ok(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct EmulatorOptions(Settings);

impl Default for EmulatorOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl EmulatorOptions {
    /// The settings of [`Gpu::emulated`].
    pub fn new() -> Self {
        Self(Settings {
            checks_values: true,
            checks_races: true,
            step_limit: 100_000_000,
            memory_bytes: 8 << 30,
            cores: std::thread::available_parallelism().map_or(1, NonZero::get),
            model: Model::DEFAULT,
            profiler: None,
        })
    }

    /// Turns the checks for races, uninitialised values, divergent barriers and misused asynchronous
    /// instructions on or off.
    ///
    /// A bad address, a deadlock and the step limit are reported either way.
    pub fn checks(self, is_on: bool) -> Self {
        Self(Settings { checks_values: is_on, checks_races: is_on, ..self.0 })
    }

    /// Turns only the check for races on or off. While it is on, a launch runs on one core.
    pub fn race_check(self, is_on: bool) -> Self {
        Self(Settings { checks_races: is_on, ..self.0 })
    }

    /// How many warp instructions a core may run, with no block finishing, before the kernel is
    /// reported as endless. The default is 100 million.
    pub fn step_limit(self, steps: u64) -> Self {
        Self(Settings { step_limit: steps, ..self.0 })
    }

    /// The device's memory. The default is 8 GiB, of which the host gives only the pages in use.
    pub fn memory(self, bytes: usize) -> Self {
        Self(Settings { memory_bytes: bytes, ..self.0 })
    }

    /// The most host threads that one launch runs on. The default is one for each core, and 0 counts
    /// as 1.
    pub fn cores(self, cores: usize) -> Self {
        Self(Settings { cores, ..self.0 })
    }

    /// Poses as a GPU of this compute capability: 7.0, 7.5, 8.0, 8.6, 8.9, 9.0, 10.0 or 12.0. Opening a device
    /// with any other is an error.
    ///
    /// The device has that GPU's limits, runs the build of a kernel that the GPU would, and refuses PTX that the
    /// GPU could not run. Without this it is an H100, of 9.0, that runs PTX for any target.
    pub fn compute_capability(self, major: u32, minor: u32) -> Self {
        let known = Model::ALL.into_iter().find(|model| model.capability == (major, minor));
        let model = known.unwrap_or(Model { capability: (major, minor), ..Model::DEFAULT });
        Self(Settings { model, ..self.0 })
    }

    /// Has `profiler` told how often each launch ran each line of its PTX, for the compiler's tests.
    #[doc(hidden)]
    pub fn __profiler(self, profiler: fn(Profile)) -> Self {
        Self(Settings { profiler: Some(profiler), ..self.0 })
    }

    /// Opens a new device, which shares nothing with any other.
    pub fn open(&self) -> Result<Gpu> {
        Gpu::on(self.device()?)
    }

    /// Opens `count` new devices of one machine. They can copy between each other and be peers, and they
    /// share the [`memory`](Self::memory).
    pub fn open_several(&self, count: usize) -> Result<Vec<Gpu>> {
        self.devices().take(count).map(|device| Gpu::on(device?)).collect()
    }

    fn devices(&self) -> impl Iterator<Item = Result<OpenDevice>> {
        let (machine, capability) = (Machine::default(), self.0.model.capability);
        Emulator::machine(self.0).map(move |emulator| {
            if Model::ALL.iter().all(|model| model.capability != capability) {
                let (asked, known) = (dotted(capability), capabilities());
                return Err(Error::invalid(format!(
                    "the emulator cannot pose as compute capability {asked}; choose {known}"
                )));
            }
            machine.open(Box::new(emulator), DeviceKind::Emulator, 0)
        })
    }

    fn device(&self) -> Result<OpenDevice> {
        self.devices().next().expect("a machine has any number of devices")
    }

    fn from_environment() -> Result<Self> {
        let mut options = match env::checks().as_deref() {
            None | Some("on") => Self::new(),
            Some("off") => Self::new().checks(false),
            Some("no-races") => Self::new().race_check(false),
            Some(other) => {
                return Err(refuse("CUDARUN_CHECKS", other, "`on`, `no-races` or `off`"));
            }
        };
        if let Some(text) = env::compute_capability() {
            let model = Model::ALL.into_iter().find(|model| dotted(model.capability) == text);
            options.0.model = model
                .ok_or_else(|| refuse("CUDARUN_COMPUTE_CAPABILITY", &text, &capabilities()))?;
        }
        let Some(limit) = env::step_limit() else { return Ok(options) };
        let steps =
            limit.parse().map_err(|_| refuse("CUDARUN_STEP_LIMIT", &limit, "a whole number"))?;
        Ok(options.step_limit(steps))
    }
}

fn dotted((major, minor): (u32, u32)) -> String {
    format!("{major}.{minor}")
}

/// Those that the emulator can pose as, for an error's cure.
fn capabilities() -> String {
    format!("one of {}", Model::ALL.map(|model| dotted(model.capability)).join(", "))
}

impl Gpu {
    /// Opens a new emulated device, which runs kernels on the CPU and checks them for bugs.
    ///
    /// What it finds is an [`ErrorKind::Sanitizer`] from the next wait on the kernel's stream or
    /// buffers. [`EmulatorOptions`] has the settings.
    pub fn emulated() -> Result<Self> {
        EmulatorOptions::new().open()
    }

    /// The one emulated device that [`Gpu::auto`] opens.
    pub(crate) fn shared_emulator() -> Result<Self> {
        static SHARED: OnceLock<Result<OpenDevice>> = OnceLock::new();
        Self::on(SHARED.get_or_init(|| EmulatorOptions::from_environment()?.device()).clone()?)
    }

    /// `absence` is why GPU 0 did not open.
    pub(super) fn fall_back(absence: Error) -> Result<Self> {
        static NOTICE: Once = Once::new();
        let missing = if absence.kind() == ErrorKind::NoDriver { "NVIDIA driver" } else { "GPU" };
        NOTICE.call_once(|| {
            eprintln!(
                "cudarun: no {missing} was found, so kernels run on the CPU emulator; \
                 set CUDARUN_DEVICE=emulator to choose it"
            );
        });
        Self::shared_emulator()
    }
}

#[test]
fn a_vec_that_is_given_back_leaves_no_entry_in_the_pointer_map() -> Result<()> {
    let gpu = Gpu::emulated()?;
    let (registered, entries) =
        (gpu.register(&mut vec![1u8; 4])?, || gpu.context().pointer_map.count());
    registered.as_ptr();
    assert_eq!(entries(), 1);
    registered.into_vec()?;
    assert_eq!(entries(), 0);
    Ok(())
}
