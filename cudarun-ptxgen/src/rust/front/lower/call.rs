//! Inlining: of functions, of traits' methods and of closures.

use std::rc::Rc;

use super::drop::Holds;
use super::{Flow, Frame, Lowerer, Values};
use crate::rust::front::ast::Operator;
use crate::rust::front::error::{Error, Pos};
use crate::rust::front::evidence::Premise;
use crate::rust::front::names::Owner;
use crate::rust::front::tree::{Body, Pattern, Term};
use crate::rust::front::ty::{Con, Predicate, RoutineId, Ty};

const MAX_INSTANCES_NESTED: usize = 8;

impl Lowerer<'_> {
    pub(super) fn call_term(&mut self, callee: &Ty, args: &[Term], pos: Pos) -> Flow<Values> {
        let (callee, args) = (self.ty(callee)?, self.values(args)?);
        self.pos = pos.or(self.pos);
        self.call(&callee, args)
    }

    pub(super) fn call_operator(
        &mut self,
        op: Operator,
        assigns: bool,
        types: Vec<Ty>,
        args: Vec<Values>,
    ) -> Flow<Values> {
        let (of, method) = op.overload(assigns);
        self.call_method(&of, &method, types, args)
    }

    /// A method of one of the library's traits.
    pub(super) fn call_method(
        &mut self,
        of: &str,
        method: &str,
        types: Vec<Ty>,
        args: Vec<Values>,
    ) -> Flow<Values> {
        self.call(&Ty::new(Con::Routine(self.items.known_method(of, method)?), types), args)
    }

    /// For a trait's member, the impl's, unless that keeps the default or the trait is built in.
    pub(super) fn implementation(&mut self, member: &Ty) -> Flow<Ty> {
        let Con::Routine(id) = member.con else { return Ok(member.clone()) };
        let it = self.items.routine(id);
        let Owner::Trait(of) = it.owner else { return Ok(member.clone()) };
        if let Some(known) = self.resolved.get(member) {
            return Ok(known.clone());
        }
        let (outer, own) = member.args().split_at(self.types.signature(id)?.inherited);
        let (chosen, premises) =
            self.bodies.implementation(&Predicate::new(of, outer.to_vec()), self.pos)?;
        self.reliance.premises.extend(premises);
        let mut found = member.clone();
        if let Some((chosen, args)) = chosen {
            let chosen = self.items.impl_(chosen);
            match (chosen.member(&it.ast.name), &chosen.ast.unknown_macro) {
                (Some(id), _) => found = Ty::new(Con::Routine(id), [&args, own].concat()),
                (None, None) => {}
                (None, Some(name)) => {
                    return self.fail(format!(
                        "a kernel cannot tell whether `{name}!` defines `{}`\nhelp: write the impl out",
                        it.ast.name
                    ));
                }
            }
        }
        self.resolved.insert(member.clone(), found.clone());
        Ok(found)
    }

    /// The body of an instance. What it takes for granted is noted.
    fn body(&mut self, id: RoutineId, args: &[Ty]) -> Flow<Rc<Body>> {
        let body = self.bodies.body(id).map_err(|errors| self.bodies.errors_from(id, errors))?;
        if self.items.routine(id).ast.pos != Pos::NONE && !self.reliance.routines.contains(&id) {
            self.reliance.routines.push(id);
        }
        for premise in &body.evidence.premises {
            let own = premise.args.iter().map(|arg| self.concrete(body.instantiate(arg, args)));
            let premise = Premise {
                args: own.collect::<Flow<_>>()?,
                pos: premise.pos.or(self.pos),
                ..*premise
            };
            self.reliance.premises.push(premise);
        }
        Ok(body)
    }

    pub(super) fn call(&mut self, callee: &Ty, mut args: Vec<Values>) -> Flow<Values> {
        let callee = self.implementation(callee)?;
        let id = match callee.con {
            Con::Routine(id) => id,
            Con::Constructor(id, variant) => {
                return self.assemble(
                    &Ty::new(Con::Adt(id), callee.args().to_vec()),
                    variant,
                    args.into_iter().enumerate().collect(),
                );
            }
            _ => return Err(Error::ill_typed(self.pos, "this is no function").into()),
        };
        let it = self.items.routine(id);
        if self.items.is_in(it.scope, "intrinsics") {
            return self.intrinsic(&it.ast.name, callee.args(), args);
        }
        if &*it.ast.name == "clone" && id == self.items.known_method("Clone", "clone")? {
            return self.clone_callable(&callee.args()[0], args.remove(0));
        }
        // A function may meet itself with other generic arguments, but not for ever.
        let again = self
            .frames
            .iter()
            .filter(|frame| frame.callee.con == callee.con && it.ast.pos != Pos::NONE)
            .count();
        if again >= MAX_INSTANCES_NESTED || self.frames.iter().any(|frame| frame.callee == callee) {
            return self.fail(format!(
                "`{}` calls itself, and a kernel cannot recurse\nhelp: write a loop, with an array as its stack if it needs one", it.ast.name
            ));
        }
        let body = self.body(id, callee.args())?;
        let (is_library, is_exact) = (
            it.ast.pos == Pos::NONE,
            self.frames.last().is_some_and(|it| it.is_exact)
                || ["math", "random"].iter().any(|module| self.items.is_in(it.scope, module)),
        );
        let generics = callee.args().to_vec();
        let output = self.concrete(body.instantiate(&body.output, &generics))?;
        self.enter((callee, generics, &body), (is_library, is_exact), &output, |this| {
            this.run(&body.params, args, &body.value)
        })
    }

    pub(super) fn enter(
        &mut self,
        (callee, args, body): (Ty, Vec<Ty>, &Rc<Body>),
        (is_library, is_exact): (bool, bool),
        output: &Ty,
        run: impl FnOnce(&mut Self) -> Flow<Values>,
    ) -> Flow<Values> {
        self.meet(output, |this, exit| {
            let (body, locals, exit) = (body.clone(), vec![None; body.locals.len()], exit.clone());
            this.frames.push(Frame {
                callee,
                body,
                args,
                locals,
                flags: Default::default(),
                targets: Vec::new(),
                exit,
                is_library,
                is_exact,
            });
            let outcome = run(this);
            this.frames.pop();
            outcome
        })
    }

    pub(super) fn run(
        &mut self,
        params: &[Pattern],
        args: Vec<Values>,
        value: &Term,
    ) -> Flow<Values> {
        self.scoped(Holds::Variables, None, |this| {
            params
                .iter()
                .zip(args)
                .try_for_each(|(param, values)| this.bind_value(param, values))?;
            this.enclosed(value)
        })
    }
}
