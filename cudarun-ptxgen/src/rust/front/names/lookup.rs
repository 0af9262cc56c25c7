//! What one name means in one scope, and in the scopes around it.
//!
//! A scope's own items and named imports settle a name, since rustc allows no second one. Any other answer
//! could be changed by what we cannot see, such as a macro's items. So it leaves a [`Lookup`] for rustc to confirm.

use super::known::PRELUDE;
use super::{Def, Foreign, Items, Reach, Target};
use crate::rust::front::ast::{Form, Name, Path, Space};
use crate::rust::front::error::Pos;
use crate::rust::front::ty::{AdtId, Con, Prim, ScopeId, TraitId};

/// The most imports that one path may pass through at once, and in all.
const MAX_DEPTH: usize = 64;
const MAX_STEPS: usize = 100_000;

/// What a kernel may use with no import that we can see. rustc confirms that there is one.
const TAKEN_AS_IMPORTED: &[&[&str]] = &[
    &["cudarun", "device"],
    &["cudarun", "prelude"],
    &["half", "prelude"],
    &["glam", "prelude"],
    &["num_complex"],
    &["cudarun", "texture"],
];

/// The traits that an older edition's prelude lacks.
const SINCE_2021: [&str; 2] = ["TryFrom", "TryInto"];

#[derive(Clone)]
pub struct Lookup {
    pub scope: ScopeId,
    pub name: Name,
    pub assumed: Assumed,
    pub pos: Pos,
}

#[derive(Clone)]
pub enum Assumed {
    /// A glob gives the module this item, and nothing hides it.
    Glob(Def),
    /// The module lacks the name, so it is a crate, a primitive type or a prelude's item.
    Standard(Def),
    /// The name ends this path, which leaves the unit and comes to a module that we know.
    Outside(Path, ScopeId),
    /// A block's glob of this path brings the name, and its other globs bring nothing else under it.
    BlockGlob(Path, Vec<Path>, Space),
    /// A glob of this path in the block does not bring the name, or would not.
    NotInBlockGlob(Path, Space),
}

/// Answers one question about names.
pub struct Resolver<'a> {
    pub(super) items: &'a Items,
    /// The names being sought, which stops imports from going in circles.
    seeking: Vec<(ScopeId, Name, Space)>,
    steps: usize,
    pub lookups: Vec<Lookup>,
}

impl<'a> Resolver<'a> {
    pub fn new(items: &'a Items) -> Self {
        Self { items, seeking: Vec::new(), steps: 0, lookups: Vec::new() }
    }

    pub(super) fn assume(&mut self, scope: ScopeId, name: &Name, assumed: Assumed) {
        if !self.items.is_library(scope) {
            self.lookups.push(Lookup { scope, name: name.clone(), assumed, pos: Pos::NONE });
        }
    }

    /// What an item is in a namespace, and the most that its name there can reach.
    fn in_space(&self, def: &Def, reach: Reach, space: Space) -> Option<(Def, Reach)> {
        match (def, space) {
            (Def::Adt(id), Space::Values) => {
                let adt = self.items.adt(*id);
                let variant = adt.ast.variants.first().filter(|it| it.form != Form::Named)?;
                // A constructor is as private as the most private field.
                let fields =
                    variant.fields.iter().map(|it| self.items.reach(adt.scope, &it.visibility));
                let reach = fields.fold(reach, |all, field| self.items.narrower(all, field));
                (!adt.ast.is_enum).then_some((Def::Variant(*id, 0), reach))
            }
            (Def::Routine(_), Space::Values) => Some((def.clone(), reach)),
            (Def::Routine(_), Space::Types) | (_, Space::Values) => None,
            _ => Some((def.clone(), reach)),
        }
    }

    pub fn variant(&self, id: AdtId, name: &str, space: Space) -> Option<Def> {
        let adt = &self.items.adt(id).ast;
        let index = adt.variants.iter().position(|it| adt.is_enum && &*it.name == name)?;
        let is_there = space == Space::Types || adt.variants[index].form != Form::Named;
        is_there.then_some(Def::Variant(id, index as u32))
    }

