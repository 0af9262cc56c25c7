//! Function pointers. One is a number, and a call through it is a switch over the functions of that signature to
//! which the kernel makes a pointer, with each inlined.

use std::collections::BTreeSet;

use super::place::Place;
use super::{Flow, Lowerer, Values};
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::ty::{Con, Ty};
use crate::rust::ir::{Binary, Value};

/// How often a kernel is lowered, while the functions in its switches make pointers to more.
const MAX_ATTEMPTS: usize = 32;

#[derive(Default)]
pub struct Pointers {
    /// The numbers of those that some code makes.
    made: BTreeSet<u32>,
    /// The types of those that it has called.
    called: Vec<Ty>,
    /// Whether one was first made after a call of its type, which a loop could bring it to.
    is_incomplete: bool,
}

impl Pointers {
    /// Runs `lower` until each switch has all its cases.
    pub fn settle<T>(mut lower: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        let mut pointers = Self::default();
        for _ in 0..MAX_ATTEMPTS {
            let lowered = lower(&mut pointers)?;
            if !pointers.is_incomplete {
                return Ok(lowered);
            }
            pointers = Self { made: pointers.made, ..Self::default() };
        }
        let why = format!(
            "this kernel's function pointers lead to further ones over {MAX_ATTEMPTS} times\nhelp: use an enum, and a `match` that calls each function"
        );
        Err(Error::new(Pos::NONE, why))
    }
}

impl Lowerer<'_> {
    /// A pointer of the type `pointer`, to a function or to a closure with no captures.
    pub(super) fn point_to(&mut self, function: Ty, pointer: &Ty) -> Value {
        let (mut all, entry) = (self.constants.functions.borrow_mut(), (function, pointer.clone()));
        let number = all.iter().position(|known| *known == entry).unwrap_or_else(|| {
            all.push(entry);
            all.len() - 1
        });
        self.pointers.is_incomplete |=
            self.pointers.made.insert(number as u32) && self.pointers.called.contains(pointer);
        Value::i32(number as u32)
    }

    /// Notes the pointers that a constant may hold.
    pub(super) fn adopt_pointers(&mut self, theirs: &Pointers) {
        for &number in &theirs.made {
            let (function, pointer) = self.constants.functions.borrow()[number as usize].clone();
            self.point_to(function, &pointer);
        }
    }

    pub(super) fn call_pointer(
        &mut self,
        ty: &Ty,
        place: Place,
        args: Vec<Values>,
    ) -> Flow<Values> {
        let pointer = self.read(place, ty)?[0];
        if pointer.bits().is_none() && !self.pointers.called.contains(ty) {
            self.pointers.called.push(ty.clone());
        }
        let all = self.constants.functions.borrow().clone();
        let may_be = |number: &u32| {
            all[*number as usize].1 == *ty
                && pointer.bits().is_none_or(|it| it == u64::from(*number))
        };
        let cases: Vec<u32> = self.pointers.made.iter().copied().filter(may_be).collect();
        let Some((&last, others)) = cases.split_last() else {
            return self
                .check(Value::FALSE, "a function pointer leads to no function", &[])
                .map(|()| Vec::new());
        };
        self.meet(&ty.args()[1], |this, exit| {
            for &number in others {
                let is_it = this.op2(Binary::Eq, pointer, Value::i32(number));
                this.when(is_it, |this| {
                    let values = this.call_case(&all[number as usize].0, args.clone())?;
                    this.leave(exit, values)
                })?;
            }
            this.call_case(&all[last as usize].0, args)
        })
    }

    fn call_case(&mut self, function: &Ty, args: Vec<Values>) -> Flow<Values> {
        let function = self.implementation(function)?;
        if self.frames.iter().any(|frame| frame.callee == function) {
            let name = match function.con {
                Con::Routine(id) => format!("`{}`", self.items.routine(id).ast.name),
                _ => "a closure".into(),
            };
            return self.fail(format!(
                "this pointer may lead to {name}, which is running here, and a kernel cannot recurse\n\
                 help: a pointer is taken to lead to any function of its type that the kernel points to, so call this one by name, or use an enum"
            ));
        }
        self.call_place(function, Place::Value(Vec::new()), args)
    }
}
