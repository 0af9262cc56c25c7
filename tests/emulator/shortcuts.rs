//! The emulator computes in one way when a warp's operands are all equal, in another when they are evenly
//! spaced, and in a third when they are neither. All must agree, also while only some lanes run.

use cudarun::{Gpu, Result};
use cudarun_tests::ptx::Ptx;
use cudarun_tests::random::Random;

use crate::sketch::{Sketch, only};

const WARPS: usize = 96;
const THREADS: usize = WARPS * 32;

/// Each sets `d` from `a`, `b` and `c`, which have 64 bits. `x`, `y` and `z` are their low words, and `w` is free.
const ON_INTEGERS: &str = "add.s64 d, a, b | sub.s64 d, a, b | mad.lo.s64 d, a, b, c | add.s32 w, x, y
    | sub.s32 w, x, y | mad.lo.s32 w, x, y, z | mad.wide.u32 d, x, y, c | mad.wide.s32 d, x, y, c
    | cvt.u64.u32 d, x | cvt.s64.s32 d, x | shl.b32 w, x, y | shl.b64 d, a, y | shr.u32 w, x, y
    | shr.s32 w, x, y | shr.u64 d, a, y | shr.s64 d, a, y | shr.s32 w, x, 3 | shr.u64 d, a, 40
    | and.b32 w, x, y | or.b32 w, x, y | xor.b32 w, x, y | and.b64 d, a, b | or.b64 d, a, b | xor.b64 d, a, b
    | add.s32 w, x, y; cvt.u64.u32 d, w | mul.lo.s32 w, x, y; shr.u32 w, w, 5
    | setp.lt.s32 p, x, y; selp.b64 d, a, c, p | setp.le.u32 p, x, y; selp.b64 d, a, c, p
    | setp.ge.s64 p, a, b; selp.b32 w, x, z, p | setp.gt.u64 p, a, b; selp.b32 w, x, z, p
    | setp.ne.s32 p, x, y; setp.eq.or.s64 p, a, c, !p; selp.b32 w, 1, 2, p
    | bfe.s32 w, x, 3, 7 | bfi.b32 w, x, y, 7, 25 | shf.l.wrap.b32 w, x, y, 9 | prmt.b32 w, x, y, 0x5d28";

const ON_FLOATS: &str = "fma.rn.f32 w, x, y, z | fma.rn.ftz.f32 w, x, y, z | fma.rm.f32 w, x, y, z
    | fma.rp.f32 w, x, y, z | fma.rz.f32 w, x, y, z | fma.rn.f64 d, a, b, c | fma.rn.f16x2 w, x, y, z
    | fma.rn.bf16x2 w, x, y, z | sub.f16x2 w, x, y | mul.bf16x2 w, x, y | mul.ftz.f32 w, x, y
    | min.f32 w, x, y | max.ftz.f32 w, x, y | max.f64 d, a, b | neg.f64 d, a | div.approx.f32 w, x, y
    | cvt.rni.s32.f32 w, x | cvt.rmi.u32.f32 w, x | cvt.rzi.s64.f64 d, a | cvt.rpi.f32.f32 w, x
    | cvt.rmi.f64.f64 d, a | cvt.rn.f32.f64 w, a | setp.leu.f64 p, a, b; selp.b32 w, 1, 2, p
    | setp.ne.ftz.f32 p, x, y; selp.b32 w, 1, 2, p";

/// What `code` gives each thread after `fetch` has set its operands. Only the threads in a mask that differs from
/// warp to warp run it.
fn results(gpu: &Gpu, code: &str, operands: &[u64], [fetch, end]: [&str; 2]) -> Result<Vec<u64>> {
    let ptx = Ptx::new(format!(
        ".version 8.6\n.target sm_90\n.address_size 64\n\
         .visible .entry k(.param .u64 operands, .param .u64 results) {{
         .reg .b64 a, b, c, d, e, from, to; .reg .b32 x, y, z, w, lane, turn, warp; .reg .pred p;
         ld.param.u64 from, [operands]; ld.param.u64 to, [results];
         mov.u32 lane, %laneid; mov.u32 warp, %ctaid.x; mov.u32 turn, 0;
         mad.wide.u32 from, warp, 768, from; mad.lo.u32 x, warp, 32, lane; mad.wide.u32 to, x, 8, to;
         NEXT: mov.b32 w, 7; mov.b64 d, 9; {fetch}
         and.b32 x, warp, 3; and.b32 x, x, lane; setp.eq.u32 p, x, 3; @p bra PASSED;
         cvt.u32.u64 x, a; cvt.u32.u64 y, b; cvt.u32.u64 z, c; {code};
         PASSED: cvt.u64.u32 e, w; xor.b64 d, d, e; {end} }}"
    ));
    let (operands, results) = (gpu.upload(operands)?, gpu.zeros::<u64>(THREADS)?);
    // SAFETY: no kernel can harm the emulator.
    unsafe { ptx.launch("k", gpu.grid(WARPS, 32), &[&operands.as_ptr(), &results.as_ptr()]) }?;
    results.to_vec()
}

