//! The race check skips the buffers that a kernel seems not to write. No way to an address may hide a write from it.

use crate::sketch::{Sketch, only};

/// Each puts the pointer `%m` together again in `%w`, from its halves or quarters alone.
const REBUILT: [&str; 3] = [
    "cvt.u64.u32 %w, high; shl.b64 %w, %w, 16; shl.b64 %w, %w, 16; cvt.u64.u32 x, low; or.b64 %w, %w, x;",
    "mul.wide.u32 %w, high, 65536; mul.lo.u64 %w, %w, 65536; mad.wide.u32 %w, low, 1, %w;",
    "mov.b32 {a, b}, high; cvt.u64.u16 %w, b; shl.b64 %w, %w, 16; cvt.u64.u16 x, a; add.u64 %w, %w, x;
     shl.b64 %w, %w, 16; shl.b64 %w, %w, 16; cvt.u64.u32 x, low; add.u64 %w, %w, x;",
];

/// Has the same address reached from a pointer that leads nowhere.
const ASTRAY: &str = "add.u64 %w, %w, 0x700000000000; sub.u64 %w, %w, 0x700000000000;";

fn expect(address: &str, accesses: &str, phrase: Option<&str>) {
    let body = format!(
        ".reg .b16 a, b; .reg .b32 low, high; .reg .b64 x;
         ld.param.u32 low, [memory]; ld.param.u32 high, [memory+4]; {address}\n{accesses}"
    );
    Sketch::new(&body).expect(phrase);
}

#[test]
fn a_write_through_any_address_is_checked() {
    for address in REBUILT.into_iter().flat_map(|it| [it.into(), format!("{it} {ASTRAY}")]) {
        let then_read = |write| only(0, write) + &only(70, "ld.global.u32 %v, [%m];");
        for accesses in [
            "st.global.u32 [%w], %t;".into(),
            "st.u8 [%w+5], %t;".into(),
            then_read("st.global.v2.u32 [%w], {1, 2};"),
            then_read("red.global.add.u32 [%w], 1;"),
        ] {
            expect(&address, &accesses, Some("data race"));
        }
        expect(&address, "mad.wide.u32 %w, %t, 2, %w; st.global.u16 [%w], %t;", None);
    }
}

#[test]
fn a_read_before_a_write_through_a_rebuilt_pointer_is_remembered() {
    let accesses = only(0, "ld.global.u32 %v, [%m];") + &only(70, "st.global.u32 [%w], 1;");
    for address in REBUILT {
        expect(address, &accesses, Some("data race"));
    }
}
