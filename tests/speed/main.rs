//! The kernels of the speed benchmark, at small sizes.

mod agreement;
#[path = "../../examples/benches/kernels/corpus/mod.rs"]
mod corpus;
mod cost;
mod spellings;
#[expect(dead_code, reason = "the benchmark uses the rest")]
#[path = "../../examples/benches/kernels/suites/mod.rs"]
mod suites;

use cudarun::jit::Code;
use cudarun::{Gpu, Kernel, Result};
use cudarun_tests::toolkit::{Compiler, assemble};

use corpus::PAIRS;
use suites::{Bench, SUITES};

#[test]
fn rust_kernels_give_what_nvccs_do() -> Result<()> {
    let gpu = Gpu::auto()?;
    for suite in &SUITES {
        let bench = Bench::new(&gpu, gpu.load(&Code::ptx(suite.ptx))?, false);
        for (name, setup) in suite.kernels {
            assert_eq!(setup(&bench)?.check()?, None, "{name}");
            assert_eq!(
                Kernel::named(&format!("{}::safe::{name}", suite.name))?.general_launches(),
                0,
                "{name}"
            );
        }
    }
    Ok(())
}

fn ptx(path: &str) -> &'static str {
    cudarun::__private::compiled_ptx(Kernel::named(path).unwrap())
}

#[test]
fn aligned_neighbours_move_as_vectors() {
    let count = |kernel, instruction| {
        ptx(&format!("yardstick::safe::{kernel}")).matches(instruction).count()
    };
    assert_eq!(count("add4", "ld.global.nc.v4.f32"), 2);
    assert_eq!(count("add4", "st.global.v4.f32"), 1);
    assert_eq!(count("matmul", "ld.shared.v4.f32"), 32);
    assert_eq!(count("matmul", "ld.shared.f32"), 0);
}

#[test]
fn proved_checks_leave_nothing_behind() {
    // Of the five indices, only that of `bins` can be out of bounds, and the host can tell if it may be.
    let general = cudarun::__private::general(Kernel::named("yardstick::safe::histogram").unwrap());
    assert_eq!(cudarun::__private::compiled_ptx(general).matches("bra $panic").count(), 1);
    assert!(!ptx("yardstick::safe::histogram").contains("$panic"));
    assert!(!ptx("yardstick::safe::reduce_sum").contains("vote.sync"));
    assert!(!ptx("yardstick::safe::matmul").contains("barrier.sync"));
}

#[test]
fn no_kernel_pays_for_zeroing_or_for_order() {
    for suite in &SUITES {
        for (name, _) in suite.kernels {
            let text = ptx(&format!("{}::safe::{name}", suite.name));
            let usual = text.split("$panic:").next().unwrap();
            assert!(!usual.contains("st.shared.v4.b32") && !usual.contains(".acquire"), "{name}");
        }
    }
}

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_assembles_rust_kernels_without_local_memory() {
    for suite in &SUITES {
        for (name, _) in suite.kernels {
            for side in ["safe", "unchecked"] {
                let account = assemble(ptx(&format!("{}::{side}::{name}", suite.name)));
                assert!(
                    account.contains(" 0 bytes stack frame, 0 bytes spill stores"),
                    "{account}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_corpus_gives_what_its_twins_do() -> Result<()> {
    let (gpu, pairs) = (Gpu::auto()?, Vec::from_iter(PAIRS));
    let build = |source: &str| Compiler::NvccOptimised.text("twins.cu", source);
    let (mut wrong, mut general) = (Vec::new(), Vec::new());
    for (share, twins) in corpus::build_twins(&pairs, build) {
        let module = gpu.load(&Code::ptx(twins))?;
        for pair in share {
            pair.kernel()?;
            match (pair.setup)(&Bench::new(&gpu, module.clone(), false))
                .and_then(|mut it| it.check())
            {
                Ok(None) => {
                    general.extend((pair.kernel()?.general_launches() > 0).then_some(pair.name))
                }
                Ok(Some(difference)) => wrong.push(format!("{}: {difference}", pair.name)),
                Err(error) => wrong.push(format!("{}: {error}", pair.name)),
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    // It adds three strides in an order that the data picks, and the bound takes each to be the longest.
    assert_eq!(general, ["colour_grade"]);
    Ok(())
}