/// `operands` has, for each warp, 32 values of each of the three.
fn compare(instructions: &str, operands: &[u64], are_spaced: bool) -> Result<()> {
    let each =
        |fetch: &dyn Fn(&str, usize) -> String| fetch("a", 0) + &fetch("b", 256) + &fetch("c", 512);
    let of_lane =
        |lane| each(&|to, at| format!("mad.wide.u32 e, {lane}, 8, from; ld.u64 {to}, [e+{at}];"));
    let spaced = each(&|to, at| {
        format!(
            "ld.u64 {to}, [from+{at}]; ld.u64 e, [from+{}]; sub.s64 e, e, {to};
             {{ .reg .b64 l; cvt.u64.u32 l, lane; mad.lo.s64 {to}, e, l, {to}; }}",
            at + 8
        )
    });
    let store = "st.u64 [to], d;";
    let in_turns = "setp.eq.u32 p, lane, turn; @p st.u64 [to], d;
                    add.u32 turn, turn, 1; setp.lt.u32 p, turn, 32; @p bra NEXT;";

    let gpu = Gpu::emulated()?;
    for code in instructions.split('|') {
        let expected = results(&gpu, code, operands, [&of_lane("lane"), store])?;
        let mut others =
            vec![("equal", results(&gpu, code, operands, [&of_lane("turn"), in_turns])?)];
        if are_spaced {
            others.push(("spaced", results(&gpu, code, operands, [&spaced, store])?));
        }
        for (way, found) in others {
            if let Some(at) = (0..THREADS).find(|&at| found[at] != expected[at]) {
                let operands = [0, 32, 64].map(|first| operands[at / 32 * 96 + first + at % 32]);
                panic!(
                    "`{code}` of {operands:x?} is {:x}, but {:x} when {way}",
                    expected[at], found[at]
                );
            }
        }
    }
    Ok(())
}

#[test]
fn evenly_spaced_integers_give_what_others_do() -> Result<()> {
    let (mut random, mut operands) = (Random(1), Vec::new());
    for _ in 0..WARPS * 3 {
        // Near these, a line of values wraps or changes its sign.
        let edge = *random.pick(&[0u64, 0, 0, 32, 1 << 31, 1 << 32, 1 << 63, !0 << 31]);
        let base = edge.wrapping_add_signed(*random.pick(&[0, 0, 1, 5, 31, 64, -1, -20, -32]));
        let stride =
            *random.pick(&[0i64, 0, 0, 0, 1, 1, -1, 8, -32, 1 << 27, 1 << 31, 1 << 32, 1 << 59]);
        operands.extend((0..32).map(|lane| base.wrapping_add_signed(stride.wrapping_mul(lane))));
    }
    compare(ON_INTEGERS, &operands, true)
}

#[test]
fn floats_near_ties_are_rounded_once() -> Result<()> {
    let mut random = Random(2);
    // Long runs of equal bits make ties at every width, and zeros, subnormals and NaNs.
    let mut word = || {
        let runs = (0..random.below(4)).fold(0, |bits, _| bits ^ u32::MAX >> random.below(32));
        u64::from(
            runs ^ random.pick(&[
                0,
                0x3F80_0000,
                0x3F80_3C00,
                0xBFF0_0000,
                0x4B00_0000,
                0x3380_0000,
            ]),
        )
    };
    compare(ON_FLOATS, &Vec::from_iter((0..THREADS * 3).map(|_| word() << 32 | word())), false)
}

/// The race check passes over buffers that a kernel cannot write, so it must see through each way to one.
#[test]
fn a_write_races_however_it_came_by_its_pointer() {
    let halves = "mov.b64 {low, high}, %m;";
    for route in [
        "add.u64 %w, %m, 8; sub.u64 %w, %w, 8;".into(),
        "setp.eq.u32 %p, %t, 0; selp.b64 %w, 0, %m, %p;".into(),
        "st.shared.u64 [s], %m; ld.shared.u64 %w, [s];".into(),
        format!("{halves} mov.b64 %w, {{low, high}};"),
        format!("{halves} cvt.u64.u32 %w, high; shl.b64 %w, %w, 32;"),
        format!("{halves} cvt.u64.u32 %w, high; mul.lo.u64 %w, %w, 0x100000000;"),
    ] {
        let (read, write) = (only(0, "ld.u32 %v, [%m];"), only(40, &(route + "st.u32 [%w], 1;")));
        Sketch::new(&format!(".reg .b32 low, high; {read} {write}")).expect(Some("data race"));
    }
}
