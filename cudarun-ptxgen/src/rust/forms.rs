//! A whole kernel, from its source to its images. One with tiles is lowered anew for each form.

use std::mem;

use cudarun_ptx::Target;
use cudarun_ptx::tiles::Form;
use proc_macro2::Span;

use super::backend::{self, Error, Images, Options, Tiled};
use super::front::{Compiled, Compiler, Diagnostic, Message, Passing, Request, TileUse, Tiling};
use super::ir::{Check, Function, Kind, Location, SiteId};

/// The places that panic or print.
type Sites = Vec<(Location, Message)>;

/// What a kernel's attribute declares.
pub struct Declared {
    pub symbol: String,
    pub block: Option<[u32; 3]>,
    pub min_blocks: Option<u32>,
    pub max_registers: Option<u32>,
}

pub struct Made {
    pub images: Images,
    /// The forms of a kernel with tiles, slowest first. `images` is then the first that has PTX.
    pub tiled: Vec<Tiled>,
    pub passing: Vec<Passing>,
    pub param_bytes: usize,
    pub sites: Sites,
    pub texts: Vec<String>,
}

pub enum Failure {
    Refused(Vec<Diagnostic>),
    /// A fault of the compiler's own.
    Internal(String),
}

pub struct Job<'a> {
    pub compiler: &'a mut Compiler,
    pub request: &'a Request<'a>,
    pub locate: &'a dyn Fn(Span) -> Location,
    pub declared: Declared,
    pub options: Options,
}

/// The oldest architecture that has a form.
pub(super) fn oldest(form: Form) -> Target {
    match form {
        Form::Plain => Target::numbered(70),
        Form::Mma => Target::numbered(80),
        Form::Wgmma => Target { suffix: Some('a'), ..Target::numbered(90) },
    }
}

/// Renumbers a function's sites, whose table is `own`, for the table `all`.
fn merge_sites(function: &mut Function, own: &[(Location, Message)], all: &mut Sites) {
    let number = |site: &(Location, Message)| {
        let known = all.iter().position(|known| known == site);
        all.extend(known.is_none().then(|| site.clone()));
        SiteId(known.unwrap_or(all.len() - 1) as u32)
    };
    let numbers: Vec<_> = own.iter().map(number).collect();
    function.body.regions_mut(&mut |region| {
        for node in &mut region.nodes {
            if let Kind::Check(Check { site, .. }) | Kind::Print { site, .. } = &mut node.kind {
                *site = numbers[site.0 as usize];
            }
        }
    });
}

/// The work that is left on a form, which another thread may do.
fn finishing(
    (tiling, options, compiled): &mut (Tiling, Options, Compiled),
) -> impl FnOnce() -> Result<Option<Tiled>, Error> + Send {
    let (function, locations) = (mem::take(&mut compiled.function), &compiled.locations);
    move || backend::tiled(function, locations, options, tiling.form)
}

impl Job<'_> {
    pub fn run(mut self) -> Result<Made, Failure> {
        let block = self.declared.block;
        let best = Tiling { form: Form::Wgmma, has_maps: true, block, may_split_rows: false };
        let mut first = self.lower(best)?;
        let mut sites = first.sites.clone();
        let (passing, param_bytes) = (first.passing.clone(), first.param_bytes);
        if !first.tiles.has_tiles {
            let images =
                backend::images(mem::take(&mut first.function), &first.locations, &self.options);
            let images = images.map_err(|error| self.failure(error, &first))?;
            return Ok(Made {
                images,
                tiled: Vec::new(),
                passing,
                param_bytes,
                sites,
                texts: first.texts,
            });
        }
        let tiled = self.each_form(best, first, &mut sites)?;
        let slowest = tiled.iter().find(|it| !it.images[0].ptx.is_empty()).unwrap_or(&tiled[0]);
        let (general, covers) = (slowest.images.clone(), slowest.covers.clone());
        let images = Images { general, speculative: None, covers };
        Ok(Made { images, tiled, passing, param_bytes, sites, texts: self.compiler.texts() })
    }

    fn lower(&mut self, tiling: Tiling) -> Result<Compiled, Failure> {
        let mut compiled = self
            .compiler
            .compile_as(self.request, tiling, self.locate)
            .map_err(Failure::Refused)?;
        let (function, declared) = (&mut compiled.function, &self.declared);
        (function.name, function.block) = (declared.symbol.clone(), declared.block);
        (function.min_blocks, function.max_registers) =
            (declared.min_blocks, declared.max_registers);
        Ok(compiled)
    }

    fn failure(&self, error: Error, Compiled { locations, origins, .. }: &Compiled) -> Failure {
        let at_name =
            |message| Failure::Refused(vec![Diagnostic::new(self.request.name.span(), message)]);
        match error {
            Error::Limit(message) => at_name(message),
            Error::At(place, message) => match locations.iter().rposition(|it| *it == place) {
                Some(index) => Failure::Refused(self.compiler.refusal(origins[index], message)),
                None => at_name(message),
            },
            Error::Internal(why) => Failure::Internal(why),
        }
    }

    /// The forms that some device of the kernel's `arch` would take, each with the target to start from.
    fn wanted(&self) -> Vec<(Form, Target)> {
        let least = self.options.target;
        let is_possible = |form: Form| match form {
            // A Vulkan device may have no other.
            Form::Plain => least < oldest(Form::Mma) || cfg!(feature = "spirv"),
            Form::Mma => true,
            Form::Wgmma => least == oldest(form) || least < oldest(form) && least.suffix.is_none(),
        };
        let forms =
            [Form::Plain, Form::Mma, Form::Wgmma].into_iter().filter(|&form| is_possible(form));
        forms.map(|form| (form, oldest(form).max(least))).collect()
    }

    /// Lowers a form, unless that is done, and adds its sites to `sites`.
    fn draft(
        &mut self,
        tiling: Tiling,
        lowered: Option<Compiled>,
        sites: &mut Sites,
    ) -> Result<Compiled, Failure> {
        let mut compiled = lowered.map_or_else(|| self.lower(tiling), Ok)?;
        merge_sites(&mut compiled.function, &compiled.sites, sites);
        Ok(compiled)
    }

    /// `first` is the kernel as `best` has it.
    fn each_form(
        &mut self,
        best: Tiling,
        first: Compiled,
        sites: &mut Sites,
    ) -> Result<Vec<Tiled>, Failure> {
        let TileUse { wants_whole_rows, has_warpgroup_products, .. } = first.tiles;
        let (mut first, mut drafts) = (Some(first), Vec::new());
        for (form, target) in self.wanted() {
            let is_best = form == Form::Wgmma;
            let may_split_rows = !(wants_whole_rows || is_best && has_warpgroup_products);
            let tiling = Tiling { form, has_maps: is_best, may_split_rows, ..best };
            let compiled = self.draft(tiling, first.take_if(|_| tiling == best), sites)?;
            drafts.push((tiling, Options { target, ..self.options.clone() }, compiled));
        }
        let outcomes = backend::side_by_side(drafts.iter_mut().map(finishing));
        let mut forms = Vec::new();
        for (mut outcome, mut draft) in outcomes.into_iter().zip(drafts) {
            // TMA may not reach a window, and it needs room for two stages. Threads can copy in its place.
            if draft.0.has_maps && matches!(outcome, Ok(None) | Err(Error::At(..))) {
                draft.2 = self.draft(Tiling { has_maps: false, ..draft.0 }, None, sites)?;
                outcome = finishing(&mut draft)();
            }
            forms.extend(outcome.map_err(|error| self.failure(error, &draft.2))?);
        }
        Ok(forms)
    }
}
