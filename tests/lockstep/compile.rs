//! Compiles a tile kernel from text, with every verification on.

use cudarun_ptxgen::rust::backend::{Options, Tiled};
use cudarun_ptxgen::rust::forms::{Declared, Failure, Job};
use cudarun_ptxgen::rust::front::{Compiler, Module, Request};

/// The forms of a kernel with this body, or why it is refused. In the body `tile_call(v)` makes a few tile calls
/// that need the same `v` in all threads.
pub fn compile(body: &str, threads: u32) -> Result<Vec<Tiled>, String> {
    let text = format!(
        "use cudarun::prelude::*;
        use cudarun::tile::{{self, Shared, Tile}};
        use half::bf16;

        #[derive(Clone, Copy)]
        struct Job {{ start: usize, len: usize }}

        fn call(sum: &mut Tile<f32, {rows}, 16>, left: &Shared<bf16, {rows}, 16>, right: Shaped<bf16, 2>, row: usize) {{
            sum.add_product(left, &right.window::<16, 16>([row, 0]).share());
        }}

        fn k(m: &[bf16], x: &[u32], z: &[u32], y: &mut [u32], w: &mut [u32], n: usize) {{
            let (t, b) = (thread::idx().x as usize, block::idx().x as usize);
            let (mut sum, right) = (Tile::<f32, {rows}, 16>::splat(0.0), Shaped::new(m, [16, 16]));
            let left = right.window::<{rows}, 16>([0, 0]).share();
            {}
        }}",
        body.replace("tile_call(", "call(&mut sum, &left, right, "),
        rows = threads / 2,
    );
    let items = syn::parse_file(&text).unwrap().items;
    let mut modules = [Module { name: Some("m".into()), items, ..Module::default() }];
    let name = quote::format_ident!("k");
    let job = Job {
        compiler: &mut Compiler::new(&mut modules, Vec::new(), &["half"]).unwrap(),
        request: &Request { name: &name, args: Vec::new(), checks_indices: true, is_fast: false },
        locate: &|_| Default::default(),
        declared: Declared {
            symbol: "k".into(),
            block: Some([threads, 1, 1]),
            min_blocks: None,
            max_registers: None,
        },
        options: Options { verify_each: true, ..Options::default() },
    };
    match job.run() {
        Ok(made) => Ok(made.tiled),
        Err(Failure::Refused(mut errors)) => Err(errors.remove(0).message),
        Err(Failure::Internal(why)) => panic!("{why}\n{body}"),
    }
}

/// The compiler recurses as deep as rustc lets a macro.
pub fn on_large_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(64 << 20).spawn(test).unwrap().join().unwrap();
}
