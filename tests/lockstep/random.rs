//! Random kernels that mix tile calls with branches, loops, collectives and checks.
//!
//! One that keeps the rules must be accepted. One with a slip may be, if the slip is harmless. In any that is accepted, all
//! threads must make the same calls with the same values, and a panic must leave none hanging.

use cudarun::EmulatorOptions;
use cudarun::prelude::*;
use cudarun_ptx::panic_print::{self, param, record, ring};
use cudarun_ptxgen::rust::backend::Tiled;
use cudarun_tests::ptx::{Argument, Ptx};
use cudarun_tests::random::Random;

use crate::compile::{compile, on_large_stack};

const THREADS: u32 = 128;
/// Indices into `x` are below this, so a shorter one makes some fail.
const INDICES: usize = 64;

/// `u`, `v` and the array `a` are the same in all threads, and `d` is not.
struct Writer {
    random: Random,
    /// Whether it may break a rule, and has.
    may_slip: bool,
    has_slipped: bool,
    /// For each open loop, whether all threads are in it.
    loops: Vec<bool>,
    is_in_closure: bool,
}

impl Writer {
    fn slips(&mut self) -> bool {
        let slips = self.may_slip && self.random.below(12) == 0;
        self.has_slipped |= slips;
        slips
    }

    fn value(&mut self, is_uniform: bool, depth: u32) -> String {
        let is_uniform = is_uniform && !self.slips();
        if depth == 0 {
            let all = ["u", "v", "n", "b", "3", "d", "t", "d", "(t / 32)"];
            return self.random.pick(&all[..if is_uniform { 5 } else { 9 }]).to_string();
        }
        let [p, q] = [(); 2].map(|()| self.value(is_uniform, depth - 1));
        match self.random.below(7) {
            0 => format!("(x[{p} % {INDICES}] as usize)"),
            1 => format!("x.get({p}).map_or({q}, |&it| it as usize)"),
            2 => format!("a[{p} % 40]"),
            3 => format!("(if {p} % 2 == 0 {{ {q} }} else {{ 1 }})"),
            4 => p,
            _ => format!("({p} * 5 + {q})"),
        }
    }

    fn condition(&mut self, is_uniform: bool) -> String {
        let [p, q] = [(); 2].map(|()| self.value(is_uniform, 1));
        match self.random.below(5) {
            0 => format!("{p} % 3 > 0 && {q} % 2 == 0"),
            1 => format!("{p} % 3 == 0 || {q} % 2 == 0"),
            2 => format!("let Some(_) = x.get({p} % 99).filter(|&&it| it as usize > {q} % 9)"),
            _ => format!("{p} % 2 == 0"),
        }
    }

    /// Each thread notes where it is and what it passes.
    fn call(&mut self) -> String {
        let (row, site) = (self.value(true, 1), self.random.below(1000));
        format!("let row = {row}; tile_call(row % 4); y[t] = y[t] * 31 + {site} + row as u32;")
    }

    fn body(&mut self, is_together: bool, depth: u32) -> String {
        (0..1 + self.random.below(3)).map(|_| self.statement(is_together, depth) + "\n").collect()
    }

    fn repeat(&mut self, is_together: bool, depth: u32) -> String {
        let (count, label) = (self.value(is_together, 1), self.loops.len());
        self.loops.push(is_together);
        let body = self.body(is_together, depth - 1);
        self.loops.pop();
        let used = if is_together { "v" } else { "d" };
        match self.random.below(3) {
            0 => format!("'l{label}: for i in 0..{count} % 4 {{ {used} += i; {body} }}"),
            1 => format!(
                "'l{label}: for i in (0..={count} % 5).step_by(2) {{ {used} += i; {body} }}"
            ),
            _ => format!(
                "let mut rest = {count} % 7; 'l{label}: while rest > 0 {{ rest /= 2; {body} }}"
            ),
        }
    }

    fn leave(&mut self, is_together: bool) -> String {
        let label = self.random.below(self.loops.len() + 1);
        let is_wide = self.loops.get(label).is_none_or(|&is_whole| is_whole);
        if is_wide && !is_together && !self.slips()
            || label == self.loops.len() && self.is_in_closure
        {
            return "d += 1;".into();
        }
        let condition = self.condition(is_wide);
        match *self.random.pick(&["break", "continue"]) {
            _ if label == self.loops.len() => {
                format!("if {condition} {{ if d % 2 == 0 {{ w[t] += 1; }} return; }}")
            }
            word => format!("if {condition} {{ {word} 'l{label}; }}"),
        }
    }

