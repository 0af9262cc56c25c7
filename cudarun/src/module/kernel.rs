//! The kernels linked into a program.

use std::fmt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use cudarun_ptx::Target;
use cudarun_ptx::precondition::Step;

use super::{LoadedKernel, Modules, Source, Spec, TileForm};
use crate::error::{Error, ErrorKind, Result};

/// A kernel linked into this program. A generic declaration has one for each instance.
pub struct Kernel {
    pub(crate) spec: Spec<'static>,
    symbol: &'static str,
    pub(super) source: &'static Source<'static>,
    /// What its code assumes of a launch, and the same kernel for the launches that differ.
    pub(crate) fallback: Option<(&'static [Step], &'static Kernel)>,
    /// How many launches have gone to that one.
    pub(crate) fallbacks: AtomicU64,
    /// Its forms if it uses tiles, slowest first.
    pub(crate) tile_forms: &'static [TileForm],
    #[cfg(feature = "vulkan")]
    pub(super) shaders: Option<&'static super::Shaders>,
    /// Its place in each device's table.
    index: OnceLock<usize>,
}

/// One declaration's kernels.
pub struct Registered(pub &'static [Kernel]);

inventory::collect!(Registered);

impl Spec<'static> {
    pub const fn into_kernel(
        self,
        module_path: &'static str,
        symbol: &'static str,
        source: &'static Source<'static>,
    ) -> Kernel {
        Kernel {
            spec: Spec { module_path, ..self },
            symbol,
            source,
            fallback: None,
            fallbacks: AtomicU64::new(0),
            tile_forms: &[],
            #[cfg(feature = "vulkan")]
            shaders: None,
            index: OnceLock::new(),
        }
    }
}

impl Registered {
    /// What [`Kernel::all`] gets. It has none of cudarun's own, so the linker drops those that a program never calls.
    pub const fn listed(module_path: &str, kernels: &'static [Kernel]) -> Self {
        let is_ours = matches!(module_path.as_bytes().first_chunk(), Some(b"cudarun::"));
        Self(if is_ours && !cfg!(test) { &[] } else { kernels })
    }

    /// The error for a generic launcher called with arguments that it has no instance for.
    #[cold]
    pub fn no_instance(&self, attribute: &str, wanted: &[(&str, &dyn fmt::Display)]) -> Error {
        let lists: Vec<_> = wanted.iter().map(|(name, _)| format!("{name} = [..]")).collect();
        let wanted: Vec<_> =
            wanted.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let known: Vec<_> = self.0.iter().map(Kernel::name).collect();
        let message = format!(
            "the kernel has no instance for {}; there are only {}, so add one to its \
             `#[{attribute}({})]`",
            wanted.join(", "),
            known.join(", "),
            lists.join(", ")
        );
        Error::new(ErrorKind::Unsupported, message)
    }
}

/// Each image of a kernel written in Rust, from the slowest form and the oldest architecture on, for the compiler's tests.
pub fn compiled_images(kernel: &Kernel) -> impl Iterator<Item = (Target, &'static str)> + use<> {
    let forms = kernel.tile_forms.iter().flat_map(|it| it.kernel.source.images);
    kernel.source.images.iter().chain(forms).map(|image| {
        let target = Target::parse(image.target).expect("the compiler names a target");
        (target, str::from_utf8(image.bytes).expect("the compiler writes UTF-8"))
    })
}

/// The one that an sm_90 GPU loads, or else the first.
pub fn compiled_ptx(kernel: &Kernel) -> &'static str {
    let best =
        compiled_images(kernel).reduce(|best, it| if it.0.runs_on((9, 0)) { it } else { best });
    best.expect("a kernel has an image").1
}

