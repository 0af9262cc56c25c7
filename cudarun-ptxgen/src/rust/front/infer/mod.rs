//! The fourth stage: type inference, as rustc does it, from a function's syntax to its typed body.
//!
//! It need not refuse what rustc refuses. A function is inferred once, with its generics opaque, because that
//! decides which method a name means.

mod autoderef;
mod bounds;
mod builtin;
mod call;
mod captures;
mod closure_evidence;
mod coerce;
mod control;
mod expr;
mod guess;
mod method;
mod operator;
mod outside;
mod path;
mod pattern;
mod probe;
mod solve;
mod table;

use std::cell::RefCell;
use std::rc::Rc;

pub use outside::TypeHints;
use table::Table;

use super::ast::{self, Name, Space};
use super::error::{Error, Pos, Result};
use super::evidence::{Evidence, Finding};
use super::memo::Memo;
use super::names::Items;
use super::tree::{Body, Closure, Local, LocalId, Pattern, TargetId, Term};
use super::ty::{BodyId, Con, RoutineId, ScopeId, Ty};
use super::types::{Anonymous, Env, Types};

/// That of an array's length or a const argument, whose closures can never be called.
const ANONYMOUS: BodyId = BodyId(u32::MAX);

/// Runs a constant's body. Types depend on constants, so the next stage lends this to inference.
pub trait Evaluate {
    fn evaluate(&self, bodies: &Bodies, body: &Rc<Body>, args: &[Ty], pos: Pos) -> Result<u64>;
}

pub struct Bodies {
    pub types: Types,
    /// By the roots of their units.
    pub type_hints: Vec<(ScopeId, TypeHints)>,
    evaluator: Rc<dyn Evaluate>,
    bodies: Memo<RoutineId, Rc<Body>>,
    /// The functions and constants that each body names, even one that has errors.
    callees: RefCell<Vec<(RoutineId, RoutineId)>>,
    values: Memo<usize, u64>,
    /// The user's anonymous constants that have a value.
    evaluated: RefCell<Vec<(Rc<Anonymous>, u64)>>,
}

struct Checker<'a> {
    items: &'a Items,
    types: &'a Types,
    table: Table<'a>,
    env: Env,
    /// Whether it is the library's code, or a derive's.
    is_library: bool,
    /// Whether it goes by the hints at the types of constants from outside.
    takes_hints: bool,
    /// The names in patterns that would make later arms pointless if they were variables.
    comparisons: Vec<Pos>,
    locals: Vec<Local>,
    /// The variables in scope, innermost last.
    visible: Vec<LocalId>,
    targets: Vec<Target>,
    target_count: usize,
    output: Ty,
    /// Whether the code being checked is never reached.
    diverges: bool,
    closures: Vec<Closure>,
    /// Where each of them is called, other than through a bound.
    closure_calls: Vec<(Pos, usize)>,
    literals: Vec<(Pos, Ty)>,
    /// Those in patterns, where no witness can go.
    pattern_literals: Vec<(Pos, Ty)>,
    /// Each cast's source and target, which are compared last.
    casts: Vec<(Ty, Ty)>,
    /// The traits' members that were chosen, each with the type that might have its own.
    extensions: Vec<probe::Extension>,
    callees: Vec<RoutineId>,
    evidence: Evidence,
    errors: Error,
}

/// What a `break` can leave.
struct Target {
    id: TargetId,
    label: ast::Label,
    is_loop: bool,
    ty: Ty,
    is_left: bool,
}

impl Bodies {
    pub fn new(types: Types, evaluator: Rc<dyn Evaluate>) -> Self {
        Self {
            types,
            type_hints: Vec::new(),
            evaluator,
            bodies: Memo::default(),
            callees: RefCell::default(),
            values: Memo::default(),
            evaluated: RefCell::default(),
        }
    }

    /// The bodies of `items`, which have the same library.
    pub fn fork(&self, items: Rc<Items>, evaluator: Rc<dyn Evaluate>) -> Self {
        Self { bodies: self.bodies.fork(), ..Self::new(self.types.fork(items), evaluator) }
    }

    /// The body that a closure is in, once that is inferred.
    pub fn known(&self, id: BodyId) -> Option<Rc<Body>> {
        self.bodies.known(&RoutineId(id.0))
    }

    /// The typed body of a function or a constant.
    pub fn body(&self, id: RoutineId) -> Result<Rc<Body>> {
        let (items, work) = (&self.types.items, || self.types.settled(|| self.check(id, true)));
        let it = items.routine(id);
        self.bodies.get(id, (items.is_library(it.scope), it.ast.pos), work)
    }

