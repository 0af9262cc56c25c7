//! How much memory a kernel may declare, and in what order its variables take the least.

use std::cmp::Reverse;

use super::ir::{Function, Object, Storage, Value};

/// What every GPU gives a block without being asked.
pub const MAX_SHARED_BYTES: u64 = 48 << 10;
/// The shared memory that a barrier over the grid takes, with the padding that it may cause.
const GRID_BARRIER_BYTES: u64 = 16;
/// The most shared memory that any GPU gives a block.
pub const MAX_TILE_BYTES: u64 = 227 << 10;
/// A larger local array would not fit the registers anyway.
pub const MAX_ARRAY_BYTES: u64 = 1024;
/// What every GPU gives a thread at most.
const MAX_LOCAL_BYTES: u64 = 512 << 10;

/// The objects that the code names, with their numbers, in the order to declare them. The assembler places
/// each after the last and pads it to its alignment, so the most aligned come first.
pub fn declared(function: &Function) -> Vec<(usize, &Object)> {
    let mut is_named = vec![false; function.objects.len()];
    function.body.inputs(&mut |value| {
        if let Value::Address(object, _) = value {
            is_named[object.index()] = true;
        }
    });
    let mut objects: Vec<_> =
        function.objects.iter().enumerate().filter(|&(index, _)| is_named[index]).collect();
    objects.sort_by_key(|(_, object)| Reverse(object.align));
    objects
}

/// The most registers that a thread can have in a block of so many.
pub fn thread_registers(threads: u32) -> u64 {
    ((1 << 16) / u64::from(threads)).min(255)
}

/// The bytes that the objects of one kind take, with their padding.
pub fn total(function: &Function, storage: &Storage) -> u64 {
    let own = declared(function)
        .into_iter()
        .map(|entry| entry.1)
        .filter(|object| object.storage == *storage);
    // PTX has no empty arrays.
    own.fold(0, |end, object| end.next_multiple_of(object.align.max(1)) + object.size.max(1))
}

/// Refuses an optimised kernel that no launch could have, with a message for its author.
pub fn check(function: &Function) -> Result<(), String> {
    let (shared, local) = (total(function, &Storage::Shared), total(function, &Storage::Local));
    let shared = shared + if function.syncs_grid() { GRID_BARRIER_BYTES } else { 0 };
    if shared > MAX_SHARED_BYTES {
        return Err(format!(
            "with padding this kernel has {shared} bytes of `shared` memory, and the limit is {MAX_SHARED_BYTES}\n\
             help: use `dynamic_shared`, and launch with `shared_bytes`"
        ));
    }
    if local > MAX_LOCAL_BYTES {
        return Err(format!(
            "this kernel's variables and their copies take {local} bytes of local memory in each thread, and the limit is {MAX_LOCAL_BYTES}\n\
             help: keep large arrays in a buffer from the host, and pass them to functions by reference"
        ));
    }
    Ok(())
}
