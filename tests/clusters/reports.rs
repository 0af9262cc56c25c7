//! Each misuse of a cluster, planted in a short kernel.

use crate::sketch::{COUNTED, SYNC, THREADS, WAIT, expect_report, init};

const SEND: &str = "st.shared::cluster.u32 [%nown], %v;";
const READ: &str = "ld.shared.u32 %r, [%own];";
const RELAXED: &str = "barrier.cluster.arrive.relaxed; barrier.cluster.wait;";

#[test]
fn what_does_not_order_two_blocks_leaves_a_race() {
    let race = ["data race", "PTX line 7", "PTX line 9"];
    expect_report(&[SYNC, SEND, RELAXED, READ, SYNC], &race);
    expect_report(&[SYNC, SEND, "bar.sync 0;", READ, SYNC], &race);
    let split = format!("barrier.cluster.arrive; {SEND}");
    expect_report(&[SYNC, &split, "barrier.cluster.wait;", READ, SYNC], &race);

    let clear = format!("st.shared.u32 [%own+1024], 0; {SYNC}");
    let flag = "st.release.cta.shared::cluster.u32 [%nown+1024], 1; \
                AGAIN: ld.acquire.cluster.shared.u32 %i, [%own+1024]; setp.eq.u32 %p, %i, 0; @%p bra AGAIN;";
    expect_report(
        &[&clear, SEND, flag, READ, SYNC],
        &["data race", "atomic only for its own block"],
    );
}

#[test]
fn a_flag_of_cluster_scope_counts_for_nothing_in_another_cluster() {
    let lines = [
        "mov.u32 %i, %ctaid.x; setp.eq.and.u32 %p, %i, 0, %first; @%p st.global.u32 [%g+8], 7;",
        "@%p fence.acq_rel.cluster; @%p st.relaxed.gpu.global.u32 [%g], 1; setp.ne.u32 %p, %i, 5; @%p bra END;",
        "AGAIN: ld.acquire.gpu.global.u32 %j, [%g]; setp.eq.u32 %p, %j, 0; @%p bra AGAIN;",
        "ld.global.u32 %r, [%g+8]; END:",
    ];
    expect_report(&lines, &["data race", "block (5, 0, 0)"]);
    let near = lines.map(|line| line.replace("%i, 5", "%i, 3"));
    let near = near.each_ref().map(String::as_str);
    crate::sketch::expect(&near, |block, _| if block == 3 { 7 } else { 0 });
}

#[test]
fn a_block_must_be_running_whichever_runs_first() {
    for rank in [0, 3] {
        let send = format!("setp.eq.u32 %p, %rank, {rank}; @%p {SEND}");
        expect_report(&[&send, SYNC], &["may not have started", "PTX line 6"]);
        expect_report(&[SYNC, &send], &["block that has exited", "PTX line 7"]);
        let between = format!("barrier.cluster.arrive; {send} barrier.cluster.wait;");
        expect_report(&[SYNC, &between], &["block that has exited", "PTX line 7"]);
        crate::sketch::expect(&[RELAXED, &send, RELAXED], |_, _| 0);
    }
}

#[test]
fn a_bad_address_is_reported() {
    for rank in ["4", "16", "-1"] {
        let map = format!("mapa.shared::cluster.u32 %nown, %own, {rank};");
        expect_report(&[SYNC, &map, SEND, SYNC], &["bad cluster rank", "cluster of 4"]);
    }
    let beyond = "st.shared::cluster.u32 [%ns+2048], %v;";
    expect_report(
        &[SYNC, beyond, SYNC],
        &["out-of-bounds write", "offset 2048", "`data` at rank 1"],
    );
    for only_own in [
        "st.shared.u32 [%nown], %v;",
        "cp.async.ca.shared.global [%nown], [%g], 4;",
        "cvta.shared.u64 %w, signal; mapa.u64 %w, %w, %next; mbarrier.test_wait.parity.b64 %p, [%w], 0;",
    ] {
        expect_report(&[&init(0, 0), only_own, SYNC], &["wrong space", "its own block's"]);
    }
    let apart = format!("st.async.shared::cluster.{COUNTED}.u32 [%nown], %v, [%b];");
    expect_report(&[&init(0, 256), &apart, WAIT], &["bad copy", "mbarrier in another block"]);
    let cast = format!("cp.async.bulk.shared::cluster.global.{COUNTED}.multicast::cluster");
    let wide = format!("@%leader {cast} [%s], [%g], 256, [%b], 31;");
    expect_report(&[&init(0, 256), &wide, WAIT], &["bad cluster rank"]);
}

#[test]
fn a_misused_barrier_is_reported() {
    expect_report(&["barrier.cluster.wait;"], &["misused cluster barrier", "has not arrived"]);
    expect_report(
        &["barrier.cluster.arrive;", SYNC],
        &["misused cluster barrier", "a second time"],
    );
    let split = "setp.eq.u32 %p, %rank, 2; setp.lt.and.u32 %p, %t, 32, %p; @%p bar.sync 0;";
    expect_report(
        &[split, SYNC],
        &["barrier deadlock", "block (2, 0, 0) waits for its cluster", "barrier 0"],
    );
}

#[test]
fn a_misused_message_is_reported() {
    let send = format!("st.async.shared::cluster.{COUNTED}.u32 [%nown], %v, [%nb];");
    expect_report(&[&init(0, 256), &send, READ, WAIT], &["`st.async`", "PTX line 7", "PTX line 8"]);
    expect_report(&[&init(0, 256), &send, SYNC], &["exit with an unfinished copy", "`st.async`"]);
    expect_report(&[&init(0, 512), &send, WAIT], &["mbarrier deadlock", "256 bytes"]);
    expect_report(&[SYNC, &send, SYNC], &["misused mbarrier", "not initialised"]);

    let unfenced = init(THREADS, 0).replace("fence.mbarrier_init.release.cluster;", "");
    let arrive = "mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%nb];";
    expect_report(&[&unfenced, arrive, WAIT], &["misused mbarrier", "in a race"]);

    let fill = "st.shared.u32 [%own+1024], %v; fence.proxy.async; bar.sync 0;";
    let copy = format!(
        "@%first cp.async.bulk.shared::cluster.shared::cta.{COUNTED} [%ns], [%s+1024], 256, [%nb];"
    );
    let overwrite = "bar.sync 0; st.shared.u32 [%own+1024], 0;";
    expect_report(
        &[fill, &init(0, 256), &copy, WAIT, overwrite, SYNC],
        &["race with an unfinished copy"],
    );
    let unfenced = fill.replace("fence.proxy.async;", "");
    expect_report(&[&unfenced, &init(0, 256), &copy, WAIT, SYNC], &["missing proxy fence"]);
}
