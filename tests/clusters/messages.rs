//! Flags, mbarriers and asynchronous writes between the blocks of a cluster.

use cudarun::{Gpu, Result};
use cudarun_emulator::tensor_map::{Tiled, encode_tiled};

use crate::sketch::{BLOCKS, COUNTED, SYNC, THREADS, WAIT, expect, init, round, run_on, value};

const READ: &str = "ld.shared.u32 %r, [%own];";

/// What a thread gets from its twin in the block before.
fn passed_on(block: u32, t: u32) -> u32 {
    value(round(block, 3), t)
}

#[test]
fn a_flag_hands_data_to_another_block() {
    let clear = "st.shared.u32 [%own+1024], 0;";
    let send = "st.shared::cluster.u32 [%nown], %v;";
    for (signal, acquire) in [
        ("st.release.cluster.shared::cluster.u32 [%nown+1024], 1;", "ld.acquire.cluster"),
        (
            "fence.acq_rel.cluster; red.relaxed.cluster.shared::cluster.add.u32 [%nown+1024], 1;",
            "ld.acquire.gpu",
        ),
        ("atom.release.gpu.shared::cluster.exch.b32 %i, [%nown+1024], 1;", "ld.acquire.cluster"),
    ] {
        let wait = format!(
            "AGAIN: {acquire}.shared.u32 %i, [%own+1024]; setp.eq.u32 %p, %i, 0; @%p bra AGAIN;"
        );
        expect(&[clear, SYNC, send, signal, &wait, READ], passed_on);
    }
}

#[test]
fn the_barrier_orders_global_memory_too() {
    let read = "sub.s32 %i, %next, %rank; mad.wide.s32 %w, %i, 256, %out; ld.global.u32 %r, [%w];";
    expect(&["st.global.u32 [%out], %v;", SYNC, read, SYNC], |block, t| value(round(block, 1), t));
}

#[test]
fn a_thread_arrives_at_another_blocks_mbarrier() {
    let send = "st.shared::cluster.u32 [%nown], %v;";
    for arrive in [
        "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%nb];",
        "cvta.shared.u64 %w, signal; mapa.u64 %w, %w, %next; mbarrier.arrive.release.cluster.b64 _, [%w];",
    ] {
        expect(&[&init(THREADS, 0), send, arrive, WAIT, READ], passed_on);
    }
}

#[test]
fn st_async_sends_each_width() {
    let to = format!("st.async.shared::cluster.{COUNTED}");
    expect(&[&init(0, 256), &format!("{to}.u32 [%nown], %v, [%nb];"), WAIT, READ], passed_on);
    let wide = "mad.lo.u32 %j, %t, 16, %ns; mov.b64 %w, {%t, %v};";
    let read = |offset| format!("mad.lo.u32 %j, %t, 16, %s; ld.shared.u32 %r, [%j+{offset}];");
    for (form, bytes, offset) in [
        ("b64 [%j], %w", 8, 4),
        ("v2.f32 [%j], {%t, %v}", 8, 4),
        ("v4.b32 [%j], {%t, %t, %v, %t}", 16, 8),
        ("v2.u64 [%j], {%w, %w}", 16, 12),
    ] {
        let send = format!("{to}.{form}, [%nb];");
        expect(&[&init(0, bytes * THREADS), wide, &send, WAIT, &read(offset)], passed_on);
    }
}

