//! The table of intrinsics, and what the verifier, the passes and the writer make of it.

use cudarun::Gpu;
use cudarun_ptx::{Target, Version};
use cudarun_ptxgen::rust::backend::{self, Options};
use cudarun_ptxgen::rust::ir::intrinsic::{Ptx, Slot};
use cudarun_ptxgen::rust::ir::*;
use cudarun_tests::toolkit::assemble;

use crate::build::Build;
use crate::run::{Compiled, Inputs, Outcome};

/// Stores the unsigned and the signed `dp4a` of `x[0]`, `x[1]` and `x[2]`.
fn dot_products() -> Function {
    let mut build = Build::new();
    let operands = [0, 1, 2].map(|index| {
        let at = build.element(build.x, Value::i64(index));
        build.load(Cell::I32, at)
    });
    for (index, intrinsic) in [(0, Intrinsic::Dp4aU32), (1, Intrinsic::Dp4aI32)] {
        let sum = build.call(intrinsic, &operands)[0];
        let at = build.element(build.y, Value::i64(index));
        build.store(Cell::I32, at, sum);
    }
    build.finish()
}

#[test]
fn dp4a_adds_the_products_of_bytes() {
    let (compiled, gpu) = (Compiled::new(&dot_products(), &[]), Gpu::auto().unwrap());
    let cases = [
        ([0x0102_0304, 0x0506_0708, 100], [170, 170]),
        ([0xff00_0080, 0x0200_00ff, 0], [255 * 2 + 128 * 255, 126]),
        ([0x0000_00ff, 0x0000_0003, u32::MAX], [764, -4i32 as u32]),
    ];
    for (x, sums) in cases {
        let inputs = Inputs { x: x.into(), y: vec![0; 2], scalars: [0; 4] };
        assert_eq!(compiled.run(&gpu, &inputs).unwrap(), Outcome::Output(sums.into()));
    }
}

#[test]
fn a_module_asks_for_the_oldest_target_that_has_its_rows() {
    let head = |function, sm, (major, minor)| {
        let (target, version) = (Target::numbered(sm), Version { major, minor });
        let options = Options { target, version, ..Options::default() };
        let emitted = backend::emit(function, &[], &options).unwrap();
        let (version, target) = (emitted.version, emitted.target);
        assert!(emitted.ptx.starts_with(&format!(".version {version}\n.target {target}\n")));
        format!("{target} {version}")
    };
    assert_eq!(head(Build::new().finish(), 50, (4, 0)), "sm_50 4.0");
    assert_eq!(head(dot_products(), 50, (4, 0)), "sm_61 5.0");
    assert_eq!(head(dot_products(), 80, (7, 4)), "sm_80 7.4");
}

#[test]
fn the_verifier_holds_a_call_to_its_row() {
    let verdict = |intrinsic, operands: &[Value]| {
        let mut build = Build::new();
        build.define(Type::I32, |to| Kind::Let(to, Op::intrinsic(intrinsic, operands)));
        verify(&build.finish())
    };
    let word = Value::i32(1);
    assert_eq!(verdict(Intrinsic::Dp4aU32, &[word; 3]), Ok(()));
    let wide = verdict(Intrinsic::Dp4aU32, &[word, Value::i64(1), word]).unwrap_err();
    assert!(wide.contains("does not take this type"), "{wide}");
    let convergent = verdict(Intrinsic::Ballot, &[Value::TRUE]).unwrap_err();
    assert!(convergent.contains("must be a call"), "{convergent}");
}

/// Calls every row that stands alone at each of its types, on loaded values, and stores the results if `keeps_results`.
fn every_row(keeps_results: bool) -> Function {
    let mut build = Build::new();
    let cell =
        |ty| [Cell::Bool, Cell::I32, Cell::I64, Cell::F32, Cell::F64, Cell::Ptr][ty as usize];
    for &intrinsic in Intrinsic::ALL {
        let row = intrinsic.row();
        // These make sense only in a whole protocol, and `tests/tiles`, `tests/grid_barrier` and `tests/textures` run and assemble those.
        if (Intrinsic::ReserveTile as usize..=Intrinsic::WaitForProducts as usize)
            .contains(&(intrinsic as usize))
            || matches!(row.ptx, Ptx::GridBarrier | Ptx::Image)
        {
            continue;
        }
        for &instance in if row.types.is_empty() { &[Type::Bool] } else { row.types } {
            let operands = row.operands.iter().map(|&slot| match slot {
                Slot::Is(Type::Ptr) => build.y.at,
                Slot::T if instance == Type::Ptr => build.y.at,
                // It may be a mask, which must name the lane itself.
                Slot::Is(Type::I32) if row.convergence == Convergence::Warp => Value::i32(u32::MAX),
                Slot::Is(ty) => build.load(cell(ty), build.x.at),
                Slot::T | Slot::Rest => build.load(cell(instance), build.x.at),
            });
            let operands: Vec<_> = operands.collect();
            for result in build.call(intrinsic, &operands).into_iter().filter(|_| keeps_results) {
                build.store(cell(build.type_of(result)), build.y.at, result);
            }
        }
    }
    build.finish()
}

#[test]
fn the_emulator_runs_every_row() {
    let inputs = Inputs { x: vec![0; 2], y: vec![0; 2], scalars: [0; 4] };
    let outcome = Compiled::new(&every_row(true), &[]).run(&Gpu::auto().unwrap(), &inputs);
    assert!(matches!(outcome, Ok(Outcome::Output(_))), "{outcome:?}");
}

#[test]
fn an_unused_result_drops_only_the_rows_without_effects() {
    let text = Compiled::new(&every_row(false), &[]).text;
    for kept in ["shfl.sync", "vote.sync", "red.global.add", "atom.global.cas", "membar"] {
        assert!(text.contains(kept), "{kept} is missing from {text}");
    }
    for dropped in ["dp4a", "sqrt", "%tid", "clz"] {
        assert!(!text.contains(dropped), "{dropped} is left in {text}");
    }
}

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_assembles_every_row() {
    for keeps_results in [false, true] {
        assemble(&Compiled::new(&every_row(keeps_results), &[]).text);
    }
}
