//! Has a device's floats mean what ours do.
//!
//! A device says little of how exact it is, so it is [tried](trials) when it is first opened. Each shader then asks for the
//! strictest modes that the device has, and calls routines in place of the instructions that are still wrong.

mod probe;
mod trials;

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use ash::vk::{self, ShaderFloatControlsIndependence as Independence};
use cudarun_ptx::spirv::quirk;
use spirv::{Capability, ExecutionMode, FunctionControl, Op};

use super::device::Device;
use super::kernel::HEADER_WORDS;
use super::queue::Queue;
use crate::error::{Error, ErrorKind, Result};
use crate::{env, lock};

/// Each copy of the careful `mul_add` takes NVIDIA's driver about 15 ms to compile. A real call makes every branch of a
/// shader a little slower.
const MOST_INLINED: usize = 64;

#[derive(Clone)]
pub(super) struct Floats {
    /// The device's [quirks](quirk) about floats.
    pub quirks: u32,
    /// Each with the width of the floats that it is for.
    modes: Vec<(Capability, ExecutionMode, u32)>,
    /// The widths whose sums and products are wrong in a way that no routine mends.
    unsound: Vec<u32>,
}

impl Floats {
    /// Its shaders also make up for the `assumed` quirks, in place of asking for the modes that cure them.
    pub fn of(device: &Arc<Device>, queue: &Queue, assumed: u32) -> Result<Self> {
        type Key = (vk::PhysicalDevice, u32);
        static KNOWN: Mutex<Vec<(Key, Floats)>> = Mutex::new(Vec::new());
        let forced = env::forced_quirks()? | assumed;
        let (key, mut known) = ((device.physical.raw, forced), lock(&KNOWN));
        if let Some((_, floats)) = known.iter().find(|it| it.0 == key) {
            return Ok(floats.clone());
        }
        let modes = modes(&device.physical.properties.v12, forced);
        let mut floats = Self { quirks: 0, modes, unsound: Vec::new() };
        for trial in probe::failures(device, queue, &floats)? {
            floats.quirks |= trial.quirks;
            floats.unsound.extend((trial.quirks == 0).then_some(trial.width));
        }
        // What stands in for that keeps subnormals too.
        if floats.quirks & quirk::UNFUSED_F32 != 0 {
            floats.quirks &= !quirk::FLUSHING_FMA;
        }
        if floats.quirks & (quirk::UNFUSED_F32 | quirk::LOOSE_DIV_F32) == 0 {
            floats.quirks |= quirk::SLOW_RECIPROCAL;
        }
        floats.quirks |= forced;
        known.push((key, floats.clone()));
        Ok(floats)
    }

