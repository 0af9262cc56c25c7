//! Threads that wait for each other in different places.

use cudarun::prelude::*;
use cudarun::{ErrorKind, Result};
use cudarun_ptx::marks;
use cudarun_tests::assert_fails;

use crate::sketch::{Sketch, branch};

const DIVERGENT: Option<&str> = Some("divergent barrier");
const DEADLOCK: Option<&str> = Some("barrier deadlock");

/// Splits a block of two warps at a thread's number.
#[track_caller]
fn expect(target: &str, at: u32, [low, high]: [&str; 2], report: Option<&str>) {
    Sketch { target, grid: (1, 64), body: &branch("lt", at, low, high) }.expect(report);
}

#[test]
fn barriers_in_two_branches_are_judged_by_the_ptx_manual() {
    let reduce = "barrier.red.popc.u32 %v, 0, %p;";
    // What is reported if one warp is split, and if the two warps part.
    for (sides, in_a_warp, between_warps) in [
        (["barrier.sync 0;", "barrier.sync 0;"], None, None),
        (["bar.sync 0;", "bar.sync 0;"], DIVERGENT, DIVERGENT),
        (["bar.sync 0;", "barrier.sync 0;"], DIVERGENT, DIVERGENT),
        (["barrier.sync 0;", "barrier.sync.aligned 0;"], DIVERGENT, DIVERGENT),
        (["call wait;", "call wait;"], DIVERGENT, DIVERGENT),
        (["bar.sync 1, 64;", "bar.sync 1, 64;"], DIVERGENT, None),
        (["barrier.arrive 1, 64;", "barrier.sync 1, 64;"], DIVERGENT, None),
        (["barrier.arrive 1, 64;", "barrier.sync 1;"], DEADLOCK, None),
        (["barrier.sync 1, 64;", "barrier.sync 1, 32;"], DEADLOCK, DIVERGENT),
        ([reduce, reduce], None, None),
        ([reduce, "barrier.sync 0;"], DIVERGENT, DIVERGENT),
        (["barrier.sync 0;", reduce], DIVERGENT, DIVERGENT),
        (["bar.sync 0;", "exit;"], None, None),
    ] {
        expect("sm_70", 16, sides, in_a_warp);
        expect("sm_70", 32, sides, between_warps);
    }
    expect("sm_60", 16, ["barrier.sync 0;"; 2], DIVERGENT);
    expect("sm_70", 32, ["bar.arrive 1, 64; bar.arrive 1, 64;", ""], Some("reached twice"));
    Sketch::new("call wait; call wait;").expect(None);
}

#[test]
fn collectives_in_two_branches_are_judged_by_the_ptx_manual() {
    let all = [
        "bar.warp.sync -1;",
        "shfl.sync.bfly.b32 %v, %t, 1, 31, -1;",
        "vote.sync.ballot.b32 %v, %p, -1;",
        "match.any.sync.b32 %v, %t, -1;",
        "redux.sync.add.u32 %v, %t, -1;",
    ];
    for (index, one) in all.into_iter().enumerate() {
        expect("sm_80", 16, [one, one], None);
        expect("sm_80", 16, [one, "exit;"], None);
        expect("sm_80", 16, [one, all[(index + 1) % all.len()]], DEADLOCK);
        expect("sm_80", 16, [one, "barrier.sync 0;"], DEADLOCK);
        if index < 3 {
            expect("sm_60", 16, [one, one], Some("divergent warp collective"));
        }
    }
}

#[test]
fn only_as_many_blocks_wait_for_each_other_as_their_shared_memory_lets_a_gpu_hold() {
    let body = ".shared .b8 big[48000]; st.shared.u8 [big], 0; red.add.u32 [%m], 1; \
                mov.u32 %t, %nctaid.x; L: ld.volatile.u32 %v, [%m]; setp.lt.u32 %p, %v, %t; @%p bra L;";
    // Four fit on each of 132 multiprocessors.
    Sketch { grid: (528, 1), ..Sketch::new(body) }.expect(None);
    Sketch { grid: (529, 1), ..Sketch::new(body) }.expect(Some("step limit"));
}

#[kernels]
mod in_rust {
    use cudarun::prelude::*;

    fn meet(kind: u32, value: u32) -> u32 {
        match kind {
            0 => block::sync(),
            1 => return block::count(value > 3),
            2 => return block::sum(value),
            3 => warp::sync(),
            4 => return warp::sum(value),
            5 => return warp::ballot(value > 3),
            _ => return warp::shuffle_xor(value, 1),
        }
        value
    }

    #[kernel(block = 64)]
    pub fn parted(kind: u32, at: usize, out: &mut [u32]) {
        let i = thread::index();
        if i < at {
            out[i] = meet(kind, 1);
        } else {
            out[i] = meet(kind, 100) + 1;
        }
    }
}

#[test]
fn threads_of_a_rust_kernel_must_make_the_same_call() -> Result<()> {
    for kind in 0..7 {
        for at in [0, 5, 32] {
            let gpu = Gpu::emulated()?;
            let mut out = gpu.zeros(64)?;
            in_rust::parted(gpu.over(64), kind, at, &mut out)?;
            if at == 5 || at == 32 && kind < 3 {
                // The second `block::sum` starts at another hardware barrier than the first.
                let fault = if (kind, at) == (2, 32) { "deadlock" } else { "divergent" };
                assert_fails(gpu.sync(), ErrorKind::Sanitizer, &[fault, "the same call"]);
            } else {
                gpu.sync()?;
            }
        }
    }
    Ok(())
}

#[test]
fn copies_of_one_call_count_as_that_call() {
    for instruction in ["barrier.sync 0;", "vote.sync.ballot.b32 %v, %p, -1;"] {
        let marked = |call, serial| format!("{}: {instruction}", marks::call(call, serial));
        expect("sm_70", 5, [&marked(1, 0), &marked(1, 1)], None);
        expect("sm_70", 5, [&marked(1, 0), &marked(12, 0)], Some("the same call"));
    }
}