/// The same kernel for the launches that do not meet its precondition, if it has one.
pub fn general(kernel: &'static Kernel) -> &'static Kernel {
    kernel.fallback.map_or(kernel, |fallback| fallback.1)
}

impl Kernel {
    #[doc(hidden)]
    pub const fn assuming(mut self, precondition: &'static [Step], general: &'static Self) -> Self {
        self.fallback = Some((precondition, general));
        self
    }

    /// Every kernel linked into this program, in no set order. cudarun's own are left out.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        inventory::iter::<Registered>.into_iter().flat_map(|registered| registered.0)
    }

    /// The kernel whose launcher has this name, or whose path ends so: `saxpy`, `blas::fill<f32>`.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidArgument`] if there is none, or several.
    pub fn named(name: &str) -> Result<&'static Self> {
        let path = |kernel: &Self| format!("::{}::{}", kernel.spec.module_path, kernel.name());
        let found: Vec<_> =
            Self::all().filter(|kernel| path(kernel).ends_with(&format!("::{name}"))).collect();
        let message = match found[..] {
            [only] => return Ok(only),
            [] => format!("no kernel is named `{name}`; `Kernel::all` lists them"),
            _ => format!("several kernels are named `{name}`, so give more of its path: {found:?}"),
        };
        Err(Error::invalid(message))
    }

    /// The launcher's name, with an instance's arguments: `saxpy` or `fill<f32>`.
    pub fn name(&self) -> &'static str {
        self.spec.name
    }

    /// The Rust module that declares the launcher.
    pub fn module_path(&self) -> &'static str {
        self.spec.module_path
    }

    /// The kernel's name in the PTX, which is what profilers show.
    pub fn symbol(&self) -> &'static str {
        self.symbol
    }

    /// The path of the file that defines it, as the declaration gives it.
    pub fn source_path(&self) -> &'static str {
        self.source.path
    }

    /// How many of its launches so far have run the slower of its two forms.
    ///
    /// A kernel in Rust has a form with few bounds checks, for the launches whose arguments show that the checks
    /// would hold. Other launches run a form with all of them, and give the same results. The usual causes are a
    /// size of 2^31 or more, a view that starts at an odd address, and a launch that does panic.
    pub fn general_launches(&self) -> u64 {
        self.fallbacks.load(Ordering::Relaxed)
    }

    #[inline]
    pub(super) fn index(&self) -> usize {
        static KERNELS_USED: AtomicUsize = AtomicUsize::new(0);
        *self.index.get_or_init(|| KERNELS_USED.fetch_add(1, Ordering::Relaxed))
    }

    #[inline]
    fn slot<'a>(&self, modules: &'a Modules) -> Result<&'a OnceLock<LoadedKernel>> {
        modules.device.ready()?;
        Ok(modules.functions.slot(self.index()))
    }

    /// The kernel on the device of `modules`, loading it if need be.
    #[inline]
    pub(crate) fn loaded<'a>(&self, modules: &'a Modules) -> Result<&'a LoadedKernel> {
        match self.slot(modules)?.get() {
            Some(loaded) => Ok(loaded),
            None => self.load(modules)?.ok_or_else(|| {
                self.cannot_load(Error::new(
                    ErrorKind::Unsupported,
                    self.source.why_absent(&modules.device),
                ))
            }),
        }
    }

    /// `None` if it was not built for the device.
    #[cold]
    pub(crate) fn load<'a>(&self, modules: &'a Modules) -> Result<Option<&'a LoadedKernel>> {
        let slot = self.slot(modules)?;
        #[cfg(feature = "vulkan")]
        if modules.device.is_vulkan() {
            self.load_shaders(modules, slot).map_err(|error| self.cannot_load(error))?;
            return Ok(slot.get());
        }
        let find = || match modules.module(self.source)? {
            Some(module) if slot.get().is_none() => module.function(self.symbol, &self.spec.block),
            _ => Ok(None),
        };
        if let Some(loaded) = find().map_err(|error| self.cannot_load(error))? {
            slot.get_or_init(|| loaded);
        }
        Ok(slot.get())
    }

    #[cold]
    fn cannot_load(&self, error: Error) -> Error {
        error.context(format!("cannot load `{}` from {}", self.name(), self.source.path))
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}::{} (`{}` in {})",
            self.spec.module_path,
            self.name(),
            self.symbol,
            self.source.path
        )
    }
}
