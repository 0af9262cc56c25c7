//! Ways to reach every operand, result and region.

use super::{Call, Check, End, Function, Kind, Label, Node, Op, Param, Reg, Region, Value};

/// Writes the visitors once for shared and once for mutable references.
macro_rules! visitors {
    ($inputs:ident, $outputs:ident, $body:ident, $address:ident $(, $mut:tt)?) => {
        impl Op {
            pub fn $inputs(&$($mut)? self, f: &mut impl FnMut(&$($mut)? Value)) {
                match self {
                    Self::Unary(_, a) => f(a),
                    Self::Binary(_, a, b) | Self::Offset(a, b) => {
                        f(a);
                        f(b);
                    }
                    Self::Select(a, b, c) => {
                        f(a);
                        f(b);
                        f(c);
                    }
                    Self::Intrinsic(intrinsic, operands) => {
                        operands.into_iter().take(intrinsic.row().operands.len()).for_each(f);
                    }
                }
            }
        }

        impl Kind {
            /// Its own operands, without those in its body.
            pub fn $inputs(&$($mut)? self, f: &mut impl FnMut(&$($mut)? Value)) {
                match self {
                    Self::Let(_, op) => op.$inputs(f),
                    Self::Load { at: a, .. } | Self::If { condition: a, .. } => f(a),
                    Self::Store { at: a, value: b, .. } | Self::LoadMany { at: a, guard: b, .. } => {
                        f(a);
                        f(b);
                    }
                    Self::StoreMany { at, values, guard, .. } => {
                        f(at);
                        values.into_iter().for_each(&mut *f);
                        f(guard);
                    }
                    Self::Check(Check { holds, values, .. }) => {
                        f(holds);
                        values.into_iter().for_each(f);
                    }
                    Self::Print { values, .. } | Self::Call(Call { operands: values, .. }) => {
                        values.into_iter().for_each(f);
                    }
                    Self::Asm(asm) => {
                        (&$($mut)? asm.inputs).into_iter().for_each(&mut *f);
                        (&$($mut)? asm.outputs).into_iter().flat_map(|(_, first)| first).for_each(f);
                    }
                    Self::Cold | Self::Block { .. } => {}
                }
            }

            /// The registers that the nodes after it may use.
            pub fn $outputs(&$($mut)? self, f: &mut impl FnMut(&$($mut)? Reg)) {
                match self {
                    Self::Let(to, _) | Self::Load { to, .. } => f(to),
                    Self::LoadMany { to, .. }
                    | Self::Block { results: to, .. }
                    | Self::Call(Call { results: to, .. }) => {
                        to.into_iter().for_each(f);
                    }
                    Self::Asm(asm) => (&$($mut)? asm.outputs).into_iter().for_each(|(to, _)| f(to)),
                    Self::Store { .. }
                    | Self::StoreMany { .. }
                    | Self::Check(_)
                    | Self::Print { .. }
                    | Self::Cold
                    | Self::If { .. } => {}
                }
            }

            /// The one address that it reads or writes. [`Kind::effects`] tells of those that touch more.
            pub fn $address(&$($mut)? self) -> Option<&$($mut)? Value> {
                match self {
                    Self::Load { at, .. }
                    | Self::Store { at, .. }
                    | Self::LoadMany { at, .. }
                    | Self::StoreMany { at, .. } => Some(at),
                    Self::Call(call) => {
                        Some(&$($mut)? call.operands[call.intrinsic.row().address()?])
                    }
                    Self::Let(..)
                    | Self::Check(_)
                    | Self::Print { .. }
                    | Self::Asm(_)
                    | Self::Cold
                    | Self::If { .. }
                    | Self::Block { .. } => None,
                }
            }

            pub fn $body(&$($mut)? self) -> Option<&$($mut)? Region> {
                match self {
                    Self::If { body, .. } | Self::Block { body, .. } => Some(body),
                    _ => None,
                }
            }
        }

        impl End {
            /// A jump's arguments, or a loop's first values.
            pub fn $inputs(&$($mut)? self, f: &mut impl FnMut(&$($mut)? Value)) {
                match self {
                    Self::Jump(_, values) => values.into_iter().for_each(f),
                    Self::Loop(repeat) => {
                        (&$($mut)? repeat.params).into_iter().for_each(|(_, first)| f(first));
                    }
                    Self::Return | Self::Unreachable => {}
                }
            }
        }
    };
}

visitors!(inputs, outputs, body, address);
visitors!(inputs_mut, outputs_mut, body_mut, address_mut, mut);

impl End {
    /// The label whose registers get its operands.
    pub fn label(&self) -> Option<Label> {
        match self {
            Self::Jump(label, _) => Some(*label),
            Self::Loop(repeat) => Some(repeat.label),
            Self::Return | Self::Unreachable => None,
        }
    }
}

impl Region {
    /// This region, and then all inside it, in the order of the text.
    pub fn regions<'a>(&'a self, f: &mut impl FnMut(&'a Region)) {
        f(self);
        for node in &self.nodes {
            if let Some(body) = node.kind.body() {
                body.regions(f);
            }
        }
        if let End::Loop(repeat) = &self.end {
            repeat.body.regions(f);
        }
    }