    /// The module as this device is to get it.
    pub fn adapt(&self, words: &[u32]) -> Result<Vec<u32>> {
        let widths: Vec<_> = instructions(words).filter(|it| is(it, Op::TypeFloat)).collect();
        if let Some(width) =
            self.unsound.iter().find(|&&width| widths.iter().any(|it| it[2] == width))
        {
            let message = format!(
                "this Vulkan device does not add and multiply `f{width}` as IEEE 754 says; use another device"
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        if widths.is_empty() {
            return Ok(words.to_vec());
        }
        let replaced: HashSet<_> =
            self.marked(words).filter_map(|(it, to)| to.map(|_| it[2])).collect();
        let marks = instructions(words).filter(|it| is(it, Op::Line));
        let careful = marks.filter(|it| it[2] & self.quirks == quirk::FLUSHING_FMA);
        let out_of_line = careful.map(|it| it[3]).nth(MOST_INLINED);
        let mut adapted = words[..HEADER_WORDS].to_vec();
        let mut capabilities: Vec<_> = self.modes.iter().map(|mode| mode.0).collect();
        capabilities.dedup();
        capabilities.into_iter().for_each(|it| put(&mut adapted, Op::Capability, &[it as u32]));
        for (instruction, stand_in) in self.marked(words) {
            if let Some(function) = stand_in {
                let skipped = usize::from(is(instruction, Op::FunctionCall))
                    + 2 * usize::from(is(instruction, Op::ExtInst));
                let call = [&instruction[1..3], &[function], &instruction[3 + skipped..]];
                put(&mut adapted, Op::FunctionCall, &call.concat());
            } else if is(instruction, Op::Function) && out_of_line == Some(instruction[2]) {
                let control = FunctionControl::DONT_INLINE.bits();
                put(
                    &mut adapted,
                    Op::Function,
                    &[instruction[1], instruction[2], control, instruction[4]],
                );
            } else if !(is(instruction, Op::Decorate) && replaced.contains(&instruction[1])) {
                adapted.extend(instruction);
            }
            if is(instruction, Op::EntryPoint) {
                for &(_, mode, width) in &self.modes {
                    put(&mut adapted, Op::ExecutionMode, &[instruction[2], mode as u32, width]);
                }
            }
        }
        Ok(adapted)
    }

    /// Each instruction but the marks, with the function that is to stand in for it.
    fn marked<'w>(&self, words: &'w [u32]) -> impl Iterator<Item = (&'w [u32], Option<u32>)> {
        let (quirks, mut stand_in) = (self.quirks, None);
        instructions(words).filter_map(move |instruction| {
            if !is(instruction, Op::Line) {
                return Some((instruction, stand_in.take()));
            }
            stand_in = stand_in.or((instruction[2] & quirks != 0).then_some(instruction[3]));
            None
        })
    }
}

pub(super) fn instructions(words: &[u32]) -> impl Iterator<Item = &[u32]> {
    let mut rest = words.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || rest.split_off(..(*rest.first()? >> 16).max(1) as usize))
}

pub(super) fn is(instruction: &[u32], op: Op) -> bool {
    instruction[0] & 0xffff == op as u32
}

pub(super) fn put(words: &mut Vec<u32>, op: Op, operands: &[u32]) {
    words.push((operands.len() as u32 + 1) << 16 | op as u32);
    words.extend(operands);
}

/// Those for `f16` count though no shader has that type: on NVIDIA's driver, keeping its subnormals keeps those of `f32`.
/// A quirk that is forced goes without the mode that would cure it, so that it may be real.
fn modes(
    device: &vk::PhysicalDeviceVulkan12Properties<'_>,
    forced: u32,
) -> Vec<(Capability, ExecutionMode, u32)> {
    let specials = [
        device.shader_signed_zero_inf_nan_preserve_float16,
        device.shader_signed_zero_inf_nan_preserve_float32,
        device.shader_signed_zero_inf_nan_preserve_float64,
    ];
    let subnormals = [
        device.shader_denorm_preserve_float16,
        device.shader_denorm_preserve_float32,
        device.shader_denorm_preserve_float64,
    ];
    let nearest = [
        device.shader_rounding_mode_rte_float16,
        device.shader_rounding_mode_rte_float32,
        device.shader_rounding_mode_rte_float64,
    ];
    let kinds = [
        (Capability::SignedZeroInfNanPreserve, ExecutionMode::SignedZeroInfNanPreserve, 0),
        (Capability::DenormPreserve, ExecutionMode::DenormPreserve, quirk::FLUSHES_F32),
        (Capability::RoundingModeRTE, ExecutionMode::RoundingModeRTE, quirk::LOOSE_DIV_F32),
    ];
    let widths = [
        allowed(specials, Independence::ALL),
        allowed(subnormals, device.denorm_behavior_independence),
        allowed(nearest, device.rounding_mode_independence),
    ];
    let kept = kinds.into_iter().zip(widths).filter(|((.., cured), _)| forced & cured == 0);
    kept.flat_map(|((capability, mode, _), widths)| widths.map(move |it| (capability, mode, it)))
        .collect()
}

/// The widths that can have a mode, given which the device has it for, and which must all have it or not.
fn allowed(has: [vk::Bool32; 3], independence: Independence) -> impl Iterator<Item = u32> {
    let [half, single, double] = has.map(|it| it != vk::FALSE);
    let may = match independence {
        Independence::ALL => [half, single, double],
        Independence::TYPE_32_ONLY => [half && double, single, half && double],
        _ => [half && single && double; 3],
    };
    [16, 32, 64].into_iter().zip(may).filter_map(|(width, may)| may.then_some(width))
}
