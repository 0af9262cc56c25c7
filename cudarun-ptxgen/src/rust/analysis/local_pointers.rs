//! Which bytes of a thread's local objects each pointer may lead to.

use super::{Defs, Loops, Ranges, gcd};
use crate::rust::ir::{Binary, Function, Kind, ObjectId, Op, Reg, Storage, Type, Value};

/// A pointer that has changed this often is going round a loop.
const MAX_CHANGES: u8 = 8;
/// Farther than any object reaches.
const FAR: i64 = 1 << 40;

/// The offsets `low`, `low + stride` and so on, up to `high`, in one object.
#[derive(Clone, Copy, PartialEq)]
pub struct Extent {
    pub object: ObjectId,
    pub low: i64,
    pub high: i64,
    pub stride: i64,
}

pub struct LocalPointers {
    /// For each register, an extent for each object.
    regs: Vec<Vec<Extent>>,
    is_local: Vec<bool>,
    /// Whether each object's address is used by anything but loads, stores and other such pointers.
    pub escapes: Vec<bool>,
}

impl Extent {
    fn join(self, other: Self) -> Self {
        let stride = gcd(gcd(self.stride, other.stride), self.low - other.low);
        Self { low: self.low.min(other.low), high: self.high.max(other.high), stride, ..self }
    }

    fn widened(self) -> Self {
        let far = FAR - FAR % self.stride.max(1);
        Self { low: self.low % self.stride.max(1) - far, high: FAR, ..self }
    }

    /// Those of its offsets at which `bytes` lie inside an object of this size.
    pub fn offsets(self, bytes: u64, size: u64) -> std::iter::StepBy<std::ops::Range<i64>> {
        let stride = self.stride.max(1);
        let first = if self.low < 0 { self.low.rem_euclid(stride) } else { self.low };
        (first..self.high.min(size as i64 - bytes as i64) + 1).step_by(stride as usize)
    }
}

impl LocalPointers {
    /// `None` if all accesses to local memory are at constant addresses.
    pub fn of(function: &Function) -> Option<Self> {
        let is_local: Vec<_> =
            function.objects.iter().map(|o| o.storage == Storage::Local).collect();
        let is_root =
            |value| matches!(value, Value::Address(object, _) if is_local[object.index()]);
        // Each pointer that another comes from, with what is added to it.
        let mut flows: Vec<(Value, Reg, Value)> = Vec::new();
        function.copies(&mut |from, to| {
            flows.extend((function.regs[to.index()] == Type::Ptr).then_some((
                from,
                to,
                Value::i64(0),
            )));
        });
        function.body.walk(&mut |node| {
            if let Kind::Let(to, Op::Offset(from, bytes)) = node.kind {
                flows.push((from, to, bytes));
            }
        });
        let mut work: Vec<_> = flows.iter().copied().filter(|flow| is_root(flow.0)).collect();
        if work.is_empty() {
            return None;
        }
        flows.sort_unstable();
        let defs = Defs::of(function);
        let mut ranges = Ranges::of(function, &defs, &Loops::of(function));
        ranges.offsets.sort_unstable_by_key(|offset| offset.0);
        let mut this = Self {
            regs: vec![Vec::new(); function.regs.len()],
            escapes: vec![false; is_local.len()],
            is_local,
        };
        let mut changes = vec![0; function.regs.len()];
        while let Some((from, to, bytes)) = work.pop() {
            let mut has_changed = false;
            for extent in this.extents(from) {
                let (mut new, own) =
                    (moved(extent, (to, bytes), &defs, &ranges), &mut this.regs[to.index()]);
                if let Some(place) = own.iter().position(|old| old.object == new.object) {
                    let old = own.swap_remove(place);
                    new = old.join(new);
                    if new != old && changes[to.index()] >= MAX_CHANGES {
                        new = new.widened();
                    }
                    has_changed |= new != old && (new.stride != old.stride || old != old.widened());
                } else {
                    has_changed = true;
                }
                own.push(new);
            }
            if has_changed {
                changes[to.index()] = changes[to.index()].saturating_add(1);
                let first = flows.partition_point(|flow| flow.0 < Value::Reg(to));
                work.extend(flows[first..].iter().take_while(|flow| flow.0 == Value::Reg(to)));
            }
        }
        this.find_escapes(function);
        Some(this)
    }

    fn find_escapes(&mut self, function: &Function) {
        let mut escape = |value: Value| {
            for extent in self.extents(value) {
                self.escapes[extent.object.index()] = true;
            }
        };
        function.body.walk(&mut |node| match node.kind {
            Kind::Let(_, op @ Op::Intrinsic(..)) => op.inputs(&mut |&value| escape(value)),
            Kind::Let(..) | Kind::Load { .. } => {}
            Kind::Store { value, .. } => escape(value),
            ref kind => kind.inputs(&mut |&value| escape(value)),
        });
    }

    pub fn extents(&self, at: Value) -> Vec<Extent> {
        match at {
            Value::Address(object, offset) if self.is_local[object.index()] => {
                vec![Extent { object, low: offset, high: offset, stride: 0 }]
            }
            Value::Reg(reg) => self.regs.get(reg.index()).cloned().unwrap_or_default(),
            _ => Vec::new(),
        }
    }
}

fn moved(extent: Extent, (to, bytes): (Reg, Value), defs: &Defs, ranges: &Ranges) -> Extent {
    if let Some(bytes) =
        bytes.bits().map(|bits| bits as i64).filter(|it| it.unsigned_abs() < FAR as u64)
    {
        return Extent { low: extent.low + bytes, high: extent.high + bytes, ..extent };
    }
    let place = ranges.offsets.binary_search_by_key(&to, |offset| offset.0);
    let range = place.map_or(ranges.range(bytes), |place| ranges.offsets[place].1);
    let step = match (bytes, defs.get(bytes)) {
        (Value::Reg(reg), Some(Op::Binary(Binary::Mul, _, Value::Const(_, by @ 1..0x1_0000))))
            if ranges.known(reg).is_exact =>
        {
            by as i64
        }
        _ => 1 << range.zeros.min(16),
    };
    let extent = Extent { stride: gcd(extent.stride, step), ..extent };
    if !range.is_small() {
        return extent.widened();
    }
    let least = range.low as i64 / step * step;
    Extent { low: extent.low + least, high: extent.high + range.high as i64, ..extent }
}
