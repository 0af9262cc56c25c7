//! From a type as it is written to a `Ty`. What is left out becomes a hole.

use std::rc::Rc;

use super::{Def, Env, Owner, Program, Space};
use crate::rust::front::ast::{
    Body, Expr, ExprKind, GenericParam, Literal, Name, Path, Root, Routine, Segment, Type, TypeKind,
};
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::ty::{Con, Predicate, ScopeId, Ty};

pub const NO_OPAQUE: &str = "a kernel's helper can return `impl Trait` only for a whole closure or iterator\nhelp: name the type";

pub const HUGE_TYPE: &str = "a type here has too many parts for a kernel\nhelp: use arrays or structs in place of nested tuples";

impl Program {
    pub fn ty(&self, env: &Env, ty: &Type) -> Result<Ty> {
        match &ty.kind {
            TypeKind::Built(Con::Array, args) => {
                let len = self.argument(
                    env,
                    &args[1],
                    Some(&Type::built(Ty::USIZE.con, Vec::new(), Pos::NONE)),
                )?;
                Ok(Ty::new(Con::Array, vec![self.ty(env, &args[0])?, len]))
            }
            TypeKind::Built(con, args) => {
                Ok(Ty::new(*con, args.iter().map(|arg| self.ty(env, arg)).collect::<Result<_>>()?))
            }
            TypeKind::Path(path) => self.type_at(env, path, path.segments.len(), false),
            TypeKind::Value(_) => Err(Error::ill_typed(ty.pos, "a value stands for a type")),
            TypeKind::Opaque(_) => Err(Error::new(ty.pos, NO_OPAQUE)),
            TypeKind::Unsupported(why) => Err(Error::new(ty.pos, why)),
        }
    }

    /// A generic argument, which is a constant if it has a `const_type`.
    pub fn argument(&self, env: &Env, arg: &Type, const_type: Option<&Type>) -> Result<Ty> {
        let (expr, const_type) = match (&arg.kind, const_type) {
            (TypeKind::Value(expr), Some(ty)) => (expr.clone(), ty),
            (TypeKind::Path(path), Some(ty)) => {
                (Rc::new(Expr { kind: ExprKind::Path(path.clone()), pos: arg.pos }), ty)
            }
            _ => return self.ty(env, arg),
        };
        let mut bare = &*expr;
        while let ExprKind::Block(block) = &bare.kind
            && let (Some(tail), []) = (&block.tail, &block.statements[..])
        {
            bare = tail;
        }
        match &bare.kind {
            ExprKind::Literal(Literal::Int(value, _), _) => return Ok(Con::Value(*value).into()),
            ExprKind::Path(path) => {
                if let Some(index) = path.as_name().and_then(|name| env.param(name)) {
                    return Ok(Con::Param(index).into());
                }
            }
            _ => {}
        }
        self.evaluate(env, expr, const_type).map(|bits| Con::Value(bits).into())
    }

    /// The value of a constant expression that has no name.
    pub fn evaluate(&self, env: &Env, expr: Rc<Expr>, ty: &Type) -> Result<u64> {
        let (pos, mut scope) = (expr.pos, env.scope);
        if let Some(own) = env.self_ty.as_ref().filter(|own| own.args().is_empty()) {
            scope = self.add_scope(Some(scope), true, &[]);
            self.define(
                scope,
                "Self",
                if let Con::Adt(id) = own.con { Def::Adt(id) } else { Def::Builtin(own.con) },
            );
        }
        let constant = Routine::constant("_".into(), pos, ty.clone(), Body::Present(expr));
        let id = self.add_routine(scope, Owner::None, Rc::new(constant));
        let constant = crate::rust::front::lower::constant(self, &Con::Routine(id).into(), pos)?;
        constant.bits().ok_or_else(|| Error::ill_typed(pos, "this is no integer"))
    }

    /// The arguments for `params`, which were declared in `scope`, after those `known`. In an expression
    /// they `may_infer`, and elsewhere they have defaults.
    pub fn arguments(
        &self,
        env: &Env,
        segment: &Segment,
        (scope, params): (ScopeId, &[GenericParam]),
        mut known: Vec<Ty>,
        may_infer: bool,
    ) -> Result<Vec<Ty>> {
        let mut given = segment.args.iter();
        for param in &params[known.len()..] {
            known.push(match (given.next(), &param.default) {
                (Some(arg), _) => self.argument(env, arg, param.const_type.as_ref())?,
                (None, Some(default)) if !may_infer || !segment.args.is_empty() => {
                    let mut home = Env::new(scope, params);
                    home.self_ty = Some(Con::Param(0).into());
                    self.argument(&home, default, param.const_type.as_ref())?.substitute(&known)
                }
                _ => Con::Hole.into(),
            });
        }
        Ok(known)
    }

