//! Traits: which impl or bound proves a predicate, and what that tells about its types.

use std::rc::Rc;

use super::Bodies;
use super::builtin::Builtin;
use super::table::{Range, Table};
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::evidence::Premise;
use crate::rust::front::ty::{Con, ImplId, Predicate, Ty};

/// Impls that need impls further down than this are taken to go on for ever.
const MAX_DEPTH: usize = 48;

/// How many of the latest proofs are looked at again. A chain of adapters needs a few for each.
const RECALLED: usize = 256;

pub enum Proof {
    /// The bounds that say so, which may each tell some of its associated types.
    Bounds(Vec<Rc<Predicate>>),
    Impl(ImplId),
    Builtin(Builtin),
}

pub enum Answer {
    Yes(Proof),
    Unsure,
    No,
}

impl Table<'_> {
    /// Evaluates constants, and gives variables to holes and to associated types, which become known as their
    /// impls do.
    pub fn normalize(&mut self, ty: &Ty, pos: Pos) -> Result<Ty> {
        if !ty.is_abbreviated() {
            return Ok(ty.clone());
        }
        let args =
            ty.args().iter().map(|arg| self.normalize(arg, pos)).collect::<Result<Vec<_>>>()?;
        match ty.con {
            Con::Hole => Ok(self.fresh()),
            Con::Unevaluated(key) => Ok(Con::Value(self.bodies.value(key)?).into()),
            Con::Projection(of, _) => {
                let result = self.fresh();
                let bindings = vec![(Ty::new(ty.con, args.clone()), result.clone())];
                // Those of a generic associated type follow its trait's.
                let args = args[..=self.items.trait_(of).ast.generics.params.len()].to_vec();
                self.want(Predicate { of, args, bindings }, pos).map(|()| result)
            }
            Con::Opaque(id) if self.viewer.is_none() && self.depth <= MAX_DEPTH => {
                let body = self.bodies.body(id).map_err(|error| error.or_at(pos))?;
                self.deeper(|table| table.normalize(&body.instantiate(&body.output, &args), pos))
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
        match self.choose(&predicate, true) {
            Answer::Yes(proof) => {
                let confirm = |table: &mut Self| {
                    table.deeper(|table| table.confirm(&predicate, &proof, pos).map(drop))
                };
                match proof {
                    Proof::Impl(_) if self.viewer.is_some() && !self.is_trying => {
                        self.guessing(&predicate, pos, confirm)
                    }
                    _ => confirm(self),
                }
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
        self.error(|| {
            let mut args = predicate.args.iter().map(|arg| self.types.show(&self.deep(arg)));
            let (ty, name) =
                (args.next().unwrap_or_default(), &self.items.trait_(predicate.of).ast.name);
            let args = args.map(|arg| format!("<{arg}>")).collect::<String>();
            Error::new(pos, format!(
                "a kernel knows no impl of `{name}{args}` for `{ty}`\nhelp: an impl of yours must be in the `#[kernels]` module, \
                 with no outside macro around it; the manual lists the standard ones"
            ))
        })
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
        self.choose(predicate, false)
    }

    /// The impl that has proved this before, and its arguments. An adapter's impl asks about the iterator
    /// under it several times, so without this a chain would take time exponential in its length.
    fn recall(&self, predicate: &Predicate) -> Option<(ImplId, &[Ty])> {
        let mut latest = self.proved.iter().rev().take(RECALLED);
        let (_, id, args) = latest
            .find(|(it, ..)| it.of == predicate.of && self.are_same(&it.args, &predicate.args))?;
        Some((*id, args))
    }

    /// If the caller `will_confirm` the answer, an impl that has no rival is not tried first.
    fn choose(&mut self, predicate: &Predicate, will_confirm: bool) -> Answer {
        if let Some((id, _)) = self.recall(predicate) {
            return Answer::Yes(Proof::Impl(id));
        }
        let subject = self.shallow(&predicate.args[0]);
        if self.depth > MAX_DEPTH {
            return Answer::No;
        }
        if self.range(&subject) == Some(Range::Any) {
            return Answer::Unsure;
        }
        let bounds = self.deeper(|table| table.bounds_for(predicate, &subject));
        if let Some(first) = bounds.first() {
            let whole =
                |it: &Predicate| it.args.iter().map(|arg| self.deep(arg)).collect::<Vec<_>>();
            let are_one = bounds[1..].iter().all(|it| whole(it) == whole(first));
            return if are_one { Answer::Yes(Proof::Bounds(bounds)) } else { Answer::Unsure };
        }
        let bare = Predicate::new(predicate.of, predicate.args.clone());
        let holds = |table: &mut Self, proof: &Proof| {
            table
                .deeper(|table| table.trial(|table| table.confirm(&bare, proof, Pos::NONE).is_ok()))
        };
        if let Some(proof) = self.builtin(predicate, &subject).map(Proof::Builtin) {
            return if holds(self, &proof) { Answer::Yes(proof) } else { Answer::No };
        }
        let could_apply = |id: &ImplId| {
            self.types.impl_env(*id).is_ok_and(|env| {
                let mut pairs = env.implements.iter().flat_map(|it| &it.args).zip(&bare.args);
                pairs.all(|(theirs, ours)| self.could_match(theirs, ours)) && self.sees(env.scope)
            })
        };
        let candidates: Vec<_> = self.items.impls_of(predicate.of).filter(could_apply).collect();
        let is_tried = !will_confirm || candidates.len() > 1;
        let mut found =
            candidates.into_iter().map(Proof::Impl).filter(|it| !is_tried || holds(self, it));
        match (found.next(), found.next()) {
            (None, _) => Answer::No,
            (Some(only), None) => Answer::Yes(only),
            _ => Answer::Unsure,
        }
    }

    /// A quick test that rules out most impls.
    pub fn could_match(&self, theirs: &Ty, ours: &Ty) -> bool {
        if matches!(theirs.con, Con::Param(_) | Con::Projection(..) | Con::Unevaluated(_)) {
            return true;
        }
        let ours = self.shallow(ours);
        match self.range(&ours) {
            Some(Range::Any) => true,
            Some(range) => self.class(theirs) == range,
            None => {
                let mut pairs = theirs.args().iter().zip(ours.args());
                theirs.con == ours.con && pairs.all(|(theirs, ours)| self.could_match(theirs, ours))
            }
        }
    }

    /// Wants what an impl's own declaration asks of its arguments.
    pub fn require_impl(&mut self, id: ImplId, args: &[Ty], pos: Pos) -> Result<bool> {
        let env = self.types.impl_env(id)?;
        let mut params = env.params.iter().zip(args);
        if params.any(|(it, arg)| !it.may_be_unsized && !self.is_sized(arg)) {
            return Ok(false);
        }
        if !env.outside_bounds.is_empty() {
            self.premises.push(Premise { of: id, args: args.to_vec(), pos });
        }
        env.predicates.iter().try_for_each(|needed| self.require(&needed.substitute(args), pos))?;
        Ok(true)
    }

    /// The generic arguments with which an impl proves a predicate.
    fn apply(&mut self, id: ImplId, predicate: &Predicate, pos: Pos) -> Option<Vec<Ty>> {
        if let Some((_, args)) = self.recall(predicate).filter(|(known, _)| *known == id) {
            return Some(args.to_vec());
        }
        let env = self.types.impl_env(id).ok()?;
        let args = self.fresh_list(env.params.len());
        let header = env.implements.iter().flat_map(|it| &it.args);
        let header = header.map(|arg| self.normalize(&arg.substitute(&args), pos).ok());
        let header = header.collect::<Option<Vec<_>>>()?;
        let holds =
            self.unify_all(&header, &predicate.args) && self.require_impl(id, &args, pos).ok()?;
        holds.then(|| {
            self.proved.push((
                Predicate::new(predicate.of, predicate.args.clone()),
                id,
                args.clone(),
            ));
            args
        })
    }

    /// Learns what a proof tells. For an impl it gives the generic arguments.
    pub fn confirm(&mut self, predicate: &Predicate, proof: &Proof, pos: Pos) -> Result<Vec<Ty>> {
        let (mut args, mut call_output) = (Vec::new(), None);
        let fits = match proof {
            Proof::Bounds(bounds) => self.unify_all(&bounds[0].args, &predicate.args),
            Proof::Builtin(Builtin::No) => false,
            Proof::Builtin(Builtin::IfParts(parts)) => {
                for part in parts {
                    self.require(&self.of_part(predicate, part)?, pos)?;
                }
                return Ok(args);
            }
            Proof::Builtin(Builtin::Callable) => {
                let (params, output) = self.callable(&predicate.args[0], pos)?.unzip();
                call_output = output;
                self.unify(&Ty::new(Con::Tuple, params.unwrap_or_default()), &predicate.args[1])
            }
            Proof::Impl(id) => {
                args =
                    self.apply(*id, predicate, pos).ok_or_else(|| self.unproved(predicate, pos))?;
                true
            }
        };
        if !fits {
            return Err(self.error(|| Error::ill_typed(pos, "a bound does not hold")));
        }
        for (projection, wanted) in &predicate.bindings {
            let Con::Projection(of, index) = projection.con else { continue };
            let own = projection.args().get(predicate.args.len()..).unwrap_or_default();
            let actual = match proof {
                _ if of != predicate.of => projection.clone(),
                Proof::Impl(id) => {
                    self.types.impl_type(*id, of, index)?.substitute(&[&args, own].concat())
                }
                Proof::Builtin(_) => call_output.clone().unwrap_or(Ty::UNIT),
                Proof::Bounds(bounds) => {
                    let mut bindings = bounds.iter().flat_map(|it| &it.bindings);
                    let Some((_, value)) =
                        bindings.find(|(it, _)| it.con == projection.con && own.is_empty())
                    else {
                        // Nothing more is known of it, so it stands for itself, as a parameter does.
                        let itself = Ty::new(projection.con, [&predicate.args, own].concat());
                        self.expect_equal(&self.deep(&itself), wanted, pos)?;
                        continue;
                    };
                    value.clone()
                }
            };
            let actual = self.normalize(&actual, pos)?;
            self.expect_equal(&actual, wanted, pos)?;
        }
        Ok(args)
    }

    pub fn expect_equal(&mut self, found: &Ty, expected: &Ty, pos: Pos) -> Result<()> {
        if self.unify(found, expected) {
            return Ok(());
        }
        Err(self.error(|| {
            let is_function = |ty| self.shallow(ty).con.is_function();
            if is_function(found) && is_function(expected) {
                let message = "a kernel cannot tell that these two functions become pointers\nhelp: write the pointer's type, as in `f as fn(f32) -> f32`";
                return Error::new(pos, message);
            }
            let [found, expected] = [found, expected].map(|ty| self.types.show(&self.deep(ty)));
            Error::ill_typed(pos, format!("it expected `{expected}`, and found `{found}`"))
        }))
    }
}

/// Questions about types that have no parameters, for lowering. Each answer comes with its premises.
impl Bodies {
    /// The type with its associated types, constants and `impl Trait`s worked out.
    pub fn concrete(&self, ty: &Ty, pos: Pos) -> Result<(Ty, Vec<Premise>)> {
        let mut table = Table::new(self, None, None);
        let ty = table.normalize(ty, pos)?;
        table.settle()?;
        match table.pending.first() {
            Some((predicate, _)) => Err(table.unproved(predicate, pos)),
            None => Ok((table.deep(&ty), table.premises())),
        }
    }

    /// The impl for a predicate and its generic arguments, or `None` if the trait is built in.
    #[expect(clippy::type_complexity)]
    pub fn implementation(
        &self,
        predicate: &Predicate,
        pos: Pos,
    ) -> Result<(Option<(ImplId, Vec<Ty>)>, Vec<Premise>)> {
        let mut table = Table::new(self, None, None);
        let Answer::Yes(proof) = table.select(predicate) else {
            return Err(table.unproved(predicate, pos));
        };
        let args = table.confirm(predicate, &proof, pos)?;
        table.settle()?;
        let args = args.iter().map(|arg| table.deep(arg)).collect();
        Ok((if let Proof::Impl(id) = proof { Some((id, args)) } else { None }, table.premises()))
    }
}
