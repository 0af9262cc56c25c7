//! Ordinary kernels pay for no more than they need.

use cudarun_ptxgen::rust::spirv::Profile;

use crate::compiled::{compile, on_large_stack};

/// How many instructions of a kernel start with one of `names`, first as it is and then as it is arranged.
fn counts(body: &str, threads: Option<u32>, profile: Profile, names: &[&str]) -> [usize; 2] {
    [None, Some(profile)].map(|arranged| {
        let ptx = compile(body, threads, arranged).ptx;
        ptx.lines().filter(|line| names.iter().any(|name| line.trim().starts_with(name))).count()
    })
}

const VOTES: &[&str] = &["vote."];
const BARRIERS: &[&str] = &["bar.sync", "barrier.sync"];

#[test]
fn the_native_profile_adds_no_votes_to_ordinary_kernels() {
    on_large_stack(|| {
        for body in [
            "if t < 32 { y[t as usize] = warp::sum(x[t as usize] as f32) as u32; }",
            "if t >= n { return; } y[t as usize] = warp::shuffle(t, 3); block::sync(); sums[0] = y[0];",
            "for row in (t / 32..n).step_by(8) {
                let own: u32 = (t % 32..x[row as usize]).step_by(32).map(|i| x[i as usize]).sum();
                y[row as usize] = warp::scan(own, |a, b| a + b);
            }",
            "for i in (t..n).step_by(256) { let slot = atomic::add(&mut sums[0], 1); y[slot as usize] = i; }",
            "while atomic::add(&mut sums[0], 1) < n { y[t as usize] += 1; }",
            "let mut v = t; if t % 32 < n { while atomic::load(&mut z[0]) == 0 {} v = 1; } y[t as usize] = warp::ballot(v > 3);",
        ] {
            for threads in [None, Some(256)] {
                let [plain, arranged] = counts(body, threads, Profile::Native, VOTES);
                assert_eq!(plain, arranged, "{body}");
            }
        }
    });
}

/// A count takes one vote, and a mask would take one more for each barrier.
#[test]
fn a_branch_that_the_whole_block_takes_parts_no_later_barrier() {
    on_large_stack(|| {
        let body = "y[t as usize] = block::prefix_sum(t); block::sync(); y[t as usize] += 1;";
        let [plain, arranged] = counts(body, None, Profile::Native, VOTES);
        assert_eq!(arranged, plain + 1);
    });
}

#[test]
fn the_portable_profile_adds_no_barrier_for_a_check_or_a_return() {
    on_large_stack(|| {
        let body = "if t >= n { return; }
            y[t as usize] = x[t as usize];
            block::sync();
            if b > 0 { z[t as usize] = y[0]; block::sync(); }
            sums[t as usize] = z[1];";
        assert_eq!(counts(body, None, Profile::Portable, BARRIERS), [2, 2]);
    });
}

#[test]
fn lanes_that_meet_across_rounds_are_voted_on() {
    on_large_stack(|| {
        let body =
            "for i in 0..n { if (i + t) % 2 == 0 { y[t as usize] += warp::ballot(i > 1); } }";
        let [plain, arranged] = counts(body, None, Profile::Native, VOTES);
        assert!(arranged > plain);
    });
}
