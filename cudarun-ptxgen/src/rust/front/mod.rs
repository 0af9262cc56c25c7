//! The front end: from the items of a `#[kernels]` module to the IR of each kernel.
//!
//! | Stage | Takes | Gives |
//! |---|---|---|
//! | `macros` | `syn`'s tree | the same, with the module's own macros expanded |
//! | `read` | `syn`'s tree | our syntax tree |
//! | `names` | that | `Items`, and what each path means |
//! | `types` | `Items` | `Types`: each item's signature |
//! | `infer` | `Types` | `Bodies`, with their types |
//! | `lower` | `Bodies` | one IR function for each kernel |
//!
//! The compiler sees only tokens, so `witness` has rustc confirm what the stages took them to mean.

mod ast;
mod error;
mod evidence;
mod infer;
mod library;
mod lower;
mod macros;
mod memo;
mod names;
mod parameter;
mod read;
#[cfg(feature = "spirv")]
pub(super) mod routines;
mod tree;
mod ty;
mod types;
mod witness;

use std::rc::Rc;

use proc_macro2::{Span, TokenStream};
use quote::quote_spanned;

pub use infer::TypeHints;
pub use lower::{Message, Passing, Record, Shape, TileUse, Tiling};
pub use macros::{DOLLAR, bound_names, expand_macros};
pub use names::DEVICE_NAMES;
pub use read::{cfg_key, is_kernel, split_predicate};
pub use ty::Prim;
pub use witness::{Grouped, Staging, identifier, quiet};

use super::ir::{Function, Location};
use ast::Space;
use error::{Error, Pos};
use infer::Bodies;
use lower::Constants;
use names::{Def, Items, Resolver, UnitSource};
use read::Reader;
use read::marks::{Mark, mark};
use ty::{Con, RoutineId, ScopeId, Ty};
use types::{Anonymous, Env};
use witness::{Witness, Witnesses};

/// The module in each unit that has its source and a type of its own. If a path in `uses` leads to no unit, rustc shows
/// this name. It is a module since that may hide one from a glob, which a macro may not.
pub const EXPORT: &str = "__the_kernels_attribute";
pub const UNIT_TYPE: &str = "TheModuleNamedInUses";

/// The contents of a `#[kernels]` module, or a lone kernel.
#[derive(Default)]
pub struct Module {
    /// A lone kernel has none.
    pub name: Option<String>,
    /// No other module has it. It can be part of a name.
    pub key: String,
    pub crate_name: String,
    pub items: Vec<syn::Item>,
    /// The [`cfg_key`]s of the predicates that hold in its crate.
    pub true_cfgs: Vec<String>,
    /// The modules that it uses: the name that it knows each by, and its earlier place in the list.
    pub uses: Vec<(String, usize)>,
    /// Whether its macros stay in scope after it.
    pub has_macro_use: bool,
    /// For the constants from outside that it names.
    pub type_hints: Option<TypeHints>,
}

pub struct Compiler {
    reader: Reader,
    bodies: Bodies,
    constants: Rc<Constants>,
    /// The root of the module being expanded.
    home: ScopeId,
    used: Vec<syn::Path>,
    witnesses: Witnesses,
}

/// One instance of a kernel in the home module.
pub struct Request<'a> {
    pub name: &'a syn::Ident,
    /// Its types and constants, in the order of its generic parameters.
    pub args: Vec<TokenStream>,
    pub checks_indices: bool,
    pub is_fast: bool,
}

pub struct Compiled {
    pub function: Function,
    pub locations: Vec<Location>,
    /// The code at each of those, for [`Compiler::refusal`].
    pub origins: Vec<Origin>,
    pub passing: Vec<Passing>,
    pub param_bytes: usize,
    pub sites: Vec<(Location, Message)>,
    /// What a [`Shape::Text`] is an index into.
    pub texts: Vec<String>,
    pub tiles: TileUse,
}

/// A piece of the user's code.
#[derive(Clone, Copy)]
pub struct Origin(Pos);

#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// The first and last token of what is at fault.
    pub spans: Option<(Span, Span)>,
    pub message: String,
    /// The mark of the home module's function that it is in.
    body: Option<Pos>,
}

impl Diagnostic {
    pub fn new(span: Span, message: String) -> Self {
        Self { spans: Some((span, span)), message, body: None }
    }
}