    /// The errors of a body that has some, and those of all the user's code that it names.
    pub fn errors_from(&self, start: RoutineId, mut errors: Error) -> Error {
        let (mut found, mut next) = (vec![start], 0);
        while let Some(&caller) = found.get(next) {
            next += 1;
            let callees = self.callees.borrow().clone();
            for (_, callee) in callees.into_iter().filter(|(known, _)| *known == caller) {
                if !found.contains(&callee) {
                    found.push(callee);
                    errors.extend(self.body(callee).err().unwrap_or_default());
                }
            }
        }
        errors
    }

    /// The value of a `Con::Unevaluated`.
    pub fn value(&self, key: usize) -> Result<u64> {
        let it = self.types.anonymous(key)?;
        self.values.get(key, (false, it.expr.pos), || {
            let value = self.evaluate(&it, &[])?;
            if it.expr.pos != Pos::NONE {
                self.evaluated.borrow_mut().push((it.clone(), value));
            }
            Ok(value)
        })
    }

    /// `args` are for the generic parameters around it.
    pub fn evaluate(&self, it: &Anonymous, args: &[Ty]) -> Result<u64> {
        let body = self.types.settled(|| {
            let mut checker = Checker::new(self, ANONYMOUS, &it.env);
            checker.output = it.ty.clone();
            let value = checker.coerced(&it.expr, &it.ty);
            checker.finish(Vec::new(), value).map(Rc::new)
        })?;
        self.evaluator.evaluate(self, &body, args, it.expr.pos)
    }

    pub fn evaluated(&self) -> Vec<(Rc<Anonymous>, u64)> {
        self.evaluated.borrow().clone()
    }

    fn check(&self, routine: RoutineId, takes_hints: bool) -> Result<Rc<Body>> {
        let (mut checker, params, value) = self.infer(routine, false, takes_hints)?;
        self.callees.borrow_mut().extend(checker.callees.iter().map(|&callee| (routine, callee)));
        if value.is_ok() && checker.errors.problems().is_empty() && checker.may_follow_guess()? {
            // Its own errors are those that rustc would give if there were a second impl.
            let (mut wary, ..) = self.infer(routine, true, takes_hints)?;
            let _ = wary.table.settle();
            wary.check_pattern_literals()?;
        }
        // A hint may be for another constant of the same name.
        let has_hints = checker.evidence.outside.iter().any(|it| !it.is_guessed);
        checker.finish(params, value).map(Rc::new).or_else(|error| match has_hints {
            true => self.check(routine, false).map_err(|_| error),
            false => Err(error),
        })
    }

    fn infer(
        &self,
        routine: RoutineId,
        withholds_guesses: bool,
        takes_hints: bool,
    ) -> Result<(Checker<'_>, Vec<Pattern>, Result<Term>)> {
        let (it, signature) = (self.types.items.routine(routine), self.types.signature(routine)?);
        let ast::Body::Present(expr) = &it.ast.body else {
            return Err(Error::new(
                Pos::NONE,
                format!(
                    "a kernel cannot find the body of `{}`\nhelp: write it in the `#[kernels]` module, with no outside macro around it",
                    it.ast.name
                ),
            ));
        };
        let mut checker = Checker::new(self, BodyId(routine.0), &signature.env);
        // A derived impl is in the user's scope, but has no position.
        checker.is_library |= it.ast.pos == Pos::NONE;
        (checker.table.withholds_guesses, checker.takes_hints) = (withholds_guesses, takes_hints);
        checker.table.assume(&signature.env)?;
        checker.output = match signature.output.con {
            Con::Opaque(_) => checker.table.fresh(),
            _ => checker.adopt(&signature.output, it.ast.pos)?,
        };
        for promise in &signature.promises {
            let promise = promise.about(&checker.output);
            checker.table.require(&promise, it.ast.pos)?;
        }
        let params = it.ast.params.iter().zip(&signature.params).map(|((pat, _), ty)| {
            let ty = checker.adopt(ty, pat.pos)?;
            Ok(checker.pattern(pat, &ty))
        });
        let params = params.collect::<Result<_>>()?;
        let value = checker.coerced(expr, &checker.output.clone());
        Ok((checker, params, value))
    }
}

