//! Lets each `wgmma` run on, and waits for it just before one of its registers is touched. It comes after all passes
//! that move code, to which a product is done when it returns.
//!
//! ```text
//! before                        after
//! loop (sum = 0) {              loop (sum = 0) {
//!   if done { jump L(sum) }       if done { wait 0; jump L(sum) }
//!   s = product a, b, sum         s = product a, b, sum
//!   next s                        next s
//! }                             }
//! ```

use std::collections::BTreeMap;
use std::mem;

use crate::rust::ir::{
    Call, End, Function, GroupProduct, Intrinsic, Kind, Loc, Node, Reg, Region, Value,
};

/// A register of a product that may still run.
#[derive(Clone, Copy, PartialEq)]
struct Busy {
    /// At least so many products have started since.
    later: u32,
    /// Its position among the sums, and their number. A factor has none.
    sum: Option<(usize, usize)>,
}

type Running = BTreeMap<Reg, Busy>;

struct Waits {
    /// What may run at each label. A loop's only grows from sweep to sweep.
    labels: Vec<Running>,
    params: Vec<Vec<Reg>>,
    /// Whether each register is a loop's parameter that something other than a product or a jump takes.
    is_read_later: Vec<bool>,
    is_editing: bool,
    has_changed: bool,
}

pub fn run(function: &mut Function) {
    let has = |intrinsic| function.body.has(|kind| kind.call_of(intrinsic).is_some());
    if !has(Intrinsic::WarpgroupProduct) && !has(Intrinsic::WaitForProducts) {
        return;
    }
    let labels = function.labels as usize;
    let mut waits = Waits {
        labels: vec![Running::new(); labels],
        params: vec![Vec::new(); labels],
        is_read_later: read_params(function),
        is_editing: false,
        has_changed: false,
    };
    while !waits.is_editing {
        waits.region(&mut function.body, Running::new());
        waits.is_editing = !mem::take(&mut waits.has_changed);
    }
    waits.region(&mut function.body, Running::new());
}

fn read_params(function: &Function) -> Vec<bool> {
    let (mut is_param, mut is_read) =
        (vec![false; function.regs.len()], vec![false; function.regs.len()]);
    function.body.regions(&mut |region| {
        for node in region
            .nodes
            .iter()
            .filter(|node| node.kind.call_of(Intrinsic::WarpgroupProduct).is_none())
        {
            node.kind.inputs(&mut |value| {
                value.reg().iter().for_each(|reg| is_read[reg.index()] = is_param[reg.index()])
            });
        }
        if let End::Loop(repeat) = &region.end {
            repeat.params.iter().for_each(|param| is_param[param.0.index()] = true);
        }
    });
    is_read
}

/// How many of the latest products may go on while these are touched, if any must be waited for.
fn conflict(running: &Running, touched: impl IntoIterator<Item = Reg>) -> Option<u32> {
    touched.into_iter().filter_map(|reg| running.get(&reg)).map(|busy| busy.later).min()
}

fn regs(values: &[Value]) -> impl Iterator<Item = Reg> {
    values.iter().filter_map(|value| value.reg())
}

/// The registers that a node touches in a way that a running product forbids. Products of one shape may follow each
/// other on the same sums, and may read the same factors.
fn touched(kind: &Kind, running: &Running) -> Vec<Reg> {
    let mut touched = Vec::new();
    match kind.call_of(Intrinsic::WarpgroupProduct).map(GroupProduct::of) {
        Some(GroupProduct { factors, sums, .. }) => {
            let role = |reg: Reg| running.get(&reg).map(|busy| busy.sum);
            touched.extend(regs(factors).filter(|&reg| role(reg) != Some(None)));
            let goes_on = sums.iter().enumerate().all(|(index, value)| {
                value.reg().and_then(role) == Some(Some((index, sums.len())))
            });
            touched.extend(regs(sums).filter(|_| !goes_on));
        }
        None => kind.inputs(&mut |value| touched.extend(value.reg())),
    }
    kind.outputs(&mut |&reg| touched.push(reg));
    // A warp's lanes wait together, so they do it before a branch at which they may part.
    let is_product = |kind: &Kind| kind.call_of(Intrinsic::WarpgroupProduct).is_some();
    if let Some(body) = kind.body().filter(|body| !kind.may_leave() && !body.has(is_product)) {
        body.inputs(&mut |value| touched.extend(value.reg()));
    }
    touched
}

