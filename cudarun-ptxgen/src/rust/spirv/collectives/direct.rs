//! The form that keeps a kernel's control flow. It only replaces the meetings that a shader has no instruction for.

use std::mem;

use super::code::Code;
use super::settling::{Attendance, Settler};
use crate::rust::ir::{Intrinsic, Kind, Op, Region, Value};

pub fn lower(code: &mut Code, settler: &mut Settler, body: &mut Region) {
    use Intrinsic::*;
    body.regions_mut(&mut |region| {
        let outer = code.open();
        for node in mem::take(&mut region.nodes) {
            code.loc = node.loc;
            let call = match node.kind {
                Kind::Call(call) if matches!(call.intrinsic, BarrierCount | MatchAny) => call,
                kind => {
                    code.push(kind);
                    continue;
                }
            };
            let who = Attendance { is_here: Value::TRUE, is_missing: Value::FALSE };
            let result = match call.intrinsic {
                BarrierCount => settler.exchange.count(code, [call.operands[0], Value::FALSE])[0],
                intrinsic => settler.settle(code, intrinsic, &call.operands, who).result,
            };
            call.results.iter().for_each(|&to| code.define(to, Op::copy(result)));
        }
        *region = code.close(outer, mem::take(&mut region.end));
    });
}