    fn pipeline(&mut self, depth: u32) -> String {
        let (steps, row) = (self.value(true, 1), self.value(true, 1));
        let outer =
            (std::mem::take(&mut self.loops), std::mem::replace(&mut self.is_in_closure, true));
        let body = self.body(true, depth - 1);
        (self.loops, self.is_in_closure) = outer;
        format!(
            "let first = {row}; tile::pipeline({steps} % 6, |step| right.window::<16, 16>([x[(first + step) % {INDICES}] as usize, 0]),
                |_, loaded| {{ sum.add_product(&left, loaded); {body} }});"
        )
    }

    fn statement(&mut self, is_together: bool, depth: u32) -> String {
        let (own, may_share) = (self.value(false, 2), is_together || self.slips());
        match self.random.below(if depth == 0 { 11 } else { 19 }) {
            0 | 1 if may_share => self.call(),
            2 if may_share => format!("u = {};", self.value(true, 2)),
            3 if may_share => format!("a[{} % 40] = {};", self.value(true, 1), self.value(true, 1)),
            // The tile call shows that all threads come to the collective.
            4 if may_share => {
                let agreed = match self.random.below(4) {
                    0 => format!("v = block::sum({own} % 9);"),
                    1 => format!("v = block::broadcast({own});"),
                    2 if self.slips() => format!("if t == 40 {{ *s = {own}; }} v = *s;"),
                    _ => format!(
                        "if t == 40 {{ *s = {own}; }} block::sync(); v = *s; block::sync();"
                    ),
                };
                self.call() + &agreed
            }
            5 if may_share => format!(
                "sum = sum.map_indexed(|[r, c], e| if (r + c + d) % 3 == 0 {{ (e / x[c % {INDICES}] as f32).sqrt() }} else {{ e }});"
            ),
            6 | 7 => self.leave(is_together),
            8 => format!("w[t] += {own} as u32;"),
            11..=14 => {
                let is_uniform = self.random.below(2) == 0;
                let condition = self.condition(is_uniform);
                let [first, second] =
                    [(); 2].map(|()| self.body(is_together && is_uniform, depth - 1));
                format!(
                    "if {condition} {{ {first} }} else {{ {} }}",
                    self.random.pick(&["", &second])
                )
            }
            15..=17 => {
                let is_uniform = self.random.below(3) > 0;
                self.repeat(is_together && is_uniform, depth)
            }
            18 if is_together && !self.is_in_closure => self.pipeline(depth),
            _ => format!("d = {own};"),
        }
    }
}

/// Each thread's trace, or `None` after a panic.
fn run(gpu: &Gpu, form: &Tiled, len: usize, n: u64) -> cudarun::Result<Option<Vec<u32>>> {
    let image = &form.images[0];
    let (m, x) = (
        gpu.zeros::<u16>(256)?,
        gpu.upload(&(0..len as u32).map(|i| i * 29 % 13).collect::<Vec<_>>())?,
    );
    let (y, w) = (gpu.zeros::<u32>(THREADS as usize)?, gpu.zeros::<u32>(THREADS as usize)?);
    let (gate, board) =
        (gpu.zeros::<u8>(panic_print::gate::BYTES)?, gpu.zeros::<u32>(ring::BYTES / 4)?);
    let mut channel = panic_print::Param::default();
    (channel[param::GATE], channel[param::BOARD], channel[param::LAUNCH]) =
        (gate.as_ptr().address(), board.as_ptr().address(), u64::MAX);
    let slices = [&x, &x, &y, &w].map(|it| [it.as_ptr().address(), it.len() as u64]);
    let words = [&[m.as_ptr().address(), 256], slices.as_flattened(), &[n]].concat();
    let mut arguments: Vec<_> = words.iter().map(|word| word as &dyn Argument).collect();
    arguments.extend(image.reports.then_some(&channel as &dyn Argument));
    let launch =
        gpu.grid(1, THREADS).shared_bytes((form.memory.least + 2 * form.memory.stage) as usize);
    // SAFETY: these are the kernel's parameters, and it checks every index.
    unsafe { Ptx::new(&*image.ptx).launch("k", launch, &arguments) }?;
    let report = board.slice(ring::START / 4..ring::offset(1) / 4).to_vec()?;
    assert_eq!(report[record::AFTERMATH / 4], 0, "a thread went wrong after the panic");
    Ok((report[record::SEAL / 4] == 0).then_some(y.to_vec()?))
}

#[test]
fn an_accepted_kernel_keeps_in_step() {
    // A slip may be a race that steers nothing.
    try_kernels(EmulatorOptions::new().race_check(false).open().unwrap());
}

#[test]
#[ignore = "needs a GPU"]
fn gpu_an_accepted_kernel_keeps_in_step() {
    try_kernels(Gpu::open(0).unwrap());
}

fn try_kernels(gpu: Gpu) {
    on_large_stack(move || {
        let seeds = std::env::var("CUDARUN_SEEDS").unwrap_or("0..24".into());
        let (first, last) = seeds.split_once("..").unwrap();
        let runs = |it: &&Tiled| it.images[0].target.runs_on(gpu.compute_capability());
        let (mut refused, mut panicked, mut finished) = (0, 0, 0);
        for seed in first.parse().unwrap()..last.parse().unwrap() {
            let (random, loops) = (Random(seed), Vec::new());
            let mut writer = Writer {
                random,
                may_slip: seed % 2 == 1,
                has_slipped: false,
                loops,
                is_in_closure: false,
            };
            let body = format!(
                "let (mut u, mut v, mut d, mut a, s) = (n, b, t, [2usize; 40], shared::<usize>());\n{}{}{}",
                writer.body(true, 3),
                writer.body(true, 2),
                writer.call()
            );
            // It is shown if the test fails.
            println!("seed {seed}:\n{body}");
            let forms = match compile(&body, THREADS) {
                Ok(forms) => forms,
                Err(message) => {
                    assert!(
                        writer.has_slipped && message.contains("all threads of a block"),
                        "{message}"
                    );
                    refused += 1;
                    continue;
                }
            };
            for (len, n) in [(INDICES, 4), (INDICES, 11), (INDICES - 2, 7), (INDICES - 20, 2)] {
                for form in forms.iter().filter(runs) {
                    match run(&gpu, form, len, n).unwrap() {
                        Some(traces) => {
                            assert!(traces.iter().all(|&it| it == traces[0]), "{:?}", form.form);
                            finished += 1;
                        }
                        None => panicked += 1,
                    }
                }
            }
        }
        assert!(refused > 0 && panicked > 0 && finished > 0, "{refused} {panicked} {finished}");
    });
}
