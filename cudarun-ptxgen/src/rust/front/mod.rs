//! The front end: from the items of a `#[kernels]` module to the IR of each kernel.
//!
//! `read` makes our syntax tree, `names` says what its paths mean, `infer` types each body, and `lower`
//! inlines it all. The compiler sees only tokens, so `witness` has rustc confirm what it took them to mean.

mod ast;
mod error;
mod infer;
mod library;
mod lower;
mod names;
mod read;
mod tree;
mod ty;
mod witness;

use proc_macro2::{Span, TokenStream};

pub use lower::{Message, Passing, Shape};
pub use read::{cfg_key, split_predicate};
pub use ty::Prim;
pub use witness::identifier;

use super::ir::{Function, Location};
use error::{Error, Pos};
use names::{Def, Env, Program, Space};
use read::Reader;
use ty::{Con, ScopeId, Ty};

/// The contents of a `#[kernels]` module, or a lone kernel.
pub struct Module {
    pub items: Vec<syn::Item>,
    /// The [`cfg_key`]s of the predicates that hold in its crate.
    pub true_cfgs: Vec<String>,
    /// The modules that it uses: the name that it knows each by, and its place in the list.
    pub uses: Vec<(String, usize)>,
}

pub struct Compiler {
    program: Program,
    reader: Reader,
    /// The root of the module being expanded.
    home: ScopeId,
    first_routine: u32,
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
    pub passing: Vec<Passing>,
    pub param_bytes: usize,
    pub sites: Vec<(Location, Message)>,
    /// What a [`Shape::Text`] is an index into.
    pub texts: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// The first and last token of what is at fault.
    pub spans: Option<(Span, Span)>,
    pub message: String,
    /// The function body that it is in, as [`Compiler::each_body`] counts them.
    pub body: Option<usize>,
}

impl Compiler {
    /// The last module is the one being expanded.
    pub fn new(modules: &[Module], has_half: bool) -> Result<Self, String> {
        let program = library::program(has_half).map_err(|error| error.message.to_string())?;
        let (mut reader, mut roots, mut first_routine) = (Reader::default(), Vec::new(), 0);
        for (index, module) in modules.iter().enumerate() {
            (reader.true_cfgs, reader.keeps_copies) =
                (module.true_cfgs.clone(), index + 1 == modules.len());
            reader.macros.clear();
            first_routine = program.routines.count();
            roots.push(program.add_scope(None, false, &reader.module(&module.items)));
        }
        for (module, &root) in modules.iter().zip(&roots) {
            let used = module.uses.iter().filter_map(|(name, index)| {
                Some((root, name.as_str().into(), *roots.get(*index)?))
            });
            program.uses.borrow_mut().extend(used);
        }
        Ok(Self {
            program,
            reader,
            home: *roots.last().ok_or("there is no module")?,
            first_routine,
        })
    }

    fn diagnostic(&self, error: Error) -> Diagnostic {
        let body = self.reader.copies.iter().position(|(range, _)| range.contains(&error.pos.0));
        Diagnostic { spans: self.reader.span(error.pos), message: error.message.to_string(), body }
    }

    /// Whether no `cfg` removes what has these attributes.
    pub fn is_on(&self, attrs: &[syn::Attribute]) -> bool {
        self.reader.is_on(attrs)
    }

    /// Whether the home module defines or imports this name itself.
    pub fn defines(&self, name: &str) -> bool {
        self.program.defines(self.home, &name.into())
    }

    /// Visits the function bodies among the home module's `items`.
    pub fn each_body(&self, items: &mut [syn::Item], visit: &mut dyn FnMut(&mut syn::Block)) {
        read::each_body(&self.reader, items, visit);
    }

    /// Which body is that of the function `name`.
    pub fn body_of(&self, name: &syn::Ident) -> Option<usize> {
        self.program.routine(self.function(name).ok()?).ast.slot
    }

    fn function(&self, name: &syn::Ident) -> error::Result<ty::RoutineId> {
        match self.program.lookup(self.home, &read::name(name), Space::Values, Pos::NONE) {
            Some(Def::Routine(id)) => Ok(id),
            _ => Err(Error::new(Pos::NONE, format!("`{name}` is defined twice"))),
        }
    }

    /// The value of a constant `u64` expression in the home module.
    pub fn evaluate(&mut self, expr: &syn::Expr) -> Result<u64, Diagnostic> {
        let (expr, ty) = (
            self.reader.unmarked(expr),
            ast::Type::built(Con::Prim(Prim::U64), Vec::new(), Pos::NONE),
        );
        self.program
            .evaluate(&Env::new(self.home, &[]), expr.into(), &ty)
            .map_err(|error| self.diagnostic(error))
    }

    fn instance(&mut self, request: &Request<'_>) -> error::Result<Ty> {
        let (id, env) = (self.function(request.name)?, Env::new(self.home, &[]));
        let it = self.program.routine(id);
        if it.ast.generics.params.len() != request.args.len() {
            return Err(Error::new(
                it.ast.pos,
                "a kernel cannot take an `impl Trait`\nhelp: name the parameter, and list its types: `#[kernel(T = [f32])]`",
            ));
        }
        let args = it.ast.generics.params.iter().zip(&request.args).map(|(param, tokens)| {
            let written = match param.const_type {
                Some(_) => syn::parse2(tokens.clone()).map(|value| self.reader.value(&value)),
                None => syn::parse2(tokens.clone()).map(|ty| self.reader.ty(&ty)),
            };
            let written = written
                .map_err(|error| Error::new(self.reader.at(error.span()), error.to_string()))?;
            infer::concrete(
                &self.program,
                &self.program.argument(&env, &written, param.const_type.as_ref())?,
            )
        });
        Ok(Ty::new(Con::Routine(id), args.collect::<error::Result<_>>()?))
    }

    pub fn compile(
        &mut self,
        request: &Request<'_>,
        locate: &dyn Fn(Span) -> Location,
    ) -> Result<Compiled, Diagnostic> {
        let settings = lower::Settings {
            checks_indices: request.checks_indices,
            is_fast: request.is_fast,
            is_constant: false,
        };
        let lowered = self
            .instance(request)
            .and_then(|instance| lower::kernel(&self.program, &instance, settings));
        let lower::Lowered { function, passing, param_bytes, positions, sites } =
            lowered.map_err(|error| self.diagnostic(error))?;
        let locate =
            |pos| locate(self.reader.span(pos).map_or(request.name.span(), |(first, _)| first));
        Ok(Compiled {
            function,
            locations: positions.into_iter().map(locate).collect(),
            passing,
            param_bytes,
            sites: sites.into_iter().map(|(pos, message)| (locate(pos), message)).collect(),
            texts: self.program.texts.borrow().iter().map(|text| text.to_string()).collect(),
        })
    }
}
