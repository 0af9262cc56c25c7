//! Type inference, as rustc does it, from a function's syntax to its typed body.
//!
//! It need not refuse what rustc refuses. A user's function is inferred once, with its generics opaque,
//! because that decides which method a name means. The library's are inferred for each instance, and so
//! need no bounds.

mod call;
mod coerce;
mod control;
mod expr;
mod method;
mod operator;
mod path;
mod pattern;
mod solve;
mod table;

use std::rc::Rc;

pub use solve::{concrete, implementation};
use table::Table;

use super::ast::{self, Name};
use super::error::{Error, Pos, Result};
use super::names::{Env, Memo, Program, ROOT};
use super::tree::{Body, Closure, Evidence, Local, LocalId, TargetId};
use super::ty::{BodyId, Con, RoutineId, Ty};

struct Checker<'a> {
    program: &'a Program,
    table: Table<'a>,
    id: BodyId,
    env: Env,
    /// What the generic parameters stand for.
    args: Vec<Ty>,
    is_library: bool,
    locals: Vec<Local>,
    /// The variables in scope, innermost last.
    visible: Vec<LocalId>,
    targets: Vec<Target>,
    target_count: usize,
    output: Ty,
    /// Whether the code being checked is never reached.
    diverges: bool,
    closures: Vec<Closure>,
    /// For each closure being checked, its first variable and its captures.
    capturing: Vec<(LocalId, Vec<(LocalId, bool)>)>,
    literals: Vec<(usize, Ty)>,
    /// Each cast's source and target, which are compared last.
    casts: Vec<(Ty, Ty)>,
    evidence: Evidence,
}

/// What a `break` can leave.
struct Target {
    id: TargetId,
    label: ast::Label,
    is_loop: bool,
    ty: Ty,
    is_left: bool,
}

/// The typed body of a function or a constant. `routine` has the instance's arguments.
pub fn body(program: &Program, routine: &Ty) -> Result<Rc<Body>> {
    let Con::Routine(id) = routine.con else {
        return Err(Error::ill_typed(Pos::NONE, "this is no function"));
    };
    let it = program.routine(id);
    // Derived impls are in the user's scopes, but have no position.
    let is_library = program.unit(it.scope) == ROOT || it.ast.pos == Pos::NONE;
    let key = if is_library { routine.clone() } else { routine.con.into() };
    let body = *program
        .body_ids
        .borrow_mut()
        .entry(key)
        .or_insert_with(|| BodyId(program.bodies.push(Memo::default())));
    program.bodies.get(body.0).get(program, it.ast.pos, || {
        let expr = match &it.ast.body {
            ast::Body::Present(expr) => expr.clone(),
            ast::Body::Unread(text, read) => {
                read.get_or_init(|| Rc::new(super::library::read_body(text))).clone()
            }
            ast::Body::Absent => return Err(Error::new(Pos::NONE, missing(program, id))),
        };
        check(program, id, body, is_library.then(|| routine.args()), &expr)
    })
}

fn missing(program: &Program, id: RoutineId) -> String {
    let name = &program.routine(id).ast.name;
    match name.starts_with("__") {
        true => "a kernel can only walk this iterator forwards, and cannot tell its length\nhelp: put `rev` on the range or slice that it comes from, or use `count`".into(),
        false => format!("a kernel cannot find the body of `{name}`\nhelp: write it in the `#[kernels]` module, with no macro around it"),
    }
}

fn check(
    program: &Program,
    routine: RoutineId,
    id: BodyId,
    instance: Option<&[Ty]>,
    expr: &ast::Expr,
) -> Result<Rc<Body>> {
    let (it, signature) = (program.routine(routine), program.signature(routine)?);
    let mut checker = Checker {
        program,
        table: Table::new(program),
        id,
        env: (*signature.env).clone(),
        args: instance.map_or_else(|| Ty::params(signature.env.params.len()), <[_]>::to_vec),
        is_library: instance.is_some(),
        locals: Vec::new(),
        visible: Vec::new(),
        targets: Vec::new(),
        target_count: 0,
        output: Ty::UNIT,
        diverges: false,
        closures: Vec::new(),
        capturing: Vec::new(),
        literals: Vec::new(),
        casts: Vec::new(),
        evidence: Evidence::default(),
    };
    if instance.is_none() {
        checker.table.assume(&signature.env.predicates)?;
    }
    checker.output = match signature.output.con {
        Con::Opaque(_) => checker.table.fresh(),
        _ => checker.adopt(&signature.output, it.ast.pos)?,
    };
    for promise in &signature.promises {
        let mut promise = promise.substitute(&checker.args);
        promise.args[0] = checker.output.clone();
        checker.table.require(&promise, it.ast.pos)?;
    }
    let params = it.ast.params.iter().zip(&signature.params).map(|((pat, _), ty)| {
        let ty = checker.adopt(ty, pat.pos)?;
        checker.pattern(pat, &ty)
    });
    let params = params.collect::<Result<_>>()?;
    let value = checker.coerced(expr, &checker.output.clone())?;
    checker.finish(params, value).map(Rc::new)
}

impl Checker<'_> {
    /// A type from this function's own declaration or text, ready for inference.
    fn adopt(&mut self, ty: &Ty, pos: Pos) -> Result<Ty> {
        self.table.normalize(&ty.substitute(&self.args), pos)
    }

    fn written(&mut self, ty: &ast::Type) -> Result<Ty> {
        self.adopt(&self.program.ty(&self.env, ty)?, ty.pos)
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
            _ => self.program.show(&self.table.deep(ty)),
        }
    }

    fn find_local(&self, name: &Name) -> Option<LocalId> {
        self.visible.iter().rev().copied().find(|&local| self.locals[local].name == *name)
    }

    /// Tells the closures that `local` is outside of.
    fn capture(&mut self, local: LocalId, may_change: bool) {
        for (_, captures) in self.capturing.iter_mut().filter(|(first, _)| local < *first) {
            match captures.iter_mut().find(|(known, _)| *known == local) {
                Some((_, changes)) => *changes |= may_change,
                None => captures.push((local, may_change)),
            }
        }
    }

    fn finish(
        mut self,
        params: Vec<super::tree::Pattern>,
        value: super::tree::Term,
    ) -> Result<Body> {
        self.table.settle()?;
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
        if let Some((predicate, pos)) = self.table.pending.first() {
            let (ty, of) = (self.show(&predicate.args[0]), self.program.traits.get(predicate.of.0));
            return Err(Error::ill_typed(
                *pos,
                format!("several impls of `{}` would do for `{ty}`", of.ast.name),
            ));
        }
        let (solution, table, mut evidence) = (self.table.solution(), &self.table, self.evidence);
        evidence.literals.extend(
            self.literals
                .iter()
                .filter_map(|(number, ty)| Some((*number, table.shallow(ty).prim()?))),
        );
        let Self { output, locals, closures, .. } = self;
        Ok(Body { params, value, output, locals, closures, solution, evidence })
    }
}
