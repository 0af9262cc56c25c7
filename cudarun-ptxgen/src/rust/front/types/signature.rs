//! What an item declares: its generics, bounds, fields and parameters.

use std::rc::Rc;

use super::Types;
use crate::rust::front::ast::{GenericParam, Generics, Path, Space, Type, TypeKind};
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::names::{Def, Foreign, Owner, Resolver};
use crate::rust::front::ty::{AdtId, Con, ImplId, Predicate, RoutineId, ScopeId, TraitId, Ty};

/// The library's traits that we take every type to have.
pub const UNCHECKED: [&str; 8] =
    ["AnyBitPattern", "DeviceCopy", "NoUninit", "Pod", "Send", "Sync", "Unpin", "Zeroable"];

/// What the names in an item's types mean.
#[derive(Clone)]
pub struct Env {
    pub scope: ScopeId,
    /// The scope that the item is in. The blocks between the two can hide its parameters.
    pub home: ScopeId,
    /// Those of its trait or impl come first.
    pub params: Vec<GenericParam>,
    pub self_ty: Option<Ty>,
    pub predicates: Vec<Predicate>,
    pub outside_bounds: Vec<OutsideBound>,
    /// In a trait's impl, that trait.
    pub implements: Option<Predicate>,
}

/// A bound whose truth only rustc knows, since we cannot see its trait or that trait's impls.
#[derive(Clone)]
pub struct OutsideBound {
    pub subject: Type,
    pub path: Path,
}

pub struct Signature {
    pub env: Rc<Env>,
    /// How many generic parameters are those of its trait or impl.
    pub inherited: usize,
    pub params: Vec<Ty>,
    pub output: Ty,
    /// The bounds on a result that is an `impl Trait`.
    pub promises: Vec<Predicate>,
}

impl Env {
    pub fn new(scope: ScopeId, params: &[GenericParam]) -> Self {
        Self {
            scope,
            home: scope,
            params: params.to_vec(),
            self_ty: None,
            predicates: Vec::new(),
            outside_bounds: Vec::new(),
            implements: None,
        }
    }
}

impl Types {
    fn trait_at(&self, scope: ScopeId, path: &Path) -> Option<TraitId> {
        Resolver::new(&self.items).trait_at(scope, path)
    }

    /// A bound may use an associated type that a later one brings, so failures get a second try.
    fn add_bounds(&self, env: &mut Env, generics: &Generics) -> Result<()> {
        let mut failed = Vec::new();
        for (ty, path) in &generics.bounds {
            let of = self.trait_at(env.scope, path);
            let is_unchecked =
                |of| self.items.known_trait_name(of).is_some_and(|it| UNCHECKED.contains(&it));
            if of.is_none_or(is_unchecked) && !self.items.is_library(env.scope) {
                env.outside_bounds.push(OutsideBound { subject: ty.clone(), path: path.clone() });
            }
            if of.is_some() {
                match self.ty(env, ty).and_then(|ty| self.predicate(env, ty, path)) {
                    Ok(predicate) => env.predicates.push(predicate),
                    Err(_) => failed.push((ty, path)),
                }
            }
        }
        for (ty, path) in failed {
            let predicate = self.predicate(env, self.ty(env, ty)?, path)?;
            env.predicates.push(predicate);
        }
        Ok(())
    }

    /// Whether one of its bounds is a trait of the user's or of another crate, from outside.
    pub fn has_unseen_bounds(&self, env: &Env) -> bool {
        env.outside_bounds.iter().any(|it| {
            let found = Resolver::new(&self.items).import(env.home, &it.path, Space::Types);
            matches!(found, Some((Def::Foreign(it), _)) if !matches!(*it, Foreign::Unseen { is_standard: true, .. }))
        })
    }

    pub fn adt_env(&self, id: AdtId) -> Result<Rc<Env>> {
        let adt = self.items.adt(id);
        self.remember((&self.adt_envs, id), (adt.scope, adt.ast.pos), || {
            let mut env = Env::new(adt.scope, &adt.ast.generics.params);
            env.self_ty = Some(Ty::new(Con::Adt(id), Ty::params(env.params.len())));
            self.add_bounds(&mut env, &adt.ast.generics).map(|()| Rc::new(env))
        })
    }

    /// The types of each variant's fields.
    pub fn fields(&self, id: AdtId) -> Result<Rc<[Vec<Ty>]>> {
        let adt = self.items.adt(id);
        self.remember((&self.fields, id), (adt.scope, adt.ast.pos), || {
            let (env, variants) = (self.adt_env(id)?, adt.ast.variants.iter());
            variants.map(|it| it.fields.iter().map(|it| self.ty(&env, &it.ty)).collect()).collect()
        })
    }

