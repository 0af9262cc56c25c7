//! Writes out a loop by running it on its constants, through the branches and the loops inside it. It is for the
//! loops whose state is more than a counter, such as those of `flat_map`.

use super::builder::Builder;
use super::rename::Renames;
use crate::rust::ir::{End, Kind, Loop, Node, Region, Unroll, Value};

pub struct Peeler<'a> {
    pub renames: &'a mut Renames,
    /// How many more rounds there may be, in all the loops together, and how many more nodes.
    pub rounds: usize,
    pub room: usize,
}

impl Peeler<'_> {
    /// Adds the loop's rounds, and gives the way out. `None` if constants do not decide when that is taken.
    pub fn write_out(&mut self, builder: &mut Builder, repeat: &Loop) -> Option<End> {
        let regs: Vec<_> = repeat.params.iter().map(|param| param.0).collect();
        let mut values: Vec<_> =
            repeat.params.iter().map(|param| self.renames.get(param.1)).collect();
        loop {
            self.rounds = self.rounds.checked_sub(1)?;
            let (label, start) =
                (self.renames.fresh_label(builder, repeat.label), builder.nodes.len());
            self.renames.set_all(&regs, &values);
            let end = self.run(builder, &repeat.body)?;
            let repeats = |body: &Region| body.jumps_to(label) > 0;
            if builder.nodes[start..].iter().any(|node| node.kind.body().is_some_and(repeats)) {
                return None;
            }
            match end {
                End::Jump(to, next) if to == label => {
                    let has_moved =
                        |(old, new): (&Value, &Value)| old != new && new.reg().is_none();
                    values.iter().zip(&next).any(has_moved).then_some(())?;
                    values = next;
                }
                End::Loop(inner) if repeats(&inner.body) => return None,
                end => return Some(end),
            }
        }
    }

    /// Adds what is left of a region's nodes, and gives its end.
    fn run(&mut self, builder: &mut Builder, region: &Region) -> Option<End> {
        for node in &region.nodes {
            let before = builder.nodes.len();
            match &node.kind {
                Kind::If { condition, body } => match self.renames.get(*condition) {
                    Value::TRUE => return self.run(builder, body),
                    Value::FALSE => {}
                    condition => {
                        let body = self.region(builder, body)?;
                        builder
                            .nodes
                            .push(Node { kind: Kind::If { condition, body }, loc: node.loc });
                    }
                },
                Kind::Block { label, results, body } => {
                    let label = self.renames.fresh_label(builder, *label);
                    let mut body = self.region(builder, body)?;
                    let mut passed = Vec::new();
                    body.regions(&mut |region| match &region.end {
                        End::Jump(to, values) if *to == label => passed.push(values.clone()),
                        _ => {}
                    });
                    if passed.len()
                        == usize::from(matches!(body.end, End::Jump(to, _) if to == label))
                    {
                        builder.nodes.append(&mut body.nodes);
                        let [values] = &passed[..] else { return Some(body.end) };
                        self.renames.set_all(results, values);
                        continue;
                    }
                    let fresh =
                        results.iter().map(|&reg| self.renames.fresh_reg(builder, reg)).collect();
                    for (index, &reg) in results.iter().enumerate() {
                        let value = passed[0][index];
                        if value.reg().is_none()
                            && passed.iter().all(|values| values[index] == value)
                        {
                            self.renames.set(reg, value);
                        }
                    }
                    builder.nodes.push(Node {
                        kind: Kind::Block { label, results: fresh, body },
                        loc: node.loc,
                    });
                }
                Kind::Cold => {}
                _ => self.renames.copy(builder, std::slice::from_ref(node)),
            }
            self.room = self.room.checked_sub(builder.nodes.len() - before)?;
        }
        let End::Loop(inner) = &region.end else {
            return Some(self.renames.copy_end(builder, &region.end));
        };
        let (start, left) = (builder.nodes.len(), (self.rounds, self.room));
        if inner.unroll != Unroll::NEVER
            && let Some(end) = self.write_out(builder, inner)
        {
            return Some(end);
        }
        builder.nodes.truncate(start);
        // A failure takes its toll, so that a deep nest cannot take long.
        (self.rounds, self.room) = (left.0 / 2, left.1.checked_sub(inner.body.size())?);
        Some(self.renames.copy_end(builder, &region.end))
    }

    fn region(&mut self, builder: &mut Builder, region: &Region) -> Option<Region> {
        let mut is_done = false;
        let region = builder.region(|builder| {
            self.run(builder, region).inspect(|_| is_done = true).unwrap_or_default()
        });
        is_done.then_some(region)
    }
}
