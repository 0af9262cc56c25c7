//! Tied lists, and the candidates of `tune`.

use cudarun::prelude::*;
use cudarun::{ErrorKind, Kernel, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::mangled::Params;

#[kernels]
mod tied {
    use cudarun::prelude::*;

    const WIDE: usize = 96;

    /// It has a parameter of its own name, and one that is not tuned between two that are.
    #[kernel(
        (ROWS, THREADS) = [(1, 32), (2, 64), (2, WIDE)],
        T = [u32, u64],
        NEGATE = [false, true],
        tune(THREADS, ROWS),
        block = THREADS,
    )]
    pub fn tell<T: Number, const ROWS: usize, const NEGATE: bool, const THREADS: usize>(
        out: &mut [i32],
        tell: T,
    ) {
        if thread::index() == 0 && tell == T::ONE {
            out[0] = if NEGATE { -(ROWS as i32) } else { ROWS as i32 };
            out[1] = block::dim().x as i32;
        }
    }
}

#[kernel((T, N) = [(u8, 16), (u32, 4), (u32, 8)], tune(N))]
unsafe fn by_type<T: DeviceCopy, const N: usize>(_: &[T], out: &mut [u64]) {
    out[0] = N as u64;
}

macro_rules! from_macro {
    ($($pair:expr),*) => {
        #[kernel((A, B) = [$($pair),*], tune(A, B))]
        fn difference<const A: i32, const B: i32>(out: &mut [i32]) {
            out[0] = A - B;
        }
    };
}

from_macro!((1, -2), (5, 3));

#[kernels(ptx = "kernels/mangled.ptx")]
unsafe extern "C" {
    #[link_name = "ns::scale<{T}, {N}>"]
    #[instances((T, N) = [(f32, 4), (f64, 8)])]
    #[instances(T = [f32], N = [8])]
    #[tune(N)]
    #[requires(p.count >= 0, x.len() >= p.count, bias.is_none())]
    safe fn scaled<T: DeviceCopy, const N: usize>(x: &mut [T], bias: Option<&[T]>, p: Params);
}

#[test]
fn a_tied_list_gives_only_its_own_combinations() -> Result<()> {
    let names = Kernel::all().map(Kernel::name).filter(|name| name.starts_with("tell<"));
    assert_eq!(names.count(), 3 * 2 * 2);
    let gpu = Gpu::auto()?;
    let mut out = gpu.zeros(2)?;
    tied::tell::<u64, 2, true, 64>(gpu.over(1), &mut out, 1)?;
    assert_eq!(out.to_vec()?, [-2, 64]);
    let crossed = tied::tell::<u64, 1, true, 64>(gpu.over(1), &mut out, 1);
    assert_fails(crossed, ErrorKind::Unsupported, &["ROWS = 1", "THREADS = 64"]);
    Ok(())
}

#[test]
fn each_candidate_launches_its_instance() -> Result<()> {
    use tied::tell;
    let gpu = Gpu::auto()?;
    let (mut out, mut seen) = (gpu.zeros(2)?, Vec::new());
    for candidate in tell::CANDIDATES {
        candidate.launch::<u32, true>(gpu.over(1), &mut out, 1)?;
        assert_eq!(out.to_vec()?, [-(candidate.ROWS as i32), candidate.THREADS as i32]);
        seen.push(candidate.THREADS);
    }
    assert_eq!(seen, [32, 64, 96]);

    let unlisted = tell { ROWS: 1, THREADS: 64 }.launch::<u32, true>(gpu.over(1), &mut out, 1);
    assert_fails(unlisted, ErrorKind::Unsupported, &["tell { ROWS: 1, THREADS: 64 }"]);

    for (candidate, expected) in difference::CANDIDATES.iter().zip([3, 2]) {
        candidate.launch(gpu.over(1), &mut out)?;
        assert_eq!(out.to_vec()?[0], expected);
    }
    Ok(())
}

#[test]
fn a_candidate_of_another_type_is_skipped() -> Result<()> {
    let gpu = Gpu::emulated()?;
    let (x, mut out) = (gpu.zeros::<u32>(1)?, gpu.zeros(1)?);
    // SAFETY: `out` has an element.
    gpu.run_tuned((), by_type::CANDIDATES, |s, it| unsafe {
        it.launch(s.grid(1, 1), &x, &mut out)
    })?;
    assert_eq!((by_type::CANDIDATES.len(), out.to_vec()?), (3, vec![4]));
    Ok(())
}

#[test]
fn a_foreign_kernel_has_candidates_too() -> Result<()> {
    let gpu = Gpu::auto()?;
    assert_eq!(scaled::CANDIDATES, [scaled { N: 4 }, scaled { N: 8 }]);
    let (mut x, params) = (gpu.filled(1, 1.0f32)?, Params { gain: 1.0, count: 1 });
    for candidate in scaled::CANDIDATES {
        candidate.launch(gpu.over(1), &mut x, None, params)?;
    }
    assert_eq!(x.to_vec()?, [32.0]);
    let absent = scaled::<f64, 4>(gpu.over(1), &mut gpu.zeros(1)?, None, params);
    assert_fails(absent, ErrorKind::Unsupported, &["no instance"]);
    Ok(())
}
