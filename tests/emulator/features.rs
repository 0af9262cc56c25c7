//! Correct kernels give the right results and raise no alarm, on whatever device `Gpu::auto` opens.

use cudarun::{EmulatorOptions, ErrorKind, Gpu, Launch, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::isolate::is_child;
use cudarun_tests::ptx::Ptx;
use cudarun_tests::toolkit::Compiler;

const SOURCE: &str = include_str!("../kernels/emulator/features.cu");

fn built() -> Ptx {
    Ptx::new(include_str!("../kernels/emulator/features.ptx"))
}

fn run(gpu: &Gpu, ptx: Ptx, kernel: &str, launch: Launch<'_>) -> Result<Vec<u32>> {
    let out = gpu.zeros::<u32>(2048)?;
    // SAFETY: at the shapes that these tests use, every kernel stays within that many words.
    unsafe { ptx.launch(kernel, launch, &[&out.as_ptr()]) }?;
    out.slice(..32).to_vec().and_then(|head| {
        // Only `padded_copies` leaves words with no value, and its results are the first ones.
        if kernel == "padded_copies" { Ok(head) } else { out.to_vec() }
    })
}

/// Each kernel, its grid and block, and how its output must start.
fn cases() -> Vec<(&'static str, (u32, u32), Vec<u32>)> {
    let each = |count: u32, value: fn(u32) -> u32| (0..count).map(value).collect::<Vec<_>>();
    let mirrored = [vec![12], each(768, |t| t), each(768, |t| 767 - t)].concat();
    let bytes =
        each(32, |word| u32::from_le_bytes([0, 1, 2, 3].map(|byte| 7 + word as u8 * 4 + byte)));
    vec![
        ("recursion", (1, 40), each(40, |t| [0, 1, 1, 2, 3, 5, 8, 13, 21, 34][t as usize % 10])),
        ("virtual_calls", (1, 40), each(40, |t| if t % 2 == 1 { t * t } else { t })),
        ("variables", (1, 6), vec![2, 3, 5, 7, 11, 0, 101]),
        ("variables", (1, 6), vec![2, 3, 5, 7, 11, 0, 102]),
        ("generic_pointers", (1, 50), each(50, |t| t * 5)),
        ("spin_lock", (3, 70), vec![0, 210]),
        ("lanes_take_turns", (1, 40), vec![40]),
        ("grid_barrier", (12, 64), mirrored),
        ("last_block_sums", (5, 64), vec![5, 320 * 319 / 2]),
        ("producer_and_consumer", (1, 96), each(32, |t| 6 * (31 - t))),
        ("early_exit_and_half_warps", (1, 96), each(48, |t| (47 - t) ^ 15)),
        (
            "shuffles_from_two_branches",
            (1, 32),
            each(32, |t| if t % 2 == 1 { (t - 1) * 100 } else { 2 + (t + 1) * 10 }),
        ),
        ("same_value_and_neighbouring_bytes", (1, 128), [vec![1], bytes].concat()),
        ("swap_loop", (2, 64), vec![128 * 127 / 2]),
        ("padded_copies", (1, 32), each(32, |t| t + 5 + t * t)),
        ("device_heap", (1, 40), each(40, |t| t + 1)),
    ]
}

fn check_all(gpu: &Gpu, ptx: Ptx) -> Result<()> {
    for (kernel, (blocks, threads), expected) in cases() {
        let found = run(gpu, ptx, kernel, gpu.grid(blocks, threads).shared_bytes(threads * 4))?;
        assert_eq!(found[..expected.len()], expected, "{kernel}");
    }
    Ok(())
}

#[test]
fn correct_kernels_give_their_results() -> Result<()> {
    check_all(&Gpu::auto()?, built())
}

#[test]
fn correct_kernels_give_their_results_on_several_cores() -> Result<()> {
    let gpu = EmulatorOptions::new().checks(false).cores(4).open()?;
    check_all(&gpu, built())?;
    assert_eq!(run(&gpu, built(), "spin_lock", gpu.grid(40, 64))?[..2], [0, 2560]);
    Ok(())
}

#[test]
#[ignore = "needs the CUDA toolkit"]
fn toolkit_builds_of_correct_kernels_give_their_results() -> Result<()> {
    let compilers = [Compiler::NvccDebug, Compiler::Clang];
    compilers
        .into_iter()
        .try_for_each(|compiler| check_all(&Gpu::auto()?, compiler.build("features.cu", SOURCE)))
}

#[test]
fn a_struct_with_unset_parts_can_be_read_by_the_host() -> Result<()> {
    let gpu = Gpu::auto()?;
    // SAFETY: the kernel writes to every element.
    let out = unsafe { gpu.uninit::<[u32; 4]>(8 + 32) }?;
    // SAFETY: it takes 32 words and then 32 structs of 16 bytes.
    unsafe { built().launch("padded_copies", gpu.grid(1, 32), &[&out.as_ptr()]) }?;
    assert_eq!(out.to_vec()?[8 + 9][1], 81);
    Ok(())
}

#[test]
fn printf_formats_as_c_does() -> Result<()> {
    if is_child() {
        let gpu = Gpu::auto()?;
        return run(&gpu, built(), "prints", gpu.grid(1, 1)).and_then(|_| gpu.sync());
    }
    let text = crate::rerun("features::printf_formats_as_c_does", &[]).succeeded();
    assert!(text.contains("<-7|   42|ff  |010|+1099511627776|-05|k|ab|    de|%>\n"), "{text}");
    assert!(
        text.contains("<1.500000|   -2.35|1.234568e+04|1E-10|100|1e+06|0x1.8p-1|00002|0x1f>\n"),
        "{text}"
    );
    Ok(())
}

#[test]
fn a_failed_assert_is_a_panic_that_names_its_thread_and_line() -> Result<()> {
    let gpu = Gpu::emulated()?;
    run(&gpu, built(), "asserts", gpu.grid(1, 5))?;
    let line = SOURCE.lines().position(|line| line.contains("KERNEL(asserts)")).unwrap() + 1;
    let phrases =
        ["`threadIdx.x + out[0] != 5`", "thread (5, 0, 0)", &format!("features.cu:{line}")];
    assert_fails(run(&gpu, built(), "asserts", gpu.grid(1, 8)), ErrorKind::KernelPanic, &phrases);
    Ok(())
}
