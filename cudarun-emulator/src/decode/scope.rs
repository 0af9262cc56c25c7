//! The names that a function declares.

use std::collections::HashMap;

use cudarun_ptx::Statement;

use super::modifiers::Type;
use crate::program::Symbol;
use crate::program::op::{FramePlace, Pc};

#[derive(Clone, Copy)]
pub(super) enum Binding {
    Register(Declared),
    Frame {
        place: FramePlace,
        bytes: u32,
    },
    KernelParam {
        offset: u32,
    },
    Symbol(Symbol),
    /// An index into [`Scopes::labels`].
    Label(u32),
    /// A `.branchtargets` or `.calltargets` list, by its statement's index.
    Targets(usize),
}

/// One register of a declaration. It gets its rows when it is first used, since compilers declare
/// many that never are.
#[derive(Clone, Copy)]
pub(super) struct Declared {
    pub declaration: u32,
    pub index: u32,
    /// Of each element, if it is a vector.
    pub ty: Type,
    pub is_vector: bool,
    /// Of each row.
    pub bits: u32,
    /// More than 1 for a vector, or for 128 bits.
    pub rows: u32,
}

#[derive(Default)]
struct Scope<'a> {
    names: HashMap<&'a str, Binding>,
    /// `%r<5>`, with its count.
    ranges: HashMap<&'a str, (Declared, u32)>,
    /// How much of the frame's parameter area was taken when it opened.
    params_before: u32,
}

#[derive(Default)]
pub(super) struct Scopes<'a> {
    open: Vec<Scope<'a>>,
    /// The scopes still to open, the next one last. They already hold their labels.
    unopened: Vec<Scope<'a>>,
    pub labels: Vec<Pc>,
    pub targets: HashMap<usize, Vec<&'a str>>,
    /// The first row of each register that has been used.
    pub rows: HashMap<(u32, u32), u32>,
    pub declarations: u32,
    /// The bytes of the frame's parameter area that are taken now, and the most that ever were.
    pub params: u32,
    pub most_params: u32,
    pub locals: u32,
}

impl<'a> Scopes<'a> {
    /// Finds the labels first, since a branch may come before its target.
    pub fn new(statements: &[Statement<'a>], entry: Pc) -> Self {
        let mut this = Self { unopened: vec![Scope::default()], ..Self::default() };
        let mut nest = vec![0];
        for (index, statement) in statements.iter().enumerate() {
            let names = &mut this.unopened[nest.last().copied().unwrap_or(0)].names;
            match statement {
                Statement::Open => {
                    nest.push(this.unopened.len());
                    this.unopened.push(Scope::default());
                }
                Statement::Close => _ = nest.pop(),
                Statement::Label(name) => {
                    names.insert(name, Binding::Label(this.labels.len() as u32));
                    this.labels.push(entry);
                }
                Statement::Targets { name, targets } => {
                    names.insert(name, Binding::Targets(index));
                    this.targets.insert(index, targets.clone());
                }
                _ => {}
            }
        }
        this.unopened.reverse();
        this.open();
        this
    }

    pub fn open(&mut self) {
        let scope = self.unopened.pop().unwrap_or_default();
        self.open.push(Scope { params_before: self.params, ..scope });
    }

    pub fn close(&mut self) {
        if self.open.len() > 1
            && let Some(scope) = self.open.pop()
        {
            self.params = scope.params_before;
        }
    }

    fn innermost(&mut self) -> &mut Scope<'a> {
        let last = self.open.len() - 1;
        &mut self.open[last]
    }

    pub fn bind(&mut self, name: &'a str, binding: Binding) {
        self.innermost().names.insert(name, binding);
    }

    pub fn bind_range(&mut self, prefix: &'a str, first: Declared, count: u32) {
        self.innermost().ranges.insert(prefix, (first, count));
    }

    pub fn find(&self, name: &str) -> Option<Binding> {
        // An index has at most ten digits, and a range's prefix may end in digits of its own.
        let digits = name.bytes().rev().take(10).take_while(u8::is_ascii_digit).count();
        self.open.iter().rev().find_map(|scope| {
            let in_range = |at| {
                let (prefix, index) = name.split_at(at);
                let &(first, count) = scope.ranges.get(prefix)?;
                let index = index.parse().ok().filter(|&index| index < count)?;
                Some(Binding::Register(Declared { index, ..first }))
            };
            scope
                .names
                .get(name)
                .copied()
                .or_else(|| (name.len() - digits..name.len()).find_map(in_range))
        })
    }
}
