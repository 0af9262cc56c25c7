//! Compares every program that was built in, on the device that `Gpu::auto` opens.

#[cfg(test)]
mod planted;
#[cfg(test)]
mod shrunk;

use std::env;
use std::process::{Command, ExitCode};

use cudarun::__private::{compiled_images, general};
use cudarun::{EmulatorOptions, Gpu, Kernel};
use cudarun_ptx::Target;
use cudarun_tests::compare::{Case, Tally};
use programs::CASES;

#[allow(warnings, clippy::all, arithmetic_overflow, unconditional_panic, overflowing_literals)]
mod programs {
    use cudarun::kernels;
    use cudarun_tests::compare::Case;

    include!(concat!(env!("OUT_DIR"), "/programs.rs"));
}

/// Those for the launches that meet the kernel's precondition, and those for the rest.
fn images(kernel: &'static Kernel) -> impl Iterator<Item = (Target, &'static str)> {
    let fallback = Some(general(kernel)).filter(|it| !std::ptr::eq(*it, kernel));
    [kernel].into_iter().chain(fallback).flat_map(compiled_images)
}

/// On the emulator, a program with several images also runs on a device for each of the older ones.
fn compare(cases: &[&Case]) -> cudarun::Result<Tally> {
    let gpu = Gpu::auto()?;
    let mut tally = Tally::of(&gpu, cases.iter().copied());
    for &case in cases.iter().filter(|_| gpu.is_emulated()) {
        let kernel = Kernel::named(&format!("p{}::launch", case.seed))?;
        let mut targets = Vec::from_iter(images(kernel).map(|(target, _)| target));
        targets.sort_by_key(|target| (target.major, target.minor));
        targets.dedup();
        targets.pop();
        for target in targets {
            let older =
                EmulatorOptions::new().compute_capability(target.major, target.minor).open()?;
            let failures = Tally::of(&older, [case]).failures.into_iter();
            tally.failures.extend(failures.map(|failure| format!("on {target}, {failure}")));
        }
    }
    Ok(tally)
}

fn share_count() -> usize {
    std::thread::available_parallelism().map_or(1, |it| it.get().min(12))
}

/// Most of a GPU's time goes on assembling PTX. Processes do that side by side, and one that crashes
/// its context spares the others.
fn in_shares(count: usize) -> bool {
    let start = |share: usize| {
        let arguments = [share, count].map(|number| number.to_string());
        Command::new(env::current_exe().unwrap()).args(arguments).spawn().unwrap()
    };
    let children: Vec<_> = (0..count).map(start).collect();
    let failed =
        children.into_iter().map(|mut child| child.wait().unwrap()).filter(|it| !it.success());
    let failed = failed.count();
    println!("{} programs in {count} shares, of which {failed} failed", CASES.len());
    failed == 0
}

fn main() -> cudarun::Result<ExitCode> {
    let numbers: Result<Vec<usize>, _> = env::args().skip(1).map(|it| it.parse()).collect();
    let agrees = match numbers.as_deref() {
        Ok([]) => in_shares(share_count()),
        Ok(&[share, count]) if share < count => {
            let tally = compare(&Vec::from_iter(CASES.iter().skip(share).step_by(count)))?;
            println!("{tally}");
            tally.failures.is_empty()
        }
        _ => {
            eprintln!("usage: cudarun-random [SHARE COUNT]");
            false
        }
    };
    Ok(if agrees { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn random_programs_do_what_they_do_on_the_host() -> cudarun::Result<()> {
        // A driver compiles on the thread that launches.
        let count = share_count();
        let share =
            |first| move || compare(&Vec::from_iter(CASES.iter().skip(first).step_by(count)));
        let mut tally = Tally::default();
        for thread in Vec::from_iter((0..count).map(|first| std::thread::spawn(share(first)))) {
            let own = thread.join().expect("a share's own failures are in its tally")?;
            tally.programs += own.programs;
            tally.panics += own.panics;
            tally.failures.extend(own.failures);
        }
        assert!(tally.failures.is_empty(), "{tally}");
        // Too few would leave the checks untested, and too many would leave the rest.
        assert!((tally.runs() / 20..tally.runs() / 2).contains(&tally.panics), "{tally}");
        Ok(())
    }

    #[test]
    #[ignore = "needs ptxas"]
    fn toolkit_ptxas_accepts_random_programs() {
        let ours = Kernel::all().filter(|it| it.module_path().contains("::programs::"));
        let texts = ours.flat_map(images).map(|(_, text)| text);
        assert!(
            texts.map(cudarun_tests::toolkit::assemble).collect::<Vec<_>>().len() >= CASES.len()
        );
    }
}
