//! Keeps a product's sums in the same registers from one product to the next, and round a loop. A copy of a running
//! product's register would make the assembler wait for it.

use super::Writer;
use crate::rust::ir::{End, Function, GroupProduct, Intrinsic, Kind, Op, Reg, Region, Value};

/// Where a register is defined: at which position, counted in nodes, and in which loop.
#[derive(Clone, Copy, PartialEq)]
struct Home {
    position: usize,
    repeat: Option<usize>,
}

#[derive(Default)]
struct Scan {
    position: usize,
    last_use: Vec<usize>,
    /// Those of loops' parameters and products' results.
    homes: Vec<Option<Home>>,
    /// Each result with the sum that it starts from, in the order of the text.
    sums: Vec<(Reg, Value)>,
    lets: Vec<(Reg, Op)>,
}

impl Scan {
    fn region(&mut self, region: &Region, repeat: Option<usize>) {
        for node in &region.nodes {
            self.position += 1;
            let home = Home { position: self.position, repeat };
            node.kind.inputs(&mut |value| self.note(*value));
            if let Kind::Let(to, op) = node.kind {
                self.lets.push((to, op));
            }
            if let Some(call) = node.kind.call_of(Intrinsic::WarpgroupProduct) {
                call.results.iter().for_each(|result| self.homes[result.index()] = Some(home));
                self.sums.extend(
                    call.results.iter().copied().zip(GroupProduct::of(call).sums.iter().copied()),
                );
            }
            node.kind.body().inspect(|body| self.region(body, repeat));
        }
        self.position += 1;
        region.end.inputs(&mut |value| self.note(*value));
        if let End::Loop(inner) = &region.end {
            let home = Home { position: self.position, repeat: Some(inner.label.index()) };
            inner.params.iter().for_each(|param| self.homes[param.0.index()] = Some(home));
            self.region(&inner.body, home.repeat);
        }
    }

    fn note(&mut self, value: Value) {
        value.reg().inspect(|reg| self.last_use[reg.index()] = self.position);
    }

    /// Whether `result` may overwrite `old`, which is then needed no more before its loop gives it another value.
    fn may_replace(&self, old: Reg, result: Reg) -> bool {
        let (Some(before), Some(after)) = (self.homes[old.index()], self.homes[result.index()])
        else {
            return false;
        };
        before.repeat == after.repeat
            && before.position < after.position
            && self.last_use[old.index()] <= after.position
    }
}

/// For each register, the one whose place it takes.
fn replaced(function: &Function) -> Vec<Option<Reg>> {
    let count = function.regs.len();
    let mut scan = Scan { last_use: vec![0; count], homes: vec![None; count], ..Scan::default() };
    scan.region(&function.body, None);
    // The writer may compute an integer again where it is used.
    for &(to, op) in scan.lets.iter().rev().filter(|it| !function.regs[it.0.index()].is_float()) {
        let last = scan.last_use[to.index()];
        op.inputs(&mut |value| {
            if let Some(reg) = value.reg().filter(|reg| function.regs[reg.index()].is_integer()) {
                scan.last_use[reg.index()] = scan.last_use[reg.index()].max(last);
            }
        });
    }
    let mut replaced = vec![None::<Reg>; count];
    let mut is_taken = vec![false; count];
    let mut join = |replaced: &mut [Option<Reg>], old: Reg, result: Reg| {
        if scan.may_replace(old, result) && !std::mem::replace(&mut is_taken[old.index()], true) {
            replaced[result.index()] = Some(old);
        }
    };
    for &(result, sum) in &scan.sums {
        sum.reg().inspect(|&sum| join(&mut replaced, sum, result));
    }
    // A product that starts from new values may still leave its sums where the loop wants them.
    function.copies(&mut |from, to| {
        let mut first = from.reg();
        while let Some(earlier) = first.and_then(|reg| replaced[reg.index()]) {
            first = Some(earlier);
        }
        first
            .filter(|first| scan.sums.iter().any(|sum| sum.0 == *first))
            .inspect(|&first| join(&mut replaced, to, first));
    });
    replaced
}

impl Writer<'_> {
    pub fn share_sums(&mut self) {
        if !self.function.body.has(|kind| kind.call_of(Intrinsic::WarpgroupProduct).is_some()) {
            return;
        }
        let replaced = replaced(self.function);
        for index in 0..replaced.len() {
            let mut first = Reg(index as u32);
            while let Some(earlier) = replaced[first.index()] {
                first = earlier;
            }
            if first.index() != index {
                self.registers[index] = Some(self.register(first));
            }
        }
    }
}
