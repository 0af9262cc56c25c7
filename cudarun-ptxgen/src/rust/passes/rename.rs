//! Replaces registers by other values, and copies code under new names.

use super::builder::Builder;
use crate::rust::ir::{End, Kind, Label, Loop, Node, Reg, Region, Value};

#[derive(Default)]
pub struct Renames {
    values: Vec<Option<Value>>,
    labels: Vec<Option<Label>>,
    /// The entries that are set, so that clearing them takes no longer than setting them did.
    set_values: Vec<usize>,
    set_labels: Vec<usize>,
}

fn set<T: Clone>(table: &mut Vec<Option<T>>, set: &mut Vec<usize>, index: usize, to: T) {
    if index >= table.len() {
        table.resize(index * 2 + 1, None);
    }
    if table[index].replace(to).is_none() {
        set.push(index);
    }
}

impl Renames {
    /// `to` is final: it is not renamed in turn.
    pub fn set(&mut self, reg: Reg, to: Value) {
        set(&mut self.values, &mut self.set_values, reg.index(), to);
    }

    pub fn set_all(&mut self, regs: &[Reg], values: &[Value]) {
        regs.iter().zip(values).for_each(|(&reg, &value)| self.set(reg, value));
    }

    pub fn clear(&mut self) {
        self.set_values.drain(..).for_each(|index| self.values[index] = None);
        self.set_labels.drain(..).for_each(|index| self.labels[index] = None);
    }

    pub fn get(&self, value: Value) -> Value {
        match value {
            Value::Reg(Reg(index)) if (index as usize) < self.values.len() => {
                match self.values[index as usize] {
                    Some(renamed) => renamed,
                    None => value,
                }
            }
            _ => value,
        }
    }

    /// Renames the node's own operands.
    pub fn node(&self, kind: &mut Kind) {
        if !self.values.is_empty() {
            kind.inputs_mut(&mut |value| *value = self.get(*value));
        }
    }

    pub fn end(&self, end: &mut End) {
        end.inputs_mut(&mut |value| *value = self.get(*value));
    }

    /// Renames the operands at every depth.
    pub fn region(&self, region: &mut Region) {
        region.regions_mut(&mut |region| {
            region.nodes.iter_mut().for_each(|node| self.node(&mut node.kind));
            self.end(&mut region.end);
        });
    }

    pub fn fresh_reg(&mut self, builder: &mut Builder, reg: Reg) -> Reg {
        let fresh = builder.function.new_reg(builder.type_of(Value::Reg(reg)));
        self.set(reg, Value::Reg(fresh));
        fresh
    }

    pub fn fresh_label(&mut self, builder: &mut Builder, label: Label) -> Label {
        let fresh = builder.function.new_label();
        set(&mut self.labels, &mut self.set_labels, label.index(), fresh);
        fresh
    }

    /// Adds a copy of `nodes`, and remembers what it calls their results.
    pub fn copy(&mut self, builder: &mut Builder, nodes: &[Node]) {
        for node in nodes {
            builder.loc = node.loc;
            let mut kind = match &node.kind {
                Kind::Let(to, op) => {
                    let value = builder.op(op.map(|value| self.get(value)));
                    self.set(*to, value);
                    continue;
                }
                Kind::If { condition, .. } if self.get(*condition) == Value::FALSE => continue,
                Kind::Check(check) if self.get(check.holds) == Value::TRUE => continue,
                Kind::If { condition, body } => {
                    Kind::If { condition: *condition, body: self.copy_region(builder, body) }
                }
                Kind::Block { label, results, body } => {
                    let label = self.fresh_label(builder, *label);
                    let body = self.copy_region(builder, body);
                    Kind::Block { label, results: results.clone(), body }
                }
                kind => kind.clone(),
            };
            self.node(&mut kind);
            kind.outputs_mut(&mut |reg| *reg = self.fresh_reg(builder, *reg));
            builder.nodes.push(Node { kind, loc: node.loc });
        }
    }

    pub fn copy_end(&mut self, builder: &mut Builder, end: &End) -> End {
        match end {
            End::Jump(label, values) => {
                let renamed = self.labels.get(label.index()).copied().flatten();
                End::Jump(renamed.unwrap_or(*label), values.iter().map(|&v| self.get(v)).collect())
            }
            End::Loop(repeat) => {
                let label = self.fresh_label(builder, repeat.label);
                let param = |&(reg, first)| (self.fresh_reg(builder, reg), self.get(first));
                let params = repeat.params.iter().map(param).collect();
                End::Loop(Box::new(Loop {
                    label,
                    params,
                    body: self.copy_region(builder, &repeat.body),
                    unroll: repeat.unroll,
                }))
            }
            End::Return | End::Unreachable => end.clone(),
        }
    }

    /// Adds `nodes` twice: seldom run, if `is_rare`, and otherwise as usual. `copy` is told whether it is to add
    /// the usual ones. What follows has their results by the old names.
    pub fn fork(
        &mut self,
        builder: &mut Builder,
        is_rare: Value,
        nodes: &[Node],
        copy: &mut dyn FnMut(&mut Builder, &mut Self, bool),
    ) {
        let (label, mut results) = (builder.function.new_label(), Vec::new());
        nodes.iter().for_each(|node| node.kind.outputs(&mut |&reg| results.push(reg)));
        let mut side = |builder: &mut Builder, is_usual: bool| {
            self.clear();
            copy(builder, self, is_usual);
            End::Jump(label, results.iter().map(|&reg| self.get(Value::Reg(reg))).collect())
        };
        let body = builder.region(|builder| {
            let body = builder.region(|builder| {
                builder.push(Kind::Cold);
                side(builder, false)
            });
            builder.push(Kind::If { condition: is_rare, body });
            side(builder, true)
        });
        builder.push(Kind::Block { label, results, body });
        builder.has_changed = true;
    }

    pub fn copy_region(&mut self, builder: &mut Builder, region: &Region) -> Region {
        builder.region(|builder| {
            self.copy(builder, &region.nodes);
            self.copy_end(builder, &region.end)
        })
    }
}