    /// All regions inside this one, each before the one that holds it, and then this one.
    pub fn regions_mut(&mut self, f: &mut impl FnMut(&mut Region)) {
        for node in &mut self.nodes {
            if let Some(body) = node.kind.body_mut() {
                body.regions_mut(f);
            }
        }
        if let End::Loop(repeat) = &mut self.end {
            repeat.body.regions_mut(f);
        }
        f(self);
    }

    /// Every node at any depth, in the order of the text.
    pub fn walk<'a>(&'a self, f: &mut impl FnMut(&'a Node)) {
        for node in &self.nodes {
            f(node);
            if let Some(body) = node.kind.body() {
                body.walk(f);
            }
        }
        if let End::Loop(repeat) = &self.end {
            repeat.body.walk(f);
        }
    }

    /// Every operand at any depth.
    pub fn inputs(&self, f: &mut impl FnMut(&Value)) {
        self.regions(&mut |region| {
            region.nodes.iter().for_each(|node| node.kind.inputs(f));
            region.end.inputs(f);
        });
    }

    /// How many nodes it has, without those that seldom run.
    pub fn size(&self) -> usize {
        let size = |body: &Region| if body.is_cold() { 0 } else { body.size() };
        let repeated = if let End::Loop(repeat) = &self.end { size(&repeat.body) } else { 0 };
        self.nodes.iter().map(|node| 1 + node.kind.body().map_or(0, size)).sum::<usize>() + repeated
    }

    /// Whether any node at any depth passes the test.
    pub fn has(&self, test: impl Fn(&Kind) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |node| found = found || test(&node.kind));
        found
    }

    pub fn has_loop(&self) -> bool {
        let mut found = false;
        self.regions(&mut |region| found |= matches!(region.end, End::Loop(_)));
        found
    }

    pub fn jumps_to(&self, label: Label) -> usize {
        let mut count = 0;
        self.regions(&mut |region| {
            count += usize::from(matches!(region.end, End::Jump(to, _) if to == label));
        });
        count
    }

    pub fn is_cold(&self) -> bool {
        matches!(self.nodes.first(), Some(Node { kind: Kind::Cold, .. }))
    }
}

impl Kind {
    /// Whether it passes the test, or any node in its body does.
    pub fn has(&self, test: impl Fn(&Self) -> bool) -> bool {
        test(self) || self.body().is_some_and(|body| body.has(test))
    }

    /// Whether every thread that comes to it goes on to the next node.
    pub fn is_transparent(&self) -> bool {
        let stops = |kind: &Kind| matches!(kind, Kind::Check(_) | Kind::Asm(_));
        !self.has(stops) && !self.body().is_some_and(Region::has_loop) && !self.may_leave()
    }

    /// Whether a thread that does not panic may fail to go on to the next node.
    pub fn may_leave(&self) -> bool {
        let Some(body) = self.body() else { return false };
        let mut inner = Vec::new();
        if let Self::Block { label, .. } = self {
            inner.push(*label);
        }
        let mut leaves = false;
        body.regions(&mut |region| {
            inner.extend(region.nodes.iter().filter_map(|node| match node.kind {
                Self::Block { label, .. } => Some(label),
                _ => None,
            }));
            match &region.end {
                End::Loop(repeat) => inner.push(repeat.label),
                End::Jump(label, _) => leaves = leaves || !inner.iter().rev().any(|l| l == label),
                End::Return => leaves = true,
                End::Unreachable => {}
            }
        });
        leaves
    }
}

impl Function {
    /// Whether each register is an operand anywhere.
    pub fn used_regs(&self) -> Vec<bool> {
        let mut is_used = vec![false; self.regs.len()];
        self.body
            .inputs(&mut |value| value.reg().iter().for_each(|reg| is_used[reg.index()] = true));
        is_used
    }

    /// Visits each value that a selection, a jump or a loop's start may pass on unchanged, with the register
    /// that gets it.
    pub fn copies(&self, f: &mut impl FnMut(Value, Reg)) {
        let mut targets = vec![Vec::new(); self.labels as usize];
        self.body.regions(&mut |region| {
            for node in &region.nodes {
                match node.kind {
                    Kind::Let(to, Op::Select(_, a, b)) => [a, b].into_iter().for_each(|x| f(x, to)),
                    Kind::Block { label, ref results, .. } => {
                        targets[label.index()] = results.clone()
                    }
                    _ => {}
                }
            }
            match &region.end {
                End::Loop(repeat) => {
                    targets[repeat.label.index()] =
                        repeat.params.iter().map(|param| param.0).collect();
                    repeat.params.iter().for_each(|&(to, from)| f(from, to));
                }
                End::Jump(label, values) => {
                    values.iter().zip(&targets[label.index()]).for_each(|(&from, &to)| f(from, to));
                }
                End::Return | End::Unreachable => {}
            }
        });
    }

    /// The registers that hold the parameters.
    pub fn param_regs(&self) -> Vec<Reg> {
        let regs = |param: &Param| match param {
            Param::Scalar { reg, .. } | Param::Pointer { reg, .. } | Param::Length { reg } => {
                vec![*reg]
            }
            Param::Bytes { fields, .. } => fields.iter().map(|field| field.0).collect(),
        };
        self.params.iter().flat_map(regs).collect()
    }
}
