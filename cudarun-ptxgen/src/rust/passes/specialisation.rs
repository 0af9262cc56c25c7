//! Answers the device library's questions about the architecture, and drops the code for other ones.
//!
//! ```text
//! before                              after, for sm_80
//! if has_sm 80 { jump L(redux x) }    jump L(redux x)
//! jump L(shuffles of x)
//! ```

use cudarun_ptx::Target;

use super::{constant_folding, dead_code, simplify_cfg};
use crate::rust::ir::{Architecture, Function, Intrinsic, Kind, Op, Type, Value};

pub fn applies(function: &Function) -> bool {
    function.body.has(|kind| matches!(kind, Kind::Let(_, Op::Intrinsic(Intrinsic::HasSm, _))))
}

/// It cannot be left out, since an image must have no instruction that its architecture lacks.
pub fn run(function: &mut Function, architecture: &Architecture) -> bool {
    let mut has_changed = false;
    function.body.regions_mut(&mut |region| {
        for node in &mut region.nodes {
            if let Kind::Let(_, op) = &mut node.kind
                && let Op::Intrinsic(Intrinsic::HasSm, [Value::Const(_, sm), ..]) = *op
            {
                let answer = architecture.has(Target::numbered(sm as u32));
                (*op, has_changed) = (Op::copy(Value::Const(Type::Bool, answer.into())), true);
            }
        }
    });
    if has_changed {
        constant_folding::run(function);
        simplify_cfg::run(function);
        constant_folding::run(function);
        dead_code::run(function);
    }
    has_changed
}
