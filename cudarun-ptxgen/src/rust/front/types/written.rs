//! From a type as it is written to a `Ty`. What is left out becomes a hole.

use std::rc::Rc;

use super::{Env, Types};
use crate::rust::front::ast::{
    Expr, ExprKind, GenericParam, Literal, Name, Path, Root, Segment, Space, Type, TypeKind,
};
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::names::Def;
use crate::rust::front::ty::{AliasId, Con, Predicate, ScopeId, Ty};

const NO_OPAQUE: &str = "a kernel can have `impl Trait` only as a parameter, or as the whole result of a function outside a trait\nhelp: name the type";

pub const HUGE_TYPE: &str = "a type here has too many parts for a kernel\nhelp: use arrays or structs in place of nested tuples";

/// A constant with no name, such as an array's length.
pub struct Anonymous {
    pub env: Env,
    pub expr: Rc<Expr>,
    pub ty: Ty,
}

impl Types {
    pub fn ty(&self, env: &Env, ty: &Type) -> Result<Ty> {
        match &ty.kind {
            TypeKind::Built(Con::Array, args) => {
                let len = self.constant(env, &args[1], Ty::USIZE)?;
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

    /// The generic parameter that a name means, unless an item of a block hides it.
    pub fn param(&self, env: &Env, name: &Name, space: Space, pos: Pos) -> Option<u32> {
        let is_it = |it: &GenericParam| {
            it.name == *name && it.const_type.is_some() == (space == Space::Values)
        };
        let index = env.params.iter().rposition(is_it)?;
        let mut blocks = self.items.lexical(env.scope).take_while(|&id| id != env.home);
        let is_hidden = blocks.any(|id| self.ask(pos, |it| it.in_block(id, name, space).is_some()));
        (!is_hidden).then_some(index as u32)
    }

    /// A generic argument for `param`, which was declared in `scope`.
    pub fn argument(
        &self,
        env: &Env,
        arg: &Type,
        scope: ScopeId,
        param: &GenericParam,
    ) -> Result<Ty> {
        match &param.const_type {
            Some(ty) => self.constant(env, arg, self.ty(&Env::new(scope, &[]), ty)?),
            None => self.ty(env, arg),
        }
    }

    /// An array's length or a const argument.
    pub fn constant(&self, env: &Env, arg: &Type, ty: Ty) -> Result<Ty> {
        let expr = match &arg.kind {
            TypeKind::Value(expr) => expr.clone(),
            TypeKind::Path(path) => {
                Rc::new(Expr { kind: ExprKind::Path(path.clone()), pos: arg.pos })
            }
            _ => return self.ty(env, arg),
        };
        let mut bare = &*expr;
        while let ExprKind::Block(block) = &bare.kind
            && let (Some(tail), [], None) = (&block.tail, &block.statements[..], block.scope)
        {
            bare = tail;
        }
        match &bare.kind {
            &ExprKind::Literal(Literal::Int(value, _), _) if value <= u64::MAX.into() => {
                return Ok(Con::Value(value as u64).into());
            }
            ExprKind::Path(path) => {
                let param = |name| self.param(env, name, Space::Values, path.pos);
                if let Some(index) = path.as_name().and_then(param) {
                    return Ok(Con::Param(index).into());
                }
            }
            _ => {}
        }
        self.unevaluated(env, expr, ty).map(|key| Con::Unevaluated(key).into())
    }

    /// Keeps a constant for inference to evaluate, and gives its key.
    pub fn unevaluated(&self, env: &Env, expr: Rc<Expr>, ty: Ty) -> Result<usize> {
        // The table keeps the expression, so no other can get its address.
        let (key, place) = (Rc::as_ptr(&expr).addr(), (env.scope, expr.pos));
        let anonymous = || Ok(Rc::new(Anonymous { env: env.clone(), expr, ty }));
        self.remember((&self.anonymous, key), place, anonymous)?;
        Ok(key)
    }

    pub fn anonymous(&self, key: usize) -> Result<Rc<Anonymous>> {
        self.anonymous.known(&key).ok_or_else(|| Error::ill_typed(Pos::NONE, "a constant is lost"))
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
                (Some(arg), _) => self.argument(env, arg, scope, param)?,
                (None, Some(default)) if !may_infer || !segment.args.is_empty() => {
                    let mut home = Env::new(scope, params);
                    home.self_ty = Some(Con::Param(0).into());
                    self.argument(&home, default, scope, param)?.substitute(&known)
                }
                _ if may_infer => Con::Hole.into(),
                // rustc would refuse this, so the name means something else to it, as `Result` often does.
                _ => {
                    let name = &segment.name;
                    return Err(Error::new(Pos::NONE, format!(
                        "a kernel cannot see this `{name}`, as the one that it knows has more generic arguments\nhelp: define the alias in the `#[kernels]` module"
                    )));
                }
            });
        }
        Ok(known)
    }

