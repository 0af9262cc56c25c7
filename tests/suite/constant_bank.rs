//! Small tables and array arguments that are indexed at run time are read from the constant bank, with no copy.

use cudarun::__private::{compiled_ptx, general};
use cudarun::prelude::*;
use cudarun::{ErrorKind, Kernel, Result};
use cudarun_tests::assert_fails;

#[kernels]
mod banked {
    use cudarun::prelude::*;

    pub const PRIMES: [u32; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
    pub const SIGNED: [[i8; 3]; 4] = [[-1, 2, -3], [4, -5, 6], [-7, 8, -9], [10, -128, 127]];

    #[derive(Clone, Copy, DeviceCopy)]
    #[repr(C)]
    pub struct Filter {
        pub shift: u8,
        pub taps: [i16; 11],
        pub scales: [f64; 10],
    }

    pub fn filtered(filter: Filter, k: usize) -> f64 {
        let (taps, scales) = (filter.taps, filter.scales);
        f64::from(taps[k] >> filter.shift) * scales[k % 10]
    }

    #[kernel]
    pub fn same_index(n: usize, out: &mut [i32]) {
        for k in 0..n {
            out[thread::index()] += PRIMES[k] as i32 * i32::from(SIGNED[k / 3][k % 3]);
        }
    }

    #[kernel]
    pub fn own_index(out: &mut [u32]) {
        out[thread::index()] = PRIMES[thread::index()];
    }

    #[kernel]
    pub fn array_argument(weights: [u32; 12], keys: &[u32], out: &mut [u32]) {
        out[thread::index()] = weights[keys[thread::index()] as usize];
    }

    #[kernel]
    pub fn fields(filter: Filter, out: &mut [f64]) {
        out[thread::index()] = filtered(filter, thread::index());
    }

    /// Each thread changes its own copy.
    #[kernel]
    pub fn written(mut weights: [u32; 12], out: &mut [u32]) {
        weights[thread::index()] = 0;
        out[thread::index()] = weights[thread::index() / 2];
    }

    /// The array has an argument's elements in another order, and one reference may lead to any of three spaces.
    #[kernel]
    pub fn mixed(weights: [u32; 12], x: &[u32], out: &mut [u32]) {
        let (t, mut reversed) = (thread::index(), weights);
        reversed.reverse();
        let chosen: &[u32] = [&weights[..], &PRIMES[..], x][t % 3];
        out[t] = reversed[t] * 1000 + chosen[t];
    }
}
use banked::*;

const WEIGHTS: [u32; 12] = [90, 81, 72, 63, 54, 45, 36, 27, 18, 9, 99, 1];

/// Asserts of both of a kernel's images which of these words they have.
#[track_caller]
fn assert_reads(name: &str, has: &str, lacks: &str) {
    let kernel = Kernel::named(&format!("banked::{name}")).unwrap();
    for ptx in [kernel, general(kernel)].map(compiled_ptx) {
        assert!(ptx.contains(has) && !ptx.contains(lacks), "{ptx}");
    }
}

#[test]
fn a_table_is_in_the_bank_if_a_warp_reads_one_element() -> Result<()> {
    assert_reads("same_index", "ld.const", "ld.global.nc");
    assert_reads("own_index", "ld.global.nc", "ld.const");
    let gpu = Gpu::auto()?;
    for n in [0, 1, 5, 12] {
        let terms = PRIMES.iter().zip(SIGNED.as_flattened()).take(n);
        let (mut out, sum) = (gpu.zeros(3)?, terms.map(|(&a, &b)| a as i32 * i32::from(b)).sum());
        same_index(gpu.grid(1, 3), n, &mut out)?;
        assert_eq!(out.to_vec()?, [sum; 3]);
    }
    same_index(gpu.grid(1, 1), 13, &mut gpu.zeros(1)?)?;
    assert_fails(gpu.sync(), ErrorKind::KernelPanic, &["the len is 12 but the index is 12"]);
    let mut out = gpu.zeros(12)?;
    own_index(gpu.grid(1, 12), &mut out)?;
    assert_eq!(out.to_vec()?, PRIMES);
    Ok(())
}

#[test]
fn an_argument_is_indexed_where_it_is() -> Result<()> {
    assert_reads("array_argument", "ld.param", ".local");
    assert_reads("fields", "ld.param", ".local");
    let gpu = Gpu::auto()?;
    let (keys, mut out) = (gpu.upload(&[11, 0, 4, 12])?, gpu.zeros(3)?);
    array_argument(gpu.grid(1, 3), WEIGHTS, &keys, &mut out)?;
    assert_eq!(out.to_vec()?, [1, 90, 54]);
    array_argument(gpu.grid(1, 4), WEIGHTS, &keys, &mut gpu.zeros(4)?)?;
    assert_fails(gpu.sync(), ErrorKind::KernelPanic, &["the len is 12 but the index is 12"]);

    let filter = Filter {
        shift: 1,
        taps: std::array::from_fn(|k| 900 - 200 * k as i16),
        scales: std::array::from_fn(|k| k as f64 + 0.25),
    };
    let mut out = gpu.zeros(11)?;
    fields(gpu.grid(1, 11), filter, &mut out)?;
    assert_eq!(out.to_vec()?, Vec::from_iter((0..11).map(|k| filtered(filter, k))));
    Ok(())
}

#[test]
fn an_argument_that_is_changed_or_chosen_keeps_its_copy() -> Result<()> {
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(12)?;
    written(gpu.grid(1, 12), WEIGHTS, &mut out)?;
    assert_eq!(out.to_vec()?, [0, 90, 81, 81, 72, 72, 63, 63, 54, 54, 45, 45]);
    mixed(gpu.grid(1, 12), WEIGHTS, &gpu.filled(12, 500)?, &mut out)?;
    let expected = (0..12).map(|t| WEIGHTS[11 - t] * 1000 + [WEIGHTS[t], PRIMES[t], 500][t % 3]);
    assert_eq!(out.to_vec()?, Vec::from_iter(expected));
    Ok(())
}
