//! Which memory each pointer leads into.

use crate::rust::ir::{Footprint, Function, Kind, Op, Param, Reg, Storage, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// Global memory that nothing writes.
    ReadOnly,
    Global,
    Shared,
    Local,
    /// It differs between paths, or is not known.
    Generic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointee {
    space: Space,
    /// The object or, after them, the parameter, if it is always the same.
    origin: Option<usize>,
}

/// The instructions with which a user's PTX can wait for what another kernel writes.
const WAITS: [&str; 5] = ["griddepcontrol", "acquire", "acq_rel", "fence", "membar"];

/// It overlaps all memory that can be written.
pub const UNKNOWN: Pointee = Pointee { space: Space::Generic, origin: None };

impl Pointee {
    /// Whether a write through one may change what the other reads.
    pub fn overlaps(self, other: Self) -> bool {
        match (self.space, other.space) {
            (Space::ReadOnly, _) | (_, Space::ReadOnly) => false,
            (Space::Generic, _) | (_, Space::Generic) => true,
            (a, b) => a == b && self.origin.zip(other.origin).is_none_or(|(a, b)| a == b),
        }
    }

    fn join(self, other: Self) -> Self {
        let space = match (self.space, other.space) {
            (a, b) if a == b => a,
            (Space::ReadOnly | Space::Global, Space::ReadOnly | Space::Global) => Space::Global,
            _ => Space::Generic,
        };
        Self { space, origin: self.origin.filter(|_| self.origin == other.origin) }
    }
}

pub struct PointsTo {
    /// `None` while only fillers reach it.
    regs: Vec<Option<Pointee>>,
    objects: Vec<Space>,
    /// The results of the calls that read a flag which another thread may have set. They are sorted.
    flags: Vec<Reg>,
    may_publish: bool,
}

impl PointsTo {
    pub fn of(function: &Function) -> Self {
        let objects = function.objects.iter().map(|object| match object.storage {
            Storage::Local => Space::Local,
            Storage::Shared | Storage::DynamicShared => Space::Shared,
            Storage::Table(_) | Storage::Constant(_) | Storage::Argument(_) => Space::ReadOnly,
        });
        let mut points_to = Self {
            regs: vec![None; function.regs.len()],
            objects: objects.collect(),
            flags: Vec::new(),
            may_publish: false,
        };
        let mut flows = flows(function);
        flows.sort_unstable();

        let mut is_copy = vec![false; function.regs.len()];
        let mut work = Vec::new();
        for &(from, to) in &flows {
            is_copy[to.index()] = true;
            work.extend(points_to.get(from).map(|pointee| (to, pointee)));
        }
        for (index, param) in function.params.iter().enumerate() {
            if let Param::Pointer { reg, is_mutable, .. } = *param {
                let space = if is_mutable { Space::Global } else { Space::ReadOnly };
                is_copy[reg.index()] = true;
                work.push((reg, Pointee { space, origin: Some(function.objects.len() + index) }));
            }
        }
        // What is loaded, or comes from a number or a user's PTX, may lead anywhere.
        for (index, &ty) in function.regs.iter().enumerate() {
            if ty == Type::Ptr && !is_copy[index] {
                work.push((Reg(index as u32), UNKNOWN));
            }
        }
        while let Some((reg, pointee)) = work.pop() {
            let pointee = points_to.regs[reg.index()].map_or(pointee, |old| old.join(pointee));
            if points_to.regs[reg.index()].replace(pointee) != Some(pointee) {
                let first = flows.partition_point(|flow| flow.0 < Value::Reg(reg));
                let onward = flows[first..].iter().take_while(|flow| flow.0 == Value::Reg(reg));
                work.extend(onward.map(|flow| (flow.1, pointee)));
            }
        }
        points_to.note_waits(function);
        points_to
    }

    /// Finds the flags. Data is published by a fence, and no other kernel has this one's buffers while it runs. So
    /// a kernel has no flags unless it has a fence, or PTX of the user's, which may do anything.
    ///
    /// With such PTX it may also wait for another kernel. A `&[T]` is then constant only after the wait, so it is
    /// not `ReadOnly`: the assembler moves such loads as far up as it likes.
    fn note_waits(&mut self, function: &Function) {
        let (mut has_fence, mut has_ptx) = (false, false);
        function.body.walk(&mut |node| match &node.kind {
            Kind::Asm(asm) => has_ptx |= !asm.is_pure,
            Kind::Call(call) => has_fence |= call.intrinsic.row().publishes(),
            _ => {}
        });
        self.may_publish = has_fence || has_ptx;
        if !self.may_publish {
            return;
        }
        let (mut is_used, mut awaits_kernel) = (None, false);
        function.body.walk(&mut |node| match &node.kind {
            Kind::Asm(asm) => awaits_kernel |= WAITS.iter().any(|word| asm.mentions(word)),
            kind @ Kind::Call(call) if call.intrinsic.row().acquires() => {
                let space = kind.address().map(|&at| self.space(at));
                if let Some(&result) = call.results.first()
                    && space != Some(Space::Local)
                    && is_used.get_or_insert_with(|| function.used_regs())[result.index()]
                {
                    self.flags.push(result);
                    awaits_kernel |= has_ptx && space != Some(Space::Shared);
                }
            }
            _ => {}
        });
        self.flags.sort_unstable();
        for pointee in self.regs.iter_mut().flatten().filter(|_| awaits_kernel) {
            let is_table = pointee.origin.is_some_and(|origin| origin < self.objects.len());
            if pointee.space == Space::ReadOnly && !is_table {
                pointee.space = Space::Global;
            }
        }
    }

    /// Whether the thread may learn from this node that other threads have written any memory.
    pub fn reads_flag(&self, kind: &Kind) -> bool {
        // A result that is made after the analysis counts as used.
        let is_flag =
            |to: &Reg| to.index() >= self.regs.len() || self.flags.binary_search(to).is_ok();
        self.may_publish
            && matches!(kind, Kind::Call(call) if call.intrinsic.row().acquires() && call.results.iter().any(is_flag))
    }

    fn get(&self, at: Value) -> Option<Pointee> {
        match at {
            Value::Reg(reg) => *self.regs.get(reg.index()).unwrap_or(&Some(UNKNOWN)),
            Value::Const(..) => None,
            Value::Address(object, _) => {
                Some(Pointee { space: self.objects[object.index()], origin: Some(object.index()) })
            }
        }
    }

    /// A pointer that is made after the analysis is [`UNKNOWN`].
    pub fn pointee(&self, at: Value) -> Pointee {
        self.get(at).unwrap_or(UNKNOWN)
    }

    pub fn space(&self, at: Value) -> Space {
        self.pointee(at).space
    }

    /// The object that a pointer always leads into.
    pub fn object(&self, at: Value) -> Option<usize> {
        self.pointee(at).origin.filter(|&origin| origin < self.objects.len())
    }

    /// Whether each object's address is only loaded from, or stored to, through pointers that lead nowhere else.
    pub fn confined(&self, function: &Function) -> Vec<bool> {
        let mut is_confined = vec![true; self.objects.len()];
        let mut leave = |value: Value| {
            self.object(value).into_iter().for_each(|object| is_confined[object] = false)
        };
        for (from, to) in flows(function) {
            if self.object(from) != self.object(Value::Reg(to)) {
                leave(from);
            }
        }
        function.body.walk(&mut |node| match &node.kind {
            Kind::Let(_, op @ Op::Intrinsic(..)) => op.inputs(&mut |&value| leave(value)),
            Kind::Let(..) | Kind::Load { .. } | Kind::LoadMany { .. } => {}
            Kind::Store { value, .. } => leave(*value),
            kind => kind.inputs(&mut |&value| leave(value)),
        });
        is_confined
    }

    /// The position of the parameter that a pointer always comes from.
    pub fn param(&self, at: Value) -> Option<usize> {
        self.pointee(at).origin?.checked_sub(self.objects.len())
    }

    /// A size such that the aligned block around any byte that a pointer may read is in the same memory.
    pub fn granule(&self, function: &Function, at: Value) -> Option<u64> {
        let size = match self.param(at).map(|index| &function.params[index]) {
            Some(Param::Pointer { size, .. }) => *size,
            _ => function.objects[self.object(at)?].size,
        };
        Some(1 << size.trailing_zeros().min(8))
    }

    /// The memory that may read differently after this node, apart from what its body does.
    pub fn changed_by(&self, kind: &Kind) -> Option<Pointee> {
        match kind.effects().writes {
            _ if self.reads_flag(kind) => Some(UNKNOWN),
            Footprint::Nothing | Footprint::Texels => None,
            Footprint::At(at) => Some(self.pointee(at)),
            Footprint::Anything => Some(UNKNOWN),
        }
    }
}

/// Each pointer that another is computed from, or is passed to.
fn flows(function: &Function) -> Vec<(Value, Reg)> {
    let mut flows = Vec::new();
    function.copies(&mut |from, to| {
        flows.extend((function.regs[to.index()] == Type::Ptr).then_some((from, to)));
    });
    function.body.walk(&mut |node| {
        if let Kind::Let(to, Op::Offset(from, _)) = node.kind {
            flows.push((from, to));
        }
    });
    flows
}
