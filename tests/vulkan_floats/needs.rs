//! What a kernel's floats ask of a device.

use cudarun_ptxgen::rust::backend::{Options, images};
use cudarun_ptxgen::rust::front::{Compiler, Module, Request};

/// `OpCapability Float64`
const FLOAT64: [u32; 2] = [2 << 16 | 17, 10];

fn needs_f64(body: &str) -> bool {
    let text = format!("#[kernel] fn it(x: f32, y: f32, out: &mut [f32]) {{ out[0] = {body}; }}");
    let text = format!("use cudarun::prelude::*; {text}");
    let items = syn::parse_file(&text).unwrap().items;
    let mut modules = [Module { name: Some("device".into()), items, ..Module::default() }];
    let mut compiler = Compiler::new(&mut modules, Vec::new(), &[]).unwrap();
    let name = &syn::parse_str("it").unwrap();
    let request = Request { name, args: Vec::new(), checks_indices: true, is_fast: false };
    let mut compiled = compiler.compile(&request, &|_| Default::default()).unwrap();
    compiled.function.name = "it".into();
    let mut made = images(compiled.function, &compiled.locations, &Options::default()).unwrap();
    let shaders = made.general.swap_remove(0).shaders.unwrap().unwrap();
    shaders.iter().any(|it| it.words[5..].chunks(2).take(16).any(|pair| pair == FLOAT64))
}

#[test]
fn a_kernel_with_only_f32_needs_no_f64() {
    assert!(needs_f64("(x as f64).exp() as f32"));
    let unary = "exp exp2 exp_m1 ln log2 log10 ln_1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh \
                 cbrt rsqrt erf erfc sqrt round to_degrees";
    let binary = "atan2 powf hypot log rem_euclid div_euclid midpoint";
    let unary = unary.split_whitespace().map(|name| format!("x.{name}()"));
    let binary = binary.split_whitespace().map(|name| format!("x.{name}(y)"));
    let rest = [
        "x.mul_add(y, x / y).powi(y as i32)",
        "(x as u64 + (y as u32).isqrt() as u64) as u128 as f32",
        "unsafe { x.to_int_unchecked::<i32>() } as f32",
    ];
    for body in unary.chain(binary).chain(rest.map(String::from)) {
        assert!(!needs_f64(&body), "{body}");
    }
}
