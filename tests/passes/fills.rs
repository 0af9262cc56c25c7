//! An array's fill goes only if no load can see it. A kernel that did would give another result without the pass, or
//! the emulator would report a value that nothing wrote.

use cudarun::{EmulatorOptions, Gpu};
use cudarun_ptxgen::rust::front::{Compiler, Module, Request};
use cudarun_ptxgen::rust::ir::Location;
use cudarun_tests::random::Random;

use crate::random::seeds;
use crate::run::{Compiled, Inputs, Outcome};

/// Compares a body's results with the pass and without. It gives the stores to local memory in each text, and how
/// many runs did not panic. In the body, `NEXT` is an input below 12, and `SEE(v)` joins a `u32` to the output.
fn compare(gpu: &Gpu, body: &str) -> ([usize; 2], usize) {
    let body = body.replace("NEXT", "({ at += 1; x[at & 63] })").replace("SEE(", "see(&mut y[0], ");
    let source = format!(
        "fn see(total: &mut u32, value: u32) {{ *total = *total * 31 + value; }}
        fn test(x: &[u32], y: &mut [u32], a: u64, b: u64, c: u32, d: u32) {{
            let mut at = x[0] as usize; {body}
        }}"
    );
    let items = syn::parse_file(&source).unwrap().items;
    let mut modules = [Module { items, ..Module::default() }];
    let name = syn::parse_quote!(test);
    let request = Request { name: &name, args: Vec::new(), checks_indices: true, is_fast: false };
    let mut compiler = Compiler::new(&mut modules, Vec::new(), &[]).unwrap();
    let compiled = compiler.compile(&request, &|_| Location::default());
    let mut function = compiled.unwrap_or_else(|all| panic!("{}: {body}", all[0].message)).function;
    function.name = "test".into();
    let both = [&[][..], &["fill_removal"]].map(|without| Compiled::new(&function, without));
    let (mut random, mut outputs) = (Random(1), 0);
    for _ in 0..if both[0].text == both[1].text { 1 } else { 24 } {
        let limit = *random.pick(&[2, 5, 12, 12]);
        let x = (0..64).map(|_| random.below(limit) as u32).collect();
        let inputs = Inputs { x, y: vec![0], scalars: [0; 4] };
        let [with, without] = both
            .each_ref()
            .map(|it| it.run(gpu, &inputs).unwrap_or_else(|error| panic!("{error}\n{body}")));
        assert_eq!(with, without, "{body}\n{inputs:?}");
        outputs += usize::from(matches!(with, Outcome::Output(_)));
    }
    (both.map(|it| it.text.matches("st.local").count()), outputs)
}

fn emulator() -> Gpu {
    EmulatorOptions::new().race_check(false).cores(1).open().unwrap()
}

/// The body's fill must go. Each change to its text makes a near miss, whose fill must stay.
#[track_caller]
fn check(body: &str, changes: &[(&str, &str)]) {
    let gpu = emulator();
    let ([with, without], outputs) = compare(&gpu, body);
    assert!(with < without && outputs > 0, "{with} and {without} stores, {outputs} outputs");
    for &(old, new) in changes {
        assert!(body.contains(old), "{old}");
        let ([with, without], _) = compare(&gpu, &body.replacen(old, new, 1));
        assert_eq!(with, without, "with `{new}` for `{old}`");
    }
}

#[test]
fn a_stack_keeps_only_its_first_element() {
    check(
        "let (mut stack, mut n) = ([7u32; 32], 1);
        while n > 0 {
            n -= 1;
            let node = stack[n];
            SEE(node);
            if node < 3 { continue; }
            stack[n] = node / 2 + NEXT / 8;
            stack[n + 1] = node / 3;
            n += 2;
        }",
        &[
            ("n += 2", "n += 3"),
            ("stack[n + 1] = node / 3;", ""),
            ("32], 1)", "32], 5)"),
            ("= stack[n]", "= stack[n + 1]"),
        ],
    );
}

#[test]
fn a_signed_top_may_start_below_zero() {
    check(
        "let (mut stack, mut top) = ([7u32; 40], -1i32);
        for _ in 0..NEXT * 3 {
            if NEXT > 3 { top += 1; stack[top as usize] = NEXT; }
            else if top >= 0 { SEE(stack[top as usize]); top -= 1; }
        }",
        &[("top += 1", "top += 2"), ("top -= 1", "top += 1")],
    );
}