    /// `ty: path`
    pub fn predicate(&self, env: &Env, ty: Ty, path: &Path) -> Result<Predicate> {
        let (Def::Trait(of), taken) = self.resolve(env.scope, path, Space::Types)? else {
            return Err(Error::ill_typed(path.pos, "this is no trait"));
        };
        let (it, segment) = (self.traits.get(of.0), &path.segments[taken - 1]);
        let mut params =
            vec![GenericParam { name: "Self".into(), const_type: None, default: None }];
        params.extend(it.ast.generics.params.iter().cloned());
        let may_infer = ty.con == Con::Hole;
        let mut predicate = Predicate::new(
            of,
            self.arguments(env, segment, (it.scope, &params), vec![ty], may_infer)?,
        );
        for (name, value) in &segment.bindings {
            let projection = self
                .projection(&predicate, name, 0)
                .ok_or_else(|| Error::ill_typed(path.pos, format!("it has no `{name}`")))?;
            predicate.bindings.push((projection, self.ty(env, value)?));
        }
        Ok(predicate)
    }

    /// The associated type of this name in a trait or its supertraits.
    fn projection(&self, predicate: &Predicate, name: &Name, depth: usize) -> Option<Ty> {
        if let Some(index) =
            self.traits.get(predicate.of.0).ast.types.iter().position(|(known, _)| known == name)
        {
            return Some(Ty::new(
                Con::Projection(predicate.of, index as u32),
                predicate.args.clone(),
            ));
        }
        let env = self.trait_env(predicate.of).ok().filter(|_| depth < 16)?;
        let mut supertraits =
            env.predicates[1..].iter().filter(|it| it.args[0].con == Con::Param(0));
        supertraits.find_map(|it| self.projection(&it.substitute(&predicate.args), name, depth + 1))
    }

    /// The type that the first `count` segments name.
    pub fn type_at(&self, env: &Env, path: &Path, count: usize, may_infer: bool) -> Result<Ty> {
        let (mut bounds, first) = (Vec::new(), &path.segments[0]);
        let (mut ty, taken) = match (&path.root, env.param(&first.name), &env.self_ty) {
            (Root::Type(ty, of), ..) => {
                let ty = self.ty(env, ty)?;
                bounds
                    .extend(of.as_ref().map(|of| self.predicate(env, ty.clone(), of)).transpose()?);
                (ty, 0)
            }
            (Root::Here, Some(index), _) => (Con::Param(index).into(), 1),
            (Root::Here, _, Some(own)) if &*first.name == "Self" => {
                bounds.extend(env.implements.clone());
                (own.clone(), 1)
            }
            // Resolving it would have rustc confirm that it is the standard one, even for the host's code.
            (Root::Here, ..) if !may_infer && count == 1 && self.is_outer_result(env, first) => {
                let message = "a kernel cannot see this alias of `Result`\nhelp: define it in the `#[kernels]` module";
                return Err(Error::new(path.pos, message));
            }
            _ => {
                let (def, taken) = self.resolve(
                    env.scope,
                    &Path { segments: path.segments[..count].to_vec(), ..path.clone() },
                    Space::Types,
                )?;
                (
                    self.item_type(env, &def, &path.segments[taken - 1], may_infer)
                        .map_err(|error| error.or_at(path.pos))?,
                    taken,
                )
            }
        };
        for segment in &path.segments[taken..count] {
            let mut known = bounds.iter().chain(&env.predicates).filter(|it| it.args[0] == ty);
            let found = known.find_map(|it| self.projection(it, &segment.name, 0));
            ty = found.filter(|_| segment.args.is_empty()).ok_or_else(|| {
                Error::new(path.pos, format!("cudarun cannot tell which trait this `{}` is from, or it is generic\nhelp: write `<Type as Trait>::{0}`", segment.name))
            })?;
        }
        Ok(ty)
    }

    /// Whether it is a `Result` with too few arguments to be the standard one, and the module has no other.
    fn is_outer_result(&self, env: &Env, segment: &Segment) -> bool {
        &*segment.name == "Result"
            && segment.args.len() < 2
            && self.lookup(env.scope, &segment.name, Space::Types, Pos::NONE)
                == self.known("Result")
    }

    pub fn item_type(
        &self,
        env: &Env,
        def: &Def,
        segment: &Segment,
        may_infer: bool,
    ) -> Result<Ty> {
        match def {
            Def::Builtin(con) => Ok((*con).into()),
            Def::Adt(id) | Def::Variant(id, _) => {
                let adt = self.adt(*id);
                Ok(Ty::new(
                    Con::Adt(*id),
                    self.arguments(
                        env,
                        segment,
                        (adt.scope, &adt.ast.generics.params),
                        Vec::new(),
                        may_infer,
                    )?,
                ))
            }
            Def::Alias(id) => {
                let (scope, alias, memo) = &*self.aliases.get(id.0);
                let params = &alias.generics.params;
                let ty =
                    memo.get(self, alias.ty.pos, || self.ty(&Env::new(*scope, params), &alias.ty))?;
                let ty = ty.substitute(&self.arguments(
                    env,
                    segment,
                    (*scope, params),
                    Vec::new(),
                    may_infer,
                )?);
                if ty.is_huge() { Err(Error::new(Pos::NONE, HUGE_TYPE)) } else { Ok(ty) }
            }
            _ => Err(Error::ill_typed(Pos::NONE, "this is no type")),
        }
    }
}
