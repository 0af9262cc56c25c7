//! From a path to an item.

use super::{Assumption, Program, ROOT, Target};
use crate::rust::front::ast::{Form, Name, Path, Root};
use crate::rust::front::error::{Error, Pos, Result};
use crate::rust::front::ty::{AdtId, AliasId, Con, Prim, RoutineId, ScopeId, TraitId};

#[derive(Clone, PartialEq)]
pub enum Def {
    Module(ScopeId),
    /// A primitive type.
    Builtin(Con),
    Adt(AdtId),
    Variant(AdtId, u32),
    Alias(AliasId),
    Trait(TraitId),
    Routine(RoutineId),
    /// Something that kernels cannot use, and why.
    Foreign(Name),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Types,
    Values,
}

/// Longer chains of imports are taken to lead nowhere.
const MAX_IMPORTS: usize = 32;

pub const NO_REINTERPRETING: &str =
    "use `to_bits`, `from_le_bytes`, a vector type or `ptx!` to see memory as another type";

/// What to write for a standard item that kernels lack.
fn in_place_of(name: &str) -> Option<&'static str> {
    Some(match name {
        "transmute" | "transmute_copy" => NO_REINTERPRETING,
        "Wrapping" | "Saturating" => "use methods such as `wrapping_mul` and `saturating_add`",
        "sync" => {
            "use `atomic::add` and its kin on the elements of a `&mut [T]`, and `block::sync`"
        }
        _ => return None,
    })
}

fn foreign(names: &[Name]) -> Def {
    let allocates = |name: &Name| {
        ["Vec", "Box", "String", "Rc", "Arc", "VecDeque", "HashMap", "BTreeMap"].contains(&&**name)
    };
    let path = names.join("::");
    Def::Foreign(match &*names[0] {
        _ if names.iter().any(allocates) => "a kernel cannot allocate\nhelp: use an array, `shared` memory or a buffer from the host".into(),
        "u128" | "i128" => "a kernel's numbers have at most 64 bits\nhelp: use a pair of `u64`".into(),
        "char" => "a kernel has no characters\nhelp: use `u8` or `u32`".into(),
        "Buffer" | "Slice" | "DevicePtr" => format!("`{path}` is for the host\nhelp: take a `&[T]` or a `&mut [T]`, for which the launcher takes a buffer"),
        "f16" | "bf16" | "half" => format!("`{path}` needs cudarun's `half` feature\nhelp: turn it on in Cargo.toml"),
        "core" | "std" | "cudarun" => {
            let help = names.iter().find_map(|name| in_place_of(name));
            format!("a kernel cannot use `{path}`\nhelp: {}", help.unwrap_or("the manual's page on the kernel language lists what it can"))
        }
        _ => format!(
            "a kernel cannot see `{path}`, which is defined or imported outside it\nhelp: put it, or the `use` of a standard item, \
             in one `#[kernels] mod` with the kernel; or name its `#[kernels]` module in `uses(..)`"
        ),
    }.into())
}

impl Program {
    fn fits(&self, def: &Def, space: Space) -> Option<Def> {
        match (def, space) {
            (Def::Foreign(_) | Def::Variant(..), _) | (Def::Routine(_), Space::Values) => {
                Some(def.clone())
            }
            (Def::Adt(id), Space::Values) => {
                let adt = &self.adt(*id).ast;
                (!adt.is_enum && adt.variants[0].form != Form::Named)
                    .then_some(Def::Variant(*id, 0))
            }
            (Def::Routine(_), Space::Types) | (_, Space::Values) => None,
            _ => Some(def.clone()),
        }
    }

    pub fn variant(&self, id: AdtId, name: &str) -> Option<Def> {
        let adt = &self.adt(id).ast;
        let index =
            adt.variants.iter().position(|variant| adt.is_enum && &*variant.name == name)?;
        Some(Def::Variant(id, index as u32))
    }

    pub fn is_within(&self, inner: ScopeId, outer: ScopeId) -> bool {
        std::iter::successors(Some(inner), |scope| self.scopes.get(scope.0).parent)
            .any(|scope| scope == outer)
    }

