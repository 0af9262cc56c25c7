//! The code in which a block's threads are apart. Nothing can be added there, so it counts as a whole.

use crate::rust::ir::{Call, Convergence, End, Intrinsic, Kind, Label, Node, Region, Value};

/// What threads may do before they meet again.
#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub checks: bool,
    pub needs_all: bool,
    pub starts_products: bool,
    pub waits: bool,
}

impl Summary {
    /// Of the rest of a region. `sequels` has that of the code after each label, if they are still apart there.
    pub fn of(nodes: &[Node], end: &End, sequels: &[Self]) -> Self {
        let mut all = Self::default();
        each_jump(nodes, end, &mut |label| {
            let sequel = sequels[label.index()];
            all.checks |= sequel.checks;
            all.needs_all |= sequel.needs_all;
            all.starts_products |= sequel.starts_products;
            all.waits |= sequel.waits;
        });
        let mut visit = |node: &Node| match &node.kind {
            Kind::Check(_) => all.checks = true,
            Kind::Call(call) => {
                all.needs_all |= needs_all(call);
                all.starts_products |= call.intrinsic == Intrinsic::WarpgroupProduct;
                all.waits |= call.intrinsic == Intrinsic::WaitForProducts;
            }
            _ => {}
        };
        nodes.iter().for_each(&mut visit);
        bodies(nodes, end).for_each(|body| body.walk(&mut visit));
        all
    }

    /// Whether a warp's products must be done first. Its lanes can only wait for them together.
    pub fn ends_products(self) -> bool {
        self.checks || self.waits
    }
}

pub fn needs_all(call: &Call) -> bool {
    call.intrinsic.row().convergence == Convergence::Intact
}

/// Whether a `wgmma` may be running after the call, if that changes.
pub fn runs_products(call: &Call) -> Option<bool> {
    match call.intrinsic {
        Intrinsic::WarpgroupProduct => Some(true),
        Intrinsic::WaitForProducts if call.operands[0] == Value::i32(0) => Some(false),
        _ => None,
    }
}

fn bodies<'a>(nodes: &'a [Node], end: &'a End) -> impl Iterator<Item = &'a Region> {
    let repeated = if let End::Loop(repeat) = end { Some(&repeat.body) } else { None };
    nodes.iter().filter_map(|node| node.kind.body()).chain(repeated)
}

pub fn each_jump(nodes: &[Node], end: &End, f: &mut dyn FnMut(Label)) {
    let mut visit = |end: &End| {
        if let End::Jump(label, _) = end {
            f(*label);
        }
    };
    visit(end);
    bodies(nodes, end).for_each(|body| body.regions(&mut |region| visit(&region.end)));
}

/// Drops the waits for products from the node at `start` on, since one before it stands for them.
pub fn drop_waits(region: &mut Region, start: usize) {
    let mut rest =
        Region { nodes: region.nodes.split_off(start), end: std::mem::take(&mut region.end) };
    if !rest.has(|kind| kind.call_of(Intrinsic::WarpgroupProduct).is_some()) {
        rest.regions_mut(&mut |region| {
            region.nodes.retain(|node| node.kind.call_of(Intrinsic::WaitForProducts).is_none())
        });
    }
    region.nodes.append(&mut rest.nodes);
    region.end = rest.end;
}
