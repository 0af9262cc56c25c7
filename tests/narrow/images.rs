//! Which architectures a kernel gets an image for, and which image a device runs.

use cudarun::prelude::*;
use cudarun::{EmulatorOptions, Result};
use half::bf16;

use crate::{devices, ptx, targets};

#[kernels]
mod kernels {
    use half::bf16;

    #[kernel]
    pub fn plain(x: &mut [f32]) {
        x[thread::index()] *= 2.0;
    }

    #[kernel]
    pub fn rounds(x: &[f32], y: &mut [bf16]) {
        y[thread::index()] = bf16::from_f32(x[thread::index()]);
    }

    #[kernel]
    pub fn rounds_in_vain(x: &mut [f32]) {
        let _unused = bf16::from_f32(x[0]);
        x[1] = bf16::from_f32(1.3).to_f32();
    }

    #[kernel(arch = "sm_86")]
    pub fn rounds_on_ampere(x: &[f32], y: &mut [bf16]) {
        y[0] = bf16::from_f32(x[0]);
    }
}

#[test]
fn an_image_is_added_only_where_the_code_differs() {
    assert_eq!(targets("plain"), ["sm_70"]);
    assert_eq!(targets("rounds_in_vain"), ["sm_70"]);
    assert_eq!(targets("rounds"), ["sm_70", "sm_80"]);
    assert_eq!(targets("rounds_on_ampere"), ["sm_86"]);
    assert!(!ptx("rounds", 75).contains("bf16") && ptx("rounds", 90).contains("cvt.rn.bf16"));
}

#[test]
fn every_image_runs_and_reports_its_panics() -> Result<()> {
    for gpu in devices() {
        let (x, mut y) = (gpu.upload(&[1.3, -7.7])?, gpu.zeros(2)?);
        kernels::rounds(gpu.grid(1, 2), &x, &mut y)?;
        assert_eq!(y.to_vec()?, [1.3, -7.7].map(bf16::from_f32));
        kernels::rounds(gpu.grid(1, 3), &x, &mut y)?;
        assert!(y.to_vec().unwrap_err().to_string().contains("the len is 2 but the index is 2"));
    }
    Ok(())
}

#[test]
fn the_emulator_reports_the_capability_that_it_is_given() -> Result<()> {
    assert_eq!(Gpu::emulated()?.compute_capability(), (9, 0));
    let gpu = EmulatorOptions::new().compute_capability(7, 5).open()?;
    assert_eq!(gpu.compute_capability(), (7, 5));
    Ok(())
}
