//! `wgmma` on each type, in each layout.

use cudarun_tests::random::Random;

use crate::sketch::{FILL, Sketch, WORDS};

/// Each type's bits, and those of its exponent.
const TYPES: [(&str, u32, u32); 8] = [
    ("f16", 16, 5),
    ("bf16", 16, 8),
    ("tf32", 32, 8),
    ("e4m3", 8, 4),
    ("e5m2", 8, 5),
    ("s8", 8, 0),
    ("u8", 8, 0),
    ("b1", 1, 0),
];

pub fn registers(range: std::ops::Range<usize>) -> String {
    format!("{{{}}}", range.map(|index| format!("%r{index}")).collect::<Vec<_>>().join(", "))
}

/// Sets `%w` and `%y` to the descriptors in `%x0` to `%x3`, whose addresses count from `%s`.
const DESCRIBE: &str = "bfe.u32 %v, %s, 4, 14; add.u32 %i, %v, %x0; add.u32 %j, %v, %x2; \
                        mov.b64 %w, {%i, %x1}; mov.b64 %y, {%j, %x3};\n";

/// One product on sums that start as words of the memory. `rest` has the operands after the descriptors.
fn product(spelling: &str, columns: usize, is_a_in_registers: bool, rest: &str) -> Sketch {
    let names: Vec<_> = spelling.split('.').filter(|&name| name != "satfinite").collect();
    let &(_, bits, exponent) = TYPES.iter().find(|ty| ty.0 == names[1]).unwrap();
    let count = columns / if names[0] == "f16" { 4 } else { 2 };
    let mut body = format!("{FILL}{DESCRIBE}setp.ne.u32 %q, %x4, 0;");
    for index in (0..count).chain(128..132) {
        // The high bits of a sum of floats are those of a number near 1.
        let tame = match (index < 128, names[0]) {
            (true, "f32") => "lop3.b32 %v, %v, 0x81ffffff, 0x3e000000, 0xea;",
            (true, "f16") => "lop3.b32 %v, %v, 0x8fff8fff, 0x30003000, 0xea;",
            _ => "",
        };
        body += &format!("ld.shared.u32 %v, [%own+{}]; {tame} mov.b32 %r{index}, %v;", index * 228);
    }
    let a = if is_a_in_registers { registers(128..132) } else { "%w".into() };
    body += &format!(
        "\nwgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned.m64n{columns}k{}.{spelling} {}, {a}, %y, {rest}; \
         wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; mad.wide.u32 %w, %t, 4, %g;\n",
        256 / bits,
        registers(0..count),
    );
    body.extend((0..count).map(|index| format!("st.global.u32 [%w+{}], %r{index};", index * 512)));

    // Floats from 1/2 to 2, of either sign, are finite in any type of their width.
    let mut random = Random(11);
    let mut element = || match random.bits() as u32 >> (32 - bits) {
        any if exponent == 0 => any,
        any => {
            let kept = bits - exponent;
            any & (1 << (bits - 1) | ((1 << kept) - 1)) | ((1 << (exponent - 2)) - 1) << kept
        }
    };
    let memory =
        (0..WORDS).map(|_| (0..32 / bits).fold(0, |word, part| word | element() << (part * bits)));
    Sketch { memory: memory.collect(), ..Sketch::new(128, body) }
}

/// Its start, its leading and stride offsets, its base offset and its swizzle's number.
type Descriptor = [u32; 5];

fn with(sketch: &Sketch, descriptors: [Descriptor; 2], accumulates: bool) -> Sketch {
    let [a, b] = descriptors.map(|[start, leading, stride, base, swizzle]| {
        [start >> 4 | leading >> 4 << 16, stride >> 4 | base << 17 | swizzle << 30]
    });
    Sketch { numbers: [a[0], a[1], b[0], b[1], accumulates.into(), 0, 0, 0], ..sketch.clone() }
}

pub fn cases() -> Vec<(String, Sketch)> {
    let mut cases = Vec::new();
    for transposes in ["0, 0", "0, 1", "1, 0", "1, 1"] {
        let sketch = product("f32.f16.f16", 104, false, &format!("%q, 1, 1, {transposes}"));
        for swizzle in 0..4 {
            // Whole patterns, steps along K or N within one, starts in the middle of one, and odd strides.
            let layouts = [
                (0, 2048, 1024, 0),
                (32, 1024, 512, 0),
                (96, 256, 1280, 0),
                (384, 2048, 1024, 0),
                (384, 2048, 1024, 3),
                (128, 1152, 384, 5),
                (16, 48, 272, 0),
            ];
            for (start, leading, stride, base) in layouts {
                let a = [start, leading, stride, base, swizzle];
                let b = [start + 8192, leading, stride, base, swizzle];
                let name = format!("wgmma with transposes {transposes} and {a:?}");
                cases.push((name, with(&sketch, [a, b], start != 32)));
            }
        }
    }
    let forms = [
        ("f32.f16.f16", 256, "1, -1, 1"),
        ("f16.f16.f16", 40, "%q, 1, -1"),
        ("f32.bf16.bf16", 8, "%q, -1, -1"),
        ("f32.bf16.bf16", 24, "0, 1, 1"),
        ("f32.tf32.tf32", 24, "%q, -1, 1"),
        ("f32.e4m3.e4m3", 24, "%q, 1, 1"),
        ("f32.e5m2.e5m2", 24, "%q, 1, -1"),
        ("f32.e5m2.e4m3", 16, "%q, 1, 1"),
        ("f16.e4m3.e4m3", 16, "%q, 1, 1"),
        ("s32.s8.s8", 48, "%q"),
        ("s32.u8.u8", 24, "%q"),
        ("s32.s8.u8", 16, "%q"),
        ("satfinite.s32.u8.s8", 16, "%q"),
        ("s32.b1.b1.and.popc", 16, "%q"),
    ];
    for (spelling, columns, rest) in forms {
        for is_a_in_registers in [false, true] {
            let transposes = match (spelling.ends_with("f16"), is_a_in_registers) {
                (true, true) => ", 1",
                (true, false) => ", 0, 0",
                (false, _) => "",
            };
            let sketch =
                product(spelling, columns, is_a_in_registers, &format!("{rest}{transposes}"));
            for swizzle in 0..4 {
                let descriptors = [[0, 128, 1024, 0, swizzle], [8192, 1024, 512, 0, swizzle]];
                let name = format!(
                    "wgmma n{columns}.{spelling} with swizzle {swizzle}, registers {is_a_in_registers}"
                );
                cases.push((name, with(&sketch, descriptors, swizzle != 2)));
            }
        }
    }
    cases
}
