//! An mbarrier orders accesses, and each misuse of one is reported.

use crate::copy_reports::load;
use crate::sketch::{expect, init, wait, when};

const ARRIVE: &str = "mbarrier.arrive.shared.b64 _, [%b];";
const INIT: &str = "@%first mbarrier.init.shared.b64 [%b], 64;";
const INVALIDATE: &str = "@%first mbarrier.inval.shared.b64 [%b];";
const SYNC: &str = "bar.sync 0;";
const WRITE: &str = "st.shared.u32 [%own], %t;";
const READ_OTHERS: &str = "xor.b32 %i, %own, 512; ld.shared.u32 %v, [%i];";
const MISUSED: &str = "misused mbarrier";
const DEADLOCK: &str = "mbarrier deadlock";

#[test]
fn a_phase_orders_what_came_before_its_arrivals() {
    let (start, wait) = (init(0, 64), wait(0, "0"));
    expect(64, &[&start, WRITE, ARRIVE, &wait, READ_OTHERS], &[]);
    expect(64, &[&start, ARRIVE, WRITE, &wait, READ_OTHERS], &["data race"]);
    expect(64, &[&start, WRITE, ARRIVE, READ_OTHERS, &wait], &["data race"]);
    let relaxed = "mbarrier.arrive.relaxed.cta.shared.b64 _, [%b];";
    expect(64, &[&start, WRITE, relaxed, &wait, READ_OTHERS], &["data race"]);
    expect(64, &[&start, WRITE, "fence.acq_rel.cta;", relaxed, &wait, READ_OTHERS], &[]);
    let by_token = "mbarrier.arrive.shared.b64 %y, [%b]; AGAIN: mbarrier.test_wait.shared.b64 %p, [%b], %y; @!%p bra AGAIN;";
    expect(64, &[&start, WRITE, by_token, READ_OTHERS], &[]);
}

#[test]
fn one_lane_arrives_for_its_warp_only_after_the_warp_has_met() {
    let (start, wait) = (init(0, 2), wait(0, "0"));
    let elected = "elect.sync _|%q, -1; @%q mbarrier.arrive.shared.b64 _, [%b];";
    let first =
        "and.b32 %v, %t, 31; setp.eq.u32 %q, %v, 0; @%q mbarrier.arrive.shared.b64 _, [%b];";
    expect(64, &[&start, WRITE, elected, &wait, READ_OTHERS], &[]);
    expect(64, &[&start, WRITE, first, &wait, READ_OTHERS], &["data race"]);
}

#[test]
fn a_producer_and_a_consumer_take_turns() {
    let turns = |before: &str, work: &str, after: u32| {
        format!(
            "{{ mov.u32 %j, 0; TURN: and.b32 %r0, %j, 1; xor.b32 %r1, %r0, 1; {before} {work} \
             mbarrier.arrive.shared.b64 _, [%b+{after}]; add.u32 %j, %j, 1; setp.lt.u32 %p, %j, 9; @%p bra TURN; }}"
        )
    };
    let consumer = when("lt", 32, &turns(&wait(0, "%r0"), READ_OTHERS, 8));
    let producer = |before: &str| when("ge", 32, &turns(before, WRITE, 0));
    let start = init(0, 32) + &init(8, 32);
    expect(64, &[&start, &consumer, &producer(&wait(8, "%r1"))], &[]);
    expect(64, &[&start, &consumer, &producer(&wait(8, "%r0"))], &[DEADLOCK, "line 7", "line 8"]);
    expect(64, &[&start, &consumer, &producer("")], &[MISUSED, "in phase 1"]);
}

#[test]
fn a_phase_that_cannot_complete_is_a_deadlock() {
    let waits = wait(0, "0");
    expect(
        64,
        &[&init(0, 65), ARRIVE, &waits],
        &[DEADLOCK, "line 8", "phase 0 and lacks 1 of 65 arrivals"],
    );
    expect(64, &[&init(0, 1), &load(1040, "%s", "0, 0"), &waits], &[DEADLOCK, "and 16 bytes"]);
    expect(64, &[&init(0, 1), &load(1008, "%s", "0, 0"), &waits], &[DEADLOCK, "16 bytes more"]);
    expect(
        64,
        &[&init(0, 1), &when("eq", 0, &waits), SYNC, ARRIVE],
        &[DEADLOCK, "is at barrier 0"],
    );
}

