//! Vulkan's loader, and the process's one instance. Neither is ever given back.

use std::ffi::{CStr, c_void};
use std::io::Write;
use std::path::PathBuf;
use std::sync::OnceLock;

use ash::{ext, khr, vk};

use super::device::failure;
use crate::backend::driver;
use crate::dylib::{self, OpenFailure};
use crate::env;
use crate::error::{Error, ErrorKind, Result};

/// All that is newer comes from extensions.
pub(super) const VERSION: u32 = vk::API_VERSION_1_2;

const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

const LOADERS: &[&str] = if cfg!(windows) {
    &["vulkan-1.dll"]
} else if cfg!(target_os = "macos") {
    &[
        "libvulkan.1.dylib",
        "/usr/local/lib/libvulkan.1.dylib",
        "/opt/homebrew/lib/libvulkan.1.dylib",
        "libMoltenVK.dylib",
    ]
} else {
    &["libvulkan.so.1", "libvulkan.so"]
};

pub(super) struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    /// The version of Vulkan that the validation layer was made for, if we have turned that on.
    pub layer_version: Option<u32>,
}

impl Instance {
    pub fn get() -> Result<&'static Self> {
        static INSTANCE: OnceLock<Result<Instance>> = OnceLock::new();
        driver::check_not_forked()?;
        INSTANCE.get_or_init(|| Self::new(load()?)).as_ref().map_err(Error::clone)
    }

    fn new(entry: ash::Entry) -> Result<Self> {
        // SAFETY: neither call takes anything.
        let (version, offered) = unsafe {
            (
                entry.try_enumerate_instance_version(),
                entry.enumerate_instance_extension_properties(None),
            )
        };
        if version.ok().flatten().is_none_or(|version| version < VERSION) {
            return Err(no_driver("Vulkan's loader is older than 1.2; update it"));
        }
        let offered =
            offered.map_err(|it| failure("vkEnumerateInstanceExtensionProperties", it))?;
        let (mut extensions, mut layers) = (Vec::new(), Vec::new());
        let application =
            vk::ApplicationInfo::default().engine_name(c"cudarun").api_version(VERSION);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);

        // The loader hides MoltenVK from a program that does not ask for it.
        let portability = khr::portability_enumeration::NAME;
        if offered.iter().any(|it| it.extension_name_as_c_str() == Ok(portability)) {
            extensions.push(portability.as_ptr());
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }

        let layer_version = env::validates_vulkan()?.then(|| find_layer(&entry)).transpose()?;
        let enabled = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&enabled);
        if layer_version.is_some() {
            layers.push(LAYER.as_ptr());
            extensions
                .extend([ext::debug_utils::NAME, ext::validation_features::NAME].map(CStr::as_ptr));
            info = info.push_next(&mut checks);
        }

        let info = info.enabled_extension_names(&extensions).enabled_layer_names(&layers);
        // SAFETY: `info` borrows all that it points to.
        let raw = unsafe { entry.create_instance(&info, None) }.map_err(|status| match status {
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => no_driver(
                "Vulkan's loader found no driver; install your GPU's, or Mesa's software driver",
            ),
            _ => failure("vkCreateInstance", status),
        })?;
        driver::watch_for_fork();
        let instance = Self { entry, raw, layer_version };
        if layer_version.is_some() {
            instance.listen()?;
        }
        Ok(instance)
    }

    fn listen(&self) -> Result<()> {
        use vk::{
            DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type,
        };
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Type::VALIDATION | Type::PERFORMANCE)
            .pfn_user_callback(Some(abort_with_message));
        let utils = ext::debug_utils::Instance::new(&self.entry, &self.raw);
        // SAFETY: the instance has that extension.
        let made = unsafe { utils.create_debug_utils_messenger(&info, None) };
        made.map(drop).map_err(|status| failure("vkCreateDebugUtilsMessengerEXT", status))
    }
}

fn no_driver(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::NoDriver, message)
}

fn load() -> Result<ash::Entry> {
    let usual = || LOADERS.iter().map(PathBuf::from).collect();
    let paths: Vec<_> = env::library("CUDARUN_VULKAN").map_or_else(usual, |path| vec![path]);
    for path in &paths {
        let refuse =
            |why: &str| no_driver(format!("cannot load Vulkan from {}: {why}", path.display()));
        // SAFETY: it is the system's Vulkan loader, or the one that the user has named.
        let library = match unsafe { dylib::open(path) } {
            Ok(library) => Box::leak(Box::new(library)),
            Err(OpenFailure::Absent) => continue,
            Err(OpenFailure::Broken(why)) => return Err(refuse(&why)),
        };
        // SAFETY: that is the function's signature, and the library stays loaded.
        let get_instance_proc_addr = unsafe { dylib::function(library, "vkGetInstanceProcAddr") }
            .ok_or_else(|| refuse("it has no vkGetInstanceProcAddr"))?;
        // SAFETY: as above.
        return Ok(unsafe { ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr }) });
    }
    Err(no_driver(format!(
        "Vulkan's loader, {}, was not found; install it and your GPU's driver, or give its path in CUDARUN_VULKAN",
        paths[0].display()
    )))
}

fn find_layer(entry: &ash::Entry) -> Result<u32> {
    // SAFETY: it takes nothing.
    let layers = unsafe { entry.enumerate_instance_layer_properties() }.unwrap_or_default();
    let layer = layers.iter().find(|layer| layer.layer_name_as_c_str() == Ok(LAYER));
    layer.map(|layer| layer.spec_version).ok_or_else(|| {
        let message = "CUDARUN_VULKAN_VALIDATE is set, and Vulkan's validation layers are not installed; \
                       install them, or unset it";
        Error::new(ErrorKind::NoLibrary, message)
    })
}

/// No error could be relied on to reach anyone: the call may be in a destructor, or on a thread of ours.
unsafe extern "system" fn abort_with_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes a whole structure.
    let message = unsafe { (*data).message_as_c_str() }.unwrap_or_default().to_string_lossy();
    // A test's harness would keep what `eprintln!` writes, and lose it here.
    let _ = writeln!(std::io::stderr(), "cudarun: Vulkan's validation failed: {message}");
    std::process::abort()
}