    /// What `scope` itself defines or imports, as far as `viewer` may see it.
    fn inside(&self, id: ScopeId, name: &Name, space: Space, viewer: ScopeId) -> Option<Def> {
        let scope = self.scopes.get(id.0);
        let (entries, globs) = (scope.entries.borrow(), scope.globs.borrow());
        let entries = entries.get(name).map_or(&[][..], Vec::as_slice);
        let is_visible = |is_public| is_public || self.is_within(viewer, id);
        let visible = || entries.iter().filter(|entry| is_visible(entry.is_public));
        let own = visible().find_map(|entry| {
            if let Target::Item(def) = &entry.target { self.fits(def, space) } else { None }
        });
        let key = (id, name.clone());
        if own.is_some()
            || entries.is_empty() && globs.is_empty()
            || self.seeking.borrow().len() > MAX_IMPORTS
            || self.seeking.borrow().contains(&key)
        {
            return own;
        }
        self.seeking.borrow_mut().push(key);
        let imported = visible().find_map(|entry| match &entry.target {
            Target::Import(path) => self.whole(id, path, space),
            Target::Item(_) => None,
        });
        let found = imported.or_else(|| {
            globs.iter().filter(|(_, is_public)| is_visible(*is_public)).find_map(|(path, _)| {
                // Its own first name cannot come through it.
                match (path.segments.first()?.name != *name)
                    .then(|| self.whole(id, path, Space::Types))??
                {
                    Def::Module(module) => self.inside(module, name, space, id),
                    Def::Adt(adt) => self.variant(adt, name),
                    _ => None,
                }
            })
        });
        self.seeking.borrow_mut().pop();
        found
    }

    fn whole(&self, scope: ScopeId, path: &Path, space: Space) -> Option<Def> {
        self.walk(scope, path, space)
            .filter(|(_, taken)| *taken == path.segments.len())
            .map(|(def, _)| def)
    }

    /// Why an import brings in something unknown, if it does.
    pub(super) fn why_foreign(&self, scope: ScopeId, path: &Path) -> Option<Name> {
        match [Space::Types, Space::Values].map(|space| self.whole(scope, path, space)) {
            [Some(Def::Foreign(why)), Some(Def::Foreign(_))] => Some(why),
            _ => None,
        }
    }

    /// A name with nothing before it.
    pub fn lookup(&self, start: ScopeId, name: &Name, space: Space, pos: Pos) -> Option<Def> {
        let mut id = start;
        let module = loop {
            if let Some(def) = self.inside(id, name, space, start) {
                return Some(def);
            }
            let scope = self.scopes.get(id.0);
            match scope.parent {
                Some(parent) if scope.is_block => id = parent,
                _ => break scope,
            }
        };
        if let Some(used) = self.used(module.unit, name).filter(|_| space == Space::Types) {
            self.assume(module.unit, vec![name.clone()], &Def::Module(used), pos);
            return Some(Def::Module(used));
        }
        if module.unit == ROOT {
            return self.inside(ROOT, name, space, ROOT);
        }
        let Some(Def::Module(prelude)) = self.known("prelude") else { return None };
        let def = self.inside(prelude, name, space, ROOT)?;
        if id != module.unit && self.seeking.borrow().is_empty() {
            // Only a unit's root has rustc confirm its names, so in a nested module this could be shadowed.
            if let Some(why) =
                module.globs.borrow().iter().find_map(|(path, _)| self.why_foreign(id, path))
            {
                return Some(Def::Foreign(why));
            }
        }
        self.assume(module.unit, vec![name.clone()], &def, pos);
        Some(def)
    }

    fn assume(&self, unit: ScopeId, path: Vec<Name>, def: &Def, pos: Pos) {
        let mut assumed = self.assumed.borrow_mut();
        if pos != Pos::NONE
            && !assumed.iter().any(|it| it.unit == unit && it.path == path && it.def == *def)
        {
            assumed.push(Assumption { unit, path, def: def.clone(), pos });
        }
    }

    fn used(&self, unit: ScopeId, name: &Name) -> Option<ScopeId> {
        self.uses
            .borrow()
            .iter()
            .find(|(user, known_as, _)| *user == unit && known_as == name)
            .map(|it| it.2)
    }

    pub fn module_of(&self, scope: ScopeId) -> ScopeId {
        let it = self.scopes.get(scope.0);
        it.parent.filter(|_| it.is_block).map_or(scope, |parent| self.module_of(parent))
    }

