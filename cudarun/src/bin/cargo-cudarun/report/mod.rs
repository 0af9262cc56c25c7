//! `report`: what may make a Rust kernel slow, in the form of a compiler's diagnostics.

mod diagnostics;
mod registers;
mod sources;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

use cudarun::Gpu;
use cudarun_ptx::tiles::Form;
use cudarun_ptx::{Header, Target};
use lexopt::{Arg, Parser, ValueExt};

use crate::{Outcome, embedded, misuse, print};
use registers::Assembler;

pub fn run(mut parser: Parser, for_cargo: &[OsString]) -> Outcome {
    let (mut programs, mut wanted, mut arch) = (Vec::new(), String::new(), None);
    while let Some(arg) = parser.next()? {
        match arg {
            Arg::Long("kernel") => wanted = parser.value()?.string()?,
            Arg::Long("arch") => {
                let name = parser.value()?.string()?;
                let target = Target::parse(&name).filter(|it| it.major >= 7);
                arch = Some(target.ok_or_else(|| {
                    misuse(format!("`{name}` is no architecture from sm_70 on, such as sm_90"))
                })?);
            }
            Arg::Value(path) => programs.push(PathBuf::from(path)),
            other => return Err(other.unexpected().into()),
        }
    }
    let programs = embedded::named_or_built(programs, for_cargo)?;
    let contents = programs.iter().map(|it| embedded::read(it)).collect::<Outcome<Vec<_>>>()?;
    let gpu = Gpu::open(0).ok();
    let own = gpu.as_ref().map(Gpu::compute_capability).map(|(major, minor)| Target {
        major,
        minor,
        suffix: None,
    });
    let arch = arch.or(own).unwrap_or(Target::numbered(90));

    let mut kernels = kernels(&contents);
    if kernels.is_empty() {
        return Err("found no kernels in Rust there".into());
    }
    kernels.retain(|(_, name), _| name.contains(&wanted));
    if kernels.is_empty() {
        return Err(format!(
            "no kernel has `{wanted}` in its name; `cargo cudarun ptx --list` names them all"
        )
        .into());
    }
    let assembler = Assembler::find(gpu.filter(|_| own == Some(arch)));
    if assembler.is_none() {
        print(&format!(
            "note: registers and spills are not known, as there is neither a CUDA toolkit nor an {arch} GPU\n  \
             = help: `pip install nvidia-cuda-nvcc` gives the assembler, or CUDA_PATH can name a toolkit\n\n"
        ))?;
    }
    for ((file, name), images) in &kernels {
        let suited = || images.iter().filter(|it| it.0.1.runs_on((arch.major, arch.minor)));
        let Some(best) = suited().map(|it| it.0).max() else {
            let (_, oldest) = images[0].0;
            print(&format!(
                "kernel `{name}` in {file} does not run on {arch}; try `--arch {oldest}`\n\n"
            ))?;
            continue;
        };
        let (form, target) = (best.0, if best.1.suffix == Some('a') { best.1 } else { arch });
        let form =
            form.map(|form| format!(", with tiles in the form {form:?}")).unwrap_or_default();
        // Kernels in two modules of a file may have one name.
        for (_, ptx) in suited().filter(|it| it.0 == best) {
            let usage = assembler.as_ref().map(|it| it.usage(ptx, target));
            print(&diagnostics::of_kernel(
                &format!("kernel `{name}` in {file}, for {arch}{form}"),
                ptx,
                usage,
            ))?;
        }
    }
    Ok(())
}

/// What an image is for: its form if the kernel has tiles, and its architecture. Later is better.
type Rank = (Option<Form>, Target);

/// The images of the Rust kernels, worst first, by their file and name.
fn kernels(programs: &[Vec<u8>]) -> BTreeMap<(&str, &str), Vec<(Rank, &str)>> {
    let mut all = BTreeMap::<_, Vec<_>>::new();
    for (label, body) in programs.iter().flat_map(|it| embedded::files(it)) {
        let with_form = [Form::Plain, Form::Mma, Form::Wgmma].into_iter().find_map(|form| {
            Some((label.strip_suffix(&format!(", in the form {form:?}"))?, Some(form)))
        });
        let (label, form) = with_form.unwrap_or((label, None));
        if let Some((name, file)) = label.split_once(" in ").filter(|it| it.1.ends_with(".rs"))
            && let Ok(ptx) = str::from_utf8(body)
            && let Ok(header) = Header::parse(ptx)
        {
            all.entry((file, name)).or_default().push(((form, header.target), ptx));
        }
    }
    for images in all.values_mut() {
        images.sort();
        images.dedup();
    }
    all
}
