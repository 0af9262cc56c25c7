//! The passes that pick integer instructions. Each case is Rust that rustc compiles for the host, and that we
//! compile with its pass and without. All three must agree, and only the pass may give the instruction.

// The point is to write what users might, however roundabout.
#![allow(clippy::all)]

use cudarun::Gpu;
use cudarun_ptx::panic_print;
use cudarun_ptxgen::rust::backend::{self, Options};
use cudarun_ptxgen::rust::front::{Compiler, Module, Request};
use cudarun_ptxgen::rust::ir::Location;
use cudarun_tests::ptx::{Argument, Ptx};
use cudarun_tests::random::Random;

/// A test for each case. Its closure takes up to four integers, and its list says how often some texts are in the PTX.
/// One whose name starts with `not_` is a near miss, for which the pass must change none of those counts.
macro_rules! idioms {
    ($pass:literal: $($name:ident $counts:tt |$($param:ident: $ty:ty),*| $body:expr;)*) => {$(
        #[test]
        fn $name() {
            let host = |words: &[u64]| {
                let mut words = words.iter();
                $(let $param = *words.next().unwrap() as $ty;)*
                ($body) as u64
            };
            let params = [$((stringify!($param), stringify!($ty))),*];
            let is_near_miss = stringify!($name).starts_with("not_");
            super::check($pass, is_near_miss, &$counts, &super::kernel(&params, stringify!($body)), &host);
        }
    )*};
}

mod bits;
mod carries;
mod division;
mod dot_products;
mod random;

const THREADS: usize = 1024;

/// The text of a kernel in which each thread reads four words and writes one.
fn kernel(params: &[(&str, &str)], body: &str) -> String {
    let read = |((name, ty), index)| format!("let {name} = words[{index}] as {ty};");
    let reads: String = params.iter().copied().zip(0..4).map(read).collect();
    format!(
        "fn test(all: &[[u64; 4]], results: &mut [u64]) {{
            let words = &all[thread::idx().x as usize]; {reads}
            results[thread::idx().x as usize] = ({body}) as u64;
        }}"
    )
}

/// A word that is random, or is made of bytes or halves that are at their edges, or is beside a power of two.
fn word(random: &mut Random) -> u64 {
    let bits = random.bits();
    match random.below(8) {
        0 | 1 => u64::from_le_bytes([(); 8].map(|()| *random.pick(&[0, 1, 0x7f, 0x80, 0xff]))),
        2 => *random.pick(&[0, 1, u64::MAX, u64::MAX - 1, 1 << 31, 1 << 63]),
        3 => (1u64 << random.below(64)).wrapping_sub(random.below(3) as u64),
        4 => (bits as i64 >> random.below(64)) as u64,
        _ => bits,
    }
}

/// Gives the PTX, and what it makes of each four words.
fn run(source: &str, without: &[&str], words: &[u64]) -> (String, Vec<u64>) {
    let function: syn::ItemFn = syn::parse_str(source).unwrap();
    let name = function.sig.ident.clone();
    let mut modules = [Module { items: vec![syn::Item::Fn(function)], ..Module::default() }];
    let request = Request { name: &name, args: Vec::new(), checks_indices: false, is_fast: false };
    let mut compiler = Compiler::new(&mut modules, Vec::new(), &[]).unwrap();
    let compiled = compiler.compile(&request, &|_| Location::default());
    let mut function = compiled.unwrap_or_else(|errors| panic!("{}", errors[0].message)).function;
    function.name = "test".into();
    let without = without.iter().map(|&name| name.to_owned()).collect();
    let options = Options { without, verify_each: true, ..Options::default() };
    let emitted = backend::emit(function, &[], &options).unwrap();

    let gpu = Gpu::auto().unwrap();
    let (all, results) = (gpu.upload(words).unwrap(), gpu.zeros::<u64>(THREADS).unwrap());
    let (from, to, wires) = (all.as_ptr(), results.as_ptr(), panic_print::Param::default());
    let mut arguments: Vec<&dyn Argument> = vec![&from, &THREADS, &to, &THREADS];
    arguments.extend(emitted.reports.then_some(&wires as &dyn Argument));
    // SAFETY: these are the kernel's parameters, each thread has its elements, and no case panics on the host.
    unsafe { Ptx::new(&*emitted.ptx).launch("test", gpu.grid(1, THREADS), &arguments) }.unwrap();
    gpu.sync().unwrap();
    (emitted.ptx, results.to_vec().unwrap())
}

fn check(
    pass: &str,
    is_near_miss: bool,
    counts: &[(&str, usize)],
    source: &str,
    host: &dyn Fn(&[u64]) -> u64,
) {
    let mut random = Random(1);
    let words: Vec<_> = (0..4 * THREADS).map(|_| word(&mut random)).collect();
    let wanted: Vec<_> = words.chunks(4).map(host).collect();
    let [with, without] = [&[][..], &[pass]].map(|without| {
        let (ptx, found) = run(source, without, &words);
        for ((found, wanted), words) in found.iter().zip(&wanted).zip(words.chunks(4)) {
            assert!(found == wanted, "{ptx}\n{words:x?} gave {found:#x} and not {wanted:#x}");
        }
        ptx
    });
    for &(text, count) in counts {
        assert_eq!(with.matches(text).count(), count, "`{text}` in {with}");
    }
    let differs = |&(text, count): &(&str, usize)| without.matches(text).count() != count;
    assert_eq!(counts.iter().any(differs), !is_near_miss, "without {pass}: {without}");
}
