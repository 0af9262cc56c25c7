//! A function's body with its types, and with every coercion and borrow written out.

use std::rc::Rc;

use super::ast::{Asm, Literal, Name, Operator, Report};
use super::error::Pos;
use super::evidence::Evidence;
use super::ty::{ScopeId, Ty};

pub type LocalId = usize;

/// A loop or a labelled block.
pub type TargetId = usize;

pub struct Body {
    pub params: Vec<Pattern>,
    pub value: Term,
    pub output: Ty,
    pub locals: Vec<Local>,
    pub closures: Vec<Closure>,
    /// What each of its types' variables came to be.
    pub solution: Vec<Ty>,
    pub evidence: Evidence,
}

pub struct Local {
    pub name: Name,
    pub pos: Pos,
    pub ty: Ty,
    /// The innermost scope around it.
    pub scope: ScopeId,
    /// Whether it can change once it is bound, or is bound in several places.
    pub needs_memory: bool,
    pub uses: Vec<Pos>,
}

pub struct Closure {
    pub params: Vec<Pattern>,
    pub value: Term,
    pub is_move: bool,
    pub has_debug_assertion: bool,
    pub mark: Pos,
    /// The variables before this one are from outside it.
    pub first_local: LocalId,
    pub kind: CallKind,
    pub captures: Vec<Capture>,
}

/// Each can be called in all the ways after it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CallKind {
    Fn,
    FnMut,
    FnOnce,
}

/// A place that a closure holds, or borrows.
#[derive(Clone)]
pub struct Capture {
    pub local: LocalId,
    pub path: Vec<Projection>,
    /// The variable's type, and the type after each projection.
    pub types: Vec<Ty>,
    /// The most that the closure does with it.
    pub access: Access,
    /// Whether the closure may write to it.
    pub is_written: bool,
    pub is_owned: bool,
    /// The place of its variable's first use among the closure's uses, which orders the drops.
    pub rank: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Projection {
    Field(usize),
    Deref,
}

/// What code does with a place, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// It looks at the value, and keeps no reference to it.
    Read,
    Borrow,
    Write,
    Move,
}

pub struct Term {
    pub kind: TermKind,
    pub ty: Ty,
    pub pos: Pos,
}

pub enum TermKind {
    Literal(Literal),
    Local(LocalId),
    /// A constant's `Con::Routine`, or a const parameter.
    Constant(Ty),
    /// One of the constants from outside that this body names, by its place in the evidence.
    Outside(super::ty::RoutineId, usize),
    /// A function, whose type says it all.
    Function,
    /// A tuple, an array, a struct or a variant: its fields by number, and where the others come from.
    Build(u32, Vec<(usize, Term)>, Option<Box<Term>>),
    Repeat(Box<Term>),
    Field(Box<Term>, usize),
    Index(Box<Term>, Box<Term>, Pos),
    Deref(Box<Term>),
    Borrow(bool, Box<Term>),
    /// From a reference to an array to one to a slice.
    Unsize(Box<Term>),
    Cast(Box<Term>),
    Unary(Operator, Box<Term>),
    Binary(Operator, Box<Term>, Box<Term>),
    And(Box<Term>, Box<Term>),
    Or(Box<Term>, Box<Term>),
    Assign(Option<Operator>, Box<Term>, Box<Term>),
    /// Of a function's type, at the position that a panic inside the library reports.
    Call(Ty, Vec<Term>, Pos),
    /// Of a closure as its own kind allows, or of anything else through the trait of this kind.
    CallValue(Box<Term>, Vec<Term>, Option<CallKind>),
    Closure,
    Block(Option<TargetId>, Vec<Step>, Option<Box<Term>>),
    If(Box<Term>, Box<Term>, Option<Box<Term>>),
    Let(Box<Pattern>, Box<Term>),
    Match(Box<Term>, Vec<Arm>),
    Loop(TargetId, Rc<Term>),
    Break(TargetId, Option<Box<Term>>),
    Continue(TargetId),
    Return(Option<Box<Term>>),
    Report(Rc<Report>, Vec<Term>),
    Asm(Rc<Asm>, Vec<Term>),
    /// It stands for code that has an error, while inference looks for more.
    Failed,
}

pub enum Step {
    Let(Pattern, Option<Term>, Option<Box<Term>>),
    Term(Term),
}

pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Term>,
    pub value: Term,
}

pub struct Pattern {
    pub kind: PatternKind,
    /// Of what it is matched against.
    pub ty: Ty,
}

