//! Hand-written PTX: what compilers seldom emit, and what the emulator refuses.

use cudarun::{EmulatorOptions, ErrorKind, Gpu, Result};
use cudarun_tests::assert_fails;
use cudarun_tests::ptx::Ptx;

/// A module with `items` and a kernel `k`, in whose `body` `%out` is the thread's own word and `%t`
/// its number. The items are on line 4, and the body on line 7.
fn module(target: &str, items: &str, body: &str) -> Ptx {
    Ptx::new(format!(
        ".version 8.0\n.target {target}\n.address_size 64\n{items}\n\
         .visible .entry k(.param .u64 out) {{ .reg .b64 %out, %d<4>; .reg .b32 %t, %r<4>; .reg .pred %p;\n\
         ld.param.u64 %out, [out]; mov.u32 %t, %tid.x; mad.wide.u32 %out, %t, 4, %out;\n{body}\n}}"
    ))
}

fn launch(gpu: &Gpu, ptx: Ptx, kernel: &str) -> Result<Vec<u32>> {
    let out = gpu.zeros::<u32>(4)?;
    // SAFETY: the kernels that run on a GPU write only their own word.
    unsafe { ptx.launch(kernel, gpu.grid(1, 4), &[&out.as_ptr()]) }?;
    out.to_vec()
}

fn run(items: &str, body: &str) -> Result<Vec<u32>> {
    launch(&Gpu::auto()?, module("sm_70", items, body), "k")
}

fn emulate(items: &str, body: &str) -> Result<Vec<u32>> {
    launch(&EmulatorOptions::new().step_limit(200_000).open()?, module("sm_70", items, body), "k")
}

#[test]
fn an_indexed_branch_sends_each_lane_its_own_way() -> Result<()> {
    let body = "table: .branchtargets A, B, A, C; brx.idx %t, table; \
                A: st.u32 [%out], 10; exit; B: st.u32 [%out], 20; C: ret;";
    assert_eq!(run("", body)?, [10, 20, 10, 0]);
    Ok(())
}

#[test]
fn functions_take_and_return_registers() -> Result<()> {
    let items = ".func (.reg .b32 sum) add(.reg .b32 a, .reg .b32 b) { add.u32 sum, a, b; ret; }";
    let body =
        "mov.u32 %r0, 1; setp.ne.u32 %p, %t, 2; @%p call (%r0), add, (%t, 40); st.u32 [%out], %r0;";
    assert_eq!(run(items, body)?, [40, 41, 1, 43]);
    Ok(())
}

#[test]
fn inner_scopes_have_their_own_names_and_labels() -> Result<()> {
    let body = "mov.u32 %r0, 1; { .reg .b32 %r0; mov.u32 %r0, 5; bra L; mov.u32 %r0, 6; L: add.u32 %t, %t, %r0; } \
                { bra L; mov.u32 %r0, 7; L: add.u32 %t, %t, %r0; } st.u32 [%out], %t;";
    assert_eq!(run("", body)?, [6, 7, 8, 9]);
    Ok(())
}

#[test]
fn an_instruction_may_write_its_own_guard() -> Result<()> {
    let body = ".reg .pred %q; setp.lt.u32 %p, %t, 3; setp.ne.u32 %q, %t, %t; @%p setp.eq.u32 %p|%q, %t, 1; \
                selp.u32 %r0, 1, 0, %q; st.u32 [%out], %r0;";
    assert_eq!(run("", body)?, [1, 0, 1, 0]);
    Ok(())
}

#[test]
fn initialisers_fill_nested_and_open_arrays() -> Result<()> {
    let items = ".global .u32 rows[][2] = {{1}, {3, 4}}; .global .u64 second = generic(rows) + 8;";
    let body = "ld.global.u64 %d0, [second]; mad.wide.u32 %d0, %t, 4, %d0; ld.u32 %r0, [%d0+-8]; st.u32 [%out], %r0;";
    assert_eq!(run(items, body)?, [1, 3, 4, 0]);
    Ok(())
}

#[test]
fn only_a_kernel_that_can_reach_an_unsupported_instruction_is_refused() -> Result<()> {
    let items = ".func fancy() { applypriority.global.L2::evict_normal [0], 128; ret; } .visible .entry other(.param .u64 out) { call fancy; }";
    let (gpu, ptx) = (Gpu::emulated()?, module("sm_90a", items, "st.u32 [%out], %t;"));
    assert_fails(
        launch(&gpu, ptx, "other"),
        ErrorKind::Unsupported,
        &["`applypriority.global.L2::evict_normal`", "PTX line 4"],
    );
    assert_eq!(launch(&gpu, ptx, "k")?, [0, 1, 2, 3]);
    Ok(())
}

#[test]
fn what_the_emulator_lacks_is_named() {
    for (items, body, phrase) in [
        ("", "add.newfangled.u32 %r0, %t, 1;", "`add.newfangled.u32`, at PTX line 7"),
        ("", "mov.u32 %r0, %pm0;", "`%pm0`"),
        (
            ".extern .func elsewhere();",
            "call elsewhere;",
            "`elsewhere`, which the module does not define",
        ),
        ("", ".local .b8 huge[600000];", "a frame of over 524288 bytes"),
    ] {
        assert_fails(emulate(items, body), ErrorKind::Unsupported, &[phrase]);
    }
}

#[test]
fn invalid_ptx_is_refused_with_its_line() {
    for (items, body, phrase) in [
        ("", "bra nowhere;", "line 7 of the PTX: `nowhere` is not declared"),
        ("", "add.u32 %r0, %t, ;", "line 7 of the PTX: expected an operand"),
        (".global .u32 a; .global .u32 a;", "", "line 4 of the PTX: `a` is defined twice"),
        (".global .u32 a[1] = {1, 2};", "", "more values than elements"),
        (".const .b8 big[70000];", "", "65536 bytes of constants"),
        (".shared .b8 big[50000];", "st.shared.u8 [big], 1;", "static shared memory"),
    ] {
        assert_fails(emulate(items, body), ErrorKind::InvalidModule, &[phrase]);
    }
    assert_fails(
        emulate(".global .b8 vast[99999999999999];", ""),
        ErrorKind::OutOfMemory,
        &["`vast`"],
    );
}

#[test]
fn misuse_that_no_compiler_emits_is_reported() {
    for (items, body, phrase) in [
        (".const .u32 c;", "cvta.const.u64 %d0, c; st.u32 [%d0], 1;", "write to read-only memory"),
        (".shared .u32 s;", "cvta.shared.u64 %d0, s; st.global.u32 [%d0], 1;", "wrong space"),
        ("", "proto: .callprototype _ (); call %out, proto;", "bad function pointer"),
        ("", "table: .branchtargets A; brx.idx %t, table; A: ret;", "takes target 1 of 1"),
        ("", "mov.u32 %r0, 16; bar.sync %r0;", "bad barrier"),
        ("", "L: bar.sync 0; bra L;", "step limit"),
        ("", "L: bra L;", "step limit"),
    ] {
        assert_fails(emulate(items, body), ErrorKind::Sanitizer, &[phrase, "PTX line 7"]);
    }
    assert_fails(emulate("", "trap;"), ErrorKind::KernelPanic, &["`trap`", "PTX line 7"]);
}