#[test]
fn a_count_that_may_wrap_bounds_nothing() {
    check(
        "let (mut list, mut n) = ([7u32; 40], 0u32);
        for _ in 0..NEXT * 3 {
            if NEXT > 3 { list[n as usize] = NEXT; n += 1; } else if n != 0 { n -= 1; }
        }
        for k in 0..n { SEE(list[k as usize]); }",
        &[("if n != 0", ""), ("0..n {", "0..=n {")],
    );
}

#[test]
fn a_push_needs_no_branch() {
    check(
        "let (mut list, mut n) = ([7u32; 40], 0);
        for _ in 0..NEXT * 3 { list[n] = NEXT; n += (NEXT > 3) as usize; }
        for k in 0..n { SEE(list[k]); }",
        &[("(NEXT > 3)", "(NEXT & 3)"), ("list[n] = NEXT;", "if NEXT > 1 { list[n] = NEXT; }")],
    );
}

#[test]
fn each_field_counts() {
    check(
        "let (mut list, mut n) = ([(7u32, 8u64, 9u8); 14], 0);
        for _ in 0..NEXT {
            if NEXT > 3 { list[n].0 = NEXT; list[n].1 = 1; list[n].2 = 2; n += 1; }
        }
        for it in &list[..n] { SEE(it.0 + it.1 as u32 + it.2 as u32); }",
        &[("list[n].1 = 1;", ""), ("list[n].2 = 2;", "if NEXT > 1 { list[n].2 = 2; }")],
    );
}

#[test]
fn a_long_row_is_written_before_it_is_read() {
    check(
        "let mut row = [7u32; 600];
        let n = NEXT as usize * 9;
        for (j, it) in row[..n].iter_mut().enumerate() { *it = j as u32; }
        for _ in 0..NEXT {
            for j in (1..n).rev() { row[j] = row[j].max(row[j - 1] + NEXT); }
        }
        SEE(row[..n].iter().sum());",
        &[
            ("row[..n].iter_mut()", "row[5..n].iter_mut()"),
            ("[j - 1]", "[j + 1]"),
            ("row[..n].iter()", "row.iter()"),
        ],
    );
}

#[test]
fn rows_are_copied_and_swapped() {
    for step in ["old = new;", "core::mem::swap(&mut old, &mut new);"] {
        check(
            &format!(
                "let mut old = [7u32; 80];
                let mut new = [8u32; 80];
                let n = (NEXT as usize * 5).min(79);
                for j in 0..=n {{ old[j] = j as u32; }}
                for i in 0..NEXT {{
                    new[0] = i;
                    for j in 1..=n {{ new[j] = (old[j] + 1).min(new[j - 1] + 1).min(old[j - 1] + NEXT); }}
                    {step}
                }}
                SEE(old[n]);"
            ),
            &[("1..=n", "6..=n"), ("old[n])", "old[n + 1])")],
        );
    }
}

#[test]
fn a_list_is_filled_anew_in_each_round() {
    check(
        "let (mut ring, mut n) = ([7u32; 30], 0);
        for _ in 0..NEXT { ring[n] = NEXT; n += 1; }
        for _ in 0..NEXT {
            let (mut next, mut m) = ([8u32; 30], 0);
            for k in 0..n {
                let sum = ring[k] + ring[if k + 1 == n { 0 } else { k + 1 }];
                if sum % 3 > 0 { next[m] = sum; m += 1; }
            }
            (ring, n) = (next, m);
        }
        if n > 0 { SEE(ring[NEXT as usize % n] + ring[(n - 1) / 2]); }",
        &[("k + 1 == n", "k == n"), ("(next, m);", "(next, n);"), ("% n]", "% (n + 1)]")],
    );
}