pub enum PatternKind {
    Wild,
    /// By value, or by a borrow.
    Bind(LocalId, Option<bool>, Option<Box<Pattern>>),
    Deref(Box<Pattern>),
    /// A variant's fields by number.
    Fields(u32, Vec<(usize, Pattern)>),
    /// Each comparison must hold.
    Compare(Vec<(Operator, Term)>),
    /// What comes before `..`, what stands for it, and what comes after.
    Slice(Vec<Pattern>, Option<Box<Pattern>>, Vec<Pattern>),
    Or(Vec<Pattern>),
}

impl Capture {
    pub fn ty(&self) -> &Ty {
        &self.types[self.path.len()]
    }

    /// The type of the field that rustc gives the closure for it.
    pub fn field_type(&self) -> Ty {
        if self.is_owned {
            self.ty().clone()
        } else {
            self.ty().borrowed(self.access == Access::Write)
        }
    }
}

impl CallKind {
    pub const ALL: [(Self, &str); 3] =
        [(Self::Fn, "Fn"), (Self::FnMut, "FnMut"), (Self::FnOnce, "FnOnce")];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().find(|(_, known)| *known == name).map(|&(kind, _)| kind)
    }
}

impl Term {
    pub fn is_place(&self) -> bool {
        matches!(
            self.kind,
            TermKind::Local(_) | TermKind::Field(..) | TermKind::Index(..) | TermKind::Deref(_)
        )
    }

    pub fn borrowed(self, is_mutable: bool) -> Self {
        let ty = self.ty.borrowed(is_mutable);
        self.wrap(ty, |place| TermKind::Borrow(is_mutable, place))
    }

    pub fn wrap(self, ty: Ty, kind: impl FnOnce(Box<Self>) -> TermKind) -> Self {
        let pos = self.pos;
        Self { kind: kind(Box::new(self)), ty, pos }
    }
}

impl Closure {
    /// Whether it changes something that it owns.
    pub fn has_state(&self) -> bool {
        self.captures.iter().any(|it| it.is_owned && it.is_written)
    }
}

impl Pattern {
    pub fn parts(&self) -> Vec<&Self> {
        match &self.kind {
            PatternKind::Wild | PatternKind::Compare(_) | PatternKind::Bind(_, _, None) => {
                Vec::new()
            }
            PatternKind::Bind(_, _, Some(inner)) | PatternKind::Deref(inner) => vec![inner],
            PatternKind::Fields(_, fields) => fields.iter().map(|(_, field)| field).collect(),
            PatternKind::Slice(before, rest, after) => {
                before.iter().chain(rest.as_deref()).chain(after).collect()
            }
            PatternKind::Or(cases) => cases.iter().collect(),
        }
    }

    /// Whether it is just a variable, which takes the whole value.
    pub fn is_variable(&self) -> bool {
        matches!(self.kind, PatternKind::Bind(_, None, None))
    }

    /// Whether it is that, or has a variable for each element of an array.
    pub fn takes_all(&self) -> bool {
        match &self.kind {
            PatternKind::Slice(elements, None, _) => elements.iter().all(Self::is_variable),
            _ => self.is_variable(),
        }
    }

    /// The sides of a `|` at its top, or else itself.
    pub fn cases(&self) -> &[Self] {
        if let PatternKind::Or(cases) = &self.kind { cases } else { std::slice::from_ref(self) }
    }

    pub fn each_local(&self, visit: &mut dyn FnMut(LocalId)) {
        if let PatternKind::Bind(local, ..) = self.kind {
            visit(local);
        }
        self.parts().into_iter().for_each(|part| part.each_local(visit));
    }

    fn has(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|part| part.has(test))
    }

    pub fn borrows_mutably(&self) -> bool {
        self.has(&|it| matches!(it.kind, PatternKind::Bind(_, Some(true), _)))
    }

    /// Whether it compares something that another thread, or a second reference to shared memory, could change.
    pub fn is_unsteady(&self) -> bool {
        let compares = |it: &Self| matches!(it.kind, PatternKind::Compare(_));
        self.has(&|it| {
            matches!(it.kind, PatternKind::Deref(_) | PatternKind::Slice(..)) && it.has(&compares)
        })
    }

    /// Rust would try a guard again for each side of such a `|`.
    pub fn has_inner_choice_of_bindings(&self) -> bool {
        let binds = |it: &Self| matches!(it.kind, PatternKind::Bind(..));
        self.cases()
            .iter()
            .any(|case| case.has(&|it| matches!(it.kind, PatternKind::Or(_)) && it.has(&binds)))
    }
}

impl Body {
    /// One of its types, in an instance with these generic arguments.
    pub fn instantiate(&self, ty: &Ty, args: &[Ty]) -> Ty {
        match ty.con {
            super::ty::Con::Var(var) => self.solution[var as usize].substitute(args),
            super::ty::Con::Param(_) => ty.substitute(args),
            _ => ty.map(&mut |arg| self.instantiate(arg, args)),
        }
    }
}
