//! The emulator as other GPUs than an H100.

use std::process::Command;

use cudarun::{Attribute, EmulatorOptions, ErrorKind, Gpu, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::project::Outcome;
use cudarun_tests::ptx::Ptx;

use crate::run;

fn posing(sm: u32) -> Result<Gpu> {
    EmulatorOptions::new().compute_capability(sm / 10, sm % 10).open()
}

/// Gives the low bits of the address of dynamic shared memory that follows 20 static bytes.
fn launch_with(gpu: &Gpu, alignment: u32, bytes: u32) -> Result<u32> {
    let ptx = Ptx::new(format!(
        ".version 7.0\n.target sm_70\n.address_size 64\n.extern .shared .align {alignment} .b8 dynamic[];\n\
         .visible .entry k(.param .u64 o) {{ .shared .align 4 .b8 fixed[20]; .reg .b32 r; .reg .b64 p;\n\
         st.volatile.shared.u32 [fixed], 1; st.volatile.shared.u8 [dynamic+{}], 1;\n\
         mov.u32 r, dynamic; ld.param.u64 p, [o]; st.u32 [p], r; }}",
        bytes - 1
    ));
    let out = gpu.zeros::<u32>(1)?;
    // SAFETY: it writes one word.
    unsafe { ptx.launch("k", gpu.grid(1, 1).shared_bytes(bytes), &[&out.as_ptr()]) }?;
    Ok(out.to_vec()?[0] % alignment)
}

fn check_dynamic_memory(gpu: &Gpu) -> Result<()> {
    let most = gpu.attribute(Attribute::MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)? as u32;
    for (alignment, padded) in [(4, 32), (128, 128), (1024, 1024)] {
        assert_eq!(launch_with(gpu, alignment, most - padded)?, 0);
        let refusal = launch_with(gpu, alignment, most - padded + 1);
        assert_fails(refusal, ErrorKind::InvalidLaunch, &[&format!("{padded} of static")]);
    }
    Ok(())
}

#[test]
fn each_model_has_its_own_limits() -> Result<()> {
    let names = [
        Attribute::MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
        Attribute::MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
        Attribute::MAX_THREADS_PER_MULTIPROCESSOR,
    ];
    for (sm, block, multiprocessor, threads) in [
        (70, 96, 96, 2048),
        (75, 64, 64, 1024),
        (80, 163, 164, 2048),
        (86, 99, 100, 1536),
        (89, 99, 100, 1536),
        (90, 227, 228, 2048),
        (100, 227, 228, 2048),
        (120, 99, 100, 1536),
    ] {
        let gpu = posing(sm)?;
        assert_eq!(gpu.compute_capability(), (sm / 10, sm % 10));
        let found = names.map(|name| gpu.attribute(name).unwrap());
        assert_eq!(found, [block << 10, multiprocessor << 10, threads]);
        check_dynamic_memory(&gpu)?;
        let count = run(&gpu, "sm_70", 1, "mov.u32 a0, %nwarpid; st.u32 [%m], a0;")?[0];
        assert_eq!(count, threads as u32 / 32);
    }
    assert_fails(posing(61), ErrorKind::InvalidArgument, &["6.1", "7.0, 7.5"]);
    Ok(())
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_pads_static_shared_memory_as_the_emulator_does() -> Result<()> {
    check_dynamic_memory(&Gpu::open(0)?)
}

#[test]
fn a_model_refuses_the_targets_that_it_lacks() -> Result<()> {
    for (target, takers) in [
        ("sm_75", &[75, 80, 89, 90, 100, 120][..]),
        ("sm_86", &[89, 90, 100, 120]),
        ("sm_90a", &[90]),
        ("sm_100f", &[100]),
    ] {
        run(&Gpu::emulated()?, target, 1, "")?;
        for sm in [70, 75, 80, 89, 90, 100, 120] {
            match run(&posing(sm)?, target, 1, "") {
                outcome if takers.contains(&sm) => _ = outcome?,
                outcome => {
                    assert_fails(outcome, ErrorKind::Unsupported, &[target, &format!("sm_{sm}")])
                }
            }
        }
    }
    Ok(())
}

#[test]
fn a_variable_sets_what_auto_poses_as() -> Result<()> {
    if std::env::var_os("CUDARUN_TEST_CHILD").is_some() {
        println!("{:?}", Gpu::auto()?.compute_capability());
        return Ok(());
    }
    let with = |capability| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["posing::a_variable_sets_what_auto_poses_as", "--exact", "--nocapture"]);
        command.env("CUDARUN_TEST_CHILD", "1").env("CUDARUN_DEVICE", "emulator");
        Outcome::of(command.env("CUDARUN_COMPUTE_CAPABILITY", capability))
    };
    assert!(with(" 8.6").succeeded().contains("(8, 6)"));
    assert!(with("").succeeded().contains("(9, 0)"));
    with("ampere").failed_with(&["CUDARUN_COMPUTE_CAPABILITY is \"ampere\"", "8.0, 8.6"]);
    Ok(())
}