impl Compiler {
    /// The last module is the one being expanded, and `used` has a path from its root to each module that it
    /// uses. Its items get marks, so they must go through [`Compiler::fill`] on their way back to rustc.
    /// `features` are those of the device library that are on.
    pub fn new(
        modules: &mut [Module],
        used: Vec<syn::Path>,
        features: &[&'static str],
    ) -> Result<Self, String> {
        let library = library::bodies(features)?;
        let (mut items, mut reader) = ((*library.types.items).clone(), Reader::default());
        let (mut roots, count) = (Vec::new(), modules.len());
        for module in &mut *modules {
            (reader.true_cfgs, reader.is_marking) =
                (module.true_cfgs.clone(), roots.len() + 1 == count);
            let uses = module
                .uses
                .iter()
                .filter_map(|(name, index)| Some((name.as_str().into(), *roots.get(*index)?)));
            roots.push(items.add_unit(UnitSource {
                name: module.name.as_deref().map(Into::into),
                key: module.key.as_str().into(),
                crate_name: module.crate_name.as_str().into(),
                uses: uses.collect(),
                contents: reader.unit(&mut module.items),
            }));
        }
        reader.is_marking = false;
        let (home, constants) =
            (*roots.last().ok_or("there is no module")?, Rc::new(Constants::default()));
        let mut bodies = library.fork(items.into(), constants.clone());
        let hints = modules.iter().map(|module| module.type_hints.clone());
        bodies.type_hints =
            roots.iter().zip(hints).filter_map(|(root, it)| Some((*root, it?))).collect();
        Ok(Self { reader, bodies, constants, home, used, witnesses: Witnesses::default() })
    }

    fn items(&self) -> &Items {
        &self.bodies.types.items
    }

    fn diagnostics(&self, error: Error) -> Vec<Diagnostic> {
        let each = error.problems().iter().map(|problem| {
            let around = self.reader.marks.iter().filter(|(_, what)| {
                matches!(what, Mark::Function(inside, _) if inside.contains(&problem.pos))
            });
            let body = around.map(|(mark, _)| *mark).max();
            Diagnostic {
                spans: self.reader.span(problem.pos),
                message: problem.message.to_string(),
                body,
            }
        });
        each.collect()
    }

    /// An error that a later stage has found there.
    pub fn refusal(&self, origin: Origin, message: String) -> Vec<Diagnostic> {
        self.diagnostics(Error::new(origin.0, message))
    }

    /// Whether no `cfg` removes what has these attributes.
    pub fn is_on(&self, attrs: &[syn::Attribute]) -> bool {
        self.reader.is_on(attrs)
    }

    /// Why the home module's code may not be what we see, if it has these attributes.
    pub fn attribute_macro(&self, attrs: &[syn::Attribute]) -> Option<String> {
        self.reader.attribute_macro(attrs)
    }

    /// Whether the macro is to import this name into the home module. It is one of [`DEVICE_NAMES`], or a used
    /// module's.
    pub fn needs_import(&self, name: &str) -> bool {
        self.items().unit(self.home).added_imports.iter().any(|it| &**it == name)
    }

    fn function(&self, name: &syn::Ident) -> error::Result<RoutineId> {
        match Resolver::new(self.items()).in_scope(self.home, &read::name(name), Space::Values) {
            Some((Def::Routine(id), _)) => Ok(id),
            _ => Err(Error::new(Pos::NONE, format!("`{name}` is defined twice"))),
        }
    }

    fn instance(&mut self, request: &Request<'_>) -> error::Result<(RoutineId, Vec<Ty>)> {
        let (id, env) = (self.function(request.name)?, Env::new(self.home, &[]));
        let it = self.items().routine(id).ast.clone();
        if it.generics.params.len() != request.args.len() {
            return Err(Error::new(
                it.pos,
                "a kernel cannot take an `impl Trait`\nhelp: name the parameter, and list its types: `#[kernel(T = [f32])]`",
            ));
        }
        let args = it.generics.params.iter().zip(&request.args).map(|(param, tokens)| {
            let written = match param.const_type {
                Some(_) => syn::parse2(tokens.clone()).map(|value| self.reader.value(&value)),
                None => syn::parse2(tokens.clone()).map(|ty| self.reader.ty(&ty)),
            };
            let written = written
                .map_err(|error| Error::new(self.reader.at(error.span()), error.to_string()))?;
            let arg = self.bodies.types.argument(&env, &written, self.home, param)?;
            Ok(self.bodies.concrete(&arg, written.pos)?.0)
        });
        Ok((id, args.collect::<error::Result<_>>()?))
    }

    /// The value of a constant `u64` expression, which may name the kernel's generic parameters.
    pub fn evaluate(
        &mut self,
        request: &Request<'_>,
        expr: &syn::Expr,
    ) -> Result<u64, Vec<Diagnostic>> {
        let (expr, ty) = (self.reader.anonymous(expr), Ty::of(Prim::U64));
        let value = self.instance(request).and_then(|(id, args)| {
            let env = (*self.bodies.types.signature(id)?.env).clone();
            self.bodies.evaluate(&Anonymous { env, expr, ty }, &args)
        });
        value.map_err(|error| self.diagnostics(error))
    }

    /// For a kernel that has no tiles.
    pub fn compile(
        &mut self,
        request: &Request<'_>,
        locate: &dyn Fn(Span) -> Location,
    ) -> Result<Compiled, Vec<Diagnostic>> {
        self.compile_as(request, Tiling::NONE, locate)
    }

    /// What a [`Shape::Text`] is an index into. It only grows.
    pub fn texts(&self) -> Vec<String> {
        self.constants.texts.borrow().iter().map(|text| text.to_string()).collect()
    }

    /// An expression for the bits of each constant from outside, in the order that the PTX numbers them. It only grows.
    pub fn handed(&self) -> Vec<TokenStream> {
        let witness = Witness::new(&self.bodies, &self.reader, self.home, &self.used);
        self.constants
            .handed
            .borrow()
            .iter()
            .map(|it| witness.bits(*it).unwrap_or_default())
            .collect()
    }

    /// The item that those need beside a lone kernel's launcher.
    pub fn beside_launcher(&self) -> Option<TokenStream> {
        Witness::new(&self.bodies, &self.reader, self.home, &self.used)
            .lone_carrier(&self.constants.handed.borrow())
    }

    pub fn compile_as(
        &mut self,
        request: &Request<'_>,
        tiling: Tiling,
        locate: &dyn Fn(Span) -> Location,
    ) -> Result<Compiled, Vec<Diagnostic>> {
        let settings = lower::Settings {
            checks_indices: request.checks_indices,
            is_fast: request.is_fast,
            is_constant: false,
            pins_variables: false,
            has_library_drop: false,
            tiling,
        };
        let lowered = self.instance(request).and_then(|(id, args)| {
            let instance = Ty::new(Con::Routine(id), args);
            let lowered = lower::kernel(&self.bodies, &self.constants, &instance, settings)?;
            let witness = Witness::new(&self.bodies, &self.reader, self.home, &self.used);
            for claim in self.constants.claims.take() {
                witness.for_layout(&mut self.witnesses, &claim)?;
            }
            witness.for_kernel(&mut self.witnesses, &lowered.reliance).map(|()| lowered)
        });
        let lower::Lowered { function, passing, param_bytes, positions, sites, tiles, .. } =
            lowered.map_err(|error| self.diagnostics(error))?;
        #[cfg(feature = "spirv")]
        routines::prepare(&self.bodies, &function);
        let locate =
            |pos| locate(self.reader.span(pos).map_or(request.name.span(), |(first, _)| first));
        Ok(Compiled {
            function,
            locations: positions.iter().copied().map(locate).collect(),
            origins: positions.into_iter().map(Origin).collect(),
            passing,
            param_bytes,
            sites: sites.into_iter().map(|(pos, message)| (locate(pos), message)).collect(),
            texts: self.texts(),
            tiles,
        })
    }

    /// What the launcher of the kernel `name` does with a parameter, if it takes it apart. An error is a message.
    pub fn grouped(&self, name: &syn::Ident, index: usize) -> Option<Result<Grouped, String>> {
        Witness::new(&self.bodies, &self.reader, self.home, &self.used)
            .grouped(self.function(name).ok()?, index)
    }

    /// Where the parts of such a parameter go, as the runtime's `Slot`s. Its type is at `span`.
    pub fn slots(&self, passing: &Passing, span: Span) -> Result<Vec<TokenStream>, String> {
        let Passing::Packed(packed) = passing else { return Ok(Vec::new()) };
        Witness::new(&self.bodies, &self.reader, self.home, &self.used).slots(packed, span)
    }

    /// Gives the home module's types what launchers need to pass them.
    pub fn add_groups(&mut self) {
        Witness::new(&self.bodies, &self.reader, self.home, &self.used)
            .for_groups(&mut self.witnesses);
    }

    /// Has rustc confirm all that the home module was taken to mean.
    pub fn confirm(&mut self) {
        Witness::new(&self.bodies, &self.reader, self.home, &self.used)
            .for_unit(&mut self.witnesses);
    }

    /// Has rustc raise an error of the kernel `name`, unless it finds one of its own in the same function, which
    /// it would say better. A constant in a pattern is evaluated just then, by `cargo check` too.
    pub fn raise(&mut self, name: &syn::Ident, diagnostic: &Diagnostic) -> syn::Result<()> {
        let Diagnostic { spans, message, body } = diagnostic;
        let own = self.function(name).map(|id| self.items().routine(id).ast.mark);
        let body = body.or(own.ok()).ok_or_else(|| syn::Error::new(name.span(), message))?;
        let (first, last) = spans.unwrap_or((name.span(), name.span()));
        let (call, arguments) =
            (quote_spanned!(first=> ::core::panic!), quote_spanned!(last=> ("{}", #message)));
        self.witnesses.raise(
            body,
            quote::quote!({
                struct Kernel;
                impl Kernel {
                    const ERROR: ::core::primitive::u8 = #call #arguments;
                }
                if let Kernel::ERROR = 0 {}
            }),
        );
        Ok(())
    }

    /// The home module's code as it was written, with the witnesses and errors that belong in it.
    pub fn fill(&self, tokens: TokenStream) -> TokenStream {
        Witness::new(&self.bodies, &self.reader, self.home, &self.used)
            .fill(&self.witnesses, tokens)
    }

    /// The items that belong in the home module's root.
    pub fn root_witnesses(&self) -> TokenStream {
        self.fill(mark(self.items().scope(self.home).mark, []))
    }
}
