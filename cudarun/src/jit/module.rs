use std::any::type_name;
use std::fmt;
use std::sync::Arc;

use cudarun_ptx::abi::{self, Binary, Declarations, Interface, Lookup};
use cudarun_ptx::{self as ptx, Target};
use cudarun_ptxgen::cpp::Unit;

use super::code::{Code, Language};
use super::function::{Function, Parameters};
use super::symbols::Symbols;
use super::{check, nvrtc, template};
use crate::backend::{ModuleId, Resources};
use crate::data::DeviceCopy;
use crate::error::{Error, ErrorKind, Result};
use crate::gpu::Gpu;
use crate::memory::Context;
use crate::module::{Fingerprint, Format, Image, LoadedModule, Origin, Source, Variable, load};
use crate::ordering::Device;

/// Code that was loaded at run time, from [`Gpu::load`] or [`Gpu::link`]. [`Code`] has an example.
///
/// It is unloaded some time after it, its functions and its variables have dropped and their work is done.
#[derive(Clone)]
pub struct Module {
    context: Arc<Context>,
    resident: Arc<LoadedModule>,
    interface: Arc<Interface>,
    /// Its parts in CUDA C++, which are kept to learn what a name means.
    units: Arc<[Unit]>,
}

/// PTX that is ready for the driver.
struct Part {
    text: String,
    target: Target,
    interface: Interface,
    symbols: Symbols,
}

fn misuse<T>(message: String) -> Result<T> {
    Err(Error::invalid(message))
}

impl Gpu {
    /// Compiles `code` for this device, and loads it.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidModule`], with the compiler's messages; [`ErrorKind::Unsupported`] if the code
    /// is for another GPU, or this is a Vulkan device; or [`ErrorKind::NoLibrary`] if it is CUDA C++ and no NVRTC suits the device.
    #[doc(alias = "cuModuleLoadData")]
    pub fn load(&self, code: &Code) -> Result<Module> {
        self.link(std::slice::from_ref(code))
    }

    /// Like [`Gpu::load`], for parts in PTX or CUDA C++ that call each other.
    #[doc(alias = "cuLinkComplete")]
    pub fn link(&self, parts: &[Code]) -> Result<Module> {
        let (context, device) = (self.context(), &*self.context().device);
        if device.is_vulkan() {
            device.primary("code that is loaded at run time")?;
        }
        if let Some(option) = parts.iter().find_map(|code| code.misplaced) {
            return misuse(format!("`Code::{option}` is only for CUDA C++; remove it"));
        }
        let limits = parts.iter().filter_map(|code| code.max_registers);
        if let Some(limit) = limits.clone().find(|limit| !(16..=255).contains(limit)) {
            return misuse(format!("`Code::max_registers` is {limit}; give 16 to 255"));
        }
        let max_registers = limits.min();
        context.heap.reclaim()?;
        let mut fingerprint = Fingerprint::default();
        let (id, interface) = match parts {
            [] => return misuse("there is nothing to link; give at least one `Code`".into()),
            [Code { language: Language::Binary(image), defines, .. }]
                if defines.is_empty() && max_registers.is_none() =>
            {
                fingerprint = fingerprint.and(image);
                load_binary(device, image)?
            }
            _ => {
                let prepared = parts.iter().map(|code| Part::new(code, device, parts.len() > 1));
                let prepared: Vec<_> = prepared.collect::<Result<_>>()?;
                fingerprint =
                    prepared.iter().fold(fingerprint, |all, it| all.and(it.text.as_bytes()));
                fingerprint =
                    max_registers.map_or(fingerprint, |it| fingerprint.and_word(it.into()));
                load_parts(device, prepared, max_registers)?
            }
        };
        let resident =
            LoadedModule::new(id, &context.device, Origin::Made(context.clone(), fingerprint));
        let units = parts.iter().filter_map(|code| match &code.language {
            Language::Cuda(unit) => Some(code.completed(unit, parts.len() > 1)),
            _ => None,
        });
        let (interface, units) = (Arc::new(interface), units.collect());
        Ok(Module { context: context.clone(), resident, interface, units })
    }
}

impl Part {
    fn new(code: &Code, device: &Device, is_linked: bool) -> Result<Self> {
        let (text, declarations) = match &code.language {
            Language::Binary(_) => {
                return misuse(
                    "a cubin or fatbin is loaded alone, and as it is; use its PTX".into(),
                );
            }
            Language::Ptx(bytes) => (
                template::fill(&ptx::clean(bytes).map_err(load::unreadable)?, &code.defines)?,
                Declarations::default(),
            ),
            Language::Cuda(unit) => {
                let (bytes, declarations) =
                    nvrtc::compile(&code.completed(unit, is_linked), device)?;
                (ptx::clean(&bytes).map_err(load::unreadable)?.into(), declarations)
            }
        };
        let module = ptx::Module::parse(&text).map_err(load::unreadable)?;
        let (target, mut interface) = (module.header.target, Interface::of(&module));
        interface.describe(&declarations);
        let symbols = Symbols::of(&module, &text);
        Ok(Self { text, target, interface, symbols })
    }
}

