//! What the emulator finds wrong with a matrix instruction, and what it lets pass.

use cudarun::{ErrorKind, Gpu, Result};
use cudarun_tests::assert_fails;

use crate::run;

/// The words in capitals that a kernel here is made of.
const PHRASES: [(&str, &str); 9] = [
    ("FILL", "st.shared.v4.u32 [%row], {0, 0, 0, 0};"),
    ("LOAD", "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {a0, a1, a2, a3},"),
    ("STORE", "stmatrix.sync.aligned.m8n8.x4.shared.b16"),
    ("PRODUCT", "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {c0, c1, c2, c3},"),
    (
        "SPARSE",
        "sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {c0, c1}, {%t, %t}, {%t, %t}, {%t, %t}, a0,",
    ),
    ("ZEROS", "{0f00000000, 0f00000000, 0f00000000, 0f00000000}"),
    ("FETCH", "wmma.load.c.sync.aligned.row.m16n16k16.f16 {c0, c1, c2, c3},"),
    ("PUT", "wmma.store.d.sync.aligned.col.m16n16k16.f16"),
    ("OWN", "mad.wide.u32 %w, %t, 4, %m;"),
];

fn emulate(threads: u32, body: &str) -> Result<Vec<u32>> {
    let body = PHRASES.iter().fold(body.to_owned(), |body, (word, code)| body.replace(word, code));
    run(&Gpu::emulated()?, "sm_90", threads, &body)
}

#[track_caller]
fn assert_reported(cases: &[(u32, &str, &str)]) {
    for (threads, body, phrase) in cases {
        println!("{body}");
        assert_fails(emulate(*threads, body), ErrorKind::Sanitizer, &[phrase, "PTX line 6"]);
    }
}

#[test]
fn a_warp_that_is_not_whole_is_reported() {
    assert_reported(&[
        (48, "FILL LOAD [%row];", "the lanes 0xffff0000 are not running"),
        (32, "setp.eq.u32 %p, %t, 1; @%p ret; FETCH [%m];", "the lanes 0x00000002 are not running"),
        (
            32,
            "setp.eq.u32 %p, %t, 1; @%p PRODUCT {z,z,z,z}, {z,0}, ZEROS;",
            "exits, while its warp",
        ),
        (32, "setp.eq.u32 %p, %t, 1; @%p LOAD [%row]; @!%p LOAD [%row];", "waits at another"),
        (32, "setp.eq.u32 %p, %t, 1; @%p LOAD [%row]; bar.warp.sync -1;", "deadlock"),
    ]);
}

#[test]
fn lanes_that_come_late_are_waited_for() -> Result<()> {
    let body = "mov.u32 a0, 0; setp.eq.u32 %p, %t, 1; @%p bra LATE; \
                BACK: movmatrix.sync.aligned.m8n8.trans.b16 a0, a0; OWN st.u32 [%w], a0; ret; \
                LATE: mov.u32 a0, 0x50007; bra BACK;";
    let words = emulate(32, body)?;
    assert_eq!((words[8], words[12], words.iter().sum::<u32>()), (7, 5, 12));
    Ok(())
}

#[test]
fn bad_addresses_are_reported() {
    assert_reported(&[
        (32, "LOAD [%row+8];", "multiple of 16"),
        (32, "LOAD [%row+1552];", "thread (31, 0, 0)"),
        (32, "STORE [%row+1552], {z,z,z,z};", "out-of-bounds"),
        (32, "ldmatrix.sync.aligned.m8n8.x1.b16 {a0}, [%m];", "Only shared memory"),
        (
            32,
            ".local .align 32 .b8 l[512]; cvta.local.u64 %w, l; FETCH [%w];",
            "Only global and shared",
        ),
        (32, "FETCH [%m+8];", "misaligned matrix"),
        (32, "FETCH [%m], 20;", "a stride of 20"),
        (32, "FETCH [%m+3600];", "out-of-bounds"),
        (32, "PUT [%m], {z,z,z,z}, 136;", "out-of-bounds"),
        (32, "mad.wide.u32 %w, %t, 32, %m; FETCH [%w];", "an address that is not that of"),
        (32, "shl.b32 a0, %t, 4; FETCH [%m], a0;", "a stride that is not that of"),
    ]);
}

#[test]
fn the_addresses_of_lanes_that_give_no_row_are_ignored() -> Result<()> {
    let body = "FILL setp.lt.u32 %p, %t, 16; selp.u32 %row, %row, 3, %p; \
                ldmatrix.sync.aligned.m8n8.x2.shared.b16 {a0, a1}, [%row];";
    emulate(32, body).map(drop)
}

