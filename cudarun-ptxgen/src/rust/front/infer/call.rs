//! Calls and closures.

use super::Checker;
use super::builtin::ClosureFacts;
use super::expr::Typed;
use super::solve::Answer;
use crate::rust::front::ast::{self, Expr, ExprKind};
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::tree::{CallKind, Closure, Term, TermKind};
use crate::rust::front::ty::{Con, Predicate, Ty};

/// What the bounds on a type ask of a closure.
#[derive(Default)]
struct Asked {
    kind: Option<CallKind>,
    params: Option<Ty>,
    output: Option<Ty>,
}

/// Whether each slice in it is behind a reference or a pointer.
fn is_well_formed(ty: &Ty) -> bool {
    match (ty.con, ty.args()) {
        (Con::Slice, _) => false,
        (Con::Ref(_) | Con::Pointer(_), [inner]) => inner.args().iter().all(is_well_formed),
        (_, args) => args.iter().all(is_well_formed),
    }
}

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        callee: &Expr,
        args: &[Expr],
        hint: Option<&Ty>,
        pos: Pos,
    ) -> Typed {
        let (mark, callee) = (callee.pos, self.expr(callee, None));
        let (callee, _) = self.autoderef(callee, |this, ty| match ty.con {
            Con::Ref(_) | Con::Adt(_) => false,
            Con::Param(_) | Con::Projection(..) | Con::Opaque(_) => this.may_have(ty, "FnOnce"),
            _ => true,
        })?;
        if let Con::Closure(body, index) = callee.ty.con
            && Some(body) == self.table.body
        {
            self.closure_calls.push((mark, index as usize));
        }
        let ((params, output), kind) = match self.table.callable(&callee.ty, pos)? {
            Some(signature) => (signature, None),
            None => {
                let (params, output) = (self.table.fresh_list(args.len()), self.table.fresh());
                let types = vec![callee.ty.clone(), Ty::new(Con::Tuple, params.clone())];
                let kind = self.best_call(&types)?;
                let once = Predicate::new(self.items.known_trait("FnOnce")?, types);
                self.table.want(once.giving(output.clone()), pos)?;
                ((params, output), Some(kind))
            }
        };
        let args = self.arguments(args, &params, &output, hint)?;
        let kind = match callee.kind {
            TermKind::Function => TermKind::Call(callee.ty, args, pos),
            _ => TermKind::CallValue(Box::new(callee), args, kind),
        };
        Ok((kind, self.table.shallow(&output)))
    }

    /// The way of calling that asks the least of the callee.
    fn best_call(&mut self, types: &[Ty]) -> Result<CallKind> {
        for (kind, name) in CallKind::ALL {
            let predicate = Predicate::new(self.items.known_trait(name)?, types.to_vec());
            if !matches!(self.table.select(&predicate), Answer::No) {
                return Ok(kind);
            }
        }
        Ok(CallKind::FnOnce)
    }

    pub(super) fn arguments(
        &mut self,
        args: &[Expr],
        params: &[Ty],
        output: &Ty,
        hint: Option<&Ty>,
    ) -> Result<Vec<Term>> {
        if args.len() != params.len() {
            return Err(Error::ill_typed(
                Pos::NONE,
                format!("it expected {} arguments", params.len()),
            ));
        }
        // What is wanted of the result tells what is wanted of the arguments, as in `Some(&array)`.
        let hints = hint
            .filter(|hint| !matches!(self.table.shallow(hint).con, Con::Var(_) | Con::Slice))
            .and_then(|hint| {
                self.table.trial(|table| {
                    table
                        .unify(output, hint)
                        .then(|| params.iter().map(|param| table.deep(param)).collect::<Vec<_>>())
                })
            })
            .filter(|hints| hints.iter().all(is_well_formed));
        let mut terms: Vec<Option<Term>> = args.iter().map(|_| None).collect();
        // Closures come last, as the other arguments tell their parameters' types.
        for closures in [false, true] {
            for (index, arg) in args
                .iter()
                .enumerate()
                .filter(|(_, arg)| matches!(arg.kind, ExprKind::Closure(_)) == closures)
            {
                // rustc passes no bare variable down, so its bounds tell a closure there nothing.
                let hint = hints.as_ref().map(|hints| &hints[index]);
                let wanted = hint.filter(|it| !self.table.is_unknown(it)).unwrap_or(&params[index]);
                let term = self.coerced(arg, wanted)?;
                terms[index] = Some(self.coerce(term, &params[index])?);
            }
        }
        Ok(terms.into_iter().flatten().collect())
    }

    fn asked_of(&mut self, hint: &Ty) -> Result<Asked> {
        self.table.settle()?;
        let (hint, mut asked) = (self.table.shallow(hint), Asked::default());
        if let (Con::FunctionPointer, [params, output]) = (hint.con, hint.args()) {
            return Ok(Asked {
                kind: None,
                params: Some(params.clone()),
                output: Some(output.clone()),
            });
        }
        let pending = self.table.pending.iter().map(|(bound, _)| bound);
        let own: Vec<_> =
            pending.filter(|it| self.table.shallow(&it.args[0]) == hint).cloned().collect();
        let implied = self.table.with_supertraits(&own)?;
        for bound in own.iter().chain(&implied) {
            let Some(kind) = self.table.call_kind(bound) else { continue };
            asked.kind = Some(asked.kind.map_or(kind, |known| known.min(kind)));
            asked.params.get_or_insert_with(|| bound.args[1].clone());
            asked.output =
                asked.output.or(bound.bindings.first().map(|(_, output)| output.clone()));
        }
        Ok(asked)
    }

    pub(super) fn closure(&mut self, closure: &ast::Closure, hint: Option<&Ty>) -> Typed {
        let types: Vec<_> = closure.params.iter().map(|(_, ty)| self.written(ty)).collect();
        let (tuple, output) = (Ty::new(Con::Tuple, types.clone()), self.written(&closure.output));
        let asked = hint.map(|hint| self.asked_of(hint)).transpose()?.unwrap_or_default();
        for (own, asked) in [(&tuple, asked.params), (&output, asked.output)] {
            if let Some(asked) = asked {
                let asked = self.table.normalize(&asked, closure.mark)?;
                self.table.expect_equal(own, &asked, Pos::NONE)?;
            }
        }

        let outer = (
            std::mem::replace(&mut self.output, output.clone()),
            std::mem::take(&mut self.targets),
            std::mem::take(&mut self.diverges),
        );
        let (visible, first_local) = (self.visible.len(), self.locals.len());
        let params = closure.params.iter().zip(&types);
        let params = params.map(|((pat, _), ty)| self.pattern(pat, ty)).collect();
        let value = self.coerced(&closure.body, &output);
        self.visible.truncate(visible);
        (self.output, self.targets, self.diverges) = outer;

        let (Some(body), index) = (self.table.body, self.closures.len() as u32) else {
            return Err(Error::ill_typed(Pos::NONE, "a closure is outside any body"));
        };
        // Its kind and its captures are worked out once all the types are known.
        let (kind, captures, is_move, mark) =
            (CallKind::Fn, Vec::new(), closure.is_move, closure.mark);
        self.closures.push(Closure {
            params,
            value: value?,
            is_move,
            has_debug_assertion: closure.has_debug_assertion,
            mark,
            first_local,
            kind,
            captures,
        });
        self.table.closures.push(ClosureFacts { kind: asked.kind, fields: None });
        let args = [&[tuple, output][..], &Ty::params(self.env.params.len())].concat();
        Ok((TermKind::Closure, Ty::new(Con::Closure(body, index), args)))
    }
}
