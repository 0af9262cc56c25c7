//! Which macro a path means: the last definition before it, or one that is imported.
//!
//! Each definition gets a first rule that no other has. A call of that rule goes where the macro was called, so
//! rustc confirms the answer.

use std::collections::HashMap;
use std::rc::Rc;

use proc_macro2::{Span, TokenTree};
use quote::{format_ident, quote};
use syn::{Item, UseTree};

use super::rules::Macro;
use super::tokens::{self, Kind, Token, name};
use crate::rust::front::Module;
use crate::rust::front::read::{Reader, item_attributes};

/// How the one token of that first rule starts.
pub const KEY: &str = "__the_macro_that_kernels_expand_";

/// The most imports that the search for one macro may follow.
const MAX_STEPS: usize = 1_000;

pub struct Definition {
    name: String,
    pub key: String,
    pub rules: Macro<[Token]>,
    /// What its `$crate` stands for.
    pub crate_path: Vec<Token>,
    /// Whether it has `#[macro_export]` in the crate being compiled. rustc lets no path there name such a macro.
    pub is_exported_here: bool,
}

/// A module, or a block.
#[derive(Default)]
struct Scope {
    parent: Option<usize>,
    unit: usize,
    is_block: bool,
    modules: HashMap<String, usize>,
    macros: HashMap<String, Rc<Definition>>,
    /// With no name it is a glob.
    imports: Vec<(Option<String>, Vec<String>)>,
}

struct Unit {
    /// The modules that it knows by name, itself among them.
    known: Vec<(String, usize)>,
    crate_path: Vec<Token>,
    is_in_this_crate: bool,
}

#[derive(Default)]
pub struct Scopes {
    /// Knows which `cfg`s hold in the unit that is open.
    pub reader: Reader,
    /// Each unit's root comes first.
    all: Vec<Scope>,
    units: Vec<Unit>,
    open: usize,
    /// The definitions in textual scope, the innermost last.
    pub textual: Vec<Rc<Definition>>,
    /// Those that a used module with `#[macro_use]` leaves in scope.
    inherited: Vec<Rc<Definition>>,
    exported: Vec<Rc<Definition>>,
    by_key: HashMap<String, Rc<Definition>>,
    /// How new keys start. Only the unit being expanded gets any.
    new_keys: Option<String>,
}

/// The key of a definition, if it has one yet.
pub fn key_of(definition: &syn::ItemMacro) -> Option<String> {
    let TokenTree::Group(rule) = definition.mac.tokens.clone().into_iter().next()? else {
        return None;
    };
    let TokenTree::Ident(key) = rule.stream().into_iter().next()? else { return None };
    Some(key.to_string()).filter(|key| key.starts_with(KEY))
}

impl Scopes {
    /// Finds the macros that are written out in `modules`, and opens the root of the last.
    pub fn new(modules: &mut [Module]) -> Self {
        let (mut this, span, count) = (Self::default(), Span::call_site(), modules.len());
        for (unit, module) in modules.iter().enumerate() {
            let is_in_this_crate = module.crate_name == modules[count - 1].crate_name;
            let crate_path = match module.crate_name.split(' ').next() {
                Some(name) if !is_in_this_crate && !name.is_empty() => {
                    vec![Token::new(Kind::Operator, "::", span), Token::name(name, span)]
                }
                _ => vec![Token::name("crate", span)],
            };
            let known = module.uses.iter().cloned().chain(module.name.clone().map(|it| (it, unit)));
            this.units.push(Unit { known: known.collect(), crate_path, is_in_this_crate });
            this.all.push(Scope { unit, is_block: module.name.is_none(), ..Scope::default() });
        }
        for (unit, module) in modules.iter_mut().enumerate() {
            (this.open, this.reader.true_cfgs) = (unit, module.true_cfgs.clone());
            this.new_keys = (unit + 1 == count).then(|| format!("{KEY}{}_", module.key));
            this.declare_all(&mut module.items);
            let left = std::mem::take(&mut this.textual);
            if module.has_macro_use && unit + 1 < count {
                this.inherited.extend(left);
            }
        }
        this
    }

    pub fn has_any(&self) -> bool {
        !self.by_key.is_empty()
    }

    pub fn is_around_lone_kernel(&self) -> bool {
        self.all[self.open].is_block && self.all[self.open].parent.is_none()
    }

