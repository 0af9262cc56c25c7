//! Paths in expressions and patterns.

use super::Checker;
use super::expr::Typed;
use crate::rust::front::ast::{Form, Path, Root, Space};
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::evidence::Finding;
use crate::rust::front::names::{Def, Resolver};
use crate::rust::front::tree::TermKind;
use crate::rust::front::ty::{Con, Ty};
use crate::rust::front::types::Env;

pub(super) enum Meaning {
    /// A struct's or an enum's type, and which variant.
    Variant(Ty, u32),
    Routine(Ty),
}

impl Checker<'_> {
    pub(super) fn path(&mut self, path: &Path) -> Typed {
        if let Some(name) = path.as_name() {
            if let Some(local) = self.find_local(name, path.pos) {
                self.locals[local].uses.push(path.pos);
                return Ok((TermKind::Local(local), self.table.shallow(&self.locals[local].ty)));
            }
            if let Some(index) = self.types.param(&self.env, name, Space::Values, path.pos)
                && let Some(ty) = &self.env.params[index as usize].const_type
            {
                let ty = self.types.ty(&Env::new(self.env.home, &[]), ty)?;
                return Ok((TermKind::Constant(Con::Param(index).into()), ty));
            }
        }
        let meaning = match self.meaning(path, Space::Values) {
            Ok(meaning) => meaning,
            Err(error) => return self.outside(path, error),
        };
        match meaning {
            Meaning::Variant(ty, variant) => Ok(match ty.con {
                Con::Adt(id)
                    if self.items.adt(id).ast.variants[variant as usize].form == Form::Tuple =>
                {
                    (TermKind::Function, Ty::new(Con::Constructor(id, variant), ty.args().to_vec()))
                }
                _ => (TermKind::Build(variant, Vec::new(), None), ty),
            }),
            Meaning::Routine(ty) => match ty.con {
                Con::Routine(id) if self.items.routine(id).ast.is_constant => {
                    let output = self.table.normalize(
                        &self.types.signature(id)?.output.substitute(ty.args()),
                        path.pos,
                    )?;
                    Ok((TermKind::Constant(ty), output))
                }
                _ => Ok((TermKind::Function, ty)),
            },
        }
    }

    /// What a struct literal or a pattern names.
    pub(super) fn variant(&mut self, path: &Path, space: Space) -> Result<(Ty, u32)> {
        match self.meaning(path, space)? {
            Meaning::Variant(ty, variant) => Ok((ty, variant)),
            Meaning::Routine(_) => Err(Error::ill_typed(path.pos, "this is no struct")),
        }
    }

    fn prefix(&mut self, path: &Path, count: usize) -> Result<Ty> {
        let ty = self.adopt(&self.types.type_at(&self.env, path, count, true)?, path.pos)?;
        self.structure(&ty)
    }

    fn as_struct(&mut self, ty: Ty, pos: Pos) -> Result<Meaning> {
        match ty.con {
            Con::Adt(id) if !self.items.adt(id).ast.is_enum => self.constructed(ty, 0, pos),
            _ => Err(Error::ill_typed(pos, "this is no struct")),
        }
    }

    fn constructed(&mut self, ty: Ty, variant: u32, pos: Pos) -> Result<Meaning> {
        if let Con::Adt(id) = ty.con {
            for predicate in &self.types.adt_env(id)?.predicates {
                self.table.require(&predicate.substitute(ty.args()), pos)?;
            }
        }
        Ok(Meaning::Variant(ty, variant))
    }

    fn meaning(&mut self, path: &Path, space: Space) -> Result<Meaning> {
        let (count, pos) = (path.segments.len(), path.pos);
        let Some(last) = path.segments.last() else {
            return Err(Error::ill_typed(pos, "the path is empty"));
        };
        match &path.root {
            Root::Type(ty, Some(of)) if count == 1 => {
                return self.trait_member(self.types.ty(&self.env, ty)?, of, path);
            }
            Root::Type(..) => {}
            // A lone name among values is no type parameter.
            _ if (count > 1 || space == Space::Types || &*last.name == "Self")
                && self.types.generic_start(&self.env, path).is_some() =>
            {
                if count == 1 {
                    return self.prefix(path, 1).and_then(|ty| self.as_struct(ty, pos));
                }
            }
            _ => match self.types.resolve(self.env.scope, path, space)? {
                (Def::Routine(id), _) => {
                    return self.instance(id, Vec::new(), last, pos).map(Meaning::Routine);
                }
                (def @ Def::Variant(_, variant), _) => {
                    let segment = if last.args.is_empty() && count > 1 {
                        &path.segments[count - 2]
                    } else {
                        last
                    };
                    let ty =
                        self.adopt(&self.types.item_type(&self.env, &def, segment, true)?, pos)?;
                    return self.constructed(ty, variant, pos);
                }
                (Def::Trait(_), taken) if taken + 1 == count => {
                    return self.trait_member(Con::Hole.into(), path, path);
                }
                (_, taken) if taken == count => {
                    return self.prefix(path, count).and_then(|ty| self.as_struct(ty, pos));
                }
                _ => {}
            },
        }
        let owner = self.prefix(path, count - 1)?;
        if let Con::Adt(id) = owner.con
            && let Some(Def::Variant(_, variant)) =
                Resolver::new(self.items).variant(id, &last.name, space)
        {
            return self.constructed(owner, variant, pos);
        }
        match space {
            Space::Values => {
                let member = self.associated(&owner, last, pos)?;
                if let (Some(prim), Con::Routine(id), Root::Here, 2) =
                    (owner.prim(), member.con, &path.root, count)
                    && *path.segments[0].name == *prim.name()
                {
                    let is_constant = self.items.routine(id).ast.is_constant;
                    // The witness compares two values.
                    if is_constant && self.types.signature(id)?.output.con == Con::FunctionPointer {
                        return Err(Error::new(
                            pos,
                            format!(
                                "a kernel cannot tell whether `{0}` is the type or a module here\nhelp: write `<{0}>::{1}`",
                                prim.name(),
                                last.name
                            ),
                        ));
                    }
                    self.find(pos, Finding::OfPrimitive(prim, last.name.clone(), is_constant));
                }
                Ok(Meaning::Routine(member))
            }
            Space::Types => self.prefix(path, count).and_then(|ty| self.as_struct(ty, pos)),
        }
    }

    /// `<ty as of>::name`, where `name` ends `path`.
    fn trait_member(&mut self, ty: Ty, of: &Path, path: &Path) -> Result<Meaning> {
        let (predicate, last) =
            (self.types.predicate(&self.env, ty, of)?, &path.segments[path.segments.len() - 1]);
        let id = self.items.trait_(predicate.of).member(&last.name).ok_or_else(|| {
            Error::new(path.pos, format!("a kernel has no `{}` in this trait\nhelp: the manual lists the standard methods that it has", last.name))
        })?;
        let args =
            predicate.args.iter().map(|arg| self.adopt(arg, path.pos)).collect::<Result<_>>()?;
        self.instance(id, args, last, path.pos).map(Meaning::Routine)
    }
}