#[test]
fn races_between_warps_are_reported() -> Result<()> {
    let other = "xor.b32 a7, %t, 32; mov.u32 a6, s; mad.lo.u32 a7, a7, 16, a6;";
    let first = "setp.lt.u32 %p, %t, 32;";
    for (before, after) in [
        (format!("{other} FILL"), "LOAD [a7];"),
        (format!("{other} STORE [%row], {{%t,%t,%t,%t}};"), "ld.shared.u32 a0, [a7];"),
        (format!("{first} @%p PUT [%m], {{%t,%t,%t,%t}};"), "@!%p FETCH [%m];"),
    ] {
        assert_reported(&[(64, &format!("{before} {after}"), "data race")]);
        emulate(64, &format!("{before} bar.sync 0; {after}"))?;
    }
    // A warp's own lanes meet at the instruction.
    emulate(32, "PUT [%m], {%t,%t,%t,%t}; OWN ld.u32 a0, [%w]; FETCH [%m]; st.u32 [%w], 1;")
        .map(drop)
}

#[test]
fn only_the_sums_that_use_an_uninitialised_element_lack_a_value() -> Result<()> {
    // Row 9 of A is never written. Lanes 4 to 7 have its sums, in `c2` and `c3`.
    let left =
        "setp.ne.u32 %p, %t, 9; @%p FILL LOAD [%row]; PRODUCT {a0,a1,a2,a3}, {z,0}, ZEROS; OWN";
    emulate(
        32,
        &format!(
            "{left} st.u32 [%w], c0; shr.u32 a0, %t, 2; setp.ne.u32 %p, a0, 1; @%p st.u32 [%w], c3;"
        ),
    )?;
    // Column 3 of B is never written. Lanes 1, 5 and so on have its sums, in `c1` and `c3`.
    let right =
        "setp.ne.u32 %p, %t, 3; @%p FILL LOAD [%row]; PRODUCT {z,z,z,z}, {a0,a1}, ZEROS; OWN";
    emulate(32, &format!("{right} st.u32 [%w], c2;"))?;
    assert_reported(&[
        (32, &format!("{left} st.u32 [%w], c2;"), "thread (4, 0, 0)"),
        (32, &format!("{right} st.u32 [%w], c1;"), "thread (1, 0, 0)"),
        (32, "PRODUCT {z,z,z,z}, {z,0}, {c0,c1,c2,c3}; PUT [%m], {c0,c1,c2,c3};", "never written"),
        (32, "FETCH [s]; setp.eq.u32 %p, c3, 0; @%p trap;", "shared variable `s`"),
        (
            32,
            "STORE [%row], {0,0,a0,0}; ld.shared.u32 a0, [%row]; setp.eq.u32 %p, a0, 1; @%p trap;",
            "thread (16, 0, 0)",
        ),
    ]);
    Ok(())
}

#[test]
fn metadata_that_means_nothing_is_reported() -> Result<()> {
    assert_reported(&[
        (32, "mov.u32 a0, 0x44444454; mma.sp.SPARSE 0;", "0b0101 at bit 4"),
        (32, "mov.u32 a0, 0x14444444; mma.sp::ordered_metadata.SPARSE 0;", "0b0001 at bit 28"),
        (32, "mma.sp.SPARSE 0;", "a matrix's sparsity"),
    ]);
    let chosen = "and.b32 a0, %t, 3; setp.eq.u32 %p, a0, 2; selp.u32 a0, 0x14444444, 0, %p;";
    emulate(32, &format!("{chosen} mma.sp.SPARSE 2;")).map(drop)
}

#[test]
fn what_the_assembler_refuses_is_refused() {
    let tf32 = "mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 {c0,c1,c2,c3},";
    for (body, phrase) in [
        ("PRODUCT {a0,a1}, {b0,b1}, ZEROS;", "has 2 elements, and must have 4"),
        ("PRODUCT {a0,a1,a2,a3}, {b0,b1}, {0,0,0,0};", "with a point"),
        (&format!("{tf32} {{f0,f1}}, {{b0}}, ZEROS;"), "a register for a `.tf32`"),
        (&format!("{tf32} {{a0,a1}}, b0, ZEROS;"), "must be a vector"),
        (
            &format!("{} {{a0,a1}}, {{b0}}, ZEROS;", tf32.replace("row.col", "col.row")),
            "`.row.col`",
        ),
        ("STORE [%row], {0,0,0,0};", "only integer literals"),
        ("wmma.load.a.sync.row.m8n8k32.s4 {a0}, [%m];", "needs `.aligned`"),
        ("mma.sp.SPARSE 4;", "from 0 to 3"),
    ] {
        assert_fails(emulate(32, body), ErrorKind::InvalidModule, &[phrase, "PTX line 6"]);
    }
    let load = "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {a0}, [%row];";
    let outcome = run(&Gpu::emulated().unwrap(), "sm_70", 32, load);
    assert_fails(outcome, ErrorKind::InvalidModule, &["needs sm_75"]);
}
