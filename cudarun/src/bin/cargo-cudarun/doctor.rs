//! `doctor`. Each part is tried for real, as finding its file proves little.

use cudarun::__private::detect::{self, Finding};
use cudarun::jit::Code;
use cudarun::{ErrorKind, Gpu, VulkanDevice, kernel};
use cudarun_ptxgen::cpp::{Compiler, INSTALL, OutputKind, Source, Unit, env};
use lexopt::Parser;

use crate::cargo::Scratch;
use crate::{Outcome, print};

const PTX: &str = ".version 7.4\n.target sm_70\n.address_size 64\n.visible .entry probe(.param .u64 out) {\n\
                   .reg .b64 %rd;\nld.param.u64 %rd, [out];\nst.global.u32 [%rd], 42;\nret;\n}";
const CUDA: &str = "extern \"C\" __global__ void probe(unsigned* out) { *out = 42; }\n";

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Fine,
    /// Not there, which many programs can do without.
    Absent,
    Broken,
}

#[derive(Default)]
struct Checklist {
    problems: usize,
}

impl Checklist {
    fn say(&mut self, verdict: Verdict, text: &str) -> Outcome {
        self.problems += usize::from(verdict == Verdict::Broken);
        let mark = ["ok     ", "absent ", "BROKEN "][verdict as usize];
        print(&format!("  {mark}{}\n", text.replace('\n', "\n         ")))
    }
}

pub fn run(mut parser: Parser) -> Outcome {
    if let Some(arg) = parser.next()? {
        return Err(arg.unexpected().into());
    }
    let mut checklist = Checklist::default();
    print("To run kernels\n")?;
    devices(&mut checklist)?;
    print(
        "\nTo run kernels in Rust through Vulkan (a program needs cudarun's `vulkan` feature)\n",
    )?;
    vulkan_devices(&mut checklist)?;
    print("\nTo compile CUDA C++ (PTX files and prepared kernels need none)\n")?;
    compilers(&mut checklist)?;
    print("\nTo call NVIDIA's libraries (a program needs only those that it calls)\n")?;
    libraries(&mut checklist)?;
    match checklist.problems {
        0 => Ok(()),
        _ => Err("mend what is marked BROKEN above".into()),
    }
}

fn devices(checklist: &mut Checklist) -> Outcome {
    const FALLBACK: &str =
        "Until then, `Gpu::auto` takes a Vulkan GPU if it can, or else the CPU emulator.";
    let count = match Gpu::count() {
        Ok(0) => return checklist.say(
            Verdict::Absent,
            &format!(
                "the driver shows no GPU; check `nvidia-smi` and CUDA_VISIBLE_DEVICES.\n{FALLBACK}"
            ),
        ),
        Ok(count) => count,
        Err(error) if error.kind() == ErrorKind::NoDriver => {
            return checklist.say(Verdict::Absent, &format!("{error}\n{FALLBACK}"));
        }
        Err(error) => return checklist.say(Verdict::Broken, &error.to_string()),
    };
    (0..count).try_for_each(|ordinal| match try_device(ordinal) {
        Ok(text) => checklist.say(Verdict::Fine, &text),
        Err(error) => checklist.say(Verdict::Broken, &format!("GPU {ordinal}: {error}")),
    })
}

fn try_device(ordinal: usize) -> Outcome<String> {
    let gpu = Gpu::open(ordinal)?;
    let ((major, minor), driver, memory) =
        (gpu.compute_capability(), gpu.driver_version(), gpu.memory()?);
    if driver < (11, 4) {
        return Err(format!(
            "the driver is for CUDA {}.{}, and cudarun needs 11.4; update it",
            driver.0, driver.1
        )
        .into());
    }
    let (probe, mut out) =
        (gpu.load(&Code::ptx(PTX))?.function::<(&mut [u32],)>("probe")?, gpu.zeros(1)?);
    // SAFETY: the kernel writes one element.
    #[allow(unsafe_code)]
    unsafe { probe.launch(gpu.grid(1, 1), &mut out) }?;
    if out.to_vec()? != [42] {
        return Err("a kernel ran and its result did not come back; reinstall the driver".into());
    }
    let (free, total) = (memory.free >> 20, memory.total >> 20);
    Ok(format!(
        "{gpu:?}: sm_{major}{minor}, driver for CUDA {}.{}, {free} of {total} MiB \
         free; a kernel ran",
        driver.0, driver.1
    ))
}

