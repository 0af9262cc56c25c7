//! Refuses a call, from inside another's closure, that would wait for a lock which its own thread holds.

use std::cell::RefCell;

use candle_core::{CpuStorage, InplaceOp3, Layout, Result, Tensor};

use crate::error::{invalid, to_candle};
use crate::operand::Operand;

struct Held {
    tensor: Tensor,
    name: (&'static str, usize),
    is_output: bool,
}

thread_local! {
    /// The tensors of this thread's unfinished calls.
    static HELD: RefCell<Vec<Held>> = const { RefCell::new(Vec::new()) };
}

/// Lists a call's tensors as held, until it is dropped. It has the number of those before them.
pub(crate) struct Hold(usize);

impl Hold {
    pub fn new(outputs: &[Operand], inputs: &[Operand]) -> Self {
        let before = with_held(|held| {
            let before = held.len();
            held.extend(all(outputs, inputs).map(|(is_output, it)| Held {
                tensor: it.tensor.clone(),
                name: it.name,
                is_output,
            }));
            before
        });
        Self(before)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        with_held(|held| held.truncate(self.0));
    }
}

pub(crate) fn check(outputs: &[Operand], inputs: &[Operand]) -> Result<()> {
    let clash = with_held(|held| {
        let mut pairs = held.iter().flat_map(|held| all(outputs, inputs).map(move |it| (held, it)));
        let (held, (_, operand)) = pairs.find(|(held, (is_output, operand))| {
            (held.is_output || *is_output) && share_storage(&held.tensor, operand.tensor)
        })?;
        let (role, place) = held.name;
        Some(format!(
            "{operand} shares its storage with {role} {place} of the call whose closure this is in, and that is \
             locked until the closure returns; launch the kernel on the closure's `gpu`, or make this call after it"
        ))
    });
    clash.map_or(Ok(()), |message| Err(to_candle(invalid(message))))
}

fn all<'a>(
    outputs: &[Operand<'a>],
    inputs: &[Operand<'a>],
) -> impl Iterator<Item = (bool, Operand<'a>)> {
    outputs.iter().map(|&it| (true, it)).chain(inputs.iter().map(|&it| (false, it)))
}

/// In another thread-local's destructor the list may be gone.
fn with_held<R: Default>(work: impl FnOnce(&mut Vec<Held>) -> R) -> R {
    HELD.try_with(|held| work(&mut held.borrow_mut())).unwrap_or_default()
}

/// It takes no lock. candle tells that only by refusing an operation in place, for the first source that shares the
/// destination's storage. The second source here always does.
fn share_storage(a: &Tensor, b: &Tensor) -> bool {
    // It would refuse a broadcast destination first.
    let mut axes = a.dims().iter().enumerate();
    let corner = axes.try_fold(a.clone(), |it, (axis, &size)| it.narrow(axis, 0, size.min(1)));
    let refusal = corner.and_then(|corner| corner.inplace_op3(b, a, &Refused));
    refusal.is_err_and(|error| error.to_string().starts_with("src 0 shares"))
}

struct Refused;

impl InplaceOp3 for Refused {
    fn name(&self) -> &'static str {
        "cudarun"
    }

    fn cpu_fwd(
        &self,
        _: &mut CpuStorage,
        _: &Layout,
        _: &CpuStorage,
        _: &Layout,
        _: &CpuStorage,
        _: &Layout,
    ) -> Result<()> {
        unreachable!("a source shares the destination's storage")
    }
}
