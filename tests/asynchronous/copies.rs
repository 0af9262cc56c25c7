//! Each form of copy and of mbarrier instruction, in a kernel whose results show all that it does.

use crate::sketch::{COUNTED, DUMP, FILL, Map, Sketch, init, wait};

const SIZES: [u32; 13] = [1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4];
const STORED: &str = "global.shared::cta.bulk_group";
const FINISH: &str = "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;";

type Cases = Vec<(String, Sketch)>;

pub fn cases() -> Cases {
    let mut cases = Vec::new();
    for add in [thread_copies, runs, boxes, mbarriers] {
        add(&mut cases);
    }
    // Random floats are seldom subnormal or NaN.
    let extremes = [("tiny", 0x809F_80FF, 0), ("huge", u32::MAX, 0x7FE0_7F00)];
    for (name, sketch) in
        cases.clone().iter().filter(|case| case.0.contains(" add") || case.0.contains(" min"))
    {
        for (kind, kept, set) in extremes {
            let memory = sketch.memory.iter().map(|word| word & kept | set).collect();
            cases.push((format!("{name}, {kind}"), Sketch { memory, ..sketch.clone() }));
        }
    }
    cases
}

fn sketch(body: &str) -> Sketch {
    Sketch::new(128, format!("{FILL}{}\n{body}\n{DUMP}", init(0, 1)))
}

fn thread_copies(cases: &mut Cases) {
    let setup = "setp.lt.u32 %q, %t, 50; createpolicy.fractional.L2::evict_first.b64 %y, 1.0;";
    let mut body = String::new();
    let forms = [("ca", 4), ("ca", 8), ("ca", 16), ("cg", 16)];
    for (index, (cache, size)) in forms.into_iter().enumerate() {
        body += &format!("rem.u32 %v, %t, {};", size + 1);
        let ways = [("", ""), ("", ", %v"), (".L2::128B", ", %q"), (".L2::cache_hint", ", %v, %y")];
        for (way, (hint, rest)) in ways.into_iter().enumerate() {
            let to = (index * 4 + way) * 2048;
            let from = 30720 - to;
            body += &format!(
                "cp.async.{cache}.shared.global{hint} [%own+{to}], [%mine+{from}], {size}{rest};\n"
            );
        }
    }
    cases.push(("cp.async".into(), sketch(&format!("{setup}{body}cp.async.wait_all;"))));
}

fn runs(cases: &mut Cases) {
    let load = format!(
        "@%first mbarrier.arrive.expect_tx.shared.b64 _, [%b], 4112; \
         @%first cp.async.bulk.{COUNTED} [%s+48], [%g+1040], 4112, [%b]; {}",
        wait(0, "0")
    );
    cases.push(("bulk load".into(), sketch(&load)));
    let store = format!(
        "cp.async.bulk.prefetch.L2.global [%g], 64; cp.async.bulk.{STORED} [%mine], [%own+4096], 16; {FINISH}"
    );
    cases.push(("bulk store".into(), sketch(&store)));
    let reductions = [
        ("add", "u32 s32 u64 f32 f64 noftz.f16 noftz.bf16"),
        ("min", "u32 s32 u64 s64 f16 bf16"),
        ("max", "u32 s32 u64 s64 f16 bf16"),
        ("inc", "u32"),
        ("dec", "u32"),
        ("and", "b32 b64"),
        ("or", "b32 b64"),
        ("xor", "b32 b64"),
    ];
    for (operation, types) in reductions {
        for ty in types.split(' ') {
            let body = format!(
                "@%first cp.reduce.async.bulk.{STORED}.{operation}.{ty} [%g], [%s+16384], 16384; {FINISH}"
            );
            cases.push((format!("bulk {operation}.{ty}"), sketch(&body)));
        }
    }
}

/// A copy of the box at `corner` to or from `offset` of shared memory. With no `store` it is a load.
fn boxed(
    name: &str,
    store: Option<&str>,
    map: Map,
    corner: &[i32],
    offset: u32,
) -> (String, Sketch) {
    let rank = corner.len();
    let tensor = format!("[%map, {{{}}}]", ["%x0", "%x1", "%x2", "%x3", "%x4"][..rank].join(", "));
    let copy = match store {
        None => format!(
            "prefetch.tensormap [%map]; @%first mbarrier.arrive.expect_tx.shared.b64 _, [%b], %x6; \
             @%first cp.async.bulk.tensor.{rank}d.{COUNTED} [%v], {tensor}, [%b]; {}",
            wait(0, "0")
        ),
        Some("") => {
            format!("@%first cp.async.bulk.tensor.{rank}d.{STORED} {tensor}, [%v]; {FINISH}")
        }
        Some(how) => format!(
            "@%first cp.reduce.async.bulk.tensor.{rank}d.global.shared::cta.{how}.bulk_group {tensor}, [%v]; {FINISH}"
        ),
    };
    let mut numbers = [0; 8];
    numbers.iter_mut().zip(corner).for_each(|(number, &at)| *number = at as u32);
    let elements: u32 =
        map.sides.iter().zip(&map.steps).map(|(side, &step)| side.div_ceil(step)).product();
    (numbers[6], numbers[7]) = (elements * SIZES[map.data_type as usize], offset);
    let name = format!(
        "tensor {} {name} at {corner:?}, {offset}",
        store.map_or("load", |how| if how.is_empty() { "store" } else { how })
    );
    (name, Sketch { map, numbers, ..sketch(&format!("add.u32 %v, %s, %x7; {copy}")) })
}

