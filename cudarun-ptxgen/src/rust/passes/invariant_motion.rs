//! Moves what a loop computes the same each time to before it.
//!
//! ```text
//! before               after
//! loop {               row = y * width
//!   row = y * width    loop {
//!   use row + i          use row + i
//! }                    }
//! ```

use crate::rust::ir::{End, Function, Kind, Node, Region};

struct Hoist {
    /// How many loops are around each register's definition, after the move.
    depths: Vec<usize>,
    /// What goes before each loop that is open.
    before: Vec<Vec<Node>>,
    has_tiles: bool,
    has_changed: bool,
}

pub fn run(function: &mut Function) -> bool {
    let mut hoist = Hoist {
        depths: vec![0; function.regs.len()],
        before: Vec::new(),
        has_tiles: function.has_tiles,
        has_changed: false,
    };
    hoist.region(&mut function.body, 0);
    hoist.has_changed
}

fn has_hot_loop(region: &Region) -> bool {
    matches!(region.end, End::Loop(_))
        || region
            .nodes
            .iter()
            .filter_map(|node| node.kind.body())
            .any(|body| !body.is_cold() && has_hot_loop(body))
}

impl Hoist {
    /// Nothing moves to a depth below `floor`, so that it stays in the seldom run code that needs it.
    fn region(&mut self, region: &mut Region, floor: usize) {
        let depth = self.before.len();
        region.nodes.retain_mut(|node| {
            if let Some(body) = node.kind.body_mut() {
                let is_cold = body.is_cold();
                self.region(body, if is_cold { depth } else { floor });
            }
            let mut own = depth;
            if depth > floor && matches!(node.kind, Kind::Let(..)) {
                own = floor;
                node.kind.inputs(&mut |value| {
                    own = own.max(value.reg().map_or(0, |r| self.depths[r.index()]))
                });
            }
            node.kind.outputs(&mut |reg| self.depths[reg.index()] = own);
            if own < depth {
                self.before[own].push(node.clone());
                self.has_changed = true;
            }
            own == depth
        });
        if let End::Loop(repeat) = &mut region.end {
            repeat.params.iter().for_each(|param| self.depths[param.0.index()] = depth + 1);
            self.before.push(Vec::new());
            // A block mostly has one tile, and what leaves that loop takes registers all through its pipeline.
            let is_over_tiles = self.has_tiles && has_hot_loop(&repeat.body);
            self.region(&mut repeat.body, if is_over_tiles { depth + 1 } else { floor });
            region.nodes.extend(self.before.pop().into_iter().flatten());
        }
    }
}
