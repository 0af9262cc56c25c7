//! Launches PTX that is only known at run time, by the steps that a generated launcher takes. So one
//! text serves any device, and the arguments reach the backend unchecked.

use std::ffi::c_void;

use cudarun::__private::{
    BlockRule, Format, Image, Layout, Param, Plan, Shaders, Source, Spec, value,
};
use cudarun::{DeviceCopy, Launch, Result};
use cudarun_ptx::spirv::Shader;
use cudarun_ptxgen::rust::spirv::Module;

/// A kernel's argument: a number, or a `DevicePtr`.
pub trait Argument {
    fn layout(&self) -> &'static Layout;
    fn pointer(&self) -> *const c_void;
}

impl<T: DeviceCopy> Argument for T {
    fn layout(&self) -> &'static Layout {
        T::LAYOUT
    }

    fn pointer(&self) -> *const c_void {
        value(self)
    }
}

/// A module's text, which is leaked, as is a little for each launch.
#[derive(Clone, Copy)]
pub struct Ptx(&'static Source<'static>, Option<&'static Shaders>);

impl Ptx {
    pub fn new(text: impl Into<Vec<u8>>) -> Self {
        let images =
            vec![Image { target: "sm_70", format: Format::Ptx, bytes: text.into().leak() }].leak();
        Self(
            Box::leak(Box::new(Source {
                path: "a test",
                images,
                max_param_bytes: 0,
                has_variables: false,
            })),
            None,
        )
    }

    /// With these, its one kernel runs on Vulkan too.
    pub fn with_shaders(self, modules: &[Module]) -> Self {
        let shader = |module: &Module| Shader {
            code: module
                .words
                .iter()
                .flat_map(|word| word.to_le_bytes())
                .collect::<Vec<_>>()
                .leak(),
            tables: module.tables.clone().leak(),
            traits: module.traits,
        };
        let all = modules.iter().map(shader).collect::<Vec<_>>().leak();
        Self(
            self.0,
            Some(Box::leak(Box::new(Shaders { all, absence: "", handed: &[], sites: &[] }))),
        )
    }

    /// # Safety
    ///
    /// On a real GPU, the kernel must take these arguments and stay inside their buffers.
    pub unsafe fn launch(
        self,
        symbol: &str,
        launch: Launch<'_>,
        arguments: &[&dyn Argument],
    ) -> Result<()> {
        let param = |argument: &&dyn Argument| {
            Param::new("an argument", argument.layout(), false, 1, false)
        };
        let symbol = symbol.to_owned().leak();
        let params = arguments.iter().map(param).collect::<Vec<_>>().leak();
        let block = BlockRule { exact: None, max_threads: None, required: [0; 3], cluster: None };
        let kernel =
            Spec::new(symbol, params, block, true).into_kernel(module_path!(), symbol, self.0);
        let kernel = match self.1 {
            Some(shaders) => kernel.with_shaders(shaders),
            None => kernel,
        };
        let values: Vec<_> = arguments.iter().map(|argument| argument.pointer()).collect();
        // SAFETY: the values are those of the parameters, and the caller vouches for the rest.
        Plan::new(&kernel, &launch)?.map_or(Ok(()), |plan| unsafe { plan.launch(&values, &mut []) })
    }
}
