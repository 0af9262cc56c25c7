//! Gives barriers, collectives, spin loops and zeroed shared memory the meaning that they have on CUDA.
//!
//! There, nothing waits for a thread that has ended, and each thread makes progress by itself. Vulkan wants all of a
//! workgroup at each barrier, and promises no progress. So a kernel gets the cheapest of three forms that is right for it.
//!
//! | Form | Is | Serves |
//! |---|---|---|
//! | [direct] | the kernel's own control flow | a device that does as CUDA does, or a block that is always whole |
//! | [masked](masking) | one pass, with the threads that are elsewhere masked off | any kernel that is right in [lockstep](Lockstep) |
//! | repeated | such passes, until all threads have ended | any kernel |
//!
//! The writer is left with `Barrier`, and in the native profile with the rows that subgroups have.

mod analysis;
mod code;
mod direct;
mod exchange;
mod grid;
mod masking;
mod meeting;
mod rolling;
mod settling;
mod zeroing;

use std::mem;

use analysis::{Lockstep, spin_loops};
use code::Code;
use exchange::Exchange;
use grid::Grid;
use masking::Plan;
use meeting::{is_meeting, polls};
use settling::Settler;

use super::Profile;
use crate::rust::analysis::{Defs, PointsTo, Uniformity, Zeroing};
use crate::rust::ir::{Call, Convergence, Function, Intrinsic, Kind, Op, Storage};
use crate::rust::limits;
use crate::rust::passes::{self, builder::edit};

/// A function that the writer can take for one profile.
pub struct Arranged {
    /// If it `syncs_grid`, its last parameter is the [barrier's word](cudarun_ptx::spirv::header::GRID_BARRIER).
    pub function: Function,
    /// These four are as in [`cudarun_ptx::spirv::Traits`].
    pub has_native_warps: bool,
    pub ends_before_barriers: bool,
    pub syncs_grid: bool,
    pub extra_shared_bytes: u32,
}

/// The threads that go through a masked kernel together.
#[derive(Clone, Copy, PartialEq)]
enum Group {
    /// It needs a device whose warps make progress by themselves, and whose barriers wait for no warp that has ended.
    Warp,
    Block,
}

#[derive(Clone, Copy)]
struct Form {
    group: Group,
    /// Whether a thread can be left behind for a later pass.
    repeats: bool,
    /// Whether only spin loops need that, so that what comes before the first of them takes one pass.
    only_spins: bool,
}

impl Form {
    /// `None` is the direct form.
    fn of(function: &Function, profile: Profile, lockstep: Lockstep, spins: bool) -> Option<Self> {
        let (group, is_direct) = match profile {
            // Some thread must be left to tell the grid that its block has ended.
            _ if function.syncs_grid() => (Group::Block, false),
            Profile::Native => (Group::Warp, !lockstep.parts_at_barrier),
            Profile::Portable => {
                (Group::Block, !lockstep.ends_before_barriers && !has_warp_calls(function))
            }
        };
        let starves = if group == Group::Warp { lockstep.starves_lanes } else { spins };
        let repeats = lockstep.misses_threads || starves;
        (repeats || !is_direct).then_some(Self {
            group,
            repeats,
            only_spins: !lockstep.misses_threads,
        })
    }
}

pub fn arrange(mut function: Function, profile: Profile) -> Arranged {
    drop_companies(&mut function);
    let (syncs_grid, is_native) = (function.syncs_grid(), profile == Profile::Native);
    let (mut relies_on_warps, mut ends_before_barriers) = (false, false);
    let declared = function.objects.len();
    if !function.zeroed.is_empty() || function.body.has(|kind| is_meeting(kind) || polls(kind)) {
        let (defs, points_to) = (Defs::of(&function), PointsTo::of(&function));
        let uniformity = Uniformity::of(&function, &defs, &points_to);
        let zeroing = Zeroing::of(&function, &points_to, &uniformity);
        let spins = spin_loops(&function, &points_to);
        let lockstep = Lockstep::of(&function, (&defs, &points_to, &uniformity), &spins);
        let form = Form::of(&function, profile, lockstep, !spins.is_empty());
        let group = form.map_or(Group::Warp, |form| form.group);
        relies_on_warps = is_native && !spins.is_empty();
        ends_before_barriers = group == Group::Warp && lockstep.ends_before_barriers;

        if !is_native {
            rolling::run(&mut function);
        }
        let plan = form.map(|form| Plan::new(&function, defs, form, &spins));
        let grid = syncs_grid.then(|| Grid::new(&mut function));
        let settler = Settler { exchange: Exchange::new(is_native), group, grid };
        rewrite(&mut function, plan, settler, &zeroing);
    }
    let added = limits::declared(&function).into_iter().filter(|it| it.0 >= declared);
    let added = added.filter(|it| it.1.storage == Storage::Shared).map(|it| it.1.size as u32);
    Arranged {
        has_native_warps: relies_on_warps || has_warp_calls(&function),
        ends_before_barriers,
        syncs_grid,
        extra_shared_bytes: added.sum(),
        function,
    }
}

fn rewrite(function: &mut Function, plan: Option<Plan>, mut settler: Settler, zeroing: &Zeroing) {
    let is_masked = plan.is_some();
    edit(function, Defs::default(), |builder, body| {
        let code = &mut Code::new(builder);
        let start = code.open();
        match plan {
            Some(plan) => plan.mask(code, &mut settler, &mem::take(body)),
            None => {
                direct::lower(code, &mut settler, body);
                code.nodes.append(&mut body.nodes);
            }
        }
        // Only now is it known what the kernel needs at its start.
        let mut rest = code.close(start, mem::take(&mut body.end));
        code.start_counters();
        zeroing::zero_shared(code, zeroing);
        code.nodes.append(&mut rest.nodes);
        (body.nodes, body.end) = (mem::take(&mut code.nodes), rest.end);
    });
    function.zeroed.clear();
    passes::promote_variables(function, is_masked);
}

fn has_warp_calls(function: &Function) -> bool {
    function
        .body
        .has(|kind| matches!(kind.effects().convergence, Convergence::Warp | Convergence::Intact))
}

/// A part of a warp that has not been given the whole warp for company by now waits for its own lanes.
fn drop_companies(function: &mut Function) {
    function.body.regions_mut(&mut |region| {
        for node in &mut region.nodes {
            if let Some(Call { results, operands, .. }) = node.kind.call_of(Intrinsic::Company) {
                node.kind = Kind::Let(results[0], Op::copy(operands[0]));
            }
        }
    });
}
