//! The compiler on Rust that rustc would mostly refuse. It runs before rustc checks anything, so it sees it all.

use std::panic::catch_unwind;
use std::time::{Duration, Instant};

use cudarun_ptxgen::rust::backend::{self, Options};
use cudarun_ptxgen::rust::front::{Compiler, Module, Request};
use cudarun_tests::random::Random;
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::quote;

const SOURCES: [&str; 4] = [
    include_str!("../language/control.rs"),
    include_str!("../language/generics.rs"),
    include_str!("../language/iterators.rs"),
    include_str!("../language/values.rs"),
];

const ODD: [&str; 16] = [
    "0",
    "-1",
    "18446744073709551615",
    "1e999",
    "()",
    "[]",
    "_",
    "..",
    "\"a\"",
    "Self",
    "return",
    "loop {}",
    "|| 0",
    "&mut",
    "[0; 99]",
    "None",
];

/// Compiles the kernel `k`, and tells whether it was accepted. It panics if the compiler's own verifier fails.
fn compile(tokens: TokenStream) -> Result<(), String> {
    let items = syn::parse2::<syn::File>(tokens).map_err(|error| error.to_string())?.items;
    let mut modules = [Module { name: Some("m".into()), items, ..Module::default() }];
    let mut compiler = Compiler::new(&mut modules, Vec::new(), &["half"])?;
    let request = Request {
        name: &quote::format_ident!("k"),
        args: Vec::new(),
        checks_indices: true,
        is_fast: false,
    };
    let compiled = compiler.compile(&request, &|_| Default::default());
    let mut compiled = compiled.map_err(|mut errors| errors.remove(0).message)?;
    compiler.confirm();
    let items = &modules[0].items;
    compiler.fill(quote!(#(#items)*));
    compiled.function.name = "k".into();
    match backend::emit(compiled.function, &compiled.locations, &Options::default()) {
        Ok(_) => Ok(()),
        Err(backend::Error::Limit(message) | backend::Error::At(_, message)) => Err(message),
        Err(backend::Error::Internal(why)) => panic!("the verifier failed: {why}"),
    }
}

fn groups(tokens: TokenStream) -> Vec<TokenStream> {
    tokens
        .into_iter()
        .filter_map(|token| if let TokenTree::Group(it) = token { Some(it.stream()) } else { None })
        .collect()
}

/// Each case of the language tests: what it can call, and its body.
fn corpus() -> Vec<[TokenStream; 2]> {
    let harness: syn::File = syn::parse_str(include_str!("../language/harness.rs")).unwrap();
    let log = harness
        .items
        .into_iter()
        .find_map(|item| if let syn::Item::Mod(it) = item { it.content } else { None })
        .unwrap()
        .1;
    let each = SOURCES.iter().flat_map(|source| {
        let parts = groups(groups(source.parse().unwrap()).pop().unwrap());
        let items = &parts[0];
        parts[2..]
            .iter()
            .step_by(2)
            .map(|body| [quote!(#(#log)* #items), body.clone()])
            .collect::<Vec<_>>()
    });
    each.collect()
}

fn flatten(tokens: TokenStream, all: &mut Vec<TokenTree>) {
    for token in tokens {
        all.push(token.clone());
        if let TokenTree::Group(group) = token {
            flatten(group.stream(), all);
        }
    }
}

/// Replaces the token that `countdown` reaches, in the order of `flatten`.
fn replaced(tokens: TokenStream, countdown: &mut isize, new: &TokenStream) -> TokenStream {
    tokens
        .into_iter()
        .flat_map(|token| {
            *countdown -= 1;
            match token {
                _ if *countdown == -1 => new.clone(),
                TokenTree::Group(group) => TokenTree::from(Group::new(
                    group.delimiter(),
                    replaced(group.stream(), countdown, new),
                ))
                .into(),
                token => token.into(),
            }
        })
        .collect()
}

fn mutated(tokens: TokenStream, random: &mut Random) -> TokenStream {
    let mut all = Vec::new();
    flatten(tokens.clone(), &mut all);
    let at = random.below(all.len());
    // One of the same kind is likeliest to parse.
    let alike: Vec<_> = all
        .iter()
        .filter(|it| std::mem::discriminant(*it) == std::mem::discriminant(&all[at]))
        .collect();
    let new = match random.below(6) {
        0 => TokenStream::new(),
        1 => random.pick(&ODD).parse().unwrap(),
        _ => (*random.pick(&alike)).clone().into(),
    };
    replaced(tokens, &mut (at as isize), &new)
}

#[test]
fn the_compiler_survives() {
    let (corpus, end) =
        (corpus(), Instant::now() + Duration::from_secs(crate::setting("CUDARUN_FUZZ_SECONDS")));
    let (mut cases, mut accepted, mut panicked) = (0, 0, Vec::new());
    while cases < 150 || Instant::now() < end {
        let seed = crate::setting("CUDARUN_FUZZ_BATCH") * crate::BATCH_CASES + cases;
        let random = &mut Random(seed);
        let mut parts = random.pick(&corpus).clone();
        let part = usize::from(random.below(3) > 0);
        parts[part] = mutated(parts[part].clone(), random);
        let [items, body] = parts;
        let kernel = quote!(
            fn k(n: u32, words: &mut [u64]) {
                case(n, &mut Log { words, len: 0 })
            }
        );
        match catch_unwind(std::panic::AssertUnwindSafe(|| {
            compile(quote!(#items fn case(n: u32, log: &mut Log<'_>) { #body } #kernel))
        })) {
            Ok(outcome) => accepted += u64::from(outcome.is_ok()),
            Err(_) => panicked.push(seed),
        }
        cases += 1;
    }
    println!("the_compiler_survives: {cases} cases, of which {accepted} were accepted");
    assert_eq!(panicked, [0u64; 0], "these seeds panicked");
    assert!(
        (cases / 20..cases).contains(&accepted),
        "the mutations are too harsh or too mild to find much"
    );
}

#[test]
fn deep_and_huge_programs_are_refused_within_rustc_s_stack() {
    let chain = |count: usize, link: &dyn Fn(usize) -> String, last: &str| {
        (0..count).map(link).collect::<String>() + &last.replace('#', &count.to_string())
    };
    let kernel =
        |items: String, value: &str| format!("{items} fn k(x: &mut [u32]) {{ x[0] = {value}; }}");
    let calls = |count, body: &'static str| {
        kernel(
            chain(
                count,
                &|it| {
                    format!(
                        "fn f{it}(a: u32) -> u32 {{ {} }}",
                        body.replace('#', &(it + 1).to_string())
                    )
                },
                "fn f#(a: u32) -> u32 { a }",
            ),
            "f0(x[1])",
        )
    };
    // They are tuples, since rustc would work out a number that is beyond us.
    let constants = |count| {
        kernel(
            chain(
                count,
                &|it| format!("const C{it}: (u32,) = (1 + C{}.0,);", it + 1),
                "const C#: (u32,) = (0,);",
            ),
            "C0.0",
        )
    };
    let cases = [
        (kernel(String::new(), &chain(3000, &|_| "x[1] + ".into(), "1")), None),
        (
            kernel(
                String::new(),
                &format!("({}) as u32", chain(500, &|it| format!("x[1] == {it} || "), "false")),
            ),
            None,
        ),
        (
            kernel(String::new(), &format!("x[1]{}", ".min(7)".repeat(500))),
            Some("nested over 200 deep"),
        ),
        (
            kernel(
                String::new(),
                &chain(180, &|it| format!("if x[1] == {it} {{ 1 }} else "), "{ 0 }"),
            ),
            None,
        ),
        (calls(100, "f#(a) + 1"), None),
        (calls(1000, "f#(a) + 1"), Some("nests over")),
        (
            calls(
                1000,
                "match a { 0 => 1, _ => loop { if let Some(b) = Some(a).map(|a| f#(a)) { break b; } } }",
            ),
            Some("nests over"),
        ),
        (calls(30, "f#(a) + f#(a)"), Some("expressions")),
        (constants(30), None),
        (constants(1000), Some("too long a chain")),
        (
            kernel(
                chain(
                    40,
                    &|it| format!("const C{it}: (u32,) = ({}C{}.0,);", "!".repeat(150), it + 1),
                    "const C#: (u32,) = (0,);",
                ),
                "C0.0",
            ),
            Some("nests over"),
        ),
        (kernel("const C: (u32,) = C;".into(), "C.0"), Some("depends on itself")),
        (
            kernel("struct S(S); fn f(_: Option<S>) -> u32 { 0 }".into(), "f(None)"),
            Some("nests over"),
        ),
        (kernel("fn f<T>(a: T) -> u32 { f((a, 1)) }".into(), "f(1)"), Some("recurse")),
        (kernel("fn f<T: Copy>(a: T) -> u32 { f((a, a)) }".into(), "f(1)"), Some("recurse")),
        (
            kernel(
                chain(60, &|it| format!("type T{it} = (T{0}, T{0});", it + 1), "type T# = u8;"),
                "size_of::<T0>() as u32",
            ),
            Some("too many parts"),
        ),
        (kernel(String::new(), "[[0u32; 1 << 20]; 1 << 20][0][0]"), Some("cannot hold")),
    ];
    let run = move || {
        for (index, (source, refusal)) in cases.into_iter().enumerate() {
            match (compile(source.parse().unwrap()), refusal) {
                (Ok(()), None) => {}
                (Err(message), Some(phrase)) if message.contains(phrase) => {}
                (outcome, _) => panic!("case {index} gave {outcome:?}"),
            }
        }
    };
    // rustc has 8 MiB, and needs some itself.
    std::thread::Builder::new().stack_size(6 << 20).spawn(run).unwrap().join().unwrap();
}