impl<'a> Checker<'a> {
    fn new(bodies: &'a Bodies, id: BodyId, env: &Env) -> Self {
        let (types, items) = (&bodies.types, &*bodies.types.items);
        // A used module's bodies must mean here what they meant where rustc confirmed them.
        let viewer = Some(env.scope);
        Self {
            items,
            types,
            table: Table::new(bodies, Some(id), viewer),
            env: env.clone(),
            is_library: items.is_library(env.scope),
            takes_hints: false,
            comparisons: Vec::new(),
            locals: Vec::new(),
            visible: Vec::new(),
            targets: Vec::new(),
            target_count: 0,
            output: Ty::UNIT,
            diverges: false,
            closures: Vec::new(),
            closure_calls: Vec::new(),
            literals: Vec::new(),
            pattern_literals: Vec::new(),
            casts: Vec::new(),
            extensions: Vec::new(),
            callees: Vec::new(),
            evidence: Evidence::default(),
            errors: Error::default(),
        }
    }

    /// A type from this function's own declaration or text, ready for inference.
    fn adopt(&mut self, ty: &Ty, pos: Pos) -> Result<Ty> {
        self.table.normalize(ty, pos)
    }

    fn written(&mut self, ty: &ast::Type) -> Ty {
        let found = self.types.ty(&self.env, ty).and_then(|found| self.adopt(&found, ty.pos));
        found.unwrap_or_else(|error| self.recover(error, ty.pos))
    }

    /// Keeps an error, and gives an unknown type to go on with, so that one build shows all the errors.
    fn recover(&mut self, error: Error, pos: Pos) -> Ty {
        self.errors.extend(error.or_at(pos));
        self.table.fresh()
    }

    /// With all that can be known of its outermost constructor.
    fn structure(&mut self, ty: &Ty) -> Result<Ty> {
        if matches!(self.table.shallow(ty).con, Con::Var(_)) {
            self.table.settle()?;
        }
        Ok(self.table.shallow(ty))
    }

    fn show(&self, ty: &Ty) -> String {
        match self.table.class(ty) {
            table::Range::Int if self.table.shallow(ty).prim().is_none() => "{integer}".into(),
            table::Range::Float if self.table.shallow(ty).prim().is_none() => "{float}".into(),
            _ => self.types.show(&self.table.deep(ty)),
        }
    }

    /// An error about `ty`. If some of that is unknown, an earlier error may be the only cause.
    fn error_about(&self, ty: &Ty, pos: Pos, message: String) -> Error {
        let is_open = self.table.deep(ty).has(&|con| matches!(con, Con::Var(_)));
        if is_open { Error::following(pos, message) } else { Error::new(pos, message) }
    }

    /// The variable that a name means, unless an item of a block since its binding hides it.
    fn find_local(&self, name: &Name, pos: Pos) -> Option<LocalId> {
        let local = *self.visible.iter().rfind(|&&local| self.locals[local].name == *name)?;
        let mut blocks =
            self.items.lexical(self.env.scope).take_while(|&id| id != self.locals[local].scope);
        let hides = |id| self.types.ask(pos, |it| it.in_block(id, name, Space::Values).is_some());
        (name.starts_with('#') || &**name == "self" || !blocks.any(hides)).then_some(local)
    }

    fn find(&mut self, mark: Pos, finding: Finding) {
        if mark != Pos::NONE {
            self.evidence.findings.push((mark, finding));
        }
    }

    /// Gives types to what is still open.
    fn conclude(&mut self) -> Result<()> {
        self.table.settle()?;
        self.check_pattern_literals()?;
        self.table.fall_back();
        self.table.settle()?;
        for (from, to) in &self.casts {
            if self.table.is_unknown(from)
                || self.table.is_unknown(to)
                || self.table.shallow(to).prim().is_none()
            {
                self.table.try_unify(
                    from.args().first().unwrap_or(from),
                    to.args().first().unwrap_or(to),
                );
            }
        }
        self.table.settle()?;
        let Some((predicate, pos)) = self.table.pending.first() else { return Ok(()) };
        let (ty, of) = (self.show(&predicate.args[0]), &self.items.trait_(predicate.of).ast.name);
        Err(Error::ill_typed(*pos, format!("several impls of `{of}` would do for `{ty}`")))
    }

    fn finish(mut self, params: Vec<Pattern>, value: Result<Term>) -> Result<Body> {
        let mut errors = std::mem::take(&mut self.errors);
        let value = value.inspect_err(|error| errors.extend(error.clone()));
        let value = errors.unless_empty(value).and_then(|value| self.conclude().and(value));
        let value = self.settle_outside(value)?;
        let solution = self.table.solution();
        self.analyse_closures()?;
        self.note_absences()?;
        for (mark, ty) in std::mem::take(&mut self.literals) {
            if let Some(prim) = self.table.shallow(&ty).prim() {
                self.find(mark, Finding::Literal(prim));
            }
        }
        let Self { output, locals, closures, mut evidence, table, .. } = self;
        evidence.premises = table.premises();
        Ok(Body { params, value, output, locals, closures, solution, evidence })
    }
}
