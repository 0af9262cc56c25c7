//! The extensions and features that we turn on, and the SPIR-V that they allow.

use std::ffi::CStr;

use ash::{amd, ext, khr, nv, vk};
use spirv::Capability;

use super::matrices::{BFLOAT16, Bfloat16Features};

/// Each is turned on where a device has it. The number is that of the first Vulkan header that has it, if
/// that is recent: an older validation layer would take it for a mistake.
pub(super) const EXTENSIONS: &[(&CStr, u32)] = &[
    (amd::shader_core_properties2::NAME, 0),
    (amd::shader_core_properties::NAME, 0),
    (ext::external_memory_host::NAME, 0),
    (ext::memory_budget::NAME, 0),
    (ext::shader_atomic_float::NAME, 0),
    (ext::subgroup_size_control::NAME, 0),
    (khr::cooperative_matrix::NAME, 255),
    (khr::maintenance4::NAME, 0),
    (khr::portability_subset::NAME, 0),
    (khr::shader_clock::NAME, 0),
    (khr::shader_integer_dot_product::NAME, 0),
    (khr::shader_maximal_reconvergence::NAME, 276),
    (khr::workgroup_memory_explicit_layout::NAME, 0),
    (nv::shader_sm_builtins::NAME, 0),
    (BFLOAT16, 311),
];

/// Something that a shader may declare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Declared {
    Capability(Capability),
    /// One that has no capability of its own.
    Extension(&'static str),
}

pub(super) const MAXIMAL_RECONVERGENCE: &str = "SPV_KHR_maximal_reconvergence";

/// Whether a device allows a declaration, and what to call that in a message.
pub(super) struct Support {
    pub of: Declared,
    pub name: &'static str,
    pub is_there: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Features {
    pub core: vk::PhysicalDeviceFeatures,
    pub v11: vk::PhysicalDeviceVulkan11Features<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    pub size_control: vk::PhysicalDeviceSubgroupSizeControlFeatures<'static>,
    atomic_float: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
    maintenance4: vk::PhysicalDeviceMaintenance4Features<'static>,
    clock: vk::PhysicalDeviceShaderClockFeaturesKHR<'static>,
    dot_product: vk::PhysicalDeviceShaderIntegerDotProductFeatures<'static>,
    reconvergence: vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR<'static>,
    explicit_layout: vk::PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR<'static>,
    matrices: vk::PhysicalDeviceCooperativeMatrixFeaturesKHR<'static>,
    bfloat16: Bfloat16Features,
}

impl Features {
    /// Links the structures that a device with these extensions knows.
    pub fn chain(&mut self, extensions: &[&CStr]) -> vk::PhysicalDeviceFeatures2<'_> {
        let mut chain = vk::PhysicalDeviceFeatures2::default().features(self.core);
        macro_rules! link {
            ($($field:ident $(if $extension:expr)?,)*) => {$(
                self.$field.p_next = std::ptr::null_mut();
                if true $(&& extensions.contains(&$extension))? {
                    chain = chain.push_next(&mut self.$field);
                }
            )*};
        }
        link! {
            v11,
            v12,
            size_control if ext::subgroup_size_control::NAME,
            atomic_float if ext::shader_atomic_float::NAME,
            maintenance4 if khr::maintenance4::NAME,
            clock if khr::shader_clock::NAME,
            dot_product if khr::shader_integer_dot_product::NAME,
            reconvergence if khr::shader_maximal_reconvergence::NAME,
            explicit_layout if khr::workgroup_memory_explicit_layout::NAME,
            matrices if khr::cooperative_matrix::NAME,
            bfloat16 if BFLOAT16,
        }
        chain
    }

    /// The same, less those that no shader of ours uses and that may slow a device down.
    pub fn wanted(mut self) -> Self {
        self.core = vk::PhysicalDeviceFeatures {
            shader_int16: self.core.shader_int16,
            shader_int64: self.core.shader_int64,
            shader_float64: self.core.shader_float64,
            ..Default::default()
        };
        self.matrices.cooperative_matrix_robust_buffer_access = vk::FALSE;
        self.v11.protected_memory = vk::FALSE;
        self.v12.buffer_device_address_capture_replay = vk::FALSE;
        self.v12.buffer_device_address_multi_device = vk::FALSE;
        self
    }

