//! Each misuse of a copy is reported, and the program that it was made from is not.

use cudarun::EmulatorOptions;

use crate::sketch::{COUNTED, FILL, Sketch, expect, expect_in_rust, init, wait, when};

const COPY: &str = "cp.async.cg.shared.global [%own], [%mine], 16;";
const COMMIT: &str = "cp.async.commit_group;";
const WAIT: &str = "cp.async.wait_all;";
const SYNC: &str = "bar.sync 0;";
const READ: &str = "ld.shared.u32 %v, [%own];";
const READ_OTHERS: &str = "xor.b32 %i, %own, 512; ld.shared.u32 %v, [%i+12];";
const WRITE: &str = "st.shared.u8 [%own+3], %t;";
const FENCE: &str = "fence.proxy.async.shared::cta;";
const UNFINISHED: &str = "race with an unfinished copy";
const EXIT: &str = "exit with an unfinished copy";

/// Thread 0 announces `bytes`, and loads a box of 1024.
pub fn load(bytes: u32, to: &str, corner: &str) -> String {
    format!(
        "@%first mbarrier.arrive.expect_tx.shared.b64 _, [%b], {bytes}; \
         @%first cp.async.bulk.tensor.2d.{COUNTED} [{to}], [%map, {{{corner}}}], [%b];"
    )
}

#[test]
fn a_threads_copy_must_be_waited_for() {
    expect(64, &[COPY, COMMIT, "cp.async.wait_group 0;", READ], &[]);
    expect(
        64,
        &[COPY, READ, WAIT],
        &[UNFINISHED, "line 6", "line 7", "no thread has waited", "commit_group"],
    );
    expect(64, &[COPY, WRITE, WAIT], &[UNFINISHED, "writes 1 byte"]);
    expect(64, &[COPY, SYNC, READ, WAIT], &[UNFINISHED]);
    expect(64, &[COPY, "cp.async.wait_group 0;", READ, WAIT], &[UNFINISHED]);
    expect(64, &[COPY, COMMIT, "cp.async.wait_group 1;", READ, WAIT], &[UNFINISHED]);
    expect(64, &[COPY, COMMIT, COMMIT, "cp.async.wait_group 1;", READ], &[]);
    let later = "cp.async.ca.shared.global [%own+4], [%mine], 4;";
    let first = "cp.async.ca.shared.global [%own], [%mine], 4;";
    expect(64, &[first, COMMIT, later, COMMIT, "cp.async.wait_group 1;", READ, WAIT], &[]);
    expect(
        64,
        &[later, COMMIT, first, COMMIT, "cp.async.wait_group 1;", READ, WAIT],
        &[UNFINISHED],
    );
}

#[test]
fn the_wait_must_reach_the_reader() {
    expect(64, &[COPY, WAIT, SYNC, READ_OTHERS], &[]);
    expect(64, &[COPY, SYNC, WAIT, READ_OTHERS], &[UNFINISHED, "Put a barrier"]);
    expect(64, &[COPY, WAIT, READ_OTHERS], &["race"]);
    let beside = "xor.b32 %i, %own, 16; ld.shared.u32 %v, [%i];";
    expect(64, &[COPY, WAIT, "bar.warp.sync -1;", beside], &[]);
    expect(64, &[COPY, WAIT, beside], &[UNFINISHED]);
}

#[test]
fn an_mbarrier_can_wait_for_a_threads_copies() {
    let (counted, extra) = (
        "cp.async.mbarrier.arrive.noinc.shared.b64 [%b];",
        "cp.async.mbarrier.arrive.shared.b64 [%b];",
    );
    let (start, wait, arrive) = (init(0, 64), wait(0, "0"), "mbarrier.arrive.shared.b64 _, [%b];");
    expect(64, &[&start, COPY, counted, &wait, READ_OTHERS], &[]);
    expect(64, &[&start, COPY, COMMIT, extra, arrive, &wait, READ_OTHERS], &[]);
    expect(64, &[&start, COPY, arrive, &wait, READ_OTHERS], &[UNFINISHED]);
    expect(64, &[&start, counted, COPY, &wait, READ], &[UNFINISHED]);
}