fn vulkan_devices(checklist: &mut Checklist) -> Outcome {
    let devices = match Gpu::vulkan_devices() {
        Ok(devices) if devices.is_empty() => {
            return checklist
                .say(Verdict::Absent, "Vulkan shows no device; install your GPU's driver");
        }
        Ok(devices) => devices,
        Err(error) if matches!(error.kind(), ErrorKind::NoDriver | ErrorKind::NoDevice) => {
            return checklist.say(Verdict::Absent, &error.to_string());
        }
        Err(error) => return checklist.say(Verdict::Broken, &error.to_string()),
    };
    for VulkanDevice {
        number,
        name,
        driver,
        version,
        is_gpu,
        lacks_required,
        lacks_optional,
        ..
    } in devices
    {
        let (verdict, finding) = match lacks_required.is_empty().then(|| try_vulkan(number)) {
            None => (
                Verdict::Absent,
                format!("cudarun needs what it lacks: {}", lacks_required.join(", ")),
            ),
            Some(Ok(text)) => (Verdict::Fine, text),
            Some(Err(error)) => (Verdict::Broken, error.to_string()),
        };
        let (major, minor) = version;
        let mut text =
            format!("vulkan:{number} ({name}): Vulkan {major}.{minor}, {driver}; {finding}");
        if !is_gpu {
            text +=
                "\nIt runs on the CPU, so `Gpu::auto` takes it only if CUDARUN_DEVICE names it.";
        }
        if !lacks_optional.is_empty() {
            text +=
                &format!("\nIt lacks what only some kernels need: {}.", lacks_optional.join(", "));
        }
        checklist.say(verdict, &text)?;
    }
    Ok(())
}

fn try_vulkan(number: usize) -> Outcome<String> {
    #[kernel(block = 1)]
    fn probe(out: &mut [u32]) {
        out[0] = 42;
    }

    let gpu = Gpu::vulkan(number)?;
    let mut out = gpu.zeros(1)?;
    probe(gpu.over(1), &mut out)?;
    if out.to_vec()? != [42] {
        return Err("a kernel ran and its result did not come back; update the driver".into());
    }
    Ok(format!("{} MiB, and a kernel ran", gpu.memory()?.total >> 20))
}

fn libraries(checklist: &mut Checklist) -> Outcome {
    // With no driver to suit, any version will do.
    let major = Gpu::open(0).map_or(u32::MAX, |gpu| gpu.driver_version().0);
    detect::all(major).try_for_each(|finding| match finding {
        Finding::Loaded(text) => checklist.say(Verdict::Fine, &text),
        Finding::Absent(text) => checklist.say(Verdict::Absent, &text),
        Finding::Broken(text) => checklist.say(Verdict::Broken, &text),
    })
}

fn compilers(checklist: &mut Checklist) -> Outcome {
    let compilers = Compiler::find(env::chosen_families()?.unwrap_or(env::ALL_FAMILIES));
    let scratch = Scratch::new()?;
    std::fs::write(scratch.0.join("probe.cu"), CUDA)?;
    let unit = Unit::new(scratch.0.clone(), Source::File("probe.cu".into()));
    let outcomes: Vec<_> = compilers
        .iter()
        .map(|compiler| {
            let info = compiler.info()?;
            compiler
                .run(&unit, info.targets[0], OutputKind::Ptx, &scratch.0.join("work"))
                .map(|_| info)
        })
        .collect();

    let chosen = outcomes.iter().position(Result::is_ok);
    for (index, (compiler, outcome)) in compilers.iter().zip(outcomes).enumerate() {
        match outcome {
            Ok(info) => {
                let role = if chosen == Some(index) { "; builds use this one" } else { "" };
                let limit = if compiler.toolkit.is_none() {
                    ", with no toolkit's headers or math library"
                } else {
                    ""
                };
                checklist.say(
                    Verdict::Fine,
                    &format!("{} at {compiler}, from {}{limit}{role}", info.name, info.targets[0]),
                )?;
            }
            // A build passes over it, so it matters only if there is no other.
            Err(failure) => checklist.say(
                if chosen.is_some() { Verdict::Absent } else { Verdict::Broken },
                &format!("{compiler}: {failure}"),
            )?,
        }
    }
    if chosen.is_none() {
        checklist.say(Verdict::Absent, &format!("no compiler works. {INSTALL}"))
    } else {
        Ok(())
    }
}
