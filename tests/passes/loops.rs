//! Loops over iterators that are written as `core`'s are must cost what a counted loop does.

use cudarun::Gpu;
use cudarun_ptxgen::rust::ir::{Binary::*, *};

use crate::build::{Array, Build};
use crate::run::{Compiled, Inputs, Outcome};

/// `match items.next() { Some(item) => item, None => break }`, where `next` checks its index and reads the item.
fn next(build: &mut Build, (array, counter): (Array, Value), done: Label) -> Value {
    let (label, item) = (build.label(), build.variable(Cell::I32, Value::i32(0)));
    let outer = build.open();
    let index = build.load(Cell::I64, counter);
    let is_over = build.binary(UnsignedLe, array.len, index);
    build.leave_if(is_over, End::Jump(label, vec![Value::i32(0)]));
    let following = build.binary(Add, index, Value::i64(1));
    build.store(Cell::I64, counter, following);
    let at = build.element(array, index);
    let value = build.load(Cell::I32, at);
    build.store(Cell::I32, item, value);
    let body = build.close(outer, End::Jump(label, vec![Value::i32(1)]));
    let tag = build.define(Type::I32, |tag| Kind::Block { label, results: vec![tag], body });
    let is_none = build.binary(Ne, tag, Value::i32(1));
    build.leave_if(is_none, End::Jump(done, Vec::new()));
    build.load(Cell::I32, item)
}

/// Stores the dot product of two arrays, each with the address of its counter, and checks it.
fn dot_product(mut build: Build, sources: [(Array, Value); 2], expected: u32) -> String {
    let (done, label) = (build.label(), build.label());
    let (total, outer) = (build.variable(Cell::I32, Value::i32(0)), build.open());
    let [a, b] = sources.map(|source| next(&mut build, source, done));
    let (product, before) = (build.binary(Mul, a, b), build.load(Cell::I32, total));
    let after = build.binary(Add, before, product);
    build.store(Cell::I32, total, after);
    let body = build.close(outer, End::Jump(label, Vec::new()));
    let end = End::Loop(Box::new(Loop { label, params: Vec::new(), body, unroll: Unroll::Auto }));
    let body = Region { nodes: Vec::new(), end };
    build.push(Kind::Block { label: done, results: Vec::new(), body });
    let total = build.load(Cell::I32, total);
    build.store(Cell::I32, build.y.at, total);

    let compiled = Compiled::new(&build.finish(), &[]);
    let inputs = Inputs { x: (1..=9).collect(), y: vec![2; 7], scalars: [0; 4] };
    let outcome = compiled.run(&Gpu::auto().unwrap(), &inputs).unwrap();
    assert_eq!(outcome, Outcome::Output(vec![expected, 2, 2, 2, 2, 2, 2]));
    compiled.text
}

#[test]
fn a_zip_of_slices_has_no_checks_and_takes_its_rounds_in_batches() {
    let mut build = Build::new();
    let sources = [build.x, build.y].map(|array| (array, build.variable(Cell::I64, Value::i64(0))));
    let text = dot_product(build, sources, 56);
    assert!(!text.contains("panic"), "{text}");
    assert_eq!(text.matches("mul.lo.s32").count(), 16 + 4 + 1, "{text}");
}

#[test]
fn an_iterator_that_owns_its_array_needs_no_local_memory() {
    let mut build = Build::new();
    let whole = build.array(Storage::Local, Cell::I32, 6);
    let (owned, counter) =
        (Array { len: Value::i64(4), ..whole }, build.unchecked(whole, Value::i64(4)));
    for index in 0..4 {
        let at = build.unchecked(owned, Value::i64(index));
        build.store(Cell::I32, at, Value::i32(10u32.pow(index as u32)));
    }
    build.store(Cell::I64, counter, Value::i64(0));
    let other = (build.x, build.variable(Cell::I64, Value::i64(0)));
    let text = dot_product(build, [(owned, counter), other], 4321);
    assert!(!text.contains(".local"), "{text}");
}
