//! What inference concludes about a body that code out of our sight could make untrue. `witness` has rustc
//! confirm each of these. Its types are the body's own.

use super::ast::{Name, Path};
use super::error::{Error, Pos};
use super::ty::{AdtId, ImplId, Prim, RoutineId, ScopeId, TraitId, Ty};

#[derive(Default)]
pub struct Evidence {
    /// What holds at some of the body's marks.
    pub findings: Vec<(Pos, Finding)>,
    /// A label, where it is defined and where it is used.
    pub labels: Vec<(Name, Pos, Pos)>,
    pub absences: Vec<Absence>,
    pub fields: Vec<FieldUse>,
    pub premises: Vec<Premise>,
    pub outside: Vec<Outside>,
}

pub enum Finding {
    Literal(Prim),
    Method(MethodCall),
    /// `Type::name` is an inherent member, and not a trait's.
    Inherent(Name),
    /// `prim::name` is the type's, and not a module's. It tells whether that is a constant.
    OfPrimitive(Prim, Name, bool),
    /// So many references and `Deref`s before a type that is indexed have no `Index` of their own.
    Index(usize),
    /// What is called here is a closure that changes its own captures. If it is only `FnOnce`, each call has
    /// a fresh copy of them.
    Callee {
        arity: usize,
        is_once: bool,
    },
    Moves(Moves),
}

/// What a closure takes because it is not `Copy`.
pub struct Moves {
    /// Each is a variable and its fields.
    pub places: Vec<(Name, Pos, Vec<Name>)>,
    /// The types of parts that no such path leads to, each with a scope that can name it.
    pub types: Vec<(ScopeId, Ty)>,
    /// Whether it matters that the closure takes only a part of some variable.
    pub needs_edition: bool,
}

pub struct MethodCall {
    pub name: Name,
    pub scope: ScopeId,
    /// The forms of the receiver that have no such method, in the order that rustc tries them.
    pub passed: Vec<Adjustment>,
    pub chosen: Adjustment,
    /// `None` for an inherent method, and for one that a generic parameter's bound gives.
    pub of: Option<TraitId>,
    /// Whether it is `into_iter` on an array, which gives references before edition 2021.
    pub needs_edition: bool,
}

/// How a method call makes `self` of its receiver.
#[derive(Clone, Copy, PartialEq)]
pub struct Adjustment {
    pub derefs: usize,
    /// Whether it then takes an array for a slice.
    pub unsizes: bool,
    /// Whether it then borrows, and whether mutably.
    pub borrow: Option<bool>,
}

/// A trait's member was chosen, so the type must have none of its own with that name.
pub struct Absence {
    pub name: Name,
    pub pos: Pos,
    pub scope: ScopeId,
    pub of: Lacking,
}

pub enum Lacking {
    /// Whatever its arguments are.
    Constructor(Ty),
    /// With just these arguments.
    Instance(Ty),
    /// A generic parameter that has this bound.
    Bound(ScopeId, super::ast::Path),
    LibraryBound(TraitId),
}

/// A field of another unit's struct was taken to be visible, though only rustc knows where that unit lies.
pub struct FieldUse {
    pub of: AdtId,
    pub index: usize,
    pub pos: Pos,
    pub scope: ScopeId,
}

/// An impl was chosen, with these arguments, though only rustc can tell whether all of its bounds hold.
#[derive(Clone, PartialEq)]
pub struct Premise {
    pub of: ImplId,
    pub args: Vec<Ty>,
    pub pos: Pos,
}

/// A path that leads out of our sight was taken for a constant of a number's type.
pub struct Outside {
    pub path: Path,
    pub scope: ScopeId,
    pub ty: Ty,
    /// Whether that type comes only from how it is used.
    pub is_guessed: bool,
    /// What to say if it is no number.
    pub refusal: Error,
}

/// A number whose value rustc hands over.
#[derive(Clone, Copy, PartialEq)]
pub struct Handed {
    pub routine: RoutineId,
    /// Its place among the [`Outside`]s of that body. With none, it is the whole constant.
    pub index: Option<usize>,
    pub prim: Prim,
}
