use std::fmt;
use std::path::Path;

use cudarun_ptxgen::cpp::{Instance, Source, Unit};

use super::template::{Spelling, Value};

/// What a [`Module`](super::Module) is made from: PTX, CUDA C++, or a cubin or fatbin.
///
/// ```
/// use cudarun::jit::Code;
/// use cudarun::Gpu;
///
/// let gpu = Gpu::auto()?;
/// let code = Code::ptx(
///     ".version 7.4
///      .target sm_70
///      .address_size 64
///      .visible .entry answer(.param .u64 out) {
///          .reg .b64 %rd;
///          ld.param.u64 %rd, [out];
///          st.global.u32 [%rd], ${ANSWER};
///          ret;
///      }",
/// );
/// let module = gpu.load(&code.define("ANSWER", 42))?;
/// let answer = module.function::<(&mut [u32],)>("answer")?;
///
/// let mut out = gpu.zeros(1)?;
/// // SAFETY: the kernel writes one element.
/// unsafe { answer.launch(gpu.grid(1, 1), &mut out)? };
/// assert_eq!(out.to_vec()?, [42]);
/// # Ok::<_, cudarun::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Code {
    pub(super) language: Language,
    pub(super) defines: Vec<(String, Spelling)>,
    pub(super) max_registers: Option<u32>,
    /// The first option given that only CUDA C++ takes.
    pub(super) misplaced: Option<&'static str>,
}

#[derive(Clone)]
pub(super) enum Language {
    Ptx(Vec<u8>),
    Cuda(Box<Unit>),
    Binary(Vec<u8>),
}

impl Code {
    fn new(language: Language) -> Self {
        Self { language, defines: Vec::new(), max_registers: None, misplaced: None }
    }

    /// PTX text. Each `${NAME}` in it is replaced by the value that [`Code::define`] gives it.
    pub fn ptx(text: impl AsRef<[u8]>) -> Self {
        Self::new(Language::Ptx(text.as_ref().into()))
    }

    /// CUDA C++, which NVRTC compiles for the device that loads it. NVRTC is found at that time, in a
    /// toolkit or in a pip or conda environment.
    pub fn cuda(source: impl Into<String>) -> Self {
        Self::new(Language::Cuda(Box::new(Unit::new(
            Default::default(),
            Source::Text(source.into()),
        ))))
    }

    /// A cubin or a fatbin.
    ///
    /// # Safety
    ///
    /// It must be as NVIDIA's tools wrote it. cudarun checks its outline, and the driver trusts the rest.
    #[allow(unsafe_code)]
    pub unsafe fn binary(image: impl Into<Vec<u8>>) -> Self {
        Self::new(Language::Binary(image.into()))
    }

    /// Gives `name` a value: for `${name}` in PTX, or as a `#define` in CUDA C++. A later value for the
    /// same name replaces it.
    pub fn define(mut self, name: &str, value: impl Value) -> Self {
        self.defines.retain(|(known, _)| known != name);
        self.defines.push((name.into(), value.spelling()));
        self
    }

    /// Gives each thread at most so many registers, from 16 to 255, so that more threads run at once. What does not fit
    /// goes to local memory. The assembler may need a few more than 16.
    ///
    /// A kernel with launch bounds or a `.maxnreg` keeps to those instead. In a link, the lowest limit holds for all
    /// the parts. The emulator has no registers to limit.
    #[doc(alias = "maxrregcount", alias = "CU_JIT_MAX_REGISTERS")]
    pub fn max_registers(self, registers: u32) -> Self {
        Self { max_registers: Some(registers), ..self }
    }

    /// Instantiates a kernel template of CUDA C++, such as `ns::scale<real, 4>` or `go<Mode::Fast>`.
    pub fn instance(self, name: &str) -> Self {
        self.for_cuda("instance", |unit| {
            unit.instances.push(Instance { name: name.into(), asked_at: None })
        })
    }

    /// Adds a folder for CUDA C++'s `#include`s.
    pub fn include(self, folder: impl AsRef<Path>) -> Self {
        self.for_cuda("include", |unit| {
            unit.includes.push(folder.as_ref().to_string_lossy().into())
        })
    }

    /// Adds a header that CUDA C++ can include by `name`, and that is in no file.
    pub fn header(self, name: &str, text: impl Into<String>) -> Self {
        self.for_cuda("header", |unit| unit.headers.push((name.into(), text.into())))
    }

    /// Passes one option to NVRTC, such as `--use_fast_math`.
    pub fn flag(self, flag: &str) -> Self {
        self.for_cuda("flag", |unit| unit.flags.push(flag.into()))
    }

    /// This code's `unit`, with all that NVRTC is to be told.
    pub(super) fn completed(&self, unit: &Unit, is_linked: bool) -> Unit {
        let defines = self.defines.iter().map(|(name, value)| (name.clone(), value.cpp.clone()));
        let mut unit = Unit { defines: defines.collect(), ..unit.clone() };
        unit.flags.extend(is_linked.then(|| "-rdc=true".into()));
        unit
    }

    fn for_cuda(mut self, option: &'static str, apply: impl FnOnce(&mut Unit)) -> Self {
        match &mut self.language {
            Language::Cuda(unit) => apply(unit),
            _ => _ = self.misplaced.get_or_insert(option),
        }
        self
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let language = match self.language {
            Language::Ptx(_) => "PTX",
            Language::Cuda(_) => "CUDA C++",
            Language::Binary(_) => "a cubin or fatbin",
        };
        write!(f, "{language} ")?;
        f.debug_map().entries(self.defines.iter().map(|(name, value)| (name, &value.cpp))).finish()
    }
}
