//! The emulator takes the matrix instructions that NVIDIA's assembler takes, and no others.

use std::collections::BTreeSet;

use cudarun::{ErrorKind, Gpu, Result};
use cudarun_tests::ptx::Ptx;
use cudarun_tests::random::Random;
use cudarun_tests::toolkit;

use crate::answers::assert_none;
use crate::forms;
use crate::kernel::DECLARATIONS;

/// A target and a version, so that each of both lies just below and at some form's.
const HEADERS: &str = "70 6.2, 70 6.3, 70 6.4, 72 6.3, 75 6.3, 75 6.4, 75 6.5, 75 7.0, 80 7.0, 80 7.1, \
     80 7.7, 90 7.8, 89 8.3, 89 8.4, 89 8.5, 89 8.6, 89 8.7, 62 9.0, 70 9.0, 72 9.0, 75 9.0, 86 9.0, 90 9.0";

/// The line of a module's first instruction.
const FIRST_LINE: usize = 5;

/// A kernel with `lines`, each with the bits of its registers.
fn module((target, version): (&str, &str), first: &str, lines: &[(String, usize)]) -> String {
    let scoped = |(line, bits): &(String, usize)| {
        format!("{{ .reg .b{bits} a<8>, b<8>, c<8>, d<8>, e<8>; {line} }}\n")
    };
    format!(
        ".version {version}\n.target sm_{target}\n.address_size 64\n\
         .visible .entry k() {{ {DECLARATIONS} .reg .f32 f; .reg .s32 i; {first}\n{}}}",
        String::from_iter(lines.iter().map(scoped))
    )
}

fn launch(gpu: &Gpu, text: String) -> Result<()> {
    // SAFETY: no kernel can harm the emulator.
    unsafe { Ptx::new(text).launch("k", gpu.grid(1, 32), &[]) }?;
    gpu.sync()
}

/// Whether the assembler refuses each line. One that it crashes on counts as refused.
fn refusals(header: (&str, &str), lines: &[(String, usize)]) -> Vec<bool> {
    // A wrong last line shows that it has come to the end, and spares it the making of code.
    let text = module(header, "", &[lines, &[("add.u16 t, t, t;".into(), 32)]].concat());
    let output = toolkit::with_file("lines.ptx", &text, |folder| {
        toolkit::tool("ptxas")
            .args(["-arch=sm_90", "lines.ptx"])
            .current_dir(folder)
            .output()
            .unwrap()
    });
    let line_of = |message: &str| {
        let (number, rest) = message.split_once("lines.ptx, line ")?.1.split_once("; ")?;
        Some(number.parse::<usize>().ok()? - FIRST_LINE).filter(|_| rest.starts_with("error"))
    };
    let messages = String::from_utf8(output.stderr).unwrap();
    let refused = BTreeSet::from_iter(messages.lines().filter_map(line_of));
    match lines.len() {
        count if refused.contains(&count) => {
            (0..count).map(|line| refused.contains(&line)).collect()
        }
        1 => vec![true],
        count => lines.chunks(count.div_ceil(2)).flat_map(|half| refusals(header, half)).collect(),
    }
}

/// The lines on which the two differ, and how many the assembler refuses.
fn compare(header: (&str, &str), lines: &[(String, usize)]) -> (Vec<String>, usize) {
    let (gpu, refused) = (Gpu::emulated().unwrap(), refusals(header, lines));
    let mut differences = Vec::new();
    for (line, &is_refused) in lines.iter().zip(&refused) {
        let verdict = match launch(&gpu, module(header, "ret;", std::slice::from_ref(line))) {
            Ok(()) if is_refused => "runs".into(),
            Err(error) if !is_refused && error.kind() != ErrorKind::Unsupported => {
                error.to_string()
            }
            _ => continue,
        };
        differences.push(format!("{header:?} {} {verdict}", line.0));
    }
    (differences, refused.into_iter().filter(|&is_refused| is_refused).count())
}

fn lines() -> Vec<(String, usize)> {
    forms::all().into_iter().map(|form| (form.line.clone(), form.bits())).collect()
}

/// Forms in which a modifier is another of its kind, or a fragment has other registers.
fn mutants(count: usize) -> Vec<(String, usize)> {
    let kinds = [
        "m8n8k4 m8n8k16 m8n8k32 m8n8k128 m16n8k4 m16n8k8 m16n8k16 m16n8k32 m16n8k64 m16n8k128 m16n8k256 \
         m16n16k16 m32n8k16 m8n32k16 m16n16k8",
        "f16 bf16 tf32 f32 f64 s32 s8 u8 s4 u4 b1 e4m3 e5m2",
        "row col",
        "a b c",
        "x1 x2 x4",
        "satfinite rz trans",
    ];
    let (lines, mut random) = (lines(), Random(1));
    let mutant = |_| {
        let (line, bits) = random.pick(&lines);
        let (name, operands) = line.split_once(' ').unwrap();
        let (mut words, mut operands) = (Vec::from_iter(name.split('.')), operands.to_owned());
        let at = random.below(words.len());
        match kinds
            .iter()
            .map(|kind| Vec::from_iter(kind.split(' ')))
            .find(|kind| kind.contains(&words[at]))
        {
            Some(kind) => words[at] = kind[random.below(kind.len())],
            None => {
                let (fragment, other) =
                    (random.pick(&["a", "b", "c", "d"]), random.pick(&["f", "i", "word"]));
                (0..8).for_each(|index| {
                    operands = operands.replace(&format!("{fragment}{index}"), other)
                });
            }
        }
        (format!("{} {operands}", words.join(".")), *bits)
    };
    (0..count).map(mutant).collect()
}

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_agrees_on_what_each_target_and_version_has() {
    let (lines, mut differences, mut counts) = (lines(), Vec::new(), BTreeSet::new());
    for header in HEADERS.split(',').filter_map(|pair| pair.trim().split_once(' ')) {
        let (found, refused) = compare(header, &lines);
        differences.extend(found);
        counts.insert(refused);
    }
    assert_none(&differences);
    assert!(
        counts.len() > 15 && counts.contains(&0),
        "the headers should refuse different lines: {counts:?}"
    );
}

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_agrees_on_shapes_types_and_registers() {
    let (differences, refused) = compare(("90", "9.0"), &mutants(6000));
    assert_none(&differences);
    assert!((2000..5000).contains(&refused), "it refuses {refused}");
}

#[test]
fn no_mutant_breaks_the_emulator() -> Result<()> {
    let start = "mov.u32 near, s; cvta.shared.u64 far, s; mov.u64 input, far; mov.u64 output, far;";
    let mut ran = 0;
    for mutant in mutants(1500) {
        let gpu = cudarun::EmulatorOptions::new().checks(false).open()?;
        match launch(&gpu, module(("90", "9.0"), start, std::slice::from_ref(&mutant))) {
            Ok(()) => ran += 1,
            Err(error) => assert_ne!(error.kind(), ErrorKind::Other, "{}: {error}", mutant.0),
        }
    }
    assert!(ran > 300, "only {ran} ran");
    Ok(())
}
