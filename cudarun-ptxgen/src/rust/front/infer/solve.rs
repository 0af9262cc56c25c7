//! Traits: which impl or bound proves a predicate, and what that tells about its types.

use super::table::{Range, Table};
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::names::{Program, ROOT};
use crate::rust::front::ty::{Con, ImplId, Predicate, Ty};

/// Impls that need impls further down than this are taken to go on for ever.
const MAX_DEPTH: usize = 48;

#[derive(Clone, Copy)]
pub enum Proof {
    Assumed(usize),
    Impl(ImplId),
    /// The compiler's own knowledge.
    Builtin,
}

pub enum Answer {
    Yes(Proof),
    Unsure,
    No,
}

impl Table<'_> {
    /// Takes on a function's bounds, with their supertraits and the bounds of their associated types.
    pub fn assume(&mut self, predicates: &[Predicate]) -> Result<()> {
        let mut waiting: Vec<_> = predicates.iter().rev().map(|it| (it.clone(), 0)).collect();
        while let Some((predicate, depth)) = waiting.pop() {
            if let Some(same) = self
                .assumed
                .iter_mut()
                .find(|it| it.of == predicate.of && it.args == predicate.args)
            {
                same.bindings.extend(predicate.bindings);
                continue;
            }
            for implied in &self.program.trait_env(predicate.of)?.predicates[1..] {
                // An associated type's bounds can lead on without end.
                let depth = depth + usize::from(implied.args[0].con != Con::Param(0));
                if depth <= 2 && self.assumed.len() < 1024 {
                    waiting.push((implied.substitute(&predicate.args), depth));
                }
            }
            self.assumed.push(predicate);
        }
        let bindings: Vec<_> = self.assumed.iter().flat_map(|it| it.bindings.clone()).collect();
        for predicate in &mut self.assumed {
            predicate.args.iter_mut().for_each(|arg| *arg = rewritten(arg, &bindings, 0));
        }
        Ok(())
    }

    /// Gives variables to holes and to associated types, which become known as their impls do.
    pub fn normalize(&mut self, ty: &Ty, pos: Pos) -> Result<Ty> {
        if !ty.is_abbreviated() {
            return Ok(ty.clone());
        }
        let args =
            ty.args().iter().map(|arg| self.normalize(arg, pos)).collect::<Result<Vec<_>>>()?;
        match ty.con {
            Con::Hole => Ok(self.fresh()),
            Con::Projection(of, _) => {
                let result = self.fresh();
                let bindings = vec![(Ty::new(ty.con, args.clone()), result.clone())];
                self.want(Predicate { of, args, bindings }, pos).map(|()| result)
            }
            Con::Opaque(id) => {
                let body = super::body(self.program, &Ty::new(Con::Routine(id), args.clone()))
                    .map_err(|error| error.or_at(pos))?;
                self.normalize(&body.instantiate(&body.output, &args), pos)
            }
            con => Ok(Ty::new(con, args)),
        }
    }

    /// Wants a predicate as it was declared.
    pub fn require(&mut self, predicate: &Predicate, pos: Pos) -> Result<()> {
        let mut normal = predicate.clone();
        for ty in normal.args.iter_mut().chain(normal.bindings.iter_mut().map(|(_, value)| value)) {
            *ty = self.normalize(ty, pos)?;
        }
        self.want(normal, pos)
    }

    /// Proves it now, or once more is known.
    pub fn want(&mut self, predicate: Predicate, pos: Pos) -> Result<()> {
        match self.select(&predicate) {
            Answer::Yes(proof) => {
                self.deeper(|table| table.confirm(&predicate, proof, pos).map(drop))
            }
            Answer::Unsure => {
                self.pending.push((predicate, pos));
                Ok(())
            }
            Answer::No => Err(self.unproved(&predicate, pos)),
        }
    }

    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    pub fn unproved(&self, predicate: &Predicate, pos: Pos) -> Error {
        let mut args = predicate.args.iter().map(|arg| self.program.show(&self.deep(arg)));
        let (ty, name) = (
            args.next().unwrap_or_default(),
            self.program.traits.get(predicate.of.0).ast.name.clone(),
        );
        let args = args.map(|arg| format!("<{arg}>")).collect::<String>();
        Error::new(
            pos,
            format!(
                "a kernel knows no impl of `{name}{args}` for `{ty}`\nhelp: an impl of yours must be in the `#[kernels]` module, \
             with no macro around it; the manual lists the standard ones"
            ),
        )
    }

    /// Retries what is pending until nothing more is learnt.
    pub fn settle(&mut self) -> Result<()> {
        while !self.pending.is_empty() {
            let before = self.progress();
            for (predicate, pos) in std::mem::take(&mut self.pending) {
                self.want(predicate, pos)?;
            }
            if self.progress() == before {
                break;
            }
        }
        Ok(())
    }

    pub fn select(&mut self, predicate: &Predicate) -> Answer {
        let subject = self.shallow(&predicate.args[0]);
        if self.depth > MAX_DEPTH {
            return Answer::No;
        }
        if self.range(&subject) == Some(Range::Any) {
            return Answer::Unsure;
        }
        let mut found = Vec::new();
        for index in 0..self.assumed.len() {
            if self.assumed[index].of == predicate.of
                && self.trial(|table| {
                    table.unify_all(&table.assumed[index].args.clone(), &predicate.args)
                })
            {
                found.push(Proof::Assumed(index));
            }
        }
        if found.is_empty() {
            if let Some(holds) = self.builtin(predicate, &subject) {
                return if holds { Answer::Yes(Proof::Builtin) } else { Answer::No };
            }
            let bare = Predicate::new(predicate.of, predicate.args.clone());
            for id in self.program.impls_of(predicate.of) {
                let Ok(env) = self.program.impl_env(id) else { continue };
                let is_near = env
                    .implements
                    .iter()
                    .flat_map(|it| &it.args)
                    .zip(&bare.args)
                    .all(|(theirs, ours)| self.could_match(theirs, ours));
                if is_near
                    && self.deeper(|table| {
                        table
                            .trial(|table| table.confirm(&bare, Proof::Impl(id), Pos::NONE).is_ok())
                    })
                {
                    found.push(Proof::Impl(id));
                }
            }
        }
        match found[..] {
            [] => Answer::No,
            [only] => Answer::Yes(only),
            _ => Answer::Unsure,
        }
    }

    /// A quick test that rules out most impls.
    pub fn could_match(&self, theirs: &Ty, ours: &Ty) -> bool {
        let ours = self.shallow(ours);
        match (theirs.con, self.range(&ours)) {
            (Con::Param(_) | Con::Projection(..), _) | (_, Some(Range::Any)) => true,
            (_, Some(range)) => self.class(theirs) == range,
            (con, None) => con == ours.con,
        }
    }

    /// `None` if impls decide.
    fn builtin(&self, predicate: &Predicate, subject: &Ty) -> Option<bool> {
        let it = self.program.traits.get(predicate.of.0);
        Some(match &*it.ast.name {
            _ if it.scope != ROOT => return None,
            "Integer" => self.class(subject) == Range::Int,
            "Real" => self.class(subject) == Range::Float,
            "Numeric" => self.class(subject) != Range::Any,
            "Bitwise" => self.is_scalar(subject) && self.class(subject) != Range::Float,
            "Scalar" => self.is_scalar(subject),
            "DeviceCopy" => !matches!(subject.con, Con::Ref(_) | Con::Slice),
            "Copy" if !matches!(subject.con, Con::Adt(_)) => !matches!(
                subject.con,
                Con::Ref(true) | Con::Slice | Con::Param(_) | Con::Projection(..)
            ),
            "Call" if subject.con != Con::Ref(true) && subject.con != Con::Ref(false) => {
                matches!(subject.con, Con::Closure(..) | Con::Routine(_) | Con::Constructor(..))
            }
            _ => return None,
        })
    }

    /// Learns what a proof tells. For an impl it gives the generic arguments.
    pub fn confirm(&mut self, predicate: &Predicate, proof: Proof, pos: Pos) -> Result<Vec<Ty>> {
        let (mut args, mut call_output) = (Vec::new(), None);
        let fits = match proof {
            Proof::Assumed(index) => {
                self.unify_all(&self.assumed[index].args.clone(), &predicate.args)
            }
            Proof::Builtin => {
                match self.callable(&predicate.args[0], pos)?.filter(|_| predicate.args.len() == 2)
                {
                    Some((params, output)) => {
                        call_output = Some(output);
                        self.unify(&Ty::new(Con::Tuple, params), &predicate.args[1])
                    }
                    None => true,
                }
            }
            Proof::Impl(id) => {
                let env = self.program.impl_env(id)?;
                args = self.fresh_list(env.params.len());
                let header = env
                    .implements
                    .iter()
                    .flat_map(|it| &it.args)
                    .map(|arg| self.normalize(&arg.substitute(&args), pos));
                let header = header.collect::<Result<Vec<_>>>()?;
                let fits = self.unify_all(&header, &predicate.args);
                if fits {
                    env.predicates
                        .iter()
                        .try_for_each(|needed| self.require(&needed.substitute(&args), pos))?;
                }
                fits
            }
        };
        if !fits {
            return Err(Error::new(
                pos,
                "cudarun cannot work out the types here: a bound does not hold",
            ));
        }
        for (projection, wanted) in &predicate.bindings {
            let Con::Projection(of, index) = projection.con else { continue };
            let actual = match proof {
                _ if of != predicate.of => projection.clone(),
                Proof::Impl(id) => self.program.impl_type(id, of, index)?.substitute(&args),
                Proof::Builtin => call_output.clone().unwrap_or(Ty::UNIT),
                Proof::Assumed(at) => match self.assumed_binding(at, projection.con) {
                    Some(value) => value,
                    None => {
                        // Nothing more is known of it, so it stands for itself, as a parameter does.
                        self.expect_equal(
                            &Ty::new(projection.con, self.assumed[at].args.clone()),
                            wanted,
                            pos,
                        )?;
                        continue;
                    }
                },
            };
            let actual = self.normalize(&actual, pos)?;
            self.expect_equal(&actual, wanted, pos)?;
        }
        Ok(args)
    }

    fn assumed_binding(&self, at: usize, con: Con) -> Option<Ty> {
        let mut bindings = self.assumed.iter().flat_map(|it| &it.bindings);
        let own = self.assumed[at].bindings.iter().find(|(projection, _)| projection.con == con);
        own.or_else(|| bindings.find(|(it, _)| it.con == con && it.args() == self.assumed[at].args))
            .map(|(_, value)| value.clone())
    }

    pub fn expect_equal(&mut self, found: &Ty, expected: &Ty, pos: Pos) -> Result<()> {
        if self.unify(found, expected) {
            return Ok(());
        }
        let is_function = |ty| matches!(self.shallow(ty).con, Con::Routine(_) | Con::Closure(..));
        if is_function(found) && is_function(expected) {
            let message = "a kernel has no function pointers, so it cannot choose between two functions\nhelp: choose between their calls";
            return Err(Error::new(pos, message));
        }
        let [found, expected] = [found, expected].map(|ty| self.program.show(&self.deep(ty)));
        Err(Error::ill_typed(pos, format!("it expected `{expected}`, and found `{found}`")))
    }

    /// The parameters and result of a function or a closure.
    pub fn callable(&mut self, ty: &Ty, pos: Pos) -> Result<Option<(Vec<Ty>, Ty)>> {
        let ty = self.shallow(ty);
        let (params, output) = match ty.con {
            Con::Closure(..) => {
                return Ok(Some((
                    self.shallow(&ty.args()[0]).args().to_vec(),
                    ty.args()[1].clone(),
                )));
            }
            Con::Routine(id) => {
                self.program.signature(id).map(|it| (it.params.clone(), it.output.clone()))?
            }
            Con::Constructor(id, variant) => (
                self.program.fields(id)?[variant as usize].clone(),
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

fn rewritten(ty: &Ty, bindings: &[(Ty, Ty)], depth: usize) -> Ty {
    let ty = ty.map(&mut |arg| rewritten(arg, bindings, depth));
    match bindings.iter().find(|(projection, _)| *projection == ty) {
        Some((_, value)) if depth < 4 => rewritten(value, bindings, depth + 1),
        _ => ty,
    }
}

/// A type with no parameters, with its associated types worked out.
pub fn concrete(program: &Program, ty: &Ty) -> Result<Ty> {
    let mut table = Table::new(program);
    let ty = table.normalize(ty, Pos::NONE)?;
    table.settle()?;
    match table.pending.first() {
        Some((predicate, _)) => Err(table.unproved(predicate, Pos::NONE)),
        None => Ok(table.deep(&ty)),
    }
}

/// The impl for a predicate with no parameters, and its generic arguments.
pub fn implementation(program: &Program, predicate: &Predicate) -> Result<(ImplId, Vec<Ty>)> {
    let mut table = Table::new(program);
    let Answer::Yes(Proof::Impl(id)) = table.select(predicate) else {
        return Err(table.unproved(predicate, Pos::NONE));
    };
    let args = table.confirm(predicate, Proof::Impl(id), Pos::NONE)?;
    table.settle()?;
    Ok((id, args.iter().map(|arg| table.deep(arg)).collect()))
}