/// Runs `load` on `images` as a source, once it is known that one of them suits the device.
fn if_suited<T>(
    device: &Device,
    images: &[Image<'_>],
    interface: &Interface,
    load: impl FnOnce(&Source<'_>) -> Result<Option<T>>,
) -> Result<T> {
    let source = Source {
        path: "",
        images,
        max_param_bytes: interface.max_param_bytes(),
        has_variables: true,
    };
    let loaded = if source.candidates(device).is_empty() { None } else { load(&source)? };
    loaded.ok_or_else(|| {
        Error::new(ErrorKind::Unsupported, source.why_absent(device))
            .context("cannot load the code")
    })
}

fn load_parts(
    device: &Device,
    parts: Vec<Part>,
    max_registers: Option<u32>,
) -> Result<(ModuleId, Interface)> {
    Symbols::resolve(parts.iter().map(|part| &part.symbols))?;
    let (mut whole, mut texts) = (Interface::default(), Vec::new());
    for Part { text, target, interface, .. } in parts {
        let image =
            Image { target: &target.to_string(), format: Format::Ptx, bytes: text.as_bytes() };
        if_suited(device, &[image], &interface, |source| {
            load::check_params(device, source.max_param_bytes).map(Some)
        })?;
        whole.merge(interface).map_err(|name| {
            Error::new(
                ErrorKind::InvalidModule,
                format!("two parts define `{name}` differently; rename one"),
            )
        })?;
        texts.push(text);
    }
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    Ok((load::texts(device, &texts, max_registers)?, whole))
}

fn load_binary(device: &Device, bytes: &[u8]) -> Result<(ModuleId, Interface)> {
    let Binary { interface, parts } = Binary::read(bytes).map_err(|reason| {
        Error::new(ErrorKind::InvalidModule, format!("cannot load the code: {reason}"))
    })?;
    let targets: Vec<String> = parts.iter().map(|part| part.target.to_string()).collect();
    let format = |part: &abi::Part| if part.is_native { Format::Native } else { Format::PackedPtx };
    let images: Vec<_> = parts
        .iter()
        .zip(&targets)
        .map(|(part, target)| Image { target, format: format(part), bytes })
        .collect();
    Ok((if_suited(device, &images, &interface, |source| load::best(device, source))?, interface))
}

impl Module {
    /// The kernel of this symbol or C++ name, checked against the parameters `P`.
    ///
    /// `P` is a tuple of types as a declaration has them, such as `(u32, f32, &[f32], &mut [f32])`.
    ///
    /// In CUDA C++, the name may use the source's own enumerators, typedefs and constants. To learn what
    /// those mean, this compiles the source again, unless the name was given to [`Code::instance`].
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidArgument`] if there is no such kernel or a parameter does not match.
    #[doc(alias = "cuModuleGetFunction")]
    pub fn function<P: Parameters>(&self, name: &str) -> Result<Function<P>> {
        let kernel = match self.find(name) {
            Lookup::Found(kernel) => kernel,
            Lookup::Ambiguous(all) => {
                let names: Vec<_> = all.iter().map(|kernel| kernel.full_name()).collect();
                return misuse(format!(
                    "several kernels are named `{name}`; ask for one of {names:?}"
                ));
            }
            Lookup::DeviceFunction | Lookup::Missing => {
                let names: Vec<_> = self.kernel_names().collect();
                return misuse(format!(
                    "the module has no kernel named `{name}`, only {names:?}; a template \
                     needs `Code::instance`"
                ));
            }
        };
        Function::new(&self.resident, kernel, check::parameters(kernel, &P::describe())?)
    }

    fn find(&self, name: &str) -> Lookup<'_> {
        let ask = |unit| {
            let symbol = nvrtc::resolve(unit, name, &self.context.device)?;
            self.interface.has(&symbol).then(|| self.interface.find(&symbol))
        };
        let resolved =
            if self.interface.has(name) { None } else { self.units.iter().find_map(ask) };
        resolved.unwrap_or_else(|| self.interface.find(name))
    }

    /// The `__device__` or `__constant__` variable of this name, checked against `T`.
    #[doc(alias = "cuModuleGetGlobal")]
    pub fn variable<T: DeviceCopy>(&self, name: &str) -> Result<Variable<T>> {
        let absent = || {
            let names: Vec<_> = self.interface.variables.iter().map(abi::Variable::name).collect();
            misuse(format!(
                "the module has no variable named `{name}` on this device, of {names:?}"
            ))
        };
        let Some(variable) = self.interface.variable(name) else { return absent() };
        check::variable(variable, T::LAYOUT, type_name::<T>())?;
        Variable::find(&self.context, &self.resident, &variable.symbol)?.map_or_else(absent, Ok)
    }

    /// Those of its first kernel, whatever its parameters, for `cargo cudarun report`.
    #[doc(hidden)]
    pub fn __resources(&self) -> Result<Resources> {
        let Some(kernel) = self.interface.kernels.first() else {
            return misuse("the module has no kernel".into());
        };
        Function::<()>::new(&self.resident, kernel, Vec::new()).map(|it| it.resources())
    }

    /// The names of its kernels, as C++ writes them.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.interface.kernels.iter().map(abi::Kernel::name)
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Module of {:?} on {}",
            self.kernel_names().collect::<Vec<_>>(),
            self.context.device
        )
    }
}
