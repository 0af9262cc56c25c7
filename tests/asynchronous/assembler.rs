//! The emulator loads just the forms that NVIDIA's assembler takes, for each target and version.

use cudarun::{ErrorKind, Gpu, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::ptx::Ptx;
use cudarun_tests::toolkit::{tool, with_file};

use crate::answers::assert_none;
use crate::sketch::{Sketch, module};

/// One a line. Some are wrong on purpose.
const FORMS: &str = include_str!("forms.txt");
const HEADERS: [(&str, &str); 11] = [
    ("7.1", "sm_75"),
    ("7.1", "sm_80"),
    ("7.4", "sm_80"),
    ("7.5", "sm_80"),
    ("7.8", "sm_80"),
    ("8.6", "sm_80"),
    ("7.8", "sm_90"),
    ("8.6", "sm_90"),
    ("8.0", "sm_90a"),
    ("8.3", "sm_90a"),
    ("8.6", "sm_90a"),
];

fn load(gpu: &Gpu, text: String) -> Result<()> {
    let text = text.replace("mov.b64 %map, map;", "ret;");
    // SAFETY: the kernel returns before the form.
    unsafe { Ptx::new(text).launch("k", gpu.grid(1, 1), &[&[0u8; 128], &0u64, &[0u32; 8]]) }
}

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_refuses_the_same_forms() -> Result<()> {
    let (gpu, mut failures) = (Gpu::emulated()?, Vec::new());
    for (version, target) in HEADERS {
        let header = format!(".version {version}\n.target {target}");
        let complaints = with_file("forms.ptx", &module(&header, FORMS), |folder| {
            let mut ptxas = tool("ptxas");
            ptxas.args([&format!("-arch={target}"), "forms.ptx"]).current_dir(folder);
            String::from_utf8(ptxas.output().unwrap().stderr).unwrap()
        });
        assert!(!complaints.contains("Parsing error"), "{complaints}");
        for (form, line) in FORMS.lines().zip(6..) {
            let is_it = |complaint: &&str| complaint.contains(&format!("line {line}; error"));
            let (theirs, ours) =
                (complaints.lines().find(is_it), load(&gpu, module(&header, form)).err());
            if theirs.is_some() != ours.is_some() {
                let ours = ours.map(|error| error.to_string());
                failures.push(format!("{version} {target} {form}\n  {theirs:?} {ours:?}"));
            }
        }
    }
    assert_none(&failures);
    Ok(())
}

#[test]
fn a_form_that_cannot_load_or_run_is_named() -> Result<()> {
    let gpu = Gpu::emulated()?;
    let outcome = load(&gpu, module(".version 8.6\n.target sm_90", "wgmma.fence.sync.aligned;"));
    assert_fails(outcome, ErrorKind::InvalidModule, &["needs sm_90a", "line 6"]);
    let refused =
        |body: &str, kind, phrase| assert_fails(Sketch::new(1, body).run(&gpu), kind, &[phrase]);
    refused("cp.async.cg.shared.global [%s], [%g], 8;", ErrorKind::InvalidModule, "16 bytes");
    let product =
        "wgmma.mma_async.sync.aligned.m64n12k32.s32.s8.s8 {%r0, %r1, %r2, %r3}, %w, %w, 1;";
    refused(product, ErrorKind::InvalidModule, "no shape `.m64n12k32`");
    let im2col = "cp.async.bulk.tensor.3d.im2col_no_offs.global.shared::cta.bulk_group";
    refused(&format!("{im2col} [%map, {{%i, %i, %i}}], [%s];"), ErrorKind::Unsupported, "im2col");
    Ok(())
}