    /// What a scope itself defines or imports under a name, and who may see that.
    pub fn in_scope(&mut self, id: ScopeId, name: &Name, space: Space) -> Option<(Def, Reach)> {
        let scope = self.items.scope(id);
        let entries = scope.entries.get(name).map_or(&[][..], Vec::as_slice);
        let own = entries.iter().find_map(|entry| match &entry.target {
            Target::Item(def) => self.in_space(def, entry.reach, space),
            Target::Unsupported(only, def) => {
                only.is_none_or(|only| only == space).then(|| (def.clone(), entry.reach))
            }
            Target::Import(_) => None,
        });
        if own.is_some() || entries.is_empty() && scope.globs.is_empty() {
            return own;
        }
        let key = (id, name.clone(), space);
        if self.seeking.contains(&key) {
            return None;
        }
        self.steps += 1;
        if self.seeking.len() > MAX_DEPTH || self.steps > MAX_STEPS {
            let why = "this name comes through too many imports for a kernel\nhelp: import it from where it is defined";
            return Some((Foreign::because(why), Reach::Everywhere));
        }
        self.seeking.push(key);
        let imported = entries.iter().filter_map(|entry| {
            let Target::Import(path) = &entry.target else { return None };
            let (def, reach) = self.import(id, path, space)?;
            Some((def, self.items.narrower(entry.reach, reach)))
        });
        // We cannot tell which namespaces a foreign import fills, so it yields to one that we can see.
        let imported = imported.min_by_key(|(def, _)| matches!(def, Def::Foreign(_)));
        let found = imported.or_else(|| self.through_globs(id, name, space));
        self.seeking.pop();
        found
    }

    fn through_globs(&mut self, id: ScopeId, name: &Name, space: Space) -> Option<(Def, Reach)> {
        let (items, start) = (self.items, self.lookups.len());
        let (scope, mut best) = (items.scope(id), None::<(Def, Reach, &Path)>);
        let (mut trail, mut givers) = (Vec::new(), Vec::new());
        for (path, reach) in &scope.globs {
            let found = match self.import(id, path, Space::Types) {
                Some((Def::Module(module), _)) if module != id => {
                    self.in_scope(module, name, space)
                }
                Some((Def::Adt(adt), reach)) => {
                    self.variant(adt, name, space).map(|def| (def, reach))
                }
                _ => None,
            };
            let lookups = self.lookups.split_off(start);
            let Some((def, own)) = found.filter(|(_, own)| items.is_visible(*own, id)) else {
                continue;
            };
            givers.push((path, def.clone()));
            // rustc refuses two globs that bring two items, so the others can only reach further.
            let reach = items.narrower(*reach, own);
            let is_better = best.as_ref().is_none_or(|(known, widest, _)| {
                if *known == def {
                    !items.covers(*widest, reach)
                } else {
                    matches!(known, Def::Foreign(_))
                }
            });
            if is_better {
                (best, trail) = (Some((def, reach, path)), lookups);
            }
        }
        match (&best, scope.is_block()) {
            (Some((def, ..)), false) => self.assume(id, name, Assumed::Glob(def.clone())),
            (Some((def, _, path)), true) => {
                self.lookups.append(&mut trail);
                let agrees =
                    |other| givers.iter().any(|it| std::ptr::eq(it.0, other) && it.1 == *def);
                let others = scope.globs.iter().map(|it| &it.0).filter(|it| !agrees(*it));
                self.assume(
                    id,
                    name,
                    Assumed::BlockGlob((*path).clone(), others.cloned().collect(), space),
                );
            }
            (None, true) => {
                for (path, _) in &scope.globs {
                    self.assume(id, name, Assumed::NotInBlockGlob(path.clone(), space));
                }
            }
            (None, false) => {}
        }
        best.map(|(def, reach, _)| (def, reach))
    }