    /// `ty: path`
    pub fn predicate(&self, env: &Env, ty: Ty, path: &Path) -> Result<Predicate> {
        let (Def::Trait(of), taken) = self.resolve(env.scope, path, Space::Types)? else {
            return Err(Error::ill_typed(path.pos, "this is no trait"));
        };
        let (segment, may_infer) = (&path.segments[taken - 1], ty.con == Con::Hole);
        let declared = (self.items.trait_(of).scope, &self.trait_params(of)[..]);
        let args = self.arguments(env, segment, declared, vec![ty], may_infer);
        let mut predicate = Predicate::new(of, args.map_err(|error| error.or_at(path.pos))?);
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
        let types = &self.items.trait_(predicate.of).ast.types;
        if let Some(index) = types.iter().position(|(known, _)| known == name) {
            let con = Con::Projection(predicate.of, index as u32);
            return Some(Ty::new(con, predicate.args.clone()));
        }
        let env = self.trait_env(predicate.of).ok().filter(|_| depth < 16)?;
        let mut supertraits =
            env.predicates[1..].iter().filter(|it| it.args[0].con == Con::Param(0));
        supertraits.find_map(|it| self.projection(&it.substitute(&predicate.args), name, depth + 1))
    }

    /// The type that a path starts with, if that is a generic parameter or `Self`.
    pub fn generic_start(&self, env: &Env, path: &Path) -> Option<Ty> {
        let first = &path.segments.first().filter(|_| matches!(path.root, Root::Here))?.name;
        match self.param(env, first, Space::Types, path.pos) {
            Some(index) => Some(Con::Param(index).into()),
            None => env.self_ty.clone().filter(|_| &**first == "Self"),
        }
    }

    /// The type that the first `count` segments name.
    pub fn type_at(&self, env: &Env, path: &Path, count: usize, may_infer: bool) -> Result<Ty> {
        let mut bounds = Vec::new();
        let (mut ty, taken) = match (&path.root, self.generic_start(env, path)) {
            (Root::Type(ty, of), _) => {
                let ty = self.ty(env, ty)?;
                bounds
                    .extend(of.as_ref().map(|of| self.predicate(env, ty.clone(), of)).transpose()?);
                (ty, 0)
            }
            (_, Some(ty)) => {
                bounds.extend(env.implements.clone().filter(|_| &*path.segments[0].name == "Self"));
                (ty, 1)
            }
            _ => {
                let prefix = Path { segments: path.segments[..count].to_vec(), ..path.clone() };
                let (def, taken) = self.resolve(env.scope, &prefix, Space::Types)?;
                let ty = self.item_type(env, &def, &path.segments[taken - 1], may_infer);
                (ty.map_err(|error| error.or_at(path.pos))?, taken)
            }
        };
        for segment in &path.segments[taken..count] {
            let mut known = bounds.iter().chain(&env.predicates).filter(|it| it.args[0] == ty);
            let found = known.find_map(|it| self.projection(it, &segment.name, 0));
            ty = found.ok_or_else(|| {
                Error::new(path.pos, format!("cudarun cannot tell which trait this `{}` is from\nhelp: write `<Type as Trait>::{0}`", segment.name))
            })?;
            if let Con::Projection(of, _) = ty.con {
                let it = self.items.trait_(of);
                let declared = (it.scope, it.ast.params_of(&segment.name));
                let own = self.arguments(env, segment, declared, Vec::new(), may_infer)?;
                ty = Ty::new(ty.con, [ty.args(), &own].concat());
            }
        }
        Ok(ty)
    }

    pub fn alias(&self, id: AliasId) -> Result<Ty> {
        let (scope, alias) = self.items.alias(id);
        self.remember((&self.aliases, id), (scope, alias.ty.pos), || {
            self.ty(&Env::new(scope, &alias.generics.params), &alias.ty)
        })
    }

    pub fn item_type(
        &self,
        env: &Env,
        def: &Def,
        segment: &Segment,
        may_infer: bool,
    ) -> Result<Ty> {
        let args =
            |scope, params| self.arguments(env, segment, (scope, params), Vec::new(), may_infer);
        match *def {
            Def::Builtin(con) => Ok(con.into()),
            Def::Adt(id) | Def::Variant(id, _) => {
                let adt = self.items.adt(id);
                Ok(Ty::new(Con::Adt(id), args(adt.scope, &adt.ast.generics.params)?))
            }
            Def::Alias(id) => {
                let (scope, alias) = self.items.alias(id);
                let ty = self.alias(id)?.substitute(&args(scope, &alias.generics.params)?);
                if ty.is_huge() { Err(Error::new(Pos::NONE, HUGE_TYPE)) } else { Ok(ty) }
            }
            _ => Err(Error::ill_typed(Pos::NONE, "this is no type")),
        }
    }
}