#[test]
fn a_long_wait_is_no_deadlock() {
    let (start, waits) = (init(0, 64), when("lt", 32, &wait(0, "0")));
    let count = |inside: &str, times: u32| {
        format!(
            "{{ mov.u32 %j, 0; TURN: {inside} add.u32 %j, %j, 1; setp.lt.u32 %p, %j, {times}; @%p bra TURN; }}"
        )
    };
    let busy = when("ge", 32, &(count("bar.sync 1, 64;", 40_000) + ARRIVE));
    expect(96, &[&start, &waits, &busy], &[]);
    expect(64, &[&start, &count("mbarrier.test_wait.parity.shared.b64 %q, [%b], 0;", 1000)], &[]);
}

#[test]
fn an_mbarrier_is_used_only_between_its_initialisation_and_its_end() {
    expect(64, &[ARRIVE], &[MISUSED, "not initialised", "line 6"]);
    expect(64, &[INIT, ARRIVE], &[MISUSED, "in a race", "line 6", "line 7"]);
    expect(64, &[INIT, &wait(0, "1")], &[MISUSED, "in a race"]);
    expect(64, &[INIT, SYNC, INIT], &[MISUSED, "initialised already", "line 6", "line 8"]);
    expect(64, &[INIT, SYNC, ARRIVE, SYNC, INVALIDATE, INIT, SYNC, ARRIVE], &[]);
    expect(64, &[INIT, SYNC, ARRIVE, INVALIDATE], &[MISUSED]);
    expect(64, &[INIT, INVALIDATE, SYNC, ARRIVE], &[MISUSED, "not initialised"]);
    expect(1, &["mbarrier.init.shared.b64 [%b+4], 1;"], &["misaligned", "multiple of 8"]);
    expect(1, &["mbarrier.init.shared.b64 [%b+64], 1;"], &["out-of-bounds"]);
    expect(1, &["mbarrier.init.b64 [%g], 1;"], &[MISUSED, "not in shared memory"]);
}

#[test]
fn an_mbarrier_is_no_data() {
    let as_data = &["mbarrier used as data", "line 6", "line 7"];
    expect(1, &[INIT, "st.shared.u8 [%b+7], %t;"], as_data);
    expect(1, &[INIT, "atom.shared.add.u32 %v, [%b], 1;"], as_data);
    expect(1, &[INIT, "cp.async.cg.shared.global [%b], [%g], 16;"], as_data);
    expect(1, &[INIT, "st.shared.u32 [%b+8], %t; st.shared.u32 [%b+-4], %t;"], &[]);
    expect(1, &[INIT, INVALIDATE, "st.shared.u32 [%b], %t;"], &[]);
}

#[test]
fn an_mbarriers_counts_have_their_ranges() {
    let one = init(0, 1);
    expect(
        64,
        &[&init(0, 32), ARRIVE],
        &[MISUSED, "thread (32, 0, 0)", "no thread has waited for the phase before"],
    );
    let copy = load(1024, "%s", "0, 0");
    expect(1, &[&one, &copy, INVALIDATE], &[MISUSED, "no thread has waited for a copy"]);
    expect(1, &["mbarrier.init.shared.b64 [%b], %t;"], &[MISUSED, "count 0 arrivals"]);
    expect(
        1,
        &["add.u32 %v, %t, 0x100000; mbarrier.init.shared.b64 [%b], %v;"],
        &[MISUSED, "1048576"],
    );
    expect(1, &[&one, "mbarrier.arrive.shared.b64 _, [%b], 2;"], &[MISUSED, "count of 2"]);
    expect(
        2,
        &[&one, "mbarrier.arrive.expect_tx.shared.b64 _, [%b], 16;"],
        &[MISUSED, "0 of 1 arrivals"],
    );
    expect(
        2,
        &[&one, "mbarrier.expect_tx.shared.b64 [%b], 0x80000;"],
        &[MISUSED, "bytes to 1048576"],
    );
    expect(
        1,
        &[&one, "mbarrier.arrive.noComplete.shared.b64 %y, [%b], 1;"],
        &[MISUSED, "noComplete"],
    );
}