    pub fn lacks_of_baseline(&self) -> Vec<&'static str> {
        let baseline = [
            ("shaderInt64", self.core.shader_int64),
            ("bufferDeviceAddress", self.v12.buffer_device_address),
            ("timelineSemaphore", self.v12.timeline_semaphore),
            ("vulkanMemoryModel", self.v12.vulkan_memory_model),
            ("vulkanMemoryModelDeviceScope", self.v12.vulkan_memory_model_device_scope),
        ];
        baseline.iter().filter(|it| it.1 == vk::FALSE).map(|it| it.0).collect()
    }

    /// No device allows a capability that is not listed here.
    #[rustfmt::skip]
    pub fn support(&self, subgroups: vk::SubgroupFeatureFlags) -> Vec<Support> {
        use Capability as C;
        use vk::SubgroupFeatureFlags as S;
        let Self { core, v11, v12, atomic_float: float, explicit_layout: layout, .. } = self;
        let has = |operations| u32::from(subgroups.contains(operations));
        let dot_product = self.dot_product.shader_integer_dot_product;
        let capabilities = [
            (C::Shader, "shaders", vk::TRUE),
            (C::Int64, "shaderInt64", core.shader_int64),
            (C::PhysicalStorageBufferAddresses, "bufferDeviceAddress", v12.buffer_device_address),
            (C::VulkanMemoryModel, "vulkanMemoryModel", v12.vulkan_memory_model),
            (C::VulkanMemoryModelDeviceScope, "vulkanMemoryModelDeviceScope", v12.vulkan_memory_model_device_scope),
            (C::Float64, "`f64` (shaderFloat64)", core.shader_float64),
            (C::Float16, "`f16` arithmetic (shaderFloat16)", v12.shader_float16),
            (C::Int16, "16-bit integers (shaderInt16)", core.shader_int16),
            (C::Int8, "8-bit integers (shaderInt8)", v12.shader_int8),
            (C::StorageBuffer16BitAccess, "16-bit elements (storageBuffer16BitAccess)", v11.storage_buffer16_bit_access),
            (C::StorageBuffer8BitAccess, "8-bit elements (storageBuffer8BitAccess)", v12.storage_buffer8_bit_access),
            (C::Int64Atomics, "64-bit atomics", v12.shader_buffer_int64_atomics & v12.shader_shared_int64_atomics),
            (C::AtomicFloat32AddEXT, "atomic sums of `f32`", float.shader_buffer_float32_atomic_add & float.shader_shared_float32_atomic_add),
            (C::AtomicFloat64AddEXT, "atomic sums of `f64`", float.shader_buffer_float64_atomic_add & float.shader_shared_float64_atomic_add),
            (C::GroupNonUniform, "subgroups", has(S::BASIC)),
            (C::GroupNonUniformVote, "subgroup votes", has(S::VOTE)),
            (C::GroupNonUniformBallot, "subgroup ballots", has(S::BALLOT)),
            (C::GroupNonUniformArithmetic, "subgroup arithmetic", has(S::ARITHMETIC)),
            (C::GroupNonUniformClustered, "clustered subgroup arithmetic", has(S::CLUSTERED)),
            (C::GroupNonUniformShuffle, "subgroup shuffles", has(S::SHUFFLE)),
            (C::GroupNonUniformShuffleRelative, "relative subgroup shuffles", has(S::SHUFFLE_RELATIVE)),
            (C::DotProduct, "integer dot products", dot_product),
            (C::DotProductInput4x8BitPacked, "integer dot products", dot_product),
            (C::CooperativeMatrixKHR, "cooperative matrices", self.matrices.cooperative_matrix),
            (C::BFloat16TypeKHR, "cooperative matrices of `bf16`", self.bfloat16.has_type),
            (C::BFloat16CooperativeMatrixKHR, "cooperative matrices of `bf16`", self.bfloat16.has_matrices),
            (C::ShaderClockKHR, "a clock in shaders", self.clock.shader_subgroup_clock & self.clock.shader_device_clock),
            (C::WorkgroupMemoryExplicitLayoutKHR, "shared memory with an explicit layout", layout.workgroup_memory_explicit_layout),
            (C::WorkgroupMemoryExplicitLayout8BitAccessKHR, "shared memory with an explicit layout", layout.workgroup_memory_explicit_layout8_bit_access),
            (C::WorkgroupMemoryExplicitLayout16BitAccessKHR, "shared memory with an explicit layout", layout.workgroup_memory_explicit_layout16_bit_access),
        ];
        let extensions = [
            (Declared::Extension(MAXIMAL_RECONVERGENCE), "maximal reconvergence", self.reconvergence.shader_maximal_reconvergence),
        ];
        let all = capabilities.into_iter().map(|(it, name, flag)| (Declared::Capability(it), name, flag));
        all.chain(extensions).map(|(of, name, flag)| Support { of, name, is_there: flag != vk::FALSE }).collect()
    }
}
