//! Random kernels must give the results that the emulator gets from their ordinary PTX.

use cudarun::prelude::*;
use cudarun_ptxgen::rust::spirv::Profile;

use crate::compiled::{BLOCKS, Outcome, compile, on_large_stack, run};
use crate::programs::program;

/// The emulator checks those for races too.
#[test]
fn each_arrangement_keeps_a_kernels_meaning() {
    try_kernels(
        Gpu::emulated().unwrap(),
        &[Some(Profile::Native), Some(Profile::Portable)],
        "0..24",
    );
}

#[test]
#[ignore = "needs a Vulkan device"]
fn vulkan_shaders_keep_a_kernels_meaning() {
    try_kernels(Gpu::auto().unwrap(), &[None], "0..10");
}

fn try_kernels(gpu: Gpu, arrangements: &'static [Option<Profile>], seeds: &'static str) {
    on_large_stack(move || {
        let seeds = std::env::var("CUDARUN_SEEDS").unwrap_or(seeds.into());
        let (first, last) = seeds.split_once("..").unwrap();
        let (emulator, mut panicked, mut finished) = (Gpu::emulated().unwrap(), 0, 0);
        for seed in first.parse().unwrap()..last.parse().unwrap() {
            let (body, threads) = (program(seed), [64, 96, 77, 128, 20][seed as usize % 5]);
            // It is shown if the test fails.
            println!("seed {seed}, with {threads} threads:\n{body}");
            let declared = (seed % 3 == 0).then_some(threads);
            let plain = compile(&body, declared, None);
            let image = |profile: &Option<_>| {
                profile.map_or(plain.clone(), |_| compile(&body, declared, *profile))
            };
            let images: Vec<_> = arrangements.iter().map(image).collect();
            for (n, victim) in
                [(1, u32::MAX), (6, u32::MAX), (3, seed as u32 * 7 % (BLOCKS * threads))]
            {
                let expected = run(&emulator, &plain, threads, n, victim).unwrap();
                for (profile, image) in arrangements.iter().zip(&images) {
                    let found = run(&gpu, image, threads, n, victim);
                    let found =
                        found.unwrap_or_else(|error| panic!("{profile:?}, n = {n}: {error}"));
                    assert_eq!(found, expected, "{profile:?}, n = {n}");
                }
                match expected {
                    Outcome::Panic { .. } => panicked += 1,
                    Outcome::Output(_) => finished += 1,
                }
            }
        }
        assert!(
            panicked > 0 && finished > panicked,
            "{panicked} panicked, and {finished} finished"
        );
    });
}
