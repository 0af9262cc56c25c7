//! Each misuse of `wgmma` is reported, and the program that it was made from is not.

use cudarun::{Gpu, Result};

use crate::copy_reports::load;
use crate::sketch::{FILL, Sketch, expect, expect_in_rust, init, wait, when};

/// `%w` describes up to 2 KiB at `%s`, and the sums and A's registers are zeros.
const START: &str = "bfe.u32 %v, %s, 4, 14; or.b32 %v, %v, 0x80000; mov.b64 %w, {%v, 16}; mov.b32 %r0, 0; \
    mov.b32 %r1, 0; mov.b32 %r2, 0; mov.b32 %r3, 0; mov.b32 %r8, 0;";
const MULTIPLY: &str =
    "wgmma.mma_async.sync.aligned.m64n8k32.s32.s8.s8 {%r0, %r1, %r2, %r3}, %w, %w, 1;";
const FROM_REGISTERS: &str = "wgmma.mma_async.sync.aligned.m64n8k32.s32.s8.s8 {%r0, %r1, %r2, %r3}, {%r8, %r8, %r8, %r8}, %w, 1;";
const FENCE: &str = "wgmma.fence.sync.aligned;";
const COMMIT: &str = "wgmma.commit_group.sync.aligned;";
const WAIT: &str = "wgmma.wait_group.sync.aligned 0;";
const FINISH: &str = "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;";
const USE: &str = "st.global.u32 [%mine], %r1;";
const SYNC: &str = "bar.sync 0;";
const WRITE: &str = "st.shared.u32 [%own], %t;";
const RUNNING: &str = "use of a running wgmma's register";
const UNFENCED: &str = "missing wgmma.fence";
const DIVERGENT: &str = "divergent warpgroup";

/// The first of `lines` is line 7.
#[track_caller]
fn check(threads: u32, lines: &[&str], phrases: &[&str]) {
    expect(threads, &[&[FILL.replace('\n', START).as_str()], lines].concat(), phrases);
}

#[test]
fn the_sums_are_out_of_reach_until_the_wait() {
    check(128, &[FENCE, MULTIPLY, MULTIPLY, COMMIT, WAIT, USE], &[]);
    check(128, &[FENCE, MULTIPLY, COMMIT, USE], &[RUNNING, "reads", "a sum", "line 8", "line 10"]);
    check(128, &[FENCE, MULTIPLY, WAIT, USE], &[RUNNING]);
    check(128, &[FENCE, MULTIPLY, COMMIT], &["exit with a running wgmma", "line 8"]);
    check(128, &[FENCE, MULTIPLY, COMMIT, "@%first exit;", WAIT], &[]);
    check(128, &[FENCE, MULTIPLY, COMMIT, "wgmma.wait_group.sync.aligned 1;", USE], &[RUNNING]);
    check(128, &[FENCE, MULTIPLY, COMMIT, COMMIT, "wgmma.wait_group.sync.aligned 1;", USE], &[]);
    check(128, &[FENCE, MULTIPLY, "add.u32 %r3, %t, 1;", FINISH], &[RUNNING, "writes"]);
    check(128, &[FENCE, MULTIPLY, "mov.u32 %r3, 1;", FINISH], &[RUNNING, "writes"]);
    let wider = "wgmma.mma_async.sync.aligned.m64n16k32.s32.s8.s8 {%r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7}, %w, %w, 0;";
    check(128, &[FENCE, MULTIPLY, wider, FINISH], &[RUNNING, "another product"]);
    check(128, &[FENCE, MULTIPLY, FINISH, FENCE, wider, FINISH], &[]);
}

#[test]
fn a_move_passes_a_running_sum_on() {
    let (away, back) = ("mov.b32 %v, %r1;", "mov.b32 %r1, %v;");
    let use_copy = "st.global.u32 [%mine], %v;";
    check(128, &[FENCE, MULTIPLY, away, back, MULTIPLY, away, FINISH, use_copy], &[]);
    check(128, &[FENCE, MULTIPLY, away, use_copy, FINISH], &[RUNNING, "line 10"]);
    check(
        128,
        &[FENCE, MULTIPLY, "mov.b64 %y, {%t, %r1}; mov.b64 {%i, %v}, %y;", use_copy],
        &[RUNNING],
    );
    check(128, &[FENCE, MULTIPLY, away, "add.u32 %v, %t, 1;", use_copy, FINISH], &[]);
}

#[test]
fn a_factor_in_a_register_may_be_read_but_not_written() {
    check(
        128,
        &[FENCE, FROM_REGISTERS, "add.u32 %v, %r8, 1; mov.b32 %i, %r8; mov.b32 %r8, %i;", FINISH],
        &[],
    );
    check(128, &[FENCE, FROM_REGISTERS, "add.u32 %r8, %t, 1;", FINISH], &[RUNNING, "a factor"]);
}

#[test]
fn a_fence_must_come_between_a_registers_use_and_a_product() {
    let scale = "add.u32 %r1, %r1, 1;";
    check(128, &[MULTIPLY, FINISH], &[UNFENCED, "line 7"]);
    check(128, &[FENCE, MULTIPLY, FINISH, MULTIPLY, FINISH], &[]);
    check(128, &[FENCE, MULTIPLY, FINISH, scale, FENCE, MULTIPLY, FINISH], &[]);
    check(
        128,
        &[FENCE, MULTIPLY, FINISH, scale, MULTIPLY, FINISH],
        &[UNFENCED, "written", "line 10"],
    );
    check(128, &[FENCE, MULTIPLY, FINISH, USE, MULTIPLY, FINISH], &[UNFENCED, "read"]);
    let factor = "add.u32 %v, %t, 1; mov.b32 %r8, %v;";
    check(128, &[FENCE, MULTIPLY, FINISH, factor, FROM_REGISTERS, FINISH], &[UNFENCED]);
}