    /// An import may come before the definition that it leads to.
    fn declare_all(&mut self, items: &mut [Item]) {
        for item in items {
            match item {
                _ if !self.reader.is_on(item_attributes(item)) => {}
                Item::Mod(syn::ItemMod { attrs, ident, content: Some((_, items)), .. }) => {
                    let outer = self.enter_module(ident, attrs);
                    self.declare_all(items);
                    self.leave(outer);
                }
                _ => self.declare(item),
            }
        }
    }

    /// Notes a definition or an import.
    pub fn declare(&mut self, item: &mut Item) {
        match item {
            Item::Macro(it) if it.mac.path.is_ident("macro_rules") => {
                let definition = self.definition(it);
                // One that cannot be read still hides the others.
                let own = it.ident.as_ref().map(name).filter(|_| definition.is_none());
                self.textual.retain(|it| Some(&it.name) != own.as_ref());
                self.textual.extend(definition);
            }
            Item::Use(it) => self.import(&it.tree, Vec::new()),
            _ => {}
        }
    }

    fn has(&self, attrs: &[syn::Attribute], word: &str) -> bool {
        self.reader.active(attrs).iter().any(|meta| meta.path().is_ident(word))
    }

    fn definition(&mut self, it: &mut syn::ItemMacro) -> Option<Rc<Definition>> {
        if key_of(it).is_none() {
            let key = format_ident!("{}{}", self.new_keys.as_ref()?, self.by_key.len());
            let rules = &it.mac.tokens;
            it.mac.tokens = quote!((#key) => { [] }; #rules);
            it.attrs.push(syn::parse_quote!(#[allow(unused_macro_rules)]));
        }
        let (key, unit) = (key_of(it)?, &self.units[self.all[self.open].unit]);
        if let Some(known) = self.by_key.get(&key) {
            return Some(known.clone());
        }
        let is_exported = self.has(&it.attrs, "macro_export");
        let definition = Rc::new(Definition {
            name: name(it.ident.as_ref()?),
            key: key.clone(),
            rules: Macro::new(&tokens::read(it.mac.tokens.clone())[..])?,
            crate_path: unit.crate_path.clone(),
            is_exported_here: is_exported && unit.is_in_this_crate,
        });
        self.exported.extend(is_exported.then(|| definition.clone()));
        self.by_key.insert(key, definition.clone());
        Some(definition)
    }

    fn import(&mut self, tree: &UseTree, mut path: Vec<String>) {
        let (last, known_as) = match tree {
            UseTree::Path(it) => {
                path.push(name(&it.ident));
                return self.import(&it.tree, path);
            }
            UseTree::Group(it) => {
                return it.items.iter().for_each(|it| self.import(it, path.clone()));
            }
            UseTree::Glob(_) => (None, None),
            UseTree::Name(it) => (Some(name(&it.ident)), None),
            UseTree::Rename(it) => (Some(name(&it.ident)), Some(name(&it.rename))),
        };
        path.extend(last.clone().filter(|last| last != "self" || path.is_empty()));
        let known_as = last.and(known_as.or_else(|| path.last().cloned()));
        let textual = if let [only] = &path[..] { self.textual(only) } else { None };
        let scope = &mut self.all[self.open];
        scope.macros.extend(known_as.clone().zip(textual));
        let import = (known_as, path);
        if !scope.imports.contains(&import) {
            scope.imports.push(import);
        }
    }

    fn add(&mut self, is_block: bool) -> usize {
        let (parent, unit) = (Some(self.open), self.all[self.open].unit);
        self.all.push(Scope { parent, unit, is_block, ..Scope::default() });
        self.all.len() - 1
    }

    /// Gives what [`Scopes::leave`] needs.
    pub fn enter_module(&mut self, ident: &syn::Ident, attrs: &[syn::Attribute]) -> Outer {
        let known = self.all[self.open].modules.get(&name(ident)).copied();
        let module = known.unwrap_or_else(|| self.add(false));
        self.all[self.open].modules.insert(name(ident), module);
        let textual = if self.has(attrs, "macro_use") { usize::MAX } else { self.textual.len() };
        Outer { scope: std::mem::replace(&mut self.open, module), textual }
    }

    pub fn enter_block(&mut self) -> Outer {
        let block = self.add(true);
        Outer { scope: std::mem::replace(&mut self.open, block), textual: self.textual.len() }
    }

    pub fn leave(&mut self, outer: Outer) {
        self.open = outer.scope;
        self.textual.truncate(outer.textual);
    }

    fn textual(&self, name: &str) -> Option<Rc<Definition>> {
        self.inherited.iter().chain(&self.textual).rfind(|it| it.name == name).cloned()
    }

    /// What a path means here, and whether it is in textual scope.
    pub fn find(&self, path: &syn::Path) -> Option<(Rc<Definition>, bool)> {
        let names: Vec<_> = path.segments.iter().map(|it| name(&it.ident)).collect();
        let textual = if let [only] = &names[..] { self.textual(only) } else { None };
        let mut search = Search { scopes: self, seeking: Vec::new(), steps: 0 };
        textual.map(|it| (it, true)).or_else(|| Some((search.macro_at(self.open, &names)?, false)))
    }

    /// `scope`, the blocks around it, and then its module.
    fn lexical(&self, scope: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(scope), |&it| {
            self.all[it].parent.filter(|_| self.all[it].is_block)
        })
    }

    fn module_of(&self, scope: usize) -> Option<usize> {
        self.lexical(scope).find(|&it| !self.all[it].is_block)
    }
}

/// The scope that was open before, and how much was in textual scope there.
pub struct Outer {
    scope: usize,
    textual: usize,
}

struct Search<'a> {
    scopes: &'a Scopes,
    /// The imports being followed, which stops them from going in circles.
    seeking: Vec<(usize, usize)>,
    steps: usize,
}

impl Search<'_> {
    /// Tries each import of `scope` that may bring `name`. `find` gets the whole path.
    fn imported<T>(
        &mut self,
        scope: usize,
        name: &str,
        find: fn(&mut Self, usize, &[String]) -> Option<T>,
    ) -> Option<T> {
        let imports = self.scopes.all[scope].imports.iter().enumerate();
        let named = imports.clone().filter(|(_, it)| it.0.as_deref() == Some(name));
        named.chain(imports.filter(|(_, it)| it.0.is_none())).find_map(
            |(index, (known_as, path))| {
                self.steps += 1;
                if self.steps > MAX_STEPS || self.seeking.contains(&(scope, index)) {
                    return None;
                }
                let path: Vec<_> =
                    path.iter().cloned().chain(known_as.is_none().then(|| name.into())).collect();
                self.seeking.push((scope, index));
                let found = find(self, scope, &path);
                self.seeking.pop();
                found
            },
        )
    }

    fn macro_at(&mut self, from: usize, path: &[String]) -> Option<Rc<Definition>> {
        let (scopes, (name, modules)) = (self.scopes, path.split_last()?);
        let within = |this: &mut Self, scope: usize| {
            let own = scopes.all[scope].macros.get(name).cloned();
            own.or_else(|| this.imported(scope, name, Self::macro_at))
        };
        if modules.is_empty() {
            return scopes.lexical(from).find_map(|scope| within(self, scope));
        }
        match (self.module_at(from, modules), modules) {
            (Some(module), _) => within(self, module),
            (None, [root]) => {
                let is_of_root = |it: &Definition| match &**root {
                    "crate" | "$crate" => it.is_exported_here,
                    _ => it.crate_path.last().is_some_and(|last| *last.text == **root),
                };
                scopes.exported.iter().find(|it| it.name == *name && is_of_root(it)).cloned()
            }
            _ => None,
        }
    }

    /// Outside the units, a module is known only by its name.
    fn module_at(&mut self, from: usize, path: &[String]) -> Option<usize> {
        let (scopes, mut at) = (self.scopes, None);
        let within = |this: &mut Self, scope: usize, name: &String| {
            let own = scopes.all[scope].modules.get(name).copied();
            own.or_else(|| this.imported(scope, name, Self::module_at))
        };
        for (index, name) in path.iter().enumerate() {
            let known = &scopes.units[scopes.all[from].unit].known;
            let by_name = known.iter().find(|it| it.0 == *name).map(|it| it.1);
            let here = if index == 0 { scopes.module_of(from) } else { at };
            at = match (&**name, at) {
                ("self", _) => here,
                ("super", _) => here.and_then(|it| scopes.module_of(scopes.all[it].parent?)),
                (_, Some(module)) => Some(
                    within(self, module, name)
                        .or(by_name.filter(|_| module < scopes.units.len()))?,
                ),
                _ if index == 0 => {
                    scopes.lexical(from).find_map(|it| within(self, it, name)).or(by_name)
                }
                _ => by_name,
            };
        }
        at
    }
}
