//! From the front end's IR to PTX.

use std::panic::resume_unwind;
use std::thread;

use cudarun_ptx::fitting::Cover;
use cudarun_ptx::precondition::Step;
use cudarun_ptx::{Target, Version, tiles};

use super::ir::{self, Architecture, Function, Location};
pub use super::passes::PASSES;
use super::{limits, passes, write};

#[derive(Clone, Debug)]
pub struct Options {
    /// The names of the passes that are off.
    pub without: Vec<String>,
    /// Whether the IR is verified after each pass, and not only before the first and after the last.
    pub verify_each: bool,
    /// The module's `.version` and `.target` are at least these, and later if the target or an instruction needs it.
    pub version: Version,
    pub target: Target,
    /// For tests. The PTX is then written from what a shader of this profile is, so that the emulator can check that.
    #[cfg(feature = "spirv")]
    pub arranged: Option<super::spirv::Profile>,
}

impl Options {
    pub(super) fn runs(&self, pass: &str) -> bool {
        !self.without.iter().any(|off| off == pass)
    }
}

impl Default for Options {
    fn default() -> Self {
        let (version, target) = (Version { major: 7, minor: 4 }, Target::numbered(70));
        Self {
            without: Vec::new(),
            verify_each: false,
            version,
            target,
            #[cfg(feature = "spirv")]
            arranged: None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Emitted {
    /// A whole module with one entry. It is empty in a form of tiles that only Vulkan would take.
    pub ptx: String,
    /// Whether the entry has one more parameter, for [`cudarun_ptx::panic_print`].
    pub reports: bool,
    /// Whether it has a barrier over the grid, and so must be launched cooperatively.
    pub syncs_grid: bool,
    /// The module's `.version` and `.target`.
    pub version: Version,
    pub target: Target,
    /// In the first image of a set: the same code for Vulkan, best first, or why there is none.
    #[cfg(feature = "spirv")]
    pub shaders: Option<Result<Vec<super::spirv::Module>, String>>,
}

/// Why there is no PTX.
#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    /// The kernel asks for more than any GPU has. The message is for its author.
    Limit(String),
    /// What is written there cannot be compiled. The message is for the kernel's author.
    At(Location, String),
    /// The verifier found a fault of the front end's, or of a pass.
    Internal(String),
}

impl Error {
    /// About the node that has this `loc`.
    pub fn at(locations: &[Location], loc: ir::Loc, message: String) -> Self {
        Self::At(locations.get(loc.0 as usize).cloned().unwrap_or_default(), message)
    }
}

/// All of a kernel's code.
#[derive(Clone, Debug)]
pub struct Images {
    /// What any launch may run: an image for [`Options::target`], and then one for each later architecture on
    /// which the code differs. All take the same parameters.
    pub general: Vec<Emitted>,
    /// The same for the launches that meet a precondition, with that precondition.
    pub speculative: Option<(Vec<Emitted>, Vec<Step>)>,
    /// What `fitted` chooses a grid from.
    pub covers: Vec<Cover>,
}

/// One form of a kernel that uses tiles.
#[derive(Clone, Debug)]
pub struct Tiled {
    pub form: tiles::Form,
    /// As [`Images::general`].
    pub images: Vec<Emitted>,
    pub memory: tiles::Memory,
    pub maps: Vec<tiles::TensorMap>,
    /// As [`Images::covers`].
    pub covers: Vec<Cover>,
}

/// As much as rustc gives a macro, and then some.
const STACK_BYTES: usize = 64 << 20;

/// Runs each job on a thread of its own, since a macro is seldom optimised.
pub(super) fn side_by_side<T: Send>(
    jobs: impl IntoIterator<Item = impl FnOnce() -> Result<T, Error> + Send>,
) -> Vec<Result<T, Error>> {
    thread::scope(|scope| {
        let start = |job| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, job);
        let threads: Vec<_> = jobs.into_iter().map(start).collect();
        let outcomes = threads.into_iter().map(|thread| match thread {
            Ok(thread) => thread.join().unwrap_or_else(|panic| resume_unwind(panic)),
            Err(error) => Err(Error::Internal(format!("no thread could be started: {error}"))),
        });
        outcomes.collect()
    })
}

/// A kernel's first general image.
pub fn emit(
    function: Function,
    locations: &[Location],
    options: &Options,
) -> Result<Emitted, Error> {
    images(function, locations, options).map(|mut images| images.general.swap_remove(0))
}

/// Optimises and writes one kernel.
pub fn images(
    mut function: Function,
    locations: &[Location],
    options: &Options,
) -> Result<Images, Error> {
    ir::verify(&function).map_err(Error::Internal)?;
    let locations = &tell_calls_apart(&mut function, locations);
    passes::check_groups(&function, locations, options)?;
    passes::simplify(&mut function, options).map_err(Error::Internal)?;
    passes::check_tables(&function, locations)?;
    let covers = passes::find_covers(&mut function, locations)?;
    let make = |mut function: Function, is_speculative: bool| {
        let steps = match is_speculative {
            true => {
                passes::speculate(&mut function, options).map(|precondition| precondition.steps())
            }
            false => passes::optimise(&mut function, options).map(|()| None),
        };
        let steps = steps.map_err(Error::Internal)?;
        Ok((for_each_architecture(function, locations, options, None)?, steps))
    };
    let copy = options.runs(passes::SPECULATION).then(|| (function.clone(), true));
    let kinds = [(function, false)].into_iter().chain(copy);
    let made = side_by_side(
        kinds.map(|(function, is_speculative)| move || make(function, is_speculative)),
    );
    let mut made = made.into_iter().collect::<Result<Vec<_>, _>>()?;
    let (general, _) = made.swap_remove(0);
    let speculative = made.pop().and_then(|(images, steps)| Some((images, steps?)));
    Ok(Images {
        speculative: speculative.filter(|it| it.0[0].ptx != general[0].ptx),
        general,
        covers,
    })
}

/// Optimises and writes one form of a kernel with tiles. `None` means that some window of it has no tensor map.
pub fn tiled(
    mut function: Function,
    locations: &[Location],
    options: &Options,
    form: tiles::Form,
) -> Result<Option<Tiled>, Error> {
    ir::verify(&function).map_err(Error::Internal)?;
    let locations = &tell_calls_apart(&mut function, locations);
    passes::check_groups(&function, locations, options)?;
    passes::simplify(&mut function, options).map_err(Error::Internal)?;
    passes::check_tables(&function, locations)?;
    let covers = passes::find_covers(&mut function, locations)?;
    passes::prove_uniform_calls(&mut function, locations)?;
    let placed = passes::place_tiles(&mut function, options);
    let Some(memory) = placed.map_err(|(loc, message)| Error::at(locations, loc, message))? else {
        return Ok(None);
    };
    passes::optimise(&mut function, options).map_err(Error::Internal)?;
    let maps = function.maps.clone();
    let images = for_each_architecture(function, locations, options, Some((form, memory)))?;
    Ok(Some(Tiled { form, images, memory, maps, covers }))
}

fn for_each_architecture(
    mut function: Function,
    locations: &[Location],
    options: &Options,
    tiles: Option<(tiles::Form, tiles::Memory)>,
) -> Result<Vec<Emitted>, Error> {
    let is_plain = tiles.is_some_and(|(form, _)| form == tiles::Form::Plain);
    #[cfg(feature = "spirv")]
    let shaders = super::spirv::shaders(&function, options, tiles);
    #[cfg(feature = "spirv")]
    if is_plain && options.target >= super::forms::oldest(tiles::Form::Mma) {
        let (ptx, version, target) = (String::new(), options.version, options.target);
        let (reports, syncs_grid) = (false, function.syncs_grid());
        return Ok(vec![Emitted { ptx, reports, syncs_grid, version, target, shaders }]);
    }
    let unfinished = passes::depend_on_architecture(&function).then(|| function.clone());
    let (mut images, mut next) = (Vec::<Emitted>::new(), Some(options.target));
    while let Some(target) = next {
        let architecture = Architecture::new(target);
        if let Some(unfinished) = unfinished.as_ref().filter(|_| !images.is_empty()) {
            function.clone_from(unfinished);
        }
        if images.is_empty() || unfinished.is_some() {
            passes::finish(&mut function, options, &architecture).map_err(Error::Internal)?;
            passes::stop_in_step(&mut function, options).map_err(Error::Internal)?;
            limits::check(&function).map_err(Error::Limit)?;
            #[cfg(feature = "spirv")]
            if let Some(profile) = options.arranged {
                function = super::spirv::arrange(function, profile).function;
                ir::verify_within(&function, usize::MAX).map_err(Error::Internal)?;
            }
        }
        let image = write::write(&function, locations, options, &architecture);
        if images.first().is_none_or(|first| first.reports == image.reports) {
            images.push(image);
        }
        // A kernel that is tied to one architecture or family has PTX of its own that no other takes.
        // For plain tiles, any later GPU has a better form.
        next = architecture.next().filter(|_| options.target.suffix.is_none() && !is_plain);
    }
    #[cfg(feature = "spirv")]
    {
        images[0].shaders = shaders;
    }
    Ok(images)
}

/// Gives each barrier and warp collective a location of its own, which the copies that passes make keep.
fn tell_calls_apart(function: &mut Function, locations: &[Location]) -> Vec<Location> {
    let mut locations = locations.to_vec();
    function.body.regions_mut(&mut |region| {
        for node in &mut region.nodes {
            if node.kind.is_collective()
                && let Some(location) = locations.get(node.loc.0 as usize).cloned()
            {
                node.loc = ir::Loc(locations.len() as u32);
                locations.push(location);
            }
        }
    });
    locations
}
