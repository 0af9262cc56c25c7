//! 128-bit atomics and `alloca`, on any device from sm_90 on.

use cudarun::{ErrorKind, Gpu, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::ptx::Ptx;

const THREADS: u64 = 96;

/// Runs one block. `%g` is 16 bytes of zeros that all threads share, and `%own` as many for each thread's results.
fn run(gpu: &Gpu, items: &str, body: &str) -> Result<Vec<[u64; 2]>> {
    let text = format!(
        ".version 8.3\n.target sm_90\n.address_size 64\n.shared .align 16 .b8 tile[16];\n{items}\n\
         .visible .entry k(.param .u64 out) {{ .reg .b64 %g, %own, %t, %a, %b, %c, %d; .reg .b128 %old, %new, %seen; \
         .reg .pred %p; ld.param.u64 %g, [out]; cvt.u64.u32 %t, %tid.x; mad.lo.u64 %own, %t, 16, %g; \
         add.u64 %own, %own, 16;\n{body}\nret; }}"
    );
    let out = gpu.zeros::<[u64; 2]>(THREADS as usize + 1)?;
    // SAFETY: no kernel can harm the emulator, and those for a GPU stay inside their memory.
    unsafe { Ptx::new(text).launch("k", gpu.grid(1, THREADS as u32), &[&out.as_ptr()]) }?;
    out.to_vec()
}

fn device() -> Result<Option<Gpu>> {
    Ok(Some(Gpu::auto()?).filter(|gpu| gpu.compute_capability() >= (9, 0)))
}

/// Runs `body`, in which `AT` is 16 bytes of zeros, in each space.
fn in_each_space(gpu: &Gpu, body: &str) -> Result<[Vec<[u64; 2]>; 2]> {
    let shared = format!(
        "st.shared.v2.u64 [tile], {{0, 0}}; bar.sync 0; {} bar.sync 0; ld.shared.b128 %old, [tile]; \
         st.global.b128 [%g], %old;",
        body.replace("SPACE", "shared").replace("AT", "tile")
    );
    Ok([
        run(gpu, "", &body.replace("SPACE", "global").replace("AT", "%g"))?,
        run(gpu, "", &shared)?,
    ])
}

#[test]
fn a_wide_exchange_moves_both_halves_together() -> Result<()> {
    let Some(gpu) = device()? else { return Ok(()) };
    let body = "add.u64 %a, %t, 1; shl.b64 %b, %a, 40; mov.b128 %new, {%a, %b}; \
                atom.SPACE.exch.b128 %new, [AT], %new; st.global.b128 [%own], %new;";
    for mut found in in_each_space(&gpu, body)? {
        found.sort();
        assert_eq!(found, Vec::from_iter((0..=THREADS).map(|it| [it, it << 40])));
    }
    Ok(())
}

#[test]
fn a_wide_swap_compares_both_halves() -> Result<()> {
    let Some(gpu) = device()? else { return Ok(()) };
    // An even thread adds to the low half, and an odd one to the high half, so one half often matches alone.
    let body = "mov.u64 %a, 0; mov.u64 %b, 0; AGAIN: mov.b128 %old, {%a, %b}; and.b64 %d, %t, 1; \
                xor.b64 %c, %d, 1; mad.lo.u64 %c, %c, %t, %a; mad.lo.u64 %d, %d, %t, %b; mov.b128 %new, {%c, %d}; \
                atom.SPACE.cas.b128 %seen, [AT], %old, %new; mov.b128 {%c, %d}, %seen; setp.ne.u64 %p, %a, %c; \
                setp.ne.or.u64 %p, %b, %d, %p; mov.u64 %a, %c; mov.u64 %b, %d; @%p bra AGAIN;";
    for found in in_each_space(&gpu, body)? {
        assert_eq!(found[0], [0, 1].map(|first| (first..THREADS).step_by(2).sum::<u64>()));
    }
    Ok(())
}

#[test]
fn alloca_gives_each_call_its_own_aligned_memory() -> Result<()> {
    let Some(gpu) = device()? else { return Ok(()) };
    let items = ".func (.reg .b64 %y) twice(.reg .b64 %x) { .reg .b64 %at; alloca.u64 %at, 8; \
                 st.local.u64 [%at], %x; ld.local.u64 %y, [%at]; add.u64 %y, %y, %x; ret; }";
    // The loop would need 16 KiB if it gave nothing back.
    let body = ".reg .b64 %top, %i; add.u64 %c, %t, 9; alloca.u64 %a, %c, 8; alloca.u64 %b, 8, 32; \
                st.local.u64 [%a], %t; st.local.u64 [%b], 5; mov.u64 %i, 0; AGAIN: stacksave.u64 %top; \
                alloca.u64 %d, 64; st.local.u64 [%d], %i; stackrestore.u64 %top; add.u64 %i, %i, 1; \
                setp.lt.u64 %p, %i, 256; @%p bra AGAIN; call (%d), twice, (%t); ld.local.u64 %a, [%a]; \
                ld.local.u64 %c, [%b]; mad.lo.u64 %a, %a, %c, %d; and.b64 %b, %b, 31; \
                st.global.v2.u64 [%own], {%a, %b};";
    assert_eq!(run(&gpu, items, body)?[1..], Vec::from_iter((0..THREADS).map(|t| [t * 7, 0])));
    Ok(())
}

#[test]
fn too_large_an_alloca_is_reported() -> Result<()> {
    for bytes in ["8193", "-1"] {
        let body = format!("mov.u64 %b, {bytes}; alloca.u64 %a, %b; st.local.u8 [%a], 1;");
        assert_fails(run(&Gpu::emulated()?, "", &body), ErrorKind::Sanitizer, &["out-of-bounds"]);
    }
    Ok(())
}