#[test]
fn a_copy_may_not_overwrite_what_is_in_use() {
    expect(64, &[FILL, READ_OTHERS, SYNC, COPY, WAIT], &[]);
    expect(64, &[FILL, READ_OTHERS, COPY, WAIT], &["race"]);
    let (start, load, wait) = (init(0, 1), load(1024, "%s", "0, 0"), wait(0, "0"));
    expect(64, &[FILL, &start, READ, SYNC, &load, &wait], &[]);
    expect(64, &[FILL, &start, READ, &load, &wait], &["data race", "by a bulk copy"]);
    expect(64, &[COPY, "cp.async.cg.shared.global [%own], [%mine+16], 16;", WAIT], &[UNFINISHED]);
}

#[test]
fn threads_may_copy_the_same_value() {
    let (same, read) = ("cp.async.cg.shared.global [%s], [%g], 16;", "ld.shared.u32 %v, [%s];");
    expect(32, &[same, WAIT, read], &[]);
    expect(64, &[same, WAIT, read], &[]);
    expect(64, &[same, read, WAIT], &[UNFINISHED]);
}

#[test]
fn a_copys_source_is_checked_as_far_as_it_is_read() {
    expect(1, &["mov.u64 %w, 3; cp.async.cg.shared.global [%s], [%w], 16, 0;", WAIT], &[]);
    expect(
        1,
        &["cp.async.cg.shared.global [%s], [%g+65536], 16, 1;"],
        &["out-of-bounds read", "1 byte"],
    );
    expect(
        1,
        &["mov.u32 %v, 17; cp.async.cg.shared.global [%s], [%g], 16, %v;"],
        &["bad copy", "17 bytes"],
    );
    expect(1, &["cp.async.cg.shared.global [%s], [%g+8], 16;"], &["misaligned", "source"]);
    expect(1, &["cp.async.ca.shared.global [%s+4], [%g], 8;"], &["misaligned", "destination"]);
    expect(1, &["cp.async.cg.shared.global [%b+64], [%g], 16;"], &["out-of-bounds write"]);
    expect(64, &["@%first st.global.u32 [%g+512], 1;", COPY, WAIT], &["data race"]);
}

#[test]
fn a_bulk_load_must_be_waited_for_in_its_phase() {
    let (start, first, wait_0) = (init(0, 1), load(1024, "%s", "0, 0"), wait(0, "0"));
    expect(64, &[&start, &first, &wait_0, READ], &[]);
    expect(64, &[&start, &first, SYNC, READ, &wait_0], &[UNFINISHED, "parity"]);
    expect(64, &[&start, &first, &when("eq", 40, &wait_0), SYNC, READ], &[]);
    expect(
        64,
        &[&start, &first, SYNC, &when("eq", 0, &wait_0), READ],
        &[UNFINISHED, "nothing orders its wait"],
    );
    let unannounced = format!("@%first cp.async.bulk.{COUNTED} [%s+1024], [%g], 16, [%b];");
    expect(
        65,
        &[&start, &first, &unannounced, &wait_0, READ],
        &[UNFINISHED, "expect all the bytes"],
    );
    // A later phase vouches for the earlier ones.
    let (second, both) = (load(1024, "%s+1024", "0, 0"), when("eq", 0, &wait_0));
    expect(128, &[&start, &first, &both, &second, "bar.warp.sync -1;", &wait(0, "1"), READ], &[]);
}

#[test]
fn a_bulk_store_must_be_waited_for_before_its_source_changes() {
    let store = "@%first cp.async.bulk.global.shared::cta.bulk_group [%g], [%s], 1024; cp.async.bulk.commit_group;";
    let wait = "cp.async.bulk.wait_group.read 0;";
    expect(64, &[FILL, store, READ, wait, SYNC, WRITE], &[]);
    expect(64, &[FILL, store, SYNC, WRITE, wait], &[UNFINISHED, "cp.async.bulk.wait_group"]);
    expect(64, &[FILL, store, WAIT, SYNC, WRITE, wait], &[UNFINISHED]);
    expect(64, &[FILL, store, wait, WRITE], &[UNFINISHED]);
    expect(64, &[FILL, store], &[EXIT, "bulk copy"]);
}