type Reduction = (&'static str, fn(u32, u32) -> u32);

const REDUCTIONS: [Reduction; 8] = [
    ("add.u32", u32::wrapping_add),
    ("min.u32", u32::min),
    ("max.s32", |old, new| (old as i32).max(new as i32) as u32),
    ("inc.u32", |old, limit| if old >= limit { 0 } else { old + 1 }),
    ("dec.u32", |old, limit| if old == 0 || old > limit { limit } else { old - 1 }),
    ("and.b32", |old, new| old & new),
    ("or.b32", |old, new| old | new),
    ("xor.b32", |old, new| old ^ new),
];

#[test]
fn reductions_update_another_block() {
    let fill = "mad.lo.u32 %i, %t, 300, -900; st.shared.u32 [%own], %i; st.shared.u32 [%own+1024], %v; \
                fence.proxy.async;";
    for (form, reduce) in REDUCTIONS {
        let wanted = |block, t: u32| reduce((t * 300).wrapping_sub(900), passed_on(block, t));
        for send in [
            format!(
                "red.async.relaxed.cluster.shared::cluster.{COUNTED}.{form} [%nown], %v, [%nb];"
            ),
            format!(
                "@%first cp.reduce.async.bulk.shared::cluster.shared::cta.{COUNTED}.{form} [%ns], [%s+1024], 256, [%nb];"
            ),
        ] {
            expect(&[fill, SYNC, &init(0, 256), &send, WAIT, READ, SYNC], wanted);
        }
    }
}

#[test]
fn many_threads_reduce_one_word() {
    let send = format!(
        "mov.b64 %w, {{-1, %v}}; red.async.relaxed.cluster.shared::cluster.{COUNTED}.add.u64 [%ns], %w, [%nb];"
    );
    let lines = [
        "st.shared.u32 [%own], 0;",
        SYNC,
        &init(0, 8 * THREADS),
        &send,
        WAIT,
        "ld.shared.u32 %r, [%s+4];",
    ];
    expect(&lines, |block, _| (0..THREADS).map(|t| passed_on(block, t)).sum::<u32>() + THREADS - 1);
}

#[test]
fn a_bulk_copy_goes_to_another_block() {
    let fill = "st.shared.u32 [%own+1024], %v; fence.proxy.async; bar.sync 0;";
    let copy = format!(
        "@%first cp.async.bulk.shared::cluster.shared::cta.{COUNTED} [%ns], [%s+1024], 256, [%nb];"
    );
    expect(&[fill, &init(0, 256), &copy, WAIT, READ, SYNC], passed_on);

    let load = format!(
        "mad.wide.u32 %w, %rank, 16, %g; @%first cp.async.bulk.shared::cluster.global.{COUNTED} [%ns], [%w], 256, [%nb];"
    );
    expect(&[&init(0, 256), &load, WAIT, READ], |block, t| (block + 3) % 4 * 4 + t);
}

#[test]
fn a_multicast_reaches_the_blocks_of_its_mask() {
    let cast = format!("cp.async.bulk.shared::cluster.global.{COUNTED}.multicast::cluster");
    let quarter = format!(
        "mad.wide.u32 %w, %rank, 64, %g; mad.lo.u32 %j, %rank, 64, %s; mov.u16 %h, 15; \
         @%first {cast} [%j], [%w+256], 64, [%b], %h;"
    );
    expect(&[&init(0, 256), &quarter, WAIT, READ], |_, t| 64 + t);

    let odd = format!("@%leader {cast} [%s], [%g+16], 256, [%b], 10;");
    let skip = "and.b32 %i, %rank, 1; setp.eq.u32 %p, %i, 0; @%p bra END;";
    expect(&[&init(0, 256), &odd, skip, WAIT, READ, "END:", SYNC], |block, t| block % 2 * (4 + t));
}

#[test]
fn a_box_of_a_tensor_is_multicast_too() -> Result<()> {
    let gpu = Gpu::emulated()?;
    let tensor = gpu.upload(&Vec::from_iter(0..32 * 16u32))?;
    let layout = Tiled {
        data_type: 2,
        address: tensor.as_ptr().address(),
        dimensions: &[32, 16],
        strides: &[128],
        box_dimensions: &[8, 8],
        element_strides: &[1, 1],
        ..Tiled::default()
    };
    let map = gpu.upload(&encode_tiled(&layout).unwrap())?;
    let cast = format!(
        "@%leader cp.async.bulk.tensor.2d.shared::cluster.global.{COUNTED}.multicast::cluster \
         [%s], [%g, {{4, 2}}], [%b], 15;"
    );
    let found = run_on(&gpu, map.as_ptr().address(), &[&init(0, 256), &cast, WAIT, READ])?;
    let wanted = Vec::from_iter((0..THREADS).map(|t| (2 + t / 8) * 32 + 4 + t % 8));
    assert_eq!(found, wanted.repeat(BLOCKS as usize));
    Ok(())
}

#[test]
fn a_ring_of_blocks_passes_values_for_many_rounds() {
    // `%b` counts a value's bytes, and the mbarrier at `%s+1024` tells the sender that the last one was read.
    let setup = "@%first mbarrier.init.shared.b64 [%s+1024], 64; add.u32 %j, %rank, 3; and.b32 %j, %j, 3; \
                 mapa.shared::cluster.u32 %j, %s, %j; mov.u32 %r, %v; mov.u32 %v, 0;";
    let wait = |at| {
        format!(
            "{{ AGAIN: mbarrier.try_wait.parity.acquire.cluster.shared.b64 %p, [{at}], %i; @!%p bra AGAIN; }}"
        )
    };
    let lines = [
        setup,
        &init(0, 256),
        "NEXT: and.b32 %i, %v, 1; add.u32 %r, %r, 1;",
        &format!("st.async.shared::cluster.{COUNTED}.u32 [%nown], %r, [%nb];"),
        &wait("%b"),
        READ,
        "@%first mbarrier.arrive.expect_tx.shared.b64 _, [%b], 256;",
        "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%j+1024];",
        &wait("%s+1024"),
        "add.u32 %v, %v, 1; setp.lt.u32 %p, %v, 21; @%p bra NEXT;",
    ];
    expect(&lines, |block, t| passed_on(block, t) + 21);
}
