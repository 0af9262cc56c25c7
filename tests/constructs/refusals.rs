//! What cannot be made exact is an error.

use cudarun_ptxgen::rust::front::{Compiler, Module, Request};

const TOKEN: &str = "#[derive(Clone)] struct D(u32); impl Drop for D { fn drop(&mut self) {} }";

/// Checks the first error of a kernel with this `body`.
#[track_caller]
fn assert_refused(items: &str, body: &str, phrase: &str) {
    let items =
        syn::parse_file(&format!("{items} fn k(x: &mut [u32]) {{ {body} }}")).unwrap().items;
    let mut modules = [Module { items, ..Module::default() }];
    let request = Request {
        name: &syn::parse_quote!(k),
        args: Vec::new(),
        checks_indices: true,
        is_fast: false,
    };
    let mut compiler = Compiler::new(&mut modules, Vec::new(), &[]).unwrap();
    let Err(errors) = compiler.compile(&request, &|_| Default::default()) else {
        panic!("it compiles")
    };
    assert!(errors[0].message.contains(phrase), "{}", errors[0].message);
}

#[test]
fn recursion_through_a_pointer() {
    let items = "const ALL: [fn(u32) -> u32; 2] = [|n| n, down]; fn down(n: u32) -> u32 { ALL[n as usize % 2](n / 2) }";
    assert_refused(items, "x[0] = down(x[1]);", "may lead to `down`");
    assert_refused(
        "const ALL: [fn(usize); 2] = [|_| (), |n| ALL[n](0)];",
        "ALL[x.len()](x.len());",
        "cannot recurse",
    );
}

#[test]
fn a_deref_with_no_end() {
    let items =
        "struct S; impl core::ops::Deref for S { type Target = S; fn deref(&self) -> &S { self } }";
    assert_refused(items, "x[0] = S.missing;", "dereferences in a row");
}

#[test]
fn what_the_host_cannot_show() {
    assert_refused(
        "",
        r#"println!("{}", core::str::from_utf8(&[x[0] as u8]).unwrap());"#,
        "made from bytes",
    );
    assert_refused(
        "#[derive(Debug)] struct S(u32);",
        r#"println!("{}", S(x[0]));"#,
        "cannot format a `S`",
    );
    assert_refused("struct S(u32);", r#"println!("{:?}", S(x[0]));"#, "cannot format a `S`");
    assert_refused(
        "#[derive(Debug)] struct S<'a>(Option<&'a S<'a>>);",
        r#"println!("{:?}", S(None));"#,
        "cannot format",
    );
    assert_refused("", r#"println!("{:?}", ([x[0]; 16], 1));"#, "at most 8 values");
}

#[test]
fn a_message_names_the_cause() {
    let shown = r#"println!("{:?}", S(&x[1..], 2));"#;
    assert_refused("#[derive(Debug)] struct S<'a>(&'a [u32], u8);", shown, "the `[u32]` in it");
    let cast = "x[0] = unsafe { &*(x as *const [u32] as *const Row) }.0[1];";
    assert_refused("#[repr(transparent)] struct Row([u32]);", cast, "has no fixed size");
    assert_refused("", r#"write!(x, "{}", 1);"#, "only the host formats text");
    assert_refused("", "x[0] = line!();", "put the call in a `const`");
    assert_refused("", r#"x[0] = include_bytes!("table")[0] as u32;"#, "in a buffer");
}

#[test]
fn drops_whose_moment_is_not_known() {
    assert_refused(TOKEN, "[D(1)].into_iter().chain([D(2)]);", "cannot give `chain`");
    assert_refused(TOKEN, "let d = D(1); (0..2).map(move |_| d.clone().0);", "cannot give `map`");
    assert_refused(TOKEN, "[D(1)].into_iter().clone();", "cannot give `clone`");
    assert_refused(
        TOKEN,
        "let d = D(1); (move || debug_assert!(d.eq(x)))();",
        "skips `debug_assert!`",
    );
    assert_refused(TOKEN, "let [_first, ..] = [D(1), D(2)];", "cannot take apart");
}
