//! Launching a kernel that uses tiles: which of its forms runs, with how much memory and with which maps.

#![allow(unsafe_code)]

mod choice;
mod stages;

use std::ffi::c_void;
use std::sync::atomic::Ordering;

use cudarun_ptx::tiles::{Form, MAX_EXTENT, MAX_RANK, TensorMap};
use smallvec::SmallVec;

pub(crate) use choice::{Choice, fastest, without_maps};

use super::{Launch, Plan, shape, value};
use crate::backend::{EncodedMap, MapLayout, driver};
use crate::error::{ErrorKind, Result};
use crate::module::{Kernel, Modules};
use crate::ordering::Claim;

type Maps = SmallVec<[EncodedMap; 4]>;

impl Launch<'_> {
    /// Keeps a kernel with [tiles](crate::tile) from using any form that is faster than `most`. It is for tests
    /// and benchmarks, and other kernels ignore it.
    ///
    /// `CUDARUN_TILES`, set to `plain`, `mma` or `wgmma`, does the same for a whole program, and the lower of the
    /// two holds. A kernel whose `arch` left out the slower forms runs the slowest that it has.
    /// [`Kernel::tile_launches`] tells which form ran.
    pub fn tile_form(self, most: Form) -> Self {
        Self { tile_form: most, ..self }
    }
}

/// Queues a Rust kernel, some instance of which uses tiles.
///
/// # Safety
///
/// As for [`Plan::launch_compiled`]. A Rust kernel's module needs no claim.
pub unsafe fn launch_tiled(
    kernel: &'static Kernel,
    launch: &Launch<'_>,
    values: &mut [*const c_void],
    claims: &mut [Claim<'_>],
) -> Result<()> {
    if !kernel.needs_tile_form(launch) {
        let Some(plan) = Plan::new(kernel, launch)? else { return Ok(()) };
        // SAFETY: the caller's promise.
        return unsafe { plan.launch_compiled(kernel, values, claims) };
    }
    let (own, mut maps) = (&values[..values.len() - 1], Maps::new());
    let Choice { form, launch } = choice::best(kernel, launch, &mut |wanted| {
        // SAFETY: the compiler describes each map's array by its place among these values.
        unsafe { encode(launch.stream.modules(), wanted, own, &mut maps) }
    })?;
    let Some(plan) = Plan::new(&form.kernel, &launch)? else { return Ok(()) };
    let mut values = SmallVec::<[*const c_void; 32]>::from_slice(own);
    values.extend(maps[..form.maps.len()].iter().map(value).chain([std::ptr::null()]));
    // SAFETY: the caller's promise. The maps are the form's, and reach only the arrays that are claimed.
    unsafe { plan.launch_compiled(&form.kernel, &mut values, claims) }?;
    form.launches.fetch_add(1, Ordering::Relaxed);
    Ok(())
}

impl Kernel {
    /// A launch with no threads, or a negative number, ends before any code is needed.
    pub(crate) fn needs_tile_form(&self, launch: &Launch<'_>) -> bool {
        !self.tile_forms.is_empty() && shape::has_threads(&launch.request) == Ok(true)
    }
}

/// Puts each of the `wanted` maps in `maps`, or returns false if one cannot be had.
///
/// # Safety
///
/// `values` lead to a `u64` at each place that `wanted` names.
unsafe fn encode(
    modules: &Modules,
    wanted: &[TensorMap],
    values: &[*const c_void],
    maps: &mut Maps,
) -> Result<bool> {
    maps.clear();
    for map in wanted {
        let (rank, mut words) = (usize::from(map.rank), [0; 2 * MAX_RANK]);
        for (word, value) in words.iter_mut().zip(&values[map.param.into()..][..2 * rank]) {
            // SAFETY: the caller's promise.
            *word = unsafe { value.cast::<u64>().read() };
        }
        let Some(layout) = layout(map, &words[..2 * rank]) else { return Ok(false) };
        match modules.tensor_map(&layout) {
            Ok(encoded) => maps.push(encoded),
            Err(error)
                if error.kind() == ErrorKind::Unsupported || driver::is_invalid_value(&error) =>
            {
                return Ok(false);
            }
            Err(error) => return Err(error),
        }
    }
    Ok(true)
}

/// `array` is its address, its sizes and its strides.
fn layout(map: &TensorMap, array: &[u64]) -> Option<MapLayout> {
    let (sizes, strides) = array[1..].split_at(map.rank.into());
    let mut layout = MapLayout::of_array(array[0], map.element_bytes, sizes, strides).ok()?;
    layout.window[0] = (map.row_bytes / map.element_bytes).into();
    layout.window[1] = map.rows.into();
    layout.swizzle = MapLayout::swizzle_over(map.row_bytes);
    sizes.iter().all(|&size| size <= MAX_EXTENT).then_some(layout)
}
