//! The IR of the device library's `routines`. Each is lowered once in a process.
//!
//! Only the thread that runs a macro may read tokens, and shaders are written on others. So the routines that a kernel
//! may need are lowered with it.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::infer::Bodies;
use super::{library, lower};
use crate::rust::ir::intrinsic::spirv::Spirv;
use crate::rust::ir::{Function, Kind, Op, Type};

/// Those that a kernel with any floats may need.
const SINGLE: &str = "fma_f32 div_f32 sqrt_f32 unflushed_fma \
    close_exp2 close_log2 close_sin close_cos close_reciprocal close_rsqrt \
    unflushed32::add unflushed32::sub unflushed32::mul unflushed32::eq unflushed32::ne unflushed32::lt \
    unflushed32::le unflushed32::min unflushed32::max unflushed32::floor unflushed32::ceil";
/// Those for a kernel with an `f64`.
const DOUBLE: &str = "fma_f64 div_f64 sqrt_f64 unflushed_to_f32 unflushed_to_f64 \
    unflushed64::add unflushed64::sub unflushed64::mul unflushed64::eq unflushed64::ne unflushed64::lt \
    unflushed64::le unflushed64::min unflushed64::max unflushed64::floor unflushed64::ceil";
/// Those for a kernel with a row of the narrow floats.
const NARROW: &str =
    "to_f16 from_f16 to_bf16 from_bf16 to_e4m3 from_e4m3 to_e5m2 from_e5m2 unflushed32::add";

static LOWERED: Mutex<BTreeMap<&str, Result<Function, String>>> = Mutex::new(BTreeMap::new());

fn lower_once(bodies: &Bodies, name: &'static str) {
    let mut lowered = LOWERED.lock().unwrap_or_else(PoisonError::into_inner);
    lowered.entry(name).or_insert_with(|| {
        lower::routine(bodies, name).map_err(|error| error.problems()[0].message.to_string())
    });
}

fn is_narrow(kind: &Kind) -> bool {
    let row = match kind {
        Kind::Call(call) => call.intrinsic.row(),
        Kind::Let(_, Op::Intrinsic(intrinsic, _)) => intrinsic.row(),
        _ => return false,
    };
    matches!(row.spirv, Spirv::Routine(_) | Spirv::AddHalf(_))
}

pub(super) fn prepare(bodies: &Bodies, kernel: &Function) {
    let groups = [
        (SINGLE, kernel.regs.iter().any(|ty| ty.is_float())),
        (DOUBLE, kernel.regs.contains(&Type::F64)),
        (NARROW, kernel.body.has(is_narrow)),
    ];
    for (names, _) in groups.into_iter().filter(|&(_, is_needed)| is_needed) {
        names.split_whitespace().for_each(|name| lower_once(bodies, name));
    }
}

/// See [`lower::routine`] for its form.
pub fn routine(name: &'static str) -> Result<Function, String> {
    let known = || LOWERED.lock().unwrap_or_else(PoisonError::into_inner).get(name).cloned();
    // IR that no front end made has had nothing prepared.
    known().unwrap_or_else(|| {
        lower_once(&*library::bodies(&[])?, name);
        known().expect("it has just been lowered")
    })
}
