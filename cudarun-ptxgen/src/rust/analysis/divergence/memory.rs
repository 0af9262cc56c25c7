//! When threads that load from one address get one value.
//!
//! | Memory | They do if |
//! |---|---|
//! | a buffer or a table | the kernel never writes it |
//! | a local variable | they have all stored the same values in it, at the same places |
//! | a shared variable | no thread writes it between the same two barriers |

use std::collections::HashMap;

use super::{Cause, Source};
use crate::rust::analysis::PointsTo;
use crate::rust::ir::{Cell, Function, Kind, Loc, Op, Param, Reg, Storage, Type, Value};

/// The shared variables that may have been touched since the last barrier, as a bit for each. Reads count only
/// if all threads make them, at one address.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Span {
    read: u128,
    written: u128,
}

impl Span {
    pub fn join(self, other: Self) -> Self {
        Self { read: self.read | other.read, written: self.written | other.written }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Constant,
    Buffer,
    Local,
    /// With its bit in a [`Span`], which others may have too.
    Shared(u128),
}

/// An *origin* is an object or, after them, a parameter. The last one is all that raw pointers lead to.
pub struct Memory {
    points_to: PointsTo,
    objects: usize,
    classes: Vec<Class>,
    /// Why the loads from each origin may differ.
    causes: Vec<Option<Cause>>,
    /// What each pointer of no single origin is made from.
    sources: HashMap<Reg, Vec<Value>>,
    pub span: Span,
    pub has_changed: bool,
}

impl Memory {
    pub fn of(function: &Function) -> Self {
        let (points_to, mut bit) = (PointsTo::of(function), 1u128);
        let objects = function.objects.iter().map(|object| match object.storage {
            Storage::Local => Class::Local,
            Storage::Shared | Storage::DynamicShared => {
                bit = bit.rotate_left(1);
                Class::Shared(bit)
            }
            Storage::Table(_) | Storage::Constant(_) | Storage::Argument(_) => Class::Constant,
        });
        let params = function.params.iter().map(|param| match param {
            Param::Pointer { is_mutable: true, .. } => Class::Buffer,
            _ => Class::Constant,
        });
        let classes: Vec<_> = objects.chain(params).chain([Class::Buffer]).collect();
        let mut memory = Self {
            points_to,
            objects: function.objects.len(),
            causes: vec![None; classes.len()],
            classes,
            sources: HashMap::new(),
            span: Span::default(),
            has_changed: false,
        };
        memory.sources = memory.find_sources(function);
        memory
    }

    fn find_sources(&self, function: &Function) -> HashMap<Reg, Vec<Value>> {
        let mut sources = HashMap::<_, Vec<_>>::new();
        let mut add = |from: Value, to: Reg| {
            if function.regs[to.index()] == Type::Ptr && self.origin(Value::Reg(to)).is_none() {
                sources.entry(to).or_default().push(from);
            }
        };
        function.copies(&mut add);
        let (mut loads, mut stores) = (Vec::new(), Vec::new());
        function.body.walk(&mut |node| match node.kind {
            Kind::Let(to, Op::Offset(from, _)) => add(from, to),
            Kind::Load { to, cell: Cell::Ptr, at } => loads.push((at, to)),
            Kind::LoadMany { ref to, cell: Cell::Ptr, at, .. } => loads.push((at, to[0])),
            Kind::Store { value, cell: Cell::Ptr, at } => stores.push((at, value)),
            Kind::StoreMany { ref values, cell: Cell::Ptr, at, .. } => stores.push((at, values[0])),
            _ => {}
        });
        for (from, to) in loads {
            let from = self.points_to.pointee(from);
            let stores = stores.iter().filter(|it| self.points_to.pointee(it.0).overlaps(from));
            stores.for_each(|&(_, value)| add(value, to));
        }
        sources
    }

    fn origin(&self, at: Value) -> Option<usize> {
        self.points_to.object(at).or_else(|| Some(self.objects + self.points_to.param(at)?))
    }

    /// All that a pointer may lead into.
    fn origins(&self, at: Value) -> Vec<usize> {
        let (mut pointers, mut origins, mut next) = (vec![at], Vec::new(), 0);
        while let Some(&at) = pointers.get(next) {
            next += 1;
            match (self.origin(at), at.reg().map(|reg| self.sources.get(&reg))) {
                (Some(origin), _) => origins.push(origin),
                (None, Some(Some(sources))) => {
                    for source in sources {
                        pointers.extend((!pointers.contains(source)).then_some(source));
                    }
                }
                (None, Some(None)) => origins.push(self.classes.len() - 1),
                (None, None) => {}
            }
        }
        origins
    }

    /// Why a load from an address that the threads agree on may differ. They may be `apart` for some cause.
    pub fn read(&mut self, at: Value, loc: Loc, apart: Option<Cause>) -> Option<Cause> {
        self.origins(at).into_iter().find_map(|origin| match self.classes[origin] {
            Class::Constant => None,
            Class::Local => self.causes[origin],
            Class::Buffer => self.causes[origin].map(|cause| Cause { loc, ..cause }),
            Class::Shared(_) if apart.is_some() => apart,
            Class::Shared(bit) => {
                let is_racy = self.span.written & bit != 0;
                self.span.read |= if is_racy { 0 } else { bit };
                (is_racy || self.causes[origin].is_some())
                    .then_some(Cause { source: Source::Shared, loc })
            }
        })
    }

    /// A write through `at`, or to any memory. `cause` is why the threads may not all write the same.
    pub fn write(&mut self, at: Option<Value>, cause: Option<Cause>, loc: Loc) {
        let all = || (0..self.classes.len()).collect();
        for origin in at.map_or_else(all, |at| self.origins(at)) {
            let cause = match self.classes[origin] {
                Class::Constant => None,
                Class::Local => cause,
                Class::Buffer => Some(Cause { source: Source::Buffer, loc }),
                Class::Shared(bit) => {
                    self.span.written |= bit;
                    (self.span.read & bit != 0).then_some(Cause { source: Source::Shared, loc })
                }
            };
            if self.causes[origin].is_none() && cause.is_some() {
                (self.causes[origin], self.has_changed) = (cause, true);
            }
        }
    }
}
