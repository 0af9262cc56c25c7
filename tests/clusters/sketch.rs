//! Short kernels in PTX for two clusters of four blocks.

use cudarun::{ErrorKind, Gpu, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::ptx::Ptx;

pub const BLOCKS: u32 = 8;
pub const THREADS: u32 = 64;
pub const COUNTED: &str = "mbarrier::complete_tx::bytes";
pub const SYNC: &str = "barrier.cluster.arrive; barrier.cluster.wait;";
/// Waits for the first phase of the block's mbarrier.
pub const WAIT: &str =
    "{ AGAIN: mbarrier.try_wait.parity.acquire.cluster.shared.b64 %p, [%b], 0; @!%p bra AGAIN; }";

/// The device of `Gpu::auto`, if it has clusters.
pub fn device() -> Result<Option<Gpu>> {
    Ok(Some(Gpu::auto()?).filter(|gpu| gpu.compute_capability() >= (9, 0)))
}

/// What thread `t` of block `block` has in `%v`.
pub fn value(block: u32, t: u32) -> u32 {
    block * 1000 + t + 1
}

/// The block that is `step` ranks further round in the same cluster.
pub fn round(block: u32, step: u32) -> u32 {
    block / 4 * 4 + (block + step) % 4
}

/// Sets up the mbarrier at `%b` in every block, for so many arrivals and bytes, as CUTLASS does.
pub fn init(arrivals: u32, bytes: u32) -> String {
    format!(
        "@%first mbarrier.init.shared.b64 [%b], {}; @%first mbarrier.arrive.expect_tx.shared.b64 _, [%b], {bytes}; \
         fence.mbarrier_init.release.cluster; barrier.cluster.arrive.relaxed.aligned; barrier.cluster.wait.aligned;",
        arrivals + 1
    )
}

/// In `body`, `%t` is the thread's number, `%first` holds in thread 0 and `%leader` in that of rank 0. `%s` is 2 KiB
/// of shared memory, of which `%own` is the thread's word, and `%b` an mbarrier. `%ns`, `%nown` and `%nb` are those of
/// the block of rank `%next`. `%g` is 1 KiB of global memory that counts from 0, and `%r` is the thread's result.
/// `%p`, `%h`, `%i`, `%j`, `%w` and `%y` are free. The first line of `body` is line 6.
fn module(body: &str) -> String {
    format!(
        ".version 8.6\n.target sm_90\n.address_size 64\n.shared .align 128 .b8 data[2048]; .shared .align 8 .b64 signal;\n\
         .visible .entry k(.param .u64 counting, .param .u64 results) {{ .reg .pred %p, %first, %leader; .reg .b16 %h; \
         .reg .b32 %t, %v, %r, %i, %j, %s, %own, %b, %rank, %next, %ns, %nown, %nb; .reg .b64 %g, %out, %w, %y; \
         {START}\n{body}\nret; }}"
    )
}

const START: &str = "ld.param.u64 %g, [counting]; ld.param.u64 %out, [results]; mov.u32 %t, %tid.x; \
    mov.u32 %i, %ctaid.x; mad.lo.u32 %v, %i, 1000, %t; add.u32 %v, %v, 1; mad.lo.u32 %i, %i, 64, %t; \
    mad.wide.u32 %out, %i, 4, %out; mov.u32 %r, 0; mov.u32 %s, data; mad.lo.u32 %own, %t, 4, %s; mov.u32 %b, signal; \
    mov.u32 %rank, %cluster_ctarank; add.u32 %next, %rank, 1; and.b32 %next, %next, 3; setp.eq.u32 %first, %t, 0; \
    setp.eq.and.u32 %leader, %rank, 0, %first; mapa.shared::cluster.u32 %ns, data, %next; \
    mapa.shared::cluster.u32 %nown, %own, %next; mapa.shared::cluster.u32 %nb, %b, %next;";

pub fn run(gpu: &Gpu, lines: &[&str]) -> Result<Vec<u32>> {
    let counting = gpu.upload(&(0..256).collect::<Vec<u32>>())?;
    run_on(gpu, counting.as_ptr().address(), lines)
}

/// The same, with another address for `%g`.
pub fn run_on(gpu: &Gpu, memory: u64, lines: &[&str]) -> Result<Vec<u32>> {
    let body = lines.join("\n") + " st.global.u32 [%out], %r;";
    let text = module(&body);
    let results = gpu.zeros::<u32>((BLOCKS * THREADS) as usize)?;
    let launch = gpu.grid(BLOCKS, THREADS).cluster(4);
    // SAFETY: no kernel can harm the emulator, and those for a GPU stay inside their memory.
    unsafe { Ptx::new(text).launch("k", launch, &[&memory, &results.as_ptr()]) }?;
    results.to_vec()
}

/// Requires each thread's result to be what `wanted` gives for its block and its number.
#[track_caller]
pub fn expect(lines: &[&str], wanted: impl Fn(u32, u32) -> u32) {
    let Some(gpu) = device().unwrap() else { return };
    let found = run(&gpu, lines).unwrap_or_else(|error| panic!("{lines:#?}\n{error}"));
    let wanted: Vec<_> =
        (0..BLOCKS * THREADS).map(|at| wanted(at / THREADS, at % THREADS)).collect();
    assert_eq!(found, wanted, "{lines:#?}");
}

#[track_caller]
pub fn expect_report(lines: &[&str], phrases: &[&str]) {
    let outcome = run(&Gpu::emulated().unwrap(), lines);
    outcome.as_ref().err().into_iter().for_each(|report| println!("{report}\n"));
    assert_fails(outcome, ErrorKind::Sanitizer, phrases);
}