    /// What a block gives a name, for code in it. `None` sends the search outwards.
    pub fn in_block(&mut self, id: ScopeId, name: &Name, space: Space) -> Option<Def> {
        let (scope, found) = (self.items.scope(id), self.in_scope(id, name, space));
        if scope.has_macros && !scope.entries.contains_key(name) {
            return Some(Foreign::because(&format!(
                "a kernel cannot tell whether a macro in this block defines `{name}`\nhelp: move the macro's call, or the item that has it, out of the function"
            )));
        }
        // An import that fills only the other namespace could fill this one too, with a macro's item.
        for entry in scope.entries.get(name).into_iter().flatten().filter(|_| found.is_none()) {
            if let Target::Import(path) = &entry.target
                && let ([home @ .., last], false) = (&path.segments[..], path.is_module)
                && !home.is_empty()
            {
                let home = Path { segments: home.to_vec(), ..path.clone() };
                self.assume(id, &last.name, Assumed::NotInBlockGlob(home, space));
            }
        }
        found.map(|(def, _)| def)
    }

    /// A name with nothing before it.
    pub fn lexical(&mut self, start: ScopeId, name: &Name, space: Space) -> Option<Def> {
        let items = self.items;
        let found = items.lexical(start).find_map(|id| match items.scope(id).is_block() {
            true => self.in_block(id, name, space),
            false => self.in_scope(id, name, space).map(|(def, _)| def),
        });
        found.or_else(|| {
            let def = self.standard(start, name, space)?;
            self.assume(items.module_of(start), name, Assumed::Standard(def.clone()));
            Some(def)
        })
    }

    /// What a name means where no scope has it.
    fn standard(&mut self, scope: ScopeId, name: &Name, space: Space) -> Option<Def> {
        let items = self.items;
        if space == Space::Types {
            let used = items.unit(scope).uses.iter().find(|(known_as, _)| known_as == name);
            let found = (used.map(|(_, unit)| Def::Module(*unit)))
                .or_else(|| primitive(name))
                .or_else(|| self.crate_named(name));
            if found.is_some() {
                return found;
            }
        }
        let assumed = TAKEN_AS_IMPORTED.iter().filter(|_| !items.is_library(scope));
        let preludes = [&PRELUDE[..]].into_iter().chain(assumed.copied());
        preludes.filter_map(|path| items.library_module(path)).find_map(|module| {
            let (def, reach) = self.in_scope(module, name, space)?;
            (reach == Reach::Everywhere && !matches!(def, Def::Foreign(_))).then_some(def)
        })
    }

    pub(super) fn crate_named(&self, name: &str) -> Option<Def> {
        let is_known = matches!(
            name,
            "core" | "std" | "cudarun" | "bytemuck" | "half" | "glam" | "num_complex"
        );
        is_known.then(|| self.items.library_module(&[name]).map(Def::Module))?
    }

    /// Takes the library's item to be imported under its own name, out of our sight.
    pub fn assume_imported(&mut self, scope: ScopeId, def: Def) {
        if let Some((_, name)) = self.items.home(&def) {
            self.assume(self.items.module_of(scope), name, Assumed::Standard(def));
        }
    }

    /// Whether we can see that the trait's methods may be called in `scope`. Hiding its name changes nothing.
    pub fn has_in_scope(&mut self, scope: ScopeId, wanted: TraitId) -> bool {
        let (items, def) = (self.items, Def::Trait(wanted));
        let names = || [&items.trait_(wanted).ast.name].into_iter().chain(&items.renamings);
        let has = |this: &mut Self, id| {
            names().any(|name| {
                let start = this.lookups.len();
                let is_it = this.in_scope(id, name, Space::Types).is_some_and(|it| it.0 == def);
                if !is_it {
                    this.lookups.truncate(start);
                }
                is_it
            })
        };
        let in_prelude = items.library_module(&PRELUDE).is_some_and(|id| has(self, id));
        let is_recent = SINCE_2021.contains(&&*items.trait_(wanted).ast.name);
        if in_prelude && !is_recent || items.lexical(scope).any(|id| has(self, id)) {
            return true;
        }
        if in_prelude {
            self.assume_imported(scope, def);
        }
        in_prelude
    }
}

pub(super) fn primitive(name: &str) -> Option<Def> {
    let con = if name == "str" { Con::Str } else { Con::Prim(Prim::named(name)?) };
    Some(Def::Builtin(con))
}
