//! The comparison itself, on a kernel and host functions that differ on purpose.

use cudarun::prelude::*;
use cudarun_tests::compare::Case;

#[kernels]
mod device {
    use cudarun::prelude::*;

    #[kernel]
    pub fn store_then_panic(
        _a: &[u8],
        _b: &[u8],
        x: &mut [u64],
        _y: &mut [u8],
        _s: u8,
        _n: usize,
        _seen: &mut [u64],
    ) {
        x.fill(77);
        panic!("planted");
    }
}

#[test]
fn each_kind_of_difference_is_seen() -> cudarun::Result<()> {
    let (gpu, case) =
        (Gpu::auto()?, Case { seed: 0, threads: 1, without: "", check: |_, _| Ok(0) });
    let against = |host| {
        case.compare(&gpu, host, device::store_then_panic).map_err(|error| error.to_string())
    };
    // A kernel may lack a store from before its panic.
    let stores_twice = against(|_, _, x, _, _, _, _, tick| {
        x.fill(77);
        tick();
        x.fill(78);
        panic!("planted")
    });
    assert_eq!(stores_twice, Ok(4));

    for (outcome, phrase) in [
        (against(|_, _, _, _, _, _, _, _| panic!("planted")), "x[0] is 77"),
        (against(|_, _, _, _, _, _, _, _| panic!("another")), "the host's panics are [Panic"),
        (against(|_, _, _, _, _, _, _, _| 0), "the host's panics are []"),
    ] {
        assert!(outcome.as_ref().is_err_and(|why| why.contains(phrase)), "{outcome:?}");
    }
    Ok(())
}

#[kernels]
mod together {
    #[kernel(block = 40)]
    pub fn sum_of_those_that_stay(a: &[u32], _x: &mut [u32], _n: u32, seen: &mut [u32]) {
        if !thread::idx().x.is_multiple_of(3) {
            seen[thread::index()] = block::sum(a[thread::index()]);
        }
    }
}

#[test]
fn a_difference_in_a_collective_is_seen() -> cudarun::Result<()> {
    use cudarun_tests::compare::team::{Memory, block, thread};

    fn host<const FACTOR: u32>(a: &[u32], _: Memory<u32>, _: u32, mut seen: Memory<u32>) {
        let me = (block::idx().x * 40 + thread::idx().x) as usize;
        if !thread::idx().x.is_multiple_of(3) {
            let sum = block::sum(a[me] * FACTOR);
            seen[me] = sum;
        }
    }
    let (gpu, case) =
        (Gpu::auto()?, Case { seed: 0, threads: 40, without: "", check: |_, _| Ok(0) });
    let against =
        |host| case.compare_team(&gpu, [40, 1, 1], host, together::sum_of_those_that_stay);
    against(host::<1>).unwrap();
    assert!(against(host::<2>).unwrap_err().to_string().starts_with("seen[1] is"));
    Ok(())
}