fn start(call: &Call, running: &mut Running) {
    let product = GroupProduct::of(call);
    running.values_mut().for_each(|busy| busy.later += 1);
    for (left, _) in product.steps().filter(|_| product.is_left_in_registers()) {
        running.extend(regs(left).map(|reg| (reg, Busy { later: 0, sum: None })));
    }
    for (index, &reg) in call.results.iter().enumerate() {
        running.insert(reg, Busy { later: 0, sum: Some((index, call.results.len())) });
    }
}

impl Waits {
    fn wait(&self, left: Option<u32>, running: &mut Running, nodes: &mut Vec<Node>, loc: Loc) {
        let Some(left) = left else { return };
        let before = running.len();
        running.retain(|_, busy| busy.later < left);
        if self.is_editing && running.len() < before {
            let (intrinsic, operands) = (Intrinsic::WaitForProducts, vec![Value::i32(left)]);
            nodes.push(Node {
                kind: Kind::Call(Call { intrinsic, results: Vec::new(), operands }),
                loc,
            });
        }
    }

    /// Says whether the label has learnt of more.
    fn reach(&mut self, label: usize, running: Running) -> bool {
        let mut has_changed = false;
        for (reg, busy) in running {
            let old = self.labels[label].get(&reg).copied();
            let new = old.map_or(busy, |old| Busy { later: old.later.min(busy.later), ..old });
            has_changed |= self.labels[label].insert(reg, new) != Some(new);
        }
        has_changed
    }

    fn region(&mut self, region: &mut Region, mut running: Running) {
        let (mut nodes, mut loc) = (Vec::with_capacity(region.nodes.len()), Loc(0));
        for mut node in mem::take(&mut region.nodes) {
            loc = node.loc;
            if let Some(call) = node.kind.call_of(Intrinsic::WaitForProducts) {
                // The assembler loses track of a sum that is read after such a wait in a later round.
                let is_read = running.keys().any(|reg| self.is_read_later[reg.index()]);
                let left = if is_read { 0 } else { call.operands[0].bits().unwrap_or(0) as u32 };
                self.wait(Some(left), &mut running, &mut nodes, loc);
                nodes.extend((!self.is_editing).then_some(node));
                continue;
            }
            if !running.is_empty() {
                let left = conflict(&running, touched(&node.kind, &running));
                self.wait(left, &mut running, &mut nodes, loc);
            }
            match &mut node.kind {
                Kind::If { body, .. } => self.region(body, running.clone()),
                Kind::Block { label, body, .. } => {
                    self.region(body, running);
                    running = mem::take(&mut self.labels[label.index()]);
                }
                Kind::Call(call) if call.intrinsic == Intrinsic::WarpgroupProduct => {
                    start(call, &mut running)
                }
                _ => {}
            }
            nodes.push(node);
        }
        self.end(&mut region.end, running, &mut nodes, loc);
        region.nodes = nodes;
    }

    fn end(&mut self, end: &mut End, mut running: Running, nodes: &mut Vec<Node>, loc: Loc) {
        match end {
            End::Jump(label, values) => {
                let params = self.params[label.index()].clone();
                // Only sums go round a loop while they run, each as one parameter.
                let may_run = |reg: Reg| {
                    running.get(&reg).is_some_and(|busy| busy.sum.is_some())
                        && !params.is_empty()
                        && regs(values).filter(|&other| other == reg).count() == 1
                };
                let left = conflict(&running, regs(values).filter(|&reg| !may_run(reg)));
                self.wait(left, &mut running, nodes, loc);
                let passed: Vec<_> =
                    values.iter().map(|value| running.remove(&value.reg()?)).collect();
                // A parameter that is set to anything else is written by this jump.
                let written =
                    params.iter().zip(&passed).filter(|pair| pair.1.is_none()).map(|pair| *pair.0);
                self.wait(conflict(&running, written), &mut running, nodes, loc);
                running.extend(
                    params.iter().zip(passed).filter_map(|(&param, busy)| Some((param, busy?))),
                );
                self.has_changed |= self.reach(label.index(), running) && !params.is_empty();
            }
            End::Loop(repeat) => {
                let firsts =
                    repeat.params.iter().flat_map(|&(param, first)| [Some(param), first.reg()]);
                self.wait(conflict(&running, firsts.flatten()), &mut running, nodes, loc);
                let label = repeat.label.index();
                self.params[label] = repeat.params.iter().map(|param| param.0).collect();
                self.reach(label, running);
                self.region(&mut repeat.body, self.labels[label].clone());
            }
            End::Return => self.wait(Some(0), &mut running, nodes, loc),
            End::Unreachable => {}
        }
    }
}
