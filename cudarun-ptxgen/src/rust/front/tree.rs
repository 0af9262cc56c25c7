//! A function's body with its types, and with every coercion and borrow written out.

use std::rc::Rc;

use super::ast::{Asm, Literal, Name, Operator, Report};
use super::error::Pos;
use super::ty::{Prim, Ty};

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
    /// Whether it can change once it is bound, or is bound in several places.
    pub needs_memory: bool,
    pub uses: Vec<Pos>,
}

pub struct Closure {
    pub params: Vec<Pattern>,
    pub value: Term,
    /// Each with whether the closure may change it.
    pub captures: Vec<(LocalId, bool)>,
    pub is_move: bool,
}

/// What rustc is to confirm, beside which variable each name means.
#[derive(Default)]
pub struct Evidence {
    pub literals: Vec<(usize, Prim)>,
    /// A label, where it is defined and where it is used.
    pub labels: Vec<(Name, Pos, Pos)>,
    pub methods: Vec<MethodChoice>,
}

pub struct MethodChoice {
    pub name: Name,
    pub pos: Pos,
    /// `Type::name` has none.
    pub receiver: Option<Ty>,
    /// The last type that rustc tries before the one where we found the method, and how it borrows it.
    pub before: Option<(Ty, Option<bool>)>,
    /// For a trait's method that an inherent one could beat, the type and borrow where we found it.
    pub extends: Option<(Ty, Option<bool>)>,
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
    CallValue(Box<Term>, Vec<Term>),
    Closure,
    Block(Option<TargetId>, Vec<Step>, Option<Box<Term>>),
    If(Box<Term>, Box<Term>, Option<Box<Term>>),
    Let(Box<Pattern>, Box<Term>),
    Match(Box<Term>, Vec<Arm>),
    Loop(TargetId, Box<Term>),
    Break(TargetId, Option<Box<Term>>),
    Continue(TargetId),
    Return(Option<Box<Term>>),
    Report(Rc<Report>, Vec<Term>),
    Asm(Rc<Asm>, Vec<Term>),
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

impl Term {
    pub fn is_place(&self) -> bool {
        matches!(
            self.kind,
            TermKind::Local(_) | TermKind::Field(..) | TermKind::Index(..) | TermKind::Deref(_)
        )
    }

    pub fn wrap(self, ty: Ty, kind: impl FnOnce(Box<Self>) -> TermKind) -> Self {
        let pos = self.pos;
        Self { kind: kind(Box::new(self)), ty, pos }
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
