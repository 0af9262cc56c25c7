//! Whether a device's cooperative matrices suit our shaders, which take [a layout](cudarun_ptx::spirv::matrices) for
//! granted. Only a product with known factors can tell.

mod probe;

use std::ffi::{CStr, c_void};
use std::sync::OnceLock;

use ash::{khr, vk};
use cudarun_ptx::spirv::Traits;
use cudarun_ptx::spirv::matrices::{Factors, SIDE};
use spirv::Capability;

use super::Vulkan;
use super::features::Declared;
use crate::error::Result;

/// `ash` does not have this extension yet.
pub(super) const BFLOAT16: &CStr = c"VK_KHR_shader_bfloat16";
const BFLOAT16_NUMBER: i32 = 1_000_141_000;

/// `VkPhysicalDeviceShaderBfloat16FeaturesKHR`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Bfloat16Features {
    s_type: vk::StructureType,
    pub p_next: *mut c_void,
    pub has_type: vk::Bool32,
    has_dot_product: vk::Bool32,
    pub has_matrices: vk::Bool32,
}

// SAFETY: it has the layout of that structure, which extends this one.
unsafe impl vk::ExtendsPhysicalDeviceFeatures2 for Bfloat16Features {}
// SAFETY: its pointer is followed only by the call that it was linked for.
unsafe impl Send for Bfloat16Features {}
// SAFETY: the same.
unsafe impl Sync for Bfloat16Features {}

impl Default for Bfloat16Features {
    fn default() -> Self {
        let (s_type, p_next) = (vk::StructureType::from_raw(BFLOAT16_NUMBER), std::ptr::null_mut());
        Self { s_type, p_next, has_type: 0, has_dot_product: 0, has_matrices: 0 }
    }
}

const ALL: [Factors; 3] = [Factors::F16, Factors::Bf16, Factors::I8];

/// For each kind of factors that has been tried, its bits of `MATRIX_ORDERS`, or `None` if it is of no use.
#[derive(Default)]
pub(super) struct Matrices([OnceLock<Option<u32>>; 3]);

impl Matrices {
    pub fn orders(&self) -> u32 {
        self.0.iter().filter_map(|it| *it.get()?).sum()
    }
}

/// What a shader declares if it has such factors.
fn capability(factors: Factors) -> Capability {
    match factors {
        Factors::F16 => Capability::Float16,
        Factors::Bf16 => Capability::BFloat16TypeKHR,
        Factors::I8 => Capability::Int8,
    }
}

impl Vulkan {
    /// Whether the products of a shader are right here. The device has all that it `declares`.
    pub(super) fn suits_products(&self, declares: &[Declared]) -> Result<bool> {
        let has = |capability| declares.contains(&Declared::Capability(capability));
        let used = |&it: &Factors| has(Capability::CooperativeMatrixKHR) && has(capability(it));
        for factors in ALL.into_iter().filter(used) {
            let known = &self.matrices.0[factors as usize];
            if known.get().is_none() {
                let orders = if self.offers(factors)? { self.find_orders(factors)? } else { None };
                known.get_or_init(|| orders);
            }
            if known.get() == Some(&None) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn offers(&self, factors: Factors) -> Result<bool> {
        use vk::ComponentTypeKHR as Type;
        let physical = &self.device.physical;
        let calls = khr::cooperative_matrix::Instance::new(
            &physical.instance.entry,
            &physical.instance.raw,
        );
        // SAFETY: the device has that extension.
        let all = unsafe { calls.get_physical_device_cooperative_matrix_properties(physical.raw) };
        let (element, sum) = match factors {
            Factors::F16 => (Type::FLOAT16, Type::FLOAT32),
            Factors::Bf16 => (Type::from_raw(BFLOAT16_NUMBER), Type::FLOAT32),
            Factors::I8 => (Type::SINT8, Type::SINT32),
        };
        let all = self.device.check("vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR", all)?;
        Ok(all.iter().any(|it| {
            [it.m_size, it.n_size, it.k_size] == [SIDE, SIDE, factors.depth()]
                && [it.a_type, it.b_type, it.c_type, it.result_type] == [element, element, sum, sum]
                && (it.scope, it.saturating_accumulation) == (vk::ScopeKHR::SUBGROUP, vk::FALSE)
        }))
    }

    fn find_orders(&self, factors: Factors) -> Result<Option<u32>> {
        let mut lanes = probe::operands(factors);
        let traits = Traits { has_native_warps: true, ..Traits::default() };
        self.queues[0].run_once(&probe::shader(factors), &traits, 1, &mut lanes)?;
        Ok(probe::orders(factors, &lanes))
    }
}