#[test]
fn a_proxy_fence_must_come_between_a_write_and_a_bulk_copy() {
    let store = "@%first cp.async.bulk.global.shared::cta.bulk_group [%g+4096], [%s], 1024; \
                 cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;";
    let missing = &["missing proxy fence", "fence.proxy.async"];
    expect(64, &[FILL, WRITE, FENCE, SYNC, store], &[]);
    expect(64, &[FILL, WRITE, SYNC, "@%first fence.proxy.async;", store], &[]);
    expect(64, &[FILL, WRITE, SYNC, store], missing);
    expect(64, &[FILL, FENCE, WRITE, SYNC, store], missing);
    expect(64, &[FILL, WRITE, "@%first fence.proxy.async;", SYNC, store], missing);
    expect(64, &[FILL, WRITE, "fence.proxy.async.global;", SYNC, store], missing);
    expect(64, &[FILL, WRITE, FENCE, store], &["race"]);
    expect_in_rust(64, &[COPY, WAIT, FENCE, SYNC, store], &[]);
    expect_in_rust(64, &[COPY, FENCE, WAIT, SYNC, store], missing);
    expect(64, &[COPY, WAIT, SYNC, store], &[]);
    let (start, arrive) = (init(0, 64), "mbarrier.arrive.shared.b64 _, [%b];");
    expect(64, &[FILL, &start, WRITE, FENCE, arrive, &wait(0, "0"), store], &[]);
    expect_in_rust(
        64,
        &[&init(0, 1), WRITE, SYNC, &load(1024, "%s", "0, 0"), &wait(0, "0")],
        missing,
    );
    expect(64, &[&init(0, 1), WRITE, SYNC, &load(1024, "%s", "0, 0"), &wait(0, "0")], &[]);
}

#[test]
fn a_block_may_not_end_while_a_copy_runs() {
    expect(64, &[&init(0, 1), &load(1024, "%s", "0, 0")], &[EXIT, "line 7", "mbarrier"]);
    expect_in_rust(64, &[COPY, COMMIT], &[EXIT, "line 6"]);
    expect(64, &[COPY, COMMIT], &[]);
}

#[test]
fn a_bulk_copys_operands_are_checked() {
    let start = init(0, 1);
    expect(1, &[&start, &load(1024, "%s+64", "0, 0")], &["misaligned", "multiple of 128"]);
    expect(1, &[&start, &load(1024, "%s", "2, 0")], &["bad copy", "[2, 0]", "4 elements"]);
    expect(1, &[&start, &load(1024, "%s+32000", "0, 0")], &["mbarrier used as data"]);
    expect(1, &[&load(1024, "%s", "0, 0")], &["not initialised"]);
    expect(
        1,
        &[&start, "mov.b64 %map, %g;", &load(1024, "%s", "0, 0")],
        &["bad tensor map", "it is none"],
    );
    let flat = format!("cp.async.bulk.tensor.1d.{COUNTED} [%s], [%map, {{0}}], [%b];");
    expect(1, &[&start, &flat], &["bad copy", "which is 2"]);
    let odd = format!("mov.u32 %v, 24; cp.async.bulk.{COUNTED} [%s], [%g], %v, [%b];");
    expect(1, &[&start, &odd], &["bad copy", "24 bytes"]);
    let store = "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%map, {0, -1}], [%s];";
    expect(1, &[store], &["bad copy", "negative"]);

    let mut past = Sketch::new(1, start + &load(1024, "%s", "0, 250"));
    past.map.dimensions[1] = 300;
    past.expect(&["out-of-bounds read", "offset 65536"]);
}

#[test]
fn a_copy_keeps_track_of_what_has_no_value() {
    let store = "cp.async.bulk.global.shared::cta.bulk_group [%g], [%s], 16; cp.async.bulk.commit_group; \
                 cp.async.bulk.wait_group 0;";
    expect(1, &[store], &["uninitialised"]);
}

#[test]
fn the_results_are_the_same_with_no_checks() -> cudarun::Result<()> {
    let (checked, unchecked) =
        (EmulatorOptions::new().open()?, EmulatorOptions::new().checks(false).open()?);
    for (name, sketch) in crate::cases().into_iter().step_by(23) {
        assert!(sketch.run(&checked)? == sketch.run(&unchecked)?, "{name}");
    }
    Ok(())
}
