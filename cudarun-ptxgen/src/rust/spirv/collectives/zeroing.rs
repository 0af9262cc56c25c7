//! The code with which a block starts: its threads take turns to zero shared memory.

use super::code::{Code, ZERO};
use crate::rust::analysis::Zeroing;
use crate::rust::ir::{Binary, Cell, Intrinsic, Kind, ObjectId, Op, Storage, Type, Value};

/// The most stores to one object that a thread makes with no loop.
const MAX_UNROLLED: u64 = 8;

/// It also zeroes what `code` has asked for.
pub fn zero_shared(code: &mut Code, zeroing: &Zeroing) {
    // A thread that panics zeroes nothing here, so what it would have had to is zeroed for all.
    let spans = zeroing.on_panic.iter().flatten();
    let mut early: Vec<_> = spans.map(|span| ObjectId(span.object as u32)).collect();
    early.append(&mut code.zeroed);
    early.sort_unstable();
    early.dedup();
    let declared = zeroing.objects.iter().map(|&index| ObjectId(index as u32));
    declared.chain(early.iter().copied()).for_each(|object| zero(code, object));
    if zeroing.needs_barrier || !early.is_empty() {
        code.tell(Intrinsic::Barrier, &[]);
    }
}

fn zero(code: &mut Code, id: ObjectId) {
    // Every object is a whole number of words in a shader.
    let object = &mut code.function.objects[id.index()];
    (object.size, object.align) = (object.size.next_multiple_of(4), object.align.max(4));
    let is_static = object.storage == Storage::Shared;
    let width =
        if is_static && object.align >= 16 && object.size.is_multiple_of(16) { 4 } else { 1 };
    let words = match is_static {
        true => Value::i32((object.size / 4) as u32),
        false => {
            let bytes = code.op(Op::intrinsic(Intrinsic::DynamicSharedBytes, &[]));
            let bytes = code.with(Binary::Add, bytes, 3);
            code.with(Binary::UnsignedShr, bytes, 2)
        }
    };
    let (rank, threads, next) = (code.rank, code.threads, code.variable(Type::I32));
    let [first, step] = [rank, threads].map(|count| code.with(Binary::Mul, count, width));
    code.set(next, first);
    let store = |code: &mut Code, is_inside: bool| {
        let index = code.get(next);
        let guard =
            if is_inside { Value::TRUE } else { code.binary(Binary::UnsignedLt, index, words) };
        let (at, values) = (code.word(id, index), vec![ZERO; width as usize]);
        code.push(Kind::StoreMany { cell: Cell::I32, at, values, guard });
        let index = code.binary(Binary::Add, index, step);
        code.set(next, index);
        code.binary(Binary::UnsignedLe, words, index)
    };
    match (words.bits(), step.bits()) {
        (Some(words), Some(step)) if words.div_ceil(step) <= MAX_UNROLLED => {
            (0..words.div_ceil(step)).for_each(|round| _ = store(code, round < words / step));
        }
        _ => code.until(|code| store(code, false)),
    }
}
