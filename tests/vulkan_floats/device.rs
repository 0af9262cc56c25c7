//! The operations in kernels, on whatever device `Gpu::auto` opens.

use std::fmt::{Debug, Display};

use cudarun::prelude::*;
use cudarun_ptx::spirv::quirk;
use cudarun_tests::isolate::isolated;
use cudarun_tests::random::Random;

use crate::cases::{are_same, count, doubles, singles};
use crate::constants::{double_steps, single_steps};
use crate::kernels::*;

/// Adds the first wrong result of each expression to `wrong`.
macro_rules! compare {
    ($gpu:ident, $wrong:ident, $cases:ident, $are_same:expr, $($group:ident)*) => {$({
        let names = $group::NAMES;
        let mut results = $gpu.zeros($cases.len() * names.len())?;
        $group::apply($gpu.over($cases.len()), &$gpu.upload(&$cases)?, names.len(), &mut results)?;
        let mut expected = Vec::new();
        $cases.iter().for_each(|&[a, b, c]| $group::each(a, b, c, |value| expected.push(value)));
        $wrong.extend(differences(names, &$cases, &results.to_vec()?, &expected, $are_same));
    })*};
}

fn differences<T: Copy + Debug>(
    names: &[impl Display],
    cases: &[impl Debug],
    found: &[T],
    expected: &[T],
    are_same: fn(T, T) -> bool,
) -> Vec<String> {
    let first = |(place, name)| {
        let mut all = (place..found.len()).step_by(names.len());
        let at = all.find(|&at| !are_same(found[at], expected[at]))?;
        let (case, kind) = (&cases[at / names.len()], std::any::type_name_of_val(cases));
        Some(format!("{name} of {case:?} in {kind} is {:?}, not {:?}", found[at], expected[at]))
    };
    names.iter().enumerate().filter_map(first).collect()
}

/// Two results that are each within 2 ULP of the truth, or the same subnormal but for two digits.
fn are_close(a: f32, b: f32) -> bool {
    are_same(a, b) || a.to_bits().abs_diff(b.to_bits()) <= 4
}

/// Few values are small in most cases, so that a test which overlooks one has no other to hide behind.
fn chain(random: &mut Random) -> [[f32; 8]; 12] {
    let (usual, rarity) = (*random.pick(&[0, 0, -35, -64, -70]), *random.pick(&[2, 20, 100]));
    let is_sparse = random.below(2) == 0;
    let mut value = || {
        let exponent = match random.below(rarity) {
            0 => *random.pick(&[-41, -90, -126, -135, 120]),
            _ if is_sparse && random.below(8) != 0 => return 0.0,
            _ => usual,
        };
        (random.bits() as i32 as f64 * 2f64.powi(exponent - 30)) as f32
    };
    [(); 12].map(|()| [(); 8].map(|()| value()))
}

fn all_are_the_hosts(gpu: &Gpu) -> cudarun::Result<()> {
    let (singles, doubles, mut wrong) = (singles(count(4000)), doubles(count(4000)), Vec::new());
    compare!(gpu, wrong, singles, are_same, single_rounded single_folded narrow);
    compare!(gpu, wrong, doubles, are_same, double_rounded double_folded);
    compare!(gpu, wrong, singles, |a, b| a == b, single_whole);
    compare!(gpu, wrong, doubles, |a, b| a == b, double_whole);
    compare!(gpu, wrong, singles, are_close, library);

    let random = &mut Random(7);
    let cases: Vec<_> = (0..count(4000) / 8).map(|_| chain(random)).collect();
    let mut results = gpu.zeros(cases.len())?;
    chains::apply(gpu.over(cases.len()), &gpu.upload(&cases)?, 3, &mut results)?;
    let expected: Vec<_> = cases.iter().map(|rows| chains::outer(rows, 3)).collect();
    let are_same = |a: [f32; 16], b| a.into_iter().zip::<[f32; 16]>(b).all(|(a, b)| are_same(a, b));
    wrong.extend(differences(&["outer"], &cases, &results.to_vec()?, &expected, are_same));
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    Ok(())
}

#[test]
fn every_operation_gives_the_hosts_result() -> cudarun::Result<()> {
    all_are_the_hosts(&Gpu::auto()?)
}

#[test]
fn constants_do_not_mislead_a_drivers_compiler() -> cudarun::Result<()> {
    let (gpu, mut wrong) = (Gpu::auto()?, Vec::new());
    macro_rules! compare_steps {
        ($steps:ident, $ty:ident) => {
            let sizes = [0.0, $ty::from_bits(1), 0.3, 3.0, $ty::MAX, $ty::INFINITY, $ty::NAN];
            let edges = || sizes.into_iter().flat_map(|size| [size, -size]);
            let cases: Vec<_> = edges().flat_map(|a| edges().map(move |b| [a, b])).collect();
            let names = $steps::names();
            let mut results = gpu.zeros(cases.len() * names.len())?;
            $steps::apply(gpu.over(cases.len()), &gpu.upload(&cases)?, names.len(), &mut results)?;
            let mut expected = Vec::new();
            cases.iter().for_each(|&[a, b]| $steps::each(a, b, |value| expected.push(value)));
            wrong.extend(differences(&names, &cases, &results.to_vec()?, &expected, are_same));
        };
    }
    compare_steps!(single_steps, f32);
    compare_steps!(double_steps, f64);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    Ok(())
}

fn force(quirks: u32) -> impl FnOnce(&mut std::process::Command) {
    move |child| _ = child.env("CUDARUN_VULKAN_QUIRKS", format!("{quirks:x}"))
}

#[test]
#[ignore = "needs a Vulkan device"]
fn vulkan_makes_up_for_every_quirk_at_once() {
    isolated(force(quirk::OF_FLOATS), || all_are_the_hosts(&Gpu::auto()?));
}

/// The routines then rest on the device's own `Fma`, if that is fused.
#[test]
#[ignore = "needs a Vulkan device"]
fn vulkan_makes_up_for_a_device_that_only_fuses_well() {
    let quirks = quirk::OF_FLOATS & !(quirk::UNFUSED_F32 | quirk::UNFUSED_F64);
    isolated(force(quirks), || all_are_the_hosts(&Gpu::auto()?));
}
