//! A kernel's shaders, and which of them a launch gets.

use cudarun_ptx::spirv::{Shader, Traits};
use spirv::{Capability, Op};

use super::Vulkan;
use super::features::{Declared, MAXIMAL_RECONVERGENCE};
use super::physical::Physical;
use super::pipelines::{Pipelines, Size};
use crate::backend::{FunctionId, ModuleId, Resources, Shaders};
use crate::error::{Error, ErrorKind, Result};

pub(super) const WARP: u32 = 32;
/// Mesa's software driver gives wrong results for branches that nest much more deeply.
const LAVAPIPE_DEPTH: u32 = 72;
/// The words before a module's first instruction.
pub(super) const HEADER_WORDS: usize = 5;

pub(super) struct Kernel {
    /// Those that the device can run, with the best first. There is at least one.
    pub shaders: Vec<Pipelines>,
    pub handed: Vec<u64>,
}

impl Kernel {
    /// The first shader that has room for such a block, and the size of its pipeline.
    pub fn choose(
        &self,
        physical: &Physical,
        block: [u32; 3],
        shared_bytes: u32,
    ) -> Option<(&Pipelines, Size)> {
        self.shaders
            .iter()
            .find_map(|it| Some((it, fit(&it.shader.traits, physical, block, shared_bytes)?)))
    }

    /// The error for a block that no shader has room for.
    #[cold]
    pub fn refuse(&self, physical: &Physical, threads: u32, shared_bytes: u32) -> Error {
        let needs = self.shaders.iter().map(|it| fixed_bytes(&it.shader.traits));
        let needs = needs.min().unwrap_or(0) + u64::from(shared_bytes);
        let message = format!(
            "on Vulkan a block of {threads} threads needs {needs} bytes of shared memory, and this device \
             allows {} bytes and {} threads; use less shared memory, or smaller blocks",
            physical.limits.max_compute_shared_memory_size,
            physical.max_block_threads(),
        );
        Error::new(ErrorKind::Unsupported, message)
    }

    pub fn resources(&self, physical: &Physical) -> Resources {
        let most = physical.max_block_threads();
        let fits = |&threads: &u32| self.choose(physical, [threads, 1, 1], 0).is_some();
        Resources {
            // If none fits, the launch says why.
            max_block_threads: (1..=most / WARP)
                .rev()
                .map(|warps| warps * WARP)
                .find(fits)
                .unwrap_or(most),
            static_shared_bytes: match self.shaders[0].shader.traits {
                Traits { scratch_offset: Some(_), scratch_bytes, .. } => scratch_bytes,
                Traits { static_shared_bytes, .. } => static_shared_bytes,
            },
            registers: 0,
            local_bytes: 0,
        }
    }
}

/// A workgroup's shared memory, before any that a launch adds.
pub(super) fn fixed_bytes(traits: &Traits) -> u64 {
    u64::from(traits.static_shared_bytes) + u64::from(traits.extra_shared_bytes)
}

/// What the device has left for dynamic shared memory.
fn room(traits: &Traits, physical: &Physical) -> Option<u32> {
    let limit = u64::from(physical.limits.max_compute_shared_memory_size);
    Some(limit.checked_sub(fixed_bytes(traits))? as u32 / 16 * 16)
}

fn fit(traits: &Traits, physical: &Physical, block: [u32; 3], shared_bytes: u32) -> Option<Size> {
    let (mut invocations, mut most) = (block.iter().product::<u32>(), physical.max_block_threads());
    if traits.has_native_warps {
        invocations = invocations.next_multiple_of(WARP);
        most = most.min(
            physical.properties.size_control.max_compute_workgroup_subgroups.saturating_mul(WARP),
        );
    }
    let left = room(traits, physical)?;
    let shared_bytes = if traits.has_dynamic_shared { shared_bytes } else { 0 };
    if invocations > most || shared_bytes > left {
        return None;
    }
    // Sizes that are close share a pipeline, which wastes less than an eighth.
    let step = (shared_bytes.next_power_of_two() / 16).max(256);
    let shared_room = shared_bytes.next_multiple_of(step).max(16).min(left);
    // No array may be empty, so a shader with no shared memory of its own has room for 16 bytes anyway.
    let spare = if fixed_bytes(traits) == 0 { 16 } else { 0 };
    Some(Size { block, invocations, shared_room: shared_room - spare })
}

pub(super) fn words(shader: &Shader<'_>) -> Vec<u32> {
    shader.code.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

fn declarations(shader: &Shader<'_>) -> Vec<Declared> {
    let (words, mut all) = (words(shader), Vec::new());
    let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
    // Capabilities and extensions come before all else.
    while let Some((instruction, after)) =
        rest.first().and_then(|first| rest.split_at_checked((first >> 16) as usize))
    {
        let [first, operands @ ..] = instruction else { break };
        match (Op::from_u32(first & 0xffff), operands) {
            (Some(Op::Capability), &[number]) => {
                all.extend(Capability::from_u32(number).map(Declared::Capability));
            }
            (Some(Op::Extension), name) => {
                let name =
                    name.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0);
                if name.eq(MAXIMAL_RECONVERGENCE.bytes()) {
                    all.push(Declared::Extension(MAXIMAL_RECONVERGENCE));
                }
            }
            _ => break,
        }
        rest = after;
    }
    all
}

/// What a device lacks to run a shader.
fn lacks(physical: &Physical, shader: &Shader<'_>) -> Vec<String> {
    let mut lacks = Vec::new();
    let need = |declared| match physical.support.iter().find(|it| it.of == declared) {
        Some(support) => lacks.extend((!support.is_there).then(|| support.name.to_owned())),
        None => lacks.push(format!("{declared:?}")),
    };
    declarations(shader).into_iter().for_each(need);
    if shader.traits.has_native_warps && !physical.has_warps {
        lacks.push("subgroups of 32".into());
    }
    if shader.traits.ends_before_barriers && !physical.lets_invocations_end {
        lacks.push("barriers that leave out the threads that have ended".into());
    }
    if physical.is_lavapipe() && shader.traits.depth > LAVAPIPE_DEPTH {
        lacks.push(format!("branches nested more than {LAVAPIPE_DEPTH} deep"));
    }
    lacks
}

impl Shaders for Vulkan {
    fn load_shaders(
        &self,
        shaders: &'static [Shader<'static>],
        handed: &[u64],
    ) -> Result<ModuleId> {
        let physical = &self.device.physical;
        let mut usable = Vec::new();
        for shader in shaders.iter().filter(|shader| lacks(physical, shader).is_empty()) {
            if self.suits_products(&declarations(shader))? {
                usable.push(Pipelines::new(&self.device, shader));
            }
        }
        if usable.is_empty() {
            // The last asks for the least.
            let lacks =
                shaders.last().map(|it| lacks(physical, it)).unwrap_or_default().join(" and ");
            let message = format!(
                "it needs {lacks}, which {} lacks on Vulkan; do without that, or use another device",
                physical.description.name
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        Ok(ModuleId(self.kernels.add(Kernel { shaders: usable, handed: handed.to_vec() })))
    }

    fn shared_room(&self, function: FunctionId) -> u32 {
        let traits = &self.kernels.get(function.0).shaders[0].shader.traits;
        let room = room(traits, &self.device.physical);
        room.filter(|_| traits.has_dynamic_shared).unwrap_or(0)
    }

    fn cuts_loops(&self) -> bool {
        self.device.physical.is_lavapipe()
    }

    fn concurrent_blocks(&self) -> u32 {
        self.device.physical.concurrent_blocks()
    }
}
