//! What the proof of uniformity accepts, and what it says when it refuses.
//!
//! `t` is the thread's index and `b` the block's. `x` and `z` are only read, and `y` and `w` may be written.

use crate::compile::{compile, on_large_stack};

const APART: &str = "must make this tile call together";
const DIFFERS: &str = "must give this tile call the same";
const POSITION: &str = "depends on the thread's position";

fn accepts(threads: u32, bodies: &'static [&str]) {
    on_large_stack(move || {
        for body in bodies {
            assert_eq!(compile(body, threads).map(|forms| forms.len()), Ok(3), "{body}");
        }
    });
}

fn refuses(phrases: &'static [&str], bodies: &'static [&str]) {
    on_large_stack(move || {
        for body in bodies {
            let Err(message) = compile(body, 128) else { panic!("this is accepted: {body}") };
            assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{body}\n{message}");
        }
    });
}

#[test]
fn loops_over_arguments_and_loaded_values_are_uniform() {
    accepts(128, &[
        "for i in (b..n).step_by(grid::dim().x as usize) { tile_call(i); }",
        "for i in x[b]..x[b + 1] { tile_call(z[i as usize] as usize); }",
        "for i in (0..=n).rev() { tile_call(i); }",
        "for (i, &p) in x.iter().enumerate().filter(|it| *it.1 != 0).skip(b).take(n) { tile_call(i + p as
         usize); }",
        "for (a, c) in x.windows(2).zip(z.chunks(3)) { tile_call((a[1] - a[0] + c[0]) as usize); }",
        "for i in (0..n).flat_map(|i| i..x[i] as usize).chain(0..b).peekable() { tile_call(i); }",
        "let e = x.partition_point(|&o| o as usize <= b); tile_call(e);",
        "let Some(e) = x.iter().position(|&o| o as usize > b) else { return }; tile_call(e);",
        "tile_call(thread::idx().y as usize);",
        "const T: [usize; 5] = [3, 1, 4, 1, 5]; tile_call(T[n]);",
        "for i in 0..y[b] { tile_call(i as usize); w[t] = 1; }",
        "for i in 0..n { for j in 0..i { for k in 0..j { for l in 0..k { for m in 0..l { for o in 0..m { for
         p in 0..o { for q in 0..p { for r in 0..q { for s in 0..r { if t < s { y[t] += 1; } tile_call(s); }
         } } } } } } } } }",
    ]);
}

#[test]
fn threads_may_part_if_they_meet_again() {
    accepts(128, &[
        "if b >= n { return; } tile_call(b); if t >= n { return; } y[t] = 1;",
        "for i in 0..n { if x[i] == 0 { continue; } tile_call(i); if t > i { continue; } y[t] += 1; }",
        "let mut i = 0; loop { tile_call(i); if x[i] == 0 { break; } if t < i { y[t] = 1; } i += 1; } if t <
         n { y[t] = 2; }",
        "for i in 0..n { if x[i] == 7 { if t == 0 { y[0] = 1; } return; } tile_call(i); }",
        "for i in 0..n { for j in (t..n).step_by(128) { if x[j] == 0 { break; } y[j] += 1; } tile_call(i); }",
        "let mut k = 0; while k < n { if t < k { y[t] = 1; k += 2; } else { w[t] = 2; k += 2; } tile_call(k);
         }",
        "let mut k = 0; while k < n { let v = x.get(t + k); k += 1; if let Some(v) = v { y[t] += *v; }
         tile_call(k); }",
        "assert!(t < n, \"{t}\"); let v = x.get(t).unwrap(); match *v { 0 => y[t] = 1, 1 => w[t] = 2, _ =>
         panic!(\"bad {v}\") } tile_call(n);",
        "let mut k = 0; for i in 0..n { if x[i] > 0 { k += 1; for j in 0..t { y[j] = 1; } }
         else { k *= 3; if t > 4 && z[t] > 0 { y[t] = 2; } else { w[t] = 3; } } tile_call(k); }",
        "if t == 0 { println!(\"{n}\"); } tile_call(n);",
        "for i in 0..n { if t < 4 && x[i] > 2 || t == 9 { y[t] = 1; } else { w[t] = 1; } if x[i] > 2 && i > b
         { tile_call(i); } }",
    ]);
}

#[test]
fn local_memory_keeps_what_is_uniform() {
    accepts(128, &[
        "let mut a = [0usize; 300]; for i in 0..300 { a[i] = x[i] as usize + i; } for i in 0..n {
         tile_call(a[i]); }",
        "let mut s = [Job { start: 0, len: 0 }; 32]; s[0] = Job { start: b, len: n }; let mut top = 1; while
         top > 0 { top -= 1; let j = s[top]; if j.len <= 4 { tile_call(j.start); } else { s[top] = Job {
         start: j.start, len: j.len / 2 }; s[top + 1] = Job { start: j.start + j.len / 2, len: j.len - j.len
         / 2 }; top += 2; } }",
        "let all = [x, z, &x[1..], &z[1..], x, z, x, z, x, z, x, z, x, z, x, z, x, z]; for i in 0..n {
         tile_call(all[i][b] as usize); }",
    ]);
}