fn boxes(cases: &mut Cases) {
    for store in [None, Some("")] {
        let before = if store.is_none() { -1 } else { 1 };
        for swizzle in 0..4 {
            for words in
                [4, 8, 12, 16, 32].into_iter().filter(|&it| swizzle == 0 || it <= 4 << swizzle)
            {
                let map = Map { swizzle, sides: vec![words, 19], ..Map::default() };
                let name = format!("of {words} words with swizzle {swizzle}");
                for (corner, offset) in
                    [([0, 0], 1024), ([4 * before, 3 * before], 384), ([24, 9], 640)]
                {
                    cases.push(boxed(&name, store, map.clone(), &corner, offset));
                }
            }
        }
        for rank in 1..=5 {
            let map = Map {
                data_type: 1,
                dimensions: [45, 5, 4, 3, 2][..rank].into(),
                strides: [112, 640, 3072, 10240][..rank - 1].into(),
                sides: [32, 3, 4, 2, 2][..rank].into(),
                steps: vec![1; rank],
                swizzle: if rank > 1 { 2 } else { 0 },
                fill: 0,
            };
            cases.push(boxed(
                "of halves",
                store,
                map.clone(),
                &[24, 3, before, 1, 0][..rank],
                2048,
            ));
            let steps = [1, 2, 3, 1, 2][..rank].into();
            cases.push(boxed(
                "with steps",
                store,
                Map { steps, ..map },
                &[8, 1, 0, 0, 0][..rank],
                0,
            ));
        }
        for data_type in 0..13 {
            let (sides, fill) = (vec![16, 21], u32::from(data_type >= 6));
            let map = Map { data_type, sides, fill, dimensions: vec![29, 20], ..Map::default() };
            cases.push(boxed(&format!("of type {data_type}"), store, map, &[16, 0], 4096));
        }
    }
    let reductions: [(_, &[u32]); 8] = [
        ("add", &[2, 3, 4, 6, 7, 8, 9, 10, 11, 12]),
        ("min", &[2, 3, 4, 5, 6, 9]),
        ("max", &[2, 3, 4, 5, 6, 9]),
        ("inc", &[2]),
        ("dec", &[2]),
        ("and", &[2, 3, 4]),
        ("or", &[2, 4]),
        ("xor", &[2, 4]),
    ];
    for (how, types) in reductions {
        for &data_type in types {
            let map = Map { data_type, sides: vec![32, 20], ..Map::default() };
            cases.push(boxed(&format!("of type {data_type}"), Some(how), map, &[0, 1], 16384));
        }
    }
}

/// One thread takes an mbarrier through its phases, and notes after each step which one it is in.
fn mbarriers(cases: &mut Cases) {
    let steps = [
        "mbarrier.inval.shared.b64 [%b]; mbarrier.init.b64 [%w], 5;",
        "mbarrier.arrive.noComplete.shared.b64 %y, [%b], 2; mbarrier.pending_count.b64 %r1, %y;",
        "mbarrier.arrive.b64 %y, [%w];",
        "mbarrier.expect_tx.relaxed.cta.shared::cta.b64 [%b], 100;",
        "mbarrier.arrive.release.cta.shared.b64 %y, [%b], 2;",
        "mbarrier.complete_tx.relaxed.cta.shared::cta.b64 [%b], 60;",
        "mbarrier.complete_tx.relaxed.cta.shared::cta.b64 [%b], 40;",
        "mbarrier.arrive_drop.noComplete.shared.b64 %y, [%b], 3; mbarrier.pending_count.b64 %r1, %y;",
        "mbarrier.arrive_drop.shared.b64 %y, [%b];",
        "mbarrier.arrive.relaxed.cta.shared.b64 %y, [%b];",
        "mbarrier.arrive.expect_tx.shared.b64 %y, [%b], 8;",
        "mbarrier.complete_tx.relaxed.cta.shared::cta.b64 [%b], 8;",
        "mbarrier.arrive.shared::cluster.b64 _, [%b]; mbarrier.test_wait.parity.shared.b64 %p, [%b], 1; \
         mbarrier.arrive.shared.b64 %y, [%b];",
    ];
    let mut body =
        "@!%first bra END; cvt.u64.u32 %w, %b; cvta.shared.u64 %w, %w; mov.u32 %r1, 0;".to_owned();
    for (index, step) in steps.into_iter().enumerate() {
        let by_token = if index == 0 {
            "mov.pred %q, %p;"
        } else {
            "mbarrier.test_wait.shared.b64 %q, [%b], %y;"
        };
        body += &format!(
            "{step} mbarrier.try_wait.parity.acquire.cta.shared.b64 %p, [%b], 0, 10; {by_token} \
             selp.u32 %r2, 1, 0, %p; selp.u32 %r3, 1, 0, %q; \
             st.shared.v4.u32 [%s+{}], {{%r1, %r2, %r3, %t}};\n",
            index * 16
        );
    }
    cases.push(("mbarrier".into(), sketch(&(body + "END:"))));
}