#[test]
fn a_products_matrices_must_be_ready() {
    let product = &[FENCE, MULTIPLY, FINISH].concat();
    check(128, &[WRITE, "fence.proxy.async;", SYNC, product], &[]);
    check(128, &[WRITE, SYNC, product], &["missing proxy fence", "`wgmma`", "line 7", "line 9"]);
    check(128, &[WRITE, "fence.proxy.async;", product], &["race"]);
    let copy = "cp.async.cg.shared.global [%own], [%mine], 16; cp.async.wait_all;";
    expect_in_rust(128, &[START, copy, "fence.proxy.async;", SYNC, product], &[]);
    expect_in_rust(128, &[START, copy, SYNC, product], &["missing proxy fence"]);
    expect(128, &[START, copy, SYNC, product], &[]);
    let (start, load) = (init(0, 1), load(1024, "%s", "0, 0"));
    check(128, &[&start, &load, &wait(0, "0"), product], &[]);
    check(128, &[&start, &load, SYNC, product], &["race with an unfinished copy"]);
    expect(
        128,
        &[START, product, "add.u32 %r1, %r1, 1;", USE],
        &["uninitialised", "dynamic shared memory"],
    );
    check(128, &["add.u64 %w, %w, 2040;", product], &["out-of-bounds read", "descriptor"]);
}

#[test]
fn a_products_matrices_must_stay_until_it_has_been_waited_for() {
    let (running, race) = (&[FENCE, MULTIPLY, COMMIT].concat(), "race with a running wgmma");
    check(256, &[running, WAIT, SYNC, WRITE], &[]);
    check(256, &[running, SYNC, WRITE, WAIT], &[race, "no thread has waited"]);
    check(256, &[running, SYNC, WAIT, WRITE], &[race]);
    // One warp's wait speaks for its warpgroup, but not for another.
    check(128, &[running, WAIT, WRITE], &[]);
    let (start, refill) = (init(0, 1) + &init(8, 2), load(1024, "%s", "0, 0") + &wait(0, "0"));
    let free =
        "and.b32 %v, %t, 127; setp.eq.u32 %q, %v, 0; @%q mbarrier.arrive.shared.b64 _, [%b+8];";
    let refill = when("eq", 0, &(wait(8, "0") + &refill));
    check(256, &[&start, running, WAIT, free, &refill], &[]);
    check(256, &[&start, running, free, WAIT, &refill], &[race, "by a bulk copy"]);
}

#[test]
fn a_warpgroup_must_be_whole() {
    let product = &[FENCE, MULTIPLY, FINISH].concat();
    check(160, &[&when("lt", 128, product)], &[]);
    check(160, &[product], &[DIVERGENT, "thread (128, 0, 0)"]);
    check(128, &[&when("lt", 100, product)], &[DIVERGENT, "not whole"]);
    check(128, &[&when("lt", 96, product)], &[DIVERGENT, "waits for the rest of its warpgroup"]);
    check(
        128,
        &[FENCE, &when("lt", 96, MULTIPLY), FINISH],
        &[DIVERGENT, "thread (96, 0, 0)", "line 8"],
    );
    check(256, &[&when("ge", 64, &when("lt", 192, product))], &[DIVERGENT]);
    check(
        128,
        &[&when("lt", 64, product), &when("ge", 64, product)],
        &[DIVERGENT, "line 7", "line 8"],
    );
    check(128, &[&when("ge", 64, "add.u64 %w, %w, 8;"), product], &[DIVERGENT, "descriptors"]);
    check(128, &[&when("eq", 5, "add.u64 %w, %w, 8;"), product], &[DIVERGENT, "thread (5, 0, 0)"]);
}

#[test]
fn a_descriptor_tells_shared_variables_apart() -> Result<()> {
    let fill = |name: &str, value: u32| {
        format!(
            "mov.u32 %v, {name}; mad.lo.u32 %v, %t, 16, %v; mov.u32 %i, {value}; st.shared.v4.u32 [%v], {{%i, %i, %i, %i}};"
        )
    };
    let describe = |name: &str| {
        format!(
            "mov.u32 %v, {name}; bfe.u32 %v, %v, 4, 14; or.b32 %v, %v, 0x80000; mov.b64 %y, {{%v, 16}};"
        )
    };
    let body = [
        ".shared .b8 small[3]; .shared .align 128 .b8 a[2048]; .shared .align 128 .b8 b[2048]; st.shared.u8 [small], 0;",
        &fill("a", 0x0202_0202),
        &fill("b", 0x0303_0303),
        &fill("dynamic", 0x0505_0505),
        START,
        "fence.proxy.async; bar.sync 0;",
        FENCE,
        &describe("a"),
        &MULTIPLY.replace("%w, 1", "%y, 1"),
        &describe("b"),
        &MULTIPLY.replace("%w", "%y"),
        FINISH,
        USE,
    ];
    assert_eq!(Sketch::new(128, body.concat()).run(&Gpu::emulated()?)?[0], 32 * (5 * 2 + 3 * 3));
    Ok(())
}