    /// Follows modules and enums as far as they go, and tells how many segments that took. `None` if the
    /// item is only in the other namespace.
    fn walk(&self, scope: ScopeId, path: &Path, space: Space) -> Option<(Def, usize)> {
        let names: Vec<Name> = path.segments.iter().map(|segment| segment.name.clone()).collect();
        let space_at = |index: usize| if index + 1 == names.len() { space } else { Space::Types };
        let unit = self.unit(scope);
        let first = match (&path.root, &**names.first()?) {
            (Root::Library, _) => self.inside(ROOT, &names[0], space_at(0), ROOT),
            (Root::Crates, "core" | "std" | "cudarun" | "half") => {
                self.inside(ROOT, &names[0], Space::Types, ROOT)
            }
            (Root::Crates | Root::Type(..), _) => None,
            (_, "crate") => (unit == ROOT).then_some(Def::Module(ROOT)),
            (_, "self") => Some(Def::Module(self.module_of(scope))),
            (_, "super") => self
                .scopes
                .get(self.module_of(scope).0)
                .parent
                .map(|it| Def::Module(self.module_of(it))),
            _ => self.lookup(scope, &names[0], space_at(0), path.pos),
        };
        let (mut def, mut taken) = match first {
            Some(Def::Foreign(_)) | None => {
                // Where a used module lies is unknown, so it is known by its name, and rustc confirms that.
                let found = names
                    .iter()
                    .enumerate()
                    .find_map(|(index, name)| Some((self.used(unit, name)?, index + 1)));
                let Some((module, taken)) = found else {
                    return Some((first.unwrap_or_else(|| foreign(&names)), names.len()));
                };
                let lead = matches!(path.root, Root::Crates).then(|| "".into());
                if self.module_of(scope) == unit || &*names[0] != "super" {
                    self.assume(
                        unit,
                        lead.into_iter().chain(names[..taken].iter().cloned()).collect(),
                        &Def::Module(module),
                        path.pos,
                    );
                }
                (Def::Module(module), taken)
            }
            Some(def) => (def, 1),
        };
        while let Some(name) = names.get(taken) {
            def = match def {
                Def::Module(module) if &**name == "super" => match self.scopes.get(module.0).parent
                {
                    Some(parent) => Def::Module(self.module_of(parent)),
                    None => {
                        return self
                            .walk(
                                unit,
                                &Path { segments: path.segments[taken..].to_vec(), ..path.clone() },
                                space,
                            )
                            .map(|(def, more)| (def, more + taken));
                    }
                },
                Def::Module(module) => match self.inside(module, name, space_at(taken), scope) {
                    Some(def) => def,
                    None if [Space::Types, Space::Values]
                        .iter()
                        .any(|&other| self.inside(module, name, other, scope).is_some()) =>
                    {
                        return None;
                    }
                    None => foreign(&names),
                },
                Def::Builtin(Con::Prim(prim @ (Prim::F32 | Prim::F64))) if &**name == "consts" => {
                    self.known(&format!("{}_consts", prim.name()))?
                }
                Def::Adt(adt) => match self.variant(adt, name) {
                    Some(variant) => variant,
                    None => break,
                },
                Def::Foreign(_) => def,
                _ => break,
            };
            taken += 1;
        }
        Some((self.fits(&def, if taken == names.len() { space } else { Space::Types })?, taken))
    }

    /// The item that a path starts with, and how many segments name it. The rest name its members.
    pub fn resolve(&self, scope: ScopeId, path: &Path, space: Space) -> Result<(Def, usize)> {
        match self.walk(scope, path, space) {
            Some((Def::Foreign(why), _)) => Err(Error::new(path.pos, why)),
            found => {
                found.ok_or_else(|| Error::ill_typed(path.pos, "this names another kind of item"))
            }
        }
    }

    pub fn defines(&self, scope: ScopeId, name: &Name) -> bool {
        [Space::Types, Space::Values]
            .iter()
            .any(|&space| self.inside(scope, name, space, scope).is_some())
    }

    /// The library's item at a path.
    pub fn exported(&self, names: &[&str]) -> Option<Def> {
        let path = Path::new(Root::Library, names, Pos::NONE);
        [Space::Types, Space::Values].iter().find_map(|&space| self.whole(ROOT, &path, space))
    }

    pub fn trait_at(&self, scope: ScopeId, path: &Path) -> Option<TraitId> {
        if let Def::Trait(id) = self.whole(scope, path, Space::Types)? { Some(id) } else { None }
    }

    /// Whether the trait's methods can be called in `scope`.
    pub fn is_in_scope(&self, scope: ScopeId, wanted: TraitId) -> bool {
        let name = &self.traits.get(wanted.0).ast.name;
        let is_renamed = |id: ScopeId| {
            self.scopes.get(id.0).entries.borrow().values().flatten().any(|entry| {
                matches!(&entry.target, Target::Import(path) if self.trait_at(id, path) == Some(wanted))
            })
        };
        let is_in_prelude = || matches!(self.known("prelude"), Some(Def::Module(prelude)) if self.inside(prelude, name, Space::Types, ROOT) == Some(Def::Trait(wanted)));
        let enclosing = |id: &ScopeId| {
            Some(self.scopes.get(id.0)).filter(|it| it.is_block).and_then(|it| it.parent)
        };
        self.lookup(scope, name, Space::Types, Pos::NONE) == Some(Def::Trait(wanted))
            || is_in_prelude()
            || std::iter::successors(Some(scope), enclosing).any(is_renamed)
    }
}