    /// Whether the user's code has an impl of `Drop`.
    pub fn has_any_drop(&self) -> bool {
        let is_users = |id| !self.items.is_library(self.items.impl_(id).scope);
        self.items.known_trait("Drop").is_ok_and(|it| self.items.impls_of(it).any(is_users))
    }

    /// Whether we can see an impl of `Drop` for it.
    pub fn has_drop(&self, id: AdtId) -> bool {
        let mut impls =
            self.items.known_trait("Drop").into_iter().flat_map(|it| self.items.impls_of(it));
        let is_for_it =
            |env: Rc<Env>| env.self_ty.as_ref().is_some_and(|ty| ty.con == Con::Adt(id));
        impls.any(|it| self.impl_env(it).is_ok_and(is_for_it))
    }

    /// Its first predicate is the trait itself.
    pub fn trait_env(&self, id: TraitId) -> Result<Rc<Env>> {
        let it = self.items.trait_(id);
        self.remember((&self.trait_envs, id), (it.scope, Pos::NONE), || {
            let mut env = Env::new(it.scope, &self.trait_params(id));
            env.self_ty = Some(Con::Param(0).into());
            env.predicates.push(Predicate::new(id, Ty::params(env.params.len())));
            self.add_bounds(&mut env, &it.ast.generics).map(|()| Rc::new(env))
        })
    }

    /// `Self`, and then those that it declares.
    pub fn trait_params(&self, id: TraitId) -> Vec<GenericParam> {
        let own = GenericParam { may_be_unsized: true, ..GenericParam::of_type("Self") };
        [&[own][..], &self.items.trait_(id).ast.generics.params].concat()
    }

    pub fn impl_env(&self, id: ImplId) -> Result<Rc<Env>> {
        let it = self.items.impl_(id);
        self.remember((&self.impl_envs, id), (it.scope, Pos::NONE), || {
            let mut env = Env::new(it.scope, &it.ast.generics.params);
            let Some((ty, path)) = &it.ast.target else { return Ok(Rc::new(env)) };
            // The type may need the bounds, as in `impl<I: Iterator> Peeked<I::Item>`, and they may need `Self`.
            env.self_ty = self.ty(&env, ty).ok();
            self.add_bounds(&mut env, &it.ast.generics)?;
            let self_ty = env.self_ty.clone().map_or_else(|| self.ty(&env, ty), Ok)?;
            env.self_ty = Some(self_ty.clone());
            env.implements =
                path.as_ref().map(|path| self.predicate(&env, self_ty, path)).transpose()?;
            Ok(Rc::new(env))
        })
    }

    /// An impl's value for its trait's associated type. That type's own parameters follow the impl's.
    pub fn impl_type(&self, id: ImplId, of: TraitId, index: u32) -> Result<Ty> {
        let it = self.items.impl_(id);
        self.remember((&self.impl_types, (id, index)), (it.scope, Pos::NONE), || {
            let name = &self.items.trait_(of).ast.types[index as usize].0;
            match it.ast.types.iter().find(|(known, _)| known == name) {
                Some((_, Some(ty))) => {
                    let mut env = (*self.impl_env(id)?).clone();
                    env.params.extend_from_slice(it.ast.params_of(name));
                    self.ty(&env, ty)
                }
                _ => Err(Error::ill_typed(Pos::NONE, format!("an impl gives no `{name}`"))),
            }
        })
    }

    pub fn signature(&self, id: RoutineId) -> Result<Rc<Signature>> {
        let it = self.items.routine(id);
        self.remember((&self.signatures, id), (it.scope, it.ast.pos), || {
            let mut env = match it.owner {
                Owner::None => Env::new(it.scope, &[]),
                Owner::Trait(owner) => (*self.trait_env(owner)?).clone(),
                Owner::Impl(owner) => (*self.impl_env(owner)?).clone(),
            };
            let inherited = env.params.len();
            env.params.extend(it.ast.generics.params.iter().cloned());
            self.add_bounds(&mut env, &it.ast.generics)?;
            let params =
                it.ast.params.iter().map(|(_, ty)| self.ty(&env, ty)).collect::<Result<_>>()?;
            let (output, promises) = match &it.ast.output.kind {
                TypeKind::Opaque(bounds) if !matches!(it.owner, Owner::Trait(_)) => {
                    let output = Ty::new(Con::Opaque(id), Ty::params(env.params.len()));
                    let known =
                        bounds.iter().filter(|path| self.trait_at(env.scope, path).is_some());
                    let promises = known.map(|path| self.predicate(&env, output.clone(), path));
                    (output.clone(), promises.collect::<Result<_>>()?)
                }
                _ => (self.ty(&env, &it.ast.output)?, Vec::new()),
            };
            Ok(Rc::new(Signature { env: Rc::new(env), inherited, params, output, promises }))
        })
    }
}
