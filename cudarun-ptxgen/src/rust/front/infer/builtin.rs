//! The traits that types have with no impl.

use super::table::Table;
use crate::rust::front::error::{Pos, Result};
use crate::rust::front::tree::{CallKind, Capture};
use crate::rust::front::ty::{BodyId, Con, Predicate, Ty};
use crate::rust::front::types::UNCHECKED;

/// What is known so far of a closure in the body being inferred.
#[derive(Clone, Default)]
pub struct ClosureFacts {
    pub kind: Option<CallKind>,
    pub fields: Option<Vec<Ty>>,
}

pub enum Builtin {
    No,
    /// If these types have the trait too.
    IfParts(Vec<Ty>),
    /// It is a function or a closure.
    Callable,
}

impl Table<'_> {
    /// `None` if impls decide. Like rustc, it takes what is not yet known of a closure to suit.
    pub fn builtin(&mut self, predicate: &Predicate, subject: &Ty) -> Option<Builtin> {
        let name = self.items.known_trait_name(predicate.of)?;
        let answer = |holds| if holds { Builtin::IfParts(Vec::new()) } else { Builtin::No };
        Some(match (name, subject.con) {
            ("Sized", _) => answer(self.is_sized(subject)),
            // Where an impl depends on one of these, rustc confirms it.
            _ if UNCHECKED.contains(&name) => answer(true),
            ("Copy" | "Clone", Con::Closure(body, index)) => {
                Builtin::IfParts(self.closure(body, index, subject).fields.unwrap_or_default())
            }
            (
                "Copy" | "Clone",
                Con::Routine(_) | Con::Constructor(..) | Con::FunctionPointer | Con::Never,
            ) => answer(true),
            ("Copy", Con::Tuple) => Builtin::IfParts(subject.args().to_vec()),
            ("Copy", Con::Array) => Builtin::IfParts(subject.args()[..1].to_vec()),
            ("Copy", Con::Prim(_) | Con::Var(_) | Con::Ref(false) | Con::Pointer(_)) => {
                answer(true)
            }
            ("Copy", Con::Ref(true) | Con::Slice | Con::Str) => Builtin::No,
            _ => {
                let wanted = CallKind::named(name)?;
                match subject.con {
                    Con::Closure(body, index) => match self.closure(body, index, subject).kind {
                        Some(kind) if kind > wanted => Builtin::No,
                        _ => Builtin::Callable,
                    },
                    Con::Routine(_) | Con::Constructor(..) | Con::FunctionPointer => {
                        Builtin::Callable
                    }
                    Con::Ref(true) if wanted == CallKind::Fn => Builtin::No,
                    Con::Ref(_) => Builtin::IfParts(subject.args().to_vec()),
                    _ => Builtin::No,
                }
            }
        })
    }

    /// What a part of a type must have for the whole to have `predicate`.
    pub fn of_part(&self, predicate: &Predicate, part: &Ty) -> Result<Predicate> {
        let mut needed = predicate.about(part);
        if self.call_kind(predicate).is_some() {
            let is_mutable = self.shallow(&predicate.args[0]).con == Con::Ref(true);
            needed.of = self.items.known_trait(if is_mutable { "FnMut" } else { "Fn" })?;
        }
        Ok(needed)
    }

    pub fn call_kind(&self, predicate: &Predicate) -> Option<CallKind> {
        CallKind::named(self.items.known_trait_name(predicate.of)?)
    }

    fn closure(&self, body: BodyId, index: u32, ty: &Ty) -> ClosureFacts {
        if Some(body) == self.body {
            return self.closures[index as usize].clone();
        }
        self.bodies.known(body).map_or_else(ClosureFacts::default, |body| {
            let closure = &body.closures[index as usize];
            let field = |it: &Capture| body.instantiate(&it.field_type(), &ty.args()[2..]);
            ClosureFacts {
                kind: Some(closure.kind),
                fields: Some(closure.captures.iter().map(field).collect()),
            }
        })
    }

    pub fn is_sized(&self, ty: &Ty) -> bool {
        match self.shallow(ty) {
            Ty { con: Con::Slice | Con::Str, .. } => false,
            ty @ Ty { con: Con::Param(index), .. } => {
                let says_so = |it: &std::rc::Rc<Predicate>| {
                    it.args[0] == ty && self.items.known_trait_name(it.of) == Some("Sized")
                };
                self.unsized_params.get(index as usize) != Some(&true)
                    || self.assumed.iter().any(says_so)
            }
            _ => true,
        }
    }

    /// The parameters and result of a function, a closure or a pointer to one.
    pub fn callable(&mut self, ty: &Ty, pos: Pos) -> Result<Option<(Vec<Ty>, Ty)>> {
        let ty = self.shallow(ty);
        let (params, output) = match ty.con {
            Con::Closure(..) | Con::FunctionPointer => {
                return Ok(Some((
                    self.shallow(&ty.args()[0]).args().to_vec(),
                    ty.args()[1].clone(),
                )));
            }
            Con::Routine(id) => {
                self.types.signature(id).map(|it| (it.params.clone(), it.output.clone()))?
            }
            Con::Constructor(id, variant) => (
                self.types.fields(id)?[variant as usize].clone(),
                Ty::new(Con::Adt(id), Ty::params(ty.args().len())),
            ),
            _ => return Ok(None),
        };
        let params = params
            .iter()
            .map(|param| self.normalize(&param.substitute(ty.args()), pos))
            .collect::<Result<_>>()?;
        Ok(Some((params, self.normalize(&output.substitute(ty.args()), pos)?)))
    }
}