#[test]
fn what_a_block_has_agreed_on_is_uniform() {
    accepts(128, &[
        "for i in 0..block::sum(x[t]) { tile_call(i as usize); }",
        "tile_call(block::reduce((x[t], z[t]), |a, b| (a.0 + b.0, a.1.max(b.1))).1 as usize);",
        "let mut e = x[t] as f32; while block::sum(e) > 1.0 { tile_call(0); e *= 0.5; }",
        "let mut e = x[t]; while block::any(e > 0) { tile_call(0); e /= 2; }",
        "loop { let own = if t == 0 { atomic::add(&mut y[0], 1) } else { 0 }; let job = block::broadcast(own)
         as usize; if job >= n { break; } tile_call(job); }",
        "let next = shared::<u32>(); loop { if t == 0 { *next = atomic::add(&mut y[0], 1); } block::sync();
         let job = *next as usize; block::sync(); if job >= n { break; } tile_call(job); }",
        "let s = shared::<[u32; 128]>(); s[t] = x[t]; block::sync(); for i in 0..n { tile_call(s[i] as
         usize); }",
    ]);
}

#[test]
fn so_it_is_in_a_block_of_many_warps() {
    accepts(
        512,
        &[
            "for i in 0..block::max(x[t]) { tile_call(i as usize); }",
            "let mut e = x[t] as f32; while block::max(e) > 1.0 { tile_call(0); e *= 0.5; }",
        ],
    );
}

#[test]
fn a_call_that_some_threads_may_skip_is_refused() {
    refuses(
        &[APART, POSITION, "block::any"],
        &[
            "if t < n { tile_call(0); }",
            "if t >= n { return; } tile_call(0);",
            "for i in 0..n { tile_call(i); if x[t] == 0 { return; } }",
            "for i in 0..n { tile_call(i); if x[t] == 0 { break; } }",
            "for i in 0..n { if x[t] == 0 { continue; } tile_call(i); }",
            "for _ in 0..t { tile_call(0); }",
            "'a: for i in 0..n { tile_call(i); for j in 0..n { if x[t + j] == 0 { break 'a; } } }",
        ],
    );
}

#[test]
fn a_value_that_may_differ_is_refused() {
    refuses(
        &[DIFFERS, POSITION, "block::broadcast"],
        &[
            "tile_call(t / 32);",
            "let mut k = 0; if t < n { y[t] = 1; k = 1; } tile_call(k);",
            "let mut k = 0; while x[k + t] != 0 { k += 1; } tile_call(k);",
            "let (mut p, mut q, mut r) = (0, 0, 0); for _ in 0..n { tile_call(p); (p, q, r) = (q, r, t); }",
            "tile_call(block::prefix_sum(x[t]) as usize);",
        ],
    );
    refuses(&[DIFFERS, "atomic"], &["tile_call(atomic::add(&mut y[0], 1) as usize);"]);
    refuses(&[DIFFERS, "within a warp"], &["tile_call(warp::sum(x[t]) as usize);"]);
}

#[test]
fn memory_that_may_differ_is_refused() {
    refuses(&[DIFFERS, POSITION], &[
        "let mut a = [0usize; 300]; a[n] = t; tile_call(a[b]);",
        "let mut a = [0usize; 300]; a[t] = 1; tile_call(a[b]);",
        "let mut a = [0usize; 300]; if t == 0 { a[n] = 1; } tile_call(a[b]);",
        "let (mut a, mut c) = ([0usize; 300], [0usize; 300]); let r = if n > 3 { &mut a } else { &mut c };
         r[n] = t; tile_call(c[b]);",
    ]);
    refuses(&["the kernel also writes", "`&[T]`"], &[
        "tile_call(y[0] as usize); y[t] = 1;",
        "y[t] = 1; let y = &*y; let all = [x, z, y, z, x, z, x, z, x, z, x, z, x, z, x, z, x, z];
         tile_call(all[n][b] as usize);",
    ]);
    refuses(&["shared memory", "block::sync()"], &[
        "let s = shared::<u32>(); if t == 0 { *s = x[0]; } tile_call(*s as usize);",
        "let s = shared::<u32>(); for i in 0..n { if t == 0 { *s = x[i]; } block::sync(); if *s > 0 {
         tile_call(i); } }",
    ]);
}