/// In these, `P` is an array, `N` its count, `Q` and `M` are the other pair, and `T` is the counts' type.
const STEPS: &[&str] = &[
    "if N < 12 { P[N as usize] = (NEXT, NEXT); N += 1; }",
    "if N < 11 { P[N as usize] = (NEXT, 1); P[N as usize + 1] = (2, NEXT); N += 2; }",
    "P[N as usize] = (NEXT, NEXT); N += (NEXT > 4) as T;",
    "N += 1; P[(N - 1) as usize] = (NEXT, 3);",
    "if N > 0 { N -= 1; SEE(P[N as usize].0); }",
    "if N != 0 { SEE(P[N as usize - 1].1); N -= 1; }",
    "if N > 1 { N -= 2; }",
    "for k in 0..N { SEE(P[k as usize].0); }",
    "for k in (0..N).rev() { SEE(P[k as usize].1); }",
    "for k in 0..N { SEE(P[if k + 1 == N { 0 } else { k + 1 } as usize].1); }",
    "let k = NEXT as T; if k < N { SEE(P[k as usize].0); P[k as usize].1 = 4; }",
    "if N > 0 { SEE(P[(NEXT as usize) % N as usize].0 + P[(N as usize - 1) / 2].1); }",
    "N = N.min(NEXT as T);",
    "N = NEXT as T; for k in 0..N { P[k as usize] = (NEXT, 5); }",
    "P = [(70, 71); 12]; N = 0;",
    "P = [(72, 73); 12]; N = 2;",
    "P = Q; N = M;",
    "core::mem::swap(&mut P, &mut Q); (N, M) = (M, N);",
];

/// Slips that may let a load see a fill.
const SLIPS: &[(&str, &str)] = &[
    ("+= 1", "+= 2"),
    ("..n", "..=n"),
    ("..m", "..=m"),
    ("0..", "1.."),
    (" - 1", ""),
    (" + 1", " + 2"),
    ("> 0", ">= 0"),
    ("> 1", "> 0"),
    ("k < ", "k <= "),
    ("-= 1", "-= 2"),
    ("] = (NEXT, NEXT)", "].0 = NEXT"),
    ("p[", "q["),
    ("n = ", "m = "),
    (".min(", ".max("),
    ("== ", "> "),
];

fn steps(random: &mut Random, depth: u32) -> String {
    let mut text = String::new();
    for _ in 0..2 + random.below(2) {
        text += &match random.below(if depth == 0 { 1 } else { 5 }) {
            0 | 1 => {
                let names = *random.pick(&[["p", "n", "q", "m"], ["q", "m", "p", "n"]]);
                let step = random.pick(STEPS).replace("NEXT", "#");
                let pairs = ["P", "N", "Q", "M"].into_iter().zip(names);
                pairs.fold(step, |step, (old, new)| step.replace(old, new)).replace('#', "NEXT")
            }
            2 => format!("if NEXT & 1 == 0 {{ {} }}", steps(random, depth - 1)),
            _ => {
                let (first, last) = (steps(random, depth - 1), steps(random, 0));
                let leave = random.pick(&["break", "continue"]);
                format!("for _ in 0..NEXT / 2 {{ {first} if NEXT == 1 {{ {leave}; }} {last} }}")
            }
        };
    }
    text
}

#[test]
fn random_lists_keep_their_results() {
    let (gpu, seeds) = (emulator(), seeds(0..60));
    let (mut changed, mut outputs) = (0, 0);
    for seed in seeds.clone() {
        let mut random = Random(seed);
        let mut body = steps(&mut random, 1 + seed as u32 % 2);
        for _ in 0..random.below(6) {
            let (old, new) = *random.pick(SLIPS);
            let places: Vec<_> = body.match_indices(old).map(|it| it.0).collect();
            if !places.is_empty() {
                let place = *random.pick(&places);
                body.replace_range(place..place + old.len(), new);
            }
        }
        let ty = random.pick(&["usize", "u32", "i32", "u8", "i64"]);
        let body = format!(
            "let (mut p, mut q, mut n, mut m) = ([(74u32, 75u32); 12], [(76u32, 77u32); 12], 0{ty}, 0{ty});
            {}
            for k in 0..n {{ SEE(p[k as usize].0); }}
            for k in 0..m {{ SEE(q[k as usize].1); }}",
            body.replace("as T", &format!("as {ty}"))
        );
        let ([with, without], own) = compare(&gpu, &body);
        if with < without {
            (changed, outputs) = (changed + 1, outputs + own);
        }
    }
    println!("{changed} changed, with {outputs} outputs");
    assert!(changed > seeds.count() / 4 && outputs > 8 * changed, "{changed}, {outputs}");
}
