//! Holds the storage of a call's tensors, so that no other code changes or frees it meanwhile.

use std::cell::RefCell;

use candle_core::{CpuStorage, CudaStorage, InplaceOp1, Layout, Result, Storage};

use crate::error::{invalid, to_candle};
use crate::operand::Operand;

/// A storage that is locked for writing. candle gives no `&mut Storage`.
#[cfg_attr(not(all(feature = "cuda", feature = "emulator")), allow(dead_code))]
pub(crate) enum StorageMut<'a> {
    Cpu(&'a mut CpuStorage),
    Cuda(&'a mut CudaStorage),
}

/// Each operand with its storage, in the call's order.
#[derive(Default)]
pub(crate) struct Locked<'a> {
    pub outputs: Vec<(Operand<'a>, StorageMut<'a>)>,
    pub inputs: Vec<(Operand<'a>, &'a Storage)>,
}

#[derive(Clone, Copy)]
struct Wanted<'a> {
    /// Its storage's address.
    key: usize,
    is_output: bool,
    operand: Operand<'a>,
}

type Then<'a> = &'a mut dyn FnMut(Locked<'_>) -> Result<()>;
type WithStorage<'a> = &'a mut dyn FnMut(StorageMut<'_>) -> Result<()>;

pub(crate) fn with_locked(outputs: &[Operand], inputs: &[Operand], then: Then) -> Result<()> {
    let all = outputs.iter().map(|it| (true, it)).chain(inputs.iter().map(|it| (false, it)));
    let wanted = all.map(|(is_output, &operand)| {
        let key = std::ptr::from_ref::<Storage>(&operand.tensor.storage_and_layout().0).addr();
        Wanted { key, is_output, operand }
    });
    // This is candle's order too, so two threads cannot wait for each other. Outputs stay first among equals.
    let mut wanted: Vec<_> = wanted.collect();
    wanted.sort_by_key(|it| it.key);
    let groups: Vec<_> = wanted.chunk_by(|a, b| a.key == b.key).collect();
    for group in &groups {
        let output = group[0].operand;
        let problem = match group {
            [Wanted { is_output: false, .. }, ..] => continue,
            [_, other, ..] => format!(
                "shares its storage with {}; give it once, as a kernel can read what it writes, or `copy` one",
                other.operand
            ),
            _ if !output.is_empty() && output.layout().has_internal_overlap() => {
                "is broadcast, so its elements would be written several times; call `contiguous` on it first".into()
            }
            _ => continue,
        };
        return Err(to_candle(invalid(format!("{output} {problem}"))));
    }
    lock(&groups, Locked::default(), then)
}

/// Each group shares a storage. It is locked once, as a second read lock would wait behind a waiting writer.
fn lock(groups: &[&[Wanted]], locked: Locked, then: Then) -> Result<()> {
    let Some((group, rest)) = groups.split_first() else {
        let mut locked = locked;
        locked.outputs.sort_by_key(|it| it.0.name.1);
        locked.inputs.sort_by_key(|it| it.0.name.1);
        return then(locked);
    };
    let Wanted { operand, is_output, .. } = group[0];
    if !is_output {
        let (storage, _) = operand.tensor.storage_and_layout();
        let mut locked = locked;
        locked.inputs.extend(group.iter().map(|it| (it.operand, &*storage)));
        return lock(rest, locked, then);
    }
    // candle takes the strides of some empty tensors for a broadcast.
    let flat = operand.is_empty().then(|| operand.tensor.flatten_all()).transpose()?;
    let mut locked = Some(locked);
    flat.as_ref().unwrap_or(operand.tensor).inplace_op1(&Write(RefCell::new(
        &mut |storage: StorageMut<'_>| {
            let mut locked = locked.take().expect("candle runs an operation once");
            locked.outputs.push((operand, storage));
            lock(rest, locked, then)
        },
    )))
}

/// An operation in place is the only way to candle's write lock.
struct Write<'a>(RefCell<WithStorage<'a>>);

impl InplaceOp1 for Write<'_> {
    fn name(&self) -> &'static str {
        "cudarun"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, _: &Layout) -> Result<()> {
        self.0.borrow_mut()(StorageMut::Cpu(storage))
    }

    fn cuda_fwd(&self, storage: &mut CudaStorage, _: &Layout) -> Result<()> {
        self.0.borrow_mut()(StorageMut::Cuda(storage))
    }
}
